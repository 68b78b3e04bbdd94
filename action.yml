name: profkit validate
description: Says whether a compiler profile will help, and writes the verdict to the job summary.
inputs:
  profile:
    description: The profiles, or directories of them, one a line.
    required: true
  against:
    description: The build that the profile has to fit. Files or directories, one a line.
  baseline:
    description: An earlier profile, to check that the training has not shrunk.
  policy:
    description: A policy file.
  llvm:
    description: The LLVM release that has to read the profile.
  gcc:
    description: The GCC release that has to read an AutoFDO profile.
  strict:
    description: Whether warnings fail the step too, true or false.
    default: 'false'
outputs:
  verdict:
    description: The first line of the report.
    value: ${{ steps.validate.outputs.verdict }}
runs:
  using: composite
  steps:
    - id: validate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/validate.sh"'
      env:
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_LLVM: ${{ inputs.llvm }}
        INPUT_GCC: ${{ inputs.gcc }}
        INPUT_STRICT: ${{ inputs.strict }}

name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      # Without git, the checkout is a plain download and not a repository.
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: fuzzing-findings
          path: build-fuzz/work/*/findings/
          if-no-files-found: ignore
  # This job has not been run yet. The code has only been cross-compiled for macOS.
  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: ./build.sh need libcmocka-dev
      - run: ./build.sh demo
        env:
          PROFKIT_CMAKE: -DPROFKIT_WERROR=ON -DPROFKIT_TESTS=ON
      - run: ctest --test-dir build --output-on-failure --no-tests=error

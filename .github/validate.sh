#!/bin/bash
# The script of action.yml. It uses the profkit on PATH, or else builds the one beside it.
set -euo pipefail

profkit=$(command -v profkit) || {
    build=$RUNNER_TEMP/profkit-build
    PROFKIT_BUILD=$build "$GITHUB_ACTION_PATH/build.sh"
    profkit=$build/profkit
}

arguments=(validate --color=never)
add_lines() { # prefix, lines
    local line
    while read -r line; do
        [ -z "$line" ] || arguments+=("$1$line")
    done <<<"${2//$'\r'/}"
}
add_lines --against= "${INPUT_AGAINST:-}"
add_lines --baseline= "${INPUT_BASELINE:-}"
add_lines --policy= "${INPUT_POLICY:-}"
add_lines --llvm= "${INPUT_LLVM:-}"
add_lines --gcc= "${INPUT_GCC:-}"
case ${INPUT_STRICT:-false} in
true | True | TRUE) arguments+=(--strict) ;;
false | False | FALSE) ;;
*)
    echo "The input 'strict' takes true or false." >&2
    exit 2
    ;;
esac
arguments+=(--)
add_lines '' "${INPUT_PROFILE:-}"

status=0
report=$("$profkit" "${arguments[@]}" 2>&1) || status=$?

# Names come from the profile, so neither the runner nor Markdown may interpret the report.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
printf '::stop-commands::%s\n%s\n::%s::\n' "$token" "$report" "$token"
case $status in
0) outcome=passed ;;
1) outcome=failed ;;
*) outcome='could not run' ;;
esac
printf '### Profile validation %s\n\n    %s\n\n' "$outcome" "${report//$'\n'/$'\n'    }" \
    >>"$GITHUB_STEP_SUMMARY"
printf 'verdict=%s\n' "${report%%$'\n'*}" >>"$GITHUB_OUTPUT"
exit "$status"

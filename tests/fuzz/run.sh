#!/bin/bash
# Usage: run.sh [TARGET|all] [SECONDS|INPUTSx]
# Fuzzes each target for that long, two targets at a time, and fails if one crashes or hangs. Each
# run goes on from the inputs that earlier runs found. PROFKIT_FUZZ_SEED fixes the random choices.
# A length such as 20000x counts inputs, so that the speed of the machine does not choose them.
set -euo pipefail
cd "$(dirname "$0")/../.."
wanted=${1:-all}
length=${2:-60}
build=${PROFKIT_FUZZ_BUILD:-build-fuzz}
fuzz=$build/tests/fuzz/fuzz
hang_seconds=10
export PROFKIT_FUZZ_SEED=${PROFKIT_FUZZ_SEED:-$RANDOM}

export LC_ALL=C AFL_QUIET=1 AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_FAST_CAL=1 AFL_AUTORESUME=1
export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
# Trimming would take most of a short run, and little can be cut from a binary profile.
export AFL_DISABLE_TRIM=1

compile() {
    cmake -S . -B "$build" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DPROFKIT_TESTS=ON \
        -DCMAKE_C_COMPILER=afl-clang-fast -DPROFKIT_SANITIZE=address,undefined \
        -DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_C_FLAGS_FUZZ="-O1 -g1 -w"
    cmake --build "$build" --target fuzz --parallel "$(nproc)"
}

dictionary() { # target, seed directory
    cat tests/fuzz/dictionaries/common.dict
    [ ! -f "tests/fuzz/dictionaries/$1.dict" ] || cat "tests/fuzz/dictionaries/$1.dict"
    cat "$2"/* | grep -aoE '[A-Za-z_.][A-Za-z_.-]{3,30}:? ?' | sort | uniq -c | sort -rn |
        sed -nE '1,150s/^ *[0-9]+ (.*)/"\1"/p'
}

# A busy machine makes AFL++ see hangs, so processor time decides.
fails() { # target, input
    ! (ulimit -t $hang_seconds && "$fuzz" run "$1" "$2" >/dev/null; exit) 2>"$2.log"
}

nudge() { # target, work directory
    ulimit -t $((longest_nudge + hang_seconds))
    "$fuzz" nudge "$1" "$nudge_length" "$2/last" "$2"/seeds/*
}

afl() { # target, work directory
    # shellcheck disable=SC2086
    ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0 \
        afl-fuzz -i "$2/seeds" -o "$2/afl" -x "$2/dictionary" $afl_options \
        -s "$PROFKIT_FUZZ_SEED" -t 2000 -G 32768 -- "$fuzz" run "$1"
}

fuzz_target() {
    local target=$1 work=$build/work/$1 status=1 nudged input
    rm -rf "$work/seeds"
    mkdir -p "$work/seeds" "$work/findings"
    "$fuzz" seed "$target" "$work/seeds"
    dictionary "$target" "$work/seeds" >"$work/dictionary"
    # AFL++ skips a seed that crashes.
    if ! "$fuzz" run "$target" "$work"/seeds/* >"$work/log" 2>&1; then
        cp "$work"/seeds/* "$work/findings"
    elif ! nudged=$(nudge "$target" "$work" 2>"$work/log"); then
        cp "$work/last" "$work/findings/$(cksum <"$work/last" | cut -d' ' -f1)"
    elif afl "$target" "$work" >"$work/log" 2>&1; then
        awk -v name="$target" -v nudged="$nudged" \
            '/^execs_done/ { print name ": " nudged " nudged inputs, " $3 " from AFL++" }' \
            "$work/afl/default/fuzzer_stats"
        status=0
    fi
    while read -r input; do
        cp "$input" "$work/findings/$(cksum <"$input" | cut -d' ' -f1)"
    done < <(find "$work" \( -path '*/crashes*' -o -path '*/hangs*' \) -name 'id*')
    rm -f "$work"/findings/*.log
    while read -r input; do
        if fails "$target" "$input"; then
            printf '%s FAILED. To reproduce:\n  %s run %s %s\n' "$target" "$fuzz" "$target" "$input"
            head -n 20 "$input.log"
            # The log may be all that is left of a run in CI.
            echo "The input, for 'base64 -d | gunzip':"
            gzip -c <"$input" | base64
            return 1
        fi
        rm "$input" "$input.log"
    done < <(find "$work/findings" -type f ! -name '*.log')
    [ $status = 0 ] || tail "$work/log"
    return $status
}

compile
targets=$("$fuzz" list)
if [ "$wanted" != all ] && ! grep -qxF -- "$wanted" <<<"$targets" || [[ ! $length =~ ^[1-9][0-9]*x?$ ]]; then
    printf 'Usage: ./build.sh fuzz [TARGET|all] [SECONDS|INPUTSx]\nThe targets are:\n%s\n' "$targets" >&2
    exit 2
fi
[ "$wanted" = all ] || targets=$wanted
# Nudging gets a third, and a minute at most: without feedback it soon finds all that it will.
if [[ $length == *x ]]; then
    nudge_length=$((${length%x} / 3))x longest_nudge=$((60 + ${length%x} / 100))
    # Unlike the other schedules, this one does not weigh inputs by their time.
    afl_options="-E $((${length%x} - ${nudge_length%x})) -p rare"
else
    nudge_length=$((length < 180 ? length / 3 : 60)) longest_nudge=60
    afl_options="-V $((length - nudge_length)) -p explore"
fi
echo "PROFKIT_FUZZ_SEED=$PROFKIT_FUZZ_SEED"
export build fuzz hang_seconds nudge_length longest_nudge afl_options
export -f dictionary fails nudge afl fuzz_target
# shellcheck disable=SC2016
xargs -P 2 -n 1 bash -euc 'fuzz_target "$1"' - <<<"$targets" || exit 1

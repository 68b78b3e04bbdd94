#!/bin/bash
# Replays the seeds and what run.sh has found, and prints the line coverage of formats/.
set -euo pipefail
cd "$(dirname "$0")/../.."
build="build-coverage"
fuzz=$build/tests/fuzz/fuzz
cmake -S . -B $build --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DPROFKIT_TESTS=ON \
    -DCMAKE_C_COMPILER=clang-14 -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="-fprofile-instr-generate -fcoverage-mapping"
cmake --build $build --target fuzz --parallel "$(nproc)" >/dev/null

rm -rf $build/runs
export LLVM_PROFILE_FILE=$build/runs/%m.profraw
$fuzz replay 2>/dev/null
for target in $($fuzz list); do
    find "${PROFKIT_FUZZ_BUILD:-build-fuzz}/work/$target/" -path '*/queue/id*' -print0 |
        xargs -0 -r $fuzz run "$target"
done
llvm-profdata-14 merge $build/runs -o $build/fuzz.profdata
llvm-cov-14 report $fuzz -instr-profile $build/fuzz.profdata formats |
    awk '$1 ~ /\.[ch]$|^TOTAL$/ { printf "%-32s %6d lines %8s\n", $1, $8, $10 }'

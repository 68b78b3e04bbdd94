#!/bin/sh
# Makes every profile in this folder from ../programs, with conda-forge's clang 23.1.3 on x86-64
# Linux. They are apart from ../instr because no llvm-profdata that Debian has can read them.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here/../programs/words.c" "$here/../programs/shapes.cpp" .

# train NAME COMPILER FLAG...
train() {
    name=$1
    shift
    "$@" -O2 -o program
    LLVM_PROFILE_FILE=clang23-$name.profraw ./program 1000
}

train ir clang-23 -fprofile-generate words.c
train frontend clang-23 -fprofile-instr-generate words.c
train mcdc clang-23 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc words.c
train bytes clang-23 -fprofile-generate -mllvm -pgo-block-coverage words.c
train temporal clang-23 -fprofile-generate -ftemporal-profile words.c
train vtables clang++-23 -fprofile-generate -mllvm -enable-vtable-value-profiling shapes.cpp
cp ./*.profraw "$here"

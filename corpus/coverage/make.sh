#!/bin/sh
# Objects with coverage mappings from first.cpp, each with a run and the tracefile of llvm-cov 22.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

make_files() { # release, further options
    release=$1
    shift
    "clang++-$release" -O1 -fprofile-instr-generate -fcoverage-mapping -fno-exceptions \
        -fcoverage-compilation-dir=/src "$@" -c first.cpp -o "clang$release.o"
    "clang++-$release" -fprofile-instr-generate "clang$release.o" -o "$work/first"
    LLVM_PROFILE_FILE="clang$release.profraw" "$work/first"
    "llvm-profdata-$release" merge "clang$release.profraw" -o "$work/first.profdata"
    llvm-cov-22 export -format=lcov "$work/first" -instr-profile "$work/first.profdata" \
        >"clang$release.info"
}

make_files 14
make_files 22 -fcoverage-mcdc

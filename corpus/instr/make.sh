#!/bin/sh
# Makes every profile in this folder from ../programs, with Debian's clang on x86-64 Linux.
# A name gives the producer and the kind of instrumentation.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here/../programs/words.c" "$here/../programs/shapes.cpp" .

# train NAME ARGUMENT COMPILER FLAG...
train() {
    name=$1 argument=$2
    shift 2
    "$@" -O2 -o program
    LLVM_PROFILE_FILE=$name.profraw ./program "$argument"
}

for release in 14 16 19 22; do
    train "clang$release-ir" 1000 "clang-$release" -fprofile-generate words.c
    train "clang$release-frontend" 1000 "clang-$release" -fprofile-instr-generate words.c
    "llvm-profdata-$release" merge "clang$release-ir.profraw" -o "clang$release-ir.profdata"
done
train clang22-ir-long 50000 clang-22 -fprofile-generate words.c
train clang22-mcdc 1000 clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc words.c
train clang22-bytes 1000 clang-22 -fprofile-generate -mllvm -pgo-block-coverage words.c
train clang22-temporal 1000 clang-22 -fprofile-generate -ftemporal-profile words.c
train clang22-vtables 1000 clang++-22 -fprofile-generate -mllvm -enable-vtable-value-profiling \
    shapes.cpp
train clang22-cs 1000 clang-22 -fprofile-use=clang22-ir.profdata -fcs-profile-generate words.c
clang-22 -O2 -fprofile-generate -fprofile-continuous words.c -o program
LLVM_PROFILE_FILE=%cclang22-continuous.profraw ./program 1000

llvm-profdata-22 merge clang22-mcdc.profraw -o clang22-mcdc.profdata
llvm-profdata-22 merge clang22-temporal.profraw -o clang22-temporal.profdata
llvm-profdata-22 merge clang22-ir.profdata clang22-cs.profraw -o clang22-cs.profdata
llvm-profdata-22 merge --keep-vtable-symbols clang22-vtables.profraw -o clang22-vtables.profdata
for kind in ir mcdc temporal; do
    llvm-profdata-22 merge --text "clang22-$kind.profraw" -o "clang22-$kind.proftext"
done
cp ./*.prof* "$here"

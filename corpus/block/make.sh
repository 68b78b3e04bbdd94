#!/bin/bash
# Makes the files here from demo.c, odd.c and walk.list.txt, on x86-64 Linux. gcc's stamp, some
# block hashes and the order of the BB lines in a graph dump differ from run to run.
set -euo pipefail
corpus=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$corpus"/{demo.c,odd.c,walk.list.txt} "$work"
cd "$work"

profile() { # release, program
    "clang-$1" -O2 -fprofile-generate "$2.c" -o instrumented
    LLVM_PROFILE_FILE=run.profraw ./instrumented
    "llvm-profdata-$1" merge run.profraw -o "$2$1.profdata"
}
for release in 16 19 22; do profile $release demo; done
profile 22 odd
for program in demo odd; do
    llvm-profdata-22 merge -text ${program}22.profdata -o ${program}22.proftext
    clang-22 -O2 -fprofile-use=${program}22.profdata -mllvm -pgo-view-raw-counts=text \
        -S -emit-llvm -o /dev/null $program.c 2>${program}22.cfg.txt
done

clang-16 -O2 -fprofile-use=demo16.profdata -S -emit-llvm demo.c -o demo.ll
llc-17 -O2 -relocation-model=pic -basic-block-sections=labels -mbb-profile-dump=demo17.csv \
    -filetype=obj demo.ll -o map17-v2.o
clang-14 -O2 -fbasic-block-sections=labels -c demo.c -o map14-v0.o
clang-16 -O2 -fbasic-block-sections=labels -c demo.c -o map16-v1.o
map=(-O2 -fbasic-block-address-map -mllvm "-pgo-analysis-map=func-entry-count,bb-freq,br-prob")
clang-19 "${map[@]}" -fprofile-use=demo19.profdata -c demo.c -o map19-v2-pgo.o
clang-22 "${map[@]}" -fprofile-use=demo22.profdata -fbasic-block-sections=list=walk.list.txt \
    -mllvm -emit-bb-hash -mllvm -pgo-analysis-map-emit-bb-sections-cfg -c demo.c -o map22-v5-full.o
clang-22 "${map[@]}" -fprofile-use=demo22.profdata -fsplit-machine-functions -fuse-ld=lld demo.c \
    -o map22-v5-split.elf

# This PWD keeps the build directory out of the .gcno.
for compiler in gcc-12 clang-14 clang-22; do
    PWD=/proc/self/cwd $compiler -O0 --coverage -c demo.c -o ${compiler/-/}.o
    $compiler --coverage ${compiler/-/}.o -o covered
    ./covered
done

# No current compiler writes llvmprof.out, so these spell out one run of loop.ll.
words() {
    for word in "$@"; do
        printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) \
            $((word >> 16 & 255)) $((word >> 24 & 255)))"
    done
}
run() {
    words 1 7
    printf './loop \0'
    words "$@"
}
run 2 2 10 1 3 7 10 1 1 9 1 10 1 >loop-blocks.llvmprof
run 4 9 10 8 1 1 1 1 1 9 1 >loop-edges.llvmprof
run 7 12 -1 8 1 -1 -1 1 -1 -1 -1 9 -1 1 >loop-optimal.llvmprof

cp ./*.gcno ./*.gcda ./*.llvmprof ./*.cfg.txt ./*.proftext map* demo17.csv demo22.profdata "$corpus"

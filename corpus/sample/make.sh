#!/bin/sh
# Makes the binary files here from the three *.proftext files, which no tool made.
# Needs llvm-profdata 13, 16 and 22, and profkit for gcc-afdo, which llvm-profdata cannot write.
set -eu
cd "$(dirname "$0")"
profkit=${PROFKIT:-../../build/profkit}

merge() {
    release=$1 input=$2 output=$3
    shift 3
    "llvm-profdata-$release" merge --sample "$input.proftext" -o "$output.afdo" "$@"
}

merge 22 nested nested-ext --extbinary
merge 22 nested nested-binary --binary
merge 22 nested nested-md5 --extbinary --use-md5
merge 22 nested nested-split --extbinary --split-layout
printf 'main\nnever_sampled\nscale\n' |
    merge 22 nested nested-zlib-flags --extbinary --compress-all-sections --gen-partial-profile \
        --profile-isfs --prof-sym-list=-
merge 16 nested nested-compact-llvm16 --compbinary
merge 22 contexts contexts-ext --extbinary
merge 22 contexts probes-ext --extbinary --convert-sample-profile-layout=nest
merge 13 contexts contexts-llvm13 --extbinary
merge 22 vtables vtables-ext --extbinary --extbinary-write-vtable-type-prof
for gcc in 11 12 16; do
    "$profkit" convert nested.proftext --gcc "$gcc" -o "nested-gcc$gcc.afdo"
done

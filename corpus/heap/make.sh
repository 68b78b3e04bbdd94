#!/bin/sh
# Heap profiles of program.cc from each release, in each version of the section that it writes.
# everything.memprofyaml is typed.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

record() {
    "clang++-$1" -fmemory-profile -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer \
        -no-pie -Wl,--build-id -Wl,-z,noseparate-code program.cc -o "$work/program"
    MEMPROF_OPTIONS=log_path=stdout "$work/program" >"$work/raw"
}

index() {
    release=$1
    name=$2
    shift 2
    "llvm-profdata-$release" merge "$work/raw" --profiled-binary "$work/program" "$@" \
        -o "llvm$release-$name.profdata"
}

for release in 15 16; do
    record $release
    index $release v0
done
record 19
for version in 0 1 2 3; do
    index 19 v$version --memprof-version=$version
done
record 22
index 22 v2 --memprof-version=2
index 22 v3-full --memprof-version=3 --memprof-full-schema
llvm-profdata-22 merge --memprof-version=4 everything.memprofyaml -o llvm22-v4.profdata

# A raw profile, and of its program only the debug information on the program's own code.
clang++-22 -fmemory-profile -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer \
    -fdebug-compilation-dir=. -Wl,--build-id=0x0123456789abcdef program.cc -o "$work/program"
MEMPROF_OPTIONS=log_path=stdout "$work/program" >small.memprofraw
llvm-objcopy-22 --only-keep-debug --strip-all --keep-section='.debug_*' "$work/program" small.debug
chmod -x small.debug

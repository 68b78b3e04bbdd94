#!/bin/bash
# Makes the files here from sites.c, on x86-64 Linux, with gcc-8 to gcc-16 on PATH. For each release
# there are two single runs, libgcov's own sum of them, and the .gcno. Stamps differ each time.
set -euo pipefail
corpus=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$corpus"/{sites.c,stream.c} "$work"
cd "$work"
# This keeps the build directory out of the files. Without PIE, addresses are the same in each run.
export PWD=/proc/self/cwd
flags=(-O2 -fprofile-generate -fno-pie)

for release in {8..16}; do
    extra=()
    [ "$release" -lt 14 ] || extra+=(-fcondition-coverage)
    [ "$release" -lt 15 ] || extra+=(-fpath-coverage)
    "gcc-$release" "${flags[@]}" "${extra[@]}" -ftest-coverage -c sites.c
    "gcc-$release" -fprofile-generate -no-pie sites.o -o sites
    ./sites more
    mv sites.gcda "$corpus/gcc$release-second.gcda"
    ./sites
    cp sites.gcda "$corpus/gcc$release-first.gcda"
    ./sites more
    mv sites.gcda "$corpus/gcc$release.gcda"
    cp sites.gcno "$corpus/gcc$release.gcno"
    [ "$release" != 12 ] || cp sites.o "$corpus/gcc12.o"
done
gcc-12 "${flags[@]}" -m32 -c sites.c
cp sites.o "$corpus/gcc12-i386.o"

gcc-13 "${flags[@]}" -fprofile-info-section=gcov_units -c sites.c
gcc-13 -no-pie stream.c sites.o -lgcov -o streaming
./streaming >"$corpus/gcc13.gcfn"

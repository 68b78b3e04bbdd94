#!/bin/sh
# Makes the files here. The v1-*.graph files were written by the first release of that format and
# must keep opening, so they are made only if they are missing. Needs clang 22, zstd and profkit.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
for name in old new; do
    cp "$name.c" "$work/app.c"
    (cd "$work" && clang-22 -O2 -gline-tables-only -fdebug-compilation-dir=. -fprofile-generate \
        -mllvm -print-after=pgo-instr-gen,ctx-instr-gen app.c -o app) 2>"$name.ll"
    LLVM_PROFILE_FILE="$work/$name.profraw" "$work/app"
    profkit convert "$work/$name.profraw" -o "$name.proftext"
done
[ -e v1-old.graph ] || profkit graph old.ll -o v1-old.graph
[ -e v1-new-plain.graph ] || profkit graph new.ll -o - | zstd -d >v1-new-plain.graph

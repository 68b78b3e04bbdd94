#!/bin/sh
# Small ELF files of each class and byte order, and an archive of them.
set -eu
cd "$(dirname "$0")"
compile() {
    output=$1
    shift
    echo 'int total, a_long_name_that_repeats_repeats_repeats_repeats_repeats_repeats_repeats;
          static int hidden; int step(void) { return ++total; }
          __attribute__((section("pointers"))) void *table[] = {&hidden, step, &total + 1};' |
        clang-22 -O1 -fno-ident -fdebug-compilation-dir=. -c -x c - -o "$output" "$@"
}
compile x86_64.o --target=x86_64-linux -fPIC -g -gz=zlib
compile i386.o --target=i386-linux
compile powerpc64-big-endian.o --target=powerpc64-linux
ld.lld-22 -shared -z max-page-size=16 --build-id=0x0123456789abcdef \
    --compress-debug-sections=zstd x86_64.o -o x86_64.so
rm -f objects.a
ar rcD objects.a i386.o powerpc64-big-endian.o
chmod -x x86_64.so

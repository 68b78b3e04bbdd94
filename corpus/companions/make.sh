#!/bin/sh
# Small inputs that accompany or wrap a profile, as seeds for fuzzing. remapping.txt and policy.yaml
# are typed. The libraries are linked without the profile runtime, which would dwarf the rest.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo 'static int step(int n) { return n % 2 ? 3 * n + 1 : n / 2; }
      int main(void) { for (int n = 27; n > 1;) n = step(n); }' >steps.c

# train NAME FLAG...
train() {
    name=$1
    shift
    clang-22 -fPIC -fprofile-generate -fno-ident -fdebug-compilation-dir=. "$@" -c steps.c -o "$name.o"
    clang-22 -fprofile-generate -Wl,--build-id=0x0123456789abcdef "$name.o" -o program
    LLVM_PROFILE_FILE=$name.profraw ./program
    ld.lld-22 -shared -z max-page-size=16 --build-id=0x0123456789abcdef "$name.o" -o "$name.so"
    chmod -x "$name.so"
}
train plain
train dwarf -g -mllvm -profile-correlate=debug-info
train sections -mllvm -profile-correlate=binary
ar rcD plain.a plain.o
zstd -q plain.profraw
zstd -q <"$here/../sample/nested.proftext" >streamed.proftext.zst
# What no compiler here writes: GPU counters, a 32-bit layout, and one program at two addresses.
PYTHONPATH=$here/../../tests /usr/bin/python3 - <<'END'
from instr_files import IR, Function, raw

calls = [Function(f"f{i}", i, [i + 1], sites={0: [[("f1", 2), ("f2", 1)]]}) for i in range(3)]
for name, data in {
    "first": raw(calls, flags=IR, build_id=b"id"),
    "moved": raw(calls, flags=IR, build_id=b"id", base=1 << 30),
    "joined": raw(calls, 7, IR, 32, ">") + raw(calls, 7, IR, 32, ">", base=1 << 20),
    "uniform": raw([Function("kernel", 1, [100, 50], uniform=[100, 3])], 11, IR),
}.items():
    open(f"made-{name}.profraw", "wb").write(data)
END
# More values than a site keeps.
{
    printf ':ir\nf\n1\n1\n1\n1\n1\n1\n260\n'
    seq -f %g:1 260
} >wide-site.proftext
# What a killed merge leaves: one input that is in the sum, and one that is not.
printf '%s\0' 'profkit consume journal 1' 1 1 9 runs/a.profraw runs/.profkit-taken-x-0 \
    0 2 0 /b.profraw /.profkit-taken-x-1 >consume.journal
cp consume.journal ./*.proftext ./*.profraw ./*.zst plain.o plain.a dwarf.so sections.so "$here"

#!/bin/sh
# One small program in each object format and container, for ../companions/plain.profraw. The linked
# files lack the profile runtime, which would dwarf the rest. msvc-names.txt is clang's mangling of
# names.cpp.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo 'static int step(int n) { return n % 2 ? 3 * n + 1 : n / 2; }
      int main(void) { for (int n = 27; n > 1;) n = step(n); }' >steps.c

# compile NAME TARGET FLAG...
compile() {
    name=$1 target=$2
    shift 2
    clang-22 --target="$target" -ffile-compilation-dir=. "$@" -c steps.c -o "$name"
}
linux=x86_64-linux-gnu macos=arm64-apple-macos13 windows=x86_64-pc-windows-msvc
compile thin.bc $linux -fprofile-generate -flto=thin
compile wrapped.bc $macos -fprofile-generate -flto
compile probes.bc $linux -O1 -g -fpseudo-probe-for-profiling -flto
compile described.bc $linux -O1 -g -flto
compile arm64.macho $macos -fprofile-generate
compile x86_64.macho x86_64-apple-macos13 -fprofile-generate
compile x86_64.obj $windows -fprofile-generate
compile i386.obj i686-pc-windows-msvc -fprofile-generate
compile object.wasm wasm32-wasip1 -fprofile-generate
compile dwarf5.o $linux -O1 -gdwarf-5
compile dwarf4.macho $macos -O1 -gdwarf-4
objcopy -O pe-bigobj-x86-64 x86_64.obj big.obj

ld64.lld-22 -arch x86_64 -platform_version macos 13 13 -dylib -undefined dynamic_lookup \
    -no_data_const x86_64.macho -o linked.macho
lld-link-22 /dll /noentry /nodefaultlib /force:unresolved /opt:noref /brepro /noimplib x86_64.obj \
    /out:linked.dll 2>/dev/null
wasm-ld-22 --no-entry --no-gc-sections --unresolved-symbols=ignore-all object.wasm -o linked.wasm
llvm-lipo-22 -create arm64.macho x86_64.macho -output universal.macho
cp i386.obj a-member-with-a-long-name.obj
for format in gnu darwin coff bigarchive; do
    llvm-ar-22 --format=$format rcD $format.a a-member-with-a-long-name.obj
done
llvm-ar-22 rcDT thin.a x86_64.obj
rm a-member-with-a-long-name.obj

cat >names.cpp <<'END'
namespace ns {
template <class T, int N> struct Box {
    virtual ~Box() {}
    operator bool() const { return N; }
    int each(int (*visit)(T &, ...), T (&items)[N]) { return [&](auto &item) { return visit(item); }(*items); }
};
template <auto Member> int get() { return 0; }
}
namespace { struct Local { int field; Local(); }; Local::Local() {} Local local; }
int use(ns::Box<const char *, 3> box, const char *(&items)[3]) {
    return box + box.each(nullptr, items) + ns::get<&Local::field>();
}
END
clang++-22 -std=c++17 --target=$windows -c names.cpp -o names
llvm-nm-22 --defined-only --just-symbol-name names | grep '^?' >msvc-names.txt
chmod -x ./*
cp ./*.bc ./*.macho ./*.obj ./*.wasm ./*.a ./*.dll ./*.o msvc-names.txt "$here"

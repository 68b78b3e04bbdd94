"""Raw heap profiles of real programs, beside llvm-profdata."""
import re
from pathlib import Path

import pytest
from harness import llvm_profdata, profdata, profkit, run, tool, write

SOURCE = """
#include <cstdlib>
namespace deep {
struct Pool { char *take(int size); };
char *Pool::take(int size) { return new char[size]; }
template <int N> inline __attribute__((always_inline)) char *nest(Pool &pool) {
    if constexpr (N) return nest<N - 1>(pool); else return pool.take(24);
}
}
static inline __attribute__((always_inline)) void *grab(int size) { return malloc(size); }
__attribute__((noinline)) static void *recurse(int n) {
    void *volatile block = n ? recurse(n - 1) : grab(64);
    return block;
}
int main() {
    deep::Pool pool;
    for (int i = 0; i < 3; i++) {
        char *volatile text = [&] { return deep::nest<2>(pool); }();
        text[i] = 1;
        delete[] text;
        free(recurse(i));
    }
}
"""
OLD_LAYOUT = ["-no-pie", "-Wl,-z,noseparate-code"]


def record(*flags, release=22):
    run(tool(f"clang++-{release}"), "-std=c++17", "-fmemory-profile", "-gmlt",
        "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-Wl,--build-id", *flags,
        write("main.cc", SOURCE), "-o", "program")
    return rerun("raw")


def rerun(name):
    return write(name, run("./program", env={"MEMPROF_OPTIONS": "log_path=stdout"}).stdout)


def without_pointers(text):
    return re.sub(r"AccessHistogram: +\d+", "", text)


def records(path):
    shown = profkit("convert", path, "--to=memprof-yaml", "-o", "-").out
    return sorted(re.split(r"^  - (?=GUID)|^\.\.\.", without_pointers(shown), flags=re.M))


def assert_listed_alike():
    arguments = ["show", "--memory", "raw", "--profiled-binary=program"]
    ours = profdata(*arguments).out
    assert "SymbolName: main" in ours
    assert without_pointers(ours) == without_pointers(llvm_profdata(*arguments).out)
    return ours


@pytest.mark.parametrize("flags", [
    OLD_LAYOUT, ["-O2", "-g"], ["-O1", "-gdwarf-4", "-gz=zlib"], ["-O2", "-g", "-gsplit-dwarf"],
    ["-O2", "-gz=zstd", "-fuse-ld=lld", "-flto", "-Wl,--gc-sections"]], ids=" ".join)
def test_listed_and_indexed_as_by_llvm(flags):
    if "-fuse-ld=lld" in flags:
        flags = [*flags, f"--ld-path={tool('ld.lld-22')}"]
    record(*flags)
    assert_listed_alike()
    for schema in ("false", "true"):
        arguments = ["merge", "raw", "--profiled-binary=program", f"--memprof-full-schema={schema}"]
        llvm_profdata(*arguments, "-o", "theirs")
        profdata(*arguments, "-o", "ours")
        assert records("ours") == records("theirs")
    profkit("merge", "raw", "--binary=program", "-o", "native")
    assert records("native") == records("theirs")


@pytest.mark.parametrize("release", [19, 22, 23])
def test_the_compiler_finds_its_allocations(release):
    record(release=release)
    profkit("merge", "raw", "--binary=program", "-o", "heap.profdata")
    code = run(tool(f"clang++-{release}"), "-std=c++17", "-O1", "-gmlt", "-S", "-emit-llvm",
               "-fdebug-info-for-profiling", "-fmemory-profile-use=heap.profdata", "main.cc", "-o-")
    assert '"memprof"="notcold"' in code.out


def test_several_dumps_are_added_up():
    raw = record()
    raw.write_bytes(raw.read_bytes() * 2)
    assert "AllocCount: 6" in assert_listed_alike()


def test_histograms():
    def counts(listing):
        return [int(n) for line in re.findall(r"Values:(.*)", listing) for n in line.split()]

    raw = record("-mllvm", "-memprof-histogram")
    once = counts(assert_listed_alike())
    # llvm-profdata crashes on this one.
    raw.write_bytes(raw.read_bytes() * 2)
    twice = counts(profdata("show", "--memory", raw, "--profiled-binary=program").out)
    assert any(once) and twice == [2 * n for n in once]


@pytest.mark.parametrize("release, version", [(14, 1), (15, 1), (16, 2), (19, 4)])
def test_older_versions(release, version):
    assert record("-O1", *OLD_LAYOUT, release=release).read_bytes()[8] == version
    profkit("merge", "raw", "--binary=program", "-o", "ours")
    llvm_profdata("merge", "raw", "--profiled-binary=program", "-o", "theirs",
                  *["--memprof-full-schema", "--memprof-version=3"] * (release == 19),
                  release=max(release, 15))
    llvm_profdata("show", "ours", release=max(release, 15))
    assert sorted("".join(records("ours")).splitlines()) == \
        sorted("".join(records("theirs")).splitlines())


@pytest.mark.parametrize("release", [16, 22, 23])
def test_runs_at_different_addresses_in_one_file(release):
    first = record("-fPIE", "-pie", release=release)
    write("both", first.read_bytes() + rerun("second").read_bytes())

    def allocations(path):
        shown = profkit("convert", path, "--binary=program", "--to=memprof-yaml", "-o", "-").out
        return sum(map(int, re.findall(r"AllocCount: +(\d+)", shown)))

    assert allocations("both") == 2 * allocations("raw") > 0


@pytest.mark.parametrize("release", [16, 22, 23])
def test_the_wrong_program_is_refused(release):
    record(release=release)
    run("strip", "program", "-o", "stripped")
    run(tool("clang-22"), "-g", "-Wl,--build-id", write("other.c", "int main() {}"), "-o", "other")
    for program, cause in [("other", "did not write this profile"), ("main.cc", "or a program"),
                           ("stripped", "debug information cannot be read")]:
        assert cause in profkit("merge", "raw", "--binary", program, "-o", "out", status=1).err
    assert "--binary" in profkit("merge", "raw", "-o", "out", status=1).err
    assert "--profiled-binary" in profdata("merge", "raw", "-o", "out", status=1).err
    assert not Path("out").exists()


def test_a_stack_has_the_frames_of_every_binary_that_is_named():
    flags = [tool("clang++-22"), "-fmemory-profile", "-gmlt", "-fdebug-info-for-profiling",
             "-fno-omit-frame-pointer", "-Wl,--build-id"]
    write("lib.cc", 'extern "C" int *make() { return new int[10]; }\n')
    write("main.cc", 'extern "C" int *make();\n'
          "int main() { delete[] make(); delete[] new int[5]; }\n")
    run(*flags, "-fPIC", "-shared", "lib.cc", "-o", "lib.so")
    run(*flags, "main.cc", "./lib.so", "-o", "program")
    run(*flags, "main.cc", "lib.cc", "-o", "other")
    raw = rerun("raw")

    def paths(*binaries, **options):
        result = profkit("merge", raw, *(f"--binary={path}" for path in binaries), "--to=folded",
                         **options)
        return sorted(result.out.splitlines())

    assert paths("program") == ["main 60"]
    assert paths("program", "lib.so") == paths("other", "lib.so", "program") == [
        "main 20", "main;make 40"]
    assert not paths("other", "other", status=1)

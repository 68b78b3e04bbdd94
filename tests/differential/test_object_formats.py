"""Each object format gives the records that the compiler's own IR text states."""
import re
import struct
from pathlib import Path

import pytest
from findings import indexed, validate
from harness import llvm_profdata, profkit, run, tool, write
from instr_files import IR, Function, counts, guid, raw

SOURCE = """
__attribute__((noinline)) static int step(int n) { return n % 2 ? 3 * n + 1 : n / 2; }
int (*volatile hook)(int);
__attribute__((noinline)) int walk(int n) {
    int steps = 0; for (; n > 1; steps++) n = step(n); EDIT return hook(steps);
}
int start(int n) { return n < 0 ? 0 : walk(n); }
"""
LINUX, MACOS, WINDOWS = "x86_64-linux-gnu", "arm64-apple-macos13", "x86_64-pc-windows-msvc"
MINGW, WASM = "x86_64-w64-mingw32", "wasm32-wasi"
GENERATE = ["-O2", "-fprofile-generate"]
DEBUG_INFO = ["-g", "-mllvm", "-disable-vp", "-mllvm", "-profile-correlate=debug-info"]
RECORD = re.compile(r"__profd_\S* = .* \{ i64 (-?\d+), i64 (-?\d+), .* i32 (\d+), \[\d x i16\]")


def compile_for(target, *flags, edit="", release=22, name="k.o"):
    write("k.c", SOURCE.replace("EDIT", edit))
    run(tool(f"clang-{release}", optional=release == 23), f"--target={target}", *flags, "-c", "k.c",
        "-o", name)
    return name


def true_functions(target, *flags, release=22):
    """Each with a weight of 1,000."""
    text = Path(compile_for(target, *flags, "-S", "-emit-llvm", release=release, name="k.ll"))
    names = {guid(name): name for name in ("k.c:step", "k.c;step", "walk", "start")}
    functions = [Function(names[int(key) % 2**64], int(hash) % 2**64,
                          [1000] + [0] * (int(count) - 1))
                 for key, hash, count in RECORD.findall(text.read_text())]
    assert len(functions) == 3
    return functions


def check(make, target, *flags, release=22):
    """All of the profile applies to what `make` builds, and after an edit all but `walk`."""
    header = ":ir" if "-fprofile-generate" in flags else ""
    profile = indexed("app", true_functions(target, *flags, release=release), header)
    report = validate(profile, "--against", make(compile_for(target, *flags, release=release)))
    assert report.applying == 100 and not report["build"]["by_names_only"]
    edited = compile_for(target, *flags, release=release, edit="if (hook(steps) > 9) hook(1);")
    report = validate(profile, "--against", make(edited))
    rule = "coverage-mismatch" if "-fcoverage-mapping" in flags else "stale-functions"
    assert report.functions(rule) == ["walk"]
    assert report.applying == pytest.approx(200 / 3, abs=0.01)
    return report


@pytest.mark.parametrize("release", [13, 14, 15, 16, 17, 18, 19, 22, 23])
def test_bitcode_of_each_release(release):
    report = check(str, LINUX, *GENERATE, "-flto=thin" if release % 2 else "-flto", release=release)
    assert report["build"]["files"] == [{"path": "k.o", "format": "LLVM bitcode", "use": "read"}]


@pytest.mark.parametrize("target, flags", [
    (MACOS, GENERATE), ("i386-apple-macos10.13", GENERATE), (MACOS, [*GENERATE, "-flto=thin"]),
    (WINDOWS, GENERATE), ("i686-pc-windows-msvc", [*GENERATE, "-flto"]),
    ("aarch64-pc-windows-msvc", ["-fprofile-instr-generate", "-fcoverage-mapping"]),
    (WASM, GENERATE), ("wasm64", GENERATE), ("powerpc64-linux-gnu", [*GENERATE, "-flto"]),
    (LINUX, [*GENERATE, "-flto=thin", "-fsplit-lto-unit", "-g"]),
    (LINUX, [*GENERATE, "-flto", "-ffat-lto-objects"]),
], ids=str)
def test_objects(target, flags):
    check(str, target, *flags)


def test_bitcode_with_an_indirect_function():
    """It takes a number among the values, as the constants of the records do."""
    profile = indexed("app", true_functions(LINUX, *GENERATE), ":ir")
    header = write("ifunc.h", "static void *choose(void) { return 0; }\n"
                              'int chosen(void) __attribute__((ifunc("choose")));')
    built = compile_for(LINUX, *GENERATE, "-flto", "-include", header)
    assert validate(profile, "--against", built).applying == 100


@pytest.mark.parametrize("target", [LINUX, "i386-linux-gnu", MACOS])
def test_objects_whose_records_are_in_debug_information(target):
    profile = indexed("app", true_functions(target, *GENERATE, "-mllvm", "-disable-vp"), ":ir")
    edited = compile_for(target, *GENERATE, *DEBUG_INFO, edit="if (hook(steps) > 9) hook(1);")
    report = validate(profile, "--against", edited)
    assert report.functions("stale-functions") == ["walk"]
    assert report.applying == pytest.approx(200 / 3, abs=0.01)


def link_macos(*objects, arch="arm64"):
    run(tool("ld64.lld-22"), "-arch", arch, "-platform_version", "macos", "13", "13", "-dylib",
        "-undefined", "dynamic_lookup", *objects, "-o", "k.dylib")
    return "k.dylib"


# The markers that the Windows runtime puts around each section.
MARKERS = """
#define AT(name) __attribute__((section(name), used))
AT(".lprfd$A") long long first[8]; AT(".lprfd$Z") long long last[8];
AT(".lprfn$A") const char names = 0; AT(".lprfn$Z") const char names_end = 0;
AT(".lprfc$A") char counters; AT(".lprfc$Z") char counters_end;
"""


def link_windows(*objects, target=WINDOWS):
    run(tool("clang-22"), f"--target={target}", "-c", write("markers.c", MARKERS))
    run(tool("lld-link-22"), "/dll", "/noentry", "/nodefaultlib", "/force:unresolved", "/opt:noref",
        "markers.o", *objects, "/out:k.dll")
    return "k.dll"


def link_wasm(*objects):
    run(tool("wasm-ld-22"), "--no-entry", "--no-gc-sections", "--unresolved-symbols=ignore-all",
        *objects, "-o", "k.wasm")
    return "k.wasm"


def archiver(*options):
    def make(member):
        Path("lib/k.a").unlink(missing_ok=True)
        Path("lib").mkdir(exist_ok=True)
        long_name = write("a-name-too-long-for-the-header.o", Path(member).read_bytes())
        run(tool("llvm-ar-22"), *options, "rc", "lib/k.a", write("odd.txt", "x"), long_name)
        return "lib/k.a"
    return make


def universal_archive(member):
    run(tool("llvm-libtool-darwin-22"), "-static", member, "-o", "thin.a")
    run(tool("llvm-lipo-22"), "-create", "-fat64", "thin.a", "-output", "universal.a")
    return "universal.a"


def big_object(member):
    run(tool("objcopy"), "-O", "pe-bigobj-x86-64", member, "big.obj")
    return "big.obj"


def bitcode_alone_in_elf(member):
    run(tool("clang-22"), "-c", write("empty.c", ""))
    run(tool("objcopy"), f"--add-section=.llvmbc={member}", "empty.o", "embedded.o")
    return "embedded.o"


FORMS = {
    "dylib": (link_macos, MACOS), "dll": (link_windows, WINDOWS), "module": (link_wasm, WASM),
    "MinGW's dll": (lambda k: link_windows(k, "/lldmingw", "/debug:dwarf", target=MINGW), MINGW),
    "big object": (big_object, WINDOWS), "universal archive": (universal_archive, MACOS),
    "embedded bitcode": (bitcode_alone_in_elf, LINUX, "-flto"),
    "GNU archive": (archiver("--format=gnu"), LINUX, "-flto"),
    "thin archive": (archiver("--thin"), LINUX),
    "Darwin archive": (archiver("--format=darwin"), MACOS, "-flto"),
    "COFF archive": (archiver("--format=coff"), WINDOWS),
    "AIX archive": (archiver("--format=bigarchive"), LINUX, "-flto"),
}


@pytest.mark.parametrize("name", FORMS)
def test_programs_and_containers(name):
    make, target, *flags = FORMS[name]
    check(make, target, *GENERATE, *flags)


@pytest.mark.parametrize("flags", [[], ["-Clinker-plugin-lto"]], ids=str)
def test_rlibs(flags):
    def library(body):
        write("k.rs", f"#[no_mangle] pub fn walk(n: u32, f: fn()) {{ {body} }}")
        run(tool("rustc", optional=True), "--crate-type=rlib", "-O", "-Cprofile-generate", *flags,
            "--emit=link,llvm-ir", "k.rs")
        return "libk.rlib"

    library("if n > 3 { f() }")
    (_, hash, count), = RECORD.findall(Path("k.ll").read_text())
    profile = indexed("app", [Function("walk", int(hash), [1000] * int(count))])
    assert validate(profile, "--against", "libk.rlib").applying == 100
    report = validate(profile, "--against", library("for _ in 0..n { f() }"))
    assert report.functions("stale-functions") == ["walk"]


@pytest.mark.parametrize("release", [14, 22, 23])
def test_probes_in_bitcode(release):
    flags = ["-O2", "-g", "-fpseudo-probe-for-profiling"]
    text = Path(compile_for(LINUX, *flags, "-S", "-emit-llvm", release=release, name="k.ll"))
    checksum, = re.findall(r'i64 (\d+), !"walk"', text.read_text())
    profile = write("samples", f"walk:1000:10\n 1: 1000\n !CFGChecksum: {checksum}\n")
    for edit, percent in [("", 100), ("if (hook(steps) > 9) hook(1);", 0)]:
        build = compile_for(LINUX, *flags, "-flto=thin", release=release, edit=edit)
        assert validate(profile, "--against", build).applying == percent


@pytest.mark.parametrize("target, flags", [
    (LINUX, []), (LINUX, ["-gdwarf-4", "-gz"]), (LINUX, ["-gdwarf64"]), ("i386-linux-gnu", []),
    (LINUX, ["-flto"]), (MACOS, []), (MINGW, []), (WASM, [])], ids=str)
def test_debug_information_knows_an_inlined_function_from_a_field(target, flags):
    write("k.c", "struct s { int field; }; volatile int v;\n"
          "static void inlined(struct s *p) { v = p->field; }\n"
          "void api(struct s *p) { inlined(p); }\n")
    run(tool("clang-22"), f"--target={target}", "-O2", "-g", *flags, "-c", "k.c")
    profile = write("samples", "".join(f"{name}:1000:1\n 1: 1000\n"
                                       for name in ("api", "inlined", "field")))
    assert validate(profile, "--against", "k.o").functions("unmatched-functions") == ["field"]


def test_gcc_keeps_a_short_name_in_its_entry():
    write("k.c", "volatile int v; static void f(int n) { v = n; } void api(int n) { f(n); }")
    run(tool("gcc-12"), "-O2", "-g", "-c", "k.c")
    profile = write("samples", "f:1000:1\n 1: 1000\napi:1000:1\n 1: 1000\n")
    assert validate(profile, "--against", "k.o").applying == 100


def test_a_universal_file_gives_the_slice_that_fits():
    def library(arch, edit):
        compile_for(f"{arch}-apple-macos13", *GENERATE, *DEBUG_INFO, edit=edit, release=19)
        run(tool("dsymutil-22"), "--flat", link_macos("k.o", arch=arch), "-o", arch)
        return arch

    total = sum(len(function.counts) for function in true_functions(MACOS, *GENERATE, release=19))
    profile = counters_alone(range(1, total + 1), IR | 1 << 59)
    slices = library("x86_64", "if (hook(steps) > 9) hook(1);"), library("arm64", "")
    run(tool("llvm-lipo-22"), "-create", *slices, "-output", "both")
    both, one = (profkit("convert", profile, "--binary", name, "--to=text", "-o", "-").out
                 for name in ("both", "arm64"))
    assert "walk" in one and both == one


def counters_alone(values, flags):
    """A raw profile without records."""
    header = [0] * 14
    header[3], header[-1] = len(values), 2  # the last value kind
    return write("k.profraw", raw([], flags=flags)[:16] + struct.pack(f"<{14 + len(values)}Q",
                                                                      *header, *values))


def same_as_llvm(profile, option, program):
    llvm_profdata("merge", profile, f"{option}={program}", "--text", "-o", "theirs")
    profkit("convert", profile, "--binary", program, "-o", "ours")
    assert len(counts("ours")) == 3 and counts("ours") == counts("theirs")


def test_correlation_with_a_dsym_bundle():
    total = sum(len(function.counts) for function in true_functions(MACOS, *GENERATE, release=19))
    library = link_macos(compile_for(MACOS, *GENERATE, *DEBUG_INFO, release=19))
    run(tool("dsymutil-22"), library)
    same_as_llvm(counters_alone(range(1, total + 1), IR | 1 << 59), "--debug-info", "k.dylib.dSYM")


def test_correlation_with_a_windows_program():
    """The runtime writes from the byte after its marker, and rounds the number of counters up."""
    total = sum(len(function.counts) for function in true_functions(WINDOWS, *GENERATE))
    library = link_windows(compile_for(WINDOWS, *GENERATE, "-mllvm", "-disable-vp", "-mllvm",
                                       "-profile-correlate=binary"))
    written = bytes(7) + struct.pack(f"<{total}Q", *range(1, total + 1)) + bytes(1)
    profile = counters_alone(struct.unpack(f"<{total + 1}Q", written), IR)
    same_as_llvm(profile, "--binary-file", library)
    assert sorted(sum(counts("ours").values(), [])) == list(range(1, total + 1))

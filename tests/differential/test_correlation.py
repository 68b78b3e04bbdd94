"""Raw profiles whose records stay in the program."""
from pathlib import Path

import pytest
from harness import llvm_profdata, profdata, profkit, run, tool, write

HEADER = """
inline int twice(int n) { return n > 3 ? n + n : n; }
namespace deep { struct Box { int open(int n) { return n % 2 && n > 4 ? n : 0; } }; }
int other(int);
"""
MAIN = """
#include "shared.h"
static int local(int n) { return [&] { return n > 5 ? twice(n) : deep::Box().open(n); }(); }
int unused(int n) { return n ? 1 : 2; }
int main() { volatile int sum = 0; for (int i = 0; i < 10; i++) sum += local(i) + other(i); }
"""
OTHER = '#include "shared.h"\nint other(int n) { return twice(n); }\n'

MODES = {"debug-info": "--debug-info", "binary": "--binary-file"}
IR = ["-fprofile-generate"]
COVERAGE = ["-fprofile-instr-generate", "-fcoverage-mapping"]


def build(name, mode, flags=IR, main=MAIN, release=22):
    write("shared.h", HEADER)
    correlate = ["-g", "-mllvm", f"-profile-correlate={mode}"] if mode else []
    if release == 16:
        correlate = ["-g", "-mllvm", "-debug-info-correlate"]
    run(tool(f"clang++-{release}"), "-Wl,--build-id", *flags, *correlate, write("main.cc", main),
        write("other.cc", OTHER), "-o", name)
    run(f"./{name}", env={"LLVM_PROFILE_FILE": f"{name}.profraw"})
    return f"{name}.profraw"


@pytest.mark.parametrize("mode, flags, release", [
    ("debug-info", IR, 22),
    ("debug-info", [*IR, "-O2", "-gdwarf-4", "-gz=zlib"], 22),
    ("debug-info", [*IR, "-ffunction-sections", "-Wl,--gc-sections"], 22),
    ("debug-info", [*IR, "-O1"], 19),
    ("debug-info", [*IR, "-O1"], 16),
    ("binary", [*IR, "-O2"], 22),
    ("binary", [*COVERAGE, "-no-pie"], 19),
], ids=str)
def test_same_as_llvm(mode, flags, release):
    raw = build("program", mode, flags, release=release)
    arguments = ["merge", raw, raw, f"{MODES[mode]}=program", "--text", "-o"]
    llvm_profdata(*arguments, "theirs", release=release)
    profdata(*arguments, "ours")
    assert "main\n" in Path("ours").read_text()
    ours = Path("ours").read_text().replace("# Edge order: llvm-17\n", "")
    assert ours == Path("theirs").read_text()


def test_bitmaps_are_those_of_an_uncorrelated_build():
    flags = [*COVERAGE, "-fcoverage-mcdc"]
    plain = profkit("convert", build("plain", None, flags), "--to=text", "-o", "-").out
    raw = build("program", "binary", flags)
    assert "Bitmap" in plain
    assert profkit("convert", raw, "--binary=program", "--to=text", "-o", "-").out == plain


@pytest.mark.parametrize("mode", MODES)
def test_it_needs_its_own_program(mode):
    raw = build("program", mode)
    build("changed", mode, main=MAIN.replace("10", "11"))

    def refusal(*options):
        result = profkit("merge", raw, *options, "-o", "out.profdata", status=1)
        assert not Path("out.profdata").exists()
        return result.err

    assert "--binary" in refusal()
    assert "--debug-info" in profdata("merge", raw, "-o", "out.profdata", status=1).err
    assert "build id" in refusal("--binary=changed")
    assert "not an object file" in refusal("--binary=main.cc")
    assert "not instrumented" in refusal("--binary", tool("true"))
    assert "missing" in refusal("--binary=missing")
    write("cut", Path("program").read_bytes()[:5000])
    assert "truncated in the ELF file" in refusal("--binary=cut")
    run(tool("objcopy"), "--strip-debug", "-R__llvm_covdata", "program", "stripped")
    assert "unstripped" in refusal("--binary=stripped")


@pytest.mark.parametrize("compression", ["none", "zlib-gnu"])
def test_a_separate_debug_file_serves(compression):
    raw = build("program", "debug-info")
    run(tool("objcopy"), "--only-keep-debug", f"--compress-debug-sections={compression}",
        "program", "program.debug")
    whole, separate = [profkit("convert", raw, "--binary", name, "--to=text", "-o", "-").out
                       for name in ("program", "program.debug")]
    assert "main\n" in whole and separate == whole

"""Compilers apply the sample profiles that profkit writes."""
import re
from pathlib import Path

import pytest

from harness import profkit, run, tool, write

SOURCE = """\
void left(void), right(void);
void pick(int x) {
    if (x)
        left();
    else
        right();
    left();
}
"""
BODY = " 1: 7000\n 2: 6000\n 4: 1000\n 5: 7000\n"


def entry_count(profile, *flags, release=22, source=SOURCE):
    """What clang records for the first function; None if it found no samples."""
    code = run(tool(f"clang-{release}"), "-O2", "-g", "-S", "-emit-llvm", *flags, "-o", "-",
               f"-fprofile-sample-use={profile}", write("pick.c", source)).out
    counts = [int(count) for count in re.findall(r'"function_entry_count", i64 (-?\d+)', code)]
    return max(counts) if counts and max(counts) > 0 else None


def convert(key, *options):
    profkit("convert", write("in.txt", f"{key}:21000:7000\n{BODY}"), *options, "-o", "out.afdo")
    return "out.afdo"


@pytest.mark.parametrize("key, options", [
    ("pick", ["--to", "sample-text"]), ("pick", ["--to", "sample-binary"]), ("pick", []),
    ("pick", ["--md5"]), ("pick", ["--compress"]), ("pick", ["--split-layout"]),
    ("pick", ["--to", "gcc-afdo", "--format-version", "704"]),
    ("[pick]", []), ("[pick]", ["--md5"]), ("[main:1 @ pick]", ["--nest"])], ids=str)
def test_clang_applies(key, options):
    assert entry_count(convert(key, *options)) in (7000, 7001)


@pytest.mark.parametrize("key", ["pick", "[pick]"])
@pytest.mark.parametrize("release", [13, 14, 19, 23])
def test_other_releases_apply(release, key):
    assert entry_count(convert(key, "--llvm", release), release=release) in (7000, 7001)


@pytest.mark.parametrize("suffix", [".llvm.123", ".part.0", ".cold"])
def test_canonicalizing_makes_clang_apply_a_record(suffix):
    assert entry_count(convert("pick" + suffix)) is None
    assert entry_count(convert("pick" + suffix, "--canonicalize")) in (7000, 7001)


def test_clang_finds_unique_names_under_md5():
    source = SOURCE.replace("void pick", "static __attribute__((used)) void pick")
    flag = "-funique-internal-linkage-names"
    code = run(tool("clang-22"), flag, "-S", "-o", "-", write("pick.c", source)).out
    name = re.search(r"\w+\.__uniq\.\d+", code)[0]
    profile = convert(name + ".llvm.5", "--canonicalize=all", "--md5")
    assert entry_count(profile, flag, source=source) in (7000, 7001)


def test_gcc_applies():
    gcc = tool("gcc")
    profile = convert("pick", "--gcc", run(gcc, "-dumpversion").out.split(".")[0].strip())
    run(gcc, "-O2", "-g", "-c", f"-fauto-profile={profile}", "-fdump-tree-optimized=dump",
        write("pick.c", SOURCE))
    counts = sorted(set(map(int, re.findall(r"\[count: (\d+)\]", Path("dump").read_text()))))
    # GCC 16 scales counts up.
    assert [count / counts[0] for count in counts] == [1, 6, 7]

"""Heap profiles, judged by llvm-profdata and clang."""
import re
import struct
from pathlib import Path

import pytest
from harness import CORPUS, llvm_profdata, profdata, profkit, run, tool, write
from heaps import random_heap

HEAP = CORPUS / "heap"
EVERYTHING = HEAP / "everything.memprofyaml"
INDEXED = sorted(HEAP.glob("*.profdata"))


def theirs(path):
    return llvm_profdata("show", "--memory", path).out


def ours(path, *options):
    return profkit("convert", path, "--to=memprof-yaml", "-o", "-", *options).out


def unordered(shown):
    return sorted(re.split(r"^  - (?=GUID)|^(?=DataAccess|\.\.\.)", shown, flags=re.M))


def versions(path):
    """Of the file and of its heap section."""
    data = Path(path).read_bytes()
    first, = struct.unpack_from("<Q", data, struct.unpack_from("<Q", data, 40)[0])
    return data[8], first if first < 24 else 0


@pytest.mark.parametrize("path", [p for p in INDEXED if versions(p)[1] >= 2], ids=lambda p: p.name)
def test_shown_as_llvm_shows_it_and_kept_by_a_merge(path):
    assert ours(path) == theirs(path)
    profdata("merge", path, "-o", "again.profdata")
    assert unordered(theirs("again.profdata")) == unordered(theirs(path))
    assert versions("again.profdata")[1] == versions(path)[1]


@pytest.mark.parametrize("version", [0, 1])
def test_old_sections_hold_what_new_ones_do_and_are_upgraded(version):
    old = HEAP / f"llvm19-v{version}.profdata"
    profkit("convert", old, "--llvm=22", "--memprof-full-schema=false", "--lossy", "-o", "new")
    assert unordered(theirs("new")) == unordered(theirs(HEAP / "llvm19-v3.profdata"))


@pytest.mark.parametrize("release, indexed", [(15, 8), (16, 9)])
def test_the_release_that_made_it_still_reads_it(release, indexed):
    path = HEAP / f"llvm{release}-v0.profdata"
    profkit("convert", path, "-o", "out.profdata")
    assert versions("out.profdata") == (indexed, 0)
    llvm_profdata("show", "out.profdata", release=release)
    assert unordered(ours("out.profdata")) == unordered(ours(path))


@pytest.mark.parametrize("options", [
    ["--memprof-version=2"], ["--memprof-version=3"], ["--memprof-version=4"],
    ["--memprof-version=4", "--memprof-full-schema"],
    ["--memprof-version=4", "--memprof-random-hotness", "--memprof-random-hotness-seed=7"],
], ids=" ".join)
def test_yaml_is_indexed_as_llvm_indexes_it(options):
    llvm_profdata("merge", EVERYTHING, *options, "-o", "theirs.profdata")
    result = profdata("merge", EVERYTHING, *options, "-o", "ours.profdata")
    assert theirs("ours.profdata") == theirs("theirs.profdata")
    assert ("cannot hold" in result.err) == ("--memprof-version=4" not in options)


@pytest.mark.parametrize("seed, count, version", [(1, 1, 2), (2, 150, 2), (3, 200, 3), (4, 99, 4)])
def test_random_profiles(seed, count, version):
    source = write("in.yaml", random_heap(seed, count, callees=version == 4))
    option = f"--memprof-version={version}"
    llvm_profdata("merge", source, option, "-o", "theirs.profdata")
    profdata("merge", source, option, "-o", "ours.profdata")
    expected = theirs("theirs.profdata")
    assert theirs("ours.profdata") == ours("theirs.profdata") == expected
    assert ours(write("shown.yaml", expected)) == expected


def test_every_yaml_input_counts():
    """llvm-profdata 22 keeps only the first."""
    inputs = [write(f"{prefix}.yaml", random_heap(1, 3, prefix=prefix)) for prefix in "fg"]
    profdata("merge", *inputs, "-o", "ours.profdata")
    assert theirs("ours.profdata").count("- GUID:") == 6


def test_shared_frames_keep_the_section_as_small_as_llvms():
    source = write("in.yaml", random_heap(5, 300))
    llvm_profdata("merge", source, "-o", "theirs.profdata")
    profdata("merge", source, "-o", "ours.profdata")
    assert Path("ours.profdata").stat().st_size < 1.02 * Path("theirs.profdata").stat().st_size


@pytest.mark.parametrize("release, options", [
    (22, ["--memprof-version=2"]), (22, ["--memprof-version=3"]), (22, ["--memprof-version=4"]),
    (22, []), (19, ["--llvm=19"]), (16, ["--llvm=16"]),
], ids=str)
def test_clang_marks_the_allocation_cold(release, options):
    measured = HEAP / "llvm22-v3-full.profdata"
    shown = re.sub(r"Lifetime: .*", "Lifetime: 9000000", ours(measured))
    cold = write("cold.yaml", re.sub(r"(Density|AccessCount): .*", r"\1: 0", shown))

    def marks(source):
        profkit("convert", source, *options, "-o", "heap.profdata")
        use = "-fprofile-use" if release == 16 else "-fmemory-profile-use"
        code = run(tool(f"clang++-{release}"), f"{use}=heap.profdata", "-O1", "-gmlt", "-S",
                   "-fdebug-info-for-profiling", "-emit-llvm", HEAP / "program.cc", "-o", "-").out
        return set(re.findall(r'"memprof"="(\w+)"', code))

    assert marks(cold) == {"cold"}
    assert marks(measured) == {"notcold"}

"""Sample profiles beside llvm-profdata."""
import re
from pathlib import Path

import pytest

from harness import llvm_profdata, profdata, profkit, public_files, write
from sample_maker import Maker, names
from sample_tools import (CONTEXTS, METADATA, NAMES, NESTED, SAMPLES, flag_bits, llvm_text,
                          sections, text_of)

POOL = names(60)
PROFILES = {
    "nested": lambda run: Maker(POOL, 1, run, gaps=0.2).nested(40),
    "probes": lambda run: Maker(POOL, 2, run, probes=True).nested(40),
    "contexts": lambda run: Maker(POOL, 3, run, gaps=0.2).contexts(400),
    "probe-contexts": lambda run: Maker(POOL, 4, run, probes=True).contexts(400),
}
COLD = "--profile-summary-cold-count=50000"
LAYOUT = "--convert-sample-profile-layout="


def made(kind, run=0):
    return write(f"{kind}-{run}.txt", PROFILES[kind](run))


def merge_with_both(*arguments):
    llvm_profdata("merge", "--sample", *arguments, "-o", "theirs")
    profdata("merge", "--sample", *arguments, "-o", "ours")
    return Path("ours").read_bytes(), Path("theirs").read_bytes()


def assert_same_extbinary(*arguments):
    """Compressed bytes and the order of function metadata are free; nothing else is."""
    ours, theirs = merge_with_both("--extbinary", *arguments)
    rows = sections("theirs")
    if not any(flags & 1 or (kind == METADATA and content) for kind, flags, content in rows):
        assert ours == theirs
        return
    for mine, row in zip(sections("ours"), rows, strict=True):
        assert mine == row or (row[0] == METADATA and mine[:2] == row[:2]
                               and sorted(mine[2]) == sorted(row[2]))
    assert llvm_text("ours") == llvm_text("theirs")


def without_totals(text):
    """gcc-afdo stores none, and they decide the order of the records."""
    text = re.sub(r"(?m)^(\S.*):\d+(:\d+)$", r"\1\2", text)
    text = re.sub(r"(?m)^( +[\d.]+: \D.*):\d+$", r"\1", text)
    return sorted(re.split(r"\n(?! )", text))


@pytest.mark.parametrize("path, releases", public_files("sample"))
def test_public_file(path, releases):
    if "multiple-nametables" in path.name:
        # LLVM up to 16 finds the same counts, and makes a name of the bytes after the last table.
        counts = llvm_text(path, release=16).partition(":")[2]
        assert text_of("--lossy", path) == f"{0x2222222222222222}:{counts}"
        return
    text = text_of("--lossy", path)
    assert text == llvm_text(path, release=22 if 22 in releases else 16)
    profkit("convert", path, "-o", "first.afdo")
    md5 = 32 in flag_bits("first.afdo", NAMES)
    if 22 in releases:
        assert_same_extbinary(path, *["--use-md5"] * md5)
    for target in ("sample-ext", "sample-text", "sample-binary"):
        result = profkit("convert", path, "--to", target, "-o", "held", status=None)
        if result.returncode:
            assert target != "sample-ext" and "cannot hold" in result.err
        else:
            profkit("convert", "held", "-o", "again.afdo")
            assert sections("again.afdo") == sections("first.afdo")
    result = profkit("convert", path, "--to", "gcc-afdo", "--format-version", 3, "-o", "held",
                     status=None)
    if result.returncode:
        assert "cannot hold" in result.err
    else:
        assert without_totals(text_of("held")) == without_totals(text)


@pytest.mark.parametrize("options", [[], ["--use-md5"], ["--compress-all-sections"],
                                     ["--gen-partial-profile", "--profile-isfs"]], ids=str)
@pytest.mark.parametrize("kind", PROFILES)
def test_weighted_merge(kind, options):
    assert_same_extbinary(made(kind), f"--weighted-input=3,{made(kind, 1)}", *options)


@pytest.mark.parametrize("options", [
    ["--text"], ["--binary"], ["--extbinary", "--split-layout"], ["--text", "--split-layout"],
    ["--extbinary", "--prof-sym-list=symbols"], ["--extbinary", "--output-size-limit=9000"],
    ["--text", "--output-size-limit=20000"], ["--text", "--remapping-file=remapping"],
    ["--text", "--function=Class1.*", "--no-function=Class12"],
    ["--text", "--profile-isfs", "--fs-discriminator-pass=Base"],
    ["--text", f"--weighted-input={2**60},nested-0.txt"]], ids=str)
def test_same_bytes(options):
    write("symbols", "zeta\n alpha \nzeta\n")
    write("remapping", "".join(f"{old} {POOL[0]}\n" for old in POOL[1:20]))
    ours, theirs = merge_with_both(made("nested"), *options)
    assert ours == theirs


@pytest.mark.parametrize("encoding", ["--text", "--extbinary"])
def test_vtables(encoding):
    source = write("in.txt", Maker(POOL, 5, vtables=True).nested(40, inlinees=0))
    ours, theirs = merge_with_both(source, source, encoding, "--extbinary-write-vtable-type-prof")
    assert ours == theirs and b"_ZTV1A" in ours


@pytest.mark.parametrize("kind, options", [
    *((kind, [LAYOUT + "flat"]) for kind in PROFILES),
    *((kind, options) for kind in ("contexts", "probe-contexts") for options in (
        [LAYOUT + "nest"], [LAYOUT + "nest", "--generate-merged-base-profiles"],
        ["--sample-merge-cold-context", COLD], ["--sample-trim-cold-context", COLD],
        ["--sample-merge-cold-context", "--sample-trim-cold-context", COLD,
         "--sample-frame-depth-for-cold-context=2"],
        ["--sample-trim-cold-context", "--profile-summary-cutoff-cold=900000"],
        ["--function=Class3.* @ .*Class4"]))], ids=str)
def test_transform(kind, options):
    ours, theirs = merge_with_both("--text", made(kind), *options)
    assert ours == theirs
    assert ours.decode() != text_of(made(kind))


@pytest.mark.parametrize("release", [13, 14, 16, 19, 22])
@pytest.mark.parametrize("source", [NESTED, CONTEXTS], ids=lambda path: path.stem)
def test_each_release_reads_what_is_written_for_it(source, release):
    profkit("convert", source, "--llvm", release, "-o", "out.afdo")
    assert llvm_text("out.afdo", release=release) == llvm_text(source, release=release)


def test_llvm_13_reads_probes_written_for_it():
    profkit("convert", SAMPLES / "probes-ext.afdo", "--llvm", 13, "--lossy", "-o", "out.afdo")
    assert llvm_text("out.afdo", release=13) == text_of("out.afdo", "--llvm", 13)
    assert "!CFGChecksum: 11" in text_of("out.afdo")


@pytest.mark.parametrize("target", ["--format-version=704", "--llvm=22"])
def test_llvm_reads_the_gcov_version_that_it_knows(target):
    profkit("convert", made("nested"), "--to", "gcc-afdo", target, "-o", "out")
    assert llvm_text("out") == text_of(made("nested"))

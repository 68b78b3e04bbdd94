"""Which version is written, and what changes for a stated release."""
import os
from pathlib import Path

import pytest

from harness import CORPUS, PROFKIT, profdata, profkit, run, write
from instr_files import ENTRY_FIRST, IR, Function, content, raw, text, version_of

WIDE, NARROW, PACKED = 0xd234567890abcdef, 0x0234567890abcdef, 0o12213021
RUST = "_ZN4demo4main17h0123456789abcdefE"


def front_end(*hashes, name="f", version=10, file="in"):
    functions = [Function(f"{name}{i or ''}", hash_, [1]) for i, hash_ in enumerate(hashes)]
    return write(file, raw(functions, version))


def hashes_of(path):
    return sorted(hash_ for _, hash_ in content(path))


@pytest.mark.parametrize("name, version", [
    ("clang14-ir.profraw", 7), ("clang16-frontend.profraw", 7), ("clang19-frontend.profraw", 12),
    ("clang22-frontend.profraw", 13), ("clang22-ir.profraw", 11), ("clang22-ir.proftext", 11),
    ("clang22-temporal.profraw", 11), ("clang22-vtables.profraw", 12),
    ("clang22-mcdc.profdata", 13)])
@pytest.mark.parametrize("command", [profkit, profdata])
def test_the_default_suits_the_producer(command, name, version):
    command("merge", CORPUS / "instr" / name, "-o", "out")
    assert version_of("out") == version


@pytest.mark.parametrize("hashes, version, says_so", [
    ([PACKED, 0, 24], 12, False), ([NARROW, WIDE], 12, False), ([PACKED, NARROW], 13, True),
    ([NARROW, NARROW + 64], 13, True), ([NARROW, NARROW + 64, NARROW + 128], 13, False)])
def test_hashes_tell_clang_22_from_19(hashes, version, says_so):
    result = profkit("convert", front_end(*hashes), "-o", "out")
    assert (version_of("out"), "--llvm" in result.err) == (version, says_so)
    assert hashes_of("out") == sorted(hashes)


def test_release_22_gets_masked_hashes():
    profkit("convert", front_end(WIDE), "--llvm", "22", "-o", "out")
    assert (version_of("out"), hashes_of("out")) == (13, [NARROW])


@pytest.mark.parametrize("command, name, options", [
    (profkit, RUST, []), (profkit, "f", ["--sparse"]), (profkit, "f", ["--keep-hashes"]),
    (profdata, "f", [])])
def test_coverage_keeps_its_hashes(command, name, options):
    command("merge", front_end(WIDE, name=name), "--llvm", "22", *options, "-o", "out")
    assert (version_of("out"), hashes_of("out")) == (12, [WIDE])


def test_masked_hashes_cannot_go_back():
    source = CORPUS / "instr/clang22-mcdc.profdata"
    assert "hashes" in profkit("convert", source, "--llvm=19", "-o", "out", status=1).err
    profkit("convert", source, "--llvm=19", "--lossy", "-o", "out")
    assert version_of("out") == 12


def test_clang_19_and_22_do_not_mix_silently():
    inputs = front_end(WIDE, file="old"), front_end(NARROW, file="new")
    assert "--llvm 22" in profkit("merge", *inputs, "-o", "out", status=1).err
    profkit("merge", *inputs, "--llvm=22", "-o", "out")
    assert content("out")["f", NARROW].counts == [2]


def test_an_old_hash_generation_keeps_its_version():
    profkit("convert", front_end(WIDE, version=5), "--llvm=10", "-o", "old")
    profkit("convert", "old", "--llvm=22", "-o", "out")
    assert (version_of("out"), hashes_of("out")) == (5, [WIDE])
    error = profkit("merge", "old", front_end(WIDE, version=8), "-o", "out", status=1).err
    assert "generation" in error and "old" in error


def test_the_summary_counts_front_end_records_with_bit_60():
    profkit("convert", front_end(WIDE | 1 << 60), "-o", "out")
    assert Path("out").read_bytes()[72 + 16] == 1


@pytest.mark.parametrize("release, version, delimiter", [
    (13, 7, ":"), (15, 8, ":"), (17, 10, ":"), (18, 11, ";"), (21, 12, ";"), (22, 13, ";"),
    (23, 14, ";")])
def test_static_names_are_spelled_for_the_release(release, version, delimiter):
    write("in", text([Function("main", 1, [1], sites={0: [[("a.c;f", 5)]]}),
                      Function("a.c;f", 1, [5])], ":ir"))
    profkit("convert", "in", "--llvm", release, "-o", "out")
    assert version_of("out") == version
    assert content("out")["main", 1].sites == {0: [[(f"a.c{delimiter}f", 5)]]}


def test_the_release_comes_from_option_name_or_environment():
    source = CORPUS / "instr/clang14-ir.profraw"
    os.symlink(PROFKIT, "llvm-profdata-17")
    profdata("merge", source, "-o", "a", env={"PROFKIT_LLVM": "15"})
    run("./llvm-profdata-17", "merge", source, "-o", "b", env={"PROFKIT_LLVM": "15"})
    profkit("merge", source, "--llvm=16", "-o", "c", env={"PROFKIT_LLVM": "15"})
    assert [version_of(name) for name in "abc"] == [8, 10, 9]


@pytest.mark.parametrize("source, release, lost", [
    (CORPUS / "instr/clang22-vtables.profraw", 18, "vtable"), ("traced", 16, "traces")])
def test_dropping_data_needs_lossy(source, release, lost):
    write("traced", ":ir\n:temporal_prof_traces\n1\n1\n1\nf\nf\n1\n1\n1\n")
    arguments = "merge", source, "--llvm", release, "-o", "out"
    assert lost in profkit(*arguments, status=1).err
    assert lost in profkit(*arguments, "--lossy").err
    assert lost in profdata(*arguments).err


def test_dropping_provenance_is_a_note():
    error = profkit("convert", CORPUS / "instr/clang22-ir.profraw", "-o", "out.proftext").err
    assert "note" in error and "binary ids" in error


def test_what_a_release_would_misread_is_refused_even_if_lossy():
    write("in", raw([Function("f", 1, [1])], flags=IR | ENTRY_FIRST))
    assert "entry-first" in profkit("convert", "in", "--llvm=11",
                                    "--lossy", "-o", "out", status=1).err


@pytest.mark.parametrize("output, start", [
    ("a.profdata", b"\xfflprofi"), ("a.proftext", b"# IR"), ("a.profraw", b"\x81rforpl"),
    ("a.other", b"\xfflprofi")])
def test_the_extension_chooses_the_output_format(output, start):
    write("misnamed.proftext", (CORPUS / "instr/clang22-ir.profraw").read_bytes())
    profkit("convert", "misnamed.proftext", "-o", output)
    assert Path(output).read_bytes().startswith(start)


@pytest.mark.parametrize("command", [profkit, profdata])
@pytest.mark.parametrize("digests, version", [(1, 12), (7, 12), (8, 13)])
def test_coverage_stays_readable_for_llvm_cov_19(command, digests, version):
    hashes = [NARROW + 64 * i for i in range(digests)]
    assert not command("merge", "--sparse", front_end(*hashes), "-o", "out").err
    assert (version_of("out"), hashes_of("out")) == (version, hashes)


@pytest.mark.parametrize("option", ["--sparse", "--no-function=idle"])
def test_a_function_that_is_filtered_out_still_tells_the_compiler(option):
    ran = [Function(f"f{i}", NARROW + 64 * i, [1]) for i in range(9)]
    profkit("merge", write("in", raw([*ran, Function("idle", WIDE, [0])])), option, "-o", "out")
    assert version_of("out") == 12


@pytest.mark.parametrize("hashes, raw_version, release, version", [
    ([WIDE], 4, 5, 4), ([WIDE], 5, 10, 5), ([WIDE], 5, 11, 6),
    ([NARROW, NARROW + 64, NARROW + 128], 8, 14, 7), ([NARROW], 10, 22, 13)])
@pytest.mark.parametrize("form", ["text", "yaml"])
def test_the_hash_generation_survives(form, hashes, raw_version, release, version):
    profkit("convert", front_end(*hashes, version=raw_version), "--llvm", release, "-o", "first")
    profkit("convert", "first", "--to", form, "-o", "middle")
    profkit("convert", "middle", "-o", "last")
    assert version_of("first") == version_of("last") == version


def test_the_drop_in_says_that_its_text_loses_the_generation():
    profkit("convert", front_end(WIDE, version=5), "--llvm=10", "-o", "old")
    assert "# Front-end hashes: llvm-6" in profdata("merge", "old", "--text", "-o", "-").err


def test_raw_output_does_not_relabel_the_generation():
    profkit("convert", front_end(WIDE, version=5), "--llvm=10", "-o", "old")
    profkit("convert", "old", "-o", "out.profraw")
    assert version_of("out.profraw") == 5
    arguments = "convert", "old", "--llvm=19", "-o", "out.profraw"
    assert "generation" in profkit(*arguments, status=1).err
    assert "generation" in profkit(*arguments, "--lossy").err

"""IR counters stay on their side of LLVM 18, which changed the edges that they stand for."""
from pathlib import Path

import pytest

from harness import profdata, profkit, write
from instr_files import ENTRY_ONLY, BYTES, IR, Function, counts, raw, text, version_of

OLD, NEW = "LLVM 17 or older", "LLVM 18 or newer"


def run_of(version, name="f", flags=IR):
    return write(f"v{version}.profraw", raw([Function(name, 1, [3, 4])], version, flags))


def side_of(path):
    """Found by asking for a release on each side."""
    refused = [profkit("convert", path, "--llvm", release, "--to", "text", "-o", "-",
                       status=None).returncode for release in (17, 18)]
    return {(0, 1): OLD, (1, 0): NEW, (0, 0): "unknown", (1, 1): "mixed"}[tuple(refused)]


@pytest.mark.parametrize("version, side", [(5, OLD), (8, OLD), (9, NEW), (10, NEW), (11, NEW)])
def test_every_writer_keeps_the_side(version, side):
    source = run_of(version)
    for step, form in enumerate(["indexed", "text", "yaml", "raw", "text", "indexed", "yaml"]):
        profkit("merge", source, "--to", form, "-o", source := f"step{step}")
        assert side_of(source) == side, form
    profdata("merge", run_of(version), "-o", "indexed")
    assert side_of("indexed") == side


def test_the_drop_ins_text_keeps_the_old_side():
    assert not profdata("merge", run_of(8), "--text", "-o", "old").err
    assert side_of("old") == OLD
    assert "LLVM 17 or older" in profdata("merge", "old", run_of(10), "-o", "sum", status=1).err


@pytest.mark.parametrize("version, options, readers", [
    (8, [], "LLVM 12 to 17 ("), (10, [], "LLVM 18 and later ("),
    (10, ["--llvm=14", "--lossy"], "LLVM 18 and later ("),
    (8, ["--llvm=22", "--lossy"], "no compiler correctly")])
def test_show_names_only_the_readers_of_the_side(version, options, readers):
    profkit("convert", run_of(version), *options, "-o", "out")
    assert readers in profkit("show", "out").out


@pytest.mark.parametrize("release, version, side", [("16", 8, OLD), (None, 10, NEW)])
def test_text_that_equals_llvm_profdatas_names_the_missing_line(release, version, side):
    with pytest.MonkeyPatch.context() as patch:
        if release:
            patch.setenv("PROFKIT_LLVM", release)
        result = profdata("merge", run_of(version), "--text", "-o", "-")
    assert "Edge order" not in result.out
    assert side_of(write("text", result.err.split("'")[1] + "\n" + result.out)) == side
    assert not profdata("merge", run_of(8, "a.c:f"), "--text", "-o", "-").err


@pytest.mark.parametrize("version, indexed", [(8, 7), (9, 11), (10, 11)])
def test_the_default_version_follows_the_side(version, indexed):
    profkit("convert", run_of(version), "-o", "out")
    assert version_of("out") == indexed
    assert Path("out").read_bytes()[16:24] == bytes(8)


@pytest.mark.parametrize("version, options, side", [
    (10, ["--format-version=7"], NEW), (8, ["--format-version=12"], OLD),
    (10, ["--llvm=16", "--lossy"], NEW), (8, ["--llvm=22", "--lossy"], OLD)])
@pytest.mark.parametrize("static", [False, True])
def test_another_label_or_spelling_does_not_change_the_side(version, options, side, static):
    name = f"a.c{';' if side == NEW else ':'}f" if static else "f"
    profkit("convert", run_of(version, name), *options, "-o", "out")
    assert side_of("out") == side


@pytest.mark.parametrize("names, side", [
    (["a.c:f"], OLD), (["a.c;f"], NEW), (["C:\\a.c;f"], NEW), (["a.m:-[A b:]"], OLD),
    (["a.c:f", "b.c;g"], "mixed"), (["f", "-[A b:]", "ns::f"], "unknown")])
def test_names_tell_the_side_of_text(names, side):
    write("in", text([Function(name, 1, [1, 2]) for name in names], ":ir"))
    profkit("convert", "in", "-o", "out.profdata")
    profkit("convert", "out.profdata", "-o", "out.yaml")
    assert [side_of(path) for path in ("in", "out.profdata", "out.yaml")] == [side] * 3


def test_names_outweigh_the_label_of_a_newer_llvm_profdata():
    profkit("convert", run_of(8, "a.c:f"), "--format-version=13", "-o", "out")
    assert Path("out").read_bytes()[16:24] == bytes(8)
    assert side_of("out") == OLD


@pytest.mark.parametrize("form", ["raw", "indexed", "text", "yaml"])
@pytest.mark.parametrize("command, options", [(profkit, ["--lossy"]), (profdata, [])])
def test_a_mix_is_refused_even_if_lossy(command, options, form):
    profkit("convert", run_of(8), "--to", form, "-o", "old")
    profkit("convert", run_of(10), "--to", form, "-o", "new")
    for inputs in ["old", "new"], ["new", "old"]:
        error = command("merge", *inputs, *options, "-o", "out", status=1).err
        assert OLD in error and NEW in error and "profkit rebase" in error
    assert not Path("out").exists()


def unmarked_indexed(path, names):
    """As llvm-profdata writes it, which leaves only the names and the version to tell the side."""
    write("in", text([Function(name, 1, [1, 2]) for name in names], ":ir"))
    profkit("convert", "in", "--format-version=13", "--lossy", "-o", path)
    data = Path(path).read_bytes()
    return write(path, data[:16] + bytes(8) + data[24:])


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("first, later, fits", [
    (["a.c:f", "g"], ["a.c:f", "g"], True), (["a.c:f", "g"], ["b.c:h"], True),
    (["a.c:f", "g"], ["g"], False), (["a.c:f", "g"], ["a.c:f", "b.c;h"], False),
    (["g"], ["g", "a.c:f"], False), (["a.c;f", "b.c:h"], ["b.c:h", "a.c;f"], True),
    (["a.c;f", "b.c:h"], ["a.c;f"], False)])
def test_a_later_indexed_input_is_judged_by_its_own_names(first, later, fits, jobs):
    inputs = [unmarked_indexed("first", first), *[unmarked_indexed("later", later)] * 2]
    said = profkit("merge", *inputs, "-j", jobs, "--to=text", "-o", "out", status=int(not fits)).err
    assert ("count different edges" not in said) == fits


def test_a_mix_within_one_raw_file_is_refused():
    write("both", run_of(8).read_bytes() + run_of(10).read_bytes())
    assert NEW in profkit("convert", "both", "-o", "out", status=1).err


@pytest.mark.parametrize("versions, flags", [
    ((7, 8), IR), ((9, 10), IR), ((10, 11), IR), ((8, 10), 0)])
def test_one_side_and_front_end_profiles_add_up(versions, flags):
    profkit("merge", *(run_of(version, flags=flags) for version in versions), "-o", "out")
    assert counts("out") == {"f": [6, 8]}


def test_entry_coverage_has_no_edges_to_confuse():
    for version in 8, 10:
        write(f"{version}", raw([Function("f", 1, [0])], version, IR | BYTES | ENTRY_ONLY))
    profkit("merge", "8", "10", "--llvm=16", "-o", "out")
    assert counts("out") == {"f": [2]}


@pytest.mark.parametrize("target", [
    ["--llvm=17"], ["--llvm=17", "--to=text"], ["--to=raw", "--format-version=8"]])
def test_crossing_needs_lossy(target):
    arguments = "merge", run_of(10), *target, "-o", "out"
    assert "other edges" in profkit(*arguments, status=1).err
    assert not Path("out").exists()
    assert "other edges" in profkit(*arguments, "--lossy").err


def test_the_drop_in_refuses_what_llvm_profdata_could_not_read():
    for version, release in (10, 16), (8, 22):
        error = profdata("merge", run_of(version), f"--llvm={release}", "-o", "out", status=1).err
        assert "profkit rebase" in error and "--lossy" not in error


def test_the_drop_in_relabels_what_llvm_profdata_would_but_keeps_the_side():
    profkit("convert", run_of(8), "-o", "old")
    assert "other edges" in profdata("merge", "old", "--llvm=22", "-o", "out").err
    assert side_of("out") == OLD


def test_the_side_can_be_corrected_in_yaml():
    write("in", text([Function("f", 1, [1, 2])], ":ir"))
    profkit("convert", "in", "--format-version=7", "-o", "stored")
    assert side_of("stored") == OLD
    document = profkit("convert", "stored", "--to=yaml", "-o", "-").out
    profkit("convert", "-", "-o", "stored",
            stdin=document.replace("producer: {", "producer: {edge-order: llvm-18, "))
    assert (side_of("stored"), version_of("stored")) == (NEW, 11)


def test_an_unknown_word_in_the_comment_is_an_error():
    write("in", "# Edge order: llvm-99\n" + text([Function("f", 1, [1, 2])], ":ir"))
    assert "line 1" in profkit("convert", "in", "-o", "out", status=1).err

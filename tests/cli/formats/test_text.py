"""The text format, as tools write it and as people edit it."""
import pytest

from harness import CORPUS, profkit, write
from instr_files import MAX, Function, content, counts, text

CLEAN = (CORPUS / "instr/clang22-ir.proftext").read_text()


def as_text(path):
    return profkit("convert", path, "--to", "text", "-o", "-").out


@pytest.mark.parametrize("edited", [
    CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN, CLEAN.rstrip(), CLEAN.replace("\n", "\n\n"),
    CLEAN.replace("\n", " \t\n"), CLEAN.replace(":ir", ":IR"),
], ids=["crlf", "bom", "no-final-newline", "blank-lines", "trailing-blanks", "upper-case"])
def test_edited_text_reads_like_the_clean_file(edited):
    assert as_text(write("in", edited)) == CLEAN


@pytest.mark.parametrize("data, cause", [
    (CLEAN.encode("utf-16"), "UTF-16"),
    (CLEAN.encode("utf-16-le"), "UTF-16"),
    (CLEAN.replace("\n", "\r"), "CR alone"),
    (CLEAN.replace("\n", "\n\t"), "indented"),
    ("Nightly profile\n" + CLEAN, "title"),
    ("version https://git-lfs.example/spec/v1\noid sha256:00\nsize 1\n", "Git LFS pointer"),
    ("\n<!DOCTYPE html>\n<title>404</title>", "HTML"),
    (b"\x1f\x8b\x08\x00" + bytes(20), "gzip"),
    (b"\xfd7zXZ\x00" + bytes(20), "xz"),
    (bytes(4096), "all zero"),
    (b"", "empty"),
    ("f\n1\n2\n5\n", "line 4: f: the file is truncated"),
    ("f\n1\n2\n5\n1.5\n", "line 5: f: count is not a valid integer: '1.5'"),
    ("f\n1\n0\n", "line 3: f: number of counters is zero"),
    (f"f\n1\n1\n{MAX + 1}\n", "not a valid integer"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "")
def test_the_cause_is_named(data, cause):
    error = profkit("convert", write("input", data), "-o", "out", status=1).err
    assert "input: " in error and cause in error


def test_hashes_choose_their_base():
    assert set(content(write("in", "f\n0x10\n1\n1\ng\n010\n1\n1\n"))) == {("f", 16), ("g", 8)}


@pytest.mark.parametrize("name", ["größe", "$s4main3fooyyF", "-[A b:c:]", "a.c:12:3", "f,1,2"])
def test_unusual_names_survive(name):
    write("in", text([Function(name, 1, [1]), Function(name + "2", 1, [2])]))
    profkit("convert", "in", "-o", "out")
    assert counts("out") == {name: [1], name + "2": [2]}


def test_long_bitmaps_stay_with_their_record():
    bitmap = bytes(range(256)) + b"\x01"
    functions = [Function("f", 1, [1], bitmap)] * 2 + [Function("g", 1, [1])]
    read = content(write("in", text(functions)))
    assert (read["f", 1].bitmap, read["g", 1].bitmap) == (bitmap, b"")


def test_the_largest_hashes_are_ordinary():
    write("in", text([Function("f", MAX, [1]), Function("f", MAX - 1, [2])], ":ir"))
    profkit("convert", "in", "-o", "out")
    assert set(content("out")) == {("f", MAX), ("f", MAX - 1)}


def test_targets_without_a_name_pass_through_text():
    write("in", text([Function("f", 1, [1], sites={0: [[("gone", 3)]]})], ":ir"))
    direct = profkit("convert", "in", "-o", "-").stdout
    through = profkit("convert", "-", "--to=text", "-o", "-", stdin=direct).stdout
    assert b"gone" not in through
    assert profkit("convert", "-", "-o", "-", stdin=through).stdout == direct


def test_a_name_that_text_cannot_hold_is_refused():
    indexed = profkit("convert", write("in", "f\n1\n1\n1\nxx\n1\n1\n1\n"), "-o", "-").stdout
    write("odd", indexed.replace(b"xx", b"#x"))
    assert "'#x'" in profkit("convert", "odd", "-o", "out.proftext", status=1).err


def test_messages_escape_control_characters():
    error = profkit("convert", write("in", "\x1b[2Jf\n1\n1\nx\n"), "-o", "out", status=1).err
    assert "\\x1b[2Jf" in error and "\x1b" not in error


@pytest.mark.parametrize("guids", [[0], [0, None, 7], [7, 0, None, 0], [None, 0, 0, 7]])
def test_a_trace_keeps_each_nameless_function_in_its_place(guids):
    entries = ", ".join("f" if guid is None else f"{{guid: {guid}}}" for guid in guids)
    write("in.yaml", "profkit: 1\ncounters:\n  flags: [ir, temporal]\n"
          f"  traces: [{{functions: [{entries}]}}]\n"
          "  functions: [{name: f, hash: 1, counts: [1]}]\n")
    write("text", as_text("in.yaml"))
    before, after = (profkit("convert", path, "--to", "yaml", "-o", "-").out
                     for path in ("in.yaml", "text"))
    assert after == before and after.count("{guid: 0x0}") == guids.count(0)

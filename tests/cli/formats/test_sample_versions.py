"""Layouts of extbinary that are put together here, since no tool at hand writes them."""
import hashlib
import struct

import pytest

from harness import profkit, write
from sample_tools import llvm_text, refusal, sections, text_of

MAGIC = b"\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"
SUMMARY, NAMES, SYMBOLS, OFFSETS, FUNCTIONS, COMPOSITE = 1, 2, 3, 4, 32, 33
TEXT = "20:9:1\n 1: 4\n 2: 10:5\n  1: 5\n30:7:2\n 1: 7\n"


def extbinary(version, sections):
    start = len(MAGIC) + 9 + 32 * len(sections)
    table = body = b""
    for kind, flags, content in sections:
        table += struct.pack("<4Q", kind, flags, start + len(body), len(content))
        body += content
    return MAGIC + bytes([version]) + struct.pack("<Q", len(sections)) + table + body


def sorted_tables(counts=(1, 1, 1), offset=0):
    return extbinary(103, [
        (SUMMARY, 0, bytes([16, 7, 2, 3, 2, 0])),
        (NAMES, 0b1011 << 32, bytes(counts) + struct.pack("<3Q", 20, 30, 10)),
        (OFFSETS, 1 << 33, struct.pack("<I", offset)),
        (FUNCTIONS, 0, bytes([1, 0, 9, 1, 1, 0, 4, 0, 1, 2, 0, 2, 5, 1, 1, 0, 5, 0, 0])),
        (OFFSETS, 1 << 33 | 2, struct.pack("<I", 0)),
        (FUNCTIONS, 2, bytes([2, 1, 7, 1, 1, 0, 7, 0, 0]))])


def test_version_104_is_read_and_rewritten_for_older_compilers():
    profkit("convert", write("text", "f:7:2\n 1: 7\n"), "--to=sample-ext", "-o", "old")
    old = open("old", "rb").read()
    write("new", old[:9] + bytes([104]) + old[10:])
    assert profkit("convert", "new", "--to=sample-ext", "-o", "-").stdout == old
    assert "version 104" in profkit("validate", "new", "--llvm=22", status=1).out


def test_sorted_tables():
    write("in", sorted_tables())
    assert profkit("convert", "in", "--to=sample-text", "--lossy").out == TEXT
    findings = profkit("validate", "in", "--llvm=22", status=1).out
    assert "sorted MD5 tables" in findings and "offset table" not in findings
    assert "offset table" in profkit("validate", write("in", sorted_tables(offset=3)), status=1).out
    for counts in [(1, 1, 0), (1, 1, 2)]:
        assert "name table" in profkit("show", write("in", sorted_tables(counts)), status=1).err


def name_table(*names):
    return NAMES, 0, bytes([len(names)]) + "".join(f"{name}\0" for name in names).encode()


def functions(*keys):
    return FUNCTIONS, 0, b"".join(bytes([2, key, 7, 1, 1, 0, 7, 0, 0]) for key in keys)


def with_tables(*rows):
    return write("in", extbinary(103, [(SUMMARY, 0, bytes([7, 7, 2, 1, 1, 0])), *rows]))


def test_a_later_name_table_replaces_an_earlier_one():
    path = with_tables(name_table("a", "b"), name_table("c"), functions(0))
    result = profkit("convert", path, "--to=sample-text")
    assert result.out == llvm_text(path) == "c:7:2\n 1: 7\n" and not result.err


def test_name_tables_are_joined_if_the_last_is_not_enough():
    path = with_tables(name_table("a", "b"), name_table("c"), functions(0, 2))
    result = profkit("convert", path, "--to=sample-text")
    assert result.out == llvm_text(path, release=16) == "a:7:2\n 1: 7\nc:7:2\n 1: 7\n"
    assert "read as one list" in result.err
    assert "several name tables" in profkit("validate", path, "--llvm=17", status=1).out
    assert "several name tables" not in profkit("validate", path, "--llvm=16", status=None).out


@pytest.mark.parametrize("rows", [
    [name_table("a", "b"), name_table("c"), functions(3)],
    [name_table("a", "b"), functions(0), name_table("c"), functions(1)]], ids=["past", "used"])
def test_a_name_index_that_joining_does_not_explain_is_refused(rows):
    assert "name index" in profkit("show", with_tables(*rows), status=1).err


def block(*numbers, kind=0, extra=0):
    return bytes([kind, len(numbers) + extra, *numbers])


OUTER_LINES = 1, 9, 1, 1, 0, 4, 1, 2, 3
COMPOSITE_TEXT = "f:9:1\n 1: 4 h:3\n 2: g:5\n  1: 5\n 3: h:0\n"


def composite(*blocks, version=105, offset=0):
    inlinees = bytes([2, 2, 0, 1, 1]) + block(5, 1, 1, 0, 5, 0) + bytes([0, 3, 0, 2, 0, 0])
    return extbinary(version, [
        (SUMMARY, 0, bytes([9, 5, 1, 2, 1, 0])), name_table("f", "g", "h"),
        (7, 0, bytes([1, 0, offset])),
        (COMPOSITE, 0, bytes([0, len(blocks)]) + b"".join(blocks) + inlinees)])


def test_composite_functions():
    result = profkit("convert", write("in", composite(block(*OUTER_LINES))), "--to=sample-text")
    assert result.out == COMPOSITE_TEXT and not result.err
    findings = profkit("validate", "in", "--llvm=23", status=1).out
    assert "version 105" in findings and "offset table" not in findings
    write("in", composite(block(*OUTER_LINES), offset=1))
    assert "offset table" in profkit("validate", "in", status=1).out


def test_a_block_of_unknown_type_is_skipped_with_a_warning():
    write("in", composite(block(1, 2, kind=9), block(*OUTER_LINES)))
    result = profkit("convert", "in", "--to=sample-text")
    assert result.out == COMPOSITE_TEXT and "skipped 1 block" in result.err


@pytest.mark.parametrize("content, cause", [
    (composite(block(*OUTER_LINES), version=104), "needs version 105"),
    (composite(block(*OUTER_LINES), block(*OUTER_LINES)), "two blocks"),
    (composite(block(*OUTER_LINES, extra=1)), "1 bytes more"),
    (composite(block(*OUTER_LINES, extra=-1)), "a block of line samples"),
    (composite(block(kind=9, extra=99)), "a function")], ids=range(5))
def test_bad_composite_functions_are_refused(content, cause):
    assert cause in refusal(content)


def guid(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def with_md5_symbols(guids):
    return with_tables(name_table("f"), functions(0),
                       (SYMBOLS, 1 << 32, struct.pack(f"<{len(guids)}Q", *guids)))


def symbol_section(path):
    return next(row[1:] for row in sections(path) if row[0] == SYMBOLS)


@pytest.mark.parametrize("count", [1, 2, 3, 6, 7, 8, 100])
def test_md5_symbols_are_written_as_a_search_tree(count):
    guids = [guid(f"symbol{i}") for i in range(count)]
    profkit("convert", with_md5_symbols(guids), "--to=yaml", "-o", "yaml")
    profkit("convert", "yaml", "--to=sample-ext", "-o", "out")
    flags, content = symbol_section("out")
    tree = struct.unpack(f"<{count}Q", content)

    def in_order(at):
        return [*in_order(2 * at + 1), tree[at], *in_order(2 * at + 2)] if at < count else []
    assert flags == 1 << 32 and in_order(0) == sorted(guids)


def test_md5_symbols_meet_their_names():
    path = with_md5_symbols([guid("cold"), 5])
    assert "symbol lists of MD5s" in profkit("validate", path, "--llvm=23", status=1).out
    assert f"5\n{guid('cold')}\n" in profkit("list", path, "--show-prof-sym-list").out
    profkit("convert", write("text", text_of("--lossy", path)), "--to=sample-ext",
            "--symbol-list", write("list", "cold\nnew\n"), "-o", "named")
    for inputs in (path, "named"), ("named", path):
        assert "the spelling of names" in profkit("merge", *inputs, "-o", "sum").err
        assert set(struct.unpack("<3Q", symbol_section("sum")[1])) == {5, guid("cold"), guid("new")}
    assert "spelling" not in profkit("convert", path, "-o", "same").err
    assert "symbol list" in profkit("convert", path, "--llvm=23", "-o", "old", status=1).err
    profkit("convert", path, "--llvm=23", "--lossy", "-o", "old")
    assert symbol_section("old") == (0, b"")

"""Extbinary after LLVM 22, put together here since no tool at hand writes it."""
import struct

from harness import profkit, write

MAGIC = b"\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"
SUMMARY, NAMES, OFFSETS, FUNCTIONS = 1, 2, 4, 32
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

"""What the tests of sample profiles share."""
import struct
import zlib
from pathlib import Path

from harness import CORPUS, llvm_profdata, profkit, write

SAMPLES = CORPUS / "sample"
NESTED = SAMPLES / "nested.proftext"
CONTEXTS = SAMPLES / "contexts.proftext"
VTABLES = SAMPLES / "vtables.proftext"
SUMMARY, NAMES, SYMBOLS, OFFSETS, METADATA, FUNCTIONS = 1, 2, 3, 4, 5, 32
TABLE_START = 18


def text_of(*arguments):
    return profkit("merge", "-q", *arguments, "--to", "sample-text", "-o", "-").out


def converted(text, *options):
    """Lines are separated by '|', in the argument and in the result."""
    return text_of(write("in.txt", text.replace("|", "\n")), *options).rstrip().replace("\n", "|")


def refusal(content, *options, status=1):
    source = write("in.txt", content.replace("|", "\n") if isinstance(content, str) else content)
    result = profkit("convert", source, *options, "-o", "refused", status=status)
    assert not Path("refused").exists()
    return result.err


def llvm_text(*arguments, release=22):
    llvm_profdata("merge", "--sample", "--text", *arguments, "-o", "llvm.txt", release=release)
    return Path("llvm.txt").read_text(errors="surrogateescape")


def skip_uleb(data):
    return data[next(i for i, byte in enumerate(data) if byte < 0x80) + 1:]


def sections(path):
    """The rows of an extbinary file as (type, flags, inflated content), in table order."""
    data = Path(path).read_bytes()
    rows = []
    for row in range(struct.unpack_from("<Q", data, TABLE_START - 8)[0]):
        kind, flags, offset, size = struct.unpack_from("<4Q", data, TABLE_START + 32 * row)
        content = data[offset:offset + size]
        if flags & 1 and content:
            content = zlib.decompress(skip_uleb(skip_uleb(content)))
        rows.append((kind, flags, content))
    return rows


def flag_bits(path, kind):
    flags = next(row[1] for row in sections(path) if row[0] == kind)
    return {bit for bit in range(64) if flags >> bit & 1}


def with_table_word(path, row, column, value):
    data = bytearray(Path(path).read_bytes())
    struct.pack_into("<Q", data, TABLE_START + 32 * row + 8 * column, value)
    return bytes(data)

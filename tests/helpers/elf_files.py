"""Little-endian 64-bit ELF files and archives, with whatever sections a test wants."""
import struct
import zlib
from collections import namedtuple

PROGBITS, SYMTAB, STRTAB, ADDRESS_MAP = 1, 2, 3, 0x6fff4c0a
COMPRESSED = 0x800
ZLIB, ZSTD = 1, 2

Section = namedtuple("Section", "name content type flags link", defaults=(PROGBITS, 0, 0))


def elf(*sections):
    """A program. Its sections are numbered from 1."""
    names = b"\0" + b"".join(section.name.encode() + b"\0" for section in sections)
    body, table, name = b"", bytes(64), 1
    for section in (*sections, Section("", names + b"\0", STRTAB)):
        table += struct.pack("<IIQQQQIIQQ", name, section.type, section.flags, 0, 64 + len(body),
                             len(section.content), section.link, 0, 1, 0)
        body += section.content + bytes(-len(section.content) % 8)
        name += len(section.name) + 1
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 2, 62, 1, 0, 0, 64 + len(body), 0,
                       64, 0, 0, 64, len(sections) + 2, len(sections) + 1) + body + table


def compressed(name, packed, size, method=ZLIB, type=PROGBITS):
    return Section(name, struct.pack("<IIQQ", method, 0, size, 1) + packed, type, COMPRESSED)


def gnu_compressed(name, packed, size):
    return Section(name, b"ZLIB" + struct.pack(">Q", size) + packed)


def deflated_letters(megabytes):
    """After a full flush each megabyte gives the same bytes, so only two are compressed."""
    plain, stream = b"a" * (1 << 20), zlib.compressobj()
    first, later = [stream.compress(plain) + stream.flush(zlib.Z_FULL_FLUSH) for _ in range(2)]
    size = megabytes << 20
    low, high = 1 + ord("a") * size, size + ord("a") * size * (size + 1) // 2
    checksum = struct.pack(">HH", high % 65521, low % 65521)
    return first + later * (megabytes - 1) + b"\3\0" + checksum


def function_symbols(strings, offsets):
    """To be the first two sections."""
    symbols = b"".join(struct.pack("<IBBHQQ", offset, 0x12, 0, 1, 0, 0) for offset in offsets)
    return Section(".strtab", strings, STRTAB), Section(".symtab", symbols, SYMTAB, link=1)


def archive(*members):
    return b"!<arch>\n" + b"".join(
        f"{f'{number}.o/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(member):<10}`\n".encode() + member
        for number, member in enumerate(members))

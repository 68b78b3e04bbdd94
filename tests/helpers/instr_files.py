"""Instrumentation profiles built and taken apart without profkit, from the format's description."""
import hashlib
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from harness import profkit

LOOP_ENTRIES, IR, CS, ENTRY_FIRST, DEBUG_INFO, BYTES, ENTRY_ONLY, HEAP, TEMPORAL = (
    1 << bit for bit in range(55, 64))
MAX = 2**64 - 1


def guid(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def version_of(path):
    return Path(path).read_bytes()[8]


@dataclass
class Function:
    name: str
    hash: int
    counts: list
    bitmap: bytes = b""
    sites: dict = field(default_factory=dict)  # kind -> sites, each a list of (target, count)
    shares_counters: bool = False  # with the function before it
    uniform: list = None


def text(functions, header=""):
    lines = header.split()
    for function in functions:
        lines += [function.name, function.hash, len(function.counts), *function.counts]
        if function.bitmap:
            lines += [f"${len(function.bitmap)}", *map(hex, function.bitmap)]
        lines += [len(function.sites)] if function.sites else []
        for kind, sites in function.sites.items():
            lines += [kind, len(sites)]
            for site in sites:
                lines += [len(site), *(f"{target}:{count}" for target, count in site)]
    return "".join(f"{line}\n" for line in lines)


def parse_text(content):
    """{(name, hash): Function}, for text without traces. Values are sorted by target."""
    lines = [line for line in content.splitlines() if line and line[0] not in "#:"][::-1]
    functions = {}

    def take_site():
        pairs = [lines.pop().rsplit(":", 1) for _ in range(int(lines.pop()))]
        return sorted((target, int(count)) for target, count in pairs)

    while lines:
        name, hash_ = lines.pop(), int(lines.pop())
        function = Function(name, hash_, [int(lines.pop()) for _ in range(int(lines.pop()))])
        if lines and lines[-1][0] == "$" and lines[-1][1:].isdigit():
            function.bitmap = bytes(int(lines.pop(), 16) for _ in range(int(lines.pop()[1:])))
        for _ in range(int(lines.pop()) if lines and lines[-1].isdigit() else 0):
            kind = int(lines.pop())
            function.sites[kind] = [take_site() for _ in range(int(lines.pop()))]
        functions[name, hash_] = function
    return functions


def content(path, *options):
    return parse_text(profkit("convert", path, "--to", "text", "-o", "-", *options).out)


def counts(path):
    return {name: function.counts for (name, _), function in content(path).items()}


def _pad(data):
    return data + bytes(-len(data) % 8)


def _uleb(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _uleb(number >> 7)


def _value_block(function, order, address_of):
    block = b""
    for kind, sites in sorted(function.sites.items()):
        block += struct.pack(order + "II", kind, len(sites)) + _pad(bytes(map(len, sites)))
        for target, count in (value for site in sites for value in site):
            value = int(target) if kind == 1 else address_of.get(target, 12345)
            block += struct.pack(order + "QQ", value, count)
    return struct.pack(order + "II", len(block) + 8, len(function.sites)) + block


def raw(functions, version=10, flags=0, bits=64, order="<", base=0x10000, step=16, build_id=b"",
        relative=None, values=True, names=None):
    """`base` and `step` place the program in memory."""
    relative = version >= 8 if relative is None else relative
    pointer, mask = ("Q" if bits == 64 else "I"), 2**bits - 1
    kinds = 3 if version >= 10 else 2
    layout = ("QQ" + pointer * (3 + (version >= 9) + (version >= 11)) + "I" + "H" * kinds
              + {9: "I", 10: "xxI", 11: "xxI"}.get(version, ""))
    size = len(_pad(bytes(struct.calcsize(order + layout))))
    address_of = {f.name: base + step * (i + 1) for i, f in enumerate(functions)}
    delta = (-0x4000 if relative else base + 0x4000) & mask
    records = counters = bitmaps = uniform = b""
    start = 0
    for i, function in enumerate(functions):
        here = i * size if relative else 0
        if not function.shares_counters:
            start = len(counters)
            counters += struct.pack(f"{order}{len(function.counts)}{'B' if flags & BYTES else 'Q'}",
                                    *function.counts)
        pointers = [start + delta - here, *[len(uniform) + delta - here] * (version >= 11),
                    *[len(bitmaps) + delta - here] * (version >= 9),
                    address_of[function.name], base]
        records += _pad(struct.pack(
            order + layout, guid(function.name), function.hash, *(p & mask for p in pointers),
            len(function.counts), *(len(function.sites.get(k, [])) for k in range(kinds)),
            *[len(function.bitmap)] * (version >= 9)))
        bitmaps += function.bitmap
        uniform += b"".join(struct.pack(order + "Q", count) for count in function.uniform or [])
    plain = "\x01".join(names or (f.name for f in functions)).encode()
    packed = zlib.compress(plain)
    blob = _uleb(len(plain)) + _uleb(len(packed)) + packed if plain else b""
    ids = struct.pack(order + "Q", len(build_id)) + build_id if build_id and version >= 6 else b""
    ids = _pad(ids) if version >= 8 else ids
    header = [
        (0, 0xff6c70726f667281 if bits == 64 else 0xff6c70726f665281), (0, version | flags),
        (7, len(ids)), (0, len(functions)), (5, 0),
        (0, len(counters) // (1 if flags & BYTES else 8)), (5, -len(counters) % 8),
        (9, len(bitmaps)), (9, -len(bitmaps) % 8), (11, len(uniform) // 8), (11, 0), (11, delta),
        (0, len(blob)), (0, delta), (9, delta), (0, base), (10, 0), (10, 0), (0, kinds - 1)]
    words = [word for since, word in header if version >= since] + [len(ids)] * (version == 6)
    blocks = [_value_block(f, order, address_of) for f in functions if f.sites and values]
    return b"".join([struct.pack(f"{order}{len(words)}Q", *words), ids, records, _pad(counters),
                     _pad(bitmaps), uniform, _pad(blob), *blocks])

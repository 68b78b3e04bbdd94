"""Inputs for show, diff and report, and their JSON."""
import base64
import json
import re
import zlib
from pathlib import Path

from harness import CORPUS, profkit, write

# One file for each reader and each oddity of a kind.
EVERY_KIND = [CORPUS / name for name in """
    instr/clang14-frontend.profraw instr/clang22-cs.profdata instr/clang22-cs.profraw
    instr/clang22-mcdc.proftext instr/clang22-vtables.profdata instr/clang22-temporal.profdata
    instr/clang22-bytes.profraw sample/contexts-ext.afdo sample/nested-md5.afdo
    sample/nested-gcc12.afdo sample/probes-ext.afdo sample/vtables.proftext block/demo17.csv
    block/gcc12.gcda block/map22-v5-split.elf block/map14-v0.o block/loop-edges.llvmprof
    heap/llvm22-v4.profdata heap/everything.memprofyaml doc/v1-blocks.yaml""".split()]

NOT_PROFILES = {".sh", ".md", ".c", ".cc", ".cpp", ".h", ".py", ".ll", ".gcno", ".a", ".journal"}
CORPUS_FILES = [path for path in sorted(CORPUS.glob("*/*"))
                if path.is_file() and path.suffix not in NOT_PROFILES
                and path.name not in ("gcc12.o", "gcc12-i386.o")
                and path.parent.name not in ("elf", "graph", "programs", "regressions", "invalid")]

# The name is bytes, so that it can be what no encoding has.
HOSTILE_NAMES = [
    b'</script><img src=x onerror="document.title=1">', b"<!--<script>", b'say "a,b" \\ \\"',
    b"\x1b[31mred\x07", b"caf\xc3\xa9", b"latin\xe9", b"\xe2\x80\xaeflipped",
    b"=cmd|calc!A1", b"+1", b"-[Class method:]", b"@SUM(A1)", b"a.c;=1+1"]


def counters(path, records, header=":ir"):
    """A text profile from (name, hash, counts)."""
    text = bytearray(header.encode() + b"\n")
    for name, digest, counts in records:
        numbers = "".join(f"{number}\n" for number in (digest, len(counts), *counts))
        text += (name if isinstance(name, bytes) else name.encode()) + f"\n{numbers}\n".encode()
    return write(path, text)


def name_bytes(spelled):
    """Undoes the spelling of a name in JSON."""
    return re.sub(rb"\\x(..)", lambda found: bytes.fromhex(found[1].decode()), spelled.encode())


def hostile_profile(path="hostile.proftext", start=100):
    return counters(path, [(name, 1, [start + i]) for i, name in enumerate(HOSTILE_NAMES)])


def show(*arguments):
    return json.loads(profkit("show", *arguments, "--format=json").stdout)


def diff(*arguments):
    return json.loads(profkit("diff", *arguments, "--format=json").stdout)


def page_data(text):
    """The blocks of JSON in a page, as one object."""
    data = {"functions": [], "details": [], "flame": None}
    for kind, block in re.findall(r'<script class="\w+" type="application/(\w+)">(.*?)</script',
                                  text, re.S):
        members = json.loads(zlib.decompress(base64.b64decode(block)) if kind == "zlib" else block)
        data["functions"] += [row + [None] * (8 - len(row)) for row in members.pop("functions", [])]
        data["details"] += members.pop("details", [])
        data.update(members)
    return data


def report(*arguments, status=None, **options):
    profkit("report", *arguments, "-o", "page.html", status=status, **options)
    return page_data(Path("page.html").read_text())


def columns(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]

"""Input past a limit of docs/limits.md is refused with little memory and processor time."""
import resource
import struct
import zlib
from pathlib import Path

import pytest

from elf_files import (ADDRESS_MAP, ZSTD, Section, archive, compressed, deflated_letters, elf,
                       function_symbols, gnu_compressed)
from harness import SANITIZED, profkit, run, tool, write
from instr_files import DEBUG_INFO, Function, _pad, _uleb, raw


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def confined(*arguments, **options):
    return profkit(*arguments, preexec_fn=confine, **options)


def zstd_of_blanks(size, stated=None, window_log=17):
    """A frame of run-length blocks."""
    header = bytes([0xc0 if stated else 0, window_log - 10 << 3])
    header += struct.pack("<Q", stated) if stated else b""
    blocks = [((1 << 17) << 3 | 2 | last).to_bytes(3, "little") + b" " for last in (0, 1)]
    return b"\x28\xb5\x2f\xfd" + header + blocks[0] * ((size >> 17) - 1) + blocks[1]


def raw_with_names(blob):
    data = raw([Function("f", 1, [1])])
    size_at = 9 * 8
    old_size, = struct.unpack_from("<Q", data, size_at)
    rest = data[size_at + 8:-len(_pad(bytes(old_size)))]
    return data[:size_at] + struct.pack("<Q", len(blob)) + rest + _pad(blob)


def name_chunk(size, stated=None):
    packed = zlib.compress(b"a" * size)
    return _uleb(stated or size) + _uleb(len(packed)) + packed


def in_zstd(data):
    return run(tool("zstd"), stdin=data).stdout


def padded_names():
    """Inside zstd, each layer stays within the ratio, and together they would give 2 GB."""
    plain = _uleb(5000) + _uleb(0) + b"b" * 5000
    return raw_with_names((name_chunk(1 << 20) + plain) * 2000)


def nested_text(depth):
    return "f:1:1\n" + "".join(f"{' ' * level}1: f:1\n" for level in range(1, depth + 1))


def long_context(depth):
    return "[" + "f:1 @ " * depth + "f]:1:1\n 1: 1\n"


def nested_yaml(depth):
    levels = (f"{'  ' * level}  inlinees:\n{'  ' * level}  - name: f\n{'  ' * level}    offset: 1\n"
              for level in range(1, depth + 1))
    return "profkit: 1\nsamples:\n  functions:\n  - name: f\n" + "".join(levels)


def nested_afdo(depth):
    words = [0x67636461, 1, 0, 0xaa000000, 0, 1, 1, ord("f"), 0xac000000, 0, 1, 0, 0, 0, 0, 1]
    words += [0, 0, 0, 1] * (depth - 1) + [0, 0, 0, 0]
    return struct.pack(f"<{len(words)}I", *words)


def long_stack(depth):
    frame = "    - {Function: f, LineOffset: 0, Column: 0, IsInlineFrame: false}\n"
    return ("HeapProfileRecords:\n- GUID: f\n  AllocSites:\n  - Callstack:\n" + frame * depth
            + "    MemInfoBlock: {AllocCount: 1}\n")


PAST = {
    "zstd stream": (lambda: zstd_of_blanks(8 << 30, window_log=27), "expand past the limit"),
    "zstd frames": (lambda: zstd_of_blanks(1 << 20, 1 << 20) * 4000, "expand past the limit"),
    "zstd window": (lambda: zstd_of_blanks(1 << 17, window_log=31), "limit of 128 MiB"),
    "zstd size": (lambda: zstd_of_blanks(1 << 17, 1 << 40), "expand past the limit"),
    "zlib size": (lambda: raw_with_names(name_chunk(10, 1 << 40)), "cannot hold"),
    "zlib chunks": (lambda: raw_with_names(name_chunk(1 << 20) * 2000), "expand past the limit"),
    "zlib in zstd": (lambda: in_zstd(padded_names()), "expand past the limit"),
    "joined zlib": (lambda: raw_with_names(b"\1\0f" + name_chunk(1 << 20) * 130) * 9,
                    "expand past the limit"),
    "inlining": (lambda: nested_text(4097), "4096 levels"),
    "context": (lambda: long_context(1_000_000), "4096 levels"),
    "gcc inlining": (lambda: nested_afdo(500_000), "4096 levels"),
    "yaml inlining": (lambda: nested_yaml(4097), "4096 levels"),
    "yaml brackets": (lambda: "profkit: 1\nsamples: {functions: [" + "{name: f, inlinees: ["
                      + "{name: f, offset: 1, inlinees: [" * 100_000, "more than 200 deep"),
    "yaml aliases": (lambda: "profkit: 1\nsamples:\n  symbols: [&a f, *a]\n", "alias"),
    "call stack": (lambda: long_stack(10_001), "10000 frames"),
}


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused(name):
    make, cause = PAST[name]
    assert cause in confined("convert", write("in", make()), "-o", "out", status=1).err


HUGE = 2000 << 20
COUNTERS = Section("__llvm_prf_cnts", bytes(8))


def padded_stream():
    """Zeros keep it within the ratio, and cost nothing in a zstd file."""
    return deflated_letters(HUGE >> 20) + bytes(16 << 20)


def elf_with(name, **options):
    return elf(COUNTERS, compressed(name, padded_stream(), HUGE, **options))


def elf_with_map():
    return elf_with(".llvm_bb_addr_map", type=ADDRESS_MAP)


def elf_with_name_chunks():
    chunks = name_chunk(1 << 20) * 2000 + bytes(16 << 20)
    return elf(COUNTERS, Section("__llvm_prf_names", chunks))


def elf_with_shared_names(padding):
    symbols = function_symbols(b"\0" + b"a" * (1 << 20) + b"\0", range(1, 2001))
    return elf(*symbols, Section("padding", bytes(padding)),
               Section(".llvm_bb_addr_map", b"", ADDRESS_MAP))


def counters_alone(flags):
    data = raw([], flags=flags)
    count_at = 5 * 8
    return data[:count_at] + struct.pack("<Q", 1) + data[count_at + 8:] + bytes(8)


MAP = "convert in -o out.csv"
JOIN = "convert rows.csv --binary in -o out.yaml"
BINARY = "convert binary.profraw --binary in -o out"
DWARF = "convert debug.profraw --binary in -o out"
AGAINST = "validate whole.profraw --against in"

PROGRAMS = {
    "address map": (MAP, elf_with_map),
    "address map of a dump": (JOIN, elf_with_map),
    "address map of a build": (AGAINST, elf_with_map),
    "correlation records": (BINARY, lambda: elf_with("__llvm_covdata")),
    "name chunks": (BINARY, elf_with_name_chunks),
    "name chunks of a build": (AGAINST, elf_with_name_chunks),
    "debug information": (DWARF, lambda: elf_with(".debug_info")),
    "debug information in GNU's form": (DWARF, lambda: elf(
        COUNTERS, gnu_compressed(".zdebug_info", padded_stream(), HUGE))),
    "debug strings": (AGAINST, lambda: elf_with(".debug_str")),
    "one member": (AGAINST, lambda: archive(elf_with(".comment"))),
    "many members": (AGAINST, lambda: archive(
        *[elf(compressed(".comment", deflated_letters(size), size << 20))
          for size in (10, 250)])),
    "shared names": (MAP, lambda: elf_with_shared_names(128 << 20)),
    "a profile as the build": (AGAINST, padded_names),
}


def refusal_of_program(command, content):
    write("in", content)
    write("rows.csv", "f,0,1\n")
    write("whole.profraw", raw([Function("f", 1, [1])]))
    write("binary.profraw", counters_alone(0))
    write("debug.profraw", counters_alone(DEBUG_INFO))
    return confined(*command.split(), status=1).err


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_zstd_wrapper_does_not_multiply_the_limit_of_a_program(name):
    command, make = PROGRAMS[name]
    assert "expand past the limit" in refusal_of_program(command, in_zstd(make()))


@pytest.mark.parametrize("command", [MAP, AGAINST])
def test_symbols_that_share_one_string_are_refused(command):
    assert "16 times its size" in refusal_of_program(command, elf_with_shared_names(0))


def test_a_coverage_mapping_cannot_have_more_names_than_bytes():
    plain = b"f\1" * (50 << 20)
    packed = zlib.compress(plain, 1)
    names = Section("__llvm_prf_names", _uleb(len(plain)) + _uleb(len(packed)) + packed)
    program = elf(Section("__llvm_covmap", b""), names)
    command = "convert whole.profraw --binary in --to lcov -o out"
    assert "more names than bytes" in refusal_of_program(command, program)


def test_a_zstd_section_stops_at_its_stated_size():
    packed = zstd_of_blanks(HUGE) + bytes(16 << 20)
    program = elf(compressed(".llvm_bb_addr_map", packed, 100, ZSTD, ADDRESS_MAP))
    assert "the stated 100 bytes" in refusal_of_program(MAP, in_zstd(program))


@pytest.mark.parametrize("make, depth", [
    (nested_afdo, 4096), (long_context, 4095), (long_stack, 10_000)])
def test_input_at_a_limit_is_handled(make, depth):
    confined("convert", write("in", make(depth)), "-o", "first")
    confined("convert", "first", "-o", "second")
    assert Path("first").read_bytes() == Path("second").read_bytes()
    confined("merge", "in", "first", "-o", "sum")
    assert confined("show", "sum").out
    assert confined("validate", "sum", status=None).out


@pytest.mark.parametrize("text", ["f\n1\n4000000000\n1\n", "f\n1\n1\n1\n$4000000000\n1\n",
                                  "f\n1\n1\n1\n1\n0\n4000000000\n0\n"])
def test_a_stated_length_allocates_nothing(text):
    error = confined("convert", write("in", ":ir\n" + text), "-o", "out", status=1).err
    assert "line" in error and "memory" not in error

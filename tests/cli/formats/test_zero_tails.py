"""Zeros that are padding are read or named, and zeros in place of data are refused."""
import struct
from pathlib import Path

import pytest

from harness import profdata, profkit, write
from instr_files import IR, Function, counts, raw, text

PAGE = 4096


def many_functions(count=120):
    return [Function(f"f{i}", 1, [i + 1, 2], sites={1: [[(8 + k, 1 + k) for k in range(9)]]})
            for i in range(count)]


SAMPLES = "".join(f"f{i}:{900 + i}:1\n" + "".join(f" {k}: {i + k}\n" for k in range(1, 3 + i % 9))
                  for i in range(500))
PROBES = "".join(f"f{i}:9:1\n 1: 9\n !CFGChecksum: {2**50 + i}\n" for i in range(900))
TRACES = (":ir\n:temporal_prof_traces\n1\n1\n1\n" + ",".join(f"f{i}" for i in range(1500))
          + "\nf0\n1\n1\n1\n")
HEAP = "HeapProfileRecords:\n" + "".join(
    f"- GUID: f{i}\n  AllocSites:\n  - {{Callstack: [{{Function: f{i}, LineOffset: 1, Column: 2, "
    f"IsInlineFrame: false}}], MemInfoBlock: {{AllocCount: {i + 1}}}}}\n" for i in range(150))
ONE_LONG_BLOCK = text([Function("f", 1, [1], sites={1: [[(k + 1, 7) for k in range(250)]] * 3})],
                      ":ir")
FILES = {
    "raw": (text(many_functions(), ":ir"), "--to=raw"),
    "raw with one long value block": (ONE_LONG_BLOCK, "--to=raw"),
    "indexed 7": (text(many_functions(), ":ir"), "--format-version=7"),
    "indexed 13": (text(many_functions(), ":ir"), "--format-version=13"),
    "traces": (TRACES,),
    "heap 2": (HEAP, "--memprof-version=2"),
    "heap 4": (HEAP, "--memprof-version=4"),
    "sample-binary": (SAMPLES, "--to=sample-binary"),
    "sample-ext": (SAMPLES, "--to=sample-ext"),
    "sample-ext with probes": (PROBES, "--to=sample-ext"),
    "afdo for GCC 12": (SAMPLES, "--gcc=12", "--to=gcc-afdo"),
    "afdo for GCC 16": (SAMPLES, "--gcc=16", "--to=gcc-afdo"),
}


@pytest.mark.parametrize("name", FILES)
def test_zero_filled_pages_are_refused(name):
    source, *options = FILES[name]
    profkit("convert", write("source", source), *options, "-o", "whole")
    profkit("convert", "whole", "-o", "whole.yaml")
    whole = Path("whole").read_bytes()
    starts = [start for start in range(PAGE, len(whole), PAGE) if any(whole[start:])]
    assert starts
    for start in {*starts[-4:], *starts[::4]}:
        write("damaged", whole[:start].ljust(len(whole), b"\0"))
        profkit("convert", "damaged", "-o", "damaged.yaml", status=1)


@pytest.mark.parametrize("command", [profkit, profdata])
@pytest.mark.parametrize("order", "<>")
def test_a_buffer_dumped_with_its_zeros_reads(command, order):
    dump = raw(many_functions(2), flags=IR, order=order, values=False).ljust(2 * PAGE, b"\0")
    command("merge", write("one", dump), write("two", dump * 2), "-o", "out")
    assert counts("out") == {"f0": [3, 6], "f1": [6, 6]}


def test_zeros_after_the_value_data_are_padding():
    write("in", raw(many_functions(2), flags=IR).ljust(3 * PAGE, b"\0"))
    assert not profkit("convert", "in", "-o", "out").err


@pytest.mark.parametrize("before, between", [(16, 0), (0, 16), (48, 0), (0, 0)])
def test_padding_among_the_records_is_named(before, between):
    header_size, size = 88, 48
    whole = raw([Function("f", 1, [1]), Function("g", 1, [2])], version=8)
    first, second = (whole[header_size + i * size:][:size] for i in range(2))
    records = (bytes(before) + first + bytes(between) + second).ljust(3 * size, b"\0")
    write("in", whole[:24] + struct.pack("<Q", 3) + whole[32:header_size] + records
          + whole[header_size + 2 * size:])
    error = profkit("convert", "in", "-o", "out", status=1).err
    assert "padding" in error and "MinGW" in error

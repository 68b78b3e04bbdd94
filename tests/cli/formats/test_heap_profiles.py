"""Merging, changing and refusing heap profiles."""
import json
import struct
from pathlib import Path

import pytest
from harness import CORPUS, profkit, write

HEAP = CORPUS / "heap"
EVERYTHING = HEAP / "everything.memprofyaml"
COUNTERS = CORPUS / "instr/clang22-ir.profdata"


def content(*arguments):
    return json.loads(profkit("merge", "-q", *arguments, "--to=json", "-o", "-").out)


def function(profile, name):
    found, = [f for f in profile["heap"]["functions"] if f["name"] == name]
    return found


def one_context(fields, callee="g"):
    stack = "[{Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false}]"
    return (f"HeapProfileRecords:\n- GUID: f\n"
            f"  AllocSites: [{{Callstack: {stack}, MemInfoBlock: {{{fields}}}}}]\n"
            f"  CallSites: [{{Frames: {stack}, CalleeGuids: [{callee}]}}]\n")


def test_contexts_are_listed_and_calls_united():
    merged = function(content(write("a", one_context("AllocCount: 1", "g")),
                              write("b", one_context("AllocCount: 2, MinSize: 8", "h, g"))), "f")
    assert [a["measured"] for a in merged["allocations"]] == [
        {"count": 1}, {"count": 2, "min-size": 8}]
    assert [call["callees"] for call in merged["calls"]] == [["g", "h"]]


@pytest.mark.parametrize("weight, factor", [(3, 3), (2**40, 2**31 - 1)])
def test_a_weight_scales_the_sums_together(weight, factor):
    write("a", one_context("AllocCount: 2, TotalLifetime: 10, MaxLifetime: 7"))
    allocation, = function(content("-w", f"{weight},a"), "f")["allocations"]
    assert allocation["measured"] == {
        "count": 2 * factor, "total-lifetime": 10 * factor, "max-lifetime": 7}


def test_data_accesses_add_up():
    data = content(EVERYTHING, "-w", f"2,{EVERYTHING}")["heap"]["data"]
    assert [access["count"] for access in data["accesses"]] == [300, 2**64 - 1, 300]
    assert len(data["accesses"][0]["locations"]) == 2 and len(data["cold-symbols"]) == 8


@pytest.mark.parametrize("heap", [EVERYTHING, HEAP / "llvm22-v4.profdata"], ids=["yaml", "indexed"])
@pytest.mark.parametrize("step", [1, -1])
def test_counters_and_heap_data_share_a_file(heap, step):
    profkit("merge", *[COUNTERS, heap][::step], "-o", "both.profdata")
    both = content("both.profdata")
    assert both["counters"]["flags"] == ["ir"]
    assert len(both["counters"]["functions"]) == len(content(COUNTERS)["counters"]["functions"])
    assert len(function(both, "main")["calls"]) == 3 and both["heap"]["data"]["accesses"]
    assert "cannot hold heap profiles" in profkit(
        "convert", "both.profdata", "-o", "x.proftext", status=1).err
    assert "cannot hold" in profkit(
        "convert", "both.profdata", "-o", "x.memprofyaml", status=1).err


@pytest.mark.parametrize("source", [EVERYTHING, HEAP / "llvm22-v4.profdata"], ids=["name", "GUID"])
def test_filter(source):
    kept, = content(source, "--function=_Z4makei")["heap"]["functions"]
    assert len(kept["allocations"]) == 2


@pytest.mark.parametrize("source, option, lost", [
    (EVERYTHING, "--memprof-version=3", "callees"),
    (EVERYTHING, "--llvm=19", "callees"),
    (HEAP / "llvm22-v3-full.profdata", "--memprof-full-schema=false", "heap measurements"),
    (HEAP / "llvm16-v0.profdata", "--llvm=15", "densities"),
    (HEAP / "llvm16-v0.profdata", "--llvm=14", "heap profiles"),
], ids=lambda value: getattr(value, "name", value))
def test_nothing_is_dropped_unasked(source, option, lost):
    assert lost in profkit("convert", source, option, "-o", "out", status=1).err
    assert lost in profkit("convert", source, option, "--lossy", "-o", "out").err


@pytest.mark.parametrize("accesses, density, cold", [(6_000_000, 20_000, 0), (600, 2, 1)])
def test_busy_memory_of_llvm_15_does_not_turn_cold(accesses, density, cold):
    write("a", one_context(f"AllocCount: 2, TotalSize: 200, TotalLifetime: 600000, "
                           f"TotalAccessCount: {accesses}", callee=""))
    profkit("convert", "a", "--llvm=15", "-o", "old")
    profkit("convert", "old", "--llvm=22", "-o", "new")
    allocation, = content("new")["heap"]["functions"][0]["allocations"]
    assert allocation["measured"]["total-lifetime-density"] == density
    shown = profkit("convert", "old", "--to=memprof-yaml", "-o", "-").out
    assert f"Total cold contexts: {cold}\n" in shown


def test_a_stated_density_of_0_is_not_traded_for_an_estimate():
    write("a", one_context("AllocCount: 1, TotalAccessCount: 9, TotalLifetimeAccessDensity: 0", ""))
    assert "densities" in profkit("convert", "a", "--llvm=15", "-o", "old", status=1).err


def test_a_version_that_the_release_cannot_read_is_refused():
    result = profkit("convert", EVERYTHING, "--llvm=19", "--memprof-version=4", "-o", "x", status=2)
    assert "LLVM 19 does not read memprof version 4" in result.err


def test_damaged_raw_files():
    whole = (CORPUS / "heap/small.memprofraw").read_bytes()
    for data, cause in [(whole[:-8], "the dump"), (whole + b"x" * 48, "not the start of a dump"),
                        (whole[:8] + b"\6" + whole[9:], "version 6 is not among 1 to 5"),
                        (whole[:32] + bytes(8) + whole[40:], "out of order")]:
        refused = profkit("merge", write("raw", data), "--binary", CORPUS / "heap/small.debug",
                          "-o", "out", status=1)
        assert cause in refused.err


@pytest.mark.parametrize("old, new, message", [
    ("GUID: f", "GUID: 123", "hexadecimal GUID"),
    ("AllocCount", "AllocCont", "did you mean 'AllocCount'"),
    ("AllocCount: 1", "AllocCount: 4294967296", "from 0 to 4294967295"),
    ("HeapProfileRecords", "Monday\n---\nHeapProfileRecords", "line 1: expected keys and values"),
    ("LineOffset: 1, ", "", "'LineOffset' is missing"),
])
def test_mistakes_in_yaml(old, new, message):
    path = write("a.yaml", one_context("AllocCount: 1").replace(old, new))
    assert message in profkit("convert", path, "-o", "x", status=1).err


def test_an_unknown_section_version_is_refused():
    data = bytearray((HEAP / "llvm22-v4.profdata").read_bytes())
    data[struct.unpack_from("<Q", data, 40)[0]] = 5
    assert "memprof version 5" in profkit("convert", write("a", data), "-o", "x", status=1).err


def test_an_empty_symbol_is_refused_in_either_form():
    text = "DataAccessProfiles: {SampledRecords: [{Symbol: v, AccessCount: 7, Locations: [{}]}]}"
    profkit("convert", write("a", text), "-o", "indexed")
    data = Path("indexed").read_bytes()
    # The file's name is string 1, and is empty.
    damaged = data.replace(struct.pack("<QBQ", 0, 0, 7), struct.pack("<QBQ", 1, 0, 7))
    for source in (damaged, text.replace(": v", ": ''")):
        assert "a symbol is empty" in profkit(
            "convert", write("b", source), "-o", "x.yaml", status=1).err

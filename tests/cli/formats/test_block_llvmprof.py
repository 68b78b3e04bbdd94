"""llvmprof.out, alone and with its module."""
import struct

import pytest

from block_tools import BLOCK, by_name, refusal, rows, to_csv
from harness import profkit, run, shared, tool, write

MODULE = ["--module", BLOCK / "loop.ll"]
ONE_RUN = {"pick one": {0: 10, 1: 1, 2: 1, 3: 9}, "main": {0: 1, 1: 10, 2: 1}}
EDGES = [10, 8, 1, 1, 1, 1, 1, 9, 1]
UNCOUNTED = 0xFFFFFFFF


def packet(kind, counts, order="<"):
    return struct.pack(f"{order}{2 + len(counts)}I", kind, len(counts), *counts)


def rewritten(*arguments, command="convert"):
    return profkit(command, *arguments, "--to", "llvmprof", "-o", "-").stdout


@pytest.mark.parametrize("kind", ["blocks", "edges", "optimal"])
def test_every_kind_of_packet_tells_the_same(kind):
    path = BLOCK / f"loop-{kind}.llvmprof"
    assert rows(to_csv(path, *MODULE)) == ONE_RUN
    assert rewritten(path) == path.read_bytes()
    assert "--module" in refusal(path)
    assert "--module" in refusal(path, "--function", "main", to="llvmprof")
    assert rows(to_csv(write("again", rewritten(path, *MODULE)), *MODULE)) == ONE_RUN


def test_runs_accumulate_in_either_byte_order():
    write("runs", packet(1, []) + packet(4, EDGES) + packet(1, [], ">") + packet(4, EDGES, ">"))
    assert rewritten("runs") == packet(1, []) * 2 + packet(4, [2 * count for count in EDGES])


@pytest.mark.parametrize("kind", ["blocks", "optimal"])
def test_runs_of_different_kinds_add_up_only_through_their_module(kind):
    paths = BLOCK / "loop-edges.llvmprof", BLOCK / f"loop-{kind}.llvmprof"
    assert rows(to_csv(*paths, *MODULE, command="merge"))["main"] == {0: 2, 1: 20, 2: 2}
    assert "other kinds of counters" in refusal(*paths, command="merge", to="llvmprof")
    joined = write("joined", b"".join(path.read_bytes() for path in paths))
    assert "other kinds of counters" in refusal(joined, *MODULE)


def test_sums_do_not_wrap_at_32_bits():
    write("run", packet(1, []) + packet(2, [4_000_000_000, 1]))
    write("sum", rewritten("run", "run", "run", command="merge"))
    assert rows(to_csv("sum", *MODULE))["pick one"][0] == 12_000_000_000


def test_an_uncounted_slot_is_unknown_and_yields():
    write("run", packet(1, []) + packet(3, [10, UNCOUNTED, 1, 9, 1, 10, 1]))
    assert [block["value"] for block in by_name("run", *MODULE)["pick one"]["blocks"]] == [
        10, None, 1, 9]
    result = profkit("convert", "run", *MODULE, "--to", "csv", "-o", "-")
    assert 1 not in rows(result.out)["pick one"] and "no known count" in result.err
    write("both", packet(1, []) + packet(2, [UNCOUNTED, UNCOUNTED]) + packet(2, [5, UNCOUNTED]))
    assert rewritten("both") == packet(1, []) + packet(2, [5, UNCOUNTED])


def test_edges_without_entry_slots():
    assert rows(to_csv(write("run", packet(1, []) + packet(4, [8, 1, 1, 1, 1, 9, 1])),
                       *MODULE)) == ONE_RUN


@pytest.mark.parametrize("content, cause", [
    (packet(4, EDGES) + packet(4, EDGES[1:]), "8 edge counters cannot be added to the 9"),
    (packet(4, EDGES + [1]), "the module has 9 edges, and the profile 10"),
    (packet(6, [1, 2]), "block trace"), (packet(5, []), "path profile"),
    (packet(104, [1]), "packet type 104")])
def test_refusals(content, cause):
    assert cause in refusal(write("run", packet(1, []) + content), *MODULE)


def test_entry_counts_of_another_profile_become_a_function_packet():
    write("in.csv", "main,0,1.0\npick one,0,10.0\n")
    assert rewritten("in.csv", *MODULE) == packet(2, [10, 1])
    assert "--module" in refusal("in.csv", to="llvmprof")
    write("more.csv", "main,0,2.0\nother,0,3.0\n")
    assert "--lossy" in refusal("more.csv", *MODULE, to="llvmprof")
    assert rewritten("more.csv", *MODULE, "--lossy") == packet(2, [UNCOUNTED, 2])


@pytest.mark.parametrize("text, cause", [
    ("define void @f() {\n  br label %gone\n}\n", "no block has the label 'gone'"),
    ("define void @f() {\n  ret void\n", "truncated"),
    (b"BC\xc0\xde\x35\x14", "llvm-dis"), ("int main;\n", "defines no function")])
def test_bad_modules(text, cause):
    assert cause in refusal(BLOCK / "loop-edges.llvmprof", "--module", write("bad.ll", text))


def test_todays_ir_has_the_graph_that_llvm_sees():
    write("app.cc", "struct G { ~G(); }; void g(int); int f(int x) { G a; try { g(x); } "
                    "catch (int) { switch (x) { case 1: g(2); case 7: return 3; } } return 0; }")
    run(tool("clang++-22"), "-S", "-emit-llvm", "app.cc")
    ir = open("app.ll").read()
    blocks = ir.count("; preds = ") + ir.count("\ndefine ")
    function = by_name(write("run", packet(1, []) + packet(3, [1] * blocks)),
                       "--module", "app.ll")["_Z1fi"]
    predecessors = sum(line.split("; preds = ")[1].count("%")
                       for line in ir.splitlines() if "; preds = " in line)
    assert sum(None not in (edge["from"], edge["to"]) for edge in function["edges"]) == predecessors


def test_the_real_file():
    path = shared("public/other/slicm-llvmprof.out")
    counts = [1, 1, 100, 1, 100, 100, 1, 100, 1, 2, 98, 2, 100, 100]
    assert rewritten(path) == packet(1, []) + packet(4, counts)
    assert rewritten(path, path, command="merge") == packet(1, []) * 2 + packet(
        4, [2 * count for count in counts])

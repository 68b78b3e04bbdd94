"""Counters that we solve through a graph dump, against what clang makes of them."""
import re

import pytest

from block_programs import program
from block_tools import BLOCK, first_rows, rows, to_csv
from harness import llvm_profdata, profkit, run, tool, write

DUMP = ["-mllvm", "-pgo-view-raw-counts=text", "-S", "-emit-llvm", "-o", "/dev/null"]


def profile(clang, release, source, *flags):
    run(clang, *flags, "-fprofile-generate", source, "-o", "instrumented")
    run("./instrumented", env={"LLVM_PROFILE_FILE": "run.profraw"})
    llvm_profdata("merge", "run.profraw", "-o", "app.profdata", release=release)


def clangs_entry_counts(ir):
    counts = dict(re.findall(r'^!(\d+) = !\{!"function_entry_count", i64 (\d+)', ir, re.M))
    return {name: int(counts[node])
            for name, node in re.findall(r"^define [^@]*@([\w.]+)\(.* !prof !(\d+)", ir, re.M)}


def clangs_block_counts(dump):
    graphs = re.findall(r"^pgo-view-raw-counts: (\S+)\n(.*?)Number of Edges", dump, re.M | re.S)
    return {name: {int(index) - 1: int(count)
                   for index, count in re.findall(r"Index=([1-9]\d*)  Count=(\d+)", blocks)}
            for name, blocks in graphs}


@pytest.mark.parametrize("release", [14, 19, 22, 23])
@pytest.mark.parametrize("source", ["app.c", "app.cc"])
def test_solved_counts_are_clangs(source, release):
    cxx = source.endswith("cc")
    clang = tool(f"clang++-{release}" if cxx else f"clang-{release}")
    write(source, program(release, 300, cxx))
    profile(clang, release, source, "-O1")

    profkit("convert", "app.profdata", "--probe", "--llvm", release, "-o", "probe.profdata")
    write("dump.txt", run(clang, "-O1", "-fprofile-use=probe.profdata", *DUMP, source).stderr)
    table = to_csv("app.profdata", "--graph", "dump.txt")

    used = run(clang, "-O1", "-fprofile-use=app.profdata", *DUMP, source, "-mllvm",
               "-pgo-fix-entry-count=false", "-mllvm", "-print-after=pgo-instr-use").err
    expected = clangs_entry_counts(used)
    assert first_rows(table) == expected
    assert sum(map(bool, expected.values())) > 250 and 0 in expected.values()

    solved, printed = rows(table), clangs_block_counts(used)
    assert len(printed) > 250
    for name, blocks in printed.items():
        # clang also prints the blocks that it put on critical edges.
        assert solved[name].items() <= blocks.items(), name
    never_ran = [name for name, count in expected.items() if not count]
    assert any(len(solved[name]) > 1 for name in never_ran), "the probe must reveal their graphs"


def test_entry_first_counters_need_no_graph_and_agree_with_it():
    clang, flags = tool("clang-22"), ["-O2", "-mllvm", "-pgo-instrument-entry"]
    profile(clang, 22, BLOCK / "demo.c", *flags)
    dump = run(clang, *flags, "-fprofile-use=app.profdata", *DUMP, BLOCK / "demo.c").stderr
    expected = {"main": 1, "walk": 7, "classify": 560, "never": 0}
    assert first_rows(to_csv("app.profdata")) == expected
    assert first_rows(to_csv("app.profdata", "--graph", write("dump.txt", dump))) == expected


def test_static_functions_keep_their_file_only_if_they_share_a_name():
    clang, static = tool("clang-22"), "__attribute__((noinline)) static int"
    write("a.c", f"volatile int v; {static} same(void) {{ return v; }} int b(void);"
                 f"{static} own(void) {{ return v; }}"
                 "int main(void) { return same() + own() + b(); }")
    write("b.c", f"extern volatile int v; {static} same(void) {{ return v; }}"
                 "int b(void) { return same() + same(); }")
    profile(clang, 22, "a.c", "-O1", "b.c")
    for name in "ab":
        write(f"{name}.txt",
              run(clang, "-O1", "-fprofile-use=app.profdata", *DUMP, f"{name}.c").stderr)
    assert first_rows(to_csv("app.profdata", "--graph", "a.txt", "--graph", "b.txt")) == {
        "a.c;same": 1, "b.c;same": 2, "own": 1, "main": 1, "b": 1}

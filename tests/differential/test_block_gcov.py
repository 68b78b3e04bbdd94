""".gcda counts against gcov and llvm-cov."""
import json
import re
import shutil
from collections import Counter

import pytest

from block_programs import program
from block_tools import BLOCK, by_name, entry_counts, to_csv
from harness import profkit, run, tool, write

FAKE = 2


def cover(compiler, source, *flags):
    run(compiler, *flags, "--coverage", "-c", source, "-o", "app.o")
    run(compiler, "--coverage", "app.o", "-o", "app")
    run("./app")


def branch_counts(function):
    real = [edge for edge in function["edges"] if not edge["flags"] & FAKE]
    fanout = Counter(edge["from"] for edge in real)
    return sorted(edge["count"] for edge in real if fanout[edge["from"]] > 1)


@pytest.mark.parametrize("source, compiler", [("app.c", "gcc"), ("app.cc", "g++")])
def test_gcc(source, compiler):
    write(source, program(5, 300, source.endswith("cc")))
    cover(tool(compiler), source, "-O0")
    report = json.loads(run(tool("gcov"), "-b", "-t", "--json-format", "app.gcda").out)["files"][0]
    ours = by_name("app.gcda")
    assert len(report["functions"]) > 300
    for theirs in report["functions"]:
        function = ours[theirs["name"]]
        counts = [block["value"] for block in function["blocks"]]
        assert function["entry_count"] == theirs["execution_count"]
        assert function["first_line"] == theirs["start_line"]
        assert len(counts) - 2 == theirs["blocks"]
        # gcov looks at blocks 1 to total - 2, though 1 is the exit.
        assert sum(map(bool, counts[1:-1])) == theirs["blocks_executed"]
        branches = [branch["count"] for line in report["lines"] for branch in line["branches"]
                    if line["function_name"] == theirs["name"]]
        if source == "app.c":
            assert branch_counts(function) == sorted(branches), theirs["name"]


def test_gcc_is_exact_through_longjmp_and_exit():
    cover(tool("gcc"), BLOCK / "odd.c", "-O0")
    assert entry_counts("app.gcda") == {
        "main": 1, "outer": 1, "spin": 1, "quit": 10, "thrower": 100, "passer": 100, "catcher": 100}
    assert [edge["deficit"] for edge in by_name("app.gcda")["catcher"]["edges"]
            if edge["deficit"]] == [25]
    assert "less than 0" not in profkit("convert", "app.gcda", "-o", "app.csv").err


@pytest.mark.parametrize("release", [14, 22, 23])
def test_clang(release):
    write("app.c", program(6, 100))
    cover(tool(f"clang-{release}"), "app.c", "-O0")
    report = run(tool(f"llvm-cov-{release}"), "gcov", "-b", "-t", "app.gcda").out
    expected = {name: int(calls)
                for name, calls in re.findall(r"^function (\S+) called (\d+)", report, re.M)}
    assert len(expected) > 100
    assert entry_counts("app.gcda") == expected


def test_merging_equals_running_twice():
    write("app.c", program(7, 30))
    cover(tool("gcc"), "app.c", "-O0")
    shutil.copy("app.gcda", "once.gcda")
    run("./app")
    twice = to_csv("app.gcda")
    assert to_csv("once.gcda", "once.gcda", "--gcno", "app.gcno", command="merge") == twice
    assert to_csv("-w", "2,once.gcda", "--gcno", "app.gcno", command="merge") == twice


def test_value_counters_are_passed_over():
    gcc = tool("gcc")
    run(gcc, "-O0", "-fprofile-generate", "-ftest-coverage", "-c", BLOCK / "demo.c", "-o", "app.o")
    run(gcc, "-fprofile-generate", "app.o", "-o", "app")
    run("./app")
    assert entry_counts("app.gcda") == entry_counts(BLOCK / "gcc12.gcda")
    assert "not its value profiles" in profkit("convert", "app.gcda", "-o", "app.csv").err


def test_clang_optimizes_with_samples_made_from_gcc_counts():
    profkit("convert", BLOCK / "gcc12.gcda", "--lossy", "--to", "sample-text", "-o", "demo.prof")
    ir = run(tool("clang-22"), "-O1", "-g", "-fprofile-sample-use=demo.prof", "-S", "-emit-llvm",
             "-o", "-", BLOCK / "demo.c").out
    node = re.search(r"^define .*@classify\(.* !prof !(\d+)", ir, re.M)[1]
    count = re.search(rf'^!{node} = !{{!"function_entry_count", i64 (\d+)', ir, re.M)[1]
    assert int(count) == pytest.approx(560, abs=2)

"""Inlined copies count for their function; callers and hotness; directories as profiles."""
from pathlib import Path

import pytest

from harness import CORPUS, profkit, write
from listings import columns, counters, diff, report, show

INLINED = """\
host:1000:5
 1: 100 callee:40
 2: leaf:900
  1: 900 callee:7
other:300:1
 1: 1
 2: leaf:290
  1: 290
 3: callee:9
  1: 9
callee:1:47
 1: 1
"""
CS = 1 << 60


def test_functions_rank_by_their_own_code_wherever_it_is():
    shown = show(write("p", INLINED))
    assert columns(shown["functions"], "name", "own", "inlined", "total", "max") == [
        ("leaf", 1190, 1190, 0, 900), ("host", 100, 0, 1000, 900), ("callee", 10, 9, 1, 9),
        ("other", 1, 0, 300, 290)]
    assert shown["functions"][0]["share"] == pytest.approx(1190 / 1301)
    assert shown["functions"][-1]["cumulative"] == 1
    assert (shown["profile"]["functions"], shown["profile"]["only_inlined"]) == (3, 1)


def test_hotness_and_callers():
    leaf, callee = show(write("p", INLINED), "-f", "leaf|callee")["matches"]
    assert (leaf["name"], leaf["hotness"]) == ("leaf", "hot")
    assert callee["hotness"] == "neither hot nor cold"
    assert columns(leaf["callers"], "name", "how", "count") == [
        ("host", "inlined", 900), ("other", "inlined", 290)]
    assert columns(callee["callers"], "name", "how", "count") == [
        ("host", "called", 40), ("other", "inlined", 9), ("leaf", "called", 7)]
    assert "hot: its largest count is 900; hot is 100 or more, and cold 1 or less" in profkit(
        "show", "p", "-f", "leaf").out


def test_callers_in_contexts_and_value_sites():
    write("contexts", "[main:1 @ f]:30:1\n 1: 30\n[g:2 @ f]:10:1\n 1: 10\n")
    assert columns(show("contexts", "-f", "^f$")["matches"][0]["callers"], "name", "how",
                   "count") == [("main", "on-path", 30), ("g", "on-path", 10)]
    write("sites", ":ir\nmain\n1\n1\n9\n1\n0\n1\n1\nf:8\n\nf\n2\n1\n8\n")
    assert columns(show("sites", "-f", "^f$")["matches"][0]["callers"], "name", "count") == [
        ("main", 8)]


def test_an_inlined_function_has_not_vanished():
    counters("training", [("outer", 1, [500]), ("a.c;inner", 2, [500])])
    write("inlined", "outer:1000:1\n 1: 500\n 2: inner:500\n  1: 500\n")
    write("called", "outer:500:1\n 1: 500\ninner:500:1\n 1: 500\n")
    write("gone", "outer:500:1\n 1: 500\n")
    assert (diff("training", "inlined")["similarity"], diff("training", "inlined")["changes"]) == (
        1, [])
    assert columns(diff("called", "inlined")["changes"], "change", "name") == [("shifted", "inner")]
    assert ("vanished", "inner") in columns(diff("inlined", "gone")["changes"], "change", "name")


def test_the_second_stage_is_compared_too():
    first = [("f", 1, [10, 30])]
    counters("base", first)
    counters("both", first + [("f", CS + 1, [10, 30])], header=":csir")
    counters("other", first + [("f", CS + 1, [30, 10])], header=":csir")
    assert [diff("both", new)["similarity"] for new in ("both", "other", "base")] == [1, 0.5, 0]
    assert "context-sensitive" in profkit("diff", "both", "base").out
    assert "context_sensitive_similarity" not in diff("base", "base")
    assert "left out" in profkit("diff", "both", write("samples", "f:9:1\n 1: 9\n")).out


def test_a_directory_is_the_sum_of_its_profiles():
    Path("runs/deeper").mkdir(parents=True)
    write("runs/a.profraw", (CORPUS / "instr/clang22-ir.profraw").read_bytes())
    write("runs/deeper/b.profraw", (CORPUS / "instr/clang22-ir-long.profraw").read_bytes())
    write("runs/README", "Training runs.\n")
    profkit("merge", "runs", "-o", "sum.profdata")
    assert show("runs")["functions"] == show("sum.profdata")["functions"]
    assert show("runs")["profile"]["file"] == "runs"
    assert diff("runs", "sum.profdata")["similarity"] == 1
    assert report("runs", "--baseline", "runs/deeper")["diff"]["old"]["file"] == "runs/deeper"
    Path("none").mkdir()
    assert "none" in profkit("show", "none", status=1).err

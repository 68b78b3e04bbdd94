"""show, validate, diff and report agree on what functions weigh, and on which function is which."""
import json
import re

import pytest

from harness import CORPUS, profkit, write
from listings import CORPUS_FILES, columns, counters, diff, report, show

STRICT = "version: 1\nfor: pgo\nthresholds:\n  baseline-hot-percent: 0\n"


def validate(*arguments):
    return json.loads(profkit("validate", *arguments, "--format=json", status=None).stdout)


def no_longer_running(old, new):
    result = validate(new, "--baseline", old, "--policy", write("strict.yaml", STRICT))
    return {finding["function"] for group in result["rules"] for finding in group["findings"]
            if group["rule"] == "baseline-regression" and "function" in finding}


def vanished(comparison):
    return {change["name"] for change in comparison["changes"] if change["change"] == "vanished"}


def check_totals(path):
    shown = show(path)
    facts, judged = shown["profile"], validate(path)
    assert judged["functions"] == facts["functions"] == len(shown["functions"]) - facts[
        "only_inlined"]
    # Frequencies per call are no counts.
    if facts["unit"] != "executions per call" and "unnamed_counters" not in facts:
        assert judged["counts"] == (facts.get("line_total", facts["total"]) or 0)
    assert sum(row["total"] or 0 for row in shown["functions"]) == pytest.approx(
        facts["total"] or 0, rel=1e-5)
    page, compared = report(path), diff(path, path)
    assert compared["old"] == compared["new"] == facts
    # The page has large counts as strings.
    assert [float(total or 0) for total in (
        page["profile"]["total"], *(row[2] for row in page["functions"]))] == pytest.approx(
        [facts["total"] or 0, *(row["own"] or 0 for row in shown["functions"])])
    return shown


def check_pairs(path, shown):
    """The hottest function becomes another, and the rest get the suffix of another build."""
    rows = [row for row in shown["functions"] if row["total"]]
    names = [row["name"] for row in sorted(rows, key=lambda row: -row["max"])]
    if not names or not all(re.fullmatch(r"([\w./]+[;:])?[A-Za-z_]\w*", name) for name in names):
        return
    write("names", f"{names[0]} another\n" + "".join(
        f"{name} {name}.__uniq.7\n" for name in names[1:]))
    profkit("convert", path, "--remap", "names", "-o", "new.yaml")
    compared = diff(path, "new.yaml")
    assert vanished(compared) == {names[0]}
    assert [change["name"] for change in compared["changes"]
            if change["change"] == "appeared"] == ["another"]
    page = report("new.yaml", "--baseline", path)["diff"]
    assert page["similarity"] == pytest.approx(compared["similarity"], abs=1e-5)
    assert len(page["changes"]) == len(compared["changes"])
    lost = no_longer_running(path, "new.yaml")
    # A function whose samples are all in its inlinees is not itself hot.
    is_hot = shown["profile"]["hot_threshold"] and not shown["profile"].get("inlinees")
    assert lost == {names[0]} if is_hot else lost <= {names[0]}


@pytest.mark.parametrize("path", CORPUS_FILES, ids=lambda path: path.name)
def test_the_same_totals_and_pairs(path):
    if profkit("show", path, status=None).returncode:
        pytest.skip("not a profile by itself")
    check_pairs(path, check_totals(path))


def test_merged_bases_count_once():
    source = CORPUS / "sample/contexts.proftext"
    profkit("convert", source, "--nest", "-o", "once.afdo")
    profkit("convert", source, "--nest", "--merged-bases", "-o", "twice.afdo")
    assert check_totals("twice.afdo")["profile"]["line_total"] == validate("once.afdo")["counts"]


def rust(path, digit, loop_counts):
    """Two instances of a generic, which only their hashes tell apart, and a static function."""
    return counters(path, [
        (f"_ZN3app4step17h{digit * 15}aE", 1, [500]), (f"_ZN3app4step17h{digit * 15}bE", 2, [300]),
        (f"app.{digit * 8}-cgu.0;_ZN3app4work17h{digit * 16}E", 3, loop_counts)])


def test_rust_functions_pair_across_symbol_hashes():
    old, new = rust("old", "1", [200, 0]), rust("new", "2", [200, 0])
    assert (diff(old, new)["similarity"], diff(old, new)["changes"]) == (1, [])
    assert no_longer_running(old, new) == set()
    assert diff(old, rust("other", "2", [0, 200]))["similarity"] == 0.8
    idle = rust("idle", "2", [0, 0])
    assert no_longer_running(old, idle) == {f"app.11111111-cgu.0;_ZN3app4work17h{'1' * 16}E"}
    assert columns(diff(old, idle)["changes"], "change").count(("vanished",)) == 1


def test_static_namesakes_follow_their_own_directories():
    old = counters("old", [("/ci/1/a/u.c;f", 1, [900]), ("/ci/1/b/u.c;f", 1, [100])])
    moved = counters("moved", [("/ci/2/b/u.c;f", 1, [100]), ("/ci/2/a/u.c;f", 1, [900])])
    swapped = counters("swapped", [("/ci/2/a/u.c;f", 1, [0]), ("/ci/2/b/u.c;f", 1, [900])])
    assert diff(old, moved)["similarity"] == 1 and no_longer_running(old, moved) == set()
    assert diff(old, swapped)["similarity"] == 0.1
    assert no_longer_running(old, swapped) == {"/ci/1/a/u.c;f"}

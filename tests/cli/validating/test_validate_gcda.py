"""Each rule for GCC's trees that needs no compiler, beside a healthy twin."""
import re
import shutil

import pytest

from findings import contrast, repair, validate
from gcc_trees import (ARCS, AVERAGE, CALLS, FUNCTION, GCOV, INTERVAL, IOR, POW2, RELEASES, SUMMARY,
                       TIME, TOPN, Gcda, files_of)
from harness import profkit, write

WHOLE = GCOV / "gcc12.gcda"


def changed(tag, index, value, notes=False):
    gcda = Gcda(WHOLE)
    gcda.first(tag)[index] = value
    gcda.save("bad/sites.gcda")
    if notes:
        shutil.copy(GCOV / "gcc12.gcno", "bad/sites.gcno")
    return "bad"


@pytest.mark.parametrize("release", RELEASES)
def test_a_healthy_file_is_fit(release):
    report = validate(GCOV / f"gcc{release}.gcda")
    assert not report.rules() and report["verdict"].startswith("fit for PGO")
    assert report.messages("gcda-never-ran") == "1 of its 5 functions never ran"
    assert ("gcda-list-full" in report.rules("note")) == (release >= 11)


def test_notes():
    contrast("gcda-list-full", "note", WHOLE, GCOV / "gcc9.gcda")
    busy = Gcda(WHOLE)
    next(values for tag, values in busy.records if tag == ARCS and not any(values))[0] = 500
    contrast("gcda-never-ran", "note", WHOLE, busy.save("busy.gcda"))


def test_the_summary():
    kernel = Gcda(WHOLE).without(SUMMARY).save("kernel/sites.gcda", end=b"").parent
    contrast("gcda-no-summary", "error", kernel, WHOLE, repairable=True)
    assert Gcda("fixed/sites.gcda").first(SUMMARY) == [1, 3000]
    assert validate(kernel, "--for", "coverage")["passed"]
    contrast("gcda-sum-max-low", "warning", changed(SUMMARY, 1, 7), WHOLE, repairable=True)
    assert files_of("fixed")["sites.gcda"][:32] == WHOLE.read_bytes()[:32]


def test_counts():
    contrast("gcda-negative-count", "error", changed(ARCS, 1, -5), WHOLE)
    contrast("gcda-negative-time", "warning", changed(TIME, 0, -1), WHOLE, repairable=True)
    contrast("gcda-target-unknown", "warning", changed(CALLS, 2, 12345), WHOLE)
    assert contrast("gcda-site-total", "error", changed(TOPN, 0, 2999, notes=True),
                    WHOLE).functions("gcda-site-total") == ["step"]
    gcda = Gcda(WHOLE)
    [values for tag, values in gcda.records if tag == ARCS][1][0] = 10
    gcda.save("bad/sites.gcda")
    assert "solves to -" in validate("bad").messages("gcda-negative-count")


def test_keys_and_kinds():
    gcda = Gcda(WHOLE)
    keys = [values for tag, values in gcda.records if tag == FUNCTION]
    keys[1][0] = keys[0][0]
    contrast("gcda-ident-repeated", "error", gcda.save("twice.gcda"), WHOLE)
    contrast("gcda-checksum", "warning", "twice.gcda", WHOLE)
    gcda = Gcda(WHOLE)
    gcda.records.remove([INTERVAL, gcda.first(INTERVAL)])
    contrast("gcda-kinds-missing", "error", gcda.save("one.gcda"), WHOLE)
    arcs = Gcda(WHOLE).without(INTERVAL, POW2, TOPN, CALLS, AVERAGE, IOR, TIME).save("arcs.gcda")
    contrast("gcda-kinds-missing", "warning", [arcs, "--for", "pgo"], arcs)


def test_several_files():
    for release in (12, 13):
        write(f"gcc{release}/sites.gcda", (GCOV / f"gcc{release}.gcda").read_bytes())
        write(f"mixed/{release}.gcda", (GCOV / f"gcc{release}.gcda").read_bytes())
    for name in ("first", "second"):
        write(f"runs/{name}/sites.gcda", (GCOV / f"gcc12-{name}.gcda").read_bytes())
    contrast("gcda-builds-differ", "error", ["gcc12", "gcc13"], ["runs/first", "runs/second"])
    write("uneven/first/sites.gcda", (GCOV / "gcc12-first.gcda").read_bytes())
    write("uneven/more/second/sites.gcda", (GCOV / "gcc12-second.gcda").read_bytes())
    contrast("gcda-object-repeated", "warning", "uneven", "runs")
    contrast("gcda-version", "error", "mixed", "gcc12")
    contrast("gcda-version", "error", ["gcc12", "--gcc=13"], ["gcc12", "--gcc=12"])


def test_the_tree_is_judged_and_not_each_object():
    idle = Gcda(WHOLE)
    for record in idle.without(TOPN, CALLS).records:
        record[1] = record[1] if record[0] in (FUNCTION, SUMMARY) else [0] * len(record[1])
    idle.save("idle/idle.gcda")
    assert validate("idle").rules()["all-zero-counts"] == "error"
    shutil.copy(WHOLE, "idle/busy.gcda")
    assert not validate("idle").rules()


def test_no_finding_speaks_of_llvm():
    write("bad/cut.gcda", WHOLE.read_bytes()[:-30])
    write("bad/empty.gcda", "")
    write("bad/other.gcda", "not a profile")
    for arguments in (["bad"], [changed(ARCS, 1, -5), "--against", GCOV / "gcc12.o"]):
        result = profkit("validate", *arguments, status=1)
        assert "gcc" in result.out and not re.search("clang|llvm|rustc", result.out, re.I)


def test_a_repair_replaces_no_input():
    changed(TIME, 0, -1)
    before = files_of(".")
    for output in ("bad", "bad/sites.gcda", "."):
        assert profkit("validate", "bad", "--fix", "-o", output, status=None).returncode
    assert files_of(".") == before
    assert repair("bad")["passed"]

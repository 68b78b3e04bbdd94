import csv
import io
import random

import pytest

from harness import CORPUS, profkit, write
from listings import EVERY_KIND, columns, counters, diff, hostile_profile, show


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_a_profile_is_like_itself_and_comparable_with_any(path):
    same = diff(path, path)
    assert same["similarity"] == (1 if show(path)["profile"]["total"] else 0)
    assert same["changes"] == []
    other = CORPUS / "block/demo22.profdata"
    assert diff(path, other)["similarity"] == diff(other, path)["similarity"]


def test_each_kind_of_change():
    counters("old", [("warmer", 1, [100]), ("cooler", 1, [300]), ("gone", 1, [50]),
                     ("wakes", 1, [0]), ("edited", 1, [200]), ("turns", 1, [200, 0]),
                     ("steady", 1, [150]), ("asleep", 1, [0])])
    counters("new", [("warmer", 1, [600]), ("cooler", 1, [160]), ("fresh", 1, [80]),
                     ("wakes", 1, [60]), ("edited", 2, [400]), ("turns", 1, [100, 300]),
                     ("steady", 1, [300])])
    result = diff("old", "new")
    assert result["similarity"] == 0.38 and result["compared"] == "counters"
    expected = [("hotter", "warmer", 0.2, 0.1, 0.3), ("colder", "cooler", 0.22, 0.3, 0.08),
                ("appeared", "fresh", 0.04, None, 0.04), ("appeared", "wakes", 0.03, 0, 0.03),
                ("vanished", "gone", 0.05, 0.05, None), ("reshaped", "edited", 0.2, 0.2, 0.2),
                ("shifted", "turns", 0.15, 0.2, 0.2)]
    assert columns(result["changes"], "change", "name", "weight", "old_share",
                   "new_share") == expected
    rows = csv.DictReader(io.StringIO(profkit("diff", "old", "new", "--format=csv").out))
    assert columns(rows, "change", "name") == [row[:2] for row in expected]
    text = profkit("diff", "old", "new", "--top=1").out
    assert "Similarity: 38.00%" in text and "Appeared: 2 functions, 7.00%" in text
    assert "fresh" in text and "wakes" not in text


@pytest.mark.parametrize("seed", range(3))
def test_a_longer_run_in_another_order_changes_nothing(seed):
    chance = random.Random(seed)
    records = [(f"f{i}", i, [chance.randrange(10**9) for _ in range(5)]) for i in range(300)]
    counters("old", records)
    chance.shuffle(records)
    counters("new", [(name, digest, [7 * n for n in counts]) for name, digest, counts in records])
    assert diff("old", "new", "--min-similarity=100%")["changes"] == []


def test_names_meet_without_suffixes_but_keep_their_file():
    counters("old", [("a.c:f", 1, [50]), ("g.llvm.1", 1, [25]), ("b.c;h", 1, [25])])
    counters("new", [("a.c;f", 1, [50]), ("g.llvm.2", 1, [25]), ("c.c;h", 1, [25])])
    assert columns(diff("old", "new")["changes"], "change", "name") == [
        ("appeared", "c.c;h"), ("vanished", "b.c;h")]


def test_different_kinds_are_compared_by_function():
    counters("old", [("a.c;f", 1, [30, 30]), ("g", 1, [40])])
    write("new", "f.__uniq.12.llvm.3:500:1\n 1: 500\ng:300:1\n 1: 300\ng.cold:200:1\n 1: 200\n")
    result = diff("old", "new")
    assert (result["compared"], result["similarity"]) == ("functions", 0.9)
    assert columns(result["changes"], "change", "new_total") == [("hotter", 500), ("colder", 500)]


def test_front_end_and_ir_counters_are_compared_by_function():
    result = diff(*(CORPUS / f"instr/clang22-{kind}.profraw" for kind in ("frontend", "ir")))
    assert result["compared"] == "functions"
    assert {change["change"] for change in result["changes"]} == {"hotter", "colder"}


def test_md5_names_meet_their_text():
    plain, hashed = CORPUS / "sample/nested-ext.afdo", CORPUS / "sample/nested-md5.afdo"
    assert diff(plain, hashed)["similarity"] == 1


def test_samples_in_another_inlinee_or_context_are_other_samples():
    write("old", "f:100:1\n 1: 50\n 2: g:50\n  1: 50\n")
    write("new", "f:100:1\n 1: 50\n 2: h:50\n  1: 50\n")
    assert diff("old", "new")["similarity"] == 0.5
    assert columns(diff("old", "new")["changes"], "change", "name") == [
        ("appeared", "h"), ("vanished", "g")]
    write("old", "[a:1 @ f]:75:1\n 1: 75\n[a:2 @ f]:25:1\n 1: 25\n")
    write("new", "[a:1 @ f]:25:1\n 1: 25\n[a:2 @ f]:75:1\n 1: 75\n")
    assert diff("old", "new")["similarity"] == 0.5


def test_blocks_change_shape_with_their_ids():
    write("old.csv", "f,0,10\nf,1,40\ng,0,50\n")
    write("new.csv", "f,0,10\nf,2,40\ng,0,50\n")
    result = diff("old.csv", "new.csv", "--scale=absolute")
    assert result["similarity"] == 0.5
    assert columns(result["changes"], "change", "name") == [("reshaped", "f")]


@pytest.mark.parametrize("minimum, status", [
    ("90%", 0), ("90", 0), ("0.9", 0), ("0.95%", 0), ("90.01%", 1), ("0.95", 1), ("1", 1),
    ("101", 2), ("-1", 2), ("nan", 2), ("90,5", 2), ("", 2)])
def test_the_gate(minimum, status):
    counters("old", [("f", 1, [50, 50])])
    counters("new", [("f", 1, [40, 60])])
    result = profkit("diff", "old", "new", f"--min-similarity={minimum}", status=status)
    assert ("90%, is below" in result.err) == (status == 1)
    assert ("Similarity: 90.00%" in result.out) == (status != 2)


def test_a_profile_without_counts_passes_no_gate():
    counters("zeros", [("f", 1, [0])])
    profkit("diff", "zeros", "zeros", "--min-similarity=1%", status=1)


def test_names_stay_text():
    paths = counters("old", [("f", 1, [1])]), hostile_profile()
    text = profkit("diff", *paths, "--all").stdout.decode()
    assert all(line.isprintable() for line in text.split("\n")) and "\\x1b[31mred" in text
    assert "\"'=cmd|calc!A1\"" in profkit("diff", *paths, "--format=csv").out

"""`profkit runs`, checked against figures that are computed here from the counts."""
import csv
import io
import itertools
import json
import random
from collections import Counter

import pytest

from harness import CORPUS, profkit, write
from instr_files import Function, raw
from listings import EVERY_KIND, columns, counters, diff, show


def runs(*arguments):
    return json.loads(profkit("runs", *arguments, "--format=json").stdout)


def write_run(path, functions, style="raw"):
    if style == "text":
        write(path, "")
        counters(path, [(name, 1, counts) for name, counts in functions.items()], header="")
    else:
        write(path, raw([Function(name, 1, counts) for name, counts in functions.items()]))
    return Counter({(name, i): count for name, counts in functions.items()
                    for i, count in enumerate(counts) if count})


def similarity(a, b):
    totals = sum(a.values()), sum(b.values())
    return sum(min(a[key] / totals[0], b[key] / totals[1]) for key in a.keys() & b.keys())


def whole_of(vectors):
    whole = Counter()
    for vector in vectors:
        whole.update(vector)
    return whole


def stands_for(subset, whole):
    part = whole_of(subset)
    return part.keys() == whole.keys() and similarity(part, whole) >= 0.99


def small_training():
    write_run("runs/long", {"main": [100, 800], "parse": [0, 0], "rare": [0]})
    write_run("runs/short", {"main": [1, 8], "parse": [0, 0], "rare": [0]})
    write_run("runs/odd", {"main": [1, 0], "parse": [1, 1], "rare": [0]})
    write_run("runs/idle", {"main": [0, 0], "parse": [0, 0], "rare": [0]})


def test_a_small_training_in_each_style():
    small_training()
    listing = runs("runs")
    assert columns(listing["runs"], "run", "total", "only_functions", "only_blocks", "twin", "kept",
                   "equal_weight") == [
        ("runs/long", 900, 0, 0, "runs/short", True, 1),
        ("runs/short", 9, 0, 0, "runs/long", False, 100),
        ("runs/odd", 3, 1, 2, "runs/long", True, 300), ("runs/idle", 0, 0, 0, None, False, None)]
    assert columns(listing["only"], "run", "name", "blocks", "whole") == [
        ("runs/odd", "parse", 2, True)]
    assert listing["smallest_set"]["runs"] == ["runs/long", "runs/odd"]
    rows = list(csv.DictReader(io.StringIO(profkit("runs", "runs", "--format=csv").out)))
    assert columns(rows, "run", "kept")[:2] == [("runs/long", "true"), ("runs/short", "false")]
    text = profkit("runs", "runs").out
    assert "98.68%" in text and "The smallest set found has 2 runs" in text


@pytest.mark.parametrize("seed", range(6))
def test_random_runs_of_several_programs_and_formats(seed):
    chance = random.Random(seed)
    vectors = {}
    for i in range(8):
        names = range(12) if seed < 2 else chance.sample(range(12), 9)
        scale = chance.choice([1, 10, 1000])
        functions = {f"f{n}": [
            chance.randrange(99) * scale * (chance.random() < 0.15 + 0.8 * (n < 5))
            for _ in range(n % 4 + 1)] for n in names}
        vectors[f"runs/{i}"] = write_run(f"runs/{i}", functions,
                                         chance.choice(["raw", "text"]) if seed % 2 else "raw")
    listing, whole = runs("runs"), whole_of(vectors.values())
    for row in listing["runs"]:
        own = vectors[row["run"]]
        others = [vector for vector in vectors.values() if vector is not own]
        rest = whole_of(others)
        assert row["share"] == pytest.approx(sum(own.values()) / sum(whole.values()))
        assert row["only_blocks"] == len(own.keys() - rest.keys())
        assert row["only_functions"] == len({name for name, _ in own} - {name for name, _ in rest})
        best = max(similarity(own, other) for other in others)
        assert row["twin_similarity"] == pytest.approx(best, abs=2e-5)
        assert similarity(own, vectors[row["twin"]]) == pytest.approx(best, abs=2e-5)
    kept = listing["smallest_set"]["runs"]
    assert stands_for([vectors[name] for name in kept], whole)
    assert not any(stands_for(subset, whole)
                   for subset in itertools.combinations(vectors.values(), len(kept) - 1))
    profkit("merge", *kept, "-o", "kept.profdata")
    assert diff("kept.profdata", "runs")["similarity"] == pytest.approx(
        listing["smallest_set"]["similarity"], abs=2e-5)


def test_many_runs_find_their_twins_on_any_number_of_threads():
    chance = random.Random(1)
    vectors = {}
    for pair in range(600):
        counts = [chance.randrange(1000) for _ in range(128)]
        for name, noise in ("a", 0), ("b", 20):
            vectors[f"runs/{pair}{name}"] = write_run(
                f"runs/{pair}{name}", {"f": [count + chance.randint(0, noise) for count in counts]})
    listing = runs("runs")
    assert not listing["exact_twins"] and listing == runs("runs", "-j1")
    assert all(row["twin"][:-1] == row["run"][:-1] for row in listing["runs"])
    kept = listing["smallest_set"]["runs"]
    assert stands_for([vectors[name] for name in kept], whole_of(vectors.values()))
    assert len(kept) < 500


def test_groups():
    for path, counts in ("all/a/1", [6, 0]), ("all/a/2", [2, 1]), ("all/b/1", [1, 0]):
        write_run(path, {"f": counts})
    expected = [("all/a", 2, 9, 1), ("all/b", 1, 1, 0)]
    for arguments in ["all/a", "all/b/"], ["all", "--by=directory"]:
        assert columns(runs(*arguments)["runs"], "run", "files", "total", "only_blocks") == expected
    assert len(runs("all/a", "all/b", "--by=run")["runs"]) == len(runs("all")["runs"]) == 3
    assert columns(runs("all/a", "-w", "27,all/b")["runs"], "run", "share") == [
        ("all/b", 0.75), ("all/a", 0.25)]


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_two_copies_of_any_profile_are_twins(path):
    facts = show(path)["profile"]
    if facts["unit"] == "executions per call" or facts["kind"] == "gcov" or not facts["total"]:
        return
    for name in "ab":
        profkit("convert", path, "-o", f"{name}.yaml")
    listing = runs(path, "a.yaml", "b.yaml")
    assert columns(listing["runs"], "total", "twin_similarity", "only_blocks") == [
        (facts["total"], 1, 0)] * 3
    assert listing["smallest_set"]["count"] == 1


def test_bad_inputs():
    small_training()
    write("runs/cut.profraw", (CORPUS / "instr/clang22-ir.profraw").read_bytes()[:200])
    write("runs/README", "Training runs.\n")
    assert "cut.profraw" in profkit("runs", "runs", status=1).err
    assert runs("runs", "--skip-bad")["count"] == 4
    profkit("runs", "runs", "--skip-bad", "-o", "runs/long", status=None)
    assert show("runs/long")["profile"]["total"] == 900
    profkit("runs", status=2)

"""`merge --share` and `--normalize`."""
import random

import pytest

from harness import CORPUS, profkit, write
from instr_files import Function, counts, raw
from listings import columns, show


def write_runs(**totals):
    """Each run has a function of its own, so that its share can be read from the sum."""
    for path, total in totals.items():
        write(path.replace("_", "/"), raw([Function(path, 1, [total - 1, 1])]))


def shares(*arguments):
    profkit("merge", *arguments, "-o", "sum.profdata")
    return dict(columns(show("sum.profdata")["functions"], "name", "share"))


def near(**expected):
    return pytest.approx(expected, rel=1e-3)


def test_a_share_and_the_rest_in_proportion():
    write_runs(server_1=700, server_2=300, tests_1=3_000_000, tests_2=1_000_000, start=17)
    assert shares("--share", "40%,server", "--share=0.2,start", "tests") == near(
        server_1=0.28, server_2=0.12, start=0.2, tests_1=0.3, tests_2=0.1)
    assert shares("tests", "--share", "90%,tests/2") == near(tests_1=0.1, tests_2=0.9)
    assert shares("--share", "33.33%,start", "--share", "66.66%,tests/1") == near(
        start=1 / 3, tests_1=2 / 3)


def test_equal_shares():
    write_runs(a_1=10, a_2=30, b_1=100_000, start=7)
    assert shares("--normalize", "a") == near(a_1=0.5, a_2=0.5)
    assert counts("sum.profdata") == {"a_1": [27, 3], "a_2": [29, 1]}
    assert shares("--normalize", "a", "b") == near(a_1=0.125, a_2=0.375, b_1=0.5)
    assert shares("--normalize", "start", "-w", "3,b") == near(start=0.25, b_1=0.75)
    assert shares("--normalize", "a", "--share", "50%,b") == near(a_1=0.25, a_2=0.25, b_1=0.5)


@pytest.mark.parametrize("seed", range(3))
def test_every_count_is_a_whole_multiple(seed):
    chance = random.Random(seed)
    totals = {f"runs_{i}": chance.randrange(2, 10 ** chance.randrange(1, 12)) for i in range(30)}
    write_runs(**totals)
    assert shares("--normalize", "runs") == near(**dict.fromkeys(totals, 1 / 30))
    for name, (first, second) in counts("sum.profdata").items():
        assert second >= 1 and first == (totals[name] - 1) * second


def test_samples_and_indexed_files():
    write("a.txt", "a:10:1\n 1: 4\n 2: leaf:6\n  1: 6\n")
    write("b.txt", "b:9000:1\n 1: 9000\n")
    assert shares("--normalize", "a.txt", "b.txt") == near(a=0.2, leaf=0.3, b=0.5)
    write_runs(x=10, y=1000)
    for name in "xy":
        profkit("convert", name, "-o", name + ".profdata")
    assert shares("x.profdata", "--share", "25%,y.profdata") == near(x=0.75, y=0.25)


def test_inputs_that_add_nothing_take_no_share():
    write_runs(runs_a=10, runs_b=1000)
    write("runs/cut.profraw", (CORPUS / "instr/clang22-ir.profraw").read_bytes()[:200])
    write("runs/idle", raw([Function("idle", 1, [0])]))
    write("runs/README", "Training runs.\n")
    assert "cut.profraw" in profkit("merge", "--normalize", "runs", "-o", "o", status=1).err
    assert shares("--normalize", "--skip-bad", "runs") == near(runs_a=0.5, runs_b=0.5, idle=0)
    said = profkit("merge", "--normalize", "--skip-bad", "runs", "-o", "o").err
    assert said.count("cut.profraw") == 1


@pytest.mark.parametrize("arguments, status, words", [
    ("--share 60%,a --share 60%,b", 2, "more than the whole"),
    ("--share 100%,a b", 2, "leaves nothing"),
    ("--share 40%,a", 2, "no other input"),
    ("--share 40,a b", 2, "SHARE,PATH"),
    ("--share 0%,a b", 2, "above 0%"),
    ("--share nan%,a b", 2, "above 0%"),
    ("--share 10%,a --share 10%,./a b", 2, "two shares"),
    ("--share 10%,idle a", 1, "no counts"),
    ("--share 10%,missing a", 1, "missing"),
    ("--share 0.0001%,huge a", 1, "63 bits"),
    ("--normalize a -", 2, "pipe"),
    ("--normalize --consume a b", 2, "consumes")])
def test_refusals(arguments, status, words, tmp_path):
    write_runs(a=10, b=20, huge=2**55)
    write("idle", raw([Function("idle", 1, [0])]))
    assert words in profkit("merge", *arguments.split(), "-o", "out", status=status).err
    assert (tmp_path / "a").exists() and not (tmp_path / "out").exists()

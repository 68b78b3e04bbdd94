"""`--to folded`, the input of flame graph tools."""
import pytest

from harness import CORPUS, profkit, write
from listings import EVERY_KIND, counters, hostile_profile, show


def folded(*arguments):
    lines = profkit("convert", *arguments, "--to=folded").stdout.decode().split("\n")[:-1]
    return [(stack, int(count)) for stack, count in (line.rsplit(" ", 1) for line in lines)]


def test_contexts_and_inlinees():
    write("p", "[main]:10:1\n 1: 10\n[main:1 @ _Z4worki]:30:1\n 1: 20\n 2: leaf:10\n  1: 10\n"
          "[main:2 @ _Z4worki]:5:1\n 1: 5\n")
    assert sorted(folded("p")) == [
        ("main", 10), ("main;work(int)", 25), ("main;work(int);leaf", 10)]
    profkit("convert", "p", "-o", "p.folded")
    assert "main;work(int) 25\n" in open("p.folded").read()


def test_a_name_is_one_frame_on_one_line():
    assert folded(counters("p", [("a.c;f", 1, [3, 4]), ("idle", 1, [0])])) == [("a.c:f", 7)]
    stacks = folded(hostile_profile())
    assert len(stacks) == show("hostile.proftext")["profile"]["functions"]
    assert not any(";" in stack or "\x1b" in stack for stack, _ in stacks)


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_the_weights_add_up_to_the_total(path):
    has_heap = not profkit("show", path, "--heap", status=None).returncode
    facts = show(path, *["--heap"] * has_heap)["profile"]
    if facts["unit"] == "executions per call":
        assert "per call" in profkit("convert", path, "--to=folded", status=1).err
    else:
        assert sum(count for _, count in folded(path)) == (facts["total"] or 0)


def test_allocation_stacks_start_at_the_outermost_caller():
    path = next(path for path in sorted(CORPUS.glob("heap/*.profdata"))
                if show(path, "--heap")["profile"]["total"])
    heaviest = show(path, "--heap")["functions"][0]["demangled"]
    assert any(stack.endswith(";" + heaviest) for stack, _ in folded(path))

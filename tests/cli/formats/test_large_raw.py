"""Large raw files are read and written with shortcuts, which must not show in a result."""
import os

import pytest

from harness import profkit, write
from instr_files import IR, Function, content, raw

COUNT = 40_000
REPEATS = {
    "none": ([], {}),
    "same hash": ([Function("f7", 7, [100, 0])], {7: [107, 1]}),
    "other hash": ([Function("f7", 8, [100])], {8: [100]}),
}


def functions():
    return [Function(f"f{i}", i, [i, 1], sites={0: [[("f1", 2)]]} if i % 1000 == 999 else {})
            for i in range(COUNT)]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("repeat", REPEATS)
def test_a_name_may_repeat(repeat, threads):
    added, changed = REPEATS[repeat]
    write("in", raw(functions()[:9] + added + functions()[9:], flags=IR))
    profkit("merge", "in", "in", "in", "-j", threads, "-o", "out.profdata")
    expected = {(f"f{i}", i): [i, 1] for i in range(COUNT)}
    expected |= {("f7", hash_): counts for hash_, counts in changed.items()}
    merged = content("out.profdata")
    assert {key: function.counts for key, function in merged.items()} == {
        key: [3 * count for count in counts] for key, counts in expected.items()}
    assert merged["f999", 999].sites == {0: [[("f1", 6)]]}


@pytest.mark.parametrize("place", range(11))
def test_an_impossible_count_is_found_in_every_place(place):
    write("in", raw([Function("f", 1, [2**60 if i == place else i for i in range(11)])], flags=IR))
    assert f"{2**60} is more than any run" in profkit("merge", "in", "-o", "out", status=1).err


def test_text_gets_no_more_room_on_the_disk_than_it_fills():
    write("in", raw([Function(f"f{i}", 0, [0]) for i in range(COUNT)], flags=IR))
    profkit("convert", "in", "-o", "out.proftext")
    status = os.stat("out.proftext")
    assert status.st_size > 1 << 20 and status.st_blocks * 512 <= status.st_size + (64 << 10)

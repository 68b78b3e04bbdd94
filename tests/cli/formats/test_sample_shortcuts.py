"""Text that is read in pieces, and records that are added in place, give the usual results."""
import pytest

from harness import profkit, write
from sample_maker import Maker, names
from sample_tools import llvm_text, text_of

POOL = names(900)
LARGEST = 2 ** 64 - 1


@pytest.fixture(scope="module")
def nested():
    return Maker(POOL, 1, probes=True, vtables=True).nested(800)


@pytest.fixture(scope="module")
def contexts():
    return Maker(POOL, 2).contexts(1800)


def outcome(text):
    assert len(text) > 600_000
    write("in", text)
    results = [profkit("convert", "in", "--to=sample-ext", "-o", "-", f"-j{threads}", status=None)
               for threads in (1, 2, 3)]
    assert len({(result.returncode, result.stdout, result.err) for result in results}) == 1
    return results[0]


def test_pieces_give_the_same_profile(nested, contexts):
    for text in nested, contexts, nested + nested, nested.replace("\n", "\r\n# note\r\n"):
        assert outcome(text).stdout


@pytest.mark.parametrize("head, tail, words", [
    ("", "f:1:1\n 1: x\n", "expected a count"),
    ("", "[f]:1:1\n", "mixed with plain names"),
    ("f:1:1\n !CFGChecksum: 1\n", "f:1:1\n !CFGChecksum: 2\n", "different checksums"),
    (f"f:{LARGEST}:1\n", "f:1:1\n", "overflow"),
    ("", f"f:1:1\n 1: {LARGEST}\n 1: 1\n", "overflow")])
def test_pieces_give_the_same_messages(nested, head, tail, words):
    assert words in outcome(head + nested + tail).err


def test_a_piece_of_contexts_cannot_follow_plain_names(nested):
    assert "mixed with plain names" in outcome(nested + "# note\n" * 200_000 + "[f]:1:1\n").err


def test_weighted_runs_with_gaps_add_up_as_in_llvm():
    inputs = [f"--weighted-input={run + 1},"
              f"{write(f'run{run}', Maker(POOL, 3, run, probes=True, gaps=0.05).nested(150))}"
              for run in range(5)]
    assert text_of(*inputs) == llvm_text(*inputs)


@pytest.mark.parametrize("second, expected", [
    (" 1: 2\n 3: g:1\n  1: 1\n  2: 4\n", " 1: 7\n 3: g:6\n  1: 6\n  2: 4\n"),
    (" 1: 2\n 4: g:1\n  1: 1\n", " 1: 7\n 3: g:5\n  1: 5\n 4: g:1\n  1: 1\n"),
    (f" 1: 2\n 3: g:1\n  1: {LARGEST}\n", f" 1: 7\n 3: g:6\n  1: {LARGEST}\n")], ids=range(3))
def test_an_addition_that_stops_halfway_counts_once(second, expected):
    first = write("first", "f:10:1\n 1: 5\n 3: g:5\n  1: 5\n")
    assert text_of(first, write("second", "f:3:1\n" + second)) == "f:13:2\n" + expected

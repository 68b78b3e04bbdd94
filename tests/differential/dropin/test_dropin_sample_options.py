"""The options that LLVM's libraries add to llvm-profdata."""
from pathlib import Path

import pytest
from harness import llvm_profdata, profdata, write

CONTEXTS = "[main:1 @ f]:30:3\n 1: 10\n 2: 20\n[main:2 @ f]:700:7\n 1: 300\n 2: 400\n"


def merged(*arguments):
    llvm_profdata("merge", "--sample", *arguments, "-o", "theirs")
    profdata("merge", "--sample", *arguments, "-o", "ours")
    return Path("ours").read_bytes(), Path("theirs").read_bytes()


@pytest.mark.parametrize("text", [CONTEXTS, "f:30:3\n 1: 10\n 2: g:20\n  1: 20\n"])
def test_summaries_with_and_without_contexts(text):
    seen = set()
    for value in ("true", "false"):
        option = f"--profile-summary-contextless={value}"
        merged(write("in", text), option)
        ours, theirs = (llvm_profdata("show", "--sample", "--detailed-summary", path).out
                        for path in ("ours", "theirs"))
        assert ours == theirs
        show = ["show", "--sample", "--detailed-summary", "in", option]
        assert sorted(profdata(*show).out.split()) == sorted(llvm_profdata(*show).out.split())
        seen.add(ours)
    assert len(seen) == 1 + (text == CONTEXTS)


@pytest.mark.parametrize("limit", [0, 2, 9])
def test_a_symbol_list_is_cut(limit):
    llvm_profdata("merge", "--sample", write("text", "f:1:1\n 1: 1\n"), "-o", "in",
                  "--prof-sym-list", write("list", "one\ntwo\nthree\n"))
    ours, theirs = merged("in", f"--profile-symbol-list-cutoff={limit}")
    assert ours == theirs and (b"two" in ours) == (limit > 2)


def test_a_cut_sample_header_is_no_instrumentation_profile():
    write("in", b"\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8")
    opening = llvm_profdata("show", "in", status=1).err.splitlines()[0]
    assert profdata("show", "in", status=1).err.startswith(opening)

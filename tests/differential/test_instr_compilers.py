"""Real programs, trained and rebuilt with real compilers."""
import re

import pytest

from harness import llvm_profdata, profkit, run, tool
from programs import FRONT_END, IR, RELEASES, compile_with, fetch, train

SOURCES = ["words.c", "shapes.cpp"]
STRICT = ["-Werror=backend-plugin", "-Werror=profile-instr-out-of-date"]


def merge_both(release, inputs):
    llvm_profdata("merge", "-j=1", *inputs, "-o", "theirs.profdata", release=release)
    profkit("merge", *inputs, "-o", "ours.profdata")


def both_compilations(release, source):
    ours, theirs = (compile_with(release, source, f"{who}.profdata", *STRICT).out
                    for who in ("ours", "theirs"))
    assert "function_entry_count" in ours
    return ours, theirs


def entry_counts(ir):
    nodes = dict(re.findall(r'^!(\d+) = !\{!"function_entry_count", i64 (\d+)', ir, re.M))
    return {name: int(nodes[node])
            for name, node in re.findall(r"^define .*?@([\w.]+)\(.*!prof !(\d+)", ir, re.M)}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("release", RELEASES)
def test_ir_and_cs_profiles_give_the_same_code(release, source):
    merge_both(release, train(release, fetch(source), IR))
    ours, theirs = both_compilations(release, source)
    assert ours == theirs
    profkit("convert", "ours.profdata", "-o", "base.profdata")
    raws = train(release, source, ["-fprofile-use=base.profdata", "-fcs-profile-generate"], "cs")
    merge_both(release, ["base.profdata", *raws])
    ours, theirs = both_compilations(release, source)
    assert "CSProfileSummary" in ours and ours == theirs


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("release", RELEASES)
def test_front_end_profiles_give_the_same_code_and_coverage(release, source):
    merge_both(release, train(release, fetch(source), FRONT_END))
    reports = [run(tool(f"llvm-cov-{release}"), "export", "train", f"-instr-profile={who}.profdata")
               for who in ("ours", "theirs")]
    assert '"covered"' in reports[0].out and reports[0].out == reports[1].out and not reports[0].err
    # Before 22, llvm-profdata leaves hashes with bit 60 out of the summary, and we do not. So the
    # code is compared before the optimiser acts on the summary, and without the summary itself.
    flags = [] if release >= 22 else ["-Xclang", "-disable-llvm-passes"]
    ours, theirs = (compile_with(release, source, f"{who}.profdata", *STRICT, *flags).out
                    for who in ("ours", "theirs"))
    if release < 22:
        ours, theirs = (re.sub(r'(?s)!\{!"TotalCount".*!\{i32 999999[^\n]*', "", ir)
                        for ir in (ours, theirs))
    assert "branch_weights" in ours and ours == theirs


@pytest.mark.parametrize("options", [[], ["--llvm=22"]])
def test_clang_22_applies_a_front_end_profile_of_clang_19(options):
    source = fetch("words.c")
    profkit("merge", *train(19, source, FRONT_END), *options, "-o", "old.profdata")
    profkit("merge", *train(22, source, FRONT_END), "-o", "new.profdata")
    old, new = (entry_counts(compile_with(22, source, f"{age}.profdata", *STRICT).out)
                for age in ("old", "new"))
    assert old == new and old["classify"] > 0


def test_clang_16_finds_the_statics_of_clang_22():
    source = fetch("words.c")
    profkit("merge", *train(22, source, IR), "--llvm=16", "--lossy", "-o", "out.profdata")
    assert entry_counts(compile_with(16, source, "out.profdata").out)["add"] == 2100

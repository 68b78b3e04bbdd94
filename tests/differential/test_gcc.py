"""Trees of real programs, with libgcov as the judge."""
import shutil
from pathlib import Path

import pytest

from gcc_trees import GCOV, RELEASES, Build, files_of, gcc
from harness import BUILD, profkit, run, write
from manual import code_blocks


@pytest.mark.parametrize("release", RELEASES)
def test_a_merge_is_libgcovs_own_sum(release):
    build = Build(release, "app").instrument()
    for i, arguments in enumerate([[], ["x"], ["x", "y"]]):
        build.train(*arguments, into=f"run{i}").train(*arguments, into="all")
        build.train(into="thrice")
    profkit("merge", "run0", "run1", "run2", "-o", "merged")
    profkit("merge", "-w", "3,run0", "-o", "weighted")
    assert len(files_of("merged")) == 3
    assert files_of("merged") == files_of("all")
    assert files_of("weighted") == files_of("thrice")


def test_names_come_from_notes_or_a_binary():
    build = Build(12, "app").instrument("-ftest-coverage", generate="-fprofile-generate=../tree")
    build.train()
    assert "seldom" in profkit("show", "tree").out
    shutil.move("app", "moved")
    assert "seldom" not in profkit("show", "tree").out
    for option in (["--gcno", "moved"], ["--gcno", "moved/obj"], ["--binary", "moved/app"],
                   ["--binary", "moved/obj"]):
        assert "seldom" in profkit("show", "tree", *option).out
    rows = profkit("convert", "tree", "--gcno", "moved", "--to", "csv", "-o", "-").out
    assert "\nwork,0,5000.0" in "\n" + rows
    profkit("merge", "tree", "--binary", "moved/app", "--no-function", "^never$", "-o", "filtered")
    shown = profkit("show", "filtered", "--binary", "moved/app", "--all").out
    assert "copy" in shown and "never" not in shown


def test_gcov_tool_reads_our_stream():
    shutil.copy(GCOV / "gcc13.gcda", "sites.gcda")
    profkit("convert", "sites.gcda", "-o", "sites.gcfn")
    Path("sites.gcda").unlink()
    run(gcc(13, "gcov-tool"), "merge-stream", "sites.gcfn")
    assert Path("sites.gcda").read_bytes()[32:] == (GCOV / "gcc13.gcda").read_bytes()[32:]


def test_the_recipe():
    write("bin/gcc", f'#!/bin/sh\nexec {gcc(12)} "$@"\n').chmod(0o755)
    shutil.copy(GCOV / "sites.c", "app.c")
    script = "".join(code_blocks("recipes.md", "sh", "GCC"))
    result = run("bash", "-ec", f'PATH="$PWD/bin:{BUILD}:$PATH"\n' + script)
    assert "100% " in result.out and "warning" not in result.err
    run("./app")

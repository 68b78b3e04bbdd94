"""Reading, merging and writing GCC's trees, with the files of corpus/gcov."""
import itertools
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from gcc_trees import ARCS, GCOV, RELEASES, SUMMARY, TOPN, Gcda, files_of
from harness import CORPUS, PROFKIT, profkit, run, write
from stored import files_below, killed_at

WHOLE = GCOV / "gcc12.gcda"


def tree(name, *paths, source=WHOLE):
    for path in paths or ["sites.gcda"]:
        write(f"{name}/{path}", source.read_bytes())
    return name


def refusal(*arguments):
    return profkit(*arguments, status=1).err


def odd_files():
    return [Gcda(WHOLE).save("big.gcda", order=">"),
            Gcda(WHOLE).without(SUMMARY).save("kernel.gcda", end=b""),
            Gcda(WHOLE).save("overwritten.gcda", end=bytes(4) + b"old bytes")]


@pytest.mark.parametrize("through", ["copy.gcda", "copy.gcda.zst", "copy.yaml"])
def test_every_file_comes_back_byte_for_byte(through):
    for path in [*CORPUS.glob("*/*.gcda"), *odd_files()]:
        profkit("convert", path, "-o", through)
        assert profkit("convert", through, "--to=gcda", "-o", "-").stdout == path.read_bytes(), path


def test_a_tree_comes_back_through_yaml():
    tree("in", "a.gcda", "deep/er/a.gcda", "#odd name#b.gcda")
    profkit("convert", "in", "-o", "in.yaml")
    profkit("convert", "in.yaml", "-o", "out")
    assert files_of("out") == files_of("in")


def test_a_stream():
    stream = (GCOV / "gcc13.gcfn").read_bytes()
    profkit("convert", GCOV / "gcc13.gcfn", "-o", "stream.yaml")
    assert profkit("convert", "stream.yaml", "--to=gcfn", "-o", "-").stdout == stream
    profkit("merge", write("twice.gcfn", stream * 2), "-o", "out")
    written = Gcda("out/proc/self/cwd/sites.gcda")
    assert written.first(SUMMARY) == [2, 2000] and 2000 in written.first(ARCS)
    escaping = write("bad.gcfn", stream.replace(b"/proc/self/cwd", b"/../../../../x"))
    assert "leads out of the tree" in refusal("merge", escaping, "-o", "bad")


@pytest.mark.parametrize("release", RELEASES)
def test_two_runs_add_up_as_in_libgcov(release):
    runs = [GCOV / f"gcc{release}-{name}.gcda" for name in ("first", "second")]
    assert profkit("merge", *runs, "-o", "-").stdout == (GCOV / f"gcc{release}.gcda").read_bytes()


def test_byte_orders_and_layouts_mix():
    big, kernel, _ = odd_files()
    profkit("merge", WHOLE, big, kernel, "-o", "sum.gcda")
    assert Gcda("sum.gcda").first(ARCS) == [3 * count for count in Gcda(WHOLE).first(ARCS)]
    assert Gcda("sum.gcda").first(SUMMARY) == [5, 9000]


def test_sum_max_saturates():
    profkit("merge", "-w", f"{10**7},{WHOLE}", "-o", "sum.gcda")
    assert Gcda("sum.gcda").first(SUMMARY) == [2 * 10**7, 2**32 - 1]
    assert "stop at" in profkit("merge", "-w", f"{2**62},{WHOLE}", "-o", "sum.gcda").err
    assert min(Gcda("sum.gcda").first(ARCS)) > 0


def test_objects_that_only_some_trees_have():
    profkit("merge", tree("a", "x.gcda", "y.gcda"), tree("b", "y.gcda", "sub/z.gcda"), "-o", "out")
    assert {name: Gcda(f"out/{name}").first(SUMMARY)[0] for name in files_of("out")} == {
        "x.gcda": 2, "y.gcda": 4, "sub/z.gcda": 2}
    assert "name a directory" in refusal("merge", "a", "b", "-o", "one.gcda")


@pytest.mark.parametrize("runs, path", [
    (["1", "2"], "sites.gcda"), (["1", "2"], "build/obj/sites.gcda"),
    (["server/1", "batch/2"], "obj/sites.gcda"), (["1", "more/2"], "#build#sites.gcda")])
def test_the_parent_of_several_runs_stands_for_those_runs(runs, path):
    runs = sorted(f"runs/{name}" for name in runs)
    for folder, name in zip(runs, ("first", "second")):
        write(f"{folder}/{path}", (GCOV / f"gcc12-{name}.gcda").read_bytes())
    profkit("merge", *runs, "-o", "named")
    assert not profkit("merge", "runs", "-o", "found").err
    assert files_of("found") == files_of("named") and list(files_of("found")) == [path]
    listing = profkit("runs", "runs", "--format=csv").out
    assert sorted(row.split('"')[1] for row in listing.splitlines()[1:]) == runs
    profkit("merge", "--consume", "runs", "-o", "consumed")
    assert files_of("consumed") == files_of("named")


def test_objects_of_one_name_in_several_folders_are_not_runs():
    for release in (12, 13):
        write(f"tree/{release}/sites.gcda", (GCOV / f"gcc{release}.gcda").read_bytes())
    profkit("merge", "tree", "-o", "out")
    assert files_of("out") == files_of("tree")


def test_runs_at_different_depths_are_warned_of():
    tree("runs/first", source=GCOV / "gcc12-first.gcda")
    tree("runs/more/second", source=GCOV / "gcc12-second.gcda")
    assert "name the directory of each" in profkit("merge", "runs", "-o", "out").err


def test_any_run_can_have_the_notes():
    for name in ("first", "second"):
        tree(f"runs/{name}", source=GCOV / f"gcc12-{name}.gcda")
    shutil.copy(GCOV / "gcc12.gcno", "runs/second/sites.gcno")
    assert "name: step" in profkit("merge", "runs/first", "runs/second", "--to=yaml").out


def test_the_thread_count_does_not_show():
    generator = random.Random(1)
    for i in range(12):
        for name in "abc":
            gcda = Gcda(WHOLE)
            values = generator.sample(range(60), 30)
            gcda.first(TOPN)[:] = [900, 0, 900, 30, *(n for v in values for n in (v, v % 7 + 1))]
            gcda.save(f"in{i}/{name}.gcda")
    for threads in (1, 4):
        profkit("merge", f"-j{threads}", *(f"in{i}" for i in range(12)), "-o", f"out{threads}")
    assert files_of("out1") == files_of("out4")
    assert Gcda("out1/a.gcda").first(TOPN)[:4] == [10800, 0, -10800, 32]


def test_another_build_is_refused_and_a_cut_file_skipped():
    tree("a", "x.gcda", "y.gcda")
    tree("other", "x.gcda", source=GCOV / "gcc13.gcda")
    assert "another release" in refusal("merge", "a", "other", "-o", "out")
    write(tree("cut", "x.gcda") + "/y.gcda", WHOLE.read_bytes()[:-30])
    assert "cut/y.gcda" in refusal("merge", "a", "cut", "-o", "out")
    assert not Path("out").exists()
    assert "cut/y.gcda" in profkit("merge", "--skip-bad", "a", "cut", "-o", "out").err
    assert [Gcda(f"out/{name}.gcda").first(SUMMARY)[0] for name in "xy"] == [4, 2]


def test_damage_that_looks_like_an_end():
    data = WHOLE.read_bytes()
    second_function = data.index(b"\0\0\0\1\x0c\0\0\0", 40)
    kernel = odd_files()[1].read_bytes()
    for damaged in (data[:second_function], data[:second_function].ljust(len(data), b"\0"),
                    kernel[:-8], kernel[:-16], kernel[:kernel.index(b"\0\0\0\1\x0c\0\0\0", 24)]):
        refusal("show", write("a.gcda", damaged))
    gcda = Gcda(WHOLE)
    gcda.first(TOPN)[1] = 31
    assert "overrun" in refusal("show", gcda.save("a.gcda"))


def test_a_tree_is_replaced_whole():
    tree("out", "old.gcda", "gone/old.gcda", "sites.gcda", source=GCOV / "gcc9.gcda")
    profkit("merge", tree("in"), "-o", "out/")
    assert files_of("out") == files_of("in") and not Path("out/gone").exists()
    write("out/notes.txt", "mine")
    tree("out", "old.gcda")
    profkit("merge", "in", "out/sites.gcda", "-o", "out")
    assert set(files_of("out")) == {"sites.gcda", "notes.txt"}
    assert Gcda("out/sites.gcda").first(SUMMARY)[0] == 4
    assert sorted(os.listdir()) == ["in", "out"]


def test_no_other_profile_is_deleted():
    tree("work/run1")
    tree("work/run2")
    tree("build", "sites.gcda", "other.gcda")
    write("build/other.o", "")
    tree("home", "project/a.gcda", "notes.txt")
    before = files_of(".")
    for output in ("work", "build", "home"):
        assert "would delete" in refusal("merge", "work/run1", "work/run2", "-o", output)
    assert "name a directory" in refusal("merge", "work/run1", "--to=gcda", "-o", "home/notes.txt")
    assert files_of(".") == before


@pytest.mark.parametrize("other", [None, "notes.txt"])
def test_a_failed_write_leaves_the_old_tree(other):
    tree("out", "a.gcda", "z.gcda", other or "b.gcda", source=GCOV / "gcc9.gcda")
    tree("in", "a.gcda", "new/b.gcda", "z.gcda")
    before = files_of(".")
    run("bash", "-c", f"trap '' XFSZ; ulimit -f 1; exec {PROFKIT} merge in -o out", status=1)
    assert files_of(".") == before and sorted(os.listdir()) == ["in", "out"]


def test_a_failed_move_is_undone():
    tree("out", "a.gcda", "stale.gcda", "z.gcda/notes.txt", source=GCOV / "gcc9.gcda")
    before = files_of("out")
    refusal("merge", tree("in", "a.gcda", "new/b.gcda", "z.gcda"), "-o", "out")
    assert files_of("out") == before and not Path("out/new").exists()


def test_consuming():
    profkit("merge", "--consume", tree("a", "x.gcda", "sub/y.gcda"), "-o", "sum")
    profkit("merge", "--consume", tree("b", "x.gcda"), "-o", "sum")
    assert not files_of("a") and not files_of("b")
    assert [Gcda(f"sum/{name}.gcda").first(SUMMARY)[0] for name in ("x", "sub/y")] == [4, 2]


@pytest.mark.parametrize("reader", ["show out", "merge parent -o sum.yaml", "merge out -o out"])
def test_a_kill_among_other_files_leaves_the_old_tree_or_the_new_one(reader):
    tree("new", "a.gcda", "b.gcda", "added/c.gcda")
    os.symlink("parent/out", "out")
    seen = set()

    def visible():
        return {path: data for path, data in files_of("parent/out").items()
                if ".profkit-" not in str(path)}

    for point in itertools.count(1):
        shutil.rmtree("parent", ignore_errors=True)
        tree("parent/out", "a.gcda", "b.gcda", "stale.gcda")
        write("parent/out/notes.txt", "mine")
        was_killed = killed_at(point, "merge", "-w", "2,new", "-o", "out")
        profkit(*reader.split())
        seen.add(frozenset(visible().items()))
        assert Path("out/notes.txt").read_text() == "mine"
        assert not Path("out/.profkit-pending").exists()
        if not was_killed:
            break
    assert len(seen) == 2


@pytest.mark.parametrize("planted", ["notes.txt", "elsewhere/a.gcda"])
def test_a_planted_folder_of_pending_files_changes_nothing_else(planted):
    tree("outside", "a.gcda")
    write(f"{tree('in')}/notes.txt", "mine")
    os.symlink("../outside", "in/elsewhere")
    write(f"in/.profkit-pending/{planted}", "")
    assert "no part of a profile" in refusal("show", "in")
    assert Path("in", planted).exists()


def test_a_kill_while_consuming_into_a_tree_loses_nothing():
    consume, choices = ("merge", "--consume", "runs", "-o", "sum"), random.Random(1)
    for point in itertools.count(1):
        shutil.rmtree("sum", ignore_errors=True)
        tree("sum", "x.gcda", "old/z.gcda"), tree("runs", "x.gcda", "sub/y.gcda")
        was_killed = killed_at(point, *consume)
        killed_at(choices.randrange(1, 30), *consume)
        profkit(*consume)
        runs = {path: Gcda(path).first(SUMMARY)[0] for path in files_below()}
        assert runs == {"sum/x.gcda": 4, "sum/old/z.gcda": 2, "sum/sub/y.gcda": 2}, point
        if not was_killed:
            break
    assert point > 20


def test_filters_need_names():
    assert "no name" in refusal("merge", tree("in"), "--no-function", "never", "-o", "out")
    shutil.copy(GCOV / "gcc12.gcno", "in/sites.gcno")
    assert not profkit("merge", "-q", "in", "--function", "^(main|step)$", "-o", "out").err
    assert sum(tag == ARCS for tag, _ in Gcda("out/sites.gcda").records) == 2


@pytest.mark.parametrize("binary", ["gcc12.o", "gcc12-i386.o"])
def test_show_names_call_targets(binary):
    shown = profkit("show", tree("in"), "--binary", GCOV / binary, "--function", "step").out
    assert "2,940    target one" in shown


def test_trees_with_and_without_names_are_compared():
    shutil.copy(GCOV / "gcc12.gcno", tree("named") + "/sites.gcno")
    profkit("merge", "-w", "2,named", "-o", "bare")
    for pair in (["named", "bare"], ["bare", "named"], ["bare", "bare"]):
        assert json.loads(profkit("diff", *pair, "--format=json").out)["similarity"] == 1
    profkit("validate", "bare", "--baseline", "named", "--strict")
    profkit("report", "bare", "--binary", GCOV / "gcc12.o", "-o", "report.html")
    assert "step" in Path("report.html").read_text()


def test_a_bad_gcno_is_skipped_on_the_way_to_a_csv():
    shutil.copy(GCOV / "gcc12.gcno", tree("in", "a.gcda", "b.gcda") + "/a.gcno")
    wanted = profkit("merge", "in/a.gcda", "--to=csv").out
    assert "b.gcno" in refusal("merge", "in", "--to=csv")
    assert profkit("merge", "--skip-bad", "in", "--to=csv").out == wanted
    shutil.copy(GCOV / "gcc13.gcno", "in/b.gcno")
    assert profkit("merge", "--skip-bad", "in", "--to=csv").out == wanted


@pytest.mark.parametrize("old, new, cause", [
    ("B22*", "B2", "version"), ("sum-max: 3000", "sum-max: 4294967296", "32 bits"),
    ("topn: []", "topn: [1]", "overrun"), ("time: [1]", "time: [1.5]", "counter"),
    ("time: [1]", "paths: [1]", "not known"), ("time: [1]", "time: {zeros: 4000000000}", "zeros")])
def test_yaml_that_no_gcc_could_write(old, new, cause):
    text = profkit("convert", tree("in"), "--to=yaml").out
    assert old in text
    assert cause in refusal("show", write("bad.yaml", text.replace(old, new, 1)))

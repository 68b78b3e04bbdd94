"""merge --consume: every run is counted once, whatever happens."""
import fcntl
import itertools
import mmap
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from harness import PROFKIT, profkit, run, tool, write
from instr_files import IR, Function, raw
from stored import counts_in, files_below, finish, killed_at, run_file, start, watched

CONSUME = ("merge", "--consume", "runs", "-o", "all.profdata")
sees_writers = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")


def test_it_adds_to_the_output_and_deletes_what_it_added():
    write("runs/README", "Kept for a week.\n")
    assert "nothing to add" in profkit(*CONSUME).err
    assert files_below() == ["runs/README"]
    for total, count in (11, 10), (112, 100):
        run_file("runs/a.profraw", count), run_file("runs/deep/b", 1)
        profkit(*CONSUME)
        assert counts_in("all.profdata") == [total]
        assert files_below() == ["all.profdata", "runs/README"]
    profkit(*CONSUME)
    assert counts_in("all.profdata") == [112]


@pytest.mark.parametrize("output", ["runs/all.profdata", "runs/all.proftext.zst", "link"])
def test_the_output_is_added_once_and_never_consumed(output):
    os.symlink("runs/target", "link")
    for total in 3, 6, 9:
        run_file("runs/a", 1), run_file("b", 1)
        named = [output] if total == 9 else []
        profkit("merge", "--consume", "runs", "runs/a", *named, "-w", "2,b", "-o", output)
        assert counts_in(output) == [total]
        assert total == 3 or os.stat(output).st_mode & 0o777 == 0o640
        os.chmod(output, 0o640)
    assert len(files_below()) == 2 and os.path.islink("link")


@pytest.mark.parametrize("options", [[], ["--skip-bad"]])
def test_it_leaves_what_it_did_not_add(options):
    whole = run_file("runs/good.profraw", 1).read_bytes()
    write("runs/cut.profraw", whole[:-9]), write("runs/running.profraw", "")
    os.symlink(run_file("elsewhere", 10).resolve(), "runs/link.profraw")
    write("runs/wild.profraw", raw([Function("f", 7, [5]), Function("g", 7, [1 << 62])], flags=IR))
    error = profkit(*CONSUME, *options).err
    assert all(name in error for name in ("cut.profraw", "running.profraw", "link.profraw"))
    assert counts_in("all.profdata") == [1]
    assert files_below("runs") == [f"runs/{name}.profraw"
                                   for name in ("cut", "link", "running", "wild")]


@pytest.mark.parametrize("spoil, options", [
    (lambda: write("runs/z", raw([Function("f", 7, [1])])), []),
    (lambda: write("all.profdata", Path("all.profdata").read_bytes()[:-9]), ["--skip-bad"]),
    (lambda: None, ["--to", "csv"])], ids=["misfit", "damaged-output", "unwritable"])
def test_a_merge_that_fails_changes_nothing(spoil, options):
    profkit("merge", run_file("runs/a", 1), run_file("runs/b", 2), "-o", "all.profdata")
    spoil()
    before = {name: Path(name).read_bytes() for name in files_below()}
    assert ".profkit" not in profkit(*CONSUME, *options, status=1).err
    assert {name: Path(name).read_bytes() for name in files_below()} == before


@pytest.mark.parametrize("words", [["a", "-o", "-"], ["a", "-o", "/dev/null"], ["-", "-o", "all"],
                                   ["a", "--to", "text"]])
def test_it_needs_files(words):
    run_file("a", 1)
    profkit("merge", "--consume", *words, status=2)
    assert files_below() == ["a"]


@sees_writers
@pytest.mark.parametrize("how", ["open", "locked", "mapped"])
def test_it_leaves_a_file_that_a_writer_holds(how):
    run_file("runs/done", 1)
    holder = open(run_file("runs/busy", 10), "r+b")
    if how == "locked":
        fcntl.lockf(holder, fcntl.LOCK_EX)
    if how == "mapped":
        file, holder = holder, mmap.mmap(holder.fileno(), 0)
        file.close()
    assert "runs/busy: left for a later merge" in profkit(*CONSUME).err
    assert counts_in("all.profdata") == [1] and files_below("runs") == ["runs/busy"]
    holder.close()
    profkit(*CONSUME)
    assert counts_in("all.profdata") == [11]


@pytest.fixture
def open_directory(monkeypatch):
    """Unlike pytest's own directories, this one can be reached by every user."""
    with tempfile.TemporaryDirectory() as path:
        os.chmod(path, 0o777)
        monkeypatch.chdir(path)
        yield


@pytest.mark.skipif(os.getuid() != 0, reason="only root can run the merge as another user")
def test_a_late_writer_of_another_user_is_not_lost(open_directory):
    later = run_file("runs/pool", 11).read_bytes()
    run_file("runs/pool", 1), os.chmod("runs", 0o777), shutil.copy(PROFKIT, "profkit")
    with open("runs/pool", "r+b") as pool:
        merge = start(*CONSUME, program="./profkit", user=65534)
        while Path("runs/pool").exists():
            assert merge.poll() is None
        time.sleep(0.1)
        pool.write(later)
    status, error = finish(merge)
    assert status == 0 and "does not say" in error and counts_in("all.profdata") == [11]


def test_the_output_is_on_disk_before_an_input_goes():
    run_file("runs/a", 1)
    profkit(*CONSUME, env=watched(PROFKIT_CALL_LOG="log"))
    calls = Path("log").read_text().splitlines()
    staged, stored = calls.index("rename output"), calls.index("rename all.profdata")
    removed = next(i for i, call in enumerate(calls) if call.startswith("unlink .profkit-taken"))
    assert calls[staged - 1] == "fsync file" and "fsync directory" in calls[stored:removed]


@pytest.mark.parametrize("names_are_reused", [False, True])
@pytest.mark.parametrize("has_output", [False, True])
def test_a_kill_before_any_call_loses_nothing(has_output, names_are_reused):
    choices = random.Random(1)
    for point in itertools.count(1):
        shutil.rmtree("runs", ignore_errors=True), Path("all.profdata").unlink(missing_ok=True)
        if has_output:
            profkit("merge", run_file("runs/a", 1000), "-o", "all.profdata")
        run_file("runs/a", 1), run_file("runs/deep/b", 10), write("runs/cut.profraw", "\x81rfo")
        was_killed, total = killed_at(point, *CONSUME), 11 + 1000 * has_output
        if names_are_reused and not Path("runs/a").exists():
            run_file("runs/a", 100)
            total += 100
        killed_at(choices.randrange(1, 30), *CONSUME)
        profkit(*CONSUME)
        assert counts_in("all.profdata") == [total], point
        assert files_below() == ["all.profdata", "runs/cut.profraw"], point
        if not was_killed:
            break
    assert point > 20


def kill_with_inputs_hidden(*words):
    for point in itertools.count(1):
        assert killed_at(point, *words)
        if not list(Path("job/runs").glob("[!.]*")):
            return


def test_named_inputs_are_found_again_in_a_workspace_that_has_moved():
    run_file("job/runs/a", 1), run_file("job/runs/b", 10)
    kill_with_inputs_hidden("merge", "--consume", "job/runs/a", "job/runs/b", "-o", "job/all")
    run_file("job/runs/c", 100)
    assert "run it again" in profkit("merge", "job/runs", "-o", "other").err
    os.rename("job", "moved")
    profkit("merge", "--consume", "moved/runs/a", "moved/runs/b", "-o", "moved/all")
    assert counts_in("moved/all") == [11] and files_below("moved") == ["moved/all", "moved/runs/c"]


def test_a_damaged_journal_stops_the_merge():
    words = "merge", "--consume", "job/runs", "-o", "job/all"
    run_file("job/runs/a", 1)
    kill_with_inputs_hidden(*words)
    journal = Path("job/.profkit-consume-all/journal")
    os.remove("job/.profkit-lock-all")
    whole, before = journal.read_bytes(), files_below()
    damaged = [whole[:size] for size in range(len(whole)) if size != whole.index(0) + 1]
    for data in damaged + [whole.replace(b".profkit-taken", b"a"), bytes(len(whole))]:
        write(journal, data)
        assert "journal" in profkit(*words, status=1).err and files_below() == before


def test_merges_into_two_outputs_share_the_runs():
    for i in range(400):
        run_file(f"runs/{i}", 1)
    merges = [start("merge", "--consume", "runs", "-o", output) for output in "aabb"]
    assert [finish(merge)[0] for merge in merges] == [0] * 4
    assert sum(counts_in(name)[0] for name in "ab" if Path(name).exists()) == 400
    assert files_below("runs") == []


PROGRAM = """#include <unistd.h>
__attribute__((noinline)) void f(void) { usleep(300); }
int main(void) { f(); f(); f(); }
"""


@sees_writers
@pytest.mark.parametrize("seed", [1, 2])
def test_kills_beside_running_programs(seed):
    write("p.c", PROGRAM)
    # In continuous mode two programs share their counters, and plain increments can lose one.
    run(tool("clang-22"), "-fprofile-instr-generate", "-fprofile-update=atomic", "-mllvm",
        "-runtime-counter-relocation", "p.c", "-o", "p")
    os.mkdir("runs")
    stop, finished = threading.Event(), []

    def keep_running(pattern):
        for number in itertools.count():
            if stop.is_set():
                return
            name = pattern.replace("N", str(number))
            finished.append(run("./p", env={"LLVM_PROFILE_FILE": f"runs/{name}.profraw"}).err)

    patterns = "one-N", "pool-%2m", "pool-%2m", "live-%c%m", "live-%c%m", "alone-N%c"
    writers = [threading.Thread(target=keep_running, args=[pattern]) for pattern in patterns]
    choices, kills = random.Random(seed), 0
    try:
        for writer in writers:
            writer.start()
        for _ in range(int(os.environ.get("PROFKIT_KILL_ROUNDS", 40))):
            if choices.random() < 0.6:
                kills += killed_at(choices.randrange(1, 90), *CONSUME)
                continue
            merge = start(*CONSUME)
            time.sleep(choices.random() * 0.03)
            merge.kill()
            status, error = finish(merge)
            assert status in (0, -signal.SIGKILL), error
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    profkit(*CONSUME)
    assert kills > 5 and set(finished) == {""}
    assert counts_in("all.profdata") == [3 * len(finished)]
    assert files_below() == ["all.profdata", "p", "p.c"]

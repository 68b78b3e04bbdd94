"""Adding to a stored profile, and what an output may replace."""
import fcntl
import os
import resource
import shutil
import time
from pathlib import Path

import pytest

from harness import CORPUS, PROFDATA, PROFKIT, profdata, profkit, run, tool, write
from instr_files import IR, Function, raw
from stored import await_blocked, counts_in, files_below, finish, run_file, start, watched


def test_the_drop_in_adds_an_output_in_a_scanned_directory():
    for count in 1000, 1:
        run_file("runs/a.profraw", count)
        profdata("merge", "runs", "-o", "runs/all.profdata")
    assert counts_in("runs/all.profdata") == [1001]


@pytest.mark.parametrize("later", [
    lambda: run_file("runs/a.profraw", 1, 1), lambda: run_file("runs/a.profraw", 9, 900),
    lambda: run_file("runs/a.profraw", 99, 99, name="g")], ids=["less", "elsewhere", "renamed"])
def test_an_output_in_a_scanned_directory_keeps_its_counts(later):
    run_file("runs/a.profraw", 10, 5)
    profkit("merge", "runs", "-o", "runs/all.profdata")
    later()
    error = profkit("merge", "runs", "-o", "runs/all.profdata", status=1).err
    assert "runs/all.profdata" in error and "name it as an input" in error and "remove it" in error
    assert counts_in("runs/all.profdata") == [10, 5]
    profkit("merge", "runs/all.profdata", "runs", "-o", "runs/all.profdata")


def test_a_filter_cannot_drop_the_stored_counts():
    run_file("runs/a.profraw", 1), run_file("runs/b.profraw", 1, name="g")
    profkit("merge", "runs", "-o", "runs/all.profdata")
    profkit("merge", "runs", "--function", "g", "-o", "runs/all.profdata", status=1)


SAMPLES = "main:100:1\n 1: 60 g:60\n 2: inlined:40\n  1: 40\n"
KINDS = [(SAMPLES, "all.afdo", []), (SAMPLES, "all.afdo", ["--gcc", 12]),
         (SAMPLES, "all.yaml.zst", []), ("[main:1 @ g]:9:1\n 1: 9\n", "all.afdo", []),
         ("f,0,+100.0\nf,1,+30.0\n", "all.csv", []),
         ((CORPUS / "heap/llvm22-v4.profdata").read_bytes(), "all.profdata", [])]


@pytest.mark.parametrize("data, output, options", KINDS, ids=range(len(KINDS)))
def test_every_kind_is_merged_again_only_while_its_runs_are_there(data, output, options):
    def merge(status=0):
        profkit("merge", "runs", "-o", f"runs/{output}", *options, status=status)

    write("runs/1", data)
    merge(), merge()
    write("runs/2", data)
    merge()
    os.remove("runs/1")
    merge(status=1)


@pytest.mark.parametrize("command", [profkit, profdata])
def test_a_scan_protects_a_file_that_is_no_profile(command):
    run_file("runs/a.profraw", 1), write("runs/notes", "Kept for a week.\n")
    assert "runs/notes" in command("merge", "runs", "-o", "runs/notes", status=1).err
    assert Path("runs/notes").read_text() == "Kept for a week.\n"
    write("runs/new", "")
    command("merge", "runs", "-o", "runs/new")


@pytest.mark.parametrize("command, option", [(profkit, "--skip-bad"),
                                             (profdata, "--failure-mode=warn")])
def test_a_damaged_output_is_never_skipped(command, option):
    profkit("merge", run_file("a", 5), "-o", "all")
    damaged = Path("all").read_bytes()[:-9]
    write("all", damaged)
    assert "--skip-bad" not in command("merge", option, "all", "a", "-o", "all", status=1).err
    assert Path("all").read_bytes() == damaged


def test_a_merge_waits_for_the_one_before_it():
    profkit("merge", run_file("a", 1), "-o", "all")
    os.mkfifo("slow")
    first = start("merge", "all", "slow", "-o", "all")
    with open("slow", "wb") as slow:
        second = start("merge", "all", run_file("c", 100), "-o", "all", program=PROFDATA)
        await_blocked(second, "all")
        assert counts_in("all") == [1]
        slow.write(run_file("b", 10).read_bytes())
    assert [finish(first), finish(second)] == [(0, ""), (0, "")]
    assert counts_in("all") == [111]


def test_many_merges_into_one_output_all_count():
    profkit("merge", run_file("a", 1), "-o", "all")
    os.symlink("all", "link")
    merges = [start("merge", name, "a", "-o", name) for name in ["all", "link"] * 10]
    assert {finish(merge) for merge in merges} == {(0, "")}
    assert counts_in("all") == [21] and files_below() == ["a", "all", "link"]


@pytest.mark.parametrize("program", [PROFKIT, PROFDATA])
def test_only_an_output_that_replaces_an_input_is_synced(program):
    def calls(*inputs):
        write("log", "")
        run(program, "merge", *inputs, "-o", "all", env=watched(PROFKIT_CALL_LOG="log"))
        return Path("log").read_text().splitlines()

    assert calls(run_file("a", 1)) == calls("a") == ["rename all"]
    assert calls("a", "all") == ["fsync file", "rename all", "fsync directory"]


@pytest.mark.parametrize("command", ["merge", "validate"])
@pytest.mark.parametrize("name, kept", [("1.profraw", 0), ("pool", 100)])
def test_a_reader_waits_for_the_runtime(command, name, kept):
    whole = run_file(f"runs/{name}", 9, 9).read_bytes()
    with open(f"runs/{name}", "r+b", 0) as pool:
        fcntl.lockf(pool, fcntl.LOCK_EX)
        pool.truncate(kept)
        reader = start(command, "runs", *(["-o", "all"] if command == "merge" else []),
                       stdout=open("findings", "w"))
        await_blocked(reader, f"runs/{name}")
        pool.write(whole)
    assert finish(reader)[1] == ""
    if command == "merge":
        assert counts_in("all") == [9, 9]
    else:
        assert Path("findings").read_text() == profkit(command, "runs", status=None).out


def old_runs(lengths):
    """Enough files of an hour ago for a merge to read them without taking their locks."""
    for number, length in enumerate(lengths):
        path = run_file(f"runs/{number:03}.profraw", *[1] * length, name=f"f{length}")
        os.utime(path, (time.time() - 3600,) * 2)


def test_old_files_of_any_size_are_read_whole():
    lengths = [1] * 100 + [3000] * 100 + [2] * 100
    old_runs(lengths)
    profkit("merge", "-j", 1, "runs", "-o", "all")
    assert all(counts_in("all", f"f{length}") == [100] * length for length in set(lengths))


def test_a_reader_waits_for_a_runtime_that_has_not_written_yet():
    old_runs([1] * 200)
    with open("runs/190.profraw", "r+b", 0) as pool:
        fcntl.lockf(pool, fcntl.LOCK_EX)
        reader = start("merge", "-j", 1, "runs", "-o", "all")
        await_blocked(reader, "runs/190.profraw")
        pool.write(run_file("later", 1001, name="f1").read_bytes())
    assert finish(reader) == (0, "") and counts_in("all", "f1") == [1200]


def test_a_scan_does_not_wait_for_the_lock_file_of_a_server():
    run_file("runs/a.profraw", 1)
    with open("runs/server.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        profkit("merge", "runs", "-o", "all", timeout=60)


def test_an_input_that_is_rewritten_while_it_waits_is_an_error():
    def large(count):
        return raw([Function(f"f{i}", 7, [count] * 8) for i in range(10000)], flags=IR)

    write("first", large(1)), write("live", large(2))
    os.mkfifo("slow")
    merge = start("merge", "-j", 3, "first", "slow", "live", "-o", "all")
    with open("slow", "wb") as slow:
        deadline = time.monotonic() + 20
        while "/live" not in Path(f"/proc/{merge.pid}/maps").read_text():
            assert merge.poll() is None and time.monotonic() < deadline
        with open("live", "r+b") as live:
            live.write(large(3))
        slow.write(large(1))
    status, error = finish(merge)
    assert status == 1 and "live: the file changed while" in error and not Path("all").exists()


@pytest.fixture
def gcov_pair():
    write("a.c", "int main(int count, char **words) { return count > 5; }\n")
    run(tool("gcc-12"), "--coverage", "a.c", "-o", "a")
    run("./a")
    return Path("a.gcno").read_bytes()


@pytest.mark.parametrize("words", [["convert", "a.gcda", "--to", "csv"], ["show", "a.gcda"],
                                   ["merge", ".", "--to", "csv"], ["diff", "a.gcda", "a.gcda"],
                                   ["report", "a.gcda"]],
                         ids=lambda words: words[0])
def test_no_output_replaces_a_gcno(gcov_pair, words):
    assert "a.gcno" in profkit(*words, "-o", "a.gcno", status=None).err
    assert Path("a.gcno").read_bytes() == gcov_pair


@pytest.mark.parametrize("words", [["report", "runs"], ["validate", "runs", "--fix"],
                                   ["report", "other", "--baseline", "runs/a"]])
@pytest.mark.parametrize("output", ["runs/a", "link"])
def test_no_output_replaces_a_file_of_a_scanned_directory(words, output):
    before = run_file("runs/a", 100).read_bytes()
    run_file("runs/b", 200), run_file("other", 5), os.symlink("runs/a", "link")
    result = profkit(*words, "-o", output, status=None)
    assert result.returncode and "input" in result.err and Path("runs/a").read_bytes() == before


def test_no_output_replaces_a_response_file_or_standard_input():
    write("words", "a -o words"), run_file("a", 1)
    assert "would replace" in profdata("merge", "@words", status=None).err
    with open("a") as source:
        assert "would replace" in finish(start("show", "-", "-o", "a", stdin=source))[1]
    assert Path("words").read_text() == "a -o words" and counts_in("a") == [1]


@pytest.mark.parametrize("words", [["merge", "-o", "all"], ["validate"], ["report", "-o", "-"]],
                         ids=lambda words: words[0])
def test_a_directory_is_read_on_the_threads_that_were_asked_for(words):
    for i in range(120):
        functions = [Function(f"f{k}", 7, [i, k]) for k in range(9000 if i == 60 else 1 + i % 7)]
        write(f"runs/{i:03}.profraw", raw(functions, flags=IR)[:-9 if i % 50 == 9 else None])
    options = ["--skip-bad"] if words[0] == "merge" else []
    results = [profkit(*words, *options, "runs", "-j", jobs, status=None,
                       env=watched(PROFKIT_CALL_LOG=write(f"{jobs}.log", ""))) for jobs in (1, 4)]
    assert "pthread_create" not in Path("1.log").read_text()
    assert Path("4.log").read_text().count("pthread_create") >= 3
    assert (results[0].out, results[0].err) == (results[1].out, results[1].err)


@pytest.mark.parametrize("limit", range(4, 9))
def test_a_good_input_is_not_skipped_for_want_of_descriptors(limit):
    data = raw([Function(f"f{i}" if i else "f", 7, [1] * 8) for i in range(6000)], flags=IR)
    for i in range(24):
        write(f"runs/{i % 3}/{i}.profraw", data)
    result = profkit("merge", "-j", 16, "--skip-bad", "runs", "-o", "all", status=None,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
    if result.returncode:
        assert "open files" in result.err and "skip" not in result.err
    else:
        assert counts_in("all") == [24] * 8


def test_skipping_goes_past_a_directory_that_cannot_be_listed():
    run_file("runs/a", 5), os.mkdir("runs/lost+found", 0), os.chmod(".", 0o777)
    shutil.copy(PROFKIT, "profkit")
    user = {} if os.getuid() else {"user": 65534}
    assert "cannot list" in run("./profkit", "merge", "runs", "-o", "all", status=1, **user).err
    error = run("./profkit", "merge", "runs", "--skip-bad", "-o", "all", **user).err
    assert "runs/lost+found: cannot list" in error and counts_in("all") == [5]
    assert "lost+found" in run("./profkit", "validate", "runs", status=1, **user).out


@pytest.mark.parametrize("command, options", [(profkit, ["-q", "--lossy"]), (profdata, [])])
def test_repeated_warnings_are_counted(command, options):
    for name, counts in ("a", [1]), ("b", [1, 2]):
        write(name, raw([Function(f"f{i}", 7, counts) for i in range(850)], flags=IR))
    lines = command("merge", *options, "a", "b", "-o", "all").err.splitlines()
    assert len(lines) <= 12 and "840 more" in lines[-1] and "850 in all" in lines[-1]


def test_a_failing_drop_in_names_every_bad_input():
    names = [write(f"{i}.profraw", "junk\0").name for i in range(30)]
    error = profdata("merge", *names, "-o", "all", status=1).err
    assert all(f" {name}:" in error for name in names)
    assert "20 more" in profdata("merge", "--failure-mode=warn", run_file("good", 1), *names,
                                 "-o", "all").err

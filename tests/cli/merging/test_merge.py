"""What a merge adds up, and what it refuses."""
import itertools
import os
import random
from pathlib import Path

import pytest

from harness import CORPUS, profdata, profkit, write
from instr_files import (BYTES, ENTRY_FIRST, IR, LOOP_ENTRIES, MAX, TEMPORAL, Function, content,
                         counts, raw, text)

RUN = CORPUS / "instr/clang22-ir.profraw"


def one(name, count=1, **options):
    return write(name, raw([Function("f", 1, [count])], **options))


def test_weights_from_options_and_lists():
    one("a", 1), one("b,c", 100), one("d/e", 10000)
    write("list", "\ufeff# runs\r\n\r\n  a \r\n2, a\r\nb,c\r\n3,b,c\r\n5,d")
    profkit("merge", "a", "-w", "4,a", "-f", "list", "-o", "out")
    assert counts("out") == {"f": [50408]}


def test_a_line_that_names_a_file_has_no_weight():
    one("d/e", 1), one("3,d/e", 100), one("d/f", 10000)
    write("list", "2,d/e\n2,d/e\n3,d/e\n3,d/f\n2,d/e\n")
    profkit("merge", "-f", "list", "-o", "out")
    assert counts("out") == {"f": [30106]}


@pytest.mark.parametrize("line", ["0,a", "-1,a", "x,a", "1.5,a"])
def test_a_bad_weight_names_its_line(line):
    one("a")
    assert "list: line 2" in profkit("merge", "-f", write("list", f"a\n{line}\n"), "-o", "out",
                                     status=1).err
    profkit("merge", "-w", line, "-o", "out", status=2)


def test_a_weight_reaches_values_that_are_new_to_a_site():
    write("a", text([Function("f", 1, [1], sites={1: [[(8, 1)]]})], ":ir"))
    write("b", text([Function("f", 1, [1], sites={1: [[(16, 1)]]})], ":ir"))
    profkit("merge", "a", "-w", "10,b", "-o", "out")
    assert content("out")["f", 1].sites == {1: [[("16", 10), ("8", 1)]]}


def test_pseudo_counts_are_not_weighted():
    write("hot", text([Function("f", 1, [MAX, 0])], ":ir"))
    write("warm", text([Function("f", 1, [MAX - 1, 0])], ":ir"))
    profkit("merge", "-w", "5,warm", "-o", "out")
    assert counts("out") == {"f": [MAX - 1, 0]}
    profkit("merge", "warm", "hot", "-o", "out")
    assert counts("out") == {"f": [MAX, 0]}


@pytest.mark.parametrize("command", [profkit, profdata])
@pytest.mark.parametrize("flags", [0, IR | ENTRY_FIRST, IR | LOOP_ENTRIES, IR | BYTES])
def test_other_kinds_of_counters_are_refused(command, flags):
    one("first", flags=IR), one("second", flags=flags)
    error = command("merge", "first", "second", "-o", "out", status=1).err
    assert "first" in error and "second" in error and not Path("out").exists()


def test_skipping_damage_does_not_skip_a_misfit():
    one("first", flags=IR), one("second")
    profkit("merge", "first", "second", "--skip-bad", "-o", "out", status=1)


@pytest.mark.parametrize("other", [
    Function("f", 1, [7, 7]), Function("f", 1, [7], b"\x01"), Function("f", 1, [MAX]),
    Function("f", 1, [7], sites={1: [[(8, 1)]]})], ids=["counters", "bitmap", "pseudo", "sites"])
def test_records_that_cannot_be_added_need_lossy(other):
    write("first", text([Function("f", 1, [5])])), write("second", text([other]))
    error = profkit("merge", "first", "second", "-o", "out", status=1).err
    assert "first" in error and "second" in error and "--lossy" in error
    assert "warning" in profkit("merge", "first", "second", "--lossy", "-o", "out").err
    assert counts("out") == {"f": [12] if other.counts == [7] else [5]}
    assert "cannot be added" in profdata("merge", "first", "second", "-o", "out").err


@pytest.mark.parametrize("order", itertools.permutations(["idle", "ran"]))
def test_a_placeholder_yields_to_real_counts(order):
    write("idle", text([Function("f", 0, [0])])), write("ran", text([Function("f", 0, [3, 4])]))
    profkit("merge", *order, "-o", "out")
    assert counts("out") == {"f": [3, 4]}


def test_a_damaged_file_contributes_nothing():
    write("runs/1.profraw", RUN.read_bytes())
    write("runs/2.profraw", RUN.read_bytes()[:-8])
    write("runs/3.profraw", RUN.read_bytes() + RUN.read_bytes()[:200])
    write("runs/4.profraw", b"")
    write("out", "old")
    error = profkit("merge", "runs", "-o", "out", status=1).err
    assert "runs/2.profraw: offset" in error and "truncated" in error and "--skip-bad" in error
    assert Path("out").read_text() == "old"
    assert "merged 1 input, skipped 3" in profkit("merge", "runs", "--skip-bad", "-o", "out").err
    assert content("out") == content(RUN)


def test_nothing_usable_is_an_error():
    write("runs/1.profraw", b""), write("runs/2.profraw", b"junk")
    assert "no profile" in profkit("merge", "runs", "--skip-bad", "-o", "out", status=1).err
    os.mkdir("empty")
    profkit("merge", "empty", "-o", "out", status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("command", [profkit, profdata])
def test_a_scan_skips_other_files(command):
    one("runs/deep/a", 5)
    write("runs/README.md", "# Runs\nKept for a week.\n"), write("runs/.keep", "")
    write("runs/.DS_Store", b"\0\0\0\1Bud1" + bytes(100)), write("runs/notes", "# none\n")
    os.symlink("..", "runs/deep/loop")
    error = command("merge", "runs", "-o", "runs/out.profdata").err
    assert counts("runs/out.profdata") == {"f": [5]}
    assert command is profdata or "README.md" in error


@pytest.mark.parametrize("name, data", [
    ("noext", RUN.read_bytes()[:5]), ("noext", b"X" + RUN.read_bytes()[1:]),
    ("noext", bytes(64) + RUN.read_bytes()[64:]), ("noext", b":ir\nf\n1\n2\n"),
    ("b.profraw", b"garbage \x00\x01")], ids=["cut", "magic", "zeroed", "text", "extension"])
def test_a_damaged_profile_is_never_taken_for_another_file(name, data):
    one("runs/a", flags=IR), write(f"runs/{name}", data)
    assert name in profkit("merge", "runs", "-o", "out", status=1).err


def test_the_output_may_be_an_input():
    profkit("merge", one("a", 2), "-o", "out")
    profkit("merge", "a", "out", "-o", "out")
    assert counts("out") == {"f": [4]}


def test_sparse_keeps_every_record_of_a_name_that_ran():
    write("in", text([Function("f", 1, [0]), Function("f", 2, [1]), Function("idle", 1, [0]),
                      Function("bits", 1, [0], b"\x01")]))
    profkit("merge", "in", "--sparse", "-o", "out")
    assert set(content("out")) == {("f", 1), ("f", 2), ("bits", 1)}


def test_function_filters():
    profkit("merge", RUN, "--function", "^(m|words)", "--function=collatz", "--no-function", "mix",
            "-o", "out")
    assert set(counts("out")) == {"main", "collatz", "words.c;add", "words.c;classify"}
    profkit("merge", RUN, "--function", "(", "-o", "out", status=2)
    assert "output is empty" in profkit("merge", RUN, "--function", "absent", "-o", "out").err


def test_a_full_reservoir_samples_all_runs():
    for i in range(300):
        write(f"runs/{i:03}", raw([Function(f"f{i}", 1, [1, 1])], flags=IR | TEMPORAL))
    out = profkit("merge", "runs", "--max-traces=30", "--to=text", "-o", "-").out
    kept = [int(line[1:-1]) for line in out.splitlines() if line.endswith(",")]
    assert len(set(kept)) == 30 and "Stream Size:\n300\n" in out
    assert all(4 <= sum(i // 100 == third for i in kept) <= 16 for third in range(3))


def random_runs(chooser, count):
    pool = [f"f{i}" for i in range(30)]
    binaries = [chooser.sample(pool, 12) for _ in range(5)]
    for i in range(count):
        names = chooser.choice(binaries)
        functions = [
            Function(name, len(name), [chooser.getrandbits(30) for _ in name], bytes([i % 256]),
                     {0: [[(t, chooser.randint(1, 3)) for t in chooser.sample(names, 3)]]})
            for name in names]
        data = raw(functions, flags=IR, base=4096 * (i + 9)) if i % 9 else text(functions, ":ir")
        yield write(f"runs/{i:04}", data)


def test_threads_and_the_plan_cache_leave_no_trace():
    chooser = random.Random(2)
    write("list", "".join(f"{chooser.choice([1, 1, 7, 2**33])},{path}\n"
                          for path in random_runs(chooser, 400)))
    results = [profkit("merge", "-f", "list", *options, "-o", "-")
               for options in (["-j1"], ["-j", "2"], ["-j=7"], ["--no-plan-cache"])]
    assert len({(result.stdout, result.stderr) for result in results}) == 1


def test_merging_parts_equals_one_flat_merge():
    paths = list(random_runs(random.Random(3), 60))
    for part in range(4):
        profkit("merge", *paths[part::4], "-o", f"part{part}")
    parts = profkit("merge", *(f"part{part}" for part in range(4)), "-o", "-").stdout
    assert parts == profkit("merge", "runs", "-o", "-").stdout


def test_plans_that_leave_the_cache_keep_their_sums():
    binaries = 1100
    for i in range(binaries):
        data = raw([Function(f"f{i}", 1, [1] * (i + 1))])
        write(f"runs/{i:04}a", data), write(f"runs/{i:04}b", data)
    profkit("merge", "runs", "runs", "-o", "out")
    assert counts("out") == {f"f{i}": [4] * (i + 1) for i in range(binaries)}


RANDOM_NAMES = [f"function_{random.Random(i).getrandbits(64):x}" for i in range(40)]


def test_names_that_only_skipped_programs_have_shown_before():
    """Those leave the names in the cache, which is gone before the result is written."""
    def program(counters):
        return raw([Function(name, 1, [3] * counters, sites={1: [[(8, 1)]]})
                    for name in RANDOM_NAMES], flags=IR)

    inputs = [write("a", program(1)[:-8]), write("b", program(2)[:-8]), write("c", program(3))]
    profkit("merge", "-j1", "--skip-bad", *inputs, "-o", "out", env={"MALLOC_PERTURB_": "65"})
    assert counts("out") == {name: [3, 3, 3] for name in RANDOM_NAMES}


@pytest.mark.parametrize("command", [["merge"], ["merge", "--no-plan-cache"], ["convert"]])
def test_runs_in_one_file_share_their_names(command):
    write("runs", raw([Function(name, 1, [3]) for name in RANDOM_NAMES]) * 4)
    environment = {"MALLOC_PERTURB_": "65"}
    profkit(*command, "runs", "-o", "out", env=environment)
    assert counts("out") == {name: [12] for name in RANDOM_NAMES}
    assert profkit("show", "runs", env=environment).out == profkit("show", "runs").out
    profkit("diff", "runs", "out", env=environment)


@pytest.mark.parametrize("weight", [1, 2**62])
def test_indexed_inputs_add_up_as_their_text_does(weight):
    """Indexed files take a shortcut, for idle functions and empty sites most of all."""
    chooser = random.Random(4)

    def function(number):
        ran = chooser.random() < 0.5
        sizes = chooser.sample(range(9), chooser.randint(0, 4) * ran)
        numbers = [0] * (number % 20) + [chooser.randint(1, 9) * ran]
        return Function(f"f{number}", 1, numbers,
                        sites={1: [[(size, 2) for size in sizes], []]} if number % 3 else {})

    for run in range(3):
        write("run", text([function(number) for number in range(600)], ":ir"))
        profkit("convert", "run", "-o", f"{run}.profdata")
        profkit("convert", f"{run}.profdata", "-o", f"{run}.proftext")

    def merged(extension, jobs):
        write("list", f"0.{extension}\n{weight},1.{extension}\n2.{extension}\n")
        return profkit("merge", "-f", "list", "-j", jobs, "--llvm=22", "-o", "-").stdout

    assert merged("profdata", 1) == merged("profdata", 3) == merged("proftext", 1)


@pytest.mark.parametrize("flags", [0, IR])
@pytest.mark.parametrize("size", [2, 9000])
def test_call_targets_get_their_names_under_either_instrumentation(flags, size):
    functions = [Function(f"f{i}", 1, [1]) for i in range(size)]
    functions.append(Function("caller", 1, [5], sites={0: [[("f1", 5)]]}))
    runs = [write(f"run{base}", raw(functions, flags=flags, base=base << 20)) for base in (1, 2, 3)]
    profkit("merge", *runs, "-o", "out")
    assert content("out")["caller", 1].sites == {0: [[("f1", 15)]]}


@pytest.mark.parametrize("first, later", [
    (2**63, 2**63), (2**64 - 3, 2**64 - 3), (2**64 - 3, 1), (1, 2**64 - 3), (2**63, 2**63 - 3),
    (2**63, 2**63 - 2), (2**62, 2**62)])
def test_an_overflow_in_a_later_indexed_input_is_reported(first, later):
    """The sums of the two last counts have nearly every bit set between them, and still fit."""
    for name, count in ("first", first), ("later", later):
        write("run", text([Function("main", 1, [1, count, 0, 2**62, 2**62 - 1])], ":ir"))
        profkit("convert", "run", "-o", name)
    said = profkit("merge", "first", "later", "-o", "out").err
    assert ("overflow" in said) == (first + later > 2**64 - 3)
    assert counts("out") == {"main": [2, min(first + later, 2**64 - 3), 0, 2**63, 2**63 - 2]}


def test_pipes_and_compression():
    indexed = profkit("convert", "-", "-o", "-", stdin=RUN.read_bytes()).stdout
    profkit("convert", "/dev/stdin", "-o", "out.proftext.zst", stdin=indexed)
    assert Path("out.proftext.zst").read_bytes()[:4] == b"\x28\xb5\x2f\xfd"
    assert content("out.proftext.zst") == content(RUN)


@pytest.mark.parametrize("arguments", [
    ["merge"], ["merge", "in"], ["convert", "in", "in", "-o", "out"], ["frobnicate"], [],
    ["convert", "in", "-o"], ["convert", "in", "-o", "out", "--to", "nothing"],
    ["merge", "in", "-o", "out", "--spars"], ["merge", "in", "-o", "out", "-j", "many"]])
def test_wrong_usage_exits_2(arguments):
    one("in")
    assert profkit(*arguments, status=2).err


def test_a_tilde_after_a_weight_is_the_home_directory():
    one("home/a")
    profkit("merge", "-w", "2,~/a", "-f", write("list", "3,~/a\n~/a\n"), "-o", "out",
            env={"HOME": str(Path("home").resolve())})
    assert counts("out") == {"f": [6]}


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_indexed_file_that_repeats_a_name(threads):
    functions = [Function(f"function{i:06}", 1, [i, 1]) for i in range(20_000)]
    profkit("convert", write("in.proftext", text(functions, ":ir")), "-o", "in.profdata")
    stored = Path("in.profdata").read_bytes()
    assert len(stored) > 1 << 20
    write("in.profdata", stored.replace(b"function000007", b"function000005"))
    profkit("merge", "-j", threads, "in.profdata", "-o", "out.profdata")
    expected = {function.name: function.counts for function in functions}
    del expected["function000007"]
    assert counts("out.profdata") == {**expected, "function000005": [12, 2]}

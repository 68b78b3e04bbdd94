"""Merges lose no counts without a word, and add none that do not belong."""
import random
import struct
from pathlib import Path

import pytest

from harness import profdata, profkit, write
from instr_files import IR, Function, content, counts, raw, text

WILD = 0xbc00000000001234


def with_site(name, values, kind=0):
    return write(name, text([Function("main", 5, [9], sites={kind: [values]})], ":ir"))


def site_of(path, kind=0):
    return dict(content(path)["main", 5].sites[kind][0])


@pytest.mark.parametrize("command", [profkit, profdata])
@pytest.mark.parametrize("place", [0, 2, 30])
def test_a_value_that_is_cold_in_each_run_can_be_the_hottest(command, place):
    inputs = [with_site("cold", [("hottest", 5)])] * 30
    inputs.insert(place, with_site("full", [(f"t{i}", 10) for i in range(255)]))
    profkit("merge", *inputs, "-o", "names.proftext")
    command("merge", *inputs, "-o", "out")
    assert site_of("names.proftext")["hottest"] == 150
    values = content("out")["main", 5].sites[0][0]
    assert len(values) == 255 and max(count for _, count in values) == 150


@pytest.mark.parametrize("seed", range(3))
def test_a_site_keeps_the_hottest_of_the_exact_sum_in_any_order(seed):
    chooser, total, inputs = random.Random(seed), {}, []
    for run in range(12):
        values = [(size, chooser.randint(1, 9)) for size in chooser.sample(range(900), 200)]
        for size, count in values:
            total[size] = total.get(size, 0) + count
        function = Function("main", 5, [9], sites={1: [values]})
        inputs.append(write(f"{run}", raw([function], flags=IR) if run % 2
                            else text([function], ":ir")))
    hottest = sorted(total.items(), key=lambda pair: (-pair[1], pair[0]))[:255]
    for jobs in 1, 3:
        chooser.shuffle(inputs)
        profkit("merge", "-j", jobs, *inputs, "-o", "out")
        assert site_of("out", 1) == {str(size): count for size, count in hottest}


def test_an_endless_site_is_cut_early_with_a_warning():
    inputs = [with_site(f"{run}", [(0, 2), *((run * 9000 + i, 3) for i in range(1, 9000))], 1)
              for run in range(9)]
    assert "before the last input" in profkit("merge", *inputs, "-o", "out").err
    assert site_of("out", 1)["0"] == 18


def damaged_run(name="bad"):
    return write(name, raw([Function("wild", 1, [1, WILD], sites={1: [[(8, 1)]]}),
                            Function("sound", 1, [5, 6])], flags=IR))


@pytest.mark.parametrize("command, option", [
    (profkit, "--skip-bad"), (profdata, "--failure-mode=warn"), (profdata, "--failure-mode=all")])
def test_an_implausible_counter_costs_its_record(command, option):
    advice = "leave those functions out"
    assert advice in profkit("merge", damaged_run(), "-o", "out", status=1).err
    command("merge", "bad", "-o", "out", status=1)
    assert not Path("out").exists()
    warning = command("merge", option, "bad", "-o", "out").err
    assert "wild" in warning and advice not in warning
    assert counts("out") == {"sound": [5, 6]}
    write("good", Path("bad").read_bytes().replace(struct.pack("<Q", WILD), struct.pack("<Q", 2)))
    command("merge", option, "good", "bad", "good", "-o", "out")
    assert counts("out") == {"wild": [2, 4], "sound": [15, 18]}
    assert content("out")["wild", 1].sites == {1: [[("8", 2)]]}


@pytest.mark.parametrize("command, option", [
    (profkit, "--skip-bad"), (profdata, "--failure-mode=warn"), (profdata, "--failure-mode=all")])
@pytest.mark.parametrize("inputs", [["wild"], ["cut"], ["cut", "empty"], ["cut", "no-records"]])
def test_a_merge_with_nothing_left_fails(command, option, inputs):
    whole = raw([Function("f", 1, [WILD])])
    write("wild", whole), write("cut", whole[:-9]), write("empty", ""), write("no-records", raw([]))
    assert "no profile can be merged" in command("merge", option, *inputs, "-o", "out",
                                                 status=1).err
    assert not Path("out").exists()


def test_a_run_with_no_sound_record_is_skipped_without_advice_to_skip_it():
    write("wild", raw([Function("f", 1, [WILD])])), write("good", raw([Function("f", 1, [3])]))
    warning = profkit("merge", "--skip-bad", "wild", "good", "-o", "out").err
    assert "skipped wild" in warning and "--skip-bad" not in warning
    assert counts("out") == {"f": [3]}


def samples_for(name, *options):
    profkit("convert", write("s.txt", "main:10:1\n 1: 10\n"), *options, "-o", name)
    return name


@pytest.mark.parametrize("form", ["sample-ext", "sample-binary"])
def test_samples_for_gcc_and_for_clang_do_not_mix(form):
    gcc, clang = samples_for("gcc.afdo", "--gcc=12"), samples_for("clang", "--to", form)
    for inputs in [gcc, clang], [clang, gcc]:
        error = profkit("merge", *inputs, "-o", "out", status=1).err
        assert "gcc.afdo are for GCC" in error and "for clang" in error
        assert "for GCC" in profkit("merge", *inputs, "--lossy", "-o", "out").err
        assert "for GCC" in profdata("merge", "--sample", *inputs, "-o", "out").err
        assert not profkit("merge", inputs[0], inputs[0], "-o", "out").err


def test_sample_text_may_be_for_either_compiler():
    gcc = samples_for("gcc.afdo", "--gcc=12")
    assert "may be for clang" in profkit("merge", gcc, "s.txt", "-o", "out").err


def sample_run(i, checksum=""):
    return f"main:900:1\n 1: 500 t{i}:5 common:1\n 2: i{i % 150}:100\n  1: 100\n{checksum}"


def test_small_additions_to_a_large_record_all_arrive():
    runs = [sample_run(i) for i in range(400)]
    for i, run in enumerate(runs):
        write(f"runs/{i:03}", run)
    options = "--to", "sample-text", "-o", "-"
    joined = write("joined", "".join(runs) + runs[0] * 3)
    assert (profkit("merge", "runs", "-w", "3,runs/000", *options).out
            == profkit("convert", joined, *options).out)


def test_a_late_checksum_conflict_names_its_file():
    for i in range(300):
        write(f"runs/{i:03}", sample_run(i, f" !CFGChecksum: {2 if i == 290 else 1}\n"))
    assert "runs/290" in profkit("merge", "runs", "-o", "out", status=1).err


def test_block_functions_find_their_partners_among_many_inputs():
    for i in range(30):
        write(f"runs/{i:02}.csv", f"own{i},0,2.0\nf,0,2.0\nf,1,3.0\nf,0,4.0\nown{i // 2},0,5.0\n")
    lines = profkit("merge", "runs", "--to=csv", "-o", "-").out.splitlines()
    assert [line for line in lines if line.startswith("f,")] == ["f,0,60.0", "f,1,90.0",
                                                                 "f,0,120.0"]
    assert "own7,0,12.0" in lines and "own29,0,2.0" in lines

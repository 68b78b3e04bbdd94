"""Where profkit-profdata departs from llvm-profdata on purpose, as docs/compatibility.md lists."""
import os
import pty
import subprocess
from pathlib import Path


from dropin import record
from harness import CORPUS, PROFDATA, profdata, profkit, write

INSTR = CORPUS / "instr"
IR = INSTR / "clang22-ir.profraw"
SAMPLES = CORPUS / "sample/nested.proftext"


def merged(*arguments, **options):
    return profdata("merge", "--text", *arguments, **options).out


def version_written(path, *options, **environment):
    profdata("merge", path, *options, "-o", "out", env=environment)
    return int(profdata("show", "--profile-version", "out").out.split()[-1])


def on_a_terminal(*arguments):
    """The status, and what reached the terminal."""
    ours, theirs = pty.openpty()
    status = subprocess.run([PROFDATA, *arguments], stdout=theirs, stderr=theirs).returncode
    os.close(theirs)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    return status, shown


def test_the_version_suits_the_producer_or_the_stated_release():
    assert version_written(INSTR / "clang14-ir.profraw") == 7
    assert version_written(IR, PROFKIT_LLVM="22") == 13
    assert version_written(IR, "--llvm=19") == 12


def test_front_end_hashes_keep_their_generation():
    assert version_written(INSTR / "clang19-frontend.profraw", "--llvm=22") == 12


def test_the_written_summary_counts_every_front_end_record():
    write("in", record("f", 7, function_hash=2 ** 60))
    profdata("merge", "in", "-o", "out", "--llvm=22")
    first_summary_field = 72 + 16
    assert Path("out").read_bytes()[first_summary_field] == 1


def test_the_content_decides_the_kind():
    assert profdata("show", SAMPLES).out == profdata("show", "--sample", SAMPLES).out
    assert "100.000%" in profdata("overlap", SAMPLES, SAMPLES).out
    assert "cannot compare" in profdata("overlap", SAMPLES, IR, status=1).err


def test_every_raw_version_and_continuous_mode_are_read():
    for name in ("clang14-ir.profraw", "clang22-continuous.profraw"):
        assert "  main:" in profdata("show", "--all-functions", INSTR / name).out


def test_a_damaged_file_contributes_nothing():
    write("good", record("f", 1))
    write("cut", record("f", 5) + "g\n1\n2\n1\n")
    assert merged("--failure-mode=all", "good", "cut") == merged("good")
    assert profdata("show", "--all-functions", "cut", status=1).out == ""


def test_a_missing_input_can_be_skipped():
    assert merged("--failure-mode=all", IR, "absent") == merged(IR)


def test_samples_fail_when_all_inputs_do():
    profdata("merge", "--sample", "--failure-mode=all", IR, "-o", "out", status=1)


def test_an_empty_input_draws_a_warning():
    result = profdata("merge", "--sample", "--text", write("empty", ""), SAMPLES)
    assert result.err.startswith("warning: empty: ") and result.out == merged(SAMPLES)


def test_a_listed_path_may_hold_a_comma():
    write("a,b", record("f", 1))
    assert merged("-f", write("list", "a,b\n")) == merged("a,b")


def test_directories_are_sorted_and_sifted():
    write("runs/b", record("f", 1))
    write("runs/a", record("f", 2, 2))
    write("runs/notes.md", "Runs of last night, on the old machine.\n")
    profdata("merge", "runs", "-o", "runs/out.profdata")
    assert merged("runs/out.profdata") == merged("runs/a")


def test_pipes():
    indexed = profdata("merge", "-", stdin=IR.read_bytes()).stdout
    assert merged("-", stdin=indexed) == merged(IR)
    assert "Total functions" in profdata("show", "-", stdin=indexed).out


def test_counters_of_different_meaning_are_refused():
    assert "Merge IR generated" in profdata("merge", IR, INSTR / "clang22-frontend.profraw", "-o",
                                            "out", status=1).err
    write("first", ":ir\n:entry_first\n" + record("f", 1))
    assert "entry-first" in profdata("merge", IR, "first", "-o", "out", status=1).err


def test_a_record_of_zeros_gives_way():
    write("zeros", record("f", 0))
    write("ran", record("f", 3, 4))
    assert merged("zeros", "ran") == merged("ran")


def test_a_weight_applies_to_new_values_and_spares_pseudo_counts():
    write("a", record("f", 1) + "1\n1\n1\n1\n8:1\n")
    write("b", record("f", 1) + "1\n1\n1\n1\n16:5\n" + record("hot", 2 ** 64 - 1))
    result = merged("a", "--weighted-input=10,b")
    assert "16:50\n" in result and str(2 ** 64 - 1) in result


def test_the_largest_hashes_are_kept():
    assert str(2 ** 64 - 1) in merged(write("in", record("f", 1, function_hash=2 ** 64 - 1)))


def test_a_full_reservoir_goes_on_sampling():
    runs = [f"--weighted-input={weight},{INSTR / 'clang22-temporal.profraw'}"
            for weight in range(1, 41)]
    profdata("merge", *runs, "--temporal-profile-trace-reservoir-size=2", "-o", "out")
    shown = profdata("show", "--temporal-profile-traces", "out").out
    assert "samples=2 seen=40" in shown and not ("weight=1 " in shown and "weight=2 " in shown)


def test_supplement_matches_md5_names_and_older_statics():
    write("counters", ":ir\n" + record("a.c:f", 0, 0) + record("main", 900, 5))
    profdata("merge", "--use-md5", write("text", "f:5000:10\n 1: 5000\n"), "-o", "md5")
    assert str(2 ** 64 - 1) in merged("counters", "--supplement-instr-with-sample=md5",
                                      "--suppl-min-size-threshold=0")


def test_supplement_leaves_statics_that_share_a_name():
    write("counters", ":ir\n" + record("a.c;f", 0) + record("b.c;f", 0))
    result = profdata("merge", "--text", "counters", "--suppl-min-size-threshold=0",
                      "--supplement-instr-with-sample", write("samples", "f:50:1\n 1: 50\n"))
    assert "Static function f has multiple promoted names" in result.err
    assert result.out == merged("counters")


def test_overlap_takes_context_sensitive_records_or_the_others():
    write("both", ":csir\n" + record("f", 10) + record("f", 30, function_hash=2 ** 60))
    for options, total in (([], 10), (["--cs"], 30)):
        shown = profdata("overlap", "both", "both", *options).out
        assert "overlap: 100.000%" in shown and f"test count sum: {total}\n" in shown


def test_overlap_sums_neither_wrap_nor_hold_pseudo_counts():
    write("in", record("f", 2 ** 63, 2 ** 63) + record("hot", 2 ** 64 - 1))
    shown = profdata("overlap", "in", "in").out
    assert "overlap: 100.000%" in shown and f"base count sum: {2 ** 64}\n" in shown
    write("samples", f"f:{2 ** 63}:0\n 1: 1\ng:{2 ** 63}:0\n 1: 1\n")
    assert f"out of {2 ** 64 - 1} profile" in profdata("show", "--hot-func-list", "samples").out


def test_overlap_says_why_it_lists_nothing():
    result = profdata("overlap", write("zeros", record("f", 0)), IR)
    assert result.out == "" and "Sum of edge counts for profile zeros is 0." in result.err


def test_overlap_matches_md5_names_with_plain_ones():
    md5 = CORPUS / "sample/nested-md5.afdo"
    for pair in ((SAMPLES, md5), (md5, SAMPLES)):
        assert "sample overlap: 100.000%" in profdata("overlap", *pair).out


def test_equally_hot_contexts_keep_the_order_of_the_file():
    keys = [f"main:{line} @ f" for line in (3, 1, 2)]
    write("in", "".join(f"[{key}]:5:0\n 1: 5\n" for key in keys))
    shown = profdata("show", "--hot-func-list", "--profile-summary-hot-count=1", "in").out
    assert [row[58:] for row in shown.splitlines()[-3:]] == keys


def test_the_hottest_of_several_runs_in_one_file_have_their_names():
    write("twice", IR.read_bytes() * 2)
    assert profdata("show", "--topn=99", "twice").out.count("  main, max count") == 2


def test_a_bitmap_stays_with_its_record():
    write("in", record("f", 1) + "$1\n3\n" + record("g", 1))
    assert profdata("show", "--text", "--all-functions", "in").out.count("$1") == 1


def test_listings_that_crash_llvm_profdata():
    assert profdata("show", "--show-prof-sym-list", SAMPLES).out.endswith("list ========\n")
    assert "not heap" in profdata("show", "--memory", INSTR / "clang22-ir.profdata", status=1).err
    assert "maximum cutoff" in profdata("show", IR, "--hot-func-list",
                                        "--detailed-summary-cutoffs=5", status=1).err


def test_a_listing_never_replaces_its_input():
    before = write("in", record("f", 1)).read_bytes()
    profdata("show", "in", "-o", "./in", status=1)
    profdata("overlap", IR, "in", "-o", "in", status=1)
    assert Path("in").read_bytes() == before


def test_a_terminal_obeys_no_name_and_gets_no_binary():
    write("in", "f\x1b[2J:5:0\n 1: 5\n")
    status, shown = on_a_terminal("show", "in")
    assert status == 0 and b"Function: f\\x1b[2J: 5" in shown and b"\x1b" not in shown
    assert "\x1b" in profdata("show", "in").out
    status, shown = on_a_terminal("merge", IR)
    assert status == 1 and b"cannot write a non-text format profile to the terminal" in shown


def test_the_native_command_line_reaches_the_same():
    long_run = INSTR / "clang22-ir-long.profraw"
    options = ["--all-functions", "--counts", IR]
    assert profkit("list", *options).out == profdata("show", *options).out
    assert profkit("overlap", IR, long_run).out == profdata("overlap", IR, long_run).out
    assert profkit("merge", "--list-inputs", "-w", f"2,{IR}").out == f"2,{IR}\n"
    write("counters", ":ir\n" + record("f", 1, 2) + record("main", 900, 500))
    write("samples", "f:5000:10\n 1: 5000\n")
    result = profkit("convert", "counters", "--supplement=samples", "--supplement-min-counters=2",
                     "--supplement-cold-count=2", "--supplement-zero-share=0.5", "--to=text", "-o-")
    assert "Values:\n750\n1500\n" in result.out

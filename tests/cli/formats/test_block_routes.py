"""Translations to and from block profiles, on corpus files whose answers are known."""
import shutil

import pytest

from block_tools import BLOCK, by_name, entry_counts, first_rows, refusal, rows, to_csv
from harness import profkit, write

CALLS = {"main": 1, "walk": 7, "classify": 560, "never": 0}
COUNTERS, DUMP = BLOCK / "demo22.proftext", BLOCK / "demo22.cfg.txt"


def test_a_graph_solves_every_block():
    table = to_csv(BLOCK / "demo22.profdata", "--graph", DUMP)
    assert first_rows(table) == CALLS
    assert rows(table)["classify"] == {0: 560, 1: 280, 2: 70, 3: 147, 4: 63, 5: 28, 6: 42, 7: 560}
    assert entry_counts(write("blocks.csv", table)) == CALLS


def test_functions_that_do_not_return():
    result = profkit("convert", BLOCK / "odd22.proftext", "--graph", BLOCK / "odd22.cfg.txt",
                     "--to", "csv", "-o", "-")
    assert first_rows(result.out) == {"main": 1, "outer": 1, "spin": 1, "quit": 10,
                                      "thrower": 100, "passer": 100, "catcher": 125}
    assert "less than 0" not in result.err


def test_a_negative_edge_is_kept_and_reported():
    write("raced.proftext", COUNTERS.read_text().replace("\n77\n", "\n150\n"))
    assert [(edge["count"], edge["deficit"]) for edge in
            by_name("raced.proftext", "--graph", DUMP)["classify"]["edges"]][0] == (0, 3)
    assert "less than 0" in profkit("convert", "raced.proftext", "--graph", DUMP, "-o", "a.csv").err


def test_a_dump_as_people_keep_it():
    text = DUMP.read_text()
    noisy = "\ufeffa.c:1:1: warning: unused\n" + text.replace("\n", " \r\n\r\n") + text.rstrip()
    write("dump.txt", noisy)
    assert to_csv(COUNTERS, "--graph", "dump.txt") == to_csv(COUNTERS, "--graph", DUMP)


@pytest.mark.parametrize("change, cause", [
    (lambda text: "", "holds no graph"),
    (lambda text: text[:text.rindex("  Edge")], "truncated"),
    (lambda text: text.replace("  Edge 3: 0-->1 ", "  Edge 4: 0-->1 "), "mix their output"),
    (lambda text: text.replace("Hash: 5", "Hash: 6"), "no graph of this name and hash for 1 of 4"),
    (lambda text: text.replace("1-->2     W=5629", "1-->2 *   W=5629"), "its graph needs 4"),
    (lambda text: text.replace("3-->2 *", "3-->2  "), "undetermined")])
def test_a_dump_that_does_not_fit(change, cause):
    assert cause in refusal(COUNTERS, "--graph", write("dump.txt", change(DUMP.read_text())))


def test_lossy_leaves_out_functions_without_a_graph():
    write("dump.txt", DUMP.read_text().replace("Hash: 5", "Hash: 6"))
    assert set(rows(to_csv(COUNTERS, "--graph", "dump.txt", "--lossy"))) == set(CALLS) - {"walk"}


def test_probe_profile():
    probe = profkit("convert", COUNTERS, "--probe", "--to", "text", "-o", "-").out
    assert "784007059655560962\n# Num Counters:\n2\n# Counter Values:\n1000\n1001\n" in probe


def test_entry_counts_where_they_are_known():
    assert to_csv(write("fe.proftext", "f\n1\n2\n9\n4\n\ng\n2\n1\n0\n")) == "f,0,9.0\ng,0,0.0\n"
    assert to_csv(write("a.prof", "f:100:7\n 1: 100\n")) == "f,0,7.0\n"
    assert to_csv(write("cs.prof", "[a:1 @ f]:9:2\n 1: 9\n[b:1 @ f]:9:3\n 1: 9\n")) == "f,0,5.0\n"
    assert "--graph" in refusal(COUNTERS)
    write("bytes.proftext", ":ir\n:single_byte_coverage\nf\n1\n1\n1\n")
    assert "not how often" in refusal("bytes.proftext")
    assert "front end" in refusal("fe.proftext", "--graph", DUMP)


@pytest.mark.parametrize("producer", ["gcc12", "clang14", "clang22"])
def test_gcda(producer):
    path = BLOCK / f"{producer}.gcda"
    assert first_rows(to_csv(path)) == {**CALLS, "weight": 210}
    assert "--lossy" in refusal(path, to="sample-text")
    samples = profkit("convert", path, "--lossy", "--to", "sample-text", "-o", "-").out
    lines = samples[samples.index("weight:"):].splitlines()
    assert lines[0].endswith(":210") and lines[1:5] == [" 0: 210", " 1: 210", " 2: 77", " 3: 133"]


def test_gcda_needs_its_own_gcno():
    shutil.copy(BLOCK / "gcc12.gcda", "app.gcda")
    assert "without app.gcno" in refusal("app.gcda")
    assert "does not belong" in refusal("app.gcda", "--gcno", BLOCK / "clang22.gcno")
    assert to_csv("app.gcda", "--gcno", BLOCK / "gcc12.gcno") == to_csv(BLOCK / "gcc12.gcda")
    assert "in its .gcda" in refusal(BLOCK / "gcc12.gcno")


@pytest.mark.parametrize("source, to, advice", [
    (BLOCK / "demo17.csv", "indexed", "-fprofile-generate"),
    (BLOCK / "demo17.csv", "sample-text", "--coverage"),
    (BLOCK / "gcc12.gcda", "text", "another graph"),
    (BLOCK / "gcc12.gcda", "propeller", "machine blocks"),
    (COUNTERS, "sample-text", "--coverage")])
def test_impossible_translations_say_what_would_work(source, to, advice):
    assert advice in refusal(source, to=to)


@pytest.mark.parametrize("source", [
    ["demo17.csv"], ["demo17.csv", "--binary", "map17-v2.o"], ["map14-v0.o"], ["map22-v5-full.o"],
    ["gcc12.gcda"], ["loop-optimal.llvmprof", "--module", "loop.ll"],
    ["odd22.proftext", "--graph", "odd22.cfg.txt"]], ids=" ".join)
def test_yaml_keeps_what_a_csv_cannot(source):
    path, *companion = [word if word.startswith("--") else BLOCK / word for word in source]
    profkit("convert", path, *companion, "-o", "blocks.yaml")
    assert by_name("blocks.yaml") == by_name(path, *companion)


def test_slots_meet_their_module_after_yaml():
    path, module = BLOCK / "loop-edges.llvmprof", BLOCK / "loop.ll"
    profkit("convert", path, "-o", "slots.yaml")
    assert to_csv("slots.yaml", "--module", module) == to_csv(path, "--module", module)


def test_scale_overrides_the_guess_when_the_output_is_no_csv():
    profkit("convert", write("once.csv", "f,0,1\nf,1,8\n"), "--scale", "absolute", "-o", "f.yaml")
    assert entry_counts("f.yaml") == {"f": 1}
    profkit("merge", "once.csv", "once.csv", "--scale", "absolute", "-o", "f.yaml")
    assert entry_counts("f.yaml") == {"f": 2}
    profkit("convert", BLOCK / "map22-v5-split.elf", "--scale", "absolute", "-o", "f.yaml",
            status=2)


def test_a_directory_of_gcda_files_merges_without_its_gcno_files():
    for copy in ("one", "two"):
        for extension in ("gcda", "gcno"):
            write(f"build/{copy}.{extension}", (BLOCK / f"gcc12.{extension}").read_bytes())
    assert first_rows(to_csv("build", command="merge"))["classify"] == 2 * CALLS["classify"]


def test_a_function_of_another_build_is_kept_apart_with_a_warning():
    def merge(*names):
        return profkit("merge", *(BLOCK / f"{name}.gcda" for name in names), "--to=csv")

    mixed = merge("clang14", "clang22")
    assert mixed.out.count("main,0,1.0") == 2 and "another graph" in mixed.err
    assert "another graph" not in merge("clang14", "clang14").err


def test_heap_data_is_not_lost_on_the_way_to_blocks():
    profkit("merge", BLOCK.parent / "instr/clang22-frontend.profraw",
            BLOCK.parent / "heap/llvm22-v4.profdata", "-o", "both.profdata")
    assert "heap data" in refusal("both.profdata")
    assert first_rows(to_csv("both.profdata", "--lossy"))["main"] == 1


def test_a_binary_is_joined_to_any_profile_of_machine_blocks():
    dump, binary = BLOCK / "demo17.csv", ["--binary", BLOCK / "map17-v2.o"]
    profkit("convert", dump, "-o", "dump.yaml")
    direct, indirect = (profkit("convert", source, *binary, "--to", "yaml", "-o", "-").out
                        for source in (dump, "dump.yaml"))
    assert direct == indirect and "address: 0x" in direct
    assert "gcov blocks" in refusal(BLOCK / "gcc12.gcda", *binary)


def test_text_goes_to_standard_output_unless_a_file_is_named():
    program, counters = BLOCK / "map22-v5-split.elf", BLOCK / "demo22.profdata"
    assert profkit("convert", program, "--to", "csv").out == to_csv(program)
    graph = ["--graph", BLOCK / "demo22.cfg.txt"]
    assert profkit("convert", counters, *graph).out == to_csv(counters, *graph)
    joined = profkit("convert", BLOCK / "demo17.csv", "--binary", BLOCK / "map17-v2.o").out
    assert "address: 0x" in joined
    profkit("convert", counters, "--to", "indexed", status=2)

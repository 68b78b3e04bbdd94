"""Graph files, IR dumps and the rebase command, on stored files and without a compiler."""
import json
import struct
import zlib
from pathlib import Path

import pytest

from block_tools import first_rows, to_csv
from graph_builds import records
from harness import CORPUS, profkit, run, tool, write
from instr_files import counts

GRAPH = CORPUS / "graph"
OLD, NEW = GRAPH / "v1-old.graph", GRAPH / "v1-new-plain.graph"
PROFILE, DUMP = GRAPH / "old.proftext", (GRAPH / "old.ll").read_text()
DUMP_OF_16 = DUMP.replace("72057594037927946", "72057594037927944")


def rebase(*options, profile=PROFILE, old=OLD, new=NEW, **checks):
    return profkit("rebase", profile, "--from", old, "--onto", new, "-o", "out.profdata", *options,
                   **checks)


def graph_of(dump, **checks):
    return profkit("graph", write("dump.ll", dump), "-o", "-", **checks)


def test_stored_files_of_version_1_keep_opening():
    assert first_rows(to_csv(PROFILE, "--graph", OLD)) == {
        "note": 20, "usual": 30, "rare": 10, "classify": 100, "main": 1}
    rebase()
    assert records("out.profdata") == records(GRAPH / "new.proftext")


def test_fingerprints_are_those_of_the_stored_file():
    """Old files are matched with new ones, so the hashes can change only with the version."""
    packed = profkit("graph", GRAPH / "new.ll", "-o", "-").stdout
    assert run(tool("zstd"), "-d", stdin=packed).stdout == NEW.read_bytes()
    profkit("graph", NEW, "-o", "copy.graph.zst")
    assert profkit("graph", "copy.graph.zst", "-o", "-").stdout == packed


def test_blocks_get_their_source_lines():
    tree = json.loads(profkit("convert", PROFILE, "--graph", OLD, "--to", "json").out)
    classify = next(entry for entry in tree["blocks"]["functions"] if entry["name"] == "classify")
    assert (classify["file"], classify["line"]) == ("app.c", 9)
    assert {line["line"] for line in classify["lines"]} == {10, 11, 13, 14, 16}


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text,
    lambda text: text.rstrip(), lambda text: text.replace("\n", " \t\n"),
    lambda text: f"app.c:1:1: warning: unused\n    1 | int x;\n{text}1 warning generated.\n",
    lambda text: text + text,
    lambda text: text + text.replace("After PGOInstrumentationGen", "Before InstrProfiling")
    .replace("i32 1, i32 0)", "i32 1, i32 5)")])
def test_dumps_as_they_get_saved(change):
    assert graph_of(change(DUMP)).stdout == graph_of(DUMP).stdout


@pytest.mark.parametrize("dump, cause", [
    ("", "holds no graph"), ((CORPUS / "block/demo22.cfg.txt").read_text(), "holds no graph"),
    (DUMP.encode("utf-16"), "UTF-16"),
    (DUMP[:DUMP.index("  switch")], "truncated in the function"),
    (DUMP[:DUMP.index("define internal")], "truncated before the end"),
    (DUMP.replace("  switch", "[2/9] Building b.o\n  switch"), "mix their output"),
    (DUMP.replace("__llvm_profile_raw_version", "other"), "no IR-level instrumentation"),
    (DUMP.replace("i32 1, i32 0)", "i32 1, i32 5)", 1), "right after instrumentation"),
    (DUMP + DUMP_OF_16, "another generation"),
], ids=range(9))
def test_bad_dumps(dump, cause):
    assert cause in graph_of(dump, status=1).err


def test_damaged_graph_files():
    plain, packed = NEW.read_bytes(), OLD.read_bytes()
    newer = plain[:8] + struct.pack("<I", 2) + plain[12:-4]
    for content, cause in [(plain[:200] + b"\xff" + plain[201:], "checksum"),
                           (plain[:-9], "checksum"), (plain[:10], "truncated"),
                           (packed[:-9], "truncated"),
                           (newer + struct.pack("<I", zlib.crc32(newer)), "version 2")]:
        assert cause in rebase(new=write("bad.graph", content), status=1).err
    assert "holds no graph" in rebase(new=CORPUS / "block/demo22.profdata", status=1).err
    assert "is a graph file" in rebase(profile=OLD, status=1).err
    assert not Path("out.profdata").exists()


def test_the_report_and_the_gate():
    report = json.loads(rebase("--format", "json").out)
    weights = {key: report[key]["weight"] for key in ("exact", "matched", "guessed", "dropped")}
    old = {name: sum(counters) for name, counters in counts(PROFILE).items()}
    changed = old["app.c;classify"]
    assert weights == {"exact": sum(old.values()) - changed, "matched": changed, "guessed": 100,
                       "dropped": 0}
    share = sum(old.values()) / (sum(old.values()) + 100)
    assert report["matched_share"] == pytest.approx(share)
    assert [entry["name"] for entry in report["retrain"]][0] == "added"
    text = rebase("--min-matched", int(100 * share)).out
    assert text.startswith(f"{share:.2%} of the weight") and "added" in text
    assert "below the minimum" in rebase("--min-matched", f"{100 * share + 0.1}%", status=1).err
    assert "write 90" in rebase("--min-matched", "0.9", status=2).err
    rebase(new=OLD, *["--min-matched", "100"])


def test_the_profile_of_another_build_is_refused():
    refusal = rebase(profile=GRAPH / "new.proftext", status=1).err
    assert "does not belong" in refusal
    assert "does not belong" in rebase(profile=CORPUS / "block/demo22.proftext", status=1).err
    assert "front end" in rebase(profile=CORPUS / "instr/clang22-mcdc.profraw", status=1).err
    assert "no instrumentation" in rebase(profile=CORPUS / "sample/nested.proftext", status=1).err
    entry_first = PROFILE.read_text().replace(":ir\n", ":ir\n:entry_first\n")
    assert "entries have counters" in rebase(profile=write("first", entry_first), status=1).err
    assert not Path("out.profdata").exists()


def test_one_function_that_disagrees_is_dropped_only_when_asked():
    other = write("other", PROFILE.read_text().replace("rare\n# Func Hash:\n7", "rare\n6"))
    assert "app.c;rare" in rebase(profile=other, status=1).err
    result = rebase("--lossy", "--format", "json", profile=other, new=OLD)
    assert "warning" in result.err and json.loads(result.out)["dropped"]["weight"] == 10
    assert "app.c;rare" not in counts("out.profdata")


def test_graphs_of_another_llvm_generation_solve_nothing():
    write("16.ll", DUMP_OF_16)
    for command in ["convert", "--to", "csv"], ["validate"]:
        assert "LLVM 17 or older" in profkit(*command, PROFILE, "--graph", "16.ll", status=1).err


def test_records_without_a_graph_stay_while_the_compiler_reads_them_alike():
    wider = write("wider", PROFILE.read_text() + "library\n77\n2\n5\n6\n\nadded\n78\n1\n4\n")
    assert json.loads(rebase("--format", "json", profile=wider).out)["undescribed"]["weight"] == 11
    assert counts("out.profdata")["library"] == [5, 6]
    assert "\n78\n" not in profkit("convert", "out.profdata", "--to", "text").out
    rebase(profile=wider, new=write("16.ll", DUMP_OF_16))
    assert "library" not in counts("out.profdata")


def test_graphs_from_another_directory_find_their_static_functions():
    rebase(profile=write("moved", PROFILE.read_text().replace("app.c;", "/ci/app.c;")))
    assert records("out.profdata") == records(GRAPH / "new.proftext")


def test_huge_counts_keep_their_proportions():
    profkit("merge", f"--weighted-input={1 << 56},{PROFILE}", "-o", "huge.profdata")
    rebase(profile="huge.profdata")
    for name, fresh in counts(GRAPH / "new.proftext").items():
        assert counts("out.profdata")[name] == pytest.approx([count << 56 for count in fresh],
                                                             abs=1 << 20)


def test_no_input_is_replaced():
    write("out.profdata", PROFILE.read_bytes())
    rebase(profile="out.profdata", status=2)
    assert Path("out.profdata").read_bytes() == PROFILE.read_bytes()
    rebase("--report", "./out.profdata", status=1)
    assert "added" in counts("out.profdata")
    profkit("graph", write("a.ll", DUMP), "-o", "a.ll", status=2)
    profkit("graph", "-p", write("compile_commands.json", "[]").parent, "-o",
            "compile_commands.json", status=2)

import csv
import io
import json
import random
import shlex

import pytest

from harness import CORPUS, ROOT, profkit, public_files, write
from listings import EVERY_KIND, HOSTILE_NAMES, columns, counters, hostile_profile, name_bytes, show
from manual import code_blocks
from terminal import on_terminal

NESTED = """main:1000:1
 1: 100 helper:60 other:40
 2: _Z5outeri:600
  1: 200
  3.1: _Z5inneri:400
   1: 400
 4: aside:300
  1: 300
_Z5inneri:50:5
 1: 50
"""


def table(*arguments):
    return list(csv.DictReader(io.StringIO(profkit("show", *arguments, "--format=csv").out)))


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_every_kind_has_the_same_rows_in_each_style(path):
    overview = profkit("show", path).out
    assert len(overview.splitlines()) <= 24 and overview.startswith(f"{path}: ")
    ranking = show(path)["functions"]
    assert [row["name"] for row in table(path)] == [row["name"] for row in ranking]
    assert [row["own"] or 0 for row in ranking] == sorted(
        (row["own"] or 0 for row in ranking), reverse=True)
    blocks = show(path, "--blocks")["blocks"]
    assert len(table(path, "--blocks")) == len(blocks)
    assert not blocks or blocks[-1]["cumulative"] == pytest.approx(1)
    assert profkit("show", path, "--blocks").out.count("%  ") == 2 * min(len(blocks), 10)
    if ranking:
        details = show(path, "-f", ".")["functions"]
        assert len(details) == sum(row["records"] for row in ranking)
        assert len(table(path, "-f", ".")) == sum(max(1, len(row["items"])) for row in details)
        assert ranking[0]["demangled"] in profkit("show", path, "-f", ".").out


@pytest.mark.parametrize("path, releases", public_files("indexed", "raw", "sample"))
def test_public_profiles(path, releases):
    result = profkit("show", path, "--format=json", "--top=50",
                     status=0 if 22 in releases else None)
    if result.returncode == 0:
        listing = json.loads(result.stdout)
        assert len(listing["functions"]) == min(
            50, listing["profile"]["functions"] + listing["profile"]["only_inlined"])
        assert all(0 <= (row["cumulative"] or 0) <= 1 for row in listing["functions"])


@pytest.mark.parametrize("name, readers, flag", [
    ("instr/clang14-ir.profdata", "LLVM 12 to 17 (clang -fprofile-use", "ir-level"),
    ("instr/clang19-ir.profdata", "LLVM 19 and later", "ir-level"),
    ("instr/clang22-mcdc.profdata", "LLVM 22 and later (clang -fprofile-instr-use", "mcdc"),
    ("instr/clang16-frontend.profraw", "llvm-profdata 14 to 17", "front-end"),
    ("sample/nested-gcc12.afdo", "GCC 12 to 15", "line-offsets"),
    ("sample/nested-compact-llvm16.afdo", "up to LLVM 16", "md5-names"),
    ("heap/llvm22-v4.profdata", "-fmemory-profile-use", "data-accesses"),
])
def test_who_reads_it(name, readers, flag):
    facts = show(CORPUS / name)["profile"]
    assert readers in facts["read_by"] and flag in facts["flags"]


def test_ranking_adds_hashes_and_demangles():
    counters("p", [("_ZN1a1fEi", 1, [10, 50]), ("idle", 1, [0]), ("_ZN1a1fEi", 2, [15]),
                   ("_RNvCs1234_5crate4work", 1, [25])], ":ir\n:entry_first")
    assert columns(show("p")["functions"], "demangled", "share", "total", "entry", "records") == [
        ("a::f(int)", 0.75, 75, 25, 2), ("crate::work", 0.25, 25, 25, 1), ("idle", 0, 0, 0, 1)]
    assert "a::f(int)" in profkit("show", "p").out
    assert "a::f" not in profkit("show", "p", "--mangled").out
    for pattern in ("a::f(int)", "^a::f", "_ZN1a"):
        assert columns(show("p", "-f", pattern)["functions"], "hash") == [("0x1",), ("0x2",)]


def test_the_first_ir_counter_is_no_entry_count():
    assert show(counters("p", [("f", 1, [9])]))["functions"][0]["entry"] is None


def test_context_sensitive_counters_are_not_counted_twice():
    both, base = (show(CORPUS / f"instr/clang22-{kind}.profdata") for kind in ("cs", "ir"))
    assert both["profile"]["total"] == base["profile"]["total"]
    assert show(CORPUS / "instr/clang22-cs.profraw")["profile"]["total"] > 0


def test_huge_counts_stay_exact_and_markers_are_no_counts():
    counters("p", [("big", 1, [2**63 + 1]), ("marked", 1, [2**64 - 1, 0])])
    assert columns(show("p")["functions"], "name", "total") == [
        ("big", 2**63 + 1), ("marked", None)]
    assert "marked hot" in profkit("show", "p", "-f", "marked").out


def test_value_sites():
    items = show(CORPUS / "instr/clang22-ir.profraw", "-f", "^main$")["functions"][0]["items"]
    site = next(i for i, item in enumerate(items) if item["item"] == "indirect-call")
    assert columns(items[site:site + 3], "depth", "target", "count", "share") == [
        (0, None, 1000, None), (1, "words.c;add", 750, 0.75), (1, "words.c;mix", 250, 0.25)]


def test_an_inlinee_is_found_with_the_path_to_it():
    own, host = show(write("p", NESTED), "-f", "inner")["functions"]
    assert (own["name"], host["name"]) == ("_Z5inneri", "main")
    assert columns(host["items"], "depth", "item", "place", "target", "count") == [
        (0, "inlinee", "2", "_Z5outeri", 600), (1, "inlinee", "3.1", "_Z5inneri", 400),
        (2, "line", "1", None, 400)]


def test_a_caller_shows_the_contexts_below_it():
    found = show(CORPUS / "sample/contexts.proftext", "-f", "work")["functions"]
    assert columns(found, "context", "total") == [
        ("main:3 @ work", 9000), ("main:4 @ work", 12), ("main:3 @ work:2 @ leaf", 3000),
        ("main:4 @ work:2 @ leaf", 2)]


def test_hottest_lines_belong_to_their_inlinee():
    write("p", NESTED)
    assert columns(show("p", "--blocks", "-f", "inner")["blocks"], "inlined_into", "count") == [
        ("main", 400), (None, 50)]
    assert show("p", "--blocks")["blocks"][0]["share"] == pytest.approx(400 / 1050)


def test_hottest_blocks_are_those_of_a_full_sort():
    chance = random.Random(8)
    records = [(f"f{i}", 1, [chance.randrange(3000) for _ in range(20)]) for i in range(500)]
    everything = [(name, str(i), count) for name, _, counts in records
                  for i, count in enumerate(counts)]
    found = show(counters("p", records), "--blocks", "--top=40")["blocks"]
    assert columns(found, "name", "place", "count") == sorted(everything, key=lambda b: -b[2])[:40]


def test_blocks_have_addresses():
    hottest = show(CORPUS / "block/map22-v5-split.elf", "--blocks")["blocks"][0]
    assert columns([hottest], "name", "count", "address", "size") == [("walk", 700, "0x1708", 14)]


def test_heap_contexts_are_charged_once():
    path = CORPUS / "heap/llvm22-v4.profdata"
    assert show(path)["profile"]["total"] == 233
    items = show(path, "-f", "_Z4makei")["functions"][0]["items"]
    assert columns([item for item in items if item["item"] == "allocation"], "count", "note") == [
        (200, "cold"), (33, None)]
    profkit("merge", path, CORPUS / "instr/clang22-ir.profdata", "-o", "both")
    assert [show("both", *flag)["profile"]["kind"] for flag in ([], ["--heap"])] == [
        "counters", "heap"]
    assert "no heap data" in profkit("show", write("p", NESTED), "--heap", status=1).err


def test_the_deepest_inline_tree():
    depth = 2000
    write("p", "top:1:1\n" + "".join(f"{' ' * i}1: f:1\n" for i in range(1, depth))
          + " " * depth + "1: 1\n")
    assert max(map(len, profkit("show", "p", "-f", "top").out.splitlines())) < 140
    assert show("p", "-f", "top")["functions"][0]["items"][-1]["depth"] == depth - 1


@pytest.mark.parametrize("options", [["--all"], ["--blocks", "--all"], ["-f", "."]])
def test_names_stay_text(options):
    path = hostile_profile()
    text = profkit("show", path, *options).stdout.decode()
    assert all(line.isprintable() for line in text.split("\n"))
    assert "\\x1b[31mred\\x07" in text and "café" in text and "latin\\xe9" in text
    cells = [row[key] for row in table(path, *options) for key in ("name", "demangled")]
    assert len(cells) == 2 * len(HOSTILE_NAMES)
    assert {"'=cmd|calc!A1", "'+1", "'-[Class method:]", "'@SUM(A1)", "a.c;'=1+1",
            'say "a,b" \\ \\"'} <= set(cells)
    listing = show(path, *options)
    names = {name_bytes(row["name"]) for row in listing.get("blocks") or listing["functions"]}
    assert names == set(HOSTILE_NAMES)


def test_names_are_cut_only_on_a_terminal():
    counters("p", [("é" * 300, 1, [1])])
    assert "é" * 300 in profkit("show", "p").out
    last = on_terminal("show", "p", columns=72).splitlines()[-1]
    assert len(last) == 72 and last.endswith("é...")
    counters("p", [("/deep" * 20 + "/a.c;f", 1, [1])])
    assert on_terminal("show", "p").endswith("  .../a.c;f\n")


@pytest.mark.parametrize("arguments, status, message", [
    (["p", "-f", "absent"], 1, "no function matches"),
    (["p", "-f", "absent", "--blocks"], 1, "no function matches"),
    (["p", "-f", "a("], 2, "bad regular expression"),
    (["p", "--format=xml"], 2, "text|json|csv"),
    (["p", "--top=0"], 2, "--all"),
    (["p", "-o", "./p"], 2, "would replace an input"),
    (["p", "p"], 2, "one profile"),
    (["missing"], 1, "missing"),
])
def test_refusals(arguments, status, message):
    write("p", NESTED)
    result = profkit("show", *arguments, status=status)
    assert message in result.err and not result.out


def test_the_manual_shows_real_output():
    for block in code_blocks("inspecting.md", "console"):
        command, expected = block.split("\n", 1)
        assert profkit(*shlex.split(command)[2:], cwd=ROOT).out == expected

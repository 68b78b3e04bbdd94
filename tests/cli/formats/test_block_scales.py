"""What a CSV's numbers mean: asking where that matters, headers, and entry counts from IR."""
import json
import re

import pytest

from block_tools import by_name, refusal, rows, to_csv
from harness import profkit, write

BARE = "hot,0,1000000\nhot,1,900000\nrare,0,1\nrare,1,500\n"


def through_a_spreadsheet(table):
    """Numbers come back in the general format, and lines with CRLF."""
    return re.sub(r",([+\d][\d.e+-]*)\n", lambda found: f",{float(found[1]):.15g}\r\n", table)


def hottest(*arguments):
    return json.loads(profkit("show", *arguments, "--format=json").out)["functions"][0]["name"]


@pytest.mark.parametrize("command", [
    "show bare.csv", "show bare.yaml", "diff bare.csv known.csv", "diff known.csv bare.csv",
    "report bare.csv -o page.html", "merge bare.csv bare.csv -o out.csv",
    "merge -w 2,bare.csv -o out.csv", "merge bare.csv known.csv -o out.csv",
    "merge known.csv bare.csv -o out.csv"])
def test_an_answer_that_depends_on_the_scale_asks_for_it(command):
    write("bare.csv", BARE), write("known.csv", "other,0,3.0\n")
    profkit("convert", "bare.csv", "-o", "bare.yaml")
    error = profkit(*command.split(), status=1).err.splitlines()[-1]
    assert "bare integers" in error and "--input-scale" in error
    if "yaml" not in command:
        profkit(*command.split(), "--input-scale=absolute")


def test_an_answer_that_does_not_depend_on_it_is_given():
    assert to_csv(write("bare.csv", BARE)) == BARE
    assert rows(to_csv("bare.csv", "--scale=relative"))["hot"] == {0: 1, 1: 0.9}
    assert hottest(write("once.csv", "f,0,1\nf,1,8\ng,0,1\ng,1,9\n")) == "g"


def test_counts_of_functions_that_ran_once_are_not_averaged():
    write("once.csv", through_a_spreadsheet("f,0,+1.0\nf,1,+8.0\n"))
    assert "--input-scale" in refusal("once.csv", "once.csv", command="merge")


@pytest.mark.parametrize("scale, label, table", [
    ("absolute", "absolute count", BARE), ("unscaled", "unscaled frequency", BARE),
    ("absolute", "absolute count", "f,0,1\nf,1,8\n"),
    ("relative", "relative frequency", "f,0,1\nf,1,8\n")])
def test_a_header_carries_the_scale_through_a_spreadsheet(scale, label, table):
    written = to_csv(write("in.csv", table), "--input-scale", scale, "--header")
    assert written.splitlines()[0] == f"function,block,{label}"
    write("saved.csv", through_a_spreadsheet(written))
    assert {function["scale"] for function in by_name("saved.csv").values()} == {scale}
    result = profkit("convert", "saved.csv", "--header", "--to=csv", "-o", "-")
    assert (result.out, result.err) == (written, "")
    profkit("show", "saved.csv")


def test_the_option_outranks_the_header():
    write("in.csv", "Function;Block;Absolute Count\n" + BARE.replace(",", ";"))
    assert (hottest("in.csv"), hottest("in.csv", "--input-scale=unscaled")) == ("hot", "rare")


# What llc 17 dumps for this module.
DUMP = "f,0,1.000000e+00\nf,2,8.987342e-01\nf,1,1.012658e-01\nodd name,0,1.000000e+00\n"
MODULE = """declare void @g()
define void @f(i1 %c) #0 section "!prof !9" !dbg !7 !prof !0 {
  br i1 %c, label %a, label %b, !prof !1
a:
  call void @g()
  br label %b
b:
  ret void
}
define internal void @"odd\\20name"() !prof !12 {
  ret void
}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 100, i32 900}
!12 = !{!"function_entry_count", i64 7, i64 1234567}
"""


@pytest.mark.parametrize("source", ["dump.csv", "dump.yaml"])
def test_the_module_supplies_entry_counts(source):
    profkit("convert", write("dump.csv", DUMP), "-o", "dump.yaml")
    table = rows(to_csv(source, "--module", write("a.ll", MODULE), "--scale=absolute"))
    assert table == {"f": {0: 1000, 2: 898.7342, 1: 101.2658}, "odd name": {0: 7}}


def test_without_entry_counts_the_advice_suits_llc_17():
    write("dump.csv", DUMP), write("a.ll", MODULE.replace("function_entry", "synthetic"))
    for module in [], ["--module=a.ll"]:
        error = refusal("dump.csv", *module, "--scale=absolute")
        assert "--module" in error and "pgo-analysis-map" not in error


def test_an_unknown_entry_count_is_not_made_up():
    write("a.ll", MODULE.replace("i64 7,", "i64 -1,"))
    assert "odd name" in refusal(write("dump.csv", DUMP), "--module=a.ll", "--scale=absolute")


def test_the_module_of_another_program_is_refused():
    write("b.ll", "define void @other() {\n  ret void\n}\n")
    error = refusal(write("dump.csv", DUMP), "--module=b.ll")
    assert "b.ll" in error and "none of the dump's functions" in error

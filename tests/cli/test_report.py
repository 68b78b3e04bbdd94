"""What `report` writes. test_page.py uses the page in a browser."""
import re
import shlex
from pathlib import Path

import pytest

from harness import CORPUS, profkit, write
from listings import EVERY_KIND, columns, counters, hostile_profile, page_data, report, show


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_every_kind_has_validates_verdict_and_shows_functions(path):
    validation = profkit("validate", path, status=None)
    data = report(path, status=validation.returncode)
    assert data["verdict"] in validation.out
    assert [row[0] for row in data["functions"]] == [
        row["demangled"] for row in show(path)["functions"]]
    if data["flame"]:
        roots = [weight for parent, _, weight, _ in data["flame"]["frames"] if parent is None]
        assert sum(roots) == data["flame"]["total"] == data["profile"]["total"]


def test_the_curve_is_exact():
    curve = report(counters("p", [("f", 1, [1, 600, 0]), ("g", 1, [300, 99])]))["curve"]
    assert curve == {"hot": 3, "cold": 3, "points": [[1, 0.6], [2, 0.9], [3, 0.999], [4, 1]]}


def test_the_baseline_may_come_from_a_pipe():
    path = CORPUS / "instr/clang22-ir.profdata"
    assert report(path, "--baseline=-", stdin=path.read_bytes())["diff"]["similarity"] == 1


def test_it_takes_the_options_of_validate():
    path = CORPUS / "instr/clang22-ir.profdata"
    assert report(path, "--against", path, status=0)["applies"] == 1
    too_new = report(path, "--llvm=16", status=1)
    assert "version-too-new" in [group["rule"] for group in too_new["groups"]]


def test_the_page_needs_no_other_file_and_never_replaces_an_input():
    path = hostile_profile()
    report(path)
    assert not re.search(r"url\(|@import|<link|<script src", Path("page.html").read_text())
    before = path.read_bytes()
    profkit("report", path, "-o", path, status=2)
    profkit("report", CORPUS / "block/demo22.profdata", "--baseline", path, "-o", path, status=2)
    assert path.read_bytes() == before
    assert "-o" in profkit("report", path, status=2).err


def test_the_number_of_threads_does_not_change_the_page():
    """The names of a small profile would be hashed and sorted on one thread, whatever -j says."""
    for run in range(3):
        counters(f"runs/{run}", [(f"f{i * 7919 % 20_011}", 1, [(i + run) % 50])
                                 for i in range(run, 20_000)])
    one, four = (profkit("report", "runs", "--baseline", "runs/0", "-j", threads, "-o", "-",
                         status=None).out for threads in (1, 4))
    assert one == four and len(page_data(one)["functions"]) == 20_000


@pytest.mark.parametrize("path", [path for path in EVERY_KIND if path.suffix != ".llvmprof"],
                         ids=lambda path: path.name)
def test_the_details_are_those_of_show(path):
    details = report(path)["details"]
    assert {each["name"] for each in details} >= {row["name"] for row in show(path)["functions"]}
    first = details[0]
    pattern = re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", first["name"])
    shown = show(path, "--function", f"^{pattern}$", "--top=8")
    assert first["callers"] == list(map(without_nulls, shown["matches"][0]["callers"]))
    assert [[(item["item"], item.get("count")) for item in record["items"]]
            for record in first["records"]] == [
        columns(record["items"], "item", "count") for record in shown["functions"]]


def without_nulls(row):
    return {key: value for key, value in row.items() if value is not None}


@pytest.mark.parametrize("baseline, cause", [
    ("missing", "No such file"), ("cut", "truncated"), ("samples", "no baseline for")])
def test_an_unusable_baseline_is_a_finding_on_a_new_page(baseline, cause):
    path = CORPUS / "instr/clang22-ir.profdata"
    write("cut", path.read_bytes()[:90]), write("samples", "main:5:1\n 1: 5\n")
    assert report(path, "--baseline", path, status=0)["passed"]
    data = report(path, "--baseline", baseline, status=1)
    [group] = [group for group in data["groups"] if group["severity"] == "error"]
    message, _, _, file, *_ = group["findings"][0]
    assert (group["rule"], file) == ("baseline-unusable", baseline) and cause in message
    assert not data["passed"] and data["functions"]


@pytest.mark.parametrize("option", ["--policy", "--against"])
def test_a_passing_page_does_not_outlast_a_failure(option):
    path = CORPUS / "instr/clang22-ir.profdata"
    assert report(path, status=0)["passed"]
    data = report(path, option, "missing", status=1)
    assert not data["passed"] and data["failure"]
    profkit("report", path, option, "missing", "-o", write("notes", "mine"), status=1)
    assert Path("notes").read_text() == "mine"


def test_the_offered_commands_keep_the_options_and_work():
    path = write("it's a.prof", "main.llvm.7:5000:1\n 1: 5000\n")
    commands = report(path, "--title=T", "--strict", "--llvm", "19", "--baseline", path,
                      "-j2")["commands"]
    assert shlex.split(commands["fix"]) == [
        "profkit", "validate", str(path), "--strict", "--llvm", "19", "--baseline", str(path),
        "--fix", "-o", "fixed.prof"]
    commands["function"] += " main"
    outputs = {name: profkit(*shlex.split(command)[1:], status=None).out
               for name, command in commands.items()}
    assert show("fixed.prof")["functions"][0]["name"] == "main"
    assert all("main.llvm.7" in outputs[name] for name in ("validate", "findings", "function"))
    assert "Similarity: 100.00%" in outputs["changes"] and "1 run " in outputs["runs"]


def test_frames_beyond_the_limit_still_add_up():
    inlinees = "".join(f" {line}: f{line}:{line}\n  1: {line}\n" for line in range(1, 50_101))
    total = sum(range(50_101))
    data = report(write("p", f"main:{total}:1\n{inlinees}"))
    main, *others = data["flame"]["frames"]
    assert data["flame"]["omittedFrames"] == 101 and main[4] == sum(range(102))
    assert sum(frame[2] for frame in others) + main[4] == total
    assert len(data["details"]) < 100, "one huge record is not walked for each of its inlinees"


def test_a_long_curve_is_close_and_ends_at_all_counts():
    counts = list(range(20_000, 0, -1))
    points = report(counters("p", [("f", 1, counts)]))["curve"]["points"]
    assert points[-1] == [20_000, 1] and len(points) < 300
    assert [share for _, share in points] == pytest.approx(
        [sum(counts[:rank]) / sum(counts) for rank, _ in points], rel=0.01)


def test_a_program_that_gives_no_files_does_not_cost_the_page():
    data = report(CORPUS / "instr/clang22-ir.profdata", "--binary", write("program", "text"),
                  status=0)
    assert "program" in data["filesFailure"] and data["functions"]

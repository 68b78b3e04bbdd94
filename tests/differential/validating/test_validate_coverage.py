"""What validate says of coverage, against what llvm-cov does."""
import re
from pathlib import Path

import pytest

from covered_programs import write_suite
from findings import contrast, validate
from harness import profkit, run, tool, write
from tracefiles import build_and_run, line_counts, mismatches, ours, repeat, theirs

MISMATCH_RULES = ["coverage-mismatch", "coverage-harmless-mismatch"]


def words(binaries, profile="runs"):
    return [profile, *repeat("--against", binaries)]


def against(binaries):
    return validate(*words(binaries))


def listed(report):
    return sorted(name for rule in MISMATCH_RULES for name in report.functions(rule))


def dumped(binaries, release=22):
    """The functions that llvm-cov counts as mismatched, which only its debugging output names."""
    result = run(tool(f"llvm-cov-{release}"), "report", "-dump", "-instr-profile=peer.profdata",
                 binaries[0], *repeat("-object", binaries[1:]))
    return sorted(re.findall(r"No profile record found for '(.*)' with hash", result.err))


@pytest.mark.parametrize("release", [14, 19, 22, 23])
def test_exactly_the_mismatches_of_llvm_cov(release):
    programs = [build_and_run(release, source, "-std=c++17")
                for source in write_suite("src", 7, 3, 40)]
    count = mismatches(theirs(programs, release=release))
    report = against(programs)
    assert count and len(listed(report)) == count
    assert listed(report) == dumped(programs, release)
    assert report["passed"] and "coverage-mismatch" not in report.rules()
    assert {finding["file"] for finding in report.findings(MISMATCH_RULES[1])} <= set(programs)


def inline_programs(body="return x > 0 ? 2 * x : 0;", release=22):
    write("h.h", f"inline int twice(int x) {{ {body} }}\n")
    write("user.cpp", '#include "h.h"\nint main(int n, char **) { return twice(n) == 1; }\n')
    write("other.cpp", '#include "h.h"\nint main() { return 0; }\n')
    return [build_and_run(release, f"{name}.cpp") for name in ("other", "user")]


def test_an_unused_inline_function_is_a_note():
    programs = inline_programs()
    report = contrast("coverage-harmless-mismatch", "note", [*words(programs), "--strict"],
                      words(["user"], "runs/user.profraw"))
    finding, = report.findings("coverage-harmless-mismatch")
    assert report["passed"] and (finding["function"], finding["file"]) == ("_Z5twicei", "other")
    assert "user does" in finding["message"]
    assert not ours(programs).err


def test_a_changed_function_is_an_error():
    inline_programs()
    Path("runs/other.profraw").unlink()
    write("h.h", "inline int twice(int x) { if (x > 9) return 0; return x > 0 ? 2 * x : 0; }\n")
    build_and_run(22, "user.cpp", name="new", runs=False)
    report = contrast("coverage-mismatch", "error", words(["new"]), words(["user"]))
    assert listed(report) == ["_Z5twicei"] and mismatches(theirs(["new"])) == 1
    assert "_Z5twicei" in ours(["new"]).err
    assert "stale-functions" not in report.rules()
    policy = write("policy.yaml", "version: 1\nrules: {coverage-mismatch: note}\n")
    lenient = validate(*words(["new"]), "--policy", policy)
    assert lenient.functions("stale-functions") == ["_Z5twicei"]


def test_a_program_is_read_once_and_so_may_be_a_pipe():
    programs = inline_programs()
    with open(programs[0], "rb") as program:
        piped = profkit("validate", *words(["-", programs[1]]), stdin=program.read())
    assert "coverage-harmless-mismatch" in piped.out


def test_an_unused_copy_that_hides_counts_from_llvm_cov():
    """Before clang 22 half of the long functions have bit 60 in their hash."""
    for length in range(12, 40):
        programs = inline_programs("if (x > 9) x--; " * length + "return x;", 19)
        if not mismatches(peer := theirs(programs, release=19)):
            break
    assert line_counts(peer.out, "h.h") == {1: 0}
    assert line_counts(ours(programs).out, "h.h") == {1: 1}
    report = contrast("coverage-hidden-by-llvm-cov", "note", words(programs), words(programs[::-1]))
    assert report.functions("coverage-hidden-by-llvm-cov") == ["_Z5twicei"] and not listed(report)


def test_a_record_with_too_few_counters():
    write("app.c", "int main(int n, char **v) { if (n > 1) return 1; return 0; }\n")
    build_and_run(22, "app.c")
    text = profkit("merge", "-q", "runs", "--to", "text").out
    short = write("short.proftext", text.replace("\n2\n# Counter Values:\n1\n0\n", "\n1\n1\n"))
    assert theirs(["app"], profile=short).out == ours(["app"], profile=short).out == ""
    report = contrast("coverage-lost", "error", words(["app"], short), words(["app"]))
    assert report.functions("coverage-lost") == ["main"]


def test_a_negative_region():
    write("app.c", "int s;\nvoid tally(int i) { if (i >= 0) s++; }\n"
          "int main(void) { for (int i = 0; i < 1000; i++) tally(i); }\n")
    build_and_run(19, "app.c")
    text = profkit("merge", "-q", "runs", "--to", "text").out
    start = text.index("tally")
    raced = write("raced.proftext", text[:start] + text[start:].replace("\n1000\n", "\n999\n", 1))
    report = contrast("coverage-negative-count", "warning", [*words(["app"], raced), "--strict"],
                      words(["app"]))
    assert not report["passed"] and report.functions("coverage-negative-count") == ["tally"]
    assert "-1 at " in report.messages("coverage-negative-count")
    assert "app.c:2:" in report.messages("coverage-negative-count")


@pytest.mark.parametrize("link", ["-Wl,--build-id", "-Wl,--build-id=none"])
@pytest.mark.parametrize("sparse", [[], ["--sparse"]])
def test_binaries_and_runs_that_do_not_belong_together(link, sparse):
    write("common.h",
          "#include <vector>\nint common(int x) { return std::vector<int>(x).size(); }\n")
    for name, body in [("one", ""), ("two", "if (n > 5) return 3;")]:
        write(f"{name}.cpp", f'#include "common.h"\nint {name}(int x) {{ return common(x); }}\n'
              f"int main(int n, char **) {{ {body} return {name}(n); }}\n")
        build_and_run(22, f"{name}.cpp", link)
    profkit("merge", *sparse, "runs", "-o", "both.profdata")
    profkit("merge", *sparse, "runs/one.profraw", "-o", "one.profdata")
    healthy = words(["one", "two"], "both.profdata")
    report = contrast("binary-without-run", "warning", words(["one", "two"], "one.profdata"),
                      healthy)
    assert report.rules() == {"binary-without-run": "warning"}
    assert [finding["file"] for finding in report.findings("binary-without-run")] == ["two"]
    report = contrast("run-without-binary", "warning", words(["one"]), healthy)
    assert [finding["file"] for finding in report.findings("run-without-binary")] == [
        "runs/two.profraw"]


def test_two_functions_with_one_record():
    programs = [build_and_run(22, write(f"{name}.c", "int main(void) { return 0; }\n"))
                for name in ("one", "two")]
    assert line_counts(theirs(programs).out, "one.c") == {1: 2}
    report = contrast("coverage-shared-record", "note", words(programs),
                      words(["one"], "runs/one.profraw"))
    assert report.functions("coverage-shared-record") == ["main"]


def two_files_of_one_name(second, *options):
    write("twice.h", "static inline int twice(int x) { return 2 * x; }\n")
    write("a/util.c", '#include "../twice.h"\nstatic int f(int x) { return x; }\n'
          "int a(void) { return twice(f(0)); }\n")
    write("b/util.c", f'#include "../twice.h"\n{second}\n')
    return [build_and_run(22, "a/util.c", "b/util.c", *options)]


@pytest.mark.parametrize("body, shown", [("return x + x;", 2), ("return x ? 1 : 0;", 1)])
def test_two_static_functions_with_one_name(body, shown):
    second = (f"static int f(int x) {{ {body} }}\n"
              "int a(void);\nint main(void) { return a() + twice(f(0)); }")
    programs = two_files_of_one_name(second)
    tracefile = theirs(programs).out
    assert line_counts(tracefile, "a/util.c")[2] == shown
    assert 2 not in line_counts(tracefile, "b/util.c")
    Path(programs[0]).rename("colliding"), Path("runs").rename("colliding-runs")
    apart = two_files_of_one_name(second, "-funique-internal-linkage-names")
    report = contrast("coverage-name-collision", "error", words(["colliding"], "colliding-runs"),
                      words(apart))
    assert report.rules() == {"coverage-name-collision": "error"}
    assert report.functions("coverage-name-collision") == ["util.c:f"]


def test_an_unused_static_function_collides_with_none():
    programs = two_files_of_one_name(
        "static int f(int x) { return -x; }\nint a(void);\nint main(void) { return twice(a()); }")
    assert line_counts(theirs(programs).out, "a/util.c")[2] == 1
    assert not against(programs).rules()

"""The command around the rules: output, policy, repair and the manual."""
import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

import pytest

from findings import busy, indexed, policy, repair, samples, validate
from harness import CORPUS, PROFKIT, ROOT, profkit, public_files, write
from instr_files import IR, Function, counts, raw


@pytest.fixture
def stale():
    """Arguments for a profile that loses eight functions."""
    lost = [Function(f"_Z4lostILi{i}EEvv", 1, [1000 * (i + 1)]) for i in range(7)]
    build = indexed("new build", [*busy(), Function("/src/a.c;moved", 1, [0])])
    return [indexed("app", [*busy(), *lost, Function("a.c;moved", 1, [11850])]), "--against", build]


def test_text(stale):
    assert profkit("validate", *stale, status=1).out == """\
app: not fit for PGO, with 2 errors
  60.2% of the counts will apply (7 of 15 functions)
  87.5% of the build has a profile (7 of 8 functions)
  the build is new build (profile)
  not checked: whether the compiler reads it, since its release is not known

error: unmatched-functions, 7 cases, 28.0% of the counts
  7.0%  void lost<6>(): it is not in the build
  6.0%  void lost<5>(): it is not in the build
  5.0%  void lost<4>(): it is not in the build
  4.0%  void lost<3>(): it is not in the build
  3.0%  void lost<2>(): it is not in the build
  and 2 more
  = effect: Their counts are not used, and the compiler does not say so.
  = help: Train again, or give the rest of the build (--against).

error: static-path-mismatch, 11.9% of the counts
  11.9%  a.c;moved: the build spells its file '/src/a.c'
  = effect: The function silently loses its counts.
  = fix: profkit validate app --against 'new build' --fix -o fixed.profdata
"""


def test_the_offered_command_repairs(stale):
    command = profkit("validate", *stale, status=1).out.split("= fix: profkit")[1]
    output = profkit(*shlex.split(command), status=1).out
    assert "72.0% of the counts will apply" in output
    assert "fixed: static-path-mismatch: respelled 1 name\n" in output
    assert "fixed: before the repair, 60.2% of the counts applied\n" in output


def test_a_small_loss_is_not_rounded_away():
    output = profkit("validate", indexed("app", [*busy(), Function("g", 1, [1])]), "--against",
                     indexed("build", busy())).out
    assert "99.9% of the counts will apply" in output and "<0.1%  g:" in output


def test_color_only_on_a_terminal(stale):
    reader, terminal = pty.openpty()
    subprocess.run([PROFKIT, "validate", *stale], stdout=terminal,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": ""})
    assert b"\033[1;31merror\033[0m" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert "\033" not in profkit("validate", *stale, status=1).out


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_names_stay_text(form):
    profile = write("a b", b"f\x1b[2J\xff\"{0}.llvm.1:900:1\n 1: 900\n")
    output = profkit("validate", profile, "--format", form).stdout.decode()
    assert "\x1b" not in output and "x1b" in output and "xff" in output
    if form == "sarif":
        result, = json.loads(output)["runs"][0]["results"]
        assert result["message"]["text"].startswith('f\\x1b\\[2J\\xff"{{0}}')
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b"


def test_json(stale):
    report = validate(*stale, "--top", 1)
    assert report["build"] == {
        "applying_percent": 60.15, "counts": 100000, "applying_counts": 60150, "functions": 15,
        "applying_functions": 7, "mismatched_functions": 0, "by_names_only": False,
        "needs_other_version": False, "unknown_percent": 0,
        "build_functions": 8, "profiled_functions": 7, "misread": False,
        "files": [{"path": "new build", "format": "profile", "use": "read"}]}
    assert report["rules"][0]["cases"] == 7
    assert report.findings("unmatched-functions") == [{
        "severity": "error", "message": "it is not in the build", "file": "app",
        "function": "_Z4lostILi6EEvv", "demangled": "void lost<6>()", "counts": 7000,
        "percent": 7.0, "repairable": False}]
    manual = (ROOT / "docs/validating.md").read_text()
    for key in [*report, *report["build"], *report["rules"][0], *report["rules"][0]["findings"][0]]:
        assert f"`{key}`" in manual


def test_sarif(stale):
    bad = write("bad", ":ir\nf\n1\n2\n3\nx\n")
    log = json.loads(profkit("validate", bad, *stale, "--format", "sarif", status=1).out)
    run, = log["runs"]
    assert log["version"] == "2.1.0" and len(run["results"]) == 10
    places = {}
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["level"] == "error" and result["message"]["text"]
        place = result["locations"][0]["physicalLocation"]
        places[result["ruleId"]] = place["artifactLocation"]["uri"], place["region"]["startLine"]
    assert places["malformed-file"] == ("bad", 6) and places["unmatched-functions"] == ("app", 1)


def test_strict_and_severities():
    thin = indexed("thin", [Function("main", 1, [1])])
    assert validate(thin)["passed"] and not validate(thin, "--strict")["passed"]
    assert validate(thin,
                    *policy("rules: {undertrained: error}")).rules() == {"undertrained": "error"}
    assert not validate(thin, *policy("rules: {undertrained: off}"))["rules"]
    assert not validate(thin, *policy("thresholds: {undertrained-count: 0}"))["rules"]


def test_a_coverage_profile_is_not_blamed_for_poor_training():
    thin = indexed("thin", [Function("main", 1, [1])], ":fe")
    report = validate(thin)
    assert report["purpose"] == "coverage" and not report["rules"]
    assert "add --for pgo" in profkit("validate", thin).out
    for arguments in (["--for", "pgo"], policy("for: pgo")):
        assert validate(thin, *arguments).rules() == {"undertrained": "warning"}


@pytest.mark.parametrize("content, message", [
    ("version: 1\nrule: {}", "line 2: unknown key 'rule'"),
    ("version: 1\nrules:\n  undertrainde: off",
     "line 3: unknown rule 'undertrainde' (did you mean"),
    ("version: 1\nrules:\n  undertrained: fatal", "line 3: unknown value 'fatal'"),
    ("version: 1\nrules:\n  text-bom: off\n  text-bom: note",
     "line 4: the rule 'text-bom' is given"),
    ("version: 1\nthresholds:\n  zzz: 1", "line 3: unknown threshold 'zzz'"),
    ("version: 1\nthresholds:\n  stale-error-percent: 101", "line 3: 'stale-error-percent' is a"),
    ("version: 1\nthresholds:\n  dominant-factor: -1", "line 3: 'dominant-factor' cannot"),
    ("version: 1\nignore: ['']", "line 2: expected the name"),
    ("version: 2", "line 1: only policy version 1"), ("rules: {}", "'version'"), ("", "'version'")])
def test_bad_policies(content, message):
    result = profkit("validate", indexed("app", busy()), "--policy", write("p.yaml", content),
                     status=1)
    assert "p.yaml: " in result.err and message in result.err and not result.out


def test_the_documented_policies_are_accepted():
    manual = (ROOT / "docs/validating.md").read_text().split("```yaml\n")[1].split("```")[0]
    in_help = profkit("validate", "--help").out.split("like this:\n\n")[1].split("\n\n")[0]
    for content in (manual, in_help, "\ufeff" + manual.replace("\n", "\r\n")):
        report = validate(indexed("app", busy()), "--policy", write("p.yaml", content))
        assert "required-function-cold" in report.rules()


def test_a_repair_never_replaces_an_input(stale):
    os.link("app", "link")
    stale += policy("")
    before = {name: Path(name).read_bytes() for name in ("app", "new build", "policy.yaml")}
    for output in ("./app", "link", *before):
        assert "is an input" in profkit("validate", *stale, "--fix", "-o", output, status=2).err
    assert before == {name: Path(name).read_bytes() for name in before}


def test_a_repair_drops_inputs_only_under_lossy():
    whole = write("whole", raw(busy(), flags=IR))
    cut = write("cut", whole.read_bytes()[:150])
    result = profkit("validate", whole, cut, "--fix", "-o", "fixed", status=1)
    assert "--lossy" in result.err and "truncated-file" in result.out and not Path("fixed").exists()
    assert repair(whole, cut, "--lossy")["passed"] and counts("fixed") == counts(whole)


def test_a_repair_does_not_turn_a_binary_into_a_table():
    result = profkit("validate", CORPUS / "block/map22-v5-full.o", "--fix", "-o", "fixed", status=1)
    assert "bb-addr-map is not written" in result.err and not Path("fixed").exists()


def test_a_repair_respects_the_policy():
    profile = samples("in", "f.cold:900:1\n 1: 900\ng.cold:800:1\n 1: 800")
    repair(profile, *policy("ignore: [g]"))
    assert Path("fixed").read_text() == "f:900:1\n 1: 900\ng.cold:800:1\n 1: 800\n"


@pytest.mark.parametrize("name", [
    "instr/clang22-vtables.profdata", "instr/clang22-mcdc.profdata", "instr/clang22-cs.profdata",
    "instr/clang22-temporal.profdata", "instr/clang19-frontend.profraw", "sample/probes-ext.afdo",
    "sample/nested-gcc12.afdo", "sample/nested-md5.afdo", "heap/llvm22-v4.profdata",
    "block/demo17.csv"])
def test_a_repair_changes_nothing_that_is_right(name):
    repair(CORPUS / name, *policy("rules: {name-not-canonical: off, name-collision: off}"))
    before, after = (sorted(profkit("convert", path, "--to", "yaml", "-o", "-").out.splitlines())
                     for path in (CORPUS / name, "fixed"))
    provenance = ("raw-version", "indexed-version", "hashes")
    assert [line for line in before if not any(word in line for word in provenance)] == \
        [line for line in after if not any(word in line for word in provenance)]


@pytest.mark.parametrize("arguments", [[], ["x", "--fix"], ["x", "-o", "y"], ["x", "--lossy"],
                                       ["x", "--fix", "-o", "-"], ["x", "--for", "speed"]], ids=str)
def test_wrong_usage(arguments):
    assert profkit("validate", *arguments, status=2).err


def test_an_unusable_build_is_an_error():
    app = indexed("app", busy())
    write("empty/notes.txt", "nothing")
    for build, message in [("absent", "No such file"), ("empty", "has no functions"),
                           (write("lto.o", b"BC\xc0\xde"), "cut short"),
                           (samples("s", "f:1:1| 1: 1"), "says nothing about")]:
        assert message in profkit("validate", app, "--against", build, status=1).err


@pytest.mark.parametrize("profile, build, message", [
    ("heap/llvm22-v4.profdata", "companions/plain.o", "heap data is not compared"),
    ("heap/everything.memprofyaml", "companions/plain.o", "heap data is not compared"),
    ("sample/nested.proftext", "block/demo17.csv", "says nothing about"),
    ("block/demo22.profdata", "block/demo17.csv", "--graph")])
def test_a_comparison_that_cannot_be_made_is_an_error(profile, build, message):
    corpus = ROOT / "corpus"
    result = profkit("validate", corpus / profile, "--against", corpus / build, status=1)
    assert message in result.err


def test_a_profile_without_functions_has_no_share_that_applies():
    report = validate(write("none", ":ir\n"), "--against", indexed("build", busy()))
    assert report.rules() == {"no-functions": "error"} and "build" not in report


def test_standard_input():
    assert validate("-", stdin=Path(indexed("app", busy())).read_bytes())["counts"] == 60150


def test_explain():
    assert "dominant-factor: 100" in profkit("explain", "dominant-counter").out
    assert "did you mean 'undertrained'" in profkit("explain", "undertraned", status=2).err


def test_the_manual_lists_the_current_rules():
    assert (ROOT / "docs/rules.md").read_text() == profkit("explain", "--markdown").out, \
        "run: profkit explain --markdown > docs/rules.md"


TEST_INPUTS = ("llvm21-", "profparser-llvm", "autofdo-")


@pytest.mark.parametrize("path, releases", [
    case for case in public_files("raw", "indexed", "sample")
    if not case.id or not (case.id.split("/")[1].startswith(TEST_INPUTS) or "cuckoo" in case.id)])
def test_production_profiles_pass(path, releases):
    # One Android profile does list call targets twice.
    assert set(validate(path).rules()) <= {"flow-site-repeats-value"}


def test_further_runs_of_a_program_are_summed_and_still_judged():
    for i, count in enumerate([10, 20, 30, 2**57]):
        functions = [Function("f", 1, [100 * (i + 1)]), Function("g", 1, [count])]
        write(f"runs/{i}.profraw", raw(functions, flags=IR))
    write("runs/4.profraw", Path("runs/2.profraw").read_bytes())
    write("runs/5.profraw", Path("runs/2.profraw").read_bytes()[:-8])
    result = json.loads(profkit("validate", "runs", "--format=json", status=1).out)
    assert (result["inputs"], result["counts"]) == (6, 1300 + 90 + 2**57)
    found = {rule["rule"] for rule in result["rules"]}
    assert {"counter-implausible", "duplicate-input", "truncated-file"} <= found

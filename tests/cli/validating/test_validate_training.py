"""Poor training, files that are no profiles, and what a verdict says of itself."""
import struct
from pathlib import Path

import pytest

from findings import busy, contrast, indexed, policy, samples, validate
from harness import CORPUS, profkit, write
from instr_files import Function


def test_training_that_only_started_up():
    def program(name, ran, count):
        return indexed(name, [Function(f"f{i}", 1, [count * (i < ran)] * 3) for i in range(40)])

    contrast("startup-only", "warning", program("died", 5, 300), program("short", 30, 30))
    assert not validate(program("narrow", 5, 30000)).rules()
    assert not validate("died", "--for", "coverage").rules()


def test_hot_code_that_turns_cold():
    indexed("server", busy(20, "server")[:-1])
    indexed("client", busy(20, "client")[:-1])
    for name, server, client in (("old", 1, 1), ("longer", 10**7, 10**7), ("skewed", 10**7, 1),
                                 ("warm", 1000, 1)):
        profkit("merge", "-w", f"{server},server", "-w", f"{client},client", "-o", name)
    report = contrast("baseline-hot-turns-cold", "warning", ["skewed", "--baseline", "old"],
                      ["longer", "--baseline", "old"])
    assert all(name.startswith("client") for name in report.functions("baseline-hot-turns-cold"))
    assert not validate("warm", "--baseline", "old").rules()


def test_one_unknown_target_is_not_a_pool():
    def calling(name, *targets):
        return indexed(name, [*busy(), Function("caller", 1, [8000], sites={0: [list(targets)]})])

    unknown = "** External Symbol **"
    pooled = calling("pooled", ("f0", 2000), *[(unknown, 2000)] * 3)
    contrast("call-targets-lost", "note", pooled, calling("libc", (unknown, 8000)))
    assert validate(pooled, "--against", pooled).rules()["call-targets-lost"] == "warning"


@pytest.mark.parametrize("content, words", [
    (struct.pack("<8s8Q", b"PERFILE2", 104, 144, 104, 144, 248, 0, 0, 0), "llvm-profgen"),
    (struct.pack(">8s8Q", b"2ELIFREP", 104, 144, 104, 144, 248, 0, 0, 0), "create_gcov"),
    ("no_lbr cycles:\n1 work 1c 40\n", "llvm-bolt"),
    ("boltedcollection\nno_lbr cycles:\n1 work 1c 40\n1 work 20 7\n", "llvm-bolt"),
    ("1 main 10 1 work 0 0 40\n4 work 1c 3 [unknown] 7f00 2\n\n", "llvm-bolt"),
    ("boltedcollection\r\n1 main 10 1 work 0 0 40\r\n", "llvm-bolt"),
    ("\ufeff0 [unknown] 0 1 work/a.c/1 1c 3 700\n", "llvm-bolt"),
    ("---\nheader:\n  profile-version: 1\n  binary-name: app\n", "llvm-bolt")])
def test_the_files_of_other_tools_are_named(content, words):
    report = validate(write("file", content))
    assert words in report.messages("not-a-profile")
    assert words in profkit("show", "file", status=1).err


@pytest.mark.parametrize("name", ["no_lbr", "no_lbr cycles", "boltedcollection", "1 work 1c 40",
                                  "1 main 10 1 work 0 0 40"])
@pytest.mark.parametrize("layout", [
    "{}\n# Func Hash:\n1\n1\n500\nother one\n2\n1\n5\n", "{}\n1\n1\n500\nother one\n2\n1\n5\n",
    "{}:500:500\nother one:5:5\n", "{},0,1.0\nother one,0,1.0\n"],
    ids=["text", "bare-text", "sample-text", "csv"])
def test_a_function_may_be_named_like_a_line_of_bolt(name, layout):
    path = write("file", layout.format(name))
    assert validate(path)["functions"] == 2
    assert name in profkit("convert", path, "--to", "yaml", "-o", "-").out


def test_advice_suits_the_kind_of_profile():
    def advice(profile):
        return validate(profile)["rules"][0]["remedy"]

    assert "perf" in advice(samples("sampled", "main:0:0| 1: 0"))
    assert "perf" in advice(samples("empty", "# sample profile with no records"))
    assert "instrumented" in advice(indexed("counted", [Function("main", 1, [0])]))


@pytest.mark.parametrize("suffix, repairable", [
    (".1", True), (".cfi", True), (".argprom", True), (".omp_outlined", False)])
def test_any_suffix_hides_a_sampled_function(suffix, repairable):
    plain = samples("plain", "work:9000:90| 1: 9000")
    contrast("name-not-canonical", "warning", samples("bad", f"work{suffix}:9000:90| 1: 9000"),
             plain, repairable)
    few = samples("few", f"main:9000:90| 1: 9000|work{suffix}:9:1| 1: 9")
    assert validate(few).rules("note") == {"name-not-canonical": "note"}


def test_the_verdict_says_that_no_build_was_given():
    app = indexed("app", busy())
    assert "no build was given" in profkit("validate", app).out.splitlines()[2]
    assert "not checked" not in profkit("validate", app, "--against", app, "--llvm", 22).out


def test_a_repair_says_when_it_did_nothing():
    app, build = indexed("app", busy()), indexed("build", busy()[2:])
    assert "nothing was repaired: no safe repair" in profkit(
        "validate", app, "--against", build, "--fix", "-o", "out", status=1).out
    assert "nothing was repaired: nothing needed" in profkit(
        "validate", app, "--fix", "-o", "out").out
    assert "nothing" not in profkit("validate", "app.proftext", "--fix", "-o", "out").out


def test_patterns_that_start_alike_are_all_tried():
    names = ["gc", "gc_mark", "gc_mark_all", "gd", "a.c;gc_sweep.llvm.7"]
    app = indexed("app", [Function(name, 1, [5000]) for name in names])
    matching = ["*", "g*", "gc", "gc*", "gc_*_all", "gc_m*k", "gc_sweep", "*.c;*", "gd*"]
    failing = ["g", "gc_", "gc_mark_", "gc_n*", "gc*x", "h*", "*x"]
    report = validate(app, *policy(f"require-hot: {sorted(matching + failing)}\n"))
    assert report.messages("required-function-cold").split("\n") == [
        f"no function matches '{pattern}'" for pattern in sorted(failing)]


def test_patterns_are_searched_in_parts():
    app = indexed("app", [Function(f"f{i}", 1, [10**9 if i % 1000 == 999 else i])
                          for i in range(10000)])
    report = validate(app, *policy("require-hot: [f999, f9999, 'f*8']\n"))
    assert report.messages("required-function-cold").startswith("'f*8' reaches a count of 9998,")
    assert len(report.findings("required-function-cold")) == 1


def test_the_layout_of_create_gcov_is_repaired():
    healthy = CORPUS / "sample/nested-gcc12.afdo"
    padded = bytearray((CORPUS / "sample/nested-gcc11.afdo").read_bytes())
    padded[4] = 2
    contrast("afdo-padded-strings", "error", write("padded", bytes(padded)), healthy, True)
    assert Path("fixed").read_bytes() == healthy.read_bytes()


def test_a_baseline_that_cannot_be_read():
    path = CORPUS / "instr/clang22-ir.profdata"
    contrast("baseline-unusable", "error", [path, "--baseline", "missing"],
             [path, "--baseline", path])

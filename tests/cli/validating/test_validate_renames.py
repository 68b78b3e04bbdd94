"""Functions that a build has under another name, and those that only the build has."""
import pytest

from findings import busy, contrast, indexed, repair, validate
from harness import profkit
from instr_files import Function, content


def program(name, *functions):
    return indexed(name, [*busy(), *(Function(each, 9, [40000]) for each in functions)])


@pytest.mark.parametrize("old, new, words", [
    ("work", "src/a.c;work", "now static, in 'src/a.c'"),
    ("a.c;work", "work", "no longer static"),
    ("_Z4worki", "a.cc;_ZL4worki", "now static"),
    ("_Z4worki", "a.cc;_ZN12_GLOBAL__N_14workEi", "now static"),
    ("_ZN1A4workEi", "_ZNK1A4workEil", "signature is now 'A::work(int, long) const'"),
    ("a.cc;_ZN12_GLOBAL__N_14workEi", "a.cc;_ZN12_GLOBAL__N_14workEl", "signature")])
def test_a_changed_declaration_is_followed(old, new, words):
    app, build = program("app", old), program("build", new)
    report = contrast("declaration-changed", "error", [app, "--against", build],
                      [app, "--against", app], repairable=True)
    assert words in report.messages("declaration-changed")
    assert content("fixed") == content(build)


@pytest.mark.parametrize("old, new", [
    (["_Z4worki"], ["_Z4workl", "_Z4workc"]), (["_Z4worki", "_Z4workc"], ["_Z4workl"]),
    (["work"], ["a.c;work", "b.c;work"]), (["a.c;init"], ["b.c;init"]),
    (["_Z4workIiEvT_"], ["_Z4workIlEvT_"]), (["_ZN1A4workEi"], ["_ZN1B4workEi"])])
def test_a_declaration_is_not_guessed(old, new):
    report = validate(program("app", *old), "--against", program("build", *new))
    assert report.rules() == {"unmatched-functions": "error"}


def test_a_function_that_became_static_can_be_stale_too():
    build = indexed("build", [*busy(), Function("a.c;work", 10, [0])])
    assert validate(program("app", "work"), "--against", build).rules() == {
        "stale-functions": "error"}


def test_overloads_become_static_together():
    app, build = program("app", "_Z1fi", "_Z1fl"), program("new", "a.cc;_ZL1fi", "a.cc;_ZL1fl")
    assert repair(app, "--against", build).applying == 100


def test_another_hash_is_another_function():
    build = indexed("build", [*busy(), Function("_Z4workl", 10, [0])])
    assert validate(program("app", "_Z4worki"), "--against", build).rules() == {
        "unmatched-functions": "error"}


@pytest.mark.parametrize("layout", ["/{root}/m{i}/util.c", "{root}\\m{i}\\src\\util.c"])
@pytest.mark.parametrize("count", [256, 257, 3000])
def test_many_namesakes_keep_their_own_counts(layout, count):
    old, new = (indexed(root, [Function(layout.format(root=root, i=i) + ";init", 7, [i + 99])
                               for i in range(count)]) for root in ("old", "new"))
    assert repair(old, "--against", new).applying == 100
    assert content("fixed") == content(new)


def test_new_code_is_counted():
    app, build = program("app"), program("build", "added", "a.c;other")
    report = contrast("new-functions", "note", [app, "--against", build], [app, "--against", app])
    assert sorted(report.functions("new-functions")) == ["a.c;other", "added"]
    assert (report.applying, report["build"]["profiled_functions"]) == (100, 7)
    assert "77.8% of the build has a profile (7 of 9 functions)" in profkit(
        "validate", app, "--against", build).out

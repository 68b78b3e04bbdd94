"""Validating, repairing and rebasing the trees of real programs, with gcc as the judge."""
import json
from pathlib import Path

import pytest

from findings import contrast, repair, validate
from gcc_trees import (INTERVAL, RELEASES, SUMMARY, TIME, TOPN, Build, Gcda, files_of, functions_in,
                       gcc, swap_steps)
from harness import profkit, run, write


def shifted(name, text):
    return "\n\n" + text


def replacing(old, new):
    return lambda name, text: text.replace(old, new)


def optimized_after_training(build):
    """The assembly that a training of this very build gives."""
    said, assembly = build.train().use()
    assert not said
    for path in (build.root / build.objects).rglob("*.gcda"):
        path.unlink()
    return assembly


MOVES = {
    "lines": dict(root="old", edit=shifted),
    "everything": dict(root="new", sources="code/c", objects="out", edit=shifted),
    # The checksums take in the path of a source, so it is spelled the same in every run.
    "absolute": dict(root=".", sources="/proc/self/cwd/src", objects="{}/out"),
}


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("move", MOVES)
def test_a_repaired_tree_is_as_good_as_a_new_training(release, move):
    Build(release, "old").instrument().train(into="trained")
    build = Build(release, **{key: value.format(Path.cwd()) if isinstance(value, str) else value
                              for key, value in MOVES[move].items()}).instrument()
    assert not validate("trained", "--against", build.program)["passed"]
    fixed = repair("trained", "--against", build.program)
    assert not fixed.rules() and fixed.applying == 100
    said, assembly = build.use("fixed")
    assert not said
    assert assembly == optimized_after_training(build)


@pytest.mark.parametrize("against", ["objects", "archive", "stripped", "notes", "tree", "lto"])
def test_every_form_of_a_build_serves_a_repair(against):
    flags = ["-flto", "-ffat-lto-objects"] if against == "lto" else []
    Build(12, "old", flags=flags).instrument().train(into="trained")
    build = Build(12, "new", "code", "out", flags, shifted)
    build.instrument("-ftest-coverage", generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    objects = sorted((build.root / "out").rglob("*.o"))
    run("ar", "rc", "app.a", *objects)
    run("strip", build.program, "-o", "stripped")
    for path in objects if against == "notes" else []:
        path.unlink()
    repair("trained", "--against", {"archive": "app.a", "stripped": "stripped", "tree": "fresh",
                                    "lto": build.program}.get(against, build.root / "out"))
    assert files_of("fresh").items() <= files_of("fixed").items()
    assert against == "notes" or len(files_of("fixed")) == 3


def test_a_build_of_another_release_does_not_excuse_the_tree():
    build = Build(12, "old").instrument().train(into="trained")
    same = ["trained", "--against", "trained"]
    contrast("gcda-version", "error", [*same, "--gcc=11"], [*same, "--gcc=12"])
    assert "gcda-version" in validate("trained", "--against", build.program, "--gcc=11").rules()


def test_a_code_model_with_large_data():
    flags = ["-mcmodel=medium", "-mlarge-data-threshold=16"]
    build = Build(12, "old", flags=flags).instrument().train()
    assert validate(build.root, "--against", build.program).applying == 100


def test_static_functions_that_change_places_keep_their_own_counts():
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", "code", "out", edit=swap_steps)
    build.instrument(generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    repair("trained", "--against", build.program)
    assert files_of("fixed") == files_of("fresh")


@pytest.mark.parametrize("sources", ["code984", "code991", "code3842", "code6972", "code7607"])
def test_a_header_whose_checksums_are_near_those_of_its_source_by_chance(sources):
    """Under these paths, `clamp` seems to lie some hundreds of lines from `work`."""
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", sources, "out")
    build.instrument(generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    repair("trained", "--against", build.program)
    assert files_of("fixed") == files_of("fresh")


def test_a_header_that_nothing_tells_from_its_source_is_left_out():
    """Under this path, `clamp` seems to lie near `main`, which is alone in its file."""
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", "code78", "out").instrument()
    assert repair("trained", "--against", build.program).functions("gcda-function-missing") == [
        "clamp"]


@pytest.mark.parametrize("gap", [0, 1500])
def test_a_new_function_does_not_get_the_counts_of_the_one_in_its_place(gap):
    def edit(name, text):
        spread = text.replace("}\n", "}\n" + "\n" * gap) if name == "work.c" else text
        return spread.replace("seldom", "other")

    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", "code", "out", edit=edit).instrument()
    assert repair("trained", "--against", build.program).functions("gcda-function-missing") == [
        "other"]


def test_a_new_function_far_from_its_only_neighbor_gets_no_counts():
    def edit(helper):
        work = (f"static __attribute__((noinline)) int {helper}(int x) {{ return x + 1; }}"
                + "\n" * 600
                + f"unsigned work(unsigned x, unsigned y) {{ return {helper}(x + y); }}\n")
        return lambda name, text: work if name == "work.c" else text

    Build(12, "old", edit=edit("seldom")).instrument().train(into="trained")
    build = Build(12, "new", "code", "out", edit=edit("other")).instrument()
    assert repair("trained", "--against", build.program).functions("gcda-function-missing") == [
        "other"]


@pytest.mark.parametrize("gap", [0, 254, 600, 4094])
def test_a_new_function_in_a_shared_header_gets_no_counts(gap):
    def edit(helper):
        added = (f"static __attribute__((noinline)) unsigned {helper}(unsigned x) "
                 "{ return x + sink; }\n" + "\n" * gap + "static")

        def change(name, text):
            return (text.replace("static", added).replace("return x;", f"return {helper}(x);")
                    if name == "shared.h" else text)
        return change

    Build(12, "old", edit=edit("before")).instrument().train(into="trained")
    build = Build(12, "new", "code", "out", edit=edit("after")).instrument()
    missing = repair("trained", "--against", build.program).functions("gcda-function-missing")
    assert missing.count("after") == 2


@pytest.mark.parametrize("release", [release for release in RELEASES if release > 8])
def test_each_diagnostic_of_gcc_is_predicted(release):
    def edit(name, text):
        if name == "work.c":
            text = text.replace("return x + 1;", "if (x == 5) sink--; return x + 1;")
        return {"lib/copy.c": "\n" + text, "main.c": text + "int added(int x) { return x; }\n"}.get(
            name, text)

    trained = Build(release, "app").instrument().train()
    assert validate("app/obj", "--against", trained.program).applying == 100
    build = Build(release, "app", edit=edit).instrument()
    report = validate("app/obj", "--against", build.program)
    said, _ = build.use()
    for rule, pattern in {"gcda-lines-moved": "source locations for function NAME",
                          "gcda-flow-changed": "(?:control flow of|data for) function NAME does",
                          "gcda-function-missing": "profile for function NAME not found"}.items():
        assert set(report.functions(rule)) == functions_in(said, pattern) != set()
    assert 0 < report.applying < 100
    fixed = repair("app/obj", "--against", build.program)
    said, _ = build.use("fixed")
    assert "error" not in said
    assert set(fixed.functions("gcda-function-missing")) == {"often", "added"} == functions_in(
        said, "profile for function NAME not found")


def test_a_file_that_gcc_will_not_find():
    build = Build(12, "app").instrument().train(into="elsewhere")
    report = validate("elsewhere", "--against", build.program)
    assert report.rules() == {"gcda-not-found": "error"} and report.applying == 0
    assert build.use("elsewhere")[0].count("file not found") == 3
    build.run(build.program, env={"GCOV_PREFIX": str(Path("prefixed").resolve())})
    assert validate("prefixed", "--against", build.program).rules() == {"gcda-not-found": "warning"}
    build.train()
    Path("app/obj/work.gcda").unlink()
    assert "work.gcda" in validate("app/obj", "--against", build.program).messages("gcda-not-found")


def test_other_counted_arcs_are_seen_and_solved():
    def expecting(value):
        return replacing("if (x & 8)", f"if (__builtin_expect((x & 8) != 0, {value}) && x > 4)")

    old = Build(12, "old", edit=expecting(0)).instrument("-ftest-coverage").train()
    new = Build(12, "new", edit=expecting(1)).instrument("-ftest-coverage")
    arguments = [old.root / "obj", "--against", new.root / "obj"]
    report = contrast("gcda-arcs-differ", "error", arguments, [*arguments[:2], old.root / "obj"],
                      repairable=True)
    assert report.functions("gcda-arcs-differ") == ["often"]
    assert new.use("fixed") == ("", optimized_after_training(new))


@pytest.mark.parametrize("old, new", [(11, 12), (12, 11), (8, 10), (10, 13), (12, 16)])
def test_a_tree_is_carried_to_another_release(old, new):
    Build(old, "old").instrument("-ftest-coverage").train()
    build = Build(new, "new").instrument("-ftest-coverage")
    assert validate("old/obj", "--against", "new/obj").rules()["gcda-version"] == "error"
    assert not repair("old/obj", "--against", "new/obj").rules()
    said, assembly = build.use("fixed")
    # GCC 8 keeps only the lead of the most frequent value, so the code may differ.
    assert not said and (old == 8 or assembly == optimized_after_training(build))
    for path in Path("old").rglob("*.gcno"):
        path.unlink()
    assert ".gcno" in profkit("validate", "old/obj", "--against", "new/obj", "--fix", "-o", "no",
                              status=1).err


def test_inline_functions_of_cxx():
    header = ("template <int N> __attribute__((noinline)) int f(int x) {\n"
              "    return x % N ? x : -x; }\n"
              "struct B { virtual int g(int x) { return x > 9 ? 1 : x; } };\n"
              "namespace { struct D : B { int g(int x) override { return x & 1 ? 2 : x; } }; }\n")
    compiler = gcc(12, "g++")

    def build(root, sources, *flags):
        write(f"{root}/{sources}/a.cc", header + "B *pick() { return new D; }\n"
              "int n = f<3>(pick()->g(4));\n")
        write(f"{root}/{sources}/b.cc", header + "B *pick(); int main() { B *b = pick(); int s = 0;"
              "for (int i = 0; i < 9999; i++) s += b->g(f<3>(i)); return !s; }\n")
        run(compiler, "-O2", *flags, f"{sources}/a.cc", f"{sources}/b.cc", "-o", "app", cwd=root)

    build("old", "src", f"-fprofile-generate={Path.cwd()}/trained")
    build("new", "moved", f"-fprofile-generate={Path.cwd()}/fresh")
    run("old/app")
    run("new/app")
    assert not repair("trained", "--against", "new/app").rules()
    assert files_of("fixed") == files_of("fresh")


def test_a_file_that_libgcov_overwrote_keeps_its_old_end():
    Build(12, "app").instrument().train()
    size = Path("app/obj/lib/copy.gcda").stat().st_size
    Build(12, "app", edit=replacing("void never", "// ")).instrument().train()
    assert Path("app/obj/lib/copy.gcda").stat().st_size == size
    assert not validate("app/obj", "--against", "app/app").rules()


def test_each_change_beside_an_unchanged_build():
    Build(12, "old").instrument(generate="-fprofile-generate=../trained").train()

    def against(name, **changes):
        return ["trained", "--against", Build(12, "old", **changes).instrument(
            generate="-fprofile-generate=../trained").program.rename(name)]

    same = against("same")
    contrast("gcda-lines-moved", "error", against("a", edit=shifted), same, repairable=True)
    contrast("gcda-flow-changed", "error", against("b", edit=replacing("x & 1", "x & 1 && x > 9")),
             same, repairable=True)
    contrast("gcda-function-missing", "error", against("c", sources="code"), same, repairable=True)
    contrast("gcda-not-found", "error", against("d", objects="out"), same, repairable=True)


def test_rebasing():
    Build(11, "old").instrument().train(into="trained")
    Build(11, "old").instrument("-ftest-coverage")
    build = Build(12, "new", "code", "out", edit=replacing("x & 1", "x & 1 && x > 9"))
    build.instrument("-ftest-coverage")
    arguments = ["rebase", "trained", "--onto", "new/out", "-o", "carried", "--from"]
    report = json.loads(profkit(*arguments, "old/obj", "--format=json").out)
    assert [function["name"] for function in report["retrain"]] == ["seldom"]
    said, _ = build.use("carried")
    assert "error" not in said and functions_in(said, "function NAME not found") == {"seldom"}
    profkit(*arguments, "old/obj", "--min-matched=100", status=1)
    assert "does not belong" in profkit(*arguments, "new/out", status=1).err
    assert "no .gcno" in profkit(*arguments, "trained", status=1).err


def test_a_new_tree_in_its_place_says_where_gcc_will_look():
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new").instrument().train()
    repair("trained", *(word for path in Path("new").rglob("*.gcda")
                        for word in ("--against", path)))
    assert not build.use("fixed")[0]


def test_what_cmake_probes_the_compiler_with_is_no_part_of_the_build():
    build = Build(12, "app").instrument().train()
    Build(12, "app/CMakeFiles/3.25/probe").instrument("-ftest-coverage")
    assert not validate(build.root, "--against", build.root).rules()


def bump_first_site(gcda):
    gcda.first(TOPN)[0] += 1


def make_first_rank_negative(gcda):
    gcda.first(TIME)[0] = -1


@pytest.mark.parametrize("rule, damage, flags, complaint", [
    ("gcda-site-total", bump_first_site, [], "corrupted value profile"),
    ("gcda-kinds-missing", lambda gcda: gcda.without(INTERVAL), [], "error"),
    ("gcda-negative-time", make_first_rank_negative, ["-fprofile-correction"], "error"),
    ("gcda-no-summary", lambda gcda: gcda.without(SUMMARY), [], None)])
def test_gcc_reacts_to_damage_as_the_rule_says(rule, damage, flags, complaint):
    build = Build(12, "app", flags=flags).instrument("-ftest-coverage").train()
    said, healthy = build.use()
    gcda = Gcda("app/obj/work.gcda")
    damage(gcda)
    gcda.save("app/obj/work.gcda")
    assert not said and list(validate("app/obj", "--against", build.program).rules()) == [rule]
    said, assembly = build.use()
    assert complaint in said if complaint else not said and assembly != healthy


@pytest.mark.parametrize("objects, flags", [
    (".", ["-fprofile-prefix-path={}/app"]), ("{}/app/obj", []), ("../obj", [])])
def test_the_names_of_files_below_a_profile_directory(objects, flags):
    here = Path.cwd()
    flags, generate = [flag.format(here) for flag in flags], f"-fprofile-generate={here}/trained"

    def build(**changes):
        return Build(12, "app", objects=objects.format(here), flags=flags, **changes).instrument(
            generate=generate)

    trained = build().train()
    profkit("merge", "trained", "-o", "merged")
    report = validate("merged", "--against", trained.program)
    assert report["passed"] and report.applying == 100 and not trained.use("merged")[0]
    edited = build(edit=shifted)
    assert not repair("merged", "--against", edited.program).rules()
    assert not edited.use("fixed")[0]

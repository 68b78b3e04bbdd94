"""What the validator says will happen, against what real compilers then do."""
import re
from pathlib import Path

import pytest

from block_programs import program
from findings import contrast, repair, samples, validate
from harness import llvm_profdata, profkit, run, tool, write
from instr_files import Function, content, text
from programs import FRONT_END, IR, clang, compile_with, fetch, train

PGO = ["--for", "pgo"]


def profile(release, source, flags=IR, name="app", merger=None, runs=(2000,)):
    raws = train(release, source, flags, f"{name}-train", runs)
    llvm_profdata("merge", *raws, "-o", name, release=merger or release)
    return name


def build(source, *flags, release=22, name="build.o"):
    clang(release, "-O2", "-c", *flags, source, "-o", name)
    return ["--against", name]


def profiled(ir):
    """The functions of some IR that have an entry count above zero."""
    entries = dict(re.findall(r'^!(\d+) = !\{!"function_entry_count", i64 (-?\d+)', ir, re.M))
    return {name for name,
            node in re.findall(r'^define [^@]*@"?([^"(]+)"?\(.* !prof !(\d+)', ir, re.M)
            if int(entries[node]) > 0}


def used(release, source, name, *flags):
    return profiled(compile_with(release, source, name, *flags).out)


STATICS = {"add", "mix", "classify"}
EVERYTHING = STATICS | {"main", "longest", "collatz"}


@pytest.mark.parametrize("release, changes", [
    (14, [[]]), (22, [["-Os"], ["-O3", "-fPIC"]])])
def test_mismatches_are_clangs(release, changes):
    source = fetch("shapes.cpp")
    app = profile(release, source)
    mismatched = 0
    for flags in changes:
        report = validate(app, *build(source, *IR, *flags))
        warnings = compile_with(22, source, app, *flags, "-mllvm",
                                "-no-pgo-warn-mismatch-comdat-weak=false").err
        expected = set(re.findall(r"\(hash mismatch\) (\S+) Hash", warnings))
        ours = {re.split("[;:]", name)[-1] for name in report.functions("stale-functions")}
        assert ours == expected and report["build"]["mismatched_functions"] == len(expected)
        assert (report.applying == 100) == ("-O3" in flags)
        mismatched += len(expected)
    assert mismatched


def test_every_form_of_a_build_gives_one_answer():
    source = fetch("words.c")
    app = profile(22, source)
    write(source, source.read_text().replace("if (n % 2 == 0)", "if (n % 7 == 0) n = rand(); "
                                             "else if (n % 2 == 0)"))
    Path("objects").mkdir()
    build(source, *IR, name="objects/words.o")
    run(tool("ar"), "rc", "words.a", "objects/words.o")
    raw, = train(22, source, IR, "new", runs=[0])
    run(tool("strip"), "new", "-o", "stripped")
    weights = {name: sum(function.counts) for (name, _), function in content(app).items()}
    expected = round(100 - 100 * weights["collatz"] / sum(weights.values()), 3)
    for form in ("objects/words.o", "objects", "words.a", "new", "stripped", raw):
        report = validate(app, "--against", form)
        assert report.applying == expected and report.functions("stale-functions") == ["collatz"]
    assert used(22, source, app) == EVERYTHING - {"collatz"}


@pytest.mark.parametrize("flags", [["-ftemporal-profile"],
                                   ["-mllvm", "-pgo-instrument-loop-entries"]])
def test_another_way_of_counting_is_not_stale(flags):
    source = fetch("words.c")
    special, usual = profile(22, source, [*IR, *flags], "special"), profile(22, source)
    assert used(22, source, special) == EVERYTHING
    run(tool("strip"), "special-train", "-o", "stripped")
    run(tool("strip"), "app-train", "-o", "usual-stripped")
    for app, against in ((special, "special-train"), (special, "stripped"), (special, usual),
                         (special, "app-train"), (special, "usual-stripped"),
                         (usual, "special-train"), (usual, "stripped")):
        report = validate(app, "--against", against)
        assert report.applying == 100 and not report.rules(), (app, against)


@pytest.mark.parametrize("option, more", [("-pgo-block-coverage", ["-ftemporal-profile"]),
                                          ("-pgo-function-entry-coverage", [])])
def test_byte_coverage_has_hashes_of_its_own(option, more):
    source, flags = fetch("words.c"), [*IR, *more, "-mllvm", option]
    app = profile(22, source, flags)
    assert validate(app, *build(source, *flags)).applying == 100
    assert f"profile is made with {option}" in profkit(
        "validate", app, *build(source, *IR), status=1).err
    assert f"build is made with {option}" in profkit(
        "validate", profile(22, source), *build(source, *flags), status=1).err


def test_stale_coverage_fails():
    source = fetch("words.c")
    app = profile(22, source, FRONT_END)
    same = [app, *build(source, *FRONT_END, name="same.o")]
    write(source, source.read_text().replace("if (n % 2 == 0)", "if (n > 0 && n % 2 == 0)"))
    report = contrast("coverage-mismatch", "error", [app, *build(source, *FRONT_END)], same)
    assert report["purpose"] == "coverage"


def test_static_functions_are_not_inlined_into_another_program():
    source = fetch("words.c")
    app, other = profile(22, source), write("other.c", "int other(void) { return 1; }\n")
    report = contrast("unmatched-functions", "error", [app, *build(other)],
                      [app, *build(source, name="same.o")])
    assert report.applying == 0
    report = validate(app, *build(write("main.c", "int main(void) { return 0; }\n")))
    assert report.rules() == {"unmatched-functions": "error"}
    assert report["build"]["applying_functions"] == 1


def test_a_program_may_be_inlined_into_main():
    source = fetch("words.c")
    app = profile(22, source)
    inlined = "static inline __attribute__((always_inline)) int"
    write(source, re.sub(r"KEEP (static )?int", inlined, source.read_text())
          .replace("{add, add, add, mix}", "{0}").replace("steps[i % 4]", "add"))
    report = validate(app, *build(source, "-g"))
    assert report.applying == 100 and not report.rules()


def test_another_path():
    source = fetch("words.c")
    app, moved = profile(22, source), source.resolve()
    report = contrast("static-path-mismatch", "error", [app, *build(moved, *IR)],
                      [app, *build(source, *IR, name="same.o")], repairable=True)
    assert {name.split(";")[1] for name in report.functions("static-path-mismatch")} == STATICS
    assert used(22, moved, app) == EVERYTHING - STATICS
    assert used(22, moved, "fixed") == EVERYTHING
    assert validate("fixed", "--against", "build.o").applying == 100
    promoted = [re.findall(r"icmp eq ptr %\w+, @add", compile_with(22, moved, name).out)
                for name in (app, "fixed")]
    assert not promoted[0] and promoted[1], "call targets are renamed too"


def test_unique_names_in_one_build():
    source, flag = fetch("words.c"), "-funique-internal-linkage-names"
    app = profile(22, source)
    contrast("name-suffix-mismatch", "warning", [app, *build(source, *IR, flag)],
             [app, *build(source, *IR, name="same.o")], repairable=True)
    assert (len(used(22, source, app, flag)), len(used(22, source, "fixed", flag))) == (3, 6)


def test_an_older_compiler():
    source = fetch("words.c")
    app = profile(22, source)
    assert "unsupported" in clang(16, f"-fprofile-use={app}", "-c", source, status=1).err
    contrast("static-name-delimiter", "error", [app, "--llvm", 16], [app, "--llvm", 22])
    report = validate(app, *build(source, *IR, release=16))
    assert {"version-too-new", "edge-order-mismatch"} <= set(report.rules())
    assert len(report.findings("static-name-delimiter")) == 3


def test_hash_width():
    source = write("app.c", program(1, 40))
    flags = FRONT_END[:1]
    wide, right = profile(19, source, flags, merger=22), profile(19, source, flags, "right")
    whole = used(22, source, right)
    assert len(used(22, source, wide)) < len(whole) - 5
    for target in ([], ["--llvm", 22]):
        contrast("frontend-hash-width", "error", [wide, *PGO, *target], [right, *PGO], True)
        assert used(22, source, "fixed") == whole
    new_build = build(source, *flags)
    assert validate(wide, *new_build).applying < 90 and validate(right, *new_build).applying == 100
    assert validate(wide).rules() == {"frontend-hash-width": "warning"}
    assert not validate(wide, "--for", "coverage").rules()


def test_hash_downgrade():
    source = write("app.c", program(1, 40))
    low, right = profile(22, source, FRONT_END, merger=19), profile(22, source, FRONT_END, "right")
    contrast("frontend-hash-downgrade", "error", [low, *PGO], [right, *PGO], repairable=True)
    assert used(22, source, low) < used(22, source, "fixed") == used(22, source, right)
    assert "frontend-hash-downgrade" in validate(right, *PGO, "--llvm", 19).rules()
    profkit("validate", right, *PGO, "--llvm", 19, "--fix", "-o", "old", status=1)
    assert not Path("old").exists()


@pytest.mark.parametrize("trained, other, cause", [
    (IR, FRONT_END, "that the front end instruments"), (FRONT_END, IR, "at IR level")])
def test_a_build_of_both_kinds_is_named_as_the_cause(trained, other, cause):
    source = fetch("words.c")
    rest = build(write("rest.c", "int g(int n) { return n ? 3 : g(n + 1); }\n"), *trained,
                 name="rest.o")
    report = profkit("validate", profile(22, source, trained), *PGO, *build(source, *other), *rest,
                     status=1).out
    assert cause in report and "control flow has changed" not in report


def test_kinds_of_instrumentation():
    source = fetch("words.c")
    app = profile(22, source)
    same = [app, *build(source, *IR, name="same.o")]
    assert contrast("mixed-profile-kinds", "error", [app, *build(source, *FRONT_END)],
                    same).applying == 0
    report = contrast("build-not-instrumented", "note", [app, *build(source)], same)
    assert report["build"]["by_names_only"] and report.applying == 100
    rest = build(write("rest.c",
                       "".join(f"int g{i}(void) {{ return {i}; }}\n" for i in range(100))))
    contrast("under-instrumented", "warning", [*same, *rest], same)
    entries = profile(22, source, [*IR, "-mllvm", "-pgo-function-entry-coverage"], "entries")
    contrast("wrong-format-for-use", "error", [entries, *PGO], entries)
    assert "not yet supported" in clang(22, "-fprofile-use=entries", "-c", source, status=1).err
    contrast("undertrained", "warning", profile(22, source, name="thin", runs=[0]), app)


def test_objects_of_two_releases_in_one_program():
    source = fetch("words.c")
    app = profile(22, source)
    build(write("old.c", "int old(void) { return 1; }"), *IR, release=16, name="old.o")
    clang(22, "-O2", *IR, source, "old.o", "-o", "mixed")
    contrast("mixed-raw-layout", "error", [app, "--against", "mixed"],
             [app, "--against", "app-train"])


def test_correlation():
    source = fetch("words.c")
    flags = [*IR, "-g", "-Wl,--build-id", "-mllvm", "-profile-correlate=debug-info", "-mllvm",
             "-disable-vp"]
    raw, = train(22, source, flags, "right", runs=[2000])
    clang(22, "-O1", *flags, source, "-o", "wrong")
    contrast("correlation-missing", "error", raw, [raw, "--binary", "right"])
    contrast("correlation-build-id", "error", [raw, "--binary", "wrong"],
             [raw, "--binary", "right"])
    assert validate(raw, "--binary", "right", "--against", "right").applying == 100


def test_the_two_builds_of_context_sensitive_pgo():
    source = fetch("words.c")
    base = profile(22, source)
    second = profile(22, source, [f"-fprofile-use={base}", "-fcs-profile-generate"], "cs")
    llvm_profdata("merge", base, second, "-o", "both")
    contrast("cs-without-base", "error", second, "both")
    for program_name in ("app-train", "cs-train"):
        assert validate("both", "--against", program_name).applying == 100
    assert "-fcs-profile" in profkit("validate", base, "--against", "cs-train", status=1).err


def test_an_outlier_makes_clang_take_hot_code_for_cold():
    source = fetch("words.c")
    functions = [*content(profile(22, source)).values(), Function("spin", 1, [2**46])]
    profkit("convert", write("in", text(functions, ":ir")), "-o", "bad")

    def cold_functions(name):
        return len(re.findall(r"^; Function Attrs: .*\bcold\b", compile_with(22, source, name).out,
                              re.M))

    assert validate("bad").rules() == {"dominant-counter": "error"}
    assert repair("bad", "--lossy")["passed"]
    assert cold_functions("bad") > cold_functions("fixed") == cold_functions("app")


PICK = """void left(void), right(void);
static inline __attribute__((always_inline)) void inner(void) { left(); }
void pick(int x) {
    if (x)
        inner();
    else
        right();
    left();
}
"""


def sample_use(name, *flags):
    return profiled(clang(22, "-O2", "-g", "-S", "-emit-llvm", *flags, "-o", "-",
                          f"-fprofile-sample-use={name}", "pick.c").out)


def test_samples_against_symbols():
    plain = build(write("pick.c", PICK), "-g")
    bad = samples("bad", "pick.llvm.4:9000:3000| 1: 9000|inner:900:1| 0: 900|gone:100:1| 1: 100")
    report = validate(bad, *plain)
    assert report.applying == 9 and report.functions("unmatched-functions") == ["gone"]
    assert repair(bad, *plain).applying == 99
    assert (sample_use(bad), sample_use("fixed")) == (set(), {"pick"})
    profkit("convert", "fixed", "--md5", "-o", "hashed")
    assert validate("hashed", *plain).applying == 99


def test_samples_against_probes():
    flag, exact = "-fpseudo-probe-for-profiling", ["-mllvm", "-salvage-stale-profile=0"]
    source = write("pick.c", PICK)
    ir = clang(22, "-O2", flag, "-S", "-emit-llvm", source, "-o", "-").out
    checksum = int(re.search(r'i64 (\d+), !"pick"', ir)[1])
    probed, plain = build(source, flag, name="probed.o"), build(source)
    right, stale = (samples(name, f"pick:9000:3000| 1: 9000| !CFGChecksum: {value}")
                    for name, value in (("right", checksum), ("stale", checksum + 1)))
    assert contrast("stale-functions", "error", [stale, *probed], [right, *probed]).applying == 0
    assert (sample_use(stale, flag, *exact), sample_use(right, flag, *exact)) == (set(), {"pick"})
    lines = samples("lines", "pick:9000:3000| 1: 9000")
    contrast("probe-mode-mismatch", "error", [right, *plain], [right, *probed])
    contrast("probe-mode-mismatch", "error", [lines, *probed], [lines, *plain])


RUST = """
#[inline(never)]
fn collatz(mut n: u64) -> u64 {
    let mut steps = 0;
    while n > 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

#[inline(never)]
fn digits(n: u64) -> u64 {
    if n < 10 { 1 } else { 1 + digits(n / 10) }
}

fn main() {
    let limit = std::hint::black_box(3000);
    std::hint::black_box((1..limit).map(|n| collatz(n) + digits(n)).sum::<u64>());
}
"""


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_a_new_crate_version(mangling):
    rustc = [tool("rustc", optional=True), "-O", "-Ccodegen-units=1", *mangling,
             write("app.rs", RUST)]
    run(*rustc, "-Cmetadata=0.1.0", "-Cprofile-generate", "-o", "app")
    run("./app", env={"LLVM_PROFILE_FILE": "run.profraw"})
    profkit("merge", "run.profraw", "-o", "old.profdata")
    healthy = ["old.profdata", "--against", Path("app").rename("trained")]
    run(*rustc, "-Cmetadata=0.1.1", "-Cprofile-generate", "-o", "app")

    def optimized(name):
        run(*rustc, "-Cmetadata=0.1.1", f"-Cprofile-use={name}", "--emit=llvm-ir,link", "-o", "app")
        return {word for word in ("collatz", "digits")
                for function in profiled(Path("app.ll").read_text()) if word in function}

    bad = ["old.profdata", "--against", Path("app").rename("bumped")]
    assert contrast("rust-symbol-hash-drift", "error", bad, healthy, repairable=True).applying < 1
    assert validate("fixed", *bad[1:]).applying == 100
    assert (optimized("old.profdata"), optimized("fixed")) == (set(), {"collatz", "digits"})


def test_rust_coverage_is_no_pgo_profile():
    run(tool("rustc", optional=True), "-Cinstrument-coverage", write("app.rs", RUST), "-o", "app")
    run("./app", env={"LLVM_PROFILE_FILE": "run.profraw"})
    llvm_profdata("merge", "run.profraw", "-o", "covered")
    contrast("wrong-format-for-use", "error", ["covered", *PGO], ["covered", "--against", "app"])

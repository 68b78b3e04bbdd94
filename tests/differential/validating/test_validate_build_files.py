"""Which files of a directory make up the build, and what a build cannot show."""
import os
import shutil
from pathlib import Path

import pytest
from findings import contrast, validate
from harness import CORPUS, PROFKIT, profkit, run, tool, write
from programs import IR, clang

SOURCE = """
int api(int n);
__attribute__((noinline, visibility("hidden")))
int hot(int x) { EDIT return x % 3 ? x * 5 : x / 3; }
int api(int n) { volatile int s = 0; for (int i = 0; i < n; i++) s = hot(i); return s; }
int main(int argc, char **argv) { api(argc * 100000); return 0; }
"""
EDIT = "if (x % 7 == 2) return api(x % 2);"


def build(path, *flags, edit="", age=0, source=SOURCE):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    clang(22, "-O2", *flags, write("k.c", source.replace("EDIT", edit)), "-o", path)
    os.utime(path, (0, 2_000_000_000 - age))
    return path


def trained(program, name="app.profdata"):
    run(f"./{program}", env={"LLVM_PROFILE_FILE": "run.profraw"})
    profkit("merge", "run.profraw", "-o", name)
    return name


def uses(report):
    return {file["path"]: file["use"] for file in report["build"]["files"]}


@pytest.mark.parametrize("old, new", [
    ("app.old", "app"), ("old/app", "new/app"), ("first", "second"),
    ("deps/my_app-0123456789abcdef", "my-app")])
def test_an_old_program_does_not_hide_staleness(old, new):
    profile = trained(build(f"out/{old}", *IR, age=60))
    build(f"out/{new}", *IR, edit=EDIT)
    report = validate(profile, "--against", "out")
    assert report.rules() == {"stale-functions": "error"}
    assert uses(report) == {f"out/{old}": "passed-over", f"out/{new}": "read"}
    assert f"older build of out/{new}" in report.messages("build-file-passed-over")
    assert validate(profile, "--against", "out", "--against", f"out/{old}").applying == 100


def test_the_instrumented_program_does_not_speak_for_the_optimised_one_that_replaced_it():
    profile = trained(build("out/deps/app-0123456789abcdef", *IR, age=60))
    build("out/app", edit=EDIT)
    assert validate(profile, "--against", "out")["build"]["by_names_only"]


def test_cargo_going_back_to_an_older_program():
    profile = trained(build("out/deps/zoo-0123456789abcdef", *IR, age=60))
    build("out/deps/zoo-fedcba9876543210", *IR, edit=EDIT)
    os.link("out/deps/zoo-0123456789abcdef", "out/zoo")
    report = validate(profile, "--against", "out")
    assert report.applying == 100 and uses(report)["out/zoo"] == "read"


def test_cargo_keeps_the_program_of_an_earlier_version():
    def cargo(version):
        write("Cargo.toml", f'[package]\nname = "app"\nversion = "{version}"\nedition = "2021"\n')
        run(tool("cargo", optional=True), "build", "--release", "--offline", "--target-dir=target",
            env={"RUSTFLAGS": "-Cprofile-generate"})

    write("src/main.rs", "#[inline(never)] fn hot(n: u64) -> u64 { if n % 3 == 0 { 7 } else { n } }"
          "fn main() { std::hint::black_box((0..100000).map(hot).sum::<u64>()); }")
    cargo("0.1.0")
    profile = trained("target/release/app")
    assert validate(profile, "--against", "target/release").applying == 100
    cargo("0.2.0")
    report = validate(profile, "--against", "target/release")
    assert report.applying == 0 and not report["passed"]


def test_two_programs_are_both_the_build():
    profile = trained(build("out/app", *IR, age=60))
    build("out/tool", *IR, source=SOURCE.replace("api(argc * 100000);", "if (argc) api(hot(1));"))
    report = validate(profile, "--against", "out")
    assert report.applying == 100 and not report.rules()
    assert set(uses(report).values()) == {"read"}


@pytest.mark.parametrize("first, second", [("a/test", "b/test"), ("app.one", "app.two")])
def test_programs_of_like_names_with_functions_of_their_own(first, second):
    own = "int one(void) { return 1; } int two(void) { return 2; }"
    profile = trained(build(f"out/{first}", *IR, age=60, source=SOURCE + own))
    build(f"out/{second}", *IR)
    assert set(uses(validate(profile, "--against", "out")).values()) == {"read"}


def test_two_variants_that_are_both_trained():
    first = trained(build("out/narrow", *IR, age=60), "first")
    second = trained(build("out/wide", *IR, edit=EDIT), "second")
    report = validate(first, second, "--against", "out")
    assert report.applying == 100 and not report.rules("note").get("build-file-passed-over")


@pytest.mark.parametrize("first, second", [("first", "second"), ("one/app", "two/app")])
def test_the_second_stage_does_not_replace_the_first(first, second):
    profile = trained(build(f"out/{first}", *IR, age=60))
    build(f"out/{second}", f"-fprofile-use={profile}", "-fcs-profile-generate")
    report = validate(profile, "--against", "out")
    assert report.applying == 100 and not report.rules()


def test_a_program_that_is_older_than_its_object():
    profile = trained(build("out/app", *IR, age=60))
    build("out/k.o", *IR, "-c", "-flto", edit=EDIT)
    report = contrast("build-has-two-versions", "warning", [profile, "--against", "out"],
                      [profile, "--against", "out/app"])
    assert report.rules() == {"build-has-two-versions": "warning"}
    assert report.functions("build-has-two-versions") == ["hot"]


def test_compiler_probes_are_not_the_build():
    profile = trained(build("app", *IR))
    probe = "out/CMakeFiles/3.25.1/CompilerIdC/a.out"
    build(probe, *IR, source="int main(void) { return 0; }")
    assert "compiler probes" in profkit("validate", profile, "--against", "out", status=1).err
    build("out/CMakeFiles/app.dir/k.c.o", *IR, "-c", "-flto=thin")
    report = contrast("build-file-passed-over", "note", [profile, "--against", "out"],
                      [profile, "--against", "app"])
    assert uses(report) == {probe: "passed-over", "out/CMakeFiles/app.dir/k.c.o": "read"}
    assert ("  the build is out/CMakeFiles/app.dir/k.c.o (LLVM bitcode); 1 file passed over\n"
            in profkit("validate", profile, "--against", "out").out)


def cut_short(path):
    write(path, Path(build(path, *IR, "-c", "-flto")).read_bytes()[:-100])


def lost_member(path):
    run(tool("ar"), "rcT", path, build("member.o", *IR, "-c"))
    os.remove("member.o")


@pytest.mark.parametrize("make, cause", [
    (cut_short, "cut short"), (lost_member, "member.o"),
    (lambda path: run(tool("gcc-12"), "-flto", "-c", "k.c", "-o", path), "GCC's LTO"),
    (lambda path: clang(22, "--target=powerpc64-ibm-aix", "-c", "k.c", "-o", path), "XCOFF")])
def test_an_unread_file_is_no_reason_to_train_again(make, cause):
    profile = trained(build("app", *IR))
    build("out/other.o", *IR, "-c", source="int other(int x) { return x ? 1 : 2; }")
    make("out/k.o")
    report = contrast("build-file-unread", "warning", [profile, "--against", "out"],
                      [profile, "--against", "app"])
    assert report.rules() == {"build-file-unread": "warning", "build-cannot-tell": "warning"}
    assert cause in report.messages("build-file-unread")
    assert report["build"]["unknown_percent"] == 100
    assert "rain again" not in profkit("validate", profile, "--against", "out").out
    assert cause in profkit("validate", profile, "--against", "out/k.o", status=1).err


def test_a_directory_that_cannot_be_listed_is_unread():
    profile = trained(build("app", *IR))
    build("out/other.o", *IR, "-c", source="int other(int x) { return x ? 1 : 2; }")
    os.mkdir("out/closed", 0), os.chmod(".", 0o777), shutil.copy(PROFKIT, "profkit")
    user = {} if os.getuid() else {"user": 65534}
    text = run("./profkit", "validate", profile, "--against", "out", status=None, **user).out
    assert "cannot tell" in text and "out/closed" in text and "rain again" not in text
    assert "out/closed: cannot list" in run("./profkit", "graph", "out/closed", "-o", "graph",
                                            status=1, **user).err


@pytest.mark.parametrize("flags, cause", [
    (["-s"], "stripped"), ([], "stripped"),
    (["-fuse-ld=lld", "-flto", "-Dnoinline=always_inline"], "inlined")], ids=str)
def test_what_an_ordinary_program_cannot_show(flags, cause):
    profile = trained(build("app", *IR))
    run(tool("strip"), "-x" if not flags else "-g", build("x", "-Wl,-E", *flags))
    report = contrast("build-cannot-tell", "warning", [profile, "--against", "x"],
                      [profile, "--against", build("whole")])
    assert report.rules() == {"build-cannot-tell": "warning"}
    assert report.functions("build-cannot-tell") == ["hot"]
    assert cause in report.messages("build-cannot-tell")
    assert report["verdict"].startswith("cannot tell")


@pytest.mark.parametrize("inlining", ["", "-Dnoinline=always_inline"])
def test_static_functions_of_a_part_without_instrumentation(inlining):
    library = SOURCE.replace(', visibility("hidden")))', ")) static").split("int main")[0]
    main = write("main.c", "int api(int); int main(int argc, char **argv) { api(argc << 16); }")
    profile = trained(build("app", *IR, main, source=library))
    clang(22, "-O2", *IR, "-c", main, "-o", write("out/main.o", ""))
    build("out/k.o", "-c", *inlining.split(), source=library)
    report = validate(profile, "--against", "out")
    assert report.rules() == {"build-cannot-tell": "warning"}
    assert sorted(report.functions("build-cannot-tell")) == ["api", "k.c;hot"]
    # A namesake that has counters of its own is another function.
    os.remove("out/k.o")
    clang(22, "-O2", *IR, "-c", write("other.c", library.replace("EDIT", EDIT)), "-o", "out/o.o")
    assert validate(profile, "--against", "out").functions("unmatched-functions") == ["k.c;hot"]


def test_the_thread_count_never_shows():
    for index in range(600):
        source = ("thin.bc", "x86_64.obj", "object.wasm", "msvc-names.txt")[index % 4]
        shutil.copy(CORPUS / "objects" / source, write(f"out/{index}", ""))
    one, many = (validate(CORPUS / "companions/plain.profraw", "--against", "out", "-j", threads)
                 for threads in (1, 4))
    assert one == many and one.applying == 100 and len(uses(one)) == 450

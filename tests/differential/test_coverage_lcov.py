"""Tracefiles, against llvm-cov."""
import os
import shutil
from pathlib import Path

import pytest

from covered_programs import write_suite
from harness import BUILD, CORPUS, profkit, run, tool, write
from manual import code_blocks
from programs import FRONT_END, RELEASES, clang
from tracefiles import branch_totals, build_and_run, line_counts, mismatches, ours, parse, theirs

RUST_PROGRAM = """
fn larger<T: PartialOrd>(a: T, b: T) -> T { if a < b { b } else { a } }
fn never(n: u32) -> u32 { n + 1 }
fn parse(text: &str) -> Result<u32, std::num::ParseIntError> {
    let n = text.parse::<u32>()?;
    match n { 0 => Ok(never(0)), 1..=9 => Ok(larger(n, 5)), _ => Ok(n) }
}
fn main() {
    let sum: u32 = ["3", "x", "12", "7"].iter().filter_map(|text| parse(text).ok()).sum();
    assert!(larger(1.5, 0.5) > 1.0 && sum > 0);
}
#[test]
fn it_parses() { assert_eq!(parse("3"), Ok(5)); }
"""


def corpus_programs(release=22, *flags):
    shutil.copytree(CORPUS / "coverage", "src")
    return [build_and_run(release, f"src/{name}.cpp", *flags) for name in ("second", "first")]


def assert_same_content(mine, peer):
    mine, peer = parse(mine), parse(peer)
    assert mine.keys() == peer.keys()
    for path in peer:
        for key in ("FN", "FNDA", "FNF", "FNH", "DA", "LF", "LH"):
            assert mine[path][key] == peer[path][key], (path, key)


@pytest.mark.parametrize("seed, flags, sparse", [
    (1, [], []), (2, ["-fcoverage-mcdc"], ["--sparse"]), (3, ["-O1"], [])])
def test_random_programs_byte_for_byte(seed, flags, sparse):
    programs = [build_and_run(22, source, *flags) for source in write_suite("src", seed, 3, 60)]
    peer = theirs(programs, merge_options=sparse)
    assert mismatches(peer) and peer.out.count("BRDA") > 1000
    assert ours(programs, *sparse).out == peer.out
    assert ours(programs, *sparse, "-j1").out == peer.out


@pytest.mark.parametrize("release", RELEASES)
def test_each_release(release):
    programs = corpus_programs(release)
    mine = ours(programs).out
    assert mine == theirs(programs, merged_by=release).out
    own = theirs(programs, release=release).out
    assert_same_content(mine, own)
    for path, fields in parse(own).items():
        assert branch_totals(fields).items() <= branch_totals(parse(mine)[path]).items()


@pytest.mark.parametrize("release", [14, 19])
def test_random_programs_of_older_releases(release):
    programs = [build_and_run(release, *write_suite("src", release, 1, 60), "-std=c++17")]
    assert ours(programs).out == theirs(programs, merged_by=release).out


def test_rust():
    run(tool("rustc", optional=True), "-Cinstrument-coverage", write("app.rs", RUST_PROGRAM))
    run("./app", env={"LLVM_PROFILE_FILE": "runs/app.profraw"})
    assert ours(["app"]).out == theirs(["app"]).out
    assert line_counts(ours(["app"]).out, "app.rs")[3] == 0


@pytest.mark.parametrize("option", ["--skip-branches", "--skip-functions", "--summary-only",
                                    r"--ignore-filename-regex=\.h$", "--compilation-dir=/a/./b"])
def test_the_options_of_llvm_cov(option):
    programs = corpus_programs()
    assert ours(programs, option).out == theirs(programs, option).out != ours(programs).out


def test_libraries_objects_and_archives():
    write("lib.c", "int half(int x) {\n if (x & 1)\n return 0;\n return x / 2;\n}\n")
    write("app.c", "int half(int);\nint main(void) { return half(4) + half(6) + half(3); }\n")
    clang(22, *FRONT_END, "-fPIC", "-c", "lib.c", "app.c")
    clang(22, *FRONT_END, "-shared", "lib.o", "-o", "libhalf.so")
    run("ar", "rc", "all.a", "app.o", "lib.o")
    build_and_run(22, "app.c", "./libhalf.so")
    wanted = theirs(["app", "libhalf.so"]).out
    assert line_counts(wanted, "lib.c") == {1: 3, 2: 3, 3: 1, 4: 2, 5: 3}
    for binaries in (["app", "libhalf.so"], ["app.o", "lib.o"], ["all.a"], ["all.a", "app"]):
        assert ours(binaries).out == wanted


@pytest.mark.parametrize("flags", [
    ["-flto=thin"], ["--target=arm64-apple-macos11"], ["--target=x86_64-pc-windows-gnu"],
    ["--target=powerpc64-linux-gnu"], ["--target=wasm32-wasi"]], ids=lambda flags: flags[0])
def test_every_object_format(flags):
    shutil.copytree(CORPUS / "coverage", "src")
    # WebAssembly gives main another name.
    source = ["src/first.cpp", "-Dmain=start"]
    write("main.cpp", "int start(int, char **);\nint main() { return start(1, nullptr); }\n")
    clang(22, "-c", "main.cpp")
    build_and_run(22, *source, "main.o")
    clang(22, *FRONT_END, *flags, "-c", *source, "-o", "first.o")
    assert ours(["first.o"]).out == theirs(["first"]).out


def test_correlated_runs_of_several_programs():
    programs = corpus_programs(22, "-mllvm", "-profile-correlate=binary", "-Wl,--build-id")
    correlated = ours(programs).out
    for program in programs:
        build_and_run(22, f"src/{program}.cpp")
    assert correlated == theirs(programs).out


def edited_counts(old, new):
    text = profkit("merge", "-q", "runs", "--to", "text").out
    head, tail = text.split("tally")
    return write("edited.proftext", head + "tally" + tail.replace(f"\n{old}\n", f"\n{new}\n", 1))


def loop_program():
    write("loop.c", "int s;\nvoid tally(int i) {\n if (i >= 0)\n  s++;\n else\n  s--;\n}\n"
          "int main(void) { for (int i = 0; i < 1000; i++) tally(i); }\n")
    return [build_and_run(22, "loop.c")]


def test_a_negative_count_is_written_as_zero():
    programs = loop_program()
    raced = edited_counts(1000, 999)
    assert line_counts(theirs(programs, profile=raced).out, "loop.c")[6] == 2**64 - 1
    result = ours(programs, profile=raced)
    assert line_counts(result.out, "loop.c")[6] == 0 and "BRDA:3,0,1,0\n" in result.out
    assert "tally" in result.err and "negative" in result.err


def test_branch_counts_are_not_cut_to_32_bits():
    programs = loop_program()
    profkit("merge", "-w", f"{2**32},runs", "-o", "long.profdata")
    assert "BRDA:3,0,0,-\n" in theirs(programs, profile="long.profdata").out
    assert f"BRDA:3,0,0,{1000 * 2**32}\n" in ours(programs, profile="long.profdata").out


def test_both_versions_of_a_function_count():
    write("app.c", "int main(int n, char **v) {\n#ifdef LOUD\n if (n)\n  return 1;\n#endif\n"
          " return 0;\n}\n")
    programs = [build_and_run(22, "app.c", name="quiet"),
                build_and_run(22, "app.c", "-DLOUD", name="loud")]
    assert line_counts(theirs(programs).out, "app.c")[1] == 1
    counts = line_counts(ours(programs).out, "app.c")
    assert counts[1] == 2 and counts[4] == 1


def test_a_mapping_that_the_linker_dropped_is_explained():
    write("a/util.c", "static int f(int x) { return x; }\nint a(void) { return f(0); }\n")
    write("b/util.c", "static int f(int x) {\n return x ? 1 : 0;\n}\n"
          "int a(void);\nint main(void) { return a() + f(0); }\n")
    programs = [build_and_run(22, "a/util.c", "b/util.c")]
    result = ours(programs)
    assert result.out == theirs(programs).out and 2 not in line_counts(result.out, "b/util.c")
    assert "util.c:f: the linker kept its mapping" in result.err
    result = ours([build_and_run(22, "a/util.c", "b/util.c", "-funique-internal-linkage-names")])
    assert line_counts(result.out, "b/util.c")[2] == 1 and not result.err


def test_genhtml_accepts_it():
    programs = corpus_programs()
    ours(programs, "-o", "coverage.info")
    result = run(tool("genhtml"), "--branch-coverage", "coverage.info", "-o", "pages")
    assert "WARNING" not in result.err and "branches" in result.out
    assert Path("pages/index.html").exists()


def follow(heading):
    Path("bin").mkdir()
    Path("bin/clang++").symlink_to(tool("clang++-22"))
    tool("genhtml")
    path = os.pathsep.join([str(Path("bin").resolve()), str(BUILD), os.environ["PATH"]])
    run("bash", "-ec", code_blocks("coverage.md", "sh", heading)[0],
        env={"PATH": path, "CARGO_NET_OFFLINE": "true"})
    assert Path("pages/index.html").exists()
    return Path("coverage.info").read_text()


def test_the_cmake_recipe():
    shutil.copytree(CORPUS / "coverage", ".", dirs_exist_ok=True)
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\n"
          "enable_testing()\n" + "".join(
              f"add_executable({name} {name}.cpp)\nadd_test(NAME {name} COMMAND {name})\n"
              for name in ("first", "second")))
    tracefile = follow("CMake")
    assert sorted(Path(path).name for path in parse(tracefile)) == [
        "first.cpp", "second.cpp", "shared.h"]
    assert line_counts(tracefile, "shared.h")[12] == 65


def test_the_cargo_recipe():
    tool("cargo", optional=True)
    write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    write("src/main.rs", RUST_PROGRAM)
    write("build.rs", "fn main() {}\n")
    tracefile = follow("Cargo")
    assert [Path(path).name for path in parse(tracefile)] == ["main.rs"]
    counts = line_counts(tracefile, "main.rs")
    assert counts[5] == 1 and counts[9] == 0

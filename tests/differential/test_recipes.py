"""docs/recipes.md, run on small programs."""
import os
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from harness import BUILD, CORPUS, PROFDATA, profkit, run, tool, write
from manual import code_blocks
from programs import clang, fetch
from projects import Project

RUST_PROGRAM = """
#[inline(never)]
fn steps(mut n: u64) -> u64 {
    let mut count = 0;
    while n > 1 { n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }; count += 1; }
    count
}
fn main() { println!("{}", (1..std::hint::black_box(5000)).map(steps).sum::<u64>()); }
#[test]
fn it_counts() { assert_eq!(steps(6), 8); }
"""


def recipe(heading):
    return code_blocks("recipes.md", "sh", heading)[0]


def shell(script, status=0):
    path = os.pathsep.join([str(Path("bin").resolve()), str(BUILD), os.environ["PATH"]])
    return run("bash", "-ec", script, status=status,
               env={"PATH": path, "CARGO_NET_OFFLINE": "true"})


@pytest.fixture
def crate():
    tool("cargo", optional=True)
    write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    write("src/main.rs", RUST_PROGRAM)


@pytest.fixture
def toolchain():
    Path("bin").mkdir()
    Path("bin/clang").symlink_to(tool("clang-22"))
    Path("bin/ld.lld").symlink_to(tool("ld.lld-22"))


def test_clang_with_cmake_and_the_gate(toolchain):
    source = fetch("words.c")
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(app C)\n"
          "add_executable(app words.c)\n"
          "target_compile_options(app PRIVATE -Werror=backend-plugin)\n")
    assert "100" in shell(recipe("clang with CMake")).out
    assert b".text.hot." in Path("release/CMakeFiles/app.dir/words.c.o").read_bytes()
    assert "\nwords.c;classify\n" in profkit("convert", "app.profdata", "--to=text", "-o-").out

    workflow = code_blocks("recipes.md", "yaml")[0]
    _, *steps = re.findall(r"run: \|\n((?: {10}.*\n)+)", workflow)
    gate = textwrap.dedent("".join(steps))
    assert "Similarity: 100.00%" in shell(gate).out
    shutil.rmtree("runs")
    source.write_text(source.read_text().replace("collatz", "hailstone"))
    Path("report.html").unlink()
    shell(gate, status=1)
    assert "collatz" in Path("report.html").read_text()


@pytest.mark.parametrize("heading", ["ThinLTO", "Context-sensitive PGO"])
def test_with_lto(toolchain, heading):
    project = Project("c", 1)
    project.directory = "."
    project.write()
    *steps, last = recipe(heading).splitlines()
    warn = "-mllvm -pgo-warn-missing-function -Wl,-mllvm,-pgo-warn-missing-function"
    result = shell("\n".join([*steps, f"{last} {warn}"]))
    assert "fit for PGO\n  100% of the counts" in result.out and "warning" not in result.err


def test_cargo(crate):
    write("build.rs", "fn main() { std::hint::black_box((0..9999u64).sum::<u64>()); }")
    result = shell(recipe("Cargo"))
    assert "fit for PGO" in result.out and "warning" not in result.err
    assert "app::steps" in profkit("show", "app.profdata").out
    assert "build_script" not in profkit("show", "--all", "app.profdata").out
    assert not list(Path().glob("*.profraw"))


def test_what_cargo_pgo_runs():
    write("target/pgo-profiles/default.profraw", (CORPUS / "instr/clang22-ir.profraw").read_bytes())
    Path("bin").mkdir()
    Path("bin/llvm-profdata").symlink_to(PROFDATA)
    [check] = [line for line in recipe("cargo-pgo").splitlines() if line.startswith("profkit")]
    merged = "target/pgo-profiles/merged.profdata"
    merge = f"llvm-profdata merge -o {merged} target/pgo-profiles/*.profraw"
    assert shell(f"{check}\n{merge}").out == shell(check).out
    assert "indexed" in profkit("show", merged).out


def test_cargo_llvm_cov(crate):
    tool("cargo-llvm-cov", optional=True)
    tool("llvm-cov-22")
    assert re.search(r"^TOTAL .* 66.67%", shell(recipe("cargo-llvm-cov")).out, re.M)


def test_kernel_autofdo():
    clang(22, "-O2", "-g", fetch("words.c"), "-o", "vmlinux")
    for name, scale in (("server", 1), ("desktop", 2), ("previous", 3)):
        lines = "".join(f" {offset}: {900 * scale}\n" for offset in range(10))
        write("text", "".join(f"{function}:{9000 * scale}:{900 * scale}\n{lines}"
                              for function in ("collatz", "longest")))
        profkit("convert", "text", "-o", f"{name}.afdo")
    *commands, build = recipe("Kernel AutoFDO").splitlines()
    assert "Similarity: 100.00%" in shell("\n".join(commands)).out
    compiled = clang(22, "-O2", "-g", f"-fprofile-sample-use={build.split('=')[-1]}", "-S",
                     "-emit-llvm", "words.c", "-o", "-")
    assert '"TotalCount", i64 90000' in compiled.out
    assert re.search(r'"function_entry_count", i64 [1-9]', compiled.out)

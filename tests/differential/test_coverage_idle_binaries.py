"""Programs that made none of the runs do not distort a tracefile."""
import os
import shutil
from pathlib import Path

import pytest

from harness import run, tool, write
from tracefiles import build_and_run, line_counts, ours, parse


def test_an_older_build_in_a_directory_adds_no_lines():
    current = "int main(int n, char **words) {\n  return n > 9 ? 1 : 0;\n}\n"
    Path("deps").mkdir()
    old = build_and_run(22, write("t.c", "int gone(int x) {\n  return x;\n}\n\n" + current),
                        name="deps/t-0123456789abcdef", runs=False)
    os.utime(old, (1, 1))
    new = build_and_run(22, write("t.c", current), name="deps/t-fedcba9876543210")
    scanned = ours(["deps"])
    assert scanned.out == ours([new]).out and "older build" in scanned.err
    assert "gone" in ours(["deps", old]).out
    run(old, env={"LLVM_PROFILE_FILE": "runs/old.profraw"})
    assert "gone" in ours(["deps"]).out


@pytest.mark.parametrize("order", [1, -1])
def test_a_program_that_never_ran_does_not_show_the_main_of_another(order):
    programs = [build_and_run(22, write(f"{name}.c", "int main(void) {\n  return 0;\n}\n"),
                              runs=name == "ran") for name in ("ran", "idle")]
    tracefile = ours(programs[::order]).out
    assert line_counts(tracefile, "ran.c") == {1: 1, 2: 1, 3: 1}
    assert line_counts(tracefile, "idle.c") == {1: 0, 2: 0, 3: 0}


def test_cargo_leaves_old_tests_beside_a_program_of_the_same_name():
    cargo = tool("cargo", optional=True)
    library = ("pub fn f(x: u8) -> u8 { if x > 1 { 1 } else { 2 } }\n"
               "#[test]\nfn t() { assert_eq!(f(2), 1); }\n")
    write("src/main.rs", "fn main() { app::f(1); }\n")
    for version, source in ((1, "pub fn gone() -> u8 {\n    1\n}\n" + library), (2, library)):
        write("Cargo.toml", f'[package]\nname = "app"\nversion = "0.{version}.0"\n'
              'edition = "2021"\n[[bin]]\nname = "app"\npath = "src/main.rs"\ntest = false\n')
        write("src/lib.rs", source)
        shutil.rmtree("runs", ignore_errors=True)
        env = {"RUSTFLAGS": "-Cinstrument-coverage",
               "LLVM_PROFILE_FILE": f"{Path.cwd()}/runs/%p.profraw"}
        if version == 2:
            run(cargo, "build", "--offline", env=env)
        run(cargo, "test", "--offline", "--lib", env=env)
    tracefile = ours(["target/debug/deps"]).out
    assert "gone" not in tracefile and len(parse(tracefile)) == 2
    assert line_counts(tracefile, "lib.rs") == {1: 1, 3: 1}
    assert line_counts(tracefile, "main.rs") == {1: 0}

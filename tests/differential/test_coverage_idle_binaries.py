"""Programs that made none of the runs do not distort a tracefile."""
import os
from pathlib import Path

import pytest

from harness import run, write
from tracefiles import build_and_run, line_counts, ours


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

"""docs/tutorial.md, run from the page and compared with the output that it shows."""
import os
import platform
import re
from pathlib import Path

import pytest

from harness import BUILD, run, tool
from manual import sessions
from programs import fetch

INSTRUCTIONS = re.compile(r"(\d+) million instructions\n")


def run_in_one_shell(commands):
    """The output and the exit status of each command."""
    Path("bin").mkdir()
    Path("bin/clang").symlink_to(tool("clang-22"))
    script = "exec 2>&1\n" + "".join(f"{command}\nprintf '\\0%d\\0' $?\n" for command in commands)
    path = os.pathsep.join([str(Path("bin").resolve()), str(BUILD), os.environ["PATH"]])
    parts = run("bash", "-c", script, env={"PATH": path}).out.split("\0")
    return list(zip(parts[0::2], map(int, parts[1::2])))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the page counts x86-64 instructions")
def test_the_tutorial_shows_what_happens():
    tool("valgrind")
    fetch("sort.c")
    steps = sessions("tutorial.md")
    results = run_in_one_shell(command for command, _ in steps)
    assert len(results) == len(steps)
    counted = []
    for (command, shown), (output, status) in zip(steps, results):
        assert status == ("not fit" in shown), command
        if count := INSTRUCTIONS.fullmatch(output):
            # The instructions of memcpy are the C library's, which differ between systems.
            counted.append(int(count[1]))
            assert counted[-1] == pytest.approx(int(INSTRUCTIONS.fullmatch(shown)[1]), rel=0.15)
        else:
            assert output == shown, command
    plain, fast, stale, rebased = counted
    assert fast < 0.6 * plain and stale > 0.95 * plain and rebased < 1.02 * fast

"""The step of action.yml, run as GitHub's runner would run it."""
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, CORPUS, ROOT, run, tool, write

ACTION = (ROOT / "action.yml").read_text()
PROFILE = CORPUS / "instr/clang22-ir.profdata"


def act(status, **inputs):
    """Gives the job summary."""
    passed = re.findall(r"^ +(\w+): \$\{\{ inputs\.(\w+) \}\}", ACTION, re.M)
    env = {variable: str(inputs.pop(name, "")) for variable, name in passed}
    assert not inputs
    env.update(GITHUB_ACTION_PATH=str(ROOT), GITHUB_STEP_SUMMARY=str(write("summary", "")),
               GITHUB_OUTPUT=str(write("output", "")), PATH=f"{BUILD}:{os.environ['PATH']}")
    run(tool("bash"), "-ec", re.search(r"run: '(.*)'", ACTION)[1], env=env, status=status)
    return Path("summary").read_text()


def test_a_fit_profile_passes():
    summary = act(0, profile=PROFILE)
    assert summary.startswith("### Profile validation passed\n") and "fit for PGO" in summary
    assert re.fullmatch(r"verdict=.*: fit for PGO.*\n", Path("output").read_text())


@pytest.mark.parametrize("inputs, cause", [
    ({"llvm": 16}, "LLVM 16"), ({"against": CORPUS / "companions/plain.o"}, "0%"),
    ({"policy": "missing.yaml"}, "missing.yaml")])
def test_a_failure_fails_the_step_and_is_summarized(inputs, cause):
    summary = act(1, profile=PROFILE, **inputs)
    assert summary.startswith("### Profile validation failed\n") and cause in summary


def test_strict_fails_on_warnings():
    write("few.proftext", ":ir\nmain\n1\n1\n1\n")
    assert "warning" in act(0, profile="few.proftext", strict="false")
    act(1, profile="few.proftext", strict="true")
    assert act(2, profile="few.proftext", strict="yes") == ""


def test_paths_are_lines_and_stay_text():
    names = ["-a $(b) <img>.profdata", "``` c.profdata"]
    for name in names:
        write(name, PROFILE.read_bytes())
    heading, *report = act(0, profile=" \r\n".join(names) + "\n\n").splitlines()
    assert "passed" in heading and all(line.startswith("    ") for line in report if line)


def test_no_profile_is_an_error():
    assert "could not run" in act(2)

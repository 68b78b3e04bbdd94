"""Tracefiles of a generated C++ test suite, beside llvm-cov."""
import os
import shlex
import subprocess
import sys
from pathlib import Path

from compare import LLVM, PROFKIT, SEED, Case, execute, same_bytes

sys.path.append(str(Path(__file__).parents[1] / "helpers"))
from covered_programs import write_suite  # noqa: E402


def exporting(work, programs, functions, from_raw):
    suite = work / f"suite-{programs}"
    binaries = [suite / f"program{index}" for index in range(programs)]
    runs, merged = suite / "runs", suite / "merged.profdata"
    ours, theirs = suite / "ours.info", suite / "theirs.info"
    merge = [LLVM, "merge", runs, "-o", merged]
    export = ["llvm-cov-22", "export", "-format=lcov", f"-instr-profile={merged}",
              *(f"-object={binary}" for binary in binaries)]

    def prepare():
        if merged.exists():
            return
        for source, binary in zip(write_suite(suite, SEED, programs, functions, 2), binaries):
            execute(["clang++-22", "-w", "-fprofile-instr-generate", "-fcoverage-mapping", source,
                     "-o", binary])
            subprocess.run([binary], check=True,
                           env={**os.environ, "LLVM_PROFILE_FILE": str(runs / "%p.profraw")})
        execute(merge)

    script = " && ".join(shlex.join(map(str, command)) for command in [merge] * from_raw + [export])
    return Case(f"{'raw files' if from_raw else 'a merged profile'} of {programs} programs to lcov",
                [PROFKIT, "merge", "-q", runs if from_raw else merged, "-o", ours,
                 *(f"--binary={binary}" for binary in binaries)],
                [["sh", "-c", f"{script} >{shlex.quote(str(theirs))}"]], 7 if from_raw else 4,
                prepare, lambda: same_bytes(ours, theirs))


def cases(work):
    for programs in (5, 50):
        for from_raw in (False, True):
            yield exporting(work, programs, 2000, from_raw)

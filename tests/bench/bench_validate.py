"""Validating, beside llvm-profdata merely merging the same profile again."""
import json
import subprocess

from compare import LLVM, PROFKIT, Case, at_each_thread_count
from workloads import indexed_files, one_binary

FUNCTIONS = 120_000


def validating(work, name, target, against=False):
    profile, build = work / "validated.profdata", work / "validated-build.profraw"
    ours = [PROFKIT, "validate", profile, "--llvm=22", *(["--against", build] if against else [])]

    def link(path, made):
        path.unlink(missing_ok=True)
        path.symlink_to(made.resolve())

    def prepare():
        link(profile, indexed_files(work, FUNCTIONS, 1) / "run000000.profdata")
        if against:
            link(build, one_binary(work, FUNCTIONS, 1, "ir") / "run000000.profraw")

    def check():
        report = json.loads(subprocess.check_output([*ours, "--format=json"]))
        shown = subprocess.check_output([LLVM, "show", profile], text=True)
        assert f"Total functions: {report['functions']}\n" in shown
        assert f"Total count: {report['counts']}\n" in shown
        assert not against or report["build"]["applying_percent"] == 100

    return Case(name, ours, at_each_thread_count(LLVM, "merge", profile, "-o", work / "theirs.out"),
                target, prepare, check)


def cases(work):
    yield validating(work, "validate 120,000 functions, beside merging them again", 3)
    yield validating(work, "the same with `--against` a build of 120,000 functions", None, True)

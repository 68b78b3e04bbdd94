"""Validating, beside llvm-profdata merely merging the same profile again."""
import json
import random
import subprocess

from compare import LLVM, PROFKIT, SEED, Case, at_each_thread_count
from workloads import indexed_files, names, one_binary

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


def with_patterns(work):
    """The peer is the same validation without the policy, which may be 0.2 s faster."""
    profile, policy = work / "validated.profdata", work / "patterns.yaml"
    plain = [PROFKIT, "validate", profile]

    def prepare():
        validating(work, "", None).prepare()
        chosen = random.Random(SEED).sample(names(FUNCTIONS), 500)
        patterns = [*chosen, *(f"llvm::Class{index}::*" for index in range(500))]
        # Most patterns fail, which is the slow case: every name has to be demangled.
        policy.write_text(json.dumps({"version": 1, "require-hot": patterns,
                                      "rules": {"required-function-cold": "warning"}}))

    return Case("the same with 1,000 policy patterns, beside validating without them",
                [*plain, "--policy", policy], [plain], None, prepare)


def cases(work):
    yield validating(work, "validate 120,000 functions, beside merging them again", 3)
    yield validating(work, "the same with `--against` a build of 120,000 functions", None, True)
    yield with_patterns(work)

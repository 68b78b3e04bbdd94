"""Ordering functions by temporal traces."""
import sys
from pathlib import Path

from compare import LLVM, PROFDATA, SEED, Case, execute, same_bytes

sys.path.append(str(Path(__file__).parents[1] / "helpers"))
from traces import random_traces  # noqa: E402


def case(work, functions, traces, length):
    indexed = work / f"traces-{functions}.profdata"
    ours, theirs = work / "ours.out", work / "theirs.out"

    def prepare():
        if not indexed.exists():
            text = indexed.with_suffix(".proftext")
            text.write_text(random_traces(SEED, functions, traces, length))
            execute([LLVM, "merge", text, "-o", indexed])

    return Case(f"`order`, {traces} traces among {functions:,} functions",
                [PROFDATA, "order", indexed, "-o", ours], [[LLVM, "order", indexed, "-o", theirs]],
                target=4, prepare=prepare, check=lambda: same_bytes(ours, theirs))


def cases(work):
    yield case(work, 3000, 20, 2000)
    yield case(work, 30_000, 100, 10_000)

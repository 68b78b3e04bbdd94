"""`runs` beside our own merge of the same files. It may take five times as long."""
import json

from compare import PROFKIT, Case
from workloads import one_binary

RUNS = 5000


def cases(work):
    out = work / "runs.json"

    def check():
        listing = json.loads(out.read_text())
        assert listing["count"] == RUNS and listing["smallest_set"]["similarity"] >= 0.99

    for functions, mode in (150, "coverage"), (2000, "ir"):
        directory = work / f"{mode}-{functions}x{RUNS}"
        yield Case(f"`runs`, {RUNS:,} runs of {functions:,} functions, beside `profkit merge`",
                   [PROFKIT, "runs", directory, "--format=json", "-o", out],
                   [[PROFKIT, "merge", directory, "-o", work / "runs.profdata"]], 0.2,
                   lambda shape=(functions, RUNS, mode): one_binary(work, *shape), check)

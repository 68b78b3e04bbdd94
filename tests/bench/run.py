"""Runs the benchmarks whose names match, and prints a Markdown table."""
import argparse
import importlib
import re
import tempfile
from pathlib import Path

import compare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="matched against 'module: case'")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="keep the workloads here, and reuse them")
    parser.add_argument("--baseline", type=Path, help="also time the profkit of this build")
    options = parser.parse_args()
    columns = ["profkit", "Peak", "Peer", "Peak", "Speed", "Target"]
    columns += ["Against the baseline"] if options.baseline else []
    print("| Work | " + " | ".join(columns) + " |")
    print("|---|" + "--:|" * len(columns))
    for source in sorted(Path(__file__).parent.glob("bench_*.py")):
        with tempfile.TemporaryDirectory() as scratch:
            work = (options.keep or Path(scratch)).resolve() / f"seed-{compare.SEED}"
            work.mkdir(parents=True, exist_ok=True)
            for case in importlib.import_module(source.stem).cases(work):
                if re.search(options.pattern, f"{source.stem}: {case.name}"):
                    row = compare.measure(case, work, options.rounds, options.baseline)
                    print("| " + " | ".join(row) + " |", flush=True)


main()

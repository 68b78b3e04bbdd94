"""`show` and `overlap`, whose output must be llvm-profdata's."""
import subprocess

from bench_samples import Workloads
from compare import LLVM, PROFDATA, Case
from workloads import indexed_files, one_binary


def listing(name, prepare, *arguments, target=4):
    """`prepare` gives the input files, which reach both tools in a response file."""
    def case(work):
        inputs = work / "listed.txt"
        commands = [[program, *arguments, f"@{inputs}"] for program in (PROFDATA, LLVM)]

        def check():
            ours, theirs = (subprocess.run(command, check=True, capture_output=True).stdout
                            for command in commands)
            if not ours or ours != theirs:
                raise AssertionError(f"{name}: the listings differ")

        return Case(name, commands[0], commands[1:], target,
                    lambda: inputs.write_text("".join(f'"{path}"\n' for path in prepare(work))),
                    check)
    return case


def indexed(count):
    return lambda work: sorted(indexed_files(work, 120_000, count).iterdir())


def raw(work):
    return one_binary(work, 120_000, 1, "ir").iterdir()


def sampled(count):
    def prepare(work):
        files = Workloads(work)
        for run in range(count):
            files.make_run(run)
        return files.runs[:count]
    return prepare


def cases(work):
    counts = ("show", "--all-functions", "--counts")
    for case in (
            listing("show --all-functions --counts: 120,000 functions", indexed(1), *counts,
                    target=6),
            listing("show, the same of a raw file", raw, *counts),
            listing("show, the same with values", indexed(1), *counts, "--ic-targets",
                    "--memop-sizes"),
            listing("show, the summary alone", indexed(1), "show", target=6),
            listing("show --sample: 25,000 functions", sampled(1), "show", "--sample"),
            listing("show --sample --json", sampled(1), "show", "--sample", "--json"),
            listing("overlap: 120,000 functions", indexed(2), "overlap"),
            listing("overlap --sample: 25,000 functions", sampled(2), "overlap", "--sample")):
        yield case(work)

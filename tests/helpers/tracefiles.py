"""Building programs for coverage, and reading the tracefiles of profkit and llvm-cov."""
import re
from collections import defaultdict
from pathlib import Path

from harness import llvm_profdata, profkit, run, tool
from programs import FRONT_END, clang


def build_and_run(release, source, *flags, name=None, runs=True):
    """Leaves the program, and its run in runs/."""
    name = name or Path(source).stem
    clang(release, *FRONT_END, "-w", source, *flags, "-o", name)
    if runs:
        run(f"./{name}", env={"LLVM_PROFILE_FILE": f"runs/{name}.profraw"}, status=None)
    return name


def repeat(option, values):
    return [word for value in values for word in (option, value)]


def ours(binaries, *options, profile="runs", **run_options):
    return profkit("merge", "-q", profile, *repeat("--binary", binaries), "--to", "lcov", *options,
                   **run_options)


def theirs(binaries, *options, release=22, merged_by=None, merge_options=(), profile=None):
    inputs = [profile] if profile else sorted(Path("runs").iterdir())
    llvm_profdata("merge", *merge_options, *inputs, "-o", "peer.profdata",
                  release=merged_by or release)
    return run(tool(f"llvm-cov-{release}"), "export", "-format=lcov", binaries[0],
               "-instr-profile=peer.profdata", *repeat("-object", binaries[1:]), *options)


def mismatches(result):
    """The number in llvm-cov's warning."""
    found = re.search(r"(\d+) functions have mismatched data", result.err)
    return int(found[1]) if found else 0


def parse(tracefile):
    """{file name: {key: [what follows the key]}}"""
    files = {}
    for record in tracefile.split("end_of_record\n")[:-1]:
        fields = defaultdict(list)
        for line in record.splitlines():
            key, value = line.split(":", 1)
            fields[key].append(value)
        files[fields["SF"][0]] = fields
    return files


def line_counts(tracefile, name):
    fields, = (fields for path, fields in parse(tracefile).items() if path.endswith(name))
    return dict(map(int, entry.split(",")) for entry in fields["DA"])


def branch_totals(fields):
    """{line: how often its branches were taken}; releases number and group branches differently."""
    totals = defaultdict(int)
    for line, _, _, count in (entry.split(",") for entry in fields["BRDA"]):
        if count not in ("-", "0"):
            totals[line] += int(count)
    return totals

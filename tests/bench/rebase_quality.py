"""Carries a profile of profkit from one revision of this repository to another, and compares it
with the stale profile and a fresh one. It makes six builds with clang 22, and needs valgrind."""
import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from compare import PROFKIT

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, capture_output=True,
                          text=True, **options)


def check_out(revision, work):
    """Both revisions use one directory, so that static functions keep their names."""
    shutil.rmtree(work / "source", ignore_errors=True)
    run("git", "-C", ROOT, "archive", f"--output={work}/source.tar", "--prefix=source/", revision)
    run("tar", "-xf", "source.tar", cwd=work)


def build(work, flags):
    """Gives the number of warnings about the profile."""
    shutil.rmtree(work / "build", ignore_errors=True)
    run("cmake", "-S", "source", "-B", "build", "-DCMAKE_C_COMPILER=clang-22",
        "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_C_FLAGS=-O2 {flags}", "-DPROFKIT_INSTALL=OFF",
        cwd=work)
    result = run("cmake", "--build", "build", "--target", "profkit_cli", cwd=work)
    return (result.stdout + result.stderr).count("[-Wbackend-plugin]")


def make_workload(work):
    """Commands that read and write text, indexed and YAML profiles."""
    (work / "in.proftext").write_text(":ir\n" + "".join(
        f"function_{n}\n{n * 7919}\n{n % 9 + 1}\n" + f"{n * n % 100003}\n" * (n % 9 + 1) + "\n"
        for n in range(20000)))
    return [["convert", "in.proftext", "-o", "a.profdata"],
            ["convert", "a.profdata", "-o", "a.yaml"],
            ["merge", "-j1", "a.profdata", "a.yaml", "-o", "b.proftext"],
            ["show", "a.profdata", "--all"], ["diff", "a.profdata", "b.proftext"]]


def train(work, name, workload):
    build(work, "-fprofile-generate -fprofile-update=atomic")
    run(PROFKIT, "graph", "-p", "build", "-o", f"{name}.graph", cwd=work)
    for command in workload:
        run("build/profkit", *command, cwd=work,
            env={**os.environ, "LLVM_PROFILE_FILE": f"{name}/%p.profraw"})
    run(PROFKIT, "merge", name, "-o", f"{name}.profdata", cwd=work)


def instructions(work, workload):
    outputs = [run("valgrind", "--tool=cachegrind", "--cache-sim=no",
                   "--cachegrind-out-file=/dev/null", "build/profkit", *command, cwd=work).stderr
               for command in workload]
    return sum(int(re.search(r"I\s+refs:\s+([\d,]+)", text)[1].replace(",", ""))
               for text in outputs)


def measure(work, old, new):
    workload = make_workload(work)
    for name, revision in ("stale", old), ("fresh", new):
        check_out(revision, work)
        train(work, name, workload)
    report = run(PROFKIT, "rebase", "stale.profdata", "--from", "stale.graph", "--onto",
                 "fresh.graph", "-o", "carried.profdata", "--format", "json", cwd=work).stdout
    print(f"Matched: {json.loads(report)['matched_share']:.1%}\n")
    build(work, "")
    plain = instructions(work, workload)
    print("| Profile | Overlap | Warnings | Instructions, against no PGO |\n|---|--:|--:|--:|")
    for name in "stale", "carried", "fresh":
        warnings = build(work, f"-fprofile-use={work}/{name}.profdata")
        listing = run("llvm-profdata-22", "overlap", f"{name}.profdata", "fresh.profdata", cwd=work)
        overlap = re.search(r"Edge profile overlap: (\S+)", listing.stdout)[1]
        print(f"| {name} | {overlap} | {warnings} | {instructions(work, workload) / plain:.2%} |",
              flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?", default="HEAD")
    parser.add_argument("--keep", type=Path, help="leave the profiles and graph files here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        measure(work, options.old, options.new)


main()

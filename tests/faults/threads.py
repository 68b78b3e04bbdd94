"""Work that is shared among threads gives what one thread gives. tests/fuzz/tsan.sh runs this."""
import os
import shutil
from pathlib import Path

import pytest

import sample_maker
from harness import CORPUS, profdata, profkit, write
from instr_files import IR, Function, raw

NAMES = sample_maker.names(20_000)


def run_of(names, run):
    functions = [Function(name, 7, [run + i % 50] * 4,
                          sites={0: [[(names[run], 3)]]} if len(name) % 5 == 0 else {})
                 for i, name in enumerate(names)]
    return raw(functions, flags=IR, base=run + 1 << 24)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for run in range(4):
        write(folder / f"large/{run}.profraw", run_of(NAMES, run))
        (folder / "indexed").mkdir(exist_ok=True)
        profkit("convert", folder / f"large/{run}.profraw", "-o", folder / f"indexed/{run}.prof")
    for run in range(300):
        write(folder / f"small/{run:03}.profraw", run_of(NAMES[run % 70:][:100], run % 9))
    profkit("convert", folder / "small/000.profraw", "-o", folder / "small/150.profdata")
    profkit("convert", folder / "small/001.profraw", "-o", folder / "small/200.profraw.zst")
    shutil.copytree(folder / "small", folder / "damaged")
    write(folder / "damaged/120.profraw", run_of(NAMES[:100], 1)[:-9])
    for run in range(3):
        maker = sample_maker.Maker(NAMES, 1, run, gaps=0.1)
        write(folder / f"samples/{run}.txt", maker.nested(9000, 3, 1))
        rows = (f"{name},{block},{1 + block / 8 * run}\n" for name in NAMES for block in range(4))
        write(folder / f"blocks/{run}.csv", "".join(rows))
        for name in "llvm22-v4.profdata", "everything.memprofyaml":
            write(folder / f"heap/{run}-{name}", (CORPUS / "heap" / name).read_bytes())
    return folder


@pytest.mark.parametrize("source, output, options", [
    ("large", "out.profdata", []), ("large", "out.proftext", []), ("small", "out.profraw.zst", []),
    ("damaged", "out.profdata", ["--skip-bad"]), ("samples", "out.afdo", ["--compress"]),
    ("samples", "out.txt", []), ("blocks", "out.csv", []), ("heap", "out.profdata", []),
    ("indexed", "out.profdata", [])])
def test_merging(inputs, source, output, options):
    def merged(threads):
        profkit("merge", inputs / source, "-j", threads, "-o", output, *options)
        return Path(output).read_bytes()

    assert merged(4) == merged(1)


def test_failing(inputs):
    assert "120.profraw" in profkit("merge", inputs / "damaged", "-j", 4, "-o", "out", status=1).err
    full = profkit("merge", inputs / "large", "-j", 4, "--to", "text", "-o", "/dev/full", status=1)
    assert "No space left" in full.err


@pytest.mark.parametrize("command, words, expected", [
    (profkit, ["show", "large/0.profraw", "--mangled", "--top", 20_000], NAMES[19_999]),
    (profkit, ["show", "large/0.profraw", "--mangled", "-f", "Class1999.14"], NAMES[19_999]),
    (profkit, ["diff", "large/0.profraw", "large/1.profraw"], "%"),
    (profdata, ["overlap", "large/0.profraw", "large/1.profraw"], "overlap"),
    (profkit, ["validate", "damaged", "--format", "json"], "120.profraw"),
    (profkit, ["validate", "samples", "--format", "json"], "findings")],
    ids=["show", "select", "diff", "overlap", "validate-raw", "validate-samples"])
def test_inspecting(inputs, command, words, expected):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("these commands use one thread for each core")
    alone = command(*words, cwd=inputs, status=None,
                    preexec_fn=lambda: os.sched_setaffinity(0, {min(cores)}))
    shared = command(*words, cwd=inputs, status=alone.returncode)
    assert expected in alone.out and (shared.out, shared.err) == (alone.out, alone.err)


def test_joining_binaries_while_others_are_read():
    folder = CORPUS / "coverage"
    copies = [write(f"{copy}.o", (folder / "clang22.o").read_bytes()) for copy in range(40)]
    command = ["merge", folder / "clang22.profraw", "--to=lcov", "-o", "-",
               *(f"--binary={copy}" for copy in copies)]
    assert profkit(*command, "-j", 4).out == (folder / "clang22.info").read_text()
    for copy in 20, 22:
        write(f"{copy}.o", (folder / "clang22.o").read_bytes()[:200])
    assert "20.o" in profkit(*command, "-j", 4, status=1).err

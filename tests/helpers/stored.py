"""Small runs, and ways to watch or disturb a merge."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, PROFKIT, profkit, write
from instr_files import IR, Function, raw


def run_file(path, *counts, name="f"):
    return write(path, raw([Function(name, 7, list(counts))], flags=IR))


def counts_in(path, name="f"):
    text = profkit("convert", path, "--to", "text", "-o", "-").out
    record = next(part for part in text.split("\n\n") if re.search(f"^{name}$", part, re.M))
    return [int(n) for n in re.search(r"# Counter Values:\n((?:\d+\n?)+)", record)[1].split()]


def files_below(folder="."):
    """With the empty directories that profkit left, so that no litter goes unseen."""
    return sorted(str(path) for path in Path(folder).rglob("*")
                  if not path.is_dir() or path.name.startswith(".profkit"))


def watched(**settings):
    """The environment for tests/faults/watch_calls.c."""
    library = BUILD / "tests/faults/libwatch_calls.so"
    if not library.exists():
        pytest.skip("the library that watches system calls needs a native build on Linux")
    return {**os.environ, "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0",
            **{name: str(value) for name, value in settings.items()}}


def start(*arguments, program=PROFKIT, **options):
    return subprocess.Popen([str(word) for word in (program, *arguments)],
                            stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    error = process.communicate(timeout=120)[1]
    return process.returncode, error


def killed_at(point, *words):
    status, error = finish(start(*words, env=watched(PROFKIT_KILL_AT=point)))
    assert status in (0, -signal.SIGKILL), error
    return status != 0


def await_blocked(process, path):
    """Returns once some process waits for a lock on the file."""
    if not os.path.exists("/proc/locks"):
        pytest.skip("this system does not list its locks")
    waiter = re.compile(rf"-> .*:{os.stat(path).st_ino} ")
    while not waiter.search(Path("/proc/locks").read_text()):
        assert process.poll() is None, "it did not wait for the lock"
        time.sleep(0.005)

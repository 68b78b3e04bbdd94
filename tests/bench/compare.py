"""Times profkit beside a peer. Each `bench_*.py` has `cases(work)`, which yields Case objects."""
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Optional

BUILD = Path(os.environ.get("PROFKIT_BUILD", Path(__file__).parents[2] / "build")).resolve()
PROFKIT = BUILD / "profkit"
PROFDATA = BUILD / "profkit-profdata"
LLVM = "llvm-profdata-22"
THREAD_COUNTS = sorted({1, os.cpu_count()})
SEED = int(os.environ.get("PROFKIT_SEED", "1"))


@dataclass
class Case:
    name: str
    ours: list
    peers: list = field(default_factory=list)  # the fastest of these commands counts
    target: Optional[float] = None  # the wanted ratio
    prepare: Optional[Callable[[], None]] = None  # makes the inputs, only if the case is run
    check: Optional[Callable[[], None]] = None  # raises if the results disagree
    size: Optional[Callable[[], int]] = None  # bytes handled, for a throughput


def at_each_thread_count(*command):
    return [[*command, f"-j={threads}"] for threads in THREAD_COUNTS]


def execute(command):
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)


def same_bytes(first, second):
    subprocess.run(["cmp", first, second], check=True)


def _seconds(command, prefix=()):
    words = [*prefix, shutil.which(str(command[0])), *map(str, command[1:])]
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(words[0], words, os.environ, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if status:
        execute(command)
    return elapsed


def _peak_mib(command, work):
    """Through GNU time: a child of this interpreter would inherit the interpreter's peak."""
    report = work / "peak.txt"
    _seconds(command, [shutil.which("time"), "-f", "%M", "-o", str(report)])
    return int(report.read_text().split()[-1]) / 1024


def _in_build(command, build):
    """The same command for another build of profkit, as a list that is empty if that fails."""
    program = Path(command[0])
    if not build or program not in (PROFKIT, PROFDATA):
        return []
    words = [str(word) for word in (build.resolve() / program.name, *command[1:])]
    result = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return [] if result.returncode else [words]


def _round(commands, swap):
    """A run that follows another would wait for that one's output to reach the disk, and it finds
    memory as that one left it. So the disk is idle first, and the two builds take turns to lead."""
    order = list(range(len(commands)))
    if swap:
        order[0], order[-1] = order[-1], order[0]
    seconds = [0.0] * len(commands)
    for place in order:
        os.sync()
        seconds[place] = _seconds(commands[place])
    return seconds


def measure(case, work, rounds, baseline=None):
    """A row of the table: medians of alternating runs, after one run that warms the cache."""
    if case.prepare:
        case.prepare()
    os.sync()
    commands = [case.ours, *case.peers]
    peaks = [_peak_mib(command, work) for command in commands]
    if case.check:
        case.check()
    older = _in_build(case.ours, baseline)
    samples = [_round(commands + older, swap=bool(older) and i % 2 == 1) for i in range(rounds)]
    times = [statistics.median(column) for column in zip(*samples)]
    ours = [f"{times[0] * 1000:.1f} ms", f"{peaks[0]:.0f} MiB"]
    speed = [f"{case.size() / times[0] / 1e6:.0f} MB/s"] if case.size else []
    gain = [f"{times[-1] / times[0]:.2f}x" if older else ""] if baseline else []
    if not case.peers:
        return [case.name, *ours, "", "", ", ".join(speed), "", *gain]
    best = min(range(1, len(commands)), key=times.__getitem__)
    return [case.name, *ours, f"{times[best] * 1000:.0f} ms", f"{peaks[best]:.0f} MiB",
            ", ".join([f"{times[best] / times[0]:.1f}x", *speed]),
            f"{case.target:g}x" if case.target else "", *gain]

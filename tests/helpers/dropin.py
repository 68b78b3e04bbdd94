"""Running one command line under llvm-profdata 22 and under profkit-profdata."""
import random
from pathlib import Path

from harness import llvm_profdata, profdata


def same(*arguments, status=0, **options):
    """Checks that both give this status and the same standard output, and gives our result."""
    theirs = llvm_profdata(*arguments, status=status, **options)
    ours = profdata(*arguments, status=status, **options)
    assert ours.stdout.splitlines() == theirs.stdout.splitlines()
    assert ours.stdout == theirs.stdout
    return ours


def same_file(*arguments):
    """The same for a merge into a file, whose bytes must agree too."""
    llvm_profdata("merge", "-j=1", *arguments, "-o", "theirs.out")
    profdata("merge", *arguments, "-o", "ours.out", env={"PROFKIT_LLVM": "22"})
    assert Path("ours.out").read_bytes() == Path("theirs.out").read_bytes()
    return Path("ours.out")


def record(name, *counts, function_hash=1):
    return "".join(f"{line}\n" for line in (name, function_hash, len(counts), *counts))


def _site(rng, kind, targets):
    pool = range(1, 40) if kind == 1 else targets
    chosen = rng.sample(pool, min(len(pool), rng.choice((0, 1, 2, 5, 20))))
    return [len(chosen), *(f"{value}:{rng.randint(1, 9)}" for value in chosen)]


def random_counters(program, run, functions=40, header=":ir\n", sites=True):
    """Text. `program` seeds the functions and their shapes; `run` which are there, and counts."""
    shape, rng = random.Random(program), random.Random(f"{program} {run}")
    names = [f"dir/f{i}.c;static{i % 30}" if i % 3 == 0 else f"function{i}"
             for i in range(functions)]
    bitmaps = shape.random() < 0.3
    records = []
    for name in names + shape.sample(names, functions // 8):
        function_hash, counters = shape.getrandbits(60), shape.randint(1, 14)
        bitmap_size = shape.randint(1, 4)
        site_counts = [shape.choice((0, 0, 0, 1, 3)) * sites for _ in range(2)]
        scale = rng.choice((0, 3, 100, 10 ** 4, 10 ** 9))
        lines = [rng.randint(0, scale) * (rng.random() < 0.7) for _ in range(counters)]
        text = record(name, *lines, function_hash=function_hash)
        lines = [f"${bitmap_size}", *rng.choices(range(256), k=bitmap_size)] if bitmaps else []
        if any(site_counts):
            lines.append(sum(map(bool, site_counts)))
        for kind, count in enumerate(site_counts):
            if count:
                lines += [kind, count, *(x for _ in range(count) for x in _site(rng, kind, names))]
        if rng.random() < 0.85:
            records.append(text + "".join(f"{line}\n" for line in lines))
    rng.shuffle(records)
    return header + "\n".join(records)

"""Seeded random profiles, merged by both tools."""
import random

import pytest

from dropin import random_counters, same, same_file
from harness import write
from sample_maker import Maker, names


def inputs(rng, texts, weighted):
    words = []
    for index, text in enumerate(texts):
        path = write(f"run{index}", text)
        weight = rng.choice((1, 1, 2, 1000)) if weighted else 1
        words.append(path if weight == 1 else f"--weighted-input={weight},{path}")
    return words


@pytest.mark.parametrize("seed", range(20))
def test_counters(seed):
    rng = random.Random(seed)
    # llvm-profdata forgets the weight of a value that is new to its site.
    weighted = seed % 2
    header = rng.choice((":ir\n", ":ir\n:entry_first\n", ":csir\n", ":fe\n"))
    programs = [seed, seed + rng.choice((0, 100))]
    size = rng.choice((1, 8, 60, 200))
    words = inputs(rng, [random_counters(rng.choice(programs), run, size, header, not weighted)
                         for run in range(rng.randint(1, 5))], weighted)
    words += rng.choice(([], ["--sparse"], ["--no-function=[13]$"]))
    same_file(*words, "--text")
    same("show", "--all-functions", "--counts", "--ic-targets", "--memop-sizes", same_file(*words))


@pytest.mark.parametrize("seed", range(10))
def test_samples(seed):
    rng = random.Random(seed)
    makers = [Maker(names(60), seed + rng.choice((0, 0, 100)), run, probes=seed % 3 == 0, gaps=0.2)
              for run in range(rng.randint(1, 4))]
    texts = [maker.contexts(50) if seed % 2 else maker.nested(30) for maker in makers]
    merged = same_file("--sample", "--text", *inputs(rng, texts, True))
    same("show", "--sample", "--detailed-summary", merged)

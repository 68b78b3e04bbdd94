"""What profkit writes, it reads."""
import json
from pathlib import Path

import pytest

from harness import CORPUS, profkit, write


def test_a_very_repetitive_output_stays_within_the_limit_on_expansion():
    """Deep inlining makes over 256 MiB of YAML that is nearly all indentation."""
    write("deep", "".join(
        f"r{root}:99999:1\n" + "".join(f"{' ' * depth} 1: f{depth % 70}:9\n{' ' * depth}  2: 9\n"
                                       for depth in range(2400)) for root in range(5)))
    profkit("convert", "deep", "-o", "direct.afdo")
    profkit("convert", "deep", "-o", "deep.yaml.zst")
    assert Path("deep.yaml.zst").stat().st_size > (256 << 20) // 200
    profkit("convert", "deep.yaml.zst", "-o", "back.afdo")
    assert Path("back.afdo").read_bytes() == Path("direct.afdo").read_bytes()


COUNTERS, SAMPLES, BLOCKS = "f\n1\n1\n1\n", "f:1:1\n 1: 1\n", "f,0,2.0\n"


@pytest.mark.parametrize("source, form", [
    *((COUNTERS, form) for form in ("text", "raw", "indexed", "yaml")),
    *((SAMPLES, form) for form in ("sample-text", "sample-binary", "sample-ext", "gcc-afdo")),
    (BLOCKS, "yaml")])
def test_a_profile_without_functions_reads_back(source, form):
    profkit("convert", write("in", source), "--function=none", "--to", form, "-o", "out")
    assert "functions" in profkit("show", "out", "--format=json").out


def test_a_table_without_rows_is_not_written():
    assert "needs a row" in profkit("convert", write("in", BLOCKS), "--function=none", "-o",
                                    "out.csv", status=1).err


def test_no_output_passes_the_limit_on_zeros_that_are_not_stored():
    """The stream would lack the old bytes that follow the end mark of this .gcda."""
    source = CORPUS / "regressions/gcda/many-zeros-come-first"
    assert "far more counters" in profkit("convert", source, "--to=gcfn", "-o", "out", status=1).err
    assert not Path("out").exists()


@pytest.mark.parametrize("form", ["text", "raw", "indexed"])
def test_each_set_of_flags_is_kept_or_its_loss_is_reported(form):
    words = ["loop-entries", "ir", "context-sensitive", "entry-first", "byte-coverage",
             "function-entry-only"]
    kept = 0
    for bits in range(1 << len(words)):
        flags = [word for place, word in enumerate(words) if bits >> place & 1]
        write("in.yaml", f"profkit: 1\ncounters:\n  flags: [{', '.join(flags)}]\n"
                         "  functions: [{name: f, hash: 1, counts: [1]}]\n")
        result = profkit("convert", "in.yaml", "--to", form, "-o", "out", status=None)
        if result.returncode == 0 and "left out" not in result.err:
            back = json.loads(profkit("convert", "out", "--to=json", "-o", "-").out)
            assert back["counters"].get("flags", []) == flags
            kept += 1
    assert kept >= 24

"""An output whose name promises a format that profkit does not write."""
from pathlib import Path

import pytest

from harness import CORPUS, profdata, profkit

RAW = CORPUS / "instr/clang22-ir.profraw"


@pytest.mark.parametrize("command", ["convert", "merge"])
@pytest.mark.parametrize("name", ["a.pprof", "a.pb.gz", "a.pprof.zst", "a.profdata.gz", "a.html"])
def test_it_is_refused(command, name):
    error = profkit(command, RAW, "-o", name, status=2).err
    assert "means a format that is not written" in error and "--to" in error
    assert not list(Path().iterdir())


def test_a_named_format_and_the_drop_in_take_any_name():
    expected = profkit("merge", RAW, "-o", "-").stdout
    for _ in ("new", "replaced"):
        profkit("merge", RAW, "--to=indexed", "-o", "named.pprof")
        profkit("merge", RAW, "-o", "pprof.other")
        profdata("merge", RAW, "-o", "drop-in.pprof")
    assert Path("named.pprof").read_bytes() == Path("pprof.other").read_bytes() == expected
    assert "collatz" in profkit("show", "drop-in.pprof").out

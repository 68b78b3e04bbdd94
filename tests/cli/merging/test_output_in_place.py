"""Outputs that no rename can replace."""
import os
import shutil
from pathlib import Path

import pytest
from harness import PROFKIT, profdata, profkit, run, write

TEXT = ":ir\nf\n1\n1\n7\n"


def confined(*command, **options):
    """Root passes every check of permissions, unless it gives that power up."""
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if drop and (not shutil.which("setpriv") or run(*drop, "true", status=None).returncode):
        pytest.skip("root cannot give up its powers here")
    return run(*drop, PROFKIT, *command, **options)


@pytest.mark.parametrize("old", ["", "x" * 100_000], ids=["shorter", "longer"])
def test_a_writable_file_in_a_read_only_directory(old):
    profkit("convert", write("in", TEXT), "-o", "expected")
    output = write("closed/out", old)
    Path("closed").chmod(0o555)
    confined("convert", write("bad", ":ir\nf\n1\n"), "-o", output, status=1)
    confined("convert", "in", "-o", "closed/new", status=1)
    assert output.read_text() == old
    confined("convert", "in", "-o", output, env={"TMPDIR": "."})
    assert output.read_bytes() == Path("expected").read_bytes()
    confined("merge", "in", output, "-o", output)
    assert "\n14\n" in profkit("convert", output, "--to=text").out
    assert not list(Path().glob(".profkit*"))


def test_a_bind_mount():
    write("in", TEXT), write("real", "old"), write("mounted", "")
    mount = "mount --bind real mounted"
    if run("sh", "-c", f"unshare -rm {mount} || exit 1", status=None).returncode:
        pytest.skip("this system allows no private mounts")
    run("unshare", "-rm", "sh", "-c", f'{mount} && "$0" convert in --to=text -o mounted', PROFKIT)
    assert Path("real").read_text() == profkit("convert", "in", "--to=text").out
    assert not list(Path().glob(".profkit*"))


def test_a_listing_over_its_input_is_refused_before_it_is_opened():
    os.mkfifo("pipe")
    for name in ("pipe", "missing"):
        refused = profdata("show", name, "-o", name, status=1, timeout=10)
        assert "cannot be the same as the output file name" in refused.err

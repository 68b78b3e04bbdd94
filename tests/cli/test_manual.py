"""The commands that the README and the page on merging show, run as they stand."""
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, profkit, run, tool, write
from instr_files import Function, counts, raw
from manual import code_blocks
from programs import fetch

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def shell_blocks(page):
    return "".join(code_blocks(page, "sh"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_script(script):
    path = f"{Path('bin').resolve()}:{BUILD}:{os.environ['PATH']}"
    return run("bash", "-e", "-c", script, env={"PATH": path, "HOME": os.getcwd()})


def test_the_readme():
    os.mkdir("bin")
    os.symlink(tool("clang-22"), "bin/clang")
    fetch("words.c")
    assert "classify" in run_script(shell_blocks("../README.md")).out
    run("./words-fast")
    assert "<html" in Path("report.html").read_text()
    assert "words.c;classify" in counts("for-clang-18.profdata")
    assert set(counts("words.yaml")) - set(counts("default.profdata")) == {"never"}


@pytest.mark.parametrize("hosts", ["", "--sshlogin 1/one,1/two"])
def test_sharding(hosts):
    tool("parallel")
    # In place of ssh: drops the options and the host, and runs the command here. A login
    # sets SHELL, and the remote side of parallel needs it.
    write("bin/ssh", '#!/bin/sh\necho "$1" >>hosts\nwhile [ "$1" != -- ]; do shift; done\n'
          'shift\nSHELL=/bin/sh exec sh -c "$*"\n').chmod(0o755)
    for i in range(7):
        write(f"{i}.profraw", raw([Function("shared", 1, [i, 1]), Function(f"own{i}", 1, [1])]))
    write("runs.txt", "".join(f"{Path.cwd()}/{i % 7}.profraw\n" for i in range(3500)))
    run_script(shell_blocks("merging.md").replace("parallel ", f"parallel {hosts} "))
    assert len(Path("parts.txt").read_text().split()) == 4
    assert Path("hosts").exists() == bool(hosts)
    assert counts("app.profdata")["shared"] == [10500, 3500]
    assert Path("app.profdata").read_bytes() == profkit("merge", "-f", "runs.txt", "-o", "-").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"

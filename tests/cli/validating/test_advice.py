"""The library names faults and remedies, and each command line words them."""
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import CORPUS, ROOT, profdata, profkit, write

LAYERS = ["support", "model", "object", "formats", "convert", "validate", "report"]
STRING_OR_OTHER = re.compile(
    r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\\n])'|((?:"(?:\\.|[^"\\\n])*"\s*)+)""", re.S)
COMMANDS = re.findall(r"^  (\w+) ", profkit("--help").out, re.M)


def library_strings():
    for path in (path for layer in LAYERS for path in (ROOT / layer).rglob("*")):
        if path.suffix in (".c", ".h", ".def", ".js"):
            for literal in filter(None, STRING_OR_OTHER.findall(path.read_text())):
                yield path.relative_to(ROOT), re.sub(r'"\s*"', "", literal).strip()


def options_of(program, command):
    return set(re.findall(r"(?:^  |, )--?([\w-]{2,})",
                          program(command, "--help-all" if program is profkit else "--help").out,
                          re.M))


def test_the_library_names_no_option_and_no_command():
    native = set().union(*(options_of(profkit, command) for command in COMMANDS))
    llvm = set().union(*(options_of(profdata, command) for command in ("merge", "show", "overlap")))
    assert {"lossy", "against"} <= native and "failure-mode" in llvm
    ours = re.compile(rf"""[\s"'(](--({"|".join(native)})|--?({"|".join(llvm)}))(?![\w-])"""
                      rf"""|["'(]profkit ({"|".join(COMMANDS)})\b""")
    strings = list(library_strings())
    assert len(strings) > 1000 and ours.search('"drop it with --lossy"')
    # A lone word is an option of a compiler, which the library runs.
    assert [(str(path), text)
            for path, text in strings if " " in text and ours.search(text)] == []


def test_every_remedy_has_words_that_exist():
    remedies = re.findall(r"^    (PK_REMEDY_\w+),", (ROOT / "include/profkit/faults.h").read_text(),
                          re.M)
    rows = re.findall(r'\[(PK_REMEDY_\w+)\] = \{"(\w+)(?: --([\w-]+))?"(?:, "([\w-]+))?',
                      (ROOT / "cli/remedies.c").read_text())
    assert sorted(row[0] for row in rows) == sorted(set(remedies) - {"PK_REMEDY_NONE"})
    options = {command: options_of(profkit, command) | {"", "help"} for command in COMMANDS}
    for remedy, command, *names in rows:
        assert set(names) <= options[command], remedy


def test_each_dialect_names_its_own_option():
    raw = CORPUS / "instr/clang22-ir.profraw"
    write("cut.profraw", raw.read_bytes()[:200])
    assert "(--skip-bad)" in profkit("merge", raw, "cut.profraw", "-o", "sum", status=1).err
    write("odd.yaml", "profkit: 1\nsamples:\n  functions:\n    - {name: '#f', total: 1}\n")
    assert "(--remap)" in profkit("convert", "odd.yaml", "--to=sample-text", status=1).err
    assert "(--remapping-file)" in profdata("merge", "--sample", "--text", "odd.yaml", status=1).err


def test_the_drop_in_points_to_profkit_for_an_option_that_it_lacks():
    write("contexts", "[f]:1:1\n 1: 1\n")
    write("flat", "f:1:1\n 1: 1\n")
    message = profdata("merge", "--sample", "contexts", "flat", "-o", "sum", status=1).err
    assert "cannot merge CS profile" in message and "(profkit convert --nest)" in message


@pytest.mark.parametrize("directory", ["front-end", "probe", "context", "the header", "name index"])
def test_a_path_does_not_choose_the_words(directory):
    def message(name):
        Path(name).mkdir()
        shutil.copy(CORPUS / "instr/clang22-ir.profraw", f"{name}/a")
        write("flat", "f:1:1\n 1: 1\n")
        return profdata("merge", f"{name}/a", "flat", "-o", "sum", status=1).err

    assert message(directory) == message("plain").replace("plain/", f"{directory}/")


def test_validate_gives_the_advice_of_the_reader():
    write("blocks.csv", "f,1,5.0\nf,0,2.0\ng,0,3.0\n")
    advice = re.search(r"sort it [^;]*", profkit("show", "blocks.csv", status=1).err)[0]
    findings = profkit("validate", "blocks.csv", status=1).out
    assert advice in findings and "compiler" not in findings


def test_the_offered_repair_keeps_every_option():
    shutil.copy(CORPUS / "block/demo22.proftext", "an app.proftext")
    command = ["validate", "an app.proftext", "--llvm", "22", "--strict",
               f"--graph={CORPUS}/block/demo22.cfg.txt",
               "--baseline", f"{CORPUS}/block/demo22.profdata"]
    offer = shlex.split(re.search(r"= fix: (.*)", profkit(*command, status=1).out)[1])
    words = [part for word in command for part in word.split("=")]
    assert offer == ["profkit", *words, "--fix", "-o", "fixed.profdata"]

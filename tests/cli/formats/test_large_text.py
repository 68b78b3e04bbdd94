"""Large text and YAML files are parsed in pieces, which must not show in a result or an error."""
import functools
import random

import pytest

from harness import profkit, write
from instr_files import Function, text

COUNT = 9000


@functools.cache
def functions():
    rng = random.Random(5)
    made = []
    for number in range(COUNT):
        counts = [rng.randrange(10 ** rng.randrange(1, 20)) for _ in range(rng.randrange(1, 9))]
        sites = {0: [[(f"function_{rng.randrange(COUNT)}", 7)], []], 1: [[(8, 2), (9, 1)]]}
        made.append(Function(f"function_{number}", number, counts, bytes(number % 3),
                             sites if number % 4 == 0 else {}))
    made[COUNT // 2].counts = list(range(60_000))  # longer than two pieces
    return made


def convert(content, to="text"):
    """Gives the output and the messages, which have to be the same on any number of threads."""
    write("in", content)
    results = [profkit("merge", "in", "--to", to, "-o", "-", "-j", threads, status=None)
               for threads in (1, 3)]
    assert (results[0].out, results[0].err) == (results[1].out, results[1].err)
    return results[0].out, results[0].err


def spaced(records=None):
    return ":ir\n" + "\n".join(text([function]) for function in records or functions())


@pytest.mark.parametrize("edit", [
    lambda clean: clean, lambda clean: clean.replace("\n", "\r\n"),
    lambda clean: clean.replace("\n", "\n\n"), lambda clean: clean.replace("\n\n", "\n"),
    lambda clean: clean.rstrip(),
], ids=["clean", "crlf", "all-blank-lines", "no-blank-lines", "no-final-newline"])
def test_blank_lines_do_not_decide_where_a_text_record_starts(edit):
    written, _ = convert(edit(spaced()))
    lines = [line for line in written.splitlines() if line and not line.startswith("#")]
    assert lines == text(sorted(functions(), key=lambda f: f.name), ":ir").splitlines()


@pytest.mark.parametrize("old, new, message", [
    ("function_8000\n8000\n", "function_8000\nx\n", "function hash is not a valid integer"),
    ("function_8000\n8000\n", "8000\n function_8000\n", "number of value kinds is invalid"),
    ("\n\nfunction_8001\n", "\n\n function_8001\n", "function name is indented"),
], ids=["hash", "stray-number", "indented"])
def test_an_error_late_in_a_text_has_its_line(old, new, message):
    clean = spaced()
    damaged = clean.replace(old, new)
    first = next(i for i, pair in enumerate(zip(clean.split("\n"), damaged.split("\n")), 1)
                 if pair[0] != pair[1])
    _, error = convert(damaged)
    assert f"line {first}: " in error and message in error


def test_a_repeated_size_late_in_a_text_has_its_line():
    content = spaced([*functions(), Function("last", 1, [1], sites={1: [[(8, 2), (8, 1)]]})])
    assert f"line {content.count(chr(10))} repeats a value" in convert(content)[1]


def yaml_of(count):
    items = (f"    - name: function_{i}\n      hash: {i}\n      counts: [{i}, 1]\n"
             for i in range(count))
    return "profkit: 1\ncounters:\n  flags: [ir]\n  functions:\n" + "".join(items)


ITEM = "    - name: function_8000\n"
FALSE_ITEMS = "    - x\n" * 20_000  # longer than two pieces


@pytest.mark.parametrize("old, new, message", [
    ("", "", None),
    ("\n", "\r\n", None),
    (ITEM, f'    - name: "a\n{FALSE_ITEMS}      b"\n', None),
    (ITEM, "  binary-ids:\n" + '    - "ab"\n' * 20_000 + "  traces:\n" + ITEM, "unknown key"),
    (ITEM, "#\n" * 2_200_000 + ITEM, None),
    (ITEM, f"    - name: [\n{FALSE_ITEMS}", "expected text, found a list"),
    (ITEM, f"  trace-stream-size: 1\n{FALSE_ITEMS}", "not valid YAML"),
    (ITEM, "    - nmae: f\n", "line 24005: unknown key 'nmae'"),
    (ITEM, "    - name: *f\n", "line 24005: YAML aliases"),
    (ITEM, "    name: f\n", "block collection that starts on line 5"),
    (ITEM, "    - name: \x01\n", "line 24005: YAML must be UTF-8"),
    (ITEM, "---\n" + ITEM, "line 24006: a second YAML document"),
], ids=["clean", "crlf", "items-in-quotes", "other-lists", "long-gap", "items-in-brackets",
        "items-in-a-scalar", "bad-key", "alias", "syntax", "control", "two-documents"])
def test_yaml_in_pieces_reads_as_it_does_whole(old, new, message):
    content = yaml_of(COUNT).replace(old, new)
    # No line of the indented copy looks like the start of a piece.
    indented = (" " + content.replace("\n", "\n ")).replace(" ---", "---")
    written, error = convert(content, "yaml")
    assert (written, error) == convert(indented, "yaml")
    assert message in error if message else written.count("- name:") == COUNT

"""The yaml and json formats."""
import json
import random
import re
from pathlib import Path

import pytest
from harness import CORPUS, ROOT, profkit, public_files, write
from listings import name_bytes
from listings import CORPUS_FILES

FROZEN = sorted((CORPUS / "doc").glob("v1-*.yaml"))

TARGETS = {
    "counters": [[], ["--to=raw", "--lossy"], ["--to=text", "--lossy"]],
    "samples": [[], ["--to=sample-text", "--lossy"], ["--to=gcc-afdo", "--lossy"]],
    "blocks": [["--to=csv", "--lossy"], ["--to=llvmprof", "--lossy"],
               ["--to=propeller", "--lossy"]],
    "gcov": [[], ["--to=gcfn"], ["--to=csv"]],
    "heap": [[], ["--to=memprof-yaml", "--lossy"]],
}

SMALL = """profkit: 1
counters:
  flags: [ir]
  functions:
    - name: main
      hash: 0x1f
      counts: [1, 2]
"""


def converted(source, *options):
    result = profkit("convert", source, *options, "-o", "-", status=None)
    return result.returncode, result.stdout


def as_yaml(source, *options):
    return profkit("convert", source, *options, "--to=yaml", "-o", "-").stdout


def as_json(source):
    return json.loads(profkit("convert", source, "--to=json", "-o", "-").stdout)


def check_round_trip(source, thorough):
    status, text = converted(source, "--to=yaml")
    if status:
        assert converted(source)[0] == status
        return False
    copy = write("copy.yaml", text)
    assert not thorough or as_yaml(copy) == text
    kind = text.split(b"\n")[2].rstrip(b":").decode()
    for options in TARGETS[kind][:None if thorough else 1]:
        assert converted(copy, *options) == converted(source, *options), options
    return True


@pytest.mark.parametrize("path", CORPUS_FILES, ids=lambda path: path.name)
def test_corpus_round_trip(path):
    if not check_round_trip(path, thorough=True):
        pytest.skip("not a profile by itself")


@pytest.mark.parametrize("path, read_by", public_files("raw", "indexed", "instr-text", "sample"))
def test_public_round_trip(path, read_by):
    if not check_round_trip(path, thorough=False):
        pytest.skip(f"refused in every format; LLVM releases that read it: {read_by}")


def test_a_merged_profile_keeps_what_steers_its_output():
    inputs = [CORPUS / "instr" / name for name in
              ("clang22-ir.profraw", "clang22-ir-long.profraw", "clang22-ir.profdata")]
    profkit("merge", *inputs, "-o", "direct.profdata")
    profkit("merge", *inputs, "-o", "merged.yaml")
    assert converted("merged.yaml") == (0, Path("direct.profdata").read_bytes())


@pytest.mark.parametrize("version", [1, 2, 3, 704])
def test_the_version_of_gcc_afdo_survives(version):
    source = write("a.txt", "main:5:1\n 1: 5\n")
    profkit("convert", source, "--to=gcc-afdo", f"--format-version={version}", "-o", "a.afdo")
    copy = write("a.yaml", as_yaml("a.afdo"))
    assert converted(copy, "--to=gcc-afdo") == (0, Path("a.afdo").read_bytes())


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: path.name)
def test_version_1_is_frozen(path):
    assert as_yaml(path, "--format-version=1") == path.read_bytes()


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: path.name)
@pytest.mark.parametrize("seed", range(3))
def test_json_has_the_same_schema_and_keys_come_in_any_order(path, seed):
    rng = random.Random(seed)

    def shuffled(node):
        if isinstance(node, dict):
            return {key: shuffled(node[key]) for key in rng.sample(list(node), len(node))}
        return [shuffled(item) for item in node] if isinstance(node, list) else node

    lines = [f"{key}: {json.dumps(value)}\n" for key, value in shuffled(as_json(path)).items()]
    text = "".join(lines).replace(r'"caf\\xe9"', '{"bytes": "636166e9"}')
    assert as_yaml(write("shuffled.yaml", text)) == path.read_bytes()


def test_json_keeps_large_numbers():
    main, *_, last = as_json(CORPUS / "doc/v1-counters.yaml")["counters"]["functions"]
    assert main["counts"][1] == 2**64 - 3
    assert last == {"name": "caf\\xe9", "hash": "0xffffffffffffffff", "counts": [0]}


def test_any_name_survives_and_stays_text():
    rng = random.Random(1)
    pieces = [bytes([byte]) for byte in range(256)] + [
        character.encode() for character in "é中😀\x85\x9b\xa0\u2028\u202e\ufeff\uffff"] * 9
    names = {b"".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(1500)}
    names |= {b"", b"null", b"~", b"No", b"true", b"12", b"0x1f", b"1e3", b"a: b", b"a #b", b"- a",
              b"---", b"*a", b"!a", b"a,b]", b" a ", b"x" * 5000, b"\xed\xa0\x80"}
    entries = "".join(f'    - {{name: {{bytes: "{name.hex()}"}}, hash: 1, counts: [1]}}\n'
                      for name in sorted(names))
    text = as_yaml(write("a.yaml", "profkit: 1\ncounters:\n  functions:\n" + entries))
    assert not any(byte < 32 and byte != 10 or byte == 127 for byte in text)
    read = [f["name"] for f in as_json(write("b.yaml", text))["counters"]["functions"]]
    assert [name_bytes(name) for name in read] == sorted(names)


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text,
    lambda text: text.rstrip(),
    lambda text: "\n# tuned by hand\n\n" + text.replace("\n", "  \n\n"),
    lambda text: "%YAML 1.1\n--- # first\n" + text + "...\n",
    lambda text: text.replace("[1, 2]", "\n      - 1 # entry\n      - '0x2'"),
    lambda text: text.replace("0x1f", "31"),
], ids=["CRLF", "BOM", "no newline", "blanks", "markers", "block list", "decimal"])
def test_as_people_save_it(change):
    assert as_yaml(write("edited.yaml", change(SMALL))) == as_yaml(write("clean.yaml", SMALL))


@pytest.mark.parametrize("old, new, line, message", [
    ("counts:", "cuonts:", 7, "unknown key 'cuonts'; did you mean 'counts'?"),
    ("      hash: 0x1f\n", "", 5, "'hash' is missing"),
    ("hash: 0x1f", "hash: 1\n      hash: 2", 7, "'hash' is repeated"),
    ("[1, 2]", "[1, -2]", 7, "found '-2'"),
    ("[1, 2]", "[1.5]", 7, "whole number"),
    ("[1, 2]", "[18446744073709551616]", 7, "from 0 to 18446744073709551615"),
    ("[1, 2]", "[010]", 7, "leading zero"),
    ("[1, 2]", "[]", 5, "at least one count"),
    ("[1, 2]", "3", 7, "expected a list"),
    ("[1, 2]", "[1, 2", 8, "starts on line 7"),
    ("[1, 2]", "[&a 1, *a]", 7, "aliases"),
    ("[1, 2]", "[" * 100_000, 7, ""),
    ("main", "!!binary bWFpbg==", 5, "tags"),
    ("main", "{bytes: abc}", 5, "two hexadecimal digits"),
    ("main", "caf\udce9", 5, "UTF-8"),
    ("main", "", 5, "found nothing"),
    ("[ir]", "[IR-level]", 3, "unknown value"),
    ("      hash", "\thash", 6, "indented with a tab"),
    ("profkit: 1", "Monday's profile\nprofkit: 1", 1, "expected keys"),
    ("profkit: 1", "profkit: 2", 1, "version 2 of the schema"),
    ("profkit: 1\n", "\n", 2, "'profkit' is missing"),
    ("[1, 2]\n", "[1]\nsamples:\n", 8, "cannot share a profile"),
    ("[1, 2]\n", "[1]\n---\nprofkit: 1\n", 9, "second YAML document"),
], ids=lambda value: str(value)[:20].encode(errors="replace").decode())
def test_mistakes_are_named_with_their_line(old, new, line, message):
    path = write("a.yaml", SMALL.replace(old, new).encode(errors="surrogateescape"))
    error = profkit("convert", path, "-o", "out", status=1).err
    assert f"a.yaml: line {line}:" in error and message in error


@pytest.mark.parametrize("name, old, new, message", [
    ("blocks", "from: 0, to: 7", "from: 0, to: 1", "has no block 1"),
    ("blocks", "id: 1, count: null", "id: 1", "only some blocks"),
    ("blocks", "frequency: 1,", "frequency: -1,", "negative"),
    ("blocks", "frequency: 1,", "frequency: .nan,", "expected a number"),
    ("samples", "{offset: 1, count: 100}", "{offset: 1}", "'count' is missing"),
    ("samples", "offset: 7", "offset: 65536", "from 0 to 65535"),
    ("samples", "  symbols:", "    - {name: main, total: 1}\n  symbols:", "already listed"),
    ("counters", ", temporal]", "]", "the flag 'temporal'"),
])
def test_contradictions_are_refused(name, old, new, message):
    text = (CORPUS / f"doc/v1-{name}.yaml").read_text().replace(old, new)
    assert message in profkit("convert", write("a.yaml", text), "-o", "x.json", status=1).err


def test_other_encodings_and_json_are_named():
    wide = write("wide.yaml", SMALL.encode("utf-16"))
    assert "UTF-16" in profkit("convert", wide, "-o", "x", status=1).err
    profkit("convert", write("a.yaml", SMALL), "-o", "a.json")
    assert "written, not read" in profkit("convert", "a.json", "-o", "x", status=1).err


def nested(depth):
    lines = ["profkit: 1", "samples:", " functions:", " - name: f", "   total: 1"]
    for level in range(1, depth + 1):
        indent = " " * (1 + 2 * level)
        lines += [f"{indent}inlinees:\n{indent}- name: f\n{indent}  offset: 1\n{indent}  total: 1"]
    return write("deep.yaml", "\n".join(lines))


def test_nesting_is_read_up_to_the_limit():
    assert converted(nested(4096), "--to=sample-text")[1].count(b"\n") == 4097
    assert "4096" in profkit("convert", nested(4097), "-o", "x", status=1).err
    brackets = "profkit: 1\nsamples:\n functions: [{name: f" + ", inlinees: [{name: f" * 500
    assert "brackets" in profkit("convert", write("a.yaml", brackets), "-o", "x", status=1).err


def test_the_examples_in_the_manual_are_read():
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/formats/yaml.md").read_text(), re.S)
    kinds = [list(as_json(write("example.yaml", example)))[1] for example in examples]
    assert kinds == ["counters", "samples", "blocks", "heap"]


@pytest.mark.parametrize("text, kind", [
    ("{profkit: 1, samples: {functions: [{name: f, total: 1}]}}", "samples"),
    ("'profkit': 1\n'samples': {functions: [{name: f, total: 1}]}", "samples"),
    ("{HeapProfileRecords: [{GUID: f}]}", "heap"),
    ("HeapProfileRecords:1:0\n 1: 1", "samples"),
    ("heap:1:0\n 1: 1", "samples")])
def test_it_is_recognized_in_any_style_and_nothing_else_is(text, kind):
    shown = profkit("convert", write("input", text), "--to=json", "-o", "-").out
    assert len(json.loads(shown)[kind]["functions"]) == 1


def test_json_with_sorted_keys_is_named():
    path = write("input", json.dumps({"counters": {"functions": []}, "profkit": 1}, indent=2))
    assert "written, not read" in profkit("convert", path, "-o", "out", status=1).err


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_producer_older_than_any_raw_layout_gets_the_oldest(version):
    write("old.yaml", f"profkit: 1\ncounters:\n  producer: {{raw-version: {version}}}\n"
                      "  functions:\n    - {name: f, hash: 0x18, counts: [7, 3]}\n")
    profkit("convert", "old.yaml", "--to=raw", "-o", "old.profraw")
    back = profkit("convert", "old.profraw", "--to=yaml", "-o", "-").out
    assert "raw-version: 4" in back and "counts: [7, 3]" in back

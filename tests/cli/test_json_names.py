"""Every command spells a name alike in JSON, and no two names alike."""
import json

from harness import profkit, write
from listings import name_bytes, report

NAMES = [stem + b".llvm.1" for stem in (
    b"caf\xe9", b"caf\xc3\xa9", b"caf\\xe9", b"caf\\\xe9", b"caf\\x5cxe9", b"e\x1b\"\\", b"a</b")]


def test_one_spelling():
    write("p", b"".join(name + b":900:1\n 1: 900\n" for name in NAMES))
    write("other", "f:900:1\n 1: 900\n")

    def document(*arguments):
        return json.loads(profkit(*arguments, "--format=json", "--top=99").stdout)

    shown = {function["name"] for function in document("show", "p")["functions"]}
    assert {name_bytes(name) for name in shown} == set(NAMES)
    assert "café.llvm.1" in shown and "caf\\xe9.llvm.1" in shown

    converted = json.loads(profkit("convert", "p", "--to=json", "-o", "-").stdout)
    assert {function["name"] for function in converted["samples"]["functions"]} == shown
    assert {change["name"] for change in document("diff", "other", "p")["changes"]} == shown | {"f"}
    findings = [finding for rule in document("validate", "p")["rules"]
                for finding in rule["findings"]]
    assert {finding["function"] for finding in findings if "function" in finding} == shown
    assert {row[0] for row in report("p")["functions"]} == shown

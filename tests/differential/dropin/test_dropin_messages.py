"""Faults give the status and the opening words that they give under llvm-profdata 22."""
import hashlib
import struct
from pathlib import Path

import pytest

from dropin import record
from harness import CORPUS, llvm_profdata, profdata, write


def raw(first_counter=0, bitmap_size=0, sites=0, count=5, ids=b""):
    """Raw version 10: the function f, two counters and eight bitmap bytes."""
    header = struct.pack("<16Q", 0xff6c70726f667281, 10, len(ids), 1, 0, 2, 0, 8, 0, 3, *[0] * 5, 2)
    function = hashlib.md5(b"f").digest()[:8] + struct.pack(
        "<Q4qI3H2xI", 1, first_counter, 0, 0, 0, 2, sites, 0, 0, bitmap_size)
    return header + ids + function + struct.pack("<3Q", count, 1, 0) + b"\1\0f".ljust(8, b"\0")


FAULTS = {
    "short": record("f", 1), "long": record("f", 1, 2), "huge": record("f", 2 ** 64 - 3),
    "ir": ":ir\n" + record("f", 1), "fe": ":fe\n" + record("f", 1), "bad-hash": "f\nx\n",
    "no-counts": "f\n1\n0\n", "cut-text": "f\n1\n3\n1\n",
    "bad-count": record("f", 1) + "g\n1\n1\nx\n",
    "junk": b"\x01\x02\xfe" * 30, "empty": "", "samples": "f:1:1\n 1: 1\n", "remap": "a b c\n",
    "bad-line": "f:1:1\n x\n", "bad-head": "f:1:1\n 1: 1\ng\n", "contexts": "[f]:1:1\n 1: 1\n",
    "probes": "f:1:1\n 1: 1\n !CFGChecksum: 1\n", "probes2": "f:1:1\n 1: 1\n !CFGChecksum: 2\n",
    "huge-samples": f"f:{2 ** 64 - 1}:1\n 1: 1\n",
    "zeros": record("f", 0), "no-target": record("f", 1) + "1\n0\n1\n1\n:10\n",
    "one-site": record("f", 1) + "1\n1\n1\n1\n8:1\n",
    "repeat": record("f", 1) + "1\n1\n1\n3\n8:5\n4:2\n8:1\n",
    "bad-header": ":what\n" + record("f", 1), "bad-bitmap": record("f", 1) + "$1.5\n7\n",
    "past-counters": raw(first_counter=8), "odd-past-counters": raw(first_counter=9),
    "before-counters": raw(first_counter=-8), "after-counters": raw(first_counter=80),
    "past-bitmap": raw(bitmap_size=9), "raw-tail": raw() + b"abc", "raw-junk": raw() + b"j" * 200,
    "long-id": raw(ids=struct.pack("<2Q", 99, 0)), "odd-ids": raw(ids=b"\1" * 13),
    "wild-count": raw(count=2 ** 57), "cut-values": raw(sites=1) + struct.pack("<2I", 40, 1),
    "raw-99": raw()[:8] + bytes([99]) + raw()[9:],
    "cut-ext": (CORPUS / "sample/nested-ext.afdo").read_bytes()[:300],
}


@pytest.mark.parametrize("command, status, words", [
    ("merge short long -o o", 0, "long: f: function basic block count change detected (counter "
                                 "mismatch)"),
    ("merge short long -o o", 0, "\nMake sure that all profile data to be merged is generated"),
    ("merge short one-site -o o", 0, "one-site: f: function value site count change detected"),
    ("merge huge huge -o o", 0, "huge: f: counter overflow"),
    ("merge --sample huge-samples huge-samples -o o", 0, "huge-samples: f: Counter overflow"),
    ("merge --sample probes probes2 -o o", 0, "f: Function hash mismatch"),
    ("merge fe ir -o o", 1, "warning: ir: Merge IR generated profile with Clang generated"),
    ("merge short junk -o o", 1, "warning: junk: unrecognized instrumentation profile encoding"),
    ("merge junk bad-count -o o", 1, "warning: bad-count: malformed instrumentation profile data"),
    ("merge junk junk --failure-mode all -o o", 1, "\nerror: no profile can be merged\n"),
    ("merge junk short --failure-mode=all -o o", 0, "warning: junk: "),
    ("merge junk short --failure-mode=warn -o o", 0, "warning: junk: "),
    ("merge --sample junk samples --failure-mode=all -o o", 0, "warning: junk: Unrecognized"),
    ("merge --sample short samples --failure-mode=all -o o", 0, "warning: short: Unrecognized"),
    ("merge empty -o o", 0, ""),
    ("merge --sample empty -o o", 1, "error: empty: Unrecognized sample profile encoding format"),
    ("merge --sample short -o o", 1, "error: short: Unrecognized sample profile encoding format"),
    ("merge --instr samples -o o", 1, "error: no profile can be merged"),
    ("merge --sample contexts samples -o o", 1, "cannot merge CS profile with non-CS profile"),
    ("merge --sample probes samples -o o", 1, "cannot merge probe-based profile with non-probe"),
    ("merge --sample --binary contexts -o o", 1, "error: o: Profile encoding format unsupported"),
    ("merge --sample samples --text --use-md5 -o o", 0, "warning: -use-md5 is ignored. Specify"),
    ("merge --sample samples --output-size-limit=1 -o o", 1, "error: Too much profile data"),
    ("merge absent -o o", 1, "error: absent: No such file or directory\n"),
    ("merge absent --dump-input-file-list", 1, "error: absent: No such file or directory\n"),
    ("merge short -o absent/o", 1, "error: absent/o: No such file or directory\n"),
    ("merge -o o", 1, "error: no input files specified. See "),
    ("merge --weighted-input=0,short -o o", 1, "error: input weight must be a positive integer"),
    ("merge short --gcc -o o", 1, "unknown format is specified"),
    ("merge short -r remap -o o", 1, "error: remap:1: unexpected line in remapping file"),
    ("merge short --debug-info=a --binary-file=a -o o", 1, "error: Expected only one of -debug"),
    ("merge short long --supplement-instr-with-sample=samples -o o", 1, "error: expect one input"),
    ("merge -weighted-input=2,short -supplement-instr-with-sample=samples -o o", 1, "have weight"),
    ("merge --sample samples --supplement-instr-with-sample=samples -o o", 1, "can only work with"),
    ("merge short --supplement-instr-with-sample=absent -o o", 1, "error: absent: No such file"),
    ("merge short --failure-mode=x", 1, ": for the --failure-mode option: "),
    ("merge short --frobnicate", 1, ": Unknown command line argument '--frobnicate'"),
    ("frobnicate", 1, ": Unknown subcommand 'frobnicate'"),
    ("", 1, ": No subcommand specified!"),
    ("show no-target", 1, "malformed instrumentation profile data: symbol name is empty"),
    ("merge zeros long -o o", 0, "long: f: function basic block count change detected"),
    ("show", 1, "error: the positional argument '<profdata-file>' is required unless"),
    ("show short long", 1, ": Too many positional arguments specified!"),
    ("show short -o short", 1, " show: Input file name cannot be the same as the output file name"),
    ("show empty", 1, "error: empty: empty raw profile file"),
    ("show junk", 1, "\nnote: Perhaps you forgot to use the --sample or --memory option?"),
    ("show raw-99", 1, "mismatch: Profile uses raw profile format version = 99; expected version"),
    ("show raw-99", 1, "\nPLEASE update this tool to version in the raw profile, or regenerate"),
    ("show bad-hash", 1, "error: bad-hash: malformed instrumentation profile data"),
    ("show no-counts", 1, "profile data: number of counters is zero"),
    ("show cut-text", 1, "error: cut-text: truncated profile data"),
    ("show cut-raw", 1, "error: cut-raw: invalid instrumentation profile data (file header is "),
    ("show short --json", 1, "error: JSON output is not supported for instr profiles"),
    ("show short --all-functions --function=f", 0, "warning: -function argument ignored"),
    ("show --sample bad-line", 1, "error: bad-line:2: Expected 'NUM[.NUM]: NUM[ mangled_name:"),
    ("show --sample bad-head", 1, "error: bad-head:3: Expected 'mangled_name:NUM:NUM'"),
    ("show --sample samples --show-format=yaml", 1, "error: YAML output is not supported for"),
    ("show --sample samples --json --function=f", 1, "error: the JSON format is supported only"),
    ("show --sample samples --show-sec-info-only", 0, "warning: -show-sec-info-only is only"),
    ("show bad-header", 1, "error: bad-header: invalid instrumentation profile data (file header"),
    ("show bad-bitmap", 1, "profile data: number of bitmap bytes is not a valid integer"),
    ("merge repeat -o o", 0, "warning: invalid profile created"),
    ("show past-counters", 1, "data: number of counters 2 is greater than the maximum number of "
                              "counters 1"),
    ("show odd-past-counters", 1, "2 is greater than the maximum number of counters 0"),
    ("show before-counters", 1, "data: counter offset -8 is negative"),
    ("show after-counters", 1, "counter offset 80 is greater than the maximum counter offset 15"),
    ("show past-bitmap", 1, "bitmap bytes 9 is greater than the maximum number of bitmap bytes 8"),
    ("show raw-tail", 1, "profile data: not enough space for another header"),
    ("show raw-junk", 1, "raw-junk: invalid instrumentation profile data (bad magic)"),
    ("show long-id", 1, "profile data: not enough data to read binary id data"),
    ("show odd-ids", 1, "odd-ids: invalid instrumentation profile data (file header is corrupt)"),
    ("merge wild-count -o o", 1, f"suggests corrupted profile data: {2 ** 57}"),
    ("show cut-values", 1, "error: cut-values: too much profile data"),
    ("show --sample cut-ext", 1, "error: cut-ext: Malformed sample profile data"),
    ("merge short --function=( -o o", 1, "error: parentheses not balanced"),
    ("merge short --function=[a -o o", 1, "error: brackets ([ ]) not balanced"),
    ("merge short --function=a{1 -o o", 1, "error: braces not balanced"),
    ("merge short --function=* -o o", 1, "error: repetition-operator operand invalid"),
    ("merge short --function=a\\ -o o", 1, "error: trailing backslash (\\)"),
    ("overlap short absent", 1, "error: error in getting profile count sums: No such file or"),
    ("overlap junk short", 1, "error: error in getting profile count sums: unrecognized instr"),
    ("overlap short", 1, ": Not enough positional command line arguments specified!"),
    ("overlap --sample contexts samples", 1, "error: cannot compare CS profile with non-CS"),
    ("overlap --sample probes samples", 1, "error: cannot compare probe-based profile with non-"),
])
def test_messages_and_status(command, status, words):
    for name in set(command.replace("=", " ").replace(",", " ").split()) & FAULTS.keys():
        write(name, FAULTS[name])
    write("cut-raw", (CORPUS / "instr/clang22-ir.profraw").read_bytes()[:100])
    assert words in llvm_profdata(*command.split(), status=status).err
    Path("o").unlink(missing_ok=True)
    assert words in profdata(*command.split(), status=status).err
    assert Path("o").exists() == (command.startswith("merge") and status == 0)


@pytest.mark.parametrize("command, parts", [
    ("--help", ["OVERVIEW: LLVM profile data", "[subcommand] [options]", "SUBCOMMANDS:",
                "merge   - ", "show    - "]),
    ("merge --help", ["OVERVIEW: LLVM profile data", "SUBCOMMAND 'merge': ", "USAGE: ", "OPTIONS:",
                      "--sample"]),
])
def test_help_has_the_same_headings(command, parts):
    for tool in llvm_profdata, profdata:
        text = tool(*command.split()).out
        places = [text.index(part) for part in parts]
        assert places == sorted(places)


def test_a_fault_that_opens_without_its_file_still_names_it():
    write("repeat", FAULTS["repeat"])
    assert "repeat: line 11 repeats a value" in profdata("merge", "repeat", "-o", "o").err
    assert profdata("overlap", "absent", "repeat", status=1).err.endswith(": absent\n")


def test_a_name_may_start_like_a_bitmap_size():
    write("names", record("f", 1) + record("$1.5", 2) + record("$s4main", 3))
    assert profdata("show", "names", "--covered").out.split() == ["f", "$1.5", "$s4main"]


def test_files_that_the_two_tools_judge_differently():
    write("nameless", raw().replace(b"\1\0f", b"\1\0g"))
    assert "is not among the names" in profdata("show", "nameless", status=1).err
    write("wild", FAULTS["wild-count"])
    write("good", raw())
    merged = profdata("merge", "--text", "--failure-mode=all", "wild", "good")
    assert merged.out == profdata("merge", "--text", "good").out
    write("spaces", " \n")
    assert profdata("merge", "--text", "spaces", "good").out == merged.out

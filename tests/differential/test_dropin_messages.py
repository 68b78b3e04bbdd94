"""Faults give the status and the opening words that they give under llvm-profdata 22."""
from pathlib import Path

import pytest

from dropin import record
from harness import CORPUS, llvm_profdata, profdata, write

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
    ("merge junk --failure-mode=warn -o o", 0, "warning: junk: "),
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

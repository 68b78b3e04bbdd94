"""The figures of show and diff against llvm-profdata's."""
import re

import pytest

from harness import CORPUS, llvm_profdata
from listings import diff, show


@pytest.mark.parametrize("name, options", [
    ("instr/clang22-ir.profdata", []), ("instr/clang22-cs.profdata", []),
    ("instr/clang22-mcdc.profdata", []), ("sample/nested-ext.afdo", ["--sample"]),
    ("sample/contexts-ext.afdo", ["--sample"])])
def test_thresholds(name, options):
    theirs = llvm_profdata("show", "--detailed-summary", *options, CORPUS / name).out
    cutoffs = {share: int(count) for count, share in
               re.findall(r"count >= (\d+) account for ([\d.]+)", theirs)}
    facts = show(CORPUS / name)["profile"]
    assert (facts["hot_threshold"], facts["cold_threshold"]) == (cutoffs["99"], cutoffs["99.9999"])


def test_similarity_is_the_edge_overlap():
    paths = [CORPUS / f"instr/clang22-{name}.profraw" for name in ("ir", "ir-long")]
    theirs = re.search(r"Edge profile overlap: ([\d.]+)%", llvm_profdata("overlap", *paths).out)[1]
    assert float(theirs) < 99
    assert diff(*paths)["similarity"] * 100 == pytest.approx(float(theirs), abs=0.0006)

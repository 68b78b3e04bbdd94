"""clang 23, where it is on PATH. With no llvm-profdata of that release, the tools of 22 judge."""
import re

import pytest

from harness import CORPUS, llvm_profdata, profkit, run
from programs import FRONT_END, IR, clang, compile_with, fetch, train

STRICT = ["-Werror=backend-plugin", "-Werror=profile-instr-out-of-date"]
MCDC = [*FRONT_END, "-fcoverage-mcdc"]


def applied(release, source, profile, *flags):
    ir = compile_with(release, source, profile, *STRICT, *flags).out
    found = re.findall(r'!"(?:branch_weights|function_entry_count|VP)".*', ir)
    assert found
    return found


@pytest.mark.parametrize("kind", ["ir", "frontend", "mcdc", "bytes", "temporal"])
def test_its_corpus_files_hold_what_those_of_22_hold(kind):
    older = CORPUS / f"instr/clang22-{kind}.profraw"
    expected = llvm_profdata("merge", "--text", older, "-o", "-").out
    raw = CORPUS / f"llvm23/clang23-{kind}.profraw"
    assert raw.read_bytes()[8] == 11
    assert profkit("convert", raw, "--to=text").out == expected


@pytest.mark.parametrize("flags", [IR, FRONT_END, MCDC], ids=["ir", "front-end", "mcdc"])
def test_version_14_gives_the_code_that_llvm_profdata_22_gives(flags):
    source = fetch("words.c")
    profkit("merge", *train(23, source, flags), "--format-version=14", "-o", "ours")
    llvm_profdata("merge", *train(22, source, flags), "-o", "theirs")
    assert applied(23, source, "ours") == applied(23, source, "theirs")


@pytest.mark.parametrize("source", ["words.c", "shapes.cpp"])
@pytest.mark.parametrize("flags", [IR, FRONT_END], ids=["ir", "front-end"])
def test_the_default_output_fits_its_build(source, flags):
    raws = train(23, fetch(source), flags)
    profkit("merge", *raws, "-o", "default")
    profkit("merge", *raws, "--format-version=14", "-o", "newest")
    assert applied(23, source, "default") == applied(23, source, "newest")
    assert "100% of the counts" in profkit("validate", "default", "--against", "train").out


def test_context_sensitive_counts_are_applied():
    source = fetch("words.c")
    profkit("merge", *train(23, source, IR), "-o", "base")
    raws = train(23, source, ["-fprofile-use=base", "-fcs-profile-generate"], "cs")
    profkit("merge", "base", *raws, "--format-version=14", "-o", "both")
    assert "CSProfileSummary" in compile_with(23, source, "both", *STRICT).out
    assert applied(23, source, "both") != applied(23, source, "base")


def test_vtable_counts_are_applied():
    flags = ["-mllvm", "-enable-vtable-value-profiling"]
    source = fetch("shapes.cpp")
    profkit("merge", *train(23, source, IR + flags), "--format-version=14", "-o", "out")
    assert any(line.startswith('!"VP", i32 2') for line in applied(23, source, "out", *flags))


@pytest.mark.parametrize("mode, flags", [("debug-info", ["-g"]), ("binary", [])])
def test_correlated_profiles_equal_plain_ones(mode, flags):
    def counts(*arguments):
        text = profkit("convert", *arguments, "--to=text").out
        return re.findall(r"(.*)\n# Func Hash:\n(\d+)[^V]*Values:\n([\d\n]+?)\n(?:\n|#)", text)

    source = fetch("words.c")
    [plain] = train(23, source, IR, "plain", [500])
    # clang 23.1.3 crashes on correlation unless value profiling is off.
    clang(23, "-O2", *IR, *flags, "-mllvm", f"-profile-correlate={mode}", "-mllvm", "-disable-vp",
          source, "-o", "light")
    run("./light", 500, env={"LLVM_PROFILE_FILE": "light.profraw"})
    assert counts("light.profraw", "--binary", "light") == counts(plain) != []

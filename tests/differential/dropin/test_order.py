"""`order`, beside llvm-profdata's."""
from pathlib import Path

import pytest
from harness import llvm_profdata, profdata, profkit, run, tool, write
from traces import random_traces


@pytest.mark.parametrize("functions, traces, length", [
    (1, 1, 1), (3, 2, 3), (12, 5, 8), (70, 9, 60), (300, 40, 100), (1500, 12, 1500)])
def test_the_same_order(functions, traces, length):
    for seed in range(3 if functions < 1000 else 1):
        write("text", random_traces(seed, functions, traces, length))
        llvm_profdata("merge", "text", "-o", "indexed")
        for arguments in (["text"], ["indexed", f"--num-test-traces={traces // 3}"]):
            assert profdata("order", *arguments).out == llvm_profdata("order", *arguments).out


def test_repeated_and_unrecorded_functions():
    write("text", ":ir\n:temporal_prof_traces\n2\n2\n1\na,b,a,gone,c\n1\nc,c,a\n\n"
          + "".join(f"{name}\n1\n1\n1\n\n" for name in "abc"))
    llvm_profdata("merge", "text", "-o", "indexed")
    expected = llvm_profdata("order", "indexed").out
    assert profdata("order", "indexed").out == expected
    assert profdata("order", "text").out == expected.replace("\n\n", "\ngone\n")


def test_a_real_run_and_a_profile_without_traces():
    source = write("a.c", "static int b(void) { return 0; } int c(void) { return b(); }\n"
                          "int unused(void) { return 1; } int main(void) { return c(); }")
    for flags in (["-mllvm", "-pgo-temporal-instrumentation"], []):
        run(tool("clang-22"), "-fprofile-generate", *flags, source, "-o", "a")
        run("./a", env={"LLVM_PROFILE_FILE": "raw"})
        ordered = profdata("order", "raw").out
        assert ordered == llvm_profdata("order", "raw").out
        assert ordered.endswith("main\nc\n# a.c\nb\n") == bool(flags)


def test_the_native_command_and_refusals():
    write("text", random_traces(1, 600, 6, 400))
    profkit("order", "text", "--test-traces=2", "-j1", "-o", "out")
    assert Path("out").read_text() == profdata("order", "text", "--num-test-traces=2").out
    assert "must be smaller" in profdata("order", "text", "--num-test-traces=6", status=1).err
    assert "would replace an input" in profkit("order", "text", "-o", "./text", status=2).err

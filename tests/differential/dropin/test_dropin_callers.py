"""The command lines with which build systems and scripts call llvm-profdata."""
import re
import shlex
from pathlib import Path

import pytest

from dropin import record, same
from harness import CORPUS, PROFDATA, llvm_profdata, profdata, run, tool, write

RAWS = "runs/a.profraw runs/b.profraw"


def listing(path, *options):
    return llvm_profdata("merge", "--text", *options, path).out


def lay_out_runs():
    for stem, source in (("a", "clang22-ir.profraw"), ("b", "clang22-ir-long.profraw")):
        write(f"runs/{stem}.profraw", (CORPUS / "instr" / source).read_bytes())
        write(f"{stem}.profclangr", (CORPUS / "instr/clang22-frontend.profraw").read_bytes())
        write(f"{stem}.profdata", (CORPUS / "instr/clang22-ir.profdata").read_bytes())
        write(f"{stem}-samples.profraw", (CORPUS / "sample/nested-ext.afdo").read_bytes())
    write("list", RAWS.replace(" ", "\n") + "\n")
    write("weights", "3,a.profdata\n1,b.profdata\n")
    write("out", (CORPUS / "instr/clang22-ir.profdata").read_bytes())


CALLERS = {
    "cargo-llvm-cov": "merge -sparse -f list -o out",
    "cargo-llvm-cov, lenient": "merge -sparse -f list -o out -failure-mode=all",
    "cargo-pgo": f"merge -o out {RAWS}",
    "grcov": "merge -f - -sparse -o out",
    "CPython": "merge -output=out a.profclangr b.profclangr",
    "Chromium, each run": "merge -o out --sparse runs/a.profraw",
    "Chromium, all runs": "merge -o out -sparse=true -f weights",
    "oss-fuzz, each target": f"merge -j=1 -sparse {RAWS} -o out",
    "oss-fuzz, all targets": "merge -sparse a.profdata b.profdata -o out",
    "Bazel": f"merge -output out {RAWS}",
    "Firefox, and LLVM's perf-helper": f"merge -o out {RAWS}",
    "LLVM's perf-helper, samples": "merge -o out --sample a-samples.profraw b-samples.profraw",
    "SwiftPM": f"merge -sparse {RAWS} -o out",
    "fuzzbench": f"merge -sparse {RAWS} out -o out",
    "scripts": "merge -weighted-input=2,runs/a.profraw -o out",
}


@pytest.mark.parametrize("caller", CALLERS)
def test_merge(caller):
    words = shlex.split(CALLERS[caller])
    kind = ["--sample"] * ("--sample" in words)
    results = []
    for program in (llvm_profdata, profdata):
        lay_out_runs()
        if words.count("out") == 1 or "-output=out" in words:
            Path("out").unlink()
        assert program(*words, stdin=Path("list").read_bytes()).err == ""
        results.append(listing("out", *kind))
    assert "main" in results[0] and results[0] == results[1]


def test_the_kernel_names_no_kind():
    lay_out_runs()
    inputs = ["a-samples.profraw", "b-samples.profraw"]
    profdata("merge", "-o", "out", *inputs)
    assert listing("out", "--sample") == listing(inputs[0], "--sample", inputs[1])


def test_cargo_pgo_gets_the_same_bytes_to_hash():
    lay_out_runs()
    for threads in (1, 2):
        profdata("merge", "-o", f"out{threads}", "-j", threads, *RAWS.split())
    assert Path("out1").read_bytes() == Path("out2").read_bytes()


@pytest.mark.parametrize("options, words", [
    ("-topn 1000", "main, max count = "), ("", "Maximum function count: "),
    ("--counts --all-functions", "Function count: "), ("--detailed-summary", "Total functions: ")])
def test_show(options, words):
    assert words in same("show", *options.split(), CORPUS / "instr/clang22-mcdc.profdata").out


def test_chromium_sees_an_overflow():
    write("huge", record("f", 2 ** 64 - 3))
    message = profdata("merge", "-o", "out", "huge", "huge").err
    assert "Counter overflow" in message and "counter overflow" in message


def test_chromium_retries_without_the_inputs_that_are_named():
    lay_out_runs()
    inputs = [*RAWS.split(), "cut.profraw", "junk.profraw"]
    write("cut.profraw", Path(inputs[0]).read_bytes()[:300])
    write("junk.profraw", b"\x01\xfe" * 50)
    message = profdata("merge", "-o", "new", *inputs, status=1).err
    assert [path for path in inputs if path not in message] == RAWS.split()
    assert not Path("new").exists()


@pytest.mark.parametrize("name, release", [("llvm-profdata", 22), ("llvm-profdata-16", 16)])
def test_a_link_is_all_that_it_takes(name, release):
    lay_out_runs()
    Path(name).symlink_to(PROFDATA)
    for words in (["--version"], ["merge", "--version"]):
        version = run(f"./{name}", *words).out
        assert "profkit" in version
        assert re.search(r"LLVM version (\d+)\.\d+\.\d+", version)[1] == str(release)
    raws = RAWS.split() if release >= 18 else [CORPUS / "instr/clang14-ir.profraw"]
    run(f"./{name}", "merge", "-o", "out", *raws)
    assert "  main:" in llvm_profdata("show", "--all-functions", "out", release=release).out


RUST = """
#[inline(never)]
fn classify(n: u64) -> u64 {
    if n % 10 == 0 { n / 3 } else { n * 7 }
}

fn unused() -> u64 { 5 }

fn main() {
    let limit: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let total: u64 = (0..limit).map(|n| classify(std::hint::black_box(n))).sum();
    println!("{}", if limit == 0 { unused() } else { total });
}
"""


def train_rust(*flags):
    """Gives rustc, its LLVM release and two raw profiles."""
    rustc = tool("rustc", optional=True)
    release = re.search(r"LLVM version: (\d+)", run(rustc, "-vV").out)[1]
    run(rustc, *flags, write("main.rs", RUST), "-o", "main")
    for limit in (100, 900):
        run("./main", limit, env={"LLVM_PROFILE_FILE": f"{limit}.profraw"})
    return rustc, release, ["100.profraw", "900.profraw"]


def test_rust_coverage():
    _, release, raws = train_rust("-Cinstrument-coverage")
    profdata("merge", "-sparse", *raws, "-o", "main.profdata")
    report = run(tool(f"llvm-cov-{release}", optional=True), "export", "--format=lcov",
                 "--instr-profile=main.profdata", "main")
    assert report.err == ""
    assert re.search(r"FNDA:1000,\S*classify", report.out)
    assert re.search(r"FNDA:0,\S*unused", report.out)


def test_rust_optimization():
    rustc, _, raws = train_rust("-O", "-Cprofile-generate")
    profdata("merge", "-o", "main.profdata", *raws)
    result = run(rustc, "-O", f"-Cprofile-use={Path('main.profdata').resolve()}", "--emit=llvm-ir",
                 "-Cllvm-args=-pgo-warn-missing-function", "main.rs")
    assert result.err == ""
    assert '"function_entry_count", i64 1000}' in Path("main.ll").read_text()

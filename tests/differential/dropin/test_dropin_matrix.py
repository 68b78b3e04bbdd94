"""Options times profiles, under both tools. docs/compatibility.md has what is left out."""
import hashlib

import pytest

from dropin import random_counters, record, same, same_file
from harness import CORPUS, profdata, public_files, run, shared, tool, write
from sample_maker import Maker, names

EVERYTHING = ("--all-functions --counts --ic-targets --memop-sizes --show-vtables --topn=20 "
              "--detailed-summary --hot-func-list --binary-ids --profile-version "
              "--temporal-profile-traces").split()
ABOUT_SAMPLES = ["--sample", "--detailed-summary", "--hot-func-list"]


def corpus(folder, pattern, *unread):
    """`unread` are parts of the names of files that release 22 does not read."""
    return [pytest.param(path, id=path.name) for path in sorted((CORPUS / folder).glob(pattern))
            if not any(part in path.name for part in unread)]


COUNTERS = corpus("instr", "*.prof*", "14-frontend", "16-frontend", "14-ir.profraw",
                  "16-ir.profraw", "continuous")
SAMPLES = corpus("sample", "*.[ap]*", "llvm13", "llvm16", "gcc1")
IR, LONG = CORPUS / "instr/clang22-ir.profraw", CORPUS / "instr/clang22-ir-long.profraw"
NESTED, CONTEXTS = CORPUS / "sample/nested.proftext", CORPUS / "sample/contexts.proftext"


@pytest.mark.parametrize("path", COUNTERS)
def test_show_counters(path):
    assert "Total functions" in same("show", path, *EVERYTHING).out
    # In text, llvm-profdata hands a bitmap on to the records that have none.
    if path.name != "clang22-mcdc.proftext":
        same("show", path, "--all-functions", "--text")


@pytest.mark.parametrize("options", [
    "", "--function=ion1", "-function ion1 -counts -ic-targets", "--function=absent --memop-sizes",
    "--function=ion2 --text", "--function=ion2 --all-functions", "--covered", "--topn 1000",
    "--value-cutoff=50 --all-functions --topn=99", "--value-cutoff=50 --list-below-cutoff",
    "--value-cutoff=50 --list-below-cutoff --text", "--showcs --all-functions",
    "--detailed-summary --detailed-summary-cutoffs=999999,5,333333 -detailed-summary-cutoffs=7",
    "--hot-func-list --profile-summary-hot-count=50", "--instr --show-format=text --counts=false",
    "--hot-func-list --profile-summary-cutoff-hot=500000", "-o -"])
@pytest.mark.parametrize("header", [":fe\n", ":ir\n:entry_first\n"])
def test_show_options(header, options):
    pseudo = record("ion1hot", 2 ** 64 - 1, 0) + record("warm", 2 ** 64 - 2, 0)
    write("in", random_counters(1, 0, header=header) + pseudo)
    assert same("show", "in", *options.split()).out


def test_show_context_sensitive_records():
    assert "Hash: 0x1" in same("show", CORPUS / "instr/clang22-cs.profdata", "--showcs",
                               *EVERYTHING).out


def test_show_keeps_the_runs_of_one_file_apart():
    write("twice", IR.read_bytes() + LONG.read_bytes())
    shown = same("show", "twice", "--all-functions", "--counts", "--ic-targets", "--binary-ids")
    assert shown.out.count("  main:") == 2


@pytest.mark.parametrize("path", SAMPLES)
def test_show_samples(path):
    assert "sampled lines" in same("show", path, *ABOUT_SAMPLES).out
    same("show", path, "--sample", "--json")
    same("show", path, "--sample", "--show-sec-info-only")


@pytest.mark.parametrize("options", [
    "--function=main", "--function=absent", "--function=main --all-functions", "--topn=2",
    "--show-format=json --detailed-summary", "--profile-isfs --fs-discriminator-pass=Base"])
@pytest.mark.parametrize("path", [NESTED, CONTEXTS, CORPUS / "sample/nested-md5.afdo"],
                         ids=lambda path: path.name)
def test_show_sample_options(path, options):
    assert same("show", "--sample", path, *options.split()).out


def test_show_symbol_list():
    path = same_file("--sample", NESTED, "--prof-sym-list", write("symbols", "z\nb\nab\na\n"))
    assert same("show", "--sample", "--show-prof-sym-list", path).out.endswith("a\nab\nb\nz\n")


@pytest.mark.parametrize("count", [2, 13, 14, 700])
def test_equally_hot_functions_come_in_the_same_order(count):
    write("in", "".join(f"{name}:5:0\n 1: 5\n" for name in names(count)))
    same("show", "--sample", "--hot-func-list", "in")
    same("overlap", "--sample", "--value-cutoff=0", "in", "in")


def test_show_heap():
    assert "AllocSites" in same("show", "--memory", CORPUS / "heap/llvm22-v4.profdata").out


def test_show_debug_information():
    write("a.cc", "static int f(int x) { return x > 2 ? x : -x; }\n"
                  "namespace n { int g(int a) { return f(a) + 1; } }\n"
                  "int main(int c, char **) { return n::g(c) == 7; }\n")
    run(tool("clang-22"), "-fprofile-generate", "-g", "-mllvm", "-profile-correlate=debug-info",
        "-mllvm", "-disable-vp", "a.cc", "-o", "a")
    assert "Found 3" in same("show", "--debug-info=a", "--detailed-summary",
                             "--show-prof-sym-list").out
    assert "Linkage Name" in same("show", "--debug-info=a", "--show-format=yaml").out
    same("show", "--debug-info=a", "--json", status=1)
    run("./a", env={"LLVM_PROFILE_FILE": "a.profraw"})
    for option in ("--debug-info=a", "--binary-file=a"):
        assert "Total functions: 3" in profdata("show", option, "a.profraw").out
    assert "correlation" in profdata("show", "a.profraw", status=1).err


@pytest.mark.parametrize("options", ["", "--value-cutoff=0", "--value-cutoff=90", "-function=ion1"])
@pytest.mark.parametrize("test_program", [1, 2])
def test_overlap_of_counters(test_program, options):
    write("base", random_counters(1, 0))
    write("test", random_counters(test_program, 1, functions=45))
    assert "Edge profile overlap" in same("overlap", "base", "test", *options.split()).out


def test_overlap_of_real_counters():
    same("overlap", IR, LONG, "--value-cutoff=1")
    same("overlap", *[CORPUS / "instr/clang22-vtables.profdata"] * 2, "--value-cutoff=1")
    same("overlap", "--cs", *[CORPUS / "instr/clang22-cs.profraw"] * 2)


def test_overlap_pairs_unknown_targets_alike():
    for run_number, name in enumerate(("base", "test")):
        values = [f"** External Symbol **:{200 - i * (run_number + 1)}" if (i + run_number) % 3
                  else f"f{i}:{200 - i * (run_number + 1)}" for i in range(60)]
        write(name, ":ir\n" + record("f", 1) + "1\n0\n1\n60\n" + "\n".join(values) + "\n")
    assert "IndirectCall" in same("overlap", "base", "test").out


@pytest.mark.parametrize("options", [
    "", "--value-cutoff=50000", "--similarity-cutoff=400000", "--function=Class1",
    "--profile-summary-cutoff-hot=600000"])
def test_overlap_of_samples(options):
    write("base", Maker(names(80), 1, 0, gaps=0.2).nested(40))
    write("test", Maker(names(80), 1, 1, gaps=0.2).nested(35) + "new:9:1\n 1: 9\n")
    write("other", Maker(names(80), 2).nested(50))
    for test in ("test", "other"):
        assert "similarity" in same("overlap", "--sample", "base", test, *options.split()).out


def test_overlap_of_contexts():
    for run_number, name in enumerate(("base", "test")):
        write(name, Maker(names(20), 1, run_number, gaps=0.2).contexts(60))
    assert " @ " in same("overlap", "--sample", "base", "test", "--value-cutoff=20000").out


def test_overlap_with_nothing_counted():
    same("overlap", "--sample", write("zero", "f:0:0\n 1: 0\n"), NESTED)
    same("overlap", write("zeros", record("f", 0)), IR)


@pytest.mark.parametrize("options", [
    "", "--text", "--binary", "--extbinary", "-sparse", "--sparse=true --text", "-sparse=0",
    "--function=^[a-m]", "--no-function=main --text", "--write-prev-version", "-r remap",
    "--weighted-input=3,run", "-f list", "@words", "--num-threads 2", "--failure-mode=all"])
def test_merge_counters(options):
    write("remap", "main start\n")
    write("run", IR.read_bytes())
    write("list", "# runs\n run\n2,run\n")
    write("words", "-sparse 'run'\n")
    same_file(IR, *options.split(), LONG)


@pytest.mark.parametrize("path", [row for row in COUNTERS if "19-frontend" not in row.id])
def test_merge_each_profile_with_itself(path):
    same_file("--text", "--keep-vtable-symbols", path, path)


@pytest.mark.parametrize("options", [
    "--temporal-profile-max-trace-length=2", "--temporal-profile-max-trace-length=0",
    "--temporal-profile-trace-reservoir-size=5"])
def test_merge_traces(options):
    same_file(*[CORPUS / "instr/clang22-temporal.profraw"] * 3, options)


@pytest.mark.parametrize("options", [
    "", "--text", "--binary", "--split-layout", "--gen-partial-profile",
    "--convert-sample-profile-layout=flat", "--output-size-limit=480", "--function=a"])
def test_merge_samples(options):
    same_file("--sample", NESTED, f"--weighted-input=2,{NESTED}", *options.split())


def test_merge_to_md5_names():
    same_file("--sample", "--use-md5", write("in", Maker(names(20), 1).nested(10)))


def test_json_escapes():
    same("show", "--sample", "--json", write("in", 'q"\\\u00e9\x01:0:0\n'))


def test_dump_input_file_list():
    for name in ("a", "b", "folder/c", "home/d"):
        write(name, " ")
    listed = same("merge", "--dump-input-file-list", "-f", write("list", "# x\n a\n4,folder\n"),
                  "--weighted-input=2,~/d", "b", env={"HOME": "home"})
    assert listed.out == "1,b\n2,home/d\n1,a\n4,folder/c\n"


@pytest.mark.parametrize("options", [
    "", "--suppl-min-size-threshold=0", "--suppl-min-size-threshold=3 --zero-counter-threshold=0",
    "--suppl-min-size-threshold=2 --instr-prof-cold-threshold=5000 --sparse",
    "--suppl-min-size-threshold=1 --instr-prof-cold-threshold=200 --zero-counter-threshold=0.3"])
@pytest.mark.parametrize("seed", [1, 2])
def test_supplement(seed, options):
    pool = [f"static{i}" if i % 3 == 0 else f"function{i}" for i in range(28)] + ["helper", "other"]
    write("samples", Maker(pool, seed).nested(12, inlinees=2))
    write("counters", random_counters(seed, 0, functions=30))
    plain = same_file("counters", "--text").read_bytes()
    supplemented = same_file("counters", "--supplement-instr-with-sample=samples", "--text",
                             *options.split())
    assert not options or supplemented.read_bytes() != plain


@pytest.mark.parametrize("counted, sampled", [
    ("f.__uniq.12", "f"), ("f.__uniq.12", "f.__uniq.12"),
    ("f", f"f.__uniq.{int(hashlib.md5(b'a.cc').hexdigest(), 16)}")])
def test_supplement_finds_static_functions(counted, sampled):
    write("counters", ":ir\n" + record(f"a.cc;{counted}", 0, 0) + record("main", 900, 5))
    write("samples", f"{sampled}:5000:10\n 1: 5000\n")
    result = same_file("counters", "--supplement-instr-with-sample=samples", "--text",
                       "--suppl-min-size-threshold=0")
    assert str(2 ** 64 - 1) in result.read_text()


@pytest.mark.parametrize("path, releases", public_files("indexed", "raw", "instr-text", "sample"))
def test_show_public_profiles(path, releases):
    if 22 not in releases:
        pytest.skip("llvm-profdata 22 cannot read it")
    # Its sums wrap on the one, and it crashes in listing the hot functions of the other.
    plain = "overflow-sample" in path.name or "nametable-after" in path.name
    about_samples = ["--sample"] if plain else ABOUT_SAMPLES
    same("show", path, *(about_samples if path.parent.name == "sample" else EVERYTHING))


@pytest.mark.parametrize("pattern, base, test, options", [
    ("indexed/android-dex2oat_arm_arm64.profdata.2022-{}", "04-26", "10-12", "--value-cutoff=1"),
    ("indexed/android-dex2oat_{}.profdata.2022-10-12", "arm_arm64", "x86_x86_64", "-function=art"),
    ("sample/android-libcrypto{}.afdo", "", "_arm64", "--sample --value-cutoff=0"),
    ("sample/cachyos-perf{}.afdo", "", "-v3", "--sample --similarity-cutoff=900000")])
def test_overlap_public_profiles(pattern, base, test, options):
    paths = [shared("public") / pattern.format(side) for side in (base, test)]
    assert "Function" in same("overlap", *paths, *options.split()).out

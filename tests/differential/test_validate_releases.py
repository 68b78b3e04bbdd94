"""Whether a release reads a profile: the validator's word against the compiler's."""
import re
from pathlib import Path

import pytest

from findings import contrast, repair, samples, validate
from harness import CORPUS, llvm_profdata, profkit, run, tool, write
from programs import FRONT_END, IR, clang, compile_with, fetch, train

CANNOT_READ = {"version-too-new", "compiler-cannot-read", "compiler-lacks-feature"}
SAMPLED = "".join(f"int {name}(int x) {{ return x ? x : 3; }}\n"
                  for name in ("work", "leaf", "scale", "other")) + "int main(void) { return 0; }\n"


def trained(release, source, *flags, name="app"):
    raws = train(release, source, flags or IR, f"{name}-train", runs=[2000])
    profkit("merge", *raws, "-o", name)
    return name


def accepts(release, *arguments):
    """Some releases crash on a file that they do not know."""
    command = [tool(f"clang-{release}"), "-O1", "-g", "-c", "-fno-crash-diagnostics", *arguments]
    return run("sh", "-c", 'ulimit -c 0; "$@" || exit 1', "sh", *command,
               status=None).returncode == 0


@pytest.mark.parametrize("release", [13, 16, 19, 22, 23])
def test_every_sample_format(release):
    source = write("a.c", SAMPLED)
    for path in sorted((CORPUS / "sample").glob("*.*")):
        if path.suffix == ".sh":
            continue
        has_probes = path.name.startswith(("contexts", "probes"))
        flags = ["-fpseudo-probe-for-profiling"] * has_probes
        shown = profkit("convert", path, "--lossy", "--to", "sample-text", "-o", "-", status=None)
        names = re.findall(r"^([a-z_]\w*):", shown.out, re.M)
        extra = "".join(f"void {name}(void) {{}}\n" for name in names if name not in SAMPLED)
        write(source, SAMPLED + extra)
        report = validate(path, "--llvm", release)
        readable = accepts(release, f"-fprofile-sample-use={path}", *flags, source)
        # Older releases misparse vtable counts, and in this file without an error.
        readable &= path.name != "vtables-ext.afdo" or release >= 22
        assert readable == (not CANNOT_READ & set(report.rules())), (path.name, report.rules())
        if set(report.rules()) == {"compiler-cannot-read"}:
            assert repair(path, "--llvm", release)["passed"]
            assert accepts(release, "-fprofile-sample-use=fixed", *flags, source), path.name


@pytest.mark.parametrize("release", [19, 22, 23])
def test_every_heap_version(release):
    source = write("a.c", SAMPLED)
    for path in sorted((CORPUS / "heap").glob("*.profdata")):
        readable = accepts(release, f"-fmemory-profile-use={path}", source)
        assert validate(path, "--llvm", release)["passed"] == readable, path.name
        if not readable:
            assert repair(path, "--llvm", release, "--lossy")["passed"]
            assert accepts(release, "-fmemory-profile-use=fixed", source), path.name


def test_loop_entries_need_llvm_20():
    app = trained(22, fetch("words.c"), *IR, "-mllvm", "-pgo-instrument-loop-entries")
    contrast("compiler-lacks-feature", "error", [app, "--llvm", 19], [app, "--llvm", 22])


def test_the_compiler_comes_from_the_build():
    source = fetch("words.c")
    app = trained(14, source)
    llvm_profdata("merge", app, "-o", "newer", release=16)
    assert not accepts(14, "-fprofile-use=newer", source)
    report = contrast("version-too-new", "error", ["newer", "--against", "app-train"],
                      [app, "--against", "app-train"], repairable=True)
    assert "clang 14" in report.messages("version-too-new")
    assert accepts(14, "-fprofile-use=fixed", source)
    contrast("build-of-other-compiler", "warning", [app, "--against", "app-train", "--llvm", 16],
             [app, "--against", "app-train", "--llvm", 14])


def test_a_program_of_two_releases_explains_its_raw_profile():
    clang(14, *FRONT_END, "-c", write("part.c", "int part(int x) { return x > 3 ? x : -x; }"))
    source = write("main.c", "int part(int); int main(void) { return part(5) != 5; }")
    clang(22, *FRONT_END, source, "part.o", "-o", "mixed")
    run("./mixed", env={"LLVM_PROFILE_FILE": "raw"})
    assert "mixed-raw-layout" in validate("raw", "--against", "mixed").rules()


def test_counters_do_not_cross_llvm_18():
    source = fetch("words.c")
    old, new = trained(16, source, name="old"), trained(22, source, name="new")

    def weights(profile):
        return re.findall(r"branch_weights.*", compile_with(22, source, profile).out)

    assert weights(old) != weights(new)
    clang(22, "--target=arm64-apple-macos13", "-O2", *IR, "-c",
          write("m.c", "int main(void) { return 0; }"), "-o", "macho.o")
    assert "edge-order-mismatch" in validate(old, "--against", "macho.o").rules()
    for profile, own, other in ((old, 16, 18), (new, 19, 16)):
        foreign = "new-train" if profile == old else "old-train"
        for wrong, right in ((["--llvm", other], ["--llvm", own]),
                             (["--against", foreign], ["--against", f"{profile}-train"]),
                             (["--against", foreign[:3]], ["--against", profile])):
            profkit("convert", profile, "--llvm", own, "-o", "own")
            contrast("edge-order-mismatch", "error", ["own", *wrong], ["own", *right])
            assert "edge-order-mismatch" in validate(f"{profile}-train-0.profraw", *wrong).rules()
            profkit("validate", profile, *wrong, "--fix", "--lossy", "-o", "fixed", status=1)
            assert not Path("fixed").exists()
    assert validate(trained(16, source, *FRONT_END), "--for", "pgo", "--llvm", 19)["passed"]


WORK = """extern void hot(int), cold(int);
int burst(int x) {
  hot(x); hot(x+1); hot(x+2); hot(x+3); hot(x+4); hot(x+5);
  hot(x); hot(x+1); hot(x+2); hot(x+3); hot(x+4); hot(x+5);
  return x;
}
void work(int n, int (*call)(int)) {
  for (int i = 0; i < n; i++) {
    if (i & 1023)
      hot(i);
    else
      cold(i);
    burst(i);
    call(i);
  }
}
"""
LINES = ("work:500001:10| 1: 100000| 2: 100000| 3: 99000| 3.2: 1| 5: 1000| 7: 100000 burst:100000"
         "| 6.2: burst:100000|  1: 100000")


def effect_on_gcc(release, profile):
    """The count of the hot call, and whether the profile made GCC inline `burst`."""
    result = run(tool(f"gcc-{release}"), "-O2", "-g0", f"-fauto-profile={profile}", "-S",
                 write("work.c", WORK), "-fdump-tree-optimized=dump", "-fopt-info-inline-optimized")
    body = Path("dump").read_text().split("void work")[1]
    count = re.search(r"count: (\d+)\]:\n  hot \(i_", body)
    return int(count[1]), "Inlining burst" in result.err


@pytest.mark.parametrize("release, version, severity", [(11, 1, "error"), (12, 2, "warning")])
def test_what_gcc_misreads(release, version, severity):
    profkit("convert", samples("lines", LINES), "--gcc", release, "-o", "right")
    profkit("convert", "lines", "--to", "gcc-afdo", "--format-version", version, "-o", "wrong")
    contrast("gcc-misreads", severity, ["wrong", "--gcc", release], ["right", "--gcc", release],
             repairable=True)
    assert effect_on_gcc(release, "right") == effect_on_gcc(release, "fixed") == (99000, True)
    assert release == 11 or effect_on_gcc(release, "wrong") == (1, False)


@pytest.mark.parametrize("wrong", [["--gcc", 11], ["--gcc", 16], ["--to", "sample-ext"],
                                   ["--to", "gcc-afdo", "--llvm", 22]])
def test_gcc_comes_from_the_build(wrong):
    run(tool("gcc-12"), "-O2", "-g", "-c", write("work.c", WORK))
    profkit("convert", samples("lines", LINES), "--gcc", 12, "-o", "right")
    profkit("convert", "lines", *wrong, "-o", "wrong")
    run("gcc-12", "-O2", "-fauto-profile=wrong", "-S", "work.c", status=1)
    contrast("compiler-cannot-read", "error", ["wrong", "--against", "work.o"],
             ["right", "--against", "work.o"], repairable=True)
    assert effect_on_gcc(12, "fixed") == (99000, True)


def test_one_compiler_is_stated():
    app = samples("lines", LINES)
    assert "not for both" in profkit("validate", app, "--llvm", 19, "--gcc", 12, status=2).err
    assert "GCC 12" in validate(app, "--gcc", 12, env={"PROFKIT_LLVM": "19"}).messages(
        "compiler-cannot-read")


def test_the_sample_loader_cuts_rust_symbols_at_a_dot():
    def applied(symbol):
        write("a.c", f'int area(int n) __asm__("{symbol}");\nint area(int n) {{ return n * n; }}\n')
        profile = samples(symbol[:3], f"{symbol}:9000:90| 0: 9000")
        clang(22, "-O2", "-g", "-c", "a.c")
        ir = clang(22, "-O2", "-g", f"-fprofile-sample-use={profile}", "-S", "-emit-llvm", "a.c",
                   "-o", "-").out
        return bool(re.search(r'"function_entry_count", i64 [1-9]', ir))

    legacy = "_ZN33_$LT$a..Sq$u20$as$u20$a..Shape$GT$4area17h6993fd382b3a2392E"
    assert not applied(legacy)
    assert validate("_ZN", "--against", "a.o").applying == 0
    counters = write("counters", f":ir\n{legacy}\n1\n1\n9000\n")
    assert validate(counters, "--against", "a.o").applying == 100
    assert applied("_RNvXCs2OpA4fNwd7R_1aNtB2_2SqNtB2_5Shape4area")
    contrast("name-cut-at-dot", "warning", "_ZN", "_RN")

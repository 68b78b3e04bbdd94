"""Advice is tested by following it: the flags come out of the remedy itself."""
import re

import pytest

from findings import contrast, validate
from harness import profkit, run, tool, write
from instr_files import content
from programs import IR, clang, compile_with, fetch
from projects import Project

CALLS = """static int hot(int x) { return x + 1; }
int (*volatile p)(int) = hot;
int main(void) { int s = 0; for (int i = 0; i < 100000; i++) s = p(s); return s == 0; }
"""
RUST_CALLS = """#[inline(never)] fn hot(x: u64) -> u64 { x + 1 }
fn main() {
    let mut s = 0;
    for _ in 0..100000 { s = std::hint::black_box(hot as fn(u64) -> u64)(s); }
    std::hint::black_box(s);
}
"""


def advice(report, rule, pattern):
    [remedy] = [group["remedy"] for group in report["rules"] if group["rule"] == rule]
    return re.search(pattern, remedy)[0].split()


def train(program, name, pattern="%p", runs=1):
    for _ in range(runs):
        run(f"./{program}", 2000, env={"LLVM_PROFILE_FILE": f"{name}-runs/{pattern}.profraw"})
    profkit("merge", f"{name}-runs", "-o", name)
    return [name, "--against", program]


def pooled(program):
    arguments = train(program, "pooled", "%m", runs=4)
    targets = [target for function in content("pooled").values()
               for site in function.sites.get(0, []) for target, _ in site]
    if "** External Symbol **" not in targets:
        pytest.skip("addresses are not randomised here")
    return arguments


def test_call_targets_lost_in_a_pool():
    clang(22, "-O2", *IR, "-fPIE", "-pie", write("a.c", CALLS), "-o", "pie")
    report = contrast("call-targets-lost", "warning", pooled("pie"), train("pie", "once", "%m"))
    [pattern], flag = (advice(report, "call-targets-lost", words) for words in ("%p", "-no-pie"))
    clang(22, "-O2", *IR, *flag, "a.c", "-o", "fixed")
    assert not validate(*train("pie", "apart", pattern, runs=4)).rules()
    assert not validate(*train("fixed", "fixed-pool", "%m", runs=4)).rules()
    assert [bool(re.search(r"icmp eq ptr %\w+, @hot", compile_with(22, "a.c", name).out))
            for name in ("pooled", "apart", "fixed-pool")] == [False, True, True]


def test_rustc_gets_its_own_flags():
    rustc = [tool("rustc", optional=True), "-O", write("app.rs", RUST_CALLS)]
    run(*rustc, "-Cprofile-generate", "-o", "app")
    [setting] = advice(validate(*pooled("app")), "call-targets-lost", r"%p(?=\.profraw)")
    assert not validate(*train("app", "apart", setting, runs=4)).rules()

    run(*rustc, "-Cprofile-generate", "-Cllvm-args=-disable-vp", "-o", "plain")
    train("plain", "without")
    flag = advice(validate("without", "--against", "app"), "value-sites-differ", r"-Cllvm[^ ,]+")
    assert "value sites" in run(*rustc, "-Cprofile-use=without").err
    assert not run(*rustc, "-Cprofile-use=without", *flag).err


def test_value_sites():
    source = fetch("words.c")
    clang(22, "-O2", *IR, source, "-o", "app")
    clang(22, "-O2", *IR, "-mllvm", "-disable-vp", source, "-o", "plain")
    train("plain", "without")
    report = contrast("value-sites-differ", "warning", ["without", "--against", "app"],
                      train("app", "with"))
    flags = advice(report, "value-sites-differ", r"-mllvm \S+(?=,)")
    assert "value sites" in compile_with(22, source, "without").err
    assert not compile_with(22, source, "without", *flags).err
    assert not validate("with", "--against", "plain").rules()


@pytest.mark.parametrize("release", [14, 22, 23])
def test_static_names_without_their_directory(release):
    source = fetch("words.c")

    def moved(*flags):
        clang(release, "-O2", *IR, *flags, f"./{source}", "-o", "app")
        clang(release, "-O2", *IR, *flags, "-c", source.resolve(), "-o", "moved.o")
        return validate(train("app", f"app{len(flags)}")[0], "--against", "moved.o")

    assert moved(*advice(moved(), "static-path-mismatch", r"-mllvm \S+false")).applying == 100


def test_a_dominant_loop_is_left_out():
    def report(attribute):
        source = fetch("words.c")
        write(source, source.read_text() + f"""
            __attribute__((constructor{attribute})) static void spin(void) {{
                for (volatile int i = 0; i < 60000000; i++);
            }}""")
        clang(22, "-O2", *IR, source, "-o", "app")
        return validate(*train("app", f"app{len(attribute)}"))

    [attribute] = advice(report(""), "dominant-counter", r"no_profile\w+")
    assert not report(f", {attribute}").rules()


def test_promoted_statics():
    sources = Project("c", 1).write()
    flags = ["-O2", "-flto=thin", "-fuse-ld=lld", f"--ld-path={tool('ld.lld-22')}", *sources]
    clang(22, *flags, *IR, "-o", "first")
    first = train("first", "base")
    clang(22, *flags, "-fprofile-use=base", "-fcs-profile-generate", "-o", "second")
    profkit("merge", train("second", "cs")[0], "base", "-o", "both")
    report = contrast("cs-promoted-static", "warning", ["both", *first[1:], "--against", "second"],
                      first)
    assert report.applying < 100 and "run_two.llvm." in report.functions("cs-promoted-static")[0]
    clang(22, *flags, "-fprofile-use=both", "-o", "final")
    contrast("cs-promoted-static", "warning", ["both", "--against", "final"], first, True)
    warn = "-Wl,-mllvm,-pgo-warn-missing-function"
    assert "run_two.llvm." in clang(22, *flags, warn, "-fprofile-use=both").err
    assert not clang(22, *flags, warn, "-fprofile-use=fixed").err


def test_a_stale_function_is_told_its_cause():
    def causes(release, *flags, edits=()):
        sources = project.edited(3, edits).write()
        clang(release, "-O2", *IR, *flags, *sources, "-o", "build")
        return validate(raw, "--against", "build").messages("stale-functions")

    project = Project("c++", 1)
    clang(16, "-O2", *IR, *project.write(), "-o", "app")
    train("app", "profile")
    raw = "profile-runs"
    assert causes(16, edits=["body"]) == "its control flow has changed"
    assert "the compiler or its flags" in causes(16, "-O0")
    assert "compiler has changed" in causes(22) and "control flow" not in causes(22)


def test_samples_without_unique_suffixes():
    flags = ["-O2", "-g", "-funique-internal-linkage-names", write(
        "a.cpp", "volatile int s; __attribute__((noinline)) static void w(int n) {\n s = n;\n}\n"
        "void g(int n) { w(n); }\n")]
    clang(22, *flags, "-c")
    unique = re.search(r"_ZL1wi\.__uniq\.\d+", run(tool("nm"), "a.o").out)[0]
    for name in ("_ZL1wi", "_ZL1vi", unique):
        write("text", f"{name}:9000:90\n 1: 9000\n")
        profkit("convert", "text", "-o", "plain.afdo")
        profkit("convert", "text", "--md5", "-o", "ours.afdo")
        run(tool("llvm-profdata-22"), "merge", "--sample", "--extbinary", "--use-md5", "text", "-o",
            "llvm.afdo")
        for profile in ("text", "plain.afdo", "ours.afdo", "llvm.afdo"):
            ir = clang(22, *flags, f"-fprofile-sample-use={profile}", "-S", "-emit-llvm", "-o-").out
            used = bool(re.search(r'"function_entry_count", i64 [1-9]', ir))
            report = validate(profile, "--against", "a.o")
            assert (report.applying, report["passed"]) == (100 * used, used), (name, profile)

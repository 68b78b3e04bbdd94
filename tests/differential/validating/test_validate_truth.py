"""The verdict on seeded builds, against what the compiler then does with the profile.

LLVM can print each function that it looks up, and warn of each that it does not find. The records
of the others get their counts. PROFKIT_SEED changes the projects and the edits.
"""
import os
import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from findings import repair, validate
from harness import profkit, run, tool
from instr_files import content
from projects import Project

SEED = int(os.environ.get("PROFKIT_SEED", "1"))
TRACE = ["-pgo-trace-func-hash=", "-pgo-warn-missing-function",
         "-no-pgo-warn-mismatch-comdat-weak=false"]
LOSSES = ["stale-functions", "unmatched-functions", "declaration-changed", "static-path-mismatch",
          "name-suffix-mismatch", "rust-symbol-hash-drift", "cs-promoted-static"]
EDITS = ["body", "rename", "remove", "add", "linkage", "signature", "move", "directory"]
FLAGS = [["-Os"], ["-O1"], ["-O3"], ["-g"], ["-fno-inline"], ["-ffunction-sections"],
         ["-funique-internal-linkage-names"], ["-mllvm", "-static-func-full-module-prefix=false"]]
TARGETS = {"elf": [], "macho": ["--target=arm64-apple-macos13"],
           "coff": ["--target=x86_64-w64-windows-gnu"], "wasm": ["--target=wasm32-wasip1"],
           "msvc": ["--target=x86_64-pc-windows-msvc"]}
LTO = {"none": [], "thin": ["-flto=thin"], "full": ["-flto=full"]}
CS_BIT = 1 << 60


@dataclass
class Truth:
    """Functions are (symbol, hash)."""
    sought: set
    used: set
    mismatched: set
    with_other_sites: set

    @classmethod
    def of(cls, log, in_stage=lambda hash_: True):
        def functions(pattern):
            return Counter((name, int(hash_)) for name, hash_ in re.findall(pattern, log)
                           if in_stage(int(hash_)))

        sought = functions(r"Funcname=(\S+), Hash=(\d+)")
        mismatched = functions(r"\(hash mismatch\) (\S+) Hash = (\d+)")
        missing = functions(r"no profile data available for function (\S+) Hash = (\d+)")
        assert sought, log
        return cls(set(sought), set(sought - mismatched - missing), set(mismatched),
                   set(re.findall(r'number of value sites for .* in "(\S+)"', log)))


def symbol(name):
    return name.rsplit(";", 1)[-1]


def compare(report, profile, truth, in_stage=lambda hash_: True, is_whole=True):
    """`is_whole` says that the build has every function that the compiler saw."""
    weights = {key: sum(function.counts) for key, function in content(profile).items()
               if in_stage(key[1])}
    lost = {key for key, weight in weights.items()
            if weight and (symbol(key[0]), key[1]) not in truth.used}
    percent = 100 - 100 * sum(weights[key] for key in lost) / sum(weights.values())
    reported = {finding["function"] for rule in LOSSES for finding in report.findings(rule)
                if finding["counts"]}
    assert reported == {name for name, _ in lost}
    assert abs(report.applying - percent) < 0.1
    assert set(map(symbol, report.functions("value-sites-differ"))) == truth.with_other_sites
    if is_whole:
        build = report["build"]
        assert build["mismatched_functions"] == len(truth.mismatched)
        assert (build["profiled_functions"], build["build_functions"]) == (
            len(truth.used), len(truth.sought))
    # Stale and unmatched functions each make a warning from 1%, and an error from 10%.
    assert percent > 98 or report.rules()
    assert percent > 80 or not report["passed"] or "cs-promoted-static" in report.rules()
    assert lost or truth.with_other_sites or not report.rules()
    return percent


def can_repair(report):
    return any(finding["repairable"] and finding["counts"]
               for rule in LOSSES for finding in report.findings(rule))


def clang(project, *arguments, release=22):
    compiler = tool(f"clang{'++' * (project.language == 'c++')}-{release}")
    return run(compiler, "-O2", *arguments)


def link(project, name, *flags, release=22):
    linker = ["-fuse-ld=lld", f"--ld-path={tool('ld.lld-22')}", "-Wl,--thinlto-jobs=1"]
    return clang(project, *linker, *flags, *project.write(), "-o", name, release=release)


def train(program, profile, *more):
    run(f"./{program}", env={"LLVM_PROFILE_FILE": f"{program}.profraw"})
    profkit("merge", f"{program}.profraw", *more, "-o", profile)
    return profile


def compile_objects(project, *flags):
    shutil.rmtree("objects", ignore_errors=True)
    Path("objects").mkdir()
    for index, source in enumerate(project.write()):
        clang(project, *flags, "-c", source, "-o", f"objects/{index}.o")
    return "objects"


def use(project, profile, *flags):
    tracing = [word for option in TRACE for word in ("-mllvm", option)]
    return "".join(clang(project, *flags, f"-fprofile-use={profile}", *tracing, "-c", "-emit-llvm",
                         source, "-o", os.devnull).err for source in project.write())


def changes(rng, count):
    """No change, and then seeded sets of edits and flags."""
    yield [], []
    for _ in range(count - 1):
        yield rng.sample(EDITS, rng.randrange(4)), rng.choice(FLAGS) if rng.random() < 0.5 else []


@pytest.mark.parametrize("lto", LTO)
@pytest.mark.parametrize("target", ["elf", "macho", "coff", "wasm"])
@pytest.mark.parametrize("language", ["c", "c++"])
def test_objects(language, target, lto):
    rng = random.Random(f"{SEED} {language} {target} {lto}")
    trained = Project(language, rng.random())
    link(trained, "train", "-fprofile-generate", *["-mllvm", "-disable-vp"] * (rng.random() < 0.15),
         release=rng.choice([19, 22, 22]))
    profile = train("train", "app")
    for edits, flags in list(changes(rng, 3))[target != "elf":]:
        project = trained.edited(rng.randrange(1000), edits)
        # With MSVC's C++ names, nothing of a profile from Linux would apply.
        flags = [*flags, *TARGETS["msvc" if (target, language) == ("coff", "c") else target],
                 *LTO[lto]]
        build = compile_objects(project, "-fprofile-generate", *flags)
        if rng.random() < 0.3:
            Path("app.a").unlink(missing_ok=True)
            run(tool("llvm-ar-22"), "rc", "app.a", *sorted(Path(build).iterdir()))
            build = "app.a"
        report = validate(profile, "--against", build)
        before = compare(report, profile, Truth.of(use(project, profile, *flags)))
        if can_repair(report):
            fixed = repair(profile, "--against", build)
            assert compare(fixed, "fixed", Truth.of(use(project, "fixed", *flags))) > before


@pytest.mark.parametrize("language", ["c", "c++"])
def test_front_end_counters(language):
    """clang prints nothing per function here, but gives those that it finds an entry count."""
    rng = random.Random(f"{SEED} {language} front end")
    trained = Project(language, rng.random())
    link(trained, "train", "-fprofile-instr-generate", release=rng.choice([19, 22]))
    profile = train("train", "app")
    for lto, (edits, _) in zip(LTO.values(), changes(rng, len(LTO))):
        project = trained.edited(rng.randrange(1000), edits)
        used = set()
        for source in project.write():
            ir = clang(project, f"-fprofile-use={profile}", "-Xclang", "-disable-llvm-passes", "-S",
                       "-emit-llvm", source, "-o", "-").out
            used |= {f"{Path(source).name}:" * (" internal " in head) + name for head, name
                     in re.findall(r"^(define [^@]*)@([^(]+)\(.* !prof !", ir, re.M)}
        truth = Truth(set(), {key for key in content(profile) if key[0] in used}, set(), set())
        build = compile_objects(project, "-fprofile-instr-generate", *lto)
        compare(validate(profile, "--against", build), profile, truth, is_whole=False)


@pytest.mark.parametrize("lto", LTO)
@pytest.mark.parametrize("language", ["c", "c++"])
def test_both_stages_of_context_sensitive_pgo(language, lto):
    rng = random.Random(f"{SEED} {language} {lto}")
    trained = Project(language, rng.random())
    link(trained, "first", *LTO[lto], "-fprofile-generate")
    base = train("first", "base")
    link(trained, "second", *LTO[lto], f"-fprofile-use={base}", "-fcs-profile-generate")
    both = train("second", "both", base)

    def final_link(project, profile):
        tracing = [word for option in TRACE for word in ("-mllvm", option, f"-Wl,-mllvm,{option}")]
        return link(project, "final", *LTO[lto], f"-fprofile-use={profile}", *tracing).err

    def is_first(hash_):
        return not hash_ & CS_BIT

    for project in (trained, trained.edited(rng.randrange(1000), rng.sample(EDITS[:4], 2))):
        if project is not trained:
            link(project, "first", *LTO[lto], "-fprofile-generate")
            link(project, "second", *LTO[lto], f"-fprofile-use={base}", "-fcs-profile-generate")
        log = final_link(project, both)
        report = validate(both, "--against", "first")
        assert "context-sensitive" in "".join(report["not_checked"])
        report["rules"] = [rule for rule in report["rules"] if rule["rule"] != "cs-promoted-static"]
        compare(report, both, Truth.of(log, is_first), is_first, is_whole=False)
        against = ["--against", "first", "--against", "second", "--against", "final"]
        report = validate(both, *against)
        assert not report["not_checked"]
        before = compare(report, both, Truth.of(log), is_whole=False)
        assert ("cs-promoted-static" in report.rules()) == (lto != "none")
        if lto != "none":
            fixed = repair(both, *against)
            after = compare(fixed, "fixed", Truth.of(final_link(project, "fixed")), is_whole=False)
            assert before < after == 100 if project is trained else before <= after


def rustc(project, *arguments):
    """With one job, so that the lines of the trace stay whole."""
    read, write = os.pipe()
    try:
        return run(tool("rustc", optional=True), "--edition=2021", *arguments, *project.write(),
                   env={"CARGO_MAKEFLAGS": f"--jobserver-auth={read},{write}"},
                   pass_fds=(read, write))
    finally:
        os.close(read)
        os.close(write)


@pytest.mark.parametrize("flags, output", [
    (["-Ccodegen-units=1"], []),
    (["-Ccodegen-units=4", "-Csymbol-mangling-version=v0"], []),
    (["-Ccodegen-units=1"], ["--emit=obj", "-Clinker-plugin-lto"]),
    (["-Ccodegen-units=1", "-Clto=fat"], []), (["-Ccodegen-units=2", "-Clto=thin"], [])],
    ids=["program", "v0", "bitcode", "full", "thin"])
def test_rust(flags, output):
    rng = random.Random(f"{SEED} {flags} {output}")
    trained = Project("rust", rng.random())
    rustc(trained, "-O", *flags, "-Cprofile-generate", "-o", "train")
    profile = train("train", "app")
    variants = [(rng.sample(["body", "rename", "remove", "add", "move"], 2), ["-O"]),
                (["body"], ["-O", "-Cmetadata=2"]), ([], [rng.choice(["-O", "-Copt-level=s"])])]
    for edits, options in variants[:1] if "lto" in flags[-1] else variants:
        project = trained.edited(rng.randrange(1000), edits)
        rustc(project, *options, *flags, *output, "-Cprofile-generate", "-o", "build")

        def truth(name):
            return Truth.of(rustc(project, *options, *flags, f"-Cprofile-use={name}", "-o", "final",
                                  *(f"-Cllvm-args={option}" for option in TRACE)).err)

        report = validate(profile, "--against", "build")
        before = compare(report, profile, truth(profile), is_whole=bool(output))
        if can_repair(report):
            fixed = repair(profile, "--against", "build")
            assert compare(fixed, "fixed", truth("fixed"), is_whole=bool(output)) > before

"""Heap profiles, and raw profiles whose records stay in the program."""
import subprocess
import sys
from pathlib import Path

from compare import LLVM, PROFDATA, PROFKIT, SEED, Case, execute, same_bytes

sys.path.append(str(Path(__file__).parents[1] / "helpers"))
from heaps import random_heap  # noqa: E402


def heap_cases(work):
    yaml, indexed, ours = work / "heap.yaml", work / "heap.profdata", work / "ours.out"

    def prepare():
        if not indexed.exists():
            yaml.write_text(random_heap(SEED, 5000))
            execute([LLVM, "merge", yaml, "-o", indexed])

    def shown(path):
        return subprocess.check_output([LLVM, "show", "--memory", path])

    def check_indexed():
        assert shown(ours) == shown(indexed)

    def check_yaml():
        assert ours.read_bytes() == shown(indexed)

    yield Case("memprof YAML to indexed, 5,000 functions", [PROFDATA, "merge", yaml, "-o", ours],
               [[LLVM, "merge", yaml, "-o", indexed]], prepare=prepare, check=check_indexed)
    yield Case("indexed to memprof YAML, 5,000 functions",
               [PROFKIT, "convert", indexed, "--to=memprof-yaml", "-o", ours],
               [[LLVM, "show", "--memory", indexed, "-o", work / "theirs.out"]], prepare=prepare,
               check=check_yaml)


def correlation_case(work, mode, option):
    program, raw = work / f"correlated-{mode}", work / f"correlated-{mode}.profraw"
    ours, theirs = work / "ours.out", work / "theirs.out"

    def prepare():
        if raw.exists():
            return
        source = work / "correlated.cc"
        source.write_text("".join(
            f"namespace n{i // 50} {{ struct S{i} {{ int a, b; int get(int n); }};\n"
            f"int S{i}::get(int n) {{ int c = a; return n > {i} ? b : c; }} }}\n"
            for i in range(20_000)) + "int main() { return n0::S0().get(1); }\n")
        execute(["clang++-22", "-g", "-fprofile-generate", "-mllvm", f"-profile-correlate={mode}",
                 "-Wl,--build-id", source, "-o", program])
        execute(["env", f"LLVM_PROFILE_FILE={raw}", program])

    arguments = ["merge", raw, f"{option}={program}", "-o"]
    return Case(f"correlating 20,000 functions, `{option}`",
                [PROFDATA, *arguments, ours, "--llvm=22"], [[LLVM, *arguments, theirs]],
                prepare=prepare, check=lambda: same_bytes(ours, theirs))


def raw_heap_case(work):
    program, raw = work / "allocating", work / "allocating.memprofraw"
    ours, theirs = work / "ours.out", work / "theirs.out"

    def prepare():
        if raw.exists():
            return
        source = work / "allocating.cc"
        source.write_text("".join(
            f"inline __attribute__((always_inline)) char *get{i}() {{ return new char[9]; }}\n"
            f"void use{i}() {{ char *p = get{i}(); *p = 1; delete[] p; }}\n" for i in range(5000))
            + "int main() {" + "".join(f"use{i}();\n" for i in range(5000)) + "}\n")
        execute(["clang++-22", "-g", "-fmemory-profile", "-Wl,--build-id", source, "-o", program])
        raw.write_bytes(subprocess.check_output(
            [program], env={"MEMPROF_OPTIONS": "log_path=stdout"}))

    def check():
        assert len({subprocess.check_output([LLVM, "show", "--memory", path])
                    for path in (ours, theirs)}) == 1

    arguments = ["merge", raw, f"--profiled-binary={program}", "--memprof-full-schema", "-o"]
    return Case("raw memprof to indexed, 5,000 allocation sites", [PROFDATA, *arguments, ours],
                [[LLVM, *arguments, theirs]], prepare=prepare, check=check)


def cases(work):
    yield raw_heap_case(work)
    yield from heap_cases(work)
    yield correlation_case(work, "debug-info", "--debug-info")
    yield correlation_case(work, "binary", "--binary-file")

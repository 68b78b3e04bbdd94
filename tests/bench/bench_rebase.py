"""`rebase` should take under 5 s for 100,000 functions and under 1 s for any one function, and
`graph` no longer than the build. rebase_quality.py measures how good the results are."""
import json
import random
import re
import subprocess
import sys
from pathlib import Path

from compare import BUILD, PROFKIT, SEED, Case, execute

sys.path.append(str(Path(__file__).parents[1] / "helpers"))
from edited_programs import edited, program, source  # noqa: E402

PRINT_IR = ["-mllvm", "-print-after=pgo-instr-gen,ctx-instr-gen"]
FUNCTIONS, DISTINCT, OPCODES = 100_000, 500, 4000


def train(folder, text, level):
    """Gives the IR dump and the text profile."""
    folder.mkdir(exist_ok=True)
    (folder / "app.c").write_text(text)
    dump = subprocess.run(["clang-22", level, "-w", "-fprofile-generate", *PRINT_IR, "app.c"],
                          cwd=folder, check=True, capture_output=True, text=True).stderr
    subprocess.run(["./a.out"], cwd=folder, check=True, env={"LLVM_PROFILE_FILE": "app.profraw"})
    return dump, subprocess.run([PROFKIT, "convert", "app.profraw", "--to", "text"], cwd=folder,
                                check=True, capture_output=True, text=True).stdout


def make_builds(folder, texts, level, copies):
    """Compiling that many functions would take minutes, so files are copied under other names."""
    if (folder / "new.graph").exists():
        return
    for name, text in zip(("old", "new"), texts()):
        dump, profile = train(folder, text, level)
        header, records = re.fullmatch(r"((?:[#:].*\n)*)((?s:.*))", profile).groups()
        with subprocess.Popen([PROFKIT, "graph", "-", "-o", folder / f"{name}.graph"], text=True,
                              stdin=subprocess.PIPE) as graph:
            graph.stdin.writelines(dump.replace("app.c;", f"app{n}.c;") for n in range(copies))
        (folder / "app.proftext").write_text(header + "".join(
            record + "\n\n" for n in range(copies)
            for record in records.replace("app.c;", f"app{n}.c;").split("\n\n")
            if not n or ";" in record.split("\n")[0]))
        execute([PROFKIT, "convert", folder / "app.proftext", "-o", folder / f"{name}.profdata"])


def many_functions(share):
    functions = program(SEED, DISTINCT, depth=1)
    return [source(functions, "c"), source(edited(functions, SEED, share), "c")]


def interpreter():
    """One loop around a switch. The new one has some cases moved, changed and added."""
    rng = random.Random(SEED)

    def check():
        shift, divisor, step = rng.randrange(20), rng.randrange(2, 9), rng.randrange(9)
        return f"if ((x >> {shift}) % {divisor}) sink += {step};"

    old = [[check() for _ in range(3)] for _ in range(OPCODES)]
    new = [case + [check()] * (rng.random() < 0.3) for case in old]
    for _ in range(OPCODES // 20):
        new.insert(rng.randrange(OPCODES), [check(), check()])
    return ["volatile unsigned sink;\nint main(void) {\n"
            "for (unsigned i = 0, x = 1; i < 1000000; i++, x = x * 1664525 + 1013904223)\n"
            f"switch ((x >> 8) % {len(cases)}) {{\n" +
            "".join(f"case {n}: {' '.join(case)} break;\n" for n, case in enumerate(cases)) + "}}\n"
            for cases in (old, new)]


def rebase_case(name, folder, texts, level, copies, least):
    return Case(name, [PROFKIT, "rebase", folder / "old.profdata", "--from", folder / "old.graph",
                       "--onto", folder / "new.graph", "-o", folder / "carried.profdata",
                       "--min-matched", least],
                prepare=lambda: make_builds(folder, texts, level, copies))


def make_own_build(folder):
    """Our command-line sources as this build compiles them, but with clang."""
    folder.mkdir(exist_ok=True)
    entries = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
               if "profkit_commands" in entry["command"]]
    for number, entry in enumerate(entries):
        flags = re.sub(r" -o \S+", "", entry["command"].split(" ", 1)[1])
        entry["command"] = f"clang-22 {flags} -O2 -w -o {folder}/{number}.o"
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    (folder / "build.sh").write_text("".join(f"{entry['command']}\n" for entry in entries))


def cases(work):
    for share in 0.1, 1:
        yield rebase_case(f"Rebase 100,000 functions, {share:.0%} of them edited",
                          work / f"rebase-{share}", lambda s=share: many_functions(s), "-O2",
                          FUNCTIONS // DISTINCT, 70)
    yield rebase_case("Rebase an interpreter's loop of 28,000 blocks", work / "rebase-loop",
                      interpreter, "-O0", 1, 70)
    own = work / "rebase-own"
    yield Case("Graph file of our command line, against compiling it, one job",
               [PROFKIT, "graph", "-p", own, "-j", "1", "-o", own / "own.graph"],
               [["sh", "-e", own / "build.sh"]], target=1, prepare=lambda: make_own_build(own))

"""Validating against a tree of objects, beside llvm-nm merely listing their symbols."""
import json
import random
import re
import subprocess

from compare import PROFKIT, SEED, Case, execute

OBJECTS, FUNCTIONS, SOURCES = 2000, 40, 20
BODIES = ["return n % 3 ? n * 5 : n / 3;", "int s = 0; while (n-- > 0) s += hook(n); return s;",
          "switch (n) { case 1: return hook(2); case 7: return 9; } return hook(n) ? 1 : n;"]


def make_tree(tree, flavours):
    """A few sources are compiled, each with functions of its own. The other objects are copies,
    since compiling 2,000 would take longer than all the benchmarks."""
    choose = random.Random(SEED).choice
    tree.mkdir()
    objects = []
    for index in range(SOURCES):
        source = tree / f"{index}.c"
        source.write_text("int (*hook)(int) __attribute__((weak));\n" + "".join(
            f"int module{index}_function{number}(int n) {{ {choose(BODIES)} }}\n"
            for number in range(FUNCTIONS)))
        objects.append(source.with_suffix(".o"))
        execute(["clang-22", "-O1", "-g", "-fprofile-generate", *flavours[index % len(flavours)],
                 "-c", source, "-o", objects[-1]])
    for index in range(SOURCES, OBJECTS):
        copy = tree / f"part{index // 100}" / f"{index}.o"
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(objects[index % SOURCES].read_bytes())
    names = [f"module{i}_function{j}" for i in range(SOURCES) for j in range(FUNCTIONS)]
    (tree / "main.c").write_text(
        "".join(f"int {name}(int);\n" for name in names)
        + "static int same(int n) { return n; }\nint (*hook)(int) = same;\n"
        + "int main(void) { for (int n = 0; n < 300; n++) {"
        + "".join(f"{name}(n);" for name in names) + "} }")
    execute(["clang-22", "-c", tree / "main.c", "-o", tree / "main"])
    execute(["clang-22", "-fuse-ld=lld", "-fprofile-generate", tree / "main", *objects, "-o",
             tree / "app"])
    (tree / "main").unlink()
    subprocess.run([tree / "app"], env={"LLVM_PROFILE_FILE": str(tree / "run.profraw")}, check=True)
    (tree / "app").unlink()


def against_tree(work, name, flavours):
    tree = work / ("tree-" + re.sub(r"\W+", "-", name))
    profile, listing = tree / "app.profdata", tree / "objects.txt"
    ours = [PROFKIT, "validate", profile, "--against", tree]

    def prepare():
        if not listing.exists():
            make_tree(tree, flavours)
            execute([PROFKIT, "merge", tree / "run.profraw", "-o", profile])
            listing.write_text("".join(f"{path}\n" for path in tree.rglob("*.o")))

    def check():
        build = json.loads(subprocess.check_output([*ours, "--format=json"]))["build"]
        assert len(build["files"]) == OBJECTS
        assert build["applying_functions"] == SOURCES * FUNCTIONS

    return Case(f"validate `--against` {OBJECTS:,} objects, {name}, beside llvm-nm", ours,
                [["llvm-nm-22", f"@{listing}"]], 1, prepare, check)


def cases(work):
    yield against_tree(work, "half of them bitcode", [[], ["-flto=thin"]])
    yield against_tree(work, "all ELF", [[]])

"""Trees of .gcda files, against a chain of gcov-tool, which merges two at a time."""
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

from compare import PROFKIT, SEED, Case, execute

FILES, FUNCTIONS, TREES = 500, 20, 20
BODIES = [
    "if (x % {n} == 1) x += sink; else if (x > {n}00) x /= 3; return x + 1;",
    "for (unsigned i = 0; i < x % {n}; i++) if (i & 1) sink++; return x ^ {n};",
    "switch (x % 5) {{ case 0: sink++; break; case 2: return x; case 3: x *= {n}; }} return x + 2;",
    "return x % (sink % {n} + 2) + pointers[x & 1](x);",
    "__builtin_memcpy(to, from, x % {n}); return x + to[0];",
]


def source(index, generator):
    bodies = generator.choices(BODIES, weights=[6, 6, 6, 1, 1], k=FUNCTIONS)
    return ("extern volatile unsigned sink; extern unsigned (*pointers[])(unsigned);\n"
            "extern char from[], to[];\n" + "".join(
                f"static __attribute__((noinline)) unsigned f{i}(unsigned x) "
                f"{{ {body.format(n=generator.randrange(3, 12))} }}\n"
                for i, body in enumerate(bodies))
            + f"unsigned unit{index}(unsigned x) {{ "
            + "".join(f"x = f{i}(x); " for i in range(FUNCTIONS)) + "return x; }\n")


def train(root):
    generator = random.Random(SEED)
    root.mkdir(parents=True, exist_ok=True)
    for i in range(FILES):
        (root / f"unit{i}.c").write_text(source(i, generator))
    (root / "main.c").write_text(
        "volatile unsigned sink; char from[16], to[16]; int atoi(const char *);\n"
        "static unsigned up(unsigned x) { return x + 1; }\n"
        "static unsigned down(unsigned x) { return x - 1; }\n"
        "unsigned (*pointers[])(unsigned) = {up, down};\n"
        + "".join(f"unsigned unit{i}(unsigned);\n" for i in range(FILES))
        + "int main(int argc, char **argv) { for (int x = 0; x < 50; x++) {"
        + "".join(f"unit{i}(x * atoi(argv[1]));" for i in range(FILES)) + "} }\n")
    sources = sorted(root.glob("*.c"))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda path: execute(["gcc-12", "-fprofile-generate", "-c", path, "-o",
                                            path.with_suffix(".o")]), sources))
    execute(["gcc-12", "-fprofile-generate", *root.glob("*.o"), "-o", root / "app"])
    for i in range(TREES):
        shutil.rmtree(root / f"run{i}", ignore_errors=True)
        execute(["env", f"GCOV_PREFIX={root}/run{i}", f"GCOV_PREFIX_STRIP={len(root.parts) - 1}",
                 root / "app", i + 1])


def cases(work):
    root = (work / "gcc").resolve()
    runs = [root / f"run{i}" for i in range(TREES)]
    ours, theirs = root / "ours", root / f"chain{(TREES - 1) % 2}"
    chain = " && ".join(
        f"gcov-tool-12 merge {runs[i]} {root}/chain{(i - 1) % 2} -o {root}/chain{i % 2}"
        for i in range(1, TREES)).replace(f"{root}/chain0", str(runs[0]), 1)

    def prepare():
        if not runs[-1].exists():
            train(root)

    yield Case(f"merging {TREES} GCC trees of {FILES} files, against `gcov-tool merge`",
               [PROFKIT, "merge", *runs, "-o", ours], [["sh", "-c", chain]], target=15,
               prepare=prepare, check=lambda: execute(["diff", "-r", ours, theirs]))
    yield Case(f"repairing a GCC tree of {FILES} files for its program",
               [PROFKIT, "validate", runs[0], "--against", root / "app", "--fix", "-o",
                root / "fixed"], prepare=prepare)

"""One input of ten times the size, beside ten runs on the usual size: linear work gives 1x and
quadratic work 0.1x. A run merges the input with itself, then validates, shows and rewrites it."""
import subprocess
from functools import cache

from compare import PROFKIT, Case

RUN = """for round in $(seq "$2"); do
    "$0" merge -q "$1" "$1" -o "$1.sum" && "$0" show "$1.sum" &&
    "$0" convert -q "$1.sum" -o "$1.yaml" && "$0" convert -q "$1.yaml" -o "$1.sum" || exit
    "$0" validate "$1.sum" || [ $? = 1 ] || exit
done"""


def repeat(pattern, head="", tail=""):
    """Makes a text with COUNT copies of `pattern`, in which # is the number of the copy."""
    return lambda count: (head.replace("COUNT", str(count))
                          + "".join(pattern.replace("#", str(i + 1)) for i in range(count)) + tail)


SITE = ("  - {Callstack: [{Function: g#, LineOffset: 0, Column: 0, IsInlineFrame: false}],\n"
        "     MemInfoBlock: {AllocCount: 1}}\n")
HEAP = "HeapProfileRecords:\n"
SHAPES = {
    "functions": (20_000, repeat("f#\n1\n2\n#\n1\n", ":ir\n")),
    "hashes under one name": (20_000, repeat("f\n#\n2\n#\n1\n", ":ir\n")),
    "copies of one name": (20_000, repeat("f.llvm.#\n1\n2\n#\n1\n", ":ir\n")),
    "counters in one function": (100_000, repeat("#\n", ":ir\nf\n1\nCOUNT\n")),
    "call sites in one function": (6000, repeat("1\ng#:1\n", ":ir\nf\n1\n1\n1\n1\n0\nCOUNT\n")),
    "sampled functions": (20_000, repeat("f#:#:1\n 1: #\n")),
    "sampled copies of one name": (20_000, repeat("f.part.#:#:1\n 1: #\n")),
    "lines in one function": (20_000, repeat(" 1.#: #\n", "f:1:1\n")),
    "targets on one line": (20_000, repeat(" g#:#", "f:1:1\n 1: 1", "\n")),
    "inlinees at one line": (20_000, repeat(" 1: g#:1\n  1: 1\n", "f:1:1\n")),
    "contexts of one function": (20_000, repeat("[g#:1 @ f]:1:1\n 1: 1\n")),
    "blocks in one function": (50_000, repeat("f,#,#.0\n", "f,0,2.0\n")),
    "block functions of one name": (20_000, repeat("f,0,1.0\nf,1,#.5\n")),
    "allocations in one function": (3000, repeat(SITE, HEAP + "- GUID: f\n  AllocSites:\n")),
    # The low bits of a GUID choose its bucket in the file.
    "functions in one bucket": (3000, repeat("- GUID: 0x#00000000\n  AllocSites:\n" + SITE, HEAP)),
}


def directories(work, count):
    def prepare():
        for i in range(10 * count):
            (work / f"scaling-tree/{i // count}/{i}").mkdir(parents=True, exist_ok=True)
        (work / "scaling-tree/0/run.proftext").write_text("f\n1\n1\n1\n")

    merge = 'for round in $(seq "$2"); do "$0" merge "$1" -o /dev/null || exit; done'
    return Case(f"{10 * count:,} directories (peer: a tenth, ten times)",
                ["sh", "-c", merge, PROFKIT, work / "scaling-tree", 1],
                [["sh", "-c", merge, PROFKIT, work / "scaling-tree/0", 10]], 0.5, prepare)


# What the file with the number # holds, for merges whose cost must be linear in the inputs.
INPUTS = {
    "sample files that add to one record": (1000, "main:9:1\n 1: 5 t#:5\n 2: i#:1\n  1: 1\n"),
    "files that add to one value site": (1000, ":ir\nmain\n1\n1\n1\n1\n0\n1\n1\nt#:#\n"),
    "files with another hash of one name": (1000, ":ir\nmain\n#\n1\n1\n"),
    "block files with functions of their own": (
        1000, "main,0,2.0\n" + "".join(f"f#_{i},0,2.0\n" for i in range(50))),
    "heap files that add to one function": (1000, HEAP + "- GUID: f\n  AllocSites:\n" + SITE),
}


def many_inputs(work, name, count, fill, suffix=".yaml"):
    """`fill(directory, number)` writes one input."""
    root = work / f"scaling-{name.replace(' ', '-')}"

    def prepare():
        for i in range(10 * count):
            (root / str(i // count)).mkdir(parents=True, exist_ok=True)
            fill(root / str(i // count), i + 1)

    merge = 'for round in $(seq "$2"); do "$0" merge -q "$1" -o "$3" || exit; done'
    output = root.with_suffix(suffix)
    return Case(f"{10 * count:,} {name} (peer: a tenth, ten times)",
                ["sh", "-c", merge, PROFKIT, root, 1, output],
                [["sh", "-c", merge, PROFKIT, root / "0", 10, output]], 0.5, prepare)


def gcda_files(work):
    """Copies of one object's files, in each of which the functions have other names."""
    unit = work / "scaling-unit"

    @cache
    def originals():
        unit.with_suffix(".c").write_text(
            "".join(f"int uXXXXXX_{i}(int x) {{ return x > {i} ? 1 : x; }}\n" for i in range(99))
            + "int main(void) { return uXXXXXX_3(1) == 9; }\n")
        subprocess.run(["gcc", "--coverage", unit.with_suffix(".c"), "-o", unit], check=True)
        subprocess.run([unit], check=True)
        return [unit.with_suffix(suffix).read_bytes() for suffix in (".gcno", ".gcda")]

    def fill(directory, number):
        graphs, counts = originals()
        (directory / f"{number}.gcno").write_bytes(graphs.replace(b"XXXXXX", b"%06d" % number))
        (directory / f"{number}.gcda").write_bytes(counts)

    return many_inputs(work, "gcda files", 1000, fill, ".csv")


def cases(work):
    for name, (count, make) in SHAPES.items():
        small, large = (work / f"scaling-{name.replace(' ', '-')}-{n}" for n in (1, 10))

        def prepare(small=small, large=large, count=count, make=make):
            small.write_text(make(count))
            large.write_text(make(10 * count))

        yield Case(f"{10 * count:,} {name} (peer: a tenth, ten times)",
                   ["sh", "-c", RUN, PROFKIT, large, 1], [["sh", "-c", RUN, PROFKIT, small, 10]],
                   target=0.5, prepare=prepare)
    yield directories(work, 10_000)
    for name, (count, pattern) in INPUTS.items():
        def fill(directory, number, pattern=pattern):
            (directory / str(number)).write_text(pattern.replace("#", str(number)))

        yield many_inputs(work, name, count, fill)
    yield gcda_files(work)

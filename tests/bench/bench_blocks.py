"""Block dumps and address maps. The CSV cases should reach 300 MB/s."""
import random
import subprocess

from compare import PROFKIT, SEED, Case, execute, same_bytes

ROWS = 5_000_000
FUNCTIONS = 20_000
SHORT, MANGLED = "walk_{}", "_ZN4llvm12SelectionDAG{}getNodeEjRKNS_5SDLocENS_3EVTE"


def make_dump(path, spelling):
    if path.exists():
        return
    rng = random.Random(SEED)
    values = [f"{10 ** rng.uniform(-10, 3):e}" for _ in range(100_003)]
    with open(path, "w") as out:
        rows = 0
        while rows < ROWS:
            name, size = spelling.format(rows), 1 + int(rng.expovariate(1 / 20))
            ids = rng.sample(range(1, size + size // 2 + 1), size - 1)
            out.write(f"{name},0,1.000000e+00\n")
            out.writelines(f"{name},{block},{values[(rows + block) % len(values)]}\n"
                           for block in ids)
            rows += size


def make_program(path):
    """Compiling this many functions would take minutes, so a few are copied under other names."""
    if path.exists():
        return
    rng, distinct = random.Random(SEED), 200
    source, first = path.with_suffix(".c"), path.with_suffix(".o")
    source.write_text("extern volatile unsigned sink;\n" + "".join(
        f"void function_{number}(unsigned x) {{" + "".join(
            f"if (x & {rng.randrange(1, 999)}) sink += {step};"
            for step in range(rng.randrange(25))) + "}\n" for number in range(distinct)))
    execute(["clang-22", "-O1", "-c", "-fbasic-block-address-map", "-mllvm",
             "-pgo-analysis-map=func-entry-count,bb-freq,br-prob", source, "-o", first])
    copies = [path.with_suffix(f".{copy}.o") for copy in range(FUNCTIONS // distinct)]
    for number, copy in enumerate(copies):
        execute(["objcopy", f"--prefix-symbols=part{number}_", first, copy])
    execute(["ld.lld-22", "--unresolved-symbols=ignore-all", "-e", "0", *copies, "-o", path])


def cases(work):
    for label, spelling in (("short", SHORT), ("mangled", MANGLED)):
        dump, copy = work / f"blocks-{label}.csv", work / "blocks-out.csv"
        yield Case(f"Read and write a CSV of 5 million rows, {label} names",
                   [PROFKIT, "convert", dump, "--to", "csv", "-o", "-"],
                   prepare=lambda d=dump, s=spelling: make_dump(d, s),
                   check=lambda d=dump, c=copy: (execute([PROFKIT, "convert", d, "-o", c]),
                                                 same_bytes(d, c)),
                   size=lambda d=dump: d.stat().st_size)

    program = work / "blocks-program.elf"
    ours = [PROFKIT, "convert", program, "--to", "csv", "-o", "-"]
    theirs = ["llvm-readobj-22", "--bb-addr-map", program]

    def same_number_of_blocks():
        rows = subprocess.run(ours, capture_output=True, check=True).stdout.count(b"\n")
        assert rows == subprocess.run(theirs, capture_output=True).stdout.count(b" Frequency: ") > 0

    yield Case("Address map of 20,000 functions to CSV, against llvm-readobj", ours, [theirs],
               target=5, prepare=lambda: make_program(program), check=same_number_of_blocks)

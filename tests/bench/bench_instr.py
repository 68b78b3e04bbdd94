"""Merging and converting instrumentation profiles."""
from compare import BUILD, LLVM, PROFDATA, PROFKIT, THREAD_COUNTS, Case, execute, same_bytes
from workloads import indexed_files, many_binaries, one_binary


def merging(work, name, target, make, options=(), ours=(PROFKIT, "merge", "--llvm=22"),
            weight=1):
    """`make` gives a file or a directory. Both tools get the same sorted list of files."""
    listing, mine, theirs = work / "inputs.txt", work / "ours.out", work / "theirs.out"

    def prepare():
        made = make()
        files = sorted(made.iterdir()) if made.is_dir() else [made]
        listing.write_text("".join(f"{weight},{path}\n" for path in files))

    def peer(threads):
        return [LLVM, "merge", *options, "-f", listing, f"-o={theirs}-{threads}", f"-j={threads}"]

    options_of_ours = ["--to=text" if o == "--text" and ours[0] == PROFKIT else o for o in options]
    return Case(name, [*ours, *options_of_ours, "-f", listing, "-o", mine],
                [peer(threads) for threads in THREAD_COUNTS], target, prepare,
                lambda: same_bytes(mine, f"{theirs}-1"))


def floor_of(case, work):
    """The same inputs, for a program that only parses and writes: see floor.c."""
    def prepare():
        case.prepare()
        execute(case.ours)

    files = [work / name for name in ("inputs.txt", "ours.out", "floor.out")]
    return Case(f"floor of: {case.name}", [BUILD / "tests/floor", *files], prepare=prepare)


def as_text(work):
    text = work / "large.proftext"
    if not text.exists():
        execute([PROFKIT, "convert", indexed_files(work, 120_000, 1) / "run000000.profdata",
                 "-o", text])
    return text


def cases(work):
    def runs(*shape):
        return lambda: one_binary(work, *shape)

    drop_in = (PROFDATA, "merge", "--llvm=22")
    yield merging(work, "coverage: 200 runs of 20,000 functions, `--sparse`", 28,
                  runs(20_000, 200, "coverage"), ["--sparse"])
    yield merging(work, "coverage, through `profkit-profdata`", 28,
                  runs(20_000, 200, "coverage"), ["--sparse"], drop_in)
    pgo = merging(work, "IR PGO: 24 runs of 120,000 functions, value sites in 15%", 20,
                  runs(120_000, 24, "ir"))
    yield from (pgo, floor_of(pgo, work))
    yield merging(work, "IR PGO, through the library", 20, runs(120_000, 24, "ir"),
                  ours=[BUILD / "tests/library_merge"])
    yield merging(work, "5,000 runs of 150 functions", 20, runs(150, 5000, "coverage"))
    binaries = merging(work, "40 binaries that share functions, 15,000 each", 6,
                       lambda: many_binaries(work, 40, 15_000, 1, "coverage"))
    yield from (binaries, floor_of(binaries, work))
    raw = merging(work, "one raw file of 120,000 functions to indexed", 6, runs(120_000, 1, "ir"))
    yield from (raw, floor_of(raw, work))
    indexed = merging(work, "8 indexed files of 120,000 functions", 7,
                      lambda: indexed_files(work, 120_000, 8))
    yield from (indexed, floor_of(indexed, work))
    yield merging(work, "indexed to text, 120,000 functions", 6,
                  lambda: indexed_files(work, 120_000, 1), ["--text"])
    yield merging(work, "text to indexed, 120,000 functions", 6, lambda: as_text(work))
    tiny = merging(work, "one tiny file, start-up included", 10, runs(20, 1, "coverage"))
    yield from (tiny, floor_of(tiny, work))
    yield merging(work, "weighted: 100 runs of 20,000 functions", 8,
                  runs(20_000, 100, "coverage"), weight=3)
    yield merging(work, "byte coverage: 100 runs of 20,000 functions", 8,
                  runs(20_000, 100, "bytes"))
    yield merging(work, "MC/DC: 100 runs of 20,000 functions", 8, runs(20_000, 100, "mcdc"))
    yield merging(work, "temporal: 100 runs of 20,000 functions", 8, runs(20_000, 100, "temporal"))
    yield merging(work, "interleaved: 25 runs each of 8 binaries of 10,000 functions", 8,
                  lambda: many_binaries(work, 8, 10_000, 25, "coverage"))

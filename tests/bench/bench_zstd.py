"""Compressed runs. llvm-profdata cannot read them, so it gets the same runs uncompressed."""
from compare import LLVM, PROFDATA, Case, at_each_thread_count, execute, same_bytes
from workloads import one_binary


def cases(work):
    plain, packed = work / "ir-20000x100", work / "ir-20000x100-zstd"
    ours, theirs = work / "ours.profdata", work / "theirs.profdata"

    def prepare():
        runs = one_binary(work, 20_000, 100, "ir").glob("*.profraw")
        if not packed.exists():
            packed.mkdir()
            execute(["zstd", "-q", "--output-dir-flat", packed, *runs])

    def check():
        execute([PROFDATA, "merge", plain, "-o", work / "plain.profdata"])
        same_bytes(ours, work / "plain.profdata")

    yield Case("merge 100 .profraw.zst of 20,000 functions (peer: uncompressed)",
               [PROFDATA, "merge", packed, "-o", ours],
               at_each_thread_count(LLVM, "merge", plain, "-o", theirs), prepare=prepare,
               check=check)

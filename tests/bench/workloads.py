"""Seeded instrumentation workloads. The names are real: the C++ symbols that LLVM exports."""
import functools
import random
import re
import shutil
import subprocess
from pathlib import Path

from compare import BUILD, LLVM, PROFKIT, SEED, execute


@functools.cache
def real_names():
    libraries = Path(shutil.which(LLVM)).resolve().parents[1] / "lib"
    files = {path.resolve() for pattern in ("libLLVM.so*", "libclang-cpp.so*")
             for path in libraries.glob(pattern) if path.exists()}
    listing = subprocess.run(["nm", "-D", "--defined-only", *files], check=True,
                             capture_output=True, text=True).stdout
    return sorted(set(re.findall(r" [TW] (_Z\w+)", listing)))


def names(count, seed=SEED):
    """Where the symbols run out, they come again as static functions of made-up files."""
    symbols = real_names()
    chooser = random.Random(seed)
    chosen = chooser.sample(symbols, min(count * 4 // 5, len(symbols)))
    statics = [f"lib/part{i // 5000}/unit{i // 40}.cpp;{chooser.choice(symbols)}.{i % 40}"
               for i in range(count - len(chosen))]
    everything = chosen + statics
    chooser.shuffle(everything)
    return everything


def write_runs(directory, prefix, functions, runs, mode, seed=SEED):
    listing = directory.with_suffix(".names")
    listing.write_text("".join(name + "\n" for name in functions))
    execute([BUILD / "tests/make_raw", listing, directory / prefix, runs, seed, mode])


def _once(directory, make):
    done = directory.with_suffix(".done")
    if not done.exists():
        directory.mkdir(exist_ok=True)
        make()
        done.touch()
    return directory


def one_binary(work, functions, runs, mode):
    """A directory of the raw files run000000.profraw, run000001.profraw..."""
    directory = work / f"{mode}-{functions}x{runs}"
    return _once(directory, lambda: write_runs(directory, "run", names(functions), runs, mode))


def many_binaries(work, binaries, functions, runs, mode):
    """Programs that share functions; in sorted order their runs are interleaved."""
    directory = work / f"{mode}-{binaries}x{functions}x{runs}"

    def make():
        pool = names(functions * 4)
        for binary in range(binaries):
            own = random.Random(SEED + binary).sample(pool[functions // 2:], functions // 2)
            write_runs(directory, "new", pool[:functions // 2] + own, runs, mode, SEED + binary)
            for path in directory.glob("new*"):
                path.rename(directory / f"{path.stem[3:]}-{binary:03}.profraw")

    return _once(directory, make)


def indexed_files(work, functions, count, mode="ir"):
    """A directory of run000000.profdata..., each made from one run of one program."""
    directory = work / f"indexed-{mode}-{functions}x{count}"

    def make():
        write_runs(directory, "run", names(functions), count, mode)
        for raw in directory.glob("*.profraw"):
            execute([PROFKIT, "convert", raw, "--llvm=22", "-o", raw.with_suffix(".profdata")])
            raw.unlink()

    return _once(directory, make)

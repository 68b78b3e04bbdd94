"""Building and training real programs."""
import shutil
from pathlib import Path

from harness import CORPUS, run, tool

RELEASES = [14, 16, 19, 22, 23]
FRONT_END = ["-fprofile-instr-generate", "-fcoverage-mapping"]
IR = ["-fprofile-generate"]


def fetch(name):
    """Copies a corpus program here, since its path becomes part of the names of its statics."""
    return Path(shutil.copy(CORPUS / "programs" / name, name))


def clang(release, *arguments, **options):
    is_cxx = any(str(word).endswith(".cpp") for word in arguments)
    return run(tool(f"clang{'++' if is_cxx else ''}-{release}"), *arguments, **options)


def train(release, source, flags, name="train", runs=(100, 700, 2000)):
    """Builds the program `name`, and gives one raw profile for each run."""
    clang(release, "-O2", *flags, source, "-o", name)
    raws = [Path(f"{name}-{index}.profraw") for index in range(len(runs))]
    for raw, argument in zip(raws, runs):
        run(f"./{name}", argument, env={"LLVM_PROFILE_FILE": str(raw)})
    return raws


def compile_with(release, source, profile, *flags):
    """The result of compiling to IR, which is in `out`."""
    return clang(release, "-O2", f"-fprofile-use={profile}", *flags, "-S", "-emit-llvm", source,
                 "-o", "-")

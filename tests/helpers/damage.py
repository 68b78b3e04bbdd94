"""Seeded damage to the profiles of the corpus. As a script, it compares programs on such files:

    python3 tests/helpers/damage.py build/profkit-profdata llvm-profdata-22
"""
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
# Binary files that llvm-profdata-22 reads too.
ORIGINALS = [
    "instr/clang22-ir.profraw", "instr/clang22-mcdc.profraw", "instr/clang22-vtables.profraw",
    "instr/clang22-cs.profdata", "instr/clang22-temporal.profdata", "instr/clang14-ir.profdata",
    "heap/llvm22-v4.profdata", "sample/nested-binary.afdo", "sample/nested-zlib-flags.afdo",
    "sample/contexts-ext.afdo"]


def cut(data, chance):
    return data[:chance.randrange(1, len(data))]


def flip_bits(data, chance):
    for _ in range(chance.randint(1, 4)):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    return data


def set_word(data, chance):
    at = chance.randrange(len(data) // 8) * 8
    word = chance.choice([0, 2**31, 2**32 - 1, 2**40, 2**63, 2**64 - 1])
    data[at:at + 8] = word.to_bytes(8, "little")
    return data


def outcomes(program, count, directory, seed=1):
    """Counts what `program merge` makes of each damaged file."""
    chance, tally = random.Random(seed), Counter()
    damaged, output = directory / "damaged", directory / "output"

    def merge(name, data):
        damaged.write_bytes(data)
        output.write_bytes(b"old")
        kind = ["--sample"] * name.startswith("sample/")
        return subprocess.run([program, "merge", *kind, damaged, "-o", output], timeout=60,
                              capture_output=True)

    for name in ORIGINALS:
        assert merge(name, (CORPUS / name).read_bytes()).returncode == 0, name
    for index in range(count):
        name, damage = ORIGINALS[index % len(ORIGINALS)], (cut, flip_bits, set_word)[index % 3]
        try:
            result = merge(name, damage(bytearray((CORPUS / name).read_bytes()), chance))
        except subprocess.TimeoutExpired:
            tally["hung"] += 1
            continue
        if result.returncode not in (0, 1):
            tally["crashed"] += 1
        elif result.returncode:
            tally["refused" if output.read_bytes() == b"old" else "refused, output lost"] += 1
        else:
            tally["cut, silently accepted" if damage is cut and not result.stderr else "read"] += 1
    return tally


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            print(argument, dict(outcomes(argument, 1500, Path(scratch))))

"""The same content, and where it is attainable the same bytes, as llvm-profdata."""
import random
from pathlib import Path

import pytest

from harness import CORPUS, llvm_profdata, profdata, profkit, public_files, write
from instr_files import IR, Function, raw, text

FILES = sorted((CORPUS / "instr").glob("*.prof*"))
OF_22 = [path for path in FILES if "22" in path.name and "continuous" not in path.name]


def llvm_text(path, release=22):
    return llvm_profdata("merge", "-j=1", "--text", path, "-o", "-", release=release).out


def assert_same_bytes(*inputs, release=22):
    llvm_profdata("merge", "-j=1", *inputs, "-o", "theirs", release=release)
    profkit("merge", "--llvm", release, *inputs, "-o", "ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


@pytest.mark.parametrize("path, releases", public_files("raw", "indexed", "instr-text"))
def test_public_files_have_the_same_content(path, releases):
    if not releases:
        refused = profkit("convert", path, "-o", "out", status=None).returncode
        assert bool(refused) == (path.read_bytes()[8] < 4)
        return
    release = max(set(releases) - {17, 18} or releases)
    expected = llvm_text(path, release)
    assert profdata("merge", "--text", path, "-o", "-").out == expected
    profkit("convert", path, "-o", "out.profdata")
    assert llvm_text("out.profdata") == expected


@pytest.mark.parametrize("path", OF_22, ids=lambda path: path.name)
def test_real_profiles_give_the_same_bytes(path):
    assert_same_bytes(path)
    assert_same_bytes(path, f"--weighted-input=3,{path}", "--sparse")


@pytest.mark.parametrize("count", [1, 2, 3, 5, 6, 12, 23, 24, 47, 48, 49, 95, 96, 97, 192, 3072])
def test_hash_chains_are_in_the_same_order_as_the_table_grows(count):
    assert_same_bytes(write("in.proftext", text(
        [Function(f"{i % 3}_prefix_{i % 5}_more_of_it_{i}", 1, [i]) for i in range(count)], ":ir")))


@pytest.mark.parametrize("release", [13, 14, 15, 16, 17, 18, 19, 22])
@pytest.mark.parametrize("layout", [[], ["--raw-32-bit"], ["--raw-big-endian"]])
def test_each_release_reads_what_we_write_for_it(release, layout):
    source = CORPUS / "instr/clang14-ir.profraw"
    if layout == ["--raw-big-endian"] and release < 18:
        source = CORPUS / "instr/clang14-frontend.profraw"  # these swap the bytes of call targets
    expected = llvm_text(source, 14)
    for output in ["out.profraw"] + ["out.profdata"] * (not layout):
        profkit("convert", source, "--llvm", release, *layout, *["--lossy"] * (release >= 18),
                "-o", output)
        assert llvm_text(output, release) == expected


@pytest.mark.parametrize("path", OF_22, ids=lambda path: path.name)
def test_release_22_reads_our_raw_files(path):
    profkit("convert", path, "-o", "out.profraw")
    options = "merge", "--text", "--keep-vtable-symbols", "-o", "-"
    assert llvm_profdata(*options, "out.profraw").out == llvm_profdata(*options, path).out


def random_functions(chooser, names, hashes):
    for name in chooser.sample(names, chooser.randint(0, len(names))):
        for hash_ in chooser.sample(hashes, chooser.choice([1, 1, 1, 2, 3, len(hashes)])):
            shape = random.Random(f"{name}{hash_}")
            counts = [chooser.getrandbits(chooser.choice([1, 8, 40]))
                      for _ in range(shape.randint(1, 5))]
            function = Function(name, hash_, counts, chooser.randbytes(shape.choice([0, 0, 3])))
            if shape.random() < 0.2:
                sizes = chooser.sample(range(400), chooser.choice([0, 3, 3, 200]))
                function.sites = {1: [[(size, chooser.randint(1, 4)) for size in sizes]]}
            yield function


@pytest.mark.parametrize("release", [18, 19, 22])
@pytest.mark.parametrize("seed", range(6))
def test_random_merges_give_the_same_bytes(seed, release):
    chooser = random.Random(seed)
    names = [
        f"_ZN4name{'x' * chooser.randrange(20)}{i}" for i in range([1, 2, 3, 47, 48, 400][seed])]
    hashes = [chooser.getrandbits(60) for _ in range(55 if seed < 4 else 5)]
    inputs = []
    for i in range(4):
        functions = list(random_functions(chooser, names, hashes))
        inputs.append(write(f"in{i}", raw(functions, 9 if release == 18 else 10, IR)))
    assert_same_bytes(*inputs, release=release)
    plain = [Function(f.name, f.hash, f.counts) for f in random_functions(chooser, names, hashes)]
    assert_same_bytes(f"--weighted-input=7,{write('plain', text(plain, ':ir'))}", release=release)

"""zstd around inputs and outputs, with the zstd program as the oracle."""
from pathlib import Path

import pytest

from harness import CORPUS, profkit, run, tool, write
from instr_files import Function, counts, raw

RAW = CORPUS / "instr/clang22-ir.profraw"


def zstd(data, *options):
    return run(tool("zstd"), "-c", *options, stdin=data).stdout


def as_yaml(path):
    return profkit("convert", path, "--to", "yaml", "-o", "-").out


@pytest.mark.parametrize("name", [
    "instr/clang22-ir.profraw", "instr/clang22-cs.profdata", "instr/clang22-ir.proftext",
    "sample/contexts-ext.afdo", "sample/nested.proftext", "block/demo17.csv",
    "block/map22-v5-full.o", "heap/everything.memprofyaml", "doc/v1-blocks.yaml"])
def test_any_input_may_be_compressed_whatever_its_name(name):
    assert as_yaml(write("in", zstd((CORPUS / name).read_bytes()))) == as_yaml(CORPUS / name)


@pytest.mark.parametrize("pack", [
    lambda data: zstd(data, f"--stream-size={len(data)}"),
    lambda data: zstd(data, "--long=27"),
    lambda data: zstd(data[:500]) + zstd(b"") + zstd(data[500:]),
    lambda data: b"P*M\x18\4\0\0\0skip" + zstd(data),
], ids=["sized", "long", "frames", "skippable"])
def test_every_framing_is_read(pack):
    assert as_yaml(write("in", pack(RAW.read_bytes()))) == as_yaml(RAW)


@pytest.mark.parametrize("extension", ["profdata", "profraw", "proftext", "yaml"])
def test_an_output_named_zst_is_compressed(extension):
    write("in", raw([Function(f"f{i}", i, [i**3] * 40) for i in range(3000)]))
    profkit("convert", "in", "-o", f"out.{extension}")
    profkit("convert", "in", "-o", f"out.{extension}.zst")
    packed = Path(f"out.{extension}.zst").read_bytes()
    assert zstd(packed, "-d") == Path(f"out.{extension}").read_bytes()


def test_a_directory_of_compressed_runs_adds_up():
    for i in range(1, 61):
        run_i = raw([Function("f", 1, [i, 1]), Function("g", 2, [2])], base=i << 20)
        write(f"runs/{i}.profraw" + ".zst" * (i % 5 > 0), zstd(run_i) if i % 5 else run_i)
    profkit("merge", "runs", "-o", "out")
    assert counts("out") == {"f": [1830, 60], "g": [120]}


@pytest.mark.parametrize("spoil, cause", [
    (lambda packed: packed[:-1] + bytes([packed[-1] ^ 1]), "checksum"),
    (lambda packed: packed[:-9], "truncated"),
    (lambda packed: packed + b"trailing", "bad zstd data")])
def test_damage_is_refused(spoil, cause):
    write("in.profraw.zst", spoil(zstd(RAW.read_bytes())))
    assert cause in profkit("convert", "in.profraw.zst", "-o", "out", status=1).err

"""Every raw layout, and the oddities of real raw files."""
import struct
from pathlib import Path

import pytest

from harness import CORPUS, profkit, write
from instr_files import (BYTES, IR, TEMPORAL, Function, content, counts, parse_text, raw, text,
                         version_of)

UNKNOWN = "** External Symbol **"


def program(version=10):
    return [
        Function("main", 7, [1, 500, 2**40],
                 sites={0: [[("a.c;f", 9), ("g", 3)], []], 1: [[("8", 4)]]}),
        Function("a.c;f", 2**60 - 1, [9], bitmap=b"\x05\x80\x01" if version >= 9 else b""),
        Function("g", 0, [3, 0]),
    ]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("version", range(4, 12))
def test_every_layout_is_read_and_written(version, bits, order):
    expected = parse_text(text(program(version)))
    write("in", raw(program(version), version, IR, bits, order, build_id=bytes(range(1, 21))))
    assert content("in") == expected
    profkit("convert", "in", "-o", "out.profraw", f"--raw-32-bit={bits == 32}",
            f"--raw-big-endian={order == '>'}")
    assert Path("out.profraw").read_bytes()[:16] == Path("in").read_bytes()[:16]
    assert content("out.profraw") == expected
    assert (bytes(range(1, 21)) in Path("out.profraw").read_bytes()) == (version >= 6)


@pytest.mark.parametrize("version", range(4, 15))
def test_every_indexed_version_round_trips(version):
    functions = program(9 if version >= 11 else 8)
    write("in", text(functions, ":ir"))
    profkit("convert", "in", "--format-version", version, "-o", "out")
    assert version_of("out") == version
    assert content("out") == content("in")


@pytest.mark.parametrize("version", [6, 7])
def test_relative_pointers_under_an_old_version(version):
    write("in", raw(program(version), version, IR, relative=True))
    assert content("in") == parse_text(text(program(version)))


def test_concatenated_profiles_of_any_layout_add_up():
    one = [Function("f", 1, [1, 2])]
    write("in", raw([], 10, IR) + raw(one, 10) + bytes(24) + raw(one, 8, bits=32, order=">"))
    assert counts("in") == {"f": [2, 4]}
    assert ":ir" not in profkit("convert", "in", "--to=text", "-o", "-").out


def test_each_header_of_a_concatenated_file_counts():
    write("in", raw([Function("f", 1, [1])]) + raw([Function("g", 1, [1])], flags=IR))
    assert "IR-level" in profkit("convert", "in", "-o", "out", status=1).err


def test_each_concatenated_profile_has_its_own_trace():
    def run(first, second):
        return raw([Function("f", 1, [first, 5]), Function("g", 1, [second, 6]),
                    Function("idle", 1, [0, 0])], flags=IR | TEMPORAL)

    write("in", run(1, 2) + run(9, 3))
    out = profkit("convert", "in", "--to=text", "-o", "-").out
    assert "\nf,g,\n" in out and "\ng,f,\n" in out and "Stream Size:\n2\n" in out
    assert "f\n# Func Hash:\n1\n# Num Counters:\n1\n# Counter Values:\n10\n" in out


def test_a_cleared_byte_means_covered():
    write("in", raw([Function("f", 1, [0, 255, 0])], flags=IR | BYTES))
    profkit("merge", "in", "in", "-w", "3,in", "-o", "out")
    assert counts("out") == {"f": [5, 0, 5]}


def test_continuous_mode_keeps_its_counters():
    result = profkit("convert", CORPUS / "instr/clang22-continuous.profraw", "-o", "out")
    assert "continuous mode" in result.err
    assert counts("out") == counts(CORPUS / "instr/clang22-ir.profraw")


def test_weak_duplicates_count_once():
    write("in", raw([Function("weak", 1, [20]), Function("weak", 1, [20], shares_counters=True)]))
    assert counts("in") == {"weak": [20]}


def test_a_record_without_a_name_is_an_error():
    write("in", raw([Function("f", 1, [1])], names=["other"]))
    assert "not among the names" in profkit("convert", "in", "-o", "out", status=1).err


def test_names_may_come_in_any_order():
    write("in", raw(program(), flags=IR, names=["g", "unused", "main", "a.c;f", "g"]))
    assert content("in") == parse_text(text(program()))


def test_windows_counters_lie_at_odd_offsets():
    data = bytearray(raw([Function("f", 1, [5, 6])], 8))
    counters = 88 + 48
    data[counters:counters + 16] = bytes(7) + data[counters:counters + 16] + bytes(1)
    struct.pack_into("<Q", data, 40, 3)
    struct.pack_into("<Q", data, 64, struct.unpack_from("<Q", data, 64)[0] - 7)
    assert counts(write("in", bytes(data))) == {"f": [5, 6]}


def test_uniform_counters_become_bits():
    write("in", raw([Function("f", 1, [100, 100, 0], uniform=[90, 89, 0])], 11, IR))
    profkit("convert", "in", "-o", "out")
    assert version_of("out") == 14
    assert struct.pack("<QQB", 0, 1, 0b11111101) in Path("out").read_bytes()
    assert "uniformity" in profkit("convert", "out", "--llvm=22", "-o", "old", status=1).err


@pytest.mark.parametrize("version", [7, 10])
def test_call_targets_follow_each_runs_addresses(version):
    functions = [Function("main", 1, [1], sites={0: [[("f", 2), ("g", 1), ("elsewhere", 7)]]}),
                 Function("f", 1, [2]), Function("g", 1, [1])]
    for i, (base, step) in enumerate([(0x10000, 16), (0x10010, 16), (0x10000, 32), (0x90000, -16)]):
        write(f"runs/{i}", raw(functions, version, IR, base=base, step=step))
    profkit("merge", "runs", "-o", "out")
    assert content("out")["main", 1].sites == {0: [[(UNKNOWN, 28), ("f", 8), ("g", 4)]]}


@pytest.mark.parametrize("other", [
    [Function("f", 1, [1, 2]), Function("h", 1, [3])],
    [Function("f", 2, [1, 2]), Function("g", 1, [3])],
    [Function("g", 1, [3]), Function("f", 1, [1, 2])],
])
def test_a_similar_binary_does_not_share_a_plan(other):
    names = ["f", "g", "h"]
    write("a", raw([Function("f", 1, [1, 2]), Function("g", 1, [3])], names=names))
    write("b", raw(other, names=names))
    profkit("merge", "a", "b", "a", "b", "-o", "fast")
    profkit("merge", "a", "b", "a", "b", "--no-plan-cache", "-o", "plain")
    assert Path("fast").read_bytes() == Path("plain").read_bytes()
    assert sum(sum(f.counts) for f in content("fast").values()) == 24


def test_an_impossible_count_is_damage():
    write("good", raw([Function("f", 1, [1, 2**56])]))
    write("bad", raw([Function("f", 1, [1, 2**56 + 1])]))
    assert "bad: offset 200" in profkit("merge", "good", "bad", "-o", "out", status=1).err
    profkit("merge", "good", "bad", "--skip-bad", "-o", "out")
    assert counts("out") == {"f": [1, 2**56]}


def test_sums_of_many_runs_saturate():
    write("in", raw([Function("f", 1, [1, 2**56])]))
    assert "counter overflow" in profkit("merge", *["in"] * 600, "-o", "out").err
    assert counts("out") == {"f": [600, 2**64 - 3]}


def test_counters_without_records_need_their_program():
    data = bytearray(raw([]))
    struct.pack_into("<Q", data, 40, 1)
    write("in", bytes(data) + bytes(8))
    assert "--binary" in profkit("convert", "in", "-o", "out", status=1).err
    assert not Path("out").exists()


@pytest.mark.parametrize("word, message", [(12, "raw version 12"), (10 | 1 << 40, "unknown flags")])
def test_the_unknown_is_refused(word, message):
    data = bytearray(raw(program()))
    struct.pack_into("<Q", data, 8, word)
    assert message in profkit("convert", write("in", bytes(data)), "-o", "out", status=1).err


def test_writing_raw_refuses_to_lose_a_call_target():
    write("in", text([Function("f", 1, [1], sites={0: [[("gone", 3)]]})], ":ir"))
    assert "--lossy" in profkit("convert", "in", "-o", "out.profraw", status=1).err
    profkit("convert", "in", "--lossy", "-o", "out.profraw")
    assert content("out.profraw")["f", 1].sites == {0: [[(UNKNOWN, 3)]]}

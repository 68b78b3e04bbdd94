"""Address maps against llvm-readobj and llvm-objdump, and CSV dumps against llc."""
import re

import pytest

from block_programs import program
from block_tools import BLOCK, PGO_MAP, functions, refusal, rows, to_csv
from harness import profkit, run, tool, write

FLAGS = {"HasReturn": 1, "HasTailCall": 2, "IsEHPad": 4, "CanFallThrough": 8,
         "HasIndirectBranch": 16}
STARTS_PART = 32


def readobj_fields(release, path):
    """The values that llvm-readobj prints, as {key: [values in order]}, with whole addresses."""
    fields, base = {}, 0
    text = run(tool(f"llvm-readobj-{release}"), "--bb-addr-map", path).out
    for key, value in re.findall(r"^ +([A-Za-z ]+): (.*)$", text, re.M):
        if key in ("At", "Base Address"):
            base = int(value, 0)
        elif key == "Offset":
            fields.setdefault(key, []).append(base + int(value, 0))
        elif key == "Callsite End Offsets":
            fields.setdefault(key, []).append([int(n, 0) for n in value.strip("[]").split(",")])
        else:
            fields.setdefault(key, []).append(
                value if key == "Name" else value == "Yes" if key in FLAGS else int(value, 0))
    return fields


def our_fields(path):
    read = functions(path)
    blocks = [block for function in read for block in function["blocks"]]
    edges = [edge for function in read for edge in function["edges"]]
    fields = {
        "Name": [function["name"] for function in read],
        "FuncEntryCount": [function["entry_count"] for function in read],
        "ID": [number for function in read for number in
               [block["id"] for block in function["blocks"]] +
               [edge["to"] for edge in function["edges"]]],
        "Offset": [block["address"] for block in blocks],
        "Size": [block["size"] for block in blocks],
        "Hash": [block["hash"] for block in blocks],
        "Callsite End Offsets": [block["calls"] or None for block in blocks],
        "Frequency": [block.get("value") for block in blocks],
        "Probability": [edge["probability"] for edge in edges],
        "PostLink Frequency": [block["post_link_count"] for block in blocks],
        "PostLink Probability": [edge["count"] for edge in edges],
        **{key: [bool(block["flags"] & bit) for block in blocks] for key, bit in FLAGS.items()},
    }
    return {key: [value for value in values if value is not None] for key, values in fields.items()}


def assert_agrees(release, path):
    theirs, ours = readobj_fields(release, path), our_fields(path)
    assert theirs["Name"] and theirs["Size"]
    assert {key: ours[key] for key in theirs} == theirs
    return theirs


@pytest.mark.parametrize("release, name", [
    (19, "map17-v2.o"), (19, "map19-v2-pgo.o"), (22, "map22-v5-split.elf")])
def test_corpus(release, name):
    assert_agrees(release, BLOCK / name)


@pytest.mark.parametrize("release, name", [(14, "map14-v0.o"), (16, "map16-v1.o")])
def test_old_layouts(release, name):
    """These releases apply no relocations, so they judge the linked program."""
    run(tool("clang-22"), BLOCK / name, "-o", "app")
    linked, unlinked = assert_agrees(release, "app"), our_fields(BLOCK / name)
    assert unlinked["Name"] == linked["Name"]
    assert unlinked["Offset"] == [at - linked["Offset"][0] for at in linked["Offset"]]


def test_every_feature_of_version_5():
    assert {"Hash", "Callsite End Offsets", "PostLink Frequency", "PostLink Probability"} <= set(
        assert_agrees(22, BLOCK / "map22-v5-full.o"))
    walk = functions(BLOCK / "map22-v5-full.o")[-1]
    assert [block["id"] for block in walk["blocks"] if block["flags"] & STARTS_PART][0] == 7


@pytest.mark.parametrize("release, flags", [
    (14, []), (16, []), (19, []), (22, []), (22, ["-c", "-ffunction-sections"]),
    (22, ["-c", "--target=i386-linux-gnu"]), (22, ["-c", "--target=aarch64_be-linux-gnu"]),
    (22, ["-shared", "-fPIC", "-ffunction-sections", "-Wl,--gc-sections"])])
def test_generated_programs(release, flags):
    write("app.cc", program(release, 40, cxx=True))
    enable = PGO_MAP if release >= 19 else ["-fbasic-block-sections=labels"]
    run(tool(f"clang++-{release}"), "-O1", *enable, *flags, "app.cc", "-o", "app")
    if "--target=i386-linux-gnu" not in flags:
        assert any(assert_agrees(release, "app")["IsEHPad"])
        return
    # llvm-readobj cannot read REL relocations, so the symbol table is the judge.
    listed = run(tool("llvm-nm-22"), "--defined-only", "app").out
    symbols = {name: int(at, 16) for at, name in re.findall(r"(\w+) [tTW] (\S+)", listed)}
    starts = {function["name"]: function["blocks"][0]["address"] for function in functions("app")}
    assert len(starts) > 40 and starts.items() <= symbols.items()


def test_thumb_functions_have_their_names():
    write("two.ll", "define void @f() {\n ret void\n}\ndefine void @g() {\n ret void\n}\n")
    run(tool("llc-22"), "-mtriple=thumbv7-linux-gnueabi", "-basic-block-address-map",
        "-filetype=obj", "two.ll", "-o", "two.o")
    assert [(function["name"], function["blocks"][0]["address"])
            for function in functions("two.o")] == [("f", 0), ("g", 2)]


def test_a_map_without_blocks_gives_entry_counts():
    run(tool("clang-22"), "-O2", f"-fprofile-use={BLOCK}/demo22.profdata", "-c", BLOCK / "demo.c",
        "-fbasic-block-address-map", "-mllvm", "-pgo-analysis-map=func-entry-count", "-mllvm",
        "-basic-block-address-map-skip-bb-entries", "-o", "demo.o")
    assert rows(to_csv("demo.o")) == {
        "classify": {0: 560}, "never": {0: 0}, "walk": {0: 7}, "main": {0: 1}}


def test_joined_rows_are_at_objdumps_labels():
    listing = run(tool("llvm-objdump-22"), "-d", "--symbolize-operands", BLOCK / "map17-v2.o").out
    labels, name = {}, None
    for label, address in re.findall(r"<(\S+)>:\n(?=(?:<.*\n)* *([0-9a-f]+):)", listing):
        if label.startswith("BB"):
            labels[name, int(label[2:])] = int(address, 16)
        elif not re.fullmatch(r"L\d+", label):
            name = label
    joined = functions(BLOCK / "demo17.csv", "--binary", BLOCK / "map17-v2.o")
    assert {(function["name"], block["id"]): block["address"]
            for function in joined for block in function["blocks"]} == labels
    assert len(labels) == 24


def test_llc_17s_dump_round_trips_and_joins_only_its_own_build():
    llc, clang = tool("llc-17"), tool("clang-16")
    for seed in (1, 2):
        write("app.c", program(seed, 60))
        run(clang, "-O1", "-S", "-emit-llvm", "app.c")
        run(llc, "-basic-block-sections=labels", f"-mbb-profile-dump={seed}.csv", "-filetype=obj",
            "app.ll", "-o", f"{seed}.o")
    with open("1.csv") as dump:
        assert to_csv("1.csv") == to_csv("1.csv", "--binary", "1.o") == dump.read()
    assert "another build" in refusal("1.csv", "--binary", "2.o")


def test_a_stripped_program_is_named_by_address():
    run(tool("strip"), BLOCK / "map22-v5-split.elf", "-o", "stripped")
    result = profkit("convert", "stripped", "--to", "csv", "-o", "-")
    assert "4 of 4 functions have no symbol" in result.err
    assert list(rows(result.out).values()) == list(
        rows(to_csv(BLOCK / "map22-v5-split.elf")).values())
    assert result.out.startswith("0x1690,0,")


@pytest.mark.parametrize("release", [16, 22, 23])
def test_clang_follows_our_propeller_list(release):
    write("rows.csv", "walk,0,1.0\nwalk,1,0.5\nwalk,2,1e-10\nwalk,3,0.5\n")
    profkit("convert", "rows.csv", "--to", "propeller", "--llvm", release, "-o", "list.txt")
    assembly = run(tool(f"clang-{release}"), "-O2", "-fbasic-block-sections=list=list.txt", "-S",
                   "-o", "-", BLOCK / "demo.c").out
    assert "walk.cold:" in assembly and "main.cold" not in assembly

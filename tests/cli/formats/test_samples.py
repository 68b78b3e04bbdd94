"""Sample profiles, against values worked out from the formats' rules."""
import hashlib
import json
import struct
from pathlib import Path

import pytest

from harness import profdata, profkit, write
from sample_tools import (CONTEXTS, NAMES, NESTED, SAMPLES, SUMMARY, SYMBOLS, VTABLES, converted,
                          flag_bits, refusal, sections, text_of, with_table_word)

EXT = SAMPLES / "nested-ext.afdo"
LARGEST = 2**64 - 1


@pytest.mark.parametrize("source, name", [
    (NESTED, "nested-ext"), (NESTED, "nested-binary"), (NESTED, "nested-split"),
    (NESTED, "nested-gcc11"), (NESTED, "nested-gcc12"), (NESTED, "nested-gcc16"),
    (CONTEXTS, "contexts-ext"), (CONTEXTS, "contexts-llvm13"), (VTABLES, "vtables-ext")])
def test_corpus_holds_its_source(source, name):
    assert text_of(SAMPLES / f"{name}.afdo") == source.read_text()


@pytest.mark.parametrize("text, expected", [
    ("\ufefff:3:1\r| 1: 3  \r||  # note|", "f:3:1| 1: 3"),
    ("f:3:1| 2: 1| 1: g:2|  1: 2| 2: 4| 1: g:1|  1: 1|f:1:1", "f:4:2| 2: 5| 1: g:3|  1: 3"),
    ("f:1:0| 1: 9 a:1 a:2", "f:1:0| 1: 9 a:3"),
    ("f:1:0| 1: 9 a<char *>::b:1 -[C d:e:]:2 b:2:3",
     "f:1:0| 1: 9 b:2:3 -[C d:e:]:2 a<char *>::b:1"),
    ("f:3:0|  1: g:1|    1: 1| 2: 2| 3: h:1|  1: 1", "f:3:0| 2: 2| 1: g:1|  1: 1| 3: h:1|  1: 1"),
    ("f:1:0| 2:345", "f:1:0| 2: 345"),
    ("f:1:0| !Attributes: 1| !CFGChecksum: 7", "f:1:0| !CFGChecksum: 7| !Attributes: 1"),
    ("größe:1:0|      1: 1", "größe:1:0| 1: 1"),
    ("f:1:0| 1: 1| 1: g:1| 1: vtables T:1| 2: vtables U:2",
     "f:1:0| 1: 1| 1: vtables T:1 | 2: vtables U:2 | 1: g:1"),
    (f"f:{LARGEST}:0|f:5:0", f"f:{LARGEST}:0")])
def test_text_is_read(text, expected):
    assert converted(text) == expected


@pytest.mark.parametrize("text, cause", [
    ("f:1:0|\t1: 1", "line 2: the line is indented with a tab"),
    ("f:3:0|  1: g:1|    1: 1|  2: 2", "line 4: a compiler would give this line to the inlinee"),
    ("Monday|f:1:0| 1: 1", "line 1: expected NAME:TOTAL:HEAD or an indented line, found 'Monday'"),
    ("f:1:0| 65536.1: 7", "line 2: expected an offset up to 65535"),
    ("f:1:0| 1: 1|123", "line 3: expected NAME:TOTAL:HEAD"),
    (f"f:1:0| 1: {LARGEST + 1}", "line 2: expected a count"),
    ("f:1:0| 1: 1 g", "expected NAME:COUNT"),
    ("f:1:0| !Other: 1", "!CFGChecksum"),
    ("[m:-1 @ f]:1:0", "bad frame 'm:-1'"),
    ("[ns::m:1 @ ns::f]:1:0", "bad frame"),
    ("[m:1 @ f:1:0", "closing ']'"),
    ("[m:1 @ f]:1:0|g:1:0", "line 2: contexts in brackets are mixed"),
    ("f:1:0| !CFGChecksum: 1|f:1:0| !CFGChecksum: 2", "one record twice")])
def test_bad_text_is_refused(text, cause):
    assert cause in refusal(text)


def test_nesting_has_a_limit():
    def chain(depth):
        return "f:1:0|" + "".join(" " * level + "1: f:1|" for level in range(1, depth + 1))
    profkit("convert", write("deep.txt", chain(4096).replace("|", "\n")), "-o", "deep.afdo")
    assert text_of("deep.afdo") == Path("deep.txt").read_text()
    assert "limit of 4096" in refusal(chain(4097))
    assert "limit of 4096" in refusal("[" + "f:1 @ " * 4097 + "f]:1:0")


@pytest.mark.parametrize("content, cause", [
    (EXT.read_bytes()[:9] + b"\x6a" + EXT.read_bytes()[10:], "version 106 is not supported"),
    (with_table_word(EXT, 1, 1, 1 << 36), "flag bit 36 of the name table"),
    (with_table_word(EXT, 4, 0, 33), "section type 33"),
    (with_table_word(EXT, 4, 2, 250), "overlaps"),
    (EXT.read_bytes()[:-1], f"at least {EXT.stat().st_size} bytes")], ids=range(5))
def test_bad_extbinary_is_refused(content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize("text, new_name", [
    ("f:1:0", "#f"), ("f:1:0", "[f"), ("g:1:0| 1: f:1", "1f"), ("g:1:0| 1: f:1", "vtables f"),
    ("g:1:0| 1: 1 f:1", "a:1 b"), ("[f:1 @ g]:1:0", "ns::f"), ("[f]:1:0", "a @ b")])
def test_text_refuses_names_it_would_misread(text, new_name):
    options = "--remap", write("map", f"f\t{new_name}\n")
    assert f"cannot express the name '{new_name}'" in refusal(text, *options, "--to", "sample-text")
    profkit("convert", "in.txt", *options, "-o", "fine.afdo")


def test_an_empty_result_reads_back():
    profkit("convert", NESTED, "--function", "absent", "-o", "empty.proftext")
    assert text_of("empty.proftext", CONTEXTS) == CONTEXTS.read_text()


def test_flags_and_symbols_survive_merging():
    profkit("convert", SAMPLES / "nested-zlib-flags.afdo", "--md5", "-o", "md5.afdo")
    result = profkit("merge", "md5.afdo", write("plain.txt", "main:1:0\n"), "-o", "out.afdo")
    assert "only some inputs are flow-sensitive" in result.err
    assert flag_bits("out.afdo", SUMMARY) == {32, 34}
    assert flag_bits("out.afdo", NAMES) == {32, 33, 34}
    assert (SYMBOLS, 0, b"main\0never_sampled\0scale\0") in sections("out.afdo")


def test_md5_and_text_inputs_meet_at_every_level():
    profkit("convert", "--md5", NESTED, "-o", "md5.afdo")
    for inputs in (["md5.afdo", NESTED], [NESTED, "md5.afdo"]):
        profkit("merge", *inputs, "-o", "out.afdo")
        assert flag_bits("out.afdo", NAMES) == {32, 33, 34}
        assert text_of("--lossy", "out.afdo") == text_of("--lossy", "-w", "2,md5.afdo")


def test_md5_names_become_text_only_on_request():
    md5 = (SAMPLES / "nested-md5.afdo").read_bytes()
    assert "--lossy" in refusal(md5, "--to", "sample-text")
    assert "MD5" in refusal(md5, "--to", "sample-binary", "--lossy")
    dump = text_of("--lossy", SAMPLES / "nested-md5.afdo")
    assert dump.startswith(f"{struct.unpack_from('<Q', hashlib.md5(b'main').digest())[0]}:9210:1")
    assert dump == text_of("--lossy", SAMPLES / "nested-compact-llvm16.afdo")
    assert sorted(text_of("--lossy", write("dump.txt", dump)).split()) == sorted(dump.split())


def test_attributes_survive_without_contexts():
    text = "f:2:0\n 1: g:1\n  !Attributes: 4\n !Attributes: 1\n"
    profkit("convert", write("in.txt", text), "-o", "out.afdo")
    assert text_of("out.afdo") == text


@pytest.mark.parametrize("source, options, cause", [
    (CONTEXTS, ["--to", "sample-binary", "--lossy"], "calling contexts"),
    (CONTEXTS, ["--split-layout"], "split layout"),
    (VTABLES, ["--llvm", "19"], "vtable counts"),
    (SAMPLES / "nested-zlib-flags.afdo", ["--to", "sample-text"], "flow-sensitive")])
def test_losses_are_refused(source, options, cause):
    assert cause in refusal(source.read_bytes(), *options)


def test_saturation_names_the_input():
    inputs = write("full.txt", f"f:{LARGEST}:0\n"), write("more.txt", "f:1:0\n")
    assert "more.txt" in profkit("merge", "-q", *inputs, "-o", "out").err


def test_kinds_of_samples_do_not_mix():
    for other, cause in (("contexts-ext", "context-sensitive"), ("probes-ext", "probe-based")):
        for inputs in ([EXT, SAMPLES / f"{other}.afdo"], [SAMPLES / f"{other}.afdo", EXT]):
            assert cause in profkit("merge", *inputs, "-o", "out", status=1).err


def test_another_checksum_is_dropped_only_on_request():
    inputs = [write(f"{n}.txt", f"f:{n}:0\n !CFGChecksum: {n}\n") for n in (1, 2)]
    assert "--lossy" in profkit("merge", *inputs, "-o", "out", status=1).err
    result = profdata("merge", "--sample", "--text", *inputs)
    assert result.out == "f:1:0\n !CFGChecksum: 1\n" and "hash mismatch" in result.err


@pytest.mark.parametrize("text, options, expected", [
    ("f:30:7| 1: 10| 2: g:20|  1: 5|  2: 15", ["--flatten"],
     "g:20:5| 1: 5| 2: 15|f:15:10| 1: 10| 2: 5 g:5"),
    ("f:5:0| 2: g:5|  1: 5|  !Attributes: 4|g:5:5| 1: 5", ["--flatten"],
     "f:5:5| 2: 5 g:5|g:5:5| 1: 5"),
    ("f:5:0| 2: g:5|  1: h:5|   1: 5|   !Attributes: 4|  !Attributes: 4", ["--flatten"],
     "f:5:5| 2: 5 g:5|g:5:5| 1: 5 h:5| !Attributes: 4|h:5:5| 1: 5| !Attributes: 4"),
    ("f:5:0| 2: g:5|  1: 5|  !Attributes: 4|g:1:1| 1: 1| !Attributes: 4", ["--flatten"],
     "g:6:6| 1: 6| !Attributes: 4|f:5:5| 2: 5 g:5"),
    ("f:5:0| 2: f:4|  1: vtables T:1| 1: vtables T:2", ["--flatten"],
     "f:6:1| 1: vtables T:3 | 2: 1 f:1"),
    ("[f]:4:0| 1: g:4|  1: 4|[f:1 @ g]:3:3| 2: 3", ["--nest"], "f:7:0| 1: g:7|  1: 4|  2: 3"),
    ("[m:1 @ f]:9:1|[m:1 @ f:2 @ g]:5:1|[m:2 @ f]:3:1|[f]:1:1", ["--promote", "m:1 @ f"],
     "[f]:10:2|[f:2 @ g]:5:1|[m:2 @ f]:3:1"),
    ("m:30:1| 1: f:30|  2: g:20|   1: 4|   2: h:16|    1: 16", ["--promote", "m:1 @ f:2 @ g"],
     "g:20:4| 1: 4| 2: h:16|  1: 16|m:14:1| 1: f:14|  2: 4 g:4"),
    ("f:100:0| 1: 100|g:1:0", ["--trim-cold", "--merge-cold"], "f:100:0| 1: 100|g:1:0"),
    ("f:9:0|" + "g" * 99 + ":1:0", ["--size-limit", "6"], "f:9:0"),
    ("f:3:0| 1.1: 1| 1.257: 2", ["--flow-sensitive", "--fs-pass", "base", "--lossy"],
     "f:3:0| 1.1: 3"),
    ("[f.llvm.1:1 @ g.cold]:3:1| 1: 3 h.part.0:1 h:2| 2: i.isra.0:1| 2: i:1|[f:1 @ g]:1:1",
     ["--canonicalize"], "[f:1 @ g]:4:2| 1: 3 h:3| 2: i:2")])
def test_transform(text, options, expected):
    assert converted(text, *options) == expected


def test_remapping_keeps_contexts_and_metadata():
    remapping = write("map", "\ufeff# old new\r\nwork  labour\r\n\r\n")
    assert text_of(CONTEXTS, "--remap", remapping) == CONTEXTS.read_text().replace("work", "labour")


def test_remapping_finds_md5_names():
    remapping = write("map", "scale main\n")
    assert (text_of("--lossy", SAMPLES / "nested-md5.afdo", "--remap", remapping).split("\n")[0]
            == "main:17610:4201")


@pytest.mark.parametrize("options, status, cause", [
    (["--remap", "three"], 1, "line 1: expected 'OLD NEW'"),
    (["--remap", "twice"], 1, "line 2: 'a' already has another new name"),
    (["--promote", "m:9 @ f"], 1, "no samples at or below"),
    (["--size-limit", "20"], 1, "no record fits"),
    (["--cold-frames", "0"], 2, "at least 1"),
    (["--path-prefix", "a"], 2, "OLD=NEW")])
def test_bad_request(options, status, cause):
    write("three", "a b c\n")
    write("twice", "a b\na c\n")
    assert cause in refusal("[m:1 @ f]:1:0", *options, status=status)


def test_renaming_serves_instrumentation_profiles():
    record = "{}\n1\n1\n{}\n\n"
    source = write("in.proftext", ":ir\n" + record.format("/old/a.c;f.llvm.7", 3)
                   + record.format("/new/a.c;f", 4))
    expected = write("expected.proftext", ":ir\n" + record.format("/new/a.c;f", 7))
    renamed = profkit("convert", source, "--canonicalize=all", "--path-prefix", "/old=/new",
                      "--to", "text", "-o", "-")
    assert renamed.out == profkit("convert", expected, "--to", "text", "-o", "-").out


def test_clones_are_merged_for_the_gcc_releases_that_would_drop_one():
    source = write("in.txt", "f:2:1\n 1: 2\nf.part.0:3:1\n 1: 3\ng.cold:1:0\n 1: 1\n")
    profkit("convert", source, "--gcc", "12", "-o", "12.afdo")
    profkit("convert", source, "--gcc", "16", "-o", "16.afdo")
    assert text_of("12.afdo") == "f:5:2\n 1: 5\ng.cold:1:0\n 1: 1\n"
    assert text_of("16.afdo") == text_of(source)


def test_wide_discriminators_meet_in_gcc_afdo():
    assert "above 65535" in refusal("f:3:0| 1.1: 1| 1.65537: 2", "--to", "gcc-afdo")
    profkit("convert", "in.txt", "--to", "gcc-afdo", "--lossy", "-o", "out.afdo")
    assert text_of("out.afdo") == "f:3:0\n 1.1: 3\n"


def test_version_2_with_padded_strings_is_read_and_repaired():
    padded = bytearray((SAMPLES / "nested-gcc11.afdo").read_bytes())
    padded[4] = 2
    profkit("convert", write("in.afdo", bytes(padded)), "--to", "gcc-afdo", "-o", "out.afdo")
    assert Path("out.afdo").read_bytes() == (SAMPLES / "nested-gcc12.afdo").read_bytes()


def test_canonical_counters_keep_the_pieces_that_clang_looks_up():
    names = ["a.cpp;co.resume", "a.cpp;co.destroy", "f.specialized.1", "g.part.0.llvm.7"]
    source = write("in.proftext", ":csir\n" + "".join(f"{name}\n1\n1\n5\n\n" for name in names))
    lines = profkit("convert", source, "--canonicalize", "--to", "text", "-o", "-").out.split("\n")
    assert {*names[:3], "g"} <= set(lines)


def test_a_size_limit_on_counters_is_reported():
    source = write("in.proftext", ":ir\nf\n1\n1\n5\n")
    assert "is ignored" in profkit("convert", source, "--size-limit", 9, "-o", "out").err


def test_a_path_prefix_that_fits_nothing_is_reported():
    source = write("in.proftext", ":ir\n/src/a.c;f\n1\n1\n5\n")
    assert not profkit("convert", source, "--path-prefix", "/src=/x", "-o", "out").err
    assert "none changes" in profkit("convert", source, "--path-prefix", "/y=/x", "-o", "out").err


def afdo_3(files, functions):
    """`functions` are (name, file index, count); each gets a record with one line."""
    def string(text):
        return struct.pack("<I", len(text) + 1) + text.encode() + b"\0"

    names = [("", 2**32 - 1, 0), *functions]
    return b"".join([
        b"adcg", struct.pack("<3I6Q", 3, 0, 0xa8000000, *[0] * 6),
        struct.pack("<3I", 0xaa000000, 0, len(files)), *map(string, files),
        struct.pack("<I", len(names)),
        *(string(name) + struct.pack("<I", file) for name, file, _ in names),
        struct.pack("<3I", 0xac000000, 0, len(functions)),
        *(struct.pack("<2Q5IQ", 1, 0, index, 1, 0, 1 << 16, 0, count)
          for index, (_, _, count) in enumerate(functions, 1))])


def test_static_namesakes_of_gcc_16_stay_apart():
    source = write("in.gcov", afdo_3(["a.c", "b.c"], [("f", 0, 5), ("f", 1, 7), ("main", 0, 1)]))
    profkit("convert", source, "-o", "in.yaml")
    profkit("merge", source, "in.yaml", "-o", "sum.gcov")
    assert b";" not in Path("sum.gcov").read_bytes()
    listed = json.loads(profkit("convert", "sum.gcov", "--to", "json", "-o", "-").out)
    assert {function["name"]: function["total"] for function in listed["samples"]["functions"]} \
        == {"a.c;f": 10, "b.c;f": 14, "main": 2}
    for target in (["--gcc", "12"], ["--to", "sample-ext"]):
        assert "share a name" in refusal(source.read_bytes(), *target)
        profkit("convert", source, *target, "--lossy", "-o", "out")
        assert text_of("out") == "f:12:2\n 1: 12\nmain:1:1\n 1: 1\n"
    assert "not listed" in refusal(afdo_3(["a.c"], [("f", 0, 5), ("f", 1, 7)]))


def test_yaml_of_a_gcc_profile_is_still_yaml():
    profkit("convert", SAMPLES / "nested-gcc11.afdo", "-o", "in.yaml")
    assert "(yaml" in profkit("show", "in.yaml").out
    profkit("convert", "in.yaml", "-o", "out.gcov")
    assert Path("out.gcov").read_bytes() == (SAMPLES / "nested-gcc11.afdo").read_bytes()


def test_a_release_without_extbinary_is_not_given_one():
    assert "write sample-text (--to)" in refusal("f:1:1| 1: 1", "--llvm", "9")


@pytest.mark.parametrize("output, options, for_gcc", [
    ("fbdata.afdo", [], True), ("merged", [], True), ("out.prof", [], False),
    ("out.afdo", ["--llvm", 22], False), ("out.afdo", ["--md5"], False)])
def test_gccs_profiles_stay_readable_by_gcc(output, options, for_gcc):
    source = SAMPLES / "nested-gcc11.afdo"
    profkit("merge", source, source, *options, "-o", output)
    assert Path(output).read_bytes().startswith(b"adcg\1") == for_gcc


def test_counters_can_be_written_under_the_extensions_of_samples():
    source = write("in.proftext", ":ir\nf\n1\n1\n5\n")
    for output, format_name in (("out.txt", "text"), ("out.prof", "indexed")):
        profkit("convert", source, "-o", output)
        assert f"({format_name}" in profkit("show", output).out


def test_a_symbol_with_a_nul_does_not_become_two():
    path = write("a.yaml", 'profkit: 1\nsamples: {symbols: ["a\\0b"]}')
    assert "holds a NUL" in profkit("convert", path, "-o", "out.afdo", status=1).err


@pytest.mark.parametrize("name", ["a.cxx;f", "a.mm;f", "a.C:f"])
def test_static_functions_of_any_source_file_are_supplemented(name):
    write("counters", f":ir\n{name}\n1\n1\n0\n\nmain\n1\n2\n900\n5\n")
    write("samples", "f:5000:10\n 1: 5000\n")
    shown = profkit("convert", "counters", "--supplement=samples", "--supplement-min-counters=1",
                    "--to=json", "-o", "-").out
    counts = {f["name"]: f["counts"] for f in json.loads(shown)["counters"]["functions"]}
    assert counts == {name: [LARGEST], "main": [900, 5]}

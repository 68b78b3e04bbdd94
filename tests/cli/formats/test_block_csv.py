"""The block dump as LLVM writes it, and as people save it."""
import pytest

from block_tools import BLOCK, by_name, entry_counts, functions, refusal, rows, to_csv
from harness import ROOT, profkit, write

DEMO = (BLOCK / "demo17.csv").read_text()
FIELDS = [line.split(",") for line in DEMO.splitlines()]


def table(row):
    return "".join(row(*fields) + "\n" for fields in FIELDS)


def convert(text, *options):
    return to_csv(write("in.csv", text), *options)


def refuse(text, *options):
    return refusal(write("in.csv", text), *options)


SAVED = {
    "as LLVM wrote it": DEMO,
    "CRLF and a byte order mark": "\ufeff" + DEMO.replace("\n", "\r\n"),
    "no final newline": DEMO[:-1],
    "blank lines and trailing blanks": "\n" + DEMO.replace("\n", " \t\n\n"),
    "header": "function,block,frequency\n" + DEMO,
    "quoted header": '"Function name","BB id","Freq (%)"\n' + DEMO,
    "header in Japanese": "関数,ブロック,頻度\n" + DEMO,
    "joined files with headers": "\ufeffname,id,freq\n" + DEMO.replace(
        "never,0", "\ufeffname,id,freq\nnever,0"),
    "all quoted": table(lambda *fields: ",".join(f'"{field}"' for field in fields)),
    "blanks after commas": DEMO.replace(",", ", "),
    "semicolons": DEMO.replace(",", ";"),
    "tabs": "a\tb\tc\n" + DEMO.replace(",", "\t"),
    "a separator hint for Excel": "sep=;\r\n" + DEMO.replace(",", ";"),
    "decimal commas": DEMO.replace(",", ";").replace(".", ","),
    "quoted decimal commas": table(lambda n, b, f: f'{n},{b},"{f.replace(".", ",")}"'),
    "general number format": table(lambda n, b, f: f"{n},{b},{float(f):.10G}"),
    "ids as floats": table(lambda n, b, f: f"{n},{b}.0,{f}"),
    "empty rows and trailing separators": ",,,,\n" + DEMO.replace("\n", ',,\n"","",""\n'),
}


@pytest.mark.parametrize("how", SAVED)
def test_gives_llvms_own_bytes(how):
    assert convert(SAVED[how]) == DEMO


@pytest.mark.parametrize("small, large", [
    ("1,500.5", "12,000,000"), ("1.500,5", "12.000.000"), ("1 500,5", "12 000 000"),
    ("1'500.5", "12'000'000"), ("1\u202f500,5", "12\u00a0000\u00a0000")])
def test_grouped_digits(small, large):
    text = f"f;0;1\nf;1;{small}\nf;2;{large}\nf;3;{large}\n"
    assert rows(convert(text)) == {"f": {0: 1, 1: 1500.5, 2: 12e6, 3: 12e6}}


@pytest.mark.parametrize("text, cause", [
    ("Block frequencies\n" + DEMO, "title"),
    ("Block frequencies,,\n,,\nfunction,block,frequency\n" + DEMO, "title"),
    ("Report, final, really\nfunction,block,frequency\n" + DEMO, "title"),
    ("function,frequency,block\nf,1,0\nf,5,1\n", "another order"),
    ("function,block,frequency,rank\nf,0,1,1\n", "more than three columns"),
    ("block,function,frequency\n0,f,1.0\n1,f,0.5\n", "another order"),
    ("Function;Block;Count;Note\nf;0;1;x\nf;1;5;y\n", "other columns"),
    ("f,0,1.0\nf,1,0.5\nTotal,1,1.5\n", "total of the rows"),
    ("f,0,1000.0\nf,1,234.0\ng,0,1.0\nSumme,3,1.24e3\n", "total of the rows"),
    ("f,0,1,0\nf,1,0,5\n", "more than three fields"),
    ("f,None,1.0\nf,None,0.5\n", "-basic-block-sections=labels"),
    ("f,0,1.0\nf,1,-0.5\n", "'-0.5' is not a frequency"),
    ("f,n/a,1.0\n" + DEMO, "'n/a' is not a block id"),
    ("f\0,0,1.0\n" + DEMO, "zero bytes"),
    ("f,0,nan\n", "'nan' is not a frequency"),
    ("f,0,1.0\nf,1,50%\n", "'50%' is not a frequency"),
    ("f,0,1.0\nf,1,1e999\n", "too large"),
    ("f,0,1.0\nf,1.5,1\n", "'1.5' is not a block id"),
    ("f,0,1.0\nf,4294967296,1\n", "not a block id"),
    (DEMO + "Total,,312.5\n", "'' is not a block id"),
    (DEMO + "f,1\n", "fewer than three fields"),
    ('f,0,1\nf,1,"1,250"\n', "thousands separator"),
    ("f;0;1\nf;1;1.250\nf;2;0,5\n", "thousands separator"),
    ('f,0,1\nf,1,"1,25.5"\n', "is not a frequency"),
    ("f\t0\t1\nf\t1\t1.250\nf\t2\t1.500.000\n", "thousands separator"),
    ("function,block,frequency\n", "no rows"),
    ("f;0;1,0\nf;1;0.5\n", "mixes decimal points and decimal commas"),
    ("".join(sorted(DEMO.splitlines(True), key=lambda row: float(row.split(",")[2]))), "sorted"),
    ("f,1,8.0\nf,0,1.0\nf,2,0.5\n", "sorted"),
    (DEMO + DEMO.splitlines(True)[-1], "there twice"),
    (DEMO[:-2], "truncated"), (DEMO[:-5], "truncated"), (DEMO[:-12], "truncated"),
    (DEMO.encode("utf-16"), "UTF-16"),
])
def test_names_the_cause(text, cause):
    assert cause in refuse(text)


def test_a_mark_is_decimal_once_another_row_shows_it():
    assert rows(convert("f;0;1\nf;1;1,250\nf;2;0,5\n")) == {"f": {0: 1, 1: 1.25, 2: 0.5}}


@pytest.mark.parametrize("name", [
    "a,b", 'say "x"', "with space", "\x01-[Foo bar:]", "", "naïve", "pair<int, 3>", "a.c;f"])
def test_names_come_out_as_raw_as_they_went_in(name):
    text = f"{name},0,1.000000e+00\n{name},1,5.000000e-01\n"
    assert convert(text) == text


@pytest.mark.parametrize("given, written", [
    ('"a,""b"""', 'a,"b"'), ('"f,1"', '"f,1"'), ('" f"', '" f"'), ("=1+1", "'=1+1"),
    ("@x", "'@x"), ("x,=1+1", '"x,=1+1"'), ("''-x", "''-x")])
def test_names_stay_text_in_a_spreadsheet(given, written):
    expected = f"{written},0,1.000000e+00\n"
    assert convert(f"{given},0,1\n") == convert(expected) == expected


def test_a_large_table_is_the_same_at_every_thread_count():
    """Its functions fill several pieces, and one is too large for any."""
    sizes = [40] * 3000 + [120_000] + [40] * 3000
    text = "".join(f"{'long_name_' * 8}{number},{block},{1 / (block + 1):e}\n"
                   for number, size in enumerate(sizes) for block in range(size))
    write("in.csv", text)
    assert all(to_csv("in.csv", "-j", threads) == text for threads in (1, 3))


def test_a_recurring_id_starts_a_namesake():
    read = functions(write("in.csv", "f,0,1\nf,70000,2\nf,70000,1\nf,0,3\ng,0,1\nf,0,1\n"))
    assert [(function["name"], len(function["blocks"])) for function in read] == [
        ("f", 2), ("f", 2), ("g", 1), ("f", 1)]


@pytest.mark.parametrize("text, scale, entry_count", [
    ("f,0,9.999999e-01\nf,1,3.000000e+00\n", "relative", None),
    ("f,0,16\nf,1,18446744073709551614\n", "unscaled", None),
    ("f,0,1000.0\nf,1,9007199254740993.0\n", "absolute", 1000),
    ("f,0,7.000000e+00\nf,1,1.23456789e-01\n", "absolute", 7)])
def test_scale_is_guessed_reported_and_kept(text, scale, entry_count):
    result = profkit("convert", write("in.csv", text), "-o", "-")
    assert result.out == text and f"look {scale}" in result.err
    assert by_name("in.csv")["f"]["scale"] == scale
    assert entry_counts("in.csv") == {"f": entry_count}


def test_scale_is_chosen():
    halves = "f,0,1.000000e+00\nf,1,5.000000e-01\n"
    assert convert("f,0,16\nf,1,8\n", "--scale", "relative") == halves
    assert convert("f,0,16.0\nf,1,8.0\n", "--scale", "relative") == halves
    assert convert("f,0,16\nf,1,8\n", "--scale", "absolute") == "f,0,16.0\nf,1,8.0\n"
    assert convert("f,0,1\nf,1,8\n", "--input-scale", "absolute") == "f,0,+1.0\nf,1,+8.0\n"
    assert "need an entry count" in refuse(halves, "--scale", "absolute")
    assert "block 1 has 0.5" in refuse(halves, "--scale", "unscaled", "--input-scale", "unscaled")
    assert "--lossy" in refuse("f,0,0.0\nf,1,0.0\ng,0,2.0\n", "--scale", "relative")


@pytest.mark.parametrize("text, merged", [
    ("f,0,1\nf,1,8\n", "f,0,4.0\nf,1,32.0\n"),
    ("f,0,1.0\nf,1,8.0\n", "f,0,4.0\nf,1,32.0\n"),
    ("f,0,16\nf,1,8\n", "f,0,64.0\nf,1,32.0\n")])
def test_scale_overrides_a_guess_that_would_rule_it_out(text, merged):
    assert to_csv(write("a.csv", text), "-w", "3,a.csv", "--scale", "absolute",
                  command="merge") == merged
    for scale in ("absolute", "unscaled"):
        assert rows(convert(text, "--scale", scale)) == rows(text)


def test_counts_of_functions_that_ran_once_stay_counts():
    counts = convert("main,0,1\nmain,1,10\n", "--input-scale", "absolute")
    assert to_csv(write("a.csv", counts), write("b.csv", counts),
                  command="merge") == "main,0,2.0\nmain,1,20.0\n"


@pytest.mark.parametrize("tail", ["", ".0", ".00", ".0e+00", ".000000e+00"])
def test_whole_frequencies_stay_relative_in_any_notation(tail):
    assert by_name(write("in.csv", f"f,0,1{tail}\nf,1,8{tail}\n"))["f"]["scale"] == "relative"


def test_llvms_relative_rows_are_not_taken_for_counts():
    whole = "f,0,1.000000e+00\nf,1,8.000000e+00\n"
    assert "need an entry count" in refuse(whole, "--scale", "absolute")


def test_a_map_gives_the_dump_of_its_build():
    assert sorted(to_csv(BLOCK / "map19-v2-pgo.o").splitlines()[:9]) == sorted(
        DEMO.splitlines()[:9])
    absolute = rows(to_csv(BLOCK / "map22-v5-split.elf", "--scale", "absolute"))
    assert absolute["classify"] == {0: 560, 8: 413, 9: 343, 6: 280, 4: 147, 1: 70, 10: 42, 5: 63,
                                    2: 28}
    assert "-pgo-analysis-map" in refusal(BLOCK / "map17-v2.o")


def test_a_binary_gives_relative_rows_their_entry_counts():
    program = BLOCK / "map22-v5-split.elf"
    joined = rows(convert(to_csv(program), "--binary", program, "--scale", "absolute"))
    for name, blocks in rows(to_csv(program, "--scale", "absolute")).items():
        assert joined[name] == pytest.approx(blocks, rel=1e-6)


def test_relative_rows_with_a_binary_are_not_relabelled_as_counts():
    program = BLOCK / "map22-v5-split.elf"
    result = profkit("convert", write("in.csv", to_csv(program)), "--binary", program,
                     "--scale", "absolute", "-o", "out.yaml", status=2)
    assert "write csv, or state the scale of CSV inputs (--input-scale)" in result.err


def test_a_dump_of_another_build_is_refused():
    assert "another build" in refuse(DEMO, "--binary", BLOCK / "map16-v1.o")
    assert "none of its functions" in refuse("f,0,1\n", "--binary", BLOCK / "map17-v2.o")
    assert "-fbasic-block-address-map" in refuse(DEMO, "--binary", BLOCK.parent / "elf/x86_64.o")


def test_a_build_with_the_same_ids_in_another_layout_is_refused():
    assert "walk: its rows are neither" in refuse(DEMO, "--binary", BLOCK / "map22-v5-split.elf")


@pytest.mark.parametrize("key", [int, str])
def test_sorted_rows_join_their_binary(key):
    lines = sorted(DEMO.splitlines(True), key=lambda row: (row.split(",")[0],
                                                           key(row.split(",")[1])))
    assert rows(convert("".join(lines), "--binary", BLOCK / "map17-v2.o")) == rows(DEMO)


def test_merging():
    def merge(*arguments):
        return rows(to_csv(*arguments, command="merge"))

    write("a.csv", "f,0,2.0\nf,7,9\nf,5,1.5\ng,0,3.0\n")
    write("b.csv", "f,0,4.0\nf,5,1.0\nf,7,0\nh,0,1.0\n")
    assert merge("a.csv", "-w", "2,b.csv") == {
        "f": {0: 10, 5: 3.5, 7: 9}, "g": {0: 3}, "h": {0: 2}}
    write("r.csv", "f,0,1\nf,5,0.25\n")
    write("s.csv", "f,0,1\nf,5,0.75\n")
    assert merge("r.csv", "r.csv", "-w", "6,s.csv") == {"f": {0: 1, 5: 0.625}}
    write("other.csv", "f,0,2.0\nf,6,1.0\n")
    assert "other block ids" in refusal("a.csv", "other.csv", command="merge")
    assert "another scale" in refusal(write("c.csv", "f,0,2.0\nf,5,1\n"), "r.csv",
                                      command="merge")
    write("bare.csv", "f,0,16\nf,5,4\n")
    assert "--input-scale" in refusal("bare.csv", "bare.csv", command="merge")
    assert merge("bare.csv", "bare.csv", "--input-scale", "absolute") == {"f": {0: 32, 5: 8}}


def test_namesakes_merge_with_those_of_the_same_ids():
    write("a.csv", "f,0,2.0\nf,1,1.0\nf,0,3.0\nf,2,1.0\n")
    write("b.csv", "f,0,30.0\nf,2,10.0\nf,0,20.0\nf,1,10.0\n")
    assert to_csv("a.csv", "b.csv", command="merge") == "f,0,22.0\nf,1,11.0\nf,0,33.0\nf,2,11.0\n"


@pytest.mark.parametrize("path", [ROOT / "docs/formats/blocks.md", BLOCK / "demo.c",
                                  BLOCK / "demo22.cfg.txt", BLOCK / "loop.ll"])
def test_other_text_is_not_claimed(path):
    assert "not a profile in any known format" in refusal(path)


def test_prose_that_quotes_rows_is_not_claimed():
    assert "not a profile" in refuse("# Notes\n\nf,0,1.0\nf,1,0.5\n\nThat is all.\n")


@pytest.mark.parametrize("value", ["NaN", "N/A", "", "#DIV/0!"])
def test_a_bad_first_row_is_not_blamed_on_the_header(value):
    write("a.csv", f"function,block,absolute count\nf,0,{value}\nf,1,2.0\nf,2,3.0\n")
    error = profkit("show", "a.csv", status=1).err
    assert "line 2:" in error and "title" not in error

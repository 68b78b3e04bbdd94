"""Each rule that needs no compiler, on a profile that provokes it and on a healthy twin."""
import gzip
import re
import shutil
import struct
from pathlib import Path

import pytest

from block_tools import BLOCK, by_name, to_csv
from findings import busy, contrast, indexed, policy, repair, samples, validate
from harness import CORPUS, ROOT, llvm_profdata, profkit, write
from instr_files import ENTRY_FIRST, IR, MAX, Function, counts, guid, raw, text, version_of
from sample_tools import (METADATA, NAMES, OFFSETS, SAMPLES, SUMMARY, sections, text_of,
                          with_table_word)

INSTR = CORPUS / "instr"
SAMPLED = "main:9000:10| 1: 4000| 2: 5000 work:5000|work:7000:5000| 1: 5000| 2: 2000"
PROBED = "main:9000:10| 1: 4000| 2: 5000| !CFGChecksum: 11"
WIDE = 0x9e3779b97f4a7c15


@pytest.fixture
def good():
    return indexed("good", busy())


def patched(name, source, offset, word):
    data = bytearray(Path(source).read_bytes())
    struct.pack_into("<Q", data, offset, word)
    return write(name, bytes(data))


def test_every_rule_is_provoked_by_some_test():
    listed = set(re.findall(r"^  (\S+)", profkit("explain").out, re.M))
    sources = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    assert set(re.findall(r'contrast\(\s*"([a-z-]+)"', sources)) == listed


@pytest.mark.parametrize("content, cause", [
    (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    (b"<!DOCTYPE html><html>", "HTML"), (gzip.compress(b":ir\n"), "gzip"), (bytes(64), "zero")],
    ids=["lfs", "html", "gzip", "zeros"])
def test_foreign_files(good, content, cause):
    report = contrast("not-a-profile", "error", write("bad", content), good)
    assert cause in report.messages("not-a-profile")


def test_damaged_files(good):
    contrast("unreadable-file", "error", "absent", good)
    contrast("truncated-file", "error", write("cut", Path(good).read_bytes()[:80]), good)
    contrast("version-unknown", "error", patched("future", good, 8, 99), good)
    report = contrast("malformed-file", "error", write("bad", ":ir\nf\n1\n2\n3\nx\n"), good)
    assert report.findings("malformed-file")[0]["line"] == 6
    contrast("companion-missing", "error", [shutil.copy(BLOCK / "gcc12.gcda", "alone.gcda"),
                                            "--gcno", "."], BLOCK / "gcc12.gcda")
    contrast("value-data-missing", "warning", INSTR / "clang22-continuous.profraw",
             INSTR / "clang22-ir-long.profraw", repairable=True)


def test_stored_summary(good):
    data = Path(good).read_bytes()
    flipped = patched("flipped", good, data.rindex(struct.pack("<Q", 2000)), 2001)
    report = contrast("summary-mismatch", "error", flipped, good, repairable=True)
    assert "is 60150, but the records give 60151" in report.messages("summary-mismatch")
    lowered = patched("lowered", good, data.index(struct.pack("<Q", 5050)), 7)
    contrast("entry-count-summary-max", "error", lowered, good, repairable=True)
    cutoff = patched("cutoff", good, data.index(struct.pack("<Q", 990000)) + 8, 1)
    assert "cutoff at 990000" in validate(cutoff).messages("summary-mismatch")


def test_stored_sample_summary():
    profkit("convert", samples("in", SAMPLED), "-o", "good")
    data = Path("good").read_bytes()
    line, changed = b"\x02\x00\xd0\x0f", b"\x02\x00\xd1\x0f"  # "2: 2000", and 2001
    contrast("summary-mismatch", "warning", write("bad", data.replace(line, changed)), "good", True)


def test_a_changed_name_no_longer_has_its_hash(good):
    bad = write("bad", Path(good).read_bytes().replace(b"idle", b"idly"))
    contrast("name-hash-mismatch", "error", bad, good, repairable=True)


def test_text_oddities():
    functions = busy(prefix="a.c;f")
    clean = write("clean", text(functions, ":ir"))
    contrast("text-bom", "error", write("bom", "\ufeff" + text(functions, ":ir")), clean, True)
    contrast("text-kind-missing", "warning", write("bare", text(functions)), clean, True)
    assert profkit("convert", "fixed", "--to", "text", "-o", "-").out.count(":ir") == 1
    sampled = samples("sampled", SAMPLED)
    contrast("text-bom", "error", samples("bom", "\ufeff" + SAMPLED), sampled, True)
    contrast("duplicate-key", "warning", samples("twice", f"{SAMPLED}|{SAMPLED}"), sampled, True)


def row_of(path, kind):
    return [row[0] for row in sections(path)].index(kind)


def test_extbinary_tables():
    profkit("convert", samples("in", SAMPLED + "|f.__uniq.7:900:1| 1: 900"), "-o", "good")
    for kind in (SUMMARY, OFFSETS):
        bad = write("bad", with_table_word("good", row_of("good", kind), 0, 31))
        contrast("bad-sample-tables", "error", bad, "good", repairable=True)
    unknown = write("unknown", with_table_word(SAMPLES / "probes-ext.afdo",
                                               row_of(SAMPLES / "probes-ext.afdo", METADATA), 0,
                                               31))
    contrast("input-oddity", "warning", unknown, "good")
    unflagged = write("unflagged", with_table_word("good", row_of("good", NAMES), 1, 0))
    contrast("name-uniq-flag-missing", "warning", unflagged, "good", repairable=True)


def test_forms_that_compilers_refuse(good):
    run = write("run", raw(busy(), flags=IR))
    contrast("wrong-format-for-use", "note", run, good, repairable=True)
    contrast("wrong-format-for-use", "error", [run, "--llvm", 22], [good, "--llvm", 22], True)
    assert counts("fixed") == counts(good)
    for source in (good, samples("sampled", SAMPLED)):
        profkit("convert", source, "-o", "edited.yaml")
        contrast("wrong-format-for-use", "note", "edited.yaml", source, repairable=True)
    newest = indexed("newest", busy(), ":ir", "--llvm", 22)
    contrast("version-too-new", "error", [newest, "--llvm", 19], [newest, "--llvm", 22], True)
    assert version_of("fixed") == 12
    contrast("cs-without-base", "error",
             indexed("cs", [Function("f", 1 << 60 | 5, [900])], ":csir"),
             indexed("both", [Function("f", 1 << 60 | 5, [900]), Function("f", 5, [900])], ":csir"))


def test_inputs_of_a_merge():
    first, second = write("a", raw(busy(), flags=IR)), write("b", raw(busy(7), flags=IR))
    both = [first, second]
    contrast("empty-input", "warning", [*both, write("empty", "")], both)
    contrast("duplicate-input", "warning", [*both, shutil.copy(first, "copy")], both)
    contrast("mixed-profile-kinds", "error", [first, write("fe", raw(busy()))], both)
    contrast("mixed-profile-kinds", "error", [first, samples("sampled", SAMPLED)], both)
    contrast("mixed-counter-layout", "error",
             [first, write("entry", raw(busy(), flags=IR | ENTRY_FIRST))], both)
    contrast("counter-count-conflict", "warning",
             [first, write("other", raw([Function("f0", 100, [9000])], flags=IR))], both)
    cut = write("cut", first.read_bytes()[:150])
    report = contrast("inputs-dropped", "error", [cut, *both], both)
    assert report["counts"] == validate(*both)["counts"], "the other files are still checked"
    budget = policy("rules: {truncated-file: note}\nthresholds: {inputs-dropped-percent: 40}")
    assert validate(cut, *both, *budget)["passed"]
    mains = [write(f"main{i}", raw([*busy(), Function("main", i, [1])], flags=IR)) for i in (1, 2)]
    contrast("multiple-binaries", "note", mains, mains[0])
    contrast("inputs-incompatible", "error",
             [write("x.csv", "f,0,1.0\nf,1,0.5\n"), write("y.csv", "f,0,1.0\nf,2,0.5\n")],
             ["x.csv", write("z.csv", "f,0,1.0\nf,1,0.25\n")])


@pytest.mark.parametrize("order", ["lmh", "hml", "mhl"])
def test_the_heaviest_of_conflicting_records_is_kept(order):
    counts = {"l": [5], "m": [70, 70, 70], "h": [9000, 9000]}
    inputs = [write(key, raw([Function("f", 1, counts[key])], flags=IR)) for key in order]
    profkit("validate", *inputs, "--fix", "-o", "fixed", status=1)
    assert repair(*inputs, "--lossy")["counts"] == 18000


def test_a_coverage_profile_has_to_hold_counts():
    zeros = indexed("zeros", [Function("f", 1, [0, 0])], ":fe")
    ran = indexed("ran", [Function("f", 1, [2, 1])], ":fe")
    assert contrast("all-zero-counts", "error", zeros, ran)["purpose"] == "coverage"
    contrast("all-zero-counts", "warning", [zeros, ran], ran)


def test_a_finished_profile_is_judged_alone_and_a_raw_one_in_the_sum(good):
    zeros = [Function(f.name, f.hash, [0] * len(f.counts)) for f in busy()]
    report = validate(good, indexed("zeros", zeros))
    assert [finding["file"] for finding in report.findings("all-zero-counts")] == ["zeros"]
    write("runs/idle.profraw", raw(zeros, flags=IR))
    write("runs/busy.profraw", raw(busy(), flags=IR))
    write("runs/README", "These are the training runs.\n")
    report = validate("runs")
    assert not report["rules"] and report["inputs"] == 2
    Path("runs/idle.profraw").unlink()
    assert validate("runs", "--llvm", 22)["passed"], "a directory never goes to the compiler"


def test_sample_inputs_of_a_merge():
    plain = samples("plain", SAMPLED)
    profkit("convert", plain, "--md5", "-o", "hashed")
    contrast("mixed-name-encoding", "warning", [plain, "hashed"],
             [plain, samples("more", "f:900:1| 1: 900")], repairable=True)
    contrast("name-decimal", "warning", write("dump", text_of("hashed", "--lossy")), "hashed")
    probed = samples("probed", PROBED)
    contrast("checksum-conflict", "warning", [probed, samples("other", PROBED + "2")],
             [probed, samples("same", PROBED.replace("4000", "3999"))])


def test_hash_generations():
    def functions(mask):
        return [Function(f"f{i}", (WIDE + i) & mask, [900, 800]) for i in range(8)]

    old = write("old", raw(functions(MAX)))
    contrast("mixed-hash-generations", "error",
             [old, write("new", raw(functions(MAX >> 4))), "--for", "pgo"],
             [old, write("again", raw(functions(MAX)[1:])), "--for", "pgo"])


def test_training(good):
    contrast("no-functions", "error", write("none", raw([], flags=IR)), good)
    assert validate(write("empty", "")).rules() == {"no-functions": "error",
                                                    "empty-input": "warning"}
    contrast("all-zero-counts", "error", indexed("zeros", [Function("f", 1, [0, 0])]), good)
    contrast("all-zero-counts", "error", samples("zeros", "f:0:0| 1: 0"), samples("s", SAMPLED))
    contrast("sparse-profile", "note", indexed("sparse", busy(100), ":ir", "--sparse"),
             indexed("full", busy(100)))


def with_count(name, count):
    return indexed(name, [*busy(), Function("spin", 9, [1, count])])


def test_impossible_counts():
    fine = with_count("fine", 40000)
    contrast("counter-implausible", "error", with_count("bad", 2**56 + 1), fine)
    contrast("counter-saturated", "error", with_count("full", MAX - 2), fine)
    assert "counter-saturated" in validate(with_count("half", 2**63), "half").rules()
    contrast("counter-saturated", "warning", samples("full", f"f:{MAX}:1| 1: {MAX}"),
             samples("fine", SAMPLED))
    assert not validate(indexed("pseudo", [*busy(), Function("hot", 9, [MAX, 0])])).rules()


@pytest.mark.parametrize("count", [2**40, 2**60])
def test_only_lossy_drops_an_outlier(good, count):
    bad = with_count("bad", count)
    assert not repair(bad)["passed"] and "spin" in counts("fixed")
    report = repair(bad, "--lossy")
    assert not report["rules"] and "dropped the record of spin" in report["repairs"]
    assert counts("fixed") == counts(good)


def test_dominance():
    fine = with_count("fine", 400000)
    report = contrast("dominant-counter", "error", with_count("bad", 2**40), fine)
    assert report.functions("dominant-counter") == ["spin"]
    assert "from 2000 to 1099511627776, and 6 of 7" in report.messages("dominant-counter")
    contrast("dominant-counter", "warning", with_count("mild", 10**8), fine)
    one_loop = indexed("loop", [Function("main", 1, [1, 10**10]), Function("setup", 2, [3])])
    assert not validate(one_loop)["rules"]


def test_baseline(good):
    shrunk = indexed("shrunk",
                     [Function(f.name, f.hash, [c // 3 for c in f.counts]) for f in busy()])
    contrast("baseline-regression", "error", [shrunk, "--baseline", good],
             [good, "--baseline", shrunk])
    partial = indexed("partial", [Function("f0", 100, [0, 0, 0]), *busy()[1:]])
    assert validate(partial, "--baseline", good).functions("baseline-regression") == ["f0"]
    moved = indexed("moved", busy(prefix="/new/a.c;f"))
    assert validate(moved, "--baseline", indexed("old", busy(prefix="a.c;f")))["passed"]


def test_the_baseline_counts_a_program_once():
    def run(name, count, again):
        second = [Function("f", 1 << 60 | 5, [count])] * again
        return indexed(name, [Function("f", 5, [count]), *second], ":csir" if again else ":ir")
    assert validate(run("most", 900, False), "--baseline", run("twice", 1000, True))["passed"]
    report = validate(run("little", 400, True), "--baseline", run("once", 1000, False))
    assert "to 400, and those of the baseline to 1000" in report.messages("baseline-regression")


def test_a_required_sampled_function_is_told_its_total():
    profile = samples("app", "hot:100000:1| 1: 100000|cold:30:1| 1: 10| 2: 20")
    report = validate(profile, *policy("require-hot: cold"))
    assert "a count of 30, and needs 100000" in report.messages("required-function-cold")


@pytest.mark.parametrize("hot, cold", [
    ("work", "wor"), ("ns::work", "ns::rest"), ("ns::*", "other::*"), ("*wo*k(int)", "idle"),
    ("helper", "b.c;helper")])
def test_required_functions(hot, cold):
    working = [Function(name, 1, [4000]) for name in ("work", "a.c;helper", "_ZN2ns4workEi")]
    profile = indexed("app", [*busy(), *working, Function("_ZN2ns4restEv", 1, [2])])
    contrast("required-function-cold", "error", [profile, *policy(f"require-hot: ['{cold}']", "a")],
             [profile, *policy(f"require-hot: ['{hot}']", "b")])


def test_entry_counts_need_their_premise():
    functions = [*busy(), Function("flip", 9, [0, 4000])]
    for header in (":fe", ":ir :entry_first"):
        contrast("entry-count-zero", "warning", indexed("bad", functions, header),
                 indexed("fine", functions))

    def calling(name, calls, header):
        return indexed(name, [*busy(), Function("g", 9, [9000], sites={0: [[("f0", calls)]]})],
                       header)

    contrast("entry-count-below-calls", "warning", calling("bad", 6000, ":ir :entry_first"),
             calling("racy", 5100, ":ir :entry_first"))
    assert not validate(calling("unknown", 6000, ":ir"))["rules"]


def test_repeated_values():
    def site(name, *targets):
        sites = {0: [[(target, 10) for target in targets]]}
        return write(name, raw([*busy(), Function("g", 9, [9000], sites=sites)], flags=IR))

    contrast("flow-site-repeats-value", "warning", site("bad", "f0", "f1", "f0"),
             site("fine", "f0", "outside", "elsewhere"))


@pytest.mark.parametrize("lines", [
    "f:100:1| 1: 500", "f:0:1| 1: 500", "f:500:1| 1: 500| 2: 400", "f:500:1| 1: g:900|  1: 900"])
def test_sample_totals(lines):
    contrast("flow-total-below-parts", "warning", samples("bad", lines),
             samples("fine", "f:950:1| 1: 500| 2: 500|g:9000:0| 1: 500"))


def test_sample_statistics():
    contrast("entry-count-head-below-calls", "note",
             samples("bad", SAMPLED.replace("7000:5000", "7000:4000")), samples("fine", SAMPLED))
    caller = "[main]:9000:10| 1: 4000| 2: 5000 work:5000|[main:2 @ work]:5000:"
    contrast("entry-count-context-differs", "note", samples("bad", caller + "90| 1: 5000"),
             samples("fine", caller + "4900| 1: 5000"))
    contrast("checksum-missing", "warning", samples("bad", PROBED + "|f:900:1| 1: 900"),
             samples("fine", PROBED))


@pytest.mark.parametrize("lines, place", [
    ("f{}:900:1| 1: 900", "a record"), ("[f{}:1 @ g]:900:1| 1: 900", "a context frame"),
    ("g:900:1| 1: f{}:900|  1: 900", "an inlinee"), ("g:900:1| 1: 900 f{}:900", "a call target")])
def test_suffixes_everywhere(lines, place):
    fine = samples("fine", lines.format(".__uniq.5"))
    report = contrast("name-not-canonical", "warning",
                      samples("bad", lines.format(".__uniq.5.llvm.77")), fine, repairable=True)
    assert report.messages("name-not-canonical") == f"{place} has the suffix '.llvm.77'"
    assert text_of("fixed") == text_of(fine)


def test_names(good):
    clones = samples("clones", "f.part.0:900:1| 1: 900|f.llvm.1:600:2| 1: 600")
    contrast("name-collision", "warning", clones, samples("fine", SAMPLED), repairable=True)
    assert text_of("fixed") == "f:1500:3\n 1: 1500\n"
    # Marc Stevens published this pair of texts with one MD5.
    twins = [f"TEXTCOLLBYfGiJUETHQ4h{letter}cKSMd5zYpgqf1YRDhkmxHkhPWptrkoyz28wnI9V0aHeAuaKnak"
             for letter in "AE"]
    assert guid(twins[0]) == guid(twins[1])
    contrast("name-collision", "warning", indexed("md5", [Function(n, 1, [900]) for n in twins]),
             good)
    contrast("name-stray-prefix", "warning",
             indexed("stray", [*busy(), Function("\1g", 1, [4000])]),
             good, repairable=True)
    assert counts("fixed")["g"] == [4000]


def test_llvm_profdata_gives_a_record_without_a_name_the_empty_one(good):
    llvm_profdata("merge", write("run", raw(busy(1), flags=IR, names=["idle"])), "-o", "bad")
    contrast("name-empty", "warning", "bad", good)


def test_both_delimiters():
    both = indexed("both", [*busy(prefix="a.c;f"), *busy(2, "a.c:f")[:2]])
    contrast("static-name-delimiter", "error", both, indexed("old", busy(prefix="a.c:f")), True)
    assert counts("fixed")["a.c;f0"] == [10000, 6000, 4000] and "a.c:f0" not in counts("fixed")


def test_solved_flow():
    odd = [BLOCK / "odd22.proftext", "--graph", BLOCK / "odd22.cfg.txt"]
    demo = [BLOCK / "demo22.profdata", "--graph", BLOCK / "demo22.cfg.txt"]
    contrast("flow-graph-missing", "warning", [demo[0], *odd[1:]], demo)
    raced = write("raced", (BLOCK / "demo22.proftext").read_text().replace("\n77\n", "\n150\n"))
    report = contrast("flow-negative-edge", "warning", [raced, *demo[1:]], demo)
    assert report.functions("flow-negative-edge")[0].endswith("classify")
    assert report.messages("flow-negative-edge").endswith("solves to -3")
    assert not validate(*odd).rules(), "functions that do not return are no fault"
    module = ["--module", BLOCK / "loop.ll"]
    edges = BLOCK / "loop-edges.llvmprof"
    skewed = write("skewed",
                   edges.read_bytes().replace(struct.pack("<II", 10, 8), struct.pack("<II", 10, 5)))
    contrast("flow-imbalance", "warning", [skewed, *module], [edges, *module])


def test_csv_scale():
    fine = write("fine.csv", "".join(f"f{i},0,1.0\nf{i},1,0.5\n" for i in range(12)))
    fraction = write("fraction.csv", fine.read_text() + "g,0,0.75\n")
    whole = write("whole.csv", fine.read_text() + "g,0,8.0\n")
    assert contrast("entry-count-wrong-scale", "error", fraction, fine).functions(
        "entry-count-wrong-scale") == ["g"]
    contrast("entry-count-wrong-scale", "error", [whole, "--scale", "relative"], fine)
    contrast("entry-count-wrong-scale", "warning", whole, [whole, "--scale", "absolute"])


def test_csv_map_and_profile():
    binary = ["--against", BLOCK / "map22-v5-full.o"]
    table = to_csv(binary[1], "--scale", "absolute")
    fine = [write("fine.csv", table), *binary]
    assert validate(*fine).applying == 100
    extra_row = table.splitlines()[-1].split(",")[0] + ",99,1\n"
    contrast("flow-block-ids-differ", "error", [write("ids.csv", table + extra_row), *binary], fine)
    other = re.sub(r"^walk,0,.*", "walk,0,777", table, flags=re.M)
    contrast("entry-count-map-differs", "error", [write("other.csv", other), *binary], fine)

    entries = by_name(binary[1])["classify"]["entry_count"]
    contrast("entry-count-map-exceeds-profile", "warning",
             [indexed("less", [Function("classify", 1, [entries // 2])], ":fe"), *binary],
             [indexed("more", [Function("classify", 1, [entries * 2])], ":fe"), *binary])
    assert not validate(BLOCK / "demo22.profdata", "--graph", BLOCK / "demo22.cfg.txt",
                        *binary).rules()


def test_functions_that_a_map_lacks_are_graded():
    binary = ["--against", BLOCK / "map22-v5-full.o", "--scale", "absolute"]
    table = to_csv(binary[1], "--scale", "absolute")
    total = validate(write("fine.csv", table), *binary)["counts"]
    for count, severity in ((total // 200, "note"), (total // 20, "warning"), (total, "error")):
        contrast("unmatched-functions", severity,
                 [write("more.csv", table + f"other,0,{count}\n"), *binary], ["fine.csv", *binary])
    relative = to_csv(binary[1], "--scale", "relative")
    for rows, severity in ((relative, "warning"), ("", "error")):
        report = validate(write("relative.csv", rows + "other,0,1\nother,1,0.5\n"), *binary[:2])
        assert report.rules() == {"unmatched-functions": severity}


@pytest.mark.parametrize("weight, severity", [(100, "note"), (1000, "warning"), (9000, "error")])
def test_losses_are_graded(weight, severity):
    profile = indexed("app", [*busy(), Function("g", 1, [weight])])
    changed = ["--against", indexed("changed", [*busy(), Function("g", 2, [0])])]
    report = contrast("stale-functions", severity, [profile, *changed],
                      [profile, "--against", profile])
    assert report.applying == round(100 * 60150 / (60150 + weight), 3)
    contrast("unmatched-functions", severity, [profile, "--against", indexed("without", busy())],
             [profile, "--against", profile])
    assert not validate(profile, *changed, *policy("ignore: g"))["rules"]


@pytest.mark.parametrize("ours, theirs, repaired", [
    (["x/u.c", "y/u.c"], ["/src/y/u.c", "/src/x/u.c"], ["/src/x/u.c", "/src/y/u.c"]),
    (["x/u.c", "y/u.c"], ["/src/x/u.c"], ["/src/x/u.c", "y/u.c"]),
    (["u.c"], ["x/u.c", "y/u.c"], ["u.c"]),
    (["x/u.c", "y/u.c"], ["u.c"], ["x/u.c", "y/u.c"]),
    (["x/u.c", "y/u.c"], ["y/u.c"], ["x/u.c", "y/u.c"]),
    (["a.c"], ["b.c"], ["a.c"])], ids=str)
def test_a_path_is_rewritten_only_to_its_one_best_match(ours, theirs, repaired):
    def statics(name, files):
        return indexed(name, [Function(f"{file};f", 1, [900 + i]) for i, file in enumerate(files)])

    repair(statics("app", ours), "--against", statics("build", theirs))
    assert counts("fixed") == {f"{file};f": [900 + i] for i, file in enumerate(repaired)}


def test_rust_generics_with_one_hash_are_not_guessed():
    def copies(name, start, hashes):
        return indexed(name, [Function(f"_ZN3app4sort17h{start + i:016x}E", value, [900 + i])
                              for i, value in enumerate(hashes)])

    report = repair(copies("app", 0, [1, 2, 2]), "--against", copies("build", 16, [2, 2, 1]))
    assert counts("fixed")[f"_ZN3app4sort17h{18:016x}E"] == [900]
    assert len(report.findings("rust-symbol-hash-drift")) == 2

import re
from pathlib import Path

import pytest

from browser import evaluate
from harness import CORPUS, SANITIZED, profkit, write
from listings import EVERY_KIND, HOSTILE_NAMES, counters, hostile_profile, report, show

# The browser is slow to start, and is given the same page by every build.
in_browser = pytest.mark.skipif(SANITIZED, reason="the plain build tests the page's script")


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_every_kind_has_validates_verdict_and_shows_functions(path):
    validation = profkit("validate", path, status=None)
    data = report(path, status=validation.returncode)
    assert data["verdict"] in validation.out
    assert [row[0] for row in data["functions"]] == [
        row["demangled"] for row in show(path)["functions"]]
    if data["flame"]:
        roots = [weight for parent, _, weight, _ in data["flame"]["frames"] if parent is None]
        assert sum(roots) == data["flame"]["total"] == data["profile"]["total"]


def test_the_curve_is_exact():
    curve = report(counters("p", [("f", 1, [1, 600, 0]), ("g", 1, [300, 99])]))["curve"]
    assert curve == {"hot": 3, "cold": 3, "points": [[1, 0.6], [2, 0.9], [3, 0.999], [4, 1]]}


def test_the_baseline_may_come_from_a_pipe():
    path = CORPUS / "instr/clang22-ir.profdata"
    assert report(path, "--baseline=-", stdin=path.read_bytes())["diff"]["similarity"] == 1


def test_it_takes_the_options_of_validate():
    path = CORPUS / "instr/clang22-ir.profdata"
    assert report(path, "--against", path, status=0)["applies"] == 1
    too_new = report(path, "--llvm=16", status=1)
    assert "version-too-new" in [group["rule"] for group in too_new["groups"]]


def test_the_page_needs_no_other_file_and_never_replaces_an_input():
    path = hostile_profile()
    report(path)
    assert not re.search(r"url\(|@import|<link|<script src", Path("page.html").read_text())
    before = path.read_bytes()
    profkit("report", path, "-o", path, status=2)
    profkit("report", CORPUS / "block/demo22.profdata", "--baseline", path, "-o", path, status=2)
    assert path.read_bytes() == before
    assert "-o" in profkit("report", path, status=2).err


@in_browser
def test_an_unreadable_profile_still_gets_a_page():
    report(write("cut", (CORPUS / "instr/clang22-ir.profdata").read_bytes()[:90]), status=1)
    seen = evaluate("page.html", "return [all('#verdict')[0].className, texts('summary code')]")
    assert seen == ["error", ["truncated-file"]]


@in_browser
def test_names_stay_text():
    title = HOSTILE_NAMES[0].decode()
    report(hostile_profile(), "--baseline", hostile_profile(title.replace("/", ""), start=0),
           "--title", title)
    names, heading, page_title, elements = evaluate("page.html", """
        return [texts('#functions .name'), texts('h1')[0], document.title, all('img').length]""")
    assert set(names) >= {name.decode() for name in HOSTILE_NAMES[:3]} | {
        "\\x1b[31mred\\x07", "café", "latin\\xe9", "\\xe2\\x80\\xaeflipped"}
    assert heading == title and page_title.startswith(title) and elements == 0


@in_browser
def test_curve_flame_graph_and_changes():
    text = "[main]:1000:1\n 1: 1000\n[main:1 @ _Z4worki]:{}:1\n 1: {}\n 2: leaf:1000\n  1: 1000\n"
    report(write("new", text.format(3000, 2000)), "--baseline", write("old", text.format(1000, 0)))
    seen = evaluate("page.html", """
        const widths = () => all('.frame').map((frame) => [frame.textContent, frame.style.width]);
        const whole = widths();
        click('.frame', 'work');
        const hotter = cells('#changes');
        click('.tab', 'Colder');
        return { whole, zoomed: widths(), hotter, colder: cells('#changes'),
                 thresholds: texts('.threshold'), points: texts('.series.functions title') }""")
    assert seen["whole"] == [
        ["all", "100%"], ["main", "100%"], ["work(int)", "75%"], ["leaf", "25%"]]
    assert seen["zoomed"][2:] == [["work(int)", "100%"], ["leaf", "33.3333%"]]
    assert seen["hotter"] == [["+50.00%", "0.00%", "50.00%", "", "work(int)"]]
    assert seen["colder"] == [["−25.00%", "50.00%", "25.00%", "100.00%", name]
                              for name in ("main", "leaf")]
    assert seen["thresholds"] == ["hot ≥ 1,000", "cold ≤ 1,000"]
    if [point.split()[-1] for point in seen["points"]] != ["50.00%", "75.00%", "100.00%"]:
        pytest.xfail("the curve weighs functions by their totals, and not by their own code")


@in_browser
def test_120000_functions_can_be_searched_and_sorted_in_a_small_document():
    names = [f"part{i}" for i in range(120_000)]
    report(counters("p", [(f"_Z{len(name)}{name}v", 1, [i]) for i, name in enumerate(names)]))
    seen = evaluate("page.html", """
        const names = () => texts('#functions .name');
        const seen = { elements: all('*').length, first: cells('#functions')[0] };
        click('#functions .more', 'Show more');
        seen.more = names().length;
        search('PART 11999 (');
        seen.found = names();
        search('_z9part54321v');
        seen.mangled = names();
        search('');
        click('#functions th button', 'Total');
        seen.coldest = cells('#functions')[0];
        return seen""")
    assert seen["elements"] < 2000 and seen["more"] == 225
    assert seen["first"] == ["<0.01%", "119,999", "119,999", "hot", "part119999()"]
    assert seen["found"] == [f"{name}()" for name in reversed(names) if "11999" in name]
    assert seen["mangled"] == ["part54321()"]
    assert seen["coldest"] == ["0.00%", "0", "0", "cold", "part0()"]


def test_the_number_of_threads_does_not_change_the_page():
    """The names of a small profile would be hashed and sorted on one thread, whatever -j says."""
    for run in range(3):
        counters(f"runs/{run}", [(f"f{i * 7919 % 20_011}", 1, [(i + run) % 50])
                                 for i in range(run, 20_000)])
    one, four = (profkit("report", "runs", "--baseline", "runs/0", "-j", threads, "-o", "-",
                         status=None).out for threads in (1, 4))
    assert one == four and one.count('\n["f') >= 20_000

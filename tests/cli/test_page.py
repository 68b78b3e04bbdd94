"""The page of `report`, used from a file:// address in Chromium."""
import hashlib
import random
from pathlib import Path

import pytest

from browser import Browser
from harness import CORPUS, SANITIZED, profkit, write
from listings import HOSTILE_NAMES, counters, hostile_profile, report, show

pytestmark = pytest.mark.skipif(SANITIZED, reason="the plain build tests the page's script")

CALLS = "[main]:1000:1\n 1: 1000\n[main:1 @ _Z4worki]:{}:1\n 1: {}\n 2: leaf:1000\n  1: 1000\n"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


def calls_page():
    """It has a finding about a function, changes with a vanished function, and a flame graph."""
    report(write("new", CALLS.format(3000, 2000) + "[main:2 @ clone.llvm.7]:1000:1\n 1: 1000\n"),
           "--baseline", write("old", CALLS.format(1000, 0) + "[_Z4gonev]:500:3\n 7: 500\n"))


def names(browser, where="#functions"):
    return browser.texts(f"{where} td.name")


def opened(browser):
    return browser.texts("dialog[open] h2")


def frames(browser):
    return browser.value(
        "return all('.frame').map((box) => [box.ariaLabel, parseFloat(box.style.width)])")


def focused(browser):
    return browser.value("return document.activeElement.textContent")


def test_an_unreadable_profile_still_gets_a_page(browser):
    report(write("cut", (CORPUS / "instr/clang22-ir.profdata").read_bytes()[:90]), status=1)
    browser.open()
    assert browser.texts("#verdict.error") and browser.texts("summary code") == ["truncated-file"]
    report("cut", "--policy", "missing", status=1)
    browser.open()
    assert browser.texts("#verdict.error strong") == ["No report could be made"]


def test_names_stay_text_and_each_opens(browser):
    title = HOSTILE_NAMES[0].decode()
    report(hostile_profile(), "--baseline", hostile_profile("old", start=0), "--title", title)
    browser.open()
    assert set(names(browser)) >= {name.decode() for name in HOSTILE_NAMES[:3]} | {
        "\\x1b[31mred\\x07", "café", "latin\\xe9", "\\xe2\\x80\\xaeflipped"}
    assert browser.texts("h1") == [title]
    for name in title, "latin\\xe9", "@SUM(A1)", "+1":
        browser.click("#functions a", name)
        browser.reload()
        assert opened(browser) == [name] and names(browser, "dialog") == ["counter 0"]
        assert not browser.texts("img")
        browser.press("Escape")
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def test_a_function_opens_from_every_place_that_names_it(browser):
    calls_page()
    browser.open()
    browser.click("#functions a", "leaf")
    assert opened(browser) == ["leaf"]
    assert browser.cells("dialog [aria-label=Callers]") == [
        ["work(int)", "1,000", "samples", "inlined"]]
    assert browser.cells("dialog [aria-label=Counts]")[-2:] == [
        ["inlinee at 2: leaf", "33.33%", "1,000"], ["line 1", "33.33%", "1,000"]]
    assert "call at 1: work(int)" in names(browser, "dialog")
    assert "A count of 1,000 or more is hot" in browser.texts("dialog dl")[0]
    browser.click("dialog a", "work(int)")
    assert opened(browser) == ["work(int)"]
    browser.click("dialog button", "Close")

    browser.click(".tab", "Vanished")
    assert "had counts in the baseline" in browser.texts(".meaning")[0]
    assert browser.cells("#changes") == [["gone()", "20.00%", "−20.00%", "20.00%", "absent"]]
    browser.click("#changes a", "gone()")
    assert "no longer has" in browser.texts("dialog .absent")[0]
    assert browser.cells("dialog") == [["line 7", "100.00%", "500"]]
    browser.press("Escape")

    browser.open(view="#finding=name-not-canonical")
    browser.click("details[open] a", "clone")
    assert opened(browser) == ["clone.llvm.7"]
    assert browser.texts("dialog dt a")[0] == "name-not-canonical"
    browser.press("Escape")

    browser.click(".frame", "leaf")
    browser.click("#flame .zoomed a")
    assert opened(browser) == ["leaf"]


def test_counts_stay_exact(browser):
    report(counters("p", [("f", 1, [2**53 + 1])]))
    browser.open(view="#function=f")
    assert browser.cells("dialog")[0][2] == browser.cells("#functions")[0][2] == f"{2**53 + 1:,}"


def test_the_address_holds_the_view(browser):
    def view():
        return (opened(browser), browser.texts("details[open] summary code"), names(browser),
                browser.value("return all('input').map((box) => box.value)"), frames(browser),
                browser.texts(".frame.match"), browser.texts(".tab[aria-pressed=true] b"))

    calls_page()
    browser.open()
    views = [view()]
    for step, *arguments in [
            (browser.click, "details:not([open]) summary"), (browser.click, ".frame", "work"),
            (browser.type, "#flame input", "le", "af"), (browser.click, ".tab", "Colder"),
            (browser.type, "#functions input", "w", "or"), (browser.click, "#functions a")]:
        step(*arguments)
        views.append(view())
        assert views[-1] != views[-2]
    link = browser.view()
    browser.reload()
    assert view() == views[-1]
    for earlier in reversed(views[:-1]):
        browser.back()
        assert view() == earlier
    browser.open(view=link)
    assert view() == views[-1]
    browser.open(view="#function=nobody&zoom=99-99&change=x&finding=y&section=z")
    assert opened(browser) == ["nobody"] and frames(browser) == views[0][4]


def test_search_finds_inlinees_and_md5_names(browser):
    calls_page()
    browser.open(view="#search=LEA")
    assert names(browser) == ["leaf"]
    # MD5 pads a name of 56 bytes or more into a second block.
    real = ["f", "é" * 27 + "a", "b" * 56, "c" * 64, "d" * 300]
    write("p", "".join(f"{name}:9:1\n 1: 9\n" for name in real))
    profkit("convert", "p", "--md5", "-o", "md5.afdo")
    report("md5.afdo")
    browser.open()
    for name in real:
        browser.type("#functions input", name + " ")
        guid = int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")
        assert hex(guid) in names(browser) and (name == "f" or len(names(browser)) == 1)


def test_a_finding_has_its_whole_command_to_copy(browser):
    report(write("my p", "main.llvm.7:5000:1\n 1: 5000\n"), "--llvm=19")
    browser.open(view="#finding=name-not-canonical")
    assert names(browser, "details[open]")[0].startswith("main.llvm.7: ")
    browser.call("Browser.grantPermissions",
                 permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    browser.click("details[open] .command button")
    assert browser.value("return navigator.clipboard.readText()") == (
        "profkit validate 'my p' --llvm 19 --fix -o fixed.prof")


def test_the_flame_graph_by_keyboard_with_search_and_reset(browser):
    calls_page()
    browser.open()
    whole = frames(browser)
    assert whole == [["all, 100.00%", 100], ["main, 100.00%", 100], ["work(int), 60.00%", 60],
                     ["clone.llvm.7, 20.00%", 20], ["leaf, 20.00%", 20]]
    browser.type("#flame input", "l")
    assert browser.texts("#flame [role=status]") == ["2 frames, 40.00% (2,000 samples)"]
    browser.press("Tab", "ArrowDown", "ArrowDown", "ArrowRight")
    assert focused(browser) == "clone.llvm.7"
    browser.press("ArrowLeft", "Enter")
    assert [width for _, width in frames(browser)] == [100, 100, 100, 33.3333]
    browser.press("Enter")
    assert opened(browser) == ["work(int)"]
    browser.press("Escape")
    assert not opened(browser) and focused(browser) == "work(int)"
    browser.press("Escape")
    assert frames(browser) == whole
    browser.click(".frame", "leaf")
    browser.click("#flame button", "Reset")
    assert frames(browser) == whole


def test_frames_too_thin_to_draw_are_counted_found_and_reached(browser):
    thin = "".join(f" {line}: f{line}:1\n  1: 1\n" for line in range(2, 402))
    report(write("p", f"main:1000:1\n 1: big:600\n  1: 600\n{thin}"))
    browser.open(view="#frames=f399")
    assert frames(browser)[2:] == [["big, 60.00%", 60], ["400 thinner frames, 40.00%", 40]]
    reached = set()
    while browser.texts(".span.match:last-child"):
        browser.click(".span:last-child")
        reached |= {label for label, _ in frames(browser)}
    assert "f399, 0.10%" in reached


def test_every_column_sorts_and_numbers_have_units(browser):
    calls_page()
    browser.open(view="#change=hotter")
    assert browser.value("return all('th.number').filter((th) => !th.querySelector('small'))"
                         ".map((th) => th.textContent)") == []
    titles = browser.texts("#functions th span")
    assert titles == ["Function", "Share", "Own", "Inlined", "Total", "Entry", "Largest", "Heat"]
    for index, title in enumerate(titles):
        for _ in range(2):
            browser.click("#functions th button", title)
            cells = [row[index] for row in browser.cells("#functions") if row[index]]
            keys = [float(cell.strip("%").replace(",", "")) if cell[0].isdigit() else cell
                    for cell in cells]
            descending = browser.texts("#functions [aria-sort=descending] span") == [title]
            assert keys == sorted(keys, reverse=descending)


def test_a_table_by_keyboard(browser):
    report(counters("p", [(f"f{i}", 1, [1000 - i]) for i in range(200)]))
    browser.open()
    browser.type("#functions input")
    browser.press("Tab")
    for _ in range(50):
        browser.press("ArrowDown")
    browser.press("ArrowUp", "Enter")
    assert opened(browser) == ["f48"]


def test_the_curve_and_frequencies_per_call(browser):
    report(write("p", CALLS.format(3000, 2000)))
    browser.open()
    assert browser.texts(".threshold") == ["hot ≥ 1,000", "cold ≤ 1,000"]
    assert [point.split()[-1] for point in browser.texts(".series.functions title")] == [
        "50.00%", "75.00%", "100.00%"]
    report(write("new.csv", "f,0,1.0\nf,1,8.5\ng,0,1.0\n"), "--scale=relative",
           "--baseline", write("old.csv", "f,0,1.0\nf,1,2.5\ng,0,1.0\n"))
    browser.open()
    text = browser.texts("main")[0].lower()
    assert "smaller share" in text and "hot" not in text and "cold" not in text


def test_runs(browser):
    counters("runs/long", [("f", 1, [9000, 900])]), counters("runs/twin", [("f", 1, [80, 8])])
    counters("runs/<rare>", [("f", 1, [10, 0]), ("_Z4rarev", 1, [2])])
    report("runs")
    browser.open()
    assert [row[:6] for row in browser.cells("#runs [aria-label=Runs]")] == [
        ["runs/long", "99.00%", "9,900", "0", "0", "yes"],
        ["runs/twin", "0.88%", "88", "0", "0", "no"],
        ["runs/<rare>", "0.12%", "12", "1", "1", "yes"]]
    assert "keeps 2 of the 3 runs" in browser.texts("#runs p")[0]
    browser.click("#runs a")
    assert opened(browser) == ["rare()"]


def test_files(browser):
    path = CORPUS / "block/gcc12.gcda"
    report(path)
    [file] = show(path, "--by=file")["files"]
    browser.open()
    assert browser.cells("#files [aria-label=Files]") == [
        [file["file"], "100.00%", f"{file['total']:,}", "5", "1"]]
    browser.click("#files a")
    assert opened(browser) == ["never"] and file["file"] in browser.texts("dialog")[0]
    browser.open(view="#files=elsewhere")
    assert not browser.cells("#files")


# The lowest ratio of contrast of any text, by the formula of WCAG 2.
CONTRAST = """
const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
function luminance(colors) {
  for (const color of colors) { canvas.fillStyle = color; canvas.fillRect(0, 0, 1, 1); }
  const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
const ratios = all('body *:not(script, noscript, title)')
  .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()))
  .map((node) => {
    const bar = node.querySelector(':scope > .bar'), behind = [];
    for (let at = bar ?? node; at; at = at.parentElement) {
      behind.unshift(getComputedStyle(at).backgroundColor);
    }
    const style = getComputedStyle(node), back = luminance(behind);
    const front = luminance([node instanceof SVGElement ? style.fill : style.color]);
    return [Math.max(front / back, back / front), node.textContent];
  });
return ratios.sort((a, b) => a[0] - b[0])[0];
"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_meets_wcag_aa(browser, scheme):
    for make in calls_page, lambda: report(CORPUS / "instr/clang22-ir.profdata"):
        make()
        browser.open(view="#function=main&frames=leaf", scheme=scheme)
        ratio, text = browser.value(CONTRAST)
        assert ratio >= 4.5, text


def test_names_are_visible_on_a_phone(browser):
    calls_page()
    for view in "", "#function=leaf":
        browser.open(view=view, width=390)
        assert browser.value("return document.documentElement.scrollWidth") <= 390
        boxes = browser.value("return all('td.name').map((cell) => cell.getBoundingClientRect())"
                              ".filter((box) => box.width).map((box) => [box.left, box.right])")
        assert boxes and all(0 <= left < left + 280 < right <= 390 for left, right in boxes)
    browser.open(width=390)
    browser.click(".inside button", "100.00% main")
    assert browser.texts(".inside button")[0] == "60.00% work(int)"


def test_120000_functions_fit_and_any_is_within_reach(browser):
    chooser = random.Random(1)
    words = [f"{chooser.getrandbits(32):x}".rjust(9, "w") for _ in range(4000)]
    parts = [f"part{i}" for i in range(120_000)]
    stored = ["_ZN9{}9{}{}{}ERKNS_9{}EPNS_9{}E".format(
        *chooser.sample(words, 2), len(part), part, *chooser.sample(words, 2)) for part in parts]
    report(counters("p", [(name, 1, [i]) for i, name in enumerate(stored)]))
    assert Path("page.html").stat().st_size <= 8 << 20
    browser.open()
    assert browser.value("return all('*').length") < 2000
    assert browser.cells("#functions")[0][1:] == ["<0.01%", "119,999", "119,999", "hot"]
    assert "only the heaviest" in browser.texts("#functions > .hint")[0]

    seen = browser.value("""
        const table = all('#functions .table')[0];
        table.scrollIntoView();
        table.scrollTop = table.scrollHeight;
        await frame(), await frame();
        const { x, top, bottom } = table.getBoundingClientRect();
        return [top + 9, bottom - 9].map((y) => document.elementFromPoint(x + 30, y).textContent)
        """)
    assert seen[0] == "Function" and seen[1].endswith("::part0")

    browser.type("#functions input", "PART11999 ::")
    assert len(names(browser)) == 11
    browser.type("#functions input", stored[54321])
    browser.click("#functions a")
    browser.reload()
    assert opened(browser)[0].endswith("::part54321")
    assert browser.texts("dialog .command code") == ["profkit show p --function part54321"]

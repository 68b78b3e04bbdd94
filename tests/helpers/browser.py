"""Using a page in headless Chromium."""
import html
import json
import os
import re
from pathlib import Path

from harness import run, tool

# Errors in the page are collected from before its own script starts.
WATCH = "<script>const errors = []; onerror = (message) => errors.push(message);</script>"
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const cells = (selector) => all(`${selector} tbody tr`).map(
  (row) => [...row.cells].map((cell) => cell.textContent));
const click = (selector, text) =>
  all(selector).find((node) => node.textContent.startsWith(text)).click();
function search(text) {
  all("#functions input")[0].value = text;
  all("#functions input")[0].dispatchEvent(new Event("input"));
}
let value;
try { value = (() => { %s })(); } catch (error) { errors.push(error.stack); }
document.body.textContent = `RESULT ${JSON.stringify({ errors, value })} END`;
</script>"""


def chromium(page, *options):
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             f"--user-data-dir={Path('chromium').resolve()}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    return run(tool("chromium"), *flags, *options, Path(page).resolve().as_uri())


def evaluate(page, script):
    """What `script` returns when it runs at the end of the page."""
    text = Path(page).read_text().replace("<body>", "<body>" + WATCH, 1)
    Path("probed.html").write_text(text + PROBE % script)
    dom = chromium("probed.html", "--dump-dom").out
    result = json.loads(html.unescape(re.search(r"<body>RESULT (.*) END", dom, re.S)[1]))
    assert not result["errors"]
    return result["value"]

"""The examples in docs/, so that the tests run what the manual shows."""
import re

from harness import ROOT


def code_blocks(page, language, heading=None):
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert blocks, f"{page} has no {language} block"
    return blocks


def sessions(page):
    """Each command after '$ ' in the page's console blocks, and the output that is shown for it."""
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)",
                       "".join(code_blocks(page, "console")), re.M)
    return [(command.replace("\n> ", "\n").rstrip(), output) for command, output in steps]

"""show, diff and report on large profiles. llvm-profdata has nothing like them to compare with."""
import base64
import json
import re
import zlib

from compare import PROFKIT, Case
from workloads import indexed_files

FUNCTIONS = 120_000


def cases(work):
    old, new = (work / f"indexed-ir-{FUNCTIONS}x2/run00000{run}.profdata" for run in (0, 1))
    out = work / "listing.out"

    def case(name, arguments, check, inputs=(new,)):
        def checked():
            assert check(out.read_text()), f"{name} gave a wrong result"

        return Case(f"{name}, {FUNCTIONS:,} functions", [PROFKIT, *arguments, "-o", out],
                    prepare=lambda: indexed_files(work, FUNCTIONS, 2), check=checked,
                    size=lambda: sum(path.stat().st_size for path in inputs))

    def has_all(text):
        return f"{FUNCTIONS:,}" in text

    def is_whole_page(text):
        form, summary = re.search(r'"summary" type="application/(\w+)">([^<]*)', text).groups()
        if form == "zlib":
            summary = zlib.decompress(base64.b64decode(summary)).decode()
        return f'"functions":{FUNCTIONS},' in summary and len(text) <= 8 << 20

    yield case("`show`", ["show", new], has_all)
    yield case("`show --blocks`", ["show", new, "--blocks"], has_all)
    yield case("`show --function`", ["show", new, "--function", "Sema::Act.*Expr"],
               lambda text: "clang::Sema::Act" in text)
    yield case("`show --format json`", ["show", new, "--format=json"],
               lambda text: len(json.loads(text)["functions"]) == FUNCTIONS)
    yield case("`diff`", ["diff", old, new], has_all, (old, new))
    yield case("`report`", ["report", new], is_whole_page)
    yield case("`report --baseline`", ["report", new, "--baseline", old], is_whole_page,
               (old, new))

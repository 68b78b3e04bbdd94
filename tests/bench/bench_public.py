"""The largest real profiles of each format, where PROFKIT_SHARED names a collection of them."""
import csv
import os
from pathlib import Path

from compare import LLVM, PROFDATA, Case, same_bytes


def cases(work):
    if not os.environ.get("PROFKIT_SHARED"):
        return
    public = Path(os.environ["PROFKIT_SHARED"]) / "public"
    with open(public / "MANIFEST.tsv") as manifest:
        files = [public / row["file"] for row in csv.DictReader(manifest, delimiter="\t")
                 if "22" in row["read_by"]]
    ours, theirs = work / "ours.txt", work / "theirs.txt"
    for folder, kind in [("raw", []), ("indexed", []), ("sample", ["--sample"])]:
        path = max((f for f in files if f.parent.name == folder), key=lambda f: f.stat().st_size)
        label = f"`{path.name}` ({path.stat().st_size / 1e6:.1f} MB)"
        merge = ["merge", *kind, path]
        yield Case(f"{label} to binary", [PROFDATA, *merge, "-o", ours],
                   [[LLVM, *merge, "-o", theirs]])
        yield Case(f"{label} to text", [PROFDATA, *merge, "--text", "-o", ours],
                   [[LLVM, *merge, "--text", "-o", theirs]], check=lambda: same_bytes(ours, theirs))

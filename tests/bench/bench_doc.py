"""YAML and JSON, beside llvm-profdata's text form of the same profile."""
from compare import LLVM, PROFKIT, Case, execute, same_bytes
from workloads import indexed_files


def cases(work):
    source, back = work / "doc.profdata", work / "doc-back.profdata"
    yaml, json, text = work / "doc.yaml", work / "doc.json", work / "doc.proftext"

    def prepare():
        if not text.exists():
            made = indexed_files(work, 120_000, 1) / "run000000.profdata"
            for output in source, yaml, text:
                execute([PROFKIT, "convert", made, "-o", output])

    to_text = [LLVM, "merge", "--text", source, "-o", work / "theirs.out"]
    for name, output in ("YAML", yaml), ("JSON", json):
        yield Case(f"indexed to {name}, 120,000 functions (peer: to text)",
                   [PROFKIT, "convert", source, "-o", output], [to_text], prepare=prepare,
                   size=lambda output=output: output.stat().st_size)
    yield Case("YAML to indexed, 120,000 functions (peer: from text)",
               [PROFKIT, "convert", yaml, "-o", back],
               [[LLVM, "merge", text, "-o", work / "theirs.out"]], prepare=prepare,
               check=lambda: same_bytes(source, back), size=lambda: yaml.stat().st_size)

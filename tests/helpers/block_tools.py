"""Looking at block profiles."""
import json

from harness import BUILD, CORPUS, profkit, run

BLOCK = CORPUS / "block"
PGO_MAP = ["-fbasic-block-address-map", "-mllvm",
           "-pgo-analysis-map=func-entry-count,bb-freq,br-prob"]


def functions(path, *companion):
    """Every function as the library's accessors give it; see blocks/print_blocks.c."""
    output = run(BUILD / "tests/blocks/print_blocks", path, *companion).out
    return [json.loads(line) for line in output.splitlines()]


def by_name(path, *companion):
    return {function["name"]: function for function in functions(path, *companion)}


def entry_counts(path, *companion):
    return {function["name"]: function["entry_count"] for function in functions(path, *companion)}


def to_csv(*arguments, command="convert"):
    return profkit(command, *arguments, "--to", "csv", "-o", "-").out


def refusal(*arguments, command="convert", to="csv"):
    result = profkit(command, *arguments, "--to", to, "-o", "-", status=1)
    assert not result.stdout
    return result.err


def rows(text):
    """{function: {block id: value}}, in the order of the rows."""
    table = {}
    for line in text.splitlines():
        name, block, value = line.rsplit(",", 2)
        table.setdefault(name, {})[int(block)] = float(value)
    return table


def first_rows(text):
    return {name: next(iter(blocks.values())) for name, blocks in rows(text).items()}

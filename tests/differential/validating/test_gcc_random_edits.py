"""Random programs of static functions are edited and moved. Each function has a count of its own,
so a second training shows whether a repair gave it the right one."""
import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from gcc_trees import arcs_of, train_in
from harness import profkit, run, write

UNITS = ("first.c", "second.c")
HEADERS = ("shapes.h", "util.h")


@dataclass(frozen=True)
class Function:
    name: str
    calls: int
    body: str
    gap: int
    users: tuple


def draw_function(draw):
    return Function("f_" + "".join(draw.choices("abcdefgh", k=draw.randint(4, 9))),
                    draw.randrange(100, 100_000), draw.choice(["sink++;", "if (x & 1) sink++;"]),
                    draw.choice([0, 2, 5, 20, 60, 700]),
                    tuple(draw.sample(UNITS, draw.randint(1, 2))))


def edited(files, draw):
    files = {name: list(functions) for name, functions in files.items()}
    for _ in range(draw.randint(1, 3)):
        functions, new = files[draw.choice(list(files))], draw_function(draw)
        at = draw.randrange(len(functions))
        change = draw.choice(["replace", "add", "swap", "shift"])
        if change == "replace":
            functions[at] = replace(functions[at], name=new.name, calls=new.calls)
        elif change == "add":
            functions.insert(at, new)
        elif change == "swap":
            functions[at], functions[at - 1] = functions[at - 1], functions[at]
        else:
            functions[at] = replace(functions[at], gap=functions[at].gap + draw.randint(1, 50))
    return files


def train(folder, sources, files):
    root = Path(folder).resolve()
    (root / folder).mkdir(parents=True)
    for name, functions in files.items():
        text = "".join("\n" * each.gap + f"static inline void {each.name}(int x) {{{each.body}}}\n"
                       for each in functions)
        if name in UNITS:
            called = functions + [each for header in HEADERS for each in files[header]
                                  if name in each.users]
            text = ("extern volatile int sink;\n"
                    + "".join(f'#include "{header}"\n' for header in HEADERS) + text
                    + f"void {name[:-2]}(void) {{"
                    + "".join(f"for (int i = 0; i < {each.calls}; i++) {each.name}(i);"
                              for each in called) + "}\n")
        write(root / sources / name, text)
    write(root / "main.c", "volatile int sink; void first(void), second(void);\n"
                           "int main(void) { first(); second(); }\n")
    train_in(folder, "main.c", *(f"{sources}/{unit}" for unit in UNITS), program=f"{folder}/app")


def counts_of(tree):
    """Callers have more arcs and are skipped, since edits change them."""
    return {function: arcs for function, arcs in arcs_of(tree).items() if len(arcs) <= 2}


def repaired(program):
    profkit("validate", "old/tree", "--against", program, "--fix", "-o", f"{program}.tree",
            status=None)
    return counts_of(f"{program}.tree")


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_no_function_gets_the_counts_of_another(seed, is_edited):
    draw = random.Random(seed)
    files = {name: [draw_function(draw) for _ in range(draw.choice([1, 1, 2, 4]))]
             for name in HEADERS + UNITS}
    train("old", "src", files)
    train("new", draw.choice(["src", "lib", "elsewhere/src"]),
          edited(files, draw) if is_edited else files)
    run("strip", "new/new/app", "-o", "stripped")
    truth = counts_of("new/tree")
    for counts in repaired("new/new/app"), repaired("stripped"):
        assert counts
        assert counts.items() <= truth.items() if is_edited else counts == truth

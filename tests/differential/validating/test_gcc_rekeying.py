"""What a function and a file get when a GCC tree is repaired or rebased."""
import json
import random
import shutil
from pathlib import Path

import pytest

from gcc_trees import Build, arcs_of, files_of, swap_steps, train_in
from harness import CORPUS, profkit, run, write


def train(folder, steps, separator="\n", main_file=None):
    """Static functions of one shape. `steps` gives each name its period, and so its counts."""
    functions = separator.join(f"static void {name}(int x) {{ if (x % {period} == 0) sink++; }}"
                               for name, period in steps.items())
    write(f"{folder}/{folder}.c", f"""volatile int sink;
{functions}
void (*steps[])(int) = {{{", ".join(steps)}, 0}};
{f'#line 1 "{main_file}"' if main_file else ""}
int main(void) {{
    for (int i = 0; steps[i]; i++)
        for (int x = 0; x < 1000; x++)
            steps[i](x);
}}
""")
    train_in(folder, "-O2", f"{folder}.c")


def repair():
    """Gives what it says, and how many functions it carries."""
    said = profkit("validate", "old/tree", "--against", "new/app", "--fix", "-o", "fixed",
                   status=None).out
    return said, len(arcs_of("fixed"))


@pytest.mark.parametrize("old, new, separator", [
    (["m2"], ["m9"], " "),
    (["get_a", "get_b"], ["set_a", "set_b"], "\n"),
    ([f"get_{i}" for i in range(7)], [f"set_{i}" for i in range(7)], "\n")])
def test_a_similar_name_is_another_function(old, new, separator):
    for folder, names in (("old", old), ("new", new)):
        train(folder, dict(zip(["m1", "m3", *names], range(2, 20))), separator)
    assert repair()[1] == 3


def test_chance_pairs_none_of_many_new_functions():
    for seed in range(8):
        draw = random.Random(seed)
        for folder in ("old", "new"):
            shutil.rmtree(folder, ignore_errors=True)
            names = ["f_" + "".join(draw.choices("abcdefgh", k=draw.randint(4, 9)))
                     for _ in range(8)]
            train(folder, dict(zip(names, range(2, 10))))
        assert repair()[1] == 1


def test_two_names_of_one_length_alone_in_a_file_do_not_get_each_others_counts():
    train("old", {"left": 2, "down": 5}, main_file="main.c")
    train("new", {"down": 5, "left": 2}, main_file="main.c")
    assert repair()[1] == 1


MOVES = ["src", "lib", "s", "some/longer/path"]


@pytest.mark.parametrize("sources", MOVES)
def test_a_new_function_that_is_alone_in_its_header_gets_no_counts(sources):
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", sources, "out", edit=lambda _, text: text.replace("clamp", "limit"))
    build.instrument(generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    profkit("validate", "trained", "--against", build.program, "--fix", "-o", "fixed", status=None)
    assert len(arcs_of("fresh").keys() - arcs_of("fixed").keys()) == 2


@pytest.mark.parametrize("sources", MOVES)
@pytest.mark.parametrize("header_shift, source_shift", [(40, 0), (0, 7), (3, 100)])
def test_a_function_that_is_alone_in_its_header_keeps_its_counts(sources, header_shift,
                                                                 source_shift):
    def edit(name, text):
        return "\n" * (header_shift if name == "shared.h" else source_shift) + text

    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", sources, "out", edit=edit)
    build.instrument(generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    profkit("validate", "trained", "--against", build.program, "--fix", "-o", "fixed")
    assert files_of("fixed") == files_of("fresh")


@pytest.mark.parametrize("sources", MOVES)
@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_stripped_program_gets_no_counts_of_another_function(sources, is_swapped):
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "new", sources, "out", edit=swap_steps if is_swapped else None)
    build.instrument(generate=f"-fprofile-generate={Path.cwd()}/fresh").train()
    run("strip", build.program)
    profkit("validate", "trained", "--against", build.program, "--fix", "-o", "fixed", status=None)
    assert len(arcs_of("fresh").keys() - arcs_of("fixed").keys()) == (2 if is_swapped else 0)


def test_a_new_function_beside_an_old_one_gets_no_counts_where_no_move_is_known():
    train("old", {"stays": 2, "goes": 5}, main_file="old/main.c")
    train("new", {"stays": 2, "arrives": 5}, main_file="new/main.c")
    assert repair()[1] == 1


@pytest.mark.parametrize("old", ["old69683", "old200393"])
def test_checksums_of_two_files_that_agree_by_chance_pair_nothing(old):
    """Under these paths, the record of `three` with the name `one` seems to lie near `main`."""
    for folder, path in (("old", old), ("new", "new")):
        write(f"{folder}/{folder}.c", f"""volatile int sink;
#line 1 "{path}/first.h"
__attribute__((noinline)) static void one(void) {{ sink++; }}
#line 1 "{path}/second.h"
__attribute__((noinline)) static void three(void) {{ sink++; }}
#line 1 "{path}/main.c"
int main(void) {{ one(); three(); three(); three(); }}
""")
        train_in(folder, "-O1", f"{folder}.c")
    repair()
    assert arcs_of("fixed") == arcs_of("new/tree")


def test_a_unity_build_that_moves_keeps_every_function():
    files = range(40)
    for folder in ("old", "new"):
        write(f"{folder}/{folder}.c", "volatile int sink;\n" + "".join(
            f"""#line 1 "{folder}/{i * 7919:x}/part.c"
static void step{i}(int x) {{ if (x % {i + 2} == 0) sink++; }}
void run{i}(void) {{ for (int x = 0; x < 1000; x++) step{i}(x); }}
""" for i in files) + "int main(void) {" + "".join(f"run{i}();" for i in files) + "}")
        train_in(folder, f"{folder}.c")
    repair()
    assert arcs_of("fixed") == arcs_of("new/tree")


def test_a_third_function_tells_two_names_of_one_length_apart():
    train("old", {"left": 2, "down": 5})
    train("new", {"down": 5, "left": 2})
    assert "by control flow" not in repair()[0]
    assert arcs_of("fixed") == arcs_of("new/tree")


def test_a_directory_with_a_number_sign_counts_once():
    Build(12, "old").instrument().train(into="trained")
    build = Build(12, "job#7").instrument()
    profkit("validate", "trained", "--against", build.program, "--fix", "-o", "fixed")
    assert len(files_of("fixed")) > len(files_of("trained"))
    assert not build.use("fixed")[0]
    totals = [json.loads(profkit("show", tree, "--format=json").out)["profile"]["total"]
              for tree in ("trained", "fixed")]
    assert totals[0] == totals[1]


@pytest.mark.parametrize("graphs", [CORPUS / "graph/old.ll", CORPUS / "graph/v1-old.graph"])
def test_graphs_of_llvm_are_no_build_of_gcc(graphs):
    Build(12, "old").instrument("-ftest-coverage").train(into="trained")
    for arguments in (["rebase", "--from", graphs, "--onto", "old", "-o", "carried"],
                      ["rebase", "--from", "old", "--onto", graphs, "-o", "carried"],
                      ["validate", "--against", graphs]):
        said = profkit(*arguments, "trained", status=1).err
        assert "LLVM's graphs" in said and "directory of the objects" in said


def test_each_file_for_gcc_8_gets_the_summary_of_the_whole_program():
    def summaries(tree):
        document = json.loads(profkit("convert", tree, "--to", "json", "-o", "-").out)
        return {(summary["sum-all"], json.dumps(summary["histogram"]))
                for unit in document["gcov"]["objects"] for summary in unit["summaries"]}

    build = Build(8, "new").instrument("-ftest-coverage").train(into="fresh")
    Build(12, "old").instrument("-ftest-coverage").train(into="trained")
    profkit("rebase", "trained", "--from", "old/obj", "--onto", "new/obj", "-o", "carried")
    assert len(summaries("carried")) == 1 and summaries("carried") == summaries("fresh")
    assert not build.use("carried")[0]

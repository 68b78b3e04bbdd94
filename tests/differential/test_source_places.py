"""Files and lines in `show`, from the programs, graphs and notes of real compilers."""
import json
import os

import pytest

from harness import profkit, run, tool, write
from listings import columns, show
from programs import FRONT_END, IR, clang

SOURCES = {
    "src/main.c": """\
int left(int), right(int), unused(int);
int main(int argc, char **argv) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += left(i);
    if (argc > 5)
        sum += unused(sum) + right(sum);
    return sum == 0;
}
""",
    "src/a/util.c": """\
volatile int sink;
__attribute__((noinline)) static int helper(int n) {
    if (n % 10 == 0)
        sink = n;
    return n;
}
int left(int n) { return helper(n) + 1; }
int unused(int n) { return n - 1; }
""",
    "src/b/util.c": """\
__attribute__((noinline)) static int helper(int n) { return n * 3; }
int right(int n) { return helper(n); }
"""}


@pytest.fixture(autouse=True)
def sources(scratch_directory):
    for path, text in SOURCES.items():
        write(path, text)


def train(release, *flags):
    clang(release, *flags, *SOURCES, "-o", "app")
    run("./app", env={"LLVM_PROFILE_FILE": "app.profraw"})


def check_rollup(*arguments, idle="src/b/util.c"):
    listing = show(*arguments, "--by=file")
    assert sorted(columns(listing["files"], "file", "functions", "never_ran")) == [
        ("src/a/util.c", 3, 1), (idle, 2, 2), ("src/main.c", 1, 0)]
    assert sum(row["total"] for row in listing["files"]) == listing["profile"]["total"]
    assert [(row["file"], row["line"], row["name"].replace(":", ";").split(";")[-1])
            for row in listing["never_ran"]] == [
        ("src/a/util.c", 8, "unused"), (idle, 1, "helper"), (idle, 2, "right")]
    assert columns(show(*arguments, "--by=directory")["directories"], "directory",
                   "never_ran")[-1] == ("src/b", 2)
    assert idle in profkit("show", *arguments, "--by=file").out.split("Files that")[1]


def lines_with(count, *arguments):
    return {(row["file"], row["line"]) for row in show(*arguments, "--blocks")["blocks"]
            if row["count"] == count}


@pytest.mark.parametrize("release, debug", [(14, "-gdwarf-4"), (22, "-g")])
def test_debug_information(release, debug):
    train(release, *IR, debug)
    check_rollup("app.profraw", "--binary=app")
    assert "left at src/a/util.c:7" in profkit("show", "app.profraw", "--binary=app", "-f",
                                               "left").out


@pytest.mark.parametrize("release", [14, 22, 23])
def test_a_coverage_mapping(release):
    train(release, *FRONT_END)
    # The linker keeps the mapping of only one util.c:helper, and the other must not get its file.
    assert (None, 0) in columns(show("app.profraw", "--binary=app", "--by=file")["files"], "file",
                                "total")
    os.rename("src/b/util.c", "src/b/other.c")
    clang(release, *FRONT_END, "src/main.c", "src/a/util.c", "src/b/other.c", "-o", "app")
    run("./app", env={"LLVM_PROFILE_FILE": "app.profraw"})
    profkit("convert", "app.profraw", "--sparse", "-o", "sparse.profdata")
    for profile in "app.profraw", "sparse.profdata":
        check_rollup(profile, "--binary=app", idle="src/b/other.c")
    assert lines_with(10, "app.profraw", "--binary=app") == {("src/a/util.c", 4)}
    assert lines_with(100, "app.profraw", "--binary=app") == {
        ("src/main.c", 4), ("src/a/util.c", 2), ("src/a/util.c", 7)}


def test_a_counter_in_a_macro_is_where_the_macro_is_used():
    write("m.c", "#define TWICE(x) for (int i = 0; i < 2; i++) x++\n"
          "int main(void) {\n    int n = -2;\n    TWICE(n);\n    return n;\n}\n")
    clang(22, *FRONT_END, "m.c", "-o", "m")
    run("./m", env={"LLVM_PROFILE_FILE": "m.profraw"})
    assert lines_with(2, "m.profraw", "--binary=m") == {("m.c", 4)}


def test_units_that_were_compiled_in_their_own_directories():
    for path in SOURCES:
        clang(22, *IR, "-g", "-funique-internal-linkage-names", "-c", os.path.basename(path),
              cwd=os.path.dirname(path))
    clang(22, *IR, *[path[:-1] + "o" for path in SOURCES], "-o", "app")
    run("./app", env={"LLVM_PROFILE_FILE": "app.profraw"})
    # Both helpers are now util.c;helper, so their file is not known.
    assert set(columns(show("app.profraw", "--binary=app", "--by=file")["files"], "file")) == {
        (None,), ("a/util.c",), ("main.c",), ("b/util.c",)}


def test_graphs_give_lines_and_callers():
    train(22, *IR, "-g")
    write("compile_commands.json", json.dumps([
        {"directory": os.getcwd(), "file": path,
         "arguments": [tool("clang-22"), *IR, "-g", "-c", path]} for path in SOURCES], default=str))
    profkit("graph", "-p", ".", "-o", "app.graph")
    profkit("convert", "app.profraw", "--sparse", "-o", "sparse.profdata")
    for profile in "app.profraw", "sparse.profdata":
        check_rollup(profile, "--graph=app.graph")
    assert lines_with(10, "app.profraw", "--graph=app.graph") == {("src/a/util.c", 4)}
    match, = show("app.profraw", "--graph=app.graph", "-f", "^left")["matches"]
    assert columns(match["callers"], "name", "count") == [("main", 100)]


@pytest.mark.parametrize("flags", [IR, FRONT_END], ids=["graphs", "mapping"])
def test_runs_keep_the_blocks_that_have_no_counter(flags):
    """Run 2 alone takes a `then`, and run 3 alone an `else`. Only one of those has a counter."""
    write("pick.c", "volatile int a, b;\n"
          "int main(int argc, char **argv) {\n"
          "    for (int i = 0; i < 100000; i++) a = 1;\n"
          "    for (int i = 0; i < 9; i++) if (argc * 10 + i == 35) a = 1; else b = 1;\n"
          "    for (int i = 0; i < 9; i++) if (argc * 10 + i != 45) a = 1; else b = 1;\n}\n")
    clang(22, *flags, "pick.c", "-o", "pick")
    for count in range(4):
        run("./pick", *["x"] * count, env={"LLVM_PROFILE_FILE": f"runs/{count}.profraw"})
    write("compile_commands.json", json.dumps([
        {"directory": os.getcwd(), "file": "pick.c",
         "arguments": [tool("clang-22"), *IR, "-c", "pick.c"]}], default=str))
    profkit("graph", "-p", ".", "-o", "app.graph")
    plain, exact = (json.loads(profkit("runs", "runs", *more, "--format=json").stdout) for more in (
        [], ["--graph=app.graph" if flags == IR else "--binary=pick"]))
    assert exact["compared"] == ("blocks" if flags == IR else "regions")
    assert sorted(exact["smallest_set"]["runs"]) == ["runs/2.profraw", "runs/3.profraw"]
    assert columns(plain["runs"], "twin_similarity") == columns(exact["runs"], "twin_similarity")
    assert flags == IR or plain["smallest_set"]["runs"] == ["runs/2.profraw"]


def test_samples():
    clang(22, "-g", *SOURCES, "-o", "app")
    write("samples", "main:700:1\n 3: 100\n 3.1: left:600\n  0: 600\n")
    profkit("convert", "samples", "--md5", "--to=sample-ext", "-o", "md5.afdo")
    for profile in "samples", "md5.afdo":
        listing = show(profile, "--binary=app", "--by=file")
        assert columns(listing["files"], "file", "total") == [
            ("src/a/util.c", 600), ("src/main.c", 100), ("src/b/util.c", 0)]
        assert columns(show(profile, "--binary=app", "-f", "main")["functions"][0]["items"],
                       "file", "line") == [
            ("src/main.c", 5), ("src/main.c", 5), ("src/a/util.c", 7)]
    # Two static functions have this name, so nothing says whose samples these are.
    write("namesake", "helper:9:1\n 1: 9\nmain:1:1\n 1: 1\n")
    listing = show("namesake", "--binary=app", "--by=file")
    assert columns(listing["files"], "file", "total")[0] == (None, 9)
    assert "helper" not in [row["name"] for row in listing["never_ran"]]


def test_gcno_files():
    for index, path in enumerate(SOURCES):
        os.makedirs("build", exist_ok=True)
        run(tool("gcc-12"), "--coverage", "-c", path, "-o", f"build/{index}.o")
    run(tool("gcc-12"), "--coverage", *[f"build/{index}.o" for index in range(3)], "-o", "app")
    run("./app")
    os.mkdir("data")
    for index in range(3):
        os.rename(f"build/{index}.gcda", f"data/{index}.gcda")
    check_rollup("data", "--gcno=build")
    assert lines_with(10, "data", "--gcno=build") == {("src/a/util.c", 4)}
    assert "--gcno" in profkit("show", "data", "--by=file", status=1).err
    run("./app", *"abcdef", env={"GCOV_PREFIX": "more", "GCOV_PREFIX_STRIP": "99"})
    listing = json.loads(profkit("runs", "data", "more", "--gcno=build", "--format=json").stdout)
    assert sorted(row["name"] for row in listing["only"] if row["whole"]) == [
        "helper", "right", "unused"]


def test_what_is_missing_is_named():
    train(22, *IR)
    assert "--binary" in profkit("show", "app.profraw", "--by=file", status=1).err
    assert "-g" in profkit("show", "app.profraw", "--by=file", "--binary=app", status=1).err
    profkit("show", "app.profraw", "--by=file", "--blocks", status=2)

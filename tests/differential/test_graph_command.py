"""`profkit graph -p` on the commands that build systems really write."""
import json
import os
from pathlib import Path

import pytest

from graph_builds import PRINT_IR, database
from harness import profkit, run, tool, write
from terminal import on_terminal

SOURCE = "volatile int sink; void f(int x) { for (; x; x--) if (x & MASK) sink++; }\n"


def graph(folder=".", *options, **checks):
    return profkit("graph", "-p", folder, "-o", "-", *options, **checks)


def files():
    return {path: path.read_bytes() for path in Path(".").rglob("*") if path.is_file()}


@pytest.fixture
def plain():
    """The command without frills, and its graph file."""
    write("a.c", SOURCE)
    command = [tool("clang-22"), "-O2", "-DMASK=3"]
    database(".", [*command, "-c", "a.c"])
    return command, graph().stdout


@pytest.mark.parametrize("flags", [
    "-o a.o -MD -MF a.d -MT a.o -MJ a.json -save-temps -ftime-trace -fstack-usage",
    "-oa.o -Wp,-MD,a.d --serialize-diagnostics a.dia -fsave-optimization-record -Werror -Wall",
    "-fprofile-use=missing.profdata -fcs-profile-generate -mllvm -ir-dump-directory=here",
    "-fprofile-instr-generate -fcoverage-mapping --coverage", "-flto=thin -fprofile-generate=dir",
    "-fprofile-sample-use=missing.afdo -fpseudo-probe-for-profiling", "@flags.rsp --"])
def test_flags_are_replaced_and_nothing_is_written(plain, flags):
    command, expected = plain
    write("flags.rsp", "-MD -MF 'a b.d' @inner.rsp\r\n")
    write("inner.rsp", "-fprofile-use=missing.profdata -o a.o")
    database(".", ["ccache", *command, "-c", *flags.split(), "a.c"])
    before = files()
    assert graph().stdout == expected
    assert files() == before


def test_a_command_is_split_without_a_shell(plain):
    command, expected = plain
    write("build dir/compile_commands.json", "\ufeff" + json.dumps([{
        "directory": "..", "file": "a.c", "output": "a.o",
        "command": f'{command[0]} -O2 "-DMASK=1 + 2" '
                   """-DA=\\"$(touch\\ ran)\\" '-DB=`x`;' -c a.c"""}],
        indent="\t").replace("\n", "\r\n"))
    assert graph("build dir").stdout == expected
    assert not Path("ran").exists()


def test_it_equals_a_dump_that_was_made_by_hand(plain):
    command, expected = plain
    dump = run(*command, "-fprofile-generate", "-mllvm", PRINT_IR, "-c", "a.c").stderr
    assert profkit("graph", write("a.ll", dump), "-o", "-").stdout == expected


def test_a_failed_command_is_named_with_its_output(plain):
    command, _ = plain
    write("bad.c", '#error broken \x1b[31m\n')
    database(".", [*command, "-c", "a.c"], [*command, "-c", "bad.c"])
    error = profkit("graph", "-p", ".", "-o", "app.graph", status=1).err
    assert "bad.c:1:2: error: broken" in error and "\x1b" not in error
    assert f"bad.c: the command '{' '.join(command)} bad.c" in error
    assert not Path("app.graph").exists()
    database(".", [tool("gcc"), "-c", "a.c"])
    assert "must be clang" in graph(status=1).err
    database(".", [command[0], "--driver-mode=cl", "/c", "a.c"])
    assert "options of cl.exe" in graph(status=1).err
    database(".", ["no-such-compiler", "a.c"])
    assert "no-such-compiler" in graph(status=1).err
    write("compile_commands.json", '[{"directory": "gone", "file": "a.c", "command": "true"}]')
    assert "gone" in graph(status=1).err
    write("compile_commands.json", '[{"directory": ".",\n"file": "a.c"}]')
    assert "neither 'arguments' nor 'command'" in graph(status=1).err
    assert "runs the commands" in profkit("graph", "--help").out


def test_compilers_run_side_by_side_with_progress_and_in_a_fixed_order(plain):
    command, _ = plain
    # The first compiler waits for the second, so one at a time would never finish.
    write("meet", '#!/bin/sh\ncase "$*" in *0.c*) cat gate; sleep 0.4 ;; *1.c*) : >gate ;; esac\n'
          'exec "$@"\n').chmod(0o755)
    os.mkfifo("gate")
    names = [write(f"{n}.c", SOURCE.replace("f(", f"f{n}(")).name for n in range(4)]
    database(".", *[["./meet", *command, "-c", name] for name in names])
    shown = on_terminal("graph", "-p", ".", "-j", "2", "-o", "app.graph")
    assert "compiling: 4 of 4 files (100%)" in shown and "4 functions in app.graph" in shown
    database(".", *[[*command, "-c", name] for name in names])
    assert graph(".", "-j", "1").stdout == Path("app.graph").read_bytes()


def test_a_cmake_project_with_a_precompiled_header_and_assembly():
    write("src/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(app C ASM)\n"
          "add_executable(app main.c empty.c none.s)\n"
          "target_precompile_headers(app PRIVATE all.h)\n")
    write("src/all.h", "#define MASK 3\n")
    write("src/main.c", SOURCE + "int main(void) { f(9); }\n")
    write("src/empty.c", "int data;\n")
    write("src/none.s", '.section .note.GNU-stack,"",@progbits\n')
    run(tool("cmake"), "-S", "src", "-B", "build", f"-DCMAKE_C_COMPILER={tool('clang-22')}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_C_FLAGS=-O2 -g -fprofile-generate")
    run("cmake", "--build", "build")
    before = files()
    content = graph("build").stdout
    assert files() == before
    run("build/app", env={"LLVM_PROFILE_FILE": "app.profraw"})
    write("app.graph", content)
    report = profkit("rebase", "app.profraw", "--from", "app.graph", "--onto", "app.graph", "-o",
                     "same.profdata", "--format", "json").out
    assert json.loads(report)["exact"]["share"] == 1

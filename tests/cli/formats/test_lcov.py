"""Writing tracefiles, from the files in the corpus."""
import shutil
from pathlib import Path

import pytest

from harness import CORPUS, profkit, write
from tracefiles import line_counts, parse

FILES = CORPUS / "coverage"
RUN, OBJECT = FILES / "clang22.profraw", FILES / "clang22.o"


def export(*options, **run_options):
    return profkit("convert", RUN, "--binary", OBJECT, "--to", "lcov", *options, **run_options)


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("form", ["raw", "indexed", "text", "yaml"])
def test_any_form_of_the_profile(release, form):
    profkit("convert", FILES / f"clang{release}.profraw", "--to", form, "-o", "profile")
    result = profkit("convert", "profile", "--binary", FILES / f"clang{release}.o", "--to", "lcov")
    assert result.out == (FILES / f"clang{release}.info").read_text() and not result.err


@pytest.mark.parametrize("name", ["cov.info", "cov.lcov"])
def test_the_extension_selects_the_format(name):
    assert "--binary" in profkit("merge", RUN, "-o", name, status=1).err
    assert not Path(name).exists()
    profkit("merge", RUN, "--binary", OBJECT, "-o", name)
    assert Path(name).read_text() == (FILES / "clang22.info").read_text()


def test_a_directory_of_binaries():
    Path("build/sub").mkdir(parents=True)
    shutil.copy(OBJECT, "build/sub")
    write("build/notes.txt", "not a binary\n")
    assert profkit("convert", RUN, "--binary", "build", "--to", "lcov").out == export().out


def test_weights_multiply_the_counts():
    tripled = profkit("merge", "-w", f"3,{RUN}", "--binary", OBJECT, "--to", "lcov").out
    once = line_counts(export().out, "first.cpp")
    assert line_counts(tripled, "first.cpp") == {line: 3 * count for line, count in once.items()}


@pytest.mark.parametrize("options, paths", [
    (["--path-equivalence=/src,/new/app/"], ["/new/app/first.cpp", "/new/app/shared.h"]),
    (["--path-equivalence=/src/,."], ["first.cpp", "shared.h"]),
    (["--path-equivalence=/sr,/x"], ["/src/first.cpp", "/src/shared.h"]),
    (["--compilation-dir=.", "--path-equivalence=.,../up"], ["../up/first.cpp", "../up/shared.h"]),
    (["--include-filename-regex=cpp$"], ["/src/first.cpp"]),
    (["--path-equivalence=/src,/new", "--ignore-filename-regex=^/new/f"], ["/new/shared.h"])])
def test_paths(options, paths):
    assert list(parse(export(*options).out)) == paths


def test_what_cannot_give_a_true_tracefile_is_refused():
    def refusal(profile, binary, *options, status=1):
        return profkit("merge", profile, "--binary", binary, *options, "-o", "cov.info",
                       status=status).err

    assert "no coverage mapping" in refusal(RUN, CORPUS / "elf/x86_64.o")
    assert "notes.txt" in refusal(RUN, write("notes.txt", "text\n"))
    assert "IR-level" in refusal(CORPUS / "instr/clang22-ir.profraw", OBJECT)
    assert "none of" in refusal(write("other.proftext", "f\n1\n1\n5\n"), OBJECT)
    assert "never ran" in refusal(RUN, OBJECT, "--function=main", status=2)
    assert "OLD,NEW" in refusal(RUN, OBJECT, "--path-equivalence=/src", status=2)
    assert "line break" in refusal(RUN, OBJECT, "--compilation-dir=/a\nSF:b")
    refusal(shutil.copy(RUN, "run.profraw"), OBJECT, "--consume", status=2)
    assert not Path("cov.info").exists() and Path("run.profraw").exists()


def test_the_output_never_replaces_a_binary():
    shutil.copy(OBJECT, "second.o")
    export("--binary", "second.o", "-o", "second.o", status=2)
    assert Path("second.o").read_bytes() == OBJECT.read_bytes()

"""Programs that were written for release 0.1 still compile, and those that were built still run."""
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, CORPUS, ROOT, SANITIZED, run, tool, write

pytestmark = pytest.mark.skipif(SANITIZED, reason="a plain program cannot load a sanitized library")

RELEASED = ROOT / "tests/released"
DECLARATIONS = (RELEASED / "profkit-0.1.h").read_text()
CURRENT = f"-I{ROOT}/include"


@pytest.fixture
def released():
    Path("old/profkit").mkdir(parents=True)
    shutil.copy(RELEASED / "profkit-0.1.h", "old/profkit/profkit.h")
    return "-Iold"


def compile_c(source, headers, *options, **how):
    return run(tool("cc"), "-std=c11", "-Wall", "-Werror", headers, write("program.c", source),
               *options, **how)


def output_of(source, headers, *arguments):
    compile_c(source, headers, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lprofkit", "-o", "program")
    return run("./program", *arguments).out


def test_the_released_example(released):
    example = (RELEASED / "example-0.1.c.txt").read_text()
    for headers in (released, CURRENT):
        out = output_of(example, headers, "sum.profdata", CORPUS / "instr/clang22-ir.profraw")
        assert "fit for PGO" in out and "hottest: collatz" in out


def test_every_function_keeps_its_type():
    prototypes = re.findall(r"^(?!typedef)\w[^;{}=]*\bpk_\w+\([^;{}]*\);", DECLARATIONS, re.M)
    names = [re.search(r"(\w+)\(", prototype)[1] for prototype in prototypes]
    assert len(names) > 60
    uses = "".join(f"(void){name};" for name in names)
    compile_c("#include <profkit/profkit.h>\nvoid use(void) {" + uses + "}\n"
              + "\n".join(prototypes), CURRENT, "-fsyntax-only")


def test_every_field_and_constant_keeps_its_value(released):
    figures = []
    for name, body in re.findall(r"^struct (\w+) \{(.*?)^\};", DECLARATIONS, re.M | re.S):
        body = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", body)
        figures += [f"offsetof(struct {name}, {field})"
                    for field in re.findall(r"(\w+)(?:\[\w+\])?[,;]", body)]
    for body in re.findall(r"enum \w* ?\{(.*?)\}", DECLARATIONS, re.S):
        figures += [name for name in re.findall(r"(?:^|,)\s*(PK_\w+)", body)
                    if name != "PK_ALL_KINDS"]
    assert len(figures) > 400
    source = ("#include <profkit/profkit.h>\n#include <stdio.h>\nint main(void) {"
              + "".join(f'printf("{it} %lld\\n", (long long){it});\n' for it in figures) + "}")
    assert output_of(source, CURRENT).splitlines() == output_of(source, released).splitlines()


def test_the_version_macros_are_those_of_the_library():
    source = """#include <profkit/profkit.h>
        #include <stdio.h>
        #if PK_VERSION_NUMBER >= 100
        int main(void) {
            printf("%d.%d.%d %s", PK_VERSION_MAJOR, PK_VERSION_MINOR, PK_VERSION_PATCH,
                   pk_version());
        }
        #endif"""
    macros, library = output_of(source, CURRENT).split()
    assert macros == library


def test_an_ignored_error_is_a_warning():
    source = "#include <profkit/profkit.h>\nvoid f(pk_profile *p) { pk_convert(p, NULL); }"
    assert "unused-result" in compile_c(source, CURRENT, "-c", status=1).err

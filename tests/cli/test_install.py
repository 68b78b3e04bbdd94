"""profkit as other people get it: installed, packaged, or fetched by their build."""
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, CORPUS, ROOT, SANITIZED, profkit, run, tool, write
from manual import code_blocks

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")

RAWS = [CORPUS / f"instr/clang22-{name}.profraw" for name in ("ir", "ir-long")]
PROJECT = "cmake_minimum_required(VERSION 3.18)\nproject(example C)\n"
FIND_PACKAGE, FETCH_CONTENT = code_blocks("library.md", "cmake")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it is installed, so that no absolute path in it can work."""
    directory = tmp_path_factory.mktemp("installed")
    run(tool("cmake"), "--install", BUILD, "--prefix", directory / "first")
    return (directory / "first").rename(directory / "moved")


@pytest.fixture
def example():
    return write("example.c", code_blocks("library.md", "c")[0])


def check_main_job(program):
    run(program, "merge", *RAWS, "-o", "merged.profdata")
    assert "fit for PGO" in run(program, "validate", "merged.profdata").out
    assert "collatz" in run(program, "show", "merged.profdata").out
    run(program, "report", "merged.profdata", "-o", "report.html")


def check_example(program, **options):
    lines = run(program, "example.profdata", *RAWS, **options).out.splitlines()
    assert "fit for PGO" in lines[0] and lines[1].startswith("hottest: collatz")
    assert Path("example.profdata").read_bytes() == profkit("merge", *RAWS, "-o", "-").stdout
    assert "missing" in run(program, "out", "missing", status=1, **options).err


def build_project(text, *options):
    write("CMakeLists.txt", PROJECT + text)
    run(tool("cmake"), "-S.", "-Bout", *options)
    run(tool("cmake"), "--build", "out", "--parallel", "2", "--target", "example")


def test_installed_programs(prefix):
    check_main_job(prefix / "bin/profkit")
    assert not (prefix / "bin/llvm-profdata").exists()
    for link in ("bin/profkit-profdata", "libexec/profkit/llvm-profdata"):
        run(prefix / link, "merge", "-sparse", *RAWS, "-output=linked.profdata")
        assert "LLVM version" in run(prefix / link, "--version").out


@pytest.mark.parametrize("compiler, static", [("cc", False), ("c++", False), ("cc", True)])
def test_pkg_config(prefix, example, compiler, static):
    libraries = next(prefix.glob("lib*/**/pkgconfig")).parent
    flags = run(tool("pkg-config"), "--cflags", "--libs", *["--static"] * static, "profkit",
                env={"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}).out.split()
    run(tool(compiler), "-Wall", "-Wextra", "-Wpedantic", "-Werror", *["-static"] * static, example,
        *flags, "-o", "example")
    check_example("./example", env={} if static else {"LD_LIBRARY_PATH": str(libraries)})


@pytest.mark.parametrize("target", ["profkit::profkit", "profkit::static"])
def test_find_package(prefix, example, target):
    build_project(FIND_PACKAGE.replace("profkit::profkit", target), f"-DCMAKE_PREFIX_PATH={prefix}")
    check_example("out/example")


def test_each_header_stands_alone_in_cxx(prefix):
    sources = [write(f"{header.stem}.cpp", f"#include <profkit/{header.name}>\n")
               for header in (prefix / "include/profkit").iterdir()]
    run(tool("c++"), "-std=c++11", "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only",
        f"-I{prefix}/include", *sources)


def symbols(*arguments):
    listing = run(tool("nm"), "--format=posix", *arguments).out
    return set(re.findall(r"^([\w.]+)\S* \w", listing, re.M))


def test_the_example_that_builds_a_profile(prefix):
    source = write("edit.c", code_blocks("library.md", "c")[1])
    library = next(prefix.glob("lib*/**/libprofkit.so"))
    run(tool("cc"), source, "-I", prefix / "include", library, f"-Wl,-rpath,{library.parent}",
        "-o", "edit")
    lines = [line for line in run("./edit").out.split("\n") if line and line[0] != "#"]
    assert lines == [":ir", "parse_file", "2", "1", "1500"]


def test_the_library_exports_its_headers_and_neither_prints_nor_exits(prefix):
    shared, static = (next(prefix.glob(f"lib*/**/libprofkit.{end}")) for end in ("so", "a"))
    headers = "".join(path.read_text() for path in (prefix / "include/profkit").iterdir())
    declared = set(re.findall(r"^PK_API [^(]*?(\w+)\(", headers, re.M))
    node = "PROFKIT_" + ".".join(re.findall(r"#define PK_VERSION_M[AI].OR (\d+)", headers))
    assert symbols("-D", "--defined-only", shared) == declared | {node}
    assert f"pk_read_file@@{node}" in run("nm", "-D", shared).out
    assert all(name.startswith("pk_") for name in symbols("-g", "--defined-only", static))
    needed = symbols("-u", static)
    assert "malloc" in needed
    assert not needed & {"exit", "abort", "__assert_fail", "stdout", "stderr", "printf",
                         "__printf_chk", "puts", "putchar", "perror"}
    # Only a forked child that cannot start its compiler ends itself.
    assert re.findall(r":(\S+): +U _exit$", run("nm", "-uA", static).out, re.M) == ["process.c.o"]


@pytest.mark.parametrize("program", ["profkit", "profkit-profdata"])
def test_the_man_page_has_every_option(prefix, program):
    page = run(tool("groff"), "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=200n",
               prefix / f"share/man/man1/{program}.1")
    assert page.err == ""
    for command in re.findall(r"^  (\w+) ", run(prefix / "bin" / program, "--help").out, re.M):
        section = re.search(rf"^   {program} {command}\b.*?(?=^ {{0,3}}\S)", page.out, re.M | re.S)
        whole = run(prefix / "bin" / program, command,
                    "--help-all" if program == "profkit" else "-h")
        for option in re.findall(r"^  (-[\w-]+)", whole.out, re.M):
            assert option in section[0]


@pytest.mark.parametrize("line, expected", [
    ("profkit rep", ["report"]), ("profkit diff --min", ["--min-similarity"]),
    ("profkit show --format ", ["text", "json", "csv"]), ("profkit show --format = j", ["json"]),
    ("profkit convert --to sample-e", ["sample-ext"]), ("profkit explain undert", ["undertrained"]),
    ("profkit convert --to bb", []), ("profkit convert --from bb", ["bb-addr-map"]),
    ("profkit show a", []), ("profkit-profdata merge --failure-mode a", ["any", "all"])])
def test_bash_completion(prefix, line, expected):
    words = line.split(" ")
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              'read -ra spec < <(complete -p "$1"); "${spec[-2]}"; echo "${COMPREPLY[@]}"')
    completion = prefix / "share/bash-completion/completions" / words[0]
    assert run(tool("bash"), "-c", script, "bash", completion, *words).out.split() == expected


def test_zsh_completion(prefix):
    write(".zshrc", f"fpath=({prefix}/share/zsh/site-functions $fpath)\n"
                    "autoload compinit; compinit -u -D\n"
                    "profkit() print -r -- $@ >> typed\nprofkit-profdata() profkit $@\n")
    lines = ["profkit rep\t", "profkit show --forma\tj\t", "profkit explain undert\t",
             "profkit-profdata merge --failure-m\tw\t", "exit"]
    run(tool("zsh"), "-fc", 'zmodload zsh/zpty; zpty shell zsh -di; '
        'for line; zpty -w shell $line; zpty -r shell >/dev/null; true', "zsh", *lines,
        env={"ZDOTDIR": str(Path.cwd()), "TERM": "xterm"}, timeout=60)
    assert Path("typed").read_text().splitlines() == [
        "report", "show --format=json", "explain undertrained", "merge --failure-mode=warn"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("packages")
    tool("dpkg-shlibdeps")
    run(tool("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", directory)
    return directory


def test_packages(packages, example):
    headers, library, program = sorted(packages.glob("*.deb"))
    [tarball] = packages.glob("profkit-*.tar.gz")
    assert "libzstd1" in run("dpkg-deb", "--field", library, "Depends").out
    assert library.name.split("_")[0] in run("dpkg-deb", "--field", headers, "Depends").out
    run("dpkg-deb", "--extract", program, "deb")
    run("tar", "-xf", tarball)
    for root in (Path("deb/usr"), Path(tarball.name.removesuffix(".tar.gz"))):
        check_main_job(root / "bin/profkit")
        run(root / "libexec/profkit/llvm-profdata", "--version")
        assert "Yann Collet" in (root / "share/doc/profkit/NOTICES").read_text()
    assert not Path("deb/usr/include").exists()
    for package in (library, headers):
        run("dpkg-deb", "--extract", package, "deb")
    build_project(FIND_PACKAGE, f"-DCMAKE_PREFIX_PATH={Path('deb/usr').resolve()}")
    check_example("out/example")


def test_lintian_finds_no_error_but_embedded_libraries(packages):
    run(tool("lintian", optional=True), "--fail-on=error", "--suppress-tags=embedded-library",
        *packages.glob("*.deb"))


def test_the_static_executable():
    tool("dpkg-query")
    run(tool("cmake"), "--build", BUILD, "--target", "profkit_standalone_package")
    tarball = max(BUILD.glob("profkit-*-static.tar.gz"), key=lambda path: path.stat().st_mtime)
    run("tar", "-xf", tarball, "--strip-components=1")
    assert not re.search("INTERP|DYNAMIC", run(tool("readelf"), "-lW", "profkit").out)
    check_main_job("./profkit")
    run("./profkit", "validate", CORPUS / "companions/plain.profraw",
        "--against", CORPUS / "companions/plain.o")
    refusal = run("./profkit", "merge", CORPUS / "heap/small.memprofraw", "-o", "heap.profdata",
                  "--binary", CORPUS / "heap/small.debug", status=1)
    assert "the static executable cannot load libdw" in refusal.err
    notices = Path("NOTICES").read_text()
    for owed in ("glibc", "elfutils", "libyaml", "libzstd", "GNU LESSER GENERAL PUBLIC LICENSE"):
        assert owed in notices


def test_fetch_content(example):
    def leave_out(directory, names):
        return [name for name in names if Path(directory) == ROOT
                and (name.startswith((".", "build")) or name == "corpus")]

    repository = shutil.copytree(ROOT, Path("repository").resolve(), ignore=leave_out)
    git = [tool("git"), "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-mSources"]):
        run(*git, *step)
    build_project(FETCH_CONTENT + "add_dependencies(example profkit::cli)\n",
                  f"-DPROFKIT_URL={repository.as_uri()}")
    check_example("out/example")
    check_main_job("out/_deps/profkit-build/profkit")
    run("cmake", "--install", "out", "--prefix", "prefix")
    assert not Path("prefix").exists()

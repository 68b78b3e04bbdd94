"""Running profkit and the real tools that it is compared with.

PROFKIT_BUILD          the build directory under test
PROFKIT_SHARED         reference material with public profiles; without it those tests skip
PROFKIT_REQUIRE_TOOLS  if set, a missing Debian tool is a failure and not a skip
"""
import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpus"
BUILD = Path(os.environ.get("PROFKIT_BUILD", ROOT / "build")).resolve()
PROFKIT = BUILD / "profkit"
PROFDATA = BUILD / "profkit-profdata"
SHARED = Path(os.environ["PROFKIT_SHARED"]).resolve() if os.environ.get("PROFKIT_SHARED") else None
SANITIZED = "PROFKIT_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()

# A sanitizer's report must not pass for exit status 1.
# GCC 12's leak check can crash on the thread-local data of a library from dlopen.
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99:intercept_tls_get_addr=0")
for variable in ("UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ.setdefault(variable, "exitcode=99")


def run(*command, status=0, stdin=b"", env=None, timeout=300, **options):
    """Runs a command and checks its status (None: any, short of a crash).

    The result has `stdout` and `stderr` as bytes, and `out` and `err` as text.
    """
    result = subprocess.run(
        [word if isinstance(word, bytes) else str(word) for word in command],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env={**os.environ, **(env or {})}, capture_output=True, timeout=timeout, **options)
    result.out = result.stdout.decode(errors="surrogateescape")
    result.err = result.stderr.decode(errors="surrogateescape")
    expected = 0 <= result.returncode < 99 if status is None else result.returncode == status
    assert expected, f"{result.args} gave status {result.returncode}\n{result.err[-4000:]}"
    return result


def profkit(*arguments, **options):
    return run(PROFKIT, *arguments, **options)


def profdata(*arguments, **options):
    """Our program, under llvm-profdata's command line."""
    return run(PROFDATA, *arguments, **options)


def tool(name, optional=False):
    """The path of an outside program. Debian packages no LLVM 17, 18 or 23, so those skip."""
    path = shutil.which(name)
    if path:
        return path
    # conda-forge has clang 23 without these two.
    if name in ("llvm-cov-23", "llvm-profdata-23") and shutil.which("clang-23"):
        return tool(name.replace("23", "22"))
    optional = optional or name.endswith(("-17", "-18", "-23"))
    if os.environ.get("PROFKIT_REQUIRE_TOOLS") and not optional:
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def as_raw_10(path):
    profkit("convert", path, "--to=raw", "--format-version=10", "-o", f"{Path(path).name}.10")
    return f"{Path(path).name}.10"


def llvm_profdata(*arguments, release=22, **options):
    if release == 23 and not shutil.which("llvm-profdata-23"):
        arguments = [as_raw_10(word) if str(word).endswith(".profraw") else word
                     for word in arguments]
    return run(tool(f"llvm-profdata-{release}"), *arguments, **options)


def shared(path):
    if not SHARED:
        pytest.skip("PROFKIT_SHARED is not set")
    return SHARED / path


def public_files(*folders):
    """Parameters (path, releases that read it) for the public profiles in these folders."""
    if not SHARED:
        return [pytest.param(None, None, marks=pytest.mark.skip("PROFKIT_SHARED is not set"))]
    with open(SHARED / "public/MANIFEST.tsv") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    return [
        pytest.param(SHARED / "public" / row["file"],
                     [int(n) for n in row["read_by"].split("/") if n.isdigit()], id=row["file"])
        for row in rows if row["file"].split("/")[0] in folders]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path

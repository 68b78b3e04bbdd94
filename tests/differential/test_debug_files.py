"""Programs that are found by their build id, in directories and on a server of the test's own."""
import ctypes.util
import functools
import http.server
import shutil
import threading
from pathlib import Path

import pytest
from harness import CORPUS, llvm_profdata, profdata, profkit, write

BUILD_ID = "0123456789abcdef"
KINDS = {"debug-info": "dwarf", "binary": "sections"}


@pytest.fixture(autouse=True)
def no_other_server(monkeypatch, tmp_path):
    for name in ("DEBUGINFOD_URLS", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "cache"))


@pytest.fixture
def requests(no_other_server, monkeypatch, tmp_path):
    """Serves the folder `served` on loopback, and gives the paths that were asked for."""
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


def files(kind):
    stem = CORPUS / "companions" / KINDS[kind]
    return stem.with_suffix(".profraw"), stem.with_suffix(".so")


def store(program):
    write(f"debug/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}.debug", program.read_bytes())


@pytest.mark.parametrize("kind", KINDS)
def test_directories(kind):
    raw, program = files(kind)
    arguments = ["merge", raw, raw, "--debug-file-directory=none", "--debug-file-directory=debug",
                 f"--correlate={kind}", "--text"]
    assert f"Missing build ID: {BUILD_ID}" in profdata(*arguments, status=1).err
    store(program)
    expected = llvm_profdata(*arguments).out
    assert "main\n" in expected and profdata(*arguments).out == expected
    assert profkit("merge", raw, raw, "--debug-file-directory=debug", "--to=text").out == expected
    assert "main" in profkit("show", raw, "--debug-file-directory=debug").out
    assert "2 functions" in profkit("validate", raw, "--debug-file-directory=debug").out


@pytest.mark.parametrize("options", [
    "--debuginfod", "--debug-file-directory=.", "--correlate=binary",
    "--correlate=binary --debug-file-directory=. --binary-file=a"])
def test_options_that_do_not_go_together(options):
    arguments = ["merge", files("binary")[0], *options.split(), "-o", "out"]
    assert profdata(*arguments, status=1).err.startswith("error: Expected ")


@pytest.mark.parametrize("kind", KINDS)
def test_a_server_is_asked_only_on_request_and_once(kind, requests):
    raw, program = files(kind)
    write(f"served/buildid/{BUILD_ID}/debuginfo", program.read_bytes())
    profkit("merge", raw, "-o", "out", status=1)
    profkit("merge", raw, "--debug-file-directory=debug", "-o", "out", status=1)
    store(program)
    profkit("merge", raw, "--debug-file-directory=debug", "--debuginfod", "-o", "out")
    assert not requests
    shutil.rmtree("debug")
    expected = profdata("merge", raw, f"--binary-file={program}", "--text").out
    assert profdata("merge", raw, "--debuginfod", f"--correlate={kind}", "--text").out == expected
    assert profkit("merge", raw, "--debuginfod", "--to=text").out == expected
    assert requests == [f"/buildid/{BUILD_ID}/debuginfo"]


def test_a_server_without_the_file(requests):
    refused = profkit("merge", files("binary")[0], "--debuginfod", "-o", "out", status=1)
    assert "no debuginfod server has it" in refused.err and requests and not Path("out").exists()


def test_a_raw_heap_profile():
    raw, program = CORPUS / "heap/small.memprofraw", CORPUS / "heap/small.debug"
    store(program)
    found = profkit("convert", raw, "--debug-file-directory=debug", "--to=memprof-yaml").out
    assert "AllocSites" in found
    assert found == profkit("convert", raw, "--binary", program, "--to=memprof-yaml").out

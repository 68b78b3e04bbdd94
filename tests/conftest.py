import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent / "helpers"))


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Every test runs in an empty directory of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PROFKIT_LLVM", raising=False)
    monkeypatch.delenv("LLVM_PROFILE_FILE", raising=False)

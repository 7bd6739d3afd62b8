"""Tests the package in the build folder, under whichever interpreter runs pytest."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE_FOLDER = Path(os.environ.get("RFFBENCH_BUILD", ROOT / "build")).resolve() / "python"
sys.path.insert(0, str(PACKAGE_FOLDER))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE_FOLDER))


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(600, 4))


@pytest.fixture
def python():
    """Runs code as `__main__` of a new interpreter, with no file behind it, and returns what it printed."""
    def run(code, **environment):
        done = subprocess.run([sys.executable, "-"], input=code, capture_output=True, text=True, timeout=120,
                              env={**os.environ, **environment})
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()
    return run

"""The lint's check of the layers."""

import subprocess
import sys

import pytest
from conftest import ROOT


@pytest.mark.parametrize("source, header, include, allowed", [
    ("harness/sweep/a.c", "harness/measure/b.h", "measure/b.h", True),
    ("harness/sweep/a.c", "datasets/datasets.h", "datasets/datasets.h", True),
    ("harness/measure/a.c", "harness/sweep/b.h", "sweep/b.h", False),
    ("harness/measure/a.c", "harness/sweep/b.h", "../sweep/b.h", False),
    ("harness/sweep/a.c", "datasets/read/b.h", "datasets/read/b.h", False),
    ("common/a.c", "datasets/datasets.h", "datasets/datasets.h", False),
    ("variants/methods/a.c", "variants/steps/b.h", "steps/b.h", False),
])
def test_only_earlier_layers_may_be_included(tmp_path, source, header, include, allowed):
    for name, text in ((source, f'#include "{include}"\n'), (header, "")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = subprocess.run([sys.executable, ROOT / "tools/build/check_layers.py", tmp_path], capture_output=True)
    assert done.stderr.decode() == ("" if allowed else f"{source}: may not include {include}\n")
    assert done.returncode == (not allowed)

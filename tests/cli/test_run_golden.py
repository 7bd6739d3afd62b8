"""Every metric's values against a recorded run, so that a change in either direction is noticed."""

import pandas as pd
import pytest
import yaml
from conftest import ROOT

GOLDEN = ROOT / "results" / "golden"
CLOCKS = ["fit_seconds", "transform_ns_per_row", "ridge_seconds"]
OLDEST_CPU = {"RFFBENCH_ISA": "portable", "OPENBLAS_CORETYPE": "Prescott"}


@pytest.mark.parametrize("env", [{}, OLDEST_CPU], ids=["this", "oldest"])
@pytest.mark.parametrize("name", ["variants", "metrics"])
def test_any_cpu_gives_the_recorded_values(bench, name, env):
    bench.call("run", GOLDEN / f"{name}.yaml", "-o", "now", env=env)
    tables = sorted(path.name for path in (GOLDEN / name).glob("*.csv"))
    assert sorted(path.name for path in (bench.folder / "now").glob("*.csv")) == tables
    for table in tables:
        then, now = (pd.read_csv(folder / table) for folder in (GOLDEN / name, bench.folder / "now"))
        for clock in then.columns.intersection(CLOCKS):
            then[clock], now[clock] = then[clock] > 0, now[clock] > 0
        pd.testing.assert_frame_equal(now, then, check_dtype=False, rtol=1e-6, atol=1e-10)


def test_the_recorded_run_has_every_metric(bench):
    lines = bench.call("list", "metrics").stdout.splitlines()
    listed = {line.split()[0] for line in lines if line.startswith("  ") and line[2] != " "}
    assert set(yaml.safe_load((GOLDEN / "metrics.yaml").read_text())["metrics"]) == listed
    assert pd.read_csv(GOLDEN / "metrics/results.csv").loc[:, "kernel_mse":].notna().any().all()

"""`learned` lowers the test error, sees no rows that judge it, and is not ranked by its kernel error."""

import numpy as np
import pytest
from conftest import read_rows

FRIEDMAN = {"name": "friedman", "generator": "friedman1", "n": 700, "d": 10}
QUICK = {"name": "learned", "steps": 100}


def errors(bench, out="out", **config):
    rows = bench.run({"variants": [QUICK], "D": 24, "seeds": 1, "metrics": "ridge_test_error", **config}, out=out)
    return np.array([float(row["ridge_test_error"]) for row in rows])


def table(bench, x, y):
    np.save(bench.folder / "table.npy", np.column_stack([x, y]))
    return [{"name": "table", "path": "table.npy", "target": "last", "scaling": "none", "task": "regression"}]


def test_it_beats_four_times_the_random_features_whatever_sigma_and_precision(bench):
    own = errors(bench, datasets=[FRIEDMAN], precision=["float64", "float32"],
                 kernels={"name": "gaussian", "sigma": [1e-4, 4, 1e4]})
    rival = errors(bench, "rival", datasets=[FRIEDMAN], variants="rff-paired", D=96,
                   kernels={"name": "gaussian", "sigma": [2, 4, 8, 16]})
    assert own.max() < 0.8 * rival.min()


def test_noise_is_not_learned(bench):
    rng = np.random.default_rng(0)
    data = table(bench, rng.normal(size=(600, 8)), rng.normal(size=600))
    constant = errors(bench, "constant", datasets=data, variants="rff-paired", ridge={"lambda": 1e6})
    assert errors(bench, datasets=data, seeds=3).max() < 1.03 * constant[0]


@pytest.mark.parametrize("rows, x_scale, y_scale", [(8, 1, 1), (20, 1, 1), (200, 1e-30, 1e100), (200, 1, 0)])
def test_few_rows_and_odd_units_give_finite_errors(bench, rows, x_scale, y_scale):
    x = np.random.default_rng(0).normal(size=(rows, 1))
    found = errors(bench, datasets=table(bench, x * x_scale, y_scale * np.sin(3 * x)), D=[1, 24])
    assert np.isfinite(found).all() and (rows < 200 or found[1] <= 1e-2 * y_scale)


def test_validation_and_test_targets_do_not_move_the_frequencies(bench):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 3))
    y = np.sin(2 * x[:, 0]) + 0.1 * rng.normal(size=300)

    def export(targets):
        bench.config({"datasets": table(bench, x, targets), "variants": [QUICK], "D": 8, "seeds": 1})
        bench.call("export", "sweep.yaml", "--row", 1, "-o", "arrays")
        return {path.stem: np.load(path) for path in (bench.folder / "arrays").glob("*.npy")}

    first = export(y)
    seen = np.isin(y, first["y_train"][first["is_validation"] == 0])
    assert np.array_equal(export(np.where(seen, y, -y))["frequencies"], first["frequencies"])
    assert not np.allclose(export(np.where(seen, y * y, y))["frequencies"], first["frequencies"])


def test_its_kernel_error_is_measured_but_not_compared(bench):
    rows = bench.run({"datasets": [{**FRIEDMAN, "n": 300}], "variants": ["rff-paired", "learned"], "D": 16, "seeds": 5})
    assert all(float(row["kernel_mse"]) > 0 for row in rows)
    bench.call("report", "out")
    summary = read_rows(bench.folder / "out/summary.csv")
    metrics = {name: {row["metric"] for row in summary if row["variant"] == name} for name in ("rff-paired", "learned")}
    assert metrics["rff-paired"] - metrics["learned"] == {"kernel_mse", "uniform_error"}
    said = bench.call("compare", "out", "--variants", "rff-paired,learned").stdout
    assert "ridge_test_error" in said and "kernel_mse" not in said

"""A signed map's estimate is the sum of s z(x) z(y), in every metric that compares kernels."""

import shlex

import numpy as np
import pytest
from conftest import read_rows
from scipy.spatial.distance import cdist

MIXTURE = {"name": "mixture", "generator": "mixture", "n": 330, "test_fraction": 0}
METRICS = ["kernel_mse", "uniform_error", "frobenius_error", "spectral_error", "mmd", "spectral_delta"]


def sampler(bench, table):
    np.savetxt(bench.folder / "table.csv", table, delimiter=",")
    return ["--sampler", "mine=sh -c " + shlex.quote(f'cp {bench.folder}/table.csv "$4"') + " sh"]


def random_table(count, dim):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.normal(size=(count, dim)), rng.normal(1, 2, count) / count])


@pytest.mark.parametrize("precision, tolerance", [("float64", 1e-9), ("float32", 1e-4)])
def test_negative_weights_count_in_every_kernel_metric(bench, precision, tolerance):
    table = random_table(150, 2)
    mine = sampler(bench, table)
    config = {"datasets": [MIXTURE], "kernels": {"name": "gaussian", "sigma": 2}, "variants": "mine", "D": 300,
              "seeds": 1, "metrics": METRICS, "precision": precision}
    [row] = bench.run(config, *mine)
    bench.call("export", "sweep.yaml", "--row", 1, "-o", "arrays", *mine)
    arrays = {path.stem: np.load(path) for path in (bench.folder / "arrays").glob("*.npy")}
    assert np.array_equal(arrays["signs"], np.repeat(np.sign(table[:, 2]), 2))

    def kernels(x):
        waves = np.exp(1j * x @ table[:, :2].T / 2)
        return (waves * table[:, 2] @ waves.conj().T).real, np.exp(-cdist(x, x, "sqeuclidean") / 8)

    estimate, exact = kernels(arrays["x_eval"])
    np.testing.assert_allclose(arrays["z_eval"] * arrays["signs"] @ arrays["z_eval"].T, estimate, atol=tolerance)
    gap, labels = estimate - exact, arrays["y_train"]
    contrast = (labels == 0) / np.sum(labels == 0) - (labels == 1) / np.sum(labels == 1)
    wanted = {"kernel_mse": np.mean(gap**2), "uniform_error": np.abs(gap).max(),
              "frobenius_error": np.linalg.norm(gap) / np.linalg.norm(exact),
              "spectral_error": np.linalg.norm(gap, 2) / np.linalg.norm(exact, 2),
              "mmd_approx": contrast @ kernels(arrays["x_train"])[0] @ contrast}
    assert {column: float(row[column]) for column in wanted} == pytest.approx(wanted, rel=max(tolerance, 1e-6))

    assert (row["status"], row["delta1"], row["delta2"], row["effective_dimension"]) == ("ok", "", "", "")
    assert "spectral_delta" in row["reason"] and "semidefinite" in row["reason"]
    again = bench.call("run", "sweep.yaml", "-o", "out", *mine).stdout
    assert "1 reused" in again and "semidefinite" in again
    assert read_rows(bench.folder / "out/results.csv") == [row]


def test_the_side_tables_are_signed(bench):
    table = random_table(4, 1) * [1, -1]
    line = {"name": "line", "generator": "grid", "n": 5, "d": 1, "low": 0, "high": 2}
    bench.run({"datasets": [line], "kernels": {"name": "gaussian", "sigma": 1}, "variants": "mine", "D": 8, "seeds": 1,
               "metrics": ["kernel_mse", "profile"]}, *sampler(bench, table))
    found = [(float(pair["x"]) - float(pair["y"]), float(pair["approximate"]))
             for pair in read_rows(bench.folder / "out/gram.csv")]
    found += [(float(probe["distance"]), float(probe["exact"]) + float(probe["bias"]))
              for probe in read_rows(bench.folder / "out/profile.csv")]
    assert len(found) == 30
    for distance, estimate in found:
        assert estimate == pytest.approx(table[:, 1] @ np.cos(table[:, 0] * distance))

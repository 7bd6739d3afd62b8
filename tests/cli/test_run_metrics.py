"""Each metric against a plain computation from the arrays that `export` writes."""

import numpy as np
import pytest
from conftest import read_rows
from samples import EIGHT, UNIT_SIGMA, column, table
from scipy.linalg import eigh
from scipy.spatial.distance import cdist


def exported(bench, row_number):
    folder = bench.folder / f"row{row_number}"
    bench.call("export", "sweep.yaml", "--row", row_number, "-o", folder)
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def cells(bench, config):
    """Each row of results.csv with its arrays."""
    rows = bench.run({"seeds": 1, **config})
    assert rows and all(row["status"] == "ok" for row in rows)
    return [(row, exported(bench, number)) for number, row in enumerate(rows, 1)]


def gaussian(row, x, y):
    return np.exp(-cdist(x, y, "sqeuclidean") / (2 * float(row["sigma"]) ** 2))


def values(row, *columns):
    return [float(row[column]) for column in columns]


@pytest.mark.parametrize("points, options, lam", [
    (40, {}, 1e-3),
    (200, {"spectral_lambda": 1e-5, "ridge": {"lambda": 0.5}}, 1e-5),
    (150, {"ridge": {"lambda": 0.02}}, 0.02),
])
def test_spectral_metrics(bench, points, options, lam):
    config = {"datasets": "digits", "variants": ["rff-paired", "nystrom"], "D": [31, 256], "eval_points": points,
              "metrics": ["frobenius_error", "spectral_error", "spectral_delta"], **options}
    for row, arrays in cells(bench, config):
        exact, approximate = gaussian(row, arrays["x_eval"], arrays["x_eval"]), arrays["z_eval"] @ arrays["z_eval"].T
        penalty = points * lam * np.eye(points)
        ratios = eigh(approximate + penalty, exact + penalty, eigvals_only=True)
        expected = [np.linalg.norm(approximate - exact, 2) / np.linalg.norm(exact, 2), 1 - ratios[0], ratios[-1] - 1,
                    np.trace(np.linalg.solve(approximate + penalty, approximate))]
        found = values(row, "spectral_error", "delta1", "delta2", "effective_dimension")
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-8)
        frobenius = np.linalg.norm(approximate - exact) / np.linalg.norm(exact)
        assert float(row["frobenius_error"]) == pytest.approx(frobenius, rel=1e-9)


def test_a_lambda_too_small_to_factor_fails_the_cell(bench):
    rows = bench.run({"datasets": [{"generator": "grid", "n": 100}], "variants": "rff-paired", "D": 50, "seeds": 1,
                      "metrics": "spectral_delta", "spectral_lambda": 1e-30}, status=1)
    assert (rows[0]["status"], rows[0]["delta1"]) == ("failed", "")
    assert "spectral_lambda" in rows[0]["reason"]


SINGULAR = {"datasets": [{"generator": "wiggly", "n": 100}], "variants": "rff-paired", "D": [20, 50], "seeds": 3,
            "spectral_lambda": 1e-30, "ridge": {"lambda": 1e-30}}


def test_each_metric_stands_or_fails_alone(bench):
    sound = ["kernel_mse", "theory", "spectral_error"]
    alone = bench.run({**SINGULAR, "metrics": sound}, out="alone")
    rows = bench.run({**SINGULAR, "metrics": [*sound, "ridge_test_error", "spectral_delta", "timing"]}, status=1)
    for row, expected in zip(rows, alone, strict=True):
        assert (row["status"], row["delta1"], row["ridge_test_error"], row["ridge_lambda"]) == ("failed", "", "", "")
        assert row["reason"].startswith("spectral_delta: ") and "ridge_test_error: no lambda" in row["reason"]
        assert all(row[column] == expected[column] != "" for column in ("kernel_mse", "theory_mse", "spectral_error"))
        assert float(row["fit_seconds"]) > 0


def test_report_and_compare_use_the_valid_values_of_a_failed_row(bench):
    bench.run({**SINGULAR, "metrics": "kernel_mse"}, out="alone")
    bench.run({**SINGULAR, "metrics": ["kernel_mse", "spectral_delta"]}, status=1)
    for out in "alone", "out":
        bench.call("report", out)
    assert read_rows(bench.folder / "out/summary.csv") == read_rows(bench.folder / "alone/summary.csv") != []
    bench.call("compare", "out", "out")
    bench.run({**SINGULAR, "metrics": "spectral_delta"}, out="less", status=1)
    assert "newly failed" in bench.call("compare", "out", "less", status=1).stdout


def test_risk(bench):
    config = {"datasets": [{"generator": "wiggly", "n": 60}], "kernels": {"name": "gaussian", "sigma": 0.05},
              "variants": ["rff-offset"], "D": [20, 60, 150], "metrics": "risk", "spectral_lambda": 1e-4}
    for row, arrays in cells(bench, config):
        x, gram = arrays["x_train"][:, 0], arrays["z_train"] @ arrays["z_train"].T
        truth = np.sin(6 * x) + np.sin(60 * np.exp(x))
        smoother = np.linalg.solve(gram + 60e-4 * np.eye(60), gram)
        expected = np.mean((truth - smoother @ truth) ** 2) + 0.09 * np.sum(smoother**2) / 60
        assert float(row["risk"]) == pytest.approx(expected, rel=1e-8)


def kernel_ridge(kernel, cross, targets, lam, intercept):
    """With an intercept, by the bordered system that the optimality conditions give."""
    n = len(kernel)
    system = kernel + n * lam * np.eye(n)
    if not intercept:
        return cross @ np.linalg.solve(system, targets)
    bordered = np.block([[system, np.ones((n, 1))], [np.ones((1, n)), np.zeros((1, 1))]])
    solution = np.linalg.solve(bordered, np.vstack([targets, np.zeros(targets.shape[1])]))
    return cross @ solution[:n] + solution[n]


@pytest.mark.parametrize("dataset, lambdas, intercept", [
    ("diabetes", [1e-6, 1e-4, 1e-2, 1], True),
    ("diabetes", [1e-3], False),
    ({"name": "digits", "max_train": 300, "test_fraction": 0.4}, [1e-7, 1e-3, 1e-1], True),
])
def test_exact_ridge(bench, dataset, lambdas, intercept):
    config = {"datasets": [dataset], "variants": "rff-paired", "D": [32, 128],
              "metrics": ["ridge_test_error", "exact_ridge"], "ridge": {"lambda": lambdas, "intercept": intercept}}
    for row, arrays in cells(bench, config):
        x, y, held = arrays["x_train"], arrays["y_train"], arrays["is_validation"] != 0
        classes = row["task"] == "classification"
        targets = np.where(y[:, None] == np.arange(10), 1.0, -1.0) if classes else y[:, None]
        kernel, cross = gaussian(row, x, x), gaussian(row, arrays["x_test"], x)
        best = min(lambdas, key=lambda lam: np.sum((targets[held] - kernel_ridge(
            kernel[~held][:, ~held], kernel[held][:, ~held], targets[~held], lam, intercept)) ** 2))
        scores = kernel_ridge(kernel, cross, targets, best, intercept)
        losses = scores.argmax(1) != arrays["y_test"] if classes else (scores[:, 0] - arrays["y_test"]) ** 2
        z, lam = arrays["z_train"], float(row["ridge_lambda"])
        gap = kernel_ridge(z @ z.T, arrays["z_test"] @ z.T, targets, lam, intercept)
        gap -= kernel_ridge(kernel, cross, targets, lam, intercept)
        expected = [losses.mean() ** (1 if classes else 0.5), np.abs(gap).max()]
        assert values(row, "exact_test_error", "prediction_gap") == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("test_fraction", [0, 0.3])
def test_mmd_counts_every_row_once(bench, test_fraction):
    dataset = {"generator": "mixture", "n": 1300, "weight": 0.5, "test_fraction": test_fraction}
    config = {"datasets": [dataset], "variants": ["rff-offset", "nystrom"], "D": [10, 200], "metrics": "mmd"}
    for row, arrays in cells(bench, config):
        parts = ["train", "test"] if test_fraction else ["train"]
        x, y, z = (np.concatenate([arrays[f"{name}_{part}"] for part in parts]) for name in "xyz")
        assert len(x) == 1300
        a, b = x[y == 0], x[y == 1]
        exact = gaussian(row, a, a).mean() + gaussian(row, b, b).mean() - 2 * gaussian(row, a, b).mean()
        approximate = np.sum((z[y == 0].mean(0) - z[y == 1].mean(0)) ** 2)
        expected = [exact, approximate, abs(exact - approximate)]
        assert values(row, "mmd_exact", "mmd_approx", "mmd_error") == pytest.approx(expected, rel=1e-8, abs=1e-12)


def test_profile_and_gram_tables(bench):
    config = {"datasets": [{"generator": "grid", "n": 7, "half_width": 3}], "kernels": {"name": "gaussian", "sigma": 1},
              "variants": "rff-offset", "D": [5, 20], "seeds": 3, "metrics": "profile"}
    found = cells(bench, config)
    profile, gram = read_rows(bench.folder / "out/profile.csv"), read_rows(bench.folder / "out/gram.csv")
    for width in (5, 20):
        estimates = np.array([a["z_eval"] @ a["z_eval"].T for row, a in found if int(row["D"]) == width])
        lines = np.array([values(line, "distance", "exact", "bias", "variance", "theory_variance", "count")
                          for line in profile if int(line["D"]) == width])
        distance = np.arange(7)
        exact = np.exp(-distance**2 / 2)
        assert lines[:, 0].tolist() == distance.tolist()
        expected = [exact, estimates[:, 0].mean(0) - exact, estimates[:, 0].var(0, ddof=1),
                    (1 + exact**4 / 2 - exact**2) / width, np.full(7, 3)]
        assert lines[:, 1:] == pytest.approx(np.transpose(expected), rel=1e-9)

        lines = np.array([values(line, "x", "y", "exact", "approximate") for line in gram if int(line["D"]) == width])
        x, y = np.repeat(distance - 3, 7), np.tile(distance - 3, 7)
        assert lines == pytest.approx(np.transpose([x, y, np.exp(-(x - y) ** 2 / 2), estimates[0].ravel()]), rel=1e-9)


def test_probes_span_a_large_grid_evenly(bench):
    bench.run({"datasets": [{"generator": "grid", "n": 1000, "half_width": 3}], "variants": "nystrom", "D": 4,
               "seeds": 1, "metrics": "profile"})
    profile = read_rows(bench.folder / "out/profile.csv")
    assert [float(line["distance"]) for line in profile] == pytest.approx(np.linspace(0, 6, 61), abs=0.0031)
    assert {(line["variance"], line["theory_variance"]) for line in profile} == {("", "")}
    assert len(read_rows(bench.folder / "out/gram.csv")) == 32 * 32


def test_timing_fills_its_columns(bench):
    rows = bench.run({"datasets": ["diabetes", {"generator": "normal", "n": 50, "d": 10}], "variants": "rff-offset",
                      "D": 512, "seeds": 1, "metrics": "timing"})
    for row in rows:
        assert min(values(row, "fit_seconds", "transform_ns_per_row")) > 0
        assert 1 <= float(row["map_bytes"]) / (8 * 512 * 11) < 1.25
    assert float(rows[0]["ridge_seconds"]) > 0 and rows[1]["ridge_seconds"] == ""


def test_metrics_that_do_not_apply_stay_empty(bench):
    rows = bench.run({"datasets": [{"generator": "normal", "n": 20}, "digits"], "variants": "qmc", "D": 8, "seeds": 1,
                      "eval_points": 20, "metrics": ["theory", "risk", "mmd"]})
    assert [[row[column] for column in ("status", "theory_mse", "risk", "mmd_exact")] for row in rows] == [
        ["ok", "", "", ""]] * 2


def test_a_metric_that_does_not_apply_says_what_it_needs(bench):
    config = bench.config({"datasets": [{"generator": "mixture", "n": 20}], "variants": "qmc", "D": 8,
                           "metrics": ["risk", "mmd"]})
    said = bench.call("run", config, "--dry-run").stderr
    assert "risk needs a generator" in said and "mmd needs" not in said


@pytest.mark.parametrize("metric, dataset, limit", [
    ("spectral_error", {"generator": "grid", "n": 5001}, "5000 evaluation points"),
    ("spectral_delta", {"generator": "grid", "n": 5001}, "5000 evaluation points"),
    ("risk", {"generator": "wiggly", "n": 10001}, "10000 training rows"),
    ("exact_ridge", {"generator": "wiggly", "n": 10001}, "10000 training rows"),
    ("mmd", {"generator": "mixture", "n": 100002}, "100000 rows"),
])
def test_size_limits_are_refused_before_any_work(bench, metric, dataset, limit):
    config = bench.config({"datasets": [dataset], "variants": "rff-paired", "D": 8, "eval_points": 5001,
                           "metrics": metric})
    assert f"{metric} has a limit of {limit}" in bench.call("run", config, "-o", "out", status=2).stderr
    assert not (bench.folder / "out/results.csv").exists()


def test_paired_features_give_a_unit_diagonal_and_a_semidefinite_matrix_with_negative_entries(bench):
    bench.run({"datasets": [{"generator": "grid", "n": 32, "half_width": 5}], "variants": "rff-paired", "D": 20,
               "kernels": {"name": "gaussian", "sigma": 1}, "seeds": 1})
    gram = np.reshape([float(line["approximate"]) for line in read_rows(bench.folder / "out/gram.csv")], (32, 32))
    assert np.diag(gram) == pytest.approx(1, abs=1e-14)
    assert gram.min() < 0 and np.linalg.eigvalsh(gram)[0] > -1e-13


def test_mse_on_the_line_matches_theory(bench):
    rows = bench.run({"datasets": [{"name": "line", "generator": "grid", "n": 1000, "d": 1, "low": -3, "high": 3}],
                      "kernels": UNIT_SIGMA, "variants": ["rff-paired", "rff-offset"], "D": 50, "seeds": 600})
    for variant, expected in [("rff-paired", 0.66003), ("rff-offset", 0.83002)]:
        scaled = 50 * column(rows, "kernel_mse", variant=variant)
        assert abs(scaled.mean() - expected) < 3.5 * scaled.std(ddof=1) / np.sqrt(len(scaled))


@pytest.mark.parametrize("precision, origin", [("float64", 1e8), ("float32", 1e4)])
def test_points_far_from_the_origin_lose_nothing(bench, precision, origin):
    data = [table(bench, [[start], [start + 1]], name) for name, start in [("near", 0), ("far", origin)]]
    rows = bench.run({"datasets": data, "kernels": UNIT_SIGMA, "variants": EIGHT, "D": 2, "seeds": 2,
                      "precision": precision})
    far, near = (column(rows, "uniform_error", dataset=name) for name in ("far", "near"))
    assert far == pytest.approx(near, abs=1e-9)


def test_features_too_many_to_hold_give_the_same_errors(bench):
    """Past 2^24 features, tiles compute their own."""
    config = {"datasets": [{"name": "line", "generator": "grid", "n": 300, "d": 1}], "kernels": UNIT_SIGMA,
              "variants": ["rff-paired"], "D": 100, "seeds": 1}
    held, streamed = bench.run(config)[0], bench.run({**config, "D": [100, 60000]}, out="wide")[0]
    for name in ("kernel_mse", "uniform_error"):
        assert float(streamed[name]) == pytest.approx(float(held[name]), rel=1e-9)

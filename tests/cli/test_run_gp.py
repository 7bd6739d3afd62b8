"""The Gaussian-process columns against plain NumPy on the arrays that `export` writes."""

import numpy as np
import pytest
from conftest import read_rows
from scipy.optimize import brentq
from scipy.stats import multivariate_normal, norm
from test_run_metrics import cells, gaussian, values

FRIEDMAN = {"generator": "friedman1", "n": 150, "d": 5}
OWN = ["gp_nll", "gp_noise", "gp_training_nll"]
EXACT = ["gp_variance_ratio", "exact_gp_nll", "exact_gp_noise", "exact_gp_training_nll"]
BASE = {"datasets": [FRIEDMAN], "variants": "rff-paired", "D": [16, 200], "seeds": 1, "metrics": "gp"}


def likeliest_noise(kernel, y):
    eigenvalues, vectors = np.linalg.eigh(kernel)
    squares, n = (vectors.T @ (y - y.mean())) ** 2, len(y)
    grid = np.geomspace(1e-9, 1e3, 200)
    best = np.argmin([n * np.log(np.sum(squares / (eigenvalues + r))) + np.log(eigenvalues + r).sum() for r in grid])

    def slope(r):
        inverse = 1 / (eigenvalues + r)
        return inverse.sum() - n * (squares @ inverse**2) / (squares @ inverse)

    return brentq(slope, grid[best - 1], grid[best + 1], xtol=1e-20)


def posterior(kernel, cross, prior, y, noise):
    """The predictive means and deviations, and the latent variances."""
    system, centred = kernel + noise * np.eye(len(y)), y - y.mean()
    duals = np.linalg.solve(system, centred)
    latent = prior - np.sum(cross * np.linalg.solve(system, cross.T).T, axis=1)
    return cross @ duals + y.mean(), np.sqrt(centred @ duals / len(y) * (latent + noise)), latent


def training_nll(kernel, y, noise):
    system, centred = kernel + noise * np.eye(len(y)), y - y.mean()
    amplitude = centred @ np.linalg.solve(system, centred) / len(y)
    return -multivariate_normal.logpdf(centred, cov=amplitude * system) / len(y)


def expected(row, arrays, noise, kernel=gaussian):
    x, tests, y = arrays["x_train"], arrays["x_test"], arrays["y_train"]
    z, z_test = arrays["z_train"].astype(float), arrays["z_test"].astype(float)
    own = (z @ z.T, z_test @ z.T, np.sum(z_test**2, axis=1), y)
    exact = (kernel(row, x, x), kernel(row, tests, x), np.diag(kernel(row, tests, tests)), y)
    own_noise, exact_noise = (noise or likeliest_noise(model[0], y) for model in (own, exact))
    *predictive, latent = posterior(*own, own_noise)
    return [-norm.logpdf(arrays["y_test"], *predictive).mean(), own_noise, training_nll(own[0], y, own_noise),
            latent.mean() / posterior(*exact, own_noise)[2].mean(),
            -norm.logpdf(arrays["y_test"], *posterior(*exact, exact_noise)[:2]).mean(), exact_noise,
            training_nll(exact[0], y, exact_noise)]


@pytest.mark.parametrize("noise", [None, 0.01])
@pytest.mark.parametrize("more", [
    {"D": [2, 16, 110, 120, 122, 200, 400]},
    {"precision": "float32", "metrics": ["ridge_test_error", "gp"], "ridge": {"lambda": 0.1}},
    {"variants": ["nystrom", "leverage"], "D": 30, "metrics": ["ridge_test_error", "gp"], "ridge": {"folds": 3}},
])
def test_columns_match_numpy(bench, noise, more):
    for row, arrays in cells(bench, {**BASE, "gp": {"noise": noise} if noise else {}, **more}):
        assert values(row, *OWN, *EXACT) == pytest.approx(expected(row, arrays, noise), rel=1e-6)


def test_a_kernel_whose_diagonal_varies(bench):
    config = {**BASE, "kernels": {"name": "polynomial", "degree": 3, "offset": 1}, "variants": "maclaurin"}
    for row, arrays in cells(bench, config):
        wanted = expected(row, arrays, None, lambda row, x, y: (x @ y.T / float(row["sigma"]) ** 2 + 1) ** 3)
        assert values(row, *OWN, *EXACT) == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("ridge", [{}, {"folds": 4}, {"intercept": False}, {"lambda": 1, "validation_fraction": 0}])
def test_ridge_and_threads_change_no_bit(bench, ridge):
    config = {**BASE, "precision": ["float64", "float32"], "ridge": ridge}
    alone = bench.run(config, "-j", 1)
    shared = bench.run({**config, "metrics": ["ridge_test_error", "gp"]}, "-j", 3, out="shared")
    assert [values(row, *OWN, *EXACT) for row in alone] == [values(row, *OWN, *EXACT) for row in shared]


def on_targets(bench, name, change, **options):
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 2))
    y = np.round(1024 * (np.sin(x[:, 0]) + 0.1 * random.normal(size=80))) / 1024
    np.savez(bench.folder / f"{name}.npz", X=x, y=change(y))
    dataset = {"name": name, "path": f"{name}.npz", "task": "regression"}
    return bench.run({**BASE, "datasets": [dataset], "ridge": {"intercept": False},
                      "metrics": ["ridge_test_error", "gp"]}, out=name, **options)


@pytest.mark.parametrize("scale, offset", [(1e200, 0), (1e-200, 0), (1, 1e7)])
def test_the_targets_scale_only_shifts_the_likelihood(bench, scale, offset):
    plain, moved = on_targets(bench, "plain", lambda y: y), on_targets(bench, "moved", lambda y: scale * y + offset)
    for before, after in zip(plain, moved, strict=True):
        shifts = np.log(scale) * np.array([1, 0, 1, 0, 1, 0, 1])
        assert values(after, *OWN, *EXACT) - shifts == pytest.approx(values(before, *OWN, *EXACT), rel=1e-6)


def test_equal_targets_fail(bench):
    rows = on_targets(bench, "equal", lambda y: np.full_like(y, 0.1), status=1)
    assert all(not row["gp_nll"] and "targets are all equal" in row["reason"] for row in rows)


def test_a_noise_within_rounding_fails_only_the_singular_systems(bench):
    config = {**BASE, "datasets": [{"generator": "wiggly", "n": 100}], "D": [2, 60, 200], "gp": {"noise": 1e-15}}
    narrow, *wide = bench.run(config, status=1)
    assert narrow["gp_nll"] and not narrow["exact_gp_nll"] and "for the exact process" in narrow["reason"]
    assert all(not row["gp_nll"] and "noise is too small" in row["reason"] for row in wide)


@pytest.mark.parametrize("change, filled, reason", [
    ({"datasets": [{**FRIEDMAN, "n": 12600}]}, OWN, "limit of 10000 training rows"),
    ({"gp": {"exact": False}}, OWN, ""),
    ({"variants": "quadrature"}, [], "signed map"),
    ({"datasets": [{"generator": "mixture", "n": 60}]}, [], ""),
])
def test_columns_that_stay_empty(bench, change, filled, reason):
    (row,) = bench.run({**BASE, "D": 25, "metrics": ["kernel_mse", "gp"], "eval_points": 10, **change})
    assert row["status"] == "ok" and [name for name in OWN + EXACT if row[name]] == filled
    assert reason in row["reason"] and bool(reason) == bool(row["reason"])
    assert not (bench.folder / "out/gp_bands.csv").exists()


def test_bands_match_numpy(bench):
    config = {**BASE, "datasets": [{"generator": "wiggly", "n": 60}], "kernels": {"name": "gaussian", "sigma": 0.2}}
    for row, arrays in cells(bench, config):
        lines = [line for line in read_rows(bench.folder / "out/gp_bands.csv") if line["D"] == row["D"]]
        points, *bands = np.transpose([values(line, "x", "mean", "sd", "exact_mean", "exact_sd") for line in lines])
        x, y, frequencies = arrays["x_train"], arrays["y_train"], arrays["frequencies"][:, 0]
        assert points[0] < x.min() and x.max() < points[-1]
        gram, cross = (np.cos((rows[:, None] - x.T)[..., None] * frequencies).mean(2) for rows in (x[:, 0], points))
        own = posterior(gram, cross, 1, y, float(row["gp_noise"]))
        exact = posterior(gaussian(row, x, x), gaussian(row, points[:, None], x), 1, y, float(row["exact_gp_noise"]))
        assert np.array(bands) == pytest.approx(np.array([*own[:2], *exact[:2]]), rel=1e-6, abs=1e-8)


def test_the_report_draws_starvation_and_bands_and_ranks_only_the_likelihood(bench):
    rows = bench.run({**BASE, "datasets": [{"generator": "wiggly", "n": 60}, FRIEDMAN], "D": [8, 16],
                      "metrics": ["gp", "timing"]})
    bench.call("report", "out")
    figures = bench.folder / "out/figures"
    (starvation,), (bands,) = figures.glob("gp_variance_ratio-vs-d-wiggly*.dat"), figures.glob("gp-bands-*-d-16.dat")
    ratios = [float(row["gp_variance_ratio"]) for row in rows[:2]]
    assert np.loadtxt(starvation)[:, 1] == pytest.approx([*ratios, 1])
    lines = [line for line in read_rows(bench.folder / "out/gp_bands.csv") if line["D"] == "16"]
    x, mean, deviation = np.transpose([values(line, "x", f"{whose}mean", f"{whose}sd")
                                       for whose in ("", "exact_") for line in lines])
    assert np.loadtxt(bands) == pytest.approx(np.transpose([x, mean, mean - 2 * deviation, mean + 2 * deviation]))
    assert bands.with_suffix(".svg").exists()
    assert not list(figures.glob("gp_nll-vs-time-*"))
    assert [path.name for path in (bench.folder / "out/tables").glob("main-gp*.md")] == ["main-gp_nll.md"]


@pytest.mark.parametrize("metrics", [["gp"], ["ridge_test_error", "gp"]])
def test_selection_goes_by_each_process_s_marginal_likelihood(bench, metrics):
    kernels = {"name": "gaussian", "sigma": [1, 2, 4, 8, 16]}
    rows = bench.run({**BASE, "kernels": kernels, "D": 16, "metrics": metrics})
    bench.call("report", "out", "--select", "sigma")
    means = {line["metric"]: float(line["mean"]) for line in read_rows(bench.folder / "out/summary.csv")}
    own, exact = (min(rows, key=lambda row: float(row[f"{whose}gp_training_nll"])) for whose in ("", "exact_"))
    assert own is not exact
    assert values(means, "gp_nll", "gp_variance_ratio", "exact_gp_nll") == pytest.approx(
        values(own, "gp_nll", "gp_variance_ratio") + values(exact, "exact_gp_nll"), rel=1e-5)

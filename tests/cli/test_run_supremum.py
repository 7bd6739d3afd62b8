"""supremum against NumPy's errors on fine grids, with each map rebuilt from what `export` writes."""

import itertools

import numpy as np
import pytest
from conftest import BUILD, read_rows
from scipy import special
from scipy.spatial.distance import cdist
from test_run_signed import random_table, sampler

METRICS = ["uniform_error", "supremum"]


def cube(dim, half_width=2, n=24):
    return {"name": "cube", "generator": "uniform", "n": n, "d": dim, "half_width": half_width}


def study(data, kernel, variant, width, **more):
    return {"datasets": [data], "kernels": {"sigma": 1, **kernel}, "variants": [variant], "D": width, "seeds": 1,
            "metrics": METRICS, **more}


def exact_kernel(kernel, x, y):
    scale = kernel.get("sigma", 1) * np.array(kernel.get("column_sigmas", 1))
    x, y, name = x / scale, y / scale, kernel["name"]
    if name == "matern":
        nu = kernel["nu"]
        t = np.maximum(np.sqrt(2 * nu) * cdist(x, y), 1e-40)
        return 2 * (t / 2) ** nu / special.gamma(nu) * special.kv(nu, t)
    if name == "arccos":
        lengths = np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1))
        t = np.arccos(np.clip(x @ y.T / lengths, -1, 1))
        angular = [np.pi - t, np.sin(t) + (np.pi - t) * np.cos(t),
                   3 * np.sin(t) * np.cos(t) + (np.pi - t) * (1 + 2 * np.cos(t) ** 2)]
        return lengths ** kernel["order"] * angular[kernel["order"]] / np.pi
    return {"gaussian": lambda: np.exp(-cdist(x, y, "sqeuclidean") / 2),
            "laplacian": lambda: np.exp(-cdist(x, y, "cityblock")),
            "cauchy": lambda: np.prod(1 / (1 + (x[:, None] - y) ** 2), axis=2),
            "softmax": lambda: np.exp(x @ y.T),
            "polynomial": lambda: (x @ y.T + 1) ** kernel["degree"]}[name]()


def exported(bench, *args):
    bench.call("export", "sweep.yaml", "--row", 1, "-o", "arrays", *args)
    return {path.stem: np.load(path) for path in (bench.folder / "arrays").glob("*.npy")}


def grid(low, high, side):
    return np.array(list(itertools.product(*(np.linspace(a, b, side) for a, b in zip(low, high)))))


def fourier_features(arrays, kernel, points):
    """Each column is a cos(w.x) + b sin(w.x), times any envelope. The exported features give a and b."""
    x, z, w = arrays["x_eval"], arrays["z_eval"], arrays["frequencies"]
    w = w if len(w) == z.shape[1] else np.repeat(w, 2, axis=0)

    def envelope(rows):
        return np.exp(np.sum(rows**2, axis=1, keepdims=True) / 2 / kernel["sigma"] ** 2) if is_softmax else 1

    def waves(rows, j):
        return np.column_stack([np.cos(rows @ w[j]), np.sin(rows @ w[j])])

    is_softmax = kernel["name"] == "softmax"
    plain = z / envelope(x)
    columns = [waves(points, j) @ np.linalg.lstsq(waves(x, j), plain[:, j], rcond=None)[0] for j in range(z.shape[1])]
    return np.column_stack(columns) * envelope(points)


def check_bracket(row, arrays, kernel, points):
    z = fourier_features(arrays, kernel, points)
    on_grid = np.abs(z * arrays.get("signs", 1) @ z.T - exact_kernel(kernel, points, points)).max()
    sampled, low, high = (float(row[column]) for column in ("uniform_error", "supremum_low", "supremum_high"))
    assert sampled <= low <= high <= 1.01 * low
    assert on_grid <= high
    assert low == pytest.approx(on_grid, rel=0.02)


GAUSSIAN = {"name": "gaussian"}


@pytest.mark.parametrize("kernel, variant, width, dim", [
    (GAUSSIAN, "rff-paired", 32, 1),
    (GAUSSIAN, "rff-paired", 33, 1),
    (GAUSSIAN, "rff-offset", 32, 1),
    (GAUSSIAN, "rff-offset", 8, 2),
    (GAUSSIAN, "sorf", 32, 2),
    (GAUSSIAN, "fastfood", 32, 2),
    (GAUSSIAN, "circulant", 32, 2),
    (GAUSSIAN, "quadrature", 14, 2),
    ({"name": "gaussian", "sigma": 0.7, "column_sigmas": [2, 3]}, "orf", 32, 2),
    ({"name": "cauchy"}, "qmc", 32, 1),
    ({"name": "laplacian"}, "rff-paired", 32, 1),
    ({"name": "laplacian"}, "rff-offset", 16, 1),
    ({"name": "matern", "nu": 0.5}, "rff-paired", 32, 1),
    ({"name": "matern", "nu": 0.8}, "rff-paired", 32, 1),
    ({"name": "matern", "nu": 1.5}, "rff-offset", 32, 1),
    ({"name": "matern", "nu": 3.2}, "rff-paired", 32, 1),
    ({"name": "softmax", "sigma": 1.5}, "rff-paired", 32, 1),
])
def test_the_two_columns_bracket_a_fine_grid(bench, kernel, variant, width, dim):
    [row] = bench.run(study(cube(dim), kernel, variant, width))
    side = {1: 401 if kernel.get("nu", 0) > 1 else 801, 2: 37}[dim]
    check_bracket(row, exported(bench), kernel, grid([-2] * dim, [2] * dim, side))


@pytest.mark.parametrize("variant", ["rff-paired", "rff-offset"])
def test_float32_and_a_prefix_of_a_nested_map(bench, variant):
    rows = bench.run(study(cube(1), GAUSSIAN, variant, [16, 64], precision="float32"))
    check_bracket(rows[0], exported(bench), GAUSSIAN, grid([-2], [2], 801))


def test_a_sampler_with_signed_weights(bench):
    mine = sampler(bench, random_table(20, 1))
    [row] = bench.run(study(cube(1), GAUSSIAN, "mine", 40), *mine)
    check_bracket(row, exported(bench, *mine), GAUSSIAN, grid([-2], [2], 801))


def test_a_plugin_searches_the_same_cube(bench):
    config = study(cube(2, 1, n=4), GAUSSIAN, "sorf", 32)
    [built_in] = bench.run(config)
    [guest] = bench.run(config, "--plugin", BUILD / "tests/plugins/steps.so", out="guest")
    assert all(guest[column] == built_in[column] != "" for column in ("supremum_low", "supremum_high"))


def test_the_domain_of_other_data_is_the_bounding_box(bench):
    data = {"name": "cloud", "generator": "normal", "n": 24, "d": 2, "deviation": 0.5}
    [row] = bench.run(study(data, GAUSSIAN, "rff-paired", 32))
    arrays = exported(bench)
    check_bracket(row, arrays, GAUSSIAN, grid(arrays["x_eval"].min(axis=0), arrays["x_eval"].max(axis=0), 37))


def test_a_cube_is_scaled_with_its_points(bench):
    data = {"name": "line", "generator": "uniform", "n": 24, "low": 10, "high": 50}
    kernel = {"name": "gaussian", "sigma": 3}
    bench.run(study(data, kernel, "rff-offset", 32), out="raw")
    raw = exported(bench)["x_eval"][:, 0]
    [row] = bench.run(study({**data, "scaling": "standard"}, kernel, "rff-offset", 32))
    arrays = exported(bench)
    low, high = np.polyval(np.polyfit(raw, arrays["x_eval"][:, 0], 1), [10, 50])
    check_bracket(row, arrays, kernel, grid([low], [high], 801))


@pytest.mark.parametrize("kernel", [
    GAUSSIAN, {"name": "laplacian"}, {"name": "cauchy"}, {"name": "matern", "nu": 2.5}, {"name": "matern", "nu": 0.8},
    {"name": "softmax"}, {"name": "polynomial", "degree": 4}, {"name": "arccos", "order": 0},
    {"name": "arccos", "order": 1}, {"name": "arccos", "order": 2}])
def test_nystrom_reaches_the_top_of_a_grid(bench, kernel):
    [row] = bench.run(study(cube(2, 1), kernel, "nystrom", 5))
    arrays = exported(bench)
    # The landmarks are the training rows at which the features are exact.
    x, z = arrays["x_train"], arrays["z_train"]
    landmarks = x[np.argsort(1 - np.sum(z**2, axis=1) / np.diag(exact_kernel(kernel, x, x)))[:5]]
    points = grid([-1, -1], [1, 1], 20)
    across = exact_kernel(kernel, points, landmarks)
    estimate = across @ np.linalg.solve(exact_kernel(kernel, landmarks, landmarks), across.T)
    on_grid = np.abs(estimate - exact_kernel(kernel, points, points)).max()
    assert float(row["uniform_error"]) <= float(row["supremum_low"])
    assert on_grid * (1 - 1e-5) <= float(row["supremum_low"]) <= on_grid * 1.02
    assert (row["supremum_high"], row["reason"]) == ("", "")


def test_many_dimensions_get_a_search_alone_whatever_the_threads(bench):
    config = study(cube(6, 1), GAUSSIAN, "rff-paired", 16)
    [row] = bench.run(config, "-j", 1)
    assert float(row["supremum_low"]) > 1.1 * float(row["uniform_error"])
    assert (row["status"], row["supremum_high"], row["reason"]) == ("ok", "", "")
    bench.run(config, "-j", 3, out="threads")
    assert read_rows(bench.folder / "threads/results.csv") == [row]


def test_a_proof_that_cannot_finish_leaves_the_bound_empty(bench):
    [row] = bench.run(study(cube(3, 1000), GAUSSIAN, "rff-paired", 16))
    assert (row["status"], row["supremum_high"]) == ("ok", "")
    assert float(row["supremum_low"]) > 0.9 and "did not finish" in row["reason"]


@pytest.mark.parametrize("kernel, variant", [(GAUSSIAN, "positive"), ({"name": "laplacian"}, "binning"),
                                             ({"name": "arccos"}, "orf"), ({"name": "polynomial"}, "tensorsketch")])
def test_other_maps_get_the_reason(bench, kernel, variant):
    [row] = bench.run(study(cube(2), kernel, variant, 16))
    assert (row["status"], row["supremum_low"], row["supremum_high"]) == ("ok", "", "")
    assert "gradient" in row["reason"] and row["uniform_error"]


def test_the_report_names_each_measure_and_ranks_the_search(bench):
    config = study(cube(1), GAUSSIAN, "rff-paired", [8, 32], seeds=2, metrics=[*METRICS, "theory"])
    config["datasets"].append({**cube(5, 0.5), "name": "wide"})
    rows = bench.run(config)
    bench.call("report", "out")

    def curves(data):
        [path] = (bench.folder / "out").rglob(f"supremum-rff-paired-{data}*.dat")
        blocks = [block.splitlines() for block in path.read_text().split("\n\n\n")]
        return {block[0][2:]: np.loadtxt(block)[:, 1] for block in blocks}

    columns = {"sampled maximum": "uniform_error", "found by search": "supremum_low",
               "proven upper bound": "supremum_high", "Sutherland-Schneider bound": "theory_uniform_bound"}
    drawn = curves("cube")
    assert set(drawn) == set(columns) and set(curves("wide")) == set(columns) - {"proven upper bound"}
    for label, column in columns.items():
        means = [np.mean([float(row[column]) for row in rows if (row["dataset"], row["D"]) == ("cube", width)])
                 for width in ("8", "32")]
        assert drawn[label] == pytest.approx(means)
    [table] = (bench.folder / "out").rglob("main-supremum_low.md")
    assert "rff-paired" in table.read_text()

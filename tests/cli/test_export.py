"""The arrays from `export` give the numbers in results.csv again, in NumPy."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

LAMBDAS = [1e-7, 1e-4, 1e-2]
REGRESSION = {"name": "friedman", "generator": "friedman1", "n": 200, "d": 6}
CLASSES = {"name": "digits", "max_train": 200, "test_fraction": 0.05}
GRID = {"name": "line", "generator": "grid", "n": 20, "d": 1, "low": -1, "high": 1}


def export(bench, *how):
    bench.call("export", "sweep.yaml", *how, "-o", "arrays")
    return {path.stem: np.load(path) for path in (bench.folder / "arrays").glob("*.npy")}


def cell(bench):
    return json.loads((bench.folder / "arrays" / "row.json").read_text())


def ridge_scores(z, y, penalty, z_new):
    centre, mean = z.mean(0), y.mean(0)
    u, s, vt = np.linalg.svd(z - centre, full_matrices=False)
    weights = vt.T @ ((s / (s**2 + len(z) * penalty))[:, None] * (u.T @ (y - mean)))
    return (z_new - centre) @ weights + mean


def arccos(x):
    lengths = np.outer(*[np.linalg.norm(x, axis=1)] * 2)
    angles = np.arccos(np.clip(x @ x.T / lengths, -1, 1))
    return lengths * (np.sin(angles) + (np.pi - angles) * np.cos(angles)) / np.pi


KERNELS = {"gaussian": lambda x: np.exp(-cdist(x, x, "sqeuclidean") / 2), "arccos": arccos,
           "laplacian": lambda x: np.exp(-cdist(x, x, "cityblock")), "polynomial": lambda x: (x @ x.T + 1) ** 2}
NOT_GAUSSIAN = {"arccos": ["iid"], "polynomial": ["maclaurin", "tensorsketch"], "laplacian": ["binning"]}


def recompute(arrays, row):
    exact = KERNELS[row["kernel"]](arrays["x_eval"] / float(row["sigma"]))
    gap = arrays["z_eval"] * arrays.get("signs", 1) @ arrays["z_eval"].T - exact
    z, y, held = arrays["z_train"], arrays["y_train"][:, None], arrays["is_validation"] == 1
    classes = row["task"] == "classification"
    if classes:
        y = np.where(y == np.arange(10), 1.0, -1.0)
    losses = [np.mean((ridge_scores(z[~held], y[~held], each, z[held]) - y[held]) ** 2) for each in LAMBDAS]
    best = LAMBDAS[np.argmin(losses)]
    scores = ridge_scores(z, y, best, arrays["z_test"])
    error = (np.mean(scores.argmax(1) != arrays["y_test"]) if classes
             else np.sqrt(np.mean((scores[:, 0] - arrays["y_test"]) ** 2)))
    return {"kernel_mse": np.mean(gap**2), "uniform_error": np.abs(gap).max(), "ridge_test_error": error,
            "ridge_lambda": best, "ridge_validation_mse": min(losses)}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("dataset", [REGRESSION, CLASSES], ids=["regression", "classes"])
def test_metrics_follow_from_the_arrays_for_every_variant(bench, dataset, kernel):
    variants = bench.call("list", "variants").stdout
    names = [line.split()[0] for line in variants.splitlines() if line[:2] == "  " and line[2] != " "]
    chosen = NOT_GAUSSIAN.get(kernel, [name for name in names if name not in sum(NOT_GAUSSIAN.values(), [])])
    rows = bench.run({"datasets": [dataset], "kernels": [kernel], "variants": chosen, "D": [48, 21], "seeds": [3],
                      "eval_points": 30, "ridge": {"lambda": LAMBDAS}})
    assert len(names) >= 8 and {row["status"] for row in rows} == {"ok"}
    for number, row in enumerate(rows, 1):
        arrays = export(bench, "--row", number)
        assert all(array.dtype == np.float64 for array in arrays.values())
        assert arrays["z_train"].shape == (int(row["n_train"]), int(row["D"]))
        for column, value in recompute(arrays, row).items():
            assert float(row[column]) == pytest.approx(value, rel=1e-6), (row["variant"], row["D"], column)


@pytest.mark.parametrize("dataset", [REGRESSION, CLASSES], ids=["regression", "classes"])
def test_metrics_follow_on_both_sides_of_d_equal_to_the_training_rows(bench, dataset):
    rows = bench.run({"datasets": [{**dataset, "max_train": 100}], "variants": ["orf", "leverage"], "seeds": 1,
                      "D": [60, 100, 101, 700], "eval_points": 30, "ridge": {"lambda": LAMBDAS}})
    for number, row in enumerate(rows, 1):
        for column, value in recompute(export(bench, "--row", number), row).items():
            assert float(row[column]) == pytest.approx(value, rel=1e-6), (row["variant"], row["D"], column)


@pytest.mark.parametrize("variant", [
    "rff-paired", "rff-offset", "orf", "sorf", {"name": "sorf", "transform": "fft"}, {"name": "sorf", "form": "offset"},
    "fastfood", "circulant", "quadrature", "adaptive"], ids=str)
def test_each_feature_is_a_wave_of_its_exported_frequency(bench, variant):
    bench.config({"datasets": [{**REGRESSION, "d": 37}], "variants": [variant], "D": [601, 700], "seeds": 1,
                  "kernels": {"name": "gaussian", "sigma": 3, "column_sigmas": [1 + k / 9 for k in range(37)]}})
    arrays = export(bench, "--where", "D=601")
    each = 1 if "offset" in str(variant) else 2
    assert arrays["frequencies"].shape == (-(-601 // each), 37)
    for j, column in enumerate(arrays["z_test"].T):
        angles = arrays["x_test"] @ arrays["frequencies"][j // each]
        waves = np.column_stack([np.cos(angles), np.sin(angles)])
        assert np.abs(waves @ np.linalg.lstsq(waves, column, rcond=None)[0] - column).max() < 1e-10


def test_only_a_fourier_map_has_frequencies_and_only_a_signed_one_signs(bench):
    bench.config({"datasets": [REGRESSION], "variants": ["quadrature", "nystrom", "positive"], "D": 9, "seeds": 1})
    for number, extra in enumerate([{"signs", "frequencies"}, set(), set()], 1):
        assert {"signs", "frequencies"} & set(export(bench, "--row", number)) == extra


def test_features_longer_than_a_block_stay_with_their_rows(bench):
    bench.config({"datasets": [{**REGRESSION, "n": 5000, "test_fraction": 0}], "variants": "rff-paired", "D": 600})
    arrays = export(bench, "--row", 1)
    place = {row.tobytes(): i for i, row in enumerate(arrays["x_train"])}
    rows = [place[row.tobytes()] for row in arrays["x_eval"]]
    np.testing.assert_allclose(arrays["z_train"][rows], arrays["z_eval"], atol=1e-13)


SWEEP = {
    "datasets": [{**GRID, "d": 2, "n": 4}, {**REGRESSION, "splits": [5, 2]}],
    "kernels": {"name": "matern", "nu": [0.5, 2.5]},
    "variants": ["rff-paired", {"name": "rff-offset", "phase": [True, False]}],
    "precision": ["float32", "float64"], "D": [4, "2d"], "seeds": [7, 1],
}


def test_rows_are_numbered_as_in_results_and_where_finds_the_same(bench):
    rows = bench.run(SWEEP)
    keys = "dataset dataset_params split kernel kernel_params variant variant_params precision D seed".split()
    for number in [*range(1, len(rows), 11), len(rows)]:
        wanted = {key: rows[number - 1][key] for key in keys}
        for how in ("--row", number), ("--where", ",".join(f"{key}={value}" for key, value in wanted.items())):
            export(bench, *how)
            assert {key: str(cell(bench)[key]) for key in keys} == wanted
    export(bench, "--where", "dataset=line, nu=25e-1, phase=false, precision=float64", "--where", "seed=1")
    assert (cell(bench)["kernel_params"], cell(bench)["variant_params"]) == ("nu=2.5;sigma=median", "phase=false")


def test_arrays_that_do_not_apply_are_absent_even_after_another_export(bench):
    bench.config({"datasets": [REGRESSION, GRID], "variants": "rff-paired", "D": 4, "seeds": 1})
    assert len(export(bench, "--row", 1)) == 10
    assert sorted(export(bench, "--row", 2)) == ["frequencies", "x_eval", "x_test", "x_train", "z_eval", "z_test",
                                                 "z_train"]


@pytest.mark.parametrize("how, message", [
    ([], "--row R or --where"),
    (["--row", 1, "--where", "D=4"], "--row R or --where"),
    (["--row", 0], "rows 1 to 4"),
    (["--row", 5], "rows 1 to 4"),
    (["--row", "two"], "row's number"),
    (["--row", 3], "skipped"),
    (["--where", "variant=rff-paired"], "seed may be 0, 1"),
    (["--where", "variant=qmc,seed=0"], "the config has rff-paired, orf"),
    (["--where", "varient=orf"], 'did you mean "variant"?'),
    (["--where", "orf"], "key=value"),
])
def test_a_row_that_cannot_be_had_is_refused_and_nothing_is_written(bench, how, message):
    bench.config({"datasets": [GRID], "kernels": "laplacian", "variants": ["rff-paired", "orf"], "D": 4, "seeds": 2})
    assert message in bench.call("export", "sweep.yaml", *how, "-o", "arrays", status=2).stderr
    assert not (bench.folder / "arrays").exists()

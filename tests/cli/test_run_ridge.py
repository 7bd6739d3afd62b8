"""Ridge: known answers, and cases where rounding could spoil it."""

import numpy as np
import pytest
from conftest import read_rows
from samples import EIGHT, UNIT_SIGMA, column, smooth_problem, table

LAMBDAS = [10.0 ** power for power in range(-12, 0)]


def smooth(x):
    return np.sin(2 * x[:, 0]) + x[:, 1] ** 2


def write_data(bench, x, y, name="data.csv"):
    header = ",".join([f"x{i}" for i in range(x.shape[1])] + ["y"])
    np.savetxt(bench.folder / name, np.column_stack([x, y]), delimiter=",", header=header, comments="")
    return [{"name": "data", "path": name, "target": "y", "task": "regression"}]


def points(rows, columns=2):
    return np.random.default_rng(0).uniform(-1, 1, (rows, columns))


def svd_rmse(z, y, z_test, y_test, lam):
    mean = z.mean(axis=0)
    u, s, vt = np.linalg.svd(z - mean, full_matrices=False)
    weights = vt.T @ (s / (s * s + len(z) * lam) * (u.T @ (y - y.mean())))
    return np.sqrt(np.mean(((z_test - mean) @ weights + y.mean() - y_test) ** 2))


def error_by_svd(bench, row_number, lambdas):
    """The test RMSE of exact solves on a row's exported features, tuned on the same validation rows."""
    folder = bench.folder / f"row{row_number}"
    bench.call("export", "sweep.yaml", "--row", row_number, "-o", folder)
    z, y, z_test, y_test, held = (np.load(folder / f"{name}.npy").astype(float)
                                  for name in ("z_train", "y_train", "z_test", "y_test", "is_validation"))
    held = held == 1
    best = min(lambdas, key=lambda lam: svd_rmse(z[~held], y[~held], z[held], y[held], lam))
    return svd_rmse(z, y, z_test, y_test, best)


@pytest.mark.parametrize("lambdas", [LAMBDAS, [1e-9], [1e-6]])
def test_float32_gives_the_error_of_an_exact_solve(bench, lambdas):
    x = points(300)
    rows = bench.run({"datasets": write_data(bench, x, smooth(x)), "variants": "rff-paired", "D": [128, 256],
                      "kernels": {"name": "gaussian", "sigma_factor": [1, 4]}, "seeds": 1, "precision": "float32",
                      "ridge": {"lambda": lambdas}})
    assert [int(row["D"]) > int(row["n_train"]) for row in rows] == [False, True] * 2  # the primal and the dual
    for number, row in enumerate(rows, 1):
        assert float(row["ridge_test_error"]) == pytest.approx(error_by_svd(bench, number, lambdas), rel=0.005)


def test_float32_finds_a_second_minimum_at_small_lambdas(bench):
    """At a wide sigma, smaller lambdas first admit quadratic terms, which only overfit, and then the cubic one."""
    x = points(500, 8)
    double, single = bench.run({"datasets": write_data(bench, x, x[:, 0] + x[:, 1] * x[:, 2] * x[:, 3]), "D": 380,
                                "kernels": {"name": "gaussian", "sigma_factor": 6}, "variants": "rff-paired",
                                "seeds": 1, "precision": ["float64", "float32"]})
    assert float(double["ridge_lambda"]) < 1e-9
    assert float(single["ridge_test_error"]) == pytest.approx(float(double["ridge_test_error"]), rel=0.05)


@pytest.mark.parametrize("variant", ["rff-paired", "nystrom"])
@pytest.mark.parametrize("scale", [1, 1e160])
def test_a_float32_model_predicts_as_the_run_did(bench, variant, scale):
    x = points(300)
    [row] = bench.run({"datasets": [{**write_data(bench, x, scale * smooth(x))[0], "test_fraction": 0}], "D": 150,
                       "variants": variant, "seeds": 1, "precision": "float32"})
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model")
    predicted = np.loadtxt(bench.call("predict", "model", "data.csv").stdout.splitlines(), skiprows=1) / scale
    error = np.sqrt(np.mean((predicted - smooth(x)) ** 2))
    assert error == pytest.approx(float(row["ridge_test_error"]) / scale, rel=0.005)


def noisy_run(bench, change, out, **config):
    x = points(150)
    y = smooth(x) + 0.05 * np.random.default_rng(1).normal(size=len(x))
    return bench.run({"datasets": write_data(bench, x, change(y)), "D": [16, 128], "seeds": 2,
                      "variants": ["rff-paired", {"name": "leverage", "scores": "surrogate"}],
                      "precision": ["float64", "float32"], "metrics": ["ridge_test_error", "exact_ridge"],
                      "ridge": {"lambda": LAMBDAS[5:]}, **config}, out=out)


@pytest.mark.parametrize("scale, offset", [(1e-170, 0), (1e160, 0), (1e-25, 0), (1e25, 0), (1, 1e10)])
def test_errors_follow_the_scale_of_the_targets(bench, scale, offset):
    plain, scaled = noisy_run(bench, lambda y: y, "plain"), noisy_run(bench, lambda y: y * scale + offset, "scaled")
    for before, after in zip(plain, scaled, strict=True):
        assert before["ridge_lambda"] == after["ridge_lambda"]
        for name in ("ridge_test_error", "ridge_validation_rmse", "exact_test_error", "exact_validation_rmse",
                     "prediction_gap"):
            assert float(after[name]) / scale == pytest.approx(float(before[name]), rel=1e-3)
        if 1e-150 < scale < 1e150:
            assert float(after["ridge_validation_mse"]) / float(after["ridge_validation_rmse"]) ** 2 == pytest.approx(1)
        else:
            assert after["ridge_validation_mse"] == ""


@pytest.mark.parametrize("scale", [1e-170, 1e160])
def test_report_and_compare_do_not_depend_on_the_scale(bench, scale):
    found = []
    for out, factor in ("plain", 1), ("scaled", scale):
        noisy_run(bench, lambda y, factor=factor: y * factor, out, precision="float64", seeds=4,
                  kernels={"name": "gaussian", "sigma_factor": [0.01, 1, 100]}, report={"select": "sigma_factor"})
        bench.call("report", out)
        bench.call("compare", out, out)
        chosen = {row["kernel_params"] for row in read_rows(bench.folder / out / "selected.csv")}
        assert chosen == {"sigma=median;sigma_factor=1"}
        summary = [row for row in read_rows(bench.folder / out / "summary.csv") if row["metric"].endswith("test_error")]
        found.append(([float(row[column]) / factor for row in summary for column in ("mean", "sd")],
                      sorted(path.name for path in (bench.folder / out / "figures").iterdir())))
    assert found[0][0] and found[1][0] == pytest.approx(found[0][0], rel=1e-6, abs=1e-12)
    assert found[1][1] == found[0][1]


def test_a_wild_test_target_gives_its_own_share_of_the_error(bench):
    x = points(100)
    write_data(bench, x, np.where(np.arange(100) == 7, 1e200, smooth(x)), "test.csv")
    [row] = bench.run({"datasets": [{**write_data(bench, x, smooth(x))[0], "test_path": "test.csv"}], "D": 16,
                       "variants": "rff-paired", "seeds": 1})
    assert float(row["ridge_test_error"]) == pytest.approx(1e199)


def test_float32_follows_float64_on_a_smooth_target(bench):
    data = table(bench, smooth_problem(2000), target="last", test_fraction=0.2)
    rows = bench.run({"datasets": [data], "variants": ["rff-paired"], "D": [60, 400], "seeds": 3,
                      "precision": ["float64", "float32"]})
    assert column(rows, "ridge_test_error", precision="float32") == pytest.approx(
        column(rows, "ridge_test_error", precision="float64"), rel=0.25)


def test_the_penalty_is_n_lambda(bench):
    data = table(bench, [[0, 1], [1, -1]], target="last", task="regression")
    rows = bench.run({"datasets": [data], "kernels": UNIT_SIGMA, "variants": ["nystrom"], "D": 2, "seeds": 1,
                      "ridge": {"lambda": 0.05, "intercept": False}})
    assert 1 - float(rows[0]["ridge_test_error"]) == pytest.approx(0.797353, abs=1e-6)


@pytest.mark.parametrize("precision, offset, tolerance", [("float64", 100, 1e-9), ("float32", 1e9, 1e-3)])
def test_the_intercept_absorbs_a_shift_of_the_targets(bench, precision, offset, tolerance):
    data = [table(bench, smooth_problem() + [0, 0, 0, shift], name, target="last", test_fraction=0.2)
            for name, shift in [("plain", 0), ("shifted", offset)]]
    rows = bench.run({"datasets": data, "variants": ["rff-paired", "nystrom"], "D": 40, "seeds": 2,
                      "precision": precision, "ridge": {"lambda": [1e-5, 1e-3]}})
    assert column(rows, "ridge_test_error", dataset="shifted") == pytest.approx(
        column(rows, "ridge_test_error", dataset="plain"), rel=tolerance)


def test_the_fewest_training_rows_tune_or_are_refused(bench):
    config = {"kernels": UNIT_SIGMA, "variants": ["rff-paired"], "D": 2, "seeds": 1,
              "metrics": ["ridge_test_error", "exact_ridge"]}
    (two,) = bench.run({**config, "datasets": [table(bench, [[0, 1.5], [1, -1]], target="last", task="regression")]})
    assert float(two["ridge_validation_mse"]) == pytest.approx(2.5**2)

    config["datasets"] = [table(bench, [[0, 1.5]], target="last", task="regression")]
    (one,) = bench.run(config)
    assert [one[name] for name in ("ridge_test_error", "exact_test_error", "ridge_validation_mse")] == ["0", "0", ""]
    config["ridge"] = {"intercept": False}
    assert "no validation rows" in bench.call("run", bench.config(config), status=2).stderr


def test_test_rows_choose_nothing(bench):
    values = smooth_problem()
    train = table(bench, values[:200], target="last")
    del train["test_fraction"]
    table(bench, values[200:], "test")
    table(bench, values[200:] * 3 + 1, "other")
    data = [{**train, "name": name, "test_path": f"{name}.csv", "scaling": "standard"} for name in ("test", "other")]
    rows = bench.run({"datasets": data, "variants": EIGHT, "D": 30, "seeds": 1})
    for name in ("sigma", "ridge_lambda", "ridge_validation_mse"):
        assert list(column(rows, name, dataset="test")) == list(column(rows, name, dataset="other"))

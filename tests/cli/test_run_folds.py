"""`ridge: {folds: K}`, against cross-validation by NumPy on the exported rows."""

import numpy as np
import pytest

LAMBDAS = [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]
DATA = {"name": "data", "generator": "friedman1", "n": 254, "d": 5}


def exported(bench, row, *names):
    bench.call("export", "sweep.yaml", "--row", row, "-o", f"row{row}")
    return [np.load(bench.folder / f"row{row}" / f"{name}.npy").astype(float) for name in names]


def validation_errors(kernel, y, folds):
    """The mean squared error at each lambda, of ridge with an intercept on this kernel matrix."""
    errors = np.zeros(len(LAMBDAS))
    for held in folds:
        rest = np.setdiff1d(np.arange(len(y)), held)
        ones = np.ones((len(rest), 1))
        for i, lam in enumerate(LAMBDAS):
            system = np.block([[kernel[np.ix_(rest, rest)] + len(rest) * lam * np.eye(len(rest)), ones], [ones.T, 0]])
            solution = np.linalg.solve(system, np.append(y[rest], 0))
            errors[i] += np.sum((kernel[np.ix_(held, rest)] @ solution[:-1] + solution[-1] - y[held]) ** 2)
    return errors / sum(map(len, folds))


@pytest.mark.parametrize("folds, precision, tolerance",
                         [(2, "float64", 1e-6), (5, "float64", 1e-6), (5, "float32", 2e-3)])
def test_the_primal_the_dual_and_exact_ridge_match_numpy(bench, folds, precision, tolerance):
    rows = bench.run({"datasets": DATA, "variants": "rff-paired", "D": [16, 96, 300], "seeds": 1,
                      "precision": precision, "metrics": ["ridge_test_error", "exact_ridge"],
                      "ridge": {"folds": folds, "lambda": LAMBDAS}})
    for number, row in enumerate(rows, 1):
        x, z, y = exported(bench, number, "x_train", "z_train", "y_train")
        parts = np.array_split(np.arange(len(y)), folds)
        errors = validation_errors(z @ z.T, y, parts)
        assert float(row["ridge_lambda"]) == LAMBDAS[errors.argmin()]
        assert float(row["ridge_validation_mse"]) == pytest.approx(errors.min(), rel=tolerance)
    exact = np.exp(-((x[:, None] - x) ** 2).sum(axis=2) / (2 * float(row["sigma"]) ** 2))
    assert float(row["exact_validation_rmse"]) ** 2 == pytest.approx(validation_errors(exact, y, parts).min(), rel=1e-6)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_the_refit_takes_all_rows(bench, precision):
    config = {"datasets": DATA, "variants": "nystrom", "D": 64, "seeds": 1, "precision": precision}
    [folded] = bench.run({**config, "ridge": {"folds": 4, "lambda": 1e-3}}, out="folded")
    [plain] = bench.run({**config, "ridge": {"lambda": 1e-3}}, out="plain")
    assert float(folded["ridge_test_error"]) == pytest.approx(float(plain["ridge_test_error"]), rel=1e-4)


@pytest.mark.parametrize("fraction", [0.2, 0])
def test_a_variant_that_uses_targets_is_judged_only_on_rows_that_it_did_not_see(bench, fraction):
    config = {"datasets": DATA, "variants": {"name": "leverage", "scores": "surrogate"}, "D": 32, "seeds": 2}
    folded = bench.run({**config, "ridge": {"folds": 5, "validation_fraction": fraction}}, out="folded")
    assert folded == bench.run(config, out="plain")


def test_more_folds_than_rows_leave_one_out(bench):
    [row] = bench.run({"datasets": {**DATA, "n": 30}, "variants": "rff-paired", "D": 8, "seeds": 1,
                       "ridge": {"folds": 100, "lambda": LAMBDAS}})
    z, y = exported(bench, 1, "z_train", "y_train")
    errors = validation_errors(z @ z.T, y, np.arange(len(y))[:, None])
    assert float(row["ridge_validation_mse"]) == pytest.approx(errors.min(), rel=1e-6)


@pytest.mark.parametrize("folds", [1, 2.5, 1001])
def test_a_bad_count_is_refused(bench, folds):
    config = bench.config({"datasets": DATA, "variants": "orf", "D": 8, "ridge": {"folds": folds}})
    assert "a whole number from 2 to 1000" in bench.call("run", config, status=2).stderr

"""The metric `logistic`, against a dense Newton's method on exported features."""

import csv
import io
import json

import numpy as np
import pytest
from conftest import read_rows
from scipy.special import log_softmax

LEAST_LOG = np.log(np.finfo(float).eps)


def write_classes(folder, classes, rows=300, noise=0.5, lone=None):
    """Sectors of the plane. `lone` is the number of a row that gets a class of its own."""
    rng = np.random.default_rng(3)
    x = rng.normal(size=(rows, 2))
    angles = np.arctan2(*(x + noise * rng.normal(size=x.shape)).T) / (2 * np.pi) + 0.5
    labels = [f"c{int(angle * classes)}" for angle in angles]
    if lone is not None:
        labels[lone] = "lone"
    for name, part in ("train.csv", range(rows - 100)), ("test.csv", range(rows - 100, rows)):
        (folder / name).write_text("u,v,y\n" + "".join(f"{x[i, 0]},{x[i, 1]},{labels[i]}\n" for i in part))


def sweep(lambdas, **keys):
    return {"datasets": {"path": "train.csv", "test_path": "test.csv", "target": "y"}, "variants": "rff-paired",
            "D": 16, "seeds": 1, "metrics": ["logistic"], "logistic": {"lambda": lambdas}, **keys}


def export(bench, row=1):
    bench.call("export", "sweep.yaml", "--row", row, "-o", "arrays")
    arrays = {path.stem: np.load(path) for path in (bench.folder / "arrays").glob("*.npy")}
    classes = len(json.loads((bench.folder / "arrays" / "row.json").read_text())["classes"])
    return arrays["z_train"], arrays["y_train"].astype(int), arrays["z_test"], arrays["y_test"].astype(int), classes


def log_probabilities(z, y, z_new, classes, penalty):
    seen, y = np.unique(y, return_inverse=True)
    a, a_new = (np.column_stack([rows, np.ones(len(rows))]) for rows in (z, z_new))
    spread = np.eye(2)[1:] if classes == 2 else np.eye(len(seen))
    diagonal = np.tile(np.append(np.full(z.shape[1], 2 * penalty), 0), len(spread))

    def logs(rows, w):
        return log_softmax(rows @ w.reshape(len(spread), -1).T @ spread, axis=1)

    def objective(w):
        return -logs(a, w)[np.arange(len(y)), y].mean() + diagonal @ w**2 / 2

    w = np.zeros(len(diagonal))
    for _ in range(200):
        p = np.exp(logs(a, w))
        gradient = (spread @ (p - np.eye(len(seen))[y]).T @ a).ravel() / len(y) + diagonal * w
        p = p @ spread.T
        blocks = [[a.T * (p[:, j] * ((j == k) - p[:, k])) @ a for k in range(len(spread))] for j in range(len(spread))]
        step = np.linalg.lstsq(np.block(blocks) / len(y) + np.diag(diagonal), gradient, rcond=1e-14)[0]
        if step @ gradient < 1e-13 * objective(w):
            whole = np.full((len(z_new), classes), -np.inf)
            whole[:, seen] = logs(a_new, w - step)
            return np.maximum(whole, LEAST_LOG)
        while objective(w - step) > objective(w):
            step /= 2
        w -= step
    raise AssertionError("the reference did not converge")


def losses(z, y, z_new, y_new, classes, penalty):
    return -log_probabilities(z, y, z_new, classes, penalty)[np.arange(len(y_new)), y_new]


def check_row(bench, row, number=1, tolerance=1e-5):
    z, y, z_test, y_test, classes = export(bench, number)
    logs = log_probabilities(z, y, z_test, classes, float(row["logistic_lambda"]))
    assert (row["status"], row["reason"]) == ("ok", "")
    assert float(row["logistic_log_loss"]) == pytest.approx(-logs[np.arange(len(y_test)), y_test].mean(), abs=tolerance)
    assert float(row["logistic_test_error"]) == pytest.approx(np.mean(logs.argmax(axis=1) != y_test))


@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize("precision, tolerance", [("float64", 1e-5), ("float32", 1e-4)])
def test_the_columns_agree_with_dense_newton(bench, classes, precision, tolerance):
    write_classes(bench.folder, classes, rows=1300)
    rows = bench.run(sweep([1e-5, 1e-3], variants=["rff-paired", "nystrom"], D=[6, 12], precision=precision))
    for number, row in enumerate(rows, 1):
        check_row(bench, row, number, tolerance)


@pytest.mark.parametrize("classes", [2, 4])
def test_separable_classes_converge_at_a_tiny_lambda(bench, classes):
    write_classes(bench.folder, classes, rows=140, noise=0)
    check_row(bench, bench.run(sweep(1e-11, D=60))[0], tolerance=1e-4)


def test_a_confident_mistake_costs_what_scikit_learn_charges(bench):
    (bench.folder / "train.csv").write_text("u,y\n" + "".join(f"{u},{'ab'[u > 20]}\n" for u in range(40)))
    (bench.folder / "test.csv").write_text("u,y\n5,b\n6,a\n")
    (row,) = bench.run(sweep(1e-12))
    assert float(row["logistic_log_loss"]) == pytest.approx(-LEAST_LOG / 2)


def test_folds_choose_lambda_though_one_lacks_a_class(bench):
    write_classes(bench.folder, 3, lone=5)
    lambdas = [1e-7, 1e-4, 1e-1]
    (row,) = bench.run(sweep(lambdas, ridge={"folds": 3}))
    z, y, _, _, classes = export(bench)
    folds = np.array_split(np.arange(len(y)), 3)
    means = [sum(losses(np.delete(z, fold, 0), np.delete(y, fold), z[fold], y[fold], classes, penalty).sum()
                 for fold in folds) / len(y) for penalty in lambdas]
    assert float(row["logistic_lambda"]) == lambdas[np.argmin(means)] == 1e-4
    assert float(row["logistic_validation_log_loss"]) == pytest.approx(min(means), abs=1e-5)
    assert row["logistic_lambda_at_edge"] == "false"
    check_row(bench, row)


def test_a_fit_that_does_not_converge_is_a_failed_value(bench):
    write_classes(bench.folder, 3)
    config = sweep(None, metrics=["kernel_mse", "logistic"], logistic={"lambda": 1e-8, "max_steps": 3})
    (row,) = bench.run(config, status=1)
    assert row["status"] == "failed" and row["reason"].startswith("logistic: Newton's method did not converge")
    assert row["logistic_log_loss"] == row["logistic_test_error"] == "" != row["kernel_mse"]
    assert "did not converge" in bench.call("fit", "sweep.yaml", "--row", 1, "-o", "m", status=1).stderr
    (row,) = bench.run(sweep(None, logistic={"lambda": [1e-8, 100], "max_steps": 6}), out="some")
    assert float(row["logistic_lambda"]) == 100 and "the greatest is 1e-08" in row["reason"]


@pytest.mark.parametrize("classes, variant, precision", [(2, "nystrom", "float32"), (5, "sorf", "float64")])
def test_threads_and_held_features_change_no_byte(bench, classes, variant, precision):
    write_classes(bench.folder, classes, rows=3000)
    config = bench.config(sweep(1e-4, variants=variant, precision=precision, D=[32, 128]))
    refusal = bench.call("run", config, "-j1", "--memory=10MB", "--dry-run", status=2).stderr
    need = float(refusal.split("needs about ")[1].split(" MB")[0])
    # The features take 1.5 or 3 MB, and get half of what is spare: none are held, then some, then all.
    tables = set()
    for threads, megabytes in (1, need + 0.1), (1, need + 2), (3, 1000):
        bench.call("run", config, "-j", threads, f"--memory={megabytes:.1f}MB", "-o", megabytes)
        tables.add((bench.folder / str(megabytes) / "results.csv").read_bytes())
    assert len(tables) == 1


@pytest.mark.parametrize("classes, variant", [(2, "rff-paired"), (3, "nystrom")])
def test_a_saved_model_gives_probabilities(bench, classes, variant):
    write_classes(bench.folder, classes)
    bench.config(sweep(1e-4, variants=variant))
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model")
    header, *lines = csv.reader(io.StringIO(bench.call("predict", "model", "train.csv").stdout))
    assert header == ["prediction"] + [f"probability_c{k}" for k in range(classes)]
    given = np.array([line[1:] for line in lines], float)
    assert [line[0] for line in lines] == [f"c{k}" for k in given.argmax(axis=1)]
    z, y, _, _, _ = export(bench)
    expected = np.exp(log_probabilities(z, y, z, classes, 1e-4))
    assert np.sort(given, axis=0) == pytest.approx(np.sort(expected, axis=0), abs=1e-5)
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model", "--learner", "ridge")
    assert bench.call("predict", "model", "test.csv").stdout.startswith("prediction\n")


@pytest.mark.parametrize("keys, learner, message", [
    ({}, "svm", 'takes ridge or logistic, not "svm"'),
    ({"metrics": ["kernel_mse"]}, "logistic", "does not measure logistic"),
    ({"datasets": {"name": "f", "generator": "friedman1", "n": 50}}, "logistic", "logistic needs classes"),
    ({"ridge": {"lambda": 1, "validation_fraction": 0}}, "logistic", "nothing can choose among 2 lambdas"),
])
def test_fit_refuses_what_it_cannot_learn(bench, keys, learner, message):
    write_classes(bench.folder, 2)
    bench.config(sweep([1e-4, 1], **keys))
    assert message in bench.call("fit", "sweep.yaml", "--row", 1, "-o", "m", "--learner", learner, status=2).stderr


def test_each_learner_selects_by_its_own_validation_error(bench):
    write_classes(bench.folder, 3)
    # A weak penalty suits the wide kernel and a strong one the narrow, so the learners disagree.
    rows = bench.run(sweep(1e-9, metrics=["ridge_test_error", "logistic"], ridge={"lambda": 0.1}, seeds=2,
                           kernels={"name": "gaussian", "sigma_factor": [0.5, 16]}))
    bench.call("report", "out", "--select", "sigma_factor")
    summary = read_rows(min((bench.folder / "out").rglob("summary.csv")))
    winners = set()
    judges = {"ridge_test_error": "ridge_validation_mse", "logistic_log_loss": "logistic_validation_log_loss"}
    for score, judge in judges.items():
        best = min(rows[:2], rows[2:], key=lambda seeds, judge=judge: sum(float(row[judge]) for row in seeds))
        winners.add(best[0]["kernel_params"])
        (line,) = [line for line in summary if line["metric"] == score]
        assert "selected" in line["kernel_params"]
        assert float(line["mean"]) == pytest.approx(np.mean([float(row[score]) for row in best]))
    assert len(winners) == 2
    assert {line["kernel_params"] for line in read_rows(bench.folder / "out" / "selected.csv")} == winners

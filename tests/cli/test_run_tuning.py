"""`sigma: tuned` and `tuned-each`: what they choose, what has no say in it, and that the search is done once."""

import json
import re
import shlex

import numpy as np
import pytest
from conftest import BUILD, read_rows
from samples import column

DATA = {"name": "data", "generator": "friedman1", "n": 150, "d": 5}
BOTH = pytest.mark.parametrize("mode", ["tuned", "tuned-each"])
CLASS = """
import numpy as np

class Mine:
    uses_targets = True

    def __init__(self, n_components, sigma, random_state):
        self.width, self.sigma, self.seed = n_components, sigma, random_state

    def fit(self, X, y):
        with open("fits", "a") as log:
            print(self.sigma, len(y), file=log)
        if self.sigma < LEAST_SIGMA:
            raise ValueError("too narrow for me")
        self.w = np.random.default_rng(self.seed).normal(size=(X.shape[1], self.width // 2)) / self.sigma

    def transform(self, X):
        return np.hstack([np.cos(X @ self.w), np.sin(X @ self.w)]) * np.sqrt(2 / self.width)
"""


def sweep(mode, **keys):
    return {"datasets": DATA, "kernels": {"name": "gaussian", "sigma": mode}, "variants": ["rff-paired", "nystrom"],
            "D": [4, 16, 64], "seeds": 2, **keys}


def data_file(bench, x, y, name="data.csv"):
    np.savetxt(bench.folder / name, np.column_stack([x, y]), "%.17g", ",")
    return {"name": "data", "path": name, "target": "last", "task": "regression"}


def factors(bench, config):
    """The chosen sigmas over the median, and the rows."""
    rows = bench.run(config)
    median = bench.run({**config, "kernels": "gaussian"}, out="median")
    return column(rows, "sigma") / column(median, "sigma"), rows


def journal_bytes(bench):
    """Without the files' first lines."""
    return sum(len(path.read_bytes().partition(b"\n")[2]) for path in (bench.folder / "out/journal").glob("*.journal"))


def python_class(bench, least_sigma=0):
    (bench.folder / "mine.py").write_text(CLASS.replace("LEAST_SIGMA", str(least_sigma)))
    bench.env["RFFBENCH_PYTHON"] = "/usr/bin/python3"
    return ["--python", "mine=mine.py:Mine"]


def test_tuned_takes_the_sigma_of_the_least_exact_validation_error(bench):
    metrics = ["ridge_test_error", "exact_ridge"]
    grid = bench.run(sweep("", kernels={"name": "gaussian", "sigma_factor": [2 ** (k / 2) for k in range(-4, 9)]},
                           variants="rff-paired", D=4, seeds=1, metrics=metrics, ridge={"folds": 5}), out="grid")
    best = grid[column(grid, "exact_validation_rmse").argmin()]
    rows = bench.run(sweep("tuned"))
    assert {row["kernel_params"] for row in rows} == {"sigma=tuned"}
    assert column(rows, "sigma") == pytest.approx(float(best["sigma"]))


@BOTH
def test_the_rows_are_those_of_the_chosen_sigma(bench, mode):
    config = sweep(mode, variants="nystrom", precision=["float64", "float32"], seeds=1)
    rows = bench.run(config)
    assert len({(row["D"], row["sigma"]) for row in rows}) == 3  # the precisions share it
    assert (len({row["sigma"] for row in rows}) > 1) == (mode == "tuned-each")
    for row in rows[:3]:
        [given] = bench.run({**config, "kernels": {"name": "gaussian", "sigma": float(row["sigma"])},
                             "D": int(row["D"]), "precision": "float64"}, out="given")
        for name in ("kernel_mse", "ridge_test_error"):
            assert float(row[name]) == pytest.approx(float(given[name]), rel=1e-5)


@BOTH
def test_the_search_crosses_a_plateau_to_a_far_minimum(bench, mode):
    x = np.random.default_rng(0).uniform(-1, 1, (250, 1))
    found, rows = factors(bench, sweep(mode, datasets=data_file(bench, x, np.sin(70 * x)), variants="nystrom", D=100))
    assert (found <= 1 / 8).all() and (column(rows, "ridge_test_error") < 0.1).all()


@BOTH
@pytest.mark.parametrize("targets", ["noise", "constant", "linear"])
def test_curves_without_a_clear_minimum_end(bench, mode, targets):
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(300, 3)), random.normal(size=300)
    y = {"noise": noise, "constant": np.ones(300), "linear": x.sum(axis=1) + noise}[targets]
    found, rows = factors(bench, sweep(mode, datasets=data_file(bench, x, y), D=16))
    assert (column(rows, "ridge_test_error") < 1.3).all()
    if targets == "constant":
        assert (found == 1).all()
    if targets == "linear":
        assert ((found >= 1) & (found <= 64)).all()


@BOTH
def test_data_without_targets_is_refused(bench, mode):
    done = bench.call("run", bench.config(sweep(mode, datasets={"generator": "grid"})), "-o", "out", status=2)
    assert "has no targets to tune sigma on" in done.stderr and not (bench.folder / "out").exists()


@BOTH
def test_test_rows_choose_nothing(bench, mode):
    random = np.random.default_rng(0)
    x = random.normal(size=(120, 2))
    data = {**data_file(bench, x, np.sin(2 * x).sum(axis=1)), "test_path": "test.csv"}
    found = []
    for scale in (1, 50):
        data_file(bench, scale * x[:30], random.normal(size=30), "test.csv")
        found.append(list(column(bench.run(sweep(mode, datasets=data)), "sigma")))
    assert found[0] == found[1]


@BOTH
def test_threads_shards_and_other_entries_change_no_byte(bench, mode):
    config = sweep(mode, datasets={**DATA, "splits": 2})
    rows = bench.run(config, "-j", 1, out="one")
    assert bench.run(config, "-j", 3, out="three") == rows
    for shard in range(3):
        bench.call("run", "sweep.yaml", "-o", "out", "--shard", f"{shard}/3")
    before = journal_bytes(bench)
    assert bench.run(config) == rows and journal_bytes(bench) == before
    alone = bench.run({**config, "variants": "nystrom", "seeds": [1], "metrics": "kernel_mse"}, out="alone")
    wanted = [row for row in rows if (row["variant"], row["seed"]) == ("nystrom", "1")]
    assert [(row["sigma"], row["kernel_mse"]) for row in alone] == [(row["sigma"], row["kernel_mse"]) for row in wanted]


@BOTH
def test_a_dry_run_counts_the_search_and_a_rerun_repeats_none(bench, mode):
    config = bench.config(sweep(mode))
    forecast = bench.call("run", config, "-o", "out", "--dry-run").stdout
    assert re.search(rf"Tuning: {1 if mode == 'tuned' else 2} search(es)? for sigma, in about \d+ more", forecast)
    assert not (bench.folder / "out").exists()
    rows, whole = bench.run(sweep(mode)), journal_bytes(bench)
    forecast = bench.call("run", "sweep.yaml", "-o", "out", "--dry-run").stdout
    assert "12 already done" in forecast and "Tuning" not in forecast
    more = bench.config(sweep(mode, seeds=3, metrics=["risk", "kernel_mse"], spectral_lambda=0.1), "more.yaml")
    assert "Tuning" not in bench.call("run", more, "-o", "out", "--dry-run").stdout

    # As if the run had died in the middle of its search.
    journal = bench.folder / "out/journal/main.journal"
    journal.write_bytes(journal.read_bytes()[:200])
    assert "Tuning" in bench.call("run", "sweep.yaml", "-o", "out", "--dry-run").stdout
    assert bench.run(sweep(mode)) == rows and whole <= journal_bytes(bench) < whole + 100


def test_the_memory_of_the_search_counts(bench):
    config = sweep("median", datasets={**DATA, "n": 3000}, variants="rff-paired", D=1024, metrics="kernel_mse",
                   eval_points=10)
    bench.call("run", bench.config(config), "--dry-run", "--memory", "60M", "-j", 1)
    config["kernels"]["sigma"] = "tuned-each"
    assert "of memory" in bench.call("run", bench.config(config), "--memory", "60M", "-j", 1, status=2).stderr


@BOTH
def test_export_and_fit_use_the_chosen_sigma(bench, mode):
    rows = bench.run(sweep(mode, seeds=1))
    for number, config in [(4, "sweep.yaml"), (6, "out/config.yaml")]:
        row = rows[number - 1]
        bench.call("export", config, "--row", number, "-o", f"row{number}")
        assert json.loads((bench.folder / f"row{number}/row.json").read_text())["sigma"] == float(row["sigma"])
        printed = bench.call("fit", config, "--row", number, "-o", "model").stdout
        assert f"test RMSE {float(row['ridge_test_error']):.6g}" in printed


def test_skipped_rows_need_no_search(bench):
    rows = bench.run(sweep("tuned-each", variants=["tensorsketch", "rff-paired"], D=8))
    assert [(row["status"], row["sigma"] == "") for row in rows] == [("skipped", True)] * 2 + [("ok", False)] * 2
    bench.call("report", "out")


def test_a_plugin_and_a_sampler_are_tuned(bench):
    plugins = BUILD / "tests/plugins"
    guests = ["--plugin", plugins / "taylor.so", "--sampler", "mine=" + shlex.quote(str(plugins / "normal_sampler"))]
    x = np.random.default_rng(0).uniform(-1, 1, (100, 1))
    config = sweep("tuned-each", datasets=data_file(bench, x, np.sin(9 * x)), variants=["taylor", "mine"], D=16)
    rows, before = bench.run(config, *guests), journal_bytes(bench)
    median = bench.run({**config, "kernels": "gaussian"}, *guests, out="median")
    for variant in ("taylor", "mine"):
        assert (column(rows, "ridge_validation_rmse", variant=variant).mean()
                < column(median, "ridge_validation_rmse", variant=variant).mean())
    assert bench.run(config, *guests) == rows and journal_bytes(bench) == before


def test_a_python_variant_is_tuned_once_and_never_sees_the_targets_that_judge_it(bench):
    config, guest = sweep("tuned-each", variants="mine", D=16, ridge={"folds": 5}), python_class(bench)
    rows = bench.run(config, *guest)
    fits = np.loadtxt(bench.folder / "fits")
    assert len(set(fits[:, 0])) >= 3 and fits[-1, 0] == float(rows[0]["sigma"])
    assert set(fits[:, 1]) == {0.8 * int(rows[0]["n_train"])}
    assert bench.run(config, *guest) == rows and len(np.loadtxt(bench.folder / "fits")) == len(fits)


def test_failed_probes_are_reported(bench):
    config = bench.config(sweep("tuned-each", variants="mine", D=16))
    done = bench.call("run", config, "-o", "out", *python_class(bench, least_sigma=2))
    assert re.search("In tuning, 2 passes failed.*too narrow for me", done.stderr)
    bench.call("run", config, "-o", "out", *python_class(bench, least_sigma=1000), status=1)
    for row in read_rows(bench.folder / "out/results.csv"):
        assert (row["status"], row["sigma"]) == ("failed", "") and "no sigma could be tuned" in row["reason"]

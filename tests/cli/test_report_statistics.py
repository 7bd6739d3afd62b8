"""The report's numbers against SciPy, and the coverage of its intervals."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from report_runs import WIDTHS, grid, noisy_rows, write_run
from scipy import special, stats

sys.path.insert(0, str(ROOT / "tools/studies"))
import report_coverage  # noqa: E402


def report(bench, rows, *options, name="summary.csv"):
    write_run(bench.folder / "out", rows)
    bench.call("report", "out", "--limit", 0, *options)
    return pd.read_csv(bench.folder / "out" / name, keep_default_na=False, na_values=[""])


def one(frame, query):
    (row,) = frame.query(query).to_dict("records")
    return row


def mean_interval(values):
    n, mean = len(values), np.mean(values)
    dispersion = max(stats.variation(values, ddof=1) ** 2, 2 * n / (n - 1) * np.log(mean / stats.gmean(values)))
    half = stats.t.ppf(0.975, n - 1) * np.sqrt(dispersion / n + dispersion ** 2 / (2 * n - 2))
    return mean * np.exp([-half, half])


def paired_ratio(a, b):
    half = stats.t.ppf(0.975, len(a) - 1) * stats.sem(a / a.mean() - b / b.mean())
    return a.mean() / b.mean() * np.exp([0, -half, half])


def ratio_of(row):
    return [row["ratio"], row["ratio_low"], row["ratio_high"]]


def test_one_split_agrees_with_scipy(bench):
    rows = noisy_rows()
    summary = report(bench, rows)
    assert list(summary) == ("dataset dataset_params kernel kernel_params variant variant_params precision D metric "
                             "count mean sd median low high ratio ratio_low ratio_high note").split()
    assert len(summary) == 8
    a, b = (pd.DataFrame(rows).query("variant == @name and D == 128", local_dict={"name": name}).kernel_mse.values
            for name in ("orf", "rff-paired"))
    row = one(summary, "variant == 'orf' and D == 128")
    assert [row[name] for name in ("count", "mean", "sd", "median", "low", "high")] == pytest.approx(
        [8, a.mean(), a.std(ddof=1), np.median(a), *mean_interval(a)], rel=1e-9)

    parts = np.array([stats.sem(a) / a.mean(), stats.sem(b) / b.mean()]) ** 2
    half = stats.t.ppf(0.975, 7 * parts.sum() ** 2 / (parts ** 2).sum()) * parts.sum() ** 0.5
    assert ratio_of(row) == pytest.approx(a.mean() / b.mean() * np.exp([0, -half, half]), rel=1e-8)
    assert ratio_of(one(summary, "variant == 'rff-paired' and D == 128")) == [1, 1, 1]


def test_splits_are_the_unit_and_ratios_use_the_shared_ones(bench):
    rows = [row for row in noisy_rows(split=range(5), D=[64]) if (row["variant"], row["split"]) != ("orf", 4)][1:]
    for row in rows:
        row["kernel_mse"] *= 1 + row["split"]
    summary = report(bench, rows)
    means = pd.DataFrame(rows).groupby(["variant", "split"]).kernel_mse.mean()
    base = one(summary, "variant == 'rff-paired'")
    assert [base["count"], base["low"], base["high"]] == pytest.approx([5, *mean_interval(means["rff-paired"])])
    assert ratio_of(one(summary, "variant == 'orf'")) == pytest.approx(
        paired_ratio(means["orf"].values, means["rff-paired"].values[:4]))


def test_settings_of_one_variant_are_paired_by_seed(bench):
    rows = noisy_rows(("orf",), variant_params=["norms=fixed", "norms=coupled"], D=[64])
    summary = report(bench, rows, "--baseline", "orf (norms=coupled)")
    values = np.array([row["kernel_mse"] for row in rows]).reshape(8, 2)
    assert ratio_of(one(summary, "variant_params == 'norms=fixed'")) == pytest.approx(paired_ratio(*values.T))


def test_slopes_resample_seeds(bench):
    rows = noisy_rows(("orf",))
    values = np.array([row["kernel_mse"] for row in rows]).reshape(4, 8)

    def slope(part):
        return stats.linregress(np.log(WIDTHS), np.log(part.mean(axis=1))).slope

    error = np.sqrt(7 * np.var([slope(np.delete(values, seed, axis=1)) for seed in range(8)]))
    (row,) = report(bench, rows, name="slopes.csv").to_dict("records")
    assert [row["slope"], row["low"], row["high"]] == pytest.approx(
        [slope(values), *stats.t.interval(0.95, 7, slope(values), error)])

    # A factor that a seed has at every D says nothing about the slope.
    for row in rows:
        row["kernel_mse"] = (1 + row["seed"]) / row["D"]
    (row,) = report(bench, rows, name="slopes.csv").to_dict("records")
    assert [row["low"], row["high"]] == pytest.approx([-1, -1])


def test_a_slope_has_an_interval_when_one_seed_dwarfs_the_rest(bench):
    rows = noisy_rows(("nystrom",))
    for row in rows:
        row["ridge_test_error"] = row.pop("kernel_mse")
    rows[0]["ridge_test_error"] *= 1e20
    (row,) = report(bench, rows, name="slopes.csv").to_dict("records")
    assert row["low"] < row["slope"] < -1 < row["high"]


def test_needed_width_is_interpolated_and_never_extrapolated(bench):
    factors = {"rff-paired": 1, "orf": 0.3, "nystrom": 0.01, "fastfood": 2}
    rows = grid(variant=factors, D=WIDTHS, seed=range(4))
    for row in rows:
        row["kernel_mse"] = factors[row["variant"]] / row["D"] * [0.95, 1.05][row["seed"] % 2]
    needs = report(bench, rows, name="targets.csv")
    assert list(zip(needs.D_needed, needs.kind)) == [
        (512, "interpolated"), (154, "interpolated"), (64, "at_most"), (512, "more_than")]
    assert [needs.low[1], needs.high[1]] == list(np.ceil(0.3 * 512 * mean_interval([0.95, 1.05] * 2)))
    assert report(bench, rows, "--target", "kernel_mse=0.005", name="targets.csv").D_needed[0] == 200


def test_selection_follows_validation_error_in_each_split(bench):
    rows = grid(split=[0, 1], kernel_params=["sigma=median;sigma_factor=1", "sigma=median;sigma_factor=2"],
                variant=["rff-paired", "orf"], seed=[0, 1])
    for row in rows:
        factor = int(row["kernel_params"][-1])
        wins = factor == 1 + (row["split"] if row["variant"] == "orf" else 0)
        # The winner is better only on average over seeds, and is the worse on test rows.
        row.update(ridge_validation_mse=[1, 3][row["seed"]] if wins else 2.5, kernel_mse=factor,
                   ridge_test_error=10 * factor if wins else 1)
    summary = report(bench, rows, "--select", "sigma_factor")
    row = one(summary, "metric == 'ridge_test_error' and variant == 'orf'")
    assert [row["kernel_params"], row["mean"], row["ratio"]] == ["sigma=median;sigma_factor=selected", 15, 1.5]
    assert list(summary.query("metric == 'kernel_mse' and variant == 'orf'")["mean"]) == [1, 2]
    choices = pd.read_csv(bench.folder / "out/selected.csv").query("variant == 'orf'")
    assert sorted(zip(choices.split, choices.kernel_params.str[-1])) == [(0, "1"), (1, "2")]

    (bench.folder / "out/config.yaml").write_text("report: {select: sigma_factor, baseline: orf}\n")
    assert one(report(bench, rows), "metric == 'ridge_test_error' and variant == 'orf'")["ratio"] == 1
    assert 'did you mean "sigma_factor"' in bench.call("report", "out", "--select", "sigma_facter", status=2).stderr


def test_selecting_a_parameter_of_the_baseline_keeps_both_kinds_of_ratio(bench):
    rows = grid(variant=["leverage"], variant_params=["pool=2", "pool=4"]) + grid(variant=["orf"])
    for row, validation, error in zip(rows, [2, 1, 1], [2, 4, 8]):
        row.update(ridge_validation_mse=validation, ridge_test_error=error, kernel_mse=error)
    ratios = report(bench, rows, "--select", "pool", "--baseline", "leverage").query("variant == 'orf'")
    assert dict(zip(ratios.metric, ratios.ratio.fillna(0))) == {
        "kernel_mse": 4, "ridge_test_error": 2, "ridge_validation_mse": 0}


def coverage(bench, trials, seeds, splits):
    """How often the intervals hold the true mean, ratio and slope. The values of D share half of their noise."""
    rng = np.random.default_rng(0)
    widths = np.array([64, 128, 256])
    draws = rng.gamma(12, 1 / 24, (trials, splits, 2, seeds, 4))
    errors = (draws[..., :3] + draws[..., 3:]) / widths * np.array([1, 0.5])[:, None, None]
    if splits > 1:
        errors *= rng.gamma(25, 1 / 25, (trials, splits, 1, 1, 1))
    rows = grid(dataset=range(trials), split=range(splits), variant=["rff-paired", "orf"], seed=range(seeds), D=widths)
    for row, error in zip(rows, errors.ravel()):
        row["kernel_mse"] = error
    cells = report(bench, rows).query("variant == 'orf' and D == 64")
    slopes = pd.read_csv(bench.folder / "out/slopes.csv").query("variant == 'orf'")
    return [((low <= truth) & (truth <= high)).mean() for low, truth, high in [
        (cells.low, 0.5 / 64, cells.high), (cells.ratio_low, 0.5, cells.ratio_high), (slopes.low, -1, slopes.high)]]


@pytest.mark.parametrize("seeds, splits", [(10, 1), (2, 5)])
def test_intervals_cover_95_percent(bench, seeds, splits):
    trials = 600
    assert coverage(bench, trials, seeds, splits) == pytest.approx([0.95] * 3, abs=3.5 * (0.0475 / trials) ** 0.5)


def test_intervals_cover_95_percent_of_real_kernel_errors(bench):
    trials = 500
    shares = report_coverage.coverage(bench, report_coverage.long_run(bench, "cloud", 10 * trials), 10)
    assert shares == pytest.approx([0.95] * 3, abs=3.5 * (0.0475 / trials) ** 0.5)


def test_intervals_cover_93_percent_in_one_dimension(bench):
    trials = 1000
    mean, _, _ = report_coverage.coverage(bench, report_coverage.long_run(bench, "line", 10 * trials), 10)
    assert 0.93 <= mean <= 0.95 + 3.5 * (0.0475 / trials) ** 0.5


def table_entries(bench, metric="kernel_mse"):
    """The first column of means in the Markdown table, by variant."""
    bench.call("report", "out", "--limit", 1)
    (path,) = (bench.folder / "out/tables").glob(f"{metric}*.md")
    return dict(line.strip("| ").split(" | ")[:2] for line in path.read_text().splitlines()[4:])


@pytest.mark.parametrize("task, errors", [
    ("regression", [4.5, 7.6, 15.2]), ("regression", [0, 0, 3]), ("regression", [1e-30, 1]),
    ("classification", [0, 0, 0.02]), ("classification", [0.6, 0.99, 1]), ("classification", [0.1, 0.9])])
def test_intervals_stay_where_errors_can_be(bench, task, errors):
    rows = [{"split": split, "task": task, "ridge_test_error": error} for split, error in enumerate(errors)]
    (row,) = report(bench, rows).to_dict("records")
    assert 0 < row["low"] < row["mean"] < row["high"] < (1 if task == "classification" else np.inf)
    assert re.fullmatch(r"\*\*\S+ \((0\.0*)?[1-9]\S* to \S+\)\*\*", table_entries(bench, "ridge")["rff-paired"])


def test_an_error_rate_has_the_interval_of_its_log_odds(bench):
    rates = np.array([0.02, 0.05, 0.03, 0.08])
    rows = [{"split": split, "task": "classification", "ridge_test_error": rate} for split, rate in enumerate(rates)]
    (row,) = report(bench, rows).to_dict("records")
    ends = stats.t.interval(0.95, 3, special.logit(rates.mean()), stats.sem(rates) / rates.mean() / (1 - rates.mean()))
    assert [row["low"], row["high"]] == pytest.approx(special.expit(ends))


def test_no_mean_is_bold_while_a_lower_one_is_plain(bench):
    errors = {"rff-paired": [4.5, 7.6, 15.2], "orf": [6.6, 7.0, 7.4], "sorf": [5.6, 6.0, 6.3], "qmc": [6.4, 5.7, 6.2]}
    rows = grid(variant=errors, split=range(3))
    for row in rows:
        row["kernel_mse"] = errors[row["variant"]][row["split"]] / 1000
    # The noisy worst ties with the best, and orf does not.
    summary = report(bench, rows, "--baseline", "sorf")
    assert list(summary.variant[summary.ratio_low > 1]) == ["orf"]
    assert {name for name, entry in table_entries(bench).items() if "**" in entry} == {"sorf", "qmc"}


@pytest.mark.parametrize("first, metrics", [
    (0, ["kernel_mse", "uniform_error"]), (10, ["kernel_mse", "uniform_error"]), (20, ["kernel_mse"])])
def test_positive_features_have_intervals_only_near_the_origin(bench, first, metrics):
    bench.call("run", "-o", "out", bench.config({
        "datasets": ["diabetes"], "kernels": [{"name": "gaussian", "sigma_factor": [1, 4]}], "D": [64, 256],
        "variants": ["rff-paired", "nystrom", {"name": "positive", "orthogonal": False}],
        "seeds": list(range(first, first + 10)), "metrics": metrics}))
    assert "positive (orthogonal=false) is not ranked" in bench.call("report", "out", "--limit", 0).stdout
    for name in ("summary.csv", "slopes.csv", "targets.csv"):
        rows = pd.read_csv(bench.folder / "out" / name).query("metric in @metrics")
        far = (rows.variant == "positive") & rows.kernel_params.str.endswith("=1")
        if name == "summary.csv":
            assert list(rows.note == "heavy_tail") == list(far)
            for column in ("low", "high", "ratio", "ratio_low", "ratio_high"):
                assert list(rows[column].isna()) == list(far)
        else:
            assert "positive" in set(rows.variant) and not far.any()


def test_a_mean_that_one_draw_makes_is_not_ranked(bench):
    rows = noisy_rows(("rff-paired", "plugin"), D=[64])
    for row in rows:
        row["kernel_mse"] *= 20 if row["variant"] == "rff-paired" else 100 if row["seed"] == 3 else 1
    summary = report(bench, rows)
    assert list(summary.variant[summary.low.isna()]) == ["plugin"]
    assert summary["mean"][1] < summary["mean"][0]
    entries = table_entries(bench)
    assert re.fullmatch(r"[0-9.]+ \(\?\)", entries["plugin"]) and "**" not in entries["rff-paired"]
    # Ratios to it would say no more than it does.
    assert report(bench, rows, "--baseline", "plugin").ratio.isna().all()


def test_skewed_errors_are_pointed_out(bench):
    rows = noisy_rows()
    assert "skewed" not in bench.call("report", write_run(bench.folder / "out", rows), "--limit", 0).stderr
    for row in rows:
        row["kernel_mse"] *= 10 if row["seed"] == 0 else 1
    assert "skewed" in bench.call("report", write_run(bench.folder / "out", rows), "--limit", 0).stderr

"""`compare` fails what is worse, missing or unknowable, and passes the rest."""

import csv
import json
import re
import shutil

import numpy as np
import pytest
from conftest import ROOT, Bench, read_rows
from scipy import stats

OTHER_RUN = ROOT / "tests/cli/fixtures/run-0.1"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("base"))
    bench.run({"datasets": ["digits"], "variants": ["rff-paired", "orf"], "D": [128], "seeds": 200, "eval_points": 200,
               "metrics": ["kernel_mse", "uniform_error"]})
    return bench.folder / "out"


def derive(bench, base, name, seeds=range(100), edit=lambda row: row):
    """A copy of the base run with some of its seeds. `edit` returns each row's replacement, or None."""
    (bench.folder / name).mkdir()
    shutil.copy(base / "run.json", bench.folder / name)
    rows = read_rows(base / "results.csv")
    with open(bench.folder / name / "results.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(filter(None, (edit(row) for row in rows if int(row["seed"]) in seeds)))
    return name


def scale(factor):
    factors = {"rff-paired": factor, "orf": 1}
    return lambda row: {**row, "kernel_mse": float(row["kernel_mse"]) * factors[row["variant"]]}


def change_one(**changes):
    return lambda row: {**row, **changes} if (row["variant"], row["seed"]) == ("orf", "3") else row


def compare(bench, base, *args, status=0, old=range(100), **new):
    folders = derive(bench, base, "old", old), derive(bench, base, "new", **new)
    return bench.call("compare", *folders, *args, status=status).stdout


def test_other_seeds_pass_and_intervals_are_corrected_for_their_number(bench, base):
    out = compare(bench, base, seeds=range(100, 200))
    old, new = np.array([float(row["kernel_mse"]) for row in read_rows(base / "results.csv")[:200]]).reshape(2, 100)
    shares = np.array([values.var(ddof=1) / values.mean() ** 2 / 100 for values in [old, new]])
    reach = stats.t.isf(0.01 / 4, 99 * shares.sum() ** 2 / (shares ** 2).sum()) * np.sqrt(shares.sum())
    printed = re.search(r"same +kernel_mse .* (\S+) +\[(\S+), (\S+)\] .*rff-paired", out).groups()
    assert list(map(float, printed)) == pytest.approx(new.mean() / old.mean() * np.exp([0, -reach, reach]), rel=1e-3)


def test_a_fifth_more_error_is_caught_with_100_other_seeds(bench, base):
    [line] = re.findall(r"WORSE.*", compare(bench, base, seeds=range(100, 200), edit=scale(1.2), status=1))
    assert "kernel_mse" in line and "rff-paired" in line


@pytest.mark.parametrize("factor, args, status", [
    (1, [], 0), (1.04, [], 0), (1.06, [], 1), (1.06, ["--tolerance", 0.1], 0), (1, ["--tolerance", 0], 0), (0.5, [], 0),
    (1 + 1e-13, ["--exact"], 0), (1 + 1e-6, ["--exact"], 1), (0.5, ["--exact"], 1),
])
def test_equal_seeds_are_paired_so_the_tolerance_is_sharp(bench, base, factor, args, status):
    compare(bench, base, *args, old=range(10), seeds=range(10), edit=scale(factor), status=status)


@pytest.mark.parametrize("edit, words", [
    (lambda row: row if row["variant"] != "orf" else None, "missing from the new run"),
    (lambda row: row if (row["variant"], row["seed"]) != ("orf", "3") else None, "missing split 0, seed 3"),
    (lambda row: {**row, "uniform_error": ""}, "missing uniform_error"),
    (change_one(status="failed", reason="it broke", kernel_mse="", uniform_error=""), "newly failed (it broke)"),
    (change_one(status="skipped", reason="no", kernel_mse="", uniform_error=""), "newly skipped"),
    (lambda row: {**row, "D": 64}, "nothing matched"),
    (lambda row: {**row, "n_eval": 100}, "the data differ"),
    (lambda row: {**row, "sigma": 3}, "the data differ"),
])
def test_a_green_run_must_mean_something(bench, base, edit, words):
    assert words in compare(bench, base, edit=edit, status=1)


@pytest.mark.parametrize("old, new", [([0], [1]), ([0, 1], [2, 3]), ([0, 1, 2], [3, 4, 5])])
def test_too_few_seeds_fail(bench, base, old, new):
    assert "too few seeds" in compare(bench, base, old=old, seeds=new, status=1)


@pytest.mark.parametrize("old, new", [([0], [0]), ([0, 1], [0, 1]), ([0, 1], range(5))])
def test_unchanged_draws_pass_at_once(bench, base, old, new):
    assert compare(bench, base, old=old, seeds=new).count("unchanged") == 4


def spread(mean, deviation):
    return lambda row: {**row, "kernel_mse": mean * (1 + deviation * (-1) ** int(row["seed"])), "uniform_error": ""}


@pytest.mark.parametrize("factor, args, status", [(1, [], 0), (1.1, [], 1), (1.1, ["--rule-out", 0.4], 0),
                                                  (1, ["--rule-out", 0.04], 1), (1.1, ["--tolerance", 0.3], 0)])
def test_a_pass_has_ruled_out_the_rise(bench, base, factor, args, status):
    # The log ratio has a standard error of 0.081, so its bound lies a factor of 1.22 above it.
    out = bench.call("compare", derive(bench, base, "old", range(20), spread(1, 0.25)),
                     derive(bench, base, "new", range(20, 40), spread(factor, 0.25)), *args, status=status).stdout
    assert "WORSE" not in out and ("UNSURE" in out) == bool(status)


def test_the_advised_number_of_seeds_settles_any_ratio(bench, base):
    def said(count, factor):
        old = derive(bench, base, f"old-{count}-{factor}", range(count), spread(1, 0.2))
        new = derive(bench, base, f"new-{count}-{factor}", range(100, 100 + count), spread(factor, 0.2))
        return bench.call("compare", old, new, status=int(factor > 1.12 or count < 50)).stdout
    needed = int(re.search(r"about (\d+) seeds in each run", said(10, 1.1))[1])
    assert all("UNSURE" not in said(needed, factor) for factor in (1.1, 1.15, 1.18))
    assert "UNSURE" in said(needed // 2, 1.15)


def test_a_small_but_certain_rise_is_not_called_same(bench, base):
    assert re.search("allowed +kernel_mse.*rff-paired", compare(bench, base, edit=scale(1.04)))


def widths(factors, copies=False):
    """Rows as 10 seeds at each of 10 widths, which have draws of their own or are copies of each other."""
    def edit(row):
        width, seed = divmod(int(row["seed"]) % 100, 10)
        noise = np.random.default_rng(int(row["seed"]) - copies * 10 * width).normal(0, 0.1)
        return {**row, "D": width + 1, "seed": seed + int(row["seed"]) // 100 * 100, "uniform_error": "",
                "kernel_mse": factors[width] * (1 + noise)} if row["variant"] == "orf" else None
    return edit


def compare_widths(bench, base, factors, copies=False):
    return bench.call("compare", derive(bench, base, "old", edit=widths([1] * 10, copies)),
                      derive(bench, base, "new", range(100, 200), widths(factors, copies)), status=1).stdout


def test_a_rise_in_every_cell_shows_in_the_pool(bench, base):
    assert re.search("WORSE .* orf, 10 cells pooled", compare_widths(bench, base, [1.16] * 10))


def test_copies_of_a_cell_add_no_evidence(bench, base):
    intervals = re.findall(r"\[.*\]", compare_widths(bench, base, [1.25] * 10, copies=True))
    assert len(intervals) == 11 and len(set(intervals)) == 1


def test_a_rise_in_one_cell_does_not_hide_in_the_pool(bench, base):
    out = compare_widths(bench, base, [1.3] + [0.8] * 9)
    assert re.search("better .* pooled", out) and re.search(r"(WORSE|UNSURE) .* D=1\n", out)


@pytest.mark.parametrize("sigma, test_error, status, words", [
    (1, 0.1, 1, "WORSE   kernel_mse"), (2, 0.1, 0, "left out in 2 cells"), (2, 0.2, 1, "WORSE   ridge_test_error"),
    (2, "", 1, "add ridge_test_error")])
def test_tuned_runs_compare_kernel_errors_only_at_one_sigma(bench, base, sigma, test_error, status, words):
    def tuned(sigma, factor, test_error):
        return lambda row: {**scale(factor)(row), "kernel_params": "sigma=tuned-each", "sigma": sigma,
                            "ridge_test_error": test_error}
    assert words in bench.call("compare", derive(bench, base, "old", edit=tuned(1, 1, test_error and 0.1)),
                               derive(bench, base, "new", edit=tuned(sigma, 3, test_error)), status=status).stdout


@pytest.mark.parametrize("pair", ["rff-paired,orf", "orf,rff-paired"])
@pytest.mark.parametrize("change", [{"kernel": "laplacian"}, {"D": 2}])
def test_only_a_kernel_that_a_variant_never_ran_on_is_excused(bench, base, pair, change):
    def edit(row):
        skip = {"status": "skipped", "reason": "no", "kernel_mse": "", "uniform_error": ""}
        return row if int(row["seed"]) < 50 else {**row, **change, **(skip if row["variant"] == "orf" else {})}
    status = int("D" in change and pair == "rff-paired,orf")
    out = bench.call("compare", derive(bench, base, "run", edit=edit), "--variants", pair, "--tolerance", 9,
                     status=status).stdout
    assert ("since orf never ran on it" in out) == ("kernel" in change)


def test_exact_needs_only_one_seed_but_the_same_one(bench, base):
    compare(bench, base, "--exact", old=[0], seeds=[0])
    assert "missing" in bench.call("compare", "old", derive(bench, base, "other", [1]), "--exact", status=1).stdout


@pytest.mark.parametrize("change, words", [
    (lambda record: record["datasets"][0].update(sha256="0"), "the data differ"),
    (lambda record: record.update(complete=False), "not complete"),
])
def test_the_run_record_is_checked(bench, base, change, words):
    path = bench.folder / derive(bench, base, "new", range(200)) / "run.json"
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))
    assert words in bench.call("compare", base, "new", status=1).stdout


def test_data_prepared_differently_is_not_judged_until_a_key_restores_it(bench):
    def run(out, **keys):
        bench.run({"datasets": {"name": "digits", "max_train": 50, **keys}, "variants": "orf", "D": 8, "seeds": 2,
                   "eval_points": 20}, out=out)

    for out, keys in {"old": {"scaling": "standard"}, "restored": {"scaling": "standard"}, "new": {},
                      "other": {"drop": 2}}.items():
        run(out, **keys)
    # As version 0.1.0 wrote it, where standard was the default and went unrecorded.
    for path in bench.folder / "old/run.json", bench.folder / "old/results.csv":
        path.write_text(re.sub(r';scaling=standard|"scaling": "standard",', "", path.read_text()))
    said = bench.call("compare", "old", "new", status=1).stdout
    assert "`scaling: standard` in the old run and `scaling: shared` in the new" in said and "verdict" not in said
    assert "the new run has digits (drop=2" in bench.call("compare", "new", "other", status=1).stdout
    assert "PASS" in bench.call("compare", "old", "restored", "--exact").stdout


@pytest.mark.parametrize("factor, status", [(1, 0), (1.3, 1)])
def test_between_runs_many_seeds_make_up_for_few_splits(bench, base, factor, status):
    def splitter(factor):
        return lambda row: {**scale(factor)(row), "split": int(row["seed"]) % 2, "seed": int(row["seed"]) // 2}
    out = bench.call("compare", derive(bench, base, "old", edit=splitter(1)),
                     derive(bench, base, "new", range(100, 200), splitter(factor)), status=status).stdout
    assert "UNSURE" not in out


def test_between_variants_splits_are_the_unit(bench, base):
    # The error halves on two splits and quadruples on two. Seeds pooled across them would call that certain.
    def edit(row):
        seed, split = divmod(int(row["seed"]), 4)
        error = 1 if row["variant"] == "orf" else [0.5, 0.5, 4, 4][split]
        return {**row, "split": split, "seed": seed, "kernel_mse": error}
    out = bench.call("compare", derive(bench, base, "run", edit=edit), "--variants", "orf,rff-paired", status=1).stdout
    assert "UNSURE  kernel_mse" in out


def test_errors_that_are_only_rounding_count_as_equal(bench, base):
    old = derive(bench, base, "old", edit=lambda row: {**row, "kernel_mse": 0})
    bench.call("compare", old, derive(bench, base, "new", edit=lambda row: {**row, "kernel_mse": 1e-30}))
    bench.call("compare", old, derive(bench, base, "real"), status=1)


def test_a_trivial_kernel_gives_no_variant_a_win(bench):
    bench.run({"datasets": {"name": "diabetes", "max_train": 100}, "kernels": {"name": "gaussian", "sigma": 0.05},
               "variants": ["rff-paired", "adaptive"], "D": 32, "eval_points": 80, "metrics": "kernel_mse"})
    said = bench.call("compare", "out", "--variants", "rff-paired,adaptive").stdout
    assert "no rank kernel_mse" in said and "0 of 1 fell" in said
    assert "WORSE   kernel_mse" in bench.call("compare", "out", "--variants", "adaptive,rff-paired", status=1).stdout


def test_a_heavy_tailed_variant_gets_no_win(bench, base):
    def edit(row):
        changes = {"variant": "positive", "kernel_mse": float(row["kernel_mse"]) / 2, "uniform_error": 0.96}
        return {**row, **changes} if row["variant"] == "orf" else row
    said = bench.call("compare", derive(bench, base, "run", edit=edit), "--variants", "rff-paired,positive", status=1)
    assert "no rank kernel_mse" in said.stdout and "WORSE   uniform_error" in said.stdout


@pytest.mark.parametrize("pair", ["rff-paired,orf", "orf,rff-paired"])
def test_variants_tie_at_the_rounding_floor(bench, base, pair):
    def edit(row):
        return {**row, "kernel_mse": 1e-18 if row["variant"] == "orf" else 1e-23, "uniform_error": ""}
    run = derive(bench, base, "run", edit=edit)
    assert "same    kernel_mse" in bench.call("compare", run, "--variants", pair).stdout


def test_two_variants_within_a_run(bench, base):
    assert "better  kernel_mse" in bench.call("compare", base, "--variants", "rff-paired,orf").stdout
    assert "WORSE   kernel_mse" in bench.call("compare", base, "--variants", "orf,rff-paired", status=1).stdout
    derive(bench, base, "swept", edit=lambda row: {**row, "variant": "v", "variant_params": "as=" + row["variant"]})
    assert "v:as=orf" in bench.call("compare", "swept", "--variants", "v,v:as=orf", status=2).stderr
    bench.call("compare", "swept", "--variants", "v:as=rff-paired,v:as=orf")


@pytest.mark.parametrize("args", [[], ["absent"], ["--variants", "orf"], ["--variants", "orf,qmc"],
                                  ["--variants", "orf,orf"], [OTHER_RUN, "--tolerance", -1],
                                  [OTHER_RUN, "--rule-out", 0], [OTHER_RUN, "--rule-out", "25%"],
                                  [OTHER_RUN, "--rule-out", 0.1, "--tolerance", 0.2],
                                  [OTHER_RUN, "--variants", "orf,rff-paired"]])
def test_bad_usage(bench, base, args):
    done = bench.call("compare", base, *args, status=2)
    assert done.stderr and not done.stdout

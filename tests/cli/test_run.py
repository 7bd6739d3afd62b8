"""What `run` writes and prints."""

import itertools
import json
import os
import pty
import re
import signal
import subprocess

import pandas
import pytest

from conftest import PROGRAM, read_rows
from samples import EIGHT, column

DATA = {"name": "f", "generator": "friedman1", "n": 100, "d": 5}
SMALL = {"datasets": [DATA], "variants": ["rff-paired", "nystrom"], "D": [16, 8], "seeds": 2}
COLUMNS = """dataset dataset_params split kernel kernel_params variant variant_params precision D seed sigma task target
n_train n_test n_eval eval_in_sample d status reason kernel_mse uniform_error ridge_test_error ridge_lambda
ridge_validation_mse ridge_lambda_at_edge ridge_validation_rmse kernel_rms kernel_off_diagonal
kernel_variation""".split()


def test_rows_come_in_the_order_of_the_config(bench):
    rows = bench.run({
        "datasets": [{**DATA, "name": "z", "splits": [3, 1]}, {**DATA, "name": "a", "d": 6, "splits": [3, 1]}],
        "kernels": [{"name": "laplacian"}, {"name": "gaussian"}], "variants": ["rff-paired", "rff-offset"],
        "precision": ["float32", "float64"], "D": [12, 4, "2d"], "seeds": [7, 2]})
    assert list(rows[0]) == COLUMNS
    expected = [cell for name, widths in (("z", ["12", "4", "10"]), ("a", ["12", "4"]))
                for cell in itertools.product([name], "31", ["laplacian", "gaussian"], ["rff-paired", "rff-offset"],
                                              ["float32", "float64"], widths, "72")]
    keys = ["dataset", "split", "kernel", "variant", "precision", "D", "seed"]
    assert [tuple(row[key] for key in keys) for row in rows] == expected
    assert len({row["kernel_mse"] for row in rows}) == len(rows)


def test_a_cell_has_the_values_that_it_has_alone(bench):
    config = {**SMALL, "datasets": [{**DATA, "splits": 2}], "variants": ["nystrom", "rff-paired", "leverage"],
              "D": [16, 4, 8], "ridge": {"lambda": 1e-3}}
    rows = bench.run(config)
    for row in rows[3::7]:
        [alone] = bench.run({**config, "datasets": [{**DATA, "splits": [int(row["split"])]}], "D": int(row["D"]),
                             "variants": row["variant"], "seeds": [int(row["seed"])]}, out="alone")
        for metric in ("kernel_mse", "uniform_error", "ridge_test_error"):
            assert float(alone[metric]) == pytest.approx(float(row[metric]), rel=1e-8)


def test_pandas_reads_the_types_and_odd_names_stay_text(bench):
    bench.run({**SMALL, "datasets": [{**DATA, "name": '=a,"b"'}]})
    table = pandas.read_csv(bench.folder / "out/results.csv")
    assert set(table.dataset) == {'\'=a,"b"'}
    assert table.kernel_mse.dtype == float and table.D.dtype == int and table.eval_in_sample.dtype == bool
    assert (table.n_train[0], table.n_test[0], table.n_eval[0], table.d[0]) == (80, 20, 20, 5)


def test_the_resolved_config_gives_the_same_results(bench):
    done = bench.call("run", bench.config(SMALL))
    assert "results/sweep/results.csv" in done.stdout and re.search(r"nystrom +16 ", done.stdout)
    assert done.stderr.startswith("f: ") and "\r" not in done.stderr
    first = bench.folder / "results/sweep"
    bench.call("run", first / "config.yaml", "-o", "again")
    assert (bench.folder / "again/results.csv").read_bytes() == (first / "results.csv").read_bytes()
    record = json.loads((first / "run.json").read_text())
    assert record["complete"] and record["cells"]["ok"] == 8 and len(record["datasets"][0]["sha256"]) == 64
    assert record["blas_kernel"] and record["threads"] >= 1


def test_threads_and_memory_change_no_byte(bench):
    config = {**SMALL, "datasets": [{**DATA, "n": 1500, "splits": 2}], "D": [64, 256],
              "precision": ["float64", "float32"], "seeds": 1}
    bench.run(config, "-j", 1, out="one")
    bench.run(config, "-j", 2, out="two")
    need = re.search(r"about ([\d.]+)\sMB", bench.call("run", "sweep.yaml", "-j", 2, "--dry-run").stdout)[1]
    bench.run(config, "-j", 3, "--memory", f"{float(need) + 0.1}MB", out="tight")
    assert json.loads((bench.folder / "tight/run.json").read_text())["workers"] < 3
    assert len({(bench.folder / out / "results.csv").read_bytes() for out in ("one", "two", "tight")}) == 1


def test_a_declined_width_is_skipped_and_the_others_run(bench):
    rows = bench.run({**SMALL, "variants": "nystrom", "D": [500, 8], "seeds": 1})
    assert [row["status"] for row in rows] == ["skipped", "ok"]
    assert rows[0]["reason"] and rows[0]["kernel_mse"] == "" and rows[1]["reason"] == ""


def test_a_failed_cell_gives_status_1_and_is_tried_again(bench):
    for calls in (2, 4):
        rows = bench.run({**SMALL, "variants": ["broken", "rff-paired"], "D": 8},
                         "--sampler", "broken=sh -c 'echo >> calls; exit 3'", status=1)
        assert [row["status"] for row in rows] == ["failed", "failed", "ok", "ok"] and rows[0]["reason"]
        assert len((bench.folder / "calls").read_text()) == calls


def test_timing_joins_the_row_and_changes_no_other_value(bench):
    plain = bench.run({**SMALL, "seeds": 1, "metrics": ["kernel_mse"]}, out="plain")
    timed = bench.run({**SMALL, "seeds": 1, "metrics": ["kernel_mse", "timing"]}, out="timed")
    assert [row["kernel_mse"] for row in timed] == [row["kernel_mse"] for row in plain]
    assert "fit_seconds" not in plain[0] and all(float(row["transform_ns_per_row"]) > 0 for row in timed)
    assert int(timed[0]["map_bytes"]) > int(timed[1]["map_bytes"])
    assert bench.run({**SMALL, "seeds": 1, "metrics": ["kernel_mse", "timing"]}, out="timed") == timed


def test_side_tables_follow_the_config(bench):
    line = {"datasets": [{"generator": "grid", "n": 20, "d": 1}], "variants": "rff-paired", "D": 8, "seeds": [0, 1]}
    out = bench.folder / "out"
    bench.run({**line, "metrics": ["kernel_mse", "profile"]})
    assert {row["D"] for row in read_rows(out / "profile.csv")} == {"8"}
    bench.run(line)
    assert not (out / "profile.csv").exists()
    bench.run({**line, "seeds": [1, 0]})
    bench.run({**line, "seeds": [1, 0]}, out="fresh")
    assert (out / "gram.csv").read_bytes() == (bench.folder / "fresh/gram.csv").read_bytes()


def test_a_dry_run_counts_and_writes_nothing(bench):
    done = bench.call("run", bench.config({**SMALL, "D": [8, 500]}), "-o", "out", "--dry-run")
    assert "8 rows: 6 to compute, 0 already done, 2 skipped" in done.stdout
    assert all(word in done.stdout for word in ("nystrom: ", "Memory", "Time"))
    assert not (bench.folder / "out").exists()


def test_a_sweep_too_large_for_memory_is_refused_with_the_estimate(bench):
    config = bench.config({**SMALL, "datasets": [{**DATA, "n": 150000}], "variants": "rff-paired", "D": 100000})
    done = bench.call("run", config, "-o", "out", "--memory", "8G", status=2)
    assert float(re.search(r"D = 100000 .* needs about ([\d.]+)\sGB", done.stderr)[1]) >= 80
    assert not (bench.folder / "out").exists()


def test_more_features_than_rows_need_no_square_matrix_of_features(bench):
    config = bench.config({**SMALL, "variants": "rff-paired", "D": 100000, "seeds": 1})
    bench.call("run", config, "-o", "out", "--memory", "1G")
    assert [row["status"] for row in read_rows(bench.folder / "out" / "results.csv")] == ["ok"]


def test_a_bad_last_data_set_is_refused_before_any_work(bench):
    (bench.folder / "same.csv").write_text("a,b\n" + "1,2\n" * 20)
    config = bench.config({**SMALL, "datasets": [DATA, {"name": "same", "path": "same.csv", "target": "none"}]})
    assert "same" in bench.call("run", config, "-o", "out", status=2).stderr.splitlines()[-1]
    assert not (bench.folder / "out").exists()


@pytest.mark.parametrize("option", ["--shard=4/4", "--shard=1", "--shard=0/0", "--memory=lots", "--memory=0", "-j=-1"])
def test_a_bad_option_is_named(bench, option):
    name, value = option.split("=")
    assert name in bench.call("run", name, value, status=2).stderr


def test_the_summary_of_a_huge_sweep_is_short(bench):
    kernels = [{"name": "gaussian", "sigma": list(range(1, 101))}]
    done = bench.call("run", bench.config({**SMALL, "kernels": kernels, "seeds": 1, "metrics": "kernel_mse"}))
    assert len(done.stdout.splitlines()) < 60 and "not shown" in done.stdout


def test_the_summary_gives_the_mean_at_the_largest_width_that_ran(bench):
    config = {**SMALL, "kernels": "laplacian", "variants": ["nystrom", "orf"], "D": [*range(2, 15), 500, 1]}
    done = bench.call("run", bench.config(config), "-o", "out")
    errors = [float(row["kernel_mse"]) for row in read_rows(bench.folder / "out/results.csv")
              if (row["variant"], row["D"]) == ("nystrom", "14")]
    assert re.search(r"nystrom +14 +(\S+)", done.stdout)[1] == f"{sum(errors) / 2:.2e}"
    assert re.search(r"orf +500 .* skipped", done.stdout)


def test_a_terminal_gets_a_progress_bar(bench):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        config = bench.config({**SMALL, "seeds": 100000})
        process = subprocess.Popen([PROGRAM, "run", config], cwd=bench.folder, env={**bench.env, "TERM": "xterm"},
                                   stderr=theirs)
        os.close(theirs)
        shown = b""
        try:
            while not re.search(rb"\r\[[#.]+\] +\d+% .* left", shown):
                shown += terminal.read(1000)
        finally:
            process.terminate()
        assert process.wait() == -signal.SIGTERM


def test_data_sets_and_splits_that_are_freed_and_made_again_give_the_same_rows(bench):
    config = {**SMALL, "datasets": [{**DATA, "n": 20000, "seed": [1, 2, 3, 4, 5]}, {**DATA, "name": "g", "splits": 80}],
              "variants": "rff-paired", "D": 8, "seeds": 1, "eval_points": 20}
    assert bench.run(config, "--memory", "36M", out="tight") == bench.run(config, "-j", 8)


def test_threads_change_no_byte(bench):
    """One large pass is shared among threads, and many small ones run side by side."""
    config = {"datasets": [{"name": "f", "generator": "friedman1", "n": 6000, "d": 5}], "variants": ["nystrom"],
              "D": [100, 700], "seeds": 1}
    many = {**config, "datasets": ["diabetes"], "variants": EIGHT, "D": [33, 80], "seeds": 2,
            "precision": ["float64", "float32"]}
    for name, sweep in [("one", config), ("many", many)]:
        results = set()
        for threads in (1, 2, 5):
            bench.run(sweep, "-j", threads, out=f"{name}{threads}")
            results.add((bench.folder / f"{name}{threads}" / "results.csv").read_bytes())
        assert len(results) == 1


def test_a_cell_does_not_depend_on_the_rest_of_the_config(bench):
    config = {"datasets": ["diabetes"], "variants": EIGHT, "D": 75, "seeds": [3],
              "ridge": {"lambda": [1e-6, 1e-4, 1e-2]}}
    alone = bench.run(config)
    among = bench.run({**config, "variants": EIGHT[::-1], "D": [200, 75, 10], "seeds": [1, 3]}, out="among")
    for row in alone:
        for name in ("kernel_mse", "uniform_error", "ridge_test_error", "ridge_validation_mse"):
            found = column(among, name, variant=row["variant"], D=75, seed=3)
            assert found == pytest.approx([float(row[name])], rel=1e-6)


def test_help_names_a_command_in_either_order(bench):
    assert "--dry-run" in bench.call("help", "run").stdout == bench.call("run", "--help").stdout

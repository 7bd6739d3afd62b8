"""The report claims nothing that the numbers do not support."""

import json
import re

import numpy as np
import pytest
from conftest import read_rows
from report_runs import data_blocks, grid, noisy_rows, only, page_text, write_run


def table_rows(path):
    return [line.strip("| ").split(" | ") for line in path.read_text().splitlines()[4:]]


def bandwidth_rows(variants):
    """Each variant prefers another sigma at each D. The exact kernel validates best at 1, and tests best at 4."""
    exact = {1: (0.1, 2.0), 2: (0.2, 2.5), 4: (0.3, 1.0)}
    rows = grid(split=range(2), factor=exact, variant=variants, D=[64, 128])
    for row in rows:
        factor = row.pop("factor")
        favourite = [4, 2, 1][(variants.index(row["variant"]) + row["D"] // 128) % 3]
        row.update(kernel_params=f"sigma_factor={factor}", ridge_validation_mse=1 + (factor != favourite),
                   ridge_test_error=3 + row["split"], kernel_mse=1 / row["D"], exact_validation_rmse=exact[factor][0],
                   exact_test_error=exact[factor][1] + row["split"])
    return rows


def test_the_exact_kernel_selects_its_own_sigma(bench):
    rows = bandwidth_rows(["rff-paired", "orf"])
    out = write_run(bench.folder / "out", rows)
    assert "not tuned" not in bench.call("report", out, "--select", "sigma_factor").stdout
    line = data_blocks(only(out, "figures/ridge_test_error-vs-d-*.dat"))["exact kernel"]
    assert [point[:2] for point in line] == [[64, 2.5], [128, 2.5]]

    for row in rows:
        del row["exact_validation_rmse"]
    assert "exact kernel is left out" in bench.call("report", write_run(out, rows), "--select", "sigma_factor").stderr
    assert "exact kernel" not in data_blocks(only(out, "figures/ridge_test_error-vs-d-*.dat"))
    assert "exact_test_error" not in (out / "summary.csv").read_text()


@pytest.mark.parametrize("lambdas", ["1e-4", "[1e-4, 1e-2]"])
def test_the_exact_validation_error_is_that_of_features_that_are_exact(bench, lambdas):
    rows = bench.run(f"""
        datasets: [{{name: f, generator: wiggly, n: 200}}]
        kernels: [{{name: gaussian, sigma_factor: [1, 2]}}]
        variants: [{{name: nystrom, landmarks: kmeans}}]
        D: [64]
        seeds: 1
        ridge: {{lambda: {lambdas}}}
        metrics: [ridge_test_error, exact_ridge]
        """)
    assert [float(row["exact_validation_rmse"]) for row in rows] == pytest.approx(
        [float(row["ridge_validation_rmse"]) for row in rows], rel=1e-4)
    assert "left out" not in bench.call("report", "out", "--select", "sigma_factor", "--limit", 0).stderr


def test_the_shape_of_the_kernel_matrix_is_recorded(bench):
    (row,) = bench.run("""
        datasets: [{name: line, generator: grid, n: 50, d: 1, half_width: 2, test_fraction: 0}]
        kernels: [{name: softmax, sigma: 2}]
        variants: [nystrom]
        D: [4]
        seeds: 1
        metrics: [spectral_error]
        """)
    x = np.linspace(-2, 2, 50)
    kernel, apart = np.exp(np.outer(x, x) / 4), ~np.eye(50, dtype=bool)
    diagonal = np.diag(kernel)
    parts = [kernel, (kernel / np.sqrt(np.outer(diagonal, diagonal)))[apart], kernel[apart] / diagonal.mean() - 1]
    assert [float(row[f"kernel_{name}"]) for name in ("rms", "off_diagonal", "variation")] == pytest.approx(
        [np.sqrt(np.mean(part ** 2)) for part in parts])


def test_test_errors_say_when_sigma_was_not_tuned(bench):
    out = write_run(bench.folder / "out", [row for row in bandwidth_rows(["orf"]) if row["kernel_params"][-1] == "1"])
    findings = bench.call("report", out).stdout.splitlines()[1:3]
    assert [("Ridge" in line, "Sigma was not tuned." in line) for line in findings] == [(False, False), (True, True)]
    assert "Sigma was not tuned." in only(out, "tables/ridge*.tex").read_text()


@pytest.mark.parametrize("unfinished", [False, True])
def test_variants_come_in_the_order_of_the_config(bench, unfinished):
    variants = ["sorf", "rff-paired", "orf"]
    rows = bandwidth_rows(variants)
    out = write_run(bench.folder / "out", rows[4:] if unfinished else rows)
    bench.call("report", out, "--select", "sigma_factor")
    for table in out.glob("tables/*.md"):
        assert [row[0] for row in table_rows(table)] == variants
    for figure in out.glob("figures/*-vs-*.dat"):
        assert [name for name in data_blocks(figure) if name != "exact kernel"] == variants
    for name in ["summary", "slopes", "targets", "selected"]:
        listed = [row for row in read_rows(out / f"{name}.csv") if row.get("metric") != "kernel_mse"]
        assert list(dict.fromkeys(row["variant"] for row in listed)) == variants


def test_a_selected_variant_keeps_its_place(bench):
    rows = [{"variant": name, "variant_params": params, "ridge_validation_mse": error, "ridge_test_error": error,
             "exact_test_error": 0.5}
            for name, params, error in [("rff-paired", "", 3), ("leverage", "pool=2", 2), ("leverage", "pool=4", 1),
                                        ("orf", "", 2)]]
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out, "--select", "pool")
    assert list(data_blocks(only(out, "figures/*.dat"))) == [
        "rff-paired", "leverage (pool=selected)", "orf", "exact kernel"]
    assert re.search(r"rff-paired\n.*leverage.*\norf\n", page_text(out).split("Ratio to the baseline")[1], re.S)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_errors_at_the_rounding_floor_tie(bench, precision):
    bench.run(f"""
        datasets: [{{name: line, generator: grid, n: 200, d: 1, half_width: 3, test_fraction: 0}}]
        kernels: [{{name: gaussian, sigma: 1}}]
        variants: [nystrom, {{name: nystrom, landmarks: kmeans}}]
        precision: {precision}
        D: [64, 128]
        seeds: 5
        metrics: [kernel_mse, uniform_error, frobenius_error, spectral_error]
        """)
    out = bench.folder / "out"
    printed = bench.call("report", out, "--baseline", "nystrom").stdout
    assert printed.count("nystrom and nystrom (kmeans) tie at the rounding floor") == 4
    assert read_rows(out / "slopes.csv") == read_rows(out / "targets.csv") == []
    assert {row["ratio"] for row in read_rows(out / "summary.csv")} == {""}
    assert all(entry.startswith("**") for row in table_rows(only(out, "tables/kernel_mse*.md")) for entry in row[1:3])


def test_the_pareto_front_ends_at_the_rounding_floor(bench):
    out = write_run(bench.folder / "out", [
        {"variant": f"v{time}", "fit_seconds": time, "transform_ns_per_row": 0, "kernel_mse": error}
        for time, error in [(1, 1e-3), (2, 1e-22), (3, 1e-23)]])
    bench.call("report", out)
    front = data_blocks(only(out, "figures/kernel_mse-vs-time*.dat"))["Pareto front"]
    assert {point[1] for point in front} == {1e-3, 1e-22}


@pytest.mark.parametrize("precision, kernel_rms, at_floor", [
    ("float32", 1, True), ("float64", 1, False), ("float32", 1e-4, False), ("float64", 1e4, True)])
def test_the_floor_follows_the_precision_and_the_size_of_the_kernel(bench, precision, kernel_rms, at_floor):
    rows = noisy_rows(precision=[precision], kernel_rms=[kernel_rms])
    for row in rows:
        row["kernel_mse"] *= 1e-10
    out = write_run(bench.folder / "out", rows)
    printed = bench.call("report", out, "--limit", 0).stdout
    assert ("tie at the rounding floor" if at_floor else "orf is lowest") in printed
    assert len(read_rows(out / "slopes.csv")) == len(read_rows(out / "targets.csv")) == (0 if at_floor else 2)


@pytest.mark.parametrize("sigma, metric, verdict", [
    (1, "kernel_mse", "nearly the identity"), (1, "spectral_error", "nearly the identity"),
    (500, "uniform_error", "nearly constant"), ("median", "kernel_mse", None)])
def test_a_trivial_kernel_matrix_ranks_nothing(bench, sigma, metric, verdict):
    (bench.folder / "sweep.yaml").write_text(json.dumps({
        "datasets": [{"name": "cube", "generator": "uniform", "n": 300, "d": 8, "half_width": 3, "test_fraction": 0}],
        "kernels": [{"name": "gaussian", "sigma": sigma}], "variants": ["rff-paired", "nystrom"], "D": [16, 64],
        "seeds": 3, "metrics": [metric]}))
    out = bench.folder / "out"
    texts = [bench.call("run", "sweep.yaml", "-o", out).stdout, bench.call("report", out).stdout, page_text(out),
             table := only(out, "tables/*.md").read_text()]
    assert [re.findall("K is (nearly [a-z ]*) at this sigma", text)[:1] for text in texts] == [
        [verdict] if verdict else []] * 4
    claims = ["**" in table, "lowest" in texts[1], bool(read_rows(out / "slopes.csv")),
              bool(read_rows(out / "targets.csv")), any(row["ratio"] for row in read_rows(out / "summary.csv"))]
    assert claims == [not verdict] * 5

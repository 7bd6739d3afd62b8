"""The report's files: figures, tables and the page, on ordinary, odd and damaged runs."""

import html
import json
import re
import subprocess

import pytest
from conftest import ROOT, read_rows
from report_runs import (KEY, compile_paper, data_blocks, grid, noisy_rows, only, page_text, svg_texts,
                         write_full_run, write_run, write_table)


def files_of(out):
    """A PDF holds the time when it was drawn, so its checksum in the report's record of files changes too."""
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.*")
            if path.suffix != ".pdf" and path.name != ".report-files"}


def test_every_kind_of_figure_is_drawn_and_can_be_drawn_again(bench):
    out = write_full_run(bench.folder / "out", ("rff-paired", "orf", "qmc"))
    bench.call("report", out)
    figures = out / "figures"
    for kind in ["kernel_mse-vs-d-", "kernel_mse-vs-sigma_factor-", "kernel_mse-vs-time-", "variance-vs-distance-",
                 "uniform_error-distribution-", "kernel-", "gram-"]:
        script = min(figures.glob(kind + "*.gp"))
        assert script.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert {"rff-paired", "orf", "qmc"} <= set(svg_texts(script.with_suffix(".svg")))
        drawn = svg_texts(script.with_suffix(".svg"))
        script.with_suffix(".svg").unlink()
        assert subprocess.run(["gnuplot", script.name], cwd=figures, check=True, capture_output=True).stderr == b""
        assert svg_texts(script.with_suffix(".svg")) == drawn
    texts = svg_texts(min(figures.glob("kernel_mse-vs-d-*.svg")))
    assert {"theory", "Kernel MSE", "Number of features, D"} <= set(texts)
    assert "exact kernel" in svg_texts(min(figures.glob("ridge_test_error-vs-d-*.svg")))

    page = (out / "report.html").read_text()
    assert re.findall('<section id="(.*)"', page) == [
        "summary", "findings", "figures", "tables", "missing", "config", "provenance"]
    assert len(re.findall('src="data:', page)) == page.count("src=") == len(list(figures.glob("*.svg")))
    assert all((out / link).exists() for link in re.findall('href="([^#].*?)"', page))

    drawn = data_blocks(figures / "kernel_mse-vs-d-data-gaussian-sigma_factor-1.dat")["orf"]
    assert drawn == [pytest.approx([float(row[name]) for name in ("D", "mean", "low", "high")])
                     for row in read_rows(out / "summary.csv")
                     if (row["variant"], row["metric"]) == ("orf", "kernel_mse") and row["kernel_params"][-1] == "1"]


def test_the_pareto_front_passes_through_the_undominated_cells(bench):
    cells = {"fast": (1, 8), "middling": (2, 4), "dominated": (3, 5), "exact": (4, 1)}
    out = write_run(bench.folder / "out", [
        {"variant": name, "fit_seconds": time, "transform_ns_per_row": 0, "kernel_mse": error}
        for name, (time, error) in cells.items()])
    bench.call("report", out)
    front = data_blocks(only(out, "figures/kernel_mse-vs-time*.dat"))["Pareto front"]
    assert [point[:2] for point in front] == [[1, 8], [2, 8], [2, 4], [4, 4], [4, 1]]


def test_a_variant_keeps_its_style_and_twelve_differ(bench):
    variants = [f"v{i}" for i in range(14)]
    out = write_run(bench.folder / "out", noisy_rows(variants, dataset=["all"]) + noisy_rows(["v5"], dataset=["one"]))
    bench.call("report", out)

    def styles(pattern):
        script = only(out / "figures", pattern).read_text()
        return re.findall(r'set style line \d+ linecolor (\S+) pointtype (\d+)', script)

    first = styles("*all*part-1.gp")
    assert [len(set(part)) for part in zip(*first)] == [12, 12]
    assert styles("*one*.gp") == [first[5]]
    assert len(set(first + styles("*all*part-2.gp"))) == 14


def test_built_ins_keep_their_style_from_run_to_run(bench):
    def styles(name, variants):
        bench.call("report", write_run(bench.folder / name, noisy_rows(variants)))
        found = re.findall(r"set style line \d+ (.*)", only(bench.folder / name, "figures/*.gp").read_text())
        return dict(zip(variants, found))

    first, second = styles("a", ["mine", "rff-offset", "orf"]), styles("b", ["orf", "qmc", "rff-offset"])
    assert len(set(first.values())) == 3
    assert (first["orf"], first["rff-offset"]) == (second["orf"], second["rff-offset"])


@pytest.mark.parametrize("settings, labels", [
    (["norms=fixed", "pool=4;axes=true"], ["orf (fixed)", "orf (pool=4, axes=true)"]),
    (["left=on", "right=on"], ["orf (left=on)", "orf (right=on)"]),
])
def test_labels_are_brief_unless_that_confuses_two(bench, settings, labels):
    out = write_run(bench.folder / "out", noisy_rows(["orf"], variant_params=settings))
    bench.call("report", out, "--baseline", labels[0])
    assert list(data_blocks(only(out, "figures/*-vs-d-*.dat"))) == labels


def test_a_swept_variant_is_drawn_beside_those_without_the_parameter(bench):
    rows = noisy_rows(["sorf"], variant_params=["rounds=1", "rounds=3"], D=[64]) + noisy_rows(["orf"], D=[64])
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out)
    drawn = data_blocks(only(out, "figures/*-vs-rounds-*.dat"))["orf"]
    mean = float(read_rows(out / "summary.csv")[-1]["mean"])
    assert [point[:2] for point in drawn] == [pytest.approx([1, mean]), pytest.approx([3, mean])]


def test_an_interval_that_reaches_zero_is_marked_on_a_log_axis(bench):
    rows = noisy_rows()
    for row in rows:
        row["delta2"] = row.pop("kernel_mse")
    # Only a quantity that can be negative has such an interval.
    rows[0]["delta2"] *= -5
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out)
    assert "over 8 seeds. A thin line down to the axis marks an interval that reaches zero" in page_text(out)


def test_points_that_coincide_keep_their_rows_of_the_gram_matrix(bench):
    out = write_run(bench.folder / "out", noisy_rows(["rff-paired"], D=[64]))
    entries = [{"x": x, "y": y, "exact": 0.5 ** abs(x - y), "approximate": 1} for x in (0, 0, 1) for y in (0, 0, 1)]
    write_table(out / "gram.csv", KEY, entries)
    bench.call("report", out)
    assert [entry[2] for entry in data_blocks(only(out, "figures/gram*.dat"))["exact"]] == [
        entry["exact"] for entry in entries]


def test_selection_keeps_a_variant_in_the_pareto_figure_and_points_out_the_edge(bench):
    pools = {"pool=2": (3, 2), "pool=4": (2, 4), "pool=8": (1, 8)}
    rows = [{"variant": "leverage", "variant_params": pool, "ridge_validation_mse": error, "ridge_test_error": error,
             "fit_seconds": time, "ridge_seconds": 1} for pool, (error, time) in pools.items()]
    out = write_run(bench.folder / "out", rows)
    assert "greatest one tried in 1 of 1" in bench.call("report", out, "--select", "pool").stderr
    assert data_blocks(only(out, "figures/ridge_test*time*.dat"))["leverage (pool=selected)"] == [[9, 1, 1, 1]]
    rows[1]["ridge_validation_mse"] = 0.5
    assert "one tried" not in bench.call("report", write_run(out, rows), "--select", "pool", "--limit", 0).stderr


def test_float32_is_set_against_float64(bench):
    rows = grid(precision=["float64", "float32"], seed=range(3))
    for row in rows:
        single = row["precision"] == "float32"
        row.update(kernel_mse=(1 + row["seed"]) * (1 + 1e-6 * single), map_bytes=512 if single else 1024)
    out = write_run(bench.folder / "out", rows)
    assert "(bytes) at D = 64: float32 gives 0.500 times what float64 does." in bench.call("report", out).stdout
    assert re.search(r"rff-paired \| 64 \| 1\.00+ \| 0\.500 ", only(out, "tables/precision*.md").read_text())
    # Pairing could tell the two errors apart, but only by rounding.
    assert only(out, "tables/kernel_mse*.md").read_text().count("**") == 4


def test_tables_and_findings_mark_the_best_and_its_ties(bench):
    means = {"rff-paired": 4e-4, "orf": 1e-4, "sorf": 1.02e-4}
    rows = grid(variant=means, seed=range(4))
    for row in rows:
        row["kernel_mse"] = means[row["variant"]] + [-1e-5, 1e-5][row["seed"] % 2]
    out = write_run(bench.folder / "out", rows)
    printed = bench.call("report", out).stdout
    latex = only(out, "tables/*.tex").read_text()
    assert [line.split(" | ")[1] for line in only(out, "tables/*.md").read_text().splitlines()[4:]] == [
        "4.00 (3.82 to 4.19)×10⁻⁴", "**1.00 (0.83 to 1.20)×10⁻⁴**", "**1.02 (0.85 to 1.22)×10⁻⁴**"]
    assert r"orf & \textbf{\fontseries{b}\selectfont 1.00 (0.83--1.20)$\cdot$10$^{-4}$}" in latex
    assert "orf has the least mean, 1.00 (0.83 to 1.20)×10⁻⁴, but cannot be told from sorf." in printed
    assert "orf\n0.25 (0.21 to 0.30)\nlower" in page_text(out)


def test_one_seed_and_one_width_claim_nothing(bench):
    out = write_run(bench.folder / "out", noisy_rows(seed=[0], D=[64]))
    assert "too few repeats" in bench.call("report", out).stdout
    assert [(row["count"], row["sd"], row["low"], row["ratio_low"]) for row in read_rows(out / "summary.csv")] == [
        ("1", "", "", "")] * 2
    assert read_rows(out / "slopes.csv") == []
    assert {"orf", "64"} <= set(svg_texts(only(out, "figures/*.svg")))


@pytest.mark.parametrize("value", [0, 1e-300, 1e300, "inf", -1])
def test_extreme_errors_are_drawn_and_summarised(bench, value):
    rows = noisy_rows()
    for row in rows:
        row["uniform_error"] = value
        if row["variant"] == "orf":
            row["kernel_mse"] = value
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out)
    assert {float(row["mean"]) for row in read_rows(out / "summary.csv") if row["variant"] == "orf"} == {float(value)}
    assert not re.search(r"\bnan\b", page_text(out))
    texts = svg_texts(only(out, "figures/kernel_mse*.svg"))
    if value == 0:
        assert {"0", "0.01", "orf"} <= set(texts)


def test_an_unfinished_run_with_skips_and_failures_says_so(bench):
    rows = noisy_rows()[:-11]
    rows += grid(variant=["sorf"], D=[64, 512], status=["skipped"], reason=["needs a radial kernel"])
    rows[0].update(status="failed", reason="the plugin crashed", kernel_mse="", uniform_error="")
    rows[1].update(ridge_test_error=1, ridge_lambda=1e-12, ridge_lambda_at_edge="true")
    out = write_run(bench.folder / "out", rows)
    (out / "run.json").write_text(json.dumps({"complete": False, "cells": {"total": 96}, "cpu": "Abacus"}))
    bench.call("report", out)
    text = page_text(out)
    for phrase in ["unfinished: it has 55 of 96 rows", "1 row failed", "2 skipped rows of sorf",
                   "sorf64 to 5122skippedneeds a radial kernel", "the plugin crashed",
                   "edge of its grid in 1 of 1", "10⁻¹²", "Abacus", "Kernel MSE at D = 256"]:
        assert phrase in text
    assert read_rows(out / "summary.csv")[0]["count"] == "7"

    (out / "config.yaml").write_text("report: {baseline: nystrom, select: sigma_factor}\n")
    assert "lack the baseline, nystrom" in bench.call("report", out, "--limit", 0).stderr


@pytest.mark.parametrize("rows", [[], grid(status=["skipped"], reason=["too wide"])])
def test_a_run_without_values_gets_a_page(bench, rows):
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out)
    assert "No row has results" in page_text(out)


def test_without_gnuplot_the_tables_still_come(bench):
    out = write_run(bench.folder / "out", noisy_rows())
    assert "gnuplot-nox" in bench.call("report", out, env={"PATH": str(bench.folder)}).stderr
    assert "orf" in only(out, "tables/*.tex").read_text()
    assert "gnuplot-nox" in page_text(out)


def test_a_failing_gnuplot_is_reported(bench):
    out = write_run(bench.folder / "out", noisy_rows())
    (bench.folder / "gnuplot").write_text("#!/bin/sh\necho no such terminal >&2\nexit 1\n")
    (bench.folder / "gnuplot").chmod(0o755)
    assert "no such terminal" in bench.call("report", out, env={"PATH": str(bench.folder)}, status=1).stderr
    assert "no such terminal" in page_text(out)


NAMES = ["a_b%s&c#d", "<b>x</b>]]>&#x3c;", "'\"q\" \\", "`touch ran`@x", "two\nlines", "=1+1", "[x]|*$^~{}", "../é中"]


def test_names_stay_text_everywhere(bench):
    out = write_full_run(bench.folder / "out", NAMES, dataset=["=`touch ran`\n<b>%d"], seed=range(5),
                         kernel_params=["<k>%s`=`touch ran`", "<k>%s`=5%d\""])
    (out / "config.yaml").write_text("# </pre><b>x</b>\nreport: {}\n")
    bench.call("report", out, "--baseline", NAMES[1], "--limit", 12)
    assert list(bench.folder.rglob("ran")) == []
    assert all(re.fullmatch("[a-z0-9_][a-z0-9_.-]*", path.name) for path in out.glob("*/*"))
    assert all("`" not in path.read_text().split("\n", 1)[1] for path in out.glob("figures/*.gp"))

    texts = {text for path in out.glob("figures/*.svg") for text in svg_texts(path)}
    assert {name.replace("\n", " ") for name in NAMES} | {"5%d\"", "<k>%s`"} <= texts
    assert "<b>x" not in (out / "report.html").read_text()
    assert all(name in page_text(out) for name in NAMES)
    assert {row["variant"] for row in read_rows(out / "summary.csv")} == set(NAMES) - {"=1+1"} | {"'=1+1"}

    markdown = min(out.glob("tables/*.md")).read_text().splitlines()[4:]
    assert [html.unescape(re.sub(r"\\(.)", r"\1", line[2:].split(" | ")[0])) for line in markdown] == [
        name.replace("\n", " ") for name in NAMES]
    table = min(out.glob("tables/*.tex"))
    assert r"a\_b\%s\&c\#d" in table.read_text()
    compile_paper(out, rf"\input{{tables/{table.name}}}")


def test_a_second_report_replaces_its_own_files_and_keeps_yours(bench):
    out = write_run(bench.folder / "out", noisy_rows(dataset=["old"]))
    bench.call("report", out)
    first = files_of(out)
    bench.call("report", out)
    assert files_of(out) == first

    script = only(out, "figures/*.gp")
    script.write_text("# restyled\n")
    (out / "figures/mine.svg").write_text("mine")
    with open(out / ".report-files", "a") as listing:
        listing.write("- figures/../results.csv\n")
    write_run(out, noisy_rows(dataset=["new"]))
    assert "edited" in bench.call("report", out).stderr
    assert only(out, "*/*old*").read_text() == "# restyled\n"
    assert (out / "figures/mine.svg").exists() and (out / "results.csv").exists()


def test_the_limit_is_shared_among_kinds_of_figure(bench):
    out = write_run(bench.folder / "out", noisy_rows(dataset_params=[f"n={n}" for n in range(1, 9)], seed=[0, 1]))
    messages = bench.call("report", out, "--limit", 5).stderr
    assert "about 6 figures" in messages and "out 4 tables" in messages
    assert len(list(out.glob("figures/*.svg"))) == 5 and (out / "figures/main-kernel_mse.svg").exists()
    assert len(data_blocks(only(out, "figures/*-vs-n-*.dat"))["orf"]) == 8


@pytest.mark.parametrize("change, message", [
    (lambda text: "", "the file is empty"),
    (lambda text: "a,b\n1,2\n", 'results.csv:1: there is no column "dataset"'),
    (lambda text: text[:-40], "results.csv:65: the row has"),
    (lambda text: text + '"open', "results.csv:66: a quotation mark"),
    (lambda text: text.replace(",ok,,0.", ",ok,,x0.", 1), 'results.csv:2: kernel_mse is "x0.'),
    (lambda text: text.replace(",ok,", ",fine,", 1), "should be ok, skipped or failed"),
    (lambda text: text.replace("float64,64,1,", "float64,64,0,", 1), "results.csv:3: the row of line 2 appears again"),
    (lambda text: text.replace("sigma,", "seed,", 1), 'the column "seed" appears twice'),
    (lambda text: text.replace("orf", "o\0f"), "not UTF-8 text"),
])
def test_a_damaged_file_is_refused_before_anything_is_written(bench, change, message):
    out = write_run(bench.folder / "out", noisy_rows())
    (out / "results.csv").write_text(change((out / "results.csv").read_text()))
    assert message in bench.call("report", out, status=2).stderr
    assert [path.name for path in out.iterdir()] == ["results.csv"]


def test_a_file_saved_by_a_spreadsheet_gives_the_same_summary(bench):
    out = write_run(bench.folder / "out", noisy_rows())
    bench.call("report", out, "--limit", 0)
    clean = (out / "summary.csv").read_bytes()
    text = (out / "results.csv").read_text().replace("\n", "\r\n").replace("false", "FALSE")
    (out / "results.csv").write_bytes(text.rstrip().encode("utf-8-sig"))
    bench.call("report", out, "--limit", 0)
    assert (out / "summary.csv").read_bytes() == clean


@pytest.mark.parametrize("arguments, message", [
    (["absent"], "no such folder"),
    (["."], "no results.csv"),
    (["out", "--baseline", "orff"], 'did you mean "orf"'),
    (["out", "--select", "sigma"], "without validation errors"),
    (["out", "--target", "kernel_mse=0"], "positive number"),
    (["out", "--target", "kernel_ms=1"], 'did you mean "kernel_mse"'),
])
def test_bad_options_are_refused(bench, arguments, message):
    write_run(bench.folder / "out", noisy_rows())
    assert message in bench.call("report", *arguments, status=2).stderr


def test_a_real_run_is_reported(bench):
    rows = bench.run("""
        datasets: [{name: "=line", generator: grid, n: 40, d: 1, half_width: 3}]
        kernels: [{name: gaussian, sigma: 1}]
        variants: [rff-offset, rff-paired]
        D: [16, 64]
        seeds: 5
        metrics: [kernel_mse, uniform_error, theory, profile]
        report: {baseline: rff-offset}
        """)
    bench.call("report", "out")
    out = bench.folder / "out"
    first = read_rows(out / "summary.csv")[0]
    assert (first["dataset"], first["ratio"]) == ("'=line", "1")
    assert float(first["mean"]) == pytest.approx(sum(float(row["kernel_mse"]) for row in rows[:5]) / 5)
    assert {"kernel_mse", "uniform_error", "variance", "bias", "kernel", "gram"} == {
        path.name.split("-")[0] for path in out.glob("figures/*.pdf")}


@pytest.mark.parametrize("config", sorted((ROOT / "configs/ablations").glob("*.yaml")), ids=lambda path: path.stem)
def test_each_ablation_passes_a_dry_run(bench, config):
    assert "rows:" in bench.call("run", config, "--dry-run").stdout


def test_lambdas_at_the_edge_are_grouped_by_lambda_whatever_else_failed(bench):
    rows = grid(seed=range(3), ridge_test_error=[1], ridge_lambda=[1e-12], ridge_lambda_at_edge=["true"])
    rows[1].update(status="failed", reason="mmd failed")
    rows[2].update(status="failed", reason="mmd failed", ridge_lambda=100)
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out, "--limit", 0)
    listed = page_text(out).split("Lambda chosen")[1].split("\n")[1:3]
    assert listed == ["data, gaussianrff-paired64210⁻¹²", "data, gaussianrff-paired64110²"]

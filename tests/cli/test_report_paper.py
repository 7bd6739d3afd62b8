"""What goes into a paper: the main table and figure, the summary across data sets, labels and the report block."""

import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from conftest import read_rows
from report_runs import compile_paper, data_blocks, grid, noisy_rows, only, page_text, svg_texts, write_run
from scipy import stats

NO_GNUPLOT = {"PATH": ""}
DATASETS = ["airfoil", "cpu_act", "California housing", "usps", "ijcnn1", "diabetes", "a_name_without_any_space"]
VARIANTS = ["rff-paired", "mine", "orf", "sorf", "qmc", "nystrom", "rff-offset", "fastfood", "leverage", "circulant",
            "Quasi-orthogonal features with a long name", "σ-adaptive"]


def sweep_rows(variants=VARIANTS[:3], datasets=DATASETS[:3], **axes):
    """Each variant is 4% better than the last. How hard a split is varies far more, and all variants share that."""
    rng = np.random.default_rng(0)
    hardness = rng.lognormal(0, 0.1, (len(datasets), 5))
    rows = grid(**{"dataset": datasets, "split": range(5), "variant": variants, "D": [64, 256, 1024], **axes})
    for row in rows:
        place, rank = datasets.index(row["dataset"]), variants.index(row["variant"])
        size = 10.0 ** (place % 5 - 2) * hardness[place, row["split"]]
        row.update(ridge_test_error=size * (1 + 20 / row["D"]) * 0.96 ** rank * rng.lognormal(0, 0.01),
                   exact_test_error=0.6 * size, kernel_mse=0.7 ** rank / row["D"] * rng.gamma(40, 1 / 40) / 4)
    return rows


def report(bench, rows, block="{}", *options, **more):
    out = write_run(bench.folder / "out", rows)
    (out / "config.yaml").write_text(f"report: {block}\n", encoding="utf-8")
    return out, bench.call("report", out, *options, **more)


def table_of(path):
    heading, _, *lines = [[entry.replace("\\", "") for entry in line[2:-2].split(" | ")]
                          for line in path.read_text().splitlines()[2:]]
    return pd.DataFrame(lines, columns=heading).set_index("Variant")


def test_the_overall_ratio_and_rank_follow_from_the_rows(bench):
    rows = sweep_rows()
    out, said = report(bench, rows, env=NO_GNUPLOT)
    overall = pd.read_csv(out / "overall.csv")
    assert list(overall)[:9] == "kernel variant variant_params D metric ratio ratio_low ratio_high mean_rank".split()
    assert len(overall) == 3 * 3 * 2
    for found in overall.itertuples():
        values = pd.DataFrame(rows).query("D == @found.D").set_index(["variant", "dataset", "split"])[found.metric]
        means = values.groupby(["variant", "dataset"]).mean()
        assert found.ratio == pytest.approx(stats.gmean(means[found.variant] / means["rff-paired"]))
        assert found.mean_rank == pytest.approx(means.groupby("dataset").rank()[found.variant].mean())
        parts = ((values / means)[found.variant] - (values / means)["rff-paired"]).groupby("split").mean()
        half = stats.t.ppf(0.975, 4) * stats.sem(parts)
        assert [found.ratio_low, found.ratio_high] == pytest.approx(found.ratio * np.exp([-half, half]))

    table = table_of(out / "tables/main-ridge_test_error.md")
    assert list(table) == DATASETS[:3] + ["Ratio", "Rank"] and list(table.Rank) == ["3.00", "2.00", "1.00"]
    assert [[text.startswith("**") for text in table[name]] for name in list(table)[:4]] == [[False, False, True]] * 4
    assert said.stdout.startswith("Ridge test RMSE for gaussian, on 3 data sets at D = 1024\n  orf is lowest overall")


def test_overall_intervals_hold_when_data_sets_share_their_draws(bench):
    """400 studies, each under a kernel of its own. Most of a seed's luck is the same on all four data sets."""
    rng = np.random.default_rng(1)
    luck = rng.gamma(20, 1 / 20, (400, 2, 6))
    rows = [{"kernel_params": f"sigma={study}", "dataset": name, "variant": VARIANTS[rank], "seed": seed,
             "kernel_mse": 1e-3 * 0.5 ** rank * luck[study, rank, seed] * rng.gamma(200, 1 / 200)}
            for study, name, rank, seed in itertools.product(range(400), "abcd", range(2), range(6))]
    out, _ = report(bench, rows, "{}", "--limit", 0)
    found = pd.read_csv(out / "overall.csv").query("variant == 'mine'")
    held = ((found.ratio_low < 0.5) & (0.5 < found.ratio_high)).mean()
    assert len(found) == 400 and abs(held - 0.95) < 3 * (0.95 * 0.05 / 400) ** 0.5


def test_a_variant_that_misses_a_data_set_gets_no_overall_figure(bench):
    rows = [row for row in sweep_rows() if (row["variant"], row["dataset"]) != ("orf", "usps")]
    rows += sweep_rows(VARIANTS[:2], ["usps"])
    out, said = report(bench, rows, env=NO_GNUPLOT)
    assert {(row["ratio"], row["mean_rank"]) for row in read_rows(out / "overall.csv") if row["variant"] == "orf"} == {
        ("", "")}
    assert "mine is lowest overall" in said.stdout and "This leaves out orf" in said.stdout


def test_data_sets_are_compared_at_a_multiple_of_d(bench):
    rows = sweep_rows(D=[2, 4])
    for row in rows:
        row["d"] = [5, 7, 11][DATASETS.index(row["dataset"])]
        row["D"] *= row["d"]
    out, _ = report(bench, rows, env=NO_GNUPLOT)
    assert {(row["D"], row["datasets"]) for row in read_rows(out / "overall.csv")} == {("2d", "3"), ("4d", "3")}
    assert "at D = 4d" in (out / "tables/main-kernel_mse.md").read_text()


def test_each_kernel_has_its_own_files_and_baseline(bench):
    rows = sweep_rows(VARIANTS[:2]) + sweep_rows(["iid", "mine"], kernel=["arccos"])
    rows += grid(dataset=DATASETS[:3], kernel=["arccos"], status=["skipped"], reason=["not shift invariant"])
    out, _ = report(bench, rows, "{metrics: kernel_mse}", env=NO_GNUPLOT)
    assert sorted(path.stem for path in out.glob("tables/main*.md")) == [
        "main-kernel_mse-arccos", "main-kernel_mse-gaussian"]
    assert {(row["kernel"], row["variant"]) for row in read_rows(out / "overall.csv") if row["ratio"] == "1"} == {
        ("gaussian", "rff-paired"), ("arccos", "iid")}


def test_the_page_leads_with_the_answer_and_paired_ratios(bench):
    out, _ = report(bench, sweep_rows(), "{}", "--limit", 4)
    lead, folded = (out / "report.html").read_text().split("<details>", 1)
    assert lead.index("orf is lowest overall") < lead.index("main-ridge_test_error.pdf") < lead.index("main-kernel_mse")
    assert (lead.count("<img"), folded.count("<img")) == (4, 0)
    texts = svg_texts(out / "figures/main-ridge_test_error.svg")
    assert [texts.count(name) for name in VARIANTS[:3] + DATASETS[:3] + ["exact kernel"]] == [1] * 7
    means, ratios = (data_blocks(out / f"figures/{kind}-ridge_test_error.dat")["airfoil: mine"]
                     for kind in ["main", "ratio"])
    for mean, ratio in zip(means, ratios, strict=True):
        assert ratio[3] < 1 and ratio[3] / ratio[2] < mean[3] / mean[2]


def test_the_report_block_chooses_what_is_shown_and_changes_no_csv_file(bench):
    rows = sweep_rows(VARIANTS[:4])
    out, _ = report(bench, rows, env=NO_GNUPLOT)
    whole = {path.name: path.read_bytes() for path in out.glob("*.csv")}
    assert list(table_of(out / "tables/kernel_mse-airfoil-gaussian.md")) == ["D = 64", "D = 256", "D = 1024", "Ratio"]
    assert "for gaussian" in (out / "figures/main-kernel_mse.gp").read_text()

    report(bench, rows, "{variants: [orf, mine], metrics: [kernel_mse], D: 256, highlight: mine, titles: false, "
           "slopes: true, D_needed: true}", env=NO_GNUPLOT)
    assert {path.name: path.read_bytes() for path in out.glob("*.csv")} == whole
    assert not list(out.glob("*/*ridge*")) and "sorf" not in page_text(out).split("Config")[0]
    assert "at D = 256" in (out / "tables/main-kernel_mse.md").read_text()
    assert list(table_of(out / "tables/main-kernel_mse.md").index) == ["orf", "_mine_"]
    assert list(table_of(out / "tables/kernel_mse-airfoil-gaussian.md")) == ["D = 256", "Ratio", "Slope", "D needed"]
    script = (out / "figures/main-kernel_mse.gp").read_text()
    assert "for gaussian" not in script and re.findall(r"style line .* linewidth (.*)", script) == ["1.7", "3.4"]

    report(bench, rows, "{}", "--target", "0.001", env=NO_GNUPLOT)
    assert list(table_of(out / "tables/kernel_mse-airfoil-gaussian.md"))[-1] == "D needed"


LABELLED = """
    datasets:
      - {name: a, generator: grid, n: 30, d: 1, half_width: 3 %s}
      - {name: b, generator: grid, n: 40, d: 1, half_width: 2}
    kernels: [{name: gaussian, sigma: 1 %s}]
    variants: [{name: rff-paired %s}, orf, {name: orf, norms: [fixed, coupled], form: paired %s}]
    D: 16
    seeds: 3
    metrics: [kernel_mse]
    report: {%s}
    """


def test_labels_name_everything_stay_text_and_recompute_nothing(bench):
    plain = bench.run(LABELLED % (("",) * 5))
    labels = ["<b>50% `touch ran`", "} $k_1$ @x", "\\input{x} | *a*", "Ours & \"co\""]
    config = bench.config(LABELLED % (*(f", label: {json.dumps(label)}" for label in labels),
                                      f"highlight: {json.dumps(labels[3])}"))
    said = bench.call("run", config, "-o", "out")
    out = bench.folder / "out"
    assert " 0 computed" in said.stdout + said.stderr and read_rows(out / "results.csv") == plain
    bench.call("report", out, "--limit", 3)
    shown = [labels[2], "orf", labels[3] + " (fixed)", labels[3] + " (coupled)"]
    drawn = set(svg_texts(out / "figures/main-kernel_mse.svg"))
    assert {labels[0], "b", f"Kernel MSE for {labels[1]}", *shown} <= drawn
    assert all(label in page_text(out) for label in labels) and "<b>50" not in (out / "report.html").read_text()
    assert table_of(out / "tables/main-kernel_mse.md").shape == (4, 4)
    assert (out / "tables/kernel_mse-a-gaussian.tex").exists() and not list(bench.folder.rglob("ran"))
    assert {row["variant"] for row in read_rows(out / "overall.csv")} == {"rff-paired", "orf"}
    assert r"\textbackslash{}input\{x\}" in (out / "tables/main-kernel_mse.tex").read_text()
    compile_paper(out, r"\input{tables/main-kernel_mse.tex}")


@pytest.mark.parametrize("variant, block, message", [
    (", label: orf", "", 'both be shown as "orf"'),
    (", label: [a, b]", "", "label takes"),
    (", label: ' '", "", "label takes some text"),
    (", lable: a", "", 'did you mean "label"'),
    (", label: Plain", "variants: [Plan]", 'did you mean "Plain"'),
    ("", "highlight: qmc", "unknown variant to highlight"),
    ("", "metrics: risk", "unknown metric to show"),
    ("", "D: 64", "values of this config's D"),
])
def test_bad_labels_and_report_blocks_are_refused_before_the_sweep(bench, variant, block, message):
    config = bench.config(LABELLED % ("", "", variant, "", block))
    assert message in bench.call("run", config, "--dry-run", status=2).stderr


@pytest.mark.parametrize("variants, datasets", [(2, 2), (6, 7), (12, 7)])
def test_the_main_table_and_figure_compile_without_an_overfull_box(bench, variants, datasets):
    out, _ = report(bench, sweep_rows(VARIANTS[:variants], DATASETS[:datasets]), "{highlight: mine}", "--limit", 3)
    body = "".join(rf"\input{{{path.relative_to(out)}}}" for path in sorted(out.glob("tables/*.tex")))
    compile_paper(out, body, "onecolumn")
    compile_paper(out, body + r"\begin{figure*}\centering\includegraphics{figures/main-ridge_test_error.pdf}"
                  r"\caption{As it is.}\end{figure*}")
    assert (out / "tables/main-ridge_test_error.tex").read_text().count("toprule") == 1
    # Without graphicx nothing can shrink.
    compile_paper(out, r"\let\resizebox\undefined" + body)
    if variants == 2:
        assert not any("table*" in path.read_text() for path in out.glob("tables/*.tex"))


def test_six_variants_differ_in_grey_and_to_colour_blind_readers(bench):
    out, _ = report(bench, noisy_rows(VARIANTS[4:10]), env=NO_GNUPLOT)
    script = only(out, "figures/*.gp").read_text()
    colours, markers = zip(*re.findall(r'style line \d+ linecolor "#(\w+)" pointtype (\d+)', script))
    assert len(set(markers)) == 6 and "filledcurves" not in script
    coded = np.array([list(bytes.fromhex(colour)) for colour in colours]) / 255
    linear = np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])

    def lab(rgb):
        x, y, z = np.cbrt(np.maximum(rgb.clip(0, 1) @ to_xyz.T / to_xyz.sum(axis=1), 0.008856)).T
        return np.c_[116 * y - 16, 500 * (x - y), 200 * (y - z)]

    assert np.diff(np.sort(lab(linear)[:, 0])).min() > 9
    # Protanopia, deuteranopia and tritanopia, from Machado, Oliveira and Fernandes (2009).
    for eye in [[[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
                [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
                [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]]]:
        seen = lab(linear @ np.transpose(eye))
        assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 20


@pytest.mark.parametrize("rule", ["tuned", "tuned-each"])
def test_kernel_errors_are_compared_only_at_one_sigma(bench, rule):
    shared = rule == "tuned"
    rows = sweep_rows(kernel_params=[f"sigma={rule}"])
    for row in rows:
        row["sigma"] = 1 + row["split"] + (0 if shared else VARIANTS.index(row["variant"]))
    out, said = report(bench, rows, env=NO_GNUPLOT)
    assert "not tuned" not in page_text(out) and "orf is lowest overall" in said.stdout
    claims = [any(row["metric"] == "kernel_mse" and row.get("ratio", True) for row in read_rows(out / f"{name}.csv"))
              for name in ["summary", "slopes", "targets", "overall"]]
    claims += ["**" in path.read_text() for path in out.glob("tables/*kernel_mse*.md")]
    claims += ["Kernel MSE at D = 1024: orf" in said.stdout, (out / "figures/ratio-kernel_mse.gp").exists(),
               "exact kernel" in (out / "figures/main-ridge_test_error.dat").read_text()]
    assert claims == [shared] * 11
    assert ("exact kernel has no line" in said.stderr) != shared


def test_the_prediction_gap_is_not_ranked_across_selected_sigmas(bench):
    rows = sweep_rows(VARIANTS[:2], kernel_params=["sigma=1", "sigma=2"])
    for row in rows:
        sigma = int(row["kernel_params"][-1])
        row.update(sigma=sigma, prediction_gap=row["kernel_mse"],
                   ridge_validation_mse=1 + (sigma == 1 + VARIANTS.index(row["variant"])))
    out, _ = report(bench, rows, "{select: sigma}", env=NO_GNUPLOT)
    assert {(row["metric"], row["kernel_params"]) for row in read_rows(out / "overall.csv")} == {
        ("ridge_test_error", "sigma=selected"), ("kernel_mse", "sigma=1"), ("kernel_mse", "sigma=2")}
    assert "**" not in (out / "tables/main-prediction_gap.md").read_text()
    assert "**" in (out / "tables/main-ridge_test_error.md").read_text()

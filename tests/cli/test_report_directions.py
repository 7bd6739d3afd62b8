"""`report` and `compare` on scores that are negative or better when higher, which tests/plugins/scores.c declares."""

import conftest
import numpy as np
import pandas as pd
import pytest
from report_runs import WIDTHS, data_blocks, grid, only, page_text, write_run
from scipy import stats

OFFSETS = {"rff-paired": 0, "orf": 1, "sorf": -1}


@pytest.fixture(autouse=True)
def program_with_scores(monkeypatch):
    monkeypatch.setattr(conftest, "PROGRAM", conftest.BUILD / "tests/plugins/rffbench_scores")


def scored_rows(shift=0, seed=0):
    """The evidence rises by 1 per doubling of D, and orf is one doubling ahead of the baseline."""
    rng = np.random.default_rng(seed)
    rows = grid(variant=OFFSETS, D=WIDTHS, seed=range(8))
    for row in rows:
        evidence = np.log2(row["D"]) - 20 + OFFSETS[row["variant"]] + shift + rng.normal(0, 0.05)
        row.update(evidence=evidence, log_loss=-evidence - 12, agreement=0.5 * 1.2 ** (evidence + 12),
                   exact_evidence=-9, fit_seconds=row["D"] * 1e-3, ridge_seconds=0, transform_ns_per_row=1)
    return rows


def test_the_report_follows_each_columns_direction_and_range(bench):
    rows = scored_rows()
    out = write_run(bench.folder / "out", rows)
    said = bench.call("report", out, "--target", "evidence=-12.5", env={"PATH": ""}).stdout
    assert "Log evidence at D = 512: orf is highest" in said and "Agreement at D = 512: orf is highest" in said
    assert "Log loss at D = 512: orf is lowest" in said
    assert "Difference from the baseline" in page_text(out)

    summary = pd.read_csv(out / "summary.csv").query("D == 512 and variant == 'orf'").set_index("metric")
    last = pd.DataFrame(rows).query("D == 512").groupby("variant").evidence
    orf, baseline = last.get_group("orf"), last.get_group("rff-paired")
    found = summary.loc["evidence"]
    assert [found.low, found.high] == pytest.approx(stats.t.interval(0.95, 7, orf.mean(), stats.sem(orf)))
    a, b = stats.sem(orf) ** 2, stats.sem(baseline) ** 2
    welch = stats.t.interval(0.95, 7 * (a + b) ** 2 / (a * a + b * b), orf.mean() - baseline.mean(), (a + b) ** 0.5)
    assert [found.difference_low, found.difference_high] == pytest.approx(welch)
    assert np.isnan(found.ratio) and np.isnan(summary.difference["agreement"])
    assert summary.ratio["agreement"] == pytest.approx(1.2, abs=0.02)
    assert not {"evidence", "log_loss"} & set(pd.read_csv(out / "slopes.csv").metric)

    needs = pd.read_csv(out / "targets.csv").set_index(["metric", "variant"])
    for metric, width in [("evidence", 2 ** 6.5), ("log_loss", 256), ("agreement", 256)]:
        need = needs.loc[metric, "orf"]
        assert need.D_needed == pytest.approx(width, rel=0.06) and need.low < need.D_needed < need.high
        table = only(out / "tables", f"{metric}-*.md").read_text()
        assert [line.split()[1] for line in table.splitlines() if "**" in line] == ["orf"]
    assert needs.kind["log_loss", "sorf"] == needs.kind["agreement", "sorf"] == "more_than"

    assert "logscale y" not in only(out / "figures", "log_loss-vs-d-*.gp").read_text()
    assert data_blocks(only(out / "figures", "evidence-vs-d-*.dat"))["exact kernel"][0][1] == -9
    front = [point[1] for point in data_blocks(only(out / "figures", "evidence-vs-time-*.dat"))["Pareto front"]]
    assert front == sorted(front) and front[-1] == pytest.approx(orf.mean())


def test_selection_follows_the_validation_columns_direction(bench):
    rows = grid(kernel_params=["sigma=1", "sigma=2"], seed=range(3))
    for row, (held_out, evidence) in zip(rows, [(-5, -1)] * 3 + [(-3, -2)] * 3):
        row.update(held_out_evidence=held_out, evidence=evidence)
    out = write_run(bench.folder / "out", rows)
    bench.call("report", out, "--select", "sigma", "--limit", 0)
    chosen = pd.read_csv(out / "selected.csv")
    assert chosen[["kernel_params", "held_out_evidence"]].values.tolist() == [["sigma=2", -3]]
    assert pd.read_csv(out / "summary.csv").query("metric == 'evidence'")["mean"].tolist() == [-2]


@pytest.mark.parametrize("shift, verdict, status", [(-1.5, "WORSE", 1), (0, "same", 1), (1, "better", 0)])
def test_compare_follows_each_columns_direction(bench, shift, verdict, status):
    runs = [scored_rows(), scored_rows(shift, seed=1)]
    old, new = (write_run(bench.folder / name, rows) for name, rows in zip(["old", "new"], runs))
    said = bench.call("compare", old, new, status=status).stdout
    lines = [line.split() for line in said.splitlines() if "D=" in line]
    assert len(lines) == 36
    for line in lines:
        # Eight seeds cannot rule out a change as small as a mean near 0, or as the spread between them.
        assert line[0] == ("UNSURE" if verdict == "same" and abs(float(line[2])) < 0.1 else verdict)
    assert all(float(line[4]) == pytest.approx(shift, abs=0.1) for line in lines if line[1] == "evidence")

"""A program with one more metric: the file docs/examples/diagonal_score.c, and one row in the table."""

import json

import conftest
import pytest
from conftest import BUILD, read_rows

EXTENDED = BUILD / "tests" / "rffbench_with_new_metric"
PLAIN = {"datasets": [{"name": "small", "generator": "friedman1", "n": 60}], "variants": ["rff-offset", "nystrom"],
         "D": [4, 8, 16], "seeds": 3, "metrics": ["kernel_mse"]}
SCORED = {**PLAIN, "metrics": ["kernel_mse", "diagonal_score"]}


@pytest.fixture
def extended(bench, monkeypatch):
    monkeypatch.setattr(conftest, "PROGRAM", EXTENDED)
    return bench


def computed(bench):
    return json.loads((bench.folder / "out" / "run.json").read_text())["cells"]["computed"]


def test_changing_the_option_recomputes_the_rows(extended):
    first = [float(row["diagonal_score"]) for row in extended.run(SCORED)]
    assert len(first) == computed(extended) == 18 and max(first) < 0
    extended.run({**SCORED, "diagonal": {"weight": 1}})
    assert computed(extended) == 0
    doubled = [float(row["diagonal_score"]) for row in extended.run({**SCORED, "diagonal": {"weight": 2}})]
    assert computed(extended) == 18 and doubled == [2 * score for score in first]


def test_the_option_is_checked(extended):
    refusal = extended.call("run", extended.config({**SCORED, "diagonal": {"weight": -1}}), status=2).stderr
    assert 'weight takes a positive number, not "-1"' in refusal


def test_the_report_plots_the_column(extended):
    extended.run(SCORED)
    extended.call("report", "out")
    out = extended.folder / "out"
    assert "Diagonal score" in min((out / "figures").glob("diagonal_score-vs-d-*.svg")).read_text()
    summary = read_rows(min(out.rglob("summary.csv")))
    means = [float(row["mean"]) for row in summary if row["metric"] == "diagonal_score"]
    assert len(means) == 6 and max(means) < 0


def test_the_journal_of_a_build_without_the_metric_is_reused(bench, monkeypatch):
    before = bench.run(PLAIN)
    monkeypatch.setattr(conftest, "PROGRAM", EXTENDED)
    assert bench.run(PLAIN, "--reuse-other-builds") == before and computed(bench) == 0

"""The script that judges the papers' claims must be able to fail, and must say what it left out."""

import subprocess
import sys

import numpy as np
import pytest
import yaml
from conftest import PROGRAM, ROOT

sys.path.insert(0, str(ROOT / "tools/reproduce"))
from estimates import bootstrap  # noqa: E402

LINE = {"datasets": [{"generator": "grid", "n": 50, "half_width": 3}], "kernels": {"name": "gaussian", "sigma": 1},
        "variants": "rff-paired", "D": 50, "seeds": 200, "metrics": ["kernel_mse", "theory"]}
AGAINST_THEORY = {"claim": "MSE over theory", "mark": "derived", "of": {"column": "kernel_mse"},
                  "over": {"column": "theory_mse"}}


def reproduce(bench, config, claim, *options):
    bench.config(config, "study.yaml")
    bench.config({"source": "A source", "claims": [claim]}, "study.expected")
    environment = {name: value for name, value in bench.env.items() if name != "RFFBENCH_MIRROR"}
    done = subprocess.run([sys.executable, ROOT / "tools/reproduce/reproduce.py", "--program", PROGRAM, "--studies",
                           bench.folder, "-o", bench.folder / "runs", *options],
                          capture_output=True, text=True, env=environment)
    assert done.stderr == ""
    return done.returncode, done.stdout


@pytest.mark.parametrize("reference, options, status, verdict", [
    ({"exactly": 1}, [], 0, "pass"),
    ({"rounded": "1.5"}, ["--quick"], 1, "MISS"),
    ({"rounded": "1.5", "comparison": True}, [], 0, "differs (-"),
    ({"rounded": "1.3", "error": 0.5, "comparison": True}, [], 0, "unclear (-"),
    ({"between": [0.99, 1.01]}, [], 1, "MISS"),
    ({"between": [0.99, 1.01]}, ["--quick"], 0, "undecided"),
    ({"exactly": 1, "within": 0.5}, [], 0, "pass"),
    ({"exactly": 1, "within": 1e-6}, [], 1, "MISS"),
])
def test_verdicts(bench, reference, options, status, verdict):
    found, output = reproduce(bench, LINE, {**AGAINST_THEORY, **reference}, *options)
    (line,) = [line for line in output.splitlines() if "MSE over theory" in line]
    assert found == status and verdict in line


@pytest.mark.parametrize("fault", [{"where": {"D": 51}}, {"statistics": "median"}, {"column": "kernel_msee"}])
def test_a_faulty_claim_is_a_failure(bench, fault):
    claim = {**AGAINST_THEORY, "of": {"column": "kernel_mse", **fault}, "exactly": 1}
    status, output = reproduce(bench, LINE, claim)
    assert status == 1 and "Failed study" in output


def test_a_missing_data_set_is_named(bench):
    status, output = reproduce(bench, {**LINE, "datasets": "cpu_act"}, {**AGAINST_THEORY, "exactly": 1})
    assert status == 0 and "Skipped study" in output and "rffbench fetch cpu_act" in output


def test_the_quick_form_reads_no_clock_and_needs_no_download():
    for path in (ROOT / "configs/papers").glob("*.expected"):
        study, config = (yaml.safe_load(p.read_text(encoding="utf-8")) for p in (path, path.with_suffix(".yaml")))
        if study.get("quick") == "skip":
            continue
        datasets = config["datasets"] if isinstance(config["datasets"], list) else [config["datasets"]]
        assert all(d in ("digits", "diabetes") or "generator" in d or "path" in d for d in datasets), path.name
        columns = {claim["of"].get("column") for claim in study["claims"] if claim.get("quick") != "skip"}
        assert columns.isdisjoint(["fit_seconds", "transform_ns_per_row", "ridge_seconds"]), path.name


def test_intervals_cover_a_skewed_mean():
    samples = np.random.default_rng(1).chisquare(2, (400, 200))
    intervals = [bootstrap(sample, lambda v: v.mean(-1)).interval(0.1) for sample in samples]
    assert np.mean([low < 2 < high for low, high in intervals]) == pytest.approx(0.9, abs=4 * np.sqrt(0.09 / 400))


def test_the_page_has_a_row_for_every_claim():
    page = (ROOT / "docs/reproductions.md").read_text(encoding="utf-8")
    studies = sorted((ROOT / "configs/papers").glob("*.yaml"))
    assert studies
    for study in studies:
        for claim in yaml.safe_load(study.with_suffix(".expected").read_text(encoding="utf-8"))["claims"]:
            assert f"| {claim['claim']} |" in page, study.name

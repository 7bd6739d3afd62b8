"""Configs and `list`, through the command line."""

import re

import pytest
import yaml
from conftest import ROOT


def test_the_resolved_config_reruns_from_elsewhere_to_the_same_bytes(bench):
    project = bench.folder / "my: project"
    for part in "a", "b":
        (project / "data" / part).mkdir(parents=True)
        table = "".join(f"{i / 2},{i * i % 7},{(i * ord(part)) % 11 / 4}\n" for i in range(40))
        (project / "data" / part / "t.csv").write_text("u,v,y\n" + table)
    (project / "configs").mkdir()
    (bench.folder / "link").symlink_to(project / "configs")
    bench.config("datasets: {path: [../data/a/t.csv, ../data/b/t.csv], target: y, splits: 2}\n"
                 "kernels: [&k {name: matern, nu: 2.5}, {<<: *k, sigma: 1e0}]\n"
                 "variants: [rff-paired, {name: rff-offset, phase: no}]\nD: [2d, 8]\nseeds: 2\n"
                 "report: {baseline: rff-offset, select: sigma}\n", "link/study.yaml")
    bench.call("run", "link/study.yaml", "-o", "first")
    bench.call("run", "first/config.yaml", "-o", "second")

    results = (bench.folder / "first" / "results.csv").read_text()
    assert results == (bench.folder / "second" / "results.csv").read_text()
    assert "path=b/t.csv" in results and str(bench.folder) not in results
    resolved = yaml.safe_load((bench.folder / "first" / "config.yaml").read_text())
    assert resolved["report"] == {"baseline": "rff-offset", "select": "sigma"}
    assert resolved["ridge"]["lambda"][0] == 1e-12 and resolved["eval_points"] == 1000


def test_a_bad_config_stops_before_any_work(bench):
    bench.config("datasets: [digits]\nD: [8]\nseeds: 1\nvariants: [orff]\n")
    done = bench.call("run", "sweep.yaml", "-o", "out", status=2)
    assert done.stderr == 'sweep.yaml:4:12: unknown variant "orff"; did you mean "orf"?\n'
    assert not (bench.folder / "out").exists()


@pytest.mark.parametrize("path, cause", [("absent.yaml", "No such file"), (".", "directory"), ("/dev/zero", "1 MiB")])
def test_a_config_that_cannot_be_read(bench, path, cause):
    message = bench.call("run", path, status=2).stderr
    assert message.startswith(path) and cause in message


def test_the_manual_s_examples_are_valid(bench):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "config.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        config = {"datasets": "diabetes", "variants": "rff-paired", "D": 8, **yaml.safe_load(example)}
        bench.call("run", bench.config(config), "--dry-run")


@pytest.mark.parametrize("topic, words", [
    ("variants", ["rff-paired", "Rahimi", "sequence: sobol | halton (default: sobol)"]),
    ("kernels", ["matern", "(default: 1.5)", "sigma_factor"]),
    ("metrics", ["kernel_mse", "ridge_lambda"]),
    ("datasets", ["digits", "1797 rows", "friedman1", "test_fraction"]),
])
def test_list(bench, topic, words):
    text = bench.call("list", topic).stdout
    assert [word for word in words if word not in text] == []
    assert text in bench.call("list").stdout


def test_list_shows_added_variants_and_suggests_topics(bench):
    assert "Sampler: draw --fast" in bench.call("list", "variants", "--sampler", "mine=draw --fast").stdout
    assert 'did you mean "kernels"?' in bench.call("list", "kernel", status=2).stderr

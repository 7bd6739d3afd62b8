"""Shards, and `submit` against a stand-in for sbatch. tools/check-slurm is the check against a real Slurm."""

import json
import os
import re
import subprocess

import pytest

SWEEP = {"datasets": {"name": "f", "generator": "friedman1", "n": 100, "d": 5, "splits": 2},
         "variants": ["rff-paired", "leverage", "nystrom"], "D": [8, 16], "seeds": 4}
ODD = "it's \"odd\" 100%j $(touch ran) `touch ran`\n#SBATCH --array=9"
SBATCH = """#!/usr/bin/python3
import json, os, sys
queue = os.path.join(os.path.dirname(__file__), "queue")
with open(queue, "a") as file:
    print(json.dumps({"options": sys.argv[1:-1], "script": open(sys.argv[-1]).read()}), file=file)
# As in Slurm, --quiet withholds the number, and the last --clusters counts. Successive jobs go to different clusters.
number = len(open(queue).readlines())
clusters = [option.split("=")[1].split(",") for option in sys.argv if option.startswith("--clusters=")]
if not {"--quiet", "--qui", "-Q", "-HQ"} & set(sys.argv):
    print(f"{number};{clusters[-1][number % len(clusters[-1])]}" if clusters else number)
"""


def cells(folder):
    return json.loads((folder / "run.json").read_text())["cells"]


class Cluster:
    def __init__(self, bench):
        self.bench = bench
        self.sbatch = bench.folder / "bin/sbatch"
        self.sbatch.parent.mkdir()
        self.sbatch.write_text(SBATCH)
        self.sbatch.chmod(0o755)
        self.queue = bench.folder / "bin/queue"
        bench.env["PATH"] = f"{self.sbatch.parent}:{os.environ['PATH']}"

    def submit(self, *args):
        self.queue.write_text("")
        self.bench.call("submit", *args)
        return [json.loads(line) for line in self.queue.read_text().splitlines()]

    def run(self, job, task=""):
        return subprocess.run(["sh", "-c", job["script"]], cwd=self.sbatch.parent, capture_output=True,
                              env={**self.bench.env, "SLURM_ARRAY_TASK_ID": str(task)}).returncode


@pytest.fixture
def cluster(bench):
    return Cluster(bench)


def array_of(job):
    return re.search(r"^#SBATCH --array=(.*)", job["script"], re.MULTILINE)[1]


@pytest.mark.parametrize("count", [1, 4])
def test_shards_share_the_work_once_and_assemble_to_the_same_bytes(bench, count):
    bench.run(SWEEP, out="whole")
    shares = []
    for index in reversed(range(count)):
        done = bench.call("run", "sweep.yaml", "-o", "out", "--shard", f"{index}/{count}")
        shares.append(int(re.search(r"(\d+) computed", done.stdout)[1]))
    assert shares == [48 // count] * count
    assert not (bench.folder / "out/results.csv").exists()
    bench.run(SWEEP)
    assert cells(bench.folder / "out")["computed"] == 0
    assert (bench.folder / "out/results.csv").read_bytes() == (bench.folder / "whole/results.csv").read_bytes()


def test_submitting_again_sends_only_the_missing_shard(bench, cluster):
    bench.run(SWEEP, out="whole")
    out = bench.folder / ODD
    request = [bench.config(SWEEP, ODD + ".yaml").name, "-o", ODD, "--shards", 4, "--", "-p", "short queue"]
    shards, assembly = cluster.submit(*request)
    assert array_of(shards) == "0-3" and "--dependency=afterok:1" in assembly["options"]
    assert "short queue" in shards["options"] and "short queue" in assembly["options"]
    assert f"--output={str(out).replace('%', '%%')}/slurm/shard-%j.log" in shards["options"]
    assert [cluster.run(shards, task) for task in (0, 1, 3)] == [0, 0, 0]

    shards, assembly = cluster.submit(*request)
    assert array_of(shards) == "2"
    assert cluster.run(shards, 2) == 0 and cluster.run(assembly) == 0
    assert cells(out)["computed"] == 0 and (out / "summary.csv").exists()
    assert (out / "results.csv").read_bytes() == (bench.folder / "whole/results.csv").read_bytes()
    assert not list(bench.folder.rglob("ran"))

    [assembly] = cluster.submit(*request)
    assert not any("dependency" in option for option in assembly["options"])


def test_samplers_reach_the_jobs_and_a_failed_cell_holds_nothing_back(bench, cluster):
    config = bench.config({**SWEEP, "variants": ["broken", "rff-paired"], "seeds": 1})
    shards, assembly = cluster.submit(config, "-o", "out", "--shards", 1, "--sampler", "broken=sh -c 'exit 3'")
    assert cluster.run(shards, 0) == 0 and cluster.run(assembly) == 1
    assert cells(bench.folder / "out")["failed"] == 4 and (bench.folder / "out/summary.csv").exists()


def test_jobs_run_the_config_as_it_was_submitted(bench, cluster):
    shards, assembly = cluster.submit(bench.config(SWEEP), "-o", "out", "--shards", 1)
    bench.config({**SWEEP, "seeds": 1})
    assert cluster.run(shards, 0) == 0 and cluster.run(assembly) == 0
    record = json.loads((bench.folder / "out/run.json").read_text())
    assert record["name"] == "sweep" and record["cells"]["reused"] == 48


def test_a_config_in_the_results_folder_can_be_submitted(bench, cluster):
    config = bench.config({**SWEEP, "seeds": 1}, "config.yaml")
    before = config.read_text()
    shards, assembly = cluster.submit(config, "-o", ".", "--shards", 1)
    assert cluster.run(shards, 0) == 0 and cluster.run(assembly) == 0
    assert config.read_text() == before and cells(bench.folder)["reused"] == 12


@pytest.mark.parametrize("quiet, left", [("--quiet", []), ("--qui", []), ("-Q", []), ("-HQ", ["-H"])])
def test_a_quiet_sbatch_still_gets_both_jobs(bench, cluster, quiet, left):
    shards, assembly = cluster.submit(bench.config(SWEEP), "-o", "out", "--shards", 2, "--", quiet, "-JQ", "--qos=Q")
    assert shards["options"][2:] == [*left, "-JQ", "--qos=Q"]
    assert assembly["options"][2:] == [*left, "-JQ", "--qos=Q", "--dependency=afterok:1"]


def test_the_assembly_goes_to_the_cluster_that_took_the_shards(bench, cluster):
    shards, assembly = cluster.submit(bench.config(SWEEP), "-o", "out", "--shards", 2, "--", "--clusters=a,b")
    assert shards["options"][2:] == ["--clusters=a,b"]
    assert assembly["options"][2:] == ["--clusters=a,b", "--dependency=afterok:1", "--clusters=b"]


@pytest.mark.parametrize("name", ["shard.sh", "assemble.sh", "sweep.yaml"])
def test_an_edited_job_file_is_refused_before_the_queue(bench, cluster, name):
    cluster.submit(bench.config(SWEEP), "-o", "out", "--shards", 2)
    cluster.queue.unlink()
    path = bench.folder / "out/slurm" / name
    path.write_text(path.read_text() + "# mine\n")
    assert name in bench.call("submit", "sweep.yaml", "-o", "out", "--shards", 3, status=2).stderr
    assert path.read_text().endswith("# mine\n") and not cluster.queue.exists()


def test_a_dry_run_prints_the_scripts_and_submits_nothing(bench, cluster):
    done = bench.call("submit", bench.config(SWEEP), "-o", "out", "--shards", 3, "--dry-run")
    assert "--array=0-2" in done.stdout and " report " in done.stdout
    assert not cluster.queue.exists() and not (bench.folder / "out").exists()


def test_bad_requests_are_refused_before_the_queue(bench, cluster):
    config = bench.config(SWEEP)
    assert "--shards" in bench.call("submit", config, status=2).stderr
    assert "--array" in bench.call("submit", config, "--shards", 2, "--", "--array=0-9", status=2).stderr
    assert "PATH" in bench.call("submit", config, "--shards", 2, status=2, env={"PATH": str(bench.folder)}).stderr
    absent = bench.config({**SWEEP, "datasets": {"name": "x", "path": "absent.csv", "target": "last"}}, "absent.yaml")
    assert "absent.csv" in bench.call("submit", absent, "--shards", 2, status=2).stderr
    assert not cluster.queue.exists()

    cluster.sbatch.write_text("#!/bin/sh\necho 'no such partition' >&2\nexit 1\n")
    assert "no such partition" in bench.call("submit", config, "--shards", 2, status=2).stderr

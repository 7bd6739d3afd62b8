"""A run folder never loses work and never gives a stale number."""

import contextlib
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml

from conftest import BUILD, PROGRAM, ROOT, read_rows

DATA = {"name": "f", "generator": "friedman1", "n": 100, "d": 5}
SMALL = {"datasets": [DATA], "variants": ["rff-paired", "nystrom"], "D": [8, 16], "seeds": 3}
ENDLESS = {**SMALL, "variants": "rff-paired", "D": 256, "seeds": 200000}


def record(bench, out="out"):
    return json.loads((bench.folder / out / "run.json").read_text())


def computed(bench, config, *args, **options):
    """How many rows a run into the usual folder computes."""
    bench.run(config, *args, **options)
    return record(bench)["cells"]["computed"]


def start(bench, *args):
    # A shell's background job, which this may be, inherits Ctrl-C as ignored.
    return subprocess.Popen([PROGRAM, "run", "sweep.yaml", "-o", "out", *args], cwd=bench.folder, env=bench.env,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


@contextlib.contextmanager
def running(bench, *args, journal="main"):
    """A run that has finished some passes."""
    path = bench.folder / f"out/journal/{journal}.journal"
    before = path.stat().st_size if path.exists() else 100
    with start(bench, *args) as process:
        try:
            while not path.exists() or path.stat().st_size <= before:
                assert process.poll() is None
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_only_what_is_missing_runs(bench):
    assert computed(bench, SMALL) == 12
    assert computed(bench, {**SMALL, "variants": ["nystrom", "rff-paired"], "D": [16, 8], "seeds": [2, 1, 0]}) == 0
    assert computed(bench, {**SMALL, "datasets": [{**DATA, "name": "renamed"}]}) == 0
    assert computed(bench, {**SMALL, "seeds": 4}) == 4
    assert computed(bench, {**SMALL, "variants": "rff-offset"}) == 6
    assert computed(bench, {**SMALL, "datasets": [{**DATA, "splits": 2}]}) == 12
    assert computed(bench, {**SMALL, "seeds": 4}) == 0


def test_every_changed_setting_gives_what_a_fresh_run_gives(bench):
    base = {**SMALL, "variants": "leverage", "kernels": {"name": "matern", "nu": 1.5, "sigma": 3}, "seeds": 1}
    changes = [
        {}, {"eval_points": 10}, {"precision": "float32"}, {"metrics": "uniform_error"},
        {"ridge": {"lambda": [0.5, 1]}}, {"ridge": {"intercept": False}}, {"ridge": {"validation_fraction": 0.5}},
        *({"kernels": {**base["kernels"], **change}} for change in
          ({"nu": 2.5}, {"sigma": 2}, {"sigma_factor": 2}, {"column_sigmas": [1, 2, 3, 4, 5]})),
        *({"datasets": {**DATA, **change}} for change in
          ({"scaling": "minmax"}, {"noise": 2}, {"splits": [1]}, {"test_fraction": 0.3}, {"max_train": 50})),
        {"variants": {"name": "qmc", "sequence": "sobol"}}, {"variants": {"name": "qmc", "sequence": "halton"}},
        *({"metrics": "spectral_delta", "spectral_lambda": value} for value in (0.1, 0.01)),
    ]
    for index, change in enumerate(changes):
        assert bench.run({**base, **change}) == bench.run({**base, **change}, out=f"fresh{index}"), change


def test_a_changed_byte_of_data_reruns_only_that_data_set(bench):
    table = bench.folder / "table.csv"
    table.write_text("a,b\n" + "".join(f"{i},{i * i % 17}.5\n" for i in range(40)))
    config = {**SMALL, "datasets": [DATA, {"name": "table", "path": "table.csv", "target": "b"}]}
    assert computed(bench, config) == 24
    os.utime(table, (0, 0))
    assert computed(bench, config) == 0
    table.write_text(table.read_text().replace("39,", "38,"))
    assert computed(bench, config) == 12


def test_another_instruction_set_reruns_but_another_file_of_the_same_code_does_not(bench):
    assert computed(bench, SMALL) == 12
    capped = record(bench)["instruction_set"] != "portable"
    assert computed(bench, SMALL, env={"RFFBENCH_ISA": "portable"}) == (12 if capped else 0)
    other = bench.folder / "other"
    other.write_bytes(PROGRAM.read_bytes() + b"\0")
    other.chmod(0o755)
    subprocess.run([other, "run", "sweep.yaml", "-o", "out"], cwd=bench.folder, check=True, capture_output=True)
    assert record(bench)["cells"]["computed"] == 0


def test_the_code_digest_follows_only_what_decides_the_numbers(bench):
    root, build = bench.folder / "source", bench.folder / "source/build"

    def digest(name, text):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        subprocess.run([sys.executable, ROOT / "tools/build/code_digest.py", root, build, build / "digest.h", "cc"],
                       check=True)
        return (build / "digest.h").read_text()

    def with_flags(flags):
        unit = {"file": "../variants/a.c", "command": f"cc {flags} -c ../variants/a.c"}
        return digest("build/compile_commands.json", json.dumps([unit]))

    seen = [with_flags("-O3 '-DRFFBENCH_VERSION=\"1\"'")]
    assert with_flags("-O3 -Wall '-DRFFBENCH_VERSION=\"2\"'") == seen[0]
    for name in ("docs/a.md", "harness/cli/a.c", "harness/report/a.c", "harness/meson.build", "datasets/README.md",
                 "harness/config/a.c", "harness/sweep/slurm.c", "harness/results/schema.c"):
        assert digest(name, "1") == seen[0], name
    seen += [digest("variants/a.c", "1"), digest("variants/a.c", "2"), digest("harness/new/a.h", "1"),
             digest("harness/sweep/key.c", "1"), digest("harness/results/record.h", "1"),
             digest("datasets/bundled/a.csv", "1"), with_flags("-O3 -ffast-math")]
    assert len(set(seen)) == len(seen)


def test_the_program_carries_the_digest_of_its_sources(bench):
    bench.run(SMALL)
    assert f'"{record(bench)["code_sha256"]}"' in (BUILD / "harness/code_digest.h").read_text()


def other_library(bench, name, build_id):
    """The environment in which the program loads a copy of the library that has another build id."""
    path = re.search(rf"{name}\.so\S* => (\S+)", subprocess.check_output(["ldd", PROGRAM], text=True))[1]
    with open(path, "rb") as file:
        old = bytes.fromhex(build_id)
        (bench.folder / os.path.basename(path)).write_bytes(file.read().replace(old, old[::-1]))
    return {"LD_LIBRARY_PATH": str(bench.folder)}


@pytest.mark.parametrize("key, name", [("fftw", "libfftw3"), ("sleef", "libsleef"), ("libm", "libm")])
def test_another_library_reruns_and_discards_nothing(bench, key, name):
    bench.run(SMALL)
    before = record(bench)["libraries"]
    assert computed(bench, SMALL, env=other_library(bench, name, before[key]["build_id"])) == 12
    assert [key for key, value in record(bench)["libraries"].items() if value != before[key]] == [key]
    assert computed(bench, SMALL) == 0


def test_the_work_of_other_builds_is_kept_only_on_request_and_on_record(bench):
    rows = bench.run(SMALL)
    first = record(bench)
    assert first["other_builds"] == []
    env = other_library(bench, "libfftw3", first["libraries"]["fftw"]["build_id"])
    assert "--reuse-other-builds" in bench.call("run", "sweep.yaml", "-o", "out", "--dry-run", env=env).stderr
    submit = ["submit", "sweep.yaml", "-o", "out", "--shards", 2, "--dry-run"]
    assert "--array" in bench.call(*submit, env=env).stdout
    scripts = bench.call(*submit, "--reuse-other-builds", env=env).stdout
    assert "--array" not in scripts and "--reuse-other-builds" in scripts

    more = bench.run({**SMALL, "seeds": 4}, "--reuse-other-builds", env=env)
    assert [row for row in more if row["seed"] != "3"] == rows
    assert (record(bench)["cells"]["computed"], record(bench)["cells"]["from_other_builds"]) == (4, 12)
    assert record(bench)["other_builds"] == [first["build"]] != [record(bench)["build"]]
    assert computed(bench, {**SMALL, "eval_points": 10}, "--reuse-other-builds", env=env) == 12
    assert computed(bench, {**SMALL, "seeds": 4}, env=env) == 12
    assert computed(bench, SMALL, "--reuse-other-builds", env=env) == 0 and record(bench)["other_builds"] == []


def test_fifty_kills_and_cut_journals_change_no_byte(bench):
    config = {**SMALL, "datasets": {**DATA, "splits": 2}, "D": [8, 48], "seeds": 12}
    began = time.monotonic()
    bench.run(config, out="undisturbed")
    duration = time.monotonic() - began
    expected = (bench.folder / "undisturbed/results.csv").read_bytes()
    out, chance = bench.folder / "out", random.Random(0)
    journal = out / "journal/main.journal"
    for _ in range(10):
        shutil.rmtree(out, ignore_errors=True)
        for _ in range(5):
            with start(bench) as process:
                time.sleep(chance.uniform(0, duration))
                process.kill()
            if journal.exists():
                os.truncate(journal, chance.randint(0, journal.stat().st_size))
            assert not (out / "results.csv").exists() or (out / "results.csv").read_bytes() == expected
        bench.run(config)
        assert (out / "results.csv").read_bytes() == expected
        assert computed(bench, config) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_finished_rows(bench, number):
    bench.config(ENDLESS)
    with running(bench) as process:
        process.send_signal(number)
        assert process.wait() == -number
        assert "run the same command again" in process.stderr.read()
    rows = read_rows(bench.folder / "out/results.csv")
    assert not record(bench)["complete"] and 0 < len(rows) < ENDLESS["seeds"]
    assert bench.run({**ENDLESS, "seeds": [int(rows[0]["seed"])]}) == rows[:1]
    assert record(bench)["complete"] and record(bench)["cells"]["computed"] == 0


def test_an_interrupt_does_not_wait_for_a_long_pass(bench):
    bench.config({**SMALL, "datasets": {**DATA, "n": 200000}, "variants": "rff-paired", "D": 2048, "seeds": 1})
    journal = bench.folder / "out/journal/main.journal"
    with start(bench) as process:
        while not journal.exists() or not journal.stat().st_size:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert journal.read_bytes() == b"rffbench journal 2\n" and not files_in(bench.folder / "out")


def test_an_interrupt_leaves_complete_results_alone(bench):
    bench.run(SMALL)
    before = files_in(bench.folder / "out")
    bench.config(ENDLESS)
    with running(bench) as process:
        process.terminate()
        assert "still that of an earlier run" in process.stderr.read()
    assert files_in(bench.folder / "out") == before


def test_only_different_shards_share_a_folder(bench):
    bench.config(ENDLESS)
    small = bench.config(SMALL, "small.yaml")
    with running(bench):
        for shard in ([], ["--shard", "0/2"]):
            assert "another run" in bench.call("run", small, "-o", "out", *shard, status=2).stderr
    with running(bench, "--shard", "0/2", journal="shard-0-of-2"):
        for shard in ([], ["--shard", "0/2"]):
            assert "another run" in bench.call("run", small, "-o", "out", *shard, status=2).stderr
        bench.call("run", small, "-o", "out", "--shard", "1/2")


@pytest.mark.parametrize("room, full", [(2000, "main.journal"), (15000, "results.csv")])
def test_a_full_disk_damages_nothing(bench, room, full):
    bench.run(SMALL)
    before = files_in(bench.folder / "out")
    larger = {**SMALL, "seeds": 20}
    done = bench.call("run", bench.config(larger), "-o", "out", status=2,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert f"{full}: cannot write" in done.stderr
    assert files_in(bench.folder / "out") == before
    assert bench.run(larger) == bench.run(larger, out="fresh")
    assert record(bench)["cells"]["reused"] > 12


def test_a_folder_that_cannot_be_made_is_refused(bench):
    config = bench.config(SMALL)
    assert "not a folder" in bench.call("run", config, "-o", config, status=2).stderr
    assert "cannot write" in bench.call("run", config, "-o", config / "below", status=2).stderr


@pytest.mark.parametrize("name", ["results.csv", "config.yaml", "run.json", "profile.csv"])
def test_someone_elses_file_is_not_overwritten(bench, name):
    out = bench.folder / "out"
    out.mkdir()
    (out / name).write_text("mine\n")
    assert name in bench.call("run", bench.config(SMALL), "-o", out, status=2).stderr
    assert os.listdir(out) == [name] and (out / name).read_text() == "mine\n"


def test_the_config_being_run_is_never_rewritten(bench):
    own = bench.config("# My notes\n" + yaml.safe_dump(SMALL), "config.yaml")
    for _ in range(2):
        bench.call("run", own, "-o", ".")
        assert own.read_text().startswith("# My notes")
    bench.call("run", "config.resolved.yaml", "-o", "out")
    edited = bench.folder / "out/config.yaml"
    edited.write_text(edited.read_text() + "# An edit\n")
    bench.call("run", edited, "-o", "out")
    assert edited.read_text().endswith("# An edit\n") and record(bench)["cells"]["reused"] == 12


@pytest.mark.parametrize("replaces_run_json", [False, True])
def test_the_work_of_version_0_1_can_be_kept(bench, replaces_run_json):
    out = bench.folder / "out"
    shutil.copytree(ROOT / "tests/cli/fixtures/run-0.1", out)
    old_rows, config = read_rows(out / "results.csv"), yaml.safe_load((out / "config.yaml").read_text())
    if replaces_run_json:
        bench.run({**config, "seeds": [7]})
    rows = bench.run(config, "--reuse-other-builds")
    assert (record(bench)["cells"]["computed"], record(bench)["cells"]["from_other_builds"]) == (0, 8)
    for column in ("kernel_mse", "uniform_error", "ridge_test_error", "ridge_lambda", "ridge_validation_mse"):
        assert [row[column] for row in rows] == [row[column] for row in old_rows]


def test_a_folder_from_version_0_1_opens(bench):
    out = bench.folder / "out"
    shutil.copytree(ROOT / "tests/cli/fixtures/run-0.1", out)
    old_rows, old_journal = read_rows(out / "results.csv"), (out / "journal/main.journal").read_bytes()
    bench.call("report", out)
    first = next(row for row in read_rows(out / "summary.csv") if row["metric"] == "kernel_mse")
    assert float(first["mean"]) == pytest.approx(sum(float(row["kernel_mse"]) for row in old_rows[:2]) / 2)
    assert "4 passes from another build" in bench.call("run", out / "config.yaml", "-o", out).stderr
    assert (out / "journal/main.journal").read_bytes().startswith(old_journal)
    assert record(bench)["cells"]["computed"] == len(old_rows)
    cell = ["dataset", "split", "kernel", "variant", "precision", "D", "seed", "status"]
    assert [[row[key] for key in cell] for row in read_rows(out / "results.csv")] == \
        [[row[key] for key in cell] for row in old_rows]

"""Samplers: what a command is given, what it may write, and what its failure costs."""

import json
import os
import shlex
import signal
import time

import numpy as np
import pytest
from conftest import BUILD, ROOT

PAIR = {"name": "pair", "generator": "grid", "n": 2, "d": 1, "low": 0, "high": 1}
EXAMPLE = f"/usr/bin/python3 {shlex.quote(str(ROOT / 'docs/examples/orthogonal.py'))}"
NORMAL = shlex.quote(str(BUILD / "tests/plugins/normal_sampler"))

# Without NumPy, which is slow to import.
GAUSSIAN = """
import json, os, random, shutil, sys
m, d, seed = map(int, sys.argv[-4:-1])
random.seed(seed)
factor = float(os.environ.get("RFFBENCH_PARAM_FACTOR", 1))
with open(sys.argv[-1], "w") as out:
    out.writelines(",".join(repr(random.gauss(0, factor)) for _ in range(d)) + "\\n" for _ in range(m))
with open("calls", "a") as log:
    print(json.dumps([sys.argv[1:], dict(os.environ)]), file=log)
shutil.copy(os.environ["RFFBENCH_TRAIN"], "train.npy")
"""


def shell(script):
    """A sampler in which $1 to $4 are m, d, the seed and the path."""
    return ["--sampler", f"mine=sh -c {shlex.quote(script)} sh"]


def gaussian(bench, words=""):
    (bench.folder / "draw.py").write_text(GAUSSIAN)
    return ["--sampler", f"mine=/usr/bin/python3 -S draw.py {words}"]


def calls(bench):
    return [json.loads(line) for line in (bench.folder / "calls").read_text().splitlines()]


def holds_data(path):
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False


def config(**changes):
    return {"datasets": [PAIR], "kernels": [{"name": "gaussian", "sigma": 2}], "variants": ["mine"], "D": [4],
            "seeds": 1, **changes}


@pytest.mark.parametrize("text, weights", [(r"1\n3\n", [0.5, 0.5]), (r"1,0.75\n3,0.5\n", [0.75, 0.5])])
def test_the_estimate_is_the_weighted_sum_of_cosines(bench, text, weights):
    [row] = bench.run(config(), *shell(f'printf "{text}" > "$4"'))
    errors = [sum(weights) - 1, np.dot(weights, np.cos([0.5, 1.5])) - np.exp(-1 / 8)]
    assert float(row["kernel_mse"]) == pytest.approx(np.mean(np.square(errors)), rel=1e-12)


def test_the_lone_column_of_an_odd_width_keeps_its_whole_weight(bench):
    # Only that column has weight, and at frequency 0 it gives 2 cos^2 b for k(x, x): 1 +- 0.71 a seed.
    rows = bench.run(config(D=[3], seeds=60, kernels=[{"name": "gaussian", "sigma": 1e9}]),
                     *shell(r'printf "0,0\n0,1\n" > "$4"'))
    errors = np.array([float(row["kernel_mse"]) for row in rows])
    assert abs(errors.mean() - 0.5) < 4 * errors.std() / 60 ** 0.5


def test_the_offset_form_takes_a_frequency_for_each_column(bench):
    sweep = config(variants=[{"name": "mine", "form": "offset", "phase": False}], D=[2])
    [row] = bench.run(sweep, *shell(r'test $1 = 2 && printf "1,0.75\n3,0.5\n" > "$4"'))
    z = np.sqrt(2 * np.array([0.75, 0.5])) * np.cos(np.outer([0, 0.5], [1, 3]))
    exact = np.exp(-(1 - np.eye(2)) / 8)
    assert float(row["kernel_mse"]) == pytest.approx(np.mean((z @ z.T - exact) ** 2), rel=1e-12)


def test_the_offset_form_is_unbiased_and_survives_in_a_model(bench):
    sampler = shell(f'echo $1 >> calls; exec {NORMAL} "$@"')
    bench.call("verify", "mine", "form=offset", "--max-dim", 20, *sampler)
    assert "4096" in (bench.folder / "calls").read_text().split()
    bench.config(config(datasets=["diabetes"], variants=[{"name": "mine", "form": "offset"}]))
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model", *sampler)
    np.savetxt(bench.folder / "rows.csv", np.ones((2, 10)), delimiter=",")
    bench.call("predict", "model", "rows.csv")


def test_an_unknown_form_is_refused(bench):
    sweep = bench.config(config(variants=[{"name": "mine", "form": "ofset"}]))
    assert "offset" in bench.call("run", sweep, *shell("true"), status=2).stderr


def test_timing_counts_the_drawing_and_follows_the_script(bench):
    for pause in (0.05, 0.2):
        (bench.folder / "draw.sh").write_text(f'sleep {pause}; exec {NORMAL} "$@"')
        [row] = bench.run(config(metrics=["timing"]), "--sampler", "mine=sh draw.sh")
        assert float(row["fit_seconds"]) > pause


def test_a_killed_run_leaves_no_training_rows(bench):
    """The first script kills the worker too, as a batch system would."""
    for name, victims in [("all", "$program $PPID"), ("program", "$program")]:
        folder = bench.folder / name
        folder.mkdir()
        sampler = shell('case $RFFBENCH_TRAIN in *.npy) cp "$RFFBENCH_TRAIN" seen.npy;; esac; '
                        f"read _ _ _ program _ < /proc/$PPID/stat; kill -KILL {victims}")
        bench.call("run", bench.config(config()), "-o", f"out-{name}", *sampler, env={"TMPDIR": str(folder)},
                   status=-signal.SIGKILL)
        assert np.load(bench.folder / "seen.npy").shape == (2, 1)
        (bench.folder / "seen.npy").unlink()
        assert not [path for path, _, files in os.walk(folder) for file in files if holds_data(f"{path}/{file}")]
    deadline = time.monotonic() + 60
    while list(folder.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not list(folder.iterdir())


def test_arguments_environment_and_training_rows(bench):
    sweep = config(datasets=["diabetes"], kernels=[{"name": "matern", "nu": 2.5, "sigma": 2}], D=[9],
                   variants=[{"name": "mine", "factor": [1, 2], "note": "a b; $HOME"}], metrics=["kernel_mse"])
    sampler = gaussian(bench, "'two words' '$HOME' '*' ; x")
    (bench.folder / "tmp").mkdir()
    rows = bench.run(sweep, *sampler, "-j", 1, env={"RFFBENCH_PARAM_STALE": "1", "TMPDIR": str(bench.folder / "tmp")})
    assert rows[0]["kernel_mse"] != rows[1]["kernel_mse"]
    assert sorted(env["RFFBENCH_PARAM_FACTOR"] for _, env in calls(bench)) == ["1", "2"]
    words, env = calls(bench)[0]
    assert words[:-2] == ["two words", "$HOME", "*", ";", "x", "5", "10"] and 0 <= int(words[-2]) < 2 ** 31
    assert (env["RFFBENCH_KERNEL"], env["RFFBENCH_KERNEL_NU"]) == ("matern", "2.5")
    assert env["RFFBENCH_PARAM_NOTE"] == "a b; $HOME"
    assert "RFFBENCH_PARAM_STALE" not in env and not list((bench.folder / "tmp").iterdir())
    bench.call("export", "sweep.yaml", "--row", 1, "-o", "arrays", *sampler)
    assert np.array_equal(np.load(bench.folder / "train.npy"), np.load(bench.folder / "arrays/x_train.npy") / 2)


def test_one_call_a_seed_and_width_whatever_else_is_listed(bench):
    rows = bench.run(config(D=[4, 8], seeds=2, precision=["float64", "float32"]), *gaussian(bench), "-j", 1)
    assert len(rows) == 8 and len(calls(bench)) == 4
    assert len({words[-2] for words, _ in calls(bench)}) == 2
    assert bench.run(config(seeds=[1]), *gaussian(bench), out="alone") == [rows[1]]


def test_threads_that_want_the_same_draw_share_one_call(bench):
    sampler = shell(f'echo >> calls; sleep 0.3; exec {NORMAL} "$@"')
    rows = bench.run(config(D=[7, 8], seeds=1, precision=["float64", "float32"]), *sampler, "-j", 4)
    assert len(rows) == 4 and (bench.folder / "calls").read_text() == "\n"


def test_a_rerun_calls_again_and_keeps_only_what_is_unchanged(bench):
    command = ["run", bench.config(config()), "-o", "out", *shell('cp frequencies "$4"')]
    for text, computed in [("1\n2\n", 1), ("1.0\n2.0\n", 0), ("1\n3\n", 1)]:
        (bench.folder / "frequencies").write_text(text)
        assert f" {computed} computed" in bench.call(*command).stdout


@pytest.mark.parametrize("script, words", [
    ("echo noise; echo 'no such module' >&2; exit 3", "exit status 3: noise / no such module"),
    (r"printf 'a\n  f(x)\n  ~^^^\nNameError\n'; exit 1", "status 1: f(x) / NameError"),
    ("kill -SEGV $$", "crashed"),
    ("sleep 600", "timed out"),
    ("true", "wrote no file"),
    ('echo 1 > "$4"', "1 x 1 array"),
    (r'printf "1,2,3\n1,2,3\n" > "$4"', "2 x 3 array"),
    (r'printf "1,1\n2,-1\n" > "$4"', "negative weight"),
    (r'printf "1\nnan\n" > "$4"', "cannot read"),
])
def test_a_failure_costs_only_its_own_cells(bench, script, words):
    timeout = 0.3 if "sleep" in script else 60
    mine, other = bench.run(config(variants=["mine", "rff-paired"]), *shell(script), "--timeout", timeout, status=1)
    assert (mine["status"], other["status"]) == ("failed", "ok")
    assert words in mine["reason"] and "rffbench-" not in mine["reason"]


def test_a_command_that_cannot_start_fails_its_cells(bench):
    [row] = bench.run(config(), "--sampler", "mine=./absent", status=1)
    assert "absent" in row["reason"]


@pytest.mark.parametrize("arguments, words", [
    (["mine"], "NAME=COMMAND"), (["mine="], "command"), (["mine=sh 'open"], "quot"), (["a/b=true"], "cannot name"),
    (["mine=true", "mine=false"], "two variants"),
])
def test_a_bad_option_is_refused(bench, arguments, words):
    assert words in bench.call("list", *(f"--sampler={argument}" for argument in arguments), status=2).stderr


def test_the_example_has_the_error_of_orthogonal_features(bench):
    rows = bench.run(config(datasets=["digits"], kernels=["gaussian"], variants=["mine", "orf"], D=[128], seeds=5,
                            metrics=["kernel_mse"], eval_points=200), "--sampler", f"mine={EXAMPLE}")
    mine, orf = np.log([float(row["kernel_mse"]) for row in rows]).reshape(2, 5)
    assert abs(mine.mean() - orf.mean()) < 4 * np.sqrt((mine.var(ddof=1) + orf.var(ddof=1)) / 5)


def test_verify_takes_few_calls_and_catches_a_small_error(bench):
    sampler = shell(f'echo $RFFBENCH_KERNEL >> calls; exec {NORMAL} "$@"')
    bench.call("verify", "mine", "--max-dim", 64, *sampler)
    kernels = (bench.folder / "calls").read_text().split()
    assert len(kernels) <= 88 + 48 and set(kernels) == {"gaussian"}
    assert "as if sigma were 0.9" in bench.call("verify", "mine", "factor=1.03", *sampler, status=1).stdout


def test_an_interrupted_verify_leaves_no_files_and_no_earlier_report(bench):
    (bench.folder / "tmp").mkdir()
    (bench.folder / "report.xml").write_text("passed")
    sampler = shell("read _ _ _ program _ < /proc/$PPID/stat; kill -TERM $program; sleep 600")
    bench.call("verify", "mine", *sampler, "--junit", "report.xml", env={"TMPDIR": str(bench.folder / "tmp")},
               status=-signal.SIGTERM)
    assert not list((bench.folder / "tmp").iterdir()) and not (bench.folder / "report.xml").read_text()


def test_random_phases_do_not_hide_an_ignored_seed(bench):
    sampler = shell(f'exec {NORMAL} "$1" "$2" 7 "$4"')
    assert "the seed is ignored" in bench.call("verify", "mine", *sampler, status=1).stdout
    assert "for every seed" in bench.call("verify", "mine", "--biased", "--max-dim", 20, *sampler).stdout

"""A plugin equals a built-in, and costs only its own rows when it misbehaves."""

import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BUILD, PROGRAM, ROOT, read_rows

PLUGINS = BUILD / "tests" / "plugins"
LINE = {"name": "line", "generator": "grid", "n": 30, "d": 1}


def unruly_config(*faults, seeds=3):
    return {"datasets": [LINE], "variants": [{"name": "unruly", "fault": list(faults)}, "rff-paired"], "D": [8],
            "seeds": seeds}


def has_ended(pid):
    for _ in range(1000):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.02)
    return False


def test_the_example_is_exact_near_the_origin_and_fails_far_from_it(bench):
    bench.call("run", ROOT / "docs/examples/taylor.yaml", "--plugin", PLUGINS / "taylor.so", "-o", "out")
    error = {(row["dataset"], row["variant"]): float(row["uniform_error"])
             for row in read_rows(bench.folder / "out/results.csv") if row["D"] == "16"}
    assert error["near", "taylor"] < 1e-13  # the first term left out is at most 1/16!
    assert error["far", "taylor"] > 0.999
    assert error["far", "rff-paired"] == pytest.approx(error["near", "rff-paired"])


def test_parameters_sweep_and_are_listed_and_a_bare_file_name_loads(bench):
    shutil.copy(PLUGINS / "taylor.so", bench.folder)
    rows = bench.run({"datasets": [{**LINE, "low": 9, "high": 11}], "D": [16], "seeds": 1,
                      "kernels": [{"name": "gaussian", "sigma": 1}, "cauchy"],
                      "variants": [{"name": "taylor", "origin": [0, 10]}]}, "--plugin", "taylor.so")
    assert [float(row["uniform_error"]) < 1e-13 for row in rows[:2]] == [False, True]
    skipped = ("skipped", "Taylor features need the Gaussian kernel")
    assert [(row["status"], row["reason"]) for row in rows[2:]] == [skipped] * 2
    assert re.search(r"taylor.*origin", bench.call("list", "variants", "--plugin", "taylor.so").stdout, re.DOTALL)


def test_a_plugin_rebuilds_built_ins_from_the_public_steps(bench):
    config = bench.config({"datasets": [{"name": "digits", "max_train": 80}], "variants": ["sorf", "orf", "qmc"],
                           "D": [7, 600], "seeds": 2, "eval_points": 40, "metrics": ["kernel_mse", "theory"]})
    bench.call("run", config, "-o", "built-in")
    bench.call("run", config, "-o", "plugin", "--plugin", PLUGINS / "steps.so")
    built_in, plugin = ([(row["variant"], float(row["kernel_mse"]), row["theory_mse"])
                         for row in read_rows(bench.folder / name / "results.csv")] for name in ("built-in", "plugin"))
    assert plugin == built_in
    assert {variant for variant, _, theory in plugin if theory} == {"orf"}


def test_the_library_exports_every_function_of_its_headers():
    headers = "".join(path.read_text() for path in (ROOT / "variants/include/rffbench").glob("*.h"))
    declared = set(re.findall(r"^(?!static|typedef)[a-z][\w ]*[ *](rfb_\w+)\(", headers, re.MULTILINE))
    assert "rfb_apply_hadamard" in declared
    for file in (PROGRAM, BUILD / "variants/librffbench.so"):
        assert declared <= set(subprocess.check_output(["nm", "-D", "--defined-only", file], text=True).split())


def test_worker_processes_give_the_bytes_that_threads_give(bench):
    config = bench.config({
        "datasets": [{"name": "digits", "max_train": 80, "splits": 2}, {"generator": "wiggly", "n": 60}],
        "kernels": [{"name": "gaussian", "sigma_factor": [1, 2]}],
        "variants": ["rff-paired", "nystrom", {"name": "leverage", "scores": "surrogate"}],
        "D": [7, 16], "seeds": 2, "eval_points": 40, "precision": ["float64", "float32"], "spectral_lambda": 1e-3,
        "metrics": ["kernel_mse", "ridge_test_error", "theory", "profile", "risk"]})
    bench.call("run", config, "-o", "threads")
    done = bench.call("run", config, "-o", "workers", "--plugin", PLUGINS / "mirror.so", "-j", 2)
    assert 'takes the place of the built-in "nystrom"' in done.stderr
    for name in ["results.csv", "profile.csv"]:
        assert (bench.folder / "workers" / name).read_bytes() == (bench.folder / "threads" / name).read_bytes()


@pytest.mark.parametrize("fault, words, failed_seeds", [
    ("crash-describe", "crashed", "012"), ("hang-describe", "timed out", "012"), ("crash-fit", "crashed", "1"),
    ("hang-fit", "timed out", "1"), ("exit-fit", "exit status 0", "1"), ("refuse-fit", "excuses", "1"),
    ("crash-transform", "crashed", "1"), ("write-nan", "finite", "1"),
])
def test_a_fault_costs_only_its_own_cells(bench, fault, words, failed_seeds):
    timeout = 1 if "hang" in fault else 60
    rows = bench.run(unruly_config(fault, "none"), "--plugin", PLUGINS / "unruly.so", "--timeout", timeout,
                     "-j", 3, status=1)
    assert len(rows) == 9
    for row in rows:
        failed = row["variant_params"] == f"fault={fault}" and row["seed"] in failed_seeds
        assert (row["status"], row["kernel_mse"] == "") == ("failed" if failed else "ok", failed)
        assert (words in row["reason"]) == failed


def test_a_faulty_cost_hook_costs_no_row(bench):
    config = unruly_config("crash-cost", "nan-cost")
    assert [row["status"] for row in bench.run(config, "--plugin", PLUGINS / "unruly.so")] == ["ok"] * 9
    done = bench.call("run", bench.config(config), "--plugin", PLUGINS / "unruly.so", "-o", "dry", "--dry-run")
    assert "nan" not in done.stdout.replace("nan-cost", "")


def test_one_worker_serves_many_passes_and_prints_to_standard_error(bench):
    done = bench.call("run", bench.config(unruly_config("none", seeds=20)), "--plugin", PLUGINS / "unruly.so",
                      "-j", 1, "-o", "out")
    pids = re.findall(r"fitting in (\d+)", done.stderr)
    assert len(pids) == 20 and len(set(pids)) == 1 and "fitting" not in done.stdout
    assert has_ended(pids[0])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_workers_die_with_the_program(bench, ending):
    command = [PROGRAM, "run", bench.config(unruly_config("hang-fit", seeds=2)), "--plugin", PLUGINS / "unruly.so",
               "-o", "out"]
    with subprocess.Popen(command, cwd=bench.folder, env=bench.env, stderr=subprocess.PIPE, text=True) as program:
        pid = next(line.split()[-1] for line in program.stderr if line.startswith("hanging in"))
        program.send_signal(ending)
        program.wait(timeout=60)
    assert has_ended(pid)


def test_changed_bytes_make_only_the_plugins_cells_stale(bench):
    plugin = Path(shutil.copy(PLUGINS / "unruly.so", bench.folder))
    command = ["run", bench.config(unruly_config("none")), "--plugin", plugin, "-o", "out"]
    bench.call(*command)
    assert " 0 computed" in bench.call(*command).stdout
    plugin.write_bytes(plugin.read_bytes() + b"\0")
    assert " 3 computed" in bench.call(*command).stdout


@pytest.mark.parametrize("files, words", [
    (["flaw_old_abi.so"], "ABI 0"),
    (["flaw_no_hook.so"], "no `fit` hook"),
    (["flaw_bad_default.so"], '"depth"'),
    (["flaw_crash_on_load.so"], "crashed"),
    (["flaw_none.so", "taylor.so"], 'two variants are named "taylor"'),
    (["absent.so"], "no such file"),
    ([ROOT / "LICENSE"], "cannot load"),
    (["flaw_no_table.so"], "rfb_plugin_table"),
])
def test_a_bad_plugin_is_a_clear_error(bench, files, words):
    args = [word for file in files for word in ["--plugin", PLUGINS / file]]
    assert words in bench.call("list", "variants", *args, status=2).stderr


def test_the_program_exports_no_function_that_could_replace_a_plugins_own():
    symbols = subprocess.run(["nm", "-D", "--defined-only", PROGRAM], capture_output=True, text=True, check=True).stdout
    names = re.findall(r" T ([a-z]\w*)", symbols)
    assert "rfb_stream" in names and [name for name in names if not name.startswith("rfb_")] == []


def test_a_config_cannot_load_a_plugin(bench):
    done = bench.call("run", bench.config({**unruly_config("none"), "plugin": str(PLUGINS / "unruly.so")}), status=2)
    assert "plugin" in done.stderr

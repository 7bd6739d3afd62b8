"""The program stays within what the machine, the shell and the scheduler allow."""

import json
import os
import re
import resource
import subprocess
import sys

import pytest

from conftest import BUILD, PROGRAM, read_rows

DATA = {"name": "f", "generator": "friedman1", "n": 400, "d": 5}
SMALL = {"datasets": [DATA], "variants": ["rff-paired", "nystrom"], "D": [64, 256], "seeds": 4}
MIRROR = ["--plugin", BUILD / "tests/plugins/mirror.so"]
MEBIBYTE = 1 << 20

LIBRARIES = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
LOADER = re.search(r"/\S*ld-linux\S*", LIBRARIES)[0]
unsanitized = pytest.mark.skipif("libasan" in LIBRARIES, reason="the sanitizer maps terabytes and pads memory")


def record(bench):
    return json.loads((bench.folder / "out/run.json").read_text())


def limited(bench, kind, mebibytes, *args):
    """A spin ends in SIGXCPU."""
    def set_limits():
        resource.setrlimit(kind, (mebibytes * MEBIBYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 11))

    env = {key: value for key, value in bench.env.items() if not key.endswith("_NUM_THREADS")}
    return subprocess.run([PROGRAM, *map(str, args)], cwd=bench.folder, env=env, capture_output=True, text=True,
                          preexec_fn=set_limits, timeout=120)


@unsanitized
@pytest.mark.parametrize("kind, least", [(resource.RLIMIT_AS, 200), (resource.RLIMIT_DATA, 60)])
def test_a_limit_on_address_space_gives_fewer_threads_or_a_refusal(bench, kind, least):
    expected, threads = bench.run(SMALL), []
    for mebibytes in (*range(least, 700, 40), 2000):
        done = limited(bench, kind, mebibytes, "run", "sweep.yaml", "-o", mebibytes, "-j", 4)
        if done.returncode == 2 and not threads:
            assert "memory" in done.stderr
            continue
        assert done.returncode == 0, (mebibytes, done.stderr)
        assert read_rows(bench.folder / f"{mebibytes}/results.csv") == expected
        threads.append(json.loads((bench.folder / f"{mebibytes}/run.json").read_text())["threads"])
    assert threads == sorted(threads) and (threads[0], threads[-1]) == (1, 4)


@unsanitized
def test_no_other_command_spins_under_a_limit_on_address_space(bench):
    bench.config(SMALL)
    bench.config({**SMALL, "variants": "orf"}, "plugin.yaml")
    (bench.folder / "rows.csv").write_text("0.1,0.2,0.3,0.4,0.5\n" * 3000)
    for args in (["fit", "sweep.yaml", "--row", 16, "-o", "model", "-j", 4], ["predict", "model", "rows.csv", "-j", 4],
                 ["export", "sweep.yaml", "--row", 16, "-o", "arrays", "-j", 4], ["run", "plugin.yaml", *MIRROR],
                 ["verify", "rff-paired", "--kernel", "gaussian"]):
        done = limited(bench, resource.RLIMIT_AS, 200, *args)
        assert done.returncode == 2 and "ulimit -v" in done.stderr, args
        done = limited(bench, resource.RLIMIT_AS, 420, *args)
        assert done.returncode == 0, (args, done.stderr)


@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}])
def test_openmp_binding_does_not_confine_what_the_program_starts(bench, binding):
    (bench.folder / "sbatch").write_text("#!/bin/sh\ngrep Cpus_allowed: /proc/self/status > cores\necho 1\n")
    (bench.folder / "sbatch").chmod(0o755)
    bench.call("submit", bench.config(SMALL), "--shards", 1,
               env={**binding, "PATH": f"{bench.folder}:{os.environ['PATH']}"})
    with open("/proc/self/status") as status:
        assert (bench.folder / "cores").read_text() in list(status)


@unsanitized
def test_openmp_binding_keeps_every_core_across_the_restart_for_better_kernels(bench):
    (bench.folder / "old.c").write_text('char *openblas_get_corename(void) { return "Prescott"; }\n')
    subprocess.run(["cc", "-shared", "-fPIC", "old.c", "-o", "old.so"], cwd=bench.folder, check=True)
    bench.run(SMALL)
    threads = record(bench)["threads"]
    bench.run(SMALL, env={"LD_PRELOAD": str(bench.folder / "old.so"), "OMP_PROC_BIND": "true"})
    assert (record(bench)["blas_kernel"], record(bench)["threads"]) == ("Prescott", threads)


@unsanitized
def test_starting_through_the_loader_is_the_same_program(bench):
    config = {**SMALL, "seeds": 1}
    bench.run(config, *MIRROR)
    direct = record(bench)
    bench.config({**config, "seeds": 2})
    loader = [LOADER, "--library-path", bench.folder, os.path.relpath(PROGRAM, bench.folder)]
    # A limit on address space makes the program restart, on any processor.
    subprocess.run([*loader, "run", "sweep.yaml", "-o", "out", *MIRROR], cwd=bench.folder, check=True,
                   env={key: value for key, value in bench.env.items() if not key.endswith("_NUM_THREADS")},
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 33, 1 << 33)))
    assert record(bench)["program_sha256"] == direct["program_sha256"]
    assert (record(bench)["cells"]["reused"], record(bench)["cells"]["computed"]) == (4, 4)
    scripts = subprocess.check_output([*loader, "submit", "sweep.yaml", "--shards", "1", "--dry-run", *MIRROR],
                                      cwd=bench.folder, text=True)
    assert f"'{PROGRAM}'" in scripts


@pytest.mark.parametrize("env, limit", [
    ({"SLURM_MEM_PER_NODE": "300"}, "314.6 MB"),
    ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_PER_TASK": "2"}, "209.7 MB"),
    ({"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "3"}, "314.6 MB"),
    ({"SLURM_MEM_PER_NODE": "0"}, "500.0 MB"),
])
def test_a_slurm_jobs_memory_is_the_limit(bench, env, limit):
    assert f"of {limit}" in bench.call("run", bench.config(SMALL), "--dry-run", "--memory", "500MB", env=env).stdout


def test_every_command_that_computes_takes_a_memory_limit(bench):
    config = bench.config({**SMALL, "variants": "rff-paired", "D": 2048})
    (bench.folder / "rows.csv").write_text("0.1,0.2,0.3,0.4,0.5\n")
    for args in (["fit", config, "--row", 1, "-o", "model"], ["export", config, "--row", 1, "-o", "arrays"],
                 ["predict", "model", "rows.csv"]):
        assert "memory" in bench.call(*args, "--memory", "1M", status=2).stderr
        bench.call(*args, "--memory", "500M")
    assert "'--memory' '500M'" in bench.call("submit", config, "--shards", 2, "--dry-run", "--memory", "500M").stdout


@unsanitized
def test_a_far_neighbour_is_found_within_the_memory_limit(bench):
    # All the lists of neighbours at once would take 120 MB.
    config = bench.config({**SMALL, "datasets": {**DATA, "n": 20000}, "D": 8,
                           "kernels": {"name": "gaussian", "sigma": "knn", "neighbour": 7500}})
    # A child's peak starts at its parent's size, so the parent is a small one.
    peak = "import resource as r, subprocess as s, sys; s.check_call(sys.argv[1:], stdout=s.DEVNULL); " \
           "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    kibibytes = subprocess.check_output([sys.executable, "-c", peak, PROGRAM, "run", config, "--dry-run",
                                         "--memory", "80M"], cwd=bench.folder)
    assert int(kibibytes) < 80 * 1024


def test_the_neighbours_are_searched_once_for_all_factors_and_reruns(bench):
    def config(factors, neighbour=300):
        return {**SMALL, "datasets": {**DATA, "splits": 2}, "variants": "rff-paired", "D": 8, "seeds": 1,
                "kernels": {"name": "gaussian", "sigma": "knn", "neighbour": neighbour, "sigma_factor": factors}}

    def searches():
        return (bench.folder / "out/journal/notes/main.journal").read_bytes().count(b"\xf7RF\xb1")

    bench.run(config([0.5, 1, 2]))
    assert searches() == 2
    assert bench.run(config([1, 4])) == bench.run(config([1, 4]), out="fresh")
    assert searches() == 2
    assert bench.run(config([1, 4], 5)) == bench.run(config([1, 4], 5), out="nearer")
    assert searches() == 4

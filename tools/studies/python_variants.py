"""Runs scikit-learn's classes as variants, to see if they agree with the built-ins and what `--python` costs.

Usage: python_variants.py PROGRAM [agreement] [overhead] [tiny], with an interpreter that has scikit-learn.
"""

import csv
import ctypes
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

PR_SET_CHILD_SUBREAPER = 36
CLASSES = {"rbf": "RBFSampler", "sk-nystroem": "Nystroem"}
RIVALS = {"rbf": "rff-offset", "sk-nystroem": "nystrom"}
ROUNDS = 3
# The same fits and transforms without rffbench, each row once. It takes the class, an export's folder, D and the seeds.
ALONE = """
import json, sys, numpy, sklearn.kernel_approximation
cls, folder = getattr(sklearn.kernel_approximation, sys.argv[1]), sys.argv[2]
parts = [numpy.load(f"{folder}/x_{part}.npy") for part in ("train", "test", "eval")]
gamma = 0.5 / json.load(open(f"{folder}/row.json"))["sigma"] ** 2
for seed in range(int(sys.argv[4])):
    fitted = cls(gamma=gamma, n_components=int(sys.argv[3]), random_state=seed).fit(parts[0])
    for part in parts:
        fitted.transform(part)
"""


def timed(*words: Any) -> np.ndarray:
    """Wall and CPU seconds of a command, with every process that it started."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([str(word) for word in words], check=True, capture_output=True)
    wall = time.perf_counter() - start
    try:
        while True:
            os.wait()
    except ChildProcessError:
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime])


def sweep(program: str, config: dict, threads: int = 1) -> tuple[np.ndarray, list[dict]]:
    folder = Path(tempfile.mkdtemp(dir="."))
    Path("sweep.yaml").write_text(json.dumps(config))
    options = [f"--python={name}=sklearn.kernel_approximation:{CLASSES[name]}"
               for name in config["variants"] if name in CLASSES]
    seconds = timed(program, "run", "sweep.yaml", "-o", folder, "-j", threads, *options)
    with open(folder / "results.csv", newline="") as file:
        return seconds, list(csv.DictReader(file))


def agreement(program: str) -> None:
    metrics = ["kernel_mse", "ridge_test_error"]
    _, rows = sweep(program, {"datasets": ["digits"], "variants": [*RIVALS, *RIVALS.values()], "D": [128], "seeds": 200,
                              "eval_points": 300, "metrics": metrics})
    print("| Class | Metric | Its mean | The built-in's | Difference in standard errors |\n|---|---|---|---|---|")
    for name, rival in RIVALS.items():
        for metric in metrics:
            a, b = ([float(row[metric]) for row in rows if row["variant"] == each] for each in (name, rival))
            error = ((statistics.variance(a) + statistics.variance(b)) / len(a)) ** 0.5
            print(f"| {CLASSES[name]} | {metric} | {np.mean(a):.4g} | {np.mean(b):.4g} |",
                  f"{(np.mean(a) - np.mean(b)) / error:.1f} |")


def overhead(program: str) -> None:
    """The metrics' time is that of the same sweep with `rff-offset`, less what its features take."""
    print("| Class | D | Sweep (s) | Class alone | Metrics | Ratio | In CPU time |\n|---|---|---|---|---|---|---|")
    for name, width, seeds in [("rbf", 32, 100), ("rbf", 1024, 3), ("sk-nystroem", 256, 10)]:
        config = {"datasets": [{"name": "cpu_act"}], "D": [width], "seeds": seeds, "precision": "float64",
                  "metrics": ["kernel_mse", "ridge_test_error"], "variants": ["rff-offset"]}
        _, (row,) = sweep(program, {**config, "seeds": 1, "metrics": ["timing"]})
        timed(program, "export", "sweep.yaml", "--row", 1, "-o", "arrays")
        count = sum(len(np.load(f"arrays/x_{part}.npy")) for part in ("train", "test", "eval"))
        features = seeds * (float(row["fit_seconds"]) + 1e-9 * count * float(row["transform_ns_per_row"]))
        rounds = [(sweep(program, {**config, "variants": [name]})[0],
                   timed(sys.executable, "-c", ALONE, CLASSES[name], "arrays", width, seeds),
                   sweep(program, config)[0] - features) for _ in range(ROUNDS)]
        whole, alone, metrics = np.min(rounds, axis=0)
        ratio = whole / (alone + metrics)
        print(f"| {CLASSES[name]} | {width} | {whole[0]:.2f} | {alone[0]:.2f} | {metrics[0]:.2f} | {ratio[0]:.2f} |",
              f"{ratio[1]:.2f} |")


def tiny(program: str) -> None:
    seconds, rows = sweep(program, {"datasets": [{"name": "line", "generator": "grid", "n": 50, "d": 1}],
                                    "variants": ["rbf"], "D": [8], "seeds": 1000})
    print(f"{len(rows)} tiny fits of RBFSampler: {seconds[0]:.2f} s, and {seconds[1]:.2f} s of CPU time")


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    # An interpreter outlives its worker for an instant, and its time counts only if this process collects it.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    os.environ.update(RFFBENCH_PYTHON=sys.executable, OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for study in (agreement, overhead, tiny):
            if study.__name__ in sys.argv[2:] or not sys.argv[2:]:
                study(program)
                print()


if __name__ == "__main__":
    main()

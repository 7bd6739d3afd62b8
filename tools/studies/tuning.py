"""Compares `sigma: tuned-each` with a grid of eight sigma factors, for docs/tuning.md. It takes about a minute.

    python3 tools/studies/tuning.py build [THREADS]

The data sets must have been fetched. Both sides choose by the same five folds, and the grid by the mean over all seeds.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean

DATASETS = ["airfoil", "abalone", "wine-white", "cpu_act", "kin8nm", "magic04", "usps"]
SWEEP = {"variants": ["rff-paired", "nystrom"], "D": [64, 128, 256], "seeds": 10, "ridge": {"folds": 5}}
MOST_TRAINING_ROWS = 4000
GRID = {"name": "gaussian", "sigma_factor": [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]}
TUNED = {"name": "gaussian", "sigma": "tuned-each"}

Cell = tuple[str, str]


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def chosen_test_errors(results: Path) -> dict[Cell, float]:
    """For each variant and D, the mean test error at the sigma with the least mean validation error."""
    rows: dict[Cell, dict[str, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    with results.open(newline="") as file:
        for row in csv.DictReader(file):
            rows[row["variant"], row["D"]][row["sigma"]].append(row)

    def mean(seeds: list[dict[str, str]], column: str) -> float:
        return fmean(float(row[column]) for row in seeds)

    return {cell: mean(min(sigmas.values(), key=lambda seeds: mean(seeds, "ridge_validation_mse")), "ridge_test_error")
            for cell, sigmas in rows.items()}


def run(build: Path, threads: str, dataset: str, kernel: dict) -> tuple[dict[Cell, float], float, float]:
    """Returns the test errors, the CPU time and the wall-clock time."""
    with tempfile.TemporaryDirectory() as name:
        config, out = Path(name, "sweep.yaml"), Path(name, "out")
        config.write_text(json.dumps({"datasets": {"name": dataset, "max_train": MOST_TRAINING_ROWS},
                                      "kernels": kernel, **SWEEP}))
        cpu, wall = child_seconds(), time.perf_counter()
        done = subprocess.run([build / "rffbench", "run", config, "-o", out, "-j", threads], capture_output=True,
                              text=True)
        cpu, wall = child_seconds() - cpu, time.perf_counter() - wall
        if done.returncode:
            sys.exit(done.stderr)
        return chosen_test_errors(out / "results.csv"), cpu, wall


def main(build: str, threads: str = "1") -> None:
    ratios, times = [], []
    print("data set     error ratio (least, greatest)   CPU seconds: grid, tuned")
    for dataset in DATASETS:
        grid, grid_cpu, grid_wall = run(Path(build), threads, dataset, GRID)
        tuned, tuned_cpu, tuned_wall = run(Path(build), threads, dataset, TUNED)
        own = [tuned[cell] / grid[cell] for cell in grid]
        print(f"{dataset:12} {geometric_mean(own):.4f} ({min(own):.3f}, {max(own):.3f}) {grid_cpu:21.1f} "
              f"{tuned_cpu:6.1f}", flush=True)
        ratios += own
        times.append((grid_cpu, tuned_cpu, grid_wall, tuned_wall))
    grid_cpu, tuned_cpu, grid_wall, tuned_wall = map(sum, zip(*times, strict=True))
    print(f"Test error of tuned-each over that of the grid: {geometric_mean(ratios):.4f} in {len(ratios)} cells")
    print(f"Speed-up: {grid_cpu / tuned_cpu:.2f} in CPU time, {grid_wall / tuned_wall:.2f} in wall-clock time")


if __name__ == "__main__":
    main(*sys.argv[1:])

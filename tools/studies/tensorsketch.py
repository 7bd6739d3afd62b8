"""Compares tensorsketch with scikit-learn's PolynomialCountSketch in kernel MSE and speed, for docs/methods.md.

    RFFBENCH_PYTHON=PYTHON_WITH_SKLEARN python3 tools/studies/tensorsketch.py build
"""

import csv
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PEER = "sklearn=sklearn.kernel_approximation:PolynomialCountSketch"
# Data set, degree and D. They cover the sum of products, the FFT, and the longer FFT of a prime D.
CASES = [("diabetes", 2, 256), ("digits", 2, 256), ("digits", 3, 256), ("digits", 3, 251)]
SEEDS, TIMED_SEEDS = 1000, 5


def measure(program: Path, sweep: str, column: str) -> list[list[float]]:
    """The column's values for ours, and for the peer."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "sweep.yaml"
        config.write_text(f"{{variants: [tensorsketch, sklearn], {sweep}}}")
        subprocess.run([program, "run", config, "-j", "1", "--python", PEER, "-o", Path(folder) / "out"], check=True,
                       capture_output=True)
        with open(Path(folder) / "out/results.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
    return [[float(row[column]) for row in rows if row["variant"] == name] for name in ("tensorsketch", "sklearn")]


def relative_error(values: list[float]) -> float:
    return statistics.stdev(values) / statistics.fmean(values) / math.sqrt(len(values))


def main() -> None:
    program = Path(sys.argv[1]) / "rffbench"
    print("| Data set | Degree | D | Our MSE over scikit-learn's | Its time per row over ours |\n|---|---|---|---|---|")
    for dataset, degree, width in CASES:
        case = f"datasets: [{dataset}], kernels: [{{name: polynomial, degree: {degree}}}], D: {width}"
        ours, theirs = measure(program, f"{case}, seeds: {SEEDS}, eval_points: 40, metrics: kernel_mse", "kernel_mse")
        ratio = statistics.fmean(ours) / statistics.fmean(theirs)
        error = ratio * math.hypot(relative_error(ours), relative_error(theirs))
        ours, theirs = measure(program, f"{case}, seeds: {TIMED_SEEDS}, metrics: timing", "transform_ns_per_row")
        print(f"| {dataset} | {degree} | {width} | {ratio:.2f} ± {error:.2f} | {min(theirs) / min(ours):.1f} |")


if __name__ == "__main__":
    main()

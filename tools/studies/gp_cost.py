"""The CPU time of `gp` without its exact columns over that of `ridge_test_error`, for docs/metrics.md.

    python3 tools/studies/gp_cost.py build
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

# Training and test rows together, D, precision and seeds. They cover few features, D near n, and the dual form.
CASES = [(20000, "64", "float64", 20), (10000, "1024", "float64", 1), (10000, "1024", "float32", 1),
         (1500, "[64, 128, 256, 512, 1024]", "float64", 2), (1000, "4096", "float64", 2)]
METRICS = ["metrics: ridge_test_error", "metrics: gp, gp: {exact: false}",
           "metrics: gp, gp: {exact: false, noise: 0.01}", "metrics: [ridge_test_error, gp], gp: {exact: false}"]
REPEATS = 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(program: Path, sweep: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "sweep.yaml"
        config.write_text(f"{{variants: rff-paired, kernels: {{name: gaussian, sigma: 1}}, {sweep}}}")
        before = children_seconds()
        subprocess.run([program, "run", config, "-j", "1", "-o", Path(folder) / "out"], check=True, capture_output=True)
        return children_seconds() - before


def main() -> None:
    program = Path(sys.argv[1]) / "rffbench"
    print("| Rows | D | Precision | Ridge (s) | `gp` over ridge | With `noise` | Both over ridge |")
    print("|---" * 7 + "|")
    for rows, widths, precision, seeds in CASES:
        case = f"datasets: [{{generator: friedman1, n: {rows}}}], D: {widths}, precision: {precision}, seeds: {seeds}"
        rounds = [[cpu_seconds(program, f"{case}, {metrics}") for metrics in METRICS] for _ in range(REPEATS)]
        ridge, *others = [float(min(times)) for times in zip(*rounds, strict=True)]
        ratios = " | ".join(f"{seconds / ridge:.2f}" for seconds in others)
        print(f"| {rows} | {widths} | {precision} | {ridge:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()

"""Compares `learned`, at its defaults, with `rff-paired` whose sigma is chosen on validation rows.

Fetch the data sets first. A second call with the same folder reuses the rows that it holds.
"""

import argparse
import csv
import math
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean

import yaml

DATASETS = ["airfoil", "kin8nm", "cpu_act", "casp", "magic04", "letter", "usps"]
FACTORS = [0.125, 0.25, 0.5, 1, 2, 4, 8]
WIDTH = 128
TUNED_WIDTHS = [128, 256, 512]
# These are dear, so they try only the factor chosen at the last tuned width, and its two neighbours.
WIDE_WIDTHS = [1024]


def run(options: argparse.Namespace, dataset: str, part: str, variant: str, factors: list, widths: list) -> dict:
    """For each D, the mean test error and the factor, of the sigma with the least mean validation error."""
    folder = options.folder / f"{dataset}-{part}"
    path = folder.with_suffix(".yaml")
    path.write_text(yaml.safe_dump({
        "datasets": [{"name": dataset, "max_train": 6000}], "variants": [variant], "D": widths, "seeds": options.seeds,
        "kernels": [{"name": "gaussian", "sigma": "median", "sigma_factor": factors}], "eval_points": 10,
        "metrics": ["ridge_test_error"]}))
    subprocess.run([options.program, "run", path, "-o", folder], check=True, capture_output=True)
    cells: dict = defaultdict(lambda: defaultdict(list))
    with open(folder / "results.csv", newline="") as file:
        for row in csv.DictReader(file):
            keys = dict(pair.split("=") for pair in row["kernel_params"].split(";"))
            cells[int(row["D"])][float(keys.get("sigma_factor", 1))].append(row)
    chosen = {}
    for width, cell in cells.items():
        factor = min(cell, key=lambda each: mean(float(row["ridge_validation_mse"]) for row in cell[each]))
        chosen[width] = mean(float(row["ridge_test_error"]) for row in cell[factor]), factor
    return chosen


def width_to_match(errors: dict, target: float) -> str:
    """As a multiple of WIDTH, interpolated in log D."""
    widths = sorted(errors)
    if errors[widths[0]] <= target:
        return "1 or less"
    for low, high in zip(widths, widths[1:]):
        if errors[high] <= target:
            return f"{low * (high / low) ** (math.log(errors[low] / target, errors[low] / errors[high])) / WIDTH:.1f}"
    return f"over {widths[-1] // WIDTH}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", default="build/rffbench")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--datasets", nargs="+", default=DATASETS)
    parser.add_argument("--wide", type=int, nargs="*", default=WIDE_WIDTHS, help="the rival's further widths")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    print("| Data | `learned`, 128 | `rff-paired`, 128 | `rff-paired`, 512 | Ratio to 128 | Ratio to 512 | "
          "Times the features to match |\n" + "|---" * 7 + "|")
    ratios = []
    for name in options.datasets:
        own = run(options, name, "learned", "learned", [1], [WIDTH])[WIDTH][0]
        rival = run(options, name, "tuned", "rff-paired", FACTORS, TUNED_WIDTHS)
        if options.wide:
            factor = rival[TUNED_WIDTHS[-1]][1]
            rival |= run(options, name, "wide", "rff-paired", [factor / 2, factor, factor * 2], options.wide)
        errors = {width: error for width, (error, _) in rival.items()}
        ratios.append((own / errors[128], own / errors[512]))
        print(f"| {name} | {own:.3g} | {errors[128]:.3g} | {errors[512]:.3g} | {ratios[-1][0]:.2f} | "
              f"{ratios[-1][1]:.2f} | {width_to_match(errors, own)} |", flush=True)
    print("| Geometric mean | | | | {:.2f} | {:.2f} | |".format(*map(geometric_mean, zip(*ratios))))


if __name__ == "__main__":
    main()

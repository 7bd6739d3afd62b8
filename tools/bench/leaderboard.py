"""The tables of docs/leaderboard.md, from the runs of configs/leaderboard*.yaml."""

import csv
import math
import statistics
from collections import Counter, defaultdict
from typing import Iterable, NamedTuple

from rig import HERE, Rig, number, table

ROOT = HERE.parents[1]
BASELINE = "rff-paired"
OTHER_BASELINES = {"arccos": "iid", "polynomial": "maclaurin"}  # as rfb_plain_variant has them
METRICS = {"kernel_mse": "Kernel MSE", "uniform_error": "Uniform error", "ridge_test_error": "Test error"}


class Cell(NamedTuple):
    dataset: str
    kernel: str
    width: int
    variant: str


class Estimate(NamedTuple):
    mean: float
    standard_error: float


Scores = dict[Cell, Estimate]


def baseline_of(cell: Cell) -> Cell:
    return cell._replace(variant=OTHER_BASELINES.get(cell.kernel, BASELINE))


def variant_label(row: dict) -> str:
    return " ".join([row["variant"], *(pair.split("=")[1] for pair in row["variant_params"].split(";") if pair)])


def dataset_label(row: dict) -> str:
    return f"{row['dataset']} ({row['d']})"


def over_seeds(rows: list[dict], metric: str) -> Scores:
    values = defaultdict(list)
    for row in rows:
        if row["status"] == "ok":
            cell = Cell(dataset_label(row), row["kernel"], int(row["D"]), variant_label(row))
            values[cell].append(float(row[metric]))
    return {cell: Estimate(statistics.fmean(seeds), statistics.stdev(seeds) / math.sqrt(len(seeds)))
            for cell, seeds in values.items()}


def distinct(cells: Iterable[Cell], field: str) -> list:
    return list(dict.fromkeys(getattr(cell, field) for cell in cells))


def noise(scores: Scores, cells: list[Cell]) -> float:
    """The root mean square of the relative standard errors."""
    return math.sqrt(statistics.fmean((scores[cell].standard_error / scores[cell].mean) ** 2 for cell in cells))


def three_digits(value: float) -> str:
    return f"{value:#.3g}" if 0.1 <= value < 100 else f"{value:.2g}"


def by_kernel(title: str, scores: Scores) -> None:
    def ratio(cells: list[Cell]) -> str:
        ratios = [scores[cell].mean / scores[baseline_of(cell)].mean for cell in cells]
        return three_digits(statistics.geometric_mean(ratios)) if ratios else ""

    def ratio_noise(cells: list[Cell]) -> str:
        both = math.hypot(noise(scores, cells), noise(scores, [cell for cell in cells if cell == baseline_of(cell)]))
        return f"{both / math.sqrt(len(distinct(cells, 'dataset'))):.1%}"

    columns = {f"{kernel} {width}": [cell for cell in scores if (cell.kernel, cell.width) == (kernel, width)]
               for kernel in distinct(scores, "kernel") for width in distinct(scores, "width")}
    lines = [[variant, *(ratio([cell for cell in cells if cell.variant == variant]) for cells in columns.values())]
             for variant in distinct(scores, "variant") if variant != BASELINE]
    lines.append(["*Noise*", *map(ratio_noise, columns.values())])
    table(f"{title} by kernel", ["Variant", *columns], lines)


def by_dataset(title: str, scores: Scores, style: str) -> None:
    widest = max(distinct(scores, "width"))
    columns = [[cell for cell in scores if cell[:3] == (dataset, "gaussian", widest)]
               for dataset in distinct(scores, "dataset")]
    lines = [[cells[0].variant, *(format(scores[cell].mean, style) for cell in cells)]
             for cells in zip(*columns, strict=True)]
    lines.append(["*Noise*", *(f"{noise(scores, cells):.1%}" for cells in columns)])
    table(f"{title} by data set", ["Variant", *distinct(scores, "dataset")], lines)


def consequences(kernel_errors: Scores, test_errors: Scores) -> None:
    counts: dict[tuple[str, int], Counter] = defaultdict(Counter)
    for cell, own in test_errors.items():
        baseline = baseline_of(cell)
        if baseline.variant == BASELINE and kernel_errors[cell].mean < kernel_errors[baseline].mean / 2:
            other = test_errors[baseline]
            gap, margin = own.mean - other.mean, 2 * math.hypot(own.standard_error, other.standard_error)
            family = "nystrom" if cell.variant.startswith("nystrom") else "Fourier"
            counts[family, cell.width]["Lower" if gap < -margin else "Higher" if gap > margin else "Unclear"] += 1
    outcomes = ["Lower", "Unclear", "Higher"]
    table("Test error where kernel MSE is halved", ["Family", "D", *outcomes],
          ([*key, *(counts[key][outcome] for outcome in outcomes)] for key in sorted(counts)))


def keep_means(scores: dict[str, Scores]) -> None:
    with open(ROOT / "results/reference/leaderboard.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["dataset", "kernel", "D", "variant", *(name + end for name in METRICS for end in ("", "_se"))])
        for cell in scores["kernel_mse"]:
            writer.writerow([*cell, *(f"{value:.4g}" for name in METRICS for value in scores[name][cell])])


def errors(rig: Rig) -> None:
    """The run's folder is kept, so that an interrupted run resumes."""
    rows = rig.call("run", ROOT / "configs/leaderboard.yaml", "-o", ROOT / "results/leaderboard").rows()
    scores = {metric: over_seeds(rows, metric) for metric in METRICS}
    keep_means(scores)
    for metric, title in METRICS.items():
        by_kernel(title, scores[metric])
    by_dataset("Kernel MSE", scores["kernel_mse"], ".1e")
    by_dataset("Test error", scores["ridge_test_error"], "#.3g")
    consequences(scores["kernel_mse"], scores["ridge_test_error"])


def times(rig: Rig) -> None:
    config = ROOT / "configs/leaderboard-timing.yaml"
    rows = rig.call("run", config, "-j", 1, "-o", rig.scratch / next(rig.names)).rows()
    columns = {"fit_seconds": ("Fit (ms)", 1e3), "transform_ns_per_row": ("A row (µs)", 1e-3),
               "ridge_seconds": ("Ridge (ms)", 1e3)}
    lines: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        lines[variant_label(row)] += [number(scale * float(row[key])) for key, (_, scale) in columns.items()]
    header = [f"{name}, d = {dim}" for dim in dict.fromkeys(row["d"] for row in rows) for name, _ in columns.values()]
    table("Times", ["Variant", *header], ([variant, *line] for variant, line in lines.items()))
    run = rig.provenance
    print(f"\nMeasured on: {run['cpu']}, with OpenBLAS's {run['blas_kernel']} kernels.")

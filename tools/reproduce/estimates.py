"""From the files of a run to estimates with standard errors."""

import csv
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np
from scipy import special

CELL_COLUMNS = ("dataset", "dataset_params", "kernel", "kernel_params", "variant", "variant_params", "D", "distance")
PROFILE_COLUMNS = ("estimate", "bias", "variance", "theory_variance")
RESAMPLES = 1000
Row = dict[str, str]
Spec = dict[str, Any]


@dataclass
class Estimate:
    """A value, and what it might have been in other runs. Cells with the same seeds are resampled together."""

    value: float
    resampled: np.ndarray
    units: float = math.inf

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value / other.value, self.resampled / other.resampled, min(self.units, other.units))

    def interval(self, alpha: float) -> tuple[float, float]:
        """Student's interval. It is on the log scale for a positive quantity, since errors are skewed."""
        if self.units == 1:
            return self.value, self.value
        reach = -special.stdtrit(self.units - 1, alpha / 2) / math.sqrt(1 - 1 / self.units)
        if self.value > 0 and (self.resampled > 0).all():
            factor = math.exp(reach * float(np.log(self.resampled).std()))
            return self.value / factor, self.value * factor
        width = reach * float(self.resampled.std())
        return self.value - width, self.value + width


@dataclass
class Cell:
    fields: Row  # its columns and its parameters
    rows: list[Row]

    def matches(self, where: Spec) -> bool:
        return all(key in self.fields and has_value(self.fields[key], wanted) for key, wanted in where.items())


def has_value(text: str, wanted: Any) -> bool:
    """`wanted` is a text, a list of texts, a number, or a range of numbers."""
    choices = wanted if isinstance(wanted, list) else [wanted]
    if isinstance(choices[0], str):
        return text in choices
    return choices[0] - 1e-8 <= float(text) <= choices[-1] + 1e-8


def read_cells(path: Path) -> list[Cell]:
    groups = defaultdict(list)
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row.get("status", "ok") == "ok":
                groups[tuple(row.get(column, "") for column in CELL_COLUMNS)].append(row)
    cells = []
    for key, rows in groups.items():
        fields = dict(zip(CELL_COLUMNS, key))
        for column in ("dataset_params", "kernel_params", "variant_params"):
            fields.update(item.partition("=")[::2] for item in fields[column].split(";") if item)
        cells.append(Cell(fields, rows))
    return cells


def constant(value: float) -> Estimate:
    return Estimate(value, np.full(RESAMPLES, value))


def loose_bound(factor: float, spread: float) -> float:
    """Sutherland and Schneider's loose tail bound on [-3, 3] at D = 500 and sigma = 1, integrated."""
    eps = (np.arange(60000) + 0.5) / 10000
    return 6 * float(np.minimum(1, factor * (6 / eps) ** 2 * np.exp(-500 * eps**2 / spread)).mean())


FORMULAS: dict[str, Callable[[], float]] = {
    "loose_paired_bound": lambda: loose_bound(66, 8 * 3),
    "loose_offset_bound": lambda: loose_bound(98, 32 * 2),
}


def from_profile(row: Row, column: str) -> Estimate:
    """profile.csv keeps no single seeds, so this takes the estimate to be normal, as a sum over features nearly is."""
    if column == "theory_variance":
        return constant(float(row[column]))
    count, variance = int(row["count"]), float(row["variance"])
    rng = np.random.default_rng(list(repr(row).encode()))
    if column == "variance":
        return Estimate(variance, variance * rng.chisquare(count - 1, RESAMPLES) / (count - 1), count)
    mean = float(row["bias"]) + (float(row["exact"]) if column == "estimate" else 0)
    return Estimate(mean, rng.normal(mean, math.sqrt(variance / count), RESAMPLES), count)


def unit_values(cells: list[Cell], column: str) -> np.ndarray:
    """A value a seed, or a split if there are several. Validation error chooses among several cells."""
    runs = defaultdict(list)
    for cell in cells:
        for row in cell.rows:
            runs[int(row["split"]), int(row["seed"])].append(row)
    several_splits = len({split for split, _ in runs}) > 1
    units = defaultdict(list)
    for (split, seed), rows in sorted(runs.items()):
        chosen = min(rows, key=lambda row: float(row["ridge_validation_mse"])) if len(rows) > 1 else rows[0]
        units[split if several_splits else seed].append(float(chosen[column]))
    return np.array([sum(values) / len(values) for values in units.values()])


def bootstrap(values: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray]) -> Estimate:
    """Units lie along the last axis, which `statistic` removes."""
    count = values.shape[-1]
    picks = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    return Estimate(float(statistic(values)), statistic(values[..., picks]), count)


def from_results(cells: list[Cell], spec: Spec) -> Estimate:
    name = spec.get("statistic", "mean")
    if name == "slope":
        log_widths = np.log([int(cell.fields["D"]) for cell in cells])
        values = np.array([unit_values([cell], spec["column"]) for cell in cells])
        return bootstrap(values, lambda v: np.polyfit(log_widths, np.log(v.mean(-1)), 1)[0])
    values = unit_values(cells, spec["column"])
    if name == "largest":
        return constant(float(values.max()))
    statistics: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "mean": lambda v: v.mean(-1),
        "median": lambda v: np.median(v, -1),
        "deviation": lambda v: v.std(-1, ddof=1),
        "rms": lambda v: np.sqrt((v * v).mean(-1)),
        "share": lambda v: (v > spec["past"]).mean(-1),
    }
    return bootstrap(values, statistics[name])


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables: dict[str, list[Cell]] = {}

    def cells(self, spec: Spec) -> list[Cell]:
        name = "profile.csv" if spec["column"] in PROFILE_COLUMNS else "results.csv"
        if name not in self.tables:
            self.tables[name] = read_cells(self.folder / name)
        cells = [cell for cell in self.tables[name] if cell.matches(spec.get("where", {}))]
        if not cells:
            raise ValueError(f"no finished cell of {self.folder / name} matches {spec}")
        return cells

    def estimate(self, spec: Spec) -> Estimate:
        if "formula" in spec:
            return constant(FORMULAS[spec["formula"]]())
        cells = self.cells(spec)
        if len(cells) > 1 and not spec.get("tuned") and spec.get("statistic") != "slope":
            raise ValueError(f"{len(cells)} cells of {self.folder} match {spec}")
        if spec["column"] in PROFILE_COLUMNS:
            found = from_profile(cells[0].rows[0], spec["column"])
        else:
            found = from_results(cells, spec)
        times, power = spec.get("times", 1), spec.get("power", 1)
        return Estimate(times * found.value**power, times * found.resampled**power, found.units)

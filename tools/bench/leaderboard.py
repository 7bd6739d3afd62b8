"""The tables of docs/leaderboard.md, from the reports on configs/leaderboard*.yaml."""

import csv
import shutil

from rig import HERE, Rig, table

ROOT = HERE.parents[1]
WIDTH = "256"


def overall(rig: Rig, name: str) -> list[dict]:
    """The run's folder is kept, so that an interrupted run resumes."""
    folder = ROOT / "results" / name
    rig.call("run", ROOT / f"configs/{name}.yaml", "-o", folder)
    rig.call("report", folder)
    with open(shutil.copy(folder / "overall.csv", ROOT / f"results/reference/{name}.csv"), encoding="utf-8") as file:
        return list(csv.DictReader(file))


def variant_label(row: dict) -> str:
    return " ".join([row["variant"], *(pair.split("=")[1] for pair in row["variant_params"].split(";") if pair)])


def ratio(row: dict) -> str:
    if row["ratio_low"] in ("", row["ratio"]):  # no ratio, or the baseline's own
        return row["ratio"] and f"{float(row['ratio']):g}"
    values = [float(row[key]) for key in ("ratio", "ratio_low", "ratio_high")]
    return "{} ({} to {})".format(*(f"{value:.2f}" if value >= 0.1 else f"{value:#.2g}" for value in values))


def ratios(title: str, rows: list[dict], columns: dict[str, tuple[str, str, str]]) -> None:
    """A column is a kernel, a metric and a D."""
    cells = {(variant_label(row), (row["kernel"], row["metric"], row["D"])): ratio(row) for row in rows}
    lines = ([variant, *(cells.get((variant, column), "") for column in columns.values())]
             for variant in dict.fromkeys(map(variant_label, rows)))
    table(title, ["Variant", *columns], (line for line in lines if any(line[1:])))


def errors(rig: Rig) -> None:
    shared = overall(rig, "leaderboard")
    metrics = {"Kernel MSE": "kernel_mse", "Uniform error": "uniform_error", "Test error": "ridge_test_error"}
    for kernel in dict.fromkeys(row["kernel"] for row in shared):
        ratios(kernel, [row for row in shared if row["kernel"] == kernel],
               {name: (kernel, metric, WIDTH) for name, metric in metrics.items()})
    ratios("Each at its own sigma", overall(rig, "leaderboard-tuned-each"),
           {f"D = {width}": ("gaussian", "ridge_test_error", width) for width in ("64", WIDTH)})

"""Measures `adaptive` and `rpcholesky` against their rivals."""

import math
import statistics
from collections import defaultdict

from rig import Rig, table

SETTLED_ON = ["kin8nm", "wine-white", "letter"]
SEVEN = [*SETTLED_ON, "cpu_act", "casp", "magic04", "usps"]
FURTHER = ["airfoil", "abalone", "cod-rna", "ijcnn1", "digits", "a9a", "fashion-mnist"]
RIVALS = [{"name": "orf", "norms": ["independent", "fixed", "coupled"]}, "sorf", "qmc", "leverage"]
PARTS: dict[str, list[str]] = {
    "None": ["axes", "whiten", "weights"], "Axes": ["whiten", "weights"], "And whitening": ["weights"],
    "And weights": ["move"], "And moves": [],
}
TALL = [{"name": "letter", "test_fraction": 0}, {"name": "fashion-mnist", "max_train": 20000}]


def dataset_label(row: dict) -> str:
    return f"{row['dataset']} ({row['d']})"


def kernel_errors(rig: Rig, datasets: list[str], variants: list) -> dict[str, dict[str, list[float]]]:
    """By data set and then variant, both in the order given, over 20 seeds."""
    errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    config = {"datasets": datasets, "variants": variants, "D": 1024, "seeds": 20, "metrics": "kernel_mse"}
    for row in rig.run(config).rows():
        variant = f"{row['variant']} {row['variant_params']}".strip()
        errors[dataset_label(row)][variant].append(float(row["kernel_mse"]))
    return errors


def ratio(above: list[float], below: list[float]) -> tuple[float, str]:
    """Of the means, and as text with its standard error."""
    value = statistics.fmean(above) / statistics.fmean(below)
    variance = sum(statistics.variance(side) / len(side) / statistics.fmean(side) ** 2 for side in (above, below))
    error = value * variance**0.5
    places = max(2, -math.floor(math.log10(error))) if error else 2
    return value, f"{value:.{places}f} ± {error:.{places}f}"


def against_rivals(rig: Rig, title: str, datasets: list[str]) -> None:
    lines, ratios = [], []
    for name, errors in kernel_errors(rig, datasets, ["adaptive", *RIVALS]).items():
        own = errors.pop("adaptive")
        best = min(errors, key=lambda variant: statistics.fmean(errors[variant]))
        value, text = ratio(own, errors[best])
        ratios.append(value)
        lines.append([name, best, f"{statistics.fmean(errors[best]):.2e}", f"{statistics.fmean(own):.2e}", text])
    lines.append(["Geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.3f}"])
    table(title, ["Data (d)", "Best rival", "Its MSE", "adaptive's MSE", "Ratio"], lines)


def errors(rig: Rig) -> None:
    against_rivals(rig, "Kernel error", SEVEN)
    against_rivals(rig, "Kernel error on further data", FURTHER)


def parts(rig: Rig) -> None:
    variants = ["rff-paired", *(dict(dict.fromkeys(off, False), name="adaptive") for off in PARTS.values())]
    lines = []
    for name, by_variant in kernel_errors(rig, SEVEN, variants).items():
        plain, *others = map(statistics.fmean, by_variant.values())
        lines.append([name, *(plain / error for error in others)])
    table("Factor by which the MSE is below rff-paired's", ["Data (d)", *PARTS], lines)


def landmarks(rig: Rig) -> None:
    variants = [{"name": "nystrom", "landmarks": ["uniform", "rpcholesky"]}]
    uniform, pivoted = next(iter(kernel_errors(rig, ["cpu_act"], variants).values())).values()
    table("Nystrom's kernel MSE on cpu_act", ["uniform", "rpcholesky"],
          [[f"{statistics.fmean(values):.2e}" for values in (uniform, pivoted)]])


def fit_time(rig: Rig) -> None:
    config = {"datasets": TALL, "variants": ["adaptive"], "D": [128, 1024], "seeds": 1, "metrics": "timing"}
    table("Fit and ridge on 20,000 rows, both on one thread", ["Data (d)", "D", "Fit (ms)", "Ridge (ms)"],
          ([dataset_label(row), row["D"], 1e3 * float(row["fit_seconds"]), 1e3 * float(row["ridge_seconds"])]
           for row in rig.run(config, "-j", 1).rows()))


def pivot_time(rig: Rig) -> None:
    def line(data: dict) -> list:
        variant = {"name": "nystrom", "landmarks": "rpcholesky"}
        config = {"datasets": [data], "variants": [variant], "D": 1000, "seeds": 1}
        (row,) = rig.run({**config, "metrics": "timing"}, "-j", 1).rows()
        narrow = rig.write_config({**config, "D": 1})
        arrays = rig.call("export", narrow, "--row", 1, "-o", rig.scratch / next(rig.names)).folder
        ours = float(row["fit_seconds"]) + int(row["n_train"]) * float(row["transform_ns_per_row"]) / 1e9
        return [dataset_label(row), ours, *rig.peer("peer_nystroem.py", arrays / "x_train.npy", row["sigma"], 1000)]

    table("Seconds to fit and transform 20,000 rows at D = 1000",
          ["Data (d)", "rpcholesky, one thread", "scikit-learn's uniform Nystroem, one thread",
           "The same, all threads"], map(line, TALL))

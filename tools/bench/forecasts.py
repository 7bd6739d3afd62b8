"""Holds the time and memory that `run --dry-run` predicts to those of the run itself."""

import math
import re
from typing import Any, Iterator

from rig import Rig, table

MOST_TIME_FACTOR, MOST_MEMORY_FACTOR = 3, 1.5
UNITS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}

# Each variant, and the choices that change what it costs.
VARIANTS: list[dict] = [
    *({"name": name} for name in ["rff-offset", "rff-paired", "orf", "fastfood", "circulant", "positive", "adaptive"]),
    {"name": "quadrature"}, {"name": "learned"},
    *({"name": "sorf", "transform": transform} for transform in ["hadamard", "fft"]),
    *({"name": "qmc", "sequence": sequence} for sequence in ["sobol", "halton"]),
    *({"name": "leverage", "scores": scores} for scores in ["ridge", "surrogate"]),
    *({"name": "nystrom", "landmarks": landmarks} for landmarks in ["uniform", "kmeans", "rls", "rpcholesky"]),
]
# The same for the variants whose kernel is not the Gaussian, or whose last step depends on it.
ON_OTHER_KERNELS = [("iid", "arccos"), ("sorf", "arccos"), ("nystrom", "arccos"), ("maclaurin", "polynomial"),
                    ("tensorsketch", "polynomial"), ("binning", "laplacian")]


def sweep(rows: int, dim: int, variant: Any, width: int, metric: str, points: int = 100, generator: str = "friedman1",
          **data: Any) -> dict:
    return {"datasets": [{"name": "data", "generator": generator, "n": rows, "d": dim, **data}], "variants": [variant],
            "D": width, "metrics": [metric], "eval_points": points, "seeds": 1}


def many_classes(rig: Rig) -> dict:
    path = rig.scratch / "classes.csv"
    lines = (f"{math.sin(i):.4f},{math.cos(3 * i):.4f},c{i % 1000}\n" for i in range(10000))
    path.write_text("a,b,label\n" + "".join(lines))
    return {"datasets": [{"path": str(path), "target": "label"}], "variants": ["rff-paired"], "D": 256,
            "metrics": ["ridge_test_error"], "seeds": 1}


def cases(rig: Rig) -> Iterator[tuple[str, dict]]:
    # With few evaluation points and no ridge, a pass is mostly the variant's own work.
    for variant in VARIANTS:
        yield " ".join(variant.values()), sweep(5000, 128, variant, 512, "kernel_mse", 30)
    for name, kernel in ON_OTHER_KERNELS:
        yield f"{name} on {kernel}", {**sweep(5000, 128, name, 512, "kernel_mse", 30), "kernels": [kernel]}
    yield "tensorsketch, d = 20", {**sweep(5000, 20, "tensorsketch", 512, "kernel_mse", 30), "kernels": ["polynomial"]}
    for metric in ["kernel_mse", "uniform_error", "theory", "frobenius_error", "spectral_error", "spectral_delta",
                   "profile"]:
        yield metric, sweep(5000, 20, "rff-paired", 512, metric, 1000)
    for metric in ["ridge_test_error", "risk", "timing"]:
        yield metric, sweep(10000, 20, "rff-paired", 1024, metric)
    yield "exact_ridge", sweep(4000, 20, "rff-paired", 128, "exact_ridge")
    yield "gp", sweep(3000, 20, "rff-paired", 512, "gp")
    yield "logistic", sweep(20000, 10, "rff-paired", 256, "logistic", generator="mixture")
    yield "supremum", sweep(1000, 8, "rff-paired", 256, "supremum")
    yield "mmd", sweep(20000, 10, "rff-paired", 256, "mmd", generator="mixture")
    yield "ridge_test_error, D above n", sweep(2000, 20, "rff-paired", 6000, "ridge_test_error")
    yield "ridge_test_error, 1000 classes", many_classes(rig)
    yield "sorf, d = 65,536", sweep(50, 65536, "sorf", 131072, "kernel_mse", 10)
    yield "nystrom rls, 100,000 rows", sweep(100000, 20, {"name": "nystrom", "landmarks": "rls"}, 512, "kernel_mse")


def amount(forecast: str, start: str) -> float:
    """Reads a quantity such as "52.3 MB" or "3 min 20 s"."""
    text = re.split(" o[fn] ", forecast.split(start)[1])[0]
    return sum(float(value) * UNITS[unit] for value, unit in re.findall(r"([\d.]+) (\w+)", text))


def check_coverage(rig: Rig, configs: list[dict]) -> None:
    for kind in ["variants", "metrics"]:
        rig.call("list", kind)
        covered = {entry["name"] if isinstance(entry, dict) else entry for config in configs for entry in config[kind]}
        if missing := set(re.findall(r"^  (\S+)", rig.log, re.MULTILINE)) - covered:
            raise SystemExit(f"no forecast is checked for {', '.join(sorted(missing))}")


def measure(rig: Rig, config: dict) -> tuple[float, float, float, float]:
    """The seconds and the bytes, each as predicted and as measured, with enough seeds to take a second."""
    while (run := rig.run(config, "-j", 1)).user_seconds < 1:
        # What the passes share does not grow with the seeds, so it may take several rounds.
        config = {**config, "seeds": math.ceil(config["seeds"] * 1.4 / max(run.user_seconds, 0.05))}
    rig.call("run", rig.write_config(config), "--dry-run", "-j", 1, "-o", rig.scratch / "unused")
    return amount(rig.log, "Time: roughly "), run.user_seconds, amount(rig.log, "Memory: about "), run.peak_bytes


def dry_run(rig: Rig) -> None:
    configs = dict(cases(rig))
    check_coverage(rig, list(configs.values()))
    misses = []

    def rows() -> Iterator[list]:
        for name, config in configs.items():
            predicted_seconds, seconds, predicted_bytes, peak = measure(rig, config)
            time, memory = predicted_seconds / seconds, predicted_bytes / peak
            if not (1 / MOST_TIME_FACTOR <= time <= MOST_TIME_FACTOR and 1 <= memory <= MOST_MEMORY_FACTOR):
                misses.append(name)
            yield [name, seconds, time, peak / 1e6, memory]

    table("Forecasts", ["Work", "Processor time (s)", "Forecast / time", "Peak (MB)", "Forecast / peak"], rows())
    if misses:
        raise SystemExit(f"--dry-run misses for: {'; '.join(misses)}")

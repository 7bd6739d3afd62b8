"""Every variant, kernel, metric, reader and command on one core, beside a floor from the machine's own rates."""

import gzip
import math
import time
from typing import Iterator

from rig import TINY, Rig, number, table
from samples import regression, write

KERNELS: list[dict] = [
    {"name": "gaussian"}, {"name": "laplacian"}, {"name": "cauchy"}, {"name": "matern", "nu": 1.5},
    {"name": "matern", "nu": 0.8}, {"name": "softmax"}, {"name": "polynomial"}, {"name": "arccos"}]
VARIANTS: list[dict] = [
    {"name": "rff-offset"}, {"name": "rff-paired"}, {"name": "orf"}, {"name": "sorf"},
    {"name": "sorf", "transform": "fft"}, {"name": "fastfood"}, {"name": "circulant"}, {"name": "qmc"},
    {"name": "leverage"}, {"name": "positive"}, {"name": "adaptive"}, {"name": "nystrom"},
    {"name": "quadrature"}, {"name": "learned"}, {"name": "iid"},
    {"name": "maclaurin"}, {"name": "tensorsketch"}, {"name": "binning"}]


def label(choice: dict) -> str:
    return " ".join(str(value) for value in choice.values())


def fft_flops(length: int) -> float:
    """The additions of a real split-radix FFT, each in the slot of two flops. Its multiplications fuse with them."""
    return 2 * 4 / 3 * length * math.log2(length)


def hashing_flops(dim: int, width: int) -> dict[str, float]:
    """At the default parameters."""
    return {
        # A column has one projection on average, and one product.
        "maclaurin": 2 * (dim + 1) * width,
        # Each of the (d + 1)^2 products goes to its own address, so it takes the slot of a vector of four.
        "tensorsketch": min(3 * fft_flops(width) + 4 * width, 8 * (dim + 1) ** 2),
        # A coordinate is scaled, rounded and added to the hash, and mixing a hash takes eight operations.
        "binning": 2 * (3 * dim + 8) * width,
    }


def transform_floor(rig: Rig, variant: str, kernel: str, dim: int, width: int) -> float:
    """A row's arithmetic at the syrk rate, one elementary function per feature that has one, and writing them."""
    moved = 8 * (width + dim)
    if variant in (hashing := hashing_flops(dim, width)):
        return rig.floor(hashing[variant], 0, moved)
    rectified = kernel == "arccos" and variant != "nystrom"
    padded = max(64, 2 ** math.ceil(math.log2(dim)))
    frequencies = width if rectified or variant in ("rff-offset", "positive", "nystrom") else width / 2
    # An addition without a multiplication takes the slot of two flops.
    butterflies = 2 * math.ceil(frequencies / padded) * padded * math.log2(padded)
    flops = {"sorf": 3 * butterflies, "fastfood": 2 * butterflies, "circulant": 2 * butterflies}.get(
        variant, (4 if variant == "nystrom" and kernel in ("laplacian", "cauchy") else 2) * dim * frequencies)
    return rig.floor(flops + (width**2 if variant == "nystrom" else 0), 0 if rectified else width, moved)


def variants(rig: Rig) -> None:
    def cell(row: dict) -> str:
        floor = transform_floor(rig, row["variant"], row["kernel"], int(row["d"]), int(row["D"]))
        nanoseconds = float(row["transform_ns_per_row"])
        return f"{number(nanoseconds)} ({nanoseconds / 1e9 / floor:.1f})"

    def line(variant: dict, dim: int, width: int) -> list:
        generator = "friedman1" if variant["name"] == "learned" else "normal"  # the first has targets
        rows = rig.run({"datasets": [{"name": "cloud", "generator": generator, "n": 3000, "d": dim}], "D": width,
                        "kernels": [{**kernel, "sigma": "median"} for kernel in KERNELS], "variants": [variant],
                        "seeds": 1, "metrics": "timing"}, "-j", 1).rows()
        cells = [cell(row) if row["status"] == "ok" else "" for row in rows]
        fits = [float(row["fit_seconds"]) * 1e3 for row in rows if row["status"] == "ok"]
        return [label(variant), *cells, f"{number(min(fits))} to {number(max(fits))}"]

    for dim, width in [(12, 200), (500, 2000)]:
        table(f"Transform at d = {dim}, D = {width}: ns a row (times its floor)",
              ["Variant", *map(label, KERNELS), "Fit (ms)"],
              (line(variant, dim, width) for variant in VARIANTS))


def metric_floors(n: int, dim: int, width: int, seeds: int) -> dict[str, tuple[float, float]]:
    """Flops and elementary functions for n training rows and n test rows, all of them evaluation points."""
    row, side = dim * width, min(n, width)
    features, exact = (n * row, n * width), (2 * n * n * dim, n * n)
    estimate = (features[0] + n * n * width, features[1])
    ridge = (2.2 * features[0] + n * width**2 + 5 / 3 * width**3, 2.2 * features[1])
    tridiagonal = 4 / 3 * side**3

    def total(each: tuple[float, float], once: tuple[float, float] = exact) -> tuple[float, float]:
        return seeds * each[0] + once[0], seeds * each[1] + once[1]

    return {
        "kernel_mse": total(estimate), "uniform_error": total(estimate), "frobenius_error": total(estimate),
        "ridge_test_error": total(ridge, (0, 0)),
        "theory": total((0, 0), (2 * exact[0], 2 * exact[1])),
        "spectral_error": total((estimate[0] + 30 * 2 * n * n, estimate[1])),
        "spectral_delta": total((2 * estimate[0] + 4 / 3 * n**3 + tridiagonal, estimate[1]),
                                (exact[0] + 2 * n**3, exact[1])),
        "exact_ridge": total(ridge, (2 * exact[0] + 13 * n**3 / 3, 2 * exact[1])),
        "risk": total((features[0] + n * width * side + side**3, features[1]), (0, 0)),
        "mmd": total(features), "profile": total((0.1 * features[0], 0.1 * features[1]), (0, 0)),
    }


def metrics(rig: Rig) -> None:
    def measure(metric: str, n: int, width: int, seeds: int) -> list:
        data: dict = {"name": "data", "generator": "friedman1", "n": 2 * n, "d": 10, "test_fraction": 0.5}
        if metric == "mmd":
            data = {"name": "data", "generator": "mixture", "n": n, "d": 10, "test_fraction": 0}
        seconds = rig.run({"datasets": [data], "kernels": [{"name": "gaussian", "sigma": 4}], "D": width,
                           "variants": ["rff-paired"], "seeds": seeds, "metrics": metric, "eval_points": n},
                          "-j", 1, repeats=2).seconds
        seconds = max(seconds - rig.start_up.seconds, 1e-3)
        return [seconds / seeds * 1e3, seconds / rig.floor(*metric_floors(n, 10, width, seeds)[metric])]

    table("Metrics", ["Metric", "300 points, D = 200 (ms a cell)", "Times floor",
                      "2000 points, D = 1500 (ms a cell)", "Times floor"],
          ([metric, *measure(metric, 300, 200, 200), *measure(metric, 2000, 1500, 4)]
           for metric in metric_floors(1, 1, 1, 1)))


def readers(rig: Rig) -> None:
    def measure(name: str, rows: int) -> Iterator[float]:
        path = write(rig.scratch / name, regression(rows, 20))
        data = {"name": "sample", "path": name, "max_train": 10, "test_fraction": 10 / rows}
        data |= {"target": "last", "task": "regression"} if name.split(".")[1] in ("csv", "npy") else {}
        data |= {"target": "none"} if ".idx" in name else {}
        timing = rig.run({**TINY, "datasets": [data], "metrics": "kernel_mse"}, "-j", 1, repeats=2)
        start = time.perf_counter()
        size = len(gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes())
        plumbing = time.perf_counter() - start
        seconds = max(timing.seconds - rig.start_up.seconds, 1e-3)
        yield from (size / seconds / 1e6, timing.peak_bytes / 1e6, size / plumbing / 1e6)

    sizes = (40_000, 400_000)
    columns = [f"{rows:,} rows: {what}" for rows in sizes for what in ("MB/s", "peak MB", "plain read, MB/s")]
    table("Readers, 21 columns, in uncompressed bytes", ["Format", *columns],
          ([name.split(".", 1)[1], *(value for rows in sizes for value in measure(name, rows))]
           for name in ("a.csv", "a.csv.gz", "a.arff", "a.libsvm", "a.npy", "a.idx")))


def commands(rig: Rig) -> None:
    def rows() -> Iterator[list]:
        for seeds in (100, 5000):
            data = [{"name": "line", "generator": "grid", "n": 10, "d": 2}]
            folder = rig.run({**TINY, "datasets": data, "variants": ["rff-offset", "rff-paired", "orf", "qmc"],
                              "D": [8, 16, 32, 64, 128], "seeds": seeds}).folder
            peer = rig.peer("peer_commands.py", "summary", folder / "results.csv")
            yield [f"report, {20 * seeds:,} rows", rig.call("report", folder).seconds, peer]
            yield [f"compare, {20 * seeds:,} rows", rig.call("compare", folder, folder).seconds, 2 * peer]
        yield ["verify rff-paired --kernel gaussian", rig.call("verify", "rff-paired", "--kernel", "gaussian").seconds,
               rig.peer("peer_commands.py", "fits", 512)]
        for variant in ("rff-paired", "sorf", "qmc", "leverage", "nystrom", "adaptive"):
            yield [f"verify {variant}", rig.call("verify", variant).seconds, ""]
        quick = rig.call("run", "-o", rig.scratch / "quick")
        yield ["run, the quick start", quick.seconds, ""]
        yield ["report, the quick start", rig.call("report", quick.folder).seconds, ""]
        yield ["run, one trivial cell", rig.start_up.seconds, ""]

    table("Commands", ["Command", "Seconds", "Its bare arithmetic in pandas or NumPy (s)"], rows())

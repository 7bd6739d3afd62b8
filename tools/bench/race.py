"""Whole sweeps against careful NumPy and PyTorch scripts."""

import statistics
from typing import Any, Iterator

from rig import Rig, table
from samples import classification, regression, write

LAMBDAS = [10.0**power for power in range(-9, 0)]


def workload(data: dict, variants: list[str], widths: list[int], seeds: int, **more: Any) -> dict:
    return {"datasets": [data], "kernels": [{"name": "gaussian", "sigma": "median"}], "variants": variants, "D": widths,
            "seeds": seeds, "ridge": {"lambda": LAMBDAS}, **more}


def workloads(rig: Rig) -> Iterator[tuple[str, dict]]:
    def arff(rows: int, dim: int) -> dict:
        path = write(rig.scratch / f"{rows}x{dim}.arff.gz", regression(rows, dim))
        return {"name": "sample", "path": path.name, "task": "regression"}

    def libsvm(rows: int, test_rows: int, dim: int, classes: int) -> dict:
        train, test = (write(rig.scratch / f"{size}x{dim}.libsvm.gz", classification(size, dim, classes, size))
                       for size in (rows, test_rows))
        return {"name": "sample", "path": train.name, "test_path": test.name, "task": "classification"}

    usual = arff(8192, 21)
    line = {"name": "line", "generator": "grid", "n": 1000, "d": 1, "low": -3, "high": 3}
    images = {"name": "fashion-mnist", "task": "classification", "max_train": 20000, "scaling": "standard"}
    unit_sigma = [{"name": "gaussian", "sigma": 1}]
    yield "sweep: 8192 x 21, 5 variants, D = 128 to 2048", workload(
        usual, ["rff-offset", "rff-paired", "orf", "qmc", "nystrom"], [128, 256, 512, 1024, 2048], 2)
    yield "variance: 1000 points, 11 values of D, 20 seeds", workload(
        line, ["rff-offset", "rff-paired"], [50, *range(100, 1001, 100)], 20, kernels=unit_sigma)
    yield "tall: 271,617 x 8, D = 128 to 512", workload(
        libsvm(271617, 59535, 8, 2), ["rff-paired", "nystrom"], [128, 256, 512], 2)
    yield "wide: Fashion-MNIST, float32, D = 512 to 2048", workload(
        images, ["rff-paired", "sorf"], [512, 1024, 2048], 2, precision="float32")
    yield "one cell: 8192 x 21, D = 3000", workload(usual, ["rff-paired"], [3000], 1)
    yield "one small cell: 8192 x 21, D = 300", workload(usual, ["orf"], [300], 1)
    yield "one Nystrom cell: 30,000 x 50, D = 1500", workload(arff(30000, 50), ["nystrom"], [1500], 1)
    yield "one lambda: 8192 x 21, D = 1000, 10 seeds", workload(usual, ["qmc"], [1000], 10, ridge={"lambda": [1e-5]})
    yield "26 classes: 16,000 x 16, D = 700, 4 seeds", workload(libsvm(16000, 4000, 16, 26), ["rff-offset"], [700], 4)
    yield "small: 400 x 6, D = 20 to 80, 200 seeds", workload(arff(400, 6), ["rff-paired", "nystrom"], [20, 80], 200)
    yield "no ridge: 1000 points, D = 8000, 5 seeds", workload(line, ["rff-paired"], [8000], 5, kernels=unit_sigma)


def check_agreement(rows: list[dict], means: list[dict]) -> None:
    """Draws and splits differ between the two, so this catches only a missing cell or another problem being solved."""
    for mean in means:
        wanted = (mean["variant"], mean["D"], "ok")
        cell = [row for row in rows if (row["variant"], int(row["D"]), row["status"]) == wanted]
        if not cell:
            raise SystemExit(f"no finished cell for {mean['variant']} at D = {mean['D']}")
        if "ridge_test_error" in mean:
            ours = statistics.fmean(float(row["ridge_test_error"]) for row in cell)
            if not 0.5 < ours / mean["ridge_test_error"] < 2:
                raise SystemExit(f"test error {ours} against the peer's {mean}")


def peers(rig: Rig) -> dict[str, tuple[str, str]]:
    """The engine and interpreter of each peer that is installed."""
    known = {"NumPy on OpenBLAS": ("numpy", rig.openblas_python), "NumPy on MKL": ("numpy", rig.peer_python),
             "PyTorch": ("torch", rig.peer_python)}
    return {name: (engine, python) for name, (engine, python) in known.items() if python}


def race(rig: Rig, name: str, config: dict) -> list:
    path, rounds = rig.write_config(config), []
    for _ in range(rig.rounds):
        ours = rig.run(config)
        results = [rig.peer("peer.py", engine, path, python=python) for engine, python in peers(rig).values()]
        check_agreement(ours.rows(), results[0]["means"])
        rounds.append([ours.seconds, *(result["seconds"] for result in results)])
    ratio = statistics.median(min(theirs) / ours for ours, *theirs in rounds)
    return [name, *map(statistics.median, zip(*rounds)), ratio]


def sweeps(rig: Rig) -> None:
    table("Sweeps", ["Workload", "rffbench (s)", *(f"{name} (s)" for name in peers(rig)), "Speed-up"],
          (race(rig, name, config) for name, config in workloads(rig)))

"""The transform alone, through the C API and the Python package."""

from typing import Iterator

from rig import Rig, number, table

PRECISIONS = ("float64", "float32")


def nanoseconds(rig: Rig, variant: str, dim: int, width: int, precision: str, rows: int, threads: int) -> float:
    return float(rig.tool("tools/bench/bench_transform", variant, dim, width, precision, rows, threads))


def against_torch(rig: Rig) -> None:
    def rows() -> Iterator[list]:
        for dim, width, count, variants in [(16, 2048, 8192, ["rff-paired"]), (1024, 8192, 1024, ["sorf", "fastfood"]),
                                            (4096, 8192, 512, ["sorf", "fastfood"])]:
            settings = [(precision, count, threads) for precision in PRECISIONS for threads in (1, 2)]
            peers = [rig.peer("peer_transform.py", dim, width, *setting) for setting in settings]
            for variant in variants:
                ours = [nanoseconds(rig, variant, dim, width, *setting) for setting in settings]
                yield [variant, dim, width, *(f"{number(a / 1e3)} ({b / a:.1f})" for a, b in zip(ours, peers))]

    columns = [f"{precision}, {threads}" for precision in PRECISIONS for threads in ("1 thread", "2 threads")]
    table("Transform: us a row (speed-up over PyTorch's dense map)", ["Variant", "d", "D", *columns], rows())


def against_sklearn(rig: Rig) -> None:
    def rows() -> Iterator[list]:
        for variant, peer, dim, width, count in [("rff-paired", "RBFSampler", 16, 2048, 20000),
                                                 ("sorf", "RBFSampler", 784, 2048, 20000),
                                                 ("sorf", "RBFSampler", 784, 8192, 20000),
                                                 ("nystrom", "Nystroem", 16, 1024, 20000),
                                                 ("rff-paired", "RBFSampler", 16, 2048, 1)]:
            times = [rig.peer("peer_sklearn.py", rig.build / "python", variant, peer, dim, width, count, python=python)
                     for python in (rig.peer_python, rig.openblas_python) if python]
            ours, theirs = (1e3 * min(each) for each in zip(*times))
            yield [variant, peer, f"{count:,}", dim, width, ours, theirs, theirs / ours]

    table("KernelFeatures: fit_transform, or transform for one row",
          ["Variant", "scikit-learn's", "Rows", "d", "D", "rffbench (ms)", "scikit-learn (ms)", "Speed-up"], rows())


def crossover(rig: Rig) -> None:
    dims = [8, 16, 32, 48, 64, 96, 128, 256, 1024]
    table("Transform at D = 4096, float64, one thread: ns a row", ["Variant", *(f"d = {dim}" for dim in dims)],
          ([variant, *(nanoseconds(rig, variant, dim, 4096, "float64", 512, 1) for dim in dims)]
           for variant in ("rff-paired", "sorf", "fastfood", "circulant")))

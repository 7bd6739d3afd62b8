"""Prints the seconds that pandas or NumPy take for the bare arithmetic of a command.

    peer_commands.py summary RESULTS_CSV    reads a run, and gives each cell's count, mean, deviation and median
    peer_commands.py fits COUNT             that many paired Gaussian maps at each of verify's sizes, on its 42 points
"""

import sys
import time

import numpy as np
import pandas as pd


def summary(path: str) -> None:
    cells = pd.read_csv(path).groupby(["dataset", "kernel", "variant", "precision", "D"])
    cells[["kernel_mse", "uniform_error"]].agg(["count", "mean", "std", "median"])


def fits(count: str) -> None:
    rng = np.random.default_rng(0)
    for dim in (1, 2, 5, 20):
        x = rng.standard_normal((42, dim))
        for width in (16, 256) * int(count):
            angles = x @ rng.standard_normal((dim, width // 2))
            z = np.hstack([np.cos(angles), np.sin(angles)])
            (z[::2] * z[1::2]).sum(1)


if __name__ == "__main__":
    start = time.perf_counter()
    {"summary": summary, "fits": fits}[sys.argv[1]](sys.argv[2])
    print(time.perf_counter() - start)

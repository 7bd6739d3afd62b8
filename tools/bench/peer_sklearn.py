"""Prints the best seconds of KernelFeatures and of a scikit-learn class, each on all cores, for fit_transform.

    peer_sklearn.py PACKAGE_FOLDER VARIANT CLASS d D ROWS

For one row, it times only the transform. rffbench's time includes finding the median distance.
"""

import sys
import time
import timeit
from typing import Any

import numpy as np
from sklearn import kernel_approximation

ROUNDS, SINGLE_ROW_CALLS = 3, 1000


def seconds(features: Any, x: np.ndarray, rows: int) -> float:
    # BLAS's idle threads spin for a while after a call, which would slow the other side.
    time.sleep(0.3)
    if rows > 1:
        return timeit.timeit(lambda: features.fit_transform(x), number=1)
    features.fit(x)
    return timeit.timeit(lambda: features.transform(x[:1]), number=SINGLE_ROW_CALLS) / SINGLE_ROW_CALLS


def main(variant: str, peer: str, dim: int, width: int, rows: int) -> None:
    from rffbench import KernelFeatures

    x = np.random.default_rng(0).normal(size=(max(rows, width), dim))
    ours = KernelFeatures(variant, n_components=width, random_state=0)
    theirs = getattr(kernel_approximation, peer)(gamma=0.5 / ours.fit(x).sigma_**2, n_components=width, random_state=0)
    rounds = [[seconds(features, x, rows) for features in (ours, theirs)] for _ in range(ROUNDS)]
    print([min(each) for each in zip(*rounds)])


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    main(sys.argv[2], sys.argv[3], *map(int, sys.argv[4:7]))

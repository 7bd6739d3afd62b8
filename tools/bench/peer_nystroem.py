"""Prints scikit-learn's best times, on one thread and on all, to fit uniform Nystroem features and transform the rows.

    peer_nystroem.py ROWS.npy SIGMA D
"""

import sys
import timeit

import numpy as np
from sklearn.kernel_approximation import Nystroem
from threadpoolctl import threadpool_limits


def main(path: str, sigma: float, width: int) -> None:
    x = np.load(path)
    features = Nystroem(gamma=0.5 / sigma**2, n_components=width, random_state=0)
    seconds = []
    for threads in (1, None):
        with threadpool_limits(threads):
            seconds.append(min(timeit.repeat(lambda: features.fit_transform(x), number=1, repeat=2)))
    print(seconds)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))

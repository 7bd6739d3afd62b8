"""Prints PyTorch's best time, in ns a row, for dense paired Fourier features.

    peer_transform.py d D PRECISION ROWS THREADS
"""

import sys
import time

import torch


def main(dim: int, width: int, precision: str, rows: int, threads: int) -> None:
    torch.set_num_threads(threads)
    dtype = getattr(torch, precision)
    x, w = torch.randn(rows, dim, dtype=dtype), torch.randn(dim, width // 2, dtype=dtype) / dim**0.5
    z = torch.empty(rows, width, dtype=dtype)
    times = []
    for block in (rows, 256) * 3:
        start = time.perf_counter()
        for first in range(0, rows, block):
            angles, out = x[first:first + block] @ w, z[first:first + block]
            torch.cos(angles, out=out[:, :width // 2])
            torch.sin(angles, out=out[:, width // 2:])
            out *= (2 / width) ** 0.5
        times.append(time.perf_counter() - start)
    print(min(times) / rows * 1e9)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], int(sys.argv[4]), int(sys.argv[5]))

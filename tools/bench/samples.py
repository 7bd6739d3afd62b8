"""Synthetic data files of given shapes, so that the benchmarks need no download."""

import gzip
import struct
from pathlib import Path

import numpy as np


def regression(rows: int, dim: int, seed: int = 0) -> np.ndarray:
    """Inputs, and then a smooth noisy target in the last column."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, dim))
    return np.column_stack([x, np.sin(x[:, 0]) + x[:, 1 % dim] ** 2 + 0.1 * rng.standard_normal(rows)])


def classification(rows: int, dim: int, classes: int, seed: int = 0) -> np.ndarray:
    values = regression(rows, dim, seed)
    values[:, -1] = np.argsort(np.argsort(values[:, -1])) * classes // rows
    return values


def write(path: Path, values: np.ndarray) -> Path:
    """In the format that the name gives: .csv, .arff, .libsvm or .npy, each perhaps with .gz."""
    dim, kind = values.shape[1] - 1, path.name.split(".")[1]
    with (gzip.GzipFile(path, "wb", 6) if path.suffix == ".gz" else open(path, "wb")) as file:
        if kind == "npy":
            np.save(file, values)
        elif kind == "idx":
            pixels = np.clip(values * 40 + 128, 0, 255).astype(np.uint8)
            file.write(struct.pack(">4B2I", 0, 0, 8, 2, *pixels.shape) + pixels.tobytes())
        elif kind == "libsvm":
            np.savetxt(file, np.roll(values, 1, axis=1), "%.6g " + " ".join(f"{j + 1}:%.6g" for j in range(dim)))
        else:
            if kind == "arff":
                attributes = "".join(f"@attribute a{j} numeric\n" for j in range(dim + 1))
                file.write(f"@relation sample\n{attributes}@data\n".encode())
            np.savetxt(file, values, "%.6g", ",")
    return path

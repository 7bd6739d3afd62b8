"""Runs a workload config the way a researcher would without rffbench, and prints JSON.

    peer.py ENGINE CONFIG        ENGINE: numpy | torch

Both are careful scripts: one Gram matrix a cell, shared by every lambda and by the refit,
accumulated in row blocks. The time printed starts after the imports and includes reading the data.
"""

import gzip
import importlib
import json
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.stats
import yaml
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_svmlight_files

BLOCK_ROWS = 8192


def read_idx(path: Path) -> np.ndarray:
    raw = gzip.open(path).read()
    shape = np.frombuffer(raw, ">i4", raw[3], 4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3]).reshape(shape[0], -1)


def read(spec: dict, folder: Path) -> tuple:
    """Training and test inputs and targets, unscaled."""
    if spec["name"] == "fashion-mnist":
        files = subprocess.check_output(["dpkg", "-L", "dataset-fashion-mnist"], text=True).split()
        xt, yt, x, y = (read_idx(Path(file)) for file in sorted(files) if file.endswith("-ubyte.gz"))
        return x, y[:, 0], xt, yt[:, 0]
    path = folder / spec["path"]
    if "test_path" in spec:
        sparse, y, sparse_test, yt = load_svmlight_files([str(path), str(folder / spec["test_path"])])
        return sparse.toarray(), y, sparse_test.toarray(), yt
    with gzip.open(path, "rt") as lines:
        skip = next(i for i, line in enumerate(lines) if line.lower().startswith("@data")) + 1
    table = pd.read_csv(path, skiprows=skip, header=None, comment="%").to_numpy(float)
    table = np.random.default_rng(0).permutation(table)
    cut = len(table) - round(0.2 * len(table))
    return table[:cut, :-1], table[:cut, -1], table[cut:, :-1], table[cut:, -1]


class Problem:
    """One data set with the Gaussian kernel: splits, bandwidth and the exact kernel matrix."""

    def __init__(self, config: dict, folder: Path):
        spec, rng = config["datasets"][0], np.random.default_rng(1)
        self.dtype = np.dtype(config.get("precision", "float64"))
        self.ridge = "generator" not in spec
        if self.ridge:
            self.lambdas = [float(value) for value in config["ridge"]["lambda"]]
            x, y, xt, yt = read(spec, folder)
            keep = rng.permutation(len(x))[:spec.get("max_train")]
            x, y = x[keep].astype(self.dtype), y[keep]
            mean, sd = x.mean(0), x.std(0)
            sd[sd == 0] = 1
            self.x, self.xt = (x - mean) / sd, (xt.astype(self.dtype) - mean) / sd
            self.classes = np.unique(y) if spec["task"] == "classification" else None
            if self.classes is None:
                self.y, self.yt = y[:, None], yt
            else:
                self.y, self.yt = 2.0 * (y[:, None] == self.classes) - 1, yt
            self.y = self.y.astype(self.dtype)
            self.points = self.xt[rng.permutation(len(xt))[:config.get("eval_points", 1000)]]
        else:
            self.x = self.points = np.linspace(spec["low"], spec["high"], spec["n"], dtype=self.dtype)[:, None]
        sigma = config["kernels"][0]["sigma"]
        self.sigma = float(np.median(pdist(self.x[:1000])) if sigma == "median" else sigma)
        squared = cdist(self.points, self.points, "sqeuclidean")
        self.kernel = np.exp(-squared / (2 * self.sigma**2)).astype(self.dtype)

    def error(self, scores: np.ndarray, truth: np.ndarray) -> float:
        if self.classes is None:
            return float(np.sqrt(np.mean((scores.ravel() - truth) ** 2)))
        return float(np.mean(self.classes[scores.argmax(1)] != truth))


def frequencies(variant: str, count: int, dim: int, rng: np.random.Generator) -> np.ndarray:
    if variant == "qmc":
        return scipy.stats.norm.ppf(scipy.stats.qmc.Sobol(dim, bits=52, seed=rng).random(count))
    if variant == "orf":
        blocks = np.linalg.qr(rng.standard_normal((-(-count // dim), dim, dim)))[0]
        return blocks.transpose(0, 2, 1).reshape(-1, dim)[:count] * np.sqrt(rng.chisquare(dim, (count, 1)))
    return rng.standard_normal((count, dim))  # also stands in for sorf: neither library has a Hadamard transform


def feature_map(xp: Any, problem: Problem, variant: str, width: int, seed: int) -> Callable:
    rng, dim = np.random.default_rng(seed), problem.x.shape[1]

    def array(values: np.ndarray) -> Any:
        return xp.asarray(np.ascontiguousarray(values, problem.dtype))

    if variant == "nystrom":
        marks = array(problem.x[rng.choice(len(problem.x), width, replace=False)] / problem.sigma)

        def similarity(x: Any) -> Any:
            k = x @ marks.T
            k -= 0.5 * (x * x).sum(1)[:, None]
            k -= 0.5 * (marks * marks).sum(1)
            return xp.exp(k, out=k)

        jitter = np.finfo(problem.dtype).eps * width
        root = xp.linalg.cholesky(similarity(marks) + jitter * array(np.eye(width)))
        if xp is not np:
            return lambda x: xp.linalg.solve_triangular(
                root.T, similarity(x / problem.sigma), upper=True, left=False)
        return lambda x: scipy.linalg.solve_triangular(
            root, similarity(x / problem.sigma).T, lower=True, overwrite_b=True, check_finite=False).T

    offset = variant == "rff-offset"
    w = array(frequencies(variant, width if offset else width // 2, dim, rng).T / problem.sigma)
    phase = array(rng.uniform(0, 2 * np.pi, width))

    def transform(x: Any) -> Any:
        z = x @ w
        if offset:
            z += phase
            xp.cos(z, out=z)
        else:
            z = xp.concatenate([xp.cos(z), xp.sin(z)], axis=1)
        z *= (2 / width) ** 0.5
        return z

    return transform


def moments(xp: Any, transform: Callable, x: np.ndarray, y: np.ndarray) -> list:
    """Row count, column sums, Z'Z and Z'y."""
    total = [0] * 5
    for start in range(0, len(x), BLOCK_ROWS):
        z, target = transform(xp.asarray(x[start:start + BLOCK_ROWS])), xp.asarray(y[start:start + BLOCK_ROWS])
        total = [a + b for a, b in zip(total, (len(z), z.sum(0), target.sum(0), z.T @ z, z.T @ target))]
    return total


def solve(xp: Any, sums: list, lambdas: list) -> dict:
    """Weights and intercept for each lambda whose system can be factored."""
    n, z_sum, y_sum, gram, cross = sums
    gram, cross, fits = gram - xp.outer(z_sum, z_sum / n), cross - xp.outer(z_sum, y_sum / n), {}
    for lam in lambdas:
        try:
            if xp is not np:
                system = gram.clone().T
                system.diagonal().add_(n * lam)
                w = xp.cholesky_solve(cross, xp.linalg.cholesky(system))
            else:
                system = gram.copy().T
                system[np.diag_indices(len(system))] += n * lam
                factor = scipy.linalg.cho_factor(system, True, True, False)
                w = scipy.linalg.cho_solve(factor, cross, check_finite=False)
        except xp.linalg.LinAlgError:
            continue
        fits[lam] = w, (y_sum - z_sum @ w) / n
    return fits


def predict(xp: Any, transform: Callable, x: np.ndarray, fits: list) -> list:
    w, b = xp.concatenate([f[0] for f in fits], axis=1), xp.concatenate([f[1] for f in fits])
    blocks = [transform(xp.asarray(x[i:i + BLOCK_ROWS])) @ w + b for i in range(0, len(x), BLOCK_ROWS)]
    return np.split(np.asarray(xp.concatenate(blocks)), len(fits), axis=1)


def script_cell(xp: Any, problem: Problem, variant: str, width: int, seed: int) -> dict:
    transform = feature_map(xp, problem, variant, width, seed)
    z = transform(xp.asarray(problem.points))
    gap = z @ z.T
    gap -= xp.asarray(problem.kernel)
    flat = gap.reshape(-1)
    row = {"kernel_mse": float(flat @ flat) / len(flat), "uniform_error": float(max(flat.max(), -flat.min()))}
    if problem.ridge:
        cut = round(0.8 * len(problem.x))
        fit = moments(xp, transform, problem.x[:cut], problem.y[:cut])
        held = moments(xp, transform, problem.x[cut:], problem.y[cut:])
        fits = solve(xp, fit, problem.lambdas)
        scores = predict(xp, transform, problem.x[cut:], list(fits.values()))
        losses = [np.mean((score - problem.y[cut:]) ** 2) for score in scores]
        ranked = [lam for _, lam in sorted(zip(losses, fits))]
        whole = [a + b for a, b in zip(fit, held)]
        final = next(found for lam in ranked if (found := solve(xp, whole, [lam])))
        scores = predict(xp, transform, problem.xt, list(final.values()))
        row["ridge_test_error"] = problem.error(scores[0], problem.yt)
    return row


def main(engine: str, path: Path) -> None:
    warnings.simplefilter("ignore")
    arrays = importlib.import_module(engine)
    start = time.perf_counter()
    config = yaml.safe_load(path.read_text())
    problem, rows = Problem(config, path.parent), []
    for variant in config["variants"]:
        for width in config["D"]:
            for seed in range(config["seeds"]):
                row = script_cell(arrays, problem, variant, width, seed)
                rows.append({"variant": variant, "D": width, **row})
    means = pd.DataFrame(rows).groupby(["variant", "D"]).mean().reset_index()
    print(json.dumps({"seconds": time.perf_counter() - start, "means": means.to_dict("records")}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

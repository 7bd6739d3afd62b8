"""A few wild rows cannot spoil the rest: once they are out of the kernel's reach, it does not matter how far."""

import re
from collections import defaultdict

import numpy as np
import pytest

COLUMNS = ["kernel_mse", "ridge_test_error"]
SEEDS = 6


def every_variant(bench):
    """Each variant that `list` shows, and each other choice of one parameter."""
    variants = []
    for line in bench.call("list", "variants").stdout.splitlines():
        if entry := re.match(r"  (\S+)  ", line):
            name = entry[1]
            variants.append({"name": name, "steps": 20} if name == "learned" else name)
        elif choice := re.match(r" +(\w+): (\w+(?: \| \w+)+) \(default: (\w+)\)", line):
            key, values, default = choice.groups()
            if key != "phase":  # the control, whose estimate depends on the origin
                variants += [{"name": name, key: value} for value in values.split(" | ") if value != default]
    assert len(variants) > 30
    return variants


def errors(bench, wild, dim, scaling, kernel, precisions=("float64", "float32")):
    """On tame test rows, since a wild row's own Fourier features are a new random draw at each distance."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1200, 5))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + 0.05 * rng.standard_normal(1200)
    table = np.column_stack([np.tile(x, dim // 5), y])
    table[:1000:200, :-1] = wild
    np.save(bench.folder / "train.npy", table[:1000])
    np.save(bench.folder / "test.npy", table[1000:])
    dataset = {"path": "train.npy", "test_path": "test.npy", "target": "last", "scaling": scaling}
    rows = bench.run({"datasets": [dataset], "kernels": [kernel], "variants": every_variant(bench), "D": [128],
                      "seeds": SEEDS, "precision": list(precisions), "metrics": COLUMNS, "ridge": {"lambda": [1e-6]}},
                     out=f"out{wild}")
    logs = defaultdict(list)
    for row in rows:
        for column in COLUMNS if row["status"] == "ok" else []:
            logs[row["variant"], row["variant_params"], row["precision"], column].append(np.log(float(row[column])))
    return logs


def expect_no_worse(near, far):
    assert far.keys() == near.keys() and len(far) > 50
    # Most variants draw the same map both times. `leverage` scores the wild rows' features too, and so draws anew.
    for key in far:
        rises = np.subtract(far[key], near[key])
        assert rises.mean() < np.log(1.1) + 3 * rises.std(ddof=1) / np.sqrt(SEEDS), key


# Distances are found in another way past 40 columns, and 1e30 overflows float32 when it is squared.
@pytest.mark.parametrize("wild, dim, scaling, kernel", [
    (2147483647, 5, "standard", "gaussian"), (1e12, 5, "standard", "gaussian"), (-1e18, 5, "minmax", "gaussian"),
    (-1e30, 45, "none", "matern")])
def test_every_variant_has_the_errors_that_it_has_with_nearer_rows(bench, wild, dim, scaling, kernel):
    near, far = (errors(bench, value, dim, scaling, kernel) for value in (1e4, wild))
    expect_no_worse(near, far)


def test_scaling_keeps_the_digits_of_the_other_rows(bench):
    """A usual fill value. It leaves the other rows at a scale whose squares only float64 can hold."""
    near, far = (errors(bench, value, 5, "standard", "gaussian", ["float64"]) for value in (1e4, 9.97e36))
    expect_no_worse(near, far)


def test_positive_features_on_the_gaussian_do_not_depend_on_the_origin(bench):
    points = np.random.default_rng(0).normal(0, 0.2, (50, 3))
    for shift in (0, 100):
        np.save(bench.folder / f"at{shift}.npy", points + shift)
    near, far = bench.run({
        "datasets": [{"path": f"at{shift}.npy", "target": "none", "scaling": "none", "test_fraction": 0}
                     for shift in (0, 100)],
        "kernels": [{"name": "gaussian", "sigma": 1}], "variants": [{"name": "positive", "orthogonal": False}],
        "D": [64], "seeds": 1, "metrics": ["kernel_mse", "theory"]})
    assert float(far["kernel_mse"]) == pytest.approx(float(near["kernel_mse"]), rel=1e-9)
    x = points - points.mean(0)
    squares = [((x[:, None] + sign * x[None]) ** 2).sum(-1) for sign in (-1, 1)]
    assert float(far["theory_mse"]) == pytest.approx(np.mean(np.exp(-squares[0]) * np.expm1(squares[1])) / 64, rel=1e-9)

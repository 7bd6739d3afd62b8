"""Small data sets and config entries that the tests of `run` share."""

import numpy as np

EIGHT = ["rff-offset", "rff-paired", "orf", "sorf", "fastfood", "qmc", "leverage", "nystrom"]
UNIT_SIGMA = [{"name": "gaussian", "sigma": 1}]


def column(rows, name, **where):
    return np.array([float(row[name]) for row in rows if all(row[key] == str(value) for key, value in where.items())])


def table(bench, values, name="data", **keys):
    np.savetxt(bench.folder / f"{name}.csv", np.array(values, float), "%.17g", ",")
    return {"name": name, "path": f"{name}.csv", "target": "none", "scaling": "none", "test_fraction": 0, **keys}


def smooth_problem(rows=300):
    x = np.random.default_rng(0).standard_normal((rows, 3))
    return np.column_stack([x, np.sin(x).sum(1) + 0.1 * np.cos(100 * x[:, 0])])

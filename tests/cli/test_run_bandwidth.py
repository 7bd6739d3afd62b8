"""The rules that find sigma."""

import numpy as np
import pytest
from samples import column, smooth_problem, table
from scipy.spatial.distance import cdist, pdist


@pytest.mark.parametrize("kernel, norm", [("gaussian", "euclidean"), ("laplacian", "cityblock")])
def test_sigma_rules(bench, kernel, norm):
    x = smooth_problem(700)
    x[:400] = x[0]
    kernels = [{"name": kernel, "sigma": "median", "sigma_factor": 2}, {"name": kernel, "sigma": "knn", "neighbour": 7},
               {"name": kernel, "sigma": "median", "column_sigmas": [1, 2, 3, 4]}]
    rows = bench.run({"datasets": [table(bench, x)], "kernels": kernels, "variants": ["rff-paired"], "D": 2,
                      "seeds": 1})
    distances, stretched = pdist(x, norm), pdist(x / [1, 2, 3, 4], norm)
    assert column(rows, "sigma") == pytest.approx(
        [2 * np.median(distances[distances > 0]), np.sort(cdist(x, x, norm))[:, 7].mean(),
         np.median(stretched[stretched > 0])], rel=1e-10)


@pytest.mark.parametrize("change, message", [
    ({}, "identical"),
    ({"kernels": [{"name": "gaussian", "column_sigmas": [1, 2, 3]}]}, "has 2 input columns"),
    ({"kernels": [{"name": "gaussian", "sigma": "knn"}]}, "only 5 training rows"),
])
def test_a_bandwidth_that_cannot_be_resolved_is_refused(bench, change, message):
    config = {"datasets": [table(bench, [[1, 2]] * 5)], "variants": ["rff-paired"], "D": 2, **change}
    assert message in bench.call("run", bench.config(config), status=2).stderr

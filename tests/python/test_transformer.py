"""KernelFeatures."""

import json
import multiprocessing
import pickle
import platform
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import rffbench
from rffbench import KernelFeatures, _native, _transformer


def features(variant="rff-paired", n_components=64, **others):
    return KernelFeatures(variant, n_components=n_components, **{"random_state": 0, **others})


def on_a_kernel_it_takes(variant, X):
    for kernel in _native.KERNELS:
        try:
            return features(variant, 256, kernel=kernel).fit(X, X[:, 0])
        except ValueError:
            continue
    raise AssertionError(f"{variant} takes no kernel")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [KernelFeatures(), KernelFeatures("sorf"), KernelFeatures("nystrom")], ids=str)
def test_it_passes_scikit_learns_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("variant", _native.VARIANTS)
def test_every_variant_keeps_its_precision_pickles_and_ignores_the_thread_count(variant, precision, X):
    X = X.astype(precision)
    fitted = on_a_kernel_it_takes(variant, X)
    z = fitted.transform(X)
    assert z.shape == (600, 256) and z.dtype == precision and z.any()
    copy = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(copy.transform(X), z) and np.array_equal(copy.signs_, fitted.signs_)
    for jobs in (1, 5):
        assert np.array_equal(copy.set_params(n_jobs=jobs).fit_transform(X, X[:, 0]), z)


@pytest.mark.parametrize("kernel, exact", [("gaussian", lambda X: rbf_kernel(X, gamma=1 / 18)),
                                           ("laplacian", lambda X: laplacian_kernel(X, gamma=1 / 3))])
def test_inner_products_approximate_the_kernel(kernel, exact, X):
    z = features(n_components=4096, kernel=kernel, sigma=3).fit_transform(X[:50])
    # An estimate's deviation is at most 1 / sqrt(D).
    assert np.abs(z @ z.T - exact(X[:50])).max() < 5 / 64


@pytest.mark.parametrize("variant", ["orf", "sorf", "quadrature"])
def test_a_seed_gives_the_kernel_error_of_that_seed_in_a_sweep(variant, X):
    X = X[:80]
    rows = rffbench.run({"datasets": {"X": X, "scaling": "none", "test_fraction": 0}, "variants": variant, "D": 64,
                         "kernels": {"name": "gaussian", "sigma": 1}, "seeds": [4], "metrics": "kernel_mse"})
    fitted = features(variant, sigma=1, random_state=4).fit(X)
    assert (-1 in fitted.signs_) == (variant == "quadrature")
    z = fitted.transform(X)
    assert np.mean(((z * fitted.signs_) @ z.T - rbf_kernel(X, gamma=0.5))**2) == pytest.approx(rows.kernel_mse[0])


def test_sigma_is_the_median_distance_times_its_factor(X):
    fitted = features(kernel="matern", kernel_params={"nu": 2.5, "sigma_factor": 2}).fit(X)
    assert fitted.sigma_ == pytest.approx(2 * np.median(pdist(X)))


def test_a_variant_that_uses_targets_gets_numbers_or_classes(X):
    surrogate = features("leverage", variant_params={"scores": "surrogate"})
    z = surrogate.fit_transform(X, X[:, 0] > 0)
    assert np.array_equal(surrogate.fit_transform(X, np.where(X[:, 0] > 0, "yes", "no")), z)
    assert not np.array_equal(surrogate.fit_transform(X, X[:, 1]), z)
    with pytest.raises(ValueError, match="requires y"):
        surrogate.fit(X)
    with pytest.raises(ValueError, match="inconsistent"):
        surrogate.fit(X, X[:9, 0])


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_matrix, np.asfortranarray, pd.DataFrame,
                                  np.ndarray.tolist, lambda X: X.astype(">f8"), lambda X: np.repeat(X, 2, 1)[:, ::2]])
def test_any_form_of_the_rows_gives_the_same_features(form, X):
    assert np.array_equal(features().fit_transform(form(X)), features().fit_transform(X))


def test_large_sparse_input_is_never_dense_as_a_whole(monkeypatch):
    monkeypatch.setattr(_transformer, "DENSE_VALUES", 1 << 14)
    X = sparse.random(20000, 200, 0.01, "csr", random_state=0)
    tracemalloc.start()
    fitted = features(n_components=8).fit(X)
    z = fitted.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20000 * 200 * 8 / 4
    assert np.allclose(z, fitted.transform(X.toarray()), rtol=0, atol=1e-12)


def test_it_is_tuned_in_a_pipeline(X):
    grid = {"kernelfeatures__sigma": [1e-3, 2.0], "kernelfeatures__variant": ["orf", "nystrom"]}
    search = GridSearchCV(make_pipeline(features(), Ridge(1e-3)), grid, cv=2).fit(X, np.sin(X[:, 0]))
    assert search.best_params_["kernelfeatures__sigma"] == 2.0 and search.best_score_ > 0.9


def test_threads_and_forked_processes_may_share_a_map(X):
    fitted = features(n_jobs=2).fit(X)
    z = fitted.transform(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(fitted.transform, [X]).get(60), z)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(each, z) for each in pool.map(fitted.transform, [X] * 8))


def test_nystrom_makes_do_with_the_rows_it_has(X):
    with pytest.warns(UserWarning, match="gives 20 features instead of 64"):
        assert features("nystrom").fit_transform(X[:20]).shape == (20, 20)


@pytest.mark.parametrize("params, message", [
    ({"variant": "orff"}, "unknown variant 'orff'; choose from .*orf"), ({"sigma": -1}, "sigma"),
    ({"sigma": "mean"}, "sigma"), ({"n_components": -1}, "n_components"), ({"n_components": 2**40}, "D must be"),
    ({"variant_params": {"colour": 1}}, "colour"), ({"kernel_params": {"sigma": 1}}, "of its own"),
    ({"variant": "orf", "kernel": "laplacian"}, "radial|rotation"), ({"random_state": -1}, "random_state"),
    ({"n_jobs": 0}, "n_jobs")])
def test_bad_parameters_are_refused(params, message, X):
    with pytest.raises(ValueError, match=message):
        features(**params).fit(X)


def test_bad_rows_are_refused(X):
    fitted = features(kernel="softmax", sigma=1).fit(X)
    with pytest.raises(ValueError, match="overflow"):
        fitted.transform(100 * X)
    with pytest.raises(ValueError, match="3 features"):
        fitted.transform(X[:, :3].copy())
    X[-1, -1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        fitted.transform(X)
    with pytest.raises(ValueError, match="NaN"):
        fitted.fit(X)
    with pytest.raises(NotFittedError):
        fitted.transform(X[:5])


def test_it_runs_the_programs_blas_kernels_on_one_thread_and_leaves_the_environment_alone(python, monkeypatch, X):
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    code = """import os, subprocess, numpy
def state():
    return os.listdir("/proc/self/task"), subprocess.check_output("env")
before = state()
from rffbench._native import library
assert state() == before
print(library.openblas_get_corename().decode())"""
    rffbench.run({"datasets": {"X": X}, "variants": "orf", "D": 2, "seeds": 1}, "out")
    with open("out/run.json") as file:
        assert python(code) == json.load(file)["blas_kernel"]
    if platform.machine() == "x86_64":
        assert python(code, OPENBLAS_CORETYPE="Nehalem") == "Nehalem"


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="there are no better kernels to choose")
def test_it_replaces_the_slow_kernels_that_openblas_takes_for_an_unknown_processor(python):
    code = """import ctypes, os, rffbench
loaded = ctypes.CDLL(os.path.join(rffbench.__path__[0], "libnative.so"))
del os.environ["OPENBLAS_CORETYPE"]
import numpy as np
from rffbench import _native
X = np.random.default_rng(0).normal(size=(200, 30))
z = np.empty((200, 200))
_native.fit(b"gaussian", b"nystrom", 200, 0, X, None, 2).transform(X, z, 2)
print(_native.library.openblas_get_corename().decode(), np.allclose((z * z).sum(1), 1))"""
    assert python(code, OPENBLAS_CORETYPE="Prescott") in ("Haswell True", "SkylakeX True")

"""The built-in variants as a scikit-learn transformer."""

import numbers
import warnings
from typing import Any, Mapping

import numpy as np
from joblib import cpu_count
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d, validation

from . import _native

# This method became a function in scikit-learn 1.6.
validate_data = getattr(validation, "validate_data", None) or BaseEstimator._validate_data

CORES = cpu_count()
PRECISIONS = (np.dtype(np.float64), np.dtype(np.float32))
# Sparse rows are made dense about this many values at a time.
DENSE_VALUES = 1 << 24
# The rows that the median distance is taken from.
MEDIAN_ROWS = 1000
# Whole numbers with more distinct values than this are a regression target.
MOST_CLASSES = 100


class KernelFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Features z whose inner products z(x) . z(y) approximate a kernel k(x, y).

    Parameters
    ----------
    variant, kernel : str
        Names from `rffbench list variants` and `rffbench list kernels`.
    sigma : "median" or float
        The bandwidth, or the median distance among up to 1000 training rows. For the Gaussian kernel,
        scikit-learn's gamma is 1 / (2 sigma^2).
    n_components : int
        The number of output columns, D.
    random_state : int, RandomState or None
        An integer is the seed of the same number in a sweep.
    variant_params, kernel_params : dict or None
        Such as {"sequence": "halton"} and {"nu": 2.5}. Every kernel also takes `sigma_factor`.
    n_jobs : int or None
        Threads. None and -1 use every core, and -2 all but one. The features do not depend on it.

    Attributes
    ----------
    sigma_ : float
        The bandwidth in use.
    signs_ : ndarray of shape (n_components,)
        The estimate of the kernel is (z(x) * signs_) . z(y). All are +1 unless the variant is signed.
    """

    __module__ = "rffbench"

    def __init__(self, variant: str = "rff-paired", kernel: str = "gaussian", sigma: float | str = "median",
                 n_components: int = 1024, random_state: Any = None, variant_params: Mapping[str, Any] | None = None,
                 kernel_params: Mapping[str, Any] | None = None, n_jobs: int | None = None):
        self.variant = variant
        self.kernel = kernel
        self.sigma = sigma
        self.n_components = n_components
        self.random_state = random_state
        self.variant_params = variant_params
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "KernelFeatures":
        """Draws or learns the map, in float32 if X is. Only a variant that uses targets reads y."""
        self._check_parameters()
        # A fit that fails must not leave the last map beside the new number of columns.
        self.__dict__.pop("_map", None)
        # C checks dense rows for NaN, but may see only a sample of sparse ones.
        with config_context(assume_finite=not issparse(X)):
            X = validate_data(self, X, accept_sparse="csr", dtype=PRECISIONS, order="C",
                              ensure_min_samples=2 if self.sigma == "median" else 1)
        width, seed = self._width(*X.shape), self._seed()
        targets = None
        if self._traits(width, *X.shape) & _native.USES_TARGETS:
            targets = target_matrix(y)
            check_consistent_length(X, targets)
        if issparse(X):
            chosen = rows_to_fit(X.shape, width)
            X, targets = X[chosen].toarray(), None if targets is None else targets[chosen]

        bandwidth = {} if self.sigma == "median" else {"sigma": float(self.sigma)}
        kernel = f"{self.kernel}:".encode() + _native.settings_text({**(self.kernel_params or {}), **bandwidth})
        variant = f"{self.variant}:".encode() + _native.settings_text(self.variant_params or {})
        self._map = _native.fit(kernel, variant, width, seed, X, targets, self._threads())
        self._precision, self._n_features_out = X.dtype, width
        self.sigma_, self.signs_ = self._map.sigma, self._map.signs(width, X.dtype)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features of each row, as a dense array that is float32 if X is."""
        if not self._is_ready_for(X):
            validation.check_is_fitted(self)
            X = validate_data(self, X, accept_sparse="csr", dtype=PRECISIONS, order="C", reset=False)
        rows, columns = X.shape
        features, threads = np.empty((rows, self._n_features_out), self._precision), self._threads()
        if issparse(X):
            step = max(DENSE_VALUES // columns, 1)
            for first in range(0, rows, step):
                self._map.transform(X[first:first + step].toarray(), features[first:first + step], threads)
        else:
            self._map.transform(X, features, threads)
        return features.astype(X.dtype, copy=False)

    def _is_ready_for(self, X: Any) -> bool:
        """Whether X can skip scikit-learn's checks, which take longer than a row's features. C checks for NaN."""
        return (type(X) is np.ndarray and X.ndim == 2 and X.dtype in PRECISIONS and X.flags.c_contiguous
                and hasattr(self, "_map") and X.shape[1] == self.n_features_in_ and len(X) > 0
                and not hasattr(self, "feature_names_in_"))

    def _check_parameters(self) -> None:
        for key, name, names in [("variant", self.variant, _native.VARIANTS), ("kernel", self.kernel, _native.KERNELS)]:
            if name not in names:
                raise ValueError(f"unknown {key} {name!r}; choose from {', '.join(names)}")
        if not (isinstance(self.sigma, numbers.Real) or self.sigma == "median"):
            raise ValueError(f'sigma must be "median" or a positive number, not {self.sigma!r}')
        if not (isinstance(self.n_components, numbers.Integral) and 0 < self.n_components < 2**63):
            raise ValueError(f"n_components must be a positive integer, not {self.n_components!r}")
        for key, params in [("variant_params", self.variant_params), ("kernel_params", self.kernel_params)]:
            if not (params is None or isinstance(params, Mapping)):
                raise ValueError(f"{key} must be a dict or None, not {params!r}")
        if "sigma" in (self.kernel_params or {}):
            raise ValueError("give sigma as a parameter of its own, not in kernel_params")

    def _traits(self, width: int, rows: int, columns: int) -> int:
        own = {key: value for key, value in (self.kernel_params or {}).items() if key != "sigma_factor"}
        return _native.library.package_traits(self.kernel.encode(), _native.settings_text(own), self.variant.encode(),
                                              _native.settings_text(self.variant_params or {}), width, rows, columns)

    def _width(self, rows: int, columns: int) -> int:
        """Like scikit-learn's Nystroem, a variant that needs a row for each feature makes do with the rows it has."""
        width = int(self.n_components)
        if rows < width and not self._traits(width, rows, columns) and self._traits(width, width, columns):
            warnings.warn(f"{self.variant} needs a training row for each feature, so it gives {rows} features "
                          f"instead of {width}", stacklevel=3)
            return rows
        return width

    def _seed(self) -> int:
        if not isinstance(self.random_state, numbers.Integral):
            return int(check_random_state(self.random_state).randint(2**63, dtype=np.int64))
        if not 0 <= int(self.random_state) < 2**64:
            raise ValueError(f"random_state must be from 0 to 2**64 - 1, not {self.random_state}")
        return int(self.random_state)

    def _threads(self) -> int:
        jobs = -1 if self.n_jobs is None else self.n_jobs
        if not isinstance(jobs, numbers.Integral) or jobs == 0:
            raise ValueError(f"n_jobs must be None or an integer other than 0, not {jobs!r}")
        return int(jobs) if jobs > 0 else max(CORES + 1 + int(jobs), 1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_map")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same, before scikit-learn 1.6."""
        return {"preserves_dtype": [np.float64, np.float32]}


def rows_to_fit(shape: tuple[int, int], width: int) -> np.ndarray:
    """All the rows of a sparse matrix, or a fixed sample if they would be too large when dense."""
    rows, columns = shape
    count = min(rows, max(DENSE_VALUES // columns, MEDIAN_ROWS, width))
    return np.sort(np.random.RandomState(0).permutation(rows)[:count])


def target_matrix(y: Any) -> np.ndarray:
    """One column for regression, or +1 and -1 in a column for each class."""
    if y is None:
        raise ValueError("this variant requires y to be passed, but the target y is None")
    y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    labels = np.unique(y)
    if y.dtype.kind == "f" or (y.dtype.kind in "iu" and len(labels) > MOST_CLASSES):
        return y.astype(np.float64).reshape(-1, 1)
    return np.where(y[:, None] == labels, 1.0, -1.0)

"""The C library's fitted maps, through ctypes, which releases the GIL during each call."""

import ctypes as c
import weakref
from pathlib import Path
from typing import Any, Mapping

import numpy as np

USES_TARGETS = 2  # a trait, as in variant.h
NO_MEMORY = 3  # a status, as in status.h


class View(c.Structure):
    _fields_ = [("data", c.c_void_p), ("rows", c.c_size_t), ("cols", c.c_size_t), ("stride", c.c_size_t),
                ("precision", c.c_int)]


class Failure(c.Structure):
    _fields_ = [("status", c.c_int), ("message", c.c_char * 256)]

    def exception(self) -> Exception:
        return (MemoryError if self.status == NO_MEMORY else ValueError)(self.message.decode(errors="replace"))


# The first member of a variant and of a kernel's type is its name.
NAMED, FAILURE = c.POINTER(c.c_char_p), c.POINTER(Failure)
SIGNATURES: dict[str, list[Any]] = {  # the result, then the arguments
    "rfb_variant_at": [NAMED, c.c_size_t],
    "rfb_kernel_type_at": [NAMED, c.c_size_t],
    "rfb_fit_with_targets": [c.c_void_p, c.c_char_p, c.c_char_p, c.c_size_t, c.c_uint64, View, View, FAILURE],
    "rfb_map_save": [c.c_size_t, c.c_void_p, c.c_void_p, c.c_size_t, FAILURE],
    "rfb_map_load": [c.c_void_p, c.c_char_p, c.c_size_t, c.c_void_p, FAILURE],
    "rfb_map_signs": [View, c.c_void_p],
    "rfb_map_free": [None, c.c_void_p],
    "openblas_get_corename": [c.c_char_p],
    "package_choose_blas_kernels": [None],
    "package_use_threads": [None, c.c_size_t],
    "package_transform": [c.c_int, c.c_void_p, View, View, FAILURE],
    "package_traits": [c.c_uint, *[c.c_char_p] * 4, *[c.c_size_t] * 3],
    "package_sigma": [c.c_double, c.c_void_p],
}

library = c.CDLL(str(Path(__file__).with_name("libnative.so")))
for name, (result, *arguments) in SIGNATURES.items():
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments
library.package_choose_blas_kernels()


def names_in(table: Any) -> tuple[str, ...]:
    names: list[str] = []
    while entry := table(len(names)):
        names.append(entry[0].decode())
    return tuple(names)


VARIANTS, KERNELS = names_in(library.rfb_variant_at), names_in(library.rfb_kernel_type_at)


def view(array: np.ndarray) -> View:
    """The array is a C-contiguous matrix of float64 or float32, and must outlive the view."""
    rows, columns = array.shape
    return View(array.ctypes.data, rows, columns, columns, array.itemsize == 4)


def settings_text(params: Mapping[str, Any]) -> bytes:
    return ";".join(f"{key}={str(value).lower() if isinstance(value, (bool, np.bool_)) else value}"
                    for key, value in params.items()).encode()


class FeatureMap:
    """Owns a fitted map, which threads may share."""

    def __init__(self, handle: int | None, failure: Failure):
        if not handle:
            raise failure.exception()
        self.handle = handle
        # At exit, another thread may still be using the map.
        weakref.finalize(self, library.rfb_map_free, handle).atexit = False

    @property
    def sigma(self) -> float:
        return library.package_sigma(self.handle)

    def signs(self, width: int, precision: np.dtype) -> np.ndarray:
        signs, own = np.ones(width, precision), library.rfb_map_signs(self.handle)
        if own.data:
            c.memmove(signs.ctypes.data, own.data, signs.nbytes)
        return signs

    def transform(self, x: np.ndarray, out: np.ndarray, threads: int) -> None:
        failure = Failure()
        library.package_use_threads(threads)
        if library.package_transform(self.handle, view(x), view(out), failure):
            raise failure.exception()

    def __reduce__(self) -> tuple:
        failure = Failure()
        saved = c.create_string_buffer(library.rfb_map_save(self.handle, None, 0, failure))
        if not len(saved) or not library.rfb_map_save(self.handle, saved, len(saved), failure):
            raise failure.exception()
        return load, (saved.raw,)


def fit(kernel: bytes, variant: bytes, width: int, seed: int, x: np.ndarray, targets: np.ndarray | None,
        threads: int) -> FeatureMap:
    failure = Failure()
    library.package_use_threads(threads)
    handle = library.rfb_fit_with_targets(kernel, variant, width, seed, view(x),
                                          View() if targets is None else view(targets), failure)
    return FeatureMap(handle, failure)


def load(saved: bytes) -> FeatureMap:
    """Users' pickles call this by its module and name."""
    failure = Failure()
    return FeatureMap(library.rfb_map_load(saved, len(saved), None, failure), failure)

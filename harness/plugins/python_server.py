"""Serves one Python class as a variant. The program embeds this script, and python_interpreter.c starts it.

Requests and replies are lines of JSON on a socket, and arrays lie in a shared file. The first reply describes the
class, and a reply with the key "error" reports an exception.
"""

import sys

if sys.path[:1] == [""]:
    del sys.path[0]  # a file in the current folder must not stand in for a module below

import ast
import ctypes
import faulthandler
import hashlib
import importlib
import importlib.util
import inspect
import json
import mmap
import os
import random
import re
import resource
import signal
import site
import sysconfig
import time
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

SOCKET, SHARED_FILE = 3, 4
PR_SET_PDEATHSIG = 1
Message = dict[str, Any]

# What scikit-learn's classes would declare. A subclass inherits it.
SKLEARN_TRAITS: dict[str, Message] = {
    "RBFSampler": {"unbiased": True},
    "Nystroem": {"kernels": ["gaussian", "laplacian", "polynomial"], "picks_rows": True},
    "PolynomialCountSketch": {"kernels": ["polynomial"], "unbiased": True},
}
# Its name for a kernel, and its gamma as a factor and a power of sigma.
SKLEARN_KERNELS = {"gaussian": ("rbf", 0.5, -2), "laplacian": ("laplacian", 1, -1), "polynomial": ("polynomial", 1, -2)}
# Left at its default, such an argument would give every seed the same draws, or every row the same bandwidth.
OTHER_NAMES = {"random_state": {"seed", "random_seed", "rng"},
               "sigma": {"bandwidth", "lengthscale", "length_scale"}}
# Their versions count towards the digest of any class that loads them.
NUMERICAL_PACKAGES = {"numpy", "scipy", "sklearn", "torch", "jax"}
INSTALLED = tuple(os.path.realpath(folder) + os.sep for folder in
                  [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()])


class Refusal(Exception):
    """A mistake that this script finds, and that has no line in the user's code."""


def is_users(file: str) -> bool:
    return not file.startswith("<") and not os.path.realpath(file).startswith(INSTALLED)


def import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise Refusal(f"there is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))
    name = path.stem.replace(".", "_")
    spec = importlib.util.spec_from_file_location(name + "_" if name in sys.modules else name, path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_class(source: str) -> type:
    place, _, name = source.rpartition(":")
    found: Any
    if place.endswith(".py"):
        found = import_file(Path(place).expanduser())
    else:
        sys.path.append(os.getcwd())
        try:
            found = importlib.import_module(place)
        except ModuleNotFoundError as error:
            raise Refusal(f"{sys.executable} has no module {error.name}; install it there, or name another "
                          "interpreter in RFFBENCH_PYTHON") from None
    for part in name.split("."):
        found = getattr(found, part, None)
    if not inspect.isclass(found):
        raise Refusal(f"{place} has no class {name}")
    for method in ("fit", "transform"):
        if not callable(getattr(found, method, None)):
            raise Refusal(f"{name} has no `{method}` method")
    return found


def constructor_names(cls: type) -> list[str]:
    """A constructor with **kwargs is taken to hand them on to its base's."""
    names = []
    for base in cls.__mro__[:-1]:
        if "__init__" in vars(base):
            given = list(inspect.signature(vars(base)["__init__"]).parameters.values())[1:]
            names += [each.name for each in given if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
            if all(each.kind != each.VAR_KEYWORD for each in given):
                break
    return list(dict.fromkeys(names))


def package_version(name: str) -> str:
    version = getattr(sys.modules[name], "__version__", None)
    if version is None and hasattr(sys.modules[name], "__path__"):
        from importlib import metadata  # slow to import, and seldom needed
        version = [each.version for each in metadata.distributions(name=name)]
    return str(version)


def imported_files(file: Path, folders: list[Path]) -> list[Path]:
    """The files in these folders that a source's import statements name, even in functions that have not run yet."""
    stems = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            stems += [folder.joinpath(*each.name.split(".")) for folder in folders for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            for folder in [file.parents[node.level - 1]] if node.level else folders:
                module = folder.joinpath(*(node.module or "").split("."))
                stems += [module, *(module / each.name for each in node.names)]
    return [path for stem in stems for path in (Path(f"{stem}.py"), stem / "__init__.py") if path.is_file()]


def class_digest(cls: type, source: str, earlier_modules: set[str]) -> str:
    """Covers the packages of the class and its bases, and every module of the user's own that they import."""
    packages = {base.__module__.partition(".")[0] for base in cls.__mro__} - sys.stdlib_module_names
    parts = [source.rpartition(":")[2]]
    parts += [f"{name} {package_version(name)}" for name in (packages | NUMERICAL_PACKAGES) & sys.modules.keys()]
    files, own = set(), []
    for name in sys.modules.keys() - earlier_modules:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str) and os.path.isfile(file):
            if is_users(file):
                own.append(Path(file).resolve())
            elif name.partition(".")[0] in packages and file.endswith(".py"):
                files.add(Path(file))
    folders = [Path(folder) for folder in sys.path if is_users(os.path.join(folder, "module.py"))]
    while own:
        path = own.pop()
        if path not in files and path.suffix == ".py":
            own += [each.resolve() for each in imported_files(path, folders)]
        files.add(path)
    parts += [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    return hashlib.sha256(json.dumps(sorted(parts)).encode()).hexdigest()


def yaml_value(text: str) -> Any:
    """The value of a scalar without quotes."""
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "null": None, "~": None,
             ".inf": float("inf"), "-.inf": float("-inf")}
    if re.fullmatch(r"[-+]?[0-9]+", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text):
        return float(text)
    return words.get(text.lower(), text)


def array_bytes(value: Any, seen: set[int]) -> int:
    """The size of the arrays that a fitted map holds."""
    if id(value) in seen or isinstance(value, (type, ModuleType, str)) or inspect.isroutine(value):
        return 0
    seen.add(id(value))
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return sum(array_bytes(item, seen) for item in items if not isinstance(item, (int, float)))
    size = getattr(value, "nbytes", None) if hasattr(type(value), "nbytes") else None
    if isinstance(size, int):
        return size
    return sum(array_bytes(item, seen) for item in getattr(value, "__dict__", {}).values())


def dense(features: Any) -> Any:
    if hasattr(features, "toarray"):  # SciPy's sparse matrices
        return features.toarray()
    if hasattr(features, "detach"):  # PyTorch's tensors
        tensor = features.detach().to_dense()
        # NumPy has no bfloat16.
        return (tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor).numpy()
    return features


class Server:
    def __init__(self, source: str) -> None:
        try:
            self.np = importlib.import_module("numpy")
        except ImportError:
            raise Refusal(f"{sys.executable} has no NumPy; install it there, or name another interpreter in "
                          "RFFBENCH_PYTHON") from None
        earlier_modules = set(sys.modules)
        self.cls = find_class(source)
        self.digest = class_digest(self.cls, source, earlier_modules)
        self.names = constructor_names(self.cls)
        known = [base.__name__ for base in self.cls.__mro__ if base.__module__.startswith("sklearn.")]
        self.inherited: Message = next((SKLEARN_TRAITS[name] for name in known if name in SKLEARN_TRAITS), {})
        self.maps: dict[int, Any] = {}
        self.memory = mmap.mmap(SHARED_FILE, 0)

    def trait(self, name: str, default: Any) -> Any:
        return getattr(self.cls, name, self.inherited.get(name, default))

    def describe(self) -> Message:
        kernels = self.trait("kernels", ["gaussian"])
        return {
            "digest": self.digest,
            "summary": (self.cls.__doc__ or "").strip().partition("\n")[0],
            "parameters": self.names,
            "kernels": [kernels] if isinstance(kernels, str) else [str(kernel) for kernel in kernels],
            "unbiased": bool(self.trait("unbiased", False)),
            "uses_targets": bool(self.trait("uses_targets", False)),
            "picks_rows": self.inherited.get("picks_rows", False),
            "resident_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        }

    def shared(self, place: Message) -> Any:
        """A view of the shared file, which the program may have enlarged."""
        if place["end"] > len(self.memory):
            self.memory = mmap.mmap(SHARED_FILE, 0)
        return self.np.ndarray(place["shape"], place["dtype"], self.memory, place["start"])

    def arguments(self, request: Message) -> Message:
        kernel, sigma = request["kernel"], request["sigma"]
        offered = {"n_components": request["width"], "random_state": request["seed"], "sigma": sigma, "kernel": kernel,
                   **request["kernel_params"]}
        if kernel in SKLEARN_KERNELS:
            name, factor, power = SKLEARN_KERNELS[kernel]
            offered["gamma"] = factor * sigma**power
            if self.inherited:
                offered["kernel"] = name
        elif "gamma" in self.names and "sigma" not in self.names:
            raise Refusal(f"scikit-learn defines no gamma for the {kernel} kernel; have the constructor take sigma")
        if kernel == "polynomial":
            offered["coef0"] = offered["offset"]
        arguments = {name: offered[name] for name in self.names if name in offered}
        for key, text, is_quoted in request["entry"]:
            if key in arguments:
                raise Refusal(f"the {kernel} kernel sets {key}, so the variant's entry cannot; give it to the kernel")
            arguments[key] = text if is_quoted else yaml_value(text)
        given = arguments.keys() | ({"sigma"} if "gamma" in arguments else set())
        for name, others in OTHER_NAMES.items():
            if name not in given and (unset := sorted(others.intersection(self.names) - given)):
                raise Refusal(f"nothing sets the constructor's {unset[0]}; rename it {name}, which each row supplies")
        return arguments

    def check_traits(self, fitted: Any, kernel: str) -> None:
        """The sweep is planned from the class, before there is an object to ask."""
        own = getattr(fitted, "__dict__", {})
        kernels = own.get("kernels")
        if isinstance(kernels, (list, tuple)) and {type(name) for name in kernels} == {str} and kernel not in kernels:
            raise Refusal("set `kernels` on the class, not on the object")
        if own.get("uses_targets") and not self.trait("uses_targets", False):
            raise Refusal("set `uses_targets` on the class, not on the object")

    def fit(self, request: Message) -> Message:
        # The class gets copies, which it may change or keep.
        data = [self.shared(request["x"]).copy()]
        if "y" in request:
            y = self.shared(request["y"])
            data.append(y[:, 0].copy() if y.shape[1] == 1 else y.argmax(axis=1))
        arguments = self.arguments(request)
        # A class that draws from a global generator must repeat too.
        random.seed(request["seed"])
        self.np.random.seed(request["seed"])
        if "torch" in sys.modules:
            sys.modules["torch"].default_generator.manual_seed(request["seed"])
        start = time.perf_counter()
        fitted = self.cls(**arguments)
        fitted.fit(*data)
        seconds = time.perf_counter() - start
        self.check_traits(fitted, request["kernel"])
        reply: Message = {"seconds": seconds, "bytes": array_bytes(fitted, set())}
        if getattr(fitted, "signs_", None) is not None:
            signs = self.np.asarray(dense(fitted.signs_))
            if signs.shape != (request["width"],) or not self.np.isin(signs, (-1, 1)).all():
                raise Refusal(f"signs_ must hold n_components = {request['width']} values, each +1 or -1")
            if (signs < 0).any():
                reply["signs"] = signs.tolist()
        self.maps[request["map"]] = fitted
        return reply

    def transform(self, request: Message) -> Message:
        fitted, x = self.maps[request["map"]], self.shared(request["x"]).copy()
        start = time.perf_counter()
        returned = fitted.transform(x)
        seconds = time.perf_counter() - start
        features, z = self.np.asarray(dense(returned)), self.shared(request["z"])
        if features.dtype.kind not in "biuf":
            kind = f"{features.dtype} values" if features.ndim else repr(returned)[:60]
            raise Refusal(f"transform returned {kind}; it must return an array of real numbers")
        if features.shape != z.shape:
            raise Refusal(f"transform returned the shape {features.shape}; it must be n x n_components = {z.shape}")
        z[...] = features
        return {"seconds": seconds}

    def release(self, request: Message) -> Message:
        self.maps.pop(request["map"], None)
        return {}


def explain(error: BaseException, printed: set[str]) -> Message:
    """Names the innermost line of the user's own code, or else of a library. Prints one traceback for each line."""
    if isinstance(error, Refusal):
        return {"error": str(error)}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    frames = [frame for frame in frames if is_users(frame.filename)] or frames
    place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}, in {frames[-1].name}: " if frames else ""
    if frames and place not in printed:
        printed.add(place)
        traceback.print_exception(error)
    text = " ".join(f"{place}{type(error).__name__}: {error}".split())
    return {"error": text.replace("\0", "").encode(errors="replace").decode()}


def main() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    faulthandler.enable()
    os.set_inheritable(SOCKET, False)
    os.set_inheritable(SHARED_FILE, False)
    printed: set[str] = set()
    with open(SOCKET, "rb") as requests, open(SOCKET, "w", buffering=1, closefd=False) as replies:
        try:
            server = Server(sys.argv.pop())
            reply = server.describe()
        except BaseException as error:
            reply = explain(error, printed)
        while replies.write(json.dumps(reply) + "\n") and (line := requests.readline()):
            request = json.loads(line)
            try:
                reply = getattr(server, request["call"])(request)
            except BaseException as error:
                reply = explain(error, printed)


if __name__ == "__main__":
    main()

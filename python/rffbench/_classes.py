"""Carries a class to the workers, which are other processes of the same interpreter.

What they can import goes by name. The rest, such as a notebook's classes and functions, is pickled whole, with the
globals that its code names. cloudpickle does that too, but its bytes differ in every process, and resuming needs the
same bytes for the same class.
"""

import dataclasses
import enum
import functools
import importlib
import io
import marshal
import os
import pickle
import sys
from types import CellType, CodeType, FunctionType, MappingProxyType, MemberDescriptorType, ModuleType
from typing import Any

# Python makes these anew for each class, or they do not affect how it runs.
IDLE_MEMBERS = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__annotations__", "__annotate_func__",
                "__annotations_cache__", "__firstlineno__", "__static_attributes__"}
FUNCTION_ATTRIBUTES = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__")
CACHED_FUNCTION = type(functools.cache(print))
# dataclasses tells its markers apart by identity.
MARKER_NAMES = {id(value): name for name, value in vars(dataclasses).items() if type(value).__module__ == "dataclasses"}


def is_importable(value: Any) -> bool:
    """Whether another process would find this class or function by its name."""
    module = value.__module__ or "__main__"
    found = functools.reduce(lambda owner, name: getattr(owner, name, None), value.__qualname__.split("."),
                             sys.modules.get(module))
    return (found is value and module != "__main__"
            and any(finder.find_spec(module.partition(".")[0], None) for finder in sys.meta_path))


def names_used(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(names_used(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def submodules_used(values: list[Any], names: set[str]) -> list[ModuleType]:
    """`scipy.linalg.qr` names only the global `scipy`, but works only once `scipy.linalg` is imported."""
    packages = [value.__name__ + "." for value in values if isinstance(value, ModuleType)]
    return [sys.modules[name] for name in sorted(sys.modules) for package in packages
            if name.startswith(package) and names.issuperset(name.removeprefix(package).split("."))]


class WholePickler(pickle.Pickler):
    """Classes, functions and cells are made empty and filled afterwards, since they may refer to themselves."""

    def __init__(self, file: io.BytesIO):
        super().__init__(file, protocol=4)
        self.namespaces: dict[int, dict[str, Any]] = {}  # so that functions which shared globals still do

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return importlib.import_module, (value.__name__,)
        if isinstance(value, type) and value.__module__ != "builtins" and not is_importable(value):
            return self.reduce_class(value)
        if isinstance(value, FunctionType) and not is_importable(value):
            return self.reduce_function(value)
        if isinstance(value, CACHED_FUNCTION) and not is_importable(value):
            return new_cached_function, (value.__wrapped__,)
        if isinstance(value, CodeType):
            # A notebook gives a cell a new folder or number at each start.
            file = "cell" if value.co_filename.startswith("<") else os.path.basename(value.co_filename)
            # Later versions of marshal's format depend on reference counts.
            return new_code, (marshal.dumps(value.replace(co_consts=(), co_filename=file), 2), value.co_consts)
        if isinstance(value, CellType):
            return new_cell, (), None if value == CellType() else [value.cell_contents], None, None, fill_cell
        if isinstance(value, (staticmethod, classmethod)):
            return type(value), (value.__func__,)
        if isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, MappingProxyType):
            return new_mapping_proxy, (dict(value),)
        if id(value) in MARKER_NAMES:
            return getattr, (dataclasses, MARKER_NAMES[id(value)])
        return NotImplemented

    def reduce_class(self, cls: type) -> tuple:
        if issubclass(cls, enum.Enum):
            raise pickle.PicklingError(f"the enum {cls.__name__} must be in a module")
        members = {name: member for name, member in vars(cls).items()
                   if name not in IDLE_MEMBERS and not isinstance(member, MemberDescriptorType)}
        first = {name: members.pop(name) for name in ("__module__", "__slots__", "__orig_bases__") if name in members}
        first["__qualname__"] = cls.__qualname__
        return type(cls), (cls.__name__, cls.__bases__, first), members, None, None, set_attributes

    def reduce_function(self, function: FunctionType) -> tuple:
        known, names = function.__globals__, names_used(function.__code__)
        namespace = self.namespaces.setdefault(id(known), {key: known.get(key) for key in ("__name__", "__package__")})
        used = {name: known[name] for name in sorted(names) if name in known}
        attributes = {**vars(function), **{name: getattr(function, name) for name in FUNCTION_ATTRIBUTES}}
        state = submodules_used(list(used.values()), names), used, attributes
        return new_function, (function.__code__, namespace, function.__closure__), state, None, None, fill_function


# The pickles call these. Most wrap a type that pickle cannot name.

def new_code(marshalled: bytes, constants: tuple) -> CodeType:
    return marshal.loads(marshalled).replace(co_consts=constants)


def new_cell() -> CellType:
    return CellType()


def fill_cell(cell: CellType, contents: list[Any]) -> None:
    cell.cell_contents = contents[0]


def new_function(code: CodeType, namespace: dict[str, Any], closure: tuple[CellType, ...] | None) -> FunctionType:
    return FunctionType(code, namespace, closure=closure)


def fill_function(function: FunctionType, state: tuple) -> None:
    _, used, attributes = state
    function.__globals__.update(used)
    set_attributes(function, attributes)


def new_cached_function(function: FunctionType) -> Any:
    return functools.lru_cache(function)


def new_mapping_proxy(mapping: dict) -> MappingProxyType:
    return MappingProxyType(mapping)


def set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def module_holding(cls: type) -> bytes:
    """The source of a module that has the class under the name `Variant`."""
    file = io.BytesIO()
    try:
        WholePickler(file).dump(cls)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise TypeError(f"{cls.__name__} cannot be sent to a worker, because of something that it holds or a global "
                        f"that its code names: {error}. Define the class in a file, and import it.") from error
    return (f"# The class {cls.__name__}, as rffbench was given it. It loads only in this version of Python.\n"
            "import pickle\nimport sys\n\n"
            f"if sys.implementation.cache_tag != {sys.implementation.cache_tag!r}:\n"
            f"    raise ImportError('this class was saved by {sys.implementation.cache_tag}')\n"
            f"Variant = pickle.loads({file.getvalue()!r})\n").encode()

"""Turns dicts, arrays, DataFrames and classes into the files and words that the program takes."""

import hashlib
import io
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from ._classes import is_importable, module_holding
from ._program import Error

# A data set's keys for values in memory, and the keys of the files that take their place.
ROW_KEYS = {"X": "path", "X_test": "test_path"}
TARGET_KEYS = {"y": "labels_path", "y_test": "test_labels_path"}
FILE_KEYS = {**ROW_KEYS, **TARGET_KEYS}
DEFAULT_NAME = "data"


def store(content: bytes | memoryview, suffix: str, folder: Path) -> str:
    """The file is named after its content, so the same input has the same path, and no other input takes it."""
    path = folder.absolute() / (hashlib.sha256(content).hexdigest()[:24] + suffix)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, "new").write_bytes(content)
            Path(scratch, "new").replace(path)
    elif path.read_bytes() != content:
        raise Error(f"{path} has been changed since it was written; move it away")
    return str(path)


def store_array(array: np.ndarray, folder: Path) -> str:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(array), allow_pickle=False)
    return store(file.getbuffer(), ".npy", folder)


def as_array(values: Any) -> np.ndarray:
    if hasattr(values, "toarray"):  # SciPy's sparse matrices; the program holds data dense
        return values.toarray()
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)


def store_rows(rows: Any, folder: Path) -> str:
    import pandas

    if not isinstance(rows, pandas.DataFrame):
        array = as_array(rows)
        return store_array(array.astype(float) if array.dtype == object else array, folder)
    # Text keeps the columns' names and labels. As float64, the digits that it gets are exact, and True is a number.
    numeric = rows.select_dtypes(["floating", "bool"]).columns
    text = rows.astype(dict.fromkeys(numeric, "float64")).to_csv(index=False, na_rep="?")
    return store(text.encode(), ".csv", folder)


def store_targets(key: str, targets: Any, folder: Path) -> str:
    import pandas

    array = as_array(targets)
    if array.ndim == 0 or array.size != len(array):
        raise Error(f"{key} must hold one value for each row. To predict a column of a DataFrame, give `target`.")
    column = pandas.Series(array.reshape(-1)).infer_objects()
    if pandas.api.types.is_numeric_dtype(column):
        return store_array(column.to_numpy(), folder)
    return store_array(np.array(column.fillna("").tolist(), dtype=str), folder)


def declared_by(values: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that follow from the types of a data set's values in memory."""
    import pandas

    keys: dict[str, Any] = {"name": DEFAULT_NAME}
    if "y" not in values and not isinstance(values["X"], pandas.DataFrame):
        keys["target"] = "none"
    if isinstance(getattr(values.get("y"), "dtype", None), pandas.CategoricalDtype):
        keys["task"] = "classification"
    if isinstance(frame := values["X"], pandas.DataFrame):
        keys.update(header=True, separator="comma", decimal="point")
        if labels := [str(name) for name in frame.select_dtypes("category")]:
            keys["categorical"] = labels
    return keys


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def absolute(path: Any) -> Any:
    if isinstance(path, (list, tuple)):
        return [absolute(each) for each in path]
    return str(Path(path).expanduser().absolute()) if isinstance(path, (str, os.PathLike)) else path


def dataset_entry(given: Any, folder: Path, aliases: dict[str, str]) -> Any:
    if not isinstance(given, Mapping):
        return given
    entry = {key: absolute(value) if key in FILE_KEYS.values() else value
             for key, value in given.items() if value is not None}
    values = {key: entry.pop(key) for key in FILE_KEYS if key in entry}
    for key, value in values.items():
        if FILE_KEYS[key] in entry:
            raise Error(f"a data set has both {key} and {FILE_KEYS[key]}; give one of them")
        entry[FILE_KEYS[key]] = store_rows(value, folder) if key in ROW_KEYS else store_targets(key, value, folder)
        aliases[re.escape(entry[FILE_KEYS[key]])] = f"{key} of {entry.get('name', DEFAULT_NAME)}"
    if "X" not in values:
        return entry
    declared = declared_by(values)
    if "categorical" in declared and "categorical" in entry:
        entry["categorical"] = list(dict.fromkeys(declared["categorical"] + as_list(entry["categorical"])))
    if "labels_path" in entry:
        declared.pop("target", None)
    return {**declared, **entry}


def plain(value: Any) -> Any:
    """For what `json` does not know."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, (range, Mapping)):
        return list(value) if isinstance(value, range) else dict(value)
    advice = '; give it a name, as in run(config, variants={"mine": Mine})' if isinstance(value, type) else ""
    raise TypeError(f"a config cannot hold {value!r}{advice}")


def write_config(config: Mapping[str, Any], path: Path, folder: Path) -> dict[str, str]:
    """Writes the config as JSON, which is YAML too, and its arrays to `folder`.

    The user never saw these files, so this returns what messages should say in place of each.
    """
    aliases = {re.escape(str(path)) + r"(:\d+)*: ": ""}
    keys = {key: value for key, value in config.items() if value is not None}
    if "datasets" in keys:
        keys["datasets"] = [dataset_entry(entry, folder, aliases) for entry in as_list(keys["datasets"])]
    path.write_text(json.dumps(keys, default=plain, ensure_ascii=False, indent=1), encoding="utf-8")
    return aliases


def python_option(name: str, variant: type | str, folder: Path) -> str:
    """The value of --python. Text is taken as its MODULE:CLASS or FILE.py:CLASS."""
    if isinstance(variant, str):
        return f"{name}={variant}"
    if not isinstance(variant, type):
        raise TypeError(f"a variant must be a class, not an instance of {type(variant).__name__}")
    if is_importable(variant):
        return f"{name}={variant.__module__}:{variant.__qualname__}"
    return f"{name}={store(module_holding(variant), '.py', folder)}:Variant"


def assignments(params: Mapping[str, Any]) -> list[str]:
    return [f"{key}={value if isinstance(value, str) else json.dumps(value, default=plain)}"
            for key, value in params.items()]

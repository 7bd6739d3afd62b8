"""Data files as other programs write them, through the command line."""

import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
# Exact in half precision, so that every writer keeps every digit.
VALUES = RNG.integers(-64, 64, (40, 4)) / 16 * (RNG.random((40, 4)) < 0.8)
FRAME = pd.DataFrame(VALUES, columns=["width", "unit price", "Größe", "y"])
SWEEP = {"variants": "rff-paired", "D": 16, "seeds": 1}
OUTCOME = ["sigma", "n_train", "d", "task", "kernel_mse", "uniform_error", "ridge_test_error"]


def write_libsvm(path):
    pairs = (" ".join(f"{j + 1}:{value}" for j, value in enumerate(row[:-1]) if value) for row in VALUES)
    path.write_text("".join(f"{y} {text}\n" for y, text in zip(VALUES[:, -1], pairs)))


def write_arff(path):
    attributes = "".join(f"@attribute '{name}' numeric\n" for name in FRAME)
    path.write_text(f"@relation r\n{attributes}@data\n" + FRAME.to_csv(index=False, header=False), encoding="utf-8")


def write_with_labels(path):
    np.save(path, VALUES[:, :-1].reshape(-1, 1, 3))
    FRAME["y"].to_csv(path.parent / "labels.csv", index=False)


WRITERS = {
    "plain.csv": (lambda path: FRAME.to_csv(path, index=False), {"target": "y"}),
    "index.csv": (FRAME.to_csv, {"target": "Y", "drop": "first"}),
    "numbered.csv": (pd.DataFrame(VALUES).to_csv, {"target": "last", "drop": "first", "header": True}),
    "de.csv": (lambda path: FRAME.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252"), {"target": 4}),
    "excel.txt": (lambda path: FRAME.to_csv(path, index=False, sep="\t", encoding="utf-16"), {"target": "y"}),
    "quoted.csv.zip": (lambda path: FRAME.to_csv(path, index=False, quoting=1, encoding="utf-8-sig"), {"target": "y"}),
    "packed.csv.xz": (lambda path: FRAME.to_csv(path, index=False), {"target": "y"}),
    "packed.csv.bz2": (lambda path: FRAME.to_csv(path, index=False), {"target": "y"}),
    "printed.txt": (lambda path: path.write_text(FRAME.to_string(index=False, header=False)), {"target": "last"}),
    "numpy.txt.gz": (lambda path: np.savetxt(path, VALUES, header="a b c y", footer="end"), {"target": "y"}),
    "double.npy": (lambda path: np.save(path, VALUES), {"target": "last"}),
    "fortran.npy": (lambda path: np.save(path, np.asfortranarray(VALUES, ">f4")), {"target": "last"}),
    "half.npz": (lambda path: np.savez_compressed(path, VALUES.astype(np.float16)), {"target": "last"}),
    "images.npy": (write_with_labels, {"labels_path": "labels.csv"}),
    "sparse.svm": (write_libsvm, {}),
    "weka.arff": (write_arff, {}),
}


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
def test_one_table_gives_the_same_results_from_every_writer(bench, locale):
    for name, (write, _) in WRITERS.items():
        write(bench.folder / name)
    datasets = [{"name": name, "path": name, **keys} for name, (_, keys) in WRITERS.items()]
    rows = bench.run({**SWEEP, "datasets": datasets}, env={"LC_ALL": locale})
    outcomes = {row["dataset"]: [row[column] for column in OUTCOME] for row in rows}
    assert outcomes == dict.fromkeys(WRITERS, outcomes["double.npy"])
    assert outcomes["double.npy"][1:4] == ["32", "3", "regression"] and float(outcomes["double.npy"][-1]) > 0


@pytest.mark.parametrize("kind", ["i1", "u1", ">i2", "u2", "i4", ">u4", "i8", "u8", "bool"])
def test_arrays_of_whole_numbers_keep_their_values(bench, kind):
    values = np.array([[0, -1], [1, 100], [-70000, 0], [3, 255]]).astype(kind)
    np.save(bench.folder / "t.npy", values)
    data = {"path": "t.npy", "test_path": "t.npy", "target": "none", "scaling": "none"}
    bench.call("export", bench.config({**SWEEP, "datasets": [data]}), "--row", 1, "-o", "arrays")
    assert np.array_equal(np.load(bench.folder / "arrays" / "x_test.npy"), values.astype(float))


@pytest.mark.parametrize("name, features", [("digits", "64"), ("diabetes", "10")])
def test_a_catalogue_target_does_not_become_a_feature(bench, name, features):
    [row] = bench.run({**SWEEP, "datasets": [{"name": name, "target": "none"}]})
    assert (row["d"], row["task"], row["ridge_test_error"]) == (features, "", "")


def test_a_bad_file_stops_the_run_before_any_work(bench):
    FRAME.to_csv(bench.folder / "t.csv")
    config = bench.config({**SWEEP, "datasets": ["diabetes", {"path": "t.csv", "target": "y"}]})
    message = bench.call("run", config, "-o", "out", status=2).stderr
    assert "t.csv: column 1" in message and "drop: first" in message
    assert not (bench.folder / "out" / "results.csv").exists()

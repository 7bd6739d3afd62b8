"""`fit` and `predict`."""

import csv
import gzip
import hashlib
import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, PROGRAM, ROOT, read_rows

FIXTURES = Path(__file__).parent / "fixtures" / "models-0.1"
LABELS = ["-1", "=1+2", 'a, "b"']
STORED = ["nystrom", "leverage", "adaptive", "learned"]


def write_table(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)


def make_tables(folder, task):
    """Columns far from the origin, constant, textual and with gaps. Returns the test rows, header first."""
    rng = np.random.default_rng(5)
    x, colours = rng.normal(size=(200, 2)), rng.choice(["red", "green", "blue"], 200)
    y = np.sin(x[:, 0]) + x[:, 1] ** 2 + (colours == "red") + 0.1 * rng.normal(size=200)
    targets = y if task == "regression" else np.array(LABELS)[np.digitize(y, [0.6, 1.6])]
    rows = [[1e4 + 50 * x[i, 0], targets[i], colours[i], 7, x[i, 1] if i % 17 else ""] for i in range(200)]
    header = [["u", "y", "colour", "constant", "v"]]
    write_table(folder / "train.csv", header + rows[:140])
    write_table(folder / "test.csv", header + rows[140:])
    return header + rows[140:]


def sweep(task="regression", **keys):
    labels = {"categorical": ["y"]} if task == "classes" else {}
    return {"datasets": {"path": "train.csv", "test_path": "test.csv", "target": "y", "missing": "mean", **labels},
            "variants": "rff-paired", "D": 24, "seeds": [4], "ridge": {"lambda": [1e-5, 1e-3]}, **keys}


def predictions(bench, *args, **options):
    return [row["prediction"] for row in csv.DictReader(io.StringIO(bench.call("predict", *args, **options).stdout))]


def error_of(bench, table, task, *args):
    predicted, truth = predictions(bench, "model", "test.csv", *args), [row[1] for row in table[1:]]
    assert len(predicted) == len(truth)
    if task == "regression":
        return np.sqrt(np.mean((np.array(predicted, float) - truth) ** 2))
    return np.mean([label.removeprefix("'") != wanted for label, wanted in zip(predicted, truth)])


def fitted(bench, task="regression", **keys):
    table = make_tables(bench.folder, task)
    bench.call("fit", bench.config(sweep(task, **keys)), "--row", 1, "-o", "model")
    return table


def split_model(path):
    first, header, rest = path.read_bytes().split(b"\n", 2)
    return first, json.loads(header), rest[:-32]


def forge(bench, change):
    """Changes the model's header, and gives the file a valid checksum."""
    first, header, arrays = split_model(bench.folder / "model")
    change(header)
    body = b"\n".join([first, json.dumps(header).encode(), arrays])
    (bench.folder / "model").write_bytes(body + hashlib.sha256(body).digest())


@pytest.mark.parametrize("task, precision, tolerance", [("regression", "float64", 1e-9), ("classes", "float64", 0),
                                                        ("regression", "float32", 1e-4)])
def test_predictions_give_the_row_s_test_error(bench, task, precision, tolerance):
    table = make_tables(bench.folder, task)
    variants = ["rff-offset", "rff-paired", "orf", "sorf", "fastfood", "circulant", "qmc", "positive", "quadrature",
                *STORED]
    rows = bench.run(sweep(task, variants=variants, D=[23, 64], precision=precision))
    for number in range(1, len(rows), 2):
        bench.call("fit", "sweep.yaml", "--row", number, "-o", "model")
        row = rows[number - 1]
        assert error_of(bench, table, task) == pytest.approx(float(row["ridge_test_error"]), rel=tolerance), row

        header = split_model(bench.folder / "model")[1]
        assert header["map_width"] == 23 and header["ridge_lambda"] == float(row["ridge_lambda"])
        stored = [array["name"] for array in header["arrays"] if array["name"].startswith("map.")]
        assert bool(stored) == (row["variant"] in STORED) and "map.mixing" not in stored


@pytest.mark.parametrize("precision, tolerance", [("float64", 1e-9), ("float32", 1e-4)])
@pytest.mark.parametrize("kernel, variants", [
    ({"name": "arccos", "order": 0}, ["iid", "sorf", "nystrom"]),
    ({"name": "polynomial", "degree": 3}, ["maclaurin", "tensorsketch"]),
    ("laplacian", ["binning", {"name": "binning", "grids": 10}])], ids=["arccos", "polynomial", "laplacian"])
def test_maps_that_are_not_fourier_maps(bench, kernel, variants, precision, tolerance):
    table = make_tables(bench.folder, "regression")
    rows = bench.run(sweep(kernels=[kernel], variants=variants, D=[23, 64], precision=precision))
    for number in range(1, len(rows), 2):
        bench.call("fit", "sweep.yaml", "--row", number, "-o", "model")
        expected = float(rows[number - 1]["ridge_test_error"])
        assert error_of(bench, table, "regression") == pytest.approx(expected, rel=tolerance), rows[number - 1]


def test_other_kernels_and_column_sigmas(bench):
    table = make_tables(bench.folder, "regression")
    kernels = [{"name": "matern", "nu": 0.7, "column_sigmas": [1, 2, 3, 4, 5, 6]}, "laplacian", "softmax"]
    for number, row in enumerate(bench.run(sweep(kernels=kernels, variants=["rff-paired", "nystrom"])), 1):
        bench.call("fit", "sweep.yaml", "--row", number, "-o", "model")
        assert error_of(bench, table, "regression") == pytest.approx(float(row["ridge_test_error"]), rel=1e-9)


def test_columns_are_matched_however_the_rows_arrive(bench):
    table = fitted(bench)
    expected = predictions(bench, "model", "test.csv")
    write_table(bench.folder / "shuffled.csv", [[row[i] for i in (4, 2, 3, 0)] for row in table])
    text = (bench.folder / "test.csv").read_text()
    (bench.folder / "test.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert predictions(bench, "model", "shuffled.csv") == expected
    assert predictions(bench, "model", "test.csv.gz") == expected
    assert predictions(bench, "model", "-", input=text) == expected
    assert predictions(bench, "model", input=text) == expected

    write_table(bench.folder / "short.csv", [row[1:] for row in table])
    assert '"u"' in bench.call("predict", "model", "short.csv", status=2).stderr


def test_predictions_come_before_the_input_ends(bench):
    fitted(bench)
    expected = np.array(predictions(bench, "model", "test.csv"), float)
    header, body = (bench.folder / "test.csv").read_bytes().split(b"\n", 1)
    endless = f"import sys\nsys.stdout.buffer.write({header!r} + b'\\n')\nwhile True: sys.stdout.buffer.write({body!r})"
    with subprocess.Popen([sys.executable, "-c", endless], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
        with subprocess.Popen([PROGRAM, "predict", "model"], cwd=bench.folder, stdin=source.stdout,
                              stdout=subprocess.PIPE) as process:
            lines = [process.stdout.readline() for _ in range(1 + 400 * len(expected))]
            process.kill()
        source.kill()
    np.testing.assert_allclose(np.array(lines[1:], float), np.tile(expected, 400), atol=1e-10)


def test_labels_stay_text_in_a_spreadsheet_and_scores_choose_them(bench):
    fitted(bench, "classes")
    rows = list(csv.DictReader(io.StringIO(bench.call("predict", "model", "test.csv", "--scores").stdout)))
    assert {row["prediction"] for row in rows} == {"-1", "'=1+2", 'a, "b"'}
    for row in rows:
        assert max(LABELS, key=lambda label: float(row["score_" + label])) == row["prediction"].removeprefix("'")


def test_a_sampler_s_model_needs_no_sampler(bench):
    table = make_tables(bench.folder, "regression")
    sampler = ["--sampler", "mine=" + shlex.join([sys.executable, str(ROOT / "docs" / "examples" / "orthogonal.py")])]
    (row,) = bench.run(sweep(variants="mine"), *sampler)
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model", *sampler)
    assert error_of(bench, table, "regression") == pytest.approx(float(row["ridge_test_error"]), rel=1e-9)


def test_a_plugin_s_model_asks_for_its_plugin(bench):
    table = make_tables(bench.folder, "regression")
    plugin = ["--plugin", BUILD / "tests" / "plugins" / "taylor.so"]
    (row,) = bench.run(sweep(variants="taylor", D=28), *plugin)
    bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model", *plugin)
    assert error_of(bench, table, "regression", *plugin) == pytest.approx(float(row["ridge_test_error"]), rel=1e-9)
    assert "--plugin" in bench.call("predict", "model", "test.csv", status=2).stderr


def test_a_damaged_file_is_refused(bench):
    fitted(bench)
    whole = (bench.folder / "model").read_bytes()
    cases = [(whole[:cut], "cut short") for cut in (16, 100, len(whole) - 1)]
    cases += [(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:], "damaged") for at in (40, len(whole) - 400)]
    cases += [(b"", "not a model"), (b"u,v\n1,2\n", "not a model"), (whole.replace(b" 1\n", b" 2\n", 1), "newer")]
    for content, cause in cases:
        (bench.folder / "model").write_bytes(content)
        done = bench.call("predict", "model", "test.csv", status=2)
        assert done.stderr.startswith("model: ") and cause in done.stderr and not done.stdout


def turn_arrays(header):
    for array in header["arrays"]:
        if array["name"].startswith("map."):
            array["rows"], array["cols"] = array["cols"], array["rows"]


@pytest.mark.parametrize("variant, change, cause", [
    ("rff-paired", lambda header: header.update(seed="5"), "probe features differ"),
    ("rff-paired", lambda header: header.update(variant="orf"), "probe features differ"),
    ("rff-paired", lambda header: header.update(variant="future"), 'needs the variant "future"'),
    ("rff-paired", lambda header: header.update(variant="nystrom"), "use of the data"),
    ("rff-paired", lambda header: header.update(d=7), "damaged"),
    ("rff-paired", lambda header: header["arrays"][0].update(rows=10**6), "damaged"),
    ("nystrom", turn_arrays, "other arrays"),
    ("leverage", turn_arrays, "other arrays"),
    ("nystrom", lambda header: header.update(map_width=100), "other arrays"),
    ("nystrom", lambda header: header.update(variant="leverage", variant_settings=""), "other arrays"),
    ("leverage", lambda header: header.update(precision="float32"), "other arrays"),
])
def test_a_model_whose_map_would_differ_is_refused(bench, variant, change, cause):
    fitted(bench, variants=variant)
    forge(bench, lambda header: None)
    bench.call("predict", "model", "test.csv")
    forge(bench, change)
    assert cause in bench.call("predict", "model", "test.csv", status=2).stderr


def test_fit_refuses_what_it_cannot_keep_and_harms_no_file(bench):
    fitted(bench)
    before = (bench.folder / "train.csv").read_bytes()
    assert "not a model" in bench.call("fit", "sweep.yaml", "--row", 1, "-o", "train.csv", status=2).stderr
    assert (bench.folder / "train.csv").read_bytes() == before
    assert "cannot write" in bench.call("fit", "sweep.yaml", "--row", 1, "-o", "absent/model", status=2).stderr
    bench.config(sweep(datasets={"generator": "normal", "n": 10, "d": 2}))
    assert "no targets" in bench.call("fit", "sweep.yaml", "--row", 1, "-o", "model", status=2).stderr


@pytest.mark.parametrize("instructions", ["avx512", "portable"])
def test_models_from_version_0_1_still_predict_the_same(bench, instructions):
    """Users keep such files, so never write these again: change the code, or add a format version."""
    expected = read_rows(FIXTURES / "expected.csv")
    assert len(expected[0]) > 10
    for name in expected[0]:
        found = predictions(bench, FIXTURES / f"{name}.model", FIXTURES / "rows.csv",
                            env={"RFFBENCH_ISA": instructions})
        wanted = [row[name] for row in expected]
        if name == "classes":
            assert found == wanted
        else:
            np.testing.assert_allclose(np.array(found, float), np.array(wanted, float),
                                       atol=1e-3 if "float32" in name else 1e-9, err_msg=name)


@pytest.mark.parametrize("text, option", [("0,1,2\n1.5,2,3\n", "--header=false"),
                                          ("0\t1,000\t2\n1,500\t2\t3\n", "--decimal=comma")])
def test_an_ambiguous_file_is_settled_by_an_option(bench, text, option):
    config = bench.config({**sweep(), "datasets": {"generator": "mixture", "n": 50, "d": 3}})
    bench.call("fit", config, "--row", 1, "-o", "m")
    assert option[2:].split("=")[0] in bench.call("predict", "m", input=text, status=2).stderr
    plain = bench.call("predict", "m", "--scores", input="0.0,1,2\n1.5,2,3\n").stdout
    assert bench.call("predict", "m", "--scores", "--header=false", option, input=text).stdout == plain
    assert "the choices are point, comma" in bench.call("predict", "m", "--decimal=x", input=text, status=2).stderr

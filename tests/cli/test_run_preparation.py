"""A table becomes the experiment that its user meant, or the run asks."""

import json

import numpy as np
import pandas as pd
import pytest

SWEEP = {"variants": "rff-paired", "D": 128, "seeds": 1, "eval_points": 20}
ROWS = 400


def table(rows=ROWS):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame.assign(y=np.sin(frame.a) + frame.b + 0.05 * rng.normal(size=rows))


def config(bench, frame, **keys):
    frame.to_csv(bench.folder / "t.csv", index=False)
    return {"datasets": [{"path": "t.csv", "target": "y", **keys}], **SWEEP}


def said(bench, frame, status=0, **keys):
    bench.config(config(bench, frame, **keys))
    done = bench.call("run", "sweep.yaml", "--dry-run", status=status)
    return done.stdout + done.stderr


def error(bench, frame, **keys):
    return float(bench.run(config(bench, frame, **keys))[0]["ridge_test_error"])


@pytest.mark.parametrize("keys", [{}, {"drop": ["y", "z"]}])
def test_listed_targets_are_never_features(bench, keys):
    rows = bench.run(config(bench, table().assign(z=lambda frame: frame.y + 1), target=["y", "z"], **keys))
    assert [row["d"] for row in rows] == ["3", "3"]


@pytest.mark.parametrize("ids", [np.arange(ROWS), np.random.default_rng(0).permutation(10 * ROWS)[:ROWS] + 10**9])
def test_row_numbers_in_any_order_and_with_gaps_need_drop_or_keep(bench, ids):
    frame = table().assign(id=ids)
    assert "column 5 (id) numbers the rows" in said(bench, frame, 2)
    assert "3 features" in said(bench, frame, drop="id")
    assert "4 features" in said(bench, frame, keep="id")
    assert "1 feature;" in said(bench, frame[["id", "y"]])
    assert "change one" in said(bench, frame, 2, keep="id", drop="id")


def test_row_numbers_may_have_wide_gaps(bench):
    rng = np.random.default_rng(2)
    rising = np.cumsum(rng.integers(1, 10**6, ROWS))
    frame = table().assign(up=rising, down=rising[::-1], stepped=7 + 1000 * rng.permutation(ROWS))
    assert "`drop: [up, down, stepped]`" in said(bench, frame, 2)


def test_class_numbers_may_have_a_step(bench):
    assert "150 different whole numbers" in said(bench, table(300).assign(y=np.arange(300) % 150 * 10), 2)


def test_missing_value_codes_do_not_hide_each_other(bench):
    frame = table()
    frame.loc[:44, "b"] = [997, 998, 999] * 15
    assert "`missing_values: [999, 998, 997]`" in said(bench, frame, 2)


def test_ordinary_columns_raise_no_question(bench):
    rng, rows = np.random.default_rng(1), 3000
    frame = table(rows).assign(
        bytes=rng.choice(10**9, rows, replace=False), income=rng.lognormal(0, 1.5, rows),
        grade=rng.integers(1, 6, rows), design=rng.choice([110.25, 122.5, 147, 220.5, 220.5, 220.5], rows),
        flag=rng.random(rows) < 0.002, pixel=rng.integers(1, 256, rows) * (rng.random(rows) < 0.008),
        word=rng.uniform(0.22, 0.24, rows) * (rng.random(rows) < 0.1), huge=rng.normal(size=rows) * 1e200)
    assert "scaling: standard" in said(bench, frame)


def test_all_questions_come_at_once(bench):
    frame = table().assign(id=np.arange(ROWS), serial=np.arange(ROWS)[::-1], y=np.arange(ROWS) % 105)
    frame.loc[:2, "a"], frame.loc[:15, "b"] = [5e5, 6e5, 7e5], -999
    message = said(bench, frame, 2)
    for words in ("105 different whole numbers", "`drop: [id, serial]`", "(a) reaches 700000", "(b) repeats -999",
                  "`missing_values: [-999]`", "`scaling: robust`"):
        assert words in message
    assert "105 classes" in said(bench, frame, task="classification", drop=["id", "serial"], scaling="standard")
    assert said(bench, frame, 2, drop=["i", "cereal"]).count("no such column") == 2


def test_a_spike_is_found_among_more_rows_than_the_sample_has(bench):
    frame = table(20000)
    frame.loc[7, "c"] = 1e300
    assert "(c) reaches" in said(bench, frame, 2)


def test_robust_scaling_is_not_moved_by_spikes(bench):
    frame = table().assign(rare=np.arange(ROWS) % 10 == 0, constant=3).astype(float)
    frame.loc[:2, "a"] = [5e5, 6e5, 7e5]
    bench.config(config(bench, frame, scaling="robust", test_fraction=0))
    bench.call("export", "sweep.yaml", "--where", "seed=0", "-o", "arrays")
    low, median, high = np.quantile(frame.a, [0.25, 0.5, 0.75])
    x = np.sort(np.load(bench.folder / "arrays/x_train.npy"), axis=0)
    np.testing.assert_allclose(x[:, 0], np.sort((frame.a - median) / (high - low) * 1.3489795003921634))
    assert set(x[:, 3]) == {0, 1} and not x[:, 4].any()


def test_images_keep_one_scale_for_all_pixels(bench):
    rows = bench.run({**SWEEP, "datasets": [{"name": "digits"}, {"name": "digits", "scaling": "none"}]})
    assert float(rows[0]["kernel_mse"]) == pytest.approx(float(rows[1]["kernel_mse"]), rel=1e-6)
    assert [entry["scaling"] for entry in json.loads((bench.folder / "out/run.json").read_text())["datasets"]] == [
        "shared", "none"]


def test_mostly_zeros_are_not_scaled_but_one_hot_codes_do_not_count(bench):
    words = pd.DataFrame(np.random.default_rng(0).random((ROWS, 100)) < 0.04).astype(int).add_prefix("w")
    assert "scaling: none" in said(bench, words.assign(y=table().y))
    assert "scaling: standard" in said(bench, table().assign(town=[f"t{i % 90}" for i in range(ROWS)]))


def test_one_class_in_training_is_refused(bench):
    frame = table().assign(y=["rare"] + ["common"] * (ROWS - 1))
    assert 'one class, "common"' in said(bench, frame, 2, max_train=30, splits=5)


@pytest.mark.parametrize("keys, hint", [
    ({"kernels": "rbf"}, 'did you mean "gaussian"'),
    ({"metrics": "rmse"}, 'did you mean "ridge_test_error"'),
    ({"kernels": {"name": "gaussian", "gamma": "scale"}}, "sigma: median"),
    ({"datasets": {"name": "digits", "weights": "w"}}, "rows have no weights"),
    ({"datasets": {"name": "digits", "group": "g"}}, "the choices are"),
    ({"variants": "ofr"}, 'did you mean "orf"'),
])
def test_hints_point_to_our_name_or_to_none(bench, keys, hint):
    bench.config({**SWEEP, "datasets": "digits", **keys})
    assert hint in bench.call("run", "sweep.yaml", status=2).stderr


@pytest.mark.parametrize("code", [-999, "unknown"])
def test_missing_values_equal_empty_cells_in_a_run_and_in_predict(bench, code):
    blank = table()
    blank.loc[::25, "b"] = np.nan
    coded = blank.astype(object).fillna(code)
    assert "marks a missing value" in said(bench, coded, 2, missing_values=[code])
    assert error(bench, coded, missing="drop", missing_values=[code]) == error(bench, blank, missing="drop")
    predictions = []
    for name, frame, keys in ("blank", blank, {}), ("coded", coded, {"missing_values": code}):
        bench.config(config(bench, frame, missing="mean", scaling="robust", **keys))
        bench.call("fit", "sweep.yaml", "--where", "seed=0", "-o", f"{name}.model")
        predictions.append(bench.call("predict", f"{name}.model", "t.csv").stdout)
    assert predictions[0] == predictions[1] and len(predictions[0].splitlines()) == ROWS + 1


def test_missing_values_in_a_float32_array_and_in_the_target(bench):
    frame = table()
    frame.loc[::25, "y"] = -999.9
    assert "the target (y) repeats -999.9" in said(bench, frame, 2)
    np.save(bench.folder / "t.npy", frame.to_numpy(np.float32))
    keys = {"path": "t.npy", "target": "last", "missing": "drop", "missing_values": -999.9}
    assert "16 rows with missing values dropped" in said(bench, frame, **keys)


def test_the_faults_of_all_columns_come_at_once(bench):
    frame = table().assign(id=np.arange(ROWS), who=[f"p{i}" for i in range(ROWS)],
                           ticket=[f"t{i % 300}" for i in range(ROWS)])
    frame.loc[5, ["a", "b"]] = np.nan
    lines = said(bench, frame, 2).splitlines()
    assert len(lines) == 4
    for line, words in zip(lines, ["(a): the cell is empty", "(who)", "(ticket)", "(id) numbers the rows"]):
        assert words in line


def test_messages_name_the_real_cause(bench):
    frame = table(40)
    frame.drop(columns="y").to_csv(bench.folder / "new.csv", index=False)
    assert "`rffbench fit` and `rffbench predict`" in said(bench, frame, 2, test_path="new.csv")
    frame.loc[:9, "a"], frame.loc[10:, "b"] = np.nan, np.nan
    assert "column 2 (b) lacks 30, column 1 (a) lacks 10;" in said(bench, frame, 2, missing="drop")


def test_a_label_that_names_another_column_is_not_taken_for_the_target(bench):
    header = "@relation t\n" + "".join(f"@attribute {name} numeric\n" for name in "abcy") + "@data\n"
    (bench.folder / "t.arff").write_text(header + table().to_csv(index=False, header=False))
    table().to_csv(bench.folder / "t.csv", index=False)

    def dry_run(status, **entry):
        done = bench.call("run", bench.config({"datasets": [entry], **SWEEP}), "--dry-run", status=status)
        return done.stdout + done.stderr

    assert '"b" is also a column' in dry_run(2, path="t.arff", label="b")
    assert '"y" is also a column' in dry_run(2, path="t.csv", label="y")
    assert "regression on y" in dry_run(0, path="t.arff", label="y")
    assert "regression on y" in dry_run(0, path="t.arff", label="b", target="y")
    assert "regression on y" in dry_run(0, path="t.arff", label="Mine")

"""run, report and verify with dicts, arrays and DataFrames, and the command."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rffbench


def run(dataset, out=None, **keys):
    config = {"datasets": [dataset], "variants": ["orf"], "D": np.array([8]), "seeds": range(2), **keys}
    return rffbench.run(config, out)


def test_values_in_memory_give_the_rows_of_the_same_file(X):
    X = X.astype(np.float32).astype(float)
    frame = pd.DataFrame(X, columns=["a", "b,c", "é", "d"]).assign(y=X[:, 0]**2)
    frame.to_csv("mine.csv", index=False)
    Path("sweep.yaml").write_text("{datasets: {path: mine.csv, target: y}, variants: orf, D: 8, seeds: 2}")
    expected = rffbench.run("sweep.yaml")
    pd.testing.assert_frame_equal(expected, pd.read_csv("results/sweep/results.csv"))
    for dataset in [{"path": Path("mine.csv"), "target": "y"}, {"X": frame, "target": "y"}, {"X": X, "y": frame.y},
                    {"X": frame.drop(columns="y").astype(np.float32), "y": frame[["y"]]},
                    {"X": sparse.csr_matrix(X), "y": list(frame.y)}, {"X": pd.DataFrame(X), "y": frame.y}]:
        assert list(run(dataset).ridge_test_error) == list(expected.ridge_test_error)


def test_labels_categories_missing_values_and_test_rows_are_understood(X):
    frame = pd.DataFrame({"a": X[:, 0], "flag": X[:, 1] > 0, "code": pd.Categorical(np.arange(600) % 3)})
    labels = pd.Series(np.where(X[:, 0] > 0, "high", "low"))
    frame.loc[0, "a"], labels[1] = np.nan, None
    row = run({"name": "NA", "X": frame[:500], "y": labels[:500], "X_test": frame[500:], "y_test": labels[500:],
               "missing": "drop"}).iloc[0]
    assert (row.dataset, row.task, row.d, row.n_train, row.n_test) == ("NA", "classification", 5, 498, 100)
    assert run({"X": X, "y": frame.code}).task[0] == "classification"


def test_a_run_resumes_until_its_array_changes_and_its_config_runs_again(X):
    def computed():
        return json.loads(Path("out/run.json").read_text())["cells"]["computed"]

    first = run({"X": X}, "out")
    pd.testing.assert_frame_equal(rffbench.run("out/config.yaml", "again"), first)
    run({"X": X}, "out")
    assert computed() == 0
    X[0, 0] += 1
    run({"X": X}, "out")
    assert computed() == 2


def test_an_input_that_was_edited_is_neither_used_nor_replaced(X):
    run({"X": X}, "out")
    [stored] = Path("out/inputs").iterdir()
    stored.write_text("mine")
    with pytest.raises(rffbench.Error, match="has been changed"):
        run({"X": X}, "out")
    assert stored.read_text() == "mine"


def test_errors_are_exceptions_that_name_what_the_user_gave(X):
    with pytest.raises(rffbench.Error, match='^unknown variant "orff"; did you mean "orf"'):
        run({"X": X}, variants=["orff"])
    with pytest.raises(rffbench.Error, match="y of mine: .* 50 rows, but X of mine"):
        run({"name": "mine", "X": X, "y": X[:50, 0]})
    with pytest.raises(rffbench.Error, match="one value for each row"):
        run({"X": X, "y": X})
    with pytest.raises(rffbench.Error, match="nowhere"):
        rffbench.report("nowhere")
    with pytest.raises(rffbench.Error, match="colour"):
        rffbench.verify("orf", {"colour": 1})


def test_report_returns_its_page(X):
    run({"name": "mine", "X": X}, "out", variants=["orf", "sorf"])
    assert "sorf" in rffbench.report("out", baseline="orf").read_text()


def test_verify_returns_its_findings():
    result = rffbench.verify("orf", {"form": "offset"}, kernel=["gaussian", "laplacian"])
    assert result and result.passed and "passed all" in str(result)
    assert {(each.kernel, each.outcome) for each in result.findings} == {("gaussian", "ok"), ("laplacian", "skipped")}


def test_ctrl_c_stops_the_program_too():
    code = """import rffbench, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    rffbench.run({"datasets": "digits", "variants": "orf", "D": 1024, "seeds": 10000}, "out", n_jobs=1)
except KeyboardInterrupt:
    print("interrupted")"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        while not Path("out/journal").exists():
            assert process.poll() is None
            time.sleep(0.02)
        program = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0] == "interrupted\n"
    with pytest.raises(ProcessLookupError):
        os.kill(program, 0)


def test_the_module_is_the_command_and_needs_neither_pandas_nor_scikit_learn(python):
    version = subprocess.check_output([sys.executable, "-m", "rffbench", "--version"], text=True)
    assert version == f"rffbench {rffbench.__version__}\n"
    assert python("import sys; sys.modules.update(pandas=None, sklearn=None, scipy=None)\n"
                  "import rffbench; print(rffbench.verify('orf', kernel='gaussian').passed)") == "True"

"""A Python class is measured by its own transform, and costs only its own rows when it misbehaves."""

import json
import signal
import statistics
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, read_rows
from test_plugins import LINE, has_ended

EXAMPLE = ROOT / "docs/examples/fourier.py"
DIGITS = {"name": "digits", "max_train": 120}
SKLEARN = [f"--python={name}=sklearn.kernel_approximation:{name}"
           for name in ("RBFSampler", "Nystroem", "PolynomialCountSketch")]
MINE = ["--python", "mine=mine.py:Mine"]


@pytest.fixture
def bench(bench):
    bench.env["RFFBENCH_PYTHON"] = sys.executable
    return bench


def write(bench, source, name="mine.py"):
    (bench.folder / name).write_text("import json, os, time\nimport numpy as np\n" + textwrap.dedent(source))


def config(*variants, **keys):
    return {"datasets": [LINE], "variants": list(variants or ["mine"]), "D": [4], "seeds": 1, **keys}


UNRULY = """
    class Mine:
        def __init__(self, n_components, fault="none"):
            self.D, self.fault = n_components, fault

        def fit(self, X):
            print("a class may print")
            if self.fault == "fit":
                raise ValueError("no fit today")
            if self.fault == "signs":
                self.signs_ = [1, 0, 1, 1]

        def transform(self, X):
            Z = np.ones((len(X), self.D))
            if self.fault == "transform":
                return Z[len(X)]
            if self.fault == "crash":
                os.abort()
            if self.fault == "exit":
                os._exit(7)
            if self.fault == "hang":
                with open("pid.tmp", "w") as file:
                    file.write(str(os.getpid()))
                os.rename("pid.tmp", "pid")
                time.sleep(100)
            return {"shape": Z[:1], "nan": Z * np.nan, "complex": Z * 1j, "nothing": None}.get(self.fault, Z)
"""


def test_the_example_is_on_its_page_and_passes_verify(bench):
    assert EXAMPLE.read_text().partition("\n")[2] in (ROOT / "docs/plugins.md").read_text()
    assert "none found" in bench.call("verify", "mine", "--python", f"mine={EXAMPLE}:Mine").stdout


@pytest.mark.parametrize("slip, sigma", [("max(self.sigma, 0.1)", 0.0266), ("min(self.sigma, 30)", 109)])
def test_verify_tries_a_small_and_a_large_sigma(bench, slip, sigma):
    write(bench, EXAMPLE.read_text().replace("/ self.sigma", f"/ {slip}"))
    assert f"sigma = {sigma})" in bench.call("verify", "mine", *MINE, status=1).stdout


def test_scikit_learns_classes_agree_with_the_built_ins_on_their_kernels(bench):
    rows = bench.run({"datasets": [DIGITS], "kernels": ["gaussian", "laplacian", {"name": "polynomial", "degree": 3}],
                      "variants": ["RBFSampler", "Nystroem", "PolynomialCountSketch", "rff-offset", "nystrom"],
                      "D": [16, 128], "seeds": 30, "eval_points": 30, "metrics": ["kernel_mse"]}, "-j1", *SKLEARN)
    errors = {}
    for row in rows:
        if row["status"] == "ok":
            errors.setdefault((row["variant"], row["kernel"], row["D"]), []).append(float(row["kernel_mse"]))
    pairs = [("RBFSampler", "rff-offset", "gaussian", "16"), ("RBFSampler", "rff-offset", "gaussian", "128")]
    pairs += [("Nystroem", "nystrom", kernel, "16") for kernel in ("gaussian", "laplacian", "polynomial")]
    for name, rival, *cell in pairs:
        a, b = errors.pop((name, *cell)), errors.pop((rival, *cell))
        spread = ((statistics.variance(a) + statistics.variance(b)) / 30) ** 0.5
        assert abs(statistics.mean(a) - statistics.mean(b)) < 4 * spread, (name, cell)
    # Nystroem cannot have more columns than there are training rows.
    assert {key for key in errors if key[0][0].isupper()} == {("PolynomialCountSketch", "polynomial", width)
                                                              for width in ("16", "128")}


def test_a_subclass_is_held_to_its_bases_promise_and_measured_by_its_own_transform(bench):
    write(bench, """
        from sklearn.kernel_approximation import RBFSampler

        class Wrong(RBFSampler):
            def __init__(self, gamma, **rest):
                super().__init__(gamma=2 * gamma, **rest)

        class Mine(RBFSampler):
            def transform(self, X):
                return 0 * super().transform(X)
    """)
    verdict = bench.call("verify", "wrong", "--python", "wrong=mine.py:Wrong", status=1).stdout
    assert [line for line in verdict.splitlines() if line.split()[:3] == ["FAIL", "gaussian", "bias"]]
    (row,) = bench.run(config(metrics=["uniform_error"]), *MINE)
    assert float(row["uniform_error"]) == 1


def test_verify_allows_float32_rounding_to_a_class_that_returns_float32(bench):
    write(bench, EXAMPLE.read_text(), "fourier.py")
    write(bench, """
        import fourier

        class Mine(fourier.Mine):
            unbiased = False

            def transform(self, X):
                Z = super().transform(X).astype(np.float32)
                return np.nextafter(Z, np.float32(0)) if len(X) == 1 else Z
    """)
    assert "blocks" in bench.call("verify", "mine", *MINE).stdout


def test_the_constructor_gets_what_it_names_with_yaml_types(bench):
    write(bench, """
        class Mine:
            kernels = ["gaussian", "laplacian", "polynomial"]

            def __init__(self, n_components, sigma, gamma, kernel, degree=None, extra=0):
                with open("calls", "a") as file:
                    print(json.dumps([kernel, sigma, gamma, degree, extra, os.environ["OMP_NUM_THREADS"]]), file=file)
                self.D = n_components

            def fit(self, X): pass
            def transform(self, X): return np.ones((len(X), self.D))
    """)
    rows = bench.run("""
        datasets: [{name: line, generator: grid, n: 30, d: 1}]
        kernels: [{name: gaussian, sigma: 2}, {name: laplacian, sigma: 2}, {name: polynomial, sigma: 2}, cauchy]
        variants: [{name: mine, extra: [3, 1e-3, true, "4", word, null]}]
        D: [4]
        seeds: 1
    """, "-j1", *MINE)
    assert [row["status"] for row in rows] == ["ok"] * 18 + ["skipped"] * 6
    kernels = [("gaussian", 0.125, None), ("laplacian", 0.5, None), ("polynomial", 0.25, 2)]
    expected = {json.dumps([kernel, 2.0, gamma, degree, extra, "1"]) for extra in (3, 1e-3, True, "4", "word", None)
                for kernel, gamma, degree in kernels}
    assert set((bench.folder / "calls").read_text().splitlines()) == expected
    assert "Keys: degree, extra" in bench.call("list", "variants", *MINE).stdout


def test_export_holds_the_classs_features_however_it_treats_its_input(bench):
    write(bench, """
        import scipy.sparse

        class Mine:
            uses_targets = True

            def __init__(self, n_components): pass

            def fit(self, X, y):
                np.savez("seen.npz", X=X, y=y)
                self.kept, self.signs_ = X, np.array([1, -1, 1, 1])

            def transform(self, X):
                X += self.kept[0]
                return scipy.sparse.csr_matrix(X[:, 20:24].astype(np.float32))
    """)
    path = bench.config(config(datasets=[DIGITS]))
    bench.call("export", path, "--row", 1, "-o", "arrays", *MINE)
    arrays = {file.stem: np.load(file) for file in (bench.folder / "arrays").glob("*.npy")}
    seen, fitted = np.load(bench.folder / "seen.npz"), arrays["is_validation"] == 0
    assert np.array_equal(seen["X"], arrays["x_train"][fitted]) and np.array_equal(seen["y"], arrays["y_train"][fitted])
    assert np.array_equal(arrays["z_test"], (arrays["x_test"] + arrays["x_train"][0])[:, 20:24].astype(np.float32))
    assert arrays["signs"].tolist() == [1, -1, 1, 1]
    assert "a model holds no code" in bench.call("fit", path, "--row", 1, "-o", "model", *MINE, status=2).stderr


def test_global_generators_are_seeded_and_threads_change_nothing(bench):
    write(bench, """
        class Mine:
            def __init__(self, n_components): self.D = n_components
            def fit(self, X): self.W = np.random.randn(X.shape[1], self.D)
            def transform(self, X): return np.cos(X @ self.W)
    """)
    one, two = (bench.run(config(seeds=6), f"-j{threads}", *MINE, out=f"out{threads}") for threads in (1, 2))
    assert one == two and len({row["kernel_mse"] for row in one}) == 6


def test_timing_counts_the_classs_own_time_and_arrays(bench):
    write(bench, """
        class Mine:
            def __init__(self, n_components): self.D = n_components
            def fit(self, X): self.parts = [np.zeros(100), {"more": np.zeros(25)}]; time.sleep(0.01)
            def transform(self, X): time.sleep(0.003); return np.ones((len(X), self.D))
    """)
    (row,) = bench.run(config(metrics=["timing"]), *MINE)
    assert float(row["fit_seconds"]) >= 0.0099 and float(row["transform_ns_per_row"]) >= 0.99e5
    assert float(row["map_bytes"]) == 1000


def test_each_fault_fails_its_own_rows_with_its_reason(bench):
    write(bench, UNRULY)
    reasons = {"fit": "mine.py, line 11, in fit: ValueError: no fit today", "signs": "each +1 or -1",
               "transform": "mine.py, line 18, in transform: IndexError", "crash": "Python crashed with signal 6",
               "exit": "exit status 7", "shape": "the shape (1, 4)", "nan": "not finite", "complex": "complex128",
               "nothing": "returned None", "none": ""}
    done = bench.call("run", bench.config(config({"name": "mine", "fault": list(reasons)})), "-o", "out", "-j1", *MINE,
                      status=1)
    assert "a class may print" in done.stderr and "a class may print" not in done.stdout
    for row, reason in zip(read_rows(bench.folder / "out/results.csv"), reasons.values(), strict=True):
        assert reason in row["reason"] and row["status"] == ("failed" if reason else "ok")
    assert "IndexError" in bench.call("verify", "mine", "fault=transform", *MINE, status=1).stdout
    assert "IndexError" in bench.call("export", "sweep.yaml", "--row", 3, "-o", "arrays", *MINE, status=1).stderr
    assert not list((bench.folder / "arrays").glob("*.npy"))


@pytest.mark.parametrize("arguments, body, reason", [
    ("sigma, seed=0", "pass", "rename it random_state"), ("random_state, lengthscale=1", "pass", "rename it sigma"),
    ("sigma", "self.kernels = ['laplacian']", "`kernels` on the class"),
    ("sigma", "self.uses_targets = True", "`uses_targets` on the class"),
    ("gamma, random_state, seed=0, bandwidth=1", "self.kernels = [np.eye(2)]", "")])
def test_a_class_is_not_measured_with_settings_that_it_never_got(bench, arguments, body, reason):
    write(bench, f"""
        class Mine:
            def __init__(self, {arguments}): {body}
            def fit(self, X, y=None): pass
            def transform(self, X): return np.ones((len(X), 4))
    """)
    (row,) = bench.run(config(), *MINE, status=1 if reason else 0)
    assert reason in row["reason"]


def test_a_hang_times_out(bench):
    write(bench, UNRULY)
    (row,) = bench.run(config({"name": "mine", "fault": "hang"}), "--timeout", 0.5, *MINE, status=1)
    assert "timed out" in row["reason"]
    path = bench.config(config({"name": "mine", "fault": "hang"}))
    done = bench.call("export", path, "--row", 1, "-o", "arrays", "--timeout", 0.5, *MINE, status=1)
    assert "timed out" in done.stderr and not list(bench.folder.glob("arrays/*.npy"))


@pytest.mark.parametrize("command", [["run"], ["export", "--row", "1"]])
def test_no_interpreter_outlives_the_program(bench, command):
    write(bench, UNRULY)
    path, pid = bench.config(config({"name": "mine", "fault": "hang"})), bench.folder / "pid"
    with subprocess.Popen([PROGRAM, *command, path, "-o", "out", *MINE], cwd=bench.folder, env=bench.env) as program:
        while not pid.exists():
            assert program.poll() is None
            time.sleep(0.02)
        program.send_signal(signal.SIGKILL)
    assert has_ended(int(pid.read_text()))


def test_rows_are_reused_until_the_source_a_helper_or_the_version_changes(bench):
    def computed(value=1):
        path = bench.config(config({"name": "mine", "value": value}))
        return "1 computed" in bench.call("run", path, "-o", "out", "--python", "mine=pack.mine:Mine").stdout

    source = """
        class Mine:
            def __init__(self, n_components, value): self.D = n_components
            def fit(self, X): pass

            def transform(self, X):
                import helper
                return np.full((len(X), self.D), helper.VALUE)
    """
    (bench.folder / "pack").mkdir()
    write(bench, "", "pack/__init__.py")
    write(bench, source, "pack/mine.py")
    write(bench, "VALUE = 1", "helper.py")
    assert computed() and not computed() and computed(2)
    write(bench, source.replace("pass", "return"), "pack/mine.py")
    assert computed()
    write(bench, "VALUE = 2", "helper.py")
    assert computed()
    (bench.folder / "pack-2.dist-info").mkdir()
    (bench.folder / "pack-2.dist-info/METADATA").write_text("Name: pack\nVersion: 2\n")
    assert computed()
    assert json.loads((bench.folder / "out/run.json").read_text())["plugins"][0]["kind"] == "python"


@pytest.mark.parametrize("option, entry, message", [
    ("mine.py:Mine", {}, "write NAME=MODULE:CLASS"),
    ("mine=absent.py:Mine", {}, "there is no file absent.py"),
    ("mine=absent:Mine", {}, "has no module absent"),
    ("mine=mine.py:Yours", {}, "mine.py has no class Yours"),
    ("mine=mine.py:Odd", {}, 'unknown kernel "rbf"'),
    ("mine=broken.py:Mine", {}, "broken.py, line 3, in <module>: ZeroDivisionError"),
    ("mine=mine.py:Mine", {"falt": 1}, 'has no parameter "falt"'),
    ("mine=mine.py:Mine", {"n_components": 1}, "cannot set n_components"),
])
def test_bad_input_is_refused_before_any_work(bench, option, entry, message):
    write(bench, UNRULY + "\n    class Odd(Mine):\n        kernels = ['rbf']\n")
    write(bench, "1 / 0", "broken.py")
    done = bench.call("run", bench.config(config({"name": "mine", **entry})), "-o", "out", "--python", option, status=2)
    assert message in done.stderr and not (bench.folder / "out").exists()


def test_a_missing_interpreter_is_named_and_the_current_folder_shadows_nothing(bench):
    write(bench, UNRULY)
    assert "RFFBENCH_PYTHON" in bench.call("list", *MINE, env={"RFFBENCH_PYTHON": "./absent"}, status=2).stderr
    (bench.folder / "json.py").write_text("raise SystemExit")
    assert "Random Fourier features for" in bench.call("list", "--python", f"mine={EXAMPLE}:Mine").stdout


def test_submit_passes_the_class_on(bench):
    write(bench, UNRULY)
    done = bench.call("submit", bench.config(config()), "-o", "out", "--shards", 1, "--dry-run", *MINE)
    assert "mine=mine.py:Mine" in done.stdout

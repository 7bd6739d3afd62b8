"""Checks that two builds of rffbench write the same bytes, as a change that only restructures the code must.

    compare_builds.py OLD_PROGRAM NEW_PROGRAM --plugins build/tests/plugins

The sweeps cover every variant, kernel, metric and precision, a grid of D, a plugin and a sampler. It compares results,
side tables, reports, exported arrays and predictions. The new program also predicts with the old one's models.
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

import yaml

VARIANTS = [
    "rff-offset", "rff-paired", {"name": "orf", "norms": ["independent", "coupled"], "form": ["paired", "offset"]},
    {"name": "sorf", "transform": ["hadamard", "fft"]}, {"name": "fastfood", "form": ["paired", "offset"]}, "circulant",
    {"name": "qmc", "sequence": ["sobol", "halton"]}, {"name": "leverage", "scores": ["ridge", "surrogate", "ball"]},
    {"name": "nystrom", "landmarks": ["uniform", "kmeans", "rls", "rpcholesky"]},
    {"name": "positive", "orthogonal": [True, False]}, {"name": "adaptive", "steps": 16},
]
KERNELS = ["gaussian", "laplacian", "cauchy", {"name": "matern", "nu": 0.8}, "softmax", "polynomial"]
METRICS = ["kernel_mse", "uniform_error", "ridge_test_error", "theory", "frobenius_error", "spectral_error",
           "spectral_delta", "exact_ridge", "risk", "mmd", "profile"]
SMOOTH = {"name": "friedman", "generator": "friedman1", "n": 150, "d": 6}
CLASSES = {"name": "mixture", "generator": "mixture", "n": 120, "splits": 2}
LINE = {"name": "wiggly", "generator": "wiggly", "n": 60}
BOTH = ["float64", "float32"]

SWEEPS: dict[str, dict[str, Any]] = {
    "everything": {"datasets": [SMOOTH], "kernels": KERNELS, "variants": VARIANTS, "D": [15, 40], "seeds": 2,
                   "precision": BOTH, "metrics": METRICS},
    "guests": {"datasets": [CLASSES, LINE], "variants": ["rff-paired", "nystrom", "taylor", "drawn"], "D": [8, 32, 128],
               "seeds": 3, "precision": BOTH, "metrics": METRICS, "spectral_lambda": 1e-4},
    "selection": {"datasets": ["diabetes", {"name": "digits", "max_train": 400}],
                  "kernels": [{"name": "gaussian", "sigma": ["median", "knn"], "sigma_factor": [0.5, 2]}],
                  "variants": ["rff-paired", "sorf", "nystrom"], "D": [32, "2d"], "seeds": 3, "eval_points": 60,
                  "metrics": ["kernel_mse", "ridge_test_error", "exact_ridge"], "report": {"select": "sigma_factor"}},
    "large": {"datasets": [{"name": "tall", "generator": "friedman1", "n": 9000, "noise": 0}, "diabetes"],
              "variants": ["rff-paired", "nystrom"], "D": [300, 700], "seeds": 1, "precision": BOTH},
    "one-lambda": {"datasets": ["diabetes"], "variants": ["orf", "leverage"], "D": [64, 400], "seeds": 2,
                   "ridge": {"lambda": 1e-4, "validation_fraction": 0, "intercept": False},
                   "metrics": ["ridge_test_error", "exact_ridge", "spectral_delta"]},
    "timing": {"datasets": [SMOOTH], "variants": ["orf"], "D": [16], "seeds": 1, "metrics": ["kernel_mse", "timing"]},
}
CLOCKS = {"fit_seconds", "transform_ns_per_row", "ridge_seconds"}
MODELS = [("everything", row) for row in range(1, 185, 7)] + [("guests", row) for row in (1, 20, 40, 60)]


def call(program: Path, folder: Path, *arguments: Any) -> bytes:
    done = subprocess.run([program, *map(str, arguments)], cwd=folder, capture_output=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{program} {arguments} ended with {done.returncode}:\n{done.stderr.decode()}")
    return done.stdout


def without_clocks(path: Path) -> bytes:
    rows = csv.DictReader(io.StringIO(path.read_text()))
    return repr([{key: bool(text) if key in CLOCKS else text for key, text in row.items()} for row in rows]).encode()


def outputs(program: Path, folder: Path, old_folder: Path, plugins: Path) -> Iterator[tuple[str, bytes]]:
    plugin = ["--plugin", plugins / "taylor.so"]
    guests = [*plugin, "--sampler", f"drawn={plugins / 'normal_sampler'}"]
    for name, sweep in SWEEPS.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(sweep))
        call(program, folder, "run", f"{name}.yaml", "-o", name, *guests)
        if name == "timing":
            yield name, without_clocks(folder / name / "results.csv")
            continue
        if name in ("guests", "selection"):
            call(program, folder, "report", name)
            yield f"compare {name}", call(program, folder, "compare", name, name)
        for path in sorted((folder / name).rglob("*")):
            if path.suffix in (".csv", ".tex", ".md", ".gp", ".yaml"):
                yield str(path.relative_to(folder)), path.read_bytes()

    for name, row in MODELS:
        stem, which = f"{name}-{row}", [f"{name}.yaml", "--row", row, *guests]
        call(program, folder, "export", *which, "-o", stem)
        for path in sorted((folder / stem).glob("*.npy")):
            yield str(path.relative_to(folder)), path.read_bytes()
        call(program, folder, "fit", *which, "-o", f"{stem}.model")
        for whose, models in (("own", folder), ("old", old_folder)):
            yield f"{stem} by the {whose} model", call(program, folder, "predict", models / f"{stem}.model",
                                                       f"{stem}/x_test.npy", *plugin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--plugins", type=Path, required=True, help="the folder of the tests' built plugins")
    parser.add_argument("--keep", type=Path, help="a new folder for the outputs, to look at differences")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (args.keep or Path(scratch)).resolve()
        found = []
        for name, program in (("old", args.old), ("new", args.new)):
            (root / name).mkdir(parents=True)
            found.append(dict(outputs(program.resolve(), root / name, root / "old", args.plugins.resolve())))
    old, new = found
    different = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    print("".join(f"differs: {name}\n" for name in different) + f"{len(different)} of {len(old)} outputs differ")
    sys.exit(bool(different))


if __name__ == "__main__":
    main()

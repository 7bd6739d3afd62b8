"""Measures by what factor a fault in C of mutants/mutants.yaml raises the kernel MSE of its original.

    python3 tools/studies/mutant_mse.py build WORDS
"""

import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import yaml
from mutation import ROOT, load_options

SEEDS = 20


def data_sets(folder: Path) -> list[dict]:
    """Dense rows, and one-hot rows, which are the hardest for a structured map."""
    entries = [{"name": f"normal-{dim}", "generator": "normal", "d": dim, "n": 700} for dim in (8, 64, 1000)]
    for dim in (16, 256):
        path = folder / f"one-hot-{dim}.npy"
        np.save(path, np.eye(dim)[np.arange(700) % dim])
        entries.append({"name": path.stem, "path": str(path), "target": "none", "scaling": "none"})
    return entries


def main() -> None:
    build, words = Path(sys.argv[1]).resolve(), " ".join(sys.argv[2:])
    entries = yaml.safe_load((ROOT / "tools/studies/mutants/mutants.yaml").read_text())
    [(entry, edits)] = [(entry, edits) for entry in entries for name, edits in entry["faults"].items() if words in name]
    original = entry["variant"].removesuffix("_variant").replace("_", "-")
    errors: dict[tuple, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = {"datasets": data_sets(folder), "variants": [original, "mutant"], "metrics": ["kernel_mse"],
                  "D": [32, 512] if original == "nystrom" else [32, 512, 8192], "seeds": SEEDS,
                  "kernels": [{"name": "gaussian", "sigma_factor": [0.4, 1]}], "eval_points": 100}
        (folder / "sweep.yaml").write_text(yaml.safe_dump(config))
        options = load_options(ROOT / entry["source"], entry["variant"], edits, folder)
        subprocess.run([build / "rffbench", "run", folder / "sweep.yaml", "-o", folder / "out", *options], check=True,
                       stdout=subprocess.DEVNULL)
        for row in csv.DictReader((folder / "out/results.csv").read_text().splitlines()):
            errors[row["dataset"], float(row["sigma"]), int(row["D"])][row["variant"]].append(float(row["kernel_mse"]))
    for (data, sigma, width), cell in errors.items():
        print(f"{data:12} sigma = {sigma:<6.3g} D = {width:<5} {mean(cell['mutant']) / mean(cell[original]):.3g}")


if __name__ == "__main__":
    main()

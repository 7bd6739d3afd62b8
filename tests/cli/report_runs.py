"""Run folders written by hand, so that the report's inputs are known exactly, and readers of its output."""

import csv
import html
import itertools
import re
import subprocess
from xml.etree import ElementTree

import numpy as np

KEY = {"dataset": "data", "dataset_params": "", "split": 0, "kernel": "gaussian", "kernel_params": "sigma=median",
       "variant": "rff-paired", "variant_params": "", "precision": "float64", "D": 64}
DEFAULTS = {**KEY, "seed": 0, "sigma": 1.5, "task": "regression", "target": "y", "n_train": 800, "n_test": 200,
            "n_eval": 200, "eval_in_sample": "false", "d": 4, "status": "ok", "reason": ""}
WIDTHS = [64, 128, 256, 512]


def grid(**axes):
    return [dict(zip(axes, values)) for values in itertools.product(*axes.values())]


def write_table(path, defaults, rows):
    names = list({**defaults, **dict.fromkeys(name for row in rows for name in row)})
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows({**defaults, **row} for row in rows)


def write_run(folder, rows):
    folder.mkdir(exist_ok=True)
    write_table(folder / "results.csv", DEFAULTS, rows)
    return folder


def noisy_rows(variants=("rff-paired", "orf"), **axes):
    """Kernel errors that fall as 1/D, and by 30% from each variant to the next."""
    rng = np.random.default_rng(0)
    rows = grid(**{"variant": variants, "D": WIDTHS, "seed": range(8), **axes})
    for row in rows:
        row["kernel_mse"] = 0.7 ** variants.index(row["variant"]) / row["D"] * rng.gamma(40, 1 / 40)
    return rows


def write_full_run(folder, variants, **axes):
    """A run with the inputs of every kind of figure."""
    rng = np.random.default_rng(1)
    axes = {"kernel_params": ["sigma_factor=1", "sigma_factor=4"], **axes}
    rows = noisy_rows(variants, **axes)
    for row in rows:
        rank = variants.index(row["variant"])
        row.update(uniform_error=2 * row["kernel_mse"] ** 0.5, theory_mse=0.7 ** rank / row["D"] if rank < 2 else "",
                   ridge_test_error=1 + 9 * row["kernel_mse"] ** 0.5, exact_test_error=1.05,
                   fit_seconds=1e-4 * 1.5 ** rank, ridge_seconds=1e-7 * row["D"] ** 2,
                   transform_ns_per_row=row["D"] * rng.uniform(2, 2.2))
    write_run(folder, rows)
    cells = grid(variant=variants, **{name: values[:1] for name, values in axes.items() if name != "seed"})
    distances, points = np.linspace(0, 4, 25), np.linspace(-3, 3, 16)
    write_table(folder / "profile.csv", KEY, [
        {**cell, "distance": r, "bias": rng.normal(0, 0.01), "variance": theory * rng.gamma(200, 1 / 200),
         "theory_variance": theory, "count": 400}
        for rank, cell in enumerate(cells) for r in distances
        for theory in [0.8 ** rank * (1 - np.exp(-r * r)) ** 2 / 64]])
    write_table(folder / "gram.csv", KEY, [
        {**cell, "x": x, "y": y, "exact": np.exp(-(x - y) ** 2 / 2), "approximate": np.cos(w * (x - y)).mean()}
        for cell in cells for w in [rng.normal(size=32)] for x in points for y in points])
    return folder


def page_text(out):
    return html.unescape(re.sub("<[^>]*>", "", (out / "report.html").read_text().split("</style>")[1]))


def svg_texts(path):
    return ["".join(node.itertext()).strip().replace("\u2060", "")
            for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def compile_paper(out, body, columns="twocolumn"):
    (out / "paper.tex").write_text(rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}"
                                   rf"\begin{{document}}Text. {body}\end{{document}}")
    log = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"], cwd=out,
                         capture_output=True, check=True).stdout.decode("latin-1")
    assert not re.findall(".*(?:Overfull|too large).*", log)


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


def data_blocks(path):
    return {block.splitlines()[0][2:]: [[float(word) for word in line.split()] for line in block.splitlines()[2:]]
            for block in path.read_text().split("\n\n\n")}

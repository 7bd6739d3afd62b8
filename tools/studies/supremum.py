"""Holds the supremum metric to fine grids and random starts in NumPy, and times it, for docs/metrics.md.

    OPENBLAS_NUM_THREADS=1 python3 tools/studies/supremum.py build [bound] [search]
"""

import csv
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WIDTH, STARTS = 512, 10_000
# The search's constants were chosen on other seeds.
SEEDS = [20, 21, 22, 23, 24]
GRID_SIDES = {1: 200_001, 2: 2001, 3: 301}
# Half the cube's side, and sigma. The second cube has far more local maxima.
SEARCH_CASES = [(1, 1), (3, 1)]


def measure(program: Path, dim: int, half_width: float, sigma: float) -> list[tuple[dict[str, str], np.ndarray, float]]:
    """For each seed: its row, its frequencies, and the mean CPU seconds per row."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = folder / "sweep.yaml"
        config.write_text(f"datasets: [{{name: cube, generator: uniform, d: {dim}, half_width: {half_width}}}]\n"
                          f"kernels: {{name: gaussian, sigma: {sigma}}}\nvariants: rff-paired\nD: {WIDTH}\n"
                          f"seeds: {SEEDS}\nmetrics: [uniform_error, supremum]\n")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([program, "run", config, "-j", "1", "-o", folder / "out"], check=True, capture_output=True)
        seconds = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / len(SEEDS)
        with open(folder / "out/results.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        found = []
        for number, row in enumerate(rows, 1):
            arrays = folder / f"arrays{number}"
            subprocess.run([program, "export", config, "--row", str(number), "-o", arrays], check=True,
                           capture_output=True)
            found.append((row, np.load(arrays / "frequencies.npy") * sigma, seconds))
        return found


def grid_maximum(w: np.ndarray, reach: float) -> float:
    """The largest error on a grid of differences t, one plane of it at a time."""
    dim = w.shape[1]
    side = np.linspace(-reach, reach, GRID_SIDES[dim])
    if dim == 1:
        return max(np.abs(np.cos(np.outer(t, w)).mean(axis=1) - np.exp(-t**2 / 2)).max()
                   for t in np.array_split(side, 20))
    waves, bell = [np.exp(1j * np.outer(side, column)) for column in w.T], np.exp(-side**2 / 2)
    planes = zip(waves[2], bell) if dim == 3 else [(1, 1)]
    return max(np.abs((waves[0] * wave @ waves[1].T).real / len(w) - height * np.outer(bell, bell)).max()
               for wave, height in planes)


def heights(w: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    angles, kernel = t @ w.T, np.exp(-np.sum(t**2, axis=1) / 2)
    errors = np.cos(angles).mean(axis=1) - kernel
    return np.abs(errors), np.sign(errors)[:, None] * (t * kernel[:, None] - np.sin(angles) @ w / len(w))


def best_of_starts(w: np.ndarray, reach: float) -> float:
    """Projected gradient ascent, in which every start takes all the steps. float32 is accurate enough, and faster."""
    w = w.astype(np.float32)
    t = np.random.default_rng(0).uniform(-reach, reach, (STARTS, w.shape[1])).astype(np.float32)
    (height, gradient), rate = heights(w, t), np.full(STARTS, 4, np.float32)
    for _ in range(150):
        trial = np.clip(t + rate[:, None] * gradient, -reach, reach)
        new_height, new_gradient = heights(w, trial)
        rose = new_height > height
        t[rose], height[rose], gradient[rose] = trial[rose], new_height[rose], new_gradient[rose]
        rate *= np.where(rose, 1.3, 0.5)
    return float(height.max())


def main() -> None:
    program, parts = Path(sys.argv[1]) / "rffbench", sys.argv[2:] or ["bound", "search"]
    print("| d | Cube | uniform_error | supremum_low | supremum_high | NumPy | CPU s per row |\n" + "|---" * 7 + "|")
    cases = [(dim, 3, 1) for dim in GRID_SIDES] * ("bound" in parts)
    cases += [(16, *case) for case in SEARCH_CASES] * ("search" in parts)
    holds = True
    for dim, half_width, sigma in cases:
        for row, w, seconds in measure(program, dim, half_width, sigma):
            low, high = float(row["supremum_low"]), float(row["supremum_high"] or "nan")
            peer = (grid_maximum if dim in GRID_SIDES else best_of_starts)(w, 2 * half_width / sigma)
            holds &= peer <= high <= 1.01 * low if dim in GRID_SIDES else low >= 0.97 * peer
            print(f"| {dim} | ±{half_width} | {float(row['uniform_error']):.5f} | {low:.5f} | {high:.5f} | {peer:.5f} |"
                  f" {seconds:.2f} |", flush=True)
    sys.exit(0 if holds else "a row is outside its limits")


if __name__ == "__main__":
    main()

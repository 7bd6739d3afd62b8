"""Measures how often the report's intervals hold the truth on real kernel errors, for docs/report.md.

One long run is cut into many short studies. Theory gives the true mean and ratio, and the true slope is -1.

    /usr/bin/python3 tools/studies/report_coverage.py [PROGRAM]
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

POINTS = {
    "line": {"generator": "grid", "n": 40, "d": 1, "half_width": 3},
    "cloud": {"generator": "normal", "n": 40, "d": 16, "deviation": 0.2},
}


@dataclass
class Bench:
    """The program, and the folder in which it works."""

    program: Path
    folder: Path

    def call(self, *args: object) -> None:
        done = subprocess.run([self.program, *map(str, args)], cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)

    def config(self, config: dict) -> Path:
        path = self.folder / "sweep.yaml"
        path.write_text(json.dumps(config))
        return path


def long_run(bench: Bench, points: str, seeds: int) -> pd.DataFrame:
    config = {"datasets": [POINTS[points]], "kernels": [{"name": "gaussian", "sigma": 1}], "D": [16, 32, 64],
              "variants": ["rff-offset", "rff-paired"], "seeds": seeds, "metrics": ["kernel_mse", "theory"]}
    bench.call("run", bench.config(config), "-o", points)
    return pd.read_csv(bench.folder / points / "results.csv")


def report_studies(bench: Bench, rows: pd.DataFrame, seeds: int) -> Path:
    """Reports on the rows as studies of `seeds` seeds each, and returns the folder."""
    folder = bench.folder / "studies"
    folder.mkdir(exist_ok=True)
    rows.assign(dataset=rows.seed // seeds).to_csv(folder / "results.csv", index=False)
    bench.call("report", folder, "--limit", 0)
    return folder


def coverage(bench: Bench, rows: pd.DataFrame, seeds: int) -> list[float]:
    """For the mean, the ratio and the slope, in studies of `seeds` seeds each."""
    folder = report_studies(bench, rows, seeds)
    cells = pd.read_csv(folder / "summary.csv").query("metric == 'kernel_mse' and D == 64")
    paired, offset = cells[cells.variant == "rff-paired"], cells[cells.variant == "rff-offset"]
    slopes = pd.read_csv(folder / "slopes.csv").query("variant == 'rff-paired'")
    theory = rows[rows.D == 64].groupby("variant").theory_mse.first()
    return [((low <= truth) & (truth <= high)).mean() for low, truth, high in [
        (paired.low, theory["rff-paired"], paired.high),
        (offset.ratio_low, theory["rff-offset"] / theory["rff-paired"], offset.ratio_high),
        (slopes.low, -1, slopes.high)]]


def heavy_tails(bench: Bench) -> None:
    """For positive features in studies of 10 seeds: the share left unranked, and the coverage of the others."""
    config = {"datasets": ["diabetes"], "kernels": [{"name": "gaussian", "sigma_factor": [0.5, 1, 1.25, 1.5, 2, 4]}],
              "variants": [{"name": "positive", "orthogonal": False}], "D": [256], "seeds": 2000,
              "metrics": ["kernel_mse", "uniform_error", "theory"]}
    bench.call("run", bench.config(config), "-o", "positive")
    rows = pd.read_csv(bench.folder / "positive/results.csv")
    cells = pd.read_csv(report_studies(bench, rows, 10) / "summary.csv").query("metric == 'kernel_mse'")
    for params, theory in rows.groupby("kernel_params").theory_mse.first().items():
        own = cells[cells.kernel_params == params]
        held = ((own.low <= theory) & (theory <= own.high)).sum()
        print(f"positive, {params}: {own.low.isna().mean():.1%} unranked, {held} of {own.low.count()} intervals hold")


def main() -> None:
    program = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "build/rffbench"
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(program.resolve(), Path(folder))
        for points in POINTS:
            rows = long_run(bench, points, 60000)
            skewness = rows.query("variant == 'rff-paired' and D == 64").kernel_mse.skew()
            for seeds in (5, 10, 30):
                shares = coverage(bench, rows[rows.seed < 2000 * seeds], seeds)
                print(f"{points} (skewness {skewness:.1f}), {seeds} seeds:", *(f"{share:.1%}" for share in shares))
        heavy_tails(bench)


if __name__ == "__main__":
    main()

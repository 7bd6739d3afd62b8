"""Measures how often `compare` is wrong, for docs/regression-testing.md. It takes a few minutes.

    ninja -C build rffbench && python3 tools/studies/compare_rates.py build

Each trial cuts two runs that share no seed from one long run of rff-paired. Its kernel MSE goes as 1/D, so the rows of
a smaller D under the name of a larger one are a true rise of a known size.
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TRIALS = 200
RECIPE_SEEDS = 100
# The D that a cell is called, and the D of its rows.
Cells = dict[int, int]
EQUAL: Cells = {100: 100, 200: 200}
ONE_HIGHER: Cells = {100: 80, 200: 200}
ALONE: Cells = {100: 80}
STUDIES = [
    ("digits", "datasets: [digits], eval_points: 300", 4000),
    ("a line", "datasets: [{generator: grid, n: 100, low: -3, high: 3}]", 30000),
]


class LongRun:
    def __init__(self, program: Path, folder: Path, config: str, seeds: int) -> None:
        self.program, self.folder, self.seeds = program, folder, seeds
        self.random = random.Random(0)
        widths = [80, 100, 200]
        (folder / "sweep.yaml").write_text(
            f"{{{config}, variants: [rff-paired], D: {widths}, metrics: [kernel_mse, uniform_error], seeds: {seeds}}}")
        self.call("run", folder / "sweep.yaml", "-o", folder / "sweep")
        self.header, *lines = (folder / "sweep/results.csv").read_text().splitlines()
        self.rows = {width: [line for line in lines if f",float64,{width}," in line] for width in widths}

    def call(self, *args: object) -> str:
        done = subprocess.run([self.program, *map(str, args)], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        return done.stdout

    def write(self, name: str, cells: Cells, seeds: list[int]) -> Path:
        rows = [self.rows[real][seed].replace(f",float64,{real},", f",float64,{called},")
                for called, real in cells.items() for seed in seeds]
        (self.folder / name).mkdir(exist_ok=True)
        (self.folder / name / "results.csv").write_text("\n".join([self.header, *rows, ""]))
        return self.folder / name

    def trial(self, cells: Cells, count: int, follows_advice: bool = False) -> tuple[str, int]:
        """What `compare` said last, and at how many seeds. A longer run keeps the seeds of the shorter."""
        seeds = self.random.sample(range(self.seeds), self.seeds if follows_advice else 2 * count)
        while True:
            said = self.call("compare", self.write("old", {width: width for width in cells}, seeds[:2 * count:2]),
                             self.write("new", cells, seeds[1:2 * count:2]))
            advice = re.search(r"about (\d+) seeds", said)
            if not follows_advice or not advice or "WORSE" in said or 2 * int(advice[1]) > self.seeds:
                return said, count
            count = int(advice[1])

    def report(self, label: str, cells: Cells, count: int, follows_advice: bool = False) -> None:
        trials = [self.trial(cells, count, follows_advice) for _ in range(TRIALS)]
        passed, worse = (sum(word in said for said, _ in trials) for word in ("PASS", "WORSE"))
        counts = sorted(used for _, used in trials)
        print(f"{label}, {count} seeds{' and then as advised' if follows_advice else ''}: {passed} of {TRIALS} pass, "
              f"{worse} are worse; median seeds {counts[TRIALS // 2]}", flush=True)


def main() -> None:
    for label, config, seeds in STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            run = LongRun(Path(sys.argv[1]).resolve() / "rffbench", Path(folder), config, seeds)
            for change, cells in [("no rise", EQUAL), ("25% in its only cell", ALONE),
                                  ("25% in one cell of two", ONE_HIGHER)]:
                for count in (10, 30, 100):
                    run.report(f"{label}, {change}", cells, count)
                if cells in (EQUAL, ALONE):
                    run.report(f"{label}, {change}", cells, RECIPE_SEEDS, follows_advice=True)


if __name__ == "__main__":
    main()

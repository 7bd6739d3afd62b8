"""Measures how often `verify` and `compare` are wrong, for docs/regression-testing.md. It takes some minutes.

    ninja -C build rffbench test-plugins && python3 tools/studies/error_rates.py build [verify|compare]
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TRIALS = 200
RIGHT_VARIANTS = ["rff-paired", "orf --kernel matern", "positive --kernel softmax", "qmc --kernel gaussian",
                  "fastfood --kernel gaussian", "leverage --kernel gaussian"]
KERNEL_ERRORS = "metrics: [kernel_mse, uniform_error]"
# A label, part of a config, and the numbers of old and new seeds to try.
DIGITS = "datasets: [{name: digits, scaling: standard}]"
STUDIES = [
    ("digits", f"{DIGITS}, {KERNEL_ERRORS}", [(100, 100), (20, 20)]),
    ("digits with ridge", DIGITS + ", ridge: {lambda: 1e-4}", [(20, 20)]),
    ("a line", f"datasets: [{{generator: grid, n: 100, low: -3, high: 3}}], {KERNEL_ERRORS}", [(100, 100), (30, 170)]),
]


def call(build: Path, *args: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(build / "rffbench"), *map(str, args)], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done


def measure_verify(build: Path) -> None:
    def report(label: str, *args: object) -> None:
        failed = [seed for seed in range(1, TRIALS + 1) if call(build, "verify", *args, "--seed", seed).returncode]
        print(f"verify {label}: {len(failed)} of {TRIALS} master seeds fail", failed[:3], flush=True)

    sampler = ["--sampler", "mine=" + shlex.quote(str(build / "tests/plugins/normal_sampler"))]
    report("a plugin with sigma 3% high", "wrong", "fault=sigma-high", "--kernel", "gaussian", "--plugin",
           build / "tests/plugins/wrong.so")
    report("a sampler with sigma 3% high", "mine", f"factor={1 / 1.03}", *sampler)
    report("a right sampler", "mine", *sampler)
    for words in RIGHT_VARIANTS:
        report(words, *words.split())


def measure_compare(build: Path, folder: Path, label: str, config: str, counts: list[tuple[int, int]]) -> None:
    total = TRIALS * max(old + new for old, new in counts)
    (folder / "sweep.yaml").write_text(f"{{{config}, variants: [rff-paired], D: [100, 120], seeds: {total}}}")
    call(build, "run", folder / "sweep.yaml", "-o", folder / "sweep", "-j", 1)
    header, *lines = (folder / "sweep/results.csv").read_text().splitlines()
    narrow, wide = lines[:total], lines[total:]
    # The MSE goes as 1/D, so the rows of D = 100 under the name of D = 120 are a true rise of 20%.
    worse = [line.replace(",float64,100,", ",float64,120,") for line in narrow]
    for old_seeds, new_seeds in counts:
        for change, other, tolerance in [("equal", wide, 0.05), ("equal", wide, 0), ("20% worse", worse, 0.05)]:
            failed = flagged = 0
            for trial in range(TRIALS):
                middle = trial * (old_seeds + new_seeds) + old_seeds
                old, new = slice(middle - old_seeds, middle), slice(middle, middle + new_seeds)
                for name, rows in [("old", narrow[old] + wide[old]), ("new", narrow[new] + other[new])]:
                    (folder / name).mkdir(exist_ok=True)
                    (folder / name / "results.csv").write_text("\n".join([header, *rows, ""]))
                done = call(build, "compare", folder / "old", folder / "new", "--tolerance", tolerance)
                failed += done.returncode
                flagged += "WORSE" in done.stdout
            print(f"compare {label}, {old_seeds} and {new_seeds} seeds, {change}, tolerance {tolerance}: "
                  f"{failed} of {TRIALS} fail, {flagged} as worse", flush=True)


def main() -> None:
    build, parts = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["verify", "compare"]
    if "verify" in parts:
        measure_verify(build)
    if "compare" in parts:
        for study in STUDIES:
            with tempfile.TemporaryDirectory() as folder:
                measure_compare(build, Path(folder), *study)


if __name__ == "__main__":
    main()

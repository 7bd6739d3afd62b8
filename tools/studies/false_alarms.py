"""Counts how often `verify` fails right variants, for docs/regression-testing.md. It takes about six CPU-minutes.

    ninja -C build rffbench test-plugins && python3 tools/studies/false_alarms.py build [sampler|built-ins]
"""

import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SEEDS = range(1, 201)
# Master seed s goes to entry s modulo their number. They favour the estimators whose errors are skewed or correlated.
BUILT_INS = [
    "rff-paired --kernel gaussian", "rff-paired --kernel laplacian", "rff-offset --kernel cauchy",
    "rff-offset --kernel softmax", "orf --kernel matern", "sorf --kernel gaussian", "sorf --kernel matern",
    "fastfood --kernel gaussian", "fastfood --kernel matern", "circulant --kernel gaussian",
    "circulant --kernel softmax", "qmc --kernel gaussian", "positive --kernel softmax", "leverage --kernel gaussian",
    "nystrom --kernel laplacian", "iid --kernel arccos", "tensorsketch --kernel polynomial",
    "maclaurin --kernel polynomial", "binning --kernel laplacian", "orf --kernel gaussian",
]


def fails(build: Path, case: str, seed: int) -> bool:
    done = subprocess.run([str(build / "rffbench"), "verify", *shlex.split(case), "--seed", str(seed)],
                          capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    for line in done.stdout.splitlines():
        if line.startswith("FAIL"):
            print(f"{case} --seed {seed}: {line}", flush=True)
    return done.returncode == 1


def count_failures(build: Path, cases: list[str]) -> None:
    with ThreadPoolExecutor(4) as pool:
        verdicts = {seed: pool.submit(fails, build, cases[seed % len(cases)], seed) for seed in SEEDS}
    for index, case in enumerate(cases):
        own = [verdict.result() for seed, verdict in verdicts.items() if seed % len(cases) == index]
        print(f"{sum(own)} of {len(own)} fail: {case}", flush=True)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    sampler = "mine=" + shlex.quote(str(build / "tests/plugins/normal_sampler"))
    # A sampler's few fits lean hardest on Student's t, and that is at the small sizes.
    parts = {"sampler": [shlex.join(["mine", "--sampler", sampler, "--max-dim", "13"])], "built-ins": BUILT_INS}
    for part in sys.argv[2:] or parts:
        count_failures(build, parts[part])


if __name__ == "__main__":
    main()

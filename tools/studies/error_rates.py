"""Measures how often `verify` is wrong, for docs/regression-testing.md. It takes some minutes.

    ninja -C build rffbench test-plugins && python3 tools/studies/error_rates.py build
"""

import shlex
import subprocess
import sys
from pathlib import Path

TRIALS = 200
RIGHT_VARIANTS = ["rff-paired", "orf --kernel matern", "positive --kernel softmax", "qmc --kernel gaussian",
                  "fastfood --kernel gaussian", "leverage --kernel gaussian"]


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


if __name__ == "__main__":
    measure_verify(Path(sys.argv[1]).resolve())

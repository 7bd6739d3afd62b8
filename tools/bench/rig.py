"""What the benchmarks share: timing the program, the machine's rates, and Markdown tables."""

import csv
import itertools
import json
import os
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Iterable, Optional

import yaml

HERE = Path(__file__).resolve().parent
TINY = {"datasets": [{"name": "two", "generator": "grid", "n": 2, "d": 1}],
        "kernels": [{"name": "gaussian", "sigma": 1}], "variants": ["rff-paired"], "D": 2, "seeds": 1}


@dataclass
class Timing:
    seconds: float
    user_seconds: float
    peak_bytes: int
    folder: Path

    def rows(self) -> list[dict]:
        with open(self.folder / "results.csv", newline="") as file:
            return list(csv.DictReader(file))


class Rig:
    def __init__(self, build: Path, scratch: Path, peer_python: Optional[str], rounds: int,
                 openblas_python: Optional[str] = None):
        self.build, self.scratch, self.rounds = build, scratch, rounds
        self.peer_python, self.openblas_python = peer_python, openblas_python
        self.names = (str(number) for number in itertools.count())

    def write_config(self, config: dict) -> Path:
        path = self.scratch / f"{next(self.names)}.yaml"
        path.write_text(yaml.safe_dump(config))
        return path

    def call(self, *arguments: Any, env: Optional[dict] = None) -> Timing:
        """Times one whole process. A command that writes a folder takes `-o` last."""
        words = [str(word) for word in (self.build / "rffbench", *arguments)]
        # A child of this process would start with this process's peak memory as its own.
        meter = ["/usr/bin/time", "--format=%U %M", f"--output={self.scratch / 'usage'}"]
        with open(self.scratch / "log", "w") as log:
            start = time.perf_counter()
            status = subprocess.call(meter + words, stdout=log, stderr=log, env={**os.environ, **(env or {})})
            seconds = time.perf_counter() - start
            if status != 0:
                raise SystemExit(f"{' '.join(words)} failed:\n{self.log}")
        user, peak = (self.scratch / "usage").read_text().split()
        return Timing(seconds, float(user), int(peak) * 1024, Path(words[-1]))

    @property
    def log(self) -> str:
        """What the last call printed."""
        return (self.scratch / "log").read_text()

    def run(self, config: dict, *options: Any, env: Optional[dict] = None, repeats: int = 1) -> Timing:
        """The fastest of some runs, each into an empty folder."""
        path = self.write_config(config)
        return min((self.call("run", path, *options, "-o", self.scratch / next(self.names), env=env)
                    for _ in range(repeats)), key=lambda timing: timing.seconds)

    @cached_property
    def start_up(self) -> Timing:
        return self.run(TINY, repeats=5)

    @cached_property
    def provenance(self) -> dict:
        return json.loads((self.start_up.folder / "run.json").read_text())

    def tool(self, target: str, *arguments: Any, env: Optional[dict] = None) -> str:
        """Runs a helper program on the BLAS kernels that rffbench chose."""
        kernels = {"OPENBLAS_CORETYPE": self.provenance["blas_kernel"], "OPENBLAS_NUM_THREADS": "1"}
        return subprocess.check_output([self.build / target, *map(str, arguments)], text=True,
                                       env={**os.environ, **kernels, **(env or {})})

    @cached_property
    def rates(self) -> dict:
        return json.loads(self.tool("tools/bench/bench_rates"))

    def floor(self, flops: float = 0, functions: float = 0, moved: float = 0) -> float:
        """Seconds on one core for float64 flops, sines or exponentials, and bytes."""
        return flops / self.rates["float64"] + functions / self.rates["exp"] + moved / self.rates["copy"]

    def peer(self, script: str, *arguments: Any, python: Optional[str] = None) -> Any:
        python = python or self.peer_python
        assert python
        return json.loads(subprocess.check_output([python, "-B", HERE / script, *map(str, arguments)]))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    columns = list(header)
    print(f"\n### {title}\n\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(number(v) if isinstance(v, float) else str(v) for v in row) + " |", flush=True)

"""Times rffbench beside its peers and the machine's own limits, and prints Markdown."""

import argparse
import tempfile
from pathlib import Path

import floors
import forecasts
import race
import scaling
import transforms
from rig import Rig, number

NEED_PEERS = {"sweeps": race.sweeps, "transforms": transforms.against_torch, "python": transforms.against_sklearn,
              "commands": floors.commands}
SECTIONS = {
    **NEED_PEERS,
    "crossover": transforms.crossover,
    "threads": scaling.threads,
    "scale": scaling.rows_and_cells,
    "instruction-sets": scaling.instruction_sets,
    "variants": floors.variants,
    "metrics": floors.metrics,
    "readers": floors.readers,
    "dry-run": forecasts.dry_run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--peer-python", help="an interpreter with NumPy, SciPy, pandas, scikit-learn and PyTorch")
    parser.add_argument("--openblas-python", help="another, whose NumPy is on a current OpenBLAS; it needs no PyTorch")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")

    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(args.build.resolve(), Path(scratch), args.peer_python, args.rounds, args.openblas_python)
        run, rates = rig.provenance, rig.rates
        giga = {name: number(rate / 1e9) for name, rate in rates.items()}
        print(f"{run['cpu']}, {run['threads']} threads, OpenBLAS's {run['blas_kernel']} kernels, "
              f"{run['instruction_set']} loops.\nOne core: syrk at {giga['float64']} GFLOP/s ({giga['float32']} in "
              f"float32), copies at {giga['copy']} GB/s, an exponential in {number(1e9 / rates['exp'])} ns.")
        for name in args.sections or SECTIONS:
            if name in NEED_PEERS and not args.peer_python:
                print(f"\nSkipped {name}: install micromamba, or pass --peer-python.")
            else:
                SECTIONS[name](rig)


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Runs the studies of configs/papers/ and judges the claims beside them. Exits with 1 if a test is missed."""

import argparse
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import yaml
from claims import Outcome, judge
from estimates import Run, Spec
from record import ROOT, record_outcomes, record_report


class Skipped(Exception):
    pass


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="STUDY", help="the studies to run (default: all)")
    parser.add_argument("--program", type=Path, default=ROOT / "build/rffbench")
    parser.add_argument("--studies", type=Path, default=ROOT / "configs/papers", help="the folder of studies")
    parser.add_argument("-o", "--output", type=Path, help="where runs go (default: results/papers or papers-quick)")
    parser.add_argument("-j", "--jobs", help="threads for the program")
    parser.add_argument("--again", action="store_true", help="discard these studies' earlier runs, as for timings")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--quick", action="store_true", help="fewer seeds, and none of the slowest studies")
    form.add_argument("--record", action="store_true", help="update docs/reproductions.md and results/reference/")
    arguments = parser.parse_args()
    arguments.program = arguments.program.resolve()
    arguments.output = arguments.output or ROOT / "results" / ("papers-quick" if arguments.quick else "papers")
    known = sorted(path.stem for path in arguments.studies.glob("*.expected"))
    for name in set(arguments.names).difference(known):
        parser.error(f'there is no study "{name}"; choose from {", ".join(known)}')
    return arguments


def read_studies(folder: Path) -> dict[str, Spec]:
    """Those of one source stand together."""
    studies = {path.stem: yaml.safe_load(path.read_text(encoding="utf-8")) for path in folder.glob("*.expected")}
    return dict(sorted(studies.items(), key=lambda item: (item[1]["source"], item[0])))


def quick_config(original: Path, changes: Spec, output: Path) -> Path:
    config = {**yaml.safe_load(original.read_text(encoding="utf-8")), **changes}
    for dataset in config["datasets"]:
        if isinstance(dataset, dict) and "path" in dataset:
            dataset["path"] = str((original.parent / dataset["path"]).resolve())
    output.mkdir(parents=True, exist_ok=True)
    path = output / original.name
    path.write_text(yaml.safe_dump(config), encoding="utf-8")
    return path


def run_study(name: str, study: Spec, arguments: argparse.Namespace) -> Run:
    config, folder = arguments.studies / f"{name}.yaml", arguments.output / name
    if arguments.quick:
        if study.get("quick") == "skip":
            raise Skipped("not in the quick form")
        config = quick_config(config, study.get("quick", {}), arguments.output)
    if arguments.again and folder.exists():
        shutil.rmtree(folder)
    jobs = ["-j", arguments.jobs] if arguments.jobs else []
    done = subprocess.run([arguments.program, "run", config, "-o", folder, *jobs], capture_output=True, text=True)
    cure = re.search(r"rffbench fetch [\w-]+", done.stderr)
    if done.returncode == 2 and cure:
        raise Skipped(f"a data set is missing; run `{cure[0]}`")
    if done.returncode != 0:
        raise ValueError(f"rffbench exited with {done.returncode}\n{done.stderr}")
    return Run(folder)


def print_outcomes(outcomes: list[Outcome]) -> None:
    for o in outcomes:
        print(f"  {o.claim:<66} {o.reference:>14} {o.mark:<9}  {o.ours:<40} {o.verdict}", flush=True)


def main() -> int:
    arguments = parse_arguments()
    studies = read_studies(arguments.studies)
    # The family is every test, whichever studies are named, so that a verdict does not depend on that choice.
    test_count = sum(not claim.get("comparison") for study in studies.values() for claim in study["claims"])
    outcomes: list[Outcome] = []
    skipped, broken = [], []
    print_outcomes([Outcome("", "Claim", "Mark", "Reference", "Ours [interval]", "Verdict")])
    for name in arguments.names or studies:
        study, start = studies[name], time.monotonic()
        try:
            run = run_study(name, study, arguments)
            judged = [judge(name, claim, run, test_count, arguments.quick) for claim in study["claims"]
                      if not (arguments.quick and claim.get("quick") == "skip")]
        except Skipped as reason:
            skipped.append(f"Skipped {name}: {reason}")
            continue
        except (ValueError, KeyError) as error:
            broken.append(f"Failed {name}: {'missing or unknown key ' * isinstance(error, KeyError)}{error}")
            continue
        print(f"{name}: {study['source']} ({time.monotonic() - start:.0f} s)")
        print_outcomes(judged)
        outcomes += judged
        if arguments.record and "figure" in study:
            record_report(arguments.program, run.folder, study["figure"])
    if arguments.record:
        record_outcomes(outcomes, studies)

    counts = Counter(outcome.verdict.split()[0] for outcome in outcomes)
    print("", *skipped, *broken, sep="\n")
    print(f"Tests: {counts['pass']} passed, {counts['MISS']} missed, {counts['undecided']} undecided. "
          f"Comparisons: {counts['agrees']} agree, {counts['differs']} differ, {counts['unclear']} unclear.")
    return 1 if counts["MISS"] or broken else 0


if __name__ == "__main__":
    sys.exit(main())

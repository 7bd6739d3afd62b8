"""Keeps the outcomes in results/reference/, and writes the table and figures of docs/reproductions.md."""

import csv
import shutil
import subprocess
from dataclasses import astuple, fields
from pathlib import Path

from claims import Outcome, reference_of
from estimates import Spec

ROOT = Path(__file__).resolve().parents[2]
SUMMARY = ROOT / "results/reference/reproductions.csv"
PAGE = ROOT / "docs/reproductions.md"
FIGURES = ROOT / "docs/figures/papers"
BEGIN, END = "<!-- table: written by ./task reproduce --record -->\n", "<!-- end of table -->\n"


def read_summary() -> list[Outcome]:
    if not SUMMARY.exists():
        return []
    with open(SUMMARY, newline="", encoding="utf-8") as file:
        return [Outcome(**row) for row in csv.DictReader(file)]


def markdown(outcomes: list[Outcome], studies: dict[str, Spec]) -> str:
    lines = ["| Claim | Reference | Mark | Ours | Verdict |", "|---|---|---|---|---|"]
    for name, study in studies.items():
        lines.append(f"| **[{name}](../configs/papers/{name}.yaml)**: {study['source']} | | | | |")
        lines += [f"| {o.claim} | {o.reference} | {o.mark} | {o.ours} | {o.verdict} |"
                  for o in outcomes if o.study == name]
    return "\n".join(lines) + "\n"


def record_outcomes(fresh: list[Outcome], studies: dict[str, Spec]) -> None:
    """Every claim gets a row. Those that were not judged this time keep theirs."""
    known = {(outcome.study, outcome.claim): outcome for outcome in read_summary() + fresh}
    outcomes = [known.get((name, claim["claim"]))
                or Outcome(name, claim["claim"], claim["mark"], reference_of(claim).text, "", "not recorded")
                for name, study in studies.items() for claim in study["claims"]]
    SUMMARY.parent.mkdir(parents=True, exist_ok=True)
    with open(SUMMARY, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(Outcome))
        writer.writerows(map(astuple, outcomes))
    before, rest = PAGE.read_text(encoding="utf-8").split(BEGIN)
    PAGE.write_text(before + BEGIN + markdown(outcomes, studies) + END + rest.split(END)[1], encoding="utf-8")


def record_report(program: Path, folder: Path, pattern: str) -> None:
    """Keeps the one figure that matches, and the numbers behind it."""
    subprocess.run([program, "report", folder], check=True, stdout=subprocess.DEVNULL)
    (figure,) = (folder / "figures").glob(pattern)
    FIGURES.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(figure, FIGURES / f"{folder.name}.svg")
    profile = folder / "profile.csv"
    SUMMARY.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(profile if profile.exists() else folder / "summary.csv", SUMMARY.parent / f"{folder.name}.csv")

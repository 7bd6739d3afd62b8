"""Measures, and writes the tables of docs/leaderboard.md and docs/adaptive.md in place."""

import argparse
import contextlib
import io
import re
import tempfile
from pathlib import Path
from typing import Callable

import adaptive
import leaderboard
from rig import HERE, Rig

PAGES = [HERE.parents[1] / "docs" / name for name in ("leaderboard.md", "adaptive.md")]
SECTIONS: dict[str, list[Callable[[Rig], None]]] = {
    "leaderboard": [leaderboard.errors],
    "adaptive": [adaptive.errors, adaptive.landmarks, adaptive.parts],
    "times": [adaptive.fit_time, adaptive.pivot_time],
}


def write_tables(printed: str) -> None:
    """Puts what follows each `### TITLE` between the page's `<!-- TITLE -->` and `<!-- end -->`."""
    for part in printed.split("\n### ")[1:]:
        title, body = part.split("\n", 1)
        slot = re.compile(f"(?<=<!-- {re.escape(title)} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        (page,) = (page for page in PAGES if slot.search(page.read_text(encoding="utf-8")))
        before, after = slot.split(page.read_text(encoding="utf-8"), maxsplit=1)
        page.write_text(f"{before}{body.strip()}\n{after}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=list(SECTIONS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--peer-python", help="an interpreter with scikit-learn, which `times` needs")
    args = parser.parse_args()
    if "times" in args.sections and not args.peer_python:
        parser.error("times needs --peer-python")
    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(args.build.resolve(), Path(scratch), args.peer_python, 1)
        for measure in (measure for name in args.sections for measure in SECTIONS[name]):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                measure(rig)
            print(printed.getvalue(), end="", flush=True)
            write_tables(printed.getvalue())


if __name__ == "__main__":
    main()

"""The program's commands as functions."""

import os
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping, NamedTuple, Sequence
from xml.etree import ElementTree

from ._program import Error, call, options

if TYPE_CHECKING:
    import pandas

# The subfolder of a run that keeps the arrays and classes that it was given.
INPUTS = "inputs"


def run(config: Mapping[str, Any] | str | os.PathLike, out: str | os.PathLike | None = None,
        variants: Mapping[str, type | str] | None = None, *, n_jobs: int | None = None, memory: str | None = None,
        timeout: float | None = None, plugins: Sequence[str | os.PathLike] = (),
        samplers: Mapping[str, str] | None = None, reuse_other_builds: bool = False,
        quiet: bool = False) -> "pandas.DataFrame":
    """Runs or resumes a sweep, and returns its results.csv.

    `config` is a YAML file's path, or a dict with the same keys, whose data sets may give `X`, `y`, `X_test` and
    `y_test`. Without `out`, a file's results go to results/NAME, and a dict's are not kept. `variants` maps names that
    the config uses to classes. The other arguments are the options of `rffbench run`.
    """
    import pandas

    from ._inputs import python_option, write_config

    with tempfile.TemporaryDirectory(prefix="rffbench-") as scratch:
        if isinstance(config, Mapping):
            folder = Path(scratch, "sweep") if out is None else Path(out).expanduser().resolve()
            path = os.path.join(scratch, folder.name + ".yaml")
            aliases = write_config(config, Path(path), folder / INPUTS)
        else:
            path, aliases = os.path.abspath(os.path.expanduser(config)), {}
            folder = Path("results", Path(path).stem) if out is None else Path(out).expanduser()
        classes = [python_option(name, variant, folder / INPUTS) for name, variant in (variants or {}).items()]
        words = options(output=folder, python=classes, jobs=None if n_jobs == -1 else n_jobs, memory=memory,
                        timeout=timeout, plugin=plugins, reuse_other_builds=reuse_other_builds,
                        sampler=[f"{name}={command}" for name, command in (samplers or {}).items()])
        call("run", path, *words, quiet=quiet, aliases=aliases)
        rows = pandas.read_csv(folder / "results.csv", float_precision="round_trip", low_memory=False,
                               dtype={"dataset": str, "variant": str}, keep_default_na=False, na_values=[""])
    reasons = rows.reason[rows.status == "failed"]
    if len(reasons):
        warnings.warn(f"{len(reasons)} of {len(rows)} rows failed. The first reason is: {reasons.iloc[0]}",
                      RuntimeWarning, stacklevel=2)
    return rows


def report(folder: str | os.PathLike, *, baseline: str | None = None, select: str | Sequence[str] | None = None,
           **others: Any) -> Path:
    """Writes a run's statistics, figures and tables, and returns the path of the page that shows them.

    The keywords are the options of `rffbench report`.
    """
    path = Path(folder).expanduser().absolute()
    select = select if select is None or isinstance(select, str) else ",".join(select)
    outcome = call("report", str(path), *options(baseline=baseline, select=select, **others), quiet=False)
    if outcome.failed:
        raise Error(outcome.messages)
    return path / "report.html"


class Finding(NamedTuple):
    kernel: str
    check: str
    outcome: str  # "ok", "skipped" or "failed"
    text: str


@dataclass(frozen=True)
class Verification:
    """What `verify` found. It is true if the variant passed, and prints as the command's output."""

    passed: bool
    findings: tuple[Finding, ...] = field(repr=False)
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


def verify(variant: type | str, params: Mapping[str, Any] | None = None, *, kernel: str | Sequence[str] | None = None,
           biased: bool = False, seed: int | None = None, **others: Any) -> Verification:
    """Checks a class, or a variant by its name, against the contract and against theory.

    `params` are the variant's parameters. The keywords are the options of `rffbench verify`.
    """
    from ._inputs import assignments, python_option

    with tempfile.TemporaryDirectory(prefix="rffbench-") as scratch:
        junit = Path(scratch, "findings.xml")
        name, classes = variant, []
        if not isinstance(variant, str) or ":" in variant:
            name, classes = "python", [python_option("python", variant, Path(scratch))]
        words = options(python=classes, junit=junit, kernel=kernel, biased=biased, seed=seed, **others)
        outcome = call("verify", str(name), *assignments(params or {}), *words)
        findings = tuple(read_finding(case) for case in ElementTree.parse(junit).iter("testcase"))
    return Verification(not outcome.failed, findings, outcome.output)


def read_finding(case: ElementTree.Element) -> Finding:
    detail = case[0]
    return Finding(case.attrib["classname"].partition(".")[2], case.attrib["name"],
                   {"failure": "failed", "skipped": "skipped"}.get(detail.tag, "ok"),
                   detail.get("message") or detail.text or "")

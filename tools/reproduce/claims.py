"""Judges one claim of an .expected file, whose keys docs/reproductions.md lists."""

import math
from dataclasses import dataclass
from decimal import Decimal

from estimates import Run, Spec

# A correct program misses any test of a run with this chance. Comparisons get ordinary 95% intervals, which are
# narrower and so show more gaps.
FAMILY_ALPHA = 0.01
COMPARISON_ALPHA = 0.05
# A wide interval meets almost any value, so a comparison agrees only if it is also this near.
NEAR = 0.05
HOLDS, UNDECIDED, MISSED = range(3)
KEYS = {"claim", "mark", "comparison", "quick", "of", "over", "each", "exactly", "rounded", "error", "within", "below",
        "above", "between"}
ESTIMATE_KEYS = {"column", "formula", "where", "only", "statistic", "past", "times", "power", "tuned"}


@dataclass
class Outcome:
    study: str
    claim: str
    mark: str
    reference: str
    ours: str
    verdict: str


@dataclass
class Reference:
    text: str
    low: float
    high: float
    value: float | None = None  # None for a limit, which our whole interval must respect
    binds_estimate: bool = False  # our estimate itself must lie between `low` and `high`

    def grade(self, estimate: float, low: float, high: float) -> int:
        if not math.isfinite(high - low) or high < self.low or low > self.high:
            return MISSED
        if self.binds_estimate:
            return HOLDS if self.low <= estimate <= self.high else UNDECIDED
        if self.value is not None:
            return HOLDS
        return HOLDS if self.low < low and high < self.high else UNDECIDED

    def distance(self, value: float) -> float:
        return max(self.low - value, value - self.high)


def reference_of(claim: Spec) -> Reference:
    if "below" in claim:
        return Reference(f"below {claim['below']}", -math.inf, claim["below"])
    if "above" in claim:
        return Reference(f"above {claim['above']}", claim["above"], math.inf)
    if "between" in claim:
        low, high = claim["between"]
        return Reference(f"{low} to {high}", low, high)
    text = str(claim["exactly"]) if "exactly" in claim else claim["rounded"]
    value = float(text)
    if "within" in claim:
        reach = claim["within"]
        return Reference(f"{text} within {reach}", value - reach, value + reach, value, binds_estimate=True)
    allowance = 1e-9 if "exactly" in claim else 10.0 ** int(Decimal(text).as_tuple().exponent) / 2
    if "error" in claim:
        error = str(claim["error"])
        allowance += abs(value) * float(error[:-1]) / 100 if error.endswith("%") else float(error)
        text += f" ± {error}"
    return Reference(text, value - allowance, value + allowance, value)


def groups_of(claim: Spec, run: Run) -> list[Spec]:
    if "each" not in claim:
        return [{}]
    keys = dict.fromkeys(tuple(cell.fields[key] for key in claim["each"]) for cell in run.cells(claim["of"]))
    return [dict(zip(claim["each"], key)) for key in keys]


def measure(claim: Spec, group: Spec, run: Run, alpha: float) -> tuple[float, float, float]:
    """`over` is `of` with some keys replaced; its `where` adds to that of `of`, and its `only` replaces it."""
    top = {**claim["of"], "where": {**claim["of"].get("where", {}), **group}}
    estimate = run.estimate(top)
    if "over" in claim:
        over = claim["over"]
        estimate /= run.estimate({**top, **over, "where": over.get("only", {**top["where"], **over.get("where", {})})})
    return (estimate.value, *estimate.interval(alpha))


def describe(value: float, low: float, high: float) -> str:
    """To two digits of the interval's width, or to six digits where there is none, and more beside a whole number."""
    if not 1e-7 * abs(value) < high - low < math.inf:
        return f"{value:.{9 if float(f'{value:.6g}').is_integer() else 6}g}"
    places = max(0, 1 - math.floor(math.log10(high - low)))
    return f"{value:.{places}f} [{low:.{places}f}, {high:.{places}f}]"


def verdict_of(claim: Spec, grade: int, value: float, reference: Reference, quick: bool) -> str:
    if not claim.get("comparison"):
        # The quick form has too few seeds to settle every limit, but it can still contradict one.
        return ("pass", "undecided" if quick else "MISS", "MISS")[grade]
    words = ("agrees", "unclear", "differs")
    if not reference.value:
        return words[grade]
    gap = value / reference.value - 1
    return f"{words[max(grade, UNDECIDED) if abs(gap) > NEAR else grade]} ({gap:+.1%})"


def judge(study: str, claim: Spec, run: Run, test_count: int, quick: bool) -> Outcome:
    """A claim about several cells shares its part of the family's error among them, and shows the worst."""
    if not KEYS.issuperset(claim) or claim["mark"] not in ("published", "derived", "recalled"):
        raise ValueError(f"unknown key or mark in {claim}")
    if unknown := {*claim["of"], *claim.get("over", {})} - ESTIMATE_KEYS:
        raise ValueError(f"unknown key {', '.join(sorted(unknown))} in {claim}")
    reference, groups = reference_of(claim), groups_of(claim, run)
    alpha = (COMPARISON_ALPHA if claim.get("comparison") else FAMILY_ALPHA / test_count) / len(groups)
    measured = [measure(claim, group, run, alpha) for group in groups]
    value, low, high = max(measured, key=lambda m: (reference.grade(*m), reference.distance(m[0])))
    grade = reference.grade(value, low, high)
    ours = describe(value, low, high) + (f", worst of {len(groups)}" if len(groups) > 1 else "")
    return Outcome(study, claim["claim"], claim["mark"], reference.text, ours,
                   verdict_of(claim, grade, value, reference, quick))

"""The theory columns against the formulas written out plainly, and against measurement."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import integrate, special, stats

KERNELS = {
    "gaussian": lambda t: np.exp(-(t**2).sum(-1) / 2),
    "laplacian": lambda t: np.exp(-np.abs(t).sum(-1)),
    "cauchy": lambda t: np.prod(1 / (1 + t**2), -1),
    "matern": lambda t: (1 + np.sqrt(3 * (t**2).sum(-1))) * np.exp(-np.sqrt(3 * (t**2).sum(-1))),
}
SCALES = np.array([1.0, 2.0, 0.5])


def run_on_points(bench, kernels, variants, widths):
    """Returns the rows, and both ends of every pair in units of sigma. There are enough for several tiles."""
    points = np.random.default_rng(0).normal(0.3, 0.6, (270, 3))
    np.savetxt(bench.folder / "points.csv", points, delimiter=",")
    rows = bench.run({
        "datasets": [{"path": "points.csv", "target": "none", "scaling": "none", "test_fraction": 0}],
        "kernels": [{"name": name, "sigma": 1.5, "column_sigmas": SCALES.tolist()} for name in kernels],
        "variants": variants, "D": widths, "seeds": 1, "metrics": "theory"})
    points = points / SCALES / 1.5
    return rows, points[:, None], points[None]


def test_independent_features_on_every_shift_invariant_kernel(bench):
    rows, x, y = run_on_points(bench, KERNELS, ["rff-paired", "rff-offset"], [1, 7, 8])
    assert len(rows) == 24
    for row in rows:
        k, doubled, width = KERNELS[row["kernel"]](x - y), KERNELS[row["kernel"]](2 * (x - y)), int(row["D"])
        paired, offset = np.mean(1 + doubled - 2 * k**2), np.mean(1 + doubled / 2 - k**2)
        lone = width if row["variant"] == "rff-offset" else width % 2
        assert float(row["theory_mse"]) == pytest.approx(((width - lone) * paired + lone * offset) / width**2, rel=1e-9)


def test_rectified_features_on_the_arc_cosine_kernel(bench):
    (row,), x, y = run_on_points(bench, ["arccos"], ["iid"], 10)
    lengths = np.linalg.norm(x, axis=-1) * np.linalg.norm(y, axis=-1)
    t = np.arccos(np.clip((x * y).sum(-1) / lengths, -1, 1))
    first = lengths * (np.sin(t) + (np.pi - t) * np.cos(t)) / np.pi
    second = lengths**2 * (3 * np.sin(t) * np.cos(t) + (np.pi - t) * (1 + 2 * np.cos(t) ** 2)) / np.pi
    assert float(row["theory_mse"]) == pytest.approx(np.mean(2 * second - first**2) / 10, rel=1e-9)


def test_orthogonal_blocks(bench):
    rows, x, y = run_on_points(bench, ["gaussian"], ["orf"], [2, 6, 16])
    squares = ((x - y) ** 2).sum(-1)
    variance = np.mean((1 - np.exp(-squares)) ** 2 / 2)
    covariance = np.mean(special.hyp1f1(3, 1.5, -squares / 2) - np.exp(-squares))
    for row, blocks in zip(rows, [[1], [3], [3, 3, 2]], strict=True):
        expected = sum(size * variance + size * (size - 1) * covariance for size in blocks) / sum(blocks) ** 2
        assert float(row["theory_mse"]) == pytest.approx(expected, rel=1e-8)


def test_softmax_estimators_follow_the_performer_lemma(bench):
    rows, x, y = run_on_points(bench, ["softmax"], ["rff-paired", {"name": "positive", "orthogonal": False}], 10)
    exact, plus, minus = np.exp((x * y).sum(-1)), ((x + y) ** 2).sum(-1), ((x - y) ** 2).sum(-1)
    expected = [np.mean(np.exp(plus) / exact**2 * (1 - np.exp(-minus)) ** 2) / 10,
                np.mean(np.exp(plus) * exact**2 * (1 - np.exp(-plus))) / 10]
    assert [float(row["theory_mse"]) for row in rows] == pytest.approx(expected, rel=1e-9)


def test_uniform_bound_integrates_the_tight_tail(bench):
    rows, x, y = run_on_points(bench, ["gaussian"], ["rff-paired", "rff-offset"], 300)
    d, largest = 3, ((x - y) ** 2).sum(-1).max()
    reach, v = np.sqrt(d * largest), (1 - np.exp(-largest)) ** 2 / 2

    def paired(eps):
        beta = ((d / 2) ** (-d / (d + 2)) + (d / 2) ** (2 / (d + 2))) * 2 ** ((6 * d + 2) / (d + 2))
        return beta * (reach / eps) ** (2 * d / (d + 2)) * np.exp(-300 * eps**2 / (8 * (d + 2) * min(1, v + eps / 3)))

    def offset(eps):
        beta = (d ** (-d / (d + 1)) + d ** (1 / (d + 1))) * 2 ** ((5 * d + 1) / (d + 1)) * 3 ** (d / (d + 1))
        spread = 32 * (d + 1) * min(1, 1 / 8 + v / 4 + eps / 6)
        return beta * (reach / eps) ** (2 * d / (d + 1)) * np.exp(-300 * eps**2 / spread)

    expected = [integrate.quad(lambda eps: min(1, tail(eps)), 0, reach, limit=200)[0] for tail in (paired, offset)]
    assert [float(row["theory_uniform_bound"]) for row in rows] == pytest.approx(expected, rel=1e-5)


def assert_means_match_theory(rows, cell_count):
    """On the log scale, with a chance of 0.1% that a correct program fails in any cell."""
    ratios = defaultdict(list)
    for row in rows:
        ratios[row["kernel"], row["variant"], row["variant_params"], row["D"]].append(
            float(row["kernel_mse"]) / float(row["theory_mse"]))
    assert len(ratios) == cell_count
    for cell, sample in ratios.items():
        error = stats.sem(sample) / np.mean(sample)
        assert error < 0.05, cell
        assert abs(np.log(np.mean(sample))) < stats.norm.isf(0.0005 / cell_count) * error, cell


def test_mean_error_on_digits_agrees_for_every_shift_invariant_kernel(bench):
    assert_means_match_theory(bench.run({
        "datasets": "digits", "kernels": list(KERNELS), "variants": ["rff-paired", "rff-offset"], "D": [33, 64],
        "seeds": 400, "eval_points": 60, "metrics": ["kernel_mse", "theory"]}), 16)


def test_mean_error_agrees_at_odd_widths_in_both_forms_and_under_an_envelope(bench):
    assert_means_match_theory(bench.run({
        "datasets": [{"generator": "uniform", "n": 12, "d": 3, "low": -0.3, "high": 0.45}],
        "kernels": [{"name": name, "sigma": 1.2} for name in ("gaussian", "softmax")],
        "variants": ["rff-paired", {"name": "orf", "form": ["paired", "offset"]},
                     {"name": "positive", "orthogonal": False}],
        "D": [5, 9], "seeds": 2500, "metrics": ["kernel_mse", "theory"]}), 16)

"""`verify` passes right variants and says in a line what is amiss with wrong ones."""

import re
from xml.etree import ElementTree

import pytest
from conftest import BUILD

PLUGINS = BUILD / "tests" / "plugins"


def failures(done):
    return [line for line in done.stdout.splitlines() if line.startswith("FAIL")]


def verify_wrong(bench, fault, *args, **options):
    """The plugin's plain loops are slow, so it is tried up to d = 64 unless `args` say otherwise."""
    return bench.call("verify", "wrong", f"fault={fault}", "--plugin", PLUGINS / "wrong.so", "--max-dim", 64, "--fits",
                      256, *args, **options)


@pytest.mark.parametrize("fault, kernel, check", [
    ("variance-doubled", "gaussian", "bias"),
    ("sigma-high", "gaussian", "bias"),
    ("sigma-low", "gaussian", "bias"),
    ("no-phase", "gaussian", "bias"),
    ("radii-on-axes", "gaussian", "bias"),
    ("by-coordinate", "matern", "bias"),
    ("weights-dropped", "gaussian", "bias"),
    ("half-scale", "gaussian", "bias"),
    ("seed-ignored", "gaussian", "seed"),
    ("keeps-state", "gaussian", "state"),
    ("column-unwritten", "gaussian", "columns"),
    ("stride-ignored", "gaussian", "columns"),
    ("scratch-overrun", "gaussian", "columns"),
    ("own-randomness", "gaussian", "repeatable"),
    ("shared-buffer", "gaussian", "threads"),
    ("block-dependent", "gaussian", "blocks"),
    ("few-rows", "gaussian", "blocks"),
    ("few-columns", "gaussian", "wide"),
    ("not-nested", "gaussian", "nesting"),
    ("raw-rows", "gaussian", "shift"),
    ("hidden-memory", "gaussian", "memory"),
    ("float32-off", "gaussian", "float32"),
    ("few-distinct", "gaussian", "mse"),
])
def test_each_wrong_variant_fails_the_check_that_fits_its_fault(bench, fault, kernel, check):
    [line] = failures(verify_wrong(bench, fault, "--kernel", kernel, status=1))
    assert line.split()[1:3] == [kernel, check]


@pytest.mark.parametrize("fault", ["none", "right-weights"])
def test_the_constructions_pass_without_their_faults(bench, fault):
    assert "none found" in verify_wrong(bench, fault, "--kernel", "gaussian").stdout


def test_a_wrong_bandwidth_is_named(bench):
    [line] = failures(verify_wrong(bench, "variance-doubled", "--kernel", "gaussian", status=1))
    assert float(re.search(r"as if sigma were (\S+) times", line)[1]) == pytest.approx(0.5 ** 0.5, abs=0.02)


def test_another_fault_is_not_blamed_on_the_bandwidth(bench):
    [line] = failures(verify_wrong(bench, "no-phase", "--kernel", "gaussian", status=1))
    assert "as if sigma" not in line


def test_a_fault_in_late_coordinates_is_found(bench):
    [line] = failures(verify_wrong(bench, "few-inputs", "--kernel", "gaussian", "--max-dim", 201, status=1))
    assert line.split()[2] == "bias" and "d = 201" in line


@pytest.mark.parametrize("fault, check", [("late-repeats", "repeats"), ("late-zeros", "idle")])
def test_a_fault_in_late_columns_is_found(bench, fault, check):
    [line] = failures(verify_wrong(bench, fault, "--kernel", "gaussian", "--max-dim", 13, status=1))
    assert line.split()[2] == check and "D = 4097" in line


def test_a_high_mse_passes_only_if_it_is_expected(bench):
    out = verify_wrong(bench, "few-distinct", "--kernel", "gaussian", "--high-mse", "--max-dim", 1).stdout
    assert float(re.search(r"independent sampling's: (\S+)", out)[1]) > 16


def test_like_holds_a_variant_to_the_mse_of_a_built_in(bench):
    args = ["--kernel", "gaussian", "--fits", 32, "--max-dim", 13]
    [line] = failures(bench.call("verify", "rff-paired", "--like", "orf", *args, status=1))
    assert line.split()[2] == "like"
    assert "times that of orf" in bench.call("verify", "orf", "--like", "orf:form=offset", *args).stdout
    [line] = failures(bench.call("verify", "orf", "--like", "maclaurin", *args, status=1))
    assert "could not be held" in line


def test_only_a_projection_is_held_to_nystrom(bench):
    args = ["--kernel", "laplacian", "--max-dim", 33, "--memory", "8M"]
    assert "that of nystrom" in bench.call("verify", "nystrom", "landmarks=kmeans", *args).stdout
    assert "that of nystrom" not in bench.call("verify", "adaptive", *args).stdout


def test_a_declared_bias_must_fall_with_width_or_be_called_unchecked(bench):
    verify_wrong(bench, "half-scale", "--kernel", "gaussian", "--biased", status=1)
    [line] = failures(verify_wrong(bench, "variance-doubled", "--kernel", "gaussian", "--biased", status=1))
    assert "--high-mse" in line
    done = verify_wrong(bench, "half-scale", "--kernel", "gaussian", "--biased", "--high-mse")
    assert "nothing about its accuracy was checked" in done.stdout.splitlines()[-1]
    assert float(re.search(r"note +gaussian +bias .*error is (\S+)", done.stdout)[1]) == pytest.approx(-0.5, abs=0.03)
    verify_wrong(bench, "keeps-state", "--kernel", "gaussian", "--biased", "--high-mse", status=1)


def test_it_says_what_it_could_have_missed_and_more_fits_shrink_that(bench):
    def missed(*args):
        out = bench.call("verify", "rff-paired", "--kernel", "gaussian", *args).stdout
        return dict(((int(d), int(width)), text) for d, width, text in re.findall(r"  d = (\d+) +D = (\d+) +(.*)", out))

    few, many = missed("--fits", 64, "--memory", "40M"), missed("--fits", 1024, "--max-dim", 20)
    assert float(few[5, 15].split()[3]) / float(many[5, 15].split()[3]) == pytest.approx(4, rel=0.3)
    assert "--memory" in few[1031, 8195] and "a bias below" in few[64, 8192] and "--max-dim" in many[64, 512]


def test_every_built_in_passes_on_its_first_kernel(bench):
    listing = bench.call("list", "variants").stdout
    names = re.findall(r"^  ([a-z][\w-]*)", listing, re.MULTILINE)
    assert "rff-paired" in names
    others = {"iid": "arccos", "maclaurin": "polynomial", "tensorsketch": "polynomial", "binning": "laplacian"}
    for name in names:
        bench.call("verify", name, "--kernel", others.get(name, "gaussian"), "--fits", 32, "--memory", "24M")


def test_an_mse_is_not_compared_with_plain_sampling_where_that_is_exact(bench):
    bench.call("verify", "tensorsketch", "--kernel", "polynomial:offset=0", "--fits", 32, "--max-dim", 20)


def test_all_kernels_by_default_and_figures_that_agree_with_theory(bench):
    out = bench.call("verify", "rff-paired", "--max-dim", 64).stdout
    assert re.search(r"skip +polynomial", out)
    for kernel in ["gaussian", "laplacian", "cauchy", "matern", "softmax"]:
        ratios = re.findall(r"(\S+) \+- (\S+) at d", re.search(rf"{kernel} +mse .*", out)[0])
        assert len(ratios) == 4 and all(abs(float(ratio) - 1) < 4 * float(error) for ratio, error in ratios)
        # One fit's MSE over 32 pairs is within a quarter, so its slope over a 16-fold range of D is within 0.13.
        assert float(re.search(rf"{kernel} +rate .*: (\S+)", out)[1]) == pytest.approx(-1, abs=0.5)


def test_the_master_seed_decides_the_draws(bench):
    first, again, other = (bench.call("verify", "rff-offset", "--kernel", "matern:nu=0.5", "--seed", seed,
                                      "--fits", 32, "--max-dim", 64).stdout
                           for seed in [1, 1, 2])
    assert first == again != other


def test_a_deterministic_variant_passes_if_it_declares_its_bias(bench):
    out = bench.call("verify", "taylor", "origin=0.5", "--plugin", PLUGINS / "taylor.so").stdout
    assert re.search(r"note +gaussian +bias .*for every seed", out) and "required to fall" in out
    assert not {"seed", "shift"} & set(re.search(r"contract +(.*)", out)[1].split(", "))  # they were not checked


def test_checking_nothing_is_no_pass(bench):
    [line] = failures(bench.call("verify", "orf", "--kernel", "laplacian", status=1))
    assert "nothing was checked" in line


@pytest.mark.parametrize("fault, words", [
    ("crash-describe", "crashed"), ("crash-transform", "crashed"), ("hang-fit", "timed out"),
    ("write-nan", "not finite"), ("refuse-fit", 'no <odd> seeds & no "excuses"'),
])
def test_it_survives_an_unruly_plugin_and_writes_junit(bench, fault, words):
    timeout = 0.3 if "hang" in fault else 60
    done = bench.call("verify", "unruly", f"fault={fault}", "--plugin", PLUGINS / "unruly.so", "--kernel", "gaussian",
                      "--timeout", timeout, "--junit", "report.xml", status=1)
    assert words in failures(done)[0]
    suite = ElementTree.parse(bench.folder / "report.xml").find("testsuite")
    assert (suite.get("failures"), int(suite.get("tests"))) == ("1", len(suite.findall("testcase")))
    assert words in suite.find("testcase/failure").get("message")


@pytest.mark.parametrize("args, words", [
    (["orff"], 'did you mean "orf"'),
    (["orf", "norms"], "KEY=VALUE"),
    (["orf", "norms=long"], "norms"),
    (["orf", "--kernel", "gausian"], 'did you mean "gaussian"'),
    (["orf", "--kernel", "matern:nu=-1"], "nu"),
    (["orf", "--like", "mine"], "built-in"),
    (["orf", "--like", "orf:form"], "KEY=VALUE"),
    (["orf", "--fits", "1"], "--fits"),
    (["orf", "--max-dim", "0"], "--max-dim"),
    (["orf", "--junit", "absent/report.xml"], "absent"),
])
def test_bad_usage_is_refused_before_any_work(bench, args, words):
    done = bench.call("verify", *args, status=2)
    assert words in done.stderr and not done.stdout

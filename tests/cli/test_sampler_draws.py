"""A sampler is not called for a draw that it has already made, and never gets one that it would not make."""

import shlex
import signal

import pytest
from conftest import BUILD

NORMAL = shlex.quote(str(BUILD / "tests/plugins/normal_sampler"))
SWEEP = {"datasets": [{"generator": "grid", "n": 4, "d": 1, "low": 0, "high": 1}], "variants": ["mine"], "D": [4],
         "kernels": [{"name": "gaussian", "sigma": [1, 2, 3]}], "seeds": 2, "metrics": ["kernel_mse"]}
# The last frequency depends on the rows, and so on sigma.
READER = 'echo 1 > "$4"; cksum < "$RFFBENCH_TRAIN" | cut -c1-4 >> "$4"'


def sampler(name, script):
    return ["--sampler", f"{name}=sh -c {shlex.quote(f'echo $3 >> {name}-calls; {script}')} sh"]


def take_calls(bench, name="mine"):
    path = bench.folder / f"{name}-calls"
    count = len(path.read_text().split())
    path.unlink()
    return count


@pytest.mark.parametrize("script, calls", [(f'exec {NORMAL} "$@"', 2), (READER, 6),
                                           (f'if [ $(($3 % 2)) = 0 ]; then {READER}; else {NORMAL} "$@"; fi', None)])
def test_bandwidths_share_a_draw_unless_it_reads_the_rows(bench, script, calls):
    rows = bench.run(SWEEP, *sampler("mine", script), "-j", 3)
    assert calls is None or take_calls(bench) == calls
    for sigma in (2, 3):
        alone = bench.run({**SWEEP, "kernels": [{"name": "gaussian", "sigma": sigma}]}, *sampler("mine", script),
                          out=f"alone-{sigma}")
        assert alone == rows[2 * sigma - 2:2 * sigma]
    assert not (bench.folder / "out/.draws").exists()


def test_one_sampler_reading_the_rows_costs_another_nothing(bench):
    bench.run({**SWEEP, "variants": ["reader", "mine"]}, *sampler("reader", READER),
              *sampler("mine", f'exec {NORMAL} "$@"'))
    assert (take_calls(bench, "reader"), take_calls(bench)) == (6, 2)


def test_what_a_command_is_told_is_never_shared(bench):
    bench.run({**SWEEP, "kernels": ["gaussian", {"name": "matern", "nu": [0.5, 1.5]}], "seeds": 1,
               "datasets": [{"name": "diabetes", "splits": 2}], "variants": [{"name": "mine", "factor": [1, 2]}]},
              *sampler("mine", f'exec {NORMAL} "$@"'))
    assert take_calls(bench) == 12


@pytest.mark.parametrize("module, edit, calls", [
    ("lib/part.sh", None, 4), ("lib/part.sh", "damage", 8), (".elsewhere", 'seq 2 > "$4"', 8),
    ("lib/part.sh", f'{NORMAL} "$@"; [ $3 != SEED ] || seq 2 > "$4"', 8)])
def test_an_interrupted_sweep_keeps_its_draws_until_the_sampler_changes(bench, module, edit, calls):
    """No stamp covers the hidden file, and a fresh call for the first seed cannot show the last edit."""
    sweep = {**SWEEP, "seeds": 8}
    (bench.folder / "lib").mkdir()
    (bench.folder / module).write_text(f'{NORMAL} "$@"')
    (bench.folder / "stop").touch()
    mine = sampler("mine", "if [ $(wc -l < mine-calls) = 6 ] && rm stop; then read _ _ _ program _ < /proc/$PPID/stat; "
                           f"kill -KILL $program; exit 1; fi; . ./{module}")
    bench.call("run", bench.config(sweep), "-o", "out", *mine, "-j", 1, status=-signal.SIGKILL)
    third_seed = (bench.folder / "mine-calls").read_text().split()[2]
    take_calls(bench)
    if edit == "damage":
        for path in (bench.folder / "out/.draws").iterdir():
            path.write_bytes(path.read_bytes()[:-1] + b"x")
    elif edit:
        (bench.folder / module).write_text(edit.replace("SEED", third_seed))
    resumed = bench.run(sweep, *mine, "-j", 1)
    assert take_calls(bench) == calls
    assert resumed == bench.run(sweep, *mine, out="afresh")

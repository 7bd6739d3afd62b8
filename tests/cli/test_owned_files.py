"""No command replaces or deletes a file that it did not write, or one that was edited."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conftest import ROOT, read_rows
from report_runs import noisy_rows, write_run
from test_run_resume import ENDLESS, running

DATA = {"name": "f", "generator": "friedman1", "n": 60, "d": 5}
SWEEP = {"datasets": DATA, "variants": "rff-paired", "D": [8, 16], "seeds": 2}
NO_TARGETS = {**SWEEP, "datasets": {"generator": "normal", "n": 20, "d": 2}}


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(path, text=b"\n"):
    path.write_bytes(path.read_bytes() + text)
    return path.read_bytes()


def export(bench, config, out, row=1, **options):
    return bench.call("export", bench.config(config), "--row", row, "-o", out, **options)


def test_export_leaves_the_configs_inputs_alone(bench):
    export(bench, SWEEP, "ours")
    shutil.copytree(bench.folder / "ours", bench.folder / "yours", ignore=lambda _, names: set(names) - {
        "x_train.npy", "y_train.npy"})
    for out in "ours", "yours":
        before = tree(bench.folder / out)
        data = {"name": "mine", "path": f"{out}/x_train.npy", "labels_path": f"{out}/y_train.npy"}
        assert "x_train.npy" in export(bench, {**SWEEP, "datasets": data}, f"./{out}", status=2).stderr
        assert tree(bench.folder / out) == before


def test_export_removes_only_targets_that_it_wrote(bench):
    out = bench.folder / "out"
    export(bench, SWEEP, out)
    export(bench, NO_TARGETS, out)
    assert not list(out.glob("y_*"))
    np.save(out / "y_train.npy", np.ones(3))
    before = tree(out)
    assert "y_train.npy" in export(bench, NO_TARGETS, out, status=2).stderr
    assert tree(out) == before


@pytest.mark.parametrize("command, name", [
    (["run"], "results.csv"), (["run"], "config.yaml"), (["run"], "run.json"),
    (["export", "--row", 1], "z_test.npy"), (["export", "--row", 1], "row.json"),
])
def test_an_edited_file_or_a_link_is_refused_in_a_copied_folder_too(bench, command, name):
    config, out = bench.config(SWEEP), bench.folder / "copy"
    bench.call(*command, config, "-o", "out")
    shutil.copytree(bench.folder / "out", out)
    bench.call(*command, config, "-o", out)
    assert tree(out).keys() == tree(bench.folder / "out").keys()

    append(out / name)
    before = tree(out)
    message = bench.call(*command, config, "-o", out, status=2).stderr
    assert name in message and "edited" in message and tree(out) == before

    (out / name).unlink()
    for target in bench.folder / "out" / name, "absent":
        (out / name).symlink_to(target)
        bench.call(*command, config, "-o", out, status=2)
        assert (out / name).is_symlink()
        (out / name).unlink()
    bench.call(*command, config, "-o", out)


def test_a_run_killed_among_its_renames_still_owns_both_versions(bench):
    out = bench.folder / "out"
    bench.run(SWEEP)
    old = tree(out)
    rows = bench.run({**SWEEP, "seeds": 3})
    lines = ["rffbench run files 2"]
    for name in "config.yaml", "results.csv", "run.json":
        sums = [hashlib.sha256(text).hexdigest() for text in (old[name], (out / name).read_bytes())]
        lines.append(f"{','.join(sums)} {name}")
    (out / ".run-files").write_text("\n".join(lines))
    (out / "run.json").write_bytes(old["run.json"])
    (out / ".run-drafts").mkdir()
    (out / ".run-drafts/results.csv").write_text("half a draft")
    assert bench.run({**SWEEP, "seeds": 3}) == rows and tree(out).keys() == old.keys()


def test_a_file_edited_during_a_run_moves_aside(bench):
    bench.config(ENDLESS)
    with running(bench) as process:
        (bench.folder / "out/config.yaml").write_text("mine")
        process.terminate()
        assert "config.edited-1.yaml" in process.stderr.read()
    assert (bench.folder / "out/config.edited-1.yaml").read_text() == "mine"


def test_published_rows_outlast_a_later_interrupted_run(bench):
    def interrupt(config):
        bench.config(config)
        with running(bench) as process:
            process.terminate()
            process.wait()
        return read_rows(bench.folder / "out/results.csv")

    first = interrupt(ENDLESS)
    second = interrupt(ENDLESS)
    assert len(second) > len(first) > 0
    assert interrupt({**ENDLESS, "eval_points": 7}) == second
    assert len(bench.run({**ENDLESS, "eval_points": 7, "seeds": 1})) == 1


def test_a_run_over_a_0_1_folder_keeps_what_may_have_been_edited(bench):
    out = bench.folder / "out"
    shutil.copytree(ROOT / "tests/cli/fixtures/run-0.1", out)
    edited = append(out / "results.csv")
    for _ in range(2):
        bench.call("run", out / "config.yaml", "-o", out)
        assert tree(out / "earlier").keys() == {"results.csv", "run.json"}
    assert (out / "earlier/results.csv").read_bytes() == edited
    assert json.loads((out / "run.json").read_text())["complete"]


def test_report_keeps_your_files_and_your_edits(bench):
    rows = noisy_rows()
    clean, out = write_run(bench.folder / "clean", rows), write_run(bench.folder / "out", rows)
    bench.call("report", clean)
    names = [name for name in tree(clean) if name not in ("results.csv", ".report-files")]
    assert {name.rpartition(".")[2] for name in names} >= {"csv", "html", "gp", "tex", "svg", "pdf"}
    for name in *names, "selected.csv":
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_text(f"my {name}")
    mine = set(tree(out).values())
    assert "summary.edited-1.csv" in bench.call("report", out).stderr
    assert (out / "selected.csv").read_text() == "my selected.csv"
    assert (out / "summary.csv").read_bytes() == (clean / "summary.csv").read_bytes()

    mine |= {append(out / name) for name in names}
    bench.call("report", out)
    kept = tree(out)
    assert mine <= set(kept.values())
    assert "kept" not in bench.call("report", out).stderr and tree(out).keys() == kept.keys()


def test_a_report_over_a_0_1_report_keeps_what_has_no_checksum(bench):
    out = write_run(bench.folder / "out", noisy_rows())
    old = {"figures/old.gp": b"plot", "figures/old.svg": b"edited", "summary.csv": b"dataset,dataset_params,edited",
           "selected.csv": b"mine"}
    (out / "figures").mkdir()
    for name, text in old.items():
        (out / name).write_bytes(text)
    (bench.folder / "outside").write_bytes(b"plot")
    script = hashlib.sha256(b"plot").hexdigest()
    (out / ".report-files").write_text(f"rffbench report files 1\n{script} figures/old.gp\n- figures/old.svg\n"
                                       f"{script} ../outside\n{script} figures/%2E%2E/../outside\n")
    bench.call("report", out, "--limit", 0)
    assert tree(out / "earlier") == {name: old[name] for name in ("figures/old.svg", "summary.csv")}
    assert not tree(out / "figures") and (out / "selected.csv").exists() and (bench.folder / "outside").exists()


def test_reports_at_the_same_time_take_turns(bench):
    out = write_run(bench.folder / "out", noisy_rows())
    bench.call("report", out, "--limit", 0)
    alone = tree(out)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: bench.call("report", out, "--limit", 0), range(4)))
    assert tree(out) == alone


def test_fit_replaces_only_a_model_as_it_was_written(bench):
    config, folder = bench.config(SWEEP), bench.folder / "models"
    folder.mkdir()
    for row in 1, 2:
        bench.call("fit", config, "--row", row, "-o", folder / "model")
    assert [path.name for path in folder.iterdir()] == ["model"]
    (folder / "link").symlink_to("model")
    bench.call("fit", config, "--row", 1, "-o", folder / "link", status=2)
    edited = append(folder / "model")
    bench.call("fit", config, "--row", 1, "-o", folder / "model", status=2)
    assert (folder / "link").is_symlink() and (folder / "model").read_bytes() == edited


def test_verify_replaces_only_its_own_report(bench):
    (bench.folder / "report.xml").write_text("mine")
    for _ in range(2):
        bench.call("verify", "rff-paired", "--kernel", "gaussian", "--junit", "report.xml")
        assert sorted(path.name for path in bench.folder.glob("*.xml")) == ["report.edited-1.xml", "report.xml"]
    assert (bench.folder / "report.edited-1.xml").read_text() == "mine"
    assert "<testsuite" in (bench.folder / "report.xml").read_text()

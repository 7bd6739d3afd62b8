"""Saves the files of docs/tutorial.md and runs its commands, in order and in one shell."""

import re
import subprocess
import sys

from conftest import BUILD, ROOT


def script_of(page):
    """A block is a file if the text before it says to save it, and otherwise it is commands."""
    lines = ["set -e"]
    for before, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
        saved = re.search(r"save (?:it |this )?as `(\S+)`", " ".join(before.split()), re.IGNORECASE)
        assert saved or language == "sh", block
        lines.append(f"cat > {saved[1]} <<'END'\n{block}END" if saved else block)
    assert len(lines) - 1 == page.count("```") // 2
    return "\n".join(lines)


def test_tutorial_ends_in_a_paper_and_a_gate(bench):
    (bench.folder / "build").symlink_to(BUILD)
    (bench.folder / "datasets").symlink_to(ROOT / "datasets")
    script = script_of((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))
    done = subprocess.run(["sh", "-c", script], cwd=bench.folder, env={**bench.env, "RFFBENCH_PYTHON": sys.executable},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr

    folder = bench.folder / "results/tutorial"
    table = (folder / "results/sweep/tables/main-ridge_test_error.tex").read_text(encoding="utf-8")
    assert all(label in table for label in ("Patients", "Digits", "RFF", "Ours"))
    log = (folder / "paper.log").read_text(encoding="latin-1")
    assert "main-kernel_mse.pdf" in log and not re.findall(".*(?:Overfull|undefined).*", log)
    assert re.search(r"The gate passed\..*WORSE +kernel_mse.*The gate failed\.", done.stdout, re.DOTALL)

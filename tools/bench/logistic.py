"""Races `logistic` against scikit-learn's solvers by CPU time on one thread, for docs/performance.md.

    python3 tools/bench/logistic.py build PEER_PYTHON [DATASET[:ROWS]...]

The data sets, ijcnn1 and letter by default, must have been fetched. rffbench's time is that of the whole `fit`, which
also reads the data, computes the features and tests the model. L-BFGS is stopped at PATIENCE times that.
"""

import resource
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from rig import Rig, table

WIDTH, PENALTY, PATIENCE = 1024, 1e-8, 4


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def race(rig: Rig, case: str) -> Iterator[list[Any]]:
    name, _, rows = case.partition(":")
    config = rig.write_config({"datasets": {"name": name, **({"max_train": int(rows)} if rows else {})},
                               "variants": "rff-paired", "D": WIDTH, "seeds": 1, "metrics": ["logistic"],
                               "logistic": {"lambda": PENALTY}, "ridge": {"lambda": 1, "validation_fraction": 0}})
    model, arrays = rig.scratch / "model", rig.scratch / "arrays"
    start = child_seconds()
    rig.call("fit", config, "--row", 1, "-j", 1, "-o", model)
    ours = child_seconds() - start
    rig.call("export", config, "--row", 1, "-o", arrays)
    for solver, theirs in rig.peer("peer_logistic.py", model, arrays, PENALTY, PATIENCE * ours).items():
        if theirs:
            yield [case, solver, ours, theirs["seconds"], "yes" if theirs["reached"] else "no",
                   theirs["seconds"] / ours, f"{theirs['excess']:.1e}", f"{theirs['log_loss_gap']:.1e}"]
        else:
            yield [case, solver, ours, "its Hessian is too large", "", "", "", ""]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = Rig(Path(sys.argv[1]).resolve(), Path(scratch), sys.argv[2], 1)
        table("Logistic regression", ["Data set", "Solver", "rffbench (s)", "scikit-learn (s)", "Same objective",
                                      "Ratio", "Objective's relative excess", "Gap in test log loss"],
              (line for case in sys.argv[3:] or ["ijcnn1", "letter"] for line in race(bench, case)))

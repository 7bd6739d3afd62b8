"""Prints the CPU time in which scikit-learn's solvers reach the objective value of a saved logistic model.

    peer_logistic.py MODEL ARRAYS LAMBDA MOST_SECONDS

ARRAYS is the folder from `rffbench export`. The solvers get ready features and one thread.
"""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any, Optional
from unittest import mock

import numpy as np
from scipy import optimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

# An objective within this share of the model's counts as the same.
SAME = 1e-6
MOST_HESSIAN_BYTES = 2e9


def read_model(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with path.open("rb") as file:
        file.readline()
        arrays = {entry["name"]: np.fromfile(file, "<f8", entry["rows"] * entry["cols"]).reshape(entry["rows"], -1)
                  for entry in json.loads(file.readline())["arrays"]}
    return arrays["weights"], arrays["intercepts"][0]


def log_loss(z: np.ndarray, y: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> float:
    scores = z @ weights.T + intercepts
    if len(weights) == 1:
        scores = np.column_stack([np.zeros(len(z)), scores])
    return -log_softmax(scores, axis=1)[np.arange(len(y)), y].mean()


class Race:
    def __init__(self, model: Path, arrays: Path, penalty: float):
        self.z, self.z_test = (np.load(arrays / f"z_{part}.npy") for part in ("train", "test"))
        self.y, self.y_test = (np.load(arrays / f"y_{part}.npy").astype(int) for part in ("train", "test"))
        self.penalty, self.ours = penalty, read_model(model)
        self.target = self.objective(*self.ours)
        self.options = {"C": 1 / (2 * len(self.y) * penalty)}

    def objective(self, weights: np.ndarray, intercepts: np.ndarray) -> float:
        return log_loss(self.z, self.y, weights, intercepts) + self.penalty * np.sum(weights**2)

    def outcome(self, fitted: LogisticRegression, seconds: float) -> dict:
        theirs = fitted.coef_, fitted.intercept_
        excess = self.objective(*theirs) / self.target - 1
        gap = log_loss(self.z_test, self.y_test, *theirs) - log_loss(self.z_test, self.y_test, *self.ours)
        return {"seconds": seconds, "reached": bool(excess <= SAME), "excess": excess, "log_loss_gap": abs(gap)}

    def newton(self) -> Optional[dict]:
        """Tightens the tolerance until the objective is reached. Each fit goes on from the last."""
        if 8 * self.ours[0].size**2 > MOST_HESSIAN_BYTES:
            return None
        fitted, seconds = LogisticRegression(solver="newton-cholesky", warm_start=True, **self.options), 0.0
        for exponent in range(4, 13):
            start = time.process_time()
            fitted.set_params(tol=10.0**-exponent).fit(self.z, self.y)
            seconds += time.process_time() - start
            outcome = self.outcome(fitted, seconds)
            if outcome["reached"]:
                break
        # The test losses are compared at full convergence, which is not timed.
        converged = self.outcome(fitted.set_params(tol=1e-11).fit(self.z, self.y), seconds)
        return outcome | {"log_loss_gap": converged["log_loss_gap"]}

    def lbfgs(self, most_seconds: float) -> dict:
        """A restart would lose its history, so SciPy's callback stops it at the objective or the time limit."""
        minimize, start = optimize.minimize, time.process_time()

        def stop(intermediate_result: Any) -> None:
            if intermediate_result.fun <= self.target * (1 + SAME) or time.process_time() - start > most_seconds:
                raise StopIteration

        def watched(*args: Any, **keys: Any) -> Any:
            return minimize(*args, **keys | {"callback": stop})

        with mock.patch.object(optimize, "minimize", watched):
            fitted = LogisticRegression(solver="lbfgs", tol=0, max_iter=10**6, **self.options).fit(self.z, self.y)
        return self.outcome(fitted, time.process_time() - start)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        race = Race(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
        print(json.dumps({"newton-cholesky": race.newton(), "lbfgs": race.lbfgs(float(sys.argv[4]))}))

"""Classes handed to run and verify."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest
from sklearn.kernel_approximation import RBFSampler

import rffbench

CONFIG = {"datasets": "diabetes", "variants": "mine", "D": 16, "seeds": 2, "metrics": "kernel_mse"}

NOTEBOOK = """
import abc, dataclasses, functools, json, typing
import numpy as np
import scipy.linalg
import rffbench

FACTOR = %s

class Pair(typing.NamedTuple):
    cos: object
    sin: object

@functools.cache
def norm(width):
    return FACTOR * (2 / width) ** 0.5 if width > 0 else norm(-width)

class Base(abc.ABC):
    @abc.abstractmethod
    def draw(self, d): ...

    def fit(self, X):
        self.w = self.draw(X.shape[1])

@dataclasses.dataclass
class Mine(Base):
    n_components: int
    sigma: float
    random_state: int = 0

    @functools.cached_property
    def rng(self):
        return np.random.default_rng(dataclasses.asdict(self)["random_state"])

    @property
    def half(self):
        return self.n_components // 2

    @staticmethod
    def waves(angles):
        return Pair(*(wave(angles) for wave in (np.cos, np.sin)))

    def draw(self, d):
        return self.rng.normal(size=(d, self.half)) / self.sigma / scipy.linalg.norm([1.0])

    def fit(self, X):
        super().fit(X)

    def transform(self, X):
        return np.hstack(Mine.waves(X @ self.w)) * norm(-self.n_components)

rows = rffbench.run(%r, "out", {"mine": Mine})
print(json.load(open("out/run.json"))["cells"]["computed"], rows.kernel_mse.mean())
"""


def test_a_notebooks_class_runs_and_resumes_until_it_or_a_global_changes(python):
    first, again, changed = (python(NOTEBOOK % (factor, CONFIG), PYTHONHASHSEED=str(seed)).split()
                             for seed, factor in enumerate([1, 1, 0]))
    assert first[0] == "2" and float(first[1]) < 1 / 16
    assert again == ["0", first[1]]
    assert changed[0] == "2" and float(changed[1]) > 0.2


def test_a_module_that_a_local_class_uses_counts_when_resuming(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("levels.py").write_text("LEVEL = 0")
    import levels

    class Constant:
        def __init__(self, n_components):
            self.width = n_components

        def fit(self, X):
            pass

        def transform(self, X):
            return np.full((len(X), self.width), levels.LEVEL)

    zeros = rffbench.run(CONFIG, "out", {"mine": Constant})
    Path("levels.py").write_text("LEVEL = 0.2")
    assert rffbench.run(CONFIG, "out", {"mine": Constant}).kernel_mse[0] < zeros.kernel_mse[0] / 2


def test_verify_fails_a_subclass_with_a_wrong_gamma():
    class Wrong(RBFSampler):
        def fit(self, X):
            self.gamma *= 2
            return super().fit(X)

    result = rffbench.verify(Wrong)
    assert not result.passed and any(each.outcome == "failed" and "bias" in each.check for each in result.findings)


def test_an_exception_gives_failed_rows_and_a_warning_with_its_line():
    class Broken:
        def fit(self, X):
            raise KeyError("no luck")

        transform = fit

    line = Broken.fit.__code__.co_firstlineno + 1
    with pytest.warns(RuntimeWarning, match=f"2 of 2 rows failed.*test_classes.py, line {line}.*no luck"):
        assert set(rffbench.run(CONFIG, variants={"mine": Broken}).status) == {"failed"}


def test_what_cannot_reach_a_worker_is_refused():
    class Locked(RBFSampler):
        lock = threading.Lock()

    with pytest.raises(TypeError, match="Locked cannot be sent.*lock"):
        rffbench.verify(Locked)
    with pytest.raises(TypeError, match="not an instance of RBFSampler"):
        rffbench.verify(RBFSampler())


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(page, python):
    blocks = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.DOTALL)
    assert blocks and "True" in python("\n".join(blocks))

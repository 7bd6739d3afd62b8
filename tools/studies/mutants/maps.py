"""Right maps in Python, into which ../mutation.py plants faults."""
import numpy as np


class Offset:
    unbiased = True

    def __init__(self, n_components: int, sigma: float, random_state: int):
        self.D, self.sigma, self.rng = n_components, sigma, np.random.default_rng(random_state)

    def fit(self, X: np.ndarray) -> None:
        W = self.rng.standard_normal((X.shape[1], self.D))
        self.W = W / self.sigma
        self.b = self.rng.uniform(0, 2 * np.pi, self.D)

    def transform(self, X: np.ndarray) -> np.ndarray:
        Z = np.cos(X @ self.W + self.b)
        return np.sqrt(2 / self.D) * Z


class Undeclared(Offset):
    unbiased = False


class Nystrom:
    def __init__(self, n_components: int, sigma: float, random_state: int):
        self.D, self.sigma, self.rng = n_components, sigma, np.random.default_rng(random_state)

    def kernel(self, X: np.ndarray) -> np.ndarray:
        X = X.astype(float)
        squares = (X**2).sum(1)[:, None] + (self.landmarks**2).sum(1) - 2 * X @ self.landmarks.T
        return np.exp(-squares / (2 * self.sigma**2))

    def fit(self, X: np.ndarray) -> None:
        self.landmarks = X[self.rng.permutation(len(X))[:self.D]].astype(float)
        self.mixing = np.linalg.inv(np.linalg.cholesky(self.kernel(self.landmarks) + 1e-10 * np.eye(self.D))).T

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.kernel(X) @ self.mixing

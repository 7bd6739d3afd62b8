"""rffbench verify mine --python mine=fourier.py:Mine"""
import numpy as np


class Mine:
    """Random Fourier features for the Gaussian kernel"""
    unbiased = True

    def __init__(self, n_components: int, sigma: float, random_state: int):
        self.D, self.sigma, self.rng = n_components, sigma, np.random.default_rng(random_state)

    def fit(self, X: np.ndarray) -> None:
        self.W = self.rng.standard_normal((X.shape[1], self.D)) / self.sigma
        self.b = self.rng.uniform(0, 2 * np.pi, self.D)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.sqrt(2 / self.D) * np.cos(X @ self.W + self.b)

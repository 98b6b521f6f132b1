"""Random halves and bootstraps, as index arrays.

Each repeat has a stream of its own, so it is the same however the work is split or extended.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Resampler:
    size: int
    seed: int

    def halves(self, repeat: int) -> tuple[np.ndarray, np.ndarray]:
        order = np.random.default_rng([self.seed, 0, repeat]).permutation(self.size)
        return np.sort(order[: self.size // 2]), np.sort(order[self.size // 2 :])

    def bootstrap(self, repeat: int) -> np.ndarray:
        """As many draws as there are samples, with the repeats dropped."""
        draws = np.random.default_rng([self.seed, 1, repeat]).integers(self.size, size=self.size)
        return np.flatnonzero(np.bincount(draws))

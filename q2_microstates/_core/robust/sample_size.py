"""How many samples it takes to score k states and to select them. Nothing here needs numba."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ..settings import Grid, Rule
from ..tables.resampling import Resampler
from ..wording import counted, too_few_samples


@dataclass(frozen=True)
class Shortfall:
    """Why k states cannot be looked for."""

    lacking: Literal["samples", "subjects"]
    samples: int
    k: int
    least: int  # the samples that it takes

    @property
    def phrase(self) -> str:
        """Completes "There are" or "It has"."""
        if self.lacking == "subjects":
            return f"so few subjects that a random half of them may hold no more than {self.k} samples"
        return f"{counted(self.samples, 'usable sample')}, and {self.k} states need at least {self.least}"

    def refusal(self, purpose: str, remedy: str, excluded: Collection[str]) -> str:
        if self.lacking == "subjects":
            return f"There are {self.phrase}. Add subjects, or lower `min_k`."
        return too_few_samples(counted(self.samples, "usable sample"), purpose, self.least, remedy, excluded)


def fewest_in_a_half(k: int) -> int:
    """A half must hold more samples than clusters, or every cluster is a singleton with a perfect score."""
    return k + 1


def scoring_shortfall(resampler: Resampler, k: int) -> Shortfall | None:
    """None if every random half has room for k clusters."""
    samples = len(resampler.subjects)
    least = 2 * fewest_in_a_half(k)
    if resampler.smallest_half >= fewest_in_a_half(k):
        return None
    return Shortfall("samples" if samples < least else "subjects", samples, k, least)


def selection_shortfall(samples: int, k: int, min_state_size: int) -> Shortfall | None:
    """None if the samples can fill k states of the least size."""
    least = k * min_state_size
    return Shortfall("samples", samples, k, least) if samples < least else None


def find_shortfall(samples: pd.Index, subjects: pd.Series | None, grid: Grid, rule: Rule) -> Shortfall | None:
    """What keeps the fewest states of the grid from being both scored and selected, if anything does."""
    resampler = Resampler.of(samples, None if subjects is None else subjects[samples], grid.random_seed)
    to_score = scoring_shortfall(resampler, grid.min_k)
    to_select = selection_shortfall(len(samples), grid.min_k, rule.min_state_size)
    if to_score and to_select:
        return max(to_score, to_select, key=lambda shortfall: shortfall.least)
    return to_score or to_select

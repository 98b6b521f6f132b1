"""What the verdict measured between two sides."""

from dataclasses import dataclass
from typing import Literal

# What a border shows. `joined` is evidence of no deep valley, and `dip` of a dip that may be deep or not. `few` has too
# few subjects on a side. `local` is a valley between two states that the rest of the table still links. `depth` and
# `batches` are valleys that read depth or the batches explain.
Reading = Literal["valley", "likely", "joined", "dip", "unclear", "few", "local", "depth", "batches"]
View = Literal["line", "paths", "close-up"]  # the last only in results of version 0.1


@dataclass(frozen=True, kw_only=True)
class Border:
    """The subjects between two sides, on a line where the sides' medians lie at 0 and 1.

    Version 0.1 counted samples and gave no interval. Its borders have NaN for what they lack, and no `peak_window`.
    """

    names: tuple[str, str]  # of the sides: each a state, or states joined by +
    reading: Reading
    is_decisive: bool  # the search of the whole table found it, and the verdict rests on it
    ratio: float  # the valley's density as a share of the thinner peak's
    ci_low: float
    ci_high: float
    p_value: float
    growth_to_settle: float  # how many times as many subjects would give a clear reading
    view: View
    in_valley: float  # subjects in `window`
    at_peak: float  # and in `peak_window`
    window: tuple[float, float]
    peak_window: tuple[float, float] | None
    edges: tuple[float, ...]
    counts: dict[str, list[float]]  # state -> its subjects between each two edges

    @property
    def has_interval(self) -> bool:
        return self.peak_window is not None

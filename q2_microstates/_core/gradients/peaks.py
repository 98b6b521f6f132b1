"""Single taxa that are either scarce or abundant, and seldom in between (the bistable taxa of Lahti et al. 2014)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtr, expit
from scipy.stats import false_discovery_control

from .reads import common_depth

FEWEST_READS = 3  # below this, the steps between whole reads would show as peaks
FEWEST_VALUES = 40  # of a taxon; fewer cannot reach significance
TRIMMED = 0.005  # at each end, so that an outlier does not stretch the bins
BINS = 16
WIDTHS = ((2, 2), (2, 4), (3, 5))  # of the windows on the peaks and in the valley, in bins
FALSE_DISCOVERIES = 0.05
DEEP = 2 / 3  # the most that a valley may hold, as a share of its thinner peak


class Valley(NamedTuple):
    p_value: float
    ratio: float  # what it holds, as a share of what the thinner peak holds
    low_peak: float  # this and the next two are the middles of windows, as shares of a sample
    border: float
    high_peak: float


class TwoPeaks(NamedTuple):
    table: pd.DataFrame  # a row per taxon: the fields of Valley, `q_value`, and how many lie `above` the border
    histograms: dict[str, tuple[np.ndarray, np.ndarray]]  # taxon -> the counts that were tested, and their edges
    tested: int  # taxa
    units: int  # subjects, or samples where there are none


def find_two_peaks(
    shares: sparse.csr_array, taxa: pd.Index, reads: np.ndarray, subjects: np.ndarray, rng: np.random.Generator
) -> TwoPeaks:
    """The taxa whose log odds have a valley, in one random sample of each subject, the clearest first.

    `shares` is (sample, taxon), and `subjects` numbers each sample's, or is -1. Only shares that every sample could
    have measured count. Cutting a single peak off at a common limit leaves a single peak, so zeros fake none.
    """
    depth, is_deep = common_depth(reads)
    usable = rng.permutation(np.flatnonzero(is_deep & (subjects >= 0)))
    drawn = usable[np.unique(subjects[usable], return_index=True)[1]]
    columns = shares[drawn].tocsc()
    reads = reads[drawn]
    counts = columns.data * reads[columns.indices]
    # A pipeline that drops small counts has raised the limit.
    limit = (max(FEWEST_READS, counts.min() if len(counts) else 0) - 0.5) / depth

    valleys = {}
    histograms = {}
    values = {}
    for column in np.flatnonzero(np.diff(columns.indptr) >= FEWEST_VALUES):
        entries = slice(*columns.indptr[column : column + 2])
        odds = _log_odds(counts[entries], reads[columns.indices[entries]], limit, rng)
        if len(odds) >= FEWEST_VALUES:
            taxon = taxa[column]
            histogram, edges = np.histogram(odds, BINS, tuple(np.quantile(odds, [TRIMMED, 1 - TRIMMED])))
            valleys[taxon] = _deepest_valley(histogram, edges)
            histograms[taxon] = (histogram, expit(edges))
            values[taxon] = columns.data[entries]

    table = pd.DataFrame(list(valleys.values()), pd.Index(valleys, object, name="taxon"), Valley._fields, float)
    table["q_value"] = false_discovery_control(table.p_value) if valleys else np.nan
    table = table[(table.q_value <= FALSE_DISCOVERIES) & (table.ratio <= DEEP)].sort_values("p_value", kind="stable")
    table["above"] = [int((values[taxon] > border).sum()) for taxon, border in table.border.items()]
    return TwoPeaks(table, {taxon: histograms[taxon] for taxon in table.index}, len(valleys), len(drawn))


def _log_odds(counts: np.ndarray, reads: np.ndarray, limit: float, rng: np.random.Generator) -> np.ndarray:
    """Of the shares that lie at least `limit` from 0 and from 1, each spread over the width of a read.

    On a log scale, a dominant taxon's shares would pile up below 1, as a false second peak.
    """
    shares = (counts + rng.uniform(-0.5, 0.5, len(counts))) / reads
    shares = shares[(shares >= limit) & (shares <= 1 - limit)]
    return np.log(shares / (1 - shares))


def _deepest_valley(histogram: np.ndarray, edges: np.ndarray) -> Valley:
    """Under a single peak, no window is thinner than a window on each side of it.

    Each window is held against the fullest on either side by a binomial test, and the weaker side decides. Bonferroni's
    correction covers the choice of that side's window, and that of the valley.
    """
    candidates = []
    for peak_width, valley_width in WIDTHS:
        held = np.convolve(histogram, np.ones(peak_width, int), "valid")
        inside = np.convolve(histogram[peak_width:-peak_width], np.ones(valley_width, int), "valid")
        starts = peak_width + np.arange(len(inside))
        offsets = np.arange(len(held)) - starts[:, None]  # (valley, peak)
        sides = np.array([offsets <= -peak_width, offsets >= valley_width])
        peaks = np.where(sides, held, -1).argmax(axis=2)  # (side, valley)
        one_sided = bdtr(inside, inside + held[peaks], valley_width / (valley_width + peak_width))
        p_values = (one_sided * sides.sum(axis=2)).max(axis=0) * len(inside) * len(WIDTHS)

        best = p_values.argmin()
        low, high = peaks[:, best]
        ratio = inside[best] / valley_width / (max(min(held[low], held[high]), 1) / peak_width)
        middles = [low + peak_width / 2, starts[best] + valley_width / 2, high + peak_width / 2]
        candidates.append(Valley(min(1, p_values[best]), ratio, *expit(np.interp(middles, range(BINS + 1), edges))))
    return min(candidates)

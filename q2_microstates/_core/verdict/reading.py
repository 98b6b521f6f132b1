"""What a crossing shows: a valley, none, or one that the laboratory made."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..labels.agreement import count_pairs
from ..results.borders import Reading
from ..runtime.workers import Workers
from ..tables.cohort import Cohort
from ..tables.profiles import Profiles
from .landscape import Sides
from .region import Crossing, Region, Terrain
from .results import DEEP, LIKELY, MIN_GROUP_SUBJECTS, MIN_LIKELY_SUBJECTS, NEARLY_FLAT, SHALLOW, TAIL

UNEQUAL_DEPTH = 1.5  # of the sides' median read depths
MOST_THINNED = 2000  # samples that are compared again at equal depth
BATCH_IMBALANCE = 2  # within a batch, a side keeps at most this many samples for each of the other side's

FACTORS = np.geomspace(1, 50, 81)  # by which a study might grow


def read(terrain: Terrain, crossing: Crossing) -> Reading:
    """A valley counts only with enough subjects on both sides, and if it remains at equal depth and within batches."""
    counts = crossing.dip.counts
    if not crossing.has_enough_subjects:
        return "few"
    if counts.p_value > LIKELY:
        if _rules_out_a_valley(crossing.low, crossing.dip.high):
            return "joined"
        return "dip" if crossing.low > SHALLOW else "unclear"
    if counts.p_value >= TAIL and crossing.subjects < MIN_LIKELY_SUBJECTS:
        return "unclear"
    if not _remains_at_equal_depth(terrain, crossing):
        return "depth"
    if not _remains_within_batches(terrain, crossing):
        return "batches"
    return "valley" if counts.p_value < TAIL else "likely"


def growth_to_settle(crossing: Crossing) -> float:
    """How many times as many subjects would give a clear reading, if the ratio stayed as it is. inf for over 50."""
    grown = crossing.dip.counts.times(FACTORS)
    if crossing.dip.counts.ratio < DEEP:
        is_clear = grown.p_value < TAIL
    else:
        is_clear = _rules_out_a_valley(grown.low / crossing.crowding, grown.high)
    has_enough_subjects = FACTORS * crossing.subjects >= MIN_GROUP_SUBJECTS
    return float(FACTORS[is_clear & has_enough_subjects].min(initial=np.inf))


def _rules_out_a_valley(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    """Overlapping communities, such as cheek and tongue, leave a certain dip. That is no evidence of a continuum."""
    return np.greater(low, DEEP) | (np.greater(low, SHALLOW) & np.greater_equal(high, NEARLY_FLAT))


def _is_likely(crossing: Crossing | None) -> bool:
    """A check has fewer reads or samples than the test that it checks, so it need only show a likely valley."""
    return bool(crossing and crossing.has_enough_subjects and crossing.dip.counts.p_value <= LIKELY)


def _remains_at_equal_depth(terrain: Terrain, crossing: Crossing) -> bool:
    """Shallow samples lack rare taxa, which sets them apart. So thin all to the shallower side's median depth."""
    if terrain.profiles is None:
        return True
    shallower, deeper = sorted(np.median(terrain.profiles.depths[crossing.rows[side]]) for side in crossing.sides)
    if deeper < UNEQUAL_DEPTH * shallower:
        return True
    rng = np.random.default_rng(0)
    kept = np.sort(rng.permutation(len(crossing.rows))[:MOST_THINNED])
    rows = crossing.rows[kept]
    thinned = _thin(terrain.profiles.only(rows), shallower, rng)
    if thinned is None:
        return True
    at_equal_depth = Terrain(Cohort.of_profiles(thinned).matrix("jsd", Workers()).steps, terrain.subjects[rows])
    return _is_likely(Region(at_equal_depth, np.arange(len(rows))).cross(_only(crossing.sides, kept)))


def _thin(profiles: Profiles, depth: float, rng: np.random.Generator) -> Profiles | None:
    """Keep each read of a deeper sample with the chance that leaves `depth`. None for a table of other values."""
    values = profiles.values
    sample_of_entry = np.repeat(np.arange(values.shape[0]), np.diff(values.indptr))
    reads = profiles.amounts
    if not np.allclose(reads, reads.round(), rtol=1e-9, atol=1e-6):
        return None
    kept = rng.binomial(reads.round().astype(np.int64), np.minimum(depth / profiles.depths, 1)[sample_of_entry])
    is_emptied = np.bincount(sample_of_entry, kept) == 0  # possible where only rare taxa are compared
    kept = np.where(is_emptied[sample_of_entry], reads, kept)
    thinned = sparse.csr_array((kept, values.indices, values.indptr), values.shape, copy=True)
    thinned.eliminate_zeros()
    return replace(profiles, values=thinned)


def _remains_within_batches(terrain: Terrain, crossing: Crossing) -> bool:
    """Count only samples that have counterparts of the same batch on the other side of the valley."""
    if terrain.batches is None:
        return True
    batches = terrain.batches[crossing.rows]
    parts = np.isin(crossing.rows, crossing.parts[1]).astype(int)  # 0 before the valley, and 1 after
    sizes = count_pairs(batches, parts, (int(batches.max()) + 1, 2))
    allowed = np.minimum(sizes, BATCH_IMBALANCE * sizes[:, ::-1])
    if allowed.sum(axis=0).min() == 0:
        return False
    # Thin the sides in the same proportion within each batch, so that the valley's slopes keep their shape.
    chances = allowed[batches, parts] / sizes[batches, parts]
    kept = np.flatnonzero(np.random.default_rng(0).random(len(batches)) < chances)
    sides = _only(crossing.sides, kept)
    if not all(terrain.count_subjects(crossing.rows[kept][side]) for side in sides):
        return False
    return _is_likely(Region(terrain, crossing.rows[kept]).cross(sides))


def _only(sides: Sides, kept: np.ndarray) -> Sides:
    return Sides(sides.first[kept], sides.second[kept])

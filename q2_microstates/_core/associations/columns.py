"""One metadata column against the states: whether it can be tested, by which design, and with what result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..wording import counted
from .designs import Within, between_subjects, effect_size, within_subjects
from .matrices import encode, is_fixed, means, whitened, without
from .permuting import Outcome, Permuter
from .remarks import Remark
from .results import BY_SAMPLE, LEVEL, P_COLUMNS
from .samples import Samples
from .traits import Trait, folded, pool_rare, read_trait

Design = Literal["between", "within"]

EXTREMES_SHARE = 0.05  # of the level, that a number spends on the test of its extremes
FIRST_LOOK = 99  # permutations


class Tested(NamedTuple):
    """What a test used, for the effects and the breakdown to use too."""

    trait: Trait
    samples: Samples
    is_folded: bool = False  # the extremes of a number were set against its middle
    by_stretches: bool = False


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A column's result. One that was not tested has only its counts, and the reason as its first note."""

    samples: int
    subjects: float = np.nan
    notes: Sequence[str]
    test: str = ""
    effect_size: float = np.nan
    p_value: float = np.nan
    smallest_p: float = np.nan
    p_between: float = np.nan
    p_within: float = np.nan
    p_beyond_time: float = np.nan
    share_of_level: float = 1  # by which the p-values of the permutations were divided
    tested: Tested | None = None


def examine(column: pd.Series, samples: Samples, permuter: Permuter, *, in_full: bool = True) -> Finding:
    """Tests a column, which has a value or a blank for each of the samples.

    Unless `in_full`, the effect size and `p_beyond_time` are left blank, which halves the time.
    """
    is_used = column.notna().to_numpy()
    never_changes = is_fixed(column.to_numpy()[is_used], samples.subjects[is_used])
    if not never_changes and samples.times is not None:
        is_used = is_used & ~np.isnan(samples.times)
    samples = samples.take(is_used)
    size = len(samples.subjects)

    trait, reading_notes = read_trait(column[is_used])
    if obstacle := _obstacle(trait, samples, units=samples.subject_count if never_changes else size):
        return Finding(samples=size, subjects=samples.subject_count, notes=[obstacle, *reading_notes])
    trait, pooling_notes = pool_rare(trait)

    finding = _test(Tested(trait, samples), permuter, in_full=in_full)
    if finding.tested and trait.is_numeric and len(np.unique(trait.values)) > 2:
        finding = _with_extremes(finding, Tested(trait, samples, is_folded=True), permuter, in_full=in_full)
    power_notes = [Remark.TOO_LITTLE_DATA.sentence(smallest_p=finding.smallest_p)] if finding.smallest_p > LEVEL else []
    return replace(finding, notes=[*power_notes, *reading_notes, *finding.notes, *pooling_notes])


def _test(tested: Tested, permuter: Permuter, *, in_full: bool) -> Finding:
    """A trait that is fixed in each subject is tested between subjects. One that changes is tested within them too, and
    Simes's rule combines the two p-values.
    """
    samples = tested.samples
    size = len(samples.subjects)
    subjects = samples.subject_count
    trait = folded(tested.trait) if tested.is_folded else tested.trait
    never_changes = is_fixed(trait.values, samples.subjects)
    x = samples.encoded
    y = encode(trait.values, is_numeric=trait.is_numeric)
    subject_traits = _fixed_traits(trait, samples) if never_changes else means(y, samples.subjects)
    between = between_subjects(x, subject_traits, samples, permuter)
    within = None if never_changes else within_subjects(x, y, samples, permuter, checks_time=in_full)
    outcomes = _informative({"between": between, "within": within.outcome if within else None})
    if not outcomes:
        remark = Remark.DETERMINED if samples.covariates else Remark.NEVER_BOTH_VARY
        return Finding(samples=size, subjects=subjects, notes=[remark.sentence()])

    is_time = samples.times is not None and np.array_equal(tested.trait.values, samples.times)
    has_repeats = subjects < size
    return Finding(
        samples=size,
        subjects=subjects,
        notes=_within_notes(within, is_time=is_time) if within and "within" in outcomes else [],
        test=f"{' and '.join(outcomes)} subjects" if has_repeats else BY_SAMPLE,
        effect_size=_partial_effect_size(x, y, samples) if in_full else np.nan,
        p_value=_simes([outcome.p for outcome in outcomes.values()]),
        smallest_p=_simes([outcome.smallest for outcome in outcomes.values()]),
        p_between=between.p if between and has_repeats else np.nan,
        p_within=within.outcome.p if within else np.nan,
        p_beyond_time=within.p_beyond_time if within and not is_time else np.nan,
        tested=tested._replace(by_stretches=bool(within and within.stretches)),
    )


def _with_extremes(by_rank: Finding, extremes: Tested, permuter: Permuter, *, in_full: bool) -> Finding:
    """Ranks miss a state that holds both ends of a number, as winter does of the months.

    So the distance from the middle is tested too, on a small share of the level, and the better of the two counts: the
    weighted Bonferroni rule. To skip that test, where it cannot win or a first look shows nothing, is conservative.
    """
    by_rank = _on_share(by_rank, 1 - EXTREMES_SHARE)
    if by_rank.p_value <= permuter.least_p / EXTREMES_SHARE:
        return by_rank
    if not _test(extremes, replace(permuter, permutations=FIRST_LOOK), in_full=False).p_value <= LEVEL:
        return by_rank
    by_distance = _on_share(_test(extremes, permuter, in_full=in_full), EXTREMES_SHARE)
    if not by_distance.p_value < min(by_rank.p_value, LEVEL):
        return by_rank
    notes = [Remark.EXTREMES.sentence(), *by_distance.notes]
    return replace(by_distance, notes=notes, smallest_p=min(by_rank.smallest_p, by_distance.smallest_p))


def _on_share(finding: Finding, share: float) -> Finding:
    p_values = {name: np.minimum(1, getattr(finding, name) / share) for name in P_COLUMNS if name != "q_value"}
    return replace(finding, share_of_level=share, **p_values)


def _obstacle(trait: Trait, samples: Samples, *, units: int) -> str | None:
    """Why the trait cannot be tested, if so. `units` counts the subjects for a fixed trait, and else the samples."""
    if not len(trait.values):
        return Remark.BLANK.sentence()
    if np.ptp(trait.values) == 0:
        return Remark.CONSTANT.sentence()
    if not np.ptp(samples.response, axis=0).any():
        if samples.has_states:
            return Remark.IN_ONE_STATE.sentence(state=samples.names[samples.response[0]])
        return Remark.NEVER_BOTH_VARY.sentence()
    if trait.categories and len(trait.categories) > max(2, units / 2):
        unit = "sample" if units == len(trait.values) else "subject"
        return Remark.IDENTIFIER.sentence(values=len(trait.categories), units=counted(units, unit))
    return None


def _partial_effect_size(x: np.ndarray, y: np.ndarray, samples: Samples) -> float:
    if not samples.covariates:
        return effect_size(x, y)
    x, y = whitened(without(x, samples.nuisance)), whitened(without(y, samples.nuisance))
    return effect_size(x, y) if x.size and y.size else 0


def _fixed_traits(trait: Trait, samples: Samples) -> np.ndarray:
    """A row per subject, encoded among subjects, so that those with many visits weigh no more."""
    _, first_visits = np.unique(samples.subjects, return_index=True)
    return encode(trait.values[first_visits], is_numeric=trait.is_numeric)


def _informative(outcomes: dict[Design, Outcome | None]) -> dict[Design, Outcome]:
    """The outcomes worth combining. One that could never be significant would only double the other's p-value."""
    tested = {design: outcome for design, outcome in outcomes.items() if outcome}
    for bar in (LEVEL / 2, LEVEL):
        if able := {design: outcome for design, outcome in tested.items() if outcome.smallest <= bar}:
            return able
    return tested


def _simes(p_values: list[float]) -> float:
    """The p-value that any of m hypotheses is false: the least of m × p / rank (Simes 1986)."""
    return min(len(p_values) * p / rank for rank, p in enumerate(sorted(p_values), 1))


def _within_notes(within: Within, *, is_time: bool) -> list[str]:
    notes = []
    if within.stretches:
        notes.append(Remark.STRETCHES.sentence(stretches=within.stretches))
    if is_time:
        notes.append(Remark.IS_TIME.sentence())
    elif within.follows_time:
        notes.append(Remark.FOLLOWS_TIME.sentence())
    elif within.outcome.p <= LEVEL < within.p_beyond_time:
        notes.append(Remark.SHARED_TREND.sentence())
    return notes

"""Signs that a state reflects a few subjects, the sequencing or the database, and not a kind of community."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..labels.agreement import cross_table
from ..results.caveats import Caveats
from ..tables.members import mean_rows
from ..tables.names import UNPLACED, lineages_or_ids
from ..tables.profiles import Profiles
from .composition import Composition, compose

ONE_SUBJECT = 0.8  # of a state's samples
MOST = 0.5  # of a state's samples, which its two main subjects must exceed
DEPTH_RATIO = 1.5  # of the median depths inside and outside a state
DEPTH_ORDER = 0.8  # of the pairs of a sample inside and one outside differ in the same direction
DEPTH_P_VALUE = 0.01
ONE_BATCH = 0.8  # of a state's samples are from it, and as many of the other samples are not
ALMOST_NOTHING = 0.05  # of a state's reads lie in features that the other state has at all
HOST = re.compile(r"mitochondri(a|on)|chloroplast|homo[ _.]sapiens|mus[ _.]musculus|g__(homo|mus)\b", re.IGNORECASE)


def find_caveats(
    states: pd.Series,
    subjects: pd.Series | None,
    profiles: Profiles | None,
    taxonomy: Mapping[str, str],
    *,
    batches: pd.Series | None = None,
    composition: Composition | None = None,
) -> Caveats:
    """Check each state for every sign in this module.

    `states`, `subjects` and `batches` go by sample id. Without `profiles`, only those can be checked.
    A caller that has the `composition` of these states already may pass it.
    """
    owned = {} if subjects is None else owned_states(states, subjects)
    narrow = {} if subjects is None else narrow_states(states, subjects)
    if profiles:
        composition = composition or compose(states, profiles, taxonomy)
    leaders = composition.means.idxmax(axis=1) if composition else pd.Series()
    return Caveats(
        subjects=0 if subjects is None else subjects.nunique(),
        is_by_subject=subjects is not None,
        blank_subjects=0 if subjects is None else int(subjects.isna().sum()),
        owned=owned,
        narrow={state: share for state, share in narrow.items() if state not in owned},
        depth_bound=depth_bound_states(states, pd.Series(profiles.depths, profiles.samples)) if profiles else {},
        unassigned=tuple(leaders.index[leaders.isin(UNPLACED)]),
        host=host_led_states(composition, taxonomy) if composition else {},
        unshared=unshared_states(states, profiles) if profiles else {},
        batches=0 if batches is None else batches.nunique(),
        batch_bound={} if batches is None else batch_bound_states(states, batches),
    )


def owned_states(states: pd.Series, subjects: pd.Series) -> dict[str, tuple[str, float]]:
    """The states that nearly all come from one subject, with that subject and its share."""
    owned = {}
    for state, members in subjects.groupby(states):
        shares = members.value_counts() / len(members)
        if shares.max() >= ONE_SUBJECT:
            owned[state] = (shares.idxmax(), shares.max())
    return owned


def narrow_states(states: pd.Series, subjects: pd.Series) -> dict[str, float]:
    """The states that mostly come from one or two subjects, with the share of those."""
    shares = {state: each.value_counts().head(2).sum() / len(each) for state, each in subjects.groupby(states)}
    return {state: float(share) for state, share in shares.items() if share > MOST}


def host_led_states(composition: Composition, taxonomy: Mapping[str, str]) -> dict[str, float]:
    """The states in which organelles and the host's own reads together exceed every taxon, with their share."""
    taxa = composition.taxa
    lineages = pd.Series(lineages_or_ids(taxa.index, taxonomy), taxa.index, object)
    of_host = taxa[lineages.isin(filter(HOST.search, lineages.unique()))].unique()
    shares = composition.means[of_host].sum(axis=1)
    return shares[(shares > 0) & (shares >= composition.means.max(axis=1))].to_dict()


def unshared_states(states: pd.Series, profiles: Profiles) -> dict[str, tuple[str, ...]]:
    """State -> those that have almost none of its features, nor it of theirs, as runs that were trimmed otherwise."""
    labels, names = pd.factorize(states.reindex(profiles.samples), sort=True)
    means = mean_rows(profiles.values, labels, len(names))
    in_the_other = means @ (means > 0).T / means.sum(axis=1, keepdims=True)
    are_apart = np.maximum(in_the_other, in_the_other.T) < ALMOST_NOTHING
    return {state: tuple(names[others]) for state, others in zip(names, are_apart, strict=True) if others.any()}


def batch_bound_states(states: pd.Series, batches: pd.Series) -> dict[str, tuple[str, float, float]]:
    """The states that nearly are one batch, with that batch and its shares of their samples and of the others."""
    counts = cross_table(states, batches)
    if len(counts) < 2:
        return {}
    found = {}
    for state, inside in counts.iterrows():
        outside = counts.sum() - inside
        batch = inside.idxmax()
        share_inside = inside[batch] / inside.sum()
        share_outside = outside[batch] / outside.sum()
        if min(share_inside, 1 - share_outside) >= ONE_BATCH:
            found[state] = (batch, share_inside, share_outside)
    return found


def depth_bound_states(states: pd.Series, depths: pd.Series) -> dict[str, tuple[float, float]]:
    """The states whose samples are mostly far deeper or shallower than the rest, with both median depths."""
    states = states.reindex(depths.index).dropna()
    depths = depths[states.index]
    codes, names = pd.factorize(states)
    if len(names) < 2:
        return {}
    found = {}
    for code, state in enumerate(names):
        inside, outside = depths[codes == code], depths[codes != code]
        medians = (inside.median(), outside.median())
        if max(medians) >= DEPTH_RATIO * min(medians) and _mostly_differ(inside, outside):
            found[state] = medians
    return found


def _mostly_differ(inside: pd.Series, outside: pd.Series) -> bool:
    """U / (m n) is the chance that one of the m samples inside is deeper than one of the n outside.

    U and its two-sided p-value are Mann and Whitney's (1947, Annals of Mathematical Statistics 18:50).
    """
    from scipy.stats import mannwhitneyu  # slow to import, and without QIIME 2 few runs need it

    test = mannwhitneyu(inside, outside, use_continuity=False, method="asymptotic")
    deeper = test.statistic / (len(inside) * len(outside))
    return bool(max(deeper, 1 - deeper) >= DEPTH_ORDER and test.pvalue < DEPTH_P_VALUE)

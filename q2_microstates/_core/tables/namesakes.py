"""Lineages that are one taxon, though a higher rank is named otherwise, as in a table merged from two databases."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .members import membership
from .ranks import GENUS, Field, Lineage, parse_lineage

# Samples that lineages would share by chance. If they share none of so many, which has a chance of e^-10, they are
# from different databases.
TELLING_OVERLAP = 10


class Ending(NamedTuple):
    """The end of a lineage, which stays when a higher rank is renamed."""

    name: str  # the deepest real one
    depth: float | None
    rest: tuple[str, ...]  # the fields below it: g__ and g__uncultured stay apart, as in q2-taxa


def unite(taxa: Sequence[str], values: sparse.csr_array) -> list[str]:
    """Each feature's taxon, with one lineage standing for all that are the same taxon.

    `taxa` has a lineage for each column of the (sample, feature) `values`. Lineages with the same ending are one taxon
    if they have the same parent too. Under different parents they may be different taxa, like the Clostridium of
    several families in Greengenes, and those occur side by side. So they are one only if no sample has both, in a
    table where that cannot be chance. The renamings that this shows apply to the unclassified rest of a family too.
    The lineage that most samples have stands for the others.
    """
    codes, texts = pd.factorize(pd.Index(taxa, object), sort=True)
    lineages = [parse_lineage(text) for text in texts]
    presence = (values @ membership(codes, len(texts))).tocsc()
    leaders = _leaders(lineages, presence, renamed={})
    if renamed := _renamed_ancestors(lineages, leaders, presence):
        leaders = _leaders(lineages, presence, renamed)
    return list(texts[leaders[codes]])


def _leaders(lineages: list[Lineage], presence: sparse.csc_array, renamed: Mapping[str, str]) -> np.ndarray:
    """For each lineage, the place of the one that stands for it. `presence` has a column for each lineage."""
    by_ending: dict[Ending, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for code, lineage in enumerate(lineages):
        ending, parent = _ending_and_parent(lineage, renamed)
        by_ending[ending][parent].append(code)
    kinds = [list(by_parent.values()) for by_parent in by_ending.values()]
    joined = [_join_exclusive(namesakes, presence) for namesakes in kinds if len(namesakes) > 1]
    groups = [group for namesakes in kinds for group in namesakes]
    if sum(each.expected_overlap for each in joined) >= TELLING_OVERLAP:
        groups += [group for each in joined for group in each.groups]

    prevalence = np.diff(presence.indptr)
    leaders = np.arange(len(lineages))
    for group in groups:
        if len(group) > 1:
            leaders[group] = max(sorted(group), key=prevalence.__getitem__)
    return leaders


def _ending_and_parent(lineage: Lineage, renamed: Mapping[str, str]) -> tuple[Ending, str]:
    anchors = [place for place, field in enumerate(lineage) if _stands_alone(field)]
    if len(anchors) < 2:
        return Ending("", None, tuple(field.text for field in lineage)), ""
    parent = lineage[anchors[-2]]
    deepest = lineage[anchors[-1]]
    rest = tuple(field.text for field in lineage[anchors[-1] + 1 :])
    return Ending(renamed.get(deepest.name, deepest.name), deepest.depth, rest), renamed.get(parent.name, parent.name)


def _stands_alone(field: Field) -> bool:
    """An epithet, a strain or a number says nothing without the name above it."""
    if not field.is_named or field.is_below_species:
        return False
    return field.name[0].isupper() or (field.depth is not None and field.depth <= GENUS)


def _renamed_ancestors(lineages: list[Lineage], leaders: np.ndarray, presence: sparse.csc_array) -> dict[str, str]:
    """One name of a higher taxon -> its other name, as the united lineages show them.

    Two families that hold the same genus are one family if no sample has both. If one has, the genus was moved.
    """
    pairs = set()
    for code in np.flatnonzero(leaders != np.arange(len(leaders))).tolist():
        for one, other in zip(lineages[code], lineages[leaders[code]], strict=False):
            if one.name != other.name and one.depth == other.depth and one.is_named and other.is_named:
                pairs.add((max(one.name, other.name), min(one.name, other.name)))
    if not pairs:
        return {}
    holders = defaultdict(list)
    for code, lineage in enumerate(lineages):
        for field in lineage:
            holders[field.name].append(code)
    samples = {name: _samples_with(holders[name], presence) for name in set().union(*pairs)}
    return {one: other for one, other in sorted(pairs) if samples[one].isdisjoint(samples[other])}


class Joined(NamedTuple):
    groups: list[list[int]]
    expected_overlap: float  # how many samples the joined ones would have shared by chance


def _join_exclusive(namesakes: list[list[int]], presence: sparse.csc_array) -> Joined:
    """Join each group of lineages, the most widespread first, to the first with which it shares no sample."""
    found = [(group, _samples_with(group, presence)) for group in namesakes]
    joined: list[tuple[list[int], set[int]]] = []
    expected_overlap = 0.0
    for group, samples in sorted(found, key=lambda pair: -len(pair[1])):
        host = next((each for each in joined if samples.isdisjoint(each[1])), None)
        if host is None:
            joined.append((list(group), samples))
            continue
        host_group, host_samples = host
        expected_overlap += len(samples) * len(host_samples) / presence.shape[0]
        host_group.extend(group)
        host_samples.update(samples)
    return Joined([group for group, _ in joined], expected_overlap)


def _samples_with(group: list[int], presence: sparse.csc_array) -> set[int]:
    starts = presence.indptr
    return {sample for code in group for sample in presence.indices[starts[code] : starts[code + 1]].tolist()}

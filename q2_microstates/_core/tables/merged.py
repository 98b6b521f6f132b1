"""One name for each taxon in a table that was merged from an older and a newer nomenclature.

A database may use an old and a new name side by side, for different taxa. So names are joined only where no sample
has both, in a table in which that cannot be chance. A table from one database stays as it is.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from .lineages import reaches_level, taxa_at_level
from .names import lineages_or_ids, readable_name
from .namesakes import TELLING_OVERLAP
from .renamings import read_taxon

MAY_NAME_A_TAXON = re.compile(r"[A-Z][a-z]{3}")  # spares reading 100,000 hashes
WIDESPREAD = 0.5  # of the samples; among many rare taxa, some exclude each other by chance
UBIQUITOUS = 0.9  # of the samples; a rarer genus and its part may exclude each other by their habitats
Key = TypeVar("Key")


class Sides(NamedTuple):
    """Which samples have each of two names."""

    one: np.ndarray
    other: np.ndarray

    @property
    def are_exclusive(self) -> bool:
        return bool(self.one.any() and self.other.any() and not (self.one & self.other).any())

    @property
    def coverage(self) -> float:
        return float(np.mean(self.one | self.other))

    @property
    def expected_overlap(self) -> float:
        return float(self.one.sum() * self.other.mean())


def translate_merged(taxa: Sequence[str], lineages: Sequence[str], values: sparse.csr_array) -> list[str]:
    """Each feature's taxon, with renamed taxa joined and split genera summed to the old one.

    `taxa` and `lineages` have an entry for each column of the (sample, feature) `values`: what the feature is summed
    into, and its lineage in full, in which a species may show a renaming that its genus does not.
    """
    if not any(map(MAY_NAME_A_TAXON.search, set(taxa))):
        return list(taxa)
    table = _Table(taxa, lineages, values)
    renamings = dict(table.renamings())
    splits = dict(table.splits())
    evidence = [sides for sides in renamings.values() if sides.coverage >= WIDESPREAD]
    evidence += [sides for sides in splits.values() if sides.are_exclusive and sides.coverage >= UBIQUITOUS]
    if sum(sides.expected_overlap for sides in evidence) < TELLING_OVERLAP:
        return list(taxa)

    joined = np.array(taxa, object)
    for old, current in renamings:
        if old in table.ending_in and current in table.ending_in:
            features = table.ending_in[old] + table.ending_in[current]
            joined[features] = table.most_widespread(features)
    databases = max(evidence, key=lambda sides: sides.expected_overlap)
    for wide, (has_whole, has_part) in splits.items():
        if any((has_whole & side).any() and not (has_part & side).any() for side in databases):
            members = {taxa[feature] for feature in table.parts_of[wide] + table.wholes[wide]}
            joined[[taxon in members for taxon in joined]] = table.most_widespread(table.wholes[wide])
    return list(joined)


def joined_names(taxa: pd.Series, taxonomy: Mapping[str, str] | None, level: int | None) -> list[tuple[str, str]]:
    """Each name that was summed under another, and that one. `taxa` go by feature; unknown lineages give nothing."""
    as_written = list(taxa.index)
    if level:
        if not reaches_level(lineages_or_ids(as_written, taxonomy), level):
            return []
        as_written = taxa_at_level(as_written, taxonomy, level)
    changed = {(before, after) for before, after in zip(as_written, taxa, strict=True) if after and before != after}
    names = {(readable_name(before), readable_name(after)) for before, after in changed}
    return sorted((before, after) for before, after in names if before != after)


class _Table:
    """The features of a table, by the names in their lineages."""

    def __init__(self, taxa: Sequence[str], lineages: Sequence[str], values: sparse.csr_array) -> None:
        self._taxa = taxa
        self._presence = values.tocsc()
        self._current: dict[str, str] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)  # of a name, at any rank
        self.ending_in: dict[str, list[int]] = defaultdict(list)  # in the lineage, or in the taxon
        self.wholes: dict[str, list[int]] = defaultdict(list)
        self.parts_of: dict[str, list[int]] = defaultdict(list)

        for (text, lineage), features in _places(zip(taxa, lineages, strict=True)).items():
            taxon = read_taxon(lineage)
            for written, current in zip(taxon.written.path, taxon.name.path, strict=True):
                self._holders[written] += features
                if written != current:
                    self._current[written] = current
            if taxon.is_species and lineage != text:
                self.ending_in[taxon.written.key] += features
            taxon = read_taxon(text)
            self.ending_in[taxon.written.key] += features
            (self.parts_of if len(taxon.splits) > 1 else self.wholes)[taxon.splits[-1]] += features

    def renamings(self) -> Iterator[tuple[tuple[str, str], Sides]]:
        """The older and current names that the table has both of, in different samples."""
        for old, current in self._current.items():
            if current in self._holders:
                sides = Sides(self._samples_with(self._holders[old]), self._samples_with(self._holders[current]))
                if sides.are_exclusive:
                    yield (old, current), sides

    def splits(self) -> Iterator[tuple[str, Sides]]:
        """The taxa that the table has both whole and in parts."""
        for wide in sorted(self.parts_of.keys() & self.wholes.keys()):
            yield wide, Sides(self._samples_with(self.wholes[wide]), self._samples_with(self.parts_of[wide]))

    def most_widespread(self, features: list[int]) -> str:
        by_taxon = _places(self._taxa[feature] for feature in features)
        return max(sorted(by_taxon), key=lambda taxon: self._samples_with(np.take(features, by_taxon[taxon])).sum())

    def _samples_with(self, features: Sequence[int] | np.ndarray) -> np.ndarray:
        flags = np.zeros(self._presence.shape[0], bool)
        flags[self._presence[:, features].indices] = True
        return flags


def _places(items: Iterable[Key]) -> Mapping[Key, list[int]]:
    places = defaultdict(list)
    for place, item in enumerate(items):
        places[item].append(place)
    return places

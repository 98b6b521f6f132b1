"""Where a matching may be wrong: which of a table's features could in truth be a main feature of the model."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..results.model import Model
from ..tables.renamings import NO_SPECIES
from .matching import Matching
from .numbered_ids import SEQUENCE

MAIN_SHARE = 0.02  # of some state, from which a feature's absence can move a sample
MOST_MISSING = 8


@dataclass(frozen=True)
class Doubt:
    """The table's `sources` may in truth be the model's `targets`, in the proportions of `weights`."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


def missing_features(matching: Matching, model: Model) -> pd.Series:
    """The place in the model of each main feature that none matched -> its greatest share of a state."""
    main = _main_features(model)
    missing = main[~main.index.isin(matching.columns)]
    may_be_renamed = [not SEQUENCE.fullmatch(matching.known[column]) for column in missing.index]
    return missing[may_be_renamed].nlargest(MOST_MISSING)


def find_doubts(matching: Matching, model: Model, missing: pd.Index) -> list[Doubt]:
    """A doubt for each main feature that the table may hold under another name, and one for all `missing` together."""
    main = _main_features(model)
    suspects = _Suspects(matching)
    sources = {target: suspects.of_missing(target) for target in missing}
    for target in main.index.difference(missing):
        if matching.directory.names[target].epithet:
            sources[target] = suspects.of_matched_species(target)

    for target in main.index:
        if (flags := suspects.of_other_nomenclature(target)).any():
            sources[target] = sources.get(target, False) | flags

    doubts = [Doubt(np.flatnonzero(flags), np.array([target]), np.ones(1)) for target, flags in sources.items()]
    if len(missing) > 1:  # several taxa renamed at once
        shares = matching.directory.shares[missing]
        doubts.append(Doubt(np.flatnonzero(suspects.of_all(missing)), missing.to_numpy(), shares / shares.sum()))
    return [doubt for doubt in doubts if len(doubt.sources)]


def _main_features(model: Model) -> pd.Series:
    """The place in the model of each main feature -> its greatest share of a state."""
    greatest = model.means.div(model.means.sum(axis=1), axis=0).max().reset_index(drop=True)
    return greatest[greatest >= MAIN_SHARE]


class _Suspects:
    """Flags the table's features that a feature of the model may hide in. A `target` is a place in the model."""

    def __init__(self, matching: Matching) -> None:
        self.names = matching.names
        self.model_names = matching.directory.names
        self.stems = np.array([name.stem for name in self.names], object)
        self.keys = pd.Index([name.key for name in self.names], object)
        self.is_unmatched = matching.columns < 0
        self.is_by_id = matching.is_by("id")
        self.is_by_name = matching.is_by("name")
        self.is_by_higher_taxon = matching.is_by("higher taxon")
        self.is_open = ~matching.is_by("synonym")  # the user's word stands
        lacks_species = np.array([bool(NO_SPECIES.fullmatch(name.epithet)) for name in self.names])
        # Ruminococcus sp. 5_1_39BFAA is as good as a species to a model that has it.
        is_a_models_species = np.array([bool(name.epithet) for name in self.model_names] + [False])[matching.columns]
        self.is_vague = self.is_open & lacks_species & ~(is_a_models_species & self.is_by_name)

        self.columns = matching.columns
        self.translator = matching.translator
        self.genera = {taxon.written_genus for taxon in matching.taxa}
        self.rows_of: dict[str, list[int]] = defaultdict(list)  # by current name; by genus, where no species is named
        self.guests_of: dict[str, list[int]] = defaultdict(list)  # unmatched genera, by the one that GTDB has them in
        for row in np.flatnonzero(self.is_open).tolist():
            taxon = matching.taxa[row]
            is_bare = self.is_vague[row] and not taxon.is_species
            self.rows_of[taxon.genera[0] if is_bare else taxon.splits[0]].append(row)
            if self.is_unmatched[row] and taxon.host and taxon.genera[0] not in self.translator.genera:
                self.guests_of[taxon.host].append(row)

    def of_missing(self, target: int) -> np.ndarray:
        """It may hide among the unmatched features, or in what is known only by a higher rank."""
        wanted = self.model_names[target]
        is_vaguer = self.is_vague if wanted.epithet else self.is_vague & self.is_by_name
        is_loose_relative = (self.is_by_higher_taxon | is_vaguer) & (self.stems == wanted.stem)
        return self.is_unmatched | self._is_above(target) | is_loose_relative

    def of_all(self, missing: pd.Index) -> np.ndarray:
        return self.is_unmatched | np.any([self._is_above(target) for target in missing], axis=0)

    def of_matched_species(self, target: int) -> np.ndarray:
        """That a table names a species somewhere does not show that its classifier always got so far."""
        return self.is_vague & ~self.is_by_id & (self.stems == self.model_names[target].stem)

    def of_other_nomenclature(self, target: int) -> np.ndarray:
        """It may hide in a wider taxon that the table has not split, as Gardnerella does in GTDB's Bifidobacterium."""
        wanted = self.translator.taxa[target]
        genus = wanted.genera[0]
        wider = {*(wanted.genera[1:] if genus not in self.genera else ()), *wanted.splits[1:]}
        if genus not in self.genera:
            wider.add(wanted.host)
        elif not wanted.is_species or (self.columns == target).any():
            wider.clear()
        if wanted.is_species:
            wider.add(genus)

        flags = np.zeros(len(self.columns), bool)
        flags[[row for name in wider for row in self.rows_of.get(name, ())]] = True
        if (self.columns == target).any():  # beside it, a taxon with the model's own id is one that was told from it
            flags &= ~self.is_by_id
        flags[self.guests_of.get(wanted.written_genus, [])] = True
        return flags & (self.columns != target)

    def _is_above(self, target: int) -> np.ndarray:
        return self.is_by_name & self.keys.isin(self.model_names[target].path[:-1])

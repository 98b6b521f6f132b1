"""Which feature of a model each feature of a new table is."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from ..results.model import Model
from ..tables.lineages import collapsed, depth_of_taxa
from ..tables.names import lineages_or_ids
from ..tables.ranks import depths, parse_lineage
from ..tables.renamings import Taxon, read_taxon
from ..tables.taxon_names import Name
from .directory import Directory
from .numbered_ids import SharedId, find_coincidences
from .synonyms import Synonyms
from .translating import Translator

# As stored in `matched-by`; blank is unmatched.
Way = Literal["id", "synonym", "name", "higher taxon", "translation", "wider taxon", ""]


@dataclass(frozen=True)
class Matching:
    """`names`, `taxa`, `columns` and `ways` have an entry for each feature of the table."""

    known: pd.Index  # the model's features, then those that it leaves out
    directory: Directory  # of `known`
    translator: Translator  # likewise
    names: list[Name]
    taxa: list[Taxon]
    columns: np.ndarray  # the place in `known`, or -1
    ways: list[Way]

    @property
    def unmatched(self) -> np.ndarray:
        """The places in the table of the features that the model does not know."""
        return np.flatnonzero(self.columns < 0)

    def is_by(self, way: Way) -> np.ndarray:
        return np.array([each == way for each in self.ways], bool)


class Known:
    """A model's features, and the ways to look one up. A table mostly has the same names, so each is read once."""

    def __init__(self, model: Model) -> None:
        self.features = model.means.columns.append(pd.Index(model.ignored_features, object))
        self.lineages = model.lineages
        self.taxon_of = cache(read_taxon)
        shares = np.pad(model.means.mean().to_numpy(), (0, len(model.ignored_features)))
        taxa = list(map(self.taxon_of, self.features))
        self.directory = Directory([taxon.written for taxon in taxa], shares)
        self.translator = Translator(taxa, self.directory)

    def name_of(self, text: str) -> Name:
        return self.taxon_of(text).written

    def moved_species(self, taxa: pd.Series, taxonomy: Mapping[str, str]) -> dict[str, str]:
        """Feature -> lineage, for the species that must not be summed into their `taxa` before they are translated.

        Those are all the species of a genus that has lost one to a genus which the model has, and the table has not.
        """
        texts = {feature: taxonomy.get(feature, feature) for feature in taxa.index[taxa != ""].tolist()}
        below = {text: self.taxon_of(text) for text in set(texts.values()).difference(taxa.tolist())}
        genera = {taxon.written_genus for taxon in below.values()}
        moved = [taxon for taxon in below.values() if self.translator.files_elsewhere(taxon)]
        sources = {taxon.written_genus for taxon in moved if taxon.genera[0] not in genera}
        species = {text for text, taxon in below.items() if taxon.is_species and taxon.written_genus in sources}
        return {feature: text for feature, text in texts.items() if text in species}


def match(
    features: pd.Index, lineages: Mapping[str, str], known: Known, synonyms: Synonyms, *, exact: bool
) -> Matching:
    """Match each feature by a synonym, or else by its id, its name, its current name or a higher taxon, in that order.

    `lineages` name the features whose ids do not. With `exact`, only synonyms and identical ids count. An id such
    as ASV1 does not count if the model knows it by another lineage.
    """
    matcher = _Matcher(features, lineages, known)
    if synonyms:
        matcher.apply_synonyms(synonyms, exact=exact)
    if not exact:
        if lineages:
            matcher.match_collapsed_ids()
        matcher.match_names()
    if lineages and known.lineages:
        matcher.undo_coincidences(lineages, known.lineages)
    return Matching(
        matcher.known, matcher.directory, matcher.translator, matcher.names, matcher.taxa, matcher.columns, matcher.ways
    )


class _Matcher:
    """A matching under way. It starts from identical ids, and each step fills in further features."""

    def __init__(self, features: pd.Index, lineages: Mapping[str, str], known: Known) -> None:
        self.known = known.features
        self.directory = known.directory
        self.translator = known.translator

        self.name_of = known.name_of
        self.features = list(features)
        self.texts = lineages_or_ids(self.features, lineages)
        self.taxa = list(map(known.taxon_of, self.texts))
        self.names = [taxon.written for taxon in self.taxa]
        self.genera = {taxon.written_genus for taxon in self.taxa}
        self.columns = self.known.get_indexer(features)
        self.ways: list[Way] = ["id" if column >= 0 else "" for column in self.columns]

    def apply_synonyms(self, synonyms: Synonyms, *, exact: bool) -> None:
        for row, (feature, text, name) in enumerate(zip(self.features, self.texts, self.names, strict=True)):
            target = synonyms.of(feature, text, name) or self._synonym_of_genus(row, synonyms, exact=exact)
            if target:
                self._record(row, self._synonym_column(feature, target), "synonym")

    def match_collapsed_ids(self) -> None:
        """If the model's table was collapsed beforehand, features may have the lineages that made its ids."""
        width = max(feature.count(";") for feature in self.known) + 1
        if width == 1:
            return
        depth = depth_of_taxa(self.known) or width
        lineages = {text: parse_lineage(text) for text in dict.fromkeys(self.texts)}
        if all(depths(lineage)[-1] < depth for lineage in lineages.values()):  # they would pass for its leftovers
            return
        taxa = dict(zip(lineages, collapsed(lineages.values(), depth), strict=True))
        columns = self.known.get_indexer([taxa[text] for text in self.texts])
        for row in np.flatnonzero((self.columns < 0) & (columns >= 0)).tolist():
            if not self.translator.files_elsewhere(self.taxa[row]) or self.taxa[row].genera[0] in self.genera:
                self._record(row, columns[row], "id")

    def match_names(self) -> None:
        """Find the same taxon in another spelling, or else a higher taxon that holds it."""
        if (self.columns >= 0).all():
            return
        # A lineage that the table has letter for letter shows one database, whose other lineages are other taxa.
        by_id = {column for column, way in zip(self.columns, self.ways, strict=True) if way == "id"}
        taken = {column for column in by_id if ";" in self.known[column]}
        depth = self.directory.depth(self.names)
        current_depth = self.translator.directory.depth(taxon.name for taxon in self.taxa)
        for row in np.flatnonzero(self.columns < 0).tolist():
            taxon = self.taxa[row]
            is_named_by_taxonomy = self.texts[row] != self.features[row]
            column, way = self._same_taxon(row)
            if column >= 0:
                if column not in taken or is_named_by_taxonomy:
                    self._record(row, column, way)
            elif (column := self.translator.nearest(taxon)) >= 0:
                is_as_written = column == self.directory.above(self.names[row], depth)
                self._record(row, column, "higher taxon" if is_as_written else "translation")
            elif self.translator.files_elsewhere(taxon):
                continue
            elif (column := self.directory.above(self.names[row], depth)) >= 0:
                self._record(row, column, "higher taxon")
            elif (column := self.translator.directory.above(taxon.name, current_depth)) >= 0:
                self._record(row, column, "translation")

    def undo_coincidences(self, lineages: Mapping[str, str], model_lineages: Mapping[str, str]) -> None:
        pairs = {}
        for row in np.flatnonzero(self.columns >= 0).tolist():
            feature = self.known[self.columns[row]]
            if self.ways[row] in ("id", "name") and self.features[row] in lineages and feature in model_lineages:
                pairs[row] = SharedId(feature, self.names[row], self.name_of(model_lineages[feature]))
        for row in find_coincidences(pairs):
            self._record(row, -1, "")

    def _record(self, row: int, column: int, way: Way) -> None:
        self.columns[row] = column
        self.ways[row] = way

    def _same_taxon(self, row: int) -> tuple[int, Way]:
        """A name in the feature's id goes before that of its lineage, and that before its current name."""
        for name in (self.name_of(self.features[row]), self.names[row]):
            if (column := self.directory.same(name)) >= 0:
                return column, "name"
        return self.translator.same(self.taxa[row]), "translation"

    def _synonym_of_genus(self, row: int, synonyms: Synonyms, *, exact: bool) -> str | None:
        """A genus takes along neither the species that the model has, nor into itself those that have left it."""
        name = self.names[row]
        if self.columns[row] >= 0 or (not exact and self.directory.same(name) >= 0):
            return None
        target = synonyms.of_genus(name)
        if target and self.translator.files_elsewhere(self.taxa[row]) and self.name_of(target).stem == name.stem:
            return None
        return target

    def _synonym_column(self, feature: str, target: str) -> int:
        column = self.known.get_loc(target) if target in self.known else self.directory.same(self.name_of(target))
        if column < 0:
            nearest = get_close_matches(target, list(self.known), 1)
            hint = f" (it has {nearest[0]!r})" if nearest else ""
            raise ValueError(
                f"The synonyms take {feature!r} for {target!r}, but the model has no such feature{hint}. "
                "Correct that row, or remove it."
            )
        return int(column)

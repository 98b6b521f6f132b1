"""Summing a model's features where a table does not tell them apart. A wider taxon is never divided among them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from ..models.valencia import is_valencia
from ..results.model import Model
from .matching import Matching

LEAST_UNRESOLVED = 0.1  # of the table's abundance of a wider taxon; less than that is left to the doubts
LEAST_BEYOND_A_REST = 0.5  # the same, where the model has a feature for the rest of that genus
OWN_IDS = 0.95  # of a table's abundance, from which it was named as the model was
LEAST_KEPT = 0.5  # of the distance between any two states
Rows = list[int] | np.ndarray | slice


class Group(NamedTuple):
    """What a model and a table have of one wider taxon."""

    name: str
    columns: list[int]  # places in the model
    rows: list[int]  # places in the table


class Widened(NamedTuple):
    model: Model
    matching: Matching
    summed: dict[str, list[str]]  # a wider taxon -> the model's features that were summed into it


def widen(model: Model, matching: Matching, shares: np.ndarray) -> Widened:
    """Compare at the wider taxon wherever the table knows only that, unless the states would become alike.

    `shares` are the totals of the table's features. The sum takes the place of the model's feature of that name, or
    else of the largest part, and the others are left empty.
    """
    groups = list(_split_taxa(model, matching, shares))
    # VALENCIA defines its types by genera, but for the species of Lactobacillus.
    if is_valencia(model.states) and not _is_much(shares, matching.is_by("id"), slice(None), OWN_IDS):
        groups += _unresolved_genera(model, matching, shares)

    if not groups:
        return Widened(model, matching, {})

    means = model.means.to_numpy(copy=True)
    means /= means.sum(axis=1, keepdims=True)
    distances = pdist(means, "cityblock")
    least_distances = LEAST_KEPT * distances
    targets = np.append(np.arange(len(matching.known)), -1)  # where each place in the model goes, and the unmatched
    columns = matching.columns.copy()
    ways = list(matching.ways)
    names = {}
    for group in groups:
        members = np.unique(targets[group.columns])
        sums = means[:, members].sum(axis=1, keepdims=True)
        remaining = distances - pdist(means[:, members], "cityblock") + pdist(sums, "cityblock")
        if (remaining < least_distances).any():
            continue
        namesake = matching.translator.directory.first_of([group.name])
        target = namesake if namesake in members else members[means[:, members].sum(axis=0).argmax()]
        distances = remaining
        means[:, members] = 0
        means[:, [target]] = sums
        targets[np.isin(targets, members)] = target
        names[target] = group.name.capitalize()
        for row in group.rows:
            if ways[row] != "synonym" and (columns[row] < 0 or len(members) > 1):
                columns[row] = target
                ways[row] = "wider taxon"

    parts = {name: list(matching.known[targets[:-1] == target]) for target, name in names.items()}
    summed = {name: features for name, features in parts.items() if len(features) > 1}
    matching = replace(matching, columns=targets[columns], ways=ways)
    return Widened(summed_model(model, targets) if summed else model, matching, summed)


def _split_taxa(model: Model, matching: Matching, shares: np.ndarray) -> Iterator[Group]:
    """The taxa that one side has split and the other has not, or otherwise. Sides that share a part split alike."""
    model_taxa = matching.translator.taxa[: model.means.shape[1]]
    split = {taxon.splits[-1] for taxon in (*model_taxa, *matching.taxa) if len(taxon.splits) > 1}
    columns_of = defaultdict(list)
    for column, taxon in enumerate(model_taxa):
        if taxon.splits[-1] in split:
            columns_of[taxon.splits[-1]].append(column)
    rows_of = defaultdict(list)
    for row, taxon in enumerate(matching.taxa):
        if taxon.splits[-1] in columns_of:
            rows_of[taxon.splits[-1]].append(row)
        elif taxon.genera[-1] in columns_of:
            rows_of[taxon.genera[-1]].append(row)
    both_follow_gtdb = not matching.translator.genera_of_gtdb.isdisjoint(taxon.written_genus for taxon in matching.taxa)

    for wide, rows in sorted(rows_of.items()):
        taxa = [matching.taxa[row] for row in rows]
        model_parts = {model_taxa[column].splits[0] for column in columns_of[wide]} - {wide}
        table_parts = {taxon.splits[0] for taxon in taxa if taxon.splits[-1] == wide} - {wide}
        if not (model_parts or table_parts) or model_parts & (table_parts | {taxon.written_genus for taxon in taxa}):
            continue
        if wide in matching.translator.genera and matching.translator.directory.first_of([wide]) < 0:
            continue  # the model has that genus as species, and the parts alone are not it
        rows = _within(matching, rows, columns_of[wide])
        unresolved = [row for row in rows if matching.taxa[row].splits[-1] == wide]
        if not model_parts:
            yield Group(wide, columns_of[wide], unresolved)
        elif rows and not both_follow_gtdb:  # or else the table lacks those parts because its samples do
            # NCBI says where each species went. Nothing says which are in Prevotella_9 or Blautia_A.
            has_suffixed_parts = any(" " in part for part in model_parts)
            if has_suffixed_parts or _is_much(shares, unresolved, rows, LEAST_UNRESOLVED):
                yield Group(wide, columns_of[wide], rows)


def _unresolved_genera(model: Model, matching: Matching, shares: np.ndarray) -> Iterator[Group]:
    """The genera of which the model has species, and the table much without any."""
    model_taxa = matching.translator.taxa[: model.means.shape[1]]
    columns_of = defaultdict(list)
    for column, taxon in enumerate(model_taxa):
        for genus in taxon.genera:
            columns_of[genus].append(column)

    rows_of = defaultdict(list)
    bare_rows_of = defaultdict(list)
    for row, taxon in enumerate(matching.taxa):
        column = matching.columns[row]
        is_resolved = taxon.is_species or (column >= 0 and bool(matching.translator.taxa[column].name.epithet))
        genera = [genus for genus in (taxon.stand_in or taxon).genera if genus in columns_of]
        for genus in genera:
            rows_of[genus].append(row)
        if genera and not is_resolved and matching.ways[row] != "synonym":
            bare_rows_of[genera[0]].append(row)

    for genus, bare_rows in sorted(bare_rows_of.items()):
        rows = _within(matching, rows_of[genus], columns_of[genus])
        has_a_rest = (matching.columns[bare_rows] >= 0).any()
        if _is_much(shares, bare_rows, rows, LEAST_BEYOND_A_REST if has_a_rest else LEAST_UNRESOLVED):
            yield Group(genus, columns_of[genus], rows)


def _within(matching: Matching, rows: list[int], columns: list[int]) -> list[int]:
    """The rows that were matched to one of `columns`, or to nothing without belonging elsewhere."""
    is_elsewhere = matching.translator.files_elsewhere
    return [
        row
        for row in rows
        if matching.columns[row] in columns or (matching.columns[row] < 0 and not is_elsewhere(matching.taxa[row]))
    ]


def _is_much(shares: np.ndarray, part: Rows, whole: Rows, least: float) -> bool:
    return bool(shares[part].sum() > least * shares[whole].sum())


def summed_model(model: Model, targets: np.ndarray) -> Model:
    """A Dirichlet's parameters add up as shares do, so this holds for a mixture too."""

    def summed(profiles: pd.DataFrame) -> pd.DataFrame:
        values = np.zeros(profiles.shape)
        np.add.at(values.T, targets[: profiles.shape[1]], profiles.to_numpy().T)
        return pd.DataFrame(values, profiles.index, profiles.columns)

    return replace(model, means=summed(model.means), medoids=summed(model.medoids), exemplars=summed(model.exemplars))

"""From a feature table to the profiles that are compared. Everything stays sparse."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..settings import Preparation
from ..wording import some
from .depths import reads_needed, too_few_reads
from .lineages import refuse_unrelated, taxa_at_level
from .members import membership
from .merged import translate_merged
from .mistakes import refuse_totals, refuse_transposed, transposed_error
from .names import lineages_or_ids
from .namesakes import unite
from .ranks import has_several_fields
from .stacks import NO_PARENT, find_parents, without_rounding

BLOCK = 4096  # samples
EQUAL_TOTALS = 1e-12  # totals this close differ only by rounding
SHARE_MARGIN = 1e-9  # keeps a taxon that is right on the limit on one side, for counts and fractions alike


@dataclass(frozen=True)
class Table:
    """Finite, non-negative abundances, with a row per sample. Both axes are in id order."""

    values: sparse.csr_array
    samples: pd.Index
    features: pd.Index

    @classmethod
    def of(cls, values: sparse.sparray | np.ndarray, samples: pd.Index, features: pd.Index) -> "Table":
        if not len(samples) or not len(features):
            raise ValueError(
                f"The table is empty: it has {len(samples)} samples and {len(features)} features. "
                "Check the filters that made it."
            )
        rows = samples.argsort()
        columns = features.argsort()
        ordered = sparse.csr_array(values, dtype=float)[rows][:, columns]
        ordered.sort_indices()
        ordered.eliminate_zeros()
        table = cls(ordered, samples[rows], features[columns])
        table._refuse_non_abundances()
        refuse_transposed(table.values, table.samples, table.features)
        if not table.is_stacked:
            refuse_totals(table.values, table.features)
        return table

    @cached_property
    def parents(self) -> np.ndarray:
        """Where ranks are stacked, the place of the feature that includes each one."""
        return find_parents(list(self.features), self.values)

    @property
    def is_stacked(self) -> bool:
        return bool((self.parents != NO_PARENT).any())

    def _refuse_non_abundances(self) -> None:
        data = self.values.data
        wrong = np.flatnonzero(~np.isfinite(data) | (data < 0))
        if not len(wrong):
            return
        first = wrong[0]
        sample = self.samples[np.searchsorted(self.values.indptr, first, side="right") - 1]
        feature = self.features[self.values.indices[first]]
        if np.isfinite(data[first]):
            remedy = (
                "Log-ratios such as CLR cannot be used: give the table from before that step, or score its "
                "Aitchison distances with score-distances."
            )
        else:
            remedy = "Replace missing values by 0, or remove the sample."
        raise ValueError(
            f"Sample {sample!r} has the value {data[first]:g} for feature {feature!r}, but abundances must be "
            f"finite and not negative ({len(wrong):,} of the table's values are not). {remedy}"
        )

    def taxa(self, taxonomy: Mapping[str, str] | None, level: int | None, *, translate: bool = True) -> pd.Series:
        """The taxon that each feature is summed into. Without a level, that is itself or another spelling of it."""
        names = list(self.features)
        if taxonomy:
            self._refuse_unrelated(taxonomy)
        if level:
            names = taxa_at_level(names, taxonomy, level)
        else:
            self._refuse_stacked()
        if any(map(has_several_fields, names)):
            names = unite(names, self.values)
        if translate:
            lineages = lineages_or_ids(self.features, taxonomy if level else None)
            names = translate_merged(names, lineages, self.values)
        return pd.Series(names, self.features.rename("feature-id"), name="taxon", dtype=object)

    def _refuse_unrelated(self, taxonomy: Mapping[str, str]) -> None:
        has_features = any(feature in taxonomy for feature in self.features)
        if not has_features and any(sample in taxonomy for sample in self.samples):
            raise transposed_error("the taxonomy has its samples, and none of its features")
        refuse_unrelated(list(self.features), taxonomy)

    def _refuse_stacked(self) -> None:
        if self.is_stacked:
            sums = self.features[np.unique(self.parents[self.parents != NO_PARENT])]
            raise ValueError(
                f"The table stacks several taxonomic ranks, as MetaPhlAn and Kraken write them: {some(sums, 2)} are "
                "sums of other features, so reads would count more than once. Choose one rank with `level` "
                "(6 is genus and 7 is species)."
            )


@dataclass(frozen=True)
class Profiles:
    """The samples that can be compared, as shares of each sample's whole."""

    values: sparse.csr_array
    samples: pd.Index
    features: pd.Index
    ignored_features: pd.Index  # those that `taxa` left out
    excluded: dict[str, str]  # sample id -> why it cannot be compared
    depths: np.ndarray  # each sample's total in the table: its reads, if those were counts

    @cached_property
    def totals(self) -> np.ndarray:
        return np.asarray(self.values.sum(axis=1))

    @property
    def amounts(self) -> np.ndarray:
        """Each stored entry of `values` as the table had it: in reads, if those were counts."""
        return self.values.data * np.repeat(self.depths, np.diff(self.values.indptr))

    def only(self, kept: np.ndarray | slice) -> "Profiles":
        return replace(self, values=self.values[kept], samples=self.samples[kept], depths=self.depths[kept])

    def blocks(self) -> Iterator["Profiles"]:
        """A few thousand samples at a time, for work whose temporary arrays are several times the table."""
        for start in range(0, len(self.samples), BLOCK):
            yield self.only(slice(start, start + BLOCK))

    def without(self, samples: tuple[str, ...], reason: str) -> "Profiles":
        return replace(self.only(~self.samples.isin(samples)), excluded=self.excluded | dict.fromkeys(samples, reason))

    @property
    def have_equal_totals(self) -> bool:
        return bool(np.ptp(self.totals) < EQUAL_TOTALS)


def prepare(table: Table, taxa: pd.Series, preparation: Preparation) -> Profiles:
    """Sum features into `taxa`, scale each sample to 1, and keep the taxa asked for without scaling again.

    `taxa` names each feature's taxon. A sample with too few reads, or left with none, is excluded, with the reason.
    """
    values, features = _collapse(table, taxa)
    depths = np.asarray(values.sum(axis=1))
    needed = reads_needed(table.values.data, depths, preparation.min_reads)
    has_reads = (depths > 0) & (depths >= needed)
    excluded = {
        sample: too_few_reads(needed) if depth else "no reads"
        for sample, depth in zip(table.samples[~has_reads], depths[~has_reads], strict=True)
    }
    samples = table.samples[has_reads]
    values = scale_rows(values if has_reads.all() else values[has_reads])

    kept = np.ones(len(features), bool)
    if preparation.taxa != "all" and len(samples):
        mean_shares = np.asarray(values.sum(axis=0)) / len(samples)
        kept = _chosen_taxa(mean_shares, preparation)
        values = values[:, kept]

    usable = np.diff(values.indptr) > 0
    excluded |= dict.fromkeys(samples[~usable], f"no reads among the {preparation.taxa} taxa")
    return Profiles(
        values=values[usable],
        samples=samples[usable],
        features=features[kept],
        ignored_features=features[~kept],
        excluded=dict(sorted(excluded.items())),
        depths=depths[has_reads][usable],
    )


def samples_with_reads(table: Table, min_reads: int | None) -> pd.Index:
    """Those that have enough, at whichever level and on whichever taxa they are compared."""
    return prepare(table, table.features.to_series(), Preparation(min_reads=min_reads)).samples


def _chosen_taxa(mean_shares: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Which taxa are the dominant ones, or the non-dominant ones if those were asked for."""
    is_dominant = mean_shares >= preparation.dominant_share * (1 - SHARE_MARGIN)
    is_chosen = is_dominant if preparation.taxa == "dominant" else ~is_dominant
    if not mean_shares[is_chosen].any():
        raise ValueError(
            f"No taxon is {preparation.taxa} at a `dominant_share` of {preparation.dominant_share:g}: the largest "
            f"share of the table is {mean_shares.max():.3g}. Change `dominant_share`, or set `taxa` to all."
        )
    return is_chosen


def seen_features(profiles: Profiles) -> Profiles:
    """Without the features that have no read."""
    is_seen = np.bincount(profiles.values.indices, minlength=len(profiles.features)) > 0
    return replace(profiles, values=profiles.values[:, is_seen], features=profiles.features[is_seen])


def scale_rows(values: sparse.csr_array) -> sparse.csr_array:
    """Each row as shares of its total. An empty row stays empty."""
    totals = np.repeat(np.asarray(values.sum(axis=1)), np.diff(values.indptr))
    return sparse.csr_array((values.data / totals, values.indices, values.indptr), values.shape)


def _collapse(table: Table, taxa: pd.Series) -> tuple[sparse.csr_array, pd.Index]:
    """The (sample, taxon) sums, and the taxa. Scores of release 0.1 leave the taxa of some stacked features blank."""
    if (taxa.to_numpy() == table.features.to_numpy()).all() and not table.is_stacked:
        return table.values, table.features
    targets, names = pd.factorize(taxa.mask(taxa == ""), sort=True)
    weights = membership(targets, len(names))
    if not table.is_stacked:
        return (table.values @ weights).sorted_indices(), names

    # What a feature adds to its taxon is taken from its parent's, which keeps the reads that got no deeper name.
    is_child = (targets >= 0) & (table.parents != NO_PARENT)
    weights = weights - membership(np.where(is_child, targets[table.parents], -1), len(names))
    values = without_rounding((table.values @ weights).sorted_indices())
    is_rest = weights.min(axis=0).toarray().ravel() < 0
    is_kept = ~is_rest | (values.sum(axis=0) > 0)
    return values[:, is_kept], names[is_kept]

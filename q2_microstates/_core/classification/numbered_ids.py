"""Ids such as ASV1, which each study gives to a sequence of its own."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..tables import feature_ids
from ..tables.members import membership
from ..tables.taxon_names import Name

SEQUENCE = re.compile(f"{feature_ids.HASH}|{feature_ids.SEQUENCE}")  # an id that is the same in every study
NUMBER = re.compile(r"\d")
SERIAL = re.compile(feature_ids.SERIAL)
FEWEST_SERIALS = 150  # with fewer ids or samples, a study's own ids seldom prove themselves
FEWEST_SAMPLES = 20
LEAST_EVIDENCE = 3  # standard deviations
ROOT = 0.25  # lets rare features count


class SharedId(NamedTuple):
    """A feature that both a table and a model have, with the taxon that each takes it for."""

    id: str
    in_table: Name
    in_model: Name

    @property
    def is_numbered(self) -> bool:
        return bool(NUMBER.search(self.id)) and not SEQUENCE.fullmatch(self.id)

    @property
    def agrees(self) -> bool:
        """One classifier may have got further than the other."""
        return self.in_table.lies_within(self.in_model) or self.in_model.lies_within(self.in_table)


def find_coincidences(shared: Mapping[int, SharedId]) -> list[int]:
    """The keys of the numbered ids that stand for different features in the table and in the model.

    Those are the ids whose lineages disagree. If most do, the ids are another study's, and a lineage that is too
    vague to disagree, such as a bare Bacteria, is no reason to trust its id.
    """
    numbered = {key: each for key, each in shared.items() if each.is_numbered}
    disagreeing = [key for key, each in numbered.items() if not each.agrees]
    if len(disagreeing) <= len(numbered) / 2:
        return disagreeing
    return [key for key, each in numbered.items() if each.in_table.key != each.in_model.key]


def in_serial_order(ids: Mapping[int, str]) -> list[int]:
    """The keys of the ids that are serial numbers, by number."""
    numbers = {key: int(found["serial"]) for key, id_ in ids.items() if (found := SERIAL.fullmatch(id_))}
    return sorted(numbers, key=numbers.__getitem__)


def seem_another_studys(shares: sparse.csr_array, states: np.ndarray, means: np.ndarray) -> bool:
    """Whether ids that no lineage vouches for agree in nothing but their order. The features are in serial order.

    Studies number their features by abundance, so any two look alike. But only in the same study does a feature that
    exceeds its neighbours in a state's `means` also exceed them in the samples that are nearest to that state. The
    features' products of both excesses are held against zero by their signed ranks.
    """
    if shares.shape[0] < FEWEST_SAMPLES or shares.shape[1] < FEWEST_SERIALS:
        return False
    pooled = (membership(states, len(means)).T @ shares.power(ROOT)).toarray()
    products = (np.diff(pooled, 2) * np.diff(means**ROOT, 2)).sum(axis=0)
    signed_ranks = np.sign(products) * (np.abs(products).argsort(kind="stable").argsort() + 1)
    return bool(signed_ranks.sum() < LEAST_EVIDENCE * np.linalg.norm(signed_ranks))

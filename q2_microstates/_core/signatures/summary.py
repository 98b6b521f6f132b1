"""What the report of signatures says."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..description.composition import Composition, abundance_ranks, compose
from ..results.borders import Border
from ..results.model import Model
from ..results.states import Factoring, States
from ..results.states_table import FIT_COLUMN, POOR_FIT, WEIGHT_PREFIX
from ..tables.profiles import Profiles
from ..verdict.results import Outlook
from .results import FIRM_VOTES, RELIABLE

MOSTLY_ONE = 0.9  # of a sample's weight; Frioux et al. call such a sample monodominant


def compose_signatures(model: Model) -> Composition:
    """Each signature's taxa, as if it were the only sample of its state."""
    shares = model.means
    profiles = Profiles(sparse.csr_array(shares), shares.index, shares.columns, pd.Index([]), {}, np.ones(len(shares)))
    return compose(shares.index.to_series(), profiles, model.lineages)


@dataclass(frozen=True)
class Summary:
    table: pd.DataFrame  # the states of the samples that were fitted
    borders: tuple[Border, ...]
    factoring: Factoring
    model: Model

    @classmethod
    def of(cls, states: States, model: Model) -> "Summary":
        has_weights = all(WEIGHT_PREFIX + name in states.table for name in model.states)
        factoring = states.factoring
        if factoring is None or not has_weights or len(factoring.recurrence["cosine"]) != len(model.states):
            raise ValueError("These states and this model do not come from one run of find-signatures. Run it again.")
        return cls(states.table.dropna(subset=FIT_COLUMN), states.borders, factoring, model)

    @property
    def k(self) -> int:
        return len(self.model.states)

    @property
    def verdict(self) -> str:
        return str(self.table["state-verdict"].iloc[0])

    @property
    def outlook(self) -> Outlook | None:
        return Outlook.of(self.borders, self.factoring.caveats.subjects or self.factoring.tested_samples)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """(sample, signature) weights, by leading signature and then from the purest sample to the most mixed."""
        names = list(self.model.states)
        weights = self.table[[WEIGHT_PREFIX + name for name in names]].set_axis(names, axis=1)
        return weights.iloc[np.lexsort((-weights.max(axis=1), weights.to_numpy().argmax(axis=1)))]

    @property
    def fits(self) -> pd.Series:
        """In the order of `weights`."""
        return self.table[FIT_COLUMN][self.weights.index]

    @property
    def poor_fits(self) -> int:
        return int((self.fits < POOR_FIT).sum())

    @property
    def share_of_nearly_pure(self) -> float:
        return float((self.weights.max(axis=1) >= MOSTLY_ONE).mean())

    @cached_property
    def composition(self) -> Composition:
        return compose_signatures(self.model)

    @property
    def taxon_ranks(self) -> pd.Series:
        """As in the table itself, whose mean shares the mean weights give back."""
        return abundance_ranks(self.weights.mean() @ self.composition.means)

    @cached_property
    def per_signature(self) -> pd.DataFrame:
        columns = {
            "name": self.composition.names,
            "mean_weight": self.weights.mean(),
            "samples_led": self.weights.idxmax(axis=1).value_counts().reindex(self.weights.columns, fill_value=0),
        }
        return pd.DataFrame(columns, self.weights.columns.rename("signature")).assign(**self.factoring.recurrence)

    @property
    def unreliable(self) -> list[str]:
        """The signatures that halves of the table often fail to show."""
        return list(self.per_signature.index[self.per_signature.recurrence < RELIABLE])

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return pd.DataFrame(self.factoring.ranks).set_index("k")

    @property
    def chosen_k(self) -> int:
        """By cross-validation, even where another was imposed."""
        return max(self.factoring.k_by_prediction, self.factoring.k_by_separation)

    @property
    def is_chosen_by_separation(self) -> bool:
        return self.factoring.k_by_separation > self.factoring.k_by_prediction

    @property
    def votes(self) -> int:
        """How many halvings, each by itself, choose the same number."""
        return int(self.ranks.votes[self.chosen_k])

    @property
    def is_firm(self) -> bool:
        return self.votes >= FIRM_VOTES

    @property
    def voted_range(self) -> tuple[int, int]:
        voted = self.ranks.index[self.ranks.votes > 0]
        return int(voted.min()), int(voted.max())

    @property
    def is_at_limit(self) -> bool:
        """Whether a higher `max_k` might give more signatures."""
        return self.chosen_k == len(self.ranks) >= self.factoring.max_k

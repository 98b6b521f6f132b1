"""What is stored of whether states recur across batches, and the answer that follows from it."""

from dataclasses import dataclass, replace
from statistics import median
from typing import ClassVar

LEAST_AGREEMENT = 0.65  # an adjusted Rand index: that of two equal clusters with a tenth of the samples misplaced


@dataclass(frozen=True)
class BatchRecurrence:
    name: str
    size: int
    agreement: float | None  # of its own clusters with the states; None where those are no algorithm's clusters


@dataclass(frozen=True)
class RecurrenceAtK:
    k: int
    internal_strength: float
    external_strength: float
    agreements: tuple[float, ...]  # of each batch's own clusters with those that half of the other batches predict

    @property
    def predicted(self) -> int:
        return sum(agreement >= LEAST_AGREEMENT for agreement in self.agreements)

    @property
    def median_agreement(self) -> float:
        return median(self.agreements)


@dataclass(frozen=True)
class Recurrence:
    algorithm: str
    metric: str
    k: int | None  # of the states, if they are that algorithm's clusters
    least_samples: int  # of a batch that is tested
    batches: tuple[BatchRecurrence, ...]  # none where fewer than two are large enough
    by_k: tuple[RecurrenceAtK, ...]
    least_agreement: ClassVar[float] = LEAST_AGREEMENT

    def without_states(self) -> "Recurrence":
        """What still holds once the states are no longer that algorithm's clusters."""
        return replace(self, k=None, batches=tuple(replace(batch, agreement=None) for batch in self.batches))

    @property
    def at_k(self) -> RecurrenceAtK | None:
        return next((row for row in self.by_k if row.k == self.k), None)

    @property
    def recurring(self) -> int:
        """The batches whose own clusters are both the states, and what other batches predict."""
        pairs = zip(self.batches, self.at_k.agreements, strict=True) if self.at_k else ()
        return sum(min(batch.agreement or 0, predicted) >= LEAST_AGREEMENT for batch, predicted in pairs)

    @property
    def states_recur(self) -> bool:
        return self.recurring > len(self.batches) / 2

    @property
    def recurring_ks(self) -> list[int]:
        """Those at which most batches' own clusters are predicted, whatever the states are."""
        return [row.k for row in self.by_k if row.predicted > len(self.batches) / 2]

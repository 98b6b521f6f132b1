"""What a reader should know before trusting states."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Caveats:
    """What a reader should know before trusting states."""

    subjects: int  # 0 where none were given
    is_by_subject: bool  # whether the verdict counted subjects; version 0.1 did not with under 20
    blank_subjects: int  # samples
    owned: dict[str, tuple[str, float]]  # state -> the subject that it nearly is, and that one's share
    depth_bound: dict[str, tuple[float, float]]  # state -> the median reads inside and outside
    unassigned: tuple[str, ...]  # states led by unassigned reads
    narrow: dict[str, float]  # of the states that are not owned: state -> the share of its two main subjects, if most
    host: dict[str, float]  # state -> the share of the host's reads, if those lead it
    unshared: dict[str, tuple[str, ...]]  # state -> the states with which it shares almost no feature
    batches: int  # 0 where none were given
    batch_bound: dict[str, tuple[str, float, float]]  # state -> a batch, and its share inside and outside

    @property
    def clauses(self) -> dict[str, list[str]]:
        """State -> its words in state-caveat. They name no subject or batch, since models pass them on."""
        flagged: dict[str, Iterable[str]] = {
            "mostly one subject": self.owned,
            "mostly one or two subjects": self.narrow,
            "follows read depth": self.depth_bound,
            "follows a batch": self.batch_bound,
            "led by host reads": self.host,
            "led by unassigned reads": self.unassigned,
            "shares almost no feature with another state": self.unshared,
        }
        clauses: dict[str, list[str]] = {}
        for clause, states in flagged.items():
            for state in states:
                clauses.setdefault(state, []).append(clause)
        return clauses

    @property
    def units(self) -> Literal["subjects", "samples"]:
        return "subjects" if self.is_by_subject else "samples"

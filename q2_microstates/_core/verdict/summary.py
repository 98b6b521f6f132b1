"""What a report says of a states table as a whole."""

from typing import NamedTuple

import pandas as pd

from ..wording import natural_order


class StatesSummary(NamedTuple):
    sizes: dict[str, int]  # state -> its samples
    groups: dict[str, dict[str, int]]  # state -> how many of its samples each group holds, the most first
    group_count: int
    blanks: dict[str, int]  # why samples have no state -> how many, the commonest first

    @classmethod
    def of(cls, table: pd.DataFrame) -> "StatesSummary":
        """`table` has a row per sample, with its state, its group and, if any state is blank, its note."""
        groups = {str(state): rows for state, rows in table.groupby("state")["state-group"]}
        notes = table.reindex(columns=["state-note"])["state-note"]
        return cls(
            sizes={state: len(rows) for state, rows in groups.items()},
            groups={state: rows.value_counts().to_dict() for state, rows in groups.items()},
            group_count=table["state-group"].nunique(),
            blanks=notes[table.state.isna()].value_counts().to_dict(),
        )

    @property
    def labelled(self) -> int:
        return sum(self.sizes.values())

    @property
    def outside_main_group(self) -> int:
        """How many samples lie in another group than most of their state does."""
        return sum(sum(sorted(counts.values())[:-1]) for counts in self.groups.values())

    @property
    def lumping_states(self) -> list[str]:
        """Those with samples in more than one group."""
        return natural_order(state for state, groups in self.groups.items() if len(groups) > 1)

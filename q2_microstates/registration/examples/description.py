"""Describing states, and looking within them."""

from qiime2.sdk.usage import Usage

from .common import assert_states, column_of, named, run


def import_labels(use: Usage) -> None:
    (states,) = run(use, "states_from_labels", named("states"), labels=column_of(use, "planted"))
    assert_states(states, r"simulated-001-01\t[ABC]\t")

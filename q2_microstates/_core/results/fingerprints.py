"""Hashes that tell whether a table has changed. Artifacts hold them, so the hashed text must never change."""

import hashlib

import pandas as pd


def labels_fingerprint(states: pd.DataFrame) -> str:
    """Tells whether labels were edited."""
    return _digest(states[["state", "state-group"]].sort_index().to_csv())


def scores_fingerprint(scores: pd.DataFrame) -> str:
    """Tells whether states were selected from these very scores."""
    return _digest(scores.to_csv(float_format="%.9f"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""Labels that may be one, typed in two ways. They may also be two, so they are neither merged nor refused."""

from collections.abc import Iterable

import pandas as pd

from .wording import natural_order, some


def lookalikes(labels: Iterable[str], kind: str) -> list[str]:
    """A notice that names them, or none. `kind` is what they are, such as subjects."""
    names = pd.Series(natural_order(labels), dtype=object)
    keys = names.str.normalize("NFKC").str.casefold().str.rstrip(".").sort_values(kind="stable")
    if not len(alike := names[keys.index[keys.duplicated(keep=False)]]):
        return []
    return [
        f"These count as different {kind}, but look alike: {some(alike, 10)}. If they are one, spell them the same."
    ]

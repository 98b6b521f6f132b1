"""states-from-labels."""

import qiime2

from .._core.results import States


def states_from_labels(labels: qiime2.MetadataColumn, blank_labels: list[str] | None = None) -> States:
    from .._core.labels import imported_states

    values = labels.to_series()
    if labels.type == "numeric" and len(decimals := values[values % 1 > 0]):
        raise ValueError(
            f"The column {labels.name!r} holds decimal numbers, such as {decimals.iloc[0]:g} for sample "
            f"{decimals.index[0]!r}, so labels such as 1.1 and 1.10 would count as one. If they are labels and not "
            "measurements, mark the column as categorical in a `#q2:types` row below the header."
        )
    return imported_states(values, blank_labels or ())

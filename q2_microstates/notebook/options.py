"""The checks that QIIME 2 makes of an action's parameters. A test holds them to the registered types."""

from collections.abc import Callable
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from .._core.settings import ALGORITHMS, METRICS, TAXA
from .._core.wording import some


class Kind(NamedTuple):
    wanted: str
    holds: Callable[[Any], bool]
    plain: Callable[[Any], Any]  # notebooks pass NumPy's numbers and arrays too


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _whole(low: int, high: float = inf) -> Kind:
    wanted = f"a whole number from {low}" + (f" to {high:,}" if high < inf else " up")
    return Kind(wanted, lambda value: _is_number(value, Integral) and low <= value <= high, int)


def _up_to_one(low: int) -> Kind:
    return Kind(f"a number from {low} to 1", lambda value: _is_number(value, Real) and low <= value <= 1, float)


def _one_of(names: tuple[str, ...]) -> Kind:
    return Kind(f"one of {some(names)}", lambda value: isinstance(value, str) and value in names, str)


def _some_of(names: tuple[str, ...]) -> Kind:
    def holds(values: Any) -> bool:
        return isinstance(values, list | tuple | set | np.ndarray) and all(map(_one_of(names).holds, values))

    return Kind(f"a list of any of {some(names)}", holds, tuple)


def _optional(kind: Kind) -> Kind:
    return Kind(
        f"{kind.wanted}, or None",
        lambda value: value is None or kind.holds(value),
        lambda value: None if value is None else kind.plain(value),
    )


FLAG = Kind("True or False", lambda value: isinstance(value, bool | np.bool_), bool)
K = _whole(2, 100)
KINDS = {
    "level": _optional(_whole(1)),
    "taxa": _one_of(TAXA),
    "dominant_share": Kind("a number between 0 and 1", lambda value: _is_number(value, Real) and 0 < value < 1, float),
    "metrics": _optional(_some_of(METRICS)),
    "algorithms": _optional(_some_of(ALGORITHMS)),
    "min_k": K,
    "max_k": K,
    "resamples": _whole(2, 10_000),
    "max_samples": _whole(100),
    "min_silhouette": _up_to_one(-1),
    "min_prediction_strength": _up_to_one(0),
    "min_jaccard": _up_to_one(0),
    "min_state_size": _whole(1),
    "decide_by": _optional(_one_of(ALGORITHMS)),
    "k": _optional(K),
    "accept_valleys": FLAG,
    "ignore_missing_samples": FLAG,
    "random_seed": _whole(0),
    "n_jobs": Kind(
        "a number of threads, or 'auto' for every core",
        lambda value: _whole(0).holds(value) or _one_of(("auto",)).holds(value),
        lambda value: 0 if value == "auto" else int(value),
    ),
}


def checked(given: dict[str, Any]) -> dict[str, Any]:
    """The options among `given`, as Python's own types."""
    for name, kind in KINDS.items():
        if not kind.holds(given[name]):
            raise ValueError(f"`{name}` is {given[name]!r}, but must be {kind.wanted}.")
    return {name: kind.plain(given[name]) for name, kind in KINDS.items()}

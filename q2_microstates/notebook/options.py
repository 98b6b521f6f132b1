"""The checks that QIIME 2 makes of an action's parameters, from the same constraints."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._core.constraints import CONSTRAINTS, Constraint, Flag, Number, OneOf, SomeOf, ThreadCount, WholeNumber
from .._core.wording import some

OPTIONAL = ("level", "min_reads", "metrics", "algorithms", "decide_by", "k")  # these may be None


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options among `given`, as Python's own types: notebooks pass NumPy's numbers and arrays too."""
    options: dict[str, Any] = {}
    for name, constraint in CONSTRAINTS.items():
        value = given[name]
        if not is_allowed(name, value):
            raise _refusal(name, value, constraint)
        options[name] = None if value is None else _plain(constraint, value)
    return options


def checked_flag(name: str, value: Any) -> bool:
    if not _holds(Flag(), value):
        raise _refusal(name, value, Flag())
    return bool(value)


def _refusal(name: str, value: Any, constraint: Constraint) -> ValueError:
    wanted = f"{_wanted(constraint)}, or None" if name in OPTIONAL else _wanted(constraint)
    return ValueError(f"`{name}` is {value!r}, but must be {wanted}.")


def is_allowed(name: str, value: Any) -> bool:
    return name in OPTIONAL if value is None else _holds(CONSTRAINTS[name], value)


def _holds(constraint: Constraint, value: Any) -> bool:
    match constraint:
        case WholeNumber(low, high):
            return _is_number(value, Integral) and low <= value and (high is None or value <= high)
        case Number(start, end, inclusive):
            return _is_number(value, Real) and (start <= value <= end if inclusive else start < value < end)
        case OneOf(names):
            return isinstance(value, str) and value in names
        case SomeOf(names):
            is_list = isinstance(value, list | tuple | set | np.ndarray)
            return is_list and all(_holds(OneOf(names), each) for each in value)
        case Flag():
            return isinstance(value, bool | np.bool_)
        case ThreadCount():
            return _holds(WholeNumber(0), value) or _holds(OneOf(("auto",)), value)


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _wanted(constraint: Constraint) -> str:
    match constraint:
        case WholeNumber(low, high):
            return f"a whole number from {low} up" if high is None else f"a whole number from {low} to {high:,}"
        case Number(start, end, inclusive):
            return f"a number from {start} to {end}" if inclusive else f"a number between {start} and {end}"
        case OneOf(names):
            return f"one of {some(names)}"
        case SomeOf(names):
            return f"a list of any of {some(names)}"
        case Flag():
            return "True or False"
        case ThreadCount():
            return "a number of threads, or 'auto' for every core"


def _plain(constraint: Constraint, value: Any) -> Any:
    if isinstance(constraint, ThreadCount):
        return 0 if value == "auto" else int(value)
    return {WholeNumber: int, Number: float, OneOf: str, SomeOf: tuple, Flag: bool}[type(constraint)](value)

"""Handing a pipeline's arguments to its steps, and running those side by side."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

DEFAULT_POOLS = "recycle_microstates_"  # how q2cli's names for them begin


def arguments_for(step: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an action's arguments that one of its steps takes under the same name."""
    return {name: options[name] for name in inspect.signature(step).parameters if name in options}


def side_by_side(ctx: Any, action: str, variants: Iterable[dict[str, Any]], **shared: Any) -> list[Any]:
    """Start an action with one output for each variant of its arguments, and wait for all of them."""
    started = [ctx.get_action("microstates", action)(**shared, **variant)[0] for variant in variants]
    return [finished(each) for each in started]


def allow_overlapping_runs(ctx: Any) -> None:
    """q2cli gives all runs of a pipeline one recycle pool, and each removes it after saving its outputs.

    The later of two would fail there, so for these pools alone, this run's cache lets a second removal pass.
    """
    ctx.cache.remove = partial(_remove, ctx.cache)


def _remove(cache: Any, key: str) -> None:
    try:
        type(cache).remove(cache, key)
    except KeyError:
        if not key.startswith(DEFAULT_POOLS):
            raise


def finished(started: Any) -> Any:
    """Under --parallel, new results are promises and recycled ones are not. Older QIIME 2 releases refuse a mix."""
    return started.result() if hasattr(started, "result") else started

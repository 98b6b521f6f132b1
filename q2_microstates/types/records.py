"""The stored keys of the records that several artifacts hold. schema.py says how to change one."""

from .._core.results.borders import Border
from .._core.results.caveats import Caveats
from .._core.settings import Preparation
from .schema import NUMBER, TUPLE, DictOf, JsonObject, Key, OrNone, Record

PREPARATION = Record(Preparation, Key("level"), Key("taxa"), Key("dominant_share"), Key("min_reads", default=0))


def _upgrade_border(stored: JsonObject) -> JsonObject:
    """Version 0.1 compared two windows of equal width, so its counts give the ratio."""
    if "is_close_up" not in stored:
        return stored
    border = dict(stored)
    border["view"] = "close-up" if border.pop("is_close_up") else "line"
    border["ratio"] = border["in_valley"] / border["at_centre"] if border["at_centre"] else "nan"
    return border


BORDER = Record(
    Border,
    Key("names", TUPLE),
    Key("outcome", attribute="reading"),
    Key("is_decisive", default=False),
    Key("ratio", NUMBER),
    Key("ci_low", NUMBER, default="nan"),
    Key("ci_high", NUMBER, default="nan"),
    Key("p_value", NUMBER, default="nan"),
    Key("growth_to_settle", NUMBER, default="nan"),
    Key("view"),
    Key("in_valley"),
    Key("at_centre", attribute="at_peak"),
    Key("window", TUPLE),
    Key("peak_window", OrNone(TUPLE), default=None),
    Key("edges", TUPLE),
    Key("counts"),
    upgrade=_upgrade_border,
)
CAVEATS = Record(
    Caveats,
    Key("subjects"),
    Key("is_by_subject"),
    Key("blank_subjects"),
    Key("owned", DictOf(TUPLE)),
    Key("depth_bound", DictOf(TUPLE)),
    Key("unassigned", TUPLE),
    Key("narrow", default={}),
    Key("host", default={}),
    Key("unshared", DictOf(TUPLE), default={}),
    Key("batches", default=0),
    Key("batch_bound", DictOf(TUPLE), default={}),
)

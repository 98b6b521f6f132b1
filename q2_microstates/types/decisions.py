"""The stored keys of decision.json, which says how the states of a SampleData[StateAssignment] came about."""

from .._core.results.decision import Candidate, Decision, Estimate
from .._core.results.recurrence import BatchRecurrence, Recurrence, RecurrenceAtK
from .._core.results.states import Classifying, Factoring, Finding, States
from .._core.settings import Rule
from .records import BORDER, CAVEATS
from .schema import TUPLE, JsonObject, Key, OrNone, Record, TupleOf

RULE = Record(
    Rule,
    Key("min_silhouette"),
    Key("min_prediction_strength"),
    Key("min_jaccard"),
    Key("min_state_size"),
    Key("decide_by"),
    Key("k"),
    Key("accept_valleys"),
)
CANDIDATE = Record(Candidate, Key("k"), Key("metrics", TUPLE), Key("silhouette"), Key("fault"))
ESTIMATE = Record(Estimate, Key("metric"), Key("k"), Key("score"), Key("mean"), Key("error"), Key("resamples"))
DECISION = Record(
    Decision,
    Key("rule", RULE),
    Key("algorithm"),
    Key("winner", OrNone(CANDIDATE)),
    Key("lost", TupleOf(CANDIDATE)),
    Key("refined", TupleOf(ESTIMATE)),
    Key("close", TupleOf(ESTIMATE)),
    Key("alternative", OrNone(CANDIDATE)),
    Key("scores_fingerprint"),
)
FINDING = Record(Finding, Key("method"), Key("metric"), Key("jaccards"))
CLASSIFYING = Record(
    Classifying,
    Key("metric"),
    Key("algorithm"),
    Key("limits"),
    Key("min_matched_share"),
    Key("decline"),
    Key("missing"),
    Key("checks_typicality", default=False),
    Key("names", default={}),
    Key("summed", default={}),
    Key("rank", default=None),
)
RECURRENCE_OF_BATCH = Record(BatchRecurrence, Key("name"), Key("size"), Key("agreement"))
RECURRENCE_AT_K = Record(
    RecurrenceAtK, Key("k"), Key("internal_strength"), Key("external_strength"), Key("agreements", TUPLE)
)
RECURRENCE = Record(
    Recurrence,
    Key("algorithm"),
    Key("metric"),
    Key("k"),
    Key("least_samples"),
    Key("batches", TupleOf(RECURRENCE_OF_BATCH)),
    Key("by_k", TupleOf(RECURRENCE_AT_K)),
)
FACTORING = Record(
    Factoring,
    Key("is_imposed"),
    Key("max_k"),
    Key("random_seed"),
    Key("searched_samples"),
    Key("tested_samples"),
    Key("is_halved_by_subject"),
    Key("k_by_prediction"),
    Key("k_by_separation"),
    Key("ranks"),
    Key("recurrence"),
    Key("caveats", CAVEATS),
    Key("excluded"),
)


def _upgrade_states(stored: JsonObject) -> JsonObject:
    """Version 0.1 kept the borders within the finding, which only the states of select-states have."""
    finding = dict(stored.get("finding") or {})
    if "borders" not in finding:
        return stored
    return stored | {"borders": finding.pop("borders"), "finding": finding}


STATES = Record(
    States,
    Key("decision", OrNone(DECISION)),
    Key("finding", OrNone(FINDING)),
    Key("classifying", OrNone(CLASSIFYING)),
    Key("has_repeats", default=False),
    Key("batches", default=0),
    Key("borders", TupleOf(BORDER), default=[]),
    Key("factoring", OrNone(FACTORING), default=None),
    Key("recurrence", OrNone(RECURRENCE), default=None),
    tables=("table", "matches"),
    upgrade=_upgrade_states,
)
LABELS_KEY = "labels"  # beside those keys: the fingerprint of the labels that they describe

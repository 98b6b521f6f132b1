"""The actions that follow subjects through states."""

from typing import Any

from qiime2.plugin import Bool, Categorical, Choices, Float, Int, MetadataColumn, Numeric, Plugin, Range, Str

from .._core.dynamics.results import REPLICATE_HANDLINGS
from ..actions.dynamics import count_transitions, plot_dynamics
from ..types import dynamics
from .artifacts import register_artifact
from .examples import dynamics as examples
from .vocabulary import SHARE, cite, signature

COLUMN = MetadataColumn[Categorical | Numeric]
TRANSITIONS = "The probabilities and rates of switching, with 95% intervals."
ARGUMENTS: dict[str, Any] = {
    "transitions": (dynamics.MicrostateTransitions, TRANSITIONS),
    "times": (COLUMN, "Each sample's time: numbers, or ISO dates such as 2020-04-03."),
    "groups": (
        COLUMN,
        "A column that is fixed for each subject, such as a treatment arm. Each group gets its own estimates, and the "
        "groups are compared.",
    ),
    "exposure": (
        COLUMN,
        "A column that changes within subjects, such as a diet phase, with up to six values. Its effect is tested in "
        "each group. A blank means unknown.",
    ),
    "events": (
        COLUMN,
        "Perturbations to mark on the timeline, such as antibiotics. Blank, 0, no, none and false mean no event. An "
        "event's row need not be a sample.",
    ),
    "max_gap": (
        Float % Range(0, None, inclusive_start=False),
        "The longest gap between visits that counts as a step, in the time column's units or in days for dates.",
    ),
    "replicate_handling": (
        Str % Choices(REPLICATE_HANDLINGS),
        "What to do if a subject has several samples at one time: stop, take the state that over half have, take one "
        "at random, or drop them.",
    ),
    "from_first_visit": (Bool, "Count time from each subject's first visit."),
    "min_stability": (SHARE, "A sample with a lower `state-stability` is marked as unstable."),
    "resamples": "How many bootstraps of the subjects give the intervals.",
    "permutations": (
        Int % Range(1, 1_000_000, inclusive_end=True),
        "How many times subjects are shuffled in each test.",
    ),
}


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(dynamics.MicrostateTransitions)
    register_artifact(
        plugin,
        dynamics.MicrostateTransitions,
        dynamics.MicrostateTransitionsDirectoryFormat,
        dynamics.TRANSFORMERS,
        TRANSITIONS,
    )
    plugin.methods.register_function(
        **signature(count_transitions, "transitions", **ARGUMENTS),
        name="Count transitions between states",
        description=(
            "Estimates the probabilities and rates of switching between states, the mean stays and the long-run "
            "shares. For figures, use plot-dynamics."
        ),
        citations=cite("garciajimenez2019", "kalbfleisch1985", "liang1986"),
        examples={"count_steps": examples.count_steps},
    )
    plugin.visualizers.register_function(
        **signature(plot_dynamics, **ARGUMENTS),
        name="Plot how subjects move through states",
        description=(
            "Draws each subject's states or weights of signatures over time, with the estimates and tests of "
            "count-transitions."
        ),
        citations=cite("garciajimenez2019", "kalbfleisch1985", "liang1986", "kaplan1958", "benjamini1995"),
        examples={"plot_timelines": examples.plot_timelines},
    )

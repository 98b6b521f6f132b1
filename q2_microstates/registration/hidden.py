"""The tasks that pipelines split into, for QIIME 2 to run side by side.

A leading underscore hides an action from the help. These have no usage examples, since q2cli 2024.5 would print that
underscore as a dash, in a command that does not run.
"""

from qiime2.plugin import Choices, Int, List, Plugin, Range, Str

from .._core.manifold.results import LEARNERS
from ..actions.manifold import _learn_manifolds
from ..actions.robust.scoring import _merge_scores, _score_resamples
from ..types import hidden
from .artifacts import register_artifact
from .manifold import LEARNING
from .robust import METRICS, SCORING
from .vocabulary import cite, signature

PART_HELP = "Every partition, scored on a share of the resamples."
LEARNING_HELP = "Some learners' trials, and their best embeddings."


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(hidden.MicrostateScoresPart, hidden.MicrostateLearning)
    register_artifact(
        plugin,
        hidden.MicrostateScoresPart,
        hidden.MicrostateScoresPartDirectoryFormat,
        hidden.PART_TRANSFORMERS,
        PART_HELP,
    )
    register_artifact(
        plugin,
        hidden.MicrostateLearning,
        hidden.MicrostateLearningDirectoryFormat,
        hidden.LEARNING_TRANSFORMERS,
        LEARNING_HELP,
    )
    plugin.methods.register_function(
        **signature(
            _score_resamples,
            "scores_part",
            scores_part=(hidden.MicrostateScoresPart, PART_HELP),
            part=(Int % Range(1, None), "Which share of the resamples to score, from 1 to `num_partitions`."),
            num_partitions="How many shares there are.",
        ),
        name="Score every partition on a share of the resamples",
        description="One task of identify-states with `num_partitions`, which calls it for you.",
        citations=cite(*SCORING, *METRICS),
    )
    plugin.methods.register_function(
        **signature(
            _merge_scores, "scores", parts=(List[hidden.MicrostateScoresPart], "Each part of one run, in any order.")
        ),
        name="Merge the shares of _score-resamples",
        description="Gives the very scores of score-partitions. identify-states calls it for you.",
        citations=cite(*SCORING),
    )
    plugin.methods.register_function(
        **signature(
            _learn_manifolds,
            "learned",
            learned=(hidden.MicrostateLearning, LEARNING_HELP),
            subjects="Who or what each sample came from, to draw a subsample by subject.",
            methods=(List[Str % Choices(LEARNERS)], "The learners to search and fit; all six by default."),
        ),
        name="Search and fit some manifold learners",
        description="One task of assess-structure with `num_partitions`, which calls it for you.",
        citations=cite(*LEARNING),
    )

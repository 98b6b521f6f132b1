"""The inputs, parameters and outputs that several actions share, each with its type and help."""

import inspect
import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from q2_types.distance_matrix import DistanceMatrix
from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from q2_types.ordination import PCoAResults
from q2_types.sample_data import SampleData
from qiime2.plugin import (
    Bool,
    Categorical,
    Choices,
    CitationRecord,
    Collection,
    Float,
    Int,
    List,
    MetadataColumn,
    Numeric,
    Range,
    Str,
    Threads,
    Visualization,
)
from qiime2.sdk.util import is_semantic_type

from .._core import constraints
from .._core.manifold.results import LEARNERS, SEARCHES
from ..types.models import MicrostateModel
from ..types.robust import MicrostateScores
from ..types.states import StateAssignment

# JSON, because parsing BibTeX took half of the time that every qiime command spends loading the plugin.
_SOURCES = json.loads((files("q2_microstates") / "citations.json").read_bytes())
CITATIONS = {key: CitationRecord(**source) for key, source in _SOURCES.items()}


def _type_of(constraint: constraints.Constraint) -> Any:
    match constraint:
        case constraints.WholeNumber(low, high):
            return Int % Range(low, high, inclusive_end=high is not None)
        case constraints.Number(start, end, inclusive):
            return Float % Range(start, end, inclusive_start=inclusive, inclusive_end=inclusive)
        case constraints.OneOf(names):
            return Str % Choices(names)
        case constraints.SomeOf(names):
            return List[Str % Choices(names)]
        case constraints.Flag():
            return Bool
        case constraints.ThreadCount():
            return Threads


TYPES = {name: _type_of(constraint) for name, constraint in constraints.CONSTRAINTS.items()}
SHARE = _type_of(constraints.SHARE)
# The help of `max_samples` where a model is fitted to every sample.
VERDICT_SAMPLES = "The most samples that the verdict compares in pairs. The fit itself uses all."

RESULTS = {
    "table": (
        FeatureTable[Frequency | RelativeFrequency],
        "Counts, percentages or fractions.",
    ),
    "taxonomy": (FeatureData[Taxonomy], "The features' lineages, for summing to `level` and naming taxa."),
    "distance_matrix": (DistanceMatrix, "Any distances between the samples, such as UniFrac or Aitchison."),
    "states": (
        SampleData[StateAssignment],
        "Each sample's state, which other plugins take as metadata.",
    ),
    "scores": (MicrostateScores, "Every partition, with its scores."),
    "model": (MicrostateModel, "The states' profiles, for classify-samples."),
    "embedding": (PCoAResults, "The samples' coordinates, which Emperor can show."),
    "embeddings": (
        Collection[PCoAResults],
        "Each learner's best embedding, and the two maps, which Emperor can show.",
    ),
    "report": (Visualization, "The answer and its evidence."),
}

PARAMETERS = {
    "subjects": (
        MetadataColumn[Categorical | Numeric],
        "Who or what each sample came from. Give it whenever subjects were sampled repeatedly, so that their visits "
        "do not count as independent evidence.",
    ),
    "batches": (
        MetadataColumn[Categorical | Numeric],
        "Each sample's sequencing run, plate or study. A valley between states then counts only if it shows within "
        "batches, and a state that follows one batch is flagged.",
    ),
    "level": (
        TYPES["level"],
        "Sum features to this rank first: 2 is phylum, 5 family, 6 genus and 7 species. It needs `taxonomy`, unless "
        "the feature ids are lineages. In a table with stacked ranks, as from MetaPhlAn, it picks the rank.",
    ),
    "taxa": (
        TYPES["taxa"],
        "Compare samples on all taxa, on those that reach `dominant_share`, or on the rest.",
    ),
    "dominant_share": (
        TYPES["dominant_share"],
        "The mean relative abundance from which a taxon is dominant.",
    ),
    "min_reads": (
        TYPES["min_reads"],
        "A sample with fewer reads gets no state. The default for counts is 10 to 500, by the study's depth, and 0 "
        "keeps every sample.",
    ),
    "metrics": (
        TYPES["metrics"],
        "The distances to cluster on, by default all five. jsd is the Jensen-Shannon divergence, rjsd its root, and "
        "horn Morisita-Horn.",
    ),
    "algorithms": (
        TYPES["algorithms"],
        "Partitioning around medoids (pam), average linkage (hclust), or by default both.",
    ),
    "min_k": (TYPES["min_k"], "The fewest states to try."),
    "max_k": (TYPES["max_k"], "The most states to try."),
    "resamples": (
        TYPES["resamples"],
        "How many random splits and bootstraps test each partition.",
    ),
    "max_samples": (
        TYPES["max_samples"],
        "The most samples to compare in pairs. In a larger table, states are fitted on a subsample, and the other "
        "samples join the nearest.",
    ),
    "min_silhouette": (
        TYPES["min_silhouette"],
        "The mean silhouette that states must reach: how much nearer samples are to their own state than to the next.",
    ),
    "min_prediction_strength": (
        TYPES["min_prediction_strength"],
        "How well one half of the samples must predict the other's clusters, unless `min_jaccard` is reached.",
    ),
    "min_jaccard": (
        TYPES["min_jaccard"],
        "How well states must come back in bootstraps, unless `min_prediction_strength` is reached.",
    ),
    "min_state_size": (
        TYPES["min_state_size"],
        "The fewest samples in a state, so that a few outliers cannot pass as one.",
    ),
    "decide_by": (
        TYPES["decide_by"],
        "The algorithm whose scores decide. The default is pam, unless only hclust was scored.",
    ),
    "k": (TYPES["k"], "Impose this number of states, whatever the evidence."),
    "accept_valleys": (
        TYPES["accept_valleys"],
        "If no partition passes, return any groups that density valleys part. Turn it off for the published rule "
        "alone.",
    ),
    "method": (Str % Choices(LEARNERS), "The manifold learner. spectral is the Laplacian eigenmap."),
    "dimensions": (
        Int % Range(2, None) | Str % Choices("intrinsic"),
        "Take 2 for a figure, 3 for Emperor, or 'intrinsic' for the table's estimated dimension.",
    ),
    "search": (
        Str % Choices(SEARCHES),
        "A quick search tries a few settings of each learner, on at most 2,000 samples. A full one tries all of the "
        "paper's on all samples, and is slower.",
    ),
    "check_dominance": (
        Bool,
        "Repeat the analysis without the samples in which one taxon holds 70%. It doubles the time.",
    ),
    "metadata": (MetadataColumn[Categorical | Numeric], "A column to colour a further map by."),
    "subject_column": (
        Str,
        "The metadata column that says who or what each sample came from. Without it, repeated samples give far too "
        "small p-values.",
    ),
    "time_column": (
        Str,
        "The metadata column of times, as numbers or ISO dates. Tests then keep visits in order, and check for "
        "trends. It needs `subject_column`.",
    ),
    "ignore_missing_samples": (
        TYPES["ignore_missing_samples"],
        "Treat samples that the metadata or another input lacks as blank there, instead of stopping.",
    ),
    "random_seed": (TYPES["random_seed"], "The same seed gives the same result."),
    "n_jobs": (
        TYPES["n_jobs"],
        "How many threads to use, or 'auto' for every core. It never changes the result.",
    ),
    "num_partitions": (
        Int % Range(1, None),
        "How many tasks to split the slow step into, for --parallel or --recycle-pool. It never changes the result.",
    ),
}


def signature(function: Callable[..., Any], *outputs: str, **particular: str | tuple[Any, str]) -> dict[str, Any]:
    """The arguments that register `function`, from the names in its signature.

    `particular` gives the type and help of a name that is not shared, or replaces the help of one that is.
    """
    types, helps = {}, {}
    for name, entry in [*RESULTS.items(), *PARAMETERS.items(), *particular.items()]:
        if isinstance(entry, str):
            helps[name] = entry
        else:
            types[name], helps[name] = entry
    names = [name for name in inspect.signature(function).parameters if name not in ("ctx", "output_dir")]
    inputs = [name for name in names if is_semantic_type(types[name])]
    parameters = [name for name in names if name not in inputs]
    arguments = {
        "function": function,
        "inputs": {name: types[name] for name in inputs},
        "input_descriptions": {name: helps[name] for name in inputs},
        "parameters": {name: types[name] for name in parameters},
        "parameter_descriptions": {name: helps[name] for name in parameters},
    }
    if outputs:
        arguments["outputs"] = [(name, types[name]) for name in outputs]
        arguments["output_descriptions"] = {name: helps[name] for name in outputs}
    return arguments


def cite(*keys: str) -> list[Any]:
    return [CITATIONS[key] for key in keys]

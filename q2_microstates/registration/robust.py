"""The actions that find states, in a table, within states and in subsets of the taxa."""

from qiime2.plugin import Bool, Collection, List, Plugin, Str

from ..actions.robust.pipeline import identify_states
from ..actions.robust.reporting import plot_scores, report_states
from ..actions.robust.scoring import score_distances, score_partitions
from ..actions.robust.selection import select_states
from ..actions.robust.splitting import split_states
from ..actions.robust.subsets import compare_taxa_subsets, report_taxa_subsets
from .examples import robust as examples
from .vocabulary import RESULTS, cite, signature

SCORING = ("garciajimenez2019", "kaufman1990", "rousseeuw1987", "tibshirani2005", "hennig2007")
METRICS = ("lin1991", "bray1957", "horn1966", "faith1987")
SCORED_INPUT = {
    "table": "The table that was scored, unless a distance matrix was.",
    "distance_matrix": "The distance matrix that was scored, unless a table was.",
}
TO_NAME = "The features' lineages, to name taxa."  # for a report without `level`
STATES_BY_SUBSET = Collection[RESULTS["states"][0]]


def register(plugin: Plugin) -> None:
    _register_finding(plugin)
    _register_repeating(plugin)


def _register_finding(plugin: Plugin) -> None:
    """identify-states and its steps."""
    plugin.pipelines.register_function(
        **signature(
            identify_states,
            "states",
            "scores",
            "model",
            "report",
            table="Counts, percentages or fractions. Give this or `distance_matrix`.",
            distance_matrix=(
                "Any distances, such as UniFrac or Aitchison. They are scored in one task, and the states get no "
                "names and no usable model."
            ),
        ),
        name="Find robust community states in a feature table or a distance matrix",
        description=(
            "Start here. Clusters the samples in many ways, picks the best robust partition, and says whether its "
            "states are discrete or divisions of a continuum. If there are none, every sample's state is blank. To "
            "try other thresholds or another k, give the scores to select-states."
        ),
        citations=cite(*SCORING, *METRICS, "ma2022"),
        examples={
            "find_states": examples.find_states,
            "repeated_measures": examples.repeated_measures,
            "dominant_genera": examples.dominant_genera,
            "other_distances": examples.other_distances,
        },
    )
    plugin.methods.register_function(
        **signature(score_partitions, "scores"),
        name="Cluster a feature table in every way, and score each partition",
        description=(
            "The first and slowest step of identify-states, which scores each algorithm, metric and k. Go on with "
            "plot-scores or select-states."
        ),
        citations=cite(*SCORING, *METRICS),
        examples={"score_table": examples.score_table},
    )
    plugin.methods.register_function(
        **signature(score_distances, "scores"),
        name="Cluster a distance matrix in every way, and score each partition",
        description="Does the work of score-partitions on a distance matrix.",
        citations=cite(*SCORING),
        examples={"score_matrix": examples.score_matrix},
    )
    plugin.methods.register_function(
        **signature(select_states, "states", "model", **SCORED_INPUT),
        name="Choose states from scored partitions",
        description=(
            "The second step of identify-states. Of the partitions that reach the thresholds on two metrics, it picks "
            "the one with the highest silhouette. A test for density valleys then gives the verdict."
        ),
        citations=cite("garciajimenez2019", "gower1966"),
        examples={"stricter_silhouette": examples.stricter_silhouette, "impose_k": examples.impose_k},
    )
    plugin.visualizers.register_function(
        **signature(report_states, taxonomy=TO_NAME, **SCORED_INPUT),
        name="Report the states and the evidence for them",
        description=(
            "Makes the report of identify-states. Run it after select-states, or to colour the map by a metadata "
            "column."
        ),
        citations=cite("garciajimenez2019", "gower1966", "lahti2014", "benjamini1995"),
        examples={"report_with_metadata": examples.report_with_metadata},
    )
    plugin.visualizers.register_function(
        **signature(plot_scores),
        name="Plot the three scores against k",
        description="Draws the three scores against k, to help you choose thresholds or a k for select-states.",
        citations=cite(*SCORING),
        examples={"plot_curves": examples.plot_curves},
    )


def _register_repeating(plugin: Plugin) -> None:
    """The actions that repeat identify-states on parts of a table."""
    plugin.methods.register_function(
        **signature(
            split_states,
            "finer_states",  # q2cli cannot tell an output from an input of the same name
            finer_states=(
                RESULTS["states"][0],
                "The parts of a state I are I.1, I.2 and so on.",
            ),
            within=(List[Str], "The states to look within, by default all."),
            discrete_only=(
                Bool,
                "Keep a state whole unless a density valley parts it. Otherwise reproducible slices of a gradient "
                "count too.",
            ),
        ),
        name="Look for finer states within each state",
        description=(
            "Runs the method of identify-states within each state. Read state-verdict, which says for each split "
            "whether its parts are discrete."
        ),
        citations=cite(*SCORING, *METRICS),
        examples={"split_lumped_states": examples.split_lumped_states},
    )
    plugin.pipelines.register_function(
        **signature(
            compare_taxa_subsets,
            "states",
            "report",
            states=(STATES_BY_SUBSET, "Each subset's states, under names such as genus-dominant."),
            taxonomy="The features' lineages, for the subsets of genera.",
            level="The rank to use in place of the genus.",
        ),
        name="Find which taxa carry the states",
        description=(
            "Looks for states in all, the dominant and the non-dominant taxa, as features and as genera, and compares "
            "the six answers."
        ),
        citations=cite(*SCORING, *METRICS, "gower1966", "hubert1985"),
        examples={"compare_six_subsets": examples.compare_six_subsets},
    )
    plugin.visualizers.register_function(
        **signature(
            report_taxa_subsets,
            states=(STATES_BY_SUBSET, "The states of each subset."),
            scores=(Collection[RESULTS["scores"][0]], "Their scores, under the same names."),
            table="The table that was scored.",
            taxonomy=TO_NAME,
            skipped=(List[Str], "A line about each subset that could not be made."),
        ),
        name="Report the states of several subsets of the taxa",
        description=(
            "Makes the report of compare-taxa-subsets. It also compares your own runs of identify-states on one "
            "table, with other values of `level`, `taxa` or `dominant_share`."
        ),
        citations=cite("garciajimenez2019", "gower1966", "hubert1985"),
        examples={"report_two_levels": examples.report_two_levels},
    )

"""The actions that bring in labels as states, and rename and describe states."""

from qiime2.plugin import Categorical, Int, List, MetadataColumn, Numeric, Plugin, Range, Str

from ..actions.description import describe_states, rename_states, states_from_labels
from .examples import description as examples
from .vocabulary import RESULTS, cite, signature


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        **signature(
            states_from_labels,
            "states",
            labels=(MetadataColumn[Categorical | Numeric], "Each sample's label, as text or a whole number."),
            blank_labels=(
                List[Str],
                "Labels that mean no state, such as 'unassigned'. Words such as NA and 'unknown' always do.",
            ),
            states="The labels as states, without a verdict.",
        ),
        name="Turn a metadata column into states",
        description="Turns labels from elsewhere, such as published types, into states that every other action takes.",
        citations=cite("garciajimenez2019"),
        examples={"import_labels": examples.import_labels},
    )
    plugin.methods.register_function(
        **signature(
            rename_states,
            "renamed_states",  # q2cli cannot tell an output from an input of the same name
            names=(
                List[Str],
                "Entries such as 'state-1=CST III', each with a state's id or name and its new name. States that get "
                "the same name are merged.",
            ),
            order=(
                List[Str],
                "States by id or new name, in the order for tables and figures. The others follow.",
            ),
            renamed_states=(RESULTS["states"][0], "The states, with their new names in state-name."),
        ),
        name="Rename, order and merge states",
        description="Renames, orders and merges states for every later report.",
        citations=cite("garciajimenez2019"),
        examples={"name_and_merge": examples.name_and_merge},
    )
    plugin.visualizers.register_function(
        **signature(
            describe_states,
            max_taxa=(Int % Range(1, 20, inclusive_end=True), "How many taxa the bars and the heatmap show."),
        ),
        name="Show what each state is made of",
        description="Shows each state's composition and distinguishing taxa, and flags states that may be artefacts.",
        citations=cite("garciajimenez2019", "bray1957", "kaufman1990"),
        examples={"describe_genera": examples.describe_genera},
    )

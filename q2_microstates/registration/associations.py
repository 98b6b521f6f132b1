"""The actions that set states against metadata."""

from qiime2.plugin import Bool, Int, List, Metadata, Plugin, Range, Str

from ..actions.associations import associate_states, plot_associations
from ..types import associations
from .artifacts import register_artifact
from .examples import associations as examples
from .vocabulary import cite, signature


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(associations.MicrostateAssociations)
    register_artifact(
        plugin,
        associations.MicrostateAssociations,
        associations.MicrostateAssociationsDirectoryFormat,
        associations.TRANSFORMERS,
        "Tests of states against metadata columns.",
    )
    plugin.methods.register_function(
        **signature(
            associate_states,
            "associations",
            associations=(associations.MicrostateAssociations, "Each column's p-value, q-value and odds ratios."),
            metadata=(Metadata, "The columns to test the states against."),
            columns=(List[Str], "Test only these columns."),
            adjust_for=(
                List[Str],
                "Columns that every test and odds ratio is adjusted for, such as the study or age.",
            ),
            permutations=(
                Int % Range(99, 100_000, inclusive_end=True),
                "How many permutations a small p-value gets, unless its q-value needs more.",
            ),
            independent_samples=(
                Bool,
                "Count every sample as independent, even where subjects seem to repeat.",
            ),
        ),
        name="Test states against every metadata column",
        description=(
            "Tests each metadata column against the states, allowing for repeated samples. Without states it tests "
            "the axes of the map, and for signatures their weights. Go on with plot-associations."
        ),
        citations=cite("benjamini1995", "firth1993", "liang1986"),
        examples={"repeated_measures": examples.repeated_measures},
    )
    plugin.visualizers.register_function(
        **signature(
            plot_associations,
            associations=(associations.MicrostateAssociations, "The result of associate-states."),
            max_figures=(Int % Range(1, None), "The most columns to draw, from the smallest p-value."),
        ),
        name="Report which metadata columns go with the states",
        description="Says which state goes with what, with a forest plot and a table of characteristics.",
        citations=cite("benjamini1995"),
        examples={"plot_tests": examples.plot_tests},
    )

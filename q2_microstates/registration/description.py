"""The actions that describe states, and look within them."""

from qiime2.plugin import Categorical, List, MetadataColumn, Numeric, Plugin, Str

from ..actions.description import states_from_labels
from .examples import description as examples
from .vocabulary import cite, signature


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        **signature(
            states_from_labels,
            "states",
            labels=(MetadataColumn[Categorical | Numeric], "Each sample's label: any text, or whole numbers."),
            blank_labels=(
                List[Str],
                "Labels that mean a sample has no state, such as 'unassigned'. NA, N/A, #N/A and NaN always do.",
            ),
            states="The labels as states, for every other action. They were not tested, so they have no verdict.",
        ),
        name="Turn a metadata column into states",
        description=(
            "Brings in labels from elsewhere, such as published community state types or enterotypes, so that they "
            "can be described, split, followed over time and compared like any other states. The labels keep their "
            "names. A sample without one keeps its row, with a blank state and the reason in state-note."
        ),
        citations=cite("garciajimenez2019"),
        examples={"import_labels": examples.import_labels},
    )

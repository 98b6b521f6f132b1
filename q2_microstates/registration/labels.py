"""The action that sets labelings against each other."""

from q2_types.sample_data import SampleData
from qiime2.plugin import Categorical, Collection, MetadataColumn, Numeric, Plugin

from ..actions.labels import compare_states
from ..types.states import StateAssignment
from .examples import labels as examples
from .vocabulary import cite, signature


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        **signature(
            compare_states,
            states=(
                Collection[SampleData[StateAssignment]],
                "The labelings, in order. On the command line, give each as name:file.qza.",
            ),
            metadata=(MetadataColumn[Categorical | Numeric], "One more labeling, such as published types."),
        ),
        name="Compare labelings of the same samples",
        description=(
            "Compares labelings by cross-tables, the adjusted Rand index and a flow diagram. Samples that a labeling "
            "lacks or leaves blank are counted, and left out of its comparisons."
        ),
        citations=cite("hubert1985"),
        examples={"against_published_types": examples.against_published_types},
    )

"""The actions of the manifold framework."""

from qiime2.plugin import List, Plugin

from ..actions.manifold import assess_structure, embed, plot_embedding, report_structure, score_structure
from ..types.hidden import MicrostateLearning
from ..types.manifold import TRANSFORMERS, MicrostateStructure, MicrostateStructureDirectoryFormat
from .artifacts import register_artifact
from .examples import manifold as examples
from .vocabulary import cite, signature

LEARNING = ("bulygin2023", "levina2004", "tenenbaum2000", "roweis2000", "belkin2003", "vandermaaten2008", "mcinnes2018")
CLUSTERING = ("kaufman1990", "campello2013", "moulavi2014", "rousseeuw1987", "tibshirani2005")
SCORES = MicrostateStructure, "The scores of every embedding and partition."
LEARNED = List[MicrostateLearning], "The learners that parallel tasks fitted already."


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(MicrostateStructure)
    register_artifact(plugin, MicrostateStructure, MicrostateStructureDirectoryFormat, TRANSFORMERS, SCORES[1])
    plugin.pipelines.register_function(
        **signature(assess_structure, "states", "scores", "embeddings", "report", scores=SCORES),
        name="Test whether any clusters survive manifold learning",
        description=(
            "Gives a stricter second opinion than identify-states. It embeds the samples with six manifold learners, "
            "and looks for balanced clusters that are dense or compact. The method was made for genera, so give "
            "`level`."
        ),
        citations=cite(*LEARNING, *CLUSTERING),
        examples={"assess_genera": examples.assess_genera},
    )
    plugin.methods.register_function(
        **signature(score_structure, "states", "scores", "embeddings", scores=SCORES, learned=LEARNED),
        name="Embed a feature table in six ways, and score its partitions",
        description="Runs assess-structure without its report.",
        citations=cite(*LEARNING, *CLUSTERING),
        examples={"score_embeddings": examples.score_embeddings},
    )
    plugin.visualizers.register_function(
        **signature(report_structure, scores=SCORES),
        name="Report the structure of a table",
        description="Makes the report of assess-structure.",
        citations=cite("bulygin2023"),
        examples={"report_embeddings": examples.report_embeddings},
    )
    plugin.methods.register_function(
        **signature(embed, "embedding"),
        name="Embed the samples with one manifold learner",
        description=(
            "Maps the samples with one manifold learner, for plot-embedding or Emperor. Gaps in such a map need not "
            "exist in the data."
        ),
        citations=cite(*LEARNING),
        examples={"embed_samples": examples.embed_samples},
    )
    plugin.visualizers.register_function(
        **signature(
            plot_embedding,
            embedding="Any ordination. Its first two axes are drawn.",
            table="A table whose leading taxa colour the maps.",
        ),
        name="Map an embedding, with its density",
        description=(
            "Colours an embedding by states, leading taxa or a metadata column, and describes its dense regions."
        ),
        citations=cite("bulygin2023"),
        examples={"map_by_metadata": examples.map_by_metadata},
    )

"""The actions that give known states to new samples."""

from qiime2.plugin import Bool, Choices, Plugin, Str

from .._core.results.model import MODEL_METRICS
from ..actions.classification import build_model, classify_samples, report_classification
from ..actions.references import MIRROR_VARIABLE, REFERENCES, get_reference
from ..types import classification
from .artifacts import register_artifact
from .examples import classification as examples
from .vocabulary import SHARE, cite, signature


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(classification.MicrostateSynonyms)
    plugin.register_formats(classification.MicrostateCentroidsFormat, classification.MicrostateSynonymsFormat)
    register_artifact(
        plugin,
        classification.MicrostateSynonyms,
        classification.MicrostateSynonymsDirectoryFormat,
        classification.TRANSFORMERS,
        "Which feature of a model each of a table's features is, where their names differ.",
    )
    plugin.methods.register_function(
        **signature(
            get_reference,
            "model",
            name=(
                Str % Choices(list(REFERENCES)),
                "VALENCIA's vaginal types, of 2020 or with the species of 2024, or the five gut enterosignatures.",
            ),
        ),
        name="Download a model of published types",
        description=(
            "Downloads published types, checks their SHA-256 and makes a model. No other action uses the network. The "
            f"environment variable {MIRROR_VARIABLE} can name a mirror."
        ),
        citations=cite("france2020", "holm2024", "frioux2023"),
        examples={"valencia": examples.valencia},
    )
    plugin.methods.register_function(
        **signature(
            build_model,
            "model",
            table="Labelled samples, or centroids that were imported with MicrostateCentroidsFormat.",
            states="The samples' labels. Without them, each sample is a state.",
            taxonomy=(
                "The features' lineages. Give them even without `level`, so that another study's ASV1 is not taken "
                "for this one's."
            ),
            metric=(
                Str % Choices(MODEL_METRICS),
                "The distance to classify by. The default is the one that found the states, or else VALENCIA's "
                "yueclayton.",
            ),
        ),
        name="Make a model from reference centroids or labelled samples",
        description="Makes a model for classify-samples from published centroids or any labelled table.",
        citations=cite("france2020", "yue2005"),
        examples={"from_centroids": examples.from_centroids, "from_labels": examples.from_labels},
    )
    plugin.methods.register_function(
        **signature(
            classify_samples,
            "states",
            table="The samples to classify. A model from fit-mixtures needs counts.",
            model="The model from any action, or signatures that were imported with MicrostateSignaturesFormat.",
            taxonomy="The features' lineages, which a table of ASVs needs under a model of taxa.",
            synonyms=(
                classification.MicrostateSynonyms,
                "An imported sheet with the columns `feature` and `model-feature`.",
            ),
            decline=(
                Bool,
                "Leave the state blank where the model cannot vouch for a sample. Otherwise it gets the nearest "
                "state, and a note.",
            ),
            min_matched_share=(SHARE, "The share of a sample's abundance that the model must know."),
            max_distance=(
                SHARE,
                "How far a sample may lie from its state. This replaces each state's own limit, and the test for "
                "atypical samples.",
            ),
            exact_names=(
                Bool,
                "Match features only by identical ids and `synonyms`, without translating names.",
            ),
            level="Sum features to this rank, instead of the model's.",
            states="Each sample's state and distance, or why it has none.",
        ),
        name="Give new samples the states of a model",
        description=(
            "Matches the table's features to the model's, and gives each sample the state that fits it best, or its "
            "weights of signatures. Go on with report-classification."
        ),
        citations=cite("garciajimenez2019", "france2020", "yue2005", "frioux2023"),
        examples={"classify": examples.classify, "with_synonyms": examples.with_synonyms},
    )
    plugin.visualizers.register_function(
        **signature(report_classification, states="The result of classify-samples."),
        name="Report how samples were classified, and why some were not",
        description="Shows why samples were declined, and which features the model does not know.",
        citations=cite("garciajimenez2019"),
        examples={"report": examples.report},
    )

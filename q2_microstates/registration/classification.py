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
                "valencia-2020 has the vaginal community state types of France et al. (2020), and valencia-2024 the "
                "same types in species, from Holm et al. (2024). enterosignatures has the five gut signatures of "
                "Frioux et al. (2023).",
            ),
            model="The published types, for classify-samples.",
        ),
        name="Download a model of published types",
        description=(
            "Downloads a fixed version of the file from its authors, checks its SHA-256 and makes a model of it. This "
            "is the only action that uses the network. It follows the usual proxy settings, and takes the file from a "
            f"mirror if the environment variable {MIRROR_VARIABLE} names one."
        ),
        citations=cite("france2020", "holm2024", "frioux2023"),
        examples={"valencia": examples.valencia},
    )
    plugin.methods.register_function(
        **signature(
            build_model,
            "model",
            table="Labelled samples, or reference centroids with one sample a state. Import a sheet of centroids as "
            "FeatureTable[RelativeFrequency], with the input format MicrostateCentroidsFormat.",
            states="The samples' labels; blank ones are left out. Without them, each sample is a state of its name.",
            taxonomy="The features' lineages, to collapse to `level`. Without a level the model keeps them, "
            "and so does not take another study's ASV1 for its own.",
            metric=(
                Str % Choices(MODEL_METRICS),
                "The distance by which samples will be classified. By default the one that found the states, or else "
                "yueclayton: one minus the Yue-Clayton similarity, as in VALENCIA.",
            ),
            ignore_missing_samples="Leave out the table's samples that `states` lacks, instead of stopping.",
        ),
        name="Make a model from reference centroids or labelled samples",
        description=(
            "Gives classify-samples a model of published types, such as VALENCIA's vaginal community state types, or "
            "of any labelled table. It keeps each state's mean profile, and how far its samples lie from that."
        ),
        citations=cite("france2020", "yue2005"),
        examples={"from_centroids": examples.from_centroids, "from_labels": examples.from_labels},
    )
    plugin.methods.register_function(
        **signature(
            classify_samples,
            "states",
            table="The samples to classify. A model from fit-mixtures needs counts.",
            model="From get-reference, identify-states, select-states, fit-mixtures, find-signatures or build-model. "
            "Published signatures import as a model, with the input format MicrostateSignaturesFormat.",
            taxonomy="The features' lineages. Needed if the table holds ASVs and the model's features are taxa.",
            synonyms=(
                classification.MicrostateSynonyms,
                "A CSV or TSV file with the columns `feature` and `model-feature`, imported as MicrostateSynonyms.",
            ),
            decline=(
                Bool,
                "Leave a sample's state blank if it is too far from every state or atypical of the model's samples, "
                "if too little of it is matched, or if its state depends on a taxon that may be named otherwise. "
                "Turned off, such a sample gets the nearest state and keeps its note.",
            ),
            min_matched_share=(SHARE, "The share of a sample's abundance that the model must know."),
            max_distance=(
                SHARE,
                "How far a sample may lie from its state, in the model's metric. By default each state has its own "
                "limit, from the spread of the samples that it was made of. This replaces those limits, and the test "
                "for atypical samples too.",
            ),
            exact_names=(
                Bool,
                "Match features only by identical ids and by `synonyms`. By default a taxon also matches in another "
                "database's spelling or under an older or newer name, a genus that was split is compared whole, and a "
                "species that the model lacks matches its genus.",
            ),
            level="Sum features to this taxonomic level, instead of the model's. In a MetaPhlAn table with all ranks "
            "stacked, it picks the rank.",
            states="Each sample's state, distance, margin over the next state and matched share; or why it has none. "
            "Under a model of signatures, also its weights and its fit.",
        ),
        name="Give new samples the states of a model",
        description=(
            "Prepares the table as the model's was, matches features by name, and gives each sample the nearest "
            "state, the most probable one of a mixture, or its weights of signatures and the leading one. A sample "
            "that the model cannot vouch for gets a blank state and the reason. Go on with report-classification, "
            "which lists the largest unmatched features."
        ),
        citations=cite("garciajimenez2019", "france2020", "yue2005", "frioux2023"),
        examples={"classify": examples.classify, "with_synonyms": examples.with_synonyms},
    )
    plugin.visualizers.register_function(
        **signature(report_classification, states="The result of classify-samples."),
        name="Report how samples were classified, and why some were not",
        description=(
            "Counts the samples of each state and the reasons for declining others, draws their distances, and lists "
            "the largest features that the model does not know or knows under another name."
        ),
        citations=cite("garciajimenez2019"),
        examples={"report": examples.report},
    )

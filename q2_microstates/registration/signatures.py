"""The actions that describe samples as mixtures of signatures."""

from typing import Any

from qiime2.plugin import Int, Plugin, Range

from .._core.signatures.results import MOST_SIGNATURES
from ..actions.signatures import _fit_signatures, _report_signatures, find_signatures
from ..types.signatures import MicrostateSignaturesFormat, signatures_to_model
from .examples import signatures as examples
from .vocabulary import VERDICT_SAMPLES, cite, signature

SOURCES = ("frioux2023", "lee1999", "hsieh2011", "owen2009")
WORDING: dict[str, Any] = {
    "k": (
        Int % Range(1, MOST_SIGNATURES, inclusive_end=True),
        "Impose this number of signatures, in place of that from cross-validation.",
    ),
    "max_k": (Int % Range(2, MOST_SIGNATURES, inclusive_end=True), "The most signatures to try."),
    "max_samples": VERDICT_SAMPLES,
    "states": "Each sample's weights, with its leading signature as its state.",
}


def register(plugin: Plugin) -> None:
    plugin.register_formats(MicrostateSignaturesFormat)
    plugin.register_transformer(signatures_to_model)
    plugin.pipelines.register_function(
        **signature(find_signatures, "states", "model", "report", **WORDING),
        name="Describe each sample as a mixture of a few sub-communities",
        description=(
            "Finds sets of taxa that rise and fall together, and how much of each a sample holds. This suits a "
            "continuum, as of gut samples. The method was made for genera, so give `level`."
        ),
        citations=cite(*SOURCES),
        examples={"genus_signatures": examples.genus_signatures, "impose_signatures": examples.impose_signatures},
    )
    plugin.methods.register_function(
        **signature(_fit_signatures, "states", "model", **WORDING),
        name="Fit signatures, and choose their number",
        description="The first step of find-signatures, which calls it for you.",
        citations=cite(*SOURCES),
    )
    plugin.visualizers.register_function(
        **signature(_report_signatures, **WORDING),
        name="Report signatures",
        description="The second step of find-signatures, which calls it for you.",
        citations=cite("frioux2023"),
    )

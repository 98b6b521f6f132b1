"""The actions of Dirichlet-multinomial mixtures."""

from typing import Any

from qiime2.plugin import Int, Plugin, Range

from ..actions.mixtures import fit_mixtures, plot_mixtures
from ..types.mixtures import TRANSFORMERS, MicrostateFits, MicrostateFitsDirectoryFormat
from .artifacts import register_artifact
from .examples import mixtures as examples
from .vocabulary import VERDICT_SAMPLES, cite, signature

FITS = MicrostateFits, "Each k's evidence, and the chosen mixture."
WORDING: dict[str, Any] = {
    # Proportions pass the type check, so that the action can say why it refuses them.
    "table": "Read counts, which need no rarefying. Proportions are refused.",
    "starts": (
        Int % Range(1, 1000, inclusive_end=True),
        "How many starts each k gets. Raise it if another `random_seed` changes the choice of k.",
    ),
    "max_samples": VERDICT_SAMPLES,
    "fits": FITS,
}


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(MicrostateFits)
    register_artifact(plugin, MicrostateFits, MicrostateFitsDirectoryFormat, TRANSFORMERS, FITS[1])
    plugin.methods.register_function(
        **signature(fit_mixtures, "states", "fits", "model", **WORDING),
        name="Find states with Dirichlet-multinomial mixtures",
        description=(
            "Fits Dirichlet-multinomial mixtures of 1 to `max_k` components, and takes the best one's components as "
            "states. If a single component fits best, there are no states. The fit takes samples as independent, so "
            "`subjects` acts only on the verdict. The method was made for genera, so give `level`. Go on with "
            "plot-mixtures."
        ),
        citations=cite("holmes2012"),
        examples={"fit_genera": examples.fit_genera, "impose_components": examples.impose_components},
    )
    plugin.visualizers.register_function(
        **signature(plot_mixtures, fits=(MicrostateFits, "The result of fit-mixtures.")),
        name="Report Dirichlet-multinomial mixtures",
        description="Reports the verdict, the evidence for each k, and each state's profile.",
        citations=cite("holmes2012", "gower1966"),
        examples={"report_mixtures": examples.report_mixtures},
    )

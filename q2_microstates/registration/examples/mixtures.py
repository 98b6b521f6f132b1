"""Dirichlet-multinomial mixtures."""

from typing import Any

from qiime2.sdk.usage import Usage

from .common import assert_states, column_of, named, run, table_of, taxonomy_of


def _fit(use: Usage, **inputs: Any) -> Any:
    return run(use, "fit_mixtures", named("states", "fits", "model"), table=table_of(use), **inputs)


def fit_genera(use: Usage) -> None:
    results = _fit(use, taxonomy=taxonomy_of(use), level=6, subjects=column_of(use, "subject"), max_k=5)
    results.fits.assert_has_line_matching("findings.json", '^ "k": 3,')
    assert_states(results.states, "\tstate-3\tdiscrete\t")


def impose_components(use: Usage) -> None:
    assert_states(_fit(use, k=2, max_k=3).states, "\tstate-2\t.*was imposed")


def report_mixtures(use: Usage) -> None:
    (report,) = run(use, "plot_mixtures", {"visualization": "report"}, fits=_fit(use, max_k=4).fits)
    report.assert_output_type("Visualization")

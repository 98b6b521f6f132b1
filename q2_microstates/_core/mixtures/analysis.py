"""Mixtures for every k on one table: its states, the fits and a model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..description.caveats import find_caveats
from ..description.composition import compose
from ..labels.caveats import with_caveats
from ..labels.checks import has_repeats
from ..labels.names import with_names
from ..models.building import model_of_labels
from ..models.outliers import count_far_samples, mark_far_samples
from ..results.model import MIXTURE, Model
from ..results.states import States
from ..results.states_table import state_name
from ..runtime.memory import require_room
from ..runtime.workers import Workers, one_blas_thread
from ..settings import Preparation
from ..tables.lineages import known_lineages
from ..tables.names import lineages_or_ids
from ..tables.profiles import Profiles, seen_features
from ..wording import counted
from .counts import Fillable, counts_of, fillable_k
from .fitting import Mixture
from .judging import Evidence, judge_states
from .results import COMPONENT_COLUMNS, FIT_COLUMNS, OVERALL, Fits, Options, best_k
from .search import fit_every_k


@one_blas_thread
def analyse(
    given: Profiles,
    taxonomy: Mapping[str, str],
    subjects: pd.Series | None,
    options: Options,
    workers: Workers,
    *,
    batches: pd.Series | None = None,
) -> tuple[States, Fits, Model]:
    """Dirichlet-multinomial mixtures (Holmes et al. 2012) of every k, on (sample, feature) profiles with their depths.

    The k with the best Laplace evidence is chosen, unless one is imposed. Each sample's state is its most probable
    component, and the states get the valley test. If one component fits best, there are no states.
    """
    profiles = seen_features(given)  # any other would only add a penalty for every component
    fillable = fillable_k(profiles, options)
    require_room(min(len(profiles.samples), options.max_samples), workers)
    mixtures = fit_every_k(counts_of(profiles), fillable.highest_k, options, workers)
    table = _scores(mixtures, options, fillable)
    k = options.k or best_k(table, "laplace")
    chosen = mixtures[k - 1]
    if not chosen.smallest:
        raise ValueError(
            f"`k` is {k}, but every start left a component without samples. The evidence is best for "
            f"k = {best_k(table, 'laplace')}. Lower `k`, or leave it out."
        )
    if k > 1:
        evidence = judge_states(profiles, chosen.labels, subjects, options, workers, batches=batches)
    else:
        evidence = Evidence.of_one_component(profiles)

    states = evidence.states.table
    composition = compose(states.state, profiles, taxonomy)
    caveats = find_caveats(states.state, subjects, profiles, taxonomy, batches=batches, composition=composition)
    states = with_names(with_caveats(states, caveats.clauses), composition.names)
    samples = profiles.samples.rename("sample-id")
    names = [state_name(label) for label in range(k)] if k > 1 else [OVERALL]
    shares = {OVERALL: mixtures[0].means[0]} | dict(zip(names, chosen.means, strict=True))
    lineages = lineages_or_ids(profiles.features, taxonomy)
    fits = Fits(
        table=table,
        components=_components(mixtures),
        posteriors=pd.DataFrame(chosen.posteriors.round(12), samples, names),
        profiles=pd.DataFrame({"taxon": lineages} | shares, profiles.features.rename("feature-id")),
        samples=states.loc[samples, ["state", "state-group"]].join(evidence.places),
        options=options,
        k=k,
        verdict=evidence.states.verdict,
        borders=evidence.states.borders,
        caveats=caveats,
        excluded=profiles.excluded,
        unseen_features=len(given.features) - len(profiles.features),
        explained=evidence.explained,
        names=composition.names,
    )
    model = _model(fits, profiles, taxonomy)
    states = mark_far_samples(states, model, profiles)
    fits = replace(fits, far_samples=count_far_samples(states))
    return States(states, has_repeats=has_repeats(subjects), borders=evidence.states.borders), fits, model


def _scores(mixtures: list[Mixture], options: Options, fillable: Fillable) -> pd.DataFrame:
    """A row for each k that was asked for. One that cannot be chosen has a note."""
    too_small = f"a component holds under {counted(options.min_state_size, 'sample')}"
    rows = []
    for fit in mixtures:
        note = too_small if fit.smallest < options.min_state_size else ""
        rows.append((fit.k, fit.laplace, fit.aic, fit.bic, fit.cost, note))
    for k in range(fillable.highest_k + 1, options.highest_k + 1):
        rows.append((k, np.nan, np.nan, np.nan, np.nan, fillable.why_no_higher))
    return pd.DataFrame(rows, columns=list(FIT_COLUMNS))


def _components(mixtures: list[Mixture]) -> pd.DataFrame:
    rows = [
        (fit.k, label + 1, fit.members[label], fit.weights[label], fit.alphas[label].sum())
        for fit in mixtures
        for label in range(fit.k)
    ]
    return pd.DataFrame(rows, columns=list(COMPONENT_COLUMNS))


def _model(fits: Fits, profiles: Profiles, taxonomy: Mapping[str, str]) -> Model:
    preparation = Preparation(level=fits.options.level)
    if not fits.states:
        return Model("jsd", MIXTURE, preparation, unusable_because="one component fits best, so there are no states")
    states = {str(state): row.to_dict() for state, row in fits.per_state[["weight", "precision"]].iterrows()}
    lineages = known_lineages(profiles.features, taxonomy)
    model = Model("jsd", MIXTURE, preparation, states, means=fits.profiles[fits.states].T, lineages=lineages)
    return model_of_labels(replace(model, caveats=fits.caveats.clauses, names=fits.names), fits.samples.state, profiles)

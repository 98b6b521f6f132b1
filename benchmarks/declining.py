"""What models decline: samples of other body regions, and held-out subjects of their own."""

from functools import cache

import biom
import numpy as np
import pandas as pd

from q2_microstates._core.classification.analysis import Options, classify
from q2_microstates._core.mixtures import analysis as mixtures
from q2_microstates._core.mixtures.results import Options as MixtureOptions
from q2_microstates._core.models.building import reference_model
from q2_microstates._core.results.model import Model
from q2_microstates._core.robust.analysis import identify
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.settings import Grid, Preparation, Rule
from q2_microstates._core.signatures import analysis as signatures
from q2_microstates._core.signatures.results import Options as SignatureOptions
from q2_microstates._core.tables.profiles import Table, prepare
from q2_microstates.actions.adapters.tables import read_table

from .measuring import Row, available, metadata, table

HMP = "hmp_v35_allsites_genus"
COHORTS = (
    "gajer2012",
    "ravel2011",
    "valencia13k",
    "agp2014_even10k_genus",
    "crc_five_cohorts",
    "ecam2016",
    "larosa2014",
)
MOST_FITTED = 500  # samples
FEW_FITTED = 30
LEAST_READS = 100  # of the HMP samples that are classified; near-empty ones stay among those that are fitted
DEFAULTS = Options(level=None, max_distance=None, min_matched_share=0.5, decline=True, exact_names=False, min_reads=0)


@cache
def study(name):
    counts = read_table(table(name).view(biom.Table))
    return counts, metadata(name).reindex(counts.samples)


def only(counts, rows):
    return Table(counts.values[rows], counts.samples[rows], counts.features)


def profiles_of(counts):
    return prepare(counts, counts.taxa(None, None), Preparation(min_reads=0))


def _identified(counts):
    return identify(profiles_of(counts), Preparation(), Grid(algorithms=("pam",)), Rule(), None, Workers())[1]


def imposed(counts):
    grid = Grid(algorithms=("pam",), max_k=3, resamples=5)
    return identify(profiles_of(counts), Preparation(), grid, Rule(k=3), None, Workers())[1]


def _built(counts):
    profiles = profiles_of(counts)
    return reference_model(
        Model("yueclayton", "centroids", Preparation()), pd.Series("all", profiles.samples), profiles
    )


def _mixture(counts):
    return mixtures.analyse(profiles_of(counts), {}, None, MixtureOptions(max_k=3), Workers())[2]


def _signatures(counts):
    return signatures.analyse(profiles_of(counts), {}, None, SignatureOptions(), Workers())[1]


def _split(sheet, is_chosen, size):
    """The rows of up to `size` samples of two thirds of the subjects, and those of the other subjects."""
    rng = np.random.default_rng(1)
    subjects = sheet.get("subject", sheet.index.to_series())
    everyone = rng.permutation(subjects[is_chosen].unique())
    is_held_out = subjects.isin(everyone[: len(everyone) // 3]).to_numpy()
    fitted = rng.permutation(np.flatnonzero(is_chosen & ~is_held_out))[:size]
    return np.sort(fitted), is_chosen & is_held_out


def _is_labelled(counts, model):
    return classify(counts, None, model, {}, DEFAULTS).table.state.notna().to_numpy()


def _across_regions(title, column, fit, size=MOST_FITTED):
    counts, sheet = study(HMP)
    is_deep = counts.values.sum(axis=1) >= LEAST_READS
    kept = {}
    taken = {}
    for source, samples in sheet.groupby(column):
        fitted, is_held_out = _split(sheet, (sheet[column] == source).to_numpy(), size)
        model = fit(only(counts, fitted))
        if model.unusable_because:
            continue
        is_labelled = pd.Series(_is_labelled(counts, model), counts.samples)
        kept[source] = 100 * is_labelled[is_held_out & is_deep].mean()
        by_region = 100 * is_labelled[is_deep].groupby(sheet.body_region).mean()
        for region, share in by_region.drop(samples.body_region.iloc[0]).items():
            taken[f"{region} by {source}"] = share
    kept, taken = pd.Series(kept), pd.Series(taken)
    least = f"{len(kept)} models; the least is {kept.min():.0f}%, {kept.idxmin()}"
    yield Row(f"{title}: held-out kept", least, kept.mean(), "%", at_least=93)
    yield Row(f"{title}: other regions labelled", f"{len(taken)} pairs", taken.mean(), "%", at_most=5)
    yield Row(f"{title}: the worst pair", taken.idxmax(), taken.max(), "%", at_most=25)


def regions():
    if not available(HMP):
        return
    yield from _across_regions("identify-states by region", "body_region", _identified)
    yield from _across_regions("identify-states by site", "body_site", _identified)
    yield from _across_regions("three imposed states by site", "body_site", imposed)
    yield from _across_regions("build-model by region", "body_region", _built)
    yield from _across_regions("build-model by site", "body_site", _built)
    yield from _across_regions("fit-mixtures by region", "body_region", _mixture)
    yield from _across_regions("find-signatures by region", "body_region", _signatures)
    yield from _across_regions(f"{FEW_FITTED} samples by region", "body_region", imposed, FEW_FITTED)


def cohorts():
    for name in available(*COHORTS):
        counts, sheet = study(name)
        for size in (MOST_FITTED, FEW_FITTED):
            fitted, is_held_out = _split(sheet, np.ones(len(sheet), bool), size)
            is_labelled = _is_labelled(counts, imposed(only(counts, fitted)))
            yield Row(f"{name}: held-out kept", f"{len(fitted)} fitted", 100 * is_labelled[is_held_out].mean(), "%")

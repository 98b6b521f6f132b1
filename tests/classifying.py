"""Small models and samples, written as {state or sample: {feature: abundance}}."""

import pandas as pd

from q2_microstates._core.classification.analysis import Options, classify
from q2_microstates._core.classification.reasons import stored_reasons
from q2_microstates._core.models.building import reference_model
from q2_microstates._core.results.model import Model
from q2_microstates._core.settings import Preparation
from q2_microstates._core.tables.profiles import Table
from tests.helpers import profiles_of

# Made up, with VALENCIA's sub-types and in the style of its names.
VALENCIA = {
    "I-A": {"Lactobacillus_crispatus": 98, "g_Lactobacillus": 2},
    "I-B": {"Lactobacillus_crispatus": 70, "Lactobacillus_iners": 30},
    "II": {"Lactobacillus_gasseri": 100},
    "III-A": {"Lactobacillus_iners": 100},
    "III-B": {"Lactobacillus_iners": 65, "Gardnerella_vaginalis": 35},
    "IV-A": {"BVAB1": 60, "Gardnerella_vaginalis": 30, "BVAB2/BVAB3": 10},
    "IV-B": {"Gardnerella_vaginalis": 60, "Atopobium_vaginae": 30, "BVAB2/BVAB3": 10},
    "IV-C0": {"g_Corynebacterium_1": 50, "Prevotella_timonensis": 49, "g_Corynebacterium": 1},
    "IV-C1": {"Streptococcus_agalactiae": 50, "Streptococcus_anginosus": 50},
    "IV-C2": {"Enterococcus_faecalis": 100},
    "IV-C3": {"g_Bifidobacterium": 100},
    "IV-C4": {"g_Staphylococcus": 100},
    "V": {"Lactobacillus_jensenii": 100},
}


def model_of(centroids, metric="yueclayton", **options):
    table = pd.DataFrame(centroids).T.fillna(0)
    return reference_model(Model(metric, "centroids", Preparation(**options)), None, profiles_of(table, **options))


def classified(samples, model, taxonomy=None, synonyms=None, **options):
    counts = pd.DataFrame(samples).T.fillna(0)
    table = Table.of(counts.to_numpy(), counts.index, counts.columns)
    usual = {"level": None, "max_distance": None, "min_matched_share": 0.5, "decline": True, "exact_names": False}
    return classify(table, taxonomy, model, synonyms or {}, Options(**usual | options, min_reads=0))


def states(*arguments, **options):
    """Each sample's state, or the reason why it has none."""
    found = classified(*arguments, **options)
    return stored_reasons(found.table, found.classifying).to_dict() | found.table.state.dropna().to_dict()

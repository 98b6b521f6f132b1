"""Published types under other databases' names, without any synonyms.

The renamings below are model-compiled from those databases' conventions. They are not the output of a classifier.
"""

from functools import cache

import numpy as np
import pandas as pd

from q2_microstates._core.classification.analysis import classify
from q2_microstates._core.models.building import reference_model
from q2_microstates._core.results.model import Model
from q2_microstates._core.settings import Preparation
from q2_microstates._core.tables.profiles import Table, prepare
from q2_microstates.types.classification import read_centroids

from .declining import DEFAULTS, HMP, imposed, study
from .measuring import SHARED, Row, available

CENTROIDS = {
    "2020": "valencia13k/CST_centroids_012920.csv",
    "2024": "references/VALENCIA2_CST_centroids_19Aug2024.csv",
}
SILVA = {
    "Gardnerella_vaginalis": "Gardnerella;uncultured_bacterium",
    "Atopobium_vaginae": "Atopobium;uncultured_bacterium",
    "BVAB1": "Shuttleworthia;Lachnospiraceae_bacterium",
    "BVAB_TM7": "Saccharimonadales;uncultured_bacterium",
    "Sneathia_sanguinegens": "Sneathia;uncultured_bacterium",
    "g_Corynebacterium_1": "Corynebacterium;",
    "g_Escherichia.Shigella": "Escherichia-Shigella;",
    "g_Propionibacterium": "Cutibacterium;",
    "g_Senegalimassilia": "DNF00809;",
    "Lactobacillus_reuteri": "Limosilactobacillus;Lactobacillus_reuteri",
    "Lactobacillus_coleohominis": "Limosilactobacillus;Lactobacillus_coleohominis",
    "Prevotella_melaninogenica": "Prevotella_7;Prevotella_melaninogenica",
    "Prevotella_copri": "Prevotella_9;",
}
GTDB = {
    "Gardnerella_vaginalis": "Bifidobacterium;Bifidobacterium vaginale",
    "Atopobium_vaginae": "Fannyhessea;Fannyhessea vaginae",
    "BVAB1": "UBA629;UBA629 sp005465875",
    "BVAB_TM7": "Nanoperiomorbus;Nanoperiomorbus sp004136275",
    "g_Fastidiosipila": "KA00274;KA00274 sp902373515",
    "g_Megasphaera": "28L;28L sp000177555",
    "g_Corynebacterium_1": "Corynebacterium;",
    "g_Peptoniphilus": "Peptoniphilus_A;",
    "g_Escherichia.Shigella": "Escherichia;",
    "g_Senegalimassilia": "Berryella;Berryella sp001552935",
    "g_Mycoplasma": "Metamycoplasma;",
    "g_Clostridium_sensu_stricto_1": "Clostridium;",
    "g_Campylobacter": "Campylobacter_B;",
    "Lactobacillus_reuteri": "Limosilactobacillus;Limosilactobacillus reuteri",
    "Lactobacillus_coleohominis": "Limosilactobacillus;Limosilactobacillus coleohominis",
}
GREENGENES2 = GTDB | {
    "Gardnerella_vaginalis": "Bifidobacterium_388775;Bifidobacterium_388775 vaginale",
    "g_Bifidobacterium": "Bifidobacterium_388775;",
    "g_Enterococcus": "Enterococcus_H_360604;",
    "g_Escherichia.Shigella": "Escherichia_710834;",
    "g_Veillonella": "Veillonella_A;",
    "g_Porphyromonas": "Porphyromonas_A_859423;",
    "g_Haemophilus": "Haemophilus_D_735815;",
}
NCBI = {
    "BVAB1": "Candidatus Lachnocurva;Candidatus Lachnocurva vaginae",
    "g_Fastidiosipila": "Amygdalobacter;",
    "g_Corynebacterium_1": "Corynebacterium;",
    "g_Escherichia.Shigella": "Escherichia;",
    "g_Mycoplasma": "Metamycoplasma;",
    "g_Clostridium_sensu_stricto_1": "Clostridium;",
}


@cache
def _current_names():
    """From a table that was made independently of the plugin's."""
    pairs = pd.read_csv(SHARED / "data" / "taxon_names" / "ncbi_synonyms.tsv.gz", sep="\t").query("not ambiguous")
    return dict(zip(pairs.old, pairs.current, strict=True))


def _lineage(feature, renamed, current):
    rank, _, name = feature.partition("_")
    if feature in renamed:
        genus, species = renamed[feature].split(";")
    elif rank == "g":
        genus, species = current.get(name, name), ""
    elif len(rank) == 1:
        return f"d__Bacteria; {rank}__{current.get(name, name)}"
    else:
        species = current.get(f"{rank} {name}", f"{rank} {name}")
        genus = species.split()[0]
    return f"d__Bacteria; g__{genus}; s__{species}"


def _renamed(counts, features):
    """Features that get one name are summed."""
    summed = pd.DataFrame(counts.values.toarray().T, pd.Index(features, object)).groupby(level=0).sum()
    return Table.of(summed.to_numpy().T, counts.samples, summed.index)


@cache
def valencia_model(release):
    centroids = read_centroids(SHARED / "data" / CENTROIDS[release])
    table = Table.of(centroids.to_numpy(), centroids.index, centroids.columns)
    profiles = prepare(table, table.taxa(None, None), Preparation())
    return reference_model(Model("yueclayton", "centroids", Preparation()), None, profiles)


def _states(counts, model, taxonomy=None):
    return classify(counts, taxonomy, model, {}, DEFAULTS).table


def _percent(measure, flags, **limit):
    return Row(measure, f"{flags.sum():,} of {len(flags):,}", 100 * flags.mean(), "%", **limit)


def _namings(counts):
    """The table and its taxonomy, under each database's names."""
    yield "own names", counts, None
    yield "R's dots", _renamed(counts, counts.features.str.replace("_", ".")), None
    numbered = pd.Index([f"ASV{number:03}" for number in range(len(counts.features))], object)
    databases = {"SILVA": SILVA, "GTDB": GTDB, "Greengenes2": GREENGENES2, "NCBI": NCBI}
    for database, renamed in databases.items():
        current = _current_names() if database == "NCBI" else {}
        lineages = [_lineage(feature, renamed, current) for feature in counts.features]
        yield database, _renamed(counts, numbered), dict(zip(numbered, lineages, strict=True))


def valencia():
    if len(available("valencia13k", "references", "taxon_names")) < 3:
        return
    counts, sheet = study("valencia13k")
    published = sheet.dropna(subset="sub_cst")
    for release in CENTROIDS:
        own = None
        for naming, table, taxonomy in _namings(counts):
            found = _states(table, valencia_model(release), taxonomy).loc[published.index]
            types = found["state-type"].dropna()
            title = f"VALENCIA {release}, {naming}"
            yield _percent(f"{title}: declined", found.state.isna(), at_most=5)
            if own is None:
                own = found
                is_right = found["state-nearest"] == published.sub_cst
                yield _percent(f"{title}: published sub-type", is_right, at_least=100 if release == "2020" else None)
            else:
                both = types.index.intersection(own["state-type"].dropna().index)
                is_moved = types[both] != own["state-type"][both]
                yield _percent(f"{title}: another type than under own names", is_moved, at_most=0.5)
            is_moved = types != published.cst[types.index]
            limit = 0.5 if release == "2020" else None  # the 2024 centroids are other ones
            yield _percent(f"{title}: another type than published", is_moved, at_most=limit)


def others():
    if len(available("valencia13k", "references", "taxon_names", "romero2014", "crc_five_cohorts", HMP)) < 6:
        return
    for release in CENTROIDS:
        model = valencia_model(release)
        counts, _ = study("romero2014")
        dotted = _states(counts, model).state
        underscored = _states(_renamed(counts, counts.features.str.replace(".", "_")), model).state
        yield _percent(f"{release}: romero2014 declined", dotted.isna())
        yield _percent(f"{release}: as with underscores", dotted.fillna("") == underscored.fillna(""), at_least=100)
        counts, sheet = study(HMP)
        is_declined = _states(counts, model).state.isna()
        for site, least in {"Stool": 95, "Tongue_dorsum": 80}.items():
            yield _percent(f"{release}: HMP {site} declined", is_declined[sheet.body_site == site], at_least=least)
        for name in available("twins2009", "agp2014_even10k_genus", "crc_five_cohorts"):
            yield _percent(f"{release}: {name} declined", _states(study(name)[0], model).state.isna(), at_least=95)
    yield from _current_stool_names()


def _current_stool_names():
    counts, _ = study("crc_five_cohorts")
    old = [feature.removeprefix("s__").replace("_", " ") for feature in counts.features]
    new = [_current_names().get(name, name) for name in old]
    old_table, new_table = (_renamed(counts, [_with_genus(name) for name in names]) for names in (old, new))
    old_genera, new_genera = (_renamed(counts, [f"g__{name.split()[0]}" for name in names]) for names in (old, new))
    cases = {
        "old species, given current ones": (counts, new_table, 99),
        "current species, given old ones": (new_table, counts, 99),
        "old genera, given current species": (old_genera, new_table, None),
        "current genera, given old species": (new_genera, old_table, None),
        "old genera, given current ones": (old_genera, new_genera, None),
        "current genera, given old ones": (new_genera, old_genera, None),
    }
    for case, (fitted, given, least) in cases.items():
        model = imposed(fitted)
        own, found = (_states(table, model).state.fillna("") for table in (fitted, given))
        yield _percent(f"crc_five_cohorts, a model of {case}: the same state", found == own, at_least=least)
        yield _percent("  another state", (found != own) & np.array(found != "") & np.array(own != ""))


def _with_genus(species):
    return f"g__{species.split()[0]};s__{species}"

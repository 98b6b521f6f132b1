import numpy as np
import pandas as pd
import pytest

from q2_microstates._core.classification.matching import Known, match
from q2_microstates._core.classification.synonyms import Synonyms
from q2_microstates._core.results.model import Model
from q2_microstates._core.tables.taxon_names import taxon_name

VAGINAL = [
    "Lactobacillus_iners", "Gardnerella_vaginalis", "g_Lactobacillus", "g_Streptococcus", "g_Bifidobacterium",
    "g_Escherichia.Shigella", "g_Blautia", "f_Lachnospiraceae", "d_Bacteria",
]  # fmt: skip
FIRMICUTES = "k__Bacteria; p__Firmicutes; c__Bacilli; o__Lactobacillales; f__Lactobacillaceae"


def matched(features, known, lineages=None, synonyms=None, exact=False):
    model = Model(means=pd.DataFrame(np.full((1, len(known)), 1 / len(known)), ["A"], known))
    matching = match(pd.Index(features), lineages or {}, Known(model), Synonyms(synonyms or {}), exact=exact)
    return [known[column] if column >= 0 else None for column in matching.columns]


@pytest.mark.parametrize(
    ("lineage", "expected"),
    [
        (f"{FIRMICUTES}; g__Lactobacillus; s__iners", "Lactobacillus_iners"),
        (f"{FIRMICUTES}; g__Lactobacillus; s__Lactobacillus_iners", "Lactobacillus_iners"),
        (f"{FIRMICUTES}; g__Lactobacillus; s__Lactobacillus iners", "Lactobacillus_iners"),
        (f"{FIRMICUTES}; g__Lactobacillus; s__Lactobacillus_iners_AB-1", "Lactobacillus_iners"),
        ("D_0__Bacteria;D_5__Lactobacillus;D_6__Lactobacillus iners", "Lactobacillus_iners"),
        ("k__Bacteria|g__Lactobacillus|s__Lactobacillus_iners|t__SGB7023", "Lactobacillus_iners"),
        ("Bacteria;Firmicutes;Bacilli;Lactobacillales;Lactobacillaceae;Lactobacillus;iners", "Lactobacillus_iners"),
        ("g.Streptococcus", "g_Streptococcus"),
        ("L. iners", "Lactobacillus_iners"),
        (f"{FIRMICUTES}; g__Lactobacillus; s__", "g_Lactobacillus"),
        (f"{FIRMICUTES}; g__Lactobacillus; s__uncultured_bacterium", "g_Lactobacillus"),
        ("d__Bacteria; g__Streptococcus; s__Streptococcus agalactiae", "g_Streptococcus"),
        ("d__Bacteria; g__Escherichia-Shigella", "g_Escherichia.Shigella"),
        ("d__Bacteria; g__Bifidobacterium_388775; s__Bifidobacterium_388775 breve", "g_Bifidobacterium"),
        ("d__Bacteria; g__Bifidobacterium_388775; s__Bifidobacterium_388775 vaginale", "Gardnerella_vaginalis"),
        ("d__Bacteria; g__Bifidobacterium; s__Bifidobacterium leopoldii", "Gardnerella_vaginalis"),
        ("d__Bacteria; f__Lachnospiraceae; g__", "f_Lachnospiraceae"),
        ("d__Bacteria; f__Lachnospiraceae; g__Blautia_A", None),
        ("d__Bacteria; f__Lachnospiraceae; g__Roseburia", None),
        ("Unassigned", None),
    ],
)
def test_a_taxon_is_found_in_any_spelling_and_no_other_is(lineage, expected):
    assert matched([lineage], VAGINAL) == [expected]
    assert matched(["asv"], VAGINAL, {"asv": lineage}) == [expected]
    assert matched(["asv"], VAGINAL, {"asv": lineage}, exact=True) == [None]


def test_a_model_of_classes_takes_in_what_lies_below():
    lineages = {"a": f"{FIRMICUTES}; g__Lactobacillus", "b": "k__Bacteria; p__Firmicutes; c__Clostridia; o__X"}
    assert matched(["a", "b"], ["Bacilli", "Clostridia", "Bacteria"], lineages) == ["Bacilli", "Clostridia"]


def test_genera_of_one_name_are_told_apart_by_family():
    known = ["k__B;f__Clostridiaceae;g__Clostridium", "k__B;f__Lachnospiraceae;g__Clostridium"]
    assert matched(["d__B;f__Lachnospiraceae;g__Clostridium"], known) == [known[1]]
    assert matched([known[0], "k__B;f__Other;g__Clostridium"], known) == [known[0], None]


def test_an_initial_that_fits_two_species_matches_neither():
    assert matched(["L. vaginalis"], ["Lactobacillus_vaginalis", "Lachnocurva_vaginalis"]) == [None]


def test_ids_that_look_alike_stay_apart():
    assert matched(["01", "1.1", "OTU_123456"], ["001", "1.10", "OTU_654321"]) == [None] * 3


def test_synonyms_go_by_id_by_species_or_by_genus():
    lineages = {"a": "g__X", "b": "g__Bifidobacterium; s__Bifidobacterium vaginale", "c": "g__Gardnerella; s__piotii"}
    synonyms = {"a": "Blautia", "Bifidobacterium_vaginale": VAGINAL[1], "Gardnerella": "Gardnerella vaginalis"}
    assert matched([*"abc"], VAGINAL, lineages, synonyms) == ["g_Blautia", VAGINAL[1], VAGINAL[1]]


def test_a_synonym_that_the_model_lacks_is_refused_only_where_it_applies():
    assert matched(["g_Blautia"], VAGINAL, synonyms={"x": "g_Blauta"}) == ["g_Blautia"]
    with pytest.raises(ValueError, match=r"'x' for 'g_Blauta'.*it has 'g_Blautia'"):
        matched(["x"], VAGINAL, synonyms={"x": "g_Blauta"})


@pytest.mark.parametrize("name", ["Lactobacillus.iners", "L..iners", "L.iners", "g__Lactobacillus.s__iners"])
def test_the_dots_of_r_part_genus_and_epithet(name):
    assert taxon_name(name).epithet == "iners"
    assert matched([name], VAGINAL) == ["Lactobacillus_iners"]


@pytest.mark.parametrize(
    "placeholder", ["g__Incertae_Sedis", "Ambiguous_taxa", "g__Unknown_Genus", "g__containing s__X"]
)
def test_a_placeholder_matches_only_under_its_own_parent(placeholder):
    known = ["k__B;f__Lachnospiraceae;g__uncultured", f"k__B;f__Lachnospiraceae;{placeholder}"]
    features = [f"d__B;f__Lachnospiraceae;{placeholder}", f"d__B;f__Oscillospiraceae;{placeholder}"]
    assert matched(features, known) == [known[1], None]


def test_strains_without_a_species_do_not_match_each_other():
    assert matched(["t__SGB2"], ["t__SGB1"]) == [None]


@pytest.mark.parametrize(
    ("feature", "lineage", "is_matched"),
    [
        ("ASV1", "g__Lactobacillus; s__Lactobacillus iners", True),
        ("ASV1", "g__Lactobacillus", True),
        ("ASV1", "g__Lactobacillus; s__crispatus", False),
        ("asv1", "g__Neisseria", False),
        ("a1" * 16, "g__Neisseria", True),  # a sequence is the same, whatever a database calls it
    ],
)
def test_a_numbered_id_matches_unless_its_lineages_disagree(feature, lineage, is_matched):
    lineages = dict.fromkeys(["ASV1", "a1" * 16], "k__Bacteria; g__Lactobacillus; s__iners")
    model = Model(means=pd.DataFrame([[0.5, 0.5]], ["A"], list(lineages)), lineages=lineages)
    matching = match(pd.Index([feature]), {feature: lineage}, Known(model), Synonyms({}), exact=False)
    assert (matching.columns[0] >= 0) == is_matched

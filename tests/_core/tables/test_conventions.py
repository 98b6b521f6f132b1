"""Each database's and tool's way to write a lineage gives the same taxa, names and reads."""

import numpy as np
import pandas as pd
import pytest

from q2_microstates._core.manifold.genera import genus_shares
from q2_microstates._core.settings import Preparation
from q2_microstates._core.tables.lineages import rank_in_words
from q2_microstates._core.tables.names import UNPLACED, distinct_names, readable_name
from q2_microstates._core.tables.profiles import Table, prepare
from tests.helpers import frame, profiles_of
from tests.lineages import CONVENTIONS, stacked

FAMILY = "d__Bacteria;p__Bacillota;c__Clostridia;o__Lachnospirales;f__Lachnospiraceae"


def reads(counts, taxonomy=None, **options):
    profiles = profiles_of(counts, taxonomy, **options)
    return pd.DataFrame(profiles.values.toarray() * profiles.depths[:, None], profiles.samples, profiles.features)


@pytest.mark.parametrize("write", CONVENTIONS.values(), ids=list(CONVENTIONS))
def test_level_6_is_the_genus_in_every_convention(write):
    taxonomy = {"a": write("Blautia", "obeum"), "b": write("Blautia", "producta"), "c": write("Dorea", "longicatena")}
    counts = frame([[1, 2, 4], [8, 16, 32]], features=list(taxonomy))
    for genera in (reads(counts, taxonomy, level=6), reads(counts.rename(columns=taxonomy), level=6)):
        assert genera.rename(columns=readable_name).round().to_dict("list") == {"Blautia": [3, 24], "Dorea": [4, 32]}


@pytest.mark.parametrize(
    ("convention", "level", "words"),
    [
        ("moshpit", 6, "genus level"),
        ("moshpit", 2, "phylum level"),
        ("greengenes", 1, "kingdom level"),
        ("pr2", 5, "family level"),
        ("pr2", 8, "genus level"),
        ("metaphlan4", 8, "strain level"),
        ("mothur", 6, "level 6"),
    ],
)
def test_the_rank_that_a_level_gave_is_named(convention, level, words):
    counts = frame([[1, 2]], features=[CONVENTIONS[convention]("Blautia", "obeum"), "Unassigned"])
    taxonomy = {feature: feature for feature in counts}
    assert rank_in_words(profiles_of(counts, taxonomy, level=level).features, level) == words


@pytest.mark.parametrize("mark", "|;")
@pytest.mark.parametrize("seed", range(5))
def test_a_stacked_table_gives_the_reads_of_its_leaves(mark, seed):
    """Reads stop at any rank, and lineages skip ranks or have both a domain and a kingdom."""
    rng = np.random.default_rng(seed)
    lineages = set()
    for _ in range(25):
        path = "".join(rng.choice(list("abc"), 8))
        fields = [f"{rank}__T{path[:place]}" for place, rank in enumerate("dkpcofgs") if rank != "f" or path[4] != "a"]
        lineages.add(";".join(fields[: rng.integers(2, 12)]))
    leaves = frame(rng.poisson(3, (6, len(lineages))) ** 3, features=sorted(lineages))
    for level in range(1, 8):
        expected = reads(leaves, level=level)
        found = reads(stacked(leaves, mark), level=level)
        pd.testing.assert_frame_equal(found, expected)
        np.testing.assert_allclose(found.sum(axis=1), leaves.sum(axis=1))


def test_rounded_percentages_leave_no_rest_but_a_single_read_does():
    leaves = frame(np.random.default_rng(0).dirichlet(np.ones(9), 8), features=[f"k__B;g__G{g}" for g in range(9)])
    assert len(profiles_of(stacked(100 * leaves).round(5), level=6).features) == 9
    deep = frame([[10**8 + 1, 10**8]], features=["k__B", "k__B|g__G"])
    assert sorted(reads(deep, level=6).iloc[0].round()) == [1, 10**8]


def test_bars_alone_do_not_make_a_table_stacked():
    counts = frame([[5, 60, 35], [9, 20, 70]], features=["k__A", "k__A|p__B", "k__A|p__C"])
    np.testing.assert_allclose(reads(counts), counts)


def test_the_taxa_that_earlier_scores_hold_give_the_profiles_that_were_scored():
    counts = frame([[100, 60, 20]], features=["k__A", "k__A|p__B", "k__A|p__C"])
    table = Table.of(counts.to_numpy(), counts.index, counts.columns)
    taxa = pd.Series(["", "k__A;p__B", "k__A;p__C"], table.features)
    np.testing.assert_allclose(prepare(table, taxa, Preparation(level=2)).values.toarray(), [[0.75, 0.25]])


@pytest.mark.parametrize("level", [None, 6])
@pytest.mark.parametrize(
    "renamed", [("Bacillota", "Firmicutes"), ("Lachnospiraceae", "Eubacteriaceae"), ("d__Bacteria", "k__Bacteria")]
)
def test_a_renamed_higher_rank_does_not_split_a_genus(renamed, level):
    genera = [f"{FAMILY};g__{genus}" for genus in ("", "Blautia", "Dorea")]  # the family's rest follows its genera
    counts = frame(np.random.default_rng(0).poisson(20, (40, 3)), features=genera)
    merged = pd.concat([counts[:25], counts[25:].rename(columns=lambda name: name.replace(*renamed))]).fillna(0)
    pd.testing.assert_frame_equal(reads(merged, level=level), counts)


def test_a_genus_that_moved_does_not_unite_its_families():
    before = frame(np.ones((25, 3)), features=["o__O;f__A;g__", "o__O;f__A;g__Moved", "o__O;f__B;g__"])
    after = before.rename(columns={"o__O;f__A;g__Moved": "o__O;f__B;g__Moved"}).rename(index="later-{}".format)
    assert list(profiles_of(pd.concat([before, after]).fillna(0)).features) == list(before)


@pytest.mark.parametrize(
    ("ending", "first", "second"),
    [
        ("g__Clostridium", range(30), range(20, 50)),  # found side by side
        ("g__Clostridium", range(3), range(10, 14)),  # too rare to tell
        ("g__uncultured", range(25), range(25, 50)),
        ("g__Incertae_Sedis", range(25), range(25, 50)),
    ],
)
def test_namesakes_under_different_parents_stay_apart(ending, first, second):
    counts = frame(np.zeros((50, 3)), features=[f"o__O;f__A;{ending}", f"o__O;f__B;{ending}", "o__O;f__C;g__Other1"])
    counts.iloc[first, 0] = 5
    counts.iloc[second, 1] = 5
    counts.iloc[:, 2] = np.arange(1, 51)
    assert len(profiles_of(counts, level=6).features) == 3


@pytest.mark.parametrize(
    ("lineage", "name"),
    [
        (f"{FAMILY};g__Incertae_Sedis", "unclassified Lachnospiraceae"),
        (f"{FAMILY};g__Unclassifed", "unclassified Lachnospiraceae"),
        ("g__Uknown", "Unassigned"),
        ("D_0__Bacteria;D_4__Lachnospiraceae;Ambiguous_taxa", "unclassified Lachnospiraceae"),
        ("d__Bacteria;o__Gaiellales;f__Unknown_Family;g__uncultured", "unclassified Gaiellales"),
        (f"{FAMILY};g__containing s__Eubacterium rectale", "unclassified Lachnospiraceae"),
        (f"{FAMILY};g__Blautia;s__Blautia obeum;s1__Blautia obeum A2-162", "Blautia obeum"),
        ("k__Bacteria|f__Lachnospiraceae|g__Lachnospiraceae_noname", "unclassified Lachnospiraceae"),
        ("k__Bacteria|f__Lachnospiraceae|g__GGB35|s__GGB35_SGB48|t__SGB48", "Lachnospiraceae (GGB35_SGB48)"),
        ("k__Fungi;f__Pezizaceae;g__Pezizaceae_gen_Incertae_sedis;s__Pezizaceae_sp", "unclassified Pezizaceae"),
        ("k__Fungi;g__Mortierella;s__Mortierella_sp;sh__SH0987654.10FU", "Mortierella"),
        ("d__Eukaryota;dv__Alveolata;dvs__Dinoflagellata", "Dinoflagellata"),
        ("Eukaryota;TSAR;Alveolata;Alveolata_X;Alveolata_XX;Alveolata_XX_sp.", "unclassified Alveolata"),
        ("f__Clostridiaceae;g__Clostridium_X", "Clostridium_X"),
        ('Bacteria(100);"Bacteroidales"(98);"Bacteroidales"_unclassified(98);', "unclassified Bacteroidales"),
        ("Firmicutes; Uncultured Clostridiales; Uncultured Clostridiales I", "Uncultured Clostridiales I"),
        ("g__Blautia;s__uncultured_Clostridiales_bacterium", "Blautia"),
        ("s__Alistipes_unclassified", "unclassified Alistipes"),
        ("Bacteria;Firmicutes;Bacilli;RF39;RF39_fa;RF39_ge;", "unclassified RF39"),
        ("t__SGB1626", "SGB1626"),
        ("Lactobacillus.crispatus", "Lactobacillus crispatus"),
        ("g_Prevotella", "Prevotella"),
    ],
)
def test_a_placeholder_gives_way_to_the_nearest_real_name(lineage, name):
    assert readable_name(lineage) == name


@pytest.mark.parametrize("convention", sorted(set(CONVENTIONS) - {"mothur"}))
def test_a_species_has_one_name_in_every_convention(convention):
    assert readable_name(CONVENTIONS[convention]("Blautia", "obeum")) == "Blautia obeum"


def test_a_bare_domain_is_unplaced_unless_the_table_is_of_domains():
    assert distinct_names(["k__Fungi", "k__Fungi;p__Ascomycota"])["k__Fungi"] in UNPLACED
    assert set(distinct_names(["d__Archaea", "d__Bacteria"]).values()) == {"Archaea", "Bacteria"}


def test_the_classic_genera_take_in_what_was_split_from_them():
    genera = [
        "Bacteroides_H",
        "Phocaeicola_A_858004",
        "Prevotella_9",
        "Segatella",
        "Ruminococcus",
        "Prevotellamassilia",
        "Xylanibacter",
        "Mediterraneibacter",
    ]
    shares = genus_shares(np.array([[1, 2, 4, 8, 16, 32, 64, 128]]), [f"d__Bacteria;g__{genus}" for genus in genera])
    assert shares.tolist() == [[3, 76, 16]]

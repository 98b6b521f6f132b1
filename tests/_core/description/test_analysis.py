import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import mannwhitneyu

from q2_microstates._core.description import contrasts
from q2_microstates._core.description.analysis import describe
from q2_microstates._core.description.caveats import batch_bound_states, depth_bound_states, find_caveats
from q2_microstates._core.description.composition import compose
from q2_microstates._core.description.contrasts import cliffs_deltas, medoid
from q2_microstates._core.tables.lineages import genus_level
from q2_microstates._core.tables.names import distinct_names, readable_name
from tests.helpers import frame, profiles_of


@pytest.fixture(params=[7, contrasts.BLOCK])
def any_block(request, monkeypatch):
    monkeypatch.setattr(contrasts, "BLOCK", request.param)


def tied_shares(seed):
    """Few reads, so that zeros and equal shares abound."""
    rng = np.random.default_rng(seed)
    counts = rng.multinomial(rng.integers(3, 40, rng.integers(6, 60)), rng.dirichlet(np.full(12, 0.4)))
    return counts / counts.sum(axis=1, keepdims=True)


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize("seed", range(20))
def test_the_medoid_is_that_of_the_full_matrix(seed):
    shares = tied_shares(seed)
    means = squareform(pdist(shares, "braycurtis")).sum(axis=1) / (len(shares) - 1)
    row, distance = medoid(sparse.csr_array(shares))
    assert [means[row], distance] == pytest.approx([means.min()] * 2, abs=1e-9)


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize("seed", range(20))
def test_cliffs_delta_is_mann_and_whitneys_u_rescaled(seed):
    shares = tied_shares(seed)
    labels = np.arange(len(shares)) % 3
    for label, deltas in enumerate(cliffs_deltas(sparse.csr_array(shares), labels, 3)):
        inside, outside = shares[labels == label], shares[labels != label]
        u = mannwhitneyu(inside, outside, method="asymptotic").statistic
        np.testing.assert_allclose(deltas, 2 * u / (len(inside) * len(outside)) - 1, atol=1e-12)


def composition_of(rows, features, taxonomy=None):
    profiles = profiles_of(frame(list(rows.values()), list(rows), features))
    return compose(pd.Series(list(rows), list(rows)), profiles, taxonomy or {})


def test_names_follow_the_leading_taxa_and_tell_namesakes_apart():
    rows = {
        "a": [90, 10, 0, 0, 0],
        "b": [60, 5, 35, 0, 0],
        "c": [20, 45, 20, 15, 0],
        "d": [20, 15, 25, 12, 28],
        "e": [30, 0, 0, 0, 70],
    }
    assert composition_of(rows, ["Lactobacillus_iners", "L._crispatus", "Gardnerella", "OTU_1", "-1"]).names == {
        "a": "Lactobacillus iners-dominated (90%)",
        "b": "Lactobacillus iners-dominated, with more Gardnerella",
        "c": "L. crispatus-rich",
        "d": "Mixed, led by Gardnerella and Lactobacillus iners",
        "e": "Mostly unassigned reads",
    }


def test_the_share_that_tells_namesakes_apart_is_not_that_of_unassigned_reads():
    rows = {"a": [28, 20, 18, 34], "b": [21, 19, 18, 42]}
    assert composition_of(rows, ["Bacteroides", "Blautia", "Dorea", "-1"]).names == {
        "a": "Mixed, led by Bacteroides and Blautia (Bacteroides 28%)",
        "b": "Mixed, led by Bacteroides and Blautia, with more unassigned reads",
    }


def test_variants_of_one_taxon_count_together():
    taxonomy = {"v1": "g__A; s__one", "v2": "g__A;s__one", "v3": "g__B; s__two"}
    assert composition_of({"a": [30, 30, 40]}, list(taxonomy), taxonomy).names == {"a": "A one-dominated"}


def test_a_small_states_leader_is_shown_and_the_rest_adds_up():
    shares = composition_of({"a": [50, 45, 0, 5], "b": [50, 45, 0, 5], "c": [25, 25, 30, 20]}, list("wxyz")).shares(2)
    assert list(shares) == ["w", "y", "other taxa"]
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_species_written_as_one_word_is_parted():
    assert readable_name("g__Bacteroides; s__Bacteroidesplebeius") == "Bacteroides plebeius"


def test_different_taxa_of_one_name_stay_apart():
    lineages = ["f__Lachnospiraceae; g__Clostridium", "f__Clostridiaceae; g__Clostridium; s__", "f__X; g__Blautia_A"]
    names = distinct_names([*lineages, "Unassigned", "k__;p__"])
    assert [names[each] for each in lineages] == [
        "Clostridium (Lachnospiraceae)",
        "Clostridium (Clostridiaceae)",
        "Blautia_A",
    ]
    assert names["k__;p__"] == names["Unassigned"] == readable_name("Unassigned")


@pytest.mark.parametrize(
    ("lineage", "level"),
    [
        ("k__B|p__B|c__B|o__B|f__B|g__B|s__b", 6),
        ("sk__B;k__;p__;c__;o__;f__;g__B", 6),
        ("A;B;C;D;E;F", 6),
        ("A;B", None),
    ],
)
def test_the_genus_is_found_at_any_depth(lineage, level):
    assert genus_level(["f"], {"f": lineage}) == level


def test_many_small_unassigned_features_are_flagged_together():
    profiles = profiles_of(frame([[40, 20, 20, 20], [90, 5, 5, 0]], ["x", "y"], list("abcd")))
    taxonomy = {"a": "g__A", "b": "Unassigned", "c": "", "d": "k__; p__"}
    assert find_caveats(pd.Series({"x": "1", "y": "2"}), None, profiles, taxonomy).unassigned == ("1",)


def test_a_batch_that_holds_most_of_every_state_is_not_flagged():
    states = pd.Series(list("a" * 10 + "b" * 10))
    assert not batch_bound_states(states, pd.Series(list("1111111112" * 2)))
    assert batch_bound_states(states, pd.Series(list("1111111112" + "2323232323"))) == {"a": ("1", 0.9, 0.0)}


@pytest.mark.parametrize(
    ("inside", "outside", "is_flagged"),
    [
        (range(200, 220), range(100, 120), True),
        (range(140, 160), range(100, 120), False),  # all deeper, but not by much
        ([*range(200, 212), *range(50, 58)], range(100, 120), False),  # far deeper, but only 60% of them
        (range(200, 203), range(100, 103), False),  # too few to tell from chance
        ([100] * 20, [100] * 20, False),
    ],
)
def test_a_state_follows_depth_only_if_it_is_far_mostly_and_surely_apart(inside, outside, is_flagged):
    states = pd.Series(["in"] * len(inside) + ["out"] * len(outside))
    found = depth_bound_states(states, pd.Series([*inside, *outside], dtype=float))
    assert found.get("in") == ((np.median(inside), np.median(outside)) if is_flagged else None)


def test_the_heatmap_of_many_samples_averages_within_states_only():
    rng = np.random.default_rng(0)
    counts = frame(rng.multinomial(50, [0.5, 0.3, 0.2], 4501))
    states = pd.Series(rng.choice(np.array(["a", "b", None]), len(counts)), counts.index)
    heatmap = describe(states, profiles_of(counts), {}, subjects=None, batches=None, max_taxa=3).heatmap
    assert len(heatmap) < 2000
    sums = heatmap[counts.columns].mul(heatmap.samples, axis=0).groupby(heatmap.state).sum()
    np.testing.assert_allclose(sums, (counts / 50).groupby(states.fillna("no state")).sum())

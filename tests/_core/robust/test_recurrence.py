"""Planted states that every batch has, that one batch lacks, and that are the batches themselves."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.results.states import States
from q2_microstates._core.robust.analysis import identify
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.settings import Grid, Preparation, Rule
from tests.helpers import column, frame, profiles_of, table_artifact
from tests.plain import distance

GRID = {"metrics": ("jsd", "braycurtis"), "max_k": 4, "resamples": 10}


def batches_of(leaders, size=30, seed=0):
    """For each batch, samples that are led in turn by each of its taxa."""
    rng = np.random.default_rng(seed)
    led_by = [own[sample % len(own)] for own in leaders for sample in range(size)]
    counts = frame([rng.multinomial(2000, rng.dirichlet(2 + 60 * np.eye(12)[taxon])) for taxon in led_by])
    return counts, pd.Series(np.repeat([f"study-{n}" for n in range(len(leaders))], size), counts.index, name="study")


def recurrence(counts, batches, algorithm="pam", **rule):
    grid = Grid(algorithms=(algorithm,), **GRID)
    return identify(profiles_of(counts), Preparation(), grid, Rule(**rule), None, Workers(), batches=batches)[
        0
    ].recurrence


@pytest.mark.parametrize("algorithm", ["pam", "hclust"])
def test_states_that_every_batch_has_recur(algorithm):
    found = recurrence(*batches_of([(0, 1, 2)] * 3), algorithm)
    assert (found.k, found.recurring, found.states_recur) == (3, 3, True)
    assert (found.at_k.internal_strength, found.at_k.external_strength) == (1, 1)


def test_one_batch_without_the_states_does_not_cost_the_others_theirs():
    found = recurrence(*batches_of([(0, 1), (0, 1), (0,)]))
    assert (found.recurring, found.states_recur) == (2, True)
    assert found.batches[2].agreement < 0.1


def test_states_that_are_the_batches_do_not_recur():
    found = recurrence(*batches_of([(0,), (1,), (2,)]))
    assert (found.k, found.recurring, found.recurring_ks) == (3, 0, [])


def test_clusters_that_recur_within_batches_do_not_vouch_for_states_that_are_the_batches():
    counts, batches = batches_of([(0, 1)] * 2)
    counts.iloc[:30, 10] += 4000
    counts.iloc[30:, 11] += 4000
    found = recurrence(counts, batches, k=2)
    assert 2 in found.recurring_ks
    assert not found.states_recur


def test_the_figures_equal_those_of_trying_every_pair_of_medoids():
    counts, batches = batches_of([(0,), (0,)], size=20, seed=1)
    found = recurrence(counts, batches, k=2)
    profiles = profiles_of(counts).values.toarray()
    distances = np.array([[distance(found.metric, one, other) for other in profiles] for one in profiles])
    rows = np.arange(40).reshape(2, 20)
    medoids = [
        min(permutations(own, 2), key=lambda pair: distances[np.ix_(pair, own)].min(axis=0).sum()) for own in rows
    ]
    labels = [distances[list(pair)].argmin(axis=0) for pair in medoids]
    expected = [adjusted_rand_score(labels[0][own], labels[1][own]) for own in rows]
    assert found.at_k.agreements == pytest.approx(expected)


def test_small_and_blank_batches_are_not_tested():
    counts, batches = batches_of([(0, 1)] * 3)
    batches.iloc[60:] = ["small"] * 15 + [None] * 15
    assert [batch.name for batch in recurrence(counts, batches).batches] == ["study-0", "study-1"]
    assert recurrence(counts, batches.replace("study-1", "study-0")).batches == ()


@pytest.mark.parametrize(
    ("leaders", "size", "answer"),
    [
        ([(0, 1), (0, 1)], 24, "The states recur across batches. Clustered alone, each of the 2 batches"),
        ([(0,), (1,)], 24, "The states do not recur across batches. Clustered alone, none of the 2"),
        ([(0,), (0,)], 40, "No clusters recur across the 2 batches."),
        ([(0, 1), (0, 1)], 16, "was not tested"),
    ],
)
def test_the_report_gives_the_answer(run, read, leaders, size, answer):
    counts, batches = batches_of(leaders, size)
    results = run("identify_states", table_artifact(counts), batches=column(batches), max_k=3, resamples=5)
    assert answer in read(results.report).text
    assert results.states.view(States).recurrence.least_samples == 20


def test_merged_states_do_not_inherit_the_recurrence_of_their_members(run, read):
    counts, batches = batches_of([(0, 1, 2)] * 2)
    table = table_artifact(counts)
    found = run("identify_states", table, batches=column(batches), max_k=3, resamples=5)
    assert "The states recur across batches" in read(found.report).text
    (merged,) = run("rename_states", found.states, names=["state-1=both", "state-2=both"])
    text = read(run("report_states", merged, found.scores, table)[0]).text
    assert "The states recur" not in text
    assert "k = 3, the number of states" not in text
    assert "Clusters recur across the 2 batches" in text

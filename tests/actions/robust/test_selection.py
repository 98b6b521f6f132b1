import pandas as pd
import pytest
import qiime2
import skbio
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from q2_microstates._core.results.model import Model
from tests.helpers import table_artifact


@pytest.fixture(scope="module")
def distances(cohort):
    shuffled = cohort.counts.sample(frac=1, random_state=0)
    return skbio.DistanceMatrix(pdist(shuffled**0.5), shuffled.index)


@pytest.fixture(scope="module")
def matrix(distances):
    return qiime2.Artifact.import_data("DistanceMatrix", distances)


@pytest.fixture(scope="module")
def matrix_scores(run, matrix):
    return run("score_distances", matrix, resamples=20).scores


def test_states_come_from_any_distance_matrix(run, read, cohort, distances, matrix, matrix_scores):
    states, model = run("select_states", matrix_scores, distance_matrix=matrix)
    table = states.view(pd.DataFrame).loc[list(distances.ids)]
    assert adjusted_rand_score(cohort.metadata.planted[table.index], table.state) == 1
    expected = silhouette_samples(distances.data, table.state, metric="precomputed")
    assert table["state-silhouette"].to_numpy() == pytest.approx(expected, abs=1e-6)
    assert "distance matrix alone" in model.view(Model).unusable_because
    (report,) = run("report_states", states, matrix_scores, distance_matrix=matrix)
    assert "the supplied distances" in read(report).text


def test_ids_beyond_ascii_stay_as_typed(run, distances):
    ids = [f"échantillon {number}" for number in range(distances.shape[0])]
    matrix = qiime2.Artifact.import_data("DistanceMatrix", skbio.DistanceMatrix(distances.data, ids))
    states, _ = run("select_states", run("score_distances", matrix, resamples=5).scores, distance_matrix=matrix)
    assert set(states.view(qiime2.Metadata).ids) == set(ids)


def test_a_new_rule_needs_no_new_scores(run, found, table):
    states, _ = run("select_states", found.scores, table, min_state_size=40)
    assert states.view(pd.DataFrame).state.value_counts().min() >= 40


def test_hclust_can_decide(run, found, table):
    assert run("select_states", found.scores, table, decide_by="hclust").model.view(Model).algorithm == "hclust"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda counts: counts.iloc[1:], "only one of the two has 'simulated-001-01'"),
        (lambda counts: counts + 1, "the values differ"),
    ],
)
def test_another_table_than_the_scored_one_is_refused(run, found, cohort, change, message):
    with pytest.raises(ValueError, match=message):
        run("select_states", found.scores, table_artifact(change(cohort.counts)))


def test_the_wrong_kind_of_input_is_refused(run, found, table, matrix, matrix_scores):
    with pytest.raises(ValueError, match="Give that `table`"):
        run("select_states", found.scores, distance_matrix=matrix)
    with pytest.raises(ValueError, match="Give that `distance_matrix`"):
        run("select_states", matrix_scores, table)

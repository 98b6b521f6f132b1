"""The rule, on scores that are written out by hand."""

import numpy as np
import pandas as pd
import pytest

from q2_microstates._core.results.scores import Scores, partition_name
from q2_microstates._core.robust.rule import decide
from q2_microstates._core.settings import Grid, Rule

FAILING = (0.1, 0.3, 0.3)


def scores_of(values, metrics=("jsd", "braycurtis", "horn"), error=0.001, outliers=(), size=60):
    """`values` maps a metric and k to its silhouette, prediction strength and Jaccard."""
    rows, partitions = [], {}
    for metric in metrics:
        for k in range(2, 5):
            rows.append(("pam", metric, k, *values.get((metric, k), FAILING), error, error, ""))
            labels = np.append(np.arange(size - 2) % (k - 1), [k - 1] * 2) if k in outliers else np.arange(size) % k
            partitions[partition_name("pam", metric, k)] = labels + 1
    columns = "algorithm metric k silhouette prediction_strength jaccard prediction_strength_se jaccard_se note"
    table = pd.DataFrame(rows, columns=columns.split())
    return Scores(
        table,
        pd.DataFrame(),
        pd.DataFrame(partitions),
        Grid(metrics=metrics, algorithms=("pam",), min_k=2, max_k=4),
        {},
        {},
    )


def never(*request):
    pytest.fail(f"resampled {request}")


def both(k, values):
    return {("jsd", k): values, ("horn", k): values}


def test_the_highest_mean_silhouette_wins_on_its_better_metric():
    values = both(2, (0.5, 0.9, 0.9)) | {("jsd", 3): (0.45, 0.9, 0.9), ("horn", 3): (0.6, 0.9, 0.9)}
    winner = decide(scores_of(values), Rule(), never).winner
    assert (winner.k, winner.metrics, winner.silhouette) == (3, ("horn", "jsd"), pytest.approx(0.525))


@pytest.mark.parametrize(
    ("jsd", "horn", "passes"),
    [
        ((0.5, 0.9, 0.1), (0.5, 0.9, 0.1), True),
        ((0.5, 0.1, 0.8), (0.5, 0.1, 0.8), True),
        ((0.25, 0.9, 0.9), (0.25, 0.9, 0.9), True),
        ((0.5, 0.9, 0.1), (0.5, 0.1, 0.9), False),
        ((0.9, 0.9, 0.9), (0.249, 0.9, 0.9), False),
    ],
)
def test_both_metrics_must_pass_on_the_same_score(jsd, horn, passes):
    assert bool(decide(scores_of({("jsd", 2): jsd, ("horn", 2): horn}), Rule(), never).winner) == passes


def test_a_single_metric_alone_must_pass():
    assert decide(scores_of({("horn", 4): (0.3, 0.9, 0.1)}, ["horn"]), Rule(), never).winner.k == 4


def test_candidates_that_outrank_the_winner_keep_their_reasons():
    values = both(2, (0.9, 1, 1)) | both(3, (0.8, 0.7499, 0.6)) | both(4, (0.7, 1, 1))
    decision = decide(scores_of(values, outliers=[2]), Rule(), never)
    assert decision.winner.k == 4
    assert [each.k for each in decision.lost] == [2, 3]
    assert "a state of only 2" in decision.lost[0].fault
    assert "prediction strength 0.749" in decision.lost[1].fault


def test_an_imposed_k_wins_with_its_fault():
    winner = decide(scores_of(both(2, (0.9, 1, 1))), Rule(k=3), never).winner
    assert winner.k == 3
    assert "silhouette 0.100" in winner.fault


def close_call(truth):
    """k = 3 wins if Horn's Jaccard, first measured at 0.74 ± 0.02, reaches 0.75."""
    requests = []

    def resample(algorithm, metric, k, score, repeats):
        requests.append((metric, k, score))
        return truth + 0.2 * (-1.0) ** np.array(repeats)

    values = both(2, (0.5, 1, 1)) | {("jsd", 3): (0.6, 1, 1), ("horn", 3): (0.6, 0.2, 0.74)}
    return decide(scores_of(values, error=0.02), Rule(), resample), set(requests)


@pytest.mark.parametrize(("truth", "k"), [(0.78, 3), (0.72, 2)])
def test_only_the_close_score_gets_more_resamples(truth, k):
    decision, requests = close_call(truth)
    assert (decision.winner.k, decision.alternative) == (k, None)
    assert requests == {("horn", 3, "jaccard")}
    assert [(each.resamples, each.mean) for each in decision.refined] == [(800, pytest.approx(truth))]


@pytest.mark.parametrize(("truth", "k", "alternative"), [(0.752, 3, 2), (0.748, 2, 3)])
def test_a_score_that_stays_close_names_the_alternative(truth, k, alternative):
    decision, _ = close_call(truth)
    assert (decision.winner.k, decision.alternative.k) == (k, alternative)
    assert [each.resamples for each in decision.close] == [2000]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule(k=7), "cover 2 to 4"),
        (Rule(decide_by="hclust"), "was not scored"),
        (Rule(min_state_size=31), "Too few samples.*60.*at least 62"),
    ],
)
def test_an_impossible_request_is_an_error(rule, message):
    with pytest.raises(ValueError, match=message):
        decide(scores_of({}), rule, never)

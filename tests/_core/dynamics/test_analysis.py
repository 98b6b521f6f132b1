import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from q2_microstates._core.dynamics import chunks
from q2_microstates._core.dynamics.analysis import analyse, count
from q2_microstates._core.dynamics.dwelling import find_stays, kaplan_meier, median_duration
from q2_microstates._core.dynamics.group_tests import least_p_value
from q2_microstates._core.dynamics.occupancy import periods
from q2_microstates._core.dynamics.results import Omission, Tracking
from q2_microstates._core.dynamics.summary import summarise
from q2_microstates._core.dynamics.transitions import estimate
from q2_microstates._core.dynamics.visits import order_visits
from simulations.chains import CHAINS, COMMON, recover, samples_of, walk


def spelled(*sequences, times=None, groups=None):
    """A subject for each string, and a visit for each letter. A dot has no state."""
    rows = [
        (f"p{subject}", float(times[visit] if times else visit), None if state == "." else state)
        for subject, sequence in enumerate(sequences)
        for visit, state in enumerate(sequence)
    ]
    samples = pd.DataFrame(rows, [f"s{row:03}" for row in range(len(rows))], ["subject", "time", "state"])
    return samples.assign(
        stability=np.nan, exposure=np.nan, group=[groups and groups[int(name[1:])] for name in samples.subject]
    )


def counted(samples, **settings):
    return count(order_visits(samples, Tracking(**settings)), Tracking(**settings))


def analysed(samples, **settings):
    tracking = Tracking(**settings)
    return analyse(order_visits(samples, tracking), tracking, min_stability=0.75, is_days=False)


def summarised(samples, **settings):
    return summarise(
        analysed(samples, **settings), samples.assign(**{"state-verdict": "discrete", "state-caveat": None})
    )


def steps(result):
    return {row["from_state"] + row["to_state"]: row["count"] for _, row in result.table.iterrows() if row["count"]}


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_those_of_a_plain_loop_in_any_order(seed):
    rng = np.random.default_rng(seed)
    samples = samples_of(walk(rng, COMMON, 12, 9)).assign(time=rng.permutation(108) - 20.0, group=None)
    for name in ("subject", "time", "state"):
        samples[name] = samples[name].mask(rng.random(108) < 0.1)
    expected = Counter()
    for _, visits in samples.dropna(subset="time").groupby("subject"):
        for a, b in itertools.pairwise(sorted(visits.itertuples(), key=lambda visit: visit.time)):
            if isinstance(a.state, str) and isinstance(b.state, str) and b.time - a.time <= 20:
                expected[a.state + b.state] += 1
    result = counted(samples, max_gap=20)
    assert steps(result) == expected
    pd.testing.assert_frame_equal(counted(samples.sample(frac=1, random_state=seed), max_gap=20).table, result.table)


def test_a_row_never_observed_is_blank_and_a_cell_never_observed_is_zero():
    table = counted(spelled("AAB", "AAA", "AAC")).table.set_index(["from_state", "to_state"])
    assert table.loc["A"].probability.tolist() == pytest.approx([4 / 6, 1 / 6, 1 / 6])
    assert table.loc["B", ["probability", "ci_low", "ci_high"]].isna().all(axis=None)
    unseen = counted(spelled(*["AAAA"] * 20, "BB")).table.iloc[1]
    assert (unseen.probability, unseen.ci_low) == (0, 0)
    assert 0.04 < unseen.ci_high < 0.1


def test_a_gap_equal_to_the_limit_counts_despite_rounding():
    assert steps(counted(spelled("ABC", times=[0.1, 0.4, 0.71]), max_gap=0.3)) == {"AB": 1}


def test_every_sample_outside_the_steps_has_its_reason():
    samples = spelled("AA.BAA", "AA")
    samples.loc["s004", "time"] = samples.loc["s005", "subject"] = None
    reasons = {sample: Omission(reason) for sample, reason in counted(samples).left_out.items()}
    assert reasons == {
        "s002": Omission.NO_STATE,
        "s003": Omission.NO_NEIGHBOUR,
        "s004": Omission.NO_TIME,
        "s005": Omission.NO_SUBJECT,
    }


def test_replicates():
    samples = spelled("ABBCA", times=[0, 1, 1, 1, 2])
    with pytest.raises(ValueError, match=r"'p0'.*'s001', 's002', 's003'.*replicate_handling"):
        counted(samples)
    assert steps(counted(samples, replicate_handling="majority")) == {"AB": 1, "BA": 1}
    assert steps(counted(samples.drop("s001"), replicate_handling="majority")) == {}
    assert steps(counted(samples, replicate_handling="drop")) == {}
    drawn = [steps(counted(samples, replicate_handling="random", random_seed=seed)) for seed in range(12)]
    assert {"".join(each) for each in drawn} == {"ABBA", "ACCA"}
    assert steps(counted(samples[::-1], replicate_handling="random")) == drawn[0]
    assert steps(counted(spelled("A.BA", times=[0, 1, 1, 2]))) == {"AB": 1, "BA": 1}


def test_one_step_from_each_subject_gives_wilsons_interval():
    row = counted(spelled(*["AB"] * 160, *["AA"] * 640)).table.iloc[1]
    expected = stats.binomtest(160, 800).proportion_ci(method="wilson")
    assert (row.ci_low, row.ci_high) == pytest.approx(expected, abs=1e-4)


def test_the_interval_follows_the_spread_between_subjects():
    switches = np.random.default_rng(0).integers(0, 51, 200)
    counts = np.column_stack([100 - switches, switches, np.zeros((200, 2))])
    row = estimate(sparse.csr_array(counts), ["A", "B"], Tracking(resamples=4000)).iloc[1]
    assert (row.ci_low, row.ci_high) == pytest.approx(
        stats.ttest_1samp(switches / 100, 0).confidence_interval(), abs=0.002
    )


def test_many_visits_of_few_subjects_give_no_narrow_interval():
    alone, lopsided, pair = (
        counted(spelled(*sequences)).table.iloc[0]
        for sequences in (["AAB" * 100], ["AAB" * 100, "AAB"], ["AAB" * 100, "AAAAAB" * 50])
    )
    assert (alone.ci_low, alone.ci_high) == (0, 1)
    assert lopsided.ci_high - lopsided.ci_low > 0.95
    assert pair.ci_high - pair.ci_low > 0.7


@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_is_recovered_and_covered(chain):
    held, errors = recover(np.random.default_rng(1), CHAINS[chain], subjects=60, visits=20, cohorts=150)
    assert 0.90 <= np.nanmean(held) <= 0.98
    assert abs(errors.mean(axis=0)).max() < 0.015


def test_chunks_do_not_change_the_result(monkeypatch):
    samples = samples_of(walk(np.random.default_rng(0), COMMON, 12, 6))
    whole = counted(samples)
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 50)
    pd.testing.assert_frame_equal(counted(samples).table, whole.table)
    pd.testing.assert_frame_equal(counted(samples).tests, whole.tests)


def test_two_subjects_never_differ_significantly():
    assert (counted(spelled("AB" * 100, "A" * 100 + "B" * 100, groups="xy")).tests.p_value == 1).all()
    assert [least_p_value(sizes) for sizes in ([1, 1], [3, 3], [2, 5])] == pytest.approx([1, 2 / 20, 1 / 21])


def test_stays_are_censored_at_the_ends_at_gaps_and_at_blanks():
    samples = spelled("AABBBAA.AB", times=[0, 2, 4, 6, 8, 12, 50, 51, 52, 54])
    stays = find_stays(order_visits(samples, Tracking(max_gap=10)))
    assert stays[["state", "start", "end", "start_seen", "end_seen"]].to_numpy().tolist() == [
        ["A", 0, 3, False, True],
        ["B", 3, 10, True, True],
        ["A", 10, 12, True, False],
        ["A", 50, 50, False, False],
        ["A", 52, 53, False, True],
        ["B", 53, 54, True, False],
    ]


def test_kaplan_meier_equals_rs_survfit():
    curve = kaplan_meier(np.array([1, 2, 2, 2, 3.5, 3.5, 5, 8, 8, 13]), np.array([1, 1, 1, 0, 0, 1, 0, 1, 0, 0], bool))
    assert curve.at_risk.tolist() == [10, 9, 6, 4, 3, 1]
    assert curve.remaining.tolist() == pytest.approx([0.9, 0.7, 0.58333333, 0.58333333, 0.38888889, 0.38888889])
    assert median_duration(curve) == 8
    assert np.isnan(median_duration(curve[:4]))


def test_dwell_curves_recover_a_chains_geometric_stays():
    curves = analysed(samples_of(walk(np.random.default_rng(0), COMMON, 2000, 8)).assign(group=None)).overall.curves
    remaining = curves[(curves.state == "state-1") & curves.start_seen].set_index("duration").remaining
    assert remaining[[7, 14, 21, 28]].tolist() == pytest.approx(0.8 ** np.arange(1, 5), abs=0.04)


def test_a_subject_counts_once_in_a_period():
    samples = spelled("AAAB" + "A" * 40, "BB", times=[0, 1, 2, 3, *range(100, 140)])
    first = analysed(samples).overall.occupancy.iloc[:2]
    assert first[["share", "subjects"]].to_numpy().tolist() == [[0.375, 2], [0.625, 2]]
    assert periods(np.arange(120.0), is_days=True)[1] == 7


def test_unstable_and_undone_switches():
    samples = spelled("ABAAC", "AC").assign(stability=[1, 0.5, 1, np.nan, 0.75, 1, 1])
    listed = analysed(samples).steps
    assert listed.unstable.tolist() == [True, True, False, False, False]
    assert listed.undone.tolist() == [True, False, False, False, False]


def test_the_summary_counts_steps_and_switches():
    samples = spelled("ABAB", "AAA", "B", times=[0, 1, 2, 9])
    summary = summarised(samples.assign(stability=[0.5, 1, np.nan, np.nan, 1, 1, 0.5, 1]))
    assert (summary.steps.count, summary.steps.subjects, summary.steps.subjects_without) == (5, 2, 1)
    assert (summary.steps.median_gap, summary.steps.longest_gap) == (1, 7)
    switches = summary.switches
    assert (switches.count, switches.subjects, switches.share, switches.undone) == (3, 1, 0.6, 2)
    assert switches.commonest == ("A", "B", 2)
    assert (switches.firmness.rated, switches.firmness.unrated, switches.firmness.unstable) == (2, 1, 1)
    assert switches.firmness.unstable_share_without_switch == 0.5


def test_the_summary_leaves_out_what_the_data_cannot_say():
    tied = summarised(spelled("ABA")).switches
    assert tied.commonest is None
    assert tied.firmness is None
    assert summarised(spelled("AA", "BB")).switches is None
    sparse_visits = summarised(spelled("ABA", times=[0, 5, 8]), max_gap=2)
    assert sparse_visits.steps is None
    assert sparse_visits.late_gaps == (2, 3)


@pytest.mark.parametrize(
    ("groups", "finding"),
    [("xxxxxyyyyy", "differ"), ("xyxyxyxyxy", "unclear"), ("xyyyyyyyyy", "too-few"), ("xxxxxxxxxx", "untested")],
)
def test_the_finding_on_groups(groups, finding):
    assert summarised(spelled(*["ABABAB"] * 5, *["AAABBB"] * 5, groups=groups)).group_finding == finding

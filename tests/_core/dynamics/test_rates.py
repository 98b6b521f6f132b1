import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, stats

from q2_microstates._core.dynamics.analysis import count
from q2_microstates._core.dynamics.exposure import changes, response_test
from q2_microstates._core.dynamics.findings import clearest_changes, clearest_ratios, stablest
from q2_microstates._core.dynamics.group_tests import compare_groups
from q2_microstates._core.dynamics.hazards import hazard_ratios
from q2_microstates._core.dynamics.likelihood import Cells, Likelihood, destinations
from q2_microstates._core.dynamics.markov import Covariates, fit_rates
from q2_microstates._core.dynamics.model_checks import find_faults
from q2_microstates._core.dynamics.rates import estimate_rates
from q2_microstates._core.dynamics.results import ALL_SUBJECTS, Tracking, p_value_of
from q2_microstates._core.dynamics.visits import order_visits
from simulations.rates import RATES, Design, follow

MSM = json.loads((Path(__file__).parents[2] / "recorded" / "msm.json").read_text())["cases"]
TRACKING = Tracking(permutations=199, resamples=50)


def simulated(seed=0, **design):
    return follow(np.random.default_rng(seed), Design(**design))


def visits_of(samples):
    return order_visits(samples, TRACKING)


def rates_of(samples):
    visits = visits_of(samples)
    return estimate_rates(visits.steps, visits.states)


def faults_of(samples):
    return find_faults(visits_of(samples).steps, rates_of(samples))


@pytest.mark.parametrize("case", MSM)
def test_rates_and_hazard_ratios_equal_those_of_msm(case):
    samples = pd.DataFrame(case["visits"]).astype(str).astype({"time": float}).rename(columns={"treated": "group"})
    visits = visits_of(samples.assign(stability=np.nan, exposure=np.nan))
    steps = visits.steps
    found = count(visits, TRACKING)
    stays = found.stays[found.stays.group == ALL_SUBJECTS]
    assert found.deviance == pytest.approx(case["deviance"], abs=1e-3)
    assert found.table.rate[: len(stays) ** 2].tolist() == pytest.approx(np.ravel(case["rates"]), abs=2e-5)
    assert stays.mean_stay.tolist() == pytest.approx(-1 / np.diag(case["rates"]), rel=1e-3)
    assert stays.long_run_share.tolist() == pytest.approx(case["long_run"], abs=1e-4)
    is_treated = steps[["group"]].to_numpy(float)
    with_ratio = fit_rates(steps, len(stays), Covariates(is_treated, is_treated[:, :0]))
    assert np.exp(with_ratio.parameters[-1]) == pytest.approx(case["hazard_ratio"], rel=1e-3)
    assert found.hazards.hazard_ratio[0] == pytest.approx(case["hazard_ratio"], rel=0.03)  # over the shared follow-up


with_awkward_eigenvalues = pytest.mark.parametrize(
    "rates",
    [[[0, 1, 0], [0, 0, 1], [1, 0, 0]], [[0, 1, 0], [0, 0, 1], [0, 0, 0]], 1 - np.eye(3)],
    ids=["complex", "defective", "repeated"],
)


@with_awkward_eigenvalues
def test_destinations_are_rows_of_the_exponential(rates):
    generator = rates - np.diag(np.sum(rates, axis=1, dtype=float))
    sources, gaps = np.array([0, 2, 1, 0]), np.array([0.5, 1, 30, 0.5])
    expected = [linalg.expm(gap * generator)[source] for source, gap in zip(sources, gaps, strict=True)]
    np.testing.assert_allclose(destinations(generator, sources, gaps), expected, atol=1e-12)


@with_awkward_eigenvalues
def test_the_slopes_equal_differences_of_the_exponential(rates):
    cells = Cells(
        stratum=np.zeros(3, int), source=np.array([0, 0, 1]), target=np.array([0, 2, 2]), gap=np.arange(1.0, 4)
    )
    weight = np.array([2.0, 1, 3])

    def generator(flat):
        return flat.reshape(3, 3) - np.diag(flat.reshape(3, 3).sum(axis=1))

    def log_likelihood(flat):
        exponentials = linalg.expm(cells.gap[:, None, None] * generator(flat))
        return weight @ np.log(exponentials[range(3), cells.source, cells.target])

    flat = np.ravel(rates).astype(float)
    slopes = Likelihood(generator(flat)[None], cells).slopes(weight, cells.stratum, np.zeros(1, int))
    assert slopes.ravel() == pytest.approx(optimize.approx_fprime(flat, log_likelihood), abs=1e-5)


def test_the_unit_of_time_only_scales_the_stays():
    samples = simulated()
    days, seconds = (rates_of(samples.assign(time=samples.time * unit)).stays for unit in (1, 86_400))
    for name in ("mean_stay", "stay_ci_low", "stay_ci_high"):
        assert (seconds[name] / 86_400).tolist() == pytest.approx(days[name].tolist(), rel=1e-3)


def test_intervals_hold_the_true_stays_and_hazard_ratio():
    stays_held = []
    ratios_held = []
    for seed in range(50):
        stays = rates_of(simulated(seed)).stays
        stays_held += list(pd.Series(1 / RATES.sum(axis=1)).between(stays.stay_ci_low, stays.stay_ci_high))
        ratio = hazard_ratios(visits_of(simulated(seed, group_ratio=2)), 0).iloc[0]
        ratios_held.append([ratio.ci_low <= truth <= ratio.ci_high for truth in (2, 1)])
    assert 0.9 <= np.mean(stays_held) < 1
    assert np.mean(ratios_held, axis=0)[0] >= 0.88
    assert np.mean(ratios_held, axis=0)[1] <= 0.4


def test_one_stray_visit_leaves_the_other_stays_alone():
    samples = simulated(subjects=(30, 30))
    expected = rates_of(samples).stays
    samples.loc["s300", "state"] = "stray"
    found = rates_of(samples)
    assert found.too_brief == ["stray"]
    for name in ("mean_stay", "stay_ci_low", "stay_ci_high"):
        assert found.stays[name][:3].tolist() == pytest.approx(expected[name].tolist(), rel=0.2)


def test_the_checks_name_what_contradicts_the_model():
    large = {"subjects": (100, 100)}
    assert not faults_of(simulated(**large)).notes
    flicker = faults_of(simulated(**large, mislabelled=0.2)).memory
    assert flicker.just_entered > flicker.settled
    assert faults_of(simulated(**large, trend=8)).drift_p_value < 0.001
    sparse = simulated(rates=50 * RATES)
    assert len(faults_of(sparse).too_brief) == 3
    assert rates_of(sparse).pairs.isna().all(axis=None)


@pytest.mark.parametrize(
    "design",
    [
        {"visits": (13, 7), "weeks_apart": (1, 2), "mislabelled": 0.2, "spread": 1},
        {"visits": (20, 4), "trend": 8},
    ],
)
def test_schedules_alone_do_not_set_groups_apart(design):
    p_values = []
    for seed in range(25):
        visits = visits_of(simulated(seed, subjects=(60, 30), **design))
        tests = compare_groups(visits, TRACKING)
        p_values.append([*tests.p_value[tests.from_state == ""], hazard_ratios(visits, 0).p_value[0]])
    assert (np.array(p_values) <= 0.05).sum(axis=0).max() <= 4


def test_groups_that_differ_are_found():
    faster = compare_groups(visits_of(simulated(group_ratio=4)), TRACKING)
    assert p_value_of(faster, "transitions") <= 0.01
    pulled = compare_groups(visits_of(simulated(exposed_from=(0, 1), pull=(1, 10))), TRACKING)
    assert p_value_of(pulled, "occupancy") <= 0.01


def test_a_state_that_one_group_never_enters_has_no_hazard_ratio():
    samples = simulated()
    samples.loc[(samples.group == "treated") & (samples.state == "state-3"), "state"] = "state-2"
    ratios = hazard_ratios(visits_of(samples), 0).set_index("to_state")
    assert ratios.loc["state-3", ["hazard_ratio", "ci_low", "ci_high", "p_value"]].isna().all()
    assert ratios.p_value.drop("state-3").notna().all()


def test_subjects_that_never_switch_add_no_degrees_of_freedom():
    samples = simulated(subjects=(4, 4), visits=(40, 40), spread=1)
    still = simulated(subjects=(20, 20), visits=(40, 40)).assign(state="still", subject=lambda rows: "x" + rows.subject)
    alone, padded = (
        hazard_ratios(visits_of(rows), 0).iloc[0]
        for rows in (samples, pd.concat([samples, still.rename("x{}".format)]))
    )
    assert np.log(padded.ci_high / padded.ci_low) >= 0.95 * np.log(alone.ci_high / alone.ci_low)


def test_groups_at_other_times_are_not_compared():
    samples = simulated()
    found = count(visits_of(samples.assign(time=samples.time + 200 * (samples.group == "treated"))), TRACKING)
    assert found.tests.empty
    assert found.hazards.empty
    assert "from_first_visit" in " ".join(found.notes)


def test_the_change_in_shares_is_a_paired_test():
    samples = simulated(subjects=(12, 0), exposed_from=(3, 9), pull=(3, 3))
    shares = samples.state.eq("state-3").groupby([samples.subject, samples.exposure]).mean().unstack()
    expected = stats.permutation_test([shares.during - shares.before], np.mean, permutation_type="samples")
    found = changes(visits_of(samples), Tracking(permutations=20_000)).set_index("state").loc["state-3"]
    assert [found.share_before, found.share_during] == pytest.approx(shares.mean().tolist())
    assert found.p_change == pytest.approx(expected.pvalue, abs=0.01)


def test_a_shared_trend_is_no_effect_of_the_exposure():
    visits = visits_of(simulated(subjects=(100, 100), exposed_from=(3, 9), trend=20))
    (change,) = clearest_changes(changes(visits, TRACKING).query("group == @ALL_SUBJECTS"))
    assert change.finding == "with-time"
    into_last = hazard_ratios(visits, 0).query("group == @ALL_SUBJECTS and to_state == 'state-3'")
    assert into_last.set_index("adjusted_for_time").p_value.le(0.05).to_dict() == {True: False, False: True}
    assert response_test(visits, TRACKING)[1] > 0.05


def test_an_effect_in_one_group_is_found_there():
    visits = visits_of(simulated(subjects=(100, 100), exposed_from=(3, 9), pull=(1, 6)))
    control, treated = clearest_changes(changes(visits, TRACKING))
    assert (treated.p_change, treated.state) == (0.005, "state-3")
    assert clearest_ratios(hazard_ratios(visits, 0))["treated"].to_state == "state-3"
    assert "control" not in clearest_ratios(hazard_ratios(visits, 0))
    assert control.finding != "beyond-trend"
    assert response_test(visits, TRACKING)[1] <= 0.01
    ratios = hazard_ratios(visits, 0).query("adjusted_for_time and to_state == 'state-3'")
    response = ratios.set_index("comparison").loc["response"]
    assert response.ci_low > 2


def test_a_sudden_change_in_shares_goes_beyond_the_trend():
    samples = simulated(exposed_from=(3, 9))
    samples["state"] = samples.state.mask(samples.exposure == "during", "state-3")
    assert {change.finding for change in clearest_changes(changes(visits_of(samples), TRACKING))} == {"beyond-trend"}


def test_before_and_after_can_be_told_from_time_only_with_controls():
    samples = simulated(subjects=(60, 60), visits=(2, 2), exposed_from=(1, 1))
    found = changes(visits_of(samples), TRACKING)
    assert found.p_value.isna().all()
    assert found.p_change.notna().all()
    samples.loc[samples.group == "control", "exposure"] = "before"
    assert changes(visits_of(samples), TRACKING).query("group == 'treated'").p_value.count() == 4


def test_exposing_only_the_restless_is_no_effect():
    samples = simulated(subjects=(100, 100), exposed_from=(3, 9), group_ratio=3)
    samples = samples.assign(exposure=samples.exposure.where(samples.group == "treated", "before"), group=np.nan)
    assert hazard_ratios(visits_of(samples), 0).query("to_state == ''").p_value.min() > 0.05


def test_a_glimpse_of_a_state_is_not_the_most_stable():
    rows = [("A", 20, 12, 33, 500), ("B", 14, 9, 22, 400), ("C", np.nan, 1, np.nan, 7), ("D", 90, np.nan, np.nan, 90)]
    stays = pd.DataFrame(rows, columns=["state", "mean_stay", "stay_ci_low", "stay_ci_high", "time_seen"])
    assert stablest(stays) == ("A", 20, 12, 33, ["B"])
    assert stablest(stays.assign(time_seen=300)).state == "C"

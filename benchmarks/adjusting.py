"""associate-states under confounding: false positives, odds ratios beside statsmodels', and explained columns."""

import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from qiime2.plugins import microstates

from q2_microstates._core.associations.responses import read_response
from simulations import confounding, traits

from .associations import DRAWS, MOST_FALSE, percent_significant, real_states
from .measuring import Row, available

TIMES = {"gajer2012": "day", "okeefe2015": "timepoint", "ecam2016": "day_of_life", "ravel2011": None}
ODDS_RATIO = 2.5
VISITS = {"30 samples": [1] * 30, "100 samples": [1] * 100, "30 subjects, 1 to 20 visits": [1, 2, 5, 10, 20] * 6}
UNADJUSTED_DRAWS = 50


def _real_study(name):
    """The study and its response. Where that is the axes, simulated traits go with the halves of the first."""
    states, metadata = real_states(name)
    response = read_response(states.view(pd.DataFrame))
    sheet = metadata.to_dataframe().loc[response.table.index]
    sheet = sheet.assign(when=sheet.get(TIMES[name], 0.0)).sort_values(["subject", "when"])
    first = response.table.loc[sheet.index].iloc[:, 0]
    labels = first if response.kind == "states" else (first > first.median()).map({True: "state-1", False: "state-2"})
    return traits.Study(labels, sheet.subject, sheet.when), response


def _null_row(name, cohort, draws, response=None):
    rng = np.random.default_rng(0)
    adjusted, plain = [], []
    for draw in range(draws):
        study = cohort(rng)
        drawn = {make.__name__: make(rng, study) for make in confounding.CONFOUNDED}
        options = {"seed": draw, "response": response}
        adjusted.append({kind: study.examine(*each, **options).p_value for kind, each in drawn.items()})
        if draw < UNADJUSTED_DRAWS:
            plain += [study.examine(each.trait, {}, **options).p_value for each in drawn.values()]
    rates = pd.DataFrame(adjusted).dropna(axis=1, how="all").apply(percent_significant)
    figures = (
        f"worst of {len(rates)} traits: {rates.idxmax()}; mean {rates.mean():.1f}%; "
        f"{percent_significant(pd.Series(plain).dropna()):.0f}% unadjusted"
    )
    return Row(f"False positives after adjusting, {name}", figures, rates.max(), "%", at_most=MOST_FALSE)


def false_positives(draws=DRAWS):
    for name, cohort in confounding.COHORTS.items():
        yield _null_row(name, cohort, draws)
    for name in available(*TIMES):
        study, response = _real_study(name)
        yield _null_row(f"{response.kind} of {name}", lambda rng, study=study: study, draws, response)


def _coverage_row(name, intervals):
    intervals = pd.DataFrame(intervals).dropna(subset="estimate")
    covered = 100 * np.mean((intervals.ci_low <= ODDS_RATIO) & (intervals.ci_high >= ODDS_RATIO))
    figures = f"{len(intervals):,} draws; median estimate {intervals.estimate.median():.2f} of {ODDS_RATIO}"
    return Row(f"Coverage of the odds ratio, {name}", figures, covered, "%", at_least=92, at_most=98)


def _p_values(study, confounded, seed):
    """Ours, and Wald's from statsmodels' logistic regression: plain, and clustered by subject."""
    design = np.column_stack([confounded.trait, confounded.covariates["age"], np.ones(len(study.states))])
    model = sm.GLM((study.states == "state-1").to_numpy(float), design, sm.families.Binomial())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of separation, in a few small studies
        plain = model.fit().pvalues[0]
        clustered = model.fit(cov_type="cluster", cov_kwds={"groups": study.codes}).pvalues[0]
    return {"ours": study.examine(*confounded, seed=seed).p_value, "plain": plain, "clustered": clustered}


def _rates(rng, visits, odds_ratio, draws):
    drawn = (confounding.with_odds_ratio(rng, visits, confounding.fixed_flag, odds_ratio) for _ in range(draws))
    return pd.DataFrame([_p_values(*each, seed) for seed, each in enumerate(drawn)]).apply(percent_significant)


def odds_ratios(draws=DRAWS):
    rng = np.random.default_rng(0)
    for name, visits in VISITS.items():
        for exposure in confounding.EXPOSURES:
            drawn = (confounding.with_odds_ratio(rng, visits, exposure, ODDS_RATIO) for _ in range(draws))
            yield _coverage_row(f"{exposure.__name__}, {name}", [study.odds(*each) for study, each in drawn])
        for measure, odds_ratio in (("False positives", 1), ("Power", ODDS_RATIO)):
            rates = _rates(rng, visits, odds_ratio, draws)
            figures = f"statsmodels: {rates.plain:.1f}% plain, {rates.clustered:.1f}% clustered"
            yield Row(f"{measure}, {name}", figures, rates.ours, "%", at_most=MOST_FALSE if odds_ratio == 1 else None)
    for name in available("gajer2012", "okeefe2015", "ravel2011"):
        study, _ = _real_study(name)
        flags = (confounding.flag_with_odds_ratio(rng, study, ODDS_RATIO) for _ in range(draws))
        yield _coverage_row(f"states of {name}", [study.odds(flag, {}) for flag in flags])


def explanations(draws=DRAWS // 2):
    """A cause, and a bystander that correlates with it at 0.7, in 300 samples."""
    rng = np.random.default_rng(0)
    stands = []
    for draw in range(draws):
        study, (cause, _) = confounding.with_odds_ratio(rng, [1] * 300, confounding.fixed_amount, ODDS_RATIO)
        table = study.test({"cause": cause, "bystander": cause / cause.std() + traits.noise(rng, study)}, seed=draw)
        is_significant = table.q_value <= 0.05
        stands.append(pd.concat({"before": is_significant, "after": is_significant & (table.explained_by == "")}))
    rates = 100 * pd.DataFrame(stands).mean()
    for name in ("cause", "bystander"):
        yield Row(f"A {name} is headlined", f"significant in {rates['before', name]:.1f}%", rates["after", name], "%")

    for name in available("lahti2014"):
        states, metadata = real_states(name)
        rows = [
            microstates.methods.associate_states(states, metadata, subject_column="subject", random_seed=seed, **times)
            .associations.view(pd.DataFrame)
            .set_index("column")
            .loc["bmi_group"]
            for seed in range(5)
            for times in ({}, {"time_column": "time"})
        ]
        headlined = 100 * np.mean([row.q_value <= 0.05 and not row.explained_by for row in rows])
        figures = f"q = {rows[0].q_value:.2g}, explained by {sorted({row.explained_by for row in rows})}"
        yield Row(f"BMI is headlined, {name}, in 10 runs", figures, headlined, "%", at_most=0)

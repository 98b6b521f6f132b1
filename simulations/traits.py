"""Simulated cohorts whose states persist, and traits that are or are not tied to them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from q2_microstates._core.associations.analysis import associate
from q2_microstates._core.associations.columns import examine
from q2_microstates._core.associations.covariates import read_covariate
from q2_microstates._core.associations.effects import estimate_effects
from q2_microstates._core.associations.permuting import Permuter
from q2_microstates._core.associations.responses import read_response
from q2_microstates._core.associations.samples import Samples


class Study(NamedTuple):
    states: pd.Series
    subjects: pd.Series
    times: pd.Series

    def associate(self, traits, *, by_subject=True, by_time=True, permutations=999, seed=0, **choices):
        """The associations of a dict of traits."""
        sheet = pd.DataFrame({name: np.asarray(trait) for name, trait in traits.items()}, self.states.index)
        return associate(
            read_response(self.states.to_frame("state")),
            sheet,
            Permuter(permutations=permutations, random_seed=seed),
            subjects=self.subjects if by_subject else None,
            times=self.times if by_subject and by_time else None,
            **choices,
        )

    def test(self, traits, **options):
        """Their table, in the order of the dict."""
        return self.associate(traits, **options).table.set_index("column").loc[list(traits)]

    def examine(self, trait, covariates, *, permutations=399, seed=0, response=None):
        """One trait's finding, without the cost of a sheet. The samples must be in order, and all have a state."""
        response = response or read_response(self.states.to_frame("state"))
        subjects = self.codes
        adjust_for = tuple(read_covariate(pd.Series(values), subjects) for values in covariates.values())
        samples = Samples(
            response.values(self.states.index), response.names, subjects, self.times.to_numpy(), adjust_for
        )
        return examine(pd.Series(trait), samples, Permuter(permutations=permutations, random_seed=seed))

    def odds(self, trait, covariates):
        """The first state's odds ratio and its interval, on the same terms. Empty if the trait cannot be tested."""
        tested = self.examine(trait, covariates, permutations=3).tested
        return next(iter(estimate_effects(tested)), {}) if tested else {}

    @property
    def codes(self):
        """Each sample's subject, as a number."""
        return pd.factorize(self.subjects)[0]

    @property
    def visits(self):
        """For each sample, how many its subject has."""
        return np.bincount(self.codes)[self.codes]

    @property
    def visit_number(self):
        """Each sample's place among its subject's, from 0."""
        return self.times.groupby(self.codes).cumcount().to_numpy()


def study(rng, visits, *, stay=0.8, shares=(0.5, 0.3, 0.15, 0.05), leaning=3, progresses=False):
    """Each subject has its own leaning to the states, and draws its state anew at a visit unless it stays.

    `visits` has a count per subject. A higher `leaning` keeps subjects closer to the overall `shares`. If the cohort
    `progresses`, the second state grows likelier with time.
    """
    subject = np.repeat(np.arange(len(visits)), visits)
    visit = np.concatenate([np.arange(count) for count in visits])
    odds = rng.dirichlet(leaning * np.array(shares), len(visits))[subject] + 1e-9
    if progresses:
        odds[:, 1] += 4 * (visit / max(visits)) ** 2
    drawn = (rng.random((len(visit), 1)) * odds.sum(axis=1, keepdims=True) > odds.cumsum(axis=1)).sum(axis=1)
    draws_anew = (visit == 0) | (rng.random(len(visit)) > stay)
    last_draw = np.maximum.accumulate(np.where(draws_anew, np.arange(len(visit)), 0))
    index = pd.Index([f"s{number:06}" for number in range(len(visit))], name="sample-id")
    return Study(
        pd.Series([f"state-{state + 1}" for state in drawn[last_draw]], index, name="state"),
        pd.Series([f"subject-{number}" for number in subject], index, name="subject"),
        pd.Series(visit.astype(float), index, name="day"),
    )


def noise(rng, study):
    return rng.normal(size=len(study.states))


def fixed_number(rng, study):
    return noise(rng, study)[study.codes]


def fixed_category(rng, study):
    return np.where(fixed_number(rng, study) > 0, "case", "control")


def fixed_with_few_visits(rng, study):
    """Marks most of the subjects that came least often."""
    is_rare = study.visits <= np.quantile(np.bincount(study.codes), 0.25)
    return np.where(is_rare & (fixed_number(rng, study) > -1), "case", "control")


def walk(rng, study):
    return pd.Series(noise(rng, study)).groupby(study.codes).cumsum().to_numpy()


def walk_from_own_level(rng, study):
    return 5 * fixed_number(rng, study) + walk(rng, study)


def walk_with_blanks(rng, study):
    return np.where(rng.random(len(study.states)) < 0.3, np.nan, walk(rng, study))


def own_trend(rng, study):
    return fixed_number(rng, study) * study.times.to_numpy() + noise(rng, study)


def shared_trend(rng, study):
    return study.times.to_numpy() / study.times.std() + noise(rng, study)


def episode(rng, study):
    """One run of three visits in each subject, as of an antibiotic."""
    start = rng.random(len(study.states))[study.codes] * study.visits
    return np.where(np.abs(study.visit_number - start) < 1.5, "on", "off")


def one_switch(rng, study):
    """A change for good, as at weaning."""
    switch = rng.random(len(study.states))[study.codes] * study.visits
    return np.where(study.visit_number > switch, "after", "before")


def follows_the_state(rng, study):
    return (study.states == "state-1").to_numpy() + walk(rng, study) / 3 + noise(rng, study)


def follows_the_leaning(rng, study):
    share = (study.states == "state-1").groupby(study.codes).transform("mean").to_numpy()
    return 2 * share + fixed_number(rng, study)


def follows_the_leaning_with_noise(rng, study):
    return follows_the_leaning(rng, study) + noise(rng, study) / 2


UNRELATED = (
    fixed_category,
    fixed_number,
    fixed_with_few_visits,
    noise,
    walk,
    walk_from_own_level,
    walk_with_blanks,
    own_trend,
    shared_trend,
    episode,
    one_switch,
)
RELATED = (follows_the_state, follows_the_leaning, follows_the_leaning_with_noise)
COHORTS = {
    "30 subjects, 20 visits": lambda rng: study(rng, [20] * 30),
    "40 subjects, 1 to 40 visits": lambda rng: study(rng, rng.choice([1, 2, 10, 20, 40], 40), stay=0.5, leaning=20),
    "100 subjects, 3 visits": lambda rng: study(rng, [3] * 100, stay=0.5),
    "8 subjects, 30 visits": lambda rng: study(rng, [30] * 8),
    "2 subjects, 200 visits": lambda rng: study(rng, [200] * 2, leaning=20),
}

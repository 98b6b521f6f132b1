"""The columns of a metadata sheet against the states."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ..labels.checks import lookalikes
from ..missing import means_missing, read_values
from ..runtime.progress import stage
from ..wording import natural_order, some
from .breakdown import break_down
from .columns import Finding, examine
from .covariates import check_covariate, read_covariate
from .effects import estimate_effects, round_step
from .explaining import find_explanations
from .permuting import Permuter
from .remarks import Remark
from .responses import Response
from .results import ASSOCIATION_COLUMNS, BREAKDOWN_COLUMNS, EFFECT_COLUMNS, LEVEL, Associations
from .samples import Samples
from .traits import pooled_trait

MORE_PERMUTATIONS = 10  # times as many
NEAR_THE_LEAST = 4  # times the least p-value that the permutations can give
CLEAR_Q = 0.01  # a q-value that more permutations need not lower


@stage("Testing the columns")
def associate(
    response: Response,
    sheet: pd.DataFrame,
    permuter: Permuter,
    *,
    subjects: pd.Series | None = None,
    times: pd.Series | None = None,
    columns: Collection[str] = (),
    adjust_for: Collection[str] = (),
) -> Associations:
    """Gives each of `columns`, or of all in `sheet`, an effect size, a p-value and a q-value, or the reason for none.

    `sheet` has a row for every sample, also those without a response, and any cell may be blank. `subjects` and `times`
    bear the names of their columns in it. Without `subjects`, samples count as independent. The q-values are Benjamini
    and Hochberg's (1995), among the columns that were tested. A column of `adjust_for` is tested only if `columns`
    names it, and is then adjusted for the rest.
    """
    subject_column = None if subjects is None else str(subjects.name)
    time_column = None if times is None else str(times.name)
    adjust_for = sorted(set(adjust_for))
    values = {name: read_values(column) for name, column in sheet.items()}
    if times is not None and time_column in values:
        values[time_column] = times
    placed = _order_samples(response.table.index, subjects, times)
    visits = _with_covariates(placed, {name: values[name] for name in adjust_for})
    values = {name: column[visits.index] for name, column in values.items()}
    plain = Samples(
        response=response.values(visits.index),
        names=response.names,
        subjects=pd.factorize(visits["subject"])[0],
        times=None if times is None else visits["time"].to_numpy(float),
    )
    covariates = {name: read_covariate(values[name], plain.subjects) for name in adjust_for}
    for name, covariate in covariates.items():
        check_covariate(name, covariate, plain.subjects)
    adjusted = replace(plain, covariates=tuple(covariates.values()))

    def test(name: str, permuter: Permuter) -> Finding:
        if response.kind == "states" and len(response.names) < 2:
            notes = [(Remark.ONE_STATE if response.names else Remark.NO_STATES).sentence()]
        elif name == subject_column:
            notes = [Remark.IS_SUBJECT.sentence(), *lookalikes(visits["subject"], "subjects")]
        elif name not in covariates:
            return examine(values[name], adjusted, permuter)
        elif columns:
            rest = tuple(covariate for other, covariate in covariates.items() if other != name)
            return examine(values[name], replace(plain, covariates=rest), permuter)
        else:
            notes = [Remark.IS_COVARIATE.sentence()]
        return Finding(samples=values[name].count(), notes=notes)

    findings, permuter = _test_all(test, columns or values, permuter)
    q_values = _q_values(findings)
    significant = {name: findings[name] for name in q_values.index[q_values <= LEVEL] if name not in covariates}
    ruled_out = {subject_column, *covariates, *(findings.keys() - significant.keys())}
    others = {name: column for name, column in values.items() if name not in ruled_out}
    explanations = find_explanations(significant, others, adjusted, permuter, time_column=time_column)
    table = _tabulate(findings, values, sheet, q_values, explanations)
    if subjects is None:
        table["subjects"] = np.nan

    tested = {name: finding.tested for name, finding in findings.items() if finding.tested}
    effects = {name: estimate_effects(each) for name, each in tested.items()}
    breakdown = {name: break_down(each.trait, each.samples) for name, each in tested.items()}
    if tested:
        breakdown |= {name: break_down(pooled_trait(values[name]), plain) for name in covariates}
    return Associations(
        table=table,
        breakdown=_stack(breakdown, BREAKDOWN_COLUMNS),
        effects=_stack(effects, EFFECT_COLUMNS),
        response=response.kind,
        states=response.names,
        sizes=_sizes(plain),
        steps={name: round_step(each.trait.values) for name, each in tested.items() if each.trait.is_numeric},
        samples=len(sheet),
        without_state=len(sheet) - len(response.table),
        without_subject=len(response.table) - len(placed),
        without_covariate=len(placed) - len(visits),
        without_time=0 if times is None else int(visits["time"].isna().sum()),
        subject_column=subject_column,
        time_column=time_column,
        adjusted_for=tuple(adjust_for),
        permutations=permuter.permutations,
        random_seed=permuter.random_seed,
    )


def _order_samples(samples: pd.Index, subjects: pd.Series | None, times: pd.Series | None) -> pd.DataFrame:
    """The subject and time of each of the samples that has a subject, sorted by those and then by id."""
    visits = pd.DataFrame({"subject": samples if subjects is None else subjects, "time": times}, samples)
    return visits.dropna(subset="subject").sort_index().sort_values(["subject", "time"], kind="stable")


def _with_covariates(visits: pd.DataFrame, covariates: dict[str, pd.Series]) -> pd.DataFrame:
    for name, column in covariates.items():
        is_known = column[visits.index].notna()
        if len(visits) and not is_known.any():
            raise ValueError(f"`adjust_for` has {name!r}, which is blank for every sample that is left. Leave it out.")
        visits = visits[is_known]
    return visits


def _test_all(
    test: Callable[[str, Permuter], Finding], columns: Collection[str], permuter: Permuter
) -> tuple[dict[str, Finding], Permuter]:
    """Each column's finding, with more permutations for those that need them, and the permuter with the most."""
    findings = {name: test(name, permuter) for name in columns}
    while limited := _limited_by_permutations(findings, permuter):
        permuter = replace(permuter, permutations=MORE_PERMUTATIONS * (permuter.permutations + 1) - 1)
        findings |= {name: test(name, permuter) for name in limited}
    return findings, permuter


def _p_values(findings: dict[str, Finding]) -> pd.Series:
    return pd.Series({name: finding.p_value for name, finding in findings.items()}, dtype=float).dropna()


def _q_values(findings: dict[str, Finding]) -> pd.Series:
    p_values = _p_values(findings)
    return pd.Series(false_discovery_control(p_values), p_values.index, float)


def _limited_by_permutations(findings: dict[str, Finding], permuter: Permuter) -> list[str]:
    """The columns whose q-values may be large only because so few permutations cannot give a smaller p-value."""
    return [
        name
        for name, q_value in _q_values(findings).items()
        if q_value > CLEAR_Q
        and findings[name].p_value * findings[name].share_of_level <= NEAR_THE_LEAST * permuter.least_p
    ]


def _tabulate(
    findings: dict[str, Finding],
    values: dict[str, pd.Series],
    sheet: pd.DataFrame,
    q_values: pd.Series,
    explanations: dict[str, str],
) -> pd.DataFrame:
    """A row per column, the most significant first."""
    rows = [
        {
            **vars(finding),
            "column": name,
            "q_value": q_values.get(name, np.nan),
            "explained_by": explanations.get(name, ""),
            "kind": "numeric" if pd.api.types.is_numeric_dtype(values[name]) else "categorical",
            "left_out": len(sheet) - finding.samples,
            "note": " ".join([*finding.notes, *_missing_words(sheet[name])]),
        }
        for name, finding in findings.items()
    ]
    table = pd.DataFrame(rows, columns=list(ASSOCIATION_COLUMNS)).astype(ASSOCIATION_COLUMNS)
    return table.sort_values(["p_value", "effect_size", "column"], ascending=[True, False, True], ignore_index=True)


def _missing_words(column: pd.Series) -> list[str]:
    words = natural_order(column[means_missing(column)])
    return [Remark.MISSING.sentence(words=some(words))] if words else []


def _stack(rows_by_column: dict[str, list[dict[str, Any]]], types: dict[str, type]) -> pd.DataFrame:
    rows = [{"column": name} | row for name, rows in rows_by_column.items() for row in rows]
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _sizes(samples: Samples) -> dict[str, int]:
    if not samples.has_states:
        return {}
    return dict(zip(samples.names, np.bincount(samples.response, minlength=len(samples.names)).tolist(), strict=True))

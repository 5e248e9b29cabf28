"""Kaplan-Meier curves, the log-rank test and Cox regression, on statsmodels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from adherence.errors import InputError
from adherence.stats.design import Design, build_design, collinear_columns
from adherence.stats.longitudinal.columns import (
    durations,
    estimates_table,
    flags,
    level_names,
    with_hazard_ratios,
)
from adherence.stats.longitudinal.optimize import one_blas_thread
from adherence.stats.longitudinal.subject_sums import whitening
from adherence.stats.longitudinal.support import subjects_apart
from adherence.stats.tables import Table, complete_rows

MAX_GROUPS = 200
EVERYONE = "all"


@dataclass(frozen=True)
class LogRank:
    """The statistic is NaN where groups can't be compared, and `note` says why."""

    chi_square: float
    df: int
    p_value: float
    note: str | None = None


@dataclass(frozen=True)
class CoxFit:
    coefficients: pd.DataFrame
    log_likelihood: float
    converged: bool
    subjects: int
    note: str | None = None


def kaplan_meier(data: Table, *, event_time: str, event: str, group: str | None = None) -> pd.DataFrame:
    """One row per group at time 0, at each time with an event, and at the end of its follow-up.

    `censored` counts those who left from that time up to the next row. The 95% intervals use Greenwood's
    variance on the log(-log) scale, which keeps them between 0 and 1.
    """
    times, events, codes, names = _read(data, event_time, event, group)
    curves = {name: _curve(times[codes == code], events[codes == code]) for code, name in enumerate(names)}
    return pd.concat(curves, names=["group_name"]).reset_index("group_name").reset_index(drop=True)


def log_rank(data: Table, *, event_time: str, event: str, group: str) -> LogRank:
    """The test that all groups share one survival curve."""
    times, events, codes, _ = _read(data, event_time, event, group)
    if not events.any():
        return LogRank(np.nan, 0, np.nan, "There are no events, so there is nothing to compare.")
    # Those censored before the first event tell nothing, and a group of only such people has no variance.
    informative = times >= times[events].min()
    times, events, codes = times[informative], events[informative], codes[informative]
    freedom = np.count_nonzero(np.bincount(codes)) - 1
    if not freedom:
        return LogRank(
            np.nan, 0, np.nan, f"Only one level of '{group}' is at risk, so there is nothing to compare."
        )
    if events.all() and times.min() == times.max():
        return LogRank(
            np.nan, 0, np.nan, "Everyone at risk has the event at one time, so there is nothing to compare."
        )
    statistic = float(survdiff(times, events, codes)[0])
    return LogRank(statistic, int(freedom), float(special.chdtrc(freedom, statistic)))


def fit_cox(data: Table, formula: str, *, event_time: str, event: str) -> CoxFit:
    """Proportional hazards on one row per subject, with Efron's ties. `formula` is like `~ age`."""
    design = build_design(formula, data, also=[event_time, event], response=False)
    events = flags(design.rows, event)
    if not events.any():
        raise InputError(f"Column '{event}' has no events, so there is no hazard to model.")
    x, names = hazard_covariates(design)
    fit = solve_cox(x, names, durations(design.rows, event_time), events)
    fit.coefficients["subjects_apart"] = subjects_apart(x)
    return fit


def hazard_covariates(design: Design) -> tuple[np.ndarray, list[str]]:
    """The design without its intercept, whose place the baseline hazard takes."""
    if "1" not in design.terms:
        raise InputError(
            f"Formula '{design.formula.text}' must keep its intercept: the baseline hazard replaces it."
        )
    design.require_full_rank()
    return design.x[:, 1:], design.names[1:]


@one_blas_thread()
def solve_cox(x: np.ndarray, names: list[str], times: np.ndarray, events: np.ndarray) -> CoxFit:
    if not names:
        return CoxFit(with_hazard_ratios(estimates_table([], *np.empty((2, 0)))), np.nan, True, len(times))
    subjects = len(times)
    order = np.lexsort((*x.T, events, times))
    order = order[times[order] >= times[events].min()]
    x, times, events = x[order], times[order], events[order]
    if redundant := collinear_columns(np.column_stack([np.ones(len(x)), x]), ["1", *names]):
        raise InputError(f"Among those at risk of an event, {', '.join(redundant)} is constant or collinear.")
    centred = x - x.mean(axis=0)
    basis = whitening(centred)
    model = PHReg(times, centred @ basis, status=events, ties="efron", missing="none")

    point, converged = np.zeros(len(names)), False
    value = model.loglike(point)
    # PHReg.fit takes whole Newton steps, which can overflow, and does not report an infinite coefficient.
    for _ in range(20):
        inverse = np.linalg.pinv(-model.hessian(point), rcond=1e-15, hermitian=True)
        step = inverse @ model.score(point)
        if np.abs(step).max() < 1e-8:
            converged = bool(np.linalg.eigvalsh(inverse)[0] > 0 and np.trace(inverse) < 1e6)
            break
        with np.errstate(all="ignore"):
            trials = (point + step / 2**halvings for halvings in range(20))
            scored = ((trial, model.loglike(trial)) for trial in trials)
            floor = value - 1e-12 * abs(value)
            point, value = next((pair for pair in scored if floor <= pair[1] <= 0), (point, value))

    errors = np.sqrt(np.abs(np.diag(basis @ inverse @ basis.T)))
    note = None if converged else runaway_note(names[int(np.argmax(errors * np.ptp(x, axis=0)))])
    table = estimates_table(names, basis @ point, errors if converged else errors * np.nan)
    return CoxFit(with_hazard_ratios(table), float(value), converged, subjects, note)


def runaway_note(term: str) -> str:
    return f"The coefficient of {term} is infinite: a group has no events, or the term orders them exactly."


def _read(
    data: Table, event_time: str, event: str, group: str | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    rows, _ = complete_rows(data, [event_time, event, *([group] if group else [])])
    codes, levels = (
        pd.factorize(rows[group], sort=True) if group else (np.zeros(len(rows), np.int8), [EVERYONE])
    )
    if len(levels) > MAX_GROUPS:
        raise InputError(
            f"Column '{group}' has more than {MAX_GROUPS} values, so it can't define the groups."
        )
    return durations(rows, event_time), flags(rows, event), codes, level_names(levels)


def _curve(times: np.ndarray, events: np.ndarray) -> pd.DataFrame:
    with np.errstate(all="ignore"):
        fit = SurvfuncRight(times, events.astype(float))
        steps = np.union1d(fit.surv_times, [0, times.max()])
        latest = np.searchsorted(fit.surv_times, steps, side="right")
        survival, error = np.append(1, fit.surv_prob)[latest], np.append(0, fit.surv_prob_se)[latest]
        spread = np.exp(special.ndtri(0.975) * error / (survival * -np.log(survival)))
    row = np.searchsorted(steps, times, side="right") - 1
    leaving, failing = np.bincount(row, minlength=len(steps)), np.bincount(row[events], minlength=len(steps))
    return pd.DataFrame(
        {
            "time": steps,
            "at_risk": leaving[::-1].cumsum()[::-1],
            "events": failing,
            "censored": leaving - failing,
            "survival": survival,
            "std_error": error,
            "ci_lower": survival**spread,
            "ci_upper": survival ** (1 / spread),
        }
    )

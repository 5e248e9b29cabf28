"""A subject's adherence pattern: adaptive Poisson regression of cap openings on powers of time."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from adherence.errors import InputError
from adherence.stats.display import Printed, axes_for
from adherence.stats.mems import poisson
from adherence.stats.mems.curves import INTERVALS, MIDPOINTS, PERCENTS
from adherence.stats.mems.poisson import FOLDS, Floats, Ints
from adherence.stats.mems.search import choose_powers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STANDARD_DOSES = 9.52
"""Doses due in one interval of the paper's median subject: 2 a day for 476 days, over 100 intervals."""
MIN_DOSES, MIN_INTERVALS = 20, 20

# Each run of ten intervals gives one to every fold, in random order. RandomState's stream is frozen.
FOLD_OF = np.random.RandomState(0).rand(INTERVALS // FOLDS, FOLDS).argsort().ravel()


@dataclass(frozen=True, repr=False)
class Pattern(Printed):
    status: str
    """`fitted`; `too_few_doses` or `too_few_openings` (a constant); `no_openings`; `not_monitored` (NaN)."""
    powers: list[float]
    """Powers of time, as a share of follow-up. 0 is the intercept."""
    coefficients: list[float]
    lcv: float
    percent_consistency: float
    """The paper's score, which falls with the length of follow-up."""
    percent_consistency_standardised: float
    """The score that the same behaviour would get over the paper's median follow-up."""
    curve: Floats
    """Openings per prescribed dose at each of `PERCENTS`."""
    fitted: Floats
    """The same at the middle of each interval."""

    def predict(self, percent_of_time: ArrayLike = PERCENTS) -> Floats:
        """Openings per prescribed dose at these points of follow-up, between the fitted intervals' middles."""
        return np.interp(np.asarray(percent_of_time, float) / 100, MIDPOINTS, self.fitted)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        ax = axes_for(ax, xlabel="Percent of follow-up", ylabel="Openings per prescribed dose")
        ax.plot(100 * MIDPOINTS, self.fitted)
        ax.axhline(1, color="grey", linewidth=0.8)
        ax.set_ylim(bottom=0)
        return ax

    def _parts(self) -> list[str | pd.DataFrame | None]:
        heading = (
            f"Adherence pattern ({self.status}): {self.percent_consistency:.1f}% consistent with the prescribed "
            f"rate, or {self.percent_consistency_standardised:.1f}% standardised. LCV {self.lcv:.4g}."
        )
        terms = [f"time^{power:g}" if power else "Intercept" for power in self.powers]
        return [heading, pd.DataFrame({"term": terms, "estimate": self.coefficients})]


def fit_pattern(openings: ArrayLike, expected: ArrayLike) -> Pattern:
    """Fit one subject's openings in 100 equal intervals, given the doses due in each (0 in a gap)."""
    counts, doses, times = _monitored(openings, expected)
    n = len(counts)
    if n == 0:
        unknown = np.full(INTERVALS, np.nan)
        return Pattern("not_monitored", [], [], np.nan, np.nan, np.nan, unknown[: len(PERCENTS)], unknown)
    folds = FOLD_OF[:n]
    if not counts.any():
        status = "no_openings"
    elif doses.sum() < MIN_DOSES or n < MIN_INTERVALS:
        status = "too_few_doses"
    elif np.count_nonzero(np.bincount(folds, counts)) < 3:
        status = "too_few_openings"
    else:
        status = "fitted"

    powers, gain = np.zeros(1), poisson.FAILED
    if status == "fitted":
        subject = poisson.lay_out(counts, doses, times, folds)
        hundredths = np.sort(choose_powers(subject, n))
        if hundredths.any():
            gain = poisson.score(subject, hundredths)
    if gain > poisson.FAILED:
        powers = hundredths / 100
        coefficients, curve, fitted = _curves(powers, times, subject[poisson.FULL_ETA, :n], doses)
    else:
        level = counts.sum() / doses.sum()
        gain = _constant_gain(counts, doses, folds)
        coefficients = np.log([level] if level else [])
        powers = powers[: len(coefficients)]
        curve, fitted = np.full(len(PERCENTS), level), np.full(INTERVALS, level)
    return Pattern(
        status=status,
        powers=powers.tolist(),
        coefficients=coefficients.tolist(),
        lcv=_lcv(counts, doses, gain),
        percent_consistency=float(100 * np.exp(-max(gain, 0) / n)),
        percent_consistency_standardised=float(100 * np.exp(-max(gain, 0) * STANDARD_DOSES / doses.sum())),
        curve=curve,
        fitted=fitted,
    )


def fit_patterns(openings: ArrayLike, expected: ArrayLike, threads: int | None = None) -> list[Pattern]:
    """`fit_pattern` on each row of two subjects x 100 arrays, on all cores unless `threads` is given."""
    counts, doses = np.asarray(openings), np.asarray(expected)
    if counts.shape != doses.shape:
        raise InputError("`openings` and `expected` must have the same shape.")
    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        return list(pool.map(fit_pattern, counts, doses))


def lcv_score(openings: ArrayLike, expected: ArrayLike, powers: Sequence[float]) -> float:
    """The 10-fold LCV of one model, with powers rounded to hundredths. 0 if it can't be fitted."""
    counts, doses, times = _monitored(openings, expected)
    if not len(counts) or not 1 <= len(powers) <= poisson.MAX_TERMS:
        raise InputError(f"An LCV score needs monitored time and 1 to {poisson.MAX_TERMS} powers.")
    subject = poisson.lay_out(counts, doses, times, FOLD_OF[: len(counts)])
    return _lcv(counts, doses, poisson.score(subject, np.rint(np.multiply(powers, 100)).astype(np.int64)))


def _monitored(openings: ArrayLike, expected: ArrayLike) -> tuple[Floats, Floats, Floats]:
    counts, doses = np.asarray(openings, dtype=float), np.asarray(expected, dtype=float)
    for name, values in (("openings", counts), ("expected", doses)):
        if values.shape != (INTERVALS,) or not (np.isfinite(values) & (values >= 0)).all():
            raise InputError(f"`{name}` must hold {INTERVALS} numbers per subject, none negative or missing.")
    kept = doses > 0
    return counts[kept], doses[kept], MIDPOINTS[kept]


def _lcv(counts: Floats, doses: Floats, gain: float) -> float:
    prescribed = (xlogy(counts, doses) - doses - gammaln(counts + 1)).sum()
    return float(np.exp((prescribed + gain) / len(counts)))


def _constant_gain(counts: Floats, doses: Floats, folds: Ints) -> float:
    """`poisson.score` of the constant model, in closed form.

    A training part without openings would make a held-out one impossible, so it counts half an opening.
    """
    held_counts, held_doses = np.bincount(folds, counts), np.bincount(folds, doses)
    others = len(counts) > 1  # a lone interval has nothing else to be predicted from
    trained = np.maximum(counts.sum() - held_counts * others, 0.5 * counts.any())
    level = trained / (doses.sum() - held_doses * others)
    return float((xlogy(held_counts, level) + held_doses * (1 - level)).sum())


def _curves(powers: Floats, times: Floats, eta: Floats, doses: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients behind a linear predictor, and its curve at `PERCENTS` and at `MIDPOINTS`.

    The curve is held level beyond the monitored time, and within the fitted range across gaps.
    """
    weights = np.sqrt(doses * np.exp(np.maximum(eta, -200)))
    design = times[:, None] ** powers * weights[:, None]
    norms = np.linalg.norm(design, axis=0)
    coefficients = np.linalg.lstsq(design / norms, eta * weights)[0] / norms
    points = np.clip(np.r_[PERCENTS / 100, MIDPOINTS], times[0], times[-1])
    values = np.exp(np.clip((points[:, None] ** powers * coefficients).sum(axis=1), eta.min(), eta.max()))
    return coefficients, values[: len(PERCENTS)], values[len(PERCENTS) :]

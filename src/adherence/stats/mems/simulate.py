"""Simulated cap users of the seven types that Knafl and colleagues found, in their proportions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from adherence.stats.mems.curves import INTERVALS

# Subjects of 161, and the mean and standard deviation between subjects of the share of doses first taken.
TYPES = {
    "consistently high": (35, 0.97, 0.02),
    "consistently moderately high": (23, 0.85, 0.025),
    "consistently moderate": (22, 0.66, 0.04),
    "consistently moderately low": (25, 0.42, 0.04),
    "consistently low": (27, 0.13, 0.04),
    "deteriorating late": (8, 0.88, 0.04),
    "deteriorating early": (21, 0.85, 0.05),
}
_HALFWAY_DOWN = {"deteriorating late": 0.78, "deteriorating early": 0.35}


@dataclass(frozen=True)
class Subject:
    kind: str
    days: int
    doses_per_day: int
    opened: NDArray[np.float64]
    """The times of the openings, in days from the start of monitoring."""


def simulate_cohort(size: int = 161, seed: int = 0, kinds: Sequence[str] = tuple(TYPES)) -> Iterator[Subject]:
    """Twice-daily subjects, followed for 90 to 729 days with a median near the paper's 476."""
    rng = np.random.default_rng(seed)
    shares = np.cumsum([TYPES[kind][0] for kind in kinds])
    for index in rng.permutation(np.searchsorted(shares, (np.arange(size) + 0.5) * shares[-1] / size)):
        kind = kinds[index]
        days = int(np.clip(rng.normal(476, 140), 90, 729))
        due = (np.arange(days)[:, None] + np.array([8, 20]) / 24).ravel()
        chance = np.full(len(due), np.clip(rng.normal(*TYPES[kind][1:]), 0.01, 1))
        if kind in _HALFWAY_DOWN:
            chance *= 0.04 + 0.96 * expit((rng.normal(_HALFWAY_DOWN[kind], 0.04) - due / days) / 0.06)
        luck = rng.random((days, 2))
        whole_days = rng.random(days) < 0.5  # on these, both doses are taken or both missed
        luck[whole_days, 1] = luck[whole_days, 0]
        taken = due[luck.ravel() < chance]
        yield Subject(kind, days, 2, taken + np.clip(rng.normal(0, 1.2, len(taken)), -3.9, 3.9) / 24)


def interval_counts(subjects: Sequence[Subject]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Openings and doses due in each subject's 100 intervals, as `fit_patterns` takes them."""
    openings = [np.histogram(subject.opened, INTERVALS, (0, subject.days))[0] for subject in subjects]
    doses = [np.full(INTERVALS, subject.days * subject.doses_per_day / INTERVALS) for subject in subjects]
    return np.array(openings), np.array(doses)

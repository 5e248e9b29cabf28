"""The terms of the member models, from what was known of each member on one day."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def days_to_spare(members: pd.DataFrame) -> Floats:
    """Further days that can be missed. Rounding keeps a member who is exactly on the threshold from falling below."""
    threshold, so_far, left, missed = _numbers(
        members, "threshold", "days_in_period", "days_left", "days_missed"
    )
    return ((1 - threshold) * (so_far + left) - missed).round(6)


def days_at_risk(members: pd.DataFrame) -> Floats:
    """The days left in the year that the supply in hand will not cover."""
    days_left, supply_left = _numbers(members, "days_left", "supply_left")
    return (days_left - supply_left.clip(min=0)).clip(min=0)


def started_terms(members: pd.DataFrame) -> list[np.ndarray]:
    """For members who have filled this year. The columns are left apart, as a matrix would double their memory."""
    spare, at_risk = days_to_spare(members).clip(min=0), days_at_risk(members)
    supply_left, fills, missed, refilled_over, others = _numbers(
        members, "supply_left", "fills", "days_missed", "days_to_last_fill", "share_missed_of_others"
    )
    overdue = (-supply_left).clip(min=0)
    supply = members["days_dispensed"].to_numpy(float) / fills
    # A gap that a refill has closed shows a habit. One that is still open may be a stop.
    habit = (missed - overdue).clip(min=0) / (refilled_over + 30)
    return [
        *_segments(np.log((spare + 1) / (at_risk + 1)), -5, -2.5, -1.5, -1, -0.5, 0),
        *_segments(np.sqrt(spare), 0, 9),
        *_segments((spare - habit * at_risk) / np.sqrt((at_risk + 1) * supply), -1, 0, 0.5, 2),
        *_segments(supply_left, -120, -45, -20, -7, 0, 30, 90),
        *_segments(overdue / supply, 0, 0.3, 1.5),
        *_segments(np.sqrt(habit), 0, 0.2, 0.7),
        *_segments(np.log(supply), 2.5, 4.6),
        *_segments(np.log(fills), 0, 2.5),
        refilled_over == 0,
        (refilled_over == 0) * np.sqrt(overdue),
        (refilled_over == 0) * np.sqrt(at_risk),
        members["days_left"].to_numpy(float) == 0,
        np.sqrt(members["days_missed_lately"].to_numpy(float)),
        np.sqrt(members["days_to_first_fill"].to_numpy(float)),
        np.isnan(others),
        *_segments(np.sqrt(np.nan_to_num(others)), 0, 0.3, 0.8),
        *_segments(members["age"].fillna(65).to_numpy(float), 18, 90),
        *awaited_terms(members),
    ]


def awaited_terms(members: pd.DataFrame) -> list[np.ndarray]:
    """For members who have yet to fill."""
    codes, measures = pd.factorize(members["measure"], sort=True)
    return [*_history(members), *(codes == code for code in range(len(measures)))]


def _history(members: pd.DataFrame) -> list[Floats]:
    """No earlier fill marks a new user only where the claims reach back over last year."""
    has_history = members["has_history"].to_numpy(float)
    was_user = has_history * members["prior_pdc"].notna().to_numpy()
    missed, days, late = (
        was_user * values.fillna(0).to_numpy(float)
        for values in (1 - members["prior_pdc"], members["prior_days"] / 365, members["days_late_starting"])
    )
    return [
        has_history,
        was_user,
        days,
        days * np.sqrt(missed),
        *_segments(np.sqrt(missed), 0, 0.3, 0.5, 1),
        *_segments(late, -30, 0, 30, 120),
    ]


def _numbers(members: pd.DataFrame, *names: str) -> list[Floats]:
    return [members[name].to_numpy(float) for name in names]


def _segments(values: Floats, *knots: float) -> list[Floats]:
    """The pieces of a line that bends at each knot, and is flat beyond the first and the last."""
    return [np.clip(values, low, high) for low, high in pairwise(knots)]

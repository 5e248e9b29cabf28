"""An adherence measure's year-end rate, summed from each member's chances.

A frame has one row for each member and measure on one day of a year, with the columns that `terms` reads. Rows of
earlier years also say how the year ended, and those with no fills are of members who entered after that day.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from threadpoolctl import ThreadpoolController

from adherence.stats.forecast.terms import (
    Floats,
    awaited_terms,
    days_at_risk,
    days_to_spare,
    started_terms,
)

RATE = ["payer", "measure"]
_OUTCOMES = ("ends_in_measure", "ends_adherent")
#: The earlier years need this many members who ended adherent, and as many who did not.
FEWEST_OF_EACH = 50
#: The regressions learn from at most this many rows. Each payer's level is still set by all of its own.
MOST_ROWS = 40_000
#: In setting a payer's level, the pooled model weighs as much as this many of the payer's own members.
POOLED_WEIGHT = 150
#: The standard deviation of a change in the rate that no claim shows yet, with a whole year still to come.
#: The first refills reveal most of such a change, so it shrinks with the square of the share of the year that is left.
UNSEEN_DRIFT = 0.01
_LIBRARIES = ThreadpoolController()


@dataclass(frozen=True)
class Forecast:
    rates: pd.DataFrame  # by payer and measure: rate, std_error, expected_denominator
    chances: pd.DataFrame  # for each row of `now`: chance_in_measure, and chance_adherent if in it


@dataclass(frozen=True)
class _Members:
    """Members who have filled, with the number of each one's rate among `rates` in all."""

    rates: int
    rate: np.ndarray
    staying: Floats
    chance: Floats

    def total(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum for each rate, or the count."""
        return np.bincount(self.rate, values, self.rates)

    def mean(self, values: Floats) -> Floats:
        """For each rate, over those who will end in it."""
        return self.total(self.staying * values) / self.total(self.staying)


def can_learn_from(earlier: pd.DataFrame) -> bool:
    """Whether enough of the members who had filled by the day ended either way."""
    outcomes = earlier["ends_adherent"][(earlier["ends_in_measure"] == 1) & (earlier["fills"] > 0)]
    return bool(min(outcomes.sum(), (1 - outcomes).sum()) >= FEWEST_OF_EACH)


def forecast(earlier: pd.DataFrame, now: pd.DataFrame) -> Forecast:
    """`now` holds the members who have filled this year, and `earlier` the same day of whole years before it."""
    rows = pd.concat([earlier, now], ignore_index=True)
    is_earlier = np.arange(len(rows)) < len(earlier)
    is_late = is_earlier & (rows["fills"].to_numpy() == 0)
    ends_in_measure, ends_adherent = (rows[name].to_numpy(float) == 1 for name in _OUTCOMES)
    by_rate = rows.groupby(RATE)
    rate, names = by_rate.ngroup().to_numpy(), by_rate.size().index

    # Last year's fills can be used only if they were also known in a year that is learnt from.
    payer, has_history = names.codes[0][rate], rows["has_history"].to_numpy(bool)
    learns_history = (np.bincount(payer, has_history & is_earlier) > 0)[payer]
    rows["has_history"] = has_history & learns_history
    is_alike = is_earlier & (has_history == learns_history)

    staying, chance = np.full((2, len(rows)), np.nan)
    staying[~is_late], chance[~is_late] = _member_chances(rows[~is_late], is_earlier[~is_late])

    def members(chosen: np.ndarray) -> _Members:
        return _Members(len(names), rate[chosen], staying[chosen], chance[chosen])

    is_past = is_alike & ~is_late
    offsets = _payer_offsets(members(is_past & ends_in_measure), ends_adherent[is_past & ends_in_measure])
    chance = expit(logit(chance) + offsets[rate])
    past, present = members(is_past), members(~is_earlier)
    entrants = _entrants(past, members(is_alike & is_late), ends_adherent[is_alike & is_late])
    rates = pd.DataFrame(_rates(past, present, now["days_left"].to_numpy(float), *entrants), names)
    chances = {"chance_in_measure": present.staying, "chance_adherent": present.chance}
    return Forecast(rates[present.total() > 0], pd.DataFrame(chances, index=now.index))


def awaited_chances(entrants: pd.DataFrame, awaited: pd.DataFrame) -> Floats:
    """For members who have yet to fill: the chance of ending adherent, from those who entered late in earlier years."""
    both = pd.concat([entrants, awaited], ignore_index=True)
    is_earlier = np.arange(len(both)) < len(entrants)
    terms = awaited_terms(both)
    return _logistic(terms, both["ends_adherent"].to_numpy(float), is_earlier, both["draw"])[~is_earlier]


def _member_chances(members: pd.DataFrame, is_earlier: np.ndarray) -> tuple[Floats, Floats]:
    """The chance of being in the denominator at the end, and of being adherent if so."""
    terms = started_terms(members)
    stays, adheres = (members[name].to_numpy(float) for name in _OUTCOMES)
    staying = _logistic(terms, stays, is_earlier, members["draw"])

    # Where arithmetic has settled the result, only a stay or an early end of enrollment can undo it.
    spare, is_known = days_to_spare(members), is_earlier & (stays == 1)
    is_lost, is_won = spare < 0, spare >= days_at_risk(members)
    chance = _logistic(terms, adheres, is_known & ~is_lost & ~is_won, members["draw"])
    for is_settled, result in ((is_lost, 0.01), (is_won, 0.99)):
        outcomes = adheres[is_known & is_settled]
        chance[is_settled] = (outcomes.sum() + result) / (len(outcomes) + 1)
    return staying, chance


def _logistic(terms: list[np.ndarray], outcome: Floats, is_known: np.ndarray, draw: pd.Series) -> Floats:
    """Every row's probability by a ridge logistic regression on the known rows, or on those drawn first."""
    rows = np.flatnonzero(is_known)
    rows = rows[np.argsort(draw.to_numpy()[rows], kind="stable")[:MOST_ROWS]]
    successes = outcome[rows].sum()
    if min(successes, len(rows) - successes) < 5:
        return np.full(len(outcome), (successes + 0.5) / (len(rows) + 1))
    scaler, model = StandardScaler(copy=False), LogisticRegression(C=0.1, solver="newton-cholesky")
    # One thread always sums in one order.
    with _LIBRARIES.limit(limits=1), config_context(skip_parameter_validation=True):
        model.fit(
            scaler.fit_transform(np.stack([term[rows] for term in terms], dtype=float).T), outcome[rows]
        )
    slopes = model.coef_[0] / scaler.scale_
    log_odds = np.full(len(outcome), model.intercept_[0] - scaler.mean_ @ slopes)
    for slope, term in zip(slopes, terms, strict=True):
        log_odds += slope * term
    return expit(log_odds).clip(1e-6, 1 - 1e-6)


def _payer_offsets(ended: _Members, is_adherent: np.ndarray) -> Floats:
    """How far each rate's log-odds lay from the pooled model's, shrunk towards none: one step of Newton's method."""
    if not len(is_adherent):
        return np.zeros(ended.rates)
    information = ended.chance * (1 - ended.chance)
    return ended.total(is_adherent - ended.chance) / (
        ended.total(information) + POOLED_WEIGHT * information.mean()
    )


@np.errstate(divide="ignore", invalid="ignore")
def _entrants(seen: _Members, late: _Members, is_adherent: np.ndarray) -> tuple[Floats, Floats]:
    """How many entered later for each member already seen, and the share of them who were adherent."""
    per_seen, rate = (
        late.total().sum() / seen.total().sum(),
        (is_adherent.sum() + 0.5) / (len(is_adherent) + 1),
    )
    return (
        (late.total() + POOLED_WEIGHT * per_seen) / (seen.total() + POOLED_WEIGHT),
        (late.total(is_adherent) + POOLED_WEIGHT * rate) / (late.total() + POOLED_WEIGHT),
    )


@np.errstate(divide="ignore", invalid="ignore")
def _rates(
    past: _Members, present: _Members, days_left: Floats, late_per_seen: Floats, late_rate: Floats
) -> dict[str, Floats]:
    staying, chance, seen = present.staying, present.chance, present.total()
    late = seen * late_per_seen
    members = present.total(staying) + late
    rate = (present.total(staying * chance) + late * late_rate) / members

    # Each member adds (adherent - rate) if they end in the measure, and nothing if not.
    gain = chance - rate[present.rate]
    luck = present.total(staying * (chance * (1 - chance) + (1 - staying) * gain**2))
    luck += late * (late_rate * (1 - late_rate) + (late_rate - rate) ** 2)
    # The earlier years had luck of the same kind, and the model has learnt it as if it were the rule.
    own = past.total()
    others = own.sum() - own
    variance = luck / members**2 * (1 + seen / (own + POOLED_WEIGHT * others / (others + POOLED_WEIGHT)))

    shift, shift_variance = _hidden_shift(past, present)
    variance += shift_variance + (UNSEEN_DRIFT * (present.total(days_left) / seen / 365) ** 2) ** 2
    return {
        "rate": (rate + shift).clip(0, 1),
        "std_error": np.sqrt(variance),
        "expected_denominator": members,
    }


def _hidden_shift(past: _Members, present: _Members) -> tuple[Floats, Floats]:
    """The part of a change between years that the members' chances miss, and its variance.

    If only the mix of members has changed, their chances show all of it. If all have changed their habits, the
    chances show only about the share of the outcome's variance that they explain. The truth is taken to lie between.
    """
    mean = present.mean(present.chance)
    spread = present.mean(present.chance**2) - mean**2
    noise = spread * (1 / present.total(present.staying) + 1 / past.total(past.staying))
    change = mean - past.mean(past.chance)
    beyond_noise = np.nan_to_num(change * (1 - noise / change**2).clip(min=0))
    most_missed = beyond_noise * (mean * (1 - mean) / spread.clip(min=1e-9) - 1).clip(0, 2)
    return most_missed / 2, most_missed**2 / 12

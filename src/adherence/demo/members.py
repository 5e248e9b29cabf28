"""The demo's people: who they are, what they have, and how well they keep to their medicines."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def day(year: int, month: int, day_of_month: int) -> int:
    """Days since 1970."""
    return (date(year, month, day_of_month) - date(1970, 1, 1)).days


FIRST_DAY, LAST_DAY = day(2024, 1, 1), day(2026, 9, 30)
NEVER = day(2199, 12, 31)
MEMBERS_PER_PROVIDER = 100

# Prevalence at age 65.
CONDITIONS = {
    "high_cholesterol": 0.24,
    "hypertension": 0.26,
    "diabetes": 0.11,
    "heart_failure": 0.03,
    "atrial_fibrillation": 0.03,
    "coronary_disease": 0.04,
    "depression": 0.08,
    "schizophrenia": 0.01,
    "lung_disease": 0.04,
    "hiv": 0.008,
    "kidney_failure": 0.005,
}
_NOT_OF_AGE = ("depression", "schizophrenia", "hiv")


@dataclass(frozen=True)
class Members:
    """One batch, with an entry for each member in every array. Days count from 1970."""

    first: int  # the number of members in earlier batches
    providers: int  # primary-care providers in the whole demo
    person_id: pa.Array
    birth_day: Ints
    age: Floats  # on FIRST_DAY
    is_female: Flags
    is_medicare: Flags
    is_dual: Flags
    start_day: Ints
    end_day: Ints  # NEVER if open; not cut at death
    gap_start_day: Ints  # NEVER if there is no gap in enrollment
    gap_end_day: Ints
    death_day: Ints  # NEVER if alive
    conditions: dict[str, Flags]
    provider: Ints  # from 0 to providers - 1
    has_regular_provider: Flags
    copayment: Floats  # for 30 days' supply
    diligence: Floats  # about standard normal; higher refills more promptly
    adherence_type: Ints  # 0 steady, 1 gappy, 2 declining, 3 quitter

    def __len__(self) -> int:
        return len(self.age)

    def is_enrolled(self, who: Ints, on: Ints) -> Flags:
        """Whether these members could have a claim on these days."""
        last = np.minimum(np.minimum(self.end_day[who], self.death_day[who]), LAST_DAY)
        in_gap = (on >= self.gap_start_day[who]) & (on <= self.gap_end_day[who])
        return (on >= self.start_day[who]) & (on <= last) & ~in_gap

    def claim_ids(self, prefix: str, count: int) -> pa.Array:
        """Ids that no other batch or prefix has."""
        return labels(f"{prefix}{self.first}-", np.arange(count))


def labels(prefix: str, numbers: Ints, width: int = 1) -> pa.Array:
    return pc.binary_join_element_wise(
        prefix, pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0"), ""
    )


def pick(options: Sequence[str | None], index: Ints | Flags) -> pa.Array:
    return pa.array(options, pa.string()).take(index.astype(np.int64))


def clinician_npi(number: Ints) -> pa.Array:
    return labels("91", number, 8)


def pharmacy_npi(number: Ints) -> pa.Array:
    return labels("92", number, 8)


def facility_npi(number: Ints) -> pa.Array:
    return labels("93", number, 8)


def draw_members(first: int, count: int, total: int, rng: np.random.Generator) -> Members:
    def chance(probability: float | Floats) -> Flags:
        return rng.random(count) < probability

    def any_day() -> Ints:
        return rng.integers(FIRST_DAY, LAST_DAY + 1, count)

    age = np.where(chance(0.55), rng.gamma(2.2, 4.5, count) + 65, rng.uniform(12, 65, count)).clip(max=101)
    ageing = np.exp((np.minimum(age, 80) - 65) / 30)
    frailty = rng.gamma(2.5, 0.4, count)
    conditions = {
        name: chance(share * (1 if name in _NOT_OF_AGE else ageing * frailty))
        for name, share in CONDITIONS.items()
    }
    start_day = np.where(chance(0.15), any_day(), FIRST_DAY - rng.integers(0, 1500, count))
    living_from = np.maximum(start_day, FIRST_DAY)
    end_day = np.where(chance(0.12), living_from + rng.integers(60, 900, count), NEVER)
    gap_start_day = np.where(chance(0.05), living_from + rng.integers(30, 800, count), NEVER)
    yearly_deaths = 0.012 * np.exp((age - 70) / 11) * (1 + 2 * conditions["heart_failure"])
    death_day = living_from + rng.exponential(365 / yearly_deaths).astype(np.int64)

    providers = max(total // MEMBERS_PER_PROVIDER, 5)
    provider = rng.integers(0, providers, count)
    has_regular_provider = chance(0.7)
    copayment = rng.choice([0.0, 5.0, 15.0, 35.0], count)
    diligence = (
        0.8 * rng.standard_normal(count)
        + 0.015 * (age - 65)
        + 0.5 * (has_regular_provider - 0.7)
        + 0.2 * (sum(conditions.values()) - 1)
        - 0.02 * (copayment - 14)
        - 0.6 * conditions["depression"]
    )
    lapses = chance(1 / (1 + np.exp(1.5 * diligence + 0.7)))
    return Members(
        first=first,
        providers=providers,
        person_id=labels("", first + 1 + np.arange(count), 8),
        birth_day=FIRST_DAY - (age * 365.25).astype(np.int64),
        age=age,
        is_female=chance(0.53),
        is_medicare=age >= 65,
        is_dual=(age >= 65) & chance(0.15),
        start_day=start_day,
        end_day=np.where(end_day > LAST_DAY, NEVER, end_day),
        gap_start_day=gap_start_day,
        gap_end_day=gap_start_day + rng.integers(15, 120, count),
        death_day=np.where(death_day > LAST_DAY, NEVER, death_day),
        conditions=conditions,
        provider=provider,
        has_regular_provider=has_regular_provider,
        copayment=copayment,
        diligence=diligence,
        adherence_type=np.where(lapses, rng.choice([1, 2, 3], count, p=[0.5, 0.25, 0.25]), 0),
    )

"""A refill survey for the lasso: five answers that move PDC, and six that have nothing to do with it."""

import numpy as np
import pyarrow as pa

from adherence.demo.members import labels, pick

RESPONDENTS = 1500
EFFECTS = {
    "other_chronic_medicines": 0.02,
    "has_regular_doctor": 0.06,
    "years_of_routine": 0.008,
    "copayment": -0.002,
    "reminder[T.text]": 0.06,
}
SETTINGS = {
    "lasso": {"survey": {"data": "refill_survey", "formula": "pdc ~ ."}},
    "regressions": {
        "survey": {
            "data": "refill_survey",
            "formula": "I(pdc >= 0.8) ~ reminder + has_regular_doctor + copayment + region",
            "family": "binomial",
        }
    },
    "effects": {
        "text_reminder": {
            "data": "refill_survey",
            "treatment": "reminder",
            "treated": "text",
            "outcome": "pdc",
            "confounders": "~ other_chronic_medicines + has_regular_doctor + years_of_routine + copayment",
        }
    },
}


def tables(rng: np.random.Generator) -> dict[str, pa.Table]:
    count = RESPONDENTS
    answers = {
        "other_chronic_medicines": rng.poisson(2, count),
        "has_regular_doctor": rng.binomial(1, 0.7, count),
        "years_of_routine": rng.gamma(2, 2.5, count).round(1),
        "copayment": rng.choice([0, 5, 15, 35], count),
        "reminder[T.text]": rng.binomial(1, 0.4, count),
    }
    pdc = 0.6 + sum(EFFECTS[name] * values for name, values in answers.items()) + rng.normal(0, 0.09, count)
    reminder = pick(["phone", "text"], answers.pop("reminder[T.text]"))
    survey = {
        "person_id": labels("S", np.arange(1, count + 1), 4),
        "pdc": np.clip(pdc, 0, 1).round(3),
        **answers,
        "reminder": reminder,
        "height_cm": pa.array(rng.normal(168, 9, count).round(), mask=rng.random(count) < 0.02),
        "household_size": 1 + rng.poisson(1.3, count),
        "birth_month": rng.integers(1, 13, count),
        "owns_pet": rng.binomial(1, 0.45, count),
        "miles_to_pharmacy": rng.gamma(1.5, 2, count).round(1),
        "region": pick(["north", "south", "west"], rng.integers(0, 3, count)),
    }
    return {"refill_survey": pa.table(survey)}

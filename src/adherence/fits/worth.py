"""What adherence is worth in each drug class, raw and adjusted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence import sql
from adherence.fits.results import Results, pack_one, rounded
from adherence.job import Job

OUTCOMES = ("medical_cost", "drug_cost", "total_cost", "ed_visits", "admissions")
# Each takes few values, which keeps the cells to fit few however many members there are.
_COVARIATES = {
    "age_band": "least(coalesce(age, 0), 90) // 10",
    "age_band_squared": "age_band * age_band",
    "has_no_age": "age is null",
    "is_female": "gender is not distinct from 'female'",
    "is_dual": "is_dual",
    "charlson": "least(charlson, 6)",
    "conditions": "least(elixhauser_conditions, 6)",
    "drug_classes": "least(drug_classes, 5)",
    "was_admitted_before": "was_admitted_before",
}
_FIGURES = [
    *(
        f"{name}{end}"
        for name in ("adherent", "non_adherent", "difference", "dollars")
        for end in ("", "_lower", "_upper")
    ),
    "p_value",
]


def compare_classes(job: Job, outcomes: DuckDBPyRelation) -> pa.Table:
    return pack_one(job, "adherence_worth", _compare_classes, outcomes)


def _compare_classes(outcomes: DuckDBPyRelation) -> Results:
    from adherence.stats.algebra import one_blas_thread

    rows = []
    for (drug_class,) in outcomes.select("drug_class").distinct().order("drug_class").fetchall():
        members = _members(outcomes, drug_class)
        for method in ("raw", "adjusted"):
            with one_blas_thread():
                rows += [
                    {"drug_class": drug_class, "method": method} | row for row in _compare(members, method)
                ]
    if not rows:
        return {}
    worth = rounded(pd.DataFrame([dict.fromkeys(_FIGURES, np.nan) | row for row in rows]))
    return {"worth": worth, "offsets": _offsets(worth)}


def _offsets(worth: pd.DataFrame) -> pd.DataFrame:
    """The rows of medical_cost have `dollars`: the medical dollars saved for each extra drug dollar."""
    drugs = worth.loc[worth["outcome"] == "drug_cost", ["drug_class", "method", "difference"]]
    both = worth[worth["outcome"] == "medical_cost"].merge(
        drugs.rename(columns={"difference": "extra_drug_cost"})
    )
    return both.assign(
        medical_saving=-both["difference"],
        medical_dollars_per_drug_dollar=both["dollars"],
        ratio_lower=both["dollars_lower"],
        ratio_upper=both["dollars_upper"],
    )


def _members(outcomes: DuckDBPyRelation, drug_class: str) -> pd.DataFrame:
    columns = [
        "dense_rank() over (order by person_id)::int as person",
        "year(period_start)::smallint as period",
        "is_adherent",
        "member_months / 12 as years",
        *(f"({value})::tinyint as {name}" for name, value in _COVARIATES.items()),
        # Money paid back for an earlier period can leave a total below zero.
        *(f"if({name} < 0, 0, {name})::double as {name}" for name in OUTCOMES),
    ]
    chosen = outcomes.filter(f"drug_class = {sql.text(drug_class)}").select(", ".join(columns))
    return chosen.order("person, period").to_arrow_table().to_pandas()


def _compare(members: pd.DataFrame, method: str) -> Iterator[dict[str, Any]]:
    from adherence.stats.worth import Cohort, Estimate, ratio_interval

    # Every outcome is compared on the same rows: those of the periods that have all the amounts that any has.
    known = [name for name in OUTCOMES if members[name].notna().any()]
    if members[known].notna().all(axis=1).any():
        members = members.dropna(subset=known)
    else:
        known = [name for name in known if members[name].notna().all()]
    covariates = pd.DataFrame()
    if method == "adjusted":
        periods = pd.get_dummies(members["period"], drop_first=True)
        covariates = pd.concat([members[list(_COVARIATES)], periods], axis=1)
    cohort = Cohort(members["person"], members["is_adherent"], members["years"], covariates)
    groups = {
        "adherent": members["is_adherent"].to_numpy(),
        "non_adherent": ~members["is_adherent"].to_numpy(),
    }
    counts = {f"{name}_members": members["person"][chosen].nunique() for name, chosen in groups.items()}

    rows: dict[str, dict[str, Any]] = {}
    differences: dict[str, Estimate] = {}
    for outcome in known:
        row = rows[outcome] = {"outcome": outcome} | counts
        if means := cohort.means(members[outcome]):
            for name, mean in zip(groups, means, strict=True):
                row |= _with_interval(name, mean.value, mean.positive_interval())
            difference = differences[outcome] = means[0] - means[1]
            row |= _with_interval("difference", difference.value, difference.interval())
            row["p_value"] = difference.p_value
        elif method == "raw":
            for name, chosen in groups.items():
                row[name] = members[outcome][chosen].sum() / (members["years"][chosen].sum() or np.nan)
            row["difference"] = row["adherent"] - row["non_adherent"]

    medical, drugs = differences.get("medical_cost"), differences.get("drug_cost")
    if medical and drugs and drugs.interval()[0] > 0:
        lower, upper = ratio_interval(medical, drugs)
        rows["medical_cost"] |= _with_interval("dollars", -medical.value / drugs.value, (-upper, -lower))
    return iter(rows.values())


def _with_interval(name: str, value: float, interval: tuple[float, float]) -> dict[str, float]:
    return {name: value, f"{name}_lower": interval[0], f"{name}_upper": interval[1]}

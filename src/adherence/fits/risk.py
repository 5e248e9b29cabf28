"""Each current member's risk of non-adherence, and the model behind it with its validation."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from adherence.fits.features import EARLIER_PDC, FEATURES, SKEWED
from adherence.fits.results import Results, pack_one, rounded
from adherence.job import Job

if TYPE_CHECKING:
    from adherence.stats.lasso.risk import RiskModel

#: Training and validation each need this many adherent members, and as many who were not.
FEWEST_OF_EACH = 50
MOST_TRAINING_PERIODS = 3
#: Larger cohorts are sampled. With a few dozen features, more rows no longer move the risks.
MOST_ROWS = 200_000

# Years of routine grow with the length of the data, so no later period looks like those trained on. Counts of fills
# mostly tell 30-day from 90-day supplies, and would read as a reason for everyone on the latter.
_USED = [name for name in FEATURES if name not in ("years_of_routine", "fills", "fill_dates")]
_VALUES = ", ".join(
    f"ln(1 + abs({name}::double)) as {name}" if name in SKEWED else f"{name}::double as {name}"
    for name in _USED
)
_REASONS = {"missing": "Little or no history"} | {
    f"{name} {direction}": text
    for name, texts in FEATURES.items()
    for direction, text in zip(("low", "high"), texts, strict=True)
}
_ABOUT = "note trained_from trained_to training_rows validation_period is_validation_closed validation_rows"


def fit_risks(job: Job, cohort: DuckDBPyRelation, members: DuckDBPyRelation) -> pa.Table:
    if not job.settings.predict:
        return pack_one(job, "risk", _without_model, "The setting predict is false.")
    return pack_one(job, "risk", _fit, cohort, members)


def _without_model(note: str) -> Results:
    return {"model": _about(has_predictions=False, note=note)}


def _about(**facts: Any) -> pd.DataFrame:
    return pd.DataFrame([dict.fromkeys(_ABOUT.split()) | facts])


def _fit(cohort: DuckDBPyRelation, members: DuckDBPyRelation) -> Results:
    """Validate on the latest period with a model of those before; then fit the periods that have ended."""
    periods = dict(cohort.aggregate("period_start, any_value(is_closed)").order("period_start").fetchall())
    if len(periods) < 2:
        return _without_model(
            "Too little history to predict. It takes a calendar year of claims to draw features from, "
            "a second to train on and half of a third to validate on, with period_start unset."
        )
    *earlier, latest = periods
    train, later = _sample(cohort, earlier[-MOST_TRAINING_PERIODS:]), _sample(cohort, [latest])
    for purpose, rows in (("train", train), ("validate", later)):
        if (fewest := min(rows["outcome"].sum(), (~rows["outcome"]).sum())) < FEWEST_OF_EACH:
            return _without_model(
                f"Too few members to predict. It takes {FEWEST_OF_EACH} adherent and {FEWEST_OF_EACH} "
                f"non-adherent to {purpose} on, and the smaller group has {fewest}."
            )
    from adherence.stats.lasso import risk

    def fit(rows: pd.DataFrame) -> "RiskModel":
        return risk.fit_risk(rows[_USED], rows["outcome"].to_numpy(), rows["person_id"])

    # Each fit keeps to one thread, and so to one order of sums. They share the cores instead.
    with threadpool_limits(1), ThreadPoolExecutor() as pool:
        rivals = pool.submit(
            risk.rival_risks, train[_USED], train["outcome"].to_numpy(), later[_USED], "prior_pdc"
        )
        model, outcome = fit(train), later["outcome"].to_numpy()
        risks = {"lasso": model.risk(later), **rivals.result()}
    scores = pd.DataFrame([{"model": name, **risk.score(outcome, values)} for name, values in risks.items()])
    tenths = pd.concat(risk.calibration(outcome, values).assign(model=name) for name, values in risks.items())

    trained_on = [start for start, is_closed in periods.items() if is_closed][-MOST_TRAINING_PERIODS:]
    if periods[latest]:
        train = _sample(cohort, trained_on)
        model = fit(train)
    coefficients = model.coefficient_table()
    coefficients["term"] = [f"log1p({term})" if term in SKEWED else term for term in coefficients["term"]]
    results = {
        "model": _about(
            has_predictions=True,
            trained_from=trained_on[0],
            trained_to=trained_on[-1],
            training_rows=len(train),
            validation_period=latest,
            is_validation_closed=periods[latest],
            validation_rows=len(later),
        ),
        "coefficients": rounded(coefficients),
        "validation": rounded(scores),
        "calibration": rounded(tenths),
    }
    with members.project(f"person_id, period_start, {_VALUES}").to_arrow_reader(65_536) as batches:
        scored = [_score(model, batch) for batch in batches]
    return results | ({"members": pa.concat_tables(scored)} if scored else {})


def _sample(cohort: DuckDBPyRelation, periods: list[date]) -> pd.DataFrame:
    """The same rows in the same order, whatever order they are stored in."""
    rows = cohort.filter(f"period_start between '{periods[0]}' and '{periods[-1]}'")
    rows = rows.order("md5_number(person_id), period_start").limit(MOST_ROWS)
    return rows.project(f"person_id, is_nonadherent as outcome, {_VALUES}").to_arrow_table().to_pandas()


def _score(model: "RiskModel", batch: pa.RecordBatch) -> pa.Table:
    features = batch.select(_USED).to_pandas()
    columns = {name: batch[name] for name in ("person_id", "period_start")}
    columns["risk"] = np.round(model.risk(features), 6)
    for place, reasons in enumerate(model.reasons(features, EARLIER_PDC), 1):
        texts = pa.array([_REASONS[reason] for reason in reasons.categories])
        columns[f"reason_{place}"] = texts.take(pa.array(reasons.codes, mask=reasons.codes < 0))
    return pa.table(columns)

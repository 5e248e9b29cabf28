"""Each cohort's trajectory types, and the tests of who keeps to a new medicine."""

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence import sql
from adherence.errors import InputError
from adherence.fits.cache import Fit
from adherence.fits.results import Results, pack, rounded
from adherence.fits.types import MONTHLY_NOISE
from adherence.job import Job
from adherence.settings.cohorts import Cohort
from adherence.settings.mems import Clustering
from adherence.stats import mems

HYPOTHESES = ["other_chronic_classes", "has_established_primary_care", "years_of_routine"]
ADJUSTMENTS = ["age", "is_female", "charlson"]
# A column that is known for fewer members would cost the adjusted model too many of them.
LEAST_KNOWN_SHARE = 0.8
# Over a shorter time, one fill would cover every day.
LEAST_DAYS = 91
FEWEST_MEMBERS = 30


def describe_cohorts(job: Job, members: DuckDBPyRelation, monthly: DuckDBPyRelation) -> pa.Table:
    fits = {}
    for name, cohort in job.settings.cohorts.items():
        own = f"cohort = {sql.text(name)}"
        if cohort.trajectories:
            people, curves = _curves(monthly.filter(own), cohort)
            given = {} if cohort.trajectories is True else {"groups": cohort.trajectories}
            clustering = job.settings.clustering.model_copy(update=given)
            fits[f"{name}.trajectories"] = Fit(_trajectories, name, clustering, people, curves)
        if cohort.index.first_fill:
            starters = members.filter(f"{own} and days_observed >= {LEAST_DAYS} and pdc is not null")
            columns = ", ".join(
                f"{column}::double as {column}" for column in ["pdc", *HYPOTHESES, *ADJUSTMENTS]
            )
            fits[f"{name}.hypotheses"] = Fit(_hypotheses, name, starters.select(columns))
    return pack(job, "cohorts", fits)


def _curves(monthly: DuckDBPyRelation, cohort: Cohort) -> tuple[pa.Table, np.ndarray]:
    """The members who have every whole month, and for each month the PDC of their best-covered class."""
    months = cohort.followup_days // 30
    cells = (
        monthly.filter(f"days_observed = 30 and month_number <= {months}")
        .aggregate("person_id, month_number, max(pdc) as pdc", "person_id, month_number")
        .select("*, max(month_number) over (partition by person_id) as last_month")
        .filter(f"last_month = {months}")
        .order("person_id, month_number")
        .to_arrow_table()
    )
    people = cells.select(["person_id"]).take(np.arange(0, len(cells), months))
    return people, cells["pdc"].to_numpy().reshape(-1, months)


def _trajectories(name: str, clustering: Clustering, people: pa.Table, curves: np.ndarray) -> Results:
    if not len(people):
        return {}
    found = mems.cluster_curves(mems.stretch(curves), noise=MONTHLY_NOISE, **clustering.search())
    labels = np.array(found.labels)[found.clusters - 1]
    members = pd.DataFrame({"cohort": name, "cluster": found.clusters, "label": labels})
    by_type = members.join(pd.DataFrame(curves, columns=range(1, curves.shape[1] + 1))).groupby(list(members))
    means = by_type.mean().assign(members=by_type.size()).set_index("members", append=True)
    centres = means.melt(var_name="month_number", value_name="pdc", ignore_index=False).reset_index()
    return {
        "members": members.assign(person_id=people["person_id"].to_pandas(), probability=found.probabilities),
        "centres": rounded(centres),
    }


def _hypotheses(name: str, starters: DuckDBPyRelation) -> Results:
    """Linear regressions of PDC, with robust errors because PDC is bounded and piles up at 1."""
    rows = starters.order("all").df()
    usable = [
        column
        for column in [*HYPOTHESES, *ADJUSTMENTS]
        if rows[column].notna().mean() >= LEAST_KNOWN_SHARE and rows[column].nunique() > 1
    ]
    adjusted = _regress(rows, usable) if set(usable) & set(HYPOTHESES) else {}
    tests = []
    for hypothesis in HYPOTHESES:
        alone = _regress(rows, [hypothesis]) if hypothesis in usable else {}
        unusable = {"note": "It is the same for every member, or is unknown for over a fifth of them."}
        for model, found in [("unadjusted", alone), ("adjusted", adjusted)]:
            tests.append(
                {"cohort": name, "hypothesis": hypothesis, "model": model} | found.get(hypothesis, unusable)
            )
    columns = [
        "cohort",
        "hypothesis",
        "model",
        "members",
        "estimate",
        "std_error",
        "lower",
        "upper",
        "p_value",
        "note",
        "subjects_apart",
    ]
    return {
        "hypotheses": rounded(pd.DataFrame(tests, columns=columns)).astype(
            {"members": "Int64", "subjects_apart": "Int64", "note": "string"}
        )
    }


def _regress(rows: pd.DataFrame, terms: list[str]) -> dict[str, dict[str, object]]:
    """Each term's test. No one asked for it, so members who cannot support it never stop the run."""
    rows = rows[["pdc", *terms]].dropna()
    try:
        if len(rows) < FEWEST_MEMBERS or rows["pdc"].nunique() < 2:
            raise InputError(f"A test needs {FEWEST_MEMBERS} members, who differ in their PDC.")
        from adherence.stats.regression import fit_regression  # small cohorts are spared the import

        fit = fit_regression(rows, f"pdc ~ {' + '.join(terms)}", errors="robust")
    except InputError as error:
        return {term: {"members": len(rows), "note": str(error)} for term in terms}
    table = fit.coefficients().rename(columns={"ci_lower": "lower", "ci_upper": "upper"}).set_index("term")
    return table.assign(members=len(rows)).to_dict("index")

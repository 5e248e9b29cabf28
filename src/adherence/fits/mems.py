"""Pill-cap patterns, and the comparison of subjects across adherence types."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence.errors import InputError
from adherence.job import Job
from adherence.stats import baseline
from adherence.stats.comparisons import compare_means
from adherence.stats.mems.labels import LABELS, MERGED_LABELS
from adherence.stats.mems.patterns import INTERVALS, MIDPOINTS, PERCENTS, Pattern, fit_patterns

_SCORES = ("lcv", "percent_consistency", "percent_consistency_standardised")
_PATTERNS = pa.schema(
    [("person_id", pa.string()), ("status", pa.string())]
    + [(name, pa.float64()) for name in (*_SCORES, "intercept")]
    + [
        (name, pa.list_(pa.float64()))
        for name in ("powers", "coefficients", "curve", "rates", "fitted_rates")
    ]
)
_COMPARISONS = pa.schema(
    [*baseline.SCHEMA]
    + [(name, pa.string()) for name in ("comparison", "first_group", "second_group")]
    + [(name, pa.float64()) for name in ("difference", "lower_95", "upper_95")]
)
MEASURES = [
    "percent_consistency_standardised",
    "percent_doses_taken",
    "percent_correct_days",
    "percent_doses_on_time",
    "percent_therapeutic_coverage",
    "drug_holidays_per_100_days",
    "percent_self_reported",
]


def fit_cap_patterns(job: Job, intervals: DuckDBPyRelation) -> pa.Table:
    people = intervals.filter("interval_number = 1").order("subject_key").select("person_id").fetchall()
    columns = intervals.order("subject_key, interval_number").select("openings, doses_due, exposure_days")
    openings, doses, days = (values.reshape(-1, INTERVALS) for values in columns.fetchnumpy().values())
    patterns = fit_patterns(openings, doses, job.settings.threads)
    rows = [
        {"person_id": person, "status": pattern.status, **_describe(pattern, due, exposure)}
        for (person,), pattern, due, exposure in zip(people, patterns, doses, days, strict=True)
    ]
    return pa.Table.from_pylist(rows, _PATTERNS)


def _describe(pattern: Pattern, doses: np.ndarray, days: np.ndarray) -> dict[str, object]:
    """A pattern's columns. Its curve is a share of the doses due, so rates follow changes of regimen."""
    monitored = doses > 0
    if not monitored.any():
        return {}
    prescribed = MIDPOINTS[monitored], doses[monitored] / days[monitored]
    terms = dict(zip(pattern.powers, pattern.coefficients, strict=True))
    intercept = terms.pop(0, None)  # not always the first: a power can be negative
    return {name: getattr(pattern, name) for name in _SCORES} | {
        "intercept": intercept,
        "powers": list(terms),
        "coefficients": list(terms.values()),
        "curve": pattern.curve,
        "rates": pattern.curve * np.interp(PERCENTS / 100, *prescribed),
        "fitted_rates": pattern.fitted * np.interp(MIDPOINTS, *prescribed),
    }


def compare_types(
    job: Job,
    summary: DuckDBPyRelation,
    patterns: DuckDBPyRelation,
    clusters: DuckDBPyRelation,
    staged_subjects: DuckDBPyRelation,
) -> pa.Table:
    """The paper's Tables II to IV: a baseline table for each comparison, and Scheffé's contrasts."""
    types = clusters.df().set_index("person_id")
    if types.empty:
        return _COMPARISONS.empty_table()
    measures = summary.df().set_index("person_id")
    measures[MEASURES[0]] = patterns.df().set_index("person_id")[MEASURES[0]]
    follow_up = pd.DataFrame(
        {
            "days_followed": measures.days_followed,
            "had_gap": measures.days_in_gaps > 0,
            "had_several_caps": measures.caps > 1,
        }
    )
    subjects = _subjects(job, staged_subjects)
    everyone = subjects.index.union(measures.index)
    has_data = pd.Series(np.where(everyone.isin(types.index), "with cap data", "without cap data"), everyone)
    own = follow_up.join(measures[MEASURES]).dropna(axis=1, how="all")
    typed = own.join(subjects, rsuffix="_in_subjects").reindex(types.index)
    compared = [name for name in MEASURES if name in own]

    parts = [_COMPARISONS.empty_table()]
    for comparison, frame, groups in (
        ("type", typed, types.label.astype(pd.CategoricalDtype(LABELS))),
        ("merged_type", typed, types.merged_label.astype(pd.CategoricalDtype(MERGED_LABELS))),
        ("cap_data", subjects.reindex(everyone), has_data),
    ):
        continuous = [name for name in (*compared, "days_followed") if frame is typed]
        # No file can have a column with this name.
        table = baseline.baseline_table(frame.assign(**{" ": groups}), " ", continuous=continuous)
        described = pa.Table.from_pandas(table, baseline.SCHEMA, preserve_index=False)
        parts.append(described.append_column("comparison", pa.repeat(comparison, len(described))))
        if frame is typed:
            rows = [row | {"comparison": comparison} for row in _contrasts(frame[compared], groups)]
            parts.append(pa.Table.from_pylist(rows, _COMPARISONS))
    return pa.concat_tables(parts, promote_options="default")


def _subjects(job: Job, staged: DuckDBPyRelation) -> pd.DataFrame:
    """The characteristics in `subjects`, by person."""
    people = (
        staged.filter("person_id is not null")
        .order("row_key")
        .select("person_id, source_file, row_number")
        .df()
    )
    if people.empty:
        return pd.DataFrame(index=pd.Index([], dtype=str))
    table = job.table("subjects").df()
    table = table[table.person_id.notna()].drop_duplicates()
    if table.person_id.duplicated().any():
        conflicting = people[people.person_id.isin(table.person_id[table.person_id.duplicated()])]
        _, file, row = conflicting[conflicting.person_id.duplicated()].iloc[0]
        raise InputError(f"{file}, row {row}: this person_id has an earlier row with other values.")
    return table.set_index("person_id")


def _contrasts(measures: pd.DataFrame, groups: pd.Series) -> Iterator[dict[str, object]]:
    for name, values in measures.items():
        test = compare_means(
            {str(group): part for group, part in values.astype(float).groupby(groups, observed=True)}
        )
        for contrast in test.contrasts if test else ():
            yield {
                "characteristic": name,
                "first_group": contrast.first,
                "second_group": contrast.second,
                "difference": contrast.difference,
                "lower_95": contrast.lower,
                "upper_95": contrast.upper,
                "p_value": contrast.p_value,
            }

"""Pill-cap patterns, and the comparison of subjects across adherence types."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation
from numpy.typing import ArrayLike

from adherence.errors import InputError
from adherence.fits.results import Results, pack_one
from adherence.job import Job
from adherence.stats import mems
from adherence.stats.mems.curves import INTERVALS, MIDPOINTS, PERCENTS
from adherence.stats.mems.labels import LABELS, MERGED_LABELS, shape_of

_SCORES = ("lcv", "percent_consistency", "percent_consistency_standardised")
_PATTERNS = pa.schema(
    [("person_id", pa.string()), ("status", pa.string())]
    + [(name, pa.float64()) for name in (*_SCORES, "intercept")]
    + [(name, pa.list_(pa.float64())) for name in ("powers", "coefficients")]
)
CONSISTENCIES = ["percent_consistency", "percent_consistency_standardised"]
MEASURES = [
    *CONSISTENCIES,
    "percent_doses_taken",
    "percent_correct_days",
    "percent_doses_on_time",
    "percent_therapeutic_coverage",
    "drug_holidays_per_100_days",
    "percent_self_reported",
]


def fit_cap_patterns(job: Job, intervals: DuckDBPyRelation) -> pa.Table:
    return pack_one(job, "mems_patterns", _fit_patterns, intervals, threads=job.settings.threads)


def _fit_patterns(intervals: DuckDBPyRelation, threads: int | None) -> Results:
    people = (
        intervals.filter("interval_number = 1").order("subject_key").select("person_id").to_arrow_table()[0]
    )
    columns = intervals.order("subject_key, interval_number").select("openings, doses_due, exposure_days")
    openings, doses, days = (values.reshape(-1, INTERVALS) for values in columns.fetchnumpy().values())
    patterns = mems.fit_patterns(openings, doses, threads)
    rows, kept, shares, rates, fitted = [], [], [], [], []
    for place, (person, pattern) in enumerate(zip(people.to_pylist(), patterns, strict=True)):
        row = {"person_id": person, "status": pattern.status}
        if (monitored := doses[place] > 0).any():
            row |= _describe(pattern)
            # A curve is a share of the doses due, so rates follow changes of regimen.
            prescribed = MIDPOINTS[monitored], doses[place, monitored] / days[place, monitored]
            kept.append(place)
            shares.append(pattern.curve)
            rates.append(pattern.curve * np.interp(PERCENTS / 100, *prescribed))
            fitted.append(pattern.fitted * np.interp(MIDPOINTS, *prescribed))
        rows.append(row)
    results = {"patterns": pa.Table.from_pylist(rows, _PATTERNS)}
    if kept:
        ids = people.take(kept)
        results["curves"] = _points(ids, percent_of_time=PERCENTS, share_of_doses=shares, rate=rates)
        results["intervals"] = _points(ids, interval_number=np.arange(INTERVALS) + 1, fitted_rate=fitted)
    return results


def _describe(pattern: "mems.Pattern") -> dict[str, object]:
    terms = dict(zip(pattern.powers, pattern.coefficients, strict=True))
    intercept = terms.pop(0, None)  # not always the first: a power can be negative
    return {name: getattr(pattern, name) for name in _SCORES} | {
        "intercept": intercept,
        "powers": list(terms),
        "coefficients": list(terms.values()),
    }


def _points(people: pa.ChunkedArray, **columns: ArrayLike) -> pa.Table:
    """A row for each point of each person. A column has a line for each person, or one line for all."""
    owners, *values = np.broadcast_arrays(np.arange(len(people))[:, None], *columns.values())
    table = pa.table([column.ravel() for column in values], names=list(columns))
    return table.append_column("person_id", people.take(owners.ravel()))


def compare_types(
    job: Job,
    summary: DuckDBPyRelation,
    patterns: DuckDBPyRelation,
    clusters: DuckDBPyRelation,
    staged_subjects: DuckDBPyRelation,
) -> pa.Table:
    has_subjects = staged_subjects.filter("person_id is not null").limit(1).fetchall()
    subjects = job.table("subjects") if has_subjects else None
    return pack_one(
        job,
        "mems_comparisons",
        _compare,
        summary,
        patterns,
        clusters,
        staged_subjects,
        subjects,
        job.settings.clustering.comparisons,
    )


def _compare(
    summary: DuckDBPyRelation,
    patterns: DuckDBPyRelation,
    clusters: DuckDBPyRelation,
    staged_subjects: DuckDBPyRelation,
    subjects_table: DuckDBPyRelation | None,
    chosen: dict[str, dict[str, list[str | int]]],
) -> Results:
    """The paper's Tables II to IV: a baseline table for each comparison, and Scheffé's contrasts."""
    from adherence.stats import baseline

    types = clusters.df().set_index("person_id")
    if types.empty:
        return {}
    measures = summary.df().set_index("person_id")
    measures[CONSISTENCIES] = patterns.df().set_index("person_id")[CONSISTENCIES]
    follow_up = pd.DataFrame(
        {
            "days_followed": measures.days_followed,
            "had_gap": measures.days_in_gaps > 0,
            "had_several_caps": measures.caps > 1,
        }
    )
    subjects = _subjects(staged_subjects, subjects_table)
    everyone = subjects.index.union(measures.index)
    has_data = pd.Series(np.where(everyone.isin(types.index), "with cap data", "without cap data"), everyone)
    own = follow_up.join(measures[MEASURES]).dropna(axis=1, how="all")
    typed = own.join(subjects.rename(columns={name: f"{name}_in_subjects" for name in own})).reindex(
        types.index
    )
    compared = [name for name in MEASURES if name in own]

    characteristics, contrasts = [], []
    comparisons = [
        ("type", typed, types.label.astype(pd.CategoricalDtype(types.sort_values("cluster").label.unique()))),
        ("merged_type", typed, types.merged_label.astype(pd.CategoricalDtype(MERGED_LABELS))),
        ("cap_data", subjects.reindex(everyone), has_data),
    ]
    for name, members in chosen.items():
        if len(grouped := _chosen_groups(name, members, types).dropna()):
            comparisons.append((name, typed.loc[grouped.index], grouped))
    for comparison, frame, groups in comparisons:
        has_measures = comparison != "cap_data"
        continuous = [name for name in (*compared, "days_followed") if has_measures]
        # No file can have a column with this name.
        table = baseline.baseline_table(frame.assign(**{" ": groups}), " ", continuous=continuous)
        described = pa.Table.from_pandas(table, baseline.SCHEMA, preserve_index=False)
        characteristics.append(described.append_column("comparison", pa.repeat(comparison, len(described))))
        if has_measures:
            contrasts += [row | {"comparison": comparison} for row in _contrasts(frame[compared], groups)]
    return {
        "characteristics": pa.concat_tables(characteristics),
        "contrasts": pa.Table.from_pylist(contrasts),
    }


def _chosen_groups(name: str, members: dict[str, list[str | int]], types: pd.DataFrame) -> pd.Series:
    """Each subject's group, if they are in one. A group lists labels, shapes or cluster numbers."""
    groups = pd.Series(pd.Categorical([None] * len(types), list(members)), types.index)
    shapes = types.label.map(shape_of)
    for group, wanted in members.items():
        if unknown := [item for item in wanted if item not in {*LABELS, *types.label, *types.cluster}]:
            found = ", ".join(types.sort_values("cluster").label.unique())
            raise InputError(
                f"clustering.comparisons.{name} lists {unknown[0]!r}, which is no type. The types are: {found}."
            )
        inside = types.label.isin(wanted) | shapes.isin(wanted) | types.cluster.isin(wanted)
        if groups[inside].notna().any():
            raise InputError(f"clustering.comparisons.{name} has a type in two of its groups.")
        groups[inside] = group
    return groups.cat.remove_unused_categories()


def _subjects(staged: DuckDBPyRelation, whole: DuckDBPyRelation | None) -> pd.DataFrame:
    """The characteristics in `subjects`, by person."""
    if whole is None:
        return pd.DataFrame(index=pd.Index([], dtype=str))
    people = (
        staged.filter("person_id is not null")
        .order("row_key")
        .select("person_id, source_file, row_number")
        .df()
    )
    table = whole.df()
    table = table[table.person_id.notna()].drop_duplicates()
    if table.person_id.duplicated().any():
        conflicting = people[people.person_id.isin(table.person_id[table.person_id.duplicated()])]
        _, file, row = conflicting[conflicting.person_id.duplicated()].iloc[0]
        raise InputError(f"{file}, row {row}: this person_id has an earlier row with other values.")
    return table.set_index("person_id")


def _contrasts(measures: pd.DataFrame, groups: pd.Series) -> Iterator[dict[str, object]]:
    from adherence.stats.comparisons import compare_means

    for name, values in measures.items():
        test = compare_means(
            {str(group): part for group, part in values.astype(float).groupby(groups, observed=True)}
        )
        for contrast in test.contrasts if test else ():
            yield {
                "measure": name,
                "first_group": contrast.first,
                "second_group": contrast.second,
                "difference": contrast.difference,
                "lower_95": contrast.lower,
                "upper_95": contrast.upper,
                "p_value": contrast.p_value,
            }

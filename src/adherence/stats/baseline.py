"""The table of baseline characteristics ("Table 1") of any study table, overall and by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from adherence.errors import InputError
from adherence.stats.comparisons import compare_counts, compare_means
from adherence.stats.people import count_people, person_columns
from adherence.stats.tables import require_columns

__all__ = ["SCHEMA", "baseline_table"]

MAX_CODES = 5
MAX_LEVELS = 60
MAX_GROUPS = 60

SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("characteristic", "kind", "level", "group_name")]
    + [(name, pa.int64()) for name in ("n", "n_missing", "n_at_level")]
    + [(name, pa.float64()) for name in ("percent", "mean", "sd", "minimum", "q1", "median", "q3", "maximum")]
    + [("test", pa.string()), ("p_value", pa.float64()), ("statistic", pa.float64()), ("df", pa.int64())]
    + [(name, pa.float64()) for name in ("chi_square_p", "fisher_p", "table_probability", "min_expected")]
    + [("fisher_is_exact", pa.bool_()), ("kruskal_p", pa.float64()), ("note", pa.string())]
    + [("people", pa.int64()), ("people_at_level", pa.int64())]
)
"""The columns of `baseline_table`, for `pyarrow.Table.from_pandas`."""

Row = dict[str, Any]


@dataclass(frozen=True)
class _Rows:
    """Which rows are in each group, and the codes of each column that may identify a person."""

    groups: dict[str, np.ndarray]
    persons: list[np.ndarray]

    def people(self, chosen: np.ndarray) -> int:
        return count_people(chosen, self.persons)

    def split(self, is_known: np.ndarray) -> Iterator[tuple[Row, np.ndarray]]:
        """Everyone and then each group: the start of its row, and which of its rows have a value."""
        for name, inside in [(None, np.ones_like(is_known)), *self.groups.items()]:
            known = inside & is_known
            counts = {"n": known.sum(), "n_missing": (inside & ~is_known).sum(), "people": self.people(known)}
            yield {"group_name": name, **counts}, known


def baseline_table(
    data: pd.DataFrame,
    by: str | None = None,
    columns: Sequence[str] | None = None,
    *,
    categorical: Sequence[str] = (),
    continuous: Sequence[str] = (),
    subject: str | None = None,
    time: str | None = None,
) -> pd.DataFrame:
    """One row per characteristic, level and group; a null `group_name` is everyone.

    `columns` defaults to all but `by`, `subject` and `time`. Numbers are continuous unless they are at most
    five whole-number codes; `categorical` and `continuous` overrule that. The test of a characteristic
    across the groups is repeated on each of its rows. A column that can't be described has a `note`.

    For a table with a row per visit, name the `subject`, so that each counts once, and the `time`, so that
    the earliest visit is the baseline. Otherwise rows are counted, and `people` has the fewest people that they can be.
    """
    roles = [name for name in (by, subject, time) if name is not None]
    require_columns([*roles, *(columns or ()), *categorical, *continuous], list(data.columns), "The analysis")
    if time and not subject:
        raise InputError("A table of baseline characteristics needs `subject` where `time` is given.")
    names = list(dict.fromkeys(columns or (name for name in data.columns if name not in roles)))
    data, varying = _one_row_each(data.reset_index(drop=True), subject, time)
    if by in varying:
        raise InputError(f"Column '{by}' has several values for one subject, so it can't define the groups.")
    groups = _as_levels(data[by]) if by else pd.Series(pd.Categorical([None] * len(data)), index=data.index)
    if len(groups.cat.categories) > MAX_GROUPS:
        raise InputError(f"Column '{by}' has more than {MAX_GROUPS} values, so it can't define the groups.")

    persons = [name for name in person_columns(data, subject) if not data[name].dropna().is_unique]
    members = {name: (groups.cat.codes == code).to_numpy() for code, name in enumerate(groups.cat.categories)}
    study = _Rows(members, [pd.factorize(data[name])[0] for name in persons])

    rows: list[Row] = []
    for name in names:
        if name in varying:
            described = _skipped("has several values for one subject at baseline")
        else:
            described = _describe(data[name], study, name in categorical, name in continuous)
        rows += [{"characteristic": name, **row} for row in described]
    return pa.Table.from_pylist(rows, SCHEMA).to_pandas()


def _one_row_each(data: pd.DataFrame, subject: str | None, time: str | None) -> tuple[pd.DataFrame, set[str]]:
    """Each subject's baseline row, and the columns for which that is ambiguous."""
    if subject is None:
        return data, set()
    data = data[data[subject].notna()]
    if time:
        numbers = _as_numbers(data[time])
        visits = data[time] if numbers is None else numbers
        if numbers is None and pd.api.types.is_string_dtype(visits.dropna()):
            visits = pd.to_datetime(visits, format="ISO8601", errors="coerce")
            if visits.count() < data[time].count():
                raise InputError(f"Column '{time}' must hold numbers or ISO dates to order the visits.")
        data = data[visits.groupby(data[subject]).rank(method="min", na_option="bottom") == 1]
    subjects = data.groupby(subject)
    distinct = subjects.nunique().max()
    return subjects.first().reset_index(), set(distinct.index[distinct > 1])


def _as_text(values: pd.Series) -> pd.Series:
    text = values.astype("string").str.strip()
    return text.mask(text == "")


def _as_numbers(values: pd.Series) -> pd.Series | None:
    """The column as floats, or None if it holds anything else. A leading zero marks a code."""
    if pd.api.types.is_bool_dtype(values) or isinstance(values.dtype, pd.CategoricalDtype):
        return None
    if not pd.api.types.is_numeric_dtype(values):
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        text = _as_text(pd.Series(distinct))
        text = text.mask(text.str.upper().isin(["NA", "N/A", "NAN", "NULL", "."]))
        numbers = pd.to_numeric(text, errors="coerce")
        if numbers.count() < text.count() or text.str.match(r"0\d").any():
            return None
        values = pd.Series(numbers.array.take(codes), values.index)
    return values.astype(float).replace([np.inf, -np.inf], np.nan)


def _as_levels(values: pd.Series) -> pd.Series:
    """Text categories, in the column's own order if it has one, else numeric or alphabetical order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories().cat.rename_categories(str)
    numbers = _as_numbers(values)
    if numbers is None:
        return _as_text(values).astype("category")
    return numbers.astype("category").cat.rename_categories(lambda x: np.format_float_positional(x, trim="-"))


def _skipped(reason: str) -> list[Row]:
    return [{"kind": "skipped", "note": reason}]


def _describe(values: pd.Series, study: _Rows, is_categorical: bool, is_continuous: bool) -> list[Row]:
    numbers = None if is_categorical else _as_numbers(values)
    if is_continuous and numbers is None:
        raise InputError(f"Column '{values.name}' is listed as continuous but holds more than numbers.")
    if numbers is not None:
        distinct = numbers.dropna().unique()
        if is_continuous or len(distinct) > MAX_CODES or (distinct % 1).any():
            return _continuous(numbers.to_numpy(), study)
    levels = _as_levels(values)
    count = len(levels.cat.categories)
    if count == 0:
        return _skipped("has no values")
    if count > MAX_LEVELS or (not is_categorical and count > max(10, levels.count() / 2)):
        return _skipped("is not all numbers, and has too many different values to be a category")
    return _categorical(levels, study)


def _continuous(numbers: np.ndarray, study: _Rows) -> list[Row]:
    shared: Row = {"kind": "continuous"}
    if test := compare_means({name: numbers[inside] for name, inside in study.groups.items()}):
        shared |= {"test": "f", "p_value": test.p_value, "statistic": test.f_statistic, "df": test.df}
        shared["kruskal_p"] = test.kruskal_p
    rows = []
    for row, known in study.split(~np.isnan(numbers)):
        if len(ordered := np.sort(numbers[known])):
            quantiles = np.quantile(ordered, [0, 0.25, 0.5, 0.75, 1])
            row |= dict(zip(("minimum", "q1", "median", "q3", "maximum"), quantiles, strict=True))
            row |= {"mean": ordered.mean(), "sd": ordered.std(ddof=1) if len(ordered) > 1 else None}
        rows.append(shared | row)
    return rows


def _categorical(levels: pd.Series, study: _Rows) -> list[Row]:
    shared: Row = {"kind": "categorical"}
    codes, names = levels.cat.codes.to_numpy(), levels.cat.categories
    parts = [
        (row, known, np.bincount(codes[known], minlength=len(names)))
        for row, known in study.split(codes >= 0)
    ]
    if len(parts) > 2 and (test := compare_counts([counts for *_, counts in parts[1:]])):
        shared |= vars(test) | {"statistic": test.chi_square}
    return [
        shared
        | row
        | {"level": level, "n_at_level": counts[code]}
        | {"people_at_level": study.people(known & (codes == code)) if study.persons else counts[code]}
        | {"percent": 100 * counts[code] / row["n"] if row["n"] else None}
        for code, level in enumerate(names)
        for row, known, counts in parts
    ]

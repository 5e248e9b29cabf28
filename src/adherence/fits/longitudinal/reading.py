"""The rows and columns of a study table or mart that one analysis reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from duckdb import DuckDBPyRelation

from adherence import sql
from adherence.errors import InputError
from adherence.stats.tables import require_columns

#: An `origin` of this form is a date, and any other a column.
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def require(columns: Iterable[str], tables: Sequence[DuckDBPyRelation]) -> None:
    require_columns(columns, _all_columns(tables), "The analysis")


def narrowed(
    tables: Sequence[DuckDBPyRelation], roles: Iterable[str | None], formulas: Mapping[str, bool]
) -> list[DuckDBPyRelation]:
    """Only the columns in use. `formulas` maps each formula to whether it has an outcome."""
    from adherence.stats.formula import parse_formula

    wanted = [name for name in roles if name]
    require(wanted, tables)
    for text, has_outcome in formulas.items():
        wanted += parse_formula(text, _all_columns(tables), response=has_outcome).columns
    return [
        table.select(", ".join(sql.name(name) for name in table.columns if name in wanted))
        for table in tables
    ]


def in_days(table: DuckDBPyRelation, column: str | None, origin: str | None) -> DuckDBPyRelation:
    """A column of dates as days since `origin`, which is a date or a column of the same table."""
    if column is None or not _holds_dates(table, column):
        return table
    if origin is None:
        raise InputError(
            f"Column '{column}' holds dates. Set `origin` to the date, or column of dates, that is day 0."
        )
    if DATE.fullmatch(origin):
        try:
            start = f"date '{date.fromisoformat(origin)}'"
        except ValueError:
            raise InputError("`origin` is not a day of the calendar.") from None
    elif _holds_dates(table, origin):
        start = f"{sql.name(origin)}::date"
    else:
        raise InputError(
            f"`origin` must be a date like 2024-01-01 or a column of dates, and '{origin}' is neither."
        )
    return table.select(f"* replace ({sql.name(column)}::date - {start} as {sql.name(column)})")


def _holds_dates(table: DuckDBPyRelation, column: str) -> bool:
    return column in table.columns and str(table.types[table.columns.index(column)]).startswith(
        ("DATE", "TIMESTAMP")
    )


def _all_columns(tables: Sequence[DuckDBPyRelation]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.columns))

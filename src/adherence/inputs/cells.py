"""SQL that turns one column of a source, of DuckDB type `kind`, into one of ours."""

import re
from collections.abc import Iterable, Mapping

from adherence import sql
from adherence.inputs import spellings
from adherence.inputs.catalog import Column

_PADDING = [f"chr({code})" for code in (0, 9, 32, 160)]
# NA is how R writes a missing value, but it may be someone's id, and it is CMS's code for not dual.
NA_IS_A_VALUE = ("person_id", "dual_status_code")
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*")
_TOTAL = r"^\W*((grand |sub ?)?totals?|sum|(row|record) count|\d+ (rows?|records?))(\s|:|\)|$)"


def is_native(column: Column, kind: str) -> bool:
    """Whether a date, number or flag already is one, so that it has no spelling to settle."""
    if column.data_type == "double":
        return bool(_NUMERIC.fullmatch(kind))
    if column.data_type == "boolean":
        return kind == "BOOLEAN"
    if column.data_type == "timestamp" and kind.endswith("ZONE") and column.zone not in (None, "UTC"):
        return False
    return column.data_type != "string" and kind.startswith(("DATE", "TIMESTAMP"))


def _blanks(column: Column) -> str:
    words = ["", "NULL", "\\N"] + ([] if column.name in NA_IS_A_VALUE else ["NA"])
    if column.name.endswith(("_id", "_code", "_npi")):
        words += ["null", "nan", "None", ".", "#N/A"]
    return ", ".join(map(sql.text, words))


def is_clean(column: Column, value: str) -> str:
    """True for text that is neither padded nor a word for nothing. Most text starts with a digit, which is quick."""
    padded = " or ".join(f"suffix({value}, {character})" for character in _PADDING)
    return (
        f"case when {padded} then false when {value} >= '0' and {value} < 'N' then true "
        f"else {value} >= '!' and {value} < '~' and {value} not in ({_blanks(column)}) end"
    )


def rounded_id(values: Mapping[str, tuple[str, str]]) -> str:
    """Why a row's ids cannot be used. Long ids saved as 1.23457E+11 would merge different people."""
    cases = [
        f"when case when contains({value}, '+') then regexp_matches({value}, '^ *\\d([.,]\\d+)?[eE]\\+\\d+ *$') end "
        f"then '{name} was rounded by a spreadsheet'"
        for name, (value, kind) in values.items()
        if kind == "VARCHAR" and name.endswith("person_id")
    ]
    return f"case {' '.join(cases)} end" if cases else "null"


def is_filler(row: Iterable[tuple[str, str]], dates: Iterable[tuple[str, str]]) -> str:
    """True for a row that is empty, or that has no date and starts with a word such as Total."""
    row = list(row)
    is_empty = " and ".join(
        f"coalesce(trim({cell}), '') = ''" if kind == "VARCHAR" else f"{cell} is null" for cell, kind in row
    )
    has_date = " or ".join(
        f"strlen({cell}) > 5 and ({cell} < ':' or regexp_matches({cell}, '\\d'))"
        if kind == "VARCHAR"
        else f"{cell} is not null"
        for cell, kind in dates
    )
    is_total = f"regexp_matches(lower(concat_ws(' ', {', '.join(cell for cell, _ in row)})), '{_TOTAL}')"
    totals = f"when {has_date} then false when {is_total} then true" if has_date else ""
    return f"case {totals} when {is_empty} then true else false end"


def typed(column: Column, value: str, kind: str, may_use_decimal_commas: bool) -> str:
    """Select-list entries for the column and, if it has spellings, for its text."""
    target = sql.name(column.name)
    if is_native(column, kind):
        converted = f"{value}::{column.data_type}"
        if kind in ("FLOAT", "DOUBLE"):
            converted = f"case when isfinite({value}) then {converted} end"
        return f"{spellings.to_grain(column, converted)} as {target}"
    if kind in ("FLOAT", "DOUBLE") or kind.startswith("DECIMAL"):
        # An id or code that was stored as a number: 123, not 123.0.
        value = f"if({value} % 1 = 0, try_cast({value} as hugeint)::varchar, nullif({value}::varchar, 'nan'))"
    elif kind != "VARCHAR":
        value = f"cast({value} as varchar)"
    if column.data_type == "string" and _NUMERIC.fullmatch(kind):
        return f"{value} as {target}"
    if column.data_type == "string":
        trimmed = _trimmed(value)
        # Trimming is slow, and few values need it.
        return (
            f"case when {value} is null then null when {is_clean(column, value)} then {value} "
            f"when {trimmed} not in ({_blanks(column)}) then {trimmed} end as {target}"
        )
    plain = spellings.plain_value(value, column, may_use_decimal_commas)
    return f"{spellings.to_grain(column, plain)} as {target}, {value} as {spellings.held(column)}"


def held_back(column: Column) -> str:
    """Over the entries of `typed`: the text, kept only if it was not read and is not a word for nothing.

    In the same select list DuckDB would cast every value a second time.
    """
    written = spellings.held(column)
    trimmed = f"if({is_clean(column, written)}, {written}, {_trimmed(written)})"
    blanks = [*spellings.BLANKS, *(spellings.NO_DATES if column.data_type in spellings.DATES else [])]
    return (
        f"case when {sql.name(column.name)} is not null or {written} is null then null "
        f"when not list_contains({sql.texts(blanks)}, lower({trimmed})) then {trimmed} end as {written}"
    )


def _trimmed(value: str) -> str:
    """Without padding, and without the quotation marks that a parser keeps when a space comes before them."""
    unquoted = rf"""if(prefix({value}, ' '), regexp_replace({value}, '^ +"(.*)" *$', '\1'), {value})"""
    return f"trim({unquoted}, {' || '.join(_PADDING)})"

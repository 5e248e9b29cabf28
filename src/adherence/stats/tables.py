"""A user's pandas or Arrow table: its named columns, checked, and its complete rows."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adherence.errors import InputError

Table: TypeAlias = pa.Table | pd.DataFrame


def require_columns(wanted: Iterable[str], available: Sequence[str], where: str) -> None:
    """Refuse the first of `wanted` that the table lacks, suggesting the nearest name."""
    for name in wanted:
        if name not in available:
            if renamed := twins(available).get(name):
                raise InputError(
                    f"{where} names column '{name}'. Of two headings that differ only in letter case, the "
                    f"second is given a number, so '{name}' is called '{renamed}'. Use that name."
                )
            by_lower = {str(column).lower(): column for column in available}
            close = difflib.get_close_matches(name.lower(), by_lower, n=1)
            hint = f" Did you mean '{by_lower[close[0]]}'?" if close else ""
            raise InputError(f"{where} names column '{name}', which the table does not have.{hint}")


def twins(columns: Sequence[str]) -> dict[str, str]:
    """What headings are called after being numbered for their letter case: `Time, time` loads as `Time, time_1`."""
    lowered = {str(column).lower() for column in columns}
    numbered = [found for column in columns if (found := re.fullmatch(r"(.+)_\d", str(column)))]
    return {
        found[1]: found[0] for found in numbered if found[1] not in columns and found[1].lower() in lowered
    }


def column_names(table: Table) -> list[str]:
    return list(table.column_names if isinstance(table, pa.Table) else table.columns)


def as_arrow(table: Table, columns: Iterable[str], *, categories: bool = False) -> pa.Table:
    """The named columns, with decimals as floats. Categoricals become plain values, unless `categories` keeps them."""
    wanted = list(dict.fromkeys(columns))
    require_columns(wanted, column_names(table), "The analysis")
    arrays = []
    for name in wanted:
        try:
            array = table[name] if isinstance(table, pa.Table) else pa.array(_with_plain_levels(table[name]))
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            raise InputError(f"Column '{name}' mixes numbers and text.") from None
        if pa.types.is_dictionary(array.type):
            array = _without_missing_levels(array) if categories else array.cast(array.type.value_type)
        arrays.append(array.cast(pa.float64()) if pa.types.is_decimal(array.type) else array)
    return pa.table(arrays, names=wanted)


def _without_missing_levels(column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow allows null or NaN as a level, and pandas does not. Their rows become null."""
    chunks = []
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        is_missing = pc.is_null(chunk.dictionary, nan_is_null=True).to_numpy(zero_copy_only=False)
        if is_missing.any():
            places = pa.array(np.cumsum(~is_missing) - 1, column.type.index_type, mask=is_missing)
            chunk = pa.DictionaryArray.from_arrays(
                places.take(chunk.indices), chunk.dictionary.filter(~is_missing), ordered=column.type.ordered
            )
        chunks.append(chunk)
    return pa.chunked_array(chunks, column.type)


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A frame whose categoricals keep the order of their levels, and only the levels that occur."""
    frame = table.to_pandas()
    for name in filter(lambda name: is_categorical(frame[name]), frame.columns):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def is_categorical(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def plain_values(values: pd.Series) -> pd.Series:
    """A categorical with no missing value as its levels' own type, for a role that needs numbers."""
    return values.astype(values.cat.categories.dtype) if is_categorical(values) else values


def _with_plain_levels(values: pd.Series) -> pd.Series:
    """The bands that `pandas.cut` makes have no Arrow type, so they become text."""
    is_banded = is_categorical(values) and isinstance(
        values.cat.categories, pd.IntervalIndex | pd.PeriodIndex
    )
    return values.cat.rename_categories(str) if is_banded else values


def is_complete(table: pa.Table) -> np.ndarray:
    """Whether each row has no null, no NaN and no blank text, which is how SAS and Stata store a missing one."""
    missing = np.zeros(table.num_rows, dtype=bool)
    for column in table.columns:
        if pa.types.is_floating(column.type):
            missing |= np.isnan(column.to_numpy())
        elif _holds_text(column.type):
            missing |= _is_blank(column)
        elif column.null_count:
            missing |= pc.is_null(column).to_numpy()
    return ~missing


def _holds_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    text = column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
    return pc.or_(pc.equal(text, ""), pc.utf8_is_space(text)).fill_null(True).to_numpy()


def drop_incomplete(table: pa.Table) -> pa.Table:
    keep = is_complete(table)
    return table if keep.all() else table.filter(keep)


def row_labels(table: Table) -> pd.Index:
    """A frame's own index, or the numbers of an Arrow table's rows."""
    return table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(len(table))


def complete_rows(table: Table, columns: Iterable[str]) -> tuple[pd.DataFrame, int]:
    """The named columns on the rows where none is missing, under their labels, and how many rows that drops."""
    chosen = as_arrow(table, columns, categories=True)
    if not len(table):
        raise InputError("The table has no rows.")
    keep = is_complete(chosen)
    if not keep.any():
        raise all_incomplete(chosen)
    rows = as_frame(chosen if keep.all() else chosen.filter(keep))
    rows.index = row_labels(table)[keep]
    return rows, len(table) - len(rows)


def all_incomplete(table: pa.Table) -> InputError:
    """The error for a table in which no row is complete."""
    worst = min(table.column_names, key=lambda name: drop_incomplete(table.select([name])).num_rows)
    return InputError(f"Every row has a missing value, most often in column '{worst}'.")

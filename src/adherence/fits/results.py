"""Packs the results of fits into the one table that a dbt Python model returns.

A fit gives a table for each kind of result. The packed table has the fit's name in `analysis`, and a column for
each kind, which holds its rows in short lists of structs. The macro `unpack_results` makes a mart of one kind.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.fits import worker
from adherence.fits.cache import Cache, Fit, InOrder
from adherence.job import Job
from adherence.settings.base import Analysis

Results: TypeAlias = Mapping[str, pd.DataFrame | pa.Table]

# DuckDB works on 2,048 lists at a time. Short ones keep its memory small however many rows there are.
ROWS_PER_LIST = 64
_ROWS_PER_BATCH = 2048 * ROWS_PER_LIST


def pack_one(
    job: Job, subject: str, function: Callable[..., Results], *arguments: Any, **resources: Any
) -> pa.Table:
    """The results of `function(*arguments, **resources)`, for a Python model that has a single fit."""
    return pack(job, subject, {subject: Fit(function, *arguments, **resources)})


def pack_named(job: Job, setting: str, function: Callable[..., Results]) -> pa.Table:
    """The results of `function(analysis, *its tables)` for each analysis that a setting names."""
    return pack(job, setting, named_fits(job, setting, function))


def named_fits(job: Job, setting: str, function: Callable[..., Results]) -> dict[str, Fit]:
    fits = {}
    for name, analysis in getattr(job.settings, setting).items():
        with naming(setting, name):
            fits[name] = Fit(function, analysis, *tables_of(job, analysis))
    return fits


def tables_of(job: Job, analysis: Analysis) -> list[Any]:
    """The rows that an analysis reads, as arguments of a `Fit`."""
    named = zip(analysis.sources(), job.rows(analysis), strict=True)
    return [InOrder(rows) if job.is_study(source) else rows for source, rows in named]


def pack(
    job: Job, subject: str, fits: Mapping[str, Fit], check: Callable[..., object] | None = None
) -> pa.Table:
    """The results of all the fits. Only those that the last run did not make in the same way are made.

    Where fitting takes minutes, `check` is given the arguments of each of those before any is made.
    """
    cache = Cache(job.session, subject)
    digests: dict[int, str] = {}
    keys = {name: fits[name].key(digests) for name in sorted(fits)}
    cache.keep_only(keys.values())
    tables = {name: table for name, key in keys.items() if (table := cache.read(key)) is not None}
    due = [name for name in keys if name not in tables]
    if check and len(due) > 1:
        for name in due:
            with naming(subject, name):
                worker.call(partial(_try, check), fits[name].arguments, {})
    for name in due:
        fit = fits[name]
        with naming(subject, name):
            tables[name] = worker.call(partial(_make, fit.function), fit.arguments, fit.resources)
        cache.write(keys[name], tables[name])

    names = [name for name in keys if len(tables[name])]
    states = {
        "analysis": pa.array(names, pa.string()),
        "was_refitted": pa.array([name in due for name in names], pa.bool_()),
    }
    named = [tables[name].append_column("analysis", pa.repeat(name, len(tables[name]))) for name in names]
    return pa.concat_tables([pa.table(states), *named], promote_options="permissive")


@contextmanager
def naming(setting: str, analysis: str) -> Iterator[None]:
    """Say which analysis a user's mistake is in. Terms lose their levels, since a level may be one person's."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"(?s)(?<=[\w)])\[.*\]", "[...]", str(error))
        raise InputError(f"{_full_name(setting, analysis)}: {message}") from None


def _full_name(subject: str, analysis: str) -> str:
    return subject if analysis == subject else f"{subject}.{analysis}"


def rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """To 9 significant digits, as the order in which rows are summed moves the last few."""
    return frame.map(lambda value: float(f"{value:.9g}") if isinstance(value, float) else value)


def _try(check: Callable[..., object], /, *arguments: Any) -> None:
    check(*arguments)


def _make(function: Callable[..., Results], /, *arguments: Any, **resources: Any) -> pa.Table:
    return _as_lists(function(*arguments, **resources))


def _as_lists(results: Results) -> pa.Table:
    pieces = [pa.table({})]
    for kind, table in results.items():
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False)
        for batch in table.to_batches(_ROWS_PER_BATCH) if len(table) else ():
            starts = [*range(0, len(batch), ROWS_PER_LIST), len(batch)]
            pieces.append(pa.table({kind: pa.ListArray.from_arrays(starts, batch.to_struct_array())}))
    return pa.concat_tables(pieces, promote_options="default")


def describe_refits(connection: DuckDBPyConnection, models: Collection[str]) -> list[str]:
    """A line that says which fits these models made, and how many they kept from the last run."""
    query = (
        "select table_name from duckdb_columns() where schema_name = 'fits' and column_name = 'was_refitted'"
    )
    refitted, kept = [], 0
    for (model,) in sorted(connection.execute(query).fetchall()):
        if model not in models:
            continue
        subject, packed = model.removeprefix("fit_"), connection.sql(f"from {sql.name('fits', model)}")
        states = packed.filter("was_refitted is not null").select("analysis, was_refitted").fetchall()
        kept += sum(not is_new for _, is_new in states)
        refitted += [_full_name(subject, name) for name, is_new in states if is_new]
    if not refitted and not kept:
        return []
    unchanged = f" Unchanged, and kept from the last run: {kept}." if kept else ""
    return [f"Fitted: {', '.join(sorted(refitted)) or 'nothing'}.{unchanged}"]

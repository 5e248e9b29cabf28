"""Counts the people behind the columns and levels that the named analyses use, so that the report can name them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence import sql
from adherence.errors import InputError
from adherence.fits.cache import InOrder
from adherence.fits.results import tables_of
from adherence.job import Job
from adherence.settings.base import Analysis
from adherence.settings.schema import ANALYSIS_KINDS
from adherence.small_cells import FEWEST

MOST_LEVELS = 1000
# A query counts as many columns as make about this many values.
_VALUES_PER_QUERY = 500_000
SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("setting", "analysis", "column_name", "level")]
    + [(name, pa.int64()) for name in ("people", "row_count")]
)


def count_levels(job: Job) -> pa.Table:
    rows = []
    for setting in ANALYSIS_KINDS:
        for name, analysis in getattr(job.settings, setting).items():
            counts: dict[tuple[Any, ...], tuple[Any, ...]] = {}
            with suppress(InputError):  # the analysis's own model reports the mistake
                for table in tables_of(job, analysis) if isinstance(analysis, Analysis) else []:
                    for row in _counts(analysis, table):
                        counts.setdefault(row[:2], row)
            rows += [dict(zip(SCHEMA.names, (setting, name, *row), strict=True)) for row in counts.values()]
    return pa.Table.from_pylist(rows, SCHEMA)


def _counts(analysis: Analysis, source: DuckDBPyRelation | InOrder) -> Iterator[tuple[Any, ...]]:
    """The column, level, people and rows: of the whole table, and then of each column that the analysis uses."""
    from adherence.stats.people import (  # a run with nothing to fit is spared pandas
        SAMPLE_ROWS,
        person_columns,
    )

    table = source.rows if isinstance(source, InOrder) else source
    sample = (
        (table if isinstance(source, InOrder) else table.order("hash(*columns(*))")).limit(SAMPLE_ROWS).df()
    )
    persons = person_columns(sample, getattr(analysis, "subject", None))
    ids = [f"{sql.name(name)} as person_{place}" for place, name in enumerate(persons)]
    counts = ["count(*)", *(f"nullif(count(distinct person_{place}), 0)" for place in range(len(persons)))]
    totals = f"least({', '.join(counts)}) as people, count(*) as row_count"
    [(people, rows)] = table.select(", ".join(ids or ["true"])).aggregate(totals).fetchall()
    yield None, None, people, rows

    options = json.dumps(analysis.model_dump(mode="json", exclude={"data"}), ensure_ascii=False)
    uses_all = re.search(r"[~+(]\s*\.", options)
    used = [
        name for name in table.columns if uses_all or json.dumps(name, ensure_ascii=False)[1:-1] in options
    ]
    counted = [name for name in used if sample[name].nunique() <= MOST_LEVELS]
    step = 1 + _VALUES_PER_QUERY // max(rows, 1)
    for start in range(0, len(counted), step):
        yield from _levels(table, counted[start : start + step], ids, totals)


def _levels(
    table: DuckDBPyRelation, columns: list[str], ids: list[str], totals: str
) -> Iterator[tuple[Any, ...]]:
    """For each column, the totals apart from its commonest level, and then those of each level that may be named."""
    values = ", ".join(f"{sql.name(name)}::varchar" for name in columns)
    stacked = [*ids, f"unnest(range({len(columns)})) as place", f"unnest([{values}]) as level"]
    cells = table.select(", ".join(stacked)).filter("level is not null")
    ranked = cells.aggregate(f"place, level, {totals}", "place, level").select(
        "*, row_number() over (partition by place order by people desc, row_count desc, level) as standing"
    )
    kept = ranked.filter(f"standing = 1 or (standing <= {MOST_LEVELS} and people >= {FEWEST})")
    found: dict[int, list[list[Any]]] = {}
    for place, *level, _ in kept.order("place, standing").fetchall():
        found.setdefault(place, []).append(level)

    commonest = ", ".join(
        sql.text(found[place][0][0] if place in found else "") for place in range(len(columns))
    )
    others = cells.filter(f"level != [{commonest}][place + 1]").aggregate(f"place, {totals}", "place")
    apart = {place: counts for place, *counts in others.fetchall()}
    for place, levels in found.items():
        yield columns[place], None, *apart.get(place, (0, 0))
        yield from ((columns[place], *level) for level in levels if level[1] >= FEWEST)

"""Parquet whose dates and numbers already have their types is read where it lies, which saves copying it."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.inputs import cells
from adherence.inputs.catalog import Column
from adherence.inputs.formats import Parquet, read_parquet
from adherence.inputs.source import Place, Source, alike_groups, origin, places, positional

# Every model plans the whole view again, and opens every file.
MOST_SHAPES = 48
MOST_FILES = 256


def view_in_place(
    connection: DuckDBPyConnection, columns: Sequence[Column], positions: Mapping[Source, Mapping[str, int]]
) -> str | None:
    """A query for the rows as `raw` holds them, or None if they have to be copied."""
    placed = places(positions)
    groups = alike_groups(placed)
    if not 0 < len(groups) <= MOST_SHAPES or len(positions) > MOST_FILES:
        return None
    parts = []
    for group in groups:
        if (part := _select(connection, group, placed, columns, positions[group[0]])) is None:
            return None
        parts.append(part)
    return " union all by name ".join(parts)


def _select(
    connection: DuckDBPyConnection,
    sources: Sequence[Source],
    placed: Mapping[Source, Place],
    columns: Sequence[Column],
    found: Mapping[str, int],
) -> str | None:
    first = sources[0]
    if not (isinstance(first, Parquet) and first.has_places and "person_id" in found):
        return None
    names, kinds = positional(len(first.types)), first.types
    relation = f"{read_parquet(sources)} as source({', '.join(names)})"
    present = {
        column: (names[found[column.name]], kinds[found[column.name]])
        for column in columns
        if column.name in found
    }
    if not all(
        column.data_type == "string" or cells.is_native(column, kind) for column, (_, kind) in present.items()
    ):
        return None

    def any_row(condition: str) -> bool:
        return bool(connection.execute(f"select 1 from {relation} where {condition} limit 1").fetchall())

    # Text that needs no cleaning spares every later scan. A filter on one column is tested on its dictionary alone.
    person, kind = names[found["person_id"]], kinds[found["person_id"]]
    flaws = {
        column: f"not ({cells.is_clean(column, cell)})"
        for column, (cell, kind) in present.items()
        if kind == "VARCHAR"
    }
    person_flaws = [flaws.pop(column) for column in list(flaws) if column.name == "person_id"]
    rounded = cells.rounded_id({column.name: cell for column, cell in present.items()})
    if any_row(" or ".join([f"{person} is null", f"{rounded} is not null", *person_flaws])):
        return None
    clean = {column for column in present if column.name == "person_id" and kind == "VARCHAR"}
    clean |= {column for column, flaw in flaws.items() if not any_row(flaw)}
    selected = [
        f"{cell} as {sql.name(column.name)}" if column in clean else cells.typed(column, cell, kind, False)
        for column, (cell, kind) in present.items()
    ]
    return (
        f"select {origin(sources, placed, 'file_row_number + 1')}, null::varchar as row_problem, "
        f"{', '.join(selected)} from {relation}"
    )

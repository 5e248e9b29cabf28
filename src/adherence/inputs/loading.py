"""Reads the sources of each input into one typed table, `raw.<input>`.

Beside the input's own columns it has `row_key` (unique, and rising in reading order), `source_file`,
`row_number`, `file_series` and `file_date` (see file_order.py), and `row_problem`, which says why a row is
malformed. No row is dropped except empty ones and totals.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs import cells, spellings
from adherence.inputs.catalog import Column, Input
from adherence.inputs.discovery import Inventory, Mapped
from adherence.inputs.in_place import view_in_place
from adherence.inputs.layout import Layout
from adherence.inputs.source import ROWS_PER_FILE, Place, Source, alike_groups, origin, places, positional
from adherence.settings import Settings

BOOKKEEPING = {
    "row_key": "bigint",
    "source_file": "varchar",
    "row_number": "bigint",
    "file_series": "integer",
    "file_date": "date",
    "row_problem": "varchar",
}


class Loader:
    def __init__(self, connection: DuckDBPyConnection, settings: Settings):
        self.connection = connection
        self.settings = settings
        self.warnings: list[str] = []
        self._files_read: dict[str, int] = {}  # by table

    def load_input(self, declared: Input, inventory: Inventory) -> list[str]:
        """Create `raw.<input>`, and return the columns that its files supply."""
        rows = sql.name("loaded", declared.name)
        matches = {
            source: declared.match(source.plain_headings)
            for source in inventory.direct.get(declared.name, [])
        }
        layouts = {
            layout: mapped for layout, mapped in inventory.mapped.items() if layout.input == declared.name
        }
        supplied = {name for found in matches.values() for name in found}
        positions = {
            source: {ours: source.position(theirs) for ours, theirs in found.items()}
            for source, found in matches.items()
        }
        if not layouts and (query := view_in_place(self.connection, declared.columns, positions)):
            self.connection.execute(f"create view {sql.name('raw', declared.name)} as {query}")
            return [column.name for column in declared.columns if column.name in supplied]
        # Even a column of nulls takes time to store.
        self.create(rows, [column for column in declared.columns if layouts or column.name in supplied])
        self.append(rows, declared.columns, positions)
        for layout, mapped in layouts.items():
            supplied.update(self._append_layout(rows, declared.columns, layout, mapped))
        columns = [column for column in declared.columns if column.name in supplied]
        self.finish(rows, sql.name("raw", declared.name), declared.name, columns)
        return [column.name for column in columns]

    def create(self, table: str, columns: Sequence[Column], native: Collection[str] = ()) -> None:
        """An empty table for `append` to fill. The `native` columns have their type in every source."""
        self._files_read[table] = 0
        fields = [*(f"{name} {kind}" for name, kind in BOOKKEEPING.items()), "is_empty boolean"]
        for column in columns:
            fields.append(f"{sql.name(column.name)} {column.data_type}")
            if column.data_type != "string" and column.name not in native:
                fields.append(f"{spellings.held(column)} varchar")
        self.connection.execute(f"create or replace table {table} ({', '.join(fields)})")

    def append(
        self, table: str, columns: Sequence[Column], positions: Mapping[Source, Mapping[str, int]]
    ) -> None:
        """Add the sources' rows, taking each column from its position."""
        placed = self._take_turns(table, positions)
        for group in alike_groups(source for source in placed if positions[source]):
            with group[0].scan(self.connection, group) as scan, _planned_quickly(self.connection):
                row = list(zip(positional(len(scan.types)), scan.types, strict=True))
                values = {name: row[index] for name, index in positions[group[0]].items()}
                dates = [
                    values[c.name] for c in columns if c.name in values and c.data_type in spellings.DATES
                ]
                bookkeeping = (
                    f"{origin(group, placed, scan.row_number)}, "
                    f"coalesce({scan.problem}, {cells.rounded_id(values)}) as row_problem, "
                    f"{cells.is_filler(row, dates)} as is_empty"
                )
                self.connection.execute(
                    _insert(table, columns, values, bookkeeping, scan.sql, group[0].may_use_decimal_commas)
                )

    def _take_turns(self, table: str, sources: Collection[Source]) -> dict[Source, Place]:
        """The sources' places after those that the table already holds."""
        placed = places(sources, after=self._files_read[table])
        self._files_read[table] += len(placed)
        return placed

    def _append_layout(
        self, table: str, columns: Sequence[Column], layout: Layout, mapped: Mapped
    ) -> list[str]:
        query = layout.query(
            {name for source in mapped.sources for name in source.plain_headings}, mapped.companions
        )
        mentioned = set(re.findall(r"\w+", query))
        tables = {"source": mapped.sources, **mapped.companions}
        for role, sources in tables.items():
            self._load_text(role, sources, mentioned)
        relation = self.connection.sql(query)
        # Renamed by position, so that a column as the layout gives it cannot hide the typed one of its name.
        names = positional(len(relation.columns))
        values = dict(zip(relation.columns, zip(names, map(str, relation.types), strict=True), strict=True))
        file, row, problem = (values[name][0] for name in ("source_file", "row_number", "row_problem"))
        placed = self._take_turns(table, [source for sources in tables.values() for source in sources])
        turns = ", ".join(
            f"({sql.text(s.label)}, {at.turn}, {at.series}, {at.day_literal})" for s, at in placed.items()
        )
        rows = (
            f"({query}\n) as mapped({', '.join(names)}) "
            f"left join (values {turns}) as turns(file__label, file__turn, file__series, file__date) "
            f"on {file} = file__label"
        )
        # A layout may make several rows of one. Their values then settle their order.
        count = f"row_number() over (order by file__turn, {row}, hash({', '.join(names)}))"
        bookkeeping = (
            f"{next(iter(placed.values())).turn * ROWS_PER_FILE} + {count} as row_key, {file} as source_file, "
            f"{row} as row_number, file__series as file_series, file__date as file_date, "
            f"coalesce({problem}, {cells.rounded_id(values)}) as row_problem, false as is_empty"
        )
        self.connection.execute(_insert(table, columns, values, bookkeeping, rows, False))
        for role in tables:
            self.connection.execute(f"drop view {role}; drop table loaded.{role}")
        return list(values)

    def _load_text(self, role: str, sources: Sequence[Source], wanted: set[str]) -> None:
        """A temporary view of these sources as text, under their plain headings."""
        headings = {name for source in sources for name in source.plain_headings if name in wanted}
        columns = [Column(name, "string") for name in sorted(headings - set(BOOKKEEPING))]
        self.create(f"loaded.{role}", columns)
        positions = {
            source: {c.name: source.position(c.name) for c in columns if c.name in source.plain_headings}
            for source in sources
        }
        self.append(f"loaded.{role}", columns, positions)
        titles = " ".join(f"when {sql.text(s.label)} then {sql.text(s.title)}" for s in sources)
        self.connection.execute(
            f"create temp view {role} as select *, case source_file {titles} end as source_title "
            f"from {_kept(f'loaded.{role}')}"
        )

    def finish(self, rows: str, target: str, name: str, columns: Sequence[Column]) -> None:
        """Expose the appended rows as the view `target`, with every spelling settled."""
        stored = set(map(sql.name, self.connection.sql(f"from {rows}").columns))
        typed = [column for column in columns if spellings.held(column) in stored]
        counts = ", ".join(["0", *(f"count({spellings.held(column)})" for column in typed)])
        _, *held_back = self.connection.execute(f"select {counts} from {rows}").fetchone() or [0]
        unsettled = [column for column, count in zip(typed, held_back, strict=False) if count]
        if unsettled:
            lookups = spellings.settle(self.connection, rows, name, unsettled, self.settings)
            has_utc_flag = any(column.name == "is_utc" for column in columns)
            # Flags come first, since moving a time to its zone clears is_utc.
            for column, lookup in sorted(lookups.items(), key=lambda pair: pair[0].data_type != "boolean"):
                if self.connection.execute(f"from {lookup} where value is null limit 1").fetchall():
                    self._account_for_unreadable(rows, column, lookup)
                filled = _filled_in(column, has_utc_flag)
                self.connection.execute(
                    f"{_update(rows, column, lookup, filled, 'is not null')}; drop table {lookup}"
                )
        kept = ", ".join([*BOOKKEEPING, *(sql.name(column.name) for column in columns)])
        self.connection.execute(f"create view {target} as select {kept} from {_kept(rows)}")

    def _account_for_unreadable(self, rows: str, column: Column, lookup: str) -> None:
        """Mark their rows, except that a few unreadable values in a minor column are no reason to lose them."""
        if column.if_unreadable == "reject":
            marked = f"row_problem = coalesce(loaded.row_problem, {sql.text(f'{column.name} is unreadable')})"
            self.connection.execute(_update(rows, column, lookup, marked, "is null"))
            return
        [(count, share, first)] = self.connection.execute(
            f"select sum(uses), sum(uses) / (select count(*) from {_kept(rows)}), min((source_file, first_row)) "
            f"from {lookup} where value is null"
        ).fetchall()
        found = f"{column.name} is unreadable in {count} rows, first in {first[0]}, row {first[1]}"
        if column.if_unreadable == "stop" or share > self.settings.max_rejected_share:
            raise InputError(f"{found}. Correct or clear those values.")
        self.warnings.append(f"Warning: {found}. It counts as blank there.")


@contextmanager
def _planned_quickly(connection: DuckDBPyConnection) -> Iterator[None]:
    """DuckDB's search for repeated expressions takes quadratic time in the columns, and gains nothing here."""
    connection.execute("set disabled_optimizers = 'common_subexpressions'")
    try:
        yield
    finally:
        connection.execute("reset disabled_optimizers")


def _insert(
    table: str,
    columns: Sequence[Column],
    values: Mapping[str, tuple[str, str]],
    bookkeeping: str,
    relation: str,
    may_use_decimal_commas: bool,
) -> str:
    present = [column for column in columns if column.name in values]
    typed = ", ".join(cells.typed(column, *values[column.name], may_use_decimal_commas) for column in present)
    # `select * replace` would be shorter, but DuckDB takes cubic time to bind it.
    kept = [*BOOKKEEPING, "is_empty", *(sql.name(column.name) for column in present)]
    kept += [
        cells.held_back(column)
        for column in present
        if column.data_type != "string" and not cells.is_native(column, values[column.name][1])
    ]
    return f"insert into {table} by name select {', '.join(kept)} from (select {bookkeeping}, {typed} from {relation})"


def _kept(rows: str) -> str:
    return f"(select * exclude (is_empty) from {rows} where not is_empty)"


def _filled_in(column: Column, has_utc_flag: bool) -> str:
    """The assignment that gives a column its held-back values."""
    value = "spelled.value"
    if column.before:
        is_late = f"spelled.has_short_year and {value} > loaded.{column.before} + interval 1 year"
        value = f"if({is_late}, ({value} - interval 100 year)::date, {value})"
    if column.after:
        is_early = f"spelled.has_short_year and year({value}) < least(2000, year(loaded.{column.after}))"
        value = f"if({is_early}, ({value} + interval 100 year)::date, {value})"
    if column.data_type == "timestamp" and column.zone:
        instant = f"timezone('UTC', {value} - spelled.utc_offset)"
        value = f"coalesce(timezone({sql.text(column.zone)}, {instant}), {value})"
        if has_utc_flag:
            value += ", is_utc = if(spelled.utc_offset is null, loaded.is_utc, null)"
    return f"{sql.name(column.name)} = {value}"


def _update(rows: str, column: Column, lookup: str, change: str, state: str) -> str:
    """A statement that changes the rows whose held-back value is in this state. No other column is rewritten."""
    return (
        f"update {rows} as loaded set {change} from {lookup} as spelled where spelled.value {state} "
        f"and spelled.source_file = loaded.source_file and spelled.written = loaded.{spellings.held(column)}"
    )

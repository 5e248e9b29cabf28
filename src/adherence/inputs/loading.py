"""Reads the sources of each input into one typed table, `raw.<input>`.

Beside the input's own columns it has `row_key` (unique, in reading order), `source_file`, `row_number`
and `row_problem`, which says why a row is malformed. No row is dropped except wholly empty ones.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs import cells, spellings
from adherence.inputs.catalog import Column, Input
from adherence.inputs.discovery import Inventory, Mapped
from adherence.inputs.formats import unreadable_file
from adherence.inputs.in_place import view_in_place
from adherence.inputs.layout import Layout
from adherence.inputs.source import Scan, Source, alike_runs, of_each_file, positional
from adherence.settings import Settings

BOOKKEEPING = ("row_key", "source_file", "row_number", "row_problem")
# Planning an insert takes longer than reading a small file. One irregular file has its whole batch read again.
BATCH_FILES = 50


class Loader:
    def __init__(self, connection: DuckDBPyConnection, settings: Settings, scratch: Path):
        self.connection = connection
        self.settings = settings
        self.scratch = scratch
        self.warnings: list[str] = []

    def load_input(self, declared: Input, inventory: Inventory) -> list[str]:
        """Create `raw.<input>`, and return the columns that its files supply."""
        renames = self.settings.columns.get(declared.name, {})
        rows = sql.name("loaded", declared.name)
        matches = {
            source: declared.match(source.plain_headings, renames)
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

    def create(self, table: str, columns: Sequence[Column]) -> None:
        """An empty table for `append` to fill."""
        fields = [
            "source_file varchar",
            "row_number bigint",
            "row_base bigint",
            "row_problem varchar",
            "is_empty boolean",
        ]
        for column in columns:
            fields.append(f"{sql.name(column.name)} {column.data_type}")
            if column.data_type != "string":
                fields.append(f"{spellings.held(column)} varchar")
        self.connection.execute(f"create or replace table {table} ({', '.join(fields)})")

    def append(
        self, table: str, columns: Sequence[Column], positions: Mapping[Source, Mapping[str, int]]
    ) -> None:
        """Add each source's rows in turn, taking each column from its position."""
        for run in alike_runs(positions):
            found = positions[run[0]]
            for batch in (run[first : first + BATCH_FILES] for first in range(0, len(run), BATCH_FILES)):
                if len(batch) == 1 or not self._append_together(table, columns, batch, found):
                    for source in batch:
                        self._append_alone(table, columns, source, found)

    def _append_together(
        self, table: str, columns: Sequence[Column], sources: Sequence[Source], positions: Mapping[str, int]
    ) -> bool:
        """False if any file needs more care, or has a fault that only reading it alone can name."""
        with suppress(InputError), unreadable_file(""):
            scan = sources[0].joint_scan(self.connection, sources)
            return bool(scan and self._append_scan(table, columns, sources, positions, scan))
        return False

    def _append_alone(
        self, table: str, columns: Sequence[Column], source: Source, positions: Mapping[str, int]
    ) -> None:
        with unreadable_file(source.label):
            for attempt in source.scans(self.connection, self.scratch):
                with attempt as scan:
                    if self._append_scan(table, columns, [source], positions, scan):
                        return

    def _append_scan(
        self,
        table: str,
        columns: Sequence[Column],
        sources: Sequence[Source],
        positions: Mapping[str, int],
        scan: Scan,
    ) -> bool:
        """Insert the rows, and undo that if a scan that states its counts of rows fails or gives others."""
        # Rows are numbered from rowid afterwards, since numbering them here would use one thread.
        [(before,)] = self.connection.execute(f"select count(*) from {table}").fetchall()
        found = list(zip(positional(len(scan.types)), scan.types, strict=True))
        values = {name: found[index] for name, index in positions.items()}
        bookkeeping = _bookkeeping(sources, scan, before, values.get("person_id"))
        insert = _insert(table, columns, values, bookkeeping, scan.sql, sources[0].may_use_decimal_commas)
        if not scan.expected_rows:
            self.connection.execute(insert)
            return True
        self.connection.begin()
        is_whole = False
        try:
            with suppress(duckdb.InvalidInputException):
                is_whole = self.connection.execute(insert).fetchall() == [(sum(scan.expected_rows),)]
        finally:
            self.connection.execute("commit" if is_whole else "rollback")
        return is_whole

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
        place = ", ".join(f"{values[name][0]} as {name}" for name in BOOKKEEPING[1:])
        rows = f"({query}\n) as mapped({', '.join(names)}) order by source_file, row_number"
        self.connection.execute(_insert(table, columns, values, f"{place}, false as is_empty", rows, False))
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
            f"from {_numbered(f'loaded.{role}')}"
        )

    def finish(self, rows: str, target: str, name: str, columns: Sequence[Column]) -> None:
        """Expose the appended rows as the view `target`, with every spelling settled."""
        typed = [column for column in columns if column.data_type != "string"]
        counts = ", ".join(["0", *(f"count({spellings.held(column)})" for column in typed)])
        _, *held_back = self.connection.execute(f"select {counts} from {rows} limit 1").fetchone() or [0]
        unsettled = [column for column, count in zip(typed, held_back, strict=False) if count]
        if unsettled:
            lookups = spellings.settle(self.connection, _numbered(rows), name, unsettled, self.settings)
            for column, lookup in lookups.items():
                if column.if_unreadable != "reject":
                    self._account_for_unreadable(rows, column, lookup)
                self.connection.execute(f"{_fill_in(rows, column, lookup)}; drop table {lookup}")
        kept = ", ".join([*BOOKKEEPING, *(sql.name(column.name) for column in columns)])
        self.connection.execute(f"create view {target} as select {kept} from {_numbered(rows)}")

    def _account_for_unreadable(self, rows: str, column: Column, lookup: str) -> None:
        """A few unreadable values in a minor column are no reason to lose their rows."""
        [(count, share, first)] = self.connection.execute(
            f"select sum(uses), sum(uses) / (select count(*) from {_numbered(rows)}), min((source_file, first_row)) "
            f"from {lookup} where value is null"
        ).fetchall()
        if count:
            found = f"{column.name} is unreadable in {count} rows, first in {first[0]}, row {first[1]}"
            if column.if_unreadable == "stop" or share > self.settings.max_rejected_share:
                raise InputError(f"{found}. Correct or clear those values.")
            self.warnings.append(f"Warning: {found}. It counts as blank there.")


def _bookkeeping(
    sources: Sequence[Source], scan: Scan, rows_before: int, person_id: tuple[str, str] | None
) -> str:
    problem = f"coalesce({scan.problem}, {cells.id_problem(*person_id)})" if person_id else scan.problem
    is_empty = " and ".join(
        f"coalesce(trim({cell}), '') = ''" if kind == "VARCHAR" else f"{cell} is null"
        for cell, kind in zip(positional(len(scan.types)), scan.types, strict=True)
    )
    bases = list(accumulate(scan.expected_rows[:-1], initial=rows_before - scan.first_row))
    return (
        f"{of_each_file([sql.text(source.label) for source in sources])} as source_file, {of_each_file(bases)} as row_base, "
        f"{problem} as row_problem, case when {scan.problem} is null and {is_empty} then true else false end as is_empty"
    )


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
    held = [
        cells.held_back(column)
        for column in present
        if column.data_type != "string" and not cells.is_native(column, values[column.name][1])
    ]
    replace = f"replace ({', '.join(held)})" if held else ""
    return (
        f"insert into {table} by name select * {replace} from (select {bookkeeping}, {typed} from {relation})"
    )


def _numbered(rows: str) -> str:
    return (
        "(select rowid as row_key, * exclude (row_base, is_empty) "
        f"replace (coalesce(row_number, rowid - row_base) as row_number) from {rows} where not is_empty)"
    )


def _fill_in(rows: str, column: Column, lookup: str) -> str:
    """Statements that give a column its held-back values, or mark their rows. No other column is rewritten."""
    value = "spelled.value"
    if column.before:
        is_late = f"spelled.has_short_year and {value} > loaded.{column.before} + interval 1 year"
        value = f"if({is_late}, ({value} - interval 100 year)::date, {value})"
    if column.after:
        is_early = f"spelled.has_short_year and year({value}) < least(2000, year(loaded.{column.after}))"
        value = f"if({is_early}, ({value} + interval 100 year)::date, {value})"
    changes = {f"{sql.name(column.name)} = {value}": "is not null"}
    if column.if_unreadable == "reject":
        changes[f"row_problem = coalesce(loaded.row_problem, {sql.text(f'{column.name} is unreadable')})"] = (
            "is null"
        )
    return "; ".join(
        f"update {rows} as loaded set {change} from {lookup} as spelled where spelled.value {state} "
        f"and spelled.source_file = loaded.source_file and spelled.written = loaded.{spellings.held(column)}"
        for change, state in changes.items()
    )

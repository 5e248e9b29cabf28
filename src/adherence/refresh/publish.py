"""Copies finished marts out of the working file, and renames the copy into place.

Readers never see a half-built warehouse and never block a refresh: the published file is only read here,
and then replaced whole.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from adherence import access, sql
from adherence.errors import InputError
from adherence.refresh import history, own_tables, parquet
from adherence.refresh.nodes import Node
from adherence.refresh.previous import (
    FORMAT_VERSION,
    SNAPSHOT,
    Previous,
    copy_database,
    copy_table,
    has_writer,
    log_of,
    marts_objects,
    read_previous,
)
from adherence.refresh.request import Request
from adherence.report.file import remove_if_stale

# The oldest DuckDB that BI drivers embed.
STORAGE_VERSION = "v1.4.0"

BUILD_INFO = {
    "format_version": "Version of the layout of this file.",
    "built_at": "When the warehouse was last published, in UTC.",
    "is_demo": "Whether every input is synthetic demo data.",
    "versions": "JSON: the versions of this product, dbt and DuckDB.",
    "settings": "JSON: every setting, defaults included.",
    "input_files": "JSON: each file read, with what it was read as, its size and its SHA-256.",
    "fingerprint": "A hash of the input files, settings and product version.",
    "objects": "JSON: the tables, views and macros in marts that a refresh owns. All others are left alone.",
}


class Publisher:
    def __init__(self, connection: DuckDBPyConnection, request: Request, nodes: Mapping[str, Node]):
        self.connection, self.request, self.output, self.nodes = connection, request, request.output, nodes
        self.fingerprint = request.fingerprint()
        self.has_room_for_two = False

    def check(self, selected: Collection[str], is_partial: bool) -> Previous:
        """Refuse now what could not be published at the end, and return what is published."""
        previous = read_previous(self.output)
        self._refuse_overwriting(previous, [name for name in selected if self.nodes[name].is_mart])
        if previous.fingerprint and self.request.is_demo and not previous.is_demo:
            raise InputError(
                f"{self.output.warehouse} was built from your own data, and demo data never replaces that. "
                "Name your input folder (ADHERENCE_INPUT for dbt), or another output folder."
            )
        # The weekly job is meant for new inputs. It takes the other marts away, where a slip of --select must not.
        is_weekly = set(history.HISTORY) <= set(selected)
        left = previous.ours.difference(selected, history.HISTORY)
        leaves_old_marts = any(name in self.nodes for name in left)
        if (
            is_partial
            and leaves_old_marts
            and not is_weekly
            and previous.fingerprint not in ("", self.fingerprint)
        ):
            raise InputError(
                f"The inputs, settings or version changed since {self.output.warehouse} was built, so a selection "
                "would mix old tables with new. Run without --select, with --select exposure:weekly, or into an empty folder."
            )
        return previous

    def _refuse_overwriting(self, previous: Previous, marts: Collection[str]) -> None:
        for name in sorted(previous.theirs.intersection(marts)):
            raise InputError(
                f"You created marts.{name} in {self.output.warehouse}, and a mart has that name. Rename yours."
            )
        parquet.refuse_overwriting(self.output.parquet, marts)
        own_tables.refuse_overwriting(self.request.settings.publish_tables, previous.their_inputs)

    def publish(self, built: Collection[str], selected: Collection[str]) -> list[str]:
        """Publish the built marts, and return anything that the user should be told."""
        path, fresh = self.output.warehouse, self.output.scratch / "publishing.duckdb"
        # Marts that an earlier run published from the same inputs are not copied again.
        unchanged = parquet.of_build(self.output, self.fingerprint)
        unchanged &= set(built).difference(selected)
        if unchanged and read_previous(self.output).fingerprint != self.fingerprint:
            unchanged.clear()
        marts = [
            self.nodes[name]
            for name in built
            if self.nodes[name].is_mart and name not in unchanged and name not in history.HISTORY
        ]
        histories = history.to_publish(self.connection, self.nodes, [*built, *self.request.given])
        tables = [mart.name for mart in marts if mart.kind != "view"]
        # dbt would checkpoint the working file after us, on one core.
        self._side_by_side(["checkpoint working", *parquet.exports(tables, self.output.scratch)])

        as_read = _last_writes(path)
        previous = read_previous(self.output)
        self._refuse_overwriting(previous, [*(mart.name for mart in marts), *histories])
        is_same_build = previous.fingerprint == self.fingerprint
        replaced = {"build_info", *history.HISTORY, *(mart.name for mart in marts)}
        kept = previous.ours - replaced if is_same_build else frozenset()
        built_at = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        # Building on a copy keeps every kind of object exactly as it is.
        if is_copy := bool(kept or previous.has_user_objects):
            copy_database(path, fresh)
        # A copy that is not finished is thrown away, so it needs no log.
        self.connection.execute(
            f"attach {sql.text(fresh)} as fresh (storage_version '{STORAGE_VERSION}', recovery_mode no_wal_writes)"
        )
        try:
            if is_copy:
                self._drop(previous.ours - kept)
            self._copy(marts, histories, built_at)
            own_tables.replace(self.connection, self.request.settings.publish_tables)
            self._copy_snapshots()
            published = {*marts_objects(self.connection, "fresh"), "build_info"}
            self._describe(
                [*marts, *map(self.nodes.__getitem__, histories)], published - previous.theirs, built_at
            )
            last = parquet.exports(["build_info", *histories], self.output.scratch, "fresh")
            self._side_by_side(["checkpoint fresh", *last])
        finally:
            self.connection.execute("use working; detach fresh")
        with parquet.replacing(self.output, published):
            notes = self._replace(fresh, as_read)
            access.remember(self.output.report)
            remove_if_stale(self.output.report, self.fingerprint)
        shutil.rmtree(self.output.scratch)
        if gone := [name for name in previous.ours - published if name in self.nodes]:
            notes.append(f"Marts of earlier inputs that this run did not build, and so removed: {len(gone)}.")
        return [*notes, f"Warehouse: {path}", f"Parquet:   {self.output.parquet}"]

    def _side_by_side(self, statements: Iterable[str]) -> None:
        """DuckDB writes a table of under a few hundred thousand rows on one core."""

        def run(statement: str) -> None:
            with self.connection.cursor() as cursor:
                cursor.execute(statement)

        pool = ThreadPoolExecutor(2 if self.has_room_for_two else 1)
        try:
            list(pool.map(run, statements))
        finally:
            pool.shutdown(cancel_futures=True)

    def _drop(self, names: Collection[str]) -> None:
        for name, kind in marts_objects(self.connection, "fresh").items():
            if name in names:
                self.connection.execute(f"drop {kind} {sql.name('fresh', 'marts', name)}")
        self.connection.execute("checkpoint fresh")  # which frees their room for the new tables

    def _copy(self, marts: Collection[Node], histories: Mapping[str, str], built_at: datetime) -> None:
        run = self.connection.execute
        run("create schema if not exists fresh.marts")
        sources = {f"marts.{name}": source for name, source in histories.items()}
        sources |= {mart.relation: f"working.{mart.relation}" for mart in marts if mart.kind != "view"}
        self._side_by_side(f"create table fresh.{name} as from {source}" for name, source in sources.items())
        if "rate_history" in histories:
            run("update fresh.marts.rate_history set built_at = ? where built_at is null", [built_at])
        views = run(
            "select view_name, sql from duckdb_views() where database_name = 'working' and schema_name = 'marts' "
            "order by view_oid"
        ).fetchall()
        statements = run("select model, statement from working.build.statements order by rowid").fetchall()
        run("use fresh")
        names = {mart.name for mart in marts}
        for name, statement in views + statements:
            if name in names:
                # Without a catalog name, a view or macro works under whatever name the file is attached.
                run(statement.replace("working.marts.", "marts.").replace('"working"."marts".', "marts."))

    def _copy_snapshots(self) -> None:
        snapshots = {node.relation for node in self.nodes.values() if node.kind == "snapshot"}
        query = "select schema_name, table_name from duckdb_tables() where database_name = 'working'"
        for table in self.connection.execute(query).fetchall():
            if sql.name(*table) in snapshots:
                copy_table(self.connection, "working", *table)
                self.connection.execute(f"comment on table {sql.name(*table)} is {sql.text(SNAPSHOT)}")

    def _describe(self, marts: Collection[Node], objects: Collection[str], built_at: datetime) -> None:
        """Write build_info, and the descriptions as comments."""
        run = self.connection.execute
        facts = [self.request.versions, self.request.settings.model_dump(mode="json"), self.request.files]
        run(
            f"create table marts.build_info as from (values (?, ?, ?, ?, ?, ?, ?, ?)) as info({', '.join(BUILD_INFO)})",
            [
                FORMAT_VERSION,
                built_at,
                self.request.is_demo,
                *map(json.dumps, facts),
                self.fingerprint,
                json.dumps(sorted(objects)),
            ],
        )
        comments = _comments(
            "table", "marts.build_info", "One row: what this warehouse was built from.", BUILD_INFO
        )
        for mart in marts:
            # Without a contract, the YAML may describe a column that the table lacks.
            described, present = (
                mart.declared["columns"],
                self.connection.sql(f"from {mart.relation}").columns,
            )
            columns = {name: described[name]["description"] for name in present if name in described}
            kind = "view" if mart.kind == "view" and mart.name not in history.HISTORY else "table"
            comments += _comments(kind, mart.relation, mart.declared["description"], columns)
        run(f"begin; {'; '.join(comments)}; commit")

    def _replace(self, fresh: Path, as_read: list[int]) -> list[str]:
        path, notes = self.output.warehouse, []
        with fresh.open("r+b") as file:
            os.fsync(file.fileno())
        access.hand_on(fresh, path)
        if path.exists() and (has_writer(path) or _last_writes(path) != as_read):
            # The tool goes on writing to the file it has open, which must not vanish when it closes.
            kept = path.with_name(f"warehouse.before-{datetime.now(UTC):%Y%m%dT%H%M%S}.duckdb")
            kept.hardlink_to(path)
            notes.append(
                f"A program has had the warehouse open for writing. What it saves last is in {kept}. "
                "Connect read-only to avoid this."
            )
        fresh.replace(path)
        # The old file's log was carried over, and must not be replayed onto the new one.
        log_of(path).unlink(missing_ok=True)
        return notes


def _last_writes(database: Path) -> list[int]:
    return [path.stat().st_mtime_ns for path in (database, log_of(database)) if path.exists()]


def _comments(kind: str, relation: str, description: str, columns: Mapping[str, str]) -> list[str]:
    return [f"comment on {kind} {relation} is {sql.text(description.strip())}"] + [
        f"comment on column {relation}.{sql.name(column)} is {sql.text(text.strip())}"
        for column, text in columns.items()
    ]

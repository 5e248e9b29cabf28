"""The working file, in which dbt builds."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.output import Output
from adherence.refresh.nodes import Node
from adherence.refresh.previous import restore_snapshots
from adherence.settings import Settings
from adherence.warehouse import is_lock_conflict

# Whatever else the file holds is the user's, and is left alone.
OUR_SCHEMAS = ["loaded", "raw", "study", "seeds", "staging", "intermediate", "marts", "fits"]
# Two statements can exhaust a limit that either would spill under. These are several times what was seen to fail.
ROOMY_BYTES, ROOMY_BYTES_PER_ROW = 2**30, 200


@dataclass
class State:
    """What the file holds, and what SQL knows as `job()`. Only the `built` models come from these inputs."""

    fingerprint: str = ""
    folder: str = ""  # views in the working file read Parquet there
    settings: dict[str, Any] | None = None
    inputs: dict[str, list[str]] = field(default_factory=dict)  # the columns supplied
    idle: list[str] = field(default_factory=list)
    built: list[str] = field(default_factory=list)

    def write(self, connection: DuckDBPyConnection) -> None:
        connection.execute(
            "create or replace table build.state as select ? as state", [json.dumps(vars(self))]
        )


def prepare(output: Output) -> State:
    """Make a sound working file, and return its state. A damaged one holds nothing that cannot be made again."""
    try:
        with duckdb.connect(output.working_file) as connection:
            [(state,)] = connection.execute("from build.state").fetchall()
            return State(**json.loads(state))
    except duckdb.Error as error:
        if is_lock_conflict(error):
            raise InputError(f"Another program has {output.working_file} open. Close it.") from None
    for path in output.work.glob(f"{output.working_file.name}*"):
        if path.is_file():
            path.unlink()
    with duckdb.connect(output.working_file) as connection:
        restore_snapshots(connection, output)
        connection.execute("create schema build; create table build.statements (model text, statement text)")
        State().write(connection)
    return State()


def configure(connection: DuckDBPyConnection, settings: Settings) -> None:
    connection.execute("set global timezone = 'UTC'; set global autoinstall_known_extensions = false")
    # By default DuckDB would stop every few models to rewrite the small tables.
    connection.execute("set global checkpoint_threshold = '256MB'")
    if settings.memory_limit:
        connection.execute(f"set global memory_limit = {sql.text(settings.memory_limit)}")
    if settings.threads:
        connection.execute(f"set global threads = {settings.threads}")


def has_room_for_two(connection: DuckDBPyConnection) -> bool:
    """Whether there are threads and memory enough for two statements at once on the loaded inputs."""
    [(threads, limit)] = connection.execute(
        "select current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    ).fetchall()
    tables = connection.execute(
        "select table_schema, table_name from information_schema.tables "
        "where table_catalog = 'working' and table_schema in ('raw', 'study')"
    ).fetchall()
    rows = sum(connection.table(f"working.{sql.name(*table)}").shape[0] for table in tables)
    return threads > 1 and limit >= ROOMY_BYTES + ROOMY_BYTES_PER_ROW * rows


def clear(
    connection: DuckDBPyConnection, nodes: Mapping[str, Node], selected: Collection[str], is_loaded: bool
) -> None:
    """Drop the tables and views that are about to be built and, unless these inputs are loaded, all of earlier ones.

    Snapshots and incremental models are meant to remember those, and dbt expects to find any other kind that it replaces.
    """
    replaced = {nodes[name].relation for name in selected if nodes[name].kind in ("table", "view")}
    kept = {
        node.relation
        for node in nodes.values()
        if node.kind in ("snapshot", "incremental") or node.name in selected
    }
    drops = [
        f"drop {kind} {relation}"
        for schema, name, kind in connection.execute(
            "select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') from information_schema.tables "
            "where table_catalog = current_database()"
        ).fetchall()
        if (relation := sql.name(schema, name)) in replaced
        or (not is_loaded and schema in OUR_SCHEMAS and relation not in kept)
    ]
    connection.execute("; ".join(["begin", *drops, "commit"]))


def load_seed(connection: DuckDBPyConnection, seed: Node) -> None:
    """`dbt run` builds no seeds, yet has to work in an empty folder."""
    file = Path(seed.declared["root_path"], seed.declared["original_file_path"])
    types = seed.declared["config"]["column_types"]
    connection.execute(
        f"create schema if not exists {sql.name(seed.schema)}; create or replace table {seed.relation} as "
        f"from read_csv({sql.exact_path(file)}, header = true, delim = ',', quote = '\"', "
        f"hive_partitioning = false{', types = ?' if types else ''})",
        [types] if types else [],
    )

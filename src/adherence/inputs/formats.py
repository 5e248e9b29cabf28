"""Parquet, workbooks, SAS data sets and DuckDB files, and which reader takes which file."""

import csv
import re
import zlib
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs.delimited import Delimited
from adherence.inputs.source import HEADER_SEARCH_ROWS, Scan, Source, find_header, positional, title_of

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", ".tab", ".dat", ".gz")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db")
SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *DATABASE_SUFFIXES, ".parquet", ".sas7bdat")
SAS_DATE_FORMAT = re.compile(r"DATE\d*$|YYMMDD|MMDDYY|DDMMYY|[BE]8601DA|WORDDAT|WEEKDAT")
CHUNK_ROWS = 200_000


def open_sources(path: Path, label: str, vocabulary: Collection[str]) -> list[Source]:
    """The tables in a file, with their headings read and their rows not."""
    suffix = path.suffix.lower()
    with unreadable_file(label):
        if suffix in TEXT_SUFFIXES:
            return [Delimited(path, label, vocabulary)]
        if suffix in WORKBOOK_SUFFIXES:
            return _sheets(path, label, vocabulary)
        if suffix in DATABASE_SUFFIXES:
            return _database_tables(path, label)
        if suffix == ".parquet":
            return [Parquet(path, label)]
        if suffix == ".sas7bdat":
            return [Sas(path, label)]
    raise InputError(f"{label} is not a kind of file that can be read ({', '.join(SUFFIXES)}).")


@contextmanager
def unreadable_file(label: str) -> Iterator[None]:
    """Name the file in a reader's error. The reader's own message may quote a row, so it is dropped."""
    try:
        yield
    except PermissionError:
        raise InputError(f"{label} cannot be read: permission denied.") from None
    except Exception as error:
        is_from_reader = type(error).__name__ in ("BadGzipFile", "ReadstatError") or "calamine" in str(
            type(error)
        )
        damaged = (EOFError, zlib.error, csv.Error, duckdb.InvalidInputException, duckdb.ConversionException)
        if is_from_reader or type(error) is duckdb.Error or isinstance(error, damaged):
            raise InputError(f"{label} cannot be read: it is damaged, cut short or misnamed.") from None
        raise


def _typed_scan(connection: DuckDBPyConnection, relation: str) -> Scan:
    types = [str(kind) for kind in connection.sql(f"from {relation}").types]
    return Scan(f"{relation} as source({', '.join(positional(len(types)))})", types)


def read_parquet(sources: Sequence[Source]) -> str:
    return f"read_parquet({sql.exact_paths(source.path for source in sources)}, hive_partitioning = false)"


class Parquet(Source):
    def __init__(self, path: Path, label: str):
        self.path = path
        relation = duckdb.default_connection().sql(f"from {read_parquet([self])}")
        self.types = [str(kind) for kind in relation.types]
        super().__init__(path, label, relation.columns)
        # A column of its own would hide the one that DuckDB adds.
        self.has_places = {"file_index", "file_row_number"}.isdisjoint(self.plain_headings)

    @property
    def shape(self) -> Hashable:
        return (*self.headings, *self.types) if self.has_places else self

    def joint_scan(self, connection: DuckDBPyConnection, sources: Sequence[Self]) -> Scan:
        counts = dict(
            connection.execute(
                f"select file_index, count(*) from {read_parquet(sources)} group by 1"
            ).fetchall()
        )
        rows = [counts.get(index, 0) for index in range(len(sources))]
        return replace(_typed_scan(connection, read_parquet(sources)), expected_rows=rows)

    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        yield nullcontext(_typed_scan(connection, read_parquet([self])))


class Sas(Source):
    def __init__(self, path: Path, label: str):
        import pyreadstat

        _, about = pyreadstat.read_sas7bdat(str(path), metadataonly=True, output_format="dict")
        # pyreadstat knows only some widths of each date format.
        self._date_formats = [
            name for name in about.original_variable_types.values() if SAS_DATE_FORMAT.match(name or "")
        ]
        super().__init__(path, label, about.column_names)

    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        yield self._as_text(connection)

    @contextmanager
    def _as_text(self, connection: DuckDBPyConnection) -> Iterator[Scan]:
        import pyreadstat

        chunks = pyreadstat.read_file_in_chunks(
            pyreadstat.read_sas7bdat, str(self.path), CHUNK_ROWS, extra_date_formats=self._date_formats
        )
        rows = (row for chunk, _ in chunks for row in chunk.itertuples(index=False))
        with _scan_cells(connection, rows, len(self.headings), 1) as scan:
            yield scan


class Sheet(Source):
    def __init__(
        self, path: Path, label: str, table: str, rows: list[list[object]], vocabulary: Collection[str]
    ):
        head = [[_cell_text(cell) for cell in row] for row in rows[:HEADER_SEARCH_ROWS]]
        self._header_index, _ = find_header(head, vocabulary)
        self._rows = rows[self._header_index + 1 :]
        super().__init__(path, label, head[self._header_index], table, title_of(head[: self._header_index]))

    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        yield _scan_cells(connection, iter(self._rows), len(self.headings), self._header_index + 2)


def _sheets(path: Path, label: str, vocabulary: Collection[str]) -> list[Source]:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    filled = {name: [list[object](row) for row in rows] for name, rows in sheets.items() if rows}
    return [
        Sheet(path, f"{label}:{name}" if len(filled) > 1 else label, name, rows, vocabulary)
        for name, rows in filled.items()
    ]


def _cell_text(cell: object) -> str:
    """A typed cell as it would be written in a CSV. Workbooks and SAS hold whole numbers as floats."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None or cell != cell else str(cell)


@contextmanager
def _scan_cells(
    connection: DuckDBPyConnection, rows: Iterator[Collection[object]], width: int, first_row: int
) -> Iterator[Scan]:
    import pyarrow as pa

    schema = pa.schema([(column, pa.string()) for column in positional(width)])
    connection.from_arrow(schema.empty_table()).query("_cells", "create temp table cells as from _cells")
    while chunk := list(islice(rows, CHUNK_ROWS)):
        columns = [[_cell_text(cell) for cell in column] for column in zip(*chunk, strict=True)]
        connection.from_arrow(pa.table(columns, schema=schema)).insert_into("cells")
    yield Scan("cells", ["VARCHAR"] * width, first_row)
    connection.execute("drop table cells")


class DatabaseTable(Source):
    def __init__(self, path: Path, label: str, schema: str, table: str, headings: list[str]):
        self._relation = sql.name("user_database", schema, table)
        super().__init__(
            path, f"{label}:{table if schema == 'main' else f'{schema}.{table}'}", headings, table
        )

    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        yield self._attached_scan(connection)

    @contextmanager
    def _attached_scan(self, connection: DuckDBPyConnection) -> Iterator[Scan]:
        with _attached(connection, self.path, self.label):
            yield _typed_scan(connection, self._relation)


@contextmanager
def _attached(connection: DuckDBPyConnection, path: Path, label: str) -> Iterator[None]:
    try:
        connection.execute(f"attach {sql.text(path)} as user_database (type duckdb, read_only)")
    except duckdb.IOException:
        raise InputError(
            f"{label} is not a DuckDB file, or another program has it open for writing."
        ) from None
    try:
        yield
    finally:
        connection.execute("detach user_database")


def _database_tables(path: Path, label: str) -> list[Source]:
    with duckdb.connect() as connection, _attached(connection, path, label):
        tables = connection.execute(
            "select schema_name, table_name, list(column_name order by column_index) from duckdb_columns() "
            "where database_name = 'user_database' and not internal group by all order by all"
        ).fetchall()
    return [DatabaseTable(path, label, *table) for table in tables]

"""A table in a user's file, whatever its format."""

import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import mode
from typing import Self

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs.catalog import plain
from adherence.inputs.file_order import in_sending_order

HEADER_SEARCH_ROWS = 60
FEWEST_BATCH_ROWS = 2_048
ROWS_PER_FILE = 2**36  # the share of the row keys that each file has
ARROW_TYPES = {"VARCHAR": pa.string(), "DOUBLE": pa.float64(), "DATE": pa.date32(), "BOOLEAN": pa.bool_()}


@dataclass(frozen=True)
class Scan:
    """A relation with `positional` column names, and expressions that say where each of its rows is from.

    Rows may come in any order. In a scan of several sources, `file_index` tells them apart.
    """

    sql: str
    types: Sequence[str]
    row_number: str  # as a spreadsheet shows it
    problem: str = "null"  # why a row is malformed


class Source(ABC):
    """`label` is what messages call it; `table` is its own name where a file holds several."""

    may_use_decimal_commas = False
    is_ordered = True  # the rows of a server's table are not
    member = ""  # its file's name in the zip archive at `path`

    def __init__(self, path: Path, label: str, headings: Sequence[str], table: str = "", title: str = ""):
        self.path = path
        self.label = label
        self.headings = [heading.strip() for heading in headings]
        self.plain_headings = [plain(heading) for heading in headings]
        self.table = table
        self.title = title
        self._version = version(path)

    @property
    def stored_in(self) -> Hashable:
        """Equal for the sheets or tables of one file."""
        return self.path, self.member

    @property
    def has_changed(self) -> bool:
        """Whether the file was written to since its headings were read."""
        return version(self.path) != self._version

    @property
    def shape(self) -> Hashable:
        """Equal for sources that one `scan` can read."""
        return self

    def position(self, heading: str) -> int:
        """Where the column with this plain heading is."""
        if self.plain_headings.count(heading) > 1:
            raise InputError(f"{self.label} has more than one column named {heading}.")
        return self.plain_headings.index(heading)

    @abstractmethod
    def scan(self, connection: DuckDBPyConnection, sources: Sequence[Self]) -> AbstractContextManager[Scan]:
        """The rows of these sources, which have this one's shape, for one statement to read."""


@dataclass(frozen=True)
class Batch:
    """Some rows of a source as columns, with the number of each row and why it is malformed."""

    cells: Sequence[pa.Array]
    numbers: pa.Array
    problems: pa.Array | None = None


class Streamed(Source):
    """A source whose rows are numbered as they are parsed, before DuckDB's threads can reorder them."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]: ...

    @property
    def types(self) -> list[str]:
        """DuckDB's type for each column of the batches."""
        return ["VARCHAR"] * len(self.headings)

    @property
    def shape(self) -> Hashable:
        return *self.headings, *self.types, self.may_use_decimal_commas

    @contextmanager
    def scan(self, connection: DuckDBPyConnection, sources: Sequence[Self]) -> Iterator[Scan]:
        fields = zip(positional(len(self.headings)), map(ARROW_TYPES.get, self.types), strict=True)
        schema = pa.schema(
            [*fields, ("problem", pa.string()), ("file_index", pa.int64()), ("file_row", pa.int64())]
        )
        failures: list[Exception] = []

        def rows() -> Iterator[pa.RecordBatch]:
            # DuckDB would turn an error into one of its own, so it is raised once DuckDB has finished.
            try:
                for index, source in enumerate(sources):
                    with unreadable_file(source.label):
                        for batch in source.batches():
                            size = len(batch.numbers)
                            problems = batch.problems or pa.nulls(size, pa.string())
                            columns = [*batch.cells, problems, pa.repeat(index, size), batch.numbers]
                            yield pa.record_batch(columns, schema=schema)
            except Exception as error:
                failures.append(error)

        connection.register("streamed", pa.RecordBatchReader.from_batches(schema, _joined(rows())))
        try:
            yield Scan("streamed", self.types, "file_row", "problem")
        finally:
            connection.unregister("streamed")
        if failures:
            raise failures[0]


def _joined(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows with small batches put together, since DuckDB spends as long on a few rows as on a thousand."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= FEWEST_BATCH_ROWS:
            yield pa.concat_batches(waiting) if len(waiting) > 1 else batch
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_batches(waiting)


@contextmanager
def unreadable_file(label: str) -> Iterator[None]:
    """Name the file in a reader's error. The reader's own message may quote a row, so it is dropped."""
    try:
        yield
    except PermissionError:
        raise InputError(f"{label} cannot be read: permission denied.") from None
    except Exception as error:
        kind = type(error)
        is_from_reader = kind.__name__ in ("BadGzipFile", "ReadstatError") or "calamine" in str(kind)
        damaged = (EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowInvalid)
        refused = (duckdb.InvalidInputException, duckdb.ConversionException)
        if is_from_reader or kind is duckdb.Error or isinstance(error, damaged + refused):
            raise InputError(f"{label} cannot be read: it is damaged, cut short or misnamed.") from None
        raise


def version(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@dataclass(frozen=True)
class Place:
    """A source's turn among those of its input, and its series and date as file_order.py defines them.

    A series below zero tells the ledger that the source's rows have no order.
    """

    turn: int
    series: int
    day: date | None

    @property
    def day_literal(self) -> str:
        return f"{sql.text(self.day) if self.day else 'null'}::date"


def places(sources: Iterable[Source], after: int = 0) -> dict[Source, Place]:
    """The sources in reading order, following so many others."""
    by_label = {source.label: source for source in sources}
    return {
        by_label[label]: Place(turn, after + series if by_label[label].is_ordered else -1 - turn, day)
        for turn, (label, (series, day)) in enumerate(in_sending_order(by_label).items(), after)
    }


def alike_groups(sources: Iterable[Source]) -> list[list[Source]]:
    """The sources of each shape, in order. Two senders' files may alternate, and still take two statements to read."""
    groups = defaultdict(list)
    for source in sources:
        groups[source.shape].append(source)
    return list(groups.values())


def origin(sources: Sequence[Source], placed: Mapping[Source, Place], row_number: str) -> str:
    """Select-list entries that say where a row of a scan of these sources is from."""

    def of_each_file(values: Sequence[object]) -> str:
        return (
            str(values[0])
            if len(set(values)) == 1
            else f"[{', '.join(map(str, values))}][file_index::int + 1]"
        )

    first_keys = of_each_file([f"{placed[source].turn * ROWS_PER_FILE}::bigint" for source in sources])
    return (
        f"{first_keys} + {row_number} as row_key, {row_number} as row_number, "
        f"{of_each_file([sql.text(source.label) for source in sources])} as source_file, "
        f"{of_each_file([placed[source].series for source in sources])} as file_series, "
        f"{of_each_file([placed[source].day_literal for source in sources])} as file_date"
    )


def positional(count: int) -> list[str]:
    """The column names of a `Scan`."""
    return [f"cell__{index}" for index in range(count)]


def find_header(rows: Sequence[Sequence[str]], vocabulary: Collection[str]) -> tuple[int, int]:
    """The index of the header among the first rows, and how many of its names are known.

    It is the row with the most known column names or, failing two of those, the first that is as
    full as the rows usually are. Titles and empty rows above it are neither.
    """
    # Most cells start with a digit, which no known name does. Passing over them saves time with many files.
    names = [{plain(cell) for cell in row if not cell[:1].isdigit()} for row in rows]
    known = [len(found.intersection(vocabulary)) for found in names]
    if max(known, default=0) >= 2:
        return known.index(max(known)), max(known)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = mode([count for count in reversed(filled) if count] or [0])
    for index, row in enumerate(rows):
        # R leaves the heading of its row names blank.
        has_row_names = filled[index] > 1 and not row[0].strip()
        if filled[index] + has_row_names >= usual:
            return index, 0
    return 0, 0


def title_of(rows: Sequence[Sequence[str]]) -> str:
    """The text of the rows above a header."""
    return " ".join(cell.strip() for row in rows for cell in row if cell.strip())

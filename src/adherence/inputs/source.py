"""A table in a user's file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import mode
from typing import Self

from duckdb import DuckDBPyConnection

from adherence.errors import InputError
from adherence.inputs.catalog import plain

HEADER_SEARCH_ROWS = 60


@dataclass(frozen=True)
class Scan:
    """SQL that reads a source's rows in file order, with `positional` column names."""

    sql: str
    types: Sequence[str]
    first_row: int = 1  # the number of the first row, as a spreadsheet shows it
    problem: str = "null"  # an expression for why a row is malformed
    # In each file. Any other count means that the next way of reading is needed.
    expected_rows: Sequence[int] = ()


class Source(ABC):
    """`label` is what messages call it; `table` is its sheet or table name where a file holds several."""

    may_use_decimal_commas = False

    def __init__(self, path: Path, label: str, headings: Sequence[str], table: str = "", title: str = ""):
        self.path = path
        self.label = label
        self.headings = [heading.strip() for heading in headings]
        self.plain_headings = [plain(heading) for heading in headings]
        self.table = table
        self.title = title
        self._version = _version(path)

    @property
    def has_changed(self) -> bool:
        """Whether the file was written to since its headings were read."""
        return _version(self.path) != self._version

    @property
    def shape(self) -> Hashable:
        """Equal for sources that one `joint_scan` can read."""
        return self

    def joint_scan(self, connection: DuckDBPyConnection, sources: Sequence[Self]) -> Scan | None:
        """A scan of several sources of this one's shape, in which `file_index` tells them apart."""
        return None

    def position(self, heading: str) -> int:
        """Where the column with this plain heading is."""
        if self.plain_headings.count(heading) > 1:
            raise InputError(f"{self.label} has more than one column named {heading}.")
        return self.plain_headings.index(heading)

    @abstractmethod
    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        """Ways to read the rows, fastest first. All but the last state their `expected_rows`."""


def _version(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def alike_runs(sources: Iterable[Source]) -> list[list[Source]]:
    """The sources in order, with neighbours of one shape together."""
    return [list(run) for _, run in groupby(sources, lambda source: source.shape)]


def of_each_file(values: Sequence[object]) -> str:
    """SQL for the one of these literals that belongs to a row's file."""
    return str(values[0]) if len(values) == 1 else f"[{', '.join(map(str, values))}][file_index::int + 1]"


def positional(count: int) -> list[str]:
    """The column names of a `Scan`."""
    return [f"cell__{index}" for index in range(count)]


def find_header(rows: Sequence[Sequence[str]], vocabulary: Collection[str]) -> tuple[int, int]:
    """The index of the header among the first rows, and how many of its names are known.

    It is the row with the most known column names or, failing two of those, the first that is as
    full as the rows usually are. Titles and empty rows above it are neither.
    """
    known = [len({plain(cell) for cell in row}.intersection(vocabulary)) for row in rows]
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

"""What a section is made of."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

from adherence.report.text import Number
from adherence.spreadsheet import inert

# Panels in a figure and lines in a chart. Where there are more, the largest are drawn.
MOST_DRAWN = 6
# Rows of a table whose length the data would otherwise decide.
MOST_ROWS = 40


@dataclass
class Table:
    columns: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)

    def numeric_columns(self) -> set[int]:
        return {column for row in self.rows for column, cell in enumerate(row) if isinstance(cell, Number)}

    def as_csv(self) -> str:
        file = io.StringIO()
        csv.writer(file).writerows(map(_csv_cell, row) for row in [self.columns, *self.rows])
        return file.getvalue()


def _csv_cell(cell: str) -> str:
    if isinstance(cell, Number) and " " not in cell:
        return cell.replace(",", "").replace("$", "")
    return inert(cell)


@dataclass
class Chart:
    title: str
    svg: str
    legend: list[tuple[str, str]]  # label and colour


@dataclass
class Figure:
    """Charts, a sentence on how to read them, and the table behind them. Without charts, the table is open."""

    title: str
    reading: str
    table: Table
    charts: list[Chart] = field(default_factory=list)

    @property
    def is_narrow(self) -> bool:
        """Whether it fits in half the page."""
        return len(self.charts) == 1 or (not self.charts and len(self.table.columns) <= 4)


@dataclass
class Card:
    """An answer on the first screen."""

    title: str
    value: str
    lines: list[str]
    is_warning: bool = False


@dataclass
class Section:
    title: str
    figures: list[Figure] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

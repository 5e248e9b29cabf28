"""Lines, tables and numbers for a terminal."""

from collections.abc import Iterable, Sequence
from math import floor
from typing import Any

Lines = list[str]


def printable(text: str) -> str:
    """Text with control and formatting characters written out, so that data cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def proportion(value: float | None) -> str:
    """Cut and not rounded, so that a PDC just under a threshold never reads as meeting it."""
    return "none" if value is None else f"{floor(value * 1000 + 1e-9) / 1000:.3f}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def heading(title: str) -> Lines:
    return ["", title, "-" * min(len(title), 100)]


def table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> Lines:
    """Aligned columns, numbers to the right, and a blank line. Columns without a value are left out."""
    columns = []
    for header, *values in zip(headers, *rows, strict=True):
        cells = [_cell(value) for value in values]
        if any(cells):
            is_number = any(isinstance(value, int | float) for value in values)
            width = max(map(len, [header, *cells]))
            columns.append(
                [cell.rjust(width) if is_number else cell.ljust(width) for cell in [header, *cells]]
            )
    return (
        [*("  " + "  ".join(cells).rstrip() for cells in zip(*columns, strict=True)), ""] if columns else []
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else printable(str(value))

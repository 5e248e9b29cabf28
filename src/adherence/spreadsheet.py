"""Keeps text from being run as a formula when a CSV is opened in a spreadsheet."""

import re

FORMULA = r"^([-=+@\t\r])"
#: In Python and DuckDB alike, what replaces a match.
AS_TEXT = r"'\1"


def inert(cell: str) -> str:
    """The text, behind an apostrophe if it starts as a formula does."""
    return re.sub(FORMULA, AS_TEXT, cell)

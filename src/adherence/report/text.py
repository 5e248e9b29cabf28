"""Numbers and names as the report writes them."""

import math
import re
from typing import Any

import pandas as pd

from adherence.report import privacy

_CAPITALS = re.compile(r"\b(ras|pdc|ed|svm|smote|auc|ace|sglt2|dpp4|glp1|cma\d|nsaids?|hiv|copd)\b")


_NAMES = {"naive bayes": "naive Bayes", "relief f": "ReliefF", "loss to follow up": "loss to follow-up"}


class Number(str):
    """A formatted number: set to the right in a table, and a number in CSV."""


def _formatted(value: Any, style: str) -> Number:
    return Number(style.format(value) if pd.notna(value) and math.isfinite(value) else "")


def count(value: Any) -> Number:
    return _formatted(value, "{:,.0f}")


def about(value: Any) -> Number:
    rounded = privacy.about(value)
    if rounded is None:
        return Number(f"under {privacy.FEWEST}")
    # As "10" it would look like a group that should have been hidden.
    return Number(f"{privacy.FEWEST} to 14") if rounded == 10 else count(rounded)


def roughly(value: Any, word: str = "about ") -> str:
    """`about` for a sentence."""
    written = about(value)
    return written if " " in written or not value else word + written


def percent(share: Any, places: int = 1) -> Number:
    return _formatted(share, f"{{:z.{places}%}}")


def number(value: Any, figures: int = 3) -> Number:
    if pd.isna(value) or not math.isfinite(value) or abs(value) >= 10**figures - 0.5:
        return count(value)
    return Number(_formatted(value, f"{{:z#.{figures}g}}").rstrip(".") if value % 1 else count(value))


def dollars(value: Any, figures: int = 3) -> Number:
    return Number(_formatted(float(f"{value:.{figures}g}"), "${:z,.0f}").replace("$-", "-$"))


def p_value(value: Any) -> Number:
    return Number("<0.001") if pd.notna(value) and value < 0.001 else number(value, 2)


def span(low: str, high: str) -> Number:
    return Number(f"{low} to {high}" if low and high else "")


def words(name: Any) -> str:
    """`ras_antagonists` as `RAS antagonists`."""
    plain = _CAPITALS.sub(lambda found: found[0].upper(), str(name).replace("_", " "))
    plain = _NAMES.get(plain, plain)
    return plain[:1].upper() + plain[1:]


def outcome(formula: str) -> str:
    return formula.partition("~")[0].strip()


def day(value: Any) -> str:
    return f"{value.day} {value:%B %Y}"

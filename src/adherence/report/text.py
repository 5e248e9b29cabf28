"""Numbers and names as the report writes them."""

import math
import re
from typing import Any

import pandas as pd

from adherence.report import privacy

_CAPITALS = re.compile(
    r"\b(ras|pdc|lmt|mlp|rbf|cart|gee|ed|svm|smote|auc|ace|sglt2|dpp4|glp1|cma\d|nsaids?|hiv|copd)\b"
)


_NAMES = {"naive bayes": "naive Bayes", "relief f": "ReliefF", "loss to follow up": "loss to follow-up"}


class Number(str):
    """A formatted number: set to the right in a table, and a number in CSV."""


class Pair(Number):
    """Two numbers in one cell of the page, and in two columns of the CSV."""

    halves: tuple[str, str]
    names: tuple[str, str]


def _pair(shown: str, halves: tuple[str, str], names: tuple[str, str]) -> Pair:
    pair = Pair(shown)
    pair.halves, pair.names = halves, names
    return pair


WITHHELD = Number("withheld")


def _formatted(value: Any, style: str) -> Number:
    return Number(style.format(value) if pd.notna(value) and math.isfinite(value) else "")


def count(value: Any) -> Number:
    return _formatted(value, "{:,.0f}")


def about(value: Any) -> Number:
    if privacy.is_lifted():
        return count(value)
    rounded = privacy.about(value)
    if rounded is None:
        return Number(f"under {privacy.fewest()}")
    # As "10" it would look like a group that should have been hidden.
    return Number(f"{privacy.fewest()} to 14") if rounded == 10 else count(rounded)


def roughly(value: Any, word: str = "about ") -> str:
    """`about` for a sentence."""
    written = about(value)
    return written if " " in written or not value or privacy.is_lifted() else word + written


def rounded(heading: str) -> str:
    """The heading of a column of `about`."""
    return heading if privacy.is_lifted() else f"{heading}, about"


def percent(share: Any, places: int = 1) -> Number:
    places = max(places, 1) if privacy.is_lifted() else places
    return _formatted(share, f"{{:z.{places}%}}")


def rate(events: float, people: float, places: int = 1) -> Number:
    """The rate or, where a small group lies on one side of it, as much as can be said."""
    if privacy.has_safe_rate(events, people):
        return percent(events / people, places)
    if bounds := privacy.rate_bounds(events, people):
        low, high = bounds
        return Number(
            f"{math.floor(100 * low + 1e-9)}% or more" if low else f"{math.ceil(100 * high - 1e-9)}% or less"
        )
    return WITHHELD if people else Number("")


def points(change: Any) -> Number:
    """A difference of two shares, in percentage points."""
    return _formatted(100 * change if pd.notna(change) else change, "{:+z.1f}")


def number(value: Any, figures: int = 3) -> Number:
    figures = max(figures, 4) if privacy.is_lifted() else figures
    if pd.isna(value) or not math.isfinite(value) or abs(value) >= 10**figures - 0.5:
        return count(value)
    return Number(_formatted(value, f"{{:z#.{figures}g}}").rstrip(".") if value % 1 else count(value))


def dollars(value: Any) -> Number:
    figures = 15 if privacy.is_lifted() else 3
    return Number(_formatted(float(f"{value:.{figures}g}"), "${:z,.0f}").replace("$-", "-$"))


def p_value(value: Any) -> Number:
    return (
        Number("<0.001")
        if pd.notna(value) and value < 0.001
        else _formatted(value, "{:.3f}")
        if privacy.is_lifted()
        else number(value, 2)
    )


def span(low: str, high: str) -> Number:
    return _pair(f"{low} to {high}" if low and high else "", (low, high), ("lower", "upper"))


def beside(first: str, second: str, names: tuple[str, str]) -> Number:
    """A number with another in brackets, such as a mean and its standard deviation."""
    return _pair(f"{first} ({second})" if second else first, (first, second), names)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def file_name(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.lower())[:100].strip("-")


def words(name: Any) -> str:
    """`ras_antagonists` as `RAS antagonists`."""
    plain = _CAPITALS.sub(lambda found: found[0].upper(), str(name).replace("_", " "))
    plain = _NAMES.get(plain, plain)
    return plain[:1].upper() + plain[1:]


def outcome(formula: str) -> str:
    return formula.partition("~")[0].strip()


def day(value: Any) -> str:
    return f"{value.day} {value:%B %Y}"

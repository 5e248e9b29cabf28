"""The order in which the files of one input were sent, and their dates, as far as their names tell.

Files whose names differ only in a date or a running number form a series, and within a series the order is
clear. Between two series it is not, so a result must never depend on which of them was read first.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple

_MONTH_NAMES = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
_MONTHS = [name[:3] for name in _MONTH_NAMES.replace("t|t", "").split("|")]
# The number of a plan or a site tells files apart, and says nothing of when they were sent.
# In health_plan_2025-07.csv, though, the number is a date.
_IDENTIFIER = (
    r"(?:(?:plan|payer|contract|group|region)(?! ?20[12]\d(?: [01]\d|[01]\d[0-3]\d)\b)"
    r"|site|store|clinic|patient|subject) ?\d+|\b[hs]\d{4}\b"
)
_TOKEN = re.compile(
    rf"(?P<word>(?<![a-z]){_IDENTIFIER})"
    rf"|(?P<month>(?<![a-z])(?:{_MONTH_NAMES})(?![a-z])|(?:{_MONTH_NAMES})(?= ?20\d\d))"
    r"|(?P<quarter>(?<![a-z])(?:q|qtr|quarter) ?[1-4](?!\d))"
    # A time or a running number may follow a date directly.
    r"|(?P<number>(?:19|20)\d{6}(?=\d{4})|20[12]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?=\d)|\d+)"
)

# Dates are sought in a name's `marks`, where a month's name is `m01`, a quarter `q1`, and other words `_`.
_YEAR, _SHORT_YEAR = r"(?P<year>19[89]\d|20\d\d)", r"(?P<year>1[5-9]|[23]\d)"
_MONTH, _DAY = r"m?(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_PACKED_MONTH, _PACKED_DAY = r"(?P<month>\d\d)", r"(?P<day>\d\d)"
_NAMED_MONTH, _QUARTER = r"m(?P<month>\d\d)", r"q(?P<quarter>\d)"


def _whole_dates(year: str) -> list[str]:
    return [
        separator.join(parts)
        for separator, month, day in [(" ", _MONTH, _DAY), ("", _PACKED_MONTH, _PACKED_DAY)]
        for parts in [(year, month, day), (month, day, year), (day, month, year)]
    ]


_SHORT_MONTH = f"{_NAMED_MONTH} {_SHORT_YEAR}"
# The first group with a spelling that fits all the names is the one that counts.
_SPELLINGS = [
    [*_whole_dates(_YEAR), f"{_YEAR} _ {_NAMED_MONTH} {_DAY}"],
    [f"{_YEAR} (?:_ )?{part}" for part in (_NAMED_MONTH, _QUARTER)]
    + [f"{part} (?:_ )?{_YEAR}" for part in (_NAMED_MONTH, _QUARTER)],
    [f"{_YEAR} {_MONTH}", _YEAR + _PACKED_MONTH, f"{_MONTH} {_YEAR}", _PACKED_MONTH + _YEAR],
    [_YEAR],
    _whole_dates(_SHORT_YEAR),
    [_SHORT_MONTH, f"{_QUARTER} {_SHORT_YEAR}", f"{_SHORT_YEAR} {_QUARTER}"],
]


@dataclass(frozen=True)
class _Stamp:
    """The days that a name speaks of, if any, and the numbers that order the files of those days."""

    days: range = range(0)
    numbers: tuple[int, ...] = ()

    @property
    def order(self) -> tuple[int, ...]:
        return self.days.start, *self.numbers

    @property
    def first_day(self) -> date | None:
        # A number beside a year, as in 2025_week27.csv, may stand for any part of it.
        is_known = self.days and not (len(self.days) >= 365 and self.numbers)
        return date.fromordinal(self.days.start) if is_known else None


_Series = dict[str, _Stamp]


class Sent(NamedTuple):
    series: int
    day: date | None  # the first that the name speaks of, unless the names can be read as other dates too


def in_sending_order(labels: Iterable[str]) -> dict[str, Sent]:
    """The labels in the order to read them."""
    alike: dict[str, dict[str, str]] = defaultdict(dict)
    for label in labels:
        pattern, marks = _parts(label)
        alike[pattern][label] = marks
    every = _joined_by_date([series for marks in alike.values() for series in _series(marks)])
    places = [
        (stamp.days.start, number, stamp.order, label, stamp.first_day)
        for number, series in enumerate(every)
        for label, stamp in series.items()
    ]
    return {label: Sent(number, day) for _, number, _, label, day in sorted(places)}


def _parts(label: str) -> tuple[str, str]:
    """What a name shares with the others of its series, and the dates and numbers that set it apart."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    name = re.sub(r"(\.[a-z][a-z7]{1,7})+(?=$|[:/])|(?<![a-z])(year|month|day)=|(?<=\d{4})m(?=\d)", " ", name)
    # A name that ends in early or late, or in old or new, gives its order as a running number would.
    name = re.sub(
        r"(?<![a-z])(?:(early|old)|late|new) $", lambda found: "age 1" if found[1] else "age 2", name
    )
    # In 01_first.csv and 02_corrections.csv the number gives the order, whatever follows it.
    name = re.sub(
        r"(^|[/:])(\d{1,3})[^\d/:]*$",
        lambda found: found[0] if _has_month(found[0]) else f"/{found[2]}",
        name,
    )
    pattern, marks, end = [], [], 0
    name = re.sub(r"[\W_]+", " ", name)
    for token in _TOKEN.finditer(name):
        if token["word"]:
            continue
        words, end = name[end : token.start()].strip(), token.end()
        marks += ["_"] * bool(words)
        if token["month"]:
            marks.append(f"m{_MONTHS.index(token[0][:3]) + 1:02}")
        else:
            marks.append(f"q{token[0][-1]}" if token["quarter"] else token[0])
        # A month such as 202501 is not to be compared with a day such as 20250115.
        pattern += [
            words,
            f"{token.lastgroup}{len(token[0]) if token['number'] and len(token[0]) in (6, 8) else ''}",
        ]
    return "|".join([*pattern, name[end:].strip()]), " ".join(marks)


def _has_month(text: str) -> bool:
    return any(token["month"] for token in _TOKEN.finditer(text))


def _series(marks: dict[str, str]) -> list[_Series]:
    """Files of one pattern as one series or, where their names leave the order open, as several."""
    readings = _readings(marks)
    orders = {tuple(sorted(marks, key=lambda label: stamps[label].order)) for stamps in readings}
    if len(orders) != 1:
        return [{label: _Stamp()} for label in marks]
    stamps = readings[0]
    if any(other[label].days != stamp.days for other in readings for label, stamp in stamps.items()):
        # The order is the same in every reading, but the dates are not known.
        stamps = {label: _Stamp(numbers=stamp.order) for label, stamp in stamps.items()}
    first_with = {stamp: label for label, stamp in reversed(stamps.items())}
    repeats = [{label: stamp} for label, stamp in stamps.items() if first_with[stamp] != label]
    return [{label: stamp for stamp, label in first_with.items()}, *repeats]


def _readings(marks: dict[str, str]) -> list[_Series]:
    """Each way in which all these names can be read as dates or, failing any, as running numbers."""
    for spellings in _SPELLINGS:
        if readings := [stamps for spelling in spellings if (stamps := _read(marks, spelling))]:
            return readings
    numbers = _numbers(list(marks.values()), may_be_times=False)
    if numbers is None:
        return []
    counted = {label: _Stamp(numbers=found) for label, found in zip(marks, numbers, strict=True)}
    # 1224 and 0125 may be running numbers, or December and the January after it.
    return [counted, *filter(None, [_read(marks, _PACKED_MONTH + _SHORT_YEAR)])]


def _read(marks: dict[str, str], spelling: str) -> _Series | None:
    """The stamps if every name holds a date in this spelling. Of two dates in a name, the later counts."""
    pattern = re.compile(rf"\b{spelling}\b")
    periods, rests = [], []
    for text in marks.values():
        found = [days for match in pattern.finditer(text) if (days := _days(**match.groupdict()))]
        if not found:
            return None
        periods.append(max(found, key=lambda days: days.start))
        rests.append(pattern.sub(lambda match: "_" if _days(**match.groupdict()) else match[0], text))
    # Jan28 and Feb27 are more likely days without a year than months that are a year apart.
    starts = sorted(days.start for days in periods)
    if spelling == _SHORT_MONTH and any(later - earlier > 184 for earlier, later in pairwise(starts)):
        return None
    numbers = _numbers(rests, may_be_times=len(periods[0]) == 1)
    if numbers is None:
        # The dates still order the files, but not those of one date.
        numbers = [()] * len(marks) if spelling != _YEAR else None
    return (numbers and dict(zip(marks, map(_Stamp, periods, numbers), strict=True))) or None


def _days(year: str, month: str = "", day: str = "", quarter: str = "") -> range | None:
    """The days of a year, quarter, month or date, and None if there is no such date."""
    full_year = int(year) if len(year) == 4 else 2000 + int(year)
    first, last = (int(quarter) * 3 - 2, int(quarter) * 3) if quarter else (int(month or 1), int(month or 12))
    try:
        start = date(full_year, first, int(day or 1))
        end = date(full_year, last, int(day or calendar.monthrange(full_year, last)[1]))
    except ValueError:
        return None
    return range(start.toordinal(), end.toordinal() + 1)


def _numbers(marks: Sequence[str], may_be_times: bool) -> list[tuple[int, ...]] | None:
    """The numbers in which the names differ, and None if those may be a date that could not be read."""
    rows = [text.split() for text in marks]
    if len({len(row) for row in rows}) > 1:
        return None
    varying = [place for place, values in enumerate(zip(*rows, strict=True)) if len(set(values)) > 1]
    are_neighbours = any(later == earlier + 1 for earlier, later in pairwise(varying))
    if (are_neighbours and not may_be_times) or not all(row[at].isdigit() for row in rows for at in varying):
        return None
    return [tuple(int(row[place]) for place in varying) for row in rows]


def _joined_by_date(every: list[_Series]) -> list[_Series]:
    """Names that are spelled differently are still in a clear order if no two of them share a day."""
    dated = [series for series in every if all(stamp.days for stamp in series.values())]
    apart = [series for series in every if not all(stamp.days for stamp in series.values())]
    joined: _Series = {}
    taken: set[int] = set()
    for series in sorted(dated, key=len, reverse=True):
        days = {day for period in {stamp.days for stamp in series.values()} for day in period}
        if taken.isdisjoint(days):
            joined |= series
            taken |= days
        else:
            apart.append(series)
    return [joined, *apart] if joined else apart

"""Refuses to replace a warehouse with one that has lost much of its past, as when an export was cut short."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError

MOST_LOST = 0.1
# In a small plan, a few late reversals can be a tenth of one month.
FEWEST_LOST_IN_A_MONTH = 5
_SAMPLED_FILLS = 500
_FILL_HASH = "hash(person_id, fill_date)"


@dataclass(frozen=True)
class Volumes:
    """What is compared of a build. Dates are ISO text, so that it can be stored as JSON.

    A warehouse that `adherence fit` published lacks the marts to count in, and keeps this in `build_info`.
    """

    data_start: str | None
    as_of_date: str | None
    daily_fills: dict[str, int] | None
    monthly: dict[str, dict[str, int]]  # by what is counted, and by month as in 2025-07
    demo_fills: list[int]  # the lowest hashes of synthetic fills, by which the demo is known again


def measure(connection: DuckDBPyConnection, schema: str, marts: Collection[str], is_demo: bool) -> Volumes:
    """Count in those of the marts that the schema has. Warehouses of every format have these columns."""

    def counts(query: str) -> dict[str, int]:
        return dict(connection.execute(f"{query} order by 1").fetchall())

    [(start, end)] = connection.execute(
        f"select data_start::varchar, as_of_date::varchar from {schema}.data_range"
    ).fetchall()
    daily, monthly, sample = None, {}, []
    if "final_fills" in marts:
        fills = f"{schema}.final_fills"
        daily = counts(f"select fill_date::varchar, count(*) from {fills} group by fill_date")
        monthly["fills"] = _by_month(daily)
        month = "date_trunc('month', fill_date)"
        monthly["members with a fill"] = counts(
            f"select strftime({month}, '%Y-%m'), count(distinct person_id) from {fills} group by {month}"
        )
        if is_demo:
            lowest = f"select distinct {_FILL_HASH} from {fills} order by 1 limit {_SAMPLED_FILLS}"
            sample = [hashed for (hashed,) in connection.execute(lowest).fetchall()]
    if "monthly_volume" in marts:
        for label, name in [("enrolled members", "eligibility"), ("medical claim rows", "medical_claim")]:
            monthly[label] = counts(
                f"select strftime(month_start, '%Y-%m'), claim_rows from {schema}.monthly_volume where input = '{name}'"
            )
    return Volumes(start, end, daily, monthly, sample)


def _by_month(daily: Mapping[str, int]) -> dict[str, int]:
    months: Counter[str] = Counter()
    for day, count in daily.items():
        months[day[:7]] += count
    return dict(months)


def refuse_shrinkage(
    connection: DuckDBPyConnection, previous: Path, built: Collection[str], measured: Volumes | None = None
) -> None:
    """Compares the marts that are built, which may be `measured` already, with the published warehouse at `previous`."""
    if "data_range" not in built or not previous.exists():
        return
    connection.execute(f"attach {sql.text(previous)} as published (type duckdb, read_only)")
    try:
        old, was_demo = _published(connection, built)
    finally:
        connection.execute("detach published")
    if not old or (was_demo and not _has_same_people(connection, old, built)):
        return
    for loss in _losses(connection, old, measured or measure(connection, "marts", built, is_demo=False)):
        raise InputError(
            f"{loss} An export may have been cut short, so nothing was published. If the change is right, "
            "run again with --accept-changes (for dbt, the var accept_changes)."
        )


def _published(connection: DuckDBPyConnection, built: Collection[str]) -> tuple[Volumes | None, bool]:
    """The published warehouse's volumes, if it has any, and whether it holds the demo."""
    [(objects, files, is_demo)] = connection.execute(
        "select objects, input_files, is_demo from published.marts.build_info"
    ).fetchall()
    shared = set(json.loads(objects)).intersection(built)
    if "data_range" in shared:
        return measure(connection, "published.marts", shared, is_demo), is_demo
    kept = (Volumes(**file["volumes"]) for file in json.loads(files) if "volumes" in file)
    return next(kept, None), is_demo


def _has_same_people(connection: DuckDBPyConnection, old: Volumes, built: Collection[str]) -> bool:
    """False when the user's own data takes the place of the demo."""
    if not old.demo_fills or "final_fills" not in built:
        return False
    sampled = connection.execute(
        f"select {_FILL_HASH} from marts.final_fills where {_FILL_HASH} <= {max(old.demo_fills)}::ubigint"
    ).fetchall()
    known = set(old.demo_fills)
    return 2 * sum(hashed in known for (hashed,) in sampled) > len(sampled)


def _losses(connection: DuckDBPyConnection, old: Volumes, new: Volumes) -> Iterator[str]:
    if not (old.as_of_date and old.data_start):
        return
    if not (new.as_of_date and new.data_start):
        yield "The published warehouse has claims, and this build has none."
        return
    if new.as_of_date < old.as_of_date and old.daily_fills and new.daily_fills is not None:
        yield from _lost_days(connection, old.daily_fills, old.as_of_date, new.as_of_date)
    # A rolling window drops the oldest months, and may begin in the middle of one.
    first = new.data_start if new.data_start > old.data_start else f"{old.data_start[:7]}-01"
    open_month = (date.fromisoformat(min(old.as_of_date, new.as_of_date)) + timedelta(1)).isoformat()[:7]
    for label, sizes in new.monthly.items():
        closed = {
            month: size
            for month, size in old.monthly.get(label, {}).items()
            if first <= f"{month}-01" and month < open_month
        }
        yield from _lost_months(label, closed, sizes)


def _lost_days(
    connection: DuckDBPyConnection, old_fills: Mapping[str, int], old_end: str, new_end: str
) -> Iterator[str]:
    """The as-of date may also move back because the same days are now seen to be incomplete, which loses nothing."""
    if connection.execute("from marts.data_range where as_of_source = 'set by as_of_date'").fetchall():
        return
    before = sum(count for day, count in old_fills.items() if new_end < day <= old_end)
    [(now,)] = connection.execute(
        "select coalesce(sum(claim_rows), 0) from intermediate.int_claim_days where input = 'pharmacy_claim' "
        f"and date '1970-01-01' + claim_day between {sql.text(new_end)}::date + 1 and {sql.text(old_end)}::date"
    ).fetchall()
    if before - now > MOST_LOST * before:
        yield (
            f"The as-of date would move back from {old_end} to {new_end}: the published warehouse has "
            f"{before:,} fills between them, and this build has {now:,}."
        )


def _lost_months(label: str, old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[str]:
    lost = {month: size - new.get(month, 0) for month, size in old.items()}
    shrunken = {month: loss for month, loss in lost.items() if loss > MOST_LOST * old[month]}
    is_widespread = sum(lost.values()) > MOST_LOST * sum(old.values())
    if is_widespread or max(shrunken.values(), default=0) >= FEWEST_LOST_IN_A_MONTH:
        month = max(shrunken, key=shrunken.__getitem__)
        yield (
            f"{len(shrunken)} of {len(old)} closed months have lost over a tenth of their {label}: "
            f"{month} has {old[month]:,} in the published warehouse, and {new.get(month, 0):,} in this build."
        )

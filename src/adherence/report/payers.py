"""The quality measures' rates by payer, which several sections read.

No section gives a rate for all payers together. A small payer's could be found by subtracting from it, and
hiding a large payer to prevent that would cost more than the total is worth.
"""

import pandas as pd

from adherence.report import privacy, text
from adherence.report.marts import Marts

ADHERENCE = ["diabetes", "ras_antagonists", "statins"]
YEARS = 5
# A selection, or an earlier release, may have published the Part D rates alone.
_PART_D = """
    select *, null as label, true as higher_is_better, true as is_star_measure, null::double as rate_lower,
        null::double as rate_upper, null::double as adjusted_rate
    from marts.part_d_rates
"""
_MEASURES = "select rates.*, label, is_star_measure from marts.measure_rates as rates join marts.measures using (measure)"


def source(marts: Marts) -> str | None:
    if marts.has("measure_rates", "measures"):
        return "measure_rates"
    return "part_d_rates" if marts.has("part_d_rates") else None


def rates(marts: Marts) -> pd.DataFrame:
    """Recent years' rates with anyone in them, the payers with stars first and then the largest.

    `is_named` is false for a payer that has only a few people in every measure, as its name may be one person's.
    """
    starred = "select payer from marts.star_estimates" if marts.has("star_estimates") else "select ''"
    found = marts.frame(
        f"""
        with rates as (from ({_MEASURES if source(marts) == "measure_rates" else _PART_D}) where denominator > 0)
        select *, measurement_year as year, max(denominator) over (partition by payer) >= {privacy.fewest()} as is_named
        from rates where measurement_year > (select max(measurement_year) - {YEARS} from rates)
        order by payer in ({starred}) desc, sum(denominator) over (partition by payer) desc, payer,
            list_contains(?, measure) desc, is_star_measure desc, measure, year
        """,
        ADHERENCE,
    )
    return found.assign(
        label=[row.label if pd.notna(row.label) else text.words(row.measure) for row in found.itertuples()],
        # A warehouse from an earlier release lacks this column.
        fills_begin_late=found.get("fills_begin_late", False),
        is_safe=privacy.has_safe_rate(found.numerator, found.denominator),
    )


def latest(found: pd.DataFrame) -> pd.DataFrame:
    """The rows of the latest year that has something to show, which in January may be the last one."""
    years = found.year[found.denominator >= privacy.fewest()]
    return found[found.year == (years if len(years) else found.year).max()]


def period(rows: pd.DataFrame) -> str:
    return f"{rows.year.max():.0f}{' to date' if rows.is_year_to_date.any() else ''}"


def why_hidden(rows: pd.DataFrame, mart: str | None) -> list[str]:
    """A note on the rates that are given as a bound or withheld, if there are any."""
    if rows.is_safe.all():
        return []
    unnamed = rows.payer[~rows.is_named].nunique()
    return [
        f"Some rates are given as a bound, or withheld, as {privacy.few()} members are in the measure, meet it or miss it. "
        + f"Payers with {privacy.few()} members in every measure are not listed ({unnamed} here). "
        * bool(unnamed)
        + f"All are in marts.{mart} and in the internal report."
    ]

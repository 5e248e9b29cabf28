"""What has changed since the previous as-of date."""

from adherence.report import payers, privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import Figure, Section, Table, most_rows

CHANGES = {
    "newly_overdue": "Newly overdue",
    "filled": "Filled",
    "joined": "Joined the list",
    "left": "Left it",
    "other": "Other changes",
}


def section(marts: Marts) -> Section:
    result = Section("What changed")
    if marts.has("outreach_changes"):
        result.figures.append(_members(marts))
    if marts.has("rate_history") and marts.has_column("rate_history", "payer_code") and payers.source(marts):
        result.figures.append(_rates(marts))
    return result


def _members(marts: Marts) -> Figure:
    counts = ", ".join(f"count(distinct person_id) filter (change = '{change}')" for change in CHANGES)
    found = marts.rows(f"select measure, {counts} from marts.outreach_changes group by all order by all")
    since = marts.first("select max(previous_as_of_date) as day from marts.outreach_changes").day
    return Figure(
        f"The call list since {text.day(since)}",
        "Members of all payers whose status has changed. marts.outreach_changes lists them.",
        Table(
            ["Measure", *map(text.rounded, CHANGES.values())],
            [[text.words(measure), *map(text.about, members)] for measure, *members in found],
        ),
    )


def _rates(marts: Marts) -> Figure:
    before = marts.frame(
        """
        with today as (
            select distinct payer_code, payer from marts.rate_history semi join marts.data_range using (as_of_date)
        )
        select earlier.* replace (today.payer as payer) from marts.rate_history as earlier join today using (payer_code)
        where as_of_date = (
            select max(as_of_date) from marts.rate_history where as_of_date < (select as_of_date from marts.data_range)
        )
        """
    )
    table = Table(
        ["Payer", "Measure", "Rate then", "Rate now", "Change in points", "Forecast then", "Forecast now"]
    )
    now = payers.latest(payers.rates(marts)).query("is_star_measure and is_safe")
    keys = ["payer", "measure", "measurement_year"]
    pairs = now.merge(
        before[privacy.has_safe_rate(before.numerator, before.denominator)], on=keys, suffixes=("", "_then")
    )
    forecasts = {
        (row.payer, row.measure): row.rate
        for row in (marts.rows("from marts.rate_forecasts") if marts.has("rate_forecasts") else [])
    }
    # A year that has closed since then would be set beside its own rate to date.
    for row in pairs[pairs.is_year_to_date].head(2 * most_rows()).itertuples():
        rates = text.percent(row.rate_then), text.percent(row.rate), text.points(row.rate - row.rate_then)
        outlook = text.percent(row.forecast_rate), text.percent(forecasts.get((row.payer, row.measure)))
        table.rows.append([row.payer, row.label, *rates, *outlook])
    reading = "A rate to date drifts through any year, so a move in the forecast says more. marts.rate_history has every published date."
    return Figure(f"Rates since {text.day(before.as_of_date.max())}" if len(before) else "", reading, table)

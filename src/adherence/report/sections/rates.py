"""Part D rates against the stars' cut points, their trend, and how groups differ."""

from typing import Any

import pandas as pd
from scipy.stats import binomtest

from adherence.report import privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import MOST_DRAWN, Card, Figure, Section, Table
from adherence.report.plot import BLUE, INK, Plot

MEASURES = ["diabetes", "ras_antagonists", "statins"]
DIMENSIONS = {"age_band": "Age", "sex": "Sex", "dual_status": "Dual status"}
MONTHS = 24
YEARS = 5


def section(marts: Marts) -> Section:
    result = Section("Rates and trend")
    if marts.has("part_d_rates"):
        years = marts.frame(
            f"""
            select measure, measurement_year as year, bool_or(is_year_to_date) as is_open,
                sum(numerator) as adherent, sum(denominator) as members
            from marts.part_d_rates
            where measurement_year > (select max(measurement_year) - {YEARS} from marts.part_d_rates)
            group by all order by measure, year
            """
        )
        year = int(years.year.max())
        is_shown = privacy.has_safe_rate(years.adherent, years.members)
        for measure in years.measure[~is_shown & (years.year == year) & (years.members > 0)]:
            result.notes.append(
                f"{text.words(measure)}: the {year} rate is withheld, as it would describe fewer than {privacy.FEWEST} people."
            )
        years = years[is_shown].assign(rate=lambda rows: rows.adherent / rows.members)
        result.cards = [_card(rows) for _, rows in years.groupby("measure") if rows.year.max() == year]
        result.figures = [_stars(marts, year), _years(years)]
        if marts.has("part_d_rates_by_group"):
            result.figures.append(_groups(marts, year))
    if marts.has("monthly_rates"):
        result.figures.insert(1, _months(marts))
    return result


def _card(years: pd.DataFrame) -> Card:
    *earlier, now = years.itertuples()
    lines = [f"of {text.count(now.members)} adherent", f"{now.year}{' to date' if now.is_open else ''}"]
    lines += [f"{text.percent(row.rate)} in {row.year}" for row in earlier[-1:]]
    return Card(text.words(now.measure), text.percent(now.rate), lines)


def _with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """The pooled categories of one measure, each with its rate."""
    rows = privacy.pooled(counts, "category", ["adherent", "rest"])
    rows["members"] = rows.adherent + rows.rest
    return rows.assign(rate=rows.adherent / rows.members)


def _stars(marts: Marts, year: int) -> Figure:
    figure = Figure(
        f"Part D rates against the next star, {year}",
        "Each payer's share of members with a PDC of 80% or more. The mark is the next MA-PD star. Stars are estimates.",
        Table(["Measure", "Payer", "Members", "Adherent", "Rate", "MA-PD stars", "Next star at", "PDP stars", "Next star at"]),
    )  # fmt: skip
    counts = marts.frame(
        "select measure, payer as category, numerator as adherent, denominator - numerator as rest "
        "from marts.part_d_rates where measurement_year = ? and denominator > 0 order by denominator desc, payer",
        year,
    )
    estimates = "from marts.star_estimates where measurement_year = ? and estimated_stars is not null"
    stars = {
        (row.measure, row.payer, row.plan_type): (row.estimated_stars, row.next_star_percent / 100)
        for row in (marts.rows(estimates, year) if marts.has("star_estimates") else [])
    }
    unrated = (float("nan"), float("nan"))
    for measure, found in counts.groupby("measure"):
        rows = _with_rates(found)
        for row in rows.itertuples():
            cells = _cells(row)
            for plan_type in ("MA-PD", "PDP"):
                star, cut = stars.get((measure, row.category, plan_type), unrated)
                cells += [text.count(star), text.percent(cut, 0)]
            figure.table.rows.append([text.words(measure), row.category, *cells])
        if len(rows := rows.head(MOST_DRAWN)):
            rated = pd.DataFrame([stars.get((measure, payer, "MA-PD"), unrated) for payer in rows.category])
            plot = Plot("Members adherent", x_unit="%", rows=rows.category.tolist())
            plot.bars(rows.rate)
            plot.line(rated[1], range(len(rows)), "", INK, linewidth=0, marker="|", markersize=11, mew=1.6)
            labels = [f", {star:.0f} of 5 stars" if star > 0 else "" for star in rated[0]]
            plot.values([text.percent(rate) + label for rate, label in zip(rows.rate, labels, strict=True)])
            figure.charts.append(plot.done(text.words(measure), xlim=(0, 1)))
    return figure


def _months(marts: Marts) -> Figure:
    months = marts.frame(
        f"""
        select * from marts.monthly_rates
        where month_start > (select max(month_start) - interval {MONTHS} month from marts.monthly_rates)
        order by list_contains(?, drug_class) desc, sum(denominator) over (partition by drug_class) desc, drug_class, month_start
        """,
        MEASURES,
    )
    months = months[privacy.has_safe_rate(months.numerator, months.denominator)]
    months = months[months.drug_class.isin(months.drug_class.unique()[: len(MEASURES)])]
    figure = Figure(
        "Month by month",
        "Members whose PDC in the month meets the threshold, with 95% intervals. The data's first months always run high.",
        Table(["Drug class", "Month", "Adherent", "95% interval"]),
    )
    has_breaks = False
    for name, rows in months.groupby("drug_class"):
        for row in rows.itertuples():
            interval = text.span(text.percent(row.rate_lower, 0), text.percent(row.rate_upper, 0))
            figure.table.rows.append(
                [text.words(name), f"{row.month_start:%Y-%m}", text.percent(row.rate, 0), interval]
            )
        if len(rows) > 1:
            rows = rows.set_index("month_start").asfreq("MS")
            has_breaks |= rows.rate.isna().any()
            plot = Plot("Month", "Members adherent", y_unit="%")
            plot.line(
                rows.index, rows.rate, "", BLUE, (rows.rate_lower, rows.rate_upper), marker="o", markersize=2
            )
            plot.date_axis()
            figure.charts.append(
                plot.done(text.words(name), ylim=(max(0, months.rate_lower.min() - 0.05), 1))
            )
    if has_breaks:
        figure.reading += " A break is a month withheld for small numbers."
    return figure


def _years(years: pd.DataFrame) -> Figure:
    figure = Figure(
        "Part D rates by year",
        "All payers together. A rate to date usually falls before the year ends, so it flatters beside a whole year's.",
        Table(["Measure", "Year", "Members", "Adherent", "Rate"]),
    )
    for measure, rows in years.groupby("measure"):
        names = [f"{row.year}{' to date' if row.is_open else ''}" for row in rows.itertuples()]
        for name, row in zip(names, rows.itertuples(), strict=True):
            figure.table.rows.append([text.words(measure), name, *_cells(row)])
        plot = Plot("Members adherent", x_unit="%", rows=names)
        plot.bars(rows.rate)
        plot.values([text.percent(rate) for rate in rows.rate])
        figure.charts.append(plot.done(text.words(measure), xlim=(0, 1)))
    return figure


def _cells(row: Any) -> list[str]:
    return [text.count(row.members), text.count(row.adherent), text.percent(row.rate)]


def _groups(marts: Marts, year: int) -> Figure:
    counts = marts.frame(
        "select measure, dimension, category, sum(numerator) as adherent, sum(denominator - numerator) as rest "
        "from marts.part_d_rates_by_group where measurement_year = ? and list_contains(?, dimension) group by all order by all",
        year,
        list(DIMENSIONS),
    )
    figure = Figure(
        f"Part D rates by group, {year}",
        "Each group's rate with its 95% interval. Where intervals overlap widely, the difference could be chance.",
        Table(["Measure", "Group", "Members, about", "Rate", "95% interval"]),
    )
    for measure, found in counts.groupby("measure"):
        parts = [_with_rates(found[found.dimension == name]).assign(by=by) for name, by in DIMENSIONS.items()]
        if not (parts := [part for part in parts if len(part) > 1]):
            continue
        rows = pd.concat(parts, ignore_index=True).assign(name=lambda rows: rows.by + ": " + rows.category)
        # Wilson's interval, as in the mart, which has none for pooled groups.
        rows[["lower", "upper"]] = [
            binomtest(int(row.adherent), int(row.members)).proportion_ci(method="wilson")
            for row in rows.itertuples()
        ]
        # Rounded, because a group may be nearly the same people as a payer, whose counts are exact.
        places = int(rows.members.min() >= 1000)
        rows = rows.round(dict.fromkeys(["rate", "lower", "upper"], places + 2))
        rates = [text.percent(rate, places) for rate in rows.rate]
        for row, rate in zip(rows.itertuples(), rates, strict=True):
            interval = text.span(text.percent(row.lower, places), text.percent(row.upper, places))
            figure.table.rows.append([text.words(measure), row.name, text.about(row.members), rate, interval])
        plot = Plot("Members adherent", x_unit="%", rows=rows.name.tolist())
        plot.ranges(rows.rate, rows.lower, rows.upper)
        plot.values(rates)
        figure.charts.append(plot.done(text.words(measure), xlim=(min(0.5, rows.lower.min()), 1)))
    return figure

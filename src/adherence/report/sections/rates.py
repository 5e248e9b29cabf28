"""Each payer's Star measures: where the year will end, how it compares with earlier ones, and how groups differ."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import pandas as pd

from adherence.report import payers, privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import MOST_DRAWN, MOST_PAYERS, Card, Figure, Section, Table, most_rows
from adherence.report.plot import BLUE, COLOURS, GREY, INK, RED, Plot

DIMENSIONS = {
    "age_band": "Age",
    "sex": "Sex",
    "dual_status": "Dual status",
    "low_income": "Low income",
    "disability": "Disability",
}
MONTHS = 24
# The payers that get charts of their own.
LEADING_PAYERS = 2
# A forecast of adherence leaves open how many have missed so far, while its interval spans this many members.
# That of another measure is its rate to date and a drift, and could give the count away.
OPEN_BY_MEMBERS = 4
TERMS = {
    "MA-PD": "MA-PD is a Medicare Advantage plan with drug coverage.",
    "PDP": "PDP is a stand-alone prescription drug plan.",
    "RAS": "RAS (renin-angiotensin system) antagonists are blood pressure drugs.",
}


@dataclass
class Standing:
    """A payer's row of the rates, with the rows of other marts that may be shown beside it."""

    now: Any
    forecast: Any
    stars: list[Any]
    year_ago: Any

    @property
    def rate(self) -> str:
        return text.rate(self.now.numerator, self.now.denominator)

    @property
    def change(self) -> float:
        return float(self.now.rate - self.year_ago.rate) if self.year_ago else float("nan")


def section(marts: Marts) -> Section:
    result = Section("Rates and trend")
    if payers.source(marts) and len(found := payers.rates(marts).query("is_star_measure")):
        now = payers.latest(found)
        result.notes = payers.why_hidden(now, payers.source(marts))
        whole = found[~found.is_year_to_date & ~found.fills_begin_late]
        standings = _standings(marts, now[now.is_named], whole)
        shown = [one for one in standings if one.now.denominator >= privacy.fewest()]
        listed = list(dict.fromkeys(one.now.payer for one in shown))
        starred = {one.now.payer for one in shown if one.stars}
        result.cards = [
            _card(one, shown)
            for one in shown
            if one.now.payer in listed[:MOST_PAYERS]
            and (one.now.payer in starred or one.now.measure in payers.ADHERENCE)
        ]
        result.key = _key(result.cards, len(listed))
        result.figures = [_stars(standings, payers.period(now))] if shown else []
        result.figures += [_year_so_far(marts, now[now.payer == payer]) for payer in listed[:LEADING_PAYERS]]
        result.figures.append(_whole_years(whole[whole.is_named]))
        result.figures += [_groups(marts, now[now.payer == payer]) for payer in listed[:LEADING_PAYERS]]
    if marts.has("monthly_rates"):
        result.figures.append(_months(marts))
    return result


def _standings(marts: Marts, now: pd.DataFrame, all_years: pd.DataFrame) -> list[Standing]:
    year = int(now.year.max()) if len(now) else 0

    def by_payer_and_measure(mart: str, condition: str) -> dict[tuple[str, str], list[Any]]:
        found: dict[tuple[str, str], list[Any]] = {}
        for row in marts.rows(f"from marts.{mart} where {condition} order by all") if marts.has(mart) else []:
            found.setdefault((row.payer, row.measure), []).append(row)
        return found

    forecasts = by_payer_and_measure("rate_forecasts", f"measurement_year = {year} and rate is not null")
    stars = by_payer_and_measure(
        "star_estimates", f"measurement_year = {year} and estimated_stars is not null"
    )
    same_day = by_payer_and_measure("rates_to_date", f"measurement_year = {year - 1} and is_as_of_day")
    whole = {(r.payer, r.measure): [r] for r in all_years[all_years.year == year - 1].itertuples()}
    standings = []
    for row in now.itertuples():
        key = (row.payer, row.measure)
        forecast = forecasts.get(key, [None])[0] if row.is_year_to_date else None
        if forecast and not row.is_safe:
            is_open = (forecast.rate_upper - forecast.rate_lower) * row.denominator >= OPEN_BY_MEMBERS
            is_open &= row.measure in payers.ADHERENCE
            forecast = forecast if is_open and privacy.rate_bounds(row.numerator, row.denominator) else None
        has_stars = forecast if row.is_year_to_date else row.is_safe
        year_ago = (same_day if row.is_year_to_date else whole).get(key, [None])[0]
        is_comparable = (
            year_ago and row.is_safe and privacy.has_safe_rate(year_ago.numerator, year_ago.denominator)
        )
        standings.append(
            Standing(
                row, forecast, stars.get(key, []) if has_stars else [], year_ago if is_comparable else None
            )
        )
    return standings


def _card(one: Standing, everyone: list[Standing]) -> Card:
    now, lines = one.now, []
    types = sorted(
        {star.plan_type for other in everyone if other.now.payer == now.payer for star in other.stars}
    )
    for star in one.stars:
        line = f"{f'{star.plan_type}: ' * (len(types) > 1)}{star.estimated_stars:.0f} of 5 stars."
        if pd.notna(star.members_to_next_star):
            members = f"{text.count(star.members_to_next_star)} {'more' if now.higher_is_better else 'fewer'}"
            line += f" Next star: {members} member{'s' * (star.members_to_next_star != 1)}."
        lines.append(line)
    of = f"{'for' if one.rate == text.WITHHELD else 'of'} {text.count(now.denominator)}"
    value: str
    if one.forecast:
        value, caption = text.percent(one.forecast.rate), f"forecast for {now.year:.0f}"
        lines.append(f"To date: {one.rate} {of} members.")
    else:
        value, caption = one.rate, f"{of} members, {now.year:.0f}{' to date' * now.is_year_to_date}"
        if now.is_year_to_date and now.is_safe:
            lines.append("No forecast. The year's final rate will differ.")
    if not now.is_safe:
        lines.append(f"The exact rate is withheld, as {privacy.few()} members meet it or miss it.")
    if one.year_ago:
        size = f"{abs(100 * one.change):.1f}"
        move = "Level with" if size == "0.0" else f"{'▲ Up' if one.change > 0 else '▼ Down'} {size} points on"
        lines.append(f"{move} {'the same day last year' if now.is_year_to_date else 'the year before'}.")
    caption += "; lower is better" * (not now.higher_is_better)
    rated = (
        f"rated as both {text.listed(types)}, as no single plan_type is given"
        if types[1:]
        else f"rated as {text.listed(types)}"
    )
    group = f"{now.payer}, {rated}" if types else now.payer
    return Card(now.label, value, lines, group=group, caption=caption)


def _key(cards: list[Card], payer_count: int) -> str:
    sentences = [
        meaning for term, meaning in TERMS.items() if any(term in card.title + card.group for card in cards)
    ]
    if any("stars" in line for card in cards for line in card.lines):
        sentences.append("Stars are our estimates, and only Medicare contracts have them.")
    if payer_count > MOST_PAYERS:
        sentences.append(f"The other {payer_count - MOST_PAYERS} payers are in the first table below.")
    return " ".join(sentences)


def _stars(standings: list[Standing], period: str) -> Figure:
    is_open = any(one.now.is_year_to_date for one in standings)
    table = Table(
        [
            *("Payer", "Measure", "Members", "Numerator", "Rate to date" if is_open else "Rate"),
            *(
                "Points on a year ago",
                "Forecast",
                "90% interval",
                "Rated as",
                "Stars",
                "Next star at",
                "Members needed",
            ),
        ]
    )
    for one in standings[: 10 * most_rows()]:
        now, forecast = one.now, one.forecast
        members = text.count(now.denominator) if now.denominator >= privacy.fewest() else text.about(1)
        cells = [now.payer, now.label, members, text.count(now.numerator) if now.is_safe else text.WITHHELD]
        cells += [one.rate, text.points(one.change)]
        if forecast:
            interval = text.span(text.percent(forecast.rate_lower), text.percent(forecast.rate_upper))
            cells += [text.percent(forecast.rate), interval]
        cells += [""] * (8 - len(cells))
        table.rows += [
            [
                *cells,
                star.plan_type,
                text.count(star.estimated_stars),
                text.percent(star.next_star_percent / 100, 0),
                text.count(star.members_to_next_star),
            ]
            for star in one.stars
        ] or [[*cells, "", "", "", ""]]

    drawn = [one for one in standings if (one.forecast if is_open else one.now.is_safe)]
    reading = "Each payer's year-end forecast, with its 90% interval." if is_open else "Each payer's rate."
    figure = Figure(f"Star measures by payer, {period}", reading if drawn else "Each payer's rate.", table)
    for measure in dict.fromkeys(one.now.measure for one in drawn):
        own = [one for one in drawn if one.now.measure == measure][:MOST_PAYERS]
        rows = [one.forecast or one.now for one in own]
        plot = Plot(
            "Year-end forecast" if is_open else "Rate", x_unit="%", rows=[one.now.payer for one in own]
        )
        rate, lower, upper = zip(*((row.rate, row.rate_lower, row.rate_upper) for row in rows), strict=True)
        plot.ranges(rate, lower, upper, width=3)
        for plan_type, colour in (("MA-PD", INK), ("PDP", RED)):
            cuts = [
                next((s.next_star_percent / 100 for s in one.stars if s.plan_type == plan_type), None)
                for one in own
            ]
            if pd.notna(cuts).any():
                plot.marks(cuts, f"Next {plan_type} star", colour)
        plot.values([text.percent(row.rate) for row in rows])
        figure.charts.append(plot.done(own[0].now.label))
    return figure


def _year_so_far(marts: Marts, now: pd.DataFrame) -> Figure:
    figure = Figure(
        f"The year so far: {now.payer.iloc[0]}",
        "The rate as it stood at each month end, this year and up to the same day of earlier years. A rate to date moves as the year goes on, so compare lines at the same date."
        + f" Dates with {privacy.few()} members on one side are only in marts.rates_to_date."
        * (not privacy.is_lifted()),
        Table(["Measure", "Through", "Rate to date"]),
    )
    if not (marts.has("rates_to_date") and now.is_year_to_date.any()):
        return figure
    year = int(now.year.max())
    found = marts.frame(
        f"""
        select *, make_date(2000, month(through_date), day(through_date)) as day from marts.rates_to_date
        where payer = ? and measurement_year between {year - 2} and {year}
        qualify through_date <= max(through_date) filter (is_as_of_day) over (partition by measurement_year)
        order by measurement_year desc, through_date
        """,
        now.payer.iloc[0],
    )
    found["rate"] = found.rate.where(privacy.has_safe_rate(found.numerator, found.denominator))
    for measure in now[now.is_safe].itertuples():
        plot = Plot("", "Rate to date", y_unit="%")
        for of_year, rows in found[found.measure == measure.measure].groupby("measurement_year", sort=False):
            # Whole percents, as the same members are counted from one month to the next.
            places = int(rows.denominator.min() >= 1000)
            figure.table.rows += [
                [measure.label, f"{row.through_date:%Y-%m-%d}", text.percent(row.rate, places)]
                for row in rows.dropna(subset="rate").itertuples()
            ]
            if rows.rate.count() > 2:
                colour = [BLUE, COLOURS[4], GREY][year - rows.measurement_year.iloc[0]]
                plot.line(rows.day, privacy.coarse(rows.rate, places + 2), f"{of_year}", colour, dot=8)
        plot.date_axis(has_years=False)
        figure.charts.append(plot.done(measure.label))
    return figure


def _whole_years(closed: pd.DataFrame) -> Figure:
    figure = Figure(
        "Whole years",
        "Each payer's final rates. A year that is still open is left out, as its rate to date can't be compared with them.",
        Table(["Payer", "Measure", "Year", "Members", "Numerator", "Rate"]),
    )
    for row in closed[closed.denominator >= privacy.fewest()].head(10 * most_rows()).itertuples():
        counts = text.count(row.denominator), text.count(row.numerator) if row.is_safe else text.WITHHELD
        figure.table.rows.append(
            [row.payer, row.label, f"{row.year}", *counts, text.rate(row.numerator, row.denominator)]
        )
    shown = closed[closed.is_safe]
    for label, rows in shown[shown.payer.isin(shown.payer.unique()[:3])].groupby("label", sort=False):
        plot = Plot("Rate", x_unit="%", rows=[f"{row.payer}, {row.year}" for row in rows.itertuples()])
        plot.bars(rows.rate)
        plot.values([text.percent(rate) for rate in rows.rate])
        figure.charts.append(plot.done(str(label), xlim=(0, 1)))
    return figure


def _groups(marts: Marts, now: pd.DataFrame) -> Figure:
    figure = Figure(
        f"Adherence by group, {payers.period(now)}: {now.payer.iloc[0]}",
        "Each group's rate with its 95% interval. Where intervals overlap widely, the difference could be chance.",
        Table(["Measure", "Group", text.rounded("Members"), "Rate", "95% interval"]),
    )
    if not marts.has(mart := f"{payers.source(marts)}_by_group"):
        return figure
    counts = marts.frame(
        f"select *, denominator - numerator as rest from marts.{mart} "
        "where measurement_year = ? and payer = ? and denominator > 0 order by category",
        int(now.year.max()),
        now.payer.iloc[0],
    )
    counts["name"] = counts.get("label", counts.category)
    for measure in now[now.measure.isin(payers.ADHERENCE)].itertuples():
        own = counts[counts.measure == measure.measure]
        parts = [
            privacy.pooled(own[own.dimension == name], "name", ["numerator", "rest"]).assign(by=by)
            for name, by in DIMENSIONS.items()
        ]
        if not (parts := [part for part in parts if len(part) > 1]):
            continue
        rows = pd.concat(parts, ignore_index=True)
        members = rows.numerator + rows.rest
        # Rounded, because two groups may be nearly the same people.
        places = int(members.min() >= 1000)
        rate, lower, upper = (privacy.coarse(share, places + 2) for share in _wilson(rows.numerator, members))
        names, rates = (
            (rows.by + ": " + rows["name"]).tolist(),
            [text.percent(share, places) for share in rate],
        )
        for name, size, shown, *ends in zip(names, members, rates, lower, upper, strict=True):
            interval = text.span(*(text.percent(end, places) for end in ends))
            figure.table.rows.append([measure.label, name, text.about(size), shown, interval])
        plot = Plot("Members adherent", x_unit="%", rows=names)
        plot.ranges(rate, lower, upper)
        plot.values(rates)
        figure.charts.append(plot.done(measure.label, xlim=(min(0.5, lower.min()), 1)))
    return figure


def _wilson(events: pd.Series, people: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    """A rate with Wilson's interval, as in the mart, which has none for pooled groups."""
    z = NormalDist().inv_cdf(0.975)
    centre, half = events + z**2 / 2, z * (events * (people - events) / people + z**2 / 4) ** 0.5
    return events / people, (centre - half) / (people + z**2), (centre + half) / (people + z**2)


def _months(marts: Marts) -> Figure:
    months = marts.frame(
        f"""
        select * from marts.monthly_rates
        where month_start > (select max(month_start) - interval {MONTHS} month from marts.monthly_rates)
        order by list_contains(?, drug_class) desc, sum(denominator) over (partition by drug_class) desc, drug_class, month_start
        """,
        payers.ADHERENCE,
    )
    is_safe = pd.Series(privacy.has_safe_rate(months.numerator, months.denominator), months.index)
    # Where most months are withheld, those that are left are the unusual ones.
    months = months[is_safe & (is_safe.groupby(months.drug_class).transform("mean") >= 2 / 3)]
    months = months[months.drug_class.isin(months.drug_class.unique()[: MOST_DRAWN // 2])]
    figure = Figure(
        "Month by month, all payers together",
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
        if len(rows) > 2:
            shares = privacy.coarse(
                rows.set_index("month_start").asfreq("MS")[["rate", "rate_lower", "rate_upper"]]
            )
            has_breaks |= shares.rate.isna().any()
            plot = Plot("Month", "Members adherent", y_unit="%")
            plot.line(shares.index, shares.rate, "", BLUE, (shares.rate_lower, shares.rate_upper), dot=8)
            plot.date_axis()
            figure.charts.append(
                plot.done(text.words(name), ylim=(max(0, months.rate_lower.min() - 0.05), 1))
            )
    if has_breaks:
        figure.reading += (
            f" A break is a month with {privacy.few()} members on one side, which marts.monthly_rates has."
        )
    return figure

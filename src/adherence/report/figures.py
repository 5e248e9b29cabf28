"""Kinds of figure that several sections draw."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from adherence.report import privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import MOST_DRAWN, MOST_ROWS, Chart, Figure, Table
from adherence.report.plot import BLUE, RED, Plot

TENTHS = 10


def tenth_sql(share: str) -> str:
    """SQL for the tenth, 0 to 9, in which a share falls. The last takes all from 90% up."""
    return f"least({TENTHS - 1}, floor({share} * {TENTHS} + 1e-9))::int"


def histogram(title: str, x: str, counts: pd.DataFrame, table: Table, threshold: float = 0) -> list[Chart]:
    """Shares by `tenth`, from counts of people `below` and `above` the threshold. Adds its rows to the table."""
    cells = counts.set_index("tenth")[["below", "above"]].reindex(range(TENTHS), fill_value=0)
    if not privacy.has_safe_rate(cells.above.sum(), cells.sum().sum()):
        return []
    plot, bars = Plot(x, "People in each 10 points", x_unit="%", y_unit="%"), []
    # No bar crosses the threshold: beside the rate, it would give away how many lie on each side.
    for side, low, high, colour in (
        ("below", 0, threshold, "#9cc3de"),
        ("above", min(threshold, 0.99), 1, BLUE),
    ):
        edges = (np.arange(TENTHS + 1) / TENTHS).clip(low, high)
        tenths = np.flatnonzero(np.diff(edges) > 1e-9)
        people = cells[side].to_numpy(float)[tenths]
        for group in privacy.pool(people, ordered=True):
            start, end = edges[tenths[group[0]]], edges[tenths[group[-1]] + 1]
            share = people[group].sum() / cells.sum().sum()
            band = (
                f"{start:.0%} or more" if (side, end) == ("above", 1) else f"{start:.0%} to under {end:.0%}"
            )
            table.rows.append([title, band, text.percent(share, 0)])
            bars.append((start, end - start, share / ((end - start) * TENTHS), colour))
    plot.columns(*zip(*bars, strict=True))
    if threshold:
        plot.rule(x=threshold, label=f"Threshold, {threshold:.0%}")
    return [plot.done(title, xlim=(0, 1))]


def types(centres: pd.DataFrame, measure: str, x: str) -> Figure:
    """Cluster centres, from cluster, label, size, people, percent_of_time and share."""
    clusters = centres.drop_duplicates("cluster")
    curves = centres.pivot(index="cluster", columns="percent_of_time", values="share").loc[clusters.cluster]
    times = [time for time in curves.columns if time in (5, 25, 50, 75, 100)]
    table = Table(["Type", "Share", *(f"{measure} at {time}% of the time" for time in times)])
    plot, shares = Plot(x, measure, x_unit="%", y_unit="%"), {}
    for group in privacy.pool(clusters.people):
        sizes, first = clusters["size"].to_numpy()[group], clusters.iloc[group[0]]
        name = f"{first.cluster}. {text.words(first.label)}" if len(group) == 1 else privacy.POOLED
        curve = curves.iloc[group].mul(sizes, axis=0).sum() / sizes.sum()
        plot.line(curve.index / 100, curve.round(2), name)
        shares[name] = round(sizes.sum() / clusters["size"].sum(), 2)
        table.rows.append([name, *(text.percent(share, 0) for share in [shares[name], *curve[times]])])
    reading = "Each line is the mean course of one type. One that starts high and falls calls for other help than one that is always low."
    figure = Figure("Types of adherence", reading, table)
    if shares:
        bars = Plot("Share of all", x_unit="%", rows=list(shares))
        bars.bars(list(shares.values()), colour=list(plot.legend.values()))
        bars.values([row[1] for row in table.rows])
        figure.charts = [
            plot.done("Mean course", xlim=(0, 1), ylim=(0, 1.03)),
            bars.done("How common each is"),
        ]
    return figure


def calibration(plot: Plot, bins: pd.DataFrame, label: str, table: Table) -> None:
    """Adds a curve from bins of people, predicted and observed, in order of risk."""
    people = bins.people.to_numpy(float)
    events = (people * bins.observed.to_numpy(float)).round()
    points = [
        (
            np.average(bins.predicted.iloc[group], weights=people[group]),
            events[group].sum() / people[group].sum(),
        )
        for group in privacy.pool(np.column_stack([events, people - events]), ordered=True)
    ]
    if points:
        predicted, observed = np.round(points, 2).T
        plot.line(predicted, observed, label, marker="o")
        table.rows += [["Calibration", label, text.percent(x, 0), text.percent(y, 0)] for x, y in points]


def unit_square(x: str, y: str) -> Plot:
    """Axes from 0 to 100%, with the diagonal."""
    plot = Plot(x, y, x_unit="%", y_unit="%")
    plot.guide([0, 1], [0, 1])
    return plot


def survival_points(marts: Marts, curve: str, *parameters: Any) -> pd.DataFrame:
    """A Kaplan-Meier curve read at round times, with no step of 1 to 10 events and no thin tail."""
    last = marts.first(
        f"select max(time) as time from ({curve}) where at_risk >= {privacy.FEWEST}", *parameters
    ).time
    if not last > 0:
        return pd.DataFrame()
    step = float(
        min(size for m in (1, 2, 5, 10) if (size := m * 10 ** np.floor(np.log10(last / 24))) >= last / 24)
    )
    found = marts.frame(
        f"""
        select greatest(1, ceil(time / {step} - 1e-9)) * {step} as until, sum(events) as events,
            arg_max_null(survival, time) as survival, arg_max_null(ci_lower, time) as lower,
            arg_max_null(ci_upper, time) as upper
        from ({curve}) group by all having until <= {last} order by until
        """,
        *parameters,
    ).rename(columns={"until": "time"})
    ends = found.iloc[[group[-1] for group in privacy.pool(found.events, ordered=True)]]
    start = pd.DataFrame({"time": [0.0], "survival": 1.0, "lower": 1.0, "upper": 1.0})
    points = pd.concat([start, ends[start.columns]]) if len(ends) else ends
    return points.round({"survival": 2, "lower": 2, "upper": 2})


def draw_survival(plot: Plot, points: pd.DataFrame, label: str, table: Table, has_band: bool = True) -> None:
    band = (points.lower, points.upper) if has_band else None
    plot.line(points.time, points.survival, label, band=band, marker="o", markersize=2.5)
    for row in points.itertuples():
        interval = text.span(text.percent(row.lower, 0), text.percent(row.upper, 0))
        table.rows.append([label, text.number(row.time), text.percent(row.survival, 0), interval])


def hazard_ratios(title: str, terms: pd.DataFrame, mart: str, large: Collection[str] = ()) -> Figure:
    """A forest plot from term, subjects_apart, std_error, p_value and hazard_ratio with its _lower and _upper.

    `large` has terms for levels that are known to be safe.
    """
    can_name = privacy.can_name_terms(terms.term, terms.std_error) | terms.term.isin(large)
    shown = terms[can_name & privacy.rests_on_enough(terms)].head(MOST_ROWS)
    table = Table(["Term", "Hazard ratio", "95% interval", "p"])
    for row in shown.itertuples():
        interval = text.span(text.number(row.hazard_ratio_lower), text.number(row.hazard_ratio_upper))
        table.rows.append([row.term, text.number(row.hazard_ratio), interval, text.p_value(row.p_value)])
    reading = "Above 1, one more unit of the term brings the event sooner. An interval that crosses 1 could be chance."
    figure = Figure(title, reading + left_out(len(shown) < len(terms), mart), table)
    drawn = shown[(shown.hazard_ratio_lower > 1e-6) & (shown.hazard_ratio_upper < 1e6)]
    if len(drawn):
        plot = Plot("Hazard ratio, with 95% interval", rows=drawn.term.tolist())
        plot.rule(x=1)
        plot.ranges(drawn.hazard_ratio, drawn.hazard_ratio_lower, drawn.hazard_ratio_upper)
        plot.values([text.number(ratio) for ratio in drawn.hazard_ratio])
        plot.log_axis()
        figure.charts = [plot.done()]
    return figure


def drivers(terms: pd.DataFrame, axis: str, table: Table, title: str = "") -> list[Chart]:
    """The largest standardised estimates, as bars and as rows of the table."""
    terms = terms.sort_values("term").sort_values(
        "standardized_estimate", key=abs, ascending=False, kind="stable"
    )
    for row in terms.head(4 * MOST_DRAWN).itertuples():
        table.rows.append([row.term, text.number(row.estimate), text.number(row.standardized_estimate)])
    if not len(terms := terms.head(MOST_DRAWN)):
        return []
    plot = Plot(axis, rows=terms.term.tolist())
    plot.bars(terms.standardized_estimate, colour=[BLUE if value > 0 else RED for value in terms.estimate])
    plot.values([text.number(value, 2) for value in terms.standardized_estimate])
    return [plot.done(title)]


def left_out(is_partial: bool, mart: str) -> str:
    return f" Terms that could describe a small group are only in marts.{mart}." if is_partial else ""


def characteristics(title: str, cells: pd.DataFrame) -> Figure:
    """A baseline table. Its column for everyone is dropped where there are groups, as it would give a small one away."""
    cells = cells[cells.kind != "skipped"]
    cells = (
        cells[cells.group_name.notna()]
        if cells.group_name.notna().any()
        else cells.assign(group_name="Everyone")
    )
    sizes = cells.groupby("group_name").n.max()
    groups = sizes[sizes >= privacy.FEWEST].nlargest(TENTHS).sort_index().index.tolist()
    table = Table(
        ["Characteristic", *(f"{text.words(g)}, {text.roughly(sizes[g], '≈')} people" for g in groups), "p"]
    )
    for name, found in cells[cells.group_name.isin(groups)].groupby("characteristic"):
        p = text.p_value(found.p_value.iloc[0])
        if found.kind.iloc[0] == "continuous":
            means = {
                row.group_name: text.Number(f"{text.number(row.mean)} ({text.number(row.sd, 2)})")
                for row in found[privacy.has_safe_mean(found)].itertuples()
            }
            table.rows += [
                [text.words(name), *(means.get(group, text.Number("withheld")) for group in groups), p]
            ] * bool(means)
            continue
        counts = (
            found.pivot_table("n_at_level", "level", "group_name", "sum").reindex(columns=groups).fillna(0)
        )
        counts = counts.set_axis([f"group {index}" for index in range(len(groups))], axis=1)
        levels = privacy.pooled(counts.reset_index(), "level", list(counts.columns))
        if len(levels) > 1:
            for level, *numbers in levels.head(TENTHS).itertuples(index=False):
                shares = [text.percent(share, 0) for share in pd.Series(numbers) / counts.sum().to_numpy()]
                table.rows.append([f"{text.words(name)}: {level}", *shares, p])
                p = text.Number("")
    reading = "Mean (standard deviation), or share of the group. A small p says that the groups differ by more than chance. Characteristics that split people too finely are left out."
    return Figure(title, reading, table)

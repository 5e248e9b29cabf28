"""A trace as a picture: a timeline of supply, a cap's openings with their curve, and markers with their fits."""

import warnings
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from io import BytesIO
from itertools import groupby
from typing import Any

import matplotlib
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from adherence.errors import InputError
from adherence.explain.layout import printable, proportion
from adherence.explain.trace import BUILD_THE_REST, Row, Trace, distinct

BLUE, RED, GREY = "#2166ac", "#b2182b", "#6b6b6b"
COLOURS = {
    "covered": BLUE,
    "gap": "#f4b860",
    "stop": RED,
    "supply": "#92c5de",
    "enrolled": "#c8c8c8",
    "stay": "#762a83",
    "not counted": "#e3d5ea",
}
STYLE: Any = {
    "text.parse_math": False,  # a $ in a name is text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}
MOST_LANES = 300
LANE_INCHES, PANEL_INCHES = 0.32, 2.8
DAY = timedelta(1)

Bar = tuple[date, date, str]  # first day, last day and a key of COLOURS
Lane = tuple[str, Callable[[Axes, int], None]]


def draw(trace: Trace, file_format: str) -> bytes:
    if trace.is_partial:
        raise InputError(f"This warehouse holds a selection without the days to draw. {BUILD_THE_REST}")
    lanes = _lanes(trace)
    if len(lanes) > MOST_LANES:
        raise InputError(f"The picture would have over {MOST_LANES} rows. Choose a --drug-class or a --year.")
    panels: list[tuple[float, Callable[[Axes], None]]] = []
    if lanes:
        panels.append((1.2 + LANE_INCHES * len(lanes), partial(_timeline, trace, lanes)))
    if trace.rows("mems_summary"):
        panels += [(PANEL_INCHES, partial(panel, trace)) for panel in (_openings, _cap_curve)]
    for kind in ("mixed", "joint"):
        for analysis in distinct(trace.rows(f"{kind}_residuals"), "analysis"):
            panels.append((PANEL_INCHES, partial(_marker, trace, kind, analysis)))
    if not panels:
        raise InputError("There is nothing to draw: no measured fills, monitoring period or fitted marker.")
    heights = [height for height, _ in panels]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # it quotes the data
        figure = Figure(figsize=(12, sum(heights) + 0.4), layout="constrained")
        figure.suptitle(printable(f"Person {trace.person_id}"), fontweight="bold")
        axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for own, (_, panel) in zip(axes, panels, strict=True):
            panel(own)
        picture = BytesIO()
        figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def _bars(axes: Axes, lane: int, bars: list[Bar], height: float = 0.46, edge: float = 0) -> None:
    axes.broken_barh(
        [(dates.date2num(first), (last - first).days + 1) for first, last, _ in bars],
        (lane - height / 2, height),
        facecolor=[COLOURS[kind] for *_, kind in bars],
        edgecolor="white",
        linewidth=edge,
    )


def _lanes(trace: Trace) -> list[Lane]:
    lanes: list[Lane] = []
    periods = trace.study_periods()
    for drug_class in sorted({*dict(periods), *distinct(trace.part_d_periods(), "measure")}):
        starts = [start for name, start in periods if name == drug_class]
        fills = [
            row for row in trace.rows("shifted_fills", drug_class=drug_class) if row["period_start"] in starts
        ]
        lanes.append((f"{drug_class.upper()}: study PDC", partial(_study_lane, trace, drug_class, starts)))
        if part_d := [row for row in trace.part_d_periods() if row["measure"] == drug_class]:
            lanes += [
                (
                    f"Part D, {payer}",
                    partial(_part_d_lane, trace, [row for row in part_d if row["payer"] == payer]),
                )
                for payer in distinct(part_d, "payer")
            ]
        for ingredient in distinct(fills, "ingredient"):
            own = [fill for fill in fills if fill["ingredient"] == ingredient]
            lanes.append((ingredient, partial(_fill_lane, trace, own)))
    if not lanes:
        return []
    context: list[Lane] = [
        (
            f"enrolled, {payer}",
            partial(_span_lane, trace.rows("enrollment_spans", payer=payer), "enrolled"),
        )
        for payer in distinct(trace.rows("enrollment_spans"), "payer")
    ]
    if stays := trace.rows("stay_spans"):
        context.append(("stays", partial(_span_lane, stays, "stay")))
    return context + lanes


def _span_lane(spans: list[Row], kind: str, axes: Axes, lane: int) -> None:
    _bars(axes, lane, [(span["start_date"], span["end_date"] or date(2199, 12, 31), kind) for span in spans])


def _label(axes: Axes, lane: int, first: date, text: str) -> None:
    axes.text(dates.date2num(first), lane - 0.25, f" {text}", va="bottom", size=7).set_in_layout(False)


def _counted(bars: list[Bar], stays: list[Row], enrolled: list[Row] | None = None) -> list[Bar]:
    """The bars, with the days that the measure skips set apart: those in `stays`, and those outside `enrolled`."""

    def is_within(spans: list[Row], day: date) -> bool:
        return any(span["start_date"] <= day <= (span["end_date"] or day) for span in spans)

    def is_counted(day: date) -> bool:
        return not is_within(stays, day) and (enrolled is None or is_within(enrolled, day))

    pieces = []
    for first, last, kind in bars:
        for counts, run in groupby((first + n * DAY for n in range((last - first).days + 1)), is_counted):
            days = list(run)
            pieces.append((days[0], days[-1], kind if counts else "not counted"))
    return pieces


def _study_lane(trace: Trace, drug_class: str, starts: list[date], axes: Axes, lane: int) -> None:
    for start in starts:
        spans = trace.rows("coverage_spans", drug_class=drug_class, period_start=start)
        bars = [
            (max(span["start_date"], start), span["end_date"], span["state"])
            for span in spans
            if span["end_date"] >= start
        ]
        stays = trace.rows("stay_spans") if trace.settings["adjust_for_stays"] else []
        _bars(axes, lane, _counted(bars, stays, trace.rows("enrollment_spans")))
        if row := trace.one("pdc", drug_class=drug_class, period_start=start):
            _label(axes, lane, max(spans[0]["start_date"], start), proportion(row["pdc"]))


def _part_d_lane(trace: Trace, periods: list[Row], axes: Axes, lane: int) -> None:
    for row in periods:
        bars = [(span["start_date"], span["end_date"], span["state"]) for span in trace.part_d_spans(row)]
        _bars(axes, lane, _counted(bars, trace.rows("stay_spans") if row["stay_days"] else []))
        reason = row["exclusion_reason"]
        _label(
            axes,
            lane,
            row["index_date"],
            f"excluded: {reason.replace('_', ' ')}" if reason else proportion(row["pdc"]),
        )


def _fill_lane(trace: Trace, fills: list[Row], axes: Axes, lane: int) -> None:
    """Each period's own shift, cut to that period. A line leads from a day's fills to where their supply starts."""
    bars: list[Bar] = []
    shifts: dict[date, int] = {}
    for fill in fills:
        filled, start, end = fill["fill_date"], fill["period_start"], trace.period_end(fill["period_start"])
        if fill["shift_days"] <= (end - filled).days and fill["supply_end"] >= start:
            bars.append((max(fill["supply_start"], start), min(fill["supply_end"], end), "supply"))
        if filled >= start:
            shifts.setdefault(filled, fill["shift_days"])
    _bars(axes, lane, bars, height=0.3, edge=0.6)
    days = dates.date2num(list(shifts))
    lines = [
        [(day, lane - 0.4), (day + shift, lane - 0.15)]
        for day, shift in zip(days, shifts.values(), strict=True)
    ]
    axes.add_collection(LineCollection(lines, color="black", linewidth=0.5))
    axes.plot(days, [lane - 0.4] * len(days), "kv", markersize=3)


def _timeline(trace: Trace, lanes: list[Lane], axes: Axes) -> None:
    for number, (_, lane) in enumerate(lanes):
        lane(axes, number)
    starts = sorted({start for _, start in trace.study_periods()})
    for start in starts:
        axes.axvline(dates.date2num(start), color=GREY, linewidth=0.5, linestyle=":")
    as_of = trace.one("data_range")["as_of_date"]
    part_d = [row[name] for row in trace.part_d_periods() for name in ("index_date", "measured_to")]
    edges = [*starts, *map(trace.period_end, starts), *part_d]
    first, last = min(edges), max(edges)
    if as_of < last:
        axes.axvline(dates.date2num(as_of + DAY), color="black", linewidth=0.8, linestyle="--")
    axes.set_xlim(*dates.date2num([first - 3 * DAY, last + DAY]))
    axes.set_ylim(len(lanes) - 0.4, -0.7)
    axes.set_yticks(range(len(lanes)), [printable(label)[:50] for label, _ in lanes])
    axes.tick_params(axis="y", length=0)
    axes.set_title(f"Supply as of {as_of}", pad=22)
    _date_axis(axes)
    handles = [Patch(color=colour, label=kind) for kind, colour in COLOURS.items()]
    fill = Line2D([], [], color="black", marker="v", markersize=3, linewidth=0.5, label="fill, and its shift")
    axes.legend(handles=[*handles, fill], ncols=8, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)


def _date_axis(axes: Axes) -> None:
    locator = dates.AutoDateLocator()
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(ncols=5, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def _cap_axis(trace: Trace, axes: Axes) -> None:
    summary = trace.one("mems_summary")
    axes.set_xlim(*dates.date2num([summary["start_date"], summary["end_date"] + DAY]))
    gaps = [(dates.date2num(day["dosing_date"]), 1) for day in trace.rows("mems_days", is_gap=True)]
    if gaps:
        transform = axes.get_xaxis_transform()
        axes.broken_barh(gaps, (0, 1), transform=transform, color="#e6e6e6", label="monitoring gap", zorder=0)
    _date_axis(axes)
    _legend(axes)


def _openings(trace: Trace, axes: Axes) -> None:
    for label, colour, is_counted in [("counted", BLUE, True), ("not counted", RED, False)]:
        times = [
            row["opened_at"]
            for row in trace.rows("mems_openings")
            if (row["status"] == "counted") == is_counted
        ]
        hours = [time.hour + time.minute / 60 for time in times]
        axes.plot(dates.date2num(times), hours, ".", markersize=3, color=colour, label=label)
    axes.set(title="Cap openings", ylabel="Hour of the day", ylim=(0, 24), yticks=range(0, 25, 6))
    _cap_axis(trace, axes)


def _cap_curve(trace: Trace, axes: Axes) -> None:
    intervals, start = trace.rows("mems_intervals"), dates.date2num(trace.one("mems_summary")["start_date"])
    days = [start + (row["start_day"] + row["end_day"]) / 2 for row in intervals]
    for column, style, colour, label in [
        ("rate", ".", GREY, "observed"),
        ("prescribed_rate", "--", "black", "prescribed"),
        ("fitted_rate", "-", BLUE, "fitted"),
    ]:
        axes.plot(days, [row[column] for row in intervals], style, color=colour, label=label)
    axes.axhline(0, color=GREY, linewidth=0.5)
    kind = trace.one("mems_clusters").get("label")
    axes.set(title="Fitted pattern" + (f": {kind}" if kind else ""), ylabel="Openings a day")
    _cap_axis(trace, axes)


def _marker(trace: Trace, kind: str, analysis: str, axes: Axes) -> None:
    visits = trace.rows(f"{kind}_residuals", analysis=analysis)
    across = "visit" if visits[0]["time"] is None else "time"
    for column, style, colour, label in [
        ("observed", "o", "black", "observed"),
        ("fitted", ".-", BLUE, "own fit"),
        ("population_fitted", ".--", GREY, "population fit"),
    ]:
        axes.plot(
            [row[across] for row in visits], [row[column] for row in visits], style, color=colour, label=label
        )
    axes.set(
        title=printable(f"{kind.capitalize()} model: {analysis}"), xlabel=across.capitalize(), ylabel="Marker"
    )
    if kind == "joint":
        ending = "event" if visits[0]["had_event"] else "last followed"
        axes.axvline(
            visits[0]["event_time"], color=RED if visits[0]["had_event"] else GREY, linewidth=1, label=ending
        )
        if forecasts := trace.rows("joint_forecasts", analysis=analysis):
            times = [row["time"] for row in forecasts]
            axes.plot(
                times, [row["predicted_marker"] for row in forecasts], ":", color=BLUE, label="forecast"
            )
            risk = axes.twinx()
            risk.plot(times, [row["risk"] for row in forecasts], color=RED)
            risk.set_ylim(0, 1)
            risk.set_ylabel("Risk of the event", color=RED)
    _legend(axes)

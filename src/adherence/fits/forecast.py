"""Each rate at the end of the open year, the chances behind it, and the same forecast tried on earlier years."""

from datetime import date
from statistics import NormalDist

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence.fits.results import Results, pack_one
from adherence.job import Job
from adherence.stats.forecast import trend
from adherence.stats.forecast.trend import RATE

MOST_TRAINING_YEARS = 3
Z_90 = NormalDist().inv_cdf(0.95)
STAR_CHANCES = ["chance_1_star", *(f"chance_{stars}_stars" for stars in range(2, 6))]
NOTES = {
    "member_model": "Each member's chance, learnt from the same day of earlier years.",
    "earlier_years": "The earlier years' final rate, moved by this year's lead over them on the same day.",
    "none": "No forecast: it takes a whole earlier year of claims with members in this measure.",
}
_ESTIMATES = ["rate", "std_error", "expected_denominator"]


def fit_forecasts(job: Job, *tables: DuckDBPyRelation) -> pa.Table:
    return pack_one(job, "forecast", forecast_all, job.settings.predict, *tables)


def forecast_all(
    uses_members: bool,
    rates_to_date: DuckDBPyRelation,
    years: DuckDBPyRelation,
    members: DuckDBPyRelation,
    cut_points: DuckDBPyRelation,
) -> Results:
    counts = _counts(rates_to_date, years)
    members = members.filter(str(uses_members))
    results = {"validation": _backtest(counts, members)}
    today = counts[counts["is_as_of_day"]]
    if today["is_open"].any():
        year = int(today["measurement_year"].max())
        rows = _read(members.filter("in_forecast"))
        rates, chances = _forecast(today, rows, year)
        results["rates"] = rates.join(
            _star_chances(rates, cut_points.filter(f"measurement_year = {year}").df())
        )
        chances = pd.concat([chances, _awaited(rows, year)])
        results["members"] = chances.reindex(
            columns=["person_id", *RATE, "chance_adherent", "chance_in_measure"]
        )
    # The order in which rows are summed moves the last few digits.
    return {
        kind: table.round(dict.fromkeys(table.select_dtypes(float), 6)) for kind, table in results.items()
    }


def _counts(rates_to_date: DuckDBPyRelation, years: DuckDBPyRelation) -> pd.DataFrame:
    """The rates to date of whole years and the open one, each beside the counts on which its year ended."""
    usable = years.project("payer, calendar_year as measurement_year, is_open")
    rows = rates_to_date.join(usable, "payer, measurement_year").project(
        """
        * exclude (rate), rate as rate_to_date,
        arg_max(denominator, through_date) over (partition by payer, measure, measurement_year) as final_denominator,
        arg_max(numerator, through_date) over (partition by payer, measure, measurement_year) as final_numerator
        """
    )
    return rows.order("payer, measure, through_date").df()


def _read(members: DuckDBPyRelation) -> pd.DataFrame:
    """The same rows in the same order, whatever order they are stored in."""
    rows = members.project(
        "* replace (ends_in_measure::double as ends_in_measure, ends_adherent::double as ends_adherent)"
    )
    return (
        rows.order("payer, measure, measurement_year, draw, person_id")
        .to_arrow_table()
        .to_pandas(date_as_object=False)
    )


def _before(rows: pd.DataFrame, year: int) -> pd.DataFrame:
    return rows[rows["measurement_year"].between(year - MOST_TRAINING_YEARS, year - 1)]


def _forecast(counts: pd.DataFrame, rows: pd.DataFrame, year: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One year's rates and members, from the counts and the members on one day of that year and of earlier ones."""
    now = counts[counts["measurement_year"] == year]
    day = now["through_date"].iloc[0].date()
    estimates = trend.forecast(_before(counts, year), now, (date(year, 12, 31) - day).days / 365)
    estimates["method"] = "earlier_years"

    earlier, started = _before(rows, year), rows[(rows["measurement_year"] == year) & (rows["fills"] > 0)]
    chances = started[:0]
    if len(earlier) and len(started):
        from adherence.stats.forecast import members

        if members.can_learn_from(earlier):
            found = members.forecast(earlier, started)
            estimates = found.rates.assign(method="member_model").combine_first(estimates)
            chances = started.join(found.chances)

    rates = now.join(estimates, on=RATE).astype(dict.fromkeys(_ESTIMATES, float))
    rates["method"] = rates["method"].fillna("none")
    return rates.assign(
        as_of_date=rates["through_date"],
        note=rates["method"].map(NOTES),
        rate_lower=(rates["rate"] - Z_90 * rates["std_error"]).clip(0, 1),
        rate_upper=(rates["rate"] + Z_90 * rates["std_error"]).clip(0, 1),
    ), chances


def _awaited(rows: pd.DataFrame, year: int) -> pd.DataFrame:
    """The chances of last year's users who have yet to fill."""
    unfilled = rows[rows["fills"] == 0]
    entrants, awaited = _before(unfilled, year), unfilled[unfilled["measurement_year"] == year]
    if awaited.empty or entrants.empty:
        return awaited[:0]
    from adherence.stats.forecast.members import awaited_chances

    return awaited.assign(chance_adherent=awaited_chances(entrants, awaited))


def _backtest(counts: pd.DataFrame, members: DuckDBPyRelation) -> pd.DataFrame:
    """The forecast as it would have been made at each month end of each whole year that has one before it."""
    closed = counts[counts["is_month_end"] & ~counts["is_open"]]
    years = sorted(closed["measurement_year"].unique())[1:]
    tried = []
    for month in range(1, 12) if years else ():
        rows = _read(members.filter(f"in_backtest and month(through_date) = {month}"))
        for year in years:
            rates, chances = _forecast(closed[closed["through_date"].dt.month == month], rows, int(year))
            tried.append(rates.join(_discrimination(chances), on=RATE))
    if not tried:
        return pd.DataFrame()
    found = pd.concat(tried).query("method != 'none'")
    return found.assign(
        forecast_rate=found["rate"],
        forecast_lower=found["rate_lower"],
        forecast_upper=found["rate_upper"],
        final_rate=found["final_numerator"] / found["final_denominator"],
    )


def _discrimination(chances: pd.DataFrame) -> pd.DataFrame:
    """The area under the ROC curve of the members' chances, and of their PDC to date, by Mann and Whitney's ranks."""
    used = [*RATE, "ends_adherent", "chance_adherent", "days_missed", "days_in_period"]
    ended = chances.reindex(columns=used)[chances["ends_in_measure"] == 1]
    ended["pdc_to_date"] = -ended["days_missed"] / ended["days_in_period"].clip(lower=1)
    by_rate = ended.groupby(RATE)
    rate, sizes, outcomes = by_rate.ngroup().to_numpy(), by_rate.size(), ended["ends_adherent"].to_numpy()
    adherent = np.bincount(rate, outcomes)
    pairs = adherent * (sizes.to_numpy() - adherent)
    areas = {}
    for name, score in {"auc": "chance_adherent", "pdc_to_date_auc": "pdc_to_date"}.items():
        ranks = np.bincount(rate, np.nan_to_num(by_rate[score].rank().to_numpy() * outcomes))
        areas[name] = (ranks - adherent * (adherent + 1) / 2) / np.where(pairs > 0, pairs, np.nan)
    return pd.DataFrame(areas, sizes.index)


def _star_chances(rates: pd.DataFrame, cut_points: pd.DataFrame) -> pd.DataFrame:
    """The chance of each star under a normal error. A payer that may be of either type is taken as MA-PD."""
    cuts = dict(list(cut_points.sort_values(["plan_type", "stars"]).groupby(RATE)))
    chances = {}
    for place, rate in rates[rates["expected_denominator"].round() > 30].iterrows():
        if (own := cuts.get((rate["payer"], rate["measure"]))) is not None:
            own = own[own["plan_type"] == own["plan_type"].iloc[0]]
            below = (own["boundary_in_200ths"] / 200).map(
                NormalDist(rate["rate"], max(rate["std_error"], 1e-9)).cdf
            )
            at_least = np.where(own["higher_is_better"], 1 - below, below)
            chances[place] = [own["plan_type"].iloc[0], *-np.diff([1, *at_least, 0])]
    return pd.DataFrame.from_dict(chances, orient="index", columns=["plan_type", *STAR_CHANCES])

"""What grows over a plan's years, at a usual size and at ten times it, on the same members' claims.

Both sizes go through the command. The larger also goes through plain dbt and Python, and has a typical query
put to it. Plain `dbt run` leaves out the tests and the report. There is no peer, so each is timed once unless
`--runs` says otherwise.
"""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.builds import ADHERENCE, adherence_run, building, dbt_parse, dbt_run, demo, write_settings
from benchmarks.harness import ARGUMENTS, longer, options, process, python, race, report, scaled, scratch

MEMBERS = 10_000
CLAIMS = ["pharmacy_claim", "medical_claim", "eligibility", "drug_map"]
RESENT_DAYS = 2
WEEKLY = "exposure:weekly"
FROM_PYTHON = """
import sys, adherence
folder, out, query, *selectors = sys.argv[1:]
print(adherence.run(folder, select=selectors, out=out).sql(query))
"""


@dataclass(frozen=True)
class Case:
    folder: Path
    published: Path | None = None


@dataclass(frozen=True)
class Corner:
    unit: str
    sizes: tuple[int, int]
    write: Callable[[int], Case]
    selectors: list[str]
    query: str


@cache
def members() -> Path:
    return demo(scaled(MEMBERS, 500))


def read(name: str) -> pd.DataFrame:
    [path] = members().glob(f"{name}.*")
    return pd.read_csv(path, dtype=str) if path.suffix == ".csv" else pd.read_parquet(path)


def claims(settings: Mapping[str, object], without: str = "") -> Path:
    folder = scratch()
    for path in members().iterdir():
        if path.stem in CLAIMS and path.stem != without:
            shutil.copy(path, folder)
    write_settings(folder, settings)
    return folder


def daily_files(count: int) -> Case:
    """After a file of history, each file repeats the days before it, and restates some claims of earlier weeks."""
    folder, fills, rng = (
        claims({}, without="pharmacy_claim"),
        read("pharmacy_claim"),
        np.random.default_rng(1),
    )
    fills = fills.assign(claim_status="paid", sent=pd.to_datetime(fills["dispensing_date"]))
    restated = fills.drop_duplicates("claim_id", keep=False).sample(frac=0.05, random_state=rng)
    delay = pd.to_timedelta(rng.integers(RESENT_DAYS + 1, 90, len(restated)), unit="D")
    restated = restated.assign(claim_status="replacement", days_supply="28", sent=restated["sent"] + delay)
    rows = pd.concat([fills, restated]).sort_values("sent", kind="stable").set_index("sent")
    days = pd.date_range(end=fills["sent"].max(), periods=count)
    (folder / "pharmacy_claim").mkdir()
    for day in days:
        first = None if day == days[0] else day - pd.Timedelta(days=RESENT_DAYS)
        rows[first:day].to_csv(folder / f"pharmacy_claim/claims_{day:%Y-%m-%d}.csv", index=False)
    return Case(folder)


def payers(count: int) -> Case:
    """A few payers have most of the members, and many have a handful."""
    folder, spans = claims({}, without="eligibility"), read("eligibility")
    person, people = pd.factorize(spans["person_id"])
    payer = (count * (person / len(people)) ** 2).astype(int)
    spans.assign(payer=[f"H{number:04}" for number in payer]).to_csv(folder / "eligibility.csv", index=False)
    return Case(folder)


@cache
def first_week() -> Case:
    folder, out = claims({"holdout_share": 0.1}), scratch()
    adherence_run(folder, WEEKLY, out=out)()
    return Case(folder, out / "warehouse.duckdb")


def weeks_of_history(count: int) -> Case:
    """One week's rates and list are planted in each earlier week, with calls to a twentieth of each list."""
    folder = Path(shutil.copytree(first_week().folder, scratch(), dirs_exist_ok=True))
    published = Path(shutil.copy(first_week().published, scratch()))
    with duckdb.connect(published) as connection:
        connection.execute(
            f"""
            create temporary table weeks as select 7 * range::int as days_ago from range(1, {count});
            insert into marts.rate_history
                select rates.* replace (as_of_date - days_ago as as_of_date)
                from marts.rate_history as rates, weeks
                where measurement_year <= year(as_of_date - days_ago);
            insert into marts.outreach_history
                select lists.* replace (
                    as_of_date - days_ago as as_of_date, year(lists.as_of_date - days_ago) as measurement_year,
                    supply_ends_on - days_ago as supply_ends_on, last_fill_date - days_ago as last_fill_date
                )
                from marts.outreach_history as lists, weeks
                where hash(person_id, days_ago) % 10 > 0
                order by days_ago desc;
            copy (
                select distinct person_id, as_of_date as contacted_on, 'pharmacist_call' as program
                from marts.outreach_history
                where not is_holdout and hash(person_id, as_of_date) % 20 = 0
            ) to '{folder}/interventions.csv';
            """
        )
    return Case(folder, published)


def cohorts(count: int) -> Case:
    classes = ["statins", "diabetes"]
    defined = {
        f"cohort_{number}": {
            "index": {"first_fill": classes[number % 2], "from": "2024-07-01", "to": "2025-12-31"},
            "washout_days": 60 + 5 * number,
            "followup_days": 365 - 5 * number,
            "exclude": {"value_set": "hospice"},
            "covariates": {"other_class": {"drug": classes[1 - number % 2], "from_day": -90 - number}},
            "outcome": {"drug": "antiplatelets"},
        }
        for number in range(count)
    }
    return Case(claims({"cohorts": defined}))


CORNERS = {
    "files": Corner(
        "daily files",
        (100, 1000),
        daily_files,
        ["final_fills", "input_summary", "part_d_rates"],
        "select date_trunc('month', fill_date) as month, count(*) from final_fills group by all order by all",
    ),
    "payers": Corner(
        "payers",
        (50, 500),
        payers,
        [],
        "from measure_rates join rate_forecasts using (payer, measure, measurement_year) order by all",
    ),
    "history": Corner(
        "weeks of history",
        (15, 156),
        weeks_of_history,
        [WEEKLY],
        "select as_of_date, measure, status, count(*) from outreach_history group by all order by all",
    ),
    "cohorts": Corner(
        "cohorts",
        (2, 20),
        cohorts,
        ["cohort_members", "cohort_pdc", "cohort_attrition"],
        "select cohort, count(*), avg(pdc) from cohort_members group by all order by all",
    ),
}


def measure(corner: Corner) -> None:
    usual, large = map(corner.write, corner.sizes)
    out, python_out = scratch(), scratch()
    at_usual_size = adherence_run(usual.folder, *corner.selectors, published=usual.published)
    from_python = python(FROM_PYTHON, large.folder, python_out, corner.query, *corner.selectors)
    small, command, through_dbt, through_python, query = race(
        at_usual_size,
        adherence_run(large.folder, *corner.selectors, out=out, published=large.published),
        dbt_run(large.folder, *corner.selectors, published=large.published),
        building(from_python, python_out, large.published),
        process(ADHERENCE, "sql", corner.query, "--out", out, "--format", "csv"),
        warm_up=[at_usual_size, dbt_parse()],
    )
    fewer, more = (f"{size:,} {corner.unit}" for size in corner.sizes)
    print()
    report(f"{fewer}, the command", small)
    longer(f"{more}, the command", command, fewer, small)
    longer(f"{more}, plain dbt", through_dbt, "the command", command)
    longer(f"{more}, Python", through_python, "the command", command)
    report(f"{more}, a query with {len(query.result.splitlines()) - 1:,} rows", query)


if __name__ == "__main__":
    ARGUMENTS.add_argument("--corners", nargs="+", choices=CORNERS, default=list(CORNERS))
    ARGUMENTS.set_defaults(runs=1, nodes=5)
    for name in options().corners:
        measure(CORNERS[name])

"""A build that has lost much of the published past is refused. The warehouses here hold only what the check reads."""

import json
import shutil
from datetime import date, timedelta

import duckdb
import pytest

from adherence.errors import InputError
from adherence.output import Output
from adherence.refresh.handover import Handover
from adherence.refresh.shrinkage import refuse_shrinkage
from tests.support import ROOT, Warehouse, adherence, build, refusal, write_inputs

MARTS = ["data_range", "final_fills", "monthly_volume"]
READ_OFF = "where the normal volume of pharmacy_claim ends"
FILLS = [
    {"person_id": f"P{day % 30}", "dispensing_date": date(2025, 1, 1) + timedelta(day)}
    | {"days_supply": 30, "drug_name": "atorvastatin"}
    for day in range(300)
]


def fill(connection, kept="true", as_of=None, source=READ_OFF, members=100, is_demo=False, prefix=""):
    """Ten fills a day through 2025, less those not `kept`."""
    connection.execute(
        f"""
        create schema marts; create schema intermediate;
        create temp table sent as from (
            select '{prefix}' || range % 100 as person_id, date '2025-01-01' + (range // 10)::int as fill_date, range as number
            from range(3650)
        ) where {kept};
        create table marts.data_range as
            select min(fill_date) as data_start, coalesce(try_cast('{as_of}' as date), max(fill_date)) as as_of_date, '{source}' as as_of_source
            from sent;
        create table marts.final_fills as select sent.* from sent, marts.data_range where fill_date <= as_of_date;
        create table marts.monthly_volume as
            select distinct 'eligibility' as input, date_trunc('month', fill_date)::date as month_start, {members} as claim_rows
            from marts.final_fills;
        create table intermediate.int_claim_days as
            select 'pharmacy_claim' as input, (fill_date - date '1970-01-01')::int as claim_day, count(*) as claim_rows from sent group by all;
        create table marts.build_info as select '{json.dumps(MARTS)}' as objects, '[]' as input_files, {is_demo} as is_demo
        """
    )


def check(tmp_path, was_demo=False, **changes):
    with duckdb.connect(tmp_path / "old.duckdb") as published:
        fill(published, is_demo=was_demo)
    with duckdb.connect() as working:
        fill(working, **changes)
        refuse_shrinkage(working, tmp_path / "old.duckdb", MARTS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kept": "number < 2190"}, "move back from 2025-12-31 to 2025-08-07"),
        (
            {"kept": "number < 2190", "as_of": "2025-12-31", "source": "set by as_of_date"},
            "5 of 12 closed months",
        ),
        ({"kept": "number % 100 < 60"}, "12 of 12 closed months"),
        ({"kept": "number % 100 < 60", "was_demo": True}, "12 of 12 closed months"),
        ({"kept": "month(fill_date) != 5"}, "2025-05 has 310 in the published warehouse, and 0"),
        ({"members": 85}, "enrolled members"),
    ],
)
def test_losses_are_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        check(tmp_path, **changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"kept": "number % 20 != 0"},
        {"kept": "fill_date >= '2025-03-20'"},
        {"kept": "fill_date <= '2025-06-15'", "as_of": "2025-06-15", "source": "set by as_of_date"},
        {"as_of": "2025-12-20"},
        {"kept": "number % 100 < 20", "prefix": "own", "was_demo": True},
    ],
    ids=[
        "a few reversals",
        "rolling window",
        "earlier on purpose",
        "same days seen to lag",
        "own data after the demo",
    ],
)
def test_ordinary_changes_pass(tmp_path, changes):
    check(tmp_path, **changes)


def test_a_cut_export_is_published_only_when_accepted(tmp_path):
    run = ["run", tmp_path / "in", "--out", tmp_path / "out"]
    write_inputs(tmp_path / "in", {"predict": False}, pharmacy_claim=FILLS)
    assert adherence(*run, "--select", *MARTS).returncode == 0
    write_inputs(tmp_path / "in", pharmacy_claim=FILLS[:180])
    warehouse = Warehouse(tmp_path / "out")
    assert "--accept-changes" in refusal(adherence(*run))
    assert warehouse.value("select count(*) from marts.final_fills") == 300
    assert adherence(*run, "--accept-changes").returncode == 0
    assert warehouse.value("select count(*) from marts.final_fills") == 180


def hand_over(built, out, last_day):
    """Lay out a build's models as `adherence spark` does, without the fills after that day."""
    marts = out / "spark" / "marts"
    shutil.rmtree(marts, ignore_errors=True)
    listed = (ROOT / "macros" / "run" / "spark.sql").read_text().partition("set also")[2].partition("%}")[0]
    with duckdb.connect(built / ".work" / "working.duckdb", read_only=True) as connection:
        state = json.loads(connection.sql("from build.state").fetchall()[0][0])
        stored = connection.sql("select table_schema, table_name, table_type from information_schema.tables")
        for schema, name, kind in stored.fetchall():
            if name in state["built"] and (
                f"'{name}'" in listed or (schema, kind) == ("marts", "BASE TABLE")
            ):
                (marts / name).mkdir(parents=True)
                cut = f"where fill_date <= '{last_day}'" if name == "final_fills" else ""
                connection.execute(f"copy (from {schema}.{name} {cut}) to '{marts / name / 'part.parquet'}'")
    Handover(last_day, state["settings"], ["pharmacy_claim"], [], False).write(Output(out))


def test_fit_publishes_a_cut_export_from_spark_only_when_accepted(tmp_path):
    folder, out = write_inputs(tmp_path / "in", {"predict": False}, pharmacy_claim=FILLS), tmp_path / "out"
    build(folder, tmp_path / "built")
    hand_over(tmp_path / "built", out, "2025-12-31")
    done = adherence("fit", folder, "--out", out)
    assert done.returncode == 0, done.stdout + done.stderr
    published = (out / "warehouse.duckdb").read_bytes()

    hand_over(tmp_path / "built", out, "2025-06-30")
    assert "2025-07 has 31 in the published warehouse, and 0" in refusal(
        adherence("fit", folder, "--out", out)
    )
    assert (out / "warehouse.duckdb").read_bytes() == published
    # A build on DuckDB is compared with it too.
    with duckdb.connect() as working, pytest.raises(InputError, match="move back from 2025-10-"):
        fill(working, kept="number < 1000")
        refuse_shrinkage(working, out / "warehouse.duckdb", MARTS)
    assert adherence("fit", folder, "--out", out, "--accept-changes").returncode == 0
    assert (out / "warehouse.duckdb").read_bytes() != published

"""Statin adherence for 1M members from raw Parquet files, against Tuva's denominator and numerator models.

Set TUVA_PROJECT to a checkout of Tuva 0.18. Its side is a Python process that loads the same files into DuckDB,
drops the reversed claims, and runs the two models as they are. It pays nothing for dbt, so the target is for our time
without dbt's start, against that of the two models alone.
"""

import os
from pathlib import Path

import duckdb

from benchmarks.builds import adherence_run
from benchmarks.harness import Run, Side, faster, python, race, scaled, scratch
from benchmarks.tuva import create_model

WARM_UP = 1000
# It prints the seconds of the two models alone.
PEER = """
import sys, tempfile, time, duckdb
with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/tuva.duckdb") as connection:
    connection.execute(sys.argv[1])
    start = time.perf_counter()
    connection.execute(sys.argv[2])
    print(time.perf_counter() - start)
"""


def write_statin_claims(members: int, suffix: str = "parquet") -> Path:
    """A year of 30- and 90-day fills, early and late, with switches, stops, reversals and late enrollment."""
    folder = scratch()
    with duckdb.connect() as connection:
        connection.execute(
            f"""
            create macro chance(key, salt) as hash(hash(key) // 7 + salt) % 10000 / 10000;
            create table members as
                select
                    range as member, 'M' || lpad(range::varchar, 9, '0') as person_id,
                    if(chance(range, 1) < 0.52, 30, 90) as supply, (chance(range, 2) ^ 3 * 250)::int as first_day,
                    1 + chance(range, 3) ^ 3 * 0.6 as pace, if(chance(range, 4) < 0.1, 3, 14) as most_fills
                from range({members});
            create table fills as
                select
                    person_id, 'C' || (member * 16 + turn) as claim_id, supply as days_supply,
                    date '2025-01-01' + (first_day + turn * supply * pace + if(turn = 0, 0, chance(claim_id, 5) * 12 - 7))::int
                        as dispensing_date,
                    '0000000' || ((member + (turn > 4 and chance(member, 6) < 0.08)::int) % 4 + 10)
                        || (10 + hash(claim_id) % 5) as ndc_code
                from members, range(14) as turns(turn)
                where turn < most_fills and dispensing_date <= '2025-12-31';
            copy (
                from fills
                union all select * replace (-days_supply as days_supply) from fills where chance(claim_id, 7) < 0.01
                order by dispensing_date
            ) to '{folder}/pharmacy_claim.{suffix}';
            copy (
                select
                    person_id, date '2025-01-01' + if(chance(member, 8) < 0.1, first_day, 0) as enrollment_start_date,
                    date '2025-12-31' as enrollment_end_date, date '1935-01-01' + (member % 9000)::int as birth_date,
                    if(chance(member, 9) < 0.02, date '2025-11-01', null) as death_date, 'medicare' as payer
                from members
            ) to '{folder}/eligibility.{suffix}';
            copy (
                select distinct ndc_code, ['atorvastatin', 'rosuvastatin', 'simvastatin', 'pravastatin'][ndc_code[9]::int + 1]
                    as ingredient
                from fills
            ) to '{folder}/drug_map.csv';
            """
        )
    return folder


def tuva(folder: Path) -> Side | None:
    if not (project := os.environ.get("TUVA_PROJECT")):
        return None
    loading = f"""
        create table stg_pharmacy_claim as
            from '{folder}/pharmacy_claim.parquet'
            anti join (from '{folder}/pharmacy_claim.parquet' where days_supply < 0) using (claim_id);
        create table stg_core__patient as select person_id, birth_date, death_date from '{folder}/eligibility.parquet';
        create table value_sets as select ndc_code as code, 'ndc' as code_system, 'pqa statin medications' as concept_name
            from read_csv('{folder}/drug_map.csv', all_varchar = true);
        create table int_adh_statins__performance_period as select
            'ADH-Statins' as measure_id, 'Statins' as measure_name, '2025' as measure_version,
            date '2025-01-01' as performance_period_begin, date '2025-12-31' as performance_period_end;
    """
    models = [create_model(Path(project), f"int_adh_statins_{part}") for part in ("denominator", "numerator")]
    return python(PEER, loading, "\n;\n".join(models))


def sides(members: int) -> list[Side | None]:
    folder = write_statin_claims(members)
    return [adherence_run(folder, "part_d_adherence"), tuva(folder)]


def main() -> None:
    members = scaled(1_000_000, WARM_UP)
    ours, theirs = race(*sides(members), warm_up=sides(WARM_UP))
    faster(f"Part D from raw Parquet, {members:,} members", ours, "Tuva", theirs)
    models = theirs and Run(float(theirs.result.split()[-1]))
    faster("The same, without dbt's start", Run(ours.dbt_seconds), "Tuva's two models", models, 2)


if __name__ == "__main__":
    main()

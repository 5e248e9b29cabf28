"""10M fills from CSV under a 4 GB limit, against DuckDB's own `create table as from 'file.csv'`."""

from pathlib import Path

import duckdb

from benchmarks.builds import dbt_run, without_start
from benchmarks.harness import call, longer, race, scaled, scratch

STAGES = {"typed and checked": "rejection_reasons", "on to final fills": "input_summary"}


def write_fills(fills: int, dates: str) -> Path:
    """The columns of a usual extract, with a reversal and an unusable row in every few hundred."""
    folder = scratch()
    (folder / "settings.yml").write_text("memory_limit: 4GB")
    path = folder / "pharmacy_claim.csv"
    duckdb.execute(
        f"""
        copy (
            select
                'C' || (range - (range % 200 = 1)::int) as claim_id, hash(claim_id) as draw,
                1 as claim_line_number, 'M' || lpad((draw % {max(fills // 10, 1)})::varchar, 9, '0') as person_id,
                strftime(date '2024-01-01' + (draw // 977 % 730)::int, '{dates}') as dispensing_date,
                lpad((draw // 31 % 3000 * 7919)::varchar, 11, '0') as ndc_code,
                ['ATORVASTATIN 20 MG TAB', 'LISINOPRIL 10 MG TAB', 'METFORMIN HCL 500 MG TAB'][ndc_code::int % 3 + 1] as drug_name,
                if(range % 200 = 1, -1, 1) * if(range % 500 = 7, 0, if(draw % 3 = 0, 90, 30)) as days_supply,
                days_supply * 1.0 as quantity,
                1000000000 + draw % 20000 as prescribing_provider_npi, 1100000000 + draw % 3000 as dispensing_provider_npi,
                draw // 7 % 20000 / 100 as paid_amount, draw // 11 % 30 as copayment_amount
            from range({fills})
        ) to '{folder}/all.parquet';
        copy (select * exclude (draw) from '{folder}/all.parquet') to '{path}'
        """
    )
    (folder / "all.parquet").unlink()
    return path


def measure(fills: int, style: str, dates: str) -> None:
    path, database = write_fills(fills, dates), scratch() / "plain.duckdb"

    def load() -> None:
        with duckdb.connect(database, config={"memory_limit": "4GB"}) as connection:
            connection.execute(f"create table fills as from '{path}'")

    plain, *builds = race(
        call(load, before=lambda: database.unlink(missing_ok=True)),
        *(dbt_run(path.parent, model) for model in STAGES.values()),
    )
    for stage, build in zip(STAGES, builds, strict=True):
        longer(f"{fills:,} fills with {style} dates, {stage}", without_start(build), "plain load", plain, 3)


if __name__ == "__main__":
    for style, dates in [("ISO", "%Y-%m-%d"), ("US", "%m/%d/%Y")]:
        measure(scaled(10_000_000), style, dates)

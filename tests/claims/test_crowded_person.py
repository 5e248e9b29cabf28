"""One id that stands for many people."""

import duckdb
import pytest

from tests.support import adherence, build, refusal


def write_fills(folder, fills, days):
    """Fills that share one person and claim id, of which every tenth is reversed."""
    folder.mkdir()
    duckdb.execute(
        f"""
        copy (
            select
                'SECRET' as person_id, '0' as claim_id, range::varchar as claim_line_number, 'atorvastatin' as drug_name,
                date '2005-01-01' + (range % {days})::int as dispensing_date, days_supply
            from range({fills}), (values (30), (-30)) as supplies(days_supply)
            where days_supply > 0 or range % 10 = 0
        ) to '{folder}/pharmacy_claim.parquet'
        """
    )
    return folder


def test_a_hundred_thousand_fills_over_twenty_years(tmp_path):
    warehouse = build(write_fills(tmp_path / "in", 100_000, 7303), tmp_path / "out", "pdc", "input_summary")
    assert warehouse.rows("select rows_used, rows_reversed from marts.input_summary") == [(90_000, 20_000)]
    assert warehouse.rows("select count(*), min(pdc) from marts.pdc") == [(20, 1.0)]


@pytest.mark.parametrize(
    ("fills", "days", "message"),
    [(20_000, 1, "over 20,000,000 pairs"), (1_000_000, 7303, "over 1,000,000 pharmacy rows")],
)
def test_past_the_limits(tmp_path, fills, days, message):
    folder = write_fills(tmp_path / "in", fills, days)
    found = refusal(adherence("run", folder, "--out", tmp_path / "out", "--select", "pdc"))
    assert f"pharmacy_claim.parquet, row 1 has {message}" in found
    assert "SECRET" not in found

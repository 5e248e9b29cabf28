"""What becomes of the history and the published tables in runs that build no rates, which are quick."""

import subprocess
import sys
from datetime import date, datetime

import duckdb

from tests.support import adherence, build, refusal, write_inputs

ENTRY = [(date(2025, 11, 19), "plan", "statins", 2025, datetime(2025, 11, 20, 2, 30), 4, 3, 0.75, None, None)]
TABLES = "select schema_name || '.' || table_name from duckdb_tables()"


def phones(folder, *published):
    settings = {"publish_tables": list(published), "baseline_tables": {"all": {"data": "trial"}}}
    return write_inputs(
        folder, settings, trial=[{"age": 1}], **{"Our Phones": [{"person_id": "07", "phone": "2125550100"}]}
    )


def change(warehouse, statement):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute(statement)


def test_history_outlives_an_upgrade_a_kill_and_a_selection_until_it_is_pruned(format_1, tmp_path):
    folder, out = phones(tmp_path / "in", "our_phones"), format_1.out
    build(folder, out)
    assert format_1.value("select format_version from marts.build_info") == 2
    assert format_1.rows("from marts.rate_history") == ENTRY
    assert format_1.rows("select as_of_date, person_id, status, is_holdout from marts.outreach_history") == [
        (date(2025, 11, 19), "SECRET1", "due_soon", None)
    ]
    assert format_1.rows("from inputs.our_phones") == [("07", "2125550100")]
    assert not list(out.glob("parquet/*phones*"))

    command = [sys.executable, "-m", "adherence", "run", folder, "--out", out, "--force"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        next(line for line in process.stdout if line.startswith("Publishing"))
        process.kill()
    change(format_1, "delete from marts.outreach_history where as_of_date < '2026-01-01'")
    build(folder, out, "input_summary")
    assert format_1.rows("from marts.rate_history") == ENTRY
    assert [path.name for path in out.glob("parquet/*history*")] == ["rate_history.parquet"]

    # With the warehouse gone, Parquet holds the last copy.
    format_1.path.unlink()
    assert adherence("demo", tmp_path / "demo", "--members", 20).returncode == 0
    assert "demo data never replaces" in refusal(adherence("run", tmp_path / "demo", "--out", out))
    assert "history is taken from" in build(folder, out, "input_summary").printed
    assert format_1.rows("from marts.rate_history") == ENTRY


def test_the_demos_history_and_phones_do_not_pass_to_real_data(format_1, tmp_path):
    build(phones(tmp_path / "in", "our_phones"), format_1.out)
    change(format_1, "update marts.build_info set is_demo = true; create table inputs.trial as select 1")
    assert "You created inputs.trial" in refusal(
        adherence("run", phones(tmp_path / "in", "trial"), "--out", format_1.out)
    )
    assert "history is not kept" in build(phones(tmp_path / "in"), format_1.out).printed
    left = {name for (name,) in format_1.rows(TABLES)}
    assert {"inputs.trial", "marts.notes"} <= left
    assert left.isdisjoint({"marts.rate_history", "marts.outreach_history", "inputs.our_phones"})
    assert not list(format_1.out.glob("parquet/*history*"))


def test_a_table_to_publish_must_be_one_of_the_users(tmp_path):
    message = refusal(
        adherence("run", phones(tmp_path / "in", "phone.csv", "eligibility"), "--out", tmp_path / "o")
    )
    assert "has no table phone.csv" in message and "eligibility is an input" in message

r"""10M fills from PostgreSQL and to it, under a 4 GB limit, against psql's `\copy`."""

import os
from pathlib import Path

import duckdb

from adherence.databases.publishing import ServerPublisher
from adherence.output import Output
from adherence.refresh.nodes import Node
from adherence.refresh.request import Request
from benchmarks.builds import adherence_run, dbt_run, without_start, write_settings
from benchmarks.harness import Run, call, longer, race, scaled, scratch
from benchmarks.loading import STAGES, write_fills
from tests.postgres.server import Postgres, running

LIMIT = 1.5
DATABASE = {"url_env": "BENCHMARK_URL"}
FILLS = """claim_id text, claim_line_number int, person_id text, dispensing_date date, ndc_code char(11), drug_name text,
    days_supply int, quantity numeric(10, 3), prescribing_provider_npi bigint, dispensing_provider_npi bigint,
    paid_amount numeric(10, 2), copayment_amount numeric(10, 2)"""


def read(server: Postgres, path: Path) -> None:
    server.psql(f"create table fills ({FILLS})", f"\\copy fills from '{path}' csv header", "vacuum fills")
    tables = scratch()
    write_settings(
        tables,
        {"memory_limit": "4GB", "input_database": DATABASE, "input_tables": {"pharmacy_claim": "fills"}},
    )
    for stage, model in STAGES.items():
        ours, copying, from_file = race(
            dbt_run(tables, model),
            call(lambda: server.psql(f"\\copy fills to '{path}' csv header")),
            dbt_run(path.parent, model),
        )
        theirs = Run(copying.seconds + from_file.dbt_seconds)
        peer = r"\copy to a file, and the same from it"
        longer(f"Fills from a table, {stage}", without_start(ours), peer, theirs, LIMIT)


def publish(server: Postgres, folder: Path) -> None:
    """final_fills alone, which is indexed by person_id. The peer loads the same rows, without that index and with it."""
    out, rows = scratch(), scratch() / "rows.csv"
    adherence_run(folder, "final_fills", out=out)()
    request = Request(folder, Output(out), {"publish_database": DATABASE})
    request.fingerprint()
    publisher = ServerPublisher(
        request, {"final_fills": Node("final_fills", "marts", "table", [], [], {"columns": {}})}, ()
    )
    empty = ["drop table if exists plain", "create table plain (like adherence.final_fills)"]
    load = f"\\copy plain from '{rows}' csv"
    with duckdb.connect(config={"memory_limit": "4GB"}) as connection:
        publisher.publish(connection)
        server.psql(f"\\copy adherence.final_fills to '{rows}' csv")
        first, bare, index, again, replaced = race(
            call(lambda: publisher.publish(connection), lambda: server.psql("drop schema adherence cascade")),
            call(lambda: server.psql(load), lambda: server.psql(*empty)),
            call(lambda: server.psql("create index on plain (person_id)")),
            call(lambda: publisher.publish(connection)),
            call(lambda: server.psql("begin", "delete from plain", load, "commit")),
        )
    longer("First publish of the final fills", first, r"\copy", bare, LIMIT)
    longer("  the same", first, r"\copy and the index", Run(bare.seconds + index.seconds), LIMIT)
    longer("Publish in place of the old rows", again, r"\copy", bare, LIMIT)
    longer("  the same", again, r"delete and \copy under the index", replaced, LIMIT)


def main() -> None:
    path = write_fills(scaled(10_000_000), "%Y-%m-%d")
    with running() as server:
        os.environ["BENCHMARK_URL"] = server.url()
        read(server, path)
        publish(server, path.parent)


if __name__ == "__main__":
    main()

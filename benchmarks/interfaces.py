"""How long a user waits on a built warehouse: each command, each view, and every query of the manual."""

import re
from collections.abc import Iterator
from pathlib import Path

from adherence.project import PROJECT_DIR
from adherence.warehouse import connect
from benchmarks.harness import adherence, timed

SHOWN = 5


def commands(out: Path, person: str) -> Iterator[tuple[str, float]]:
    for name, arguments in {
        "--help": [],
        "sql": ["from marts.part_d_rates"],
        "sql --format csv": ["from marts.outreach"],
        "sql --format json": ["from marts.outreach"],
        "explain": [person],
        "report": [],
    }.items():
        yield f"adherence {name}", adherence(*name.split(), *arguments, "--out", out).seconds


def query_seconds(out: Path, query: str) -> float:
    """To the last row, the opening of the file included."""

    def read() -> None:
        with connect(out) as connection:
            for _ in connection.sql(query).to_arrow_reader():
                pass

    return timed(read)[0]


def manual() -> Iterator[tuple[str, str]]:
    for page in sorted((PROJECT_DIR / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```sql\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            yield f"{page.name}:{len(text[: block.start()].splitlines()) + 1}", block[1]


def report(out: Path) -> None:
    with connect(out) as connection:
        [(person,)] = connection.execute("select quantile_disc(person_id, 0.5) from outreach").fetchall()
        tables = connection.execute(
            "select table_name from duckdb_columns() where schema_name = 'marts' and column_name = 'person_id'"
        ).fetchall()
    for name, seconds in commands(out, person):
        print(f"{name}: {seconds:.2f} s", flush=True)
    for title, queries in {
        "One member from each mart": [
            (name, f"from {name} where person_id = '{person}'") for (name,) in tables
        ],
        "Queries of the manual": list(manual()),
    }.items():
        times = sorted(((query_seconds(out, query), name) for name, query in queries), reverse=True)
        slowest = ", ".join(f"{name} {seconds:.2f} s" for seconds, name in times[:SHOWN])
        print(
            f"{title}: median of {len(times)}, {times[len(times) // 2][0]:.2f} s. Slowest: {slowest}",
            flush=True,
        )

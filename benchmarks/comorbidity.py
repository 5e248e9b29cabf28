"""Charlson and Elixhauser flags and scores for 1M members and 20M claim lines, against pycomorb.

Both sides start from one Parquet file and end with the result on disk. `adherence run` also checks every row, drops
repeated and voided lines, and publishes a warehouse.
"""

import csv
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from adherence.demo.members import day, labels
from adherence.project import PROJECT_DIR
from adherence.warehouse import connect
from benchmarks.builds import adherence_run, write_settings
from benchmarks.harness import Side, faster, python, race, scaled, scratch

LINES_PER_MEMBER = 20
WARM_UP = 100
PEER = """
import sys
import polars as pl
from pycomorb import comorbidity

lines = pl.scan_parquet(sys.argv[1]).select("person_id", pl.col("^diagnosis_code_.*$"))
codes = lines.unpivot(index="person_id", value_name="code").drop_nulls().select(id="person_id", code="code", age=30)
codes = codes.collect()
for index in ("charlson", "elixhauser"):
    scores = comorbidity(index, codes, icd_version="icd10", implementation="quan", return_categories=True)
    scores.write_parquet(f"{sys.argv[2]}/{index}.parquet")
"""


def write_claims(path: Path, members: int) -> None:
    """Each member's lines draw on eight codes of their own, a quarter of which are comorbidities."""
    rng = np.random.default_rng(1)
    listed = defaultdict(list)
    with (PROJECT_DIR / "seeds/codes/shipped_value_sets.csv").open() as file:
        for row in csv.DictReader(file):
            if row["value_set"].startswith(("charlson_", "elixhauser_")) and row["code_system"] == "icd10":
                listed[row["value_set"]].append(row["code"])
    codes = [str(rng.choice(prefixes)).ljust(4, "9") for prefixes in [*listed.values()] * 50]
    codes += [f"{letter}{number:03}" for letter in "AHLOSWX" for number in range(1000)]
    written = pa.array([f"{code[:3]}.{code[3:]}" for code in codes])
    own = rng.integers(0, len(codes), (members, 8), dtype=np.int16)
    count = members * LINES_PER_MEMBER
    who = rng.integers(0, members, count)
    columns = {
        "person_id": labels("M", who, 8),
        "claim_id": labels("C", np.arange(count)),
        "claim_line_number": pa.repeat("1", count),
        "claim_start_date": pa.array(
            np.sort(rng.integers(0, 365, count, np.int32)) + day(2025, 1, 1), pa.date32()
        ),
    }
    for position, share in enumerate([1, 0.6, 0.4, 0.2], 1):
        chosen = own[who, rng.integers(0, 8, count)]
        columns[f"diagnosis_code_{position}"] = written.take(
            pa.array(chosen, mask=rng.random(count) >= share)
        )
    pyarrow.parquet.write_table(pa.table(columns), path)


def sides(members: int, out: Path, peer_out: Path) -> list[Side | None]:
    claims = scratch() / "medical_claim.parquet"
    write_claims(claims, members)
    write_settings(claims.parent, {"memory_limit": "6GB"})
    peer = python(PEER, claims, peer_out) if find_spec("pycomorb") else None
    return [adherence_run(claims.parent, "comorbidity_scores", out=out), peer]


def main() -> None:
    members, out, peer_out = scaled(1_000_000, WARM_UP), scratch(), scratch()
    ours, theirs = race(*sides(members, out, peer_out), warm_up=sides(WARM_UP, out, peer_out))
    faster(
        f"Comorbidity, {members:,} members and {members * LINES_PER_MEMBER:,} lines",
        ours,
        "pycomorb",
        theirs,
        2,
    )
    if theirs:
        with connect(out) as connection:
            [(differing,)] = connection.execute(
                """select count(*) from comorbidity_scores full join read_parquet(?) on person_id = id
                where elixhauser is distinct from "Elixhauser Comorbidity Index" """,
                [str(peer_out / "elixhauser.parquet")],
            ).fetchall()
        print(f"  pycomorb's peak: {theirs.peak_gb:.2f} GB. Elixhauser scores that differ: {differing}")


if __name__ == "__main__":
    main()

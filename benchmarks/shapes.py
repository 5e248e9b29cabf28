"""Awkward shapes of input, each against an ordinary input with as many rows.

Every claims mart and built-in predictor is built for 80,000 members, who have about a million fills.
"""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from adherence import sql
from benchmarks.harness import adherence, scale

DATES = {
    "pharmacy_claim": ["dispensing_date"],
    "medical_claim": ["claim_start_date", "claim_end_date", "admission_date", "discharge_date"],
    "eligibility": ["enrollment_start_date", "enrollment_end_date"],
}
CLAIMS = ["pharmacy_claim", "medical_claim"]
FILES = 1000


def twenty_years(name: str) -> str:
    """Seven members become one, whose history is theirs end to end."""
    moved = [f"({column} - to_years(3 * (person_id::int % 7)))::date as {column}" for column in DATES[name]]
    alive = ["null::date as death_date"] if name == "eligibility" else []
    return ", ".join([*moved, *alive, "(person_id::int // 7)::varchar as person_id"])


def mistyped(name: str) -> str:
    """One row in 5,000 is moved to a year from 1900 to 2299."""
    column = DATES[name][0]
    year = "1900 + hash(claim_id) // 5000 % 400"
    return f"if(hash(claim_id) % 5000 = 0, make_date(({year})::int, 3, 1), {column}) as {column}"


def each(replacement: Callable[[str], str], names: list[str]) -> dict[str, str]:
    return {name: replacement(name) for name in names}


ONE_MEMBER = "if(hash(person_id) % 10 = 0, 'UNKNOWN', person_id) as person_id"
ONE_PROVIDER = {
    "pharmacy_claim": "'1000000004' as prescribing_provider_npi, '1000000012' as dispensing_provider_npi",
    "medical_claim": "'1000000004' as rendering_npi, '1000000020' as facility_npi",
}
SHAPES = {
    "One member with a tenth of all rows": dict.fromkeys(DATES, ONE_MEMBER),
    "The same, with one claim id on every row": dict.fromkeys(CLAIMS, f"{ONE_MEMBER}, '0' as claim_id")
    | {"eligibility": ONE_MEMBER},
    "Twenty-one years of history": each(twenty_years, list(DATES)),
    "One prescriber and one pharmacy": ONE_PROVIDER,
    "Mistyped years": each(mistyped, CLAIMS),
}


def write(
    demo: Path, folder: Path, changes: Mapping[str, str], suffix: str = "parquet", files: int = 1
) -> Path:
    folder.mkdir()
    shutil.copy(demo / "drug_map.csv", folder)
    for name in DATES:
        [source] = demo.glob(f"{name}.*")
        reader = (
            f"read_csv({sql.exact_path(source)}, all_varchar = true)" if source.suffix == ".csv" else None
        )
        typed = ", ".join(f"{column}::date as {column}" for column in DATES[name])
        rows = f"select * replace ({typed}) from {reader or sql.exact_path(source)}"
        rows = f"select * replace ({changes[name]}) from ({rows})" if name in changes else rows
        duckdb.execute(
            f"copy (select *, hash(person_id) % {files} as part from ({rows})) to {sql.text(folder / name)} "
            f"(format {suffix}, partition_by part)"
        )
    return folder


def main() -> None:
    with TemporaryDirectory() as temporary:
        root = Path(temporary)
        adherence("demo", root / "demo", "--members", max(round(80_000 * scale()), 500))

        def time(name: str, changes: Mapping[str, str], base: float | None, *layout: object) -> float:
            usage = adherence(
                "run", write(root / "demo", root / "in", changes, *layout), "--out", root / "out"
            )
            ratio = f", {usage.seconds / base:.2f} times the ordinary" if base else ""
            print(f"{name}: {usage.seconds:.1f} s, {usage.peak_gb:.1f} GB{ratio}", flush=True)
            shutil.rmtree(root / "in")
            shutil.rmtree(root / "out")
            return usage.seconds

        ordinary = time("Ordinary, from Parquet", {}, None)
        for name, changes in SHAPES.items():
            time(name, changes, ordinary)
        for suffix in ("parquet", "csv"):
            time(f"{FILES:,} {suffix} files for each input", {}, ordinary, suffix, FILES)


if __name__ == "__main__":
    main()

"""Statin use in diabetes, member by member, against Tuva's models on the same claims. Nothing is timed.

Set TUVA_PROJECT to a checkout of Tuva 0.18. Its repository holds no code lists, so both sides are given the codes
that are planted here. Each member has random fills and one of `TRAITS`, so that a difference shows its own cause.
"""

import os
import random
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from benchmarks.builds import dbt_run
from benchmarks.harness import scaled
from benchmarks.tuva import create_model

NDCS = {"metformin": "00000000101", "insulin": "00000000201", "atorvastatin": "00000000301", "clomiphene": "00000000401"}  # fmt: skip
DIAGNOSES = {
    "esrd": "N186",
    "rhabdomyolysis myopathy": "M6282",
    "pregnancy": "Z3490",
    "lactation": "Z391",
    "cirrhosis": "K7460",
    "pcos": "E282",
    "prediabetes": "R7303",
}
TUVA_CODES = [
    *[("pqa antidiabetics medications", "ndc", NDCS[name]) for name in ("metformin", "insulin")],
    ("pqa statin medications", "ndc", NDCS["atorvastatin"]),
    ("pqa fertility medications", "ndc", NDCS["clomiphene"]),
    ("hospice encounter", "hcpcs", "Q5003"),
    *[(f"pqa {name}", "icd-10-cm", code) for name, code in DIAGNOSES.items()],
]
# What sets a member apart from a 65-year-old who is enrolled all year and refills metformin.
TRAITS: dict[str, dict[str, Any]] = {
    "none": {},
    "insulin only": {"drug": "insulin"},
    "one fill date": {"fills": ["2025-03-01", "2025-03-01"]},
    "first fill on 2 October": {"fills": ["2025-10-02", "2025-11-01"]},
    "first fill on 3 October": {"fills": ["2025-10-03", "2025-11-01"]},
    "40 on 1 January": {"member": {"birth_date": "1985-01-01"}},
    "40 on 5 January": {"member": {"birth_date": "1985-01-05"}},
    "40 on 1 February": {"member": {"birth_date": "1985-02-01"}},
    "76 on 1 January": {"member": {"birth_date": "1949-01-01"}},
    "76 on 5 January": {"member": {"birth_date": "1949-01-05"}},
    "76 on 1 February": {"member": {"birth_date": "1949-02-01"}},
    "dies in September": {"member": {"death_date": "2025-09-15"}},
    "dies in December": {"member": {"death_date": "2025-12-15"}},
    "dies the next year": {"member": {"death_date": "2026-02-15"}},
    "leaves in September": {"spans": [("2024-01-01", "2025-09-30")]},
    "not enrolled in August": {"spans": [("2024-01-01", "2025-07-31"), ("2025-09-01", "2026-12-31")]},
    "not enrolled for two months": {"spans": [("2024-01-01", "2025-07-31"), ("2025-10-01", "2026-12-31")]},
    "statin only while not enrolled": {
        "spans": [("2024-01-01", "2025-07-31"), ("2025-09-01", "2026-12-31")],
        "statin": "2025-08-15",
    },
    "statin only last year": {"statin": "2024-12-15"},
    "hospice procedure code": {"line": {"hcpcs_code": "Q5003"}},
    "hospice bill type": {"line": {"bill_type_code": "811"}},
    "hospice flag": {"member": {"hospice_flag": True}},
    "ESRD flag": {"member": {"esrd_flag": True}},
    "clomiphene": {"clomiphene": "2025-03-01"},
    "clomiphene last year": {"clomiphene": "2024-03-01"},
    **{name: {"line": {"diagnosis_code_1": code}} for name, code in DIAGNOSES.items()},
    "cirrhosis last year": {"line": {"diagnosis_code_1": "K7460", "claim_start_date": "2024-06-01"}},
}


def write_claims(folder: Path, members_each: int) -> None:
    rng = random.Random(1)
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def early_days(count: int) -> list[str]:
        return [str(date(2025, 1, 1) + timedelta(day)) for day in rng.sample(range(200), count)]

    for name, trait in TRAITS.items():
        for number in range(members_each):
            person = {"person_id": f"{name}/{number}"}
            member = person | {"birth_date": "1959-06-01", "payer": "H0001"} | trait.get("member", {})
            for start, end in trait.get("spans", [("2024-01-01", "2026-12-31")]):
                tables["eligibility"].append(
                    member | {"enrollment_start_date": start, "enrollment_end_date": end}
                )
            days = {
                trait.get("drug", "metformin"): trait.get("fills", early_days(rng.randint(2, 6))),
                "atorvastatin": [trait["statin"]] if "statin" in trait else early_days(rng.randint(0, 3)),
                "clomiphene": [trait["clomiphene"]] if "clomiphene" in trait else [],
            }
            tables["pharmacy_claim"] += [
                person | {"dispensing_date": day, "ndc_code": NDCS[drug], "days_supply": 30}
                for drug in days
                for day in days[drug]
            ]
            visit = {"claim_start_date": early_days(1)[0], "hcpcs_code": "99213", "diagnosis_code_1": "E119"}
            tables["medical_claim"].append(person | visit | trait.get("line", {}))
    tables["drug_map"] = [{"ndc_code": code, "ingredient": name} for name, code in NDCS.items()]
    tables["value_sets"] = [
        {"value_set": "hospice", "code_system": system, "code": code}
        for system, code in [("hcpcs", "Q5003"), ("bill_type", "81")]
    ]
    folder.mkdir()
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    (folder / "settings.yml").write_text("as_of_date: 2026-03-31\n")


def run_tuva(connection: duckdb.DuckDBPyConnection, project: Path, folder: Path) -> None:
    connection.execute("create table value_sets (concept_name text, code_system text, code text)")
    connection.executemany("insert into value_sets values (?, ?, ?)", TUVA_CODES)
    no_codes = ", ".join(
        f"null::text as {name}" for name in ("normalized_code_type", "normalized_code", "source_code_type", "source_code")
    )  # fmt: skip
    connection.execute(
        f"""
        create table stg_pharmacy_claim as from read_csv('{folder}/pharmacy_claim.csv', types = {{'ndc_code': 'text'}});
        create table stg_core__patient as select distinct person_id, birth_date, death_date from '{folder}/eligibility.csv';
        create table stg_medical_claim as
            select *, person_id as claim_id, claim_start_date as claim_end_date, null::text as place_of_service_code
            from read_csv('{folder}/medical_claim.csv', types = {{'hcpcs_code': 'text'}});
        create table stg_core__condition as
            select
                person_id, claim_id, claim_start_date as recorded_date, 'icd-10-cm' as normalized_code_type,
                diagnosis_code_1 as normalized_code, 'icd-10-cm' as source_code_type, diagnosis_code_1 as source_code
            from stg_medical_claim;
        create table stg_core__observation as select '' as person_id, null::date as observation_date, {no_codes} limit 0;
        create table stg_core__procedure as select '' as person_id, null::date as procedure_date, {no_codes} limit 0;
        create table int_supd__performance_period as select
            'SUPD' as measure_id, 'SUPD' as measure_name, '2025' as measure_version,
            date '2025-01-01' as performance_period_begin, date '2025-12-31' as performance_period_end;
        """
    )
    connection.execute(create_model(project, "int_shared_exclusions_hospice_palliative"))
    for part in ("denominator", "exclusions", "numerator", "long"):
        connection.execute(create_model(project, f"int_supd_{part}"))


def main() -> None:
    if not (project := os.environ.get("TUVA_PROJECT")):
        print("TUVA_PROJECT is not set.")
        return
    with TemporaryDirectory() as scratch, duckdb.connect() as connection:
        folder, out = Path(scratch, "in"), Path(scratch, "out")
        write_claims(folder, scaled(200, 5))
        run_tuva(connection, Path(project), folder)
        dbt_run(folder, "measure_results", out=out)()
        connection.execute(f"attach '{out}/warehouse.duckdb' as ours (read_only)")
        connection.sql(
            """
            select
                split_part(person_id, '/', 1) as trait,
                count(*) as members,
                count_if(here.in_numerator is distinct from tuva.in_numerator) as differ,
                count(here.in_numerator) as our_denominator,
                count(tuva.in_numerator) as tuva_denominator
            from stg_core__patient
            left join (
                from ours.marts.measure_results where measure = 'supd' and measurement_year = 2025 and exclusion_reason is null
            ) as here using (person_id)
            left join (
                select person_id, numerator_flag = 1 as in_numerator from int_supd_long where exclusion_flag = 0
            ) as tuva using (person_id)
            group by all
            order by differ desc, trait
            """
        ).show(max_rows=len(TRAITS))


if __name__ == "__main__":
    main()

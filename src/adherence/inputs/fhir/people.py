"""Patient and Coverage as rows."""

import re
from collections.abc import Iterator
from typing import Any

from adherence.inputs.fhir.elements import Element, codes, day, every, extensions, first, having, referred_id

Row = dict[str, Any]

PATIENT = [
    "fhir_patient",
    "patient_updated",
    "born_on",
    "died_on",
    "is_deceased",
    "sex",
    "race_code",
    "race_name",
    "region",
    "postal_code",
]
LINK = ["fhir_replaced_patient", "fhir_current_patient"]
_COVER = [
    "coverage_id",
    "coverage_patient",
    "coverage_status",
    "coverage_updated",
    "coverage_kind",
    "payor",
    "plan_name",
]
COVERAGE = [
    *_COVER,
    "started_on",
    "ended_on",
    "month",
    "contract",
    "cost_share_group",
    "dual_status",
    "medicare_status",
]

# CMS gives a month's Part D contract as ptdcntrct03/2021-3, or as ptdcntrct03 for the reference year.
_CONTRACT = re.compile(r"ptdcntrct(\d\d)(?:/(\d{4})-\d+)?")


def patient_rows(patient: Element) -> Iterator[Row]:
    races = [found for found in every(patient, "extension") if found.get("url", "").endswith("us-core-race")]
    yield {
        "fhir_patient": patient.get("id"),
        "patient_updated": first(patient, "meta.lastUpdated"),
        "born_on": patient.get("birthDate"),
        "died_on": day(patient.get("deceasedDateTime")),
        "is_deceased": patient.get("deceasedBoolean"),
        "sex": patient.get("gender"),
        "race_code": extensions(patient).get("race"),
        "race_name": first({"races": races}, "races.extension.valueCoding.display"),
        "region": first(patient, "address.state"),
        "postal_code": first(patient, "address.postalCode"),
    }


def link_rows(patient: Element) -> Iterator[Row]:
    for link in every(patient, "link"):
        pair = [patient.get("id"), referred_id(link, "other")]
        if link.get("type") in ("replaced-by", "replaces"):
            yield dict(zip(LINK, pair if link["type"] == "replaced-by" else pair[::-1], strict=True))


def coverage_rows(coverage: Element) -> Iterator[Row]:
    """A row for each month that CMS lists, or else one for the period."""
    plan = first(next(having(every(coverage, "class"), "type", "plan"), None), "value") or first(
        coverage, "grouping.subPlan"
    )
    is_medicare_part = plan in ("Part A", "Part B", "Part C", "Part D")
    shared = {
        "coverage_id": coverage.get("id"),
        "coverage_patient": referred_id(coverage, "beneficiary"),
        "coverage_status": coverage.get("status"),
        "coverage_updated": first(coverage, "meta.lastUpdated"),
        "coverage_kind": plan.lower() if is_medicare_part else " ".join(sorted(codes(coverage, "type"))),
        "payor": "medicare"
        if is_medicare_part
        else first(coverage, "payor.display") or referred_id(coverage, "payor"),
        "plan_name": None if is_medicare_part else plan,
    }
    variables = extensions(coverage)
    this_year = str(variables.get("rfrnc_yr") or "")[:4]
    months = {
        (found[2] or this_year, found[1]): contract
        for name, contract in sorted(variables.items())
        if (found := _CONTRACT.fullmatch(name)) and (found[2] or this_year)
    }
    for (year, month), contract in months.items():
        known = variables if year == this_year else {}
        yield shared | {
            "month": f"{year}-{month}-01",
            "contract": contract,
            "plan_name": known.get(f"ptdpbpid{month}"),
            "cost_share_group": known.get(f"cstshr{month}"),
            "dual_status": known.get(f"dual_{month}"),
            "medicare_status": known.get("ms_cd"),
        }
    if not months:
        yield shared | {
            "started_on": day(first(coverage, "period.start")),
            "ended_on": day(first(coverage, "period.end")),
        }

"""ExplanationOfBenefit as a row for each line, in R4 as the CARIN guide profiles it and in CMS's STU3.

Which rows count is left to the layouts.
"""

from collections.abc import Iterator
from typing import Any

from adherence.inputs.fhir.elements import (
    Element,
    code_in,
    codes,
    day,
    every,
    extensions,
    first,
    having,
    referred_id,
    tail,
)

Row = dict[str, Any]

_CLAIM = """eob_resource_id eob_number eob_patient eob_status eob_use eob_outcome eob_updated eob_prior_number eob_prior_id
    eob_is_replaced eob_is_denied eob_is_deleted line paid allowed"""
PHARMACY = f"{_CLAIM} eob_coverage served_on ndc rxnorm drug supply quantity prescriber pharmacy patient_paid".split()
MEDICAL = f"""{_CLAIM} kind started_on ended_on admitted_on discharged_on discharge_status bill_type revenue place hcpcs
    clinician facility icd_version diagnoses""".split()


def is_pharmacy(claim: Element) -> bool:
    return not codes(claim, "type").isdisjoint({"pharmacy", "pde"})


def pharmacy_rows(claim: Element) -> Iterator[Row]:
    if not is_pharmacy(claim):
        return
    covers = every(claim, "insurance")
    paying = [cover for cover in covers if len(covers) == 1 or cover.get("focal")]
    shared = _claim(claim) | {
        "eob_coverage": referred_id(paying[0], "coverage") if len(paying) == 1 else None,
        "prescriber": _npi(claim, _team_member(claim, "prescribing", "primary")),
        "pharmacy": _npi(claim, first(claim, "facility")) or _npi(claim, first(claim, "provider")),
    }
    supply = first(_information(claim, "dayssupply"), "valueQuantity.value", "valueString")
    items = every(claim, "item") or [{}]
    lead = _first_paid(items)
    for index, item in enumerate(items):
        # A compound lists its ingredients beneath it.
        is_compound = "compound" in codes(item, "productOrService")
        for place, product in enumerate((is_compound and every(item, "detail")) or [item]):
            concept = "productOrService" if "productOrService" in product else "service"
            amounts = {
                "paid": _amount(
                    claim,
                    item,
                    index == lead,
                    "cvrd_d_plan_pd_amt",
                    "ncvrd_plan_pd_amt",
                    "benefit",
                    "paidtoprovider",
                ),
                "allowed": _amount(claim, item, index == lead, "drugcost", "tot_rx_cst_amt", "eligible"),
                "patient_paid": _amount(
                    claim, item, index == lead, "paidbypatient", "ptnt_pay_amt", "memberliability", "copay"
                ),
            }
            is_rejected = _has_reject_code(item) and not (amounts["paid"] or amounts["patient_paid"])
            yield shared | ({} if place else amounts) | {
                "line": f"{item.get('sequence', index + 1)}{f'.{place}' if place else ''}",
                "eob_is_denied": shared["eob_is_denied"] or _is_denied(item) or is_rejected,
                "served_on": day(first(item, "servicedDate", "servicedPeriod.start") or first(claim, "billablePeriod.start")),
                "ndc": code_in(product, concept, "ndc", "2.16.840.1.113883.6.69"),
                "rxnorm": code_in(product, concept, "rxnorm"),
                "drug": first(product, f"{concept}.coding.display", f"{concept}.text"),
                "supply": extensions(item.get("quantity")).get("days_suply_num", supply),
                "quantity": first(product, "quantity.value"),
            }  # fmt: skip


def medical_rows(claim: Element) -> Iterator[Row]:
    if is_pharmacy(claim):
        return
    stay = first(_information(claim, "admissionperiod"), "timingPeriod") or claim.get("hospitalization")
    shared = _claim(claim) | _diagnoses(claim) | {
        "kind": " ".join(sorted(codes(claim, "type") | codes(claim, "subType"))),
        "admitted_on": day(first(stay, "start")),
        "discharged_on": day(first(stay, "end")),
        "discharge_status": first(_information(claim, "discharge-status", "ptnt_dschrg_stus_cd"), "code.coding.code"),
        "bill_type": _bill_type(claim),
        "clinician": _npi(claim, _team_member(claim, "performing", "rendering", "attending", "primary")),
        "facility": next(filter(None, (_npi(claim, claim.get(role)) for role in ("facility", "organization", "provider"))), None),
    }  # fmt: skip
    is_bill = "institutional" in shared["kind"] or shared["bill_type"]
    items = every(claim, "item") or [{}]
    lead = _first_paid(items)
    paid = [
        _amount(claim, item, index == lead, "line_nch_pmt_amt", "benefit", "paidtoprovider")
        for index, item in enumerate(items)
    ]
    # A facility is paid for the whole bill, whatever its lines say.
    if (whole := first(claim, "payment.amount.value")) is not None and (is_bill or paid[lead] is None):
        paid = [whole if index == lead else 0 for index in range(len(items))]
    for index, item in enumerate(items):
        own = {} if is_bill else item
        concept = "productOrService" if "productOrService" in item else "service"
        yield shared | {
            "line": item.get("sequence", index + 1),
            "eob_is_denied": shared["eob_is_denied"] or _is_denied(item),
            "started_on": day(
                first(own, "servicedDate", "servicedPeriod.start")
                or first(claim, "billablePeriod.start", "item.servicedDate")
            ),
            "ended_on": day(
                first(own, "servicedDate", "servicedPeriod.end") or first(claim, "billablePeriod.end")
            ),
            "revenue": first(item, "revenue.coding.code"),
            "place": first(item, "locationCodeableConcept.coding.code"),
            "hcpcs": code_in(item, concept, "hcpcs", "cpt"),
            "paid": paid[index],
            "allowed": _amount(claim, item, index == lead, "line_alowd_chrg_amt", "eligible"),
        }


def _claim(claim: Element) -> Row:
    identifiers, related = every(claim, "identifier"), every(claim, "related")
    numbers = [found for found in identifiers if tail(found.get("system")) in ("pde_id", "clm_id")]
    prior = next(having(related, "relationship", "prior"), None)
    return {
        "eob_resource_id": claim.get("id"),
        "eob_number": first(next(iter(numbers or having(identifiers, "type", "uc")), None), "value"),
        "eob_patient": referred_id(claim, "patient"),
        "eob_status": claim.get("status"),
        "eob_use": claim.get("use"),
        "eob_outcome": claim.get("outcome")
        if isinstance(claim.get("outcome"), str)
        else first(claim, "outcome.coding.code"),
        "eob_updated": first(claim, "meta.lastUpdated"),
        "eob_prior_number": first(prior, "reference.value", "claim.identifier.value"),
        "eob_prior_id": referred_id(prior, "claim"),
        "eob_is_replaced": any(having(related, "relationship", "replacedby")),
        "eob_is_denied": _is_denied(claim) or extensions(claim).get("carr_clm_pmt_dnl_cd") in ("0", "D"),
        "eob_is_deleted": "d" in codes(_information(claim, "adjstmt_dltn_cd"), "code"),
    }


def _is_denied(claim_or_item: Element) -> bool:
    return "denied" in codes(claim_or_item, "payment.type") | codes(claim_or_item, "adjudication.reason")


def _has_reject_code(item: Element) -> bool:
    """Whether a pharmacy line has one of NCPDP's reject codes. Early versions of the guide call it a denial reason."""
    reasons = having(every(item, "adjudication"), "category", "rejectreason", "denialreason")
    return any(code.strip("0") for reason in reasons for code in codes(reason, "reason"))


def _first_paid(items: list[Element]) -> int:
    """The line that carries the whole claim's amounts. On a denied line they would not count."""
    return next((index for index, item in enumerate(items) if not _is_denied(item)), 0)


def _information(claim: Element, *categories: str) -> Element | None:
    return next(
        having(every(claim, "supportingInfo") or every(claim, "information"), "category", *categories), None
    )


def _amount(claim: Element, item: Element, takes_total: bool, *categories: str) -> float | None:
    """A line's amount. One that only the claim's total gives goes on the line that `takes_total`."""
    amount = first(next(having(every(item, "adjudication"), "category", *categories), None), "amount.value")
    if (
        amount is None
        and takes_total
        and not any(having(every(claim, "item.adjudication"), "category", *categories))
    ):
        return first(next(having(every(claim, "total"), "category", *categories), None), "amount.value")
    return amount


def _team_member(claim: Element, *roles: str) -> Element | None:
    return first(next(having(every(claim, "careTeam"), "role", *roles), None), "provider")


def _npi(claim: Element, reference: Element | None) -> str | None:
    """The NPI that a reference gives, itself or through a resource that the claim contains."""
    contained = [
        found for found in every(claim, "contained") if f"#{found.get('id')}" == first(reference, "reference")
    ]
    for identifier in (found for holder in [reference, *contained] for found in every(holder, "identifier")):
        if "npi" in identifier.get("system", "") or "npi" in codes(identifier, "type"):
            return identifier.get("value")
    return None


def _bill_type(claim: Element) -> str | None:
    """CARIN gives the type of bill whole, and CMS as three variables."""
    given = first(_information(claim, "typeofbill", "clm_freq_cd"), "code.coding.code")
    facility = extensions(claim.get("facility")).get("clm_fac_type_cd")
    service = extensions(claim).get("clm_srvc_clsfctn_type_cd") or code_in(
        claim, "type", "clm_srvc_clsfctn_type_cd"
    )
    return f"{facility}{service}{given or 1}" if facility and service and len(given or "") < 2 else given


def _diagnoses(claim: Element) -> Row:
    """The codes, the principal one first. What was only suspected on admission is no diagnosis."""
    listed = [entry for entry in every(claim, "diagnosis") if codes(entry, "type") != {"admitting"}]
    listed.sort(key=lambda entry: "principal" not in codes(entry, "type"))
    found = [code for entry in listed if (code := code_in(entry, "diagnosisCodeableConcept", "icd"))]
    is_icd_9 = any(code_in(entry, "diagnosisCodeableConcept", "icd-9") for entry in listed)
    return {
        "diagnoses": " ".join(dict.fromkeys(found)),
        "icd_version": "icd-9-cm" if is_icd_9 else "icd-10-cm",
    }

"""The rules for FHIR resources, on made-up files and on CMS's samples."""

import gzip
import json
import shutil
from datetime import date

import pytest

from adherence.errors import InputError
from tests.layouts.feeds import CMS, bundle, concept, coverage, ndjson, pharmacy_eob
from tests.support import build

FILL = pharmacy_eob(1, "A", "2025-01-01T23:30:00-05:00", 30)
SPANS = "select person_id, enrollment_start_date::varchar, enrollment_end_date::varchar, payer, drug_coverage, medical_coverage from raw.eligibility where row_problem is null"


def rows(connection, query):
    return connection.execute(f"{query} order by all").fetchall()


def related(relationship, number):
    return [{"relationship": concept(relationship), "reference": {"value": number}}]


def variable(name, code):
    return {"url": CMS + name, "valueCoding": {"code": code}}


def test_what_each_claim_means_to_the_ledger(load):
    cases = [
        ({}, (None, None, None)),
        ({"status": "cancelled"}, ("reversed", None, None)),
        ({"status": "entered-in-error"}, ("reversed", None, None)),
        ({"related": related("replacedby", "9")}, ("reversed", None, None)),
        ({"related": related("prior", "9")}, (None, "9", None)),
        ({"related": related("prior", "9"), "status": "cancelled"}, ("reversal", "9", None)),
        ({"payment": {"type": concept("denied")}}, ("denied", None, None)),
        ({"outcome": "error"}, ("denied", None, None)),
        ({"use": "preauthorization"}, (None, None, "left out: an estimate or prior authorization")),
        ({"status": "draft"}, (None, None, "left out: a claim that is not yet adjudicated")),
    ]
    loaded = load({"eob.ndjson": ndjson(FILL | changes for changes, _ in cases)})
    found = rows(
        loaded, "select row_number, claim_status, original_claim_id, row_problem from raw.pharmacy_claim"
    )
    assert [row[1:] for row in found] == [expected for _, expected in cases]


def test_every_form_of_the_file_is_read_alike(load, folder):
    by_entry = FILL | {"patient": {"reference": "urn:uuid:entry-A"}}
    stu3 = FILL | {
        "supportingInfo": [],
        "patient": {"reference": "https://example.org/fhir/Patient/A/_history/2"},
    }
    supply = {"extension": [{"url": f"{CMS}days_suply_num", "valueQuantity": {"value": 30}}]}
    stu3["item"] = [
        {"servicedDate": "2025-01-01", "quantity": supply, "service": FILL["item"][0]["productOrService"]}
    ]
    forms = {
        "one.json": json.dumps(FILL, indent=1).encode("utf-16"),
        "pharmacy_claim.ndjson": b"\xef\xbb\xbf"
        + ndjson([stu3, {"resourceType": "OperationOutcome"}]).replace("\n", "\r\n\r\n").encode(),
        "eob.ndjson.gz": gzip.compress(ndjson([FILL]).encode()),
        "bundle.json": bundle([{"resourceType": "Patient", "id": "A"}, by_entry]),
    }
    for name, content in forms.items():
        loaded = load({name: content, "manifest.json": '{"output": []}'})
        found = rows(
            loaded, "select person_id, dispensing_date, days_supply, ndc_code from raw.pharmacy_claim"
        )
        assert found == [("A", date(2025, 1, 1), 30, "00071015523")], name
        assert rows(loaded, "select view_name from duckdb_views() where schema_name = 'raw'") == [
            ("pharmacy_claim",)
        ]
        (folder / name).unlink()


def test_a_file_that_was_cut_short_stops_the_run(load):
    with pytest.raises(InputError, match=r"eob\.ndjson, line 3 is not valid JSON"):
        load({"eob.ndjson": ndjson([FILL] * 3)[:-20], "cover.json": bundle([coverage("A")])})


def test_a_hospital_bill(load):
    def diagnosis(code, kind):
        return {
            "diagnosisCodeableConcept": concept(code, "http://hl7.org/fhir/sid/icd-10-cm"),
            "type": [concept(kind)],
        }

    bill = FILL | {
        "type": concept("institutional"),
        "subType": concept("inpatient"),
        "billablePeriod": {"start": "2025-03-01", "end": "2025-03-05"},
        "provider": {"reference": "#hospital"},
        "contained": [
            {
                "id": "hospital",
                "identifier": [{"system": "http://hl7.org/fhir/sid/us-npi", "value": "1234567893"}],
            }
        ],
        "supportingInfo": [
            {"category": concept("typeofbill"), "code": concept("0111")},
            {
                "category": concept("admissionperiod"),
                "timingPeriod": {"start": "2025-02-28", "end": "2025-03-05"},
            },
        ],
        "diagnosis": [
            diagnosis("R07.9", "admitting"),
            diagnosis("E11.9", "other"),
            diagnosis("I21.4", "principal"),
        ],
        "item": [{"sequence": n, "revenue": concept(code)} for n, code in [(1, "0120"), (2, "0450")]],
        "total": [{"category": concept("benefit"), "amount": {"value": 900.5}}],
    }
    columns = "claim_type, admission_date, bill_type_code, facility_npi, diagnosis_code_1, diagnosis_code_2, diagnosis_code_3"
    loaded = load({"eob.ndjson": ndjson([bill, FILL])})
    assert rows(loaded, f"select distinct {columns} from raw.medical_claim") == [
        ("inpatient", date(2025, 2, 28), "0111", "1234567893", "I21.4", "E11.9", None)
    ]
    assert rows(loaded, "select revenue_center_code, paid_amount from raw.medical_claim") == [
        ("0120", 900.5),
        ("0450", None),
    ]


def test_coverage(load):
    def part(letter, **elements):
        return coverage(
            "M", id=letter, **{"class": [{"type": concept("plan"), "value": f"Part {letter}"}]}, **elements
        )

    months = [
        variable(f"ptdcntrct0{n}/2024-{n}", code)
        for n, code in enumerate(["H1111", "H1111", "0", "S2222"], 1)
    ]
    resources = [
        part("A"),
        part("D", extension=months),
        coverage(
            "ENDED",
            meta={"lastUpdated": "2025-02-01T00:00:00Z"},
            status="cancelled",
            period={"start": "2024-01-01", "end": "2024-06-30"},
        ),
        coverage("ENDED", meta={"lastUpdated": "2025-01-01T00:00:00Z"}),
        coverage("DRUGS", type=concept("DRUGPOL")),
        coverage("TEETH", type=concept("DENTAL")),
        coverage("NEVER", status="cancelled"),
    ]
    assert rows(load({"Coverage.ndjson": ndjson(resources)}), SPANS) == [
        ("DRUGS", "2024-01-01", None, "medicare", True, False),
        ("ENDED", "2024-01-01", "2024-06-30", "medicare", True, True),
        ("M", "2024-01-01", "2024-02-29", "H1111", True, True),
        ("M", "2024-03-01", "2024-03-31", "medicare", False, True),
        ("M", "2024-04-01", "2024-04-30", "S2222", True, True),
    ]


def test_cms_samples(load, folder, reference):
    shutil.copytree(reference / "data/claims/fhir", folder, dirs_exist_ok=True)
    loaded = load()
    columns = "person_id, claim_id, dispensing_date, days_supply, quantity, paid_amount, allowed_amount, copayment_amount, prescribing_provider_npi, dispensing_provider_npi"
    assert rows(loaded, f"select {columns} from raw.pharmacy_claim") == [
        ("567834", "89", date(2015, 5, 12), 30, 60, 126.99, 550, 235.85, "1750384806", "1023011079")
    ]
    listed = [json.loads(line) for line in (folder / "Coverage.ndjson").read_text().splitlines()]
    months = {
        (found["id"], e["url"].rpartition("/")[2])
        for found in listed
        for e in found["extension"]
        if "ptdcntrct" in e["url"] and "-" in e["url"] and len(e["valueCoding"]["code"]) == 5
    }
    covered = "select sum(date_diff('month', enrollment_start_date, enrollment_end_date) + 1), count(*) - count(birth_date) from raw.eligibility where row_problem is null"
    assert rows(loaded, covered) == [(len(months), 0)]


def test_a_period_may_give_only_years_or_months(load):
    resources = [
        coverage("YEAR", period={"start": "2024", "end": "2025"}),
        coverage("MONTH", period={"start": "2023-03", "end": "2024-02"}),
    ]
    assert [row[:3] for row in rows(load({"Coverage.ndjson": ndjson(resources)}), SPANS)] == [
        ("MONTH", "2023-03-01", "2024-02-29"),
        ("YEAR", "2024-01-01", "2025-12-31"),
    ]


def test_cover_that_is_renewed_under_its_id_keeps_its_earlier_years(load):
    def version(person, updated, start, end, **elements):
        meta = {"lastUpdated": f"{updated}T00:00:00Z"}
        return coverage(person, meta=meta, period={"start": start, "end": end}, **elements)

    resources = [
        version("RENEWED", "2024-02-01", "2024-01-01", "2024-12-31"),
        version("RENEWED", "2024-11-01", "2024-01-01", "2024-10-31"),
        version("RENEWED", "2025-01-05", "2025-01-01", "2025-12-31"),
        version("CORRECTED", "2024-02-01", "2024-01-01", "2024-12-31"),
        version("CORRECTED", "2024-03-01", "2024-02-01", "2024-12-31"),
        version("MISTAKE", "2024-02-01", "2024-01-01", "2024-12-31"),
        version("MISTAKE", "2025-01-05", "2025-01-01", "2025-12-31", status="entered-in-error"),
    ]
    assert [row[:3] for row in rows(load({"Coverage.ndjson": ndjson(resources)}), SPANS)] == [
        ("CORRECTED", "2024-02-01", "2024-12-31"),
        ("RENEWED", "2024-01-01", "2024-10-31"),
        ("RENEWED", "2025-01-01", "2025-12-31"),
    ]


def test_a_denied_first_line_does_not_take_the_claims_payment_with_it(load):
    denied = {"adjudication": [{"category": concept("benefitpaymentstatus"), "reason": concept("denied")}]}
    claim = FILL | {"billablePeriod": {"start": "2025-03-01"}, "item": [denied, {}, {}]}
    total = {"total": [{"category": concept("benefit"), "amount": {"value": 70}}]}
    claims = [
        claim | {"type": concept("institutional"), "payment": {"amount": {"value": 900}}},
        claim | {"type": concept("professional"), "payment": {"amount": {"value": 80}}},
        claim | {"type": concept("professional")} | total,
    ]
    paid = (
        "select row_number, sum(paid_amount) from raw.medical_claim where claim_status is null group by all"
    )
    assert rows(load({"eob.ndjson": ndjson(claims)}), paid) == [(1, 900), (2, 80), (3, 70)]


def test_only_fills_that_were_paid_and_still_stand_give_supply(folder, tmp_path):
    def version(person, name, second, supply=30, **elements):
        meta = {"lastUpdated": f"2025-02-01T00:00:0{second}Z"}
        return pharmacy_eob(person, person, "2025-01-01", supply, id=person + name, meta=meta, **elements)

    def rejected(person, category, code, paid=0):
        fill = pharmacy_eob(person, person, "2025-01-01", 30)
        fill["item"][0]["adjudication"] = [
            {"category": concept(category), "reason": concept(code)},
            {"category": concept("benefit"), "amount": {"value": paid}},
        ]
        return fill

    def prior(name):
        return [{"relationship": concept("prior"), "claim": {"reference": f"ExplanationOfBenefit/{name}"}}]

    # A server marks the old version after it has stored the new one, and both have the claim's number.
    resources = [
        version("marked", "new", 1, 90),
        version("marked", "old", 2, status="cancelled", related=related("replacedby", "marked")),
        version("named", "new", 1, 90, related=prior("namedold")),
        version("named", "old", 2, status="cancelled"),
        version("cancelled", "only", 1),
        version("cancelled", "only", 2, status="cancelled"),
        version("gone", "only", 1),
        version("gone", "only", 2, related=related("replacedby", "absent")),
        rejected("too soon", "rejectreason", "79"),
        rejected("not covered", "denialreason", "70"),
        rejected("overridden", "rejectreason", "88", paid=12),
        rejected("no code", "rejectreason", "00"),
    ]
    (folder / "eob.ndjson").write_text(ndjson(resources))
    (folder / "drug_map.csv").write_text("ndc_code,ingredient\n00071015523,atorvastatin\n")
    built = build(folder, tmp_path / "out", "final_fills")
    assert built.rows("select person_id, days_supply from marts.final_fills order by all") == [
        ("marked", 90),
        ("named", 90),
        ("no code", 30),
        ("overridden", 30),
    ]


def updated(day):
    return {"meta": {"lastUpdated": f"{day}T00:00:00Z"}}


def patient(person, **elements):
    return {"resourceType": "Patient", "id": person} | elements


def deletion(*addresses, **elements):
    entries = [{"request": {"method": "DELETE", "url": address}} for address in addresses]
    return {"resourceType": "Bundle", "type": "transaction", "entry": entries} | elements


def test_a_birth_or_death_may_lack_part_or_all_of_its_date(load):
    cases = [
        ({"birthDate": "1950", "deceasedBoolean": False}, (date(1950, 7, 1), None, None)),
        ({"birthDate": "1950-02", "deceasedBoolean": True}, (date(1950, 2, 1), None, True)),
        ({"deceasedDateTime": "2025"}, (None, None, True)),
        ({"deceasedDateTime": "2025-02"}, (None, date(2025, 2, 28), True)),
        ({"deceasedDateTime": "2025-02-03T04:05:06Z"}, (None, date(2025, 2, 3), None)),
    ]
    people = [patient(f"P{n}", **elements) for n, (elements, _) in enumerate(cases)]
    loaded = load({"people.ndjson": ndjson([*people, *(coverage(found["id"]) for found in people)])})
    found = rows(
        loaded, "select person_id, birth_date, death_date, death_flag, row_problem from raw.eligibility"
    )
    assert [row[1:] for row in found] == [(*expected, None) for _, expected in cases]


def test_a_death_reaches_the_cover_of_a_replaced_patient(load):
    new = patient(
        "new", deceasedBoolean=True, link=[{"type": "replaces", "other": {"reference": "Patient/old"}}]
    )
    loaded = load({"people.ndjson": ndjson([new, patient("old"), coverage("old")])})
    assert rows(loaded, "select person_id, death_flag from raw.eligibility") == [("old", True)]


def test_what_an_export_deletes_is_left_out(load):
    people = ["kept", "deleted", "restored", "undated", "erased", "merged"]
    before = [
        *(coverage(person, **updated("2025-01-01")) for person in people),
        *(pharmacy_eob(person, person, "2025-01-01", 30, **updated("2025-01-01")) for person in people[:4]),
        FILL | {"id": "visit", "type": concept("professional")},
        patient("kept", link=[{"type": "replaces", "other": {"reference": "Patient/merged"}}]),
    ]
    deleted = [
        deletion("ExplanationOfBenefit/eob-deleted", "Coverage/cover-deleted", **updated("2025-02-01")),
        deletion("ExplanationOfBenefit/eob-restored", "Coverage/cover-restored", **updated("2025-02-01")),
        deletion("https://example.org/fhir/ExplanationOfBenefit/eob-undated", "Coverage/cover-undated"),
        deletion("ExplanationOfBenefit/visit", "Patient/erased", "Patient/merged"),
        deletion("Claim/eob-kept", "Patient/cover-kept", "Observation?code=1"),
    ]
    after = [
        coverage("restored", **updated("2025-03-01")),
        pharmacy_eob("restored", "restored", "2025-01-01", 30, **updated("2025-03-01")),
    ]
    loaded = load({"1.ndjson": ndjson(before), "deleted.ndjson": ndjson(deleted), "2.ndjson": ndjson(after)})
    standing = "select person_id from raw.{} where row_problem is null"
    assert rows(loaded, standing.format("pharmacy_claim")) == [("kept",), ("restored",)]
    assert rows(loaded, standing.format("eligibility")) == [("kept",), ("merged",), ("restored",)]
    assert rows(loaded, "select row_problem from raw.medical_claim") == [("left out: deleted by the server",)]


def test_a_deletion_by_search_stops_the_run(load):
    deleted = [
        deletion("Coverage/1"),
        deletion("ExplanationOfBenefit?identifier=http://example.org/claims|1"),
    ]
    with pytest.raises(InputError, match=r"deleted\.ndjson, row 2: a deletion gives a search"):
        load({"eob.ndjson": ndjson([FILL]), "deleted.ndjson": ndjson(deleted)})


def test_a_fill_has_the_payer_of_its_coverage(load):
    def fill(number, *covers, **elements):
        insurance = [{"focal": name == covers[-1], "coverage": {"reference": name}} for name in covers]
        return pharmacy_eob(number, "A", "2025-01-01", 30, insurance=insurance, **elements)

    months = [variable("ptdcntrct01/2025-1", "H1111")]
    resources = [
        *(coverage("A", id=name, payor=[{"display": name.title()}]) for name in ("acme", "zenith")),
        coverage("A", id="part-d", extension=months),
        coverage("A", id="mistake", status="entered-in-error"),
        fill(1, "Coverage/acme"),
        fill(2, "Coverage/acme", "urn:uuid:entry-zenith"),
        fill(3, "Coverage/acme", **updated("2025-01-01")),
        fill(3, "Coverage/zenith", **updated("2025-02-01")),
        fill(4, "Coverage/part-d"),
        fill(5, "Coverage/mistake"),
        fill(6, "Coverage/absent"),
    ]
    found = rows(load({"all.json": bundle(resources)}), "select claim_id, payer from raw.pharmacy_claim")
    assert [payer for _, payer in found] == ["Acme", "Zenith", "Zenith", "Zenith", None, None, None]

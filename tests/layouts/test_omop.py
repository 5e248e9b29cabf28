"""OMOP's supplies, diagnoses and stays, on made-up tables."""

from datetime import date

import pytest

from tests.support import build, write_inputs

EXPOSURE = (
    "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,days_supply\n"
)


def supplies(load, *exposures):
    text = EXPOSURE + "".join(f"{number},a,0,{row}\n" for number, row in enumerate(exposures))
    query = "select days_supply from raw.pharmacy_claim order by row_number"
    return [days for (days,) in load({"drug_exposure.csv": text}).execute(query).fetchall()]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y%m%d", "%Y-%m-%d 00:00:00", "%m/%d/%Y", "%d/%m/%Y", "%d-%b-%y"]
)
def test_end_dates_give_the_supply_where_there_is_none(load, form):
    start, end = date(2024, 2, 1).strftime(form), date(2024, 3, 14).strftime(form)
    rows = [
        f"{start},{end},30",
        f"{start},{end},",
        f"{start},{end},0",
        f"{start},{start},0",
        f"{end},{start},",
    ]
    assert supplies(load, *rows) == [30, 43, 43, 1, None]


def test_end_dates_that_only_repeat_the_start_are_no_supply(load):
    rows = ["2024-01-01,2024-01-01,", "2024-02-01,2024-02-01,", "2024-03-01,2024-03-30,"]
    assert supplies(load, *rows) == [None, None, 30]


def visit(person, concept, end="2024-05-10"):
    return {
        "visit_occurrence_id": person,
        "person_id": person,
        "visit_concept_id": concept,
        "visit_start_date": "2024-05-01",
        "visit_end_date": end,
    }


def condition(person, code, status=0, visit=None):
    return {
        "person_id": person,
        "visit_occurrence_id": person if visit is None else visit,
        "condition_start_date": "2024-05-02",
        "condition_source_value": code,
        "condition_status_concept_id": status,
    }


VISITS = [
    visit("many", 9202),
    visit("marked", 9201),
    visit("secondary", 32037),
    visit("institution", 42898160),
    visit("resident", 42898160, "2024-12-01"),
]
CONDITIONS = [
    *(condition("many", f"M{number}.1") for number in range(10, 70)),
    condition("many", "N18.6"),
    condition("alone", "N18.6", visit=""),
    condition("orphan", "n18.6", visit="gone"),
    condition("marked", "I10", 32908),
    condition("marked", "R07.9", 32901),
    condition("marked", "I21.4", 32902),
    condition("marked", "65363002"),
    condition("secondary", "I21.4", 32908),
]
PEOPLE = ["many", "alone", "orphan", "marked"]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("omop")
    exposures = [
        {
            "drug_exposure_id": f"{person}{month}",
            "person_id": person,
            "drug_concept_id": 0,
            "drug_exposure_start_date": date(2024, month, 1),
            "days_supply": 30,
            "drug_source_concept_id": 7,
            "drug_type_concept_id": 32838 if month == 12 else 32869,
        }
        for person in PEOPLE
        for month in range(1, 13)
    ]
    given = write_inputs(
        folder / "in",
        {"as_of_date": "2024-12-31"},
        drug_exposure=exposures,
        concept=[
            {"concept_id": 7, "concept_name": "Tablet", "vocabulary_id": "NDC", "concept_code": "123450678"}
        ],
        drug_map=[
            {"ndc_code": "12345-678", "ingredient": "captopril"},
            {"ndc_code": "0123-4506-78", "ingredient": "colestipol"},
        ],
        visit_occurrence=VISITS,
        condition_occurrence=[{"condition_occurrence_id": n} | row for n, row in enumerate(CONDITIONS)],
        observation_period=[
            {
                "person_id": person,
                "observation_period_start_date": "2024-01-01",
                "observation_period_end_date": "2024-12-31",
            }
            for person in PEOPLE
        ],
        person=[
            {"person_id": person, "year_of_birth": 1950}
            | dict.fromkeys(["gender_concept_id", "month_of_birth", "day_of_birth", "race_concept_id"])
            for person in PEOPLE
        ],
    )
    return build(given, folder / "out", "part_d_adherence", "input_summary")


def test_every_condition_counts_and_a_nine_digit_concept_is_a_product(warehouse):
    assert warehouse.rows(
        "select person_id, measure, exclusion_reason from marts.part_d_adherence order by all"
    ) == [
        ("alone", "ras_antagonists", "esrd"),
        ("many", "ras_antagonists", "esrd"),
        ("marked", "ras_antagonists", None),
        ("orphan", "ras_antagonists", "esrd"),
    ]


def test_records_left_out_are_counted_and_not_rejected(warehouse):
    assert warehouse.rows("select * from marts.left_out_reasons order by all") == [
        ("medical_claim", "condition_occurrence.csv", "a condition with no ICD code", 1),
        ("pharmacy_claim", "drug_exposure.csv", "an order or other exposure beside fills", 4),
    ]
    counts = "select rows_read, rows_used, rows_rejected, rows_left_out from marts.input_summary"
    assert warehouse.rows(f"{counts} where input = 'pharmacy_claim'") == [(48, 44, 0, 4)]


def test_stays_and_their_principal_diagnoses(warehouse):
    working = type(warehouse)(warehouse.out)
    working.path = warehouse.out / ".work" / "working.duckdb"
    assert working.rows(
        "select distinct person_id, claim_type, diagnosis_code_1 from raw.medical_claim "
        "where source_file = 'visit_occurrence.csv' order by all"
    ) == [
        ("institution", "snf", None),
        ("many", "outpatient", "M10.1"),
        ("marked", "inpatient", "I21.4"),
        ("resident", "outpatient", None),
        ("secondary", "inpatient", None),
    ]


def test_a_death_without_a_date_is_still_a_death(load):
    periods = "person_id,observation_period_start_date,observation_period_end_date\n"
    periods += "".join(f"{person},2024-01-01,2024-12-31\n" for person in "abc")
    deaths = "person_id,death_date,death_type_concept_id\na,2024-05-01,0\nb,,0\n"
    loaded = load({"observation_period.csv": periods, "death.csv": deaths})
    found = loaded.execute("select death_date, death_flag from raw.eligibility order by person_id").fetchall()
    assert found == [(date(2024, 5, 1), False), (None, True), (None, None)]

"""Members and feeds at the edges: deaths that only a bill shows, claims that begin late, and names that change."""

from datetime import date

import duckdb
import pytest

from adherence.errors import InputError
from adherence.explain import describe, read_trace
from adherence.explain.picture import draw
from adherence.report.marts import Marts
from adherence.report.sections import rates, week
from tests.support import build, write_inputs

MARTS = ["outreach_changes", "call_list", "open_gaps", "star_estimates", "data_findings", "cohort_attrition"]
MARTS += ["cohort_pdc", "heart_attack_survival", "part_d_rates", "final_fills", "products", "measures"]
# The steady members' fills begin in July 2024, and their visits in January 2025.
MONTHS = [date(2024 + month // 12, month % 12 + 1, 1) for month in range(6, 24)]
STEADY = [f"steady {number}" for number in range(110)]
# The stars that a contract gets, by its payer and plan type.
CONTRACTS = {
    ("H0001", "Local PPO"): ["MA-PD"],
    ("H0002", "HMO/HMOPOS"): ["MA-PD"],
    ("R0003", "Regional PPO"): ["MA-PD"],
    ("H0004", "1876 Cost"): ["MA-PD"],
    ("S0005", "EGWP"): ["PDP"],
    ("H0006", "Commercial PPO"): [],
    ("H0007", "Non-Medicare"): [],
    ("H0008", "TRICARE"): [],
}
COHORTS = {
    "listed": {"index": {"table": "starts"}, "drug_classes": ["statins"], "followup_days": 30},
    "no cancer": {"index": {"table": "starts"}, "exclude": {"value_set": "cancer"}},
    "discharged": {"index": {"discharge": "heart_attack"}},
}


def fills(person, drug, *dated, **more):
    rows = [{"dispensing_date": day, "days_supply": supply} for day, supply in dated]
    return [{"person_id": person, "drug_name": drug} | row | more for row in rows]


def bill(person, first, last, diagnosis, **more):
    dates = {"claim_start_date": first, "claim_end_date": last}
    return (
        {"person_id": person, "claim_id": f"{person} {first}", "diagnosis_code_1": diagnosis} | dates | more
    )


def stay(person, first, last, status, diagnosis="J18.9"):
    return bill(person, first, last, diagnosis, bill_type_code="111", discharge_disposition_code=status)


def member(person, payer="PLAN", **more):
    dates = {"enrollment_start_date": "2023-01-01", "enrollment_end_date": None, "birth_date": "1960-01-01"}
    return {"person_id": person, "payer": payer, "death_date": None} | dates | more


def overlap(person, first, supply):
    """An opioid and a benzodiazepine, each on two dates, of which only the second fills overlap."""
    return [
        *fills(person, "tramadol", ("2025-02-01", 5), (first, supply)),
        *fills(person, "diazepam", ("2025-03-01", 5), (first, supply)),
    ]


def december(folder, payer):
    diabetic = ["went home", "died in hospital", "was miscoded", "died some day"]
    lapsed = [("2025-01-01", 90), ("2025-04-01", 90), ("2025-06-30", 90), ("2025-09-28", 20)]
    claims = [
        *(row for person in diabetic for row in fills(person, "metformin", *lapsed)),
        *(row for person in STEADY for row in fills(person, "atorvastatin", *((day, 31) for day in MONTHS))),
        *(row for name, _ in CONTRACTS for row in fills(name, "atorvastatin", *lapsed)),
        *overlap("can reach 30 days", "2025-12-02", 20),
        *overlap("can reach only 29", "2025-12-03", 20),
    ]
    bills = [
        *(bill(person, day, day, "Z00.00") for person in STEADY for day in MONTHS[6:]),
        stay("went home", "2025-10-25", "2025-10-26", "01"),
        stay("died in hospital", "2025-10-25", "2025-10-26", "41"),
        stay("was miscoded", "2025-03-01", "2025-03-02", "20"),
        stay("survived", "2025-03-01", "2025-03-05", "01", "I21.4"),
        stay("too early", "2024-06-20", "2024-06-30", "01", "I21.4"),
        *(bill("diagnosed early", day, day, "E11.9") for day in ("2023-03-01", "2023-04-01")),
        stay("fatal", "2025-03-01", "2025-03-05", "20", "I21.4"),
        stay("still there", "2025-10-01", "2025-10-31", "30", "I21.4"),
    ]
    people = {row["person_id"] for row in claims + bills} - {name for name, _ in CONTRACTS}
    members = [
        member(person, payer, plan_type="MA-PD", death_flag=int(person == "died some day"))
        for person in sorted(people)
    ]
    members += [member(name, name, plan_type=plan_type) for name, plan_type in CONTRACTS]
    starts = zip(STEADY, ["2024-06-30", "2024-07-01", "2024-12-31", "2025-01-01"], strict=False)
    return write_inputs(
        folder,
        {"as_of_date": date(2025, 12, 15 if payer == "PLAN" else 14), "cohorts": COHORTS},
        pharmacy_claim=claims,
        medical_claim=bills,
        eligibility=members,
        starts=[{"person_id": person, "index_date": day} for person, day in starts],
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The day before, the files spelt the payer another way."""
    root = tmp_path_factory.mktemp("edges")
    build(december(root / "in", "Plan"), root / "out", "rate_history", "outreach_history")
    with duckdb.connect(root / "out" / "warehouse.duckdb") as connection:
        connection.execute(
            "update marts.rate_history set numerator = 55, rate = 0.5 where payer = 'Plan' and measure = 'statins'"
        )
    return build(december(root / "in", "PLAN"), root / "out", *MARTS)


def test_no_one_calls_about_a_member_who_died_in_hospital_or_on_an_unknown_day(built):
    for query in ["call_list where measure = 'diabetes'", "open_gaps where measure = 'supd'"]:
        assert built.rows(f"select person_id from marts.{query} order by all") == [
            ("was miscoded",),
            ("went home",),
        ]


def test_a_death_without_a_date_is_a_warning(built):
    message = built.value("select message from marts.data_findings where finding = 'undated_deaths'")
    assert message.startswith("1 people") and "eligibility.csv, row" in message


def test_a_fatal_heart_attack_is_not_a_failure_to_take_beta_blockers(built):
    assert built.rows(
        "select person_id, exclusion_reason from marts.measure_results "
        "where measure = 'pbh' and measurement_year = 2025 order by all"
    ) == [("fatal", "death"), ("survived", None)]


def test_no_one_counts_as_untreated_before_the_fills_begin(built):
    assert built.rows(
        "select person_id, measurement_year, exclusion_reason from marts.measure_results "
        "where measure in ('pbh', 'spd_received') and measurement_year < 2025 order by all"
    ) == [
        ("diagnosed early", 2023, "no_pharmacy_claims"),
        ("diagnosed early", 2024, None),
        ("too early", 2024, "no_pharmacy_claims"),
    ]


def test_an_overlap_that_the_year_has_no_room_for_is_no_gap(built):
    assert built.rows("select person_id from marts.open_gaps where measure = 'cob'") == [
        ("can reach 30 days",)
    ]


def test_a_payer_spelt_another_way_changes_no_ones_status(built):
    assert built.rows(
        "select distinct payer from marts.outreach_history where payer ilike 'plan' order by all"
    ) == [
        ("PLAN",),
        ("Plan",),
    ]
    assert built.rows("from marts.outreach_changes") == []


def test_a_payer_spelt_another_way_is_compared_with_its_earlier_rates(built):
    moved = built.printed.partition("Rates that moved most")[2].partition("\n\n")[0]
    assert ["PLAN", "statins", "2025", "50.0%", "100.0%"] in [line.split()[:5] for line in moved.splitlines()]
    with duckdb.connect(built.path, read_only=True) as connection:
        [row] = week.section(Marts(connection)).figures[-1].table.rows
    assert [row[0], *row[2:5]] == ["PLAN", "50.0%", "100.0%", "+50.0"]


def test_someone_on_the_list_is_explained_from_the_marts_that_are_there(built):
    with duckdb.connect(built.path, read_only=True) as connection:
        trace = read_trace(connection, "went home")
        other_class = describe(read_trace(connection, "went home", "statins"))
    text = describe(trace)
    # Four fills cover 290 days, and a stay takes two of the 349 days to 15 December out of the period.
    assert "PDC = 290 / 347 = 0.835: adherent" in text
    assert "Outreach, diabetes with PLAN: overdue. Supply to 2025-10-17" in text
    fills = [line.split() for line in text.splitlines() if "pharmacy_claim.csv" in line]
    assert [(fill[0], fill[2], fill[4], fill[-1]) for fill in fills] == [
        ("2025-01-01", "metformin", "90", "2"),
        ("2025-04-01", "metformin", "90", "3"),
        ("2025-06-30", "metformin", "90", "4"),
        ("2025-09-28", "metformin", "20", "5"),
    ]
    assert "Open gap" in text and "exposure:explain" in text and "Never enrolled" not in text
    assert "metformin" not in other_class
    with pytest.raises(InputError, match="exposure:explain"):
        draw(trace, "png")


def test_cms_names_for_a_network_are_not_another_line_of_business(built):
    query = "select plan_type from marts.star_estimates where payer = ? and measurement_year = 2025"
    found = {contract: [kind for (kind,) in built.rows(query, contract[0])] for contract in CONTRACTS}
    assert found == CONTRACTS


def test_a_year_whose_claims_begin_late_gets_no_stars_and_is_not_compared(built):
    [(stars, needed, basis)] = built.rows(
        "select estimated_stars, members_to_next_star, basis from marts.star_estimates where measurement_year = 2024"
    )
    assert (stars, needed) == (None, None) and "2024-07-01" in basis
    assert built.rows("select distinct through_date from marts.rates_to_date where is_as_of_day") == [
        (date(2025, 12, 15),)
    ]
    assert "The fills begin on 2024-07-01" in built.printed
    assert "latest whole years" not in built.printed
    assert built.rows(
        "select distinct measurement_year, fills_begin_late from marts.part_d_rates order by all"
    ) == [(2024, True), (2025, False)]
    with duckdb.connect(built.path, read_only=True) as connection:
        assert "Whole years" not in [
            one.title for one in rates.section(Marts(connection)).figures if one.table.rows
        ]


def test_a_cohort_leaves_out_those_whom_the_claims_do_not_reach(built):
    assert built.rows("select person_id, pdc from marts.cohort_pdc where cohort = 'listed' order by all") == [
        (person, 1) for person in STEADY[1:4]
    ]
    assert built.rows(
        "select cohort, step, people, removed from marts.cohort_attrition where rule like 'The claims%' order by all"
    ) == [("listed", 3, 3, 1), ("no cancer", 3, 1, 3)]


def test_a_patient_who_is_still_in_hospital_has_not_been_discharged(built):
    assert built.rows(
        "select people from marts.cohort_attrition where cohort = 'discharged' order by step"
    ) == [(3,), (3,), (2,)]
    assert built.rows("select person_id from marts.heart_attack_survival") == [("survived",)]


def test_last_years_supply_from_an_earlier_payer_is_still_in_hand(tmp_path):
    moved = {"has supply": 90, "ran out": 30}
    folder = write_inputs(
        tmp_path / "in",
        {"as_of_date": date(2026, 1, 20)},
        pharmacy_claim=[
            row
            for person, supply in moved.items()
            for row in fills(person, "atorvastatin", ("2025-11-25", supply), ("2025-12-10", 30))
        ],
        eligibility=[
            row
            for person in moved
            for row in (
                member(person, "old", enrollment_end_date="2025-11-30"),
                member(person, "new", enrollment_start_date="2025-12-01"),
            )
        ],
    )
    found = build(folder, tmp_path / "out", "outreach")
    assert found.rows("select person_id, payer, status from marts.outreach") == [
        ("ran out", "new", "overdue")
    ]

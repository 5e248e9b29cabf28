"""Features, built-in models and named analyses, through dbt."""

import shutil
from datetime import date

import duckdb
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from adherence.demo import survey
from adherence.fits.lasso import fit_analyses
from adherence.job import Job
from tests.support import adherence, build, refusal, write_inputs

FEATURES = "from marts.adherence_features where period_start = ? order by person_id"


def selected(warehouse, analysis, rule="1se"):
    query = "select term, estimate from marts.lasso_coefficients where analysis = ? and rule = ? and estimate != 0"
    return {term: value for term, value in warehouse.rows(query, analysis, rule) if term != "Intercept"}


def rewrite(demo, folder, settings, **queries):
    """The demo's claims, with each named file replaced by a query on its rows, `given`."""
    source = demo.out.parent / "input"
    folder.mkdir()
    shutil.copy(source / "drug_map.csv", folder)
    for name, query in queries.items():
        given = duckdb.read_csv(source / f"{name}.csv", all_varchar=True)
        given.query("given", query).write_csv(str(folder / f"{name}.csv"))
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    return folder


def test_planted_predictors_are_selected_and_noise_is_not(demo):
    found = selected(demo, "survey")
    assert found.keys() == survey.EFFECTS.keys()
    assert all(0.4 < found[term] / effect < 1.1 for term, effect in survey.EFFECTS.items())
    used, dropped = demo.rows(
        "select rows_used, rows_dropped from marts.lasso_fits where analysis = 'survey'"
    )[0]
    blanks = pd.read_csv(demo.out.parent / "input/refill_survey.csv").height_cm.isna().sum()
    assert (used + dropped, dropped) == (survey.RESPONDENTS, blanks)


def test_causes_planted_in_the_claims_are_found(demo):
    drivers = selected(demo, "pdc_drivers")
    assert drivers["age"] > 0 > max(drivers["copayment_per_month"], drivers["takes_antidepressant"])
    assert not {"is_female", "is_dual_eligible", "long_supply_share"} & drivers.keys()
    assert selected(demo, "pdc_drivers", "min")["has_established_primary_care"] > 0
    assert selected(demo, "average_pdc")["prior_pdc"] > 0
    assert demo.value("select bool_and(converged) from marts.lasso_fits")


def test_features_agree_with_the_marts_of_the_year_before(demo):
    assert demo.rows(
        """
        with features as (select *, period_start - interval 1 year as last_year from marts.adherence_features)
        select count(*) > 5000, count(*) filter (
            (round(prior_pdc, 6), was_nonadherent, had_stopped) is distinct from (
                select (round(avg(pdc), 6), bool_or(not is_adherent), bool_or(status = 'stopped')) from marts.pdc
                where person_id = features.person_id and period_start = last_year
            )
            or ed_visits != (
                select count(*) from marts.ed_visits
                where person_id = features.person_id and year(visit_date) = year(last_year)
            )
            or charlson != (
                select coalesce(max(charlson), 0) from marts.comorbidity_scores
                where person_id = features.person_id and period_start = last_year
            )
        )
        from features
        """
    ) == [(True, 0)]


def test_the_risk_is_validated_on_a_later_period(demo):
    [model] = demo.dicts("from marts.risk_model")
    assert (model["trained_to"], model["validation_period"]) == (date(2025, 1, 1), date(2026, 1, 1))
    scores = {row["model"]: row for row in demo.dicts("from marts.risk_validation")}
    assert scores["lasso"]["auc"] > max(
        scores["prior_pdc_alone"]["auc"], scores["gradient_boosting"]["auc"] - 0.03
    )
    assert scores["lasso"]["calibration_slope"] == pytest.approx(1, abs=0.2)
    outcomes, risks = zip(
        *demo.rows("select is_nonadherent, risk from marts.member_risk natural join marts.adherence_cohort"),
        strict=True,
    )
    assert roc_auc_score(outcomes, risks) == pytest.approx(scores["lasso"]["auc"], abs=0.02)


def test_everyone_on_the_outreach_list_has_a_risk(demo):
    assert demo.value("select count(risk) from marts.outreach_risk") == demo.value(
        "select count(*) from marts.outreach"
    )
    assert demo.value("select bool_and(reason_1 is not null) from marts.member_risk where risk > 0.6")


@pytest.fixture(scope="module")
def rewritten_future(demo, tmp_path_factory):
    """The demo with no claim after 2025, and with every member dead or changed in 2026."""
    root = tmp_path_factory.mktemp("future")
    folder = rewrite(
        demo,
        root / "input",
        {"as_of_date": "2025-12-31"},
        pharmacy_claim="from given where dispensing_date < '2026'",
        medical_claim="from given where claim_start_date < '2026'",
        eligibility="""
            select * replace (least(death_date, '2026-03-01') as death_date) from given
            union all
            select * replace (
                '2026-02-01' as enrollment_start_date, null as enrollment_end_date, 'female' as gender,
                '02' as dual_status_code
            ) from given
        """,
    )
    return build(folder, root / "out", "outreach_risk", "risk_model", "risk_validation")


def test_changing_later_data_changes_no_feature(demo, rewritten_future):
    for start in ("2025-01-01", "2026-01-01"):
        assert rewritten_future.rows(FEATURES, start) == demo.rows(FEATURES, start) != []


def test_too_little_history_predicts_nothing(rewritten_future):
    assert "Too little history" in rewritten_future.value("select note from marts.risk_model")
    assert "No risk model. Too little history" in rewritten_future.printed
    assert rewritten_future.value("select count(*) from marts.member_risk") == 0


def test_features_of_one_study_period_without_eligibility(tmp_path):
    def fill(person, day, drug, supply, copayment):
        return {
            "person_id": person,
            "dispensing_date": day,
            "drug_name": drug,
            "days_supply": supply,
            "copayment_amount": copayment,
        }

    fills = [
        fill("a", "2023-07-01", "atorvastatin", 90, 15),
        fill("a", "2023-09-20", "atorvastatin", 90, 15),  # shifted: supply ends on 27 December
        fill("a", "2024-06-21", "lisinopril", 30, 12),
        fill("a", "2024-07-15", "lisinopril", 30, 99),
        fill("a", "2024-08-01", "metformin", 90, 99),
        fill("b", "2024-07-01", "metformin", 30, 99),
    ]
    settings = {"period_start": "2024-07-01", "period_end": "2025-06-30", "as_of_date": "2025-06-30"}
    folder = write_inputs(tmp_path / "input", settings, pharmacy_claim=fills)
    warehouse = build(folder, tmp_path / "out", "adherence_cohort")
    [row] = warehouse.dicts("from marts.adherence_features")
    assert {name: value for name, value in row.items() if value is not None} == {
        "person_id": "a",
        "period_start": date(2024, 7, 1),
        "days_enrolled": 366,
        "fills": 3,
        "fill_dates": 3,
        "ingredients": 2,
        "chronic_classes": 2,
        "takes_antidepressant": False,
        "long_supply_share": pytest.approx(180 / 210),
        "copayment_per_month": pytest.approx(42 / 7),
        "prior_pdc": pytest.approx((180 / 366 + 1) / 2),
        "prior_lowest_pdc": pytest.approx(180 / 366),
        "was_nonadherent": True,
        "had_stopped": True,
        "days_without_supply": 186,
        "years_of_routine": pytest.approx(180 / 365),
    }
    outcomes = warehouse.rows("select new_therapy_pdc from marts.adherence_cohort order by person_id")
    assert outcomes == [(pytest.approx(90 / 334),), (None,)]


def test_check_finds_missing_columns_of_study_tables_and_marts(tmp_path):
    analyses = {
        "trial": {"data": "visits", "formula": "y ~ dosage"},
        "claims": {"data": "pdc", "formula": "pdc ~ log(days_coverd)"},
    }
    fills = [{"person_id": "a", "dispensing_date": "2024-01-01", "drug_name": "metformin", "days_supply": 30}]
    folder = write_inputs(tmp_path, {"lasso": analyses}, visits=[{"y": 1, "dose": 2}], pharmacy_claim=fills)
    message = refusal(adherence("check", folder))
    assert "lasso.trial: Formula 'y ~ dosage' names column 'dosage'" in message
    assert "Did you mean 'days_covered'?" in message


def test_a_named_fit_is_packed_beside_built_in_ones_that_have_only_a_note():
    session = duckdb.connect()
    session.execute("""
        create schema study; create schema marts;
        create table study.rows as select range as x, range + range % 3 as y from range(40);
        create table marts.adherence_cohort as select 'a' as person_id, current_date as period_start,
            1 as days_enrolled, 0.5 as average_pdc, 0.5 as new_therapy_pdc
    """)
    settings = '{"lasso": {"mine": {"data": "rows", "formula": "y ~ x"}}}'
    job = Job(session, session.sql("select ? as settings, 'marts' as marts_schema", params=[settings]))
    fits = session.from_arrow(fit_analyses(job)).select("unnest(fits, recursive := true)")
    found = fits.select("rows_used, converged, note like 'Too little%'").fetchall()
    assert sorted(found) == [*[(0, None, True)] * 3, (40, True, None)]


def test_dual_codes_mean_the_same_in_every_mart(tmp_path):
    codes = {"02": True, "09": True, "10": True, "Y": True, "00": False, "NA": False, "99": False}
    fills = [
        {"person_id": f"p{code}", "dispensing_date": day, "days_supply": 365, "drug_name": "atorvastatin"}
        for code in codes
        for day in ("2024-01-01", "2025-01-01")
    ]
    spans = {"enrollment_start_date": "2024-01-01", "enrollment_end_date": ""}
    folder = write_inputs(
        tmp_path / "in",
        {"as_of_date": "2025-12-31"},
        pharmacy_claim=fills,
        eligibility=[{"person_id": f"p{code}", "dual_status_code": code} | spans for code in codes],
        medical_claim=[{"person_id": "p02", "claim_start_date": fill["dispensing_date"]} for fill in fills],
    )
    built = build(folder, tmp_path / "out", "adherence_features", "adherence_outcomes")
    for query in (
        "select person_id[2:], is_dual_eligible from marts.adherence_features where period_start = '2025-01-01'",
        "select person_id[2:], is_dual from marts.adherence_outcomes",
    ):
        assert dict(built.rows(query)) == codes

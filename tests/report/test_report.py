"""The demo's report, and reports of the demo's marts with awkward rows planted in them."""

import csv
import io
import re
import shlex
from html import unescape
from importlib import import_module
from urllib.parse import unquote

import pytest

from adherence.report import page, privacy, text
from tests.report.plans import PLANS, copied
from tests.support import adherence

MARKUP = '=1+1</text></svg><script>alert("$x^{$")</script>'


@pytest.fixture(scope="module")
def html(demo):
    return (demo.out / "report.html").read_text(encoding="utf-8")


def section(marts, name):
    return import_module(f"adherence.report.sections.{name}").section(marts)


def tables(html, name):
    """The CSV downloads of a section, by their figures' titles."""
    [body] = re.findall(f'<section id="{name}">.*?</section>', html, re.S)
    return {
        unescape(title): list(csv.DictReader(io.StringIO(unquote(data).removeprefix("\ufeff"))))
        for title, data in re.findall(
            r'<h3>(.*?)</h3>.*?href="data:text/csv;charset=utf-8,(.*?)"', body, re.S
        )
    }


def test_a_run_writes_every_section_and_says_where(demo, html):
    assert str(demo.out / "report.html") in demo.printed
    assert re.findall(r'<section id="(\w+)"', html) == [
        *(name for name in page.SECTIONS if name != "week"),
        "about",
    ]
    header = html[html.index("<header>") : html.index("</header>")]
    as_of, built = (
        demo.value("select as_of_date from marts.data_range"),
        demo.value("select built_at from marts.build_info"),
    )
    assert f"{as_of.day} {as_of:%B %Y}" in header and f"{built:%H:%M} UTC" in header and "demo" in header
    assert "Dropout: Cox model" in tables(html, "survival")


def test_rates_are_those_of_the_members_rows(demo, html):
    expected = demo.rows(
        "select payer, label, measurement_year::varchar, count(*), count_if(is_adherent) from marts.part_d_adherence "
        "join marts.measures using (measure) where exclusion_reason is null and payer = 'medicare' "
        "and measurement_year < (select year(as_of_date) from marts.data_range) group by all"
    )
    rows = {tuple(row.values()) for row in tables(html, "rates")["Whole years"]}
    assert {(*key, str(members), str(met), f"{met / members:.1%}") for *key, members, met in expected} <= rows
    assert {row[2] for row in rows} == {row[2] for row in expected}


def test_the_first_screen_answers_by_payer(demo, planted):
    [row] = demo.dicts(
        """
        select forecast.rate, estimated_stars, members_to_next_star, plan_type_name, 100 * (now.rate - before.rate) as change
        from (select *, plan_type as plan_type_name from marts.star_estimates) as stars
        join marts.rate_forecasts as forecast using (payer, measure, measurement_year)
        join marts.measure_rates as now using (payer, measure, measurement_year)
        join marts.rates_to_date as before using (payer, measure)
        where payer = 'medicare' and measure = 'statins' and before.measurement_year = now.measurement_year - 1 and is_as_of_day
        order by plan_type_name limit 1
        """
    )
    with planted() as marts:
        made = section(marts, "rates")
    cards = {(card.group.partition(",")[0], card.title): card for card in made.cards}
    card = cards["medicare", "Adherence to statins"]
    assert card.value == f"{row['rate']:.1%}" and row["plan_type_name"] in card.group
    assert (
        f"{row['estimated_stars']} of 5 stars. Next star: {row['members_to_next_star']} more" in card.lines[0]
    )
    assert (
        f"{'Up' if row['change'] > 0 else 'Down'} {abs(row['change']):.1f} points on the same day"
        in card.lines[-1]
    )
    assert "stars" not in repr(cards["commercial", "Adherence to statins"])
    assert f"{row['plan_type_name']} is a" in made.key and "renin-angiotensin" in made.key


def test_a_group_is_named_only_if_neither_side_of_its_rate_is_small(demo, html):
    [groups] = [
        rows for title, rows in tables(html, "rates").items() if re.search("by group.*: medicare$", title)
    ]
    bands = demo.rows(
        "select label, numerator, denominator, rate_lower, rate_upper from marts.measure_rates_by_group "
        "where measure = 'statins' and payer = 'medicare' and dimension = 'age_band' "
        "and measurement_year = (select year(as_of_date) from marts.data_range)"
    )
    shown = {
        row["Group"]: list(row.values())[3:] for row in groups if row["Measure"] == "Adherence to statins"
    }
    named = [band for band in bands if f"Age: {band[0]}" in shown]
    assert named and f"Age: {privacy.POOLED}" in shown
    for category, adherent, members, *interval in named:
        assert shown[f"Age: {category}"] == [f"{share:.0%}" for share in (adherent / members, *interval)]
    rest = [sum(band[side] for band in bands if band not in named) for side in (1, 2)]
    for adherent, members in [rest, *(band[1:3] for band in named)]:
        assert adherent not in range(1, 11) and members - adherent not in range(1, 11)


def test_csv_files_have_telling_names_distinct_headings_and_a_column_for_each_bound(html):
    names = re.findall(r'download="(.*?)"', html)
    assert len(set(names)) == len(names) and "time-to-an-event-dropout-cox-model.csv" in names
    for data in re.findall(r'href="data:text/csv;charset=utf-8,(.*?)"', html):
        headings, *rows = csv.reader(io.StringIO(unquote(data)))
        assert len(set(headings)) == len(headings)
        assert not [
            cell
            for row in rows
            for cell in row
            if re.fullmatch(r"[-$\d.%]+ (to|\()\s?[-$\d.%]+\)?", cell) and cell != "11 to 14"
        ]
    assert {"95% interval, lower", "95% interval, upper"} < set(
        tables(html, "survival")["Dropout: Cox model"][0]
    )


def test_month_terms_of_hundreds_of_subjects_are_shown(demo, html):
    shown = [row["Term"] for row in tables(html, "mixed")["Viral load: fixed effects"]]
    assert {term for (term,) in demo.rows("select term from marts.mixed_coefficients")} <= set(shown)


def test_the_classifier_s_caption_says_when_it_is_no_better_than_the_commonest_class(planted):
    for accuracy, is_better in (("majority_accuracy", False), ("0.99", True)):
        with planted(
            f"update marts.classifier_choice set nested_accuracy = {accuracy}, nested_accuracy_se = 0.01"
        ) as marts:
            assert ("no better" not in section(marts, "classifiers").figures[0].reading) == is_better


def test_unmapped_drugs_add_up_and_eligibility_counts_members(demo, planted):
    with planted(
        "insert into marts.unmapped_drugs by name select 'rare' || range as drug_name, 3 as fills, 1 as members from range(1000)"
    ) as marts:
        made = {figure.title: figure.table.rows for figure in section(marts, "quality").figures}
    total = 3000 + demo.value("select sum(fills) from marts.unmapped_drugs")
    assert made["The commonest unmapped drugs"][-1][2] == text.about(total)
    enrolled = demo.value(
        "select count(distinct person_id) from marts.enrollment_spans where date '2025-02-14' between start_date and coalesce(end_date, '2100-01-01')"
    )
    [february] = [
        row[2] for row in made["Claims and members by month"] if row[:2] == ["Eligibility", "2025-02"]
    ]
    assert int(february.replace(",", "")) == pytest.approx(enrolled, rel=0.01)


def test_the_week_s_changes_and_the_effect_of_calls(planted):
    with planted(
        """
        insert into marts.rate_history select * replace (as_of_date - 7 as as_of_date, rate - 0.02 as rate) from marts.rate_history;
        insert into marts.outreach_changes by name
        select 'p' || range as person_id, 'statins' as measure, date '2026-09-23' as previous_as_of_date,
            if(range < 3, 'filled', 'newly_overdue') as change from range(45);
        delete from marts.intervention_effects;
        insert into marts.intervention_effects by name
        select program, 'statins' as measure, 'refilled_in_30_days' as outcome, 'randomised' as design, members,
            90 as comparison_members, 0.081 as estimate, 0.02 as lower, 0.142 as upper
        from (values ('calls', 300), ('Ann Lee', 1)) as programs(program, members)
        """
    ) as marts:
        (members, rates), calls = section(marts, "week").figures, section(marts, "calls")
    assert members.table.rows == [["Statins", "40", "under 11", "0", "0", "0"]]
    assert {row[4] for row in rates.table.rows} == {"+2.0"}
    assert [row[-2:] for row in calls.figures[0].table.rows] == [["+8.1", "+2.0 to +14.2"]]
    assert "Ann Lee" not in repr(calls) and "withheld" in calls.notes[0]


def test_the_command_in_the_report_writes_the_call_list(demo, html, tmp_path):
    command = shlex.split(unescape(re.search("<pre>(.*?)</pre>", html)[1]).replace("DIR", str(demo.out)))
    assert adherence(*command[1:], cwd=tmp_path).returncode == 0
    assert (tmp_path / "calls.xlsx").exists()


def test_each_step_of_a_survival_curve_is_right_and_hides_enough_events(demo, html):
    points = [row for row in tables(html, "survival")["Dropout"] if row["Group"] == "Drinks: 1"]
    assert len(points) > 5
    curve = "from marts.survival_curves where analysis = 'dropout' and group_name = '1' and time <= ?"
    before = 0
    for point in points:
        [(events, survival)] = demo.rows(
            f"select sum(events), min(survival) {curve}", float(point["Time (months_followed)"])
        )
        assert point["Free of the event"] == f"{survival:.0%}"
        assert events - before not in range(1, 11)
        before = events


def test_no_person_or_provider_is_named(demo, html):
    ids = demo.rows(
        "select person_id from marts.pdc union select person_id from marts.mems_summary "
        "union select person_id from marts.joint_residuals union select npi from marts.provider_scorecards"
    )
    named = {value for (value,) in ids if len(value) > 4}
    assert len(named) > 1000
    assert not named & set(re.findall(r"[\w-]+", unquote(html)))


def test_names_stay_text_in_the_page_and_in_csv(planted, monkeypatch):
    monkeypatch.setattr(page, "SECTIONS", ["rates"])
    with planted(copied(MARKUP)) as marts:
        html = page.render(marts)
    assert "<script" not in html and html.count("<svg") == html.count("</svg>")
    assert "=1+1&lt;/text&gt;" in re.search("<svg.*?</svg>", html)[0]
    assert "'" + MARKUP in [row["Payer"] for row in next(iter(tables(html, "rates").values()))]


def test_a_small_payer_costs_a_large_one_nothing_and_no_total_gives_it_away(planted, monkeypatch):
    monkeypatch.setattr(page, "SECTIONS", ["rates", "measures"])

    def report(adherent):
        small = (
            f"numerator = {adherent}, denominator = 50, rate = {adherent} / 50, rate_lower = {adherent} / 60"
        )
        marts = ["measure_rates", "measure_rates_by_group", "rates_to_date"]
        changes = [
            f"update marts.{mart} set {small if mart != 'rates_to_date' else small.rpartition(',')[0]} where payer = 'commercial'"
            for mart in marts
        ]
        with planted(
            ";".join([*changes, "delete from marts.rate_forecasts where payer = 'commercial'"])
        ) as changed:
            return page.render(changed)

    html = report(47)
    assert html == report(40) == report(49) != report(39)
    assert "80% or more" in html and "of 5 stars" in html


def test_a_payer_of_a_few_people_is_not_named(planted):
    with planted(
        PLANS["small second payer"]
        + "update marts.measure_rates set denominator = 1, numerator = 1 where payer = 'commercial'"
    ) as marts:
        for name in ("rates", "measures"):
            assert (
                "commercial" not in repr(made := section(marts, name))
                and "not listed (1 here)" in made.notes[0]
            )


def test_a_warehouse_without_counts_of_people_shows_no_named_analysis(planted):
    """A selection or an earlier release leaves the counts out, and has the Part D rates alone."""
    with planted(
        "delete from marts.analysis_levels; alter table marts.baseline_characteristics drop people; alter table marts.input_summary drop rows_denied; delete from marts.measure_rates"
    ) as marts:
        for name in ("baseline", "classifiers", "mixed", "joint", "effects"):
            assert not (made := section(marts, name)).figures and "withheld" in made.notes[0]
        assert section(marts, "rates").cards and section(marts, "quality").cards


def test_a_warehouse_that_lacks_the_newest_columns_still_has_a_report(planted):
    with planted(
        "alter table marts.rate_history drop payer_code; alter table marts.cohort_hypotheses drop subjects_apart"
    ) as marts:
        assert not any(figure.title.startswith("Rates") for figure in section(marts, "week").figures)
        titles = [figure.title for figure in section(marts, "cohorts").figures]
    assert titles and not any("goes with adherence" in title for title in titles)


def test_the_internal_report_is_exact(demo, planted):
    with planted(PLANS["tiny plan"]) as marts, privacy.lifted():
        expected = marts.rows(
            "from marts.measure_rates where measure = 'statins' order by measurement_year desc"
        )[0]
        rates, baseline = section(marts, "rates"), section(marts, "baseline").figures[0].table
    assert not rates.notes and 0 < expected.denominator - expected.numerator < 11
    row = [
        "medicare",
        "Adherence to statins",
        f"{expected.denominator}",
        f"{expected.numerator}",
        f"{expected.rate:.1%}",
    ]
    assert row in [found[:5] for found in rates.figures[0].table.rows]
    [(women, share)] = demo.rows(
        "select n_at_level, percent from marts.baseline_characteristics where analysis = 'cap_trial' and level = 'female' and group_name is null"
    )
    assert ["Gender: female", f"{women} ({share:.1f}%)"] in [found[:2] for found in baseline.rows]


def test_an_outlier_shows_nowhere(planted):
    """However many visits one subject has, and however extreme, the profile stays where the others are."""
    with planted(
        "insert into marts.joint_residuals select one.* replace (987654 as observed) "
        "from (from marts.joint_residuals order by person_id, visit limit 1) as one, range(5000)"
    ) as marts:
        profile = section(marts, "joint").figures[0].table.rows
    assert profile and max(float(cell.replace(",", "")) for row in profile for cell in row[2:] if cell) < 10


def test_ten_people_make_no_figure(planted):
    with planted(
        "delete from marts.mems_summary where person_id > 'CAP010';"
        "delete from marts.pdc where person_id not in (select distinct person_id from marts.pdc order by 1 limit 10);"
        "delete from marts.pdc_clusters where person_id not in (select person_id from marts.pdc);"
        "update marts.measure_rates set denominator = 5, numerator = 4; delete from marts.monthly_rates;"
        "update marts.survival_groups set events = 10;"
        "update marts.survival_fits set events = 10; update marts.mixed_fits set subjects = 10"
    ) as marts:
        for name in ("caps", "coverage", "rates", "survival", "mixed"):
            made = section(marts, name)
            assert not made.cards and "fewer than 11" in made.notes[0]
            assert [f.title for f in made.figures if f.table.rows and f.title != "New prescriptions"] == []


def test_sections_without_data_are_left_out(planted):
    with planted("""update marts.build_info set objects = '["mems_summary"]'""") as marts:
        assert list(page.sections(marts)) == ["caps"]


@pytest.mark.parametrize("is_internal", [False, True])
def test_the_size_does_not_grow_with_the_membership(planted, monkeypatch, is_internal):
    monkeypatch.setattr(
        page, "SECTIONS", ["caps", "mixed"] if is_internal else ["coverage", "providers", "mixed"]
    )

    def size(copies):
        noise = "hash(t.rowid, range) % 1000 / 10000"
        changes = {
            "mems_intervals" if is_internal else "pdc": "person_id || '-' || range as person_id",
            "mixed_residuals": f"person_id || '-' || range as person_id, population_fitted + {noise} as population_fitted",
            "provider_scorecards": f"npi || range as npi, adjusted_rate - {noise} as adjusted_rate",
        }
        grow = "create or replace table marts.{0} as select t.* replace ({1}) from marts.{0} as t, range({2})"
        statements = [grow.format(name, change, copies) for name, change in changes.items()]
        with planted(";".join(statements)) as marts, privacy.lifted(is_internal):
            return len(page.render(marts))

    assert size(100) < 1.1 * size(20)


ODD_MARTS = {
    "rates": "update marts.measure_rates set numerator = 0, denominator = 0; delete from marts.measure_rates_by_group",
    "spending": "update marts.spending_by_adherence set medical_cost = null, total_cost = null;"
    "update marts.use_rates set ed_visits_per_1000 = null, medical_pmpm = null; update marts.adherence_worth set difference = null",
    "providers": "delete from marts.provider_scorecards where npi > (select min(npi) from marts.provider_scorecards);"
    "update marts.variation set effective_events = 5, ratio = 1",
    "waste": "update marts.waste_summary set paid_amount = null; update marts.opioid_rates set numerator = 0",
    "risk": "update marts.risk_coefficients set estimate = 0, standardized_estimate = 0; update marts.risk_validation set auc = null",
    "lasso": "delete from marts.lasso_fits where analysis != 'survey'; update marts.lasso_path set standardized_estimate = 0;"
    "update marts.lasso_coefficients set standardized_estimate = 0; delete from marts.lasso_cv where step > 1",
    "classifiers": "update marts.classifier_choice set nested_auc = null; update marts.classifier_scores set auc = null;"
    "delete from marts.classifier_calibration where label = 'global_adherent'",
    "caps": "update marts.mems_summary set percent_self_reported = null; update marts.mems_characteristics set n = 3",
    "baseline": "delete from marts.baseline_characteristics where group_name is not null;"
    "update marts.baseline_characteristics set p_value = null",
    "mixed": "update marts.mixed_fits set time_column = null; update marts.mixed_trajectories set time = null, profile = null;"
    "update marts.mixed_random_effects set estimate = 0",
    "survival": "update marts.survival_fits set group_column = null, log_rank_p_value = null;"
    "update marts.survival_curves set ci_lower = null, ci_upper = null;"
    "update marts.cox_coefficients set hazard_ratio_upper = 'inf', hazard_ratio_lower = 0",
    "joint": "update marts.joint_residuals set time = 0; update marts.joint_characteristics set n_at_level = 2",
}


def test_missing_and_constant_values_are_drawn_or_left_blank(planted, monkeypatch):
    monkeypatch.setattr(page, "SECTIONS", list(ODD_MARTS))
    with planted(";".join(ODD_MARTS.values())) as marts:
        html = page.render(marts)
    assert re.findall(r'<section id="(\w+)"', html) == [*ODD_MARTS, "about"]
    assert not re.findall(r"(?i).{30}\b(?:nan|inf|<NA>)\b", html)


def test_a_histogram_parts_at_the_threshold_and_agrees_with_the_rate(demo, html):
    bands = [row for row in tables(html, "coverage")["How PDC is spread"] if row["Drug class"] == "Statins"]
    starts = [int(band["PDC, lower"].removesuffix("%")) for band in bands]
    assert starts[0] == 0 and 80 in starts
    latest = "from marts.pdc where drug_class = 'statins' and period_start = (select max(period_start) from marts.pdc)"
    for band, start, end in zip(bands, starts, [*starts[1:], 101], strict=True):
        [(people, everyone)] = demo.rows(
            f"select count_if(100 * days_covered >= ? * days_observed and 100 * days_covered < ? * days_observed), count(*) {latest}",
            start,
            end,
        )
        assert people not in range(1, 11) and band["Share of members"] == f"{people / everyone:.0%}"


def test_warnings_reach_the_first_screen_without_their_counts(planted):
    with planted(
        "insert into marts.data_findings values ('pharmacy_claim', 'unmatched_reversals', '3 reversals match no fill');"
        "update marts.mems_summary set openings = 0 where person_id = 'CAP001'"
    ) as marts:
        made = section(marts, "quality")
    assert [(card.value, card.is_warning) for card in made.cards] == [("2", True)]
    assert not re.search(r"\d", "".join(made.notes))

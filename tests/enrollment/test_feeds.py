"""Enrollment as systems send it. Each case has a payer of its own, so that one build holds them all."""

from datetime import date, timedelta

import pytest

from tests.support import adherence, build, refusal, write_inputs

FILES = ["2025-01", "Jul2025", "2025-10"]


def span(person, start, end=None, **others):
    return {"person_id": person, "enrollment_start_date": start, "enrollment_end_date": end} | others


def months(person, first, last, year=2025, **others):
    return [
        {"person_id": person, "enrollment_month": f"{year}{month:02}"} | others
        for month in range(first, last + 1)
    ]


def stayers(name, start="2020-01-01"):
    return [span(f"{name}{number}", start) for number in range(3)]


def monthly_stayers(name, first, last):
    return [row for number in range(3) for row in months(f"{name}{number}", first, last)]


def fills(person, *days, supply=90, drug="atorvastatin", **others):
    return [
        {"person_id": person, "dispensing_date": day, "days_supply": supply, "drug_name": drug} | others
        for day in days
    ]


# For each payer, the rows of the first file, the second and the third.
ELIGIBILITY = {
    "snapshots": [
        [
            *stayers("s"),
            *stayers("t"),
            span("ended", "2025-01-01"),
            span("shortened", "2025-01-01", "2025-12-31"),
            span("moved", "2025-01-01"),
            span("new_plan", "2025-01-01", plan="X"),
            span("missing", "2025-01-01"),
            span("returns", "2025-01-01"),
            span("history", "2023-01-01", "2023-06-30"),
            span(
                "corrected",
                "2025-01-01",
                hospice_flag=1,
                birth_date="2015-01-01",
                death_date="2025-05-01",
                gender="F",
            ),
            span("old_id", "2025-01-01"),
        ],
        [
            *stayers("s"),
            *stayers("t"),
            span("ended", "2025-01-01", "2025-06-15"),
            span("shortened", "2025-01-01", "2025-03-31"),
            span("moved", "2025-03-01"),
            span("new_plan", "2025-05-01", plan="Y"),
            span("history", "2025-02-01"),
            span("corrected", "2025-01-01", hospice_flag=0, birth_date="1951-01-01", gender="M"),
            span("middle_id", "2025-06-01"),
        ],
        [span("returns", "2025-09-01")],
    ],
    "changes": [
        [*stayers("c"), span("changed", "2025-01-01"), span("hospice_spell", "2025-01-01")],
        [
            span("changed", "2025-01-01", "2025-04-30"),
            span("hospice_spell", "2025-03-01", "2025-03-31", hospice_flag=1),
        ],
    ],
    "own periods": [stayers("o", "2025-01-01"), stayers("o", "2025-07-01")],
    "own months": [monthly_stayers("m", 1, 6) + months("left", 1, 6), monthly_stayers("m", 7, 11)],
    "all months": [
        monthly_stayers("a", 1, 6) + months("withdrawn", 1, 6),
        monthly_stayers("a", 1, 11) + months("withdrawn", 1, 4),
    ],
    "lags": [
        monthly_stayers("l", 1, 9)
        + months("lag_left", 1, 8)
        + months("mover", 1, 9)
        + months("joiner", 1, 1, 2026)
    ],
    "ahead": [monthly_stayers("h", 1, 12) + months("mover", 10, 12) + months("ahead_left", 1, 11)],
    "closed": [monthly_stayers("x", 1, 3)],
    "cover": [
        [
            span("medical_only", "2025-01-01", "2025-06-30", drug_coverage="Y", medical_coverage="N"),
            span("medical_only", "2025-07-01", drug_coverage="N"),
        ]
    ],
    "Acme  Health": [[span("cased", "2025-01-01", "2025-03-15")]],
    "ACME HEALTH": [[span("cased", "2025-03-16"), span("both", "2025-01-01"), span("either", "2025-01-01")]],
    "other": [
        [
            span("both", "2025-01-01"),
            span("either", "2025-01-01"),
            span("esrd", "2025-01-01", medicare_status_code="21"),
            span("died_before", "2025-01-01", death_date="2015-03-01"),
            span("born_after", "2025-01-01", birth_date="2050-01-01"),
            span("late_claim", "2025-01-01", death_date="2025-03-28"),
        ]
    ],
}
TWICE = ["2025-01-01", "2025-04-01"]
FILLS = [
    *(
        row
        for person in [
            "corrected",
            "old_id",
            "cased",
            "either",
            "esrd",
            "died_before",
            "born_after",
            "late_claim",
            "medical_only",
        ]
        for row in fills(person, *TWICE)
    ),
    *fills("new_id", "2025-08-20", supply=30),
    *fills("both", *TWICE, payer="acme health"),
    *fills("both", "2025-07-01", supply=30, payer="OTHER"),
    *fills("both", "2025-08-01", supply=30, payer="cash"),
    *fills("either", *TWICE, drug="metformin"),
    *fills("either", "2025-05-01", drug="insulin glargine", payer="other"),
]


def write_files(folder, files):
    """Every file gets every column, as the files of one feed have."""
    blank = dict.fromkeys(column for rows in files.values() for row in rows for column in row)
    write_inputs(
        folder / "eligibility", **{name: [blank | row for row in rows] for name, rows in files.items()}
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("enrollment")
    links = [("old_id", "middle_id"), ("middle_id", "new_id"), ("new_id", "new_id")]
    write_inputs(
        root / "in",
        {"as_of_date": date(2025, 11, 15)},
        pharmacy_claim=FILLS,
        medical_claim=[{"person_id": "medical_only", "claim_start_date": "2025-08-01", "paid_amount": 10}],
        person_links=[{"person_id": old, "current_person_id": new} for old, new in links],
    )
    files = {name: [] for name in FILES}
    for payer, parts in ELIGIBILITY.items():
        for name, rows in zip(FILES, parts, strict=False):
            files[name] += [row | {"payer": payer} for row in rows]
    write_files(root / "in", files)
    explained = "final_fills part_d_shifted_fills status_spans uncounted_rows shifted_fills coverage_spans pdc_by_ingredient"
    marts = f"outreach pdc part_d_spans data_findings dim_member linked_ids input_summary member_use data_range {explained}"
    return build(root / "in", root / "out", *marts.split())


@pytest.mark.parametrize(
    ("person", "spans"),
    [
        ("s0", "2020-01-01.."),
        ("hospice_spell", "2025-01-01.."),
        ("ended", "2025-01-01..2025-06-15"),
        ("shortened", "2025-01-01..2025-03-31"),
        ("moved", "2025-03-01.."),
        ("new_plan", "2025-01-01.."),
        ("missing", "2025-01-01..2025-06-30"),
        ("returns", "2025-01-01..2025-06-30 2025-09-01.."),
        ("history", "2023-01-01..2023-06-30 2025-02-01.."),
        ("corrected", "2025-01-01.."),
        ("new_id", "2025-01-01.."),
        ("c0", "2020-01-01.."),
        ("changed", "2025-01-01..2025-04-30"),
        ("o0", "2025-01-01.."),
        ("m0", "2025-01-01.."),
        ("left", "2025-01-01..2025-06-30"),
        ("a0", "2025-01-01.."),
        ("withdrawn", "2025-01-01..2025-04-30"),
        ("l0", "2025-01-01.."),
        ("lag_left", "2025-01-01..2025-08-31"),
        ("mover", "2025-01-01..2025-09-30 2025-10-01.."),
        ("h0", "2025-01-01.."),
        ("ahead_left", "2025-01-01..2025-11-30"),
        ("x0", "2025-01-01..2025-03-31"),
        ("cased", "2025-01-01.."),
        ("died_before", "2025-01-01.."),
        ("late_claim", "2025-01-01..2025-03-28"),
    ],
)
def test_spans(built, person, spans):
    found = built.rows(
        "select start_date, end_date from marts.enrollment_spans where person_id = ? order by 1", person
    )
    assert " ".join(f"{start}..{end or ''}" for start, end in found) == spans


def test_a_later_file_corrects_traits_and_flags(built):
    assert built.rows(
        "select birth_date, death_date, gender from marts.dim_member where person_id = 'corrected'"
    ) == [(date(1951, 1, 1), None, "male")]


def test_replaced_rows_are_counted(built):
    # Six stayers, four corrected spans, one change, and the first file's 24 cumulative months.
    assert built.value("select rows_replaced from marts.input_summary where input = 'eligibility'") == 35


def test_part_d(built):
    assert built.rows(
        "select person_id, payer, days_covered, exclusion_reason from marts.part_d_adherence "
        "where measure = 'statins' and person_id != 'late_claim' order by all"
    ) == [
        ("born_after", "other", 180, None),
        ("both", "ACME HEALTH", 180, None),
        ("both", "other", 30, "one_fill_date"),
        ("cased", "ACME HEALTH", 180, None),
        ("corrected", "snapshots", 180, None),
        ("died_before", "other", 180, None),
        ("either", "ACME HEALTH", 180, None),
        ("either", "other", 180, None),
        ("esrd", "other", 180, "esrd"),
        ("medical_only", "cover", 180, None),
        ("new_id", "snapshots", 210, None),
    ]


def test_an_excluding_fill_counts_for_its_payer_alone(built):
    assert built.rows(
        "select payer, exclusion_reason from marts.part_d_adherence where measure = 'diabetes' order by 1"
    ) == [
        ("ACME HEALTH", None),
        ("other", "insulin"),
    ]


def test_the_trace_follows_the_payer_on_the_claim(built):
    assert built.rows(
        "select payer, sum(days_counted) from marts.part_d_spans where person_id = 'both' and state = 'covered' group by 1 order by 1"
    ) == [("ACME HEALTH", 180), ("other", 30)]


def test_outreach_has_each_payer_with_its_own_last_fill(built):
    assert built.rows(
        "select payer, last_days_supply from marts.outreach where person_id = 'both' order by 1"
    ) == [
        ("ACME HEALTH", 90),
        ("other", 30),
    ]


def test_each_measure_observes_its_own_cover(built):
    assert built.value("select days_observed from marts.pdc where person_id = 'medical_only'") == 181
    days = (date(2025, 11, 15) - date(2025, 7, 1)).days + 1
    assert built.value("select enrolled_days from marts.member_use where person_id = 'medical_only'") == days


def test_warnings(built):
    found = dict(built.rows("select finding, message from marts.data_findings"))
    assert "eligibility/2025-01.csv, row" in found["impossible_death_dates"]
    assert found["impossible_birth_dates"].startswith("1 people")
    assert found["missing_from_snapshot"].startswith("2 spans")
    assert "lags it ends on 2025-09-30" in found["eligibility_lags"]
    assert "cash" in found["unenrolled_payers"]
    assert "rejected_share" not in found
    assert "Eligibility through: 2025-09-30 (lags)" in built.printed


def test_old_ids_are_listed_and_explained(built):
    assert "new_id" in adherence("explain", "old_id", "--out", built.out).stdout
    assert built.rows("from marts.linked_ids order by 1") == [("middle_id", "new_id"), ("old_id", "new_id")]


def test_eligibility_through_overrides_the_data(tmp_path):
    settings = {"as_of_date": date(2025, 11, 15), "eligibility_through": date(2025, 11, 30)}
    rows = [*monthly_stayers("m", 1, 10), *months("stays", 1, 11), {"person_id": "no month"}]
    folder = write_inputs(
        tmp_path / "in",
        settings | {"max_rejected_share": 0.1},
        eligibility=rows,
        pharmacy_claim=fills("m0", *TWICE),
    )
    built = build(folder, tmp_path / "out", "enrollment_spans", "data_findings")
    assert built.rows("select end_date, count(*) from marts.enrollment_spans group by 1 order by 1") == [
        (date(2025, 10, 31), 3),
        (None, 1),
    ]
    assert "1 of 42 eligibility rows are rejected" in built.printed


def test_fills_tell_a_payer_that_ended_from_one_that_lags(tmp_path):
    rows, claims = [], []
    for payer, last_month, last_fill in [("current", 11, 318), ("lags", 7, 318), ("ended", 9, 272)]:
        for number in range(20):
            rows += months(f"{payer}{number}", 1, last_month, payer=payer)
            days = [date(2025, 1, 1) + timedelta(day) for day in range(number, last_fill, 30)]
            claims += fills(f"{payer}{number}", *days, supply=30)
    folder = write_inputs(
        tmp_path / "in", {"as_of_date": date(2025, 11, 15)}, eligibility=rows, pharmacy_claim=claims
    )
    built = build(folder, tmp_path / "out", "enrollment_spans")
    assert built.rows("select distinct payer, end_date from marts.enrollment_spans order by 1") == [
        ("current", None),
        ("ended", date(2025, 9, 30)),
        ("lags", None),
    ]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (
            {"active": [span("s0", "2025-01-01")], "termed": [span("s0", "2025-01-01", "2025-06-30")]},
            ["active.csv", "termed.csv"],
        ),
        (
            {"part1": [*stayers("s"), span("gone", "2025-01-01")], "part2": stayers("s")},
            ["part1.csv", "part2.csv"],
        ),
    ],
)
def test_names_that_leave_the_result_open_are_refused(tmp_path, files, named):
    write_files(write_inputs(tmp_path / "in", pharmacy_claim=fills("s0", *TWICE)), files)
    message = refusal(
        adherence("run", tmp_path / "in", "--out", tmp_path / "out", "--select", "enrollment_spans")
    )
    assert all(name in message for name in named)


@pytest.mark.parametrize(
    ("pairs", "fault"),
    [(["AB", "BC", "CA"], "cycle"), (["AB", "BA"], "cycle"), (["AB", "AC"], "two different")],
)
def test_links_without_one_current_id_are_refused(tmp_path, pairs, fault):
    links = [{"person_id": old, "current_person_id": new} for old, new in pairs]
    folder = write_inputs(tmp_path / "in", pharmacy_claim=fills("A", *TWICE), person_links=links)
    message = refusal(adherence("run", folder, "--out", tmp_path / "out", "--select", "final_fills"))
    assert fault in message
    assert "person_links.csv, row" in message


def test_a_payer_under_another_name_on_the_claims_is_refused(tmp_path):
    folder = write_inputs(
        tmp_path / "in",
        pharmacy_claim=fills("A", *TWICE, payer="Acme"),
        eligibility=[span("A", "2025-01-01", payer="H1234")],
    )
    assert "most often Acme" in refusal(
        adherence("run", folder, "--out", tmp_path / "out", "--select", "part_d_rates")
    )

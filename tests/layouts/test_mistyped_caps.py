"""Cap files with a mistyped year."""

from tests.support import build, write_inputs


def test_a_mistyped_year_is_set_aside_and_an_open_end_is_not(tmp_path):
    def spans(*rows, **more):
        return [{"person_id": who, "start_date": start, "end_date": end, **more} for who, start, end in rows]

    people = ["a", "b", "c", "d", "e"]
    periods = spans(
        *((person, "2025-01-01", "2025-01-10") for person in people),
        ("a", "2025-01-11", "2205-01-20"),
        ("b", "1925-01-11", "2025-01-20"),
        ("e", "1925-01-11", "1925-01-20"),
        doses_per_day=1,
    )
    gaps = spans(
        ("a", "2025-01-03", "2205-01-04"),
        ("b", "1925-01-03", "2025-01-04"),
        ("c", "2025-01-09", "9999-12-31"),
        ("d", "1900-01-01", "2025-01-03"),
    )
    openings = [{"person_id": "a", "opened_at": f"{year}-01-05 08:00:00"} for year in (1925, 2025)]
    folder = write_inputs(
        tmp_path / "in",
        {"max_rejected_share": 0.6},
        monitoring_periods=periods,
        monitoring_gaps=gaps,
        openings=openings,
    )
    warehouse = build(folder, tmp_path / "out", "mems_summary", "rejection_reasons")
    assert warehouse.rows(
        "select person_id, days_followed, days_in_gaps, openings from marts.mems_summary order by 1"
    ) == [("a", 10, 0, 1), ("b", 10, 0, 0), ("c", 10, 2, 0), ("d", 10, 3, 0)]
    assert dict(warehouse.rows("select reason, rejected_rows from marts.rejection_reasons")) == {
        "the period is over 10,000 days": 2,
        "the gap is over 10,000 days": 2,
        "the periods of this subject span over 10,000 days": 2,
    }

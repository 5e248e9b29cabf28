"""Rows that can be read in two ways are settled by what the rest of their feed does, or else stop the run."""

import pytest

from tests.claims.test_ledger import fill, line, standing, write_files
from tests.support import adherence, build, refusal, write_inputs

TURNED_FILL = [fill("a"), fill("a", -30), fill("a", -30, file=2), fill("a", file=2)]
TURNED_LINE = [line("a"), line("a", -100), line("a", -100, file=2), line("a", file=2)]
FAR_REPLACEMENT = [fill("a"), fill("a", 90, "04-20", status="replacement")]
PRICED_VOID = [fill("", paid=10), fill("", paid=12, status="void")]


def many(name, rows, stand, count=24):
    return {f"{name} {number}": (rows, stand) for number in range(count)}


FEEDS = {
    "in order, with an id for each claim": {
        "pharmacy_claim": many("reversed", [fill("a"), fill("a", -30)], [])
        | many("refilled", [fill("a"), fill("b", on="04-01")], [0, 1])
        | {
            "rebill": (TURNED_FILL, [3]),
            "repeat": ([fill("a"), fill("a", -30), fill("a", file=2), fill("a", -30, file=2)], []),
            "corrected date": (FAR_REPLACEMENT, [1]),
        },
        "medical_claim": many("reversed", [line("a"), line("a", -100)], []) | {"rebill": (TURNED_LINE, [3])},
    },
    "shuffled, with prescription numbers and voids in place": {
        "pharmacy_claim": many("reversed", [fill("a"), fill("a", -30)], [], 4)
        | many("reversed first", [fill("a", -30), fill("a")], [], 4)
        | many("refilled", [fill("a"), fill("a", on="04-01")], [0, 1], 4)
        | many("abandoned", [fill("", paid=0, status="void")], [], 4)
        | {
            "repeat": (TURNED_FILL, []),
            "corrected refill": (FAR_REPLACEMENT, [0, 1]),
            "corrected earlier fill": ([fill("a"), fill("a", on="01-05", status="replacement")], [0, 1]),
            "void of its own": (PRICED_VOID, [0]),
            "unpaid void of its own": ([fill("", paid=10), fill("", paid=0, status="void")], [0]),
        },
        "medical_claim": many("reversed first", [line("a", -100), line("a")], [], 4)
        | {"repeat": (TURNED_LINE, [])},
    },
    "too small to tell, where it does not matter": {
        "pharmacy_claim": {
            "billed anew": ([*TURNED_FILL, fill("a", 90, file=3)], [4]),
            "the same order twice": ([fill("a", -30), fill("a"), *TURNED_FILL[2:]], []),
            "the other fill is reversed": ([*FAR_REPLACEMENT, fill("a", -30)], [1]),
            "named": ([fill("a"), fill("b", 90, "04-20", of="a")], [1]),
        },
    },
}


@pytest.mark.parametrize("feed", FEEDS)
def test_the_feed_settles_its_open_rows(tmp_path, feed):
    models = {"pharmacy_claim": "int_fills", "medical_claim": "int_medical_lines"}
    write_inputs(tmp_path / "in", {"as_of_date": "2025-12-31"})
    places = {name: write_files(tmp_path / "in" / name, cases) for name, cases in FEEDS[feed].items()}
    built = build(tmp_path / "in", tmp_path / "out", "input_summary", *models.values()), places
    for name, cases in FEEDS[feed].items():
        for case, (_, expected) in cases.items():
            assert standing(built, models[name], name, case) == expected, (name, case)


@pytest.mark.parametrize(
    ("name", "rows", "place", "remedy"),
    [
        ("pharmacy_claim", TURNED_FILL, "2025-02.csv, row 3", "processed_at"),
        ("medical_claim", TURNED_LINE, "2025-02.csv, row 3", "processed_at"),
        ("pharmacy_claim", FAR_REPLACEMENT, "2025-01.csv, row 3", "claim_status paid"),
        ("pharmacy_claim", PRICED_VOID, "2025-01.csv, row 3", "Add claim_id"),
    ],
)
def test_a_row_that_stays_open_stops_the_run(tmp_path, name, rows, place, remedy):
    write_files(tmp_path / "in" / name, {"SECRET": (rows, None)})
    message = refusal(adherence("run", tmp_path / "in", "--out", tmp_path / "out", "--select", "int_fills"))
    assert f"{name}/{place}" in message and remedy in message and "SECRET" not in message

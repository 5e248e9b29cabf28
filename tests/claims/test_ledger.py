"""Which version of a claim stands, on cases worked by hand. Each case is a member of one input folder."""

import pytest

from tests.support import adherence, build, refusal, write_inputs

DRUGS = [
    {"ndc_code": "11111222233", "ingredient": "atorvastatin", "strength": 20, "strength_unit": "mg"},
    {"rxnorm_code": "901", "ingredient": "atorvastatin"},
    {"rxnorm_code": "902", "ingredient": "atorvastatin", "strength": 40, "strength_unit": "mg"},
]
NAMES = {
    "file": "file", "of": "original_claim_id", "status": "claim_status", "drug": "drug_name", "ndc": "ndc_code",
    "rxnorm": "rxnorm_code", "paid": "paid_amount", "copay": "copayment_amount", "line": "claim_line_number",
    "code": "hcpcs_code", "bill": "bill_type_code",
}  # fmt: skip


def row(claim, at=None, **columns):
    return {"claim_id": claim, "file": 1, "processed_at": at and f"2025-06-{at:02}"} | {
        NAMES.get(name, name): value for name, value in columns.items()
    }


def fill(claim, supply=30, on="03-01", **columns):
    coded = {} if {"ndc", "rxnorm"} & set(columns) else {"drug": "atorvastatin 20 mg"}
    return row(claim, days_supply=supply, dispensing_date=on and f"2025-{on}", **coded | columns)


def two_lines(claim, **columns):
    return [
        fill(claim, line=1, paid=10, **columns),
        fill(claim, line=2, paid=7, drug="lisinopril", **columns),
    ]


def only_id(claim, supply="", **columns):
    return fill(claim, supply, "", drug="", status="reversal", **columns)


def line(claim, cost=100, on="03-01", **columns):
    return row(
        claim,
        allowed_amount=cost,
        claim_start_date=on and f"2025-{on}",
        **{"line": 1, "code": "99213"} | columns,
    )


# The rows that must stand are given by their places in the list.
FILLS = {
    "denied": ([fill("a", status="DENIED"), fill("b", status="Paid"), fill("c", "", status="rejected")], [1]),
    "denied as a duplicate": ([fill("a", at=1), fill("a", status="denied", at=2, file=2)], [0]),
    "void, and rebilled": ([fill("b"), fill("a", status="REVERSED")], [0]),
    "void in a later file": ([fill("a"), fill("a", status="void", paid=0, file=2)], []),
    "void in a later row": ([fill("a"), fill("a", status="void")], []),
    "void without ids": ([fill(""), fill("", status="void", file=2)], []),
    "void, then paid": ([fill("a", status="void"), fill("a", file=2)], [1]),
    "void with its reversal": ([fill("c"), fill("a", status="reversed"), fill("b", -30, status="reversed")], [0]),
    "void by id alone": ([fill("a"), fill("a", "", "", drug="", status="void", file=2)], []),
    "void without ids or amounts": ([fill("", paid=10, quantity=30), fill("", paid=0, quantity=0, status="void")], []),
    "void without ids or a supply": ([fill("", paid=10), fill("", 0, status="void", file=2)], []),
    "void without an id, of a fill with one": ([fill("a", paid=10), fill("", paid=10, status="void")], []),
    "void without ids, of one of two fills": ([fill("a", 90), fill("b"), fill("", status="void")], [0]),
    "void without ids, then billed again": ([fill("", paid=10), fill("", paid=0, status="void"), fill("", paid=12)], [2]),
    "void without ids, ahead of its rebill": ([fill("", paid=8, status="void"), fill("", paid=10)], [1]),
    "void without ids, processed later": ([fill("", paid=0, status="void", at=2), fill("", paid=10, at=1)], []),
    "void without ids, in an overlap": (
        [fill("", paid=0, status="void"), fill("", paid=10), fill("", paid=10, file=2), fill("", paid=0, status="void", file=2)], [2],
    ),
    "two lines reversed by id alone": ([*two_lines("a"), only_id("a", file=2)], []),
    "two lines reversed by a named id": ([*two_lines("a"), fill("b"), only_id("c", of="a")], [2]),
    "two drugs reversed by id alone": ([fill("a"), fill("a", 90, drug="lisinopril"), only_id("a")], []),
    "two lines reversed, and one billed again": ([*two_lines("a"), only_id("a", file=2), fill("a", line=1, file=3)], [3]),
    "two lines of the last refill reversed": ([*two_lines("a", on="01-30"), *two_lines("a"), only_id("a", file=2)], [0, 1]),
    "two lines of a replacement reversed": ([*two_lines("a"), *two_lines("b", of="a", file=2), only_id("c", of="a", file=3)], []),
    "one line reversed by its number": ([*two_lines("a"), only_id("a", line=2, file=2)], [0]),
    "one line reversed by its amount": ([*two_lines("a"), only_id("a", paid=-7, file=2)], [0]),
    "two lines reversed by their total": ([*two_lines("a"), only_id("a", paid=-17, file=2)], []),
    "one line reversed by its supply": ([fill("a"), fill("a", 90, drug="lisinopril", line=2), only_id("a", -90, file=2)], [0]),
    "B2": ([fill("a", status="B1"), fill("b", status="b2")], []),
    "B3": ([fill("b", 90, status="B3"), fill("a", status="B1")], [0]),
    "reversal names its claim": ([fill("a"), fill("b"), fill("c", "", "", drug="", status="reversal", of="a")], [1]),
    "reversal names an absent claim": ([fill("b"), fill("c", status="reversal", of="a")], [0]),
    "reversal before its rebill": ([fill("b", -30, at=1), fill("c", at=2)], [1]),
    "two reversals, two fills": ([fill("a"), fill("b"), fill("c", -30), fill("d", -30)], []),
    "rebilled twice under new ids": ([fill(c, s) for c, s in zip("abcde", (30, -30, 30, -30, 30), strict=True)], [4]),
    "replacement moves everything": ([fill("a"), fill("b", 90, "04-20", drug="rosuvastatin", status="replacement", of="a")], [1]),
    "replacement under its own id": ([fill("a", 90, "03-12", status="replacement"), fill("a")], [0]),
    "replacement too soon for a refill": ([fill("a", 90), fill("a", 90, "03-25", status="replacement")], [1]),
    "replacement alone": ([fill("b", status="replacement", of="a")], [0]),
    "replacement of a refill not sent": (
        [fill("a", on="01-01"), fill("a", on="01-31"), fill("a", status="replacement")], [0, 1, 2],
    ),
    "a chain": ([fill("c", 60, of="b"), fill("b", 90, of="a"), fill("a")], [0]),
    "all name the first": ([fill("a"), fill("c", 60, of="a", at=3), fill("b", 90, of="a", at=2)], [1]),
    "each names the other": ([fill("a", of="b"), fill("b", 90, of="a")], [1]),
    "adjusted, then cancelled": ([fill("a"), fill("b", 90, status="replacement"), fill("c", 90, status="reversal")], []),
    "cancelled by its first id": ([fill("a"), fill("b", 90, of="a", file=2), fill("c", status="reversal", of="a", file=3)], []),
    "cancelled, then adjusted": ([fill("a"), fill("b", status="reversal"), fill("c", status="replacement")], [2]),
    "backed out and replaced at once": (
        [fill("a", at=1), fill("c", status="replacement", of="a", at=2), fill("b", -30, of="a", at=2)], [1],
    ),
    "a denied replacement": ([fill("a"), fill("b", 90, status="denied", of="a")], [0]),
    "replaced, and the first sent again": ([fill("a"), fill("b", 90, of="a", file=2), fill("a", file=3)], [1]),
    "one of two strengths replaced": (
        [fill("a"), fill("b", drug="atorvastatin 40 mg"), fill("c", 90, status="replacement")], [1, 2],
    ),
    "processed order": ([fill("a", at=9), fill("a", 90, at=2, file=2)], [0]),
    "a later file has no processed_at": ([fill("a", at=9), fill("a", 90, file=2)], [1]),
    "rebilled at once": ([fill("a", at=1), fill("a", at=5, file=2), fill("a", -30, at=5, file=2)], [1]),
    "restated, then reversed": ([fill("a", 90), fill("a", file=2), fill("a", -30, file=3)], []),
    "rebill ahead of its reversal": ([fill("a"), fill("a", 90, file=2), fill("a", -30, file=3)], [1]),
    "another date": ([fill("a"), fill("a", on="02-25", file=2)], [1]),
    "another drug": ([fill("a"), fill("a", drug="rosuvastatin", file=2)], [1]),
    "weekly refills": ([fill("a", 7), fill("a", 7, "03-07", file=2)], [0, 1]),
    "early refill": ([fill("a"), fill("a", on="03-20", file=2)], [0, 1]),
    "two drugs under one id": ([fill("a"), fill("a", drug="lisinopril"), fill("a", 90, file=2)], [1, 2]),
    "ids that count each file's rows": ([fill("1"), fill("1", on="03-02", drug="lisinopril", file=2)], [0, 1]),
    "ids lose zeros": ([fill("007"), fill("7.0", file=2)], [1]),
    "ids rounded": ([fill("1.2E+11"), fill("1.2E+11", on="03-05")], [0, 1]),
    "again without an id": ([fill("a", quantity=30), fill("", file=2)], [0]),
    "two again without ids": ([fill("a"), fill("b"), fill("", quantity=30, file=2), fill("", quantity=60, file=2)], [0, 1]),
    "one of two has an id": ([fill("a", quantity=30), fill("", quantity=30, file=2), fill("", quantity=60, file=2)], [0, 2]),
    "neither has an id": ([fill(""), fill("", paid=5, file=2)], [1]),
    "the copy is reversed": ([fill("a"), fill("", file=2), fill("", -30, file=2)], []),
    "reversed after its copy": ([fill("a"), fill("", file=2), fill("b", -30, file=3)], []),
    "two codings": ([fill("e", rxnorm="901"), fill("a", ndc="11111222233"), fill("n")], [1]),
    "two strengths in two codings": ([fill("e", rxnorm="902"), fill("a", ndc="11111222233")], [0, 1]),
    "reversed in another coding": ([fill("a", ndc="11111222233"), fill("b", -30)], []),
    "paid back": ([fill("a", paid=10), fill("b", paid=-10)], []),
    "paid back later": ([fill("a", paid=10), fill("a", on="04-15", paid=-10)], []),
    "paid back but for the copayment": ([fill("a", paid=3, copay=10), fill("b", paid=-3, copay=10)], []),
    "a change of price": ([fill("a", paid=10), fill("a", paid=-2, file=2)], [0]),
    "the copayment is over the cost": ([fill("a", paid=-3, copay=10)], [0]),
    "a change of price later": ([fill("a", paid=40), fill("a", on="04-15", paid=-2)], [0]),
    "a change of copayment": ([fill("a", paid=40, copay=5), fill("a", paid=0, copay=-5)], [0]),
    "a change of price under a new id": ([fill("a", paid=40, copay=10), fill("b", paid=-2, copay=10)], [0]),
    "placeholders": ([fill("a", of="~"), fill("b", on="03-05", of="~"), fill("c", of="XX", on="05-01"), fill("d", of="XX", on="06-01")], [0, 1, 2, 3]),
    "an overlap repeats the reversal": (
        [fill("a", at=1), fill("a", -30, at=5), fill("a", at=5, file=2), fill("a", -30, at=5, file=2)], [2],
    ),
    "a reversal before the first refill": ([fill("a", -30, "01-02"), fill("a", on="02-01", file=2)], [1]),
    "an early refill undone": ([fill("a"), fill("a", on="03-12", file=2), fill("a", -30, "03-12", file=2)], [0]),
    "a partial fill and the rest": ([fill("a", 10), fill("a", 20, "03-04")], [0, 1]),
    "replacement of an absent claim": ([fill("a"), fill("b", drug="atorvastatin 40 mg", status="replacement", of="z")], [0, 1]),
    "billed again after a named reversal": ([fill("a"), fill("x", -30, of="a", file=2), fill("a", file=3)], [2]),
    "replaced by nothing": ([fill("a"), fill("b", 0, status="replacement", of="a")], []),
    "two fills for two insurers": ([fill("a", payer="one", quantity=30), fill("b", payer="two", quantity=60)], [0, 1]),
    "two payers": ([fill("a", payer="one"), fill("b", payer="two")], [0]),
    "the second payer reverses": ([fill("a", payer="one"), fill("a", payer="two"), fill("a", -30, payer="two")], [0]),
}  # fmt: skip

LINES = {
    "denied": ([line("a", status="denied"), line("b")], [1]),
    "denied on review": ([line("a"), line("a", status="denied", file=2)], []),
    "denied, then paid": ([line("a", at=2), line("a", status="denied", at=1)], [0]),
    "one void line": ([line("a"), line("a", line=2, status="void")], [0]),
    "void in a later file": ([line("a"), line("a", status="void", file=2)], []),
    "void without ids or amounts": ([line(""), line("", 0, status="void")], []),
    "void without ids, of another amount": ([line("a"), line("", 70, status="void", file=2)], []),
    "void without ids, of one clinician": (
        [line("", rendering_npi=1), line("", rendering_npi=2), line("", 0, rendering_npi=1, status="void", file=2)], [1],
    ),
    "void without ids, of another clinician": ([line("", rendering_npi=1), line("", 0, rendering_npi=2, status="void", file=2)], [0]),
    "reversed by id alone": ([line("a"), line("a", line=2), line("b", "", "", code="", status="reversal", of="a")], []),
    "one line reversed": ([line("a"), line("a", 40, line=2), line("a", -40, line=2, status="reversal", file=2)], [0]),
    "reversed and billed again": ([line("a"), line("a", status="reversal", file=2), line("a", file=3)], [2]),
    "replaced by fewer lines": ([line("a"), line("a", line=2), line("b", 90, "04-01", of="a")], [2]),
    "replaced twice": (
        [line("a"), line("a", 70, status="replacement", at=3), *(line("a", line=n, status="replacement", at=2) for n in (1, 2))], [1],
    ),
    "another clinician's claim stays": ([line("a", rendering_npi=1), line("b", rendering_npi=2, status="replacement")], [0, 1]),
    "lines in two files": ([line("a"), line("a", line=2, file=2), line("b", status="reversal", code="80053")], [0, 1]),
    "processed order": ([line("a", 70, at=5), line("a", at=1, file=2)], [0]),
    "another date": ([line("a"), line("a", on="03-02", file=2)], [1]),
    "another code": ([line("a"), line("a", code="99214", file=2)], [1]),
    "no line numbers": ([line("a", line=""), line("a", line="", code="80053")], [0, 1]),
    "no line numbers, sent again": ([line("a", line=""), line("a", 70, line="", file=2)], [1]),
    "again without an id": ([line("007"), line("", line="", file=2), line("7", file=3)], [2]),
    "paid back, with a free line": (
        [line("a"), line("a", 0, line=2), line("b", -100, file=2), line("b", "", line=2, file=2)], [],
    ),
    "two replacements of absent claims": ([line("a", bill=137, of="y"), line("b", bill=137, of="z", code="80053")], [0, 1]),
    "one id for every month": ([line("a", on="01-05", bill=131), line("a", bill=131, file=2), line("a", bill=137, file=3)], [0, 2]),
    "billed again after a void bill": ([line("a", bill=111), line("a", bill=118, file=2), line("a", 70, bill=111, file=3)], [2]),
    "a replacement in two files": ([line("a", bill=111), line("a", bill=117, file=2), line("a", bill=117, line=2, file=3)], [1, 2]),
    "another service is denied": ([line("a", line=""), line("a", line="", code="80053", status="denied", file=2)], [0]),
    "interim bills share an id": ([line("a", bill=112), line("a", on="03-04", bill=114, file=2)], [0, 1]),
}  # fmt: skip


def write_files(folder, cases):
    """Returns the file and row of each case's rows."""
    files, places = {}, {}
    for person, (rows, _) in cases.items():
        for given in rows:
            written = files.setdefault(f"2025-0{given['file']}", [])
            written.append({"person_id": person} | {k: v for k, v in given.items() if k != "file"})
            places.setdefault(person, []).append(
                (f"{folder.name}/2025-0{given['file']}.csv", len(written) + 1)
            )
    columns = dict.fromkeys(column for rows in files.values() for given in rows for column in given)
    write_inputs(folder, **{name: [columns | given for given in rows] for name, rows in files.items()})
    return places


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("ledger")
    write_inputs(root / "in", {"as_of_date": "2025-12-31"}, drug_map=DRUGS)
    places = {
        name: write_files(root / "in" / name, cases)
        for name, cases in [("pharmacy_claim", FILLS), ("medical_claim", LINES)]
    }
    return build(
        root / "in", root / "out", "input_summary", "fill_reconciliation", "int_medical_lines", "int_fills"
    ), places


def standing(built, model, name, person):
    warehouse, places = built
    found = warehouse.working_rows(
        f"select source_file, row_number from intermediate.{model} semi join intermediate.int_persons as persons "
        f"on {model}.person_key = persons.person_key and persons.person_id = ?",
        person,
    )
    return sorted(map(places[name][person].index, found))


@pytest.mark.parametrize("case", FILLS)
def test_fills(built, case):
    assert standing(built, "int_fills", "pharmacy_claim", case) == FILLS[case][1]


@pytest.mark.parametrize("case", LINES)
def test_medical_lines(built, case):
    assert standing(built, "int_medical_lines", "medical_claim", case) == LINES[case][1]


def test_a_fill_billed_to_two_payers_counts_for_both(built):
    assert built[0].working_rows(
        "select person_id, payer from intermediate.int_fills join intermediate.int_persons using (person_key) "
        "where person_id like '%payer%' order by 1"
    ) == [("the second payer reverses", "one"), ("two payers", None)]


def test_each_fate_has_its_column(tmp_path):
    rows = [
        fill("a"),
        fill("a", 90),
        fill("b", "", status="denied"),
        fill("c", 7, status="void"),
        *[fill("d", on="07-01")] * 2,
    ]
    rows += [
        fill("e", 22.5, "08-01"),
        fill("f", "", "09-01", quantity=21, units_per_day=0.7),
        fill("g", 400, "10-01"),
    ]
    rows += [fill("h", 401)]
    write_files(tmp_path / "in" / "pharmacy_claim", {"one": (rows, None)})
    write_inputs(tmp_path / "in", {"max_rejected_share": 0.2, "as_of_date": "2025-12-31"})
    warehouse = build(tmp_path / "in", tmp_path / "out", "input_summary", "final_fills")
    assert warehouse.rows(
        "select rows_used, rows_rejected, rows_denied, rows_reversed, rows_replaced, rows_duplicate from marts.input_summary"
    ) == [(5, 1, 1, 1, 1, 1)]
    assert warehouse.value("select list(days_supply order by fill_date) from marts.final_fills") == [
        90,
        30,
        23,
        30,
        400,
    ]


def test_codes_need_a_meaning(tmp_path):
    write_files(
        tmp_path / "in" / "pharmacy_claim", {"one": ([fill("a", status="P"), fill("b", status="r")], None)}
    )
    message = refusal(
        adherence("run", tmp_path / "in", "--out", tmp_path / "out", "--select", "stg_pharmacy_claim")
    )
    assert 'values: {pharmacy_claim: {claim_status: {"P": MEANING, "R": MEANING}}}' in message


@pytest.mark.parametrize("supply", [30, 90])
def test_files_in_no_clear_order_matter_only_where_they_differ(tmp_path, supply):
    base = {
        "person_id": "SECRET",
        "claim_id": "a",
        "dispensing_date": "2025-03-01",
        "drug_name": "atorvastatin",
    }
    reversed_fill = base | {"claim_id": "b", "dispensing_date": "2025-05-01"}
    write_inputs(
        tmp_path / "in" / "pharmacy_claim",
        east=[base | {"days_supply": 30}, reversed_fill | {"days_supply": -30}],
        west=[reversed_fill | {"days_supply": 30}, base | {"days_supply": supply}],
    )
    done = adherence("run", tmp_path / "in", "--out", tmp_path / "out", "--select", "int_fills")
    if supply == 30:
        assert done.returncode == 0, done.stderr
    else:
        message = refusal(done)
        assert "east.csv, row 2" in message and "west.csv, row 3" in message and "SECRET" not in message

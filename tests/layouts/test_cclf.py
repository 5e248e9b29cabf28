"""The rules of CMS's Claim and Claim Line Feed, on made-up files."""

import io
import zipfile
from datetime import date

import pytest

from tests.layouts.feeds import STARTS, beneficiary, cclf_name, fixed_width, link, part_d, with_header


def files(day="260115", **records):
    return {cclf_name(name[1], day): fixed_width(int(name[1]), rows) for name, rows in records.items()}


def rows(connection, query):
    return connection.execute(f"{query} order by all").fetchall()


@pytest.mark.parametrize(
    ("versions", "standing"),
    [
        ([(0, 1)], [0]),
        ([(2, 1)], [0]),
        ([(1, 1)], []),
        ([(0, 1), (1, 1)], []),
        ([(0, 1), (2, 2)], [1]),
        ([(0, 1), (2, 2), (1, 2)], [1]),
        ([(0, 1), (2, 2), (1, 3)], []),
        ([(0, 1), (1, 2), (0, 2)], [2]),
        ([(0, 1), (1, 2), (0, 3)], [2]),
    ],
)
def test_a_fill_has_one_final_version(load, versions, standing):
    records = [
        part_d(n, "A", "2025-01-01", 30, kind, f"2025-02-0{day}") for n, (kind, day) in enumerate(versions)
    ]
    loaded = load(files(n7=[*records, part_d(9, "A", "2025-01-01", 30, prescription=2)]))
    assert rows(loaded, "select claim_id::int from raw.pharmacy_claim where claim_status = 'paid'") == [
        (n,) for n in [*standing, 9]
    ]


def test_the_information_packets_example_of_part_a_payments(load):
    """Its table 4, in which $260 was paid in the end."""
    table = [
        (200, 0, "07-20"),
        (0, 2, "09-20"),
        (200, 1, "08-07"),
        (210, 2, "09-20"),
        (0, 2, "08-07"),
        (0, 1, "10-07"),
        (50, 0, "09-20"),
    ]
    usual = {
        "bene_mbi_id": "A",
        "clm_type_cd": 60,
        "clm_bill_fac_type_cd": 1,
        "clm_bill_clsfctn_cd": 1,
        "prncpl_dgns_cd": "I214",
    }
    bills = [
        usual
        | {
            "cur_clm_uniq_id": n,
            "clm_pmt_amt": paid,
            "clm_adjsmt_type_cd": kind,
            "clm_efctv_dt": f"2012-{day}",
        }
        | {
            "clm_from_dt": "2012-08-20" if n == 7 else "2012-07-01",
            "clm_thru_dt": "2012-08-29" if n == 7 else "2012-07-08",
        }
        | {
            "clm_bill_freq_cd": 7 if kind == 2 else 1,
            "bene_mbi_id": "OLD" if n == 1 else "A",
            "dgns_prcdr_icd_ind": 0,
        }
        for n, (paid, kind, day) in enumerate(table, 1)
    ]
    lines = [
        {
            "cur_clm_uniq_id": 4,
            "clm_line_num": n,
            "clm_line_from_dt": "2012-07-01",
            "clm_line_prod_rev_ctr_cd": code,
        }
        for n, code in [(1, "0120"), (2, "0450")]
    ]
    codes = [
        {"cur_clm_uniq_id": 4, "clm_val_sqnc_num": n, "clm_dgns_cd": code, "clm_from_dt": "2012-07-01"}
        for n, code in [(10, "N186"), (1, "I214"), (2, "E119")]
    ]
    loaded = load(files(n1=bills, n2=lines, n4=codes, n9=[link("OLD", "A")]))
    columns = "claim_id, paid_amount, revenue_center_code, bill_type_code, diagnosis_code_2, diagnosis_code_3"
    assert rows(loaded, f"select {columns} from raw.medical_claim where claim_status = 'paid'") == [
        ("2", 0, None, "111", None, None),
        ("4", 0, "0450", "111", "E119", "N186"),
        ("4", 210, "0120", "111", "E119", "N186"),
        ("7", 50, None, "111", None, None),
    ]


def test_part_b_lines_are_cancelled_and_denied(load):
    usual = {
        "clm_line_num": 1,
        "bene_mbi_id": "A",
        "clm_from_dt": "2025-01-01",
        "clm_line_hcpcs_cd": "99213",
        "clm_pos_cd": 11,
    }
    usual |= {"clm_dgns_1_cd": "~", "clm_dgns_12_cd": "I10", "clm_line_alowd_chrg_amt": "80.00"}
    sent = [("X", 0, 50, 1), ("X", 0, 70, 1), ("X", 1, 70, 1), ("Y", 0, 0, 0), ("Z", 0, 9, 1)]
    lines = [
        usual
        | {
            "cur_clm_uniq_id": n,
            "clm_cntl_num": claim,
            "clm_adjsmt_type_cd": kind,
            "clm_line_cvrd_pd_amt": paid,
            "clm_carr_pmt_dnl_cd": payee,
        }
        for n, (claim, kind, paid, payee) in enumerate(sent)
    ]
    loaded = load(files(n5=lines[:4], n6=lines[4:]))
    assert [status for _, status in rows(loaded, "select claim_id, claim_status from raw.medical_claim")] == [
        "paid",
        "reversed",
        "reversed",
        "denied",
        "paid",
    ]
    columns = (
        "paid_amount, allowed_amount, hcpcs_code, place_of_service_code, diagnosis_code_1, diagnosis_code_12"
    )
    assert rows(loaded, f"select {columns} from raw.medical_claim where claim_status = 'paid'") == [
        (9, 80, "99213", "11", None, None),
        (50, 80, "99213", "11", None, "I10"),
    ]


def test_members_are_enrolled_until_a_months_file_leaves_them_out(load):
    hospice = {
        "bene_rng_bgn_dt": "2025-03-01",
        "bene_rng_end_dt": "2025-04-01",
        "bene_death_dt": "1000-01-01",
    }
    june = files("250615", n8=[beneficiary("OLD"), beneficiary("LEFT")], n9=[link("A", "OLD")])
    loaded = load(june | files("250715", n8=[beneficiary("A", **hospice)], n9=[link("OLD", "A")]))
    columns = "person_id, enrollment_start_date::varchar, enrollment_end_date::varchar, hospice_flag, death_date, gender, state"
    assert rows(loaded, f"select {columns} from raw.eligibility where row_problem is null") == [
        ("A", "2024-01-01", None, False, None, "female", "NM"),
        ("A", "2025-03-01", "2025-04-01", True, None, "female", "NM"),
        ("LEFT", "2024-01-01", "2025-07-14", False, None, "female", "NM"),
    ]
    assert rows(
        loaded, "select person_id, current_person_id from raw.person_links where row_problem is null"
    ) == [("OLD", "A")]


def test_the_users_own_eligibility_takes_the_place_of_entitlement(load):
    own = {"eligibility.csv": "person_id,enrollment_start_date,enrollment_end_date\nA,2025-03-01,2025-06-30"}
    loaded = load(files(n8=[beneficiary("A")]) | own)
    assert rows(loaded, "select enrollment_start_date from raw.eligibility") == [(date(2025, 3, 1),)]


def test_every_form_of_the_file_is_read_alike(load, folder):
    record = part_d(1, "A", "2025-01-01", 30)
    line = fixed_width(7, [record]).rstrip()
    starts = sorted({*STARTS[7].values(), 25, 47, 59, 81, 82, 116, 118, 138, 163})
    piped = b"|".join(
        line[start - 1 : end - 1] for start, end in zip(starts, [*starts[1:], 200], strict=True)
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        for number, content in [(7, line), (0, "File Number|Record Count"), ("A", ""), (6, "")]:
            zipped.writestr(cclf_name(number), content)
    forms = {
        "cclf7.txt": b"\xef\xbb\xbf" + line + b"\n\n",
        "CCLF_7_2025.dat": piped,
        cclf_name(7): with_header(7, [record]),
        "P.A1234.ACO.ZCY26.D260115.T1015300": archive.getvalue(),
    }
    for name, content in forms.items():
        found = rows(
            load({name: content}),
            "select person_id, dispensing_date, days_supply, ndc_code, row_problem from raw.pharmacy_claim",
        )
        assert found == [("A", date(2025, 1, 1), 30, "00071015523", None)], name
        (folder / name).unlink()


def test_a_cut_line_and_an_unknown_adjustment_are_rejected(load):
    whole = fixed_width(7, [part_d(1, "A", "2025-01-01", 30, adjustment=5), part_d(2, "A", "2025-02-01", 30)])
    loaded = load({cclf_name(7): whole[:-75]})
    assert rows(loaded, "select row_number, row_problem from raw.pharmacy_claim") == [
        (1, "clm_adjsmt_type_cd is not 0, 1 or 2"),
        (2, "the line is cut short"),
    ]


def test_a_file_that_a_spreadsheet_saved_still_corrects_an_earlier_one(load):
    earlier = [
        part_d(1, "A", "2025-01-05", 30, 0, "2025-01-06"),
        part_d(2, "A", "2025-03-15", 30, prescription=2),
    ]
    saved = [
        part_d("1.2E+12", "A", "1/5/2025", 30, 1, "1/20/2025"),
        part_d("1.2E+12", "A", "4/25/2025", 30, prescription="1.2E+11"),
        part_d("1.2E+12", "A", "4/25/2025", 30, prescription="1.2E+11", ndc="00071015623"),
    ]
    loaded = load(
        {"cclf7.txt": fixed_width(7, earlier).replace(b"\n", b""), "later.csv": with_header(7, saved)}
    )
    found = rows(loaded, "select dispensing_date from raw.pharmacy_claim where claim_status = 'paid'")
    assert found == [(date(2025, 3, 15),), (date(2025, 4, 25),), (date(2025, 4, 25),)]


def enrolled(load, lists):
    """When each member's enrollment ends, from the members whom each file lists."""
    loaded = load(
        {f"{name}.T1015300": fixed_width(8, [*map(beneficiary, members)]) for name, members in lists.items()}
    )
    ends = "select person_id, enrollment_end_date::varchar from raw.eligibility where row_problem is null"
    return rows(loaded, ends)


def test_a_run_out_file_speaks_only_of_its_own_year(load):
    lists = {
        "P.A1234.ACO.ZC8Y25.D251215": ["STAYS", "DROPPED"],
        "P.A1234.ACO.ZC8Y26.D260213": ["STAYS", "JOINED"],
        "P.A1234.ACO.ZC8R25.D260220": ["STAYS", "DROPPED"],
    }
    assert enrolled(load, lists) == [("DROPPED", "2025-12-31"), ("JOINED", None), ("STAYS", None)]


def test_one_organizations_file_does_not_end_anothers_members(load):
    lists = {
        "P.A0001.ACO.ZC8Y25.D250315": ["CLOSED"],
        "P.A1234.ACO.ZC8Y25.D250613": ["FIRST", "LEFT"],
        "P.A5678.ACO.ZC8Y25.D250616": ["SECOND"],
        "P.A1234.ACO.ZC8Y25.D250714": ["FIRST"],
        "P.A5678.ACO.ZC8Y25.D250717": ["SECOND"],
    }
    assert enrolled(load, lists) == [
        ("CLOSED", "2025-06-12"),
        ("FIRST", None),
        ("LEFT", "2025-07-13"),
        ("SECOND", None),
    ]


def test_hospice_ends_on_its_day_however_that_is_written(load):
    member = beneficiary("A", bene_rng_bgn_dt="3/1/2025", bene_rng_end_dt="4/1/2025")
    member |= {"bene_dob": "2/23/1950", "bene_part_a_enrlmt_bgn_dt": "1/21/2024"}
    saved = {cclf_name(8, "250615") + ".csv": with_header(8, [member])}
    loaded = load(saved | files("250715", n8=[beneficiary("B")]))
    assert rows(loaded, "select enrollment_end_date from raw.eligibility where hospice_flag") == [
        (date(2025, 4, 1),)
    ]


@pytest.mark.parametrize("name", ["P.A1234.ACO.ZC8Y25.D25{}15.T1015300", "cclf8_2025-{}.txt"])
def test_the_latest_file_takes_over_earlier_hospice_periods(load, name):
    """They must come with that file, whose span of enrollment would otherwise replace them."""
    sent = {
        "TWICE": [("01-10", ""), ("01-10", "02-20"), ("06-01", "06-10")],
        "BLANKED": [("01-10", "01-20"), ("", ""), ("", "")],
        "CORRECTED": [("01-10", "01-20"), ("01-10", "01-20"), ("01-05", "01-08")],
    }

    def listed(person, period):
        start, end = (day and f"2025-{day}" for day in period)
        return beneficiary(person, bene_rng_bgn_dt=start, bene_rng_end_dt=end)

    loaded = load(
        {
            name.format(month): fixed_width(8, [listed(person, sent[person][n]) for person in sent])
            for n, month in enumerate(["02", "03", "07"])
        }
    )
    periods = (
        "select person_id, enrollment_start_date::varchar, enrollment_end_date::varchar from raw.eligibility"
    )
    assert rows(loaded, f"{periods} where hospice_flag and source_file = '{name.format('07')}'") == [
        ("BLANKED", "2025-01-10", "2025-01-20"),
        ("CORRECTED", "2025-01-05", "2025-01-08"),
        ("TWICE", "2025-01-10", "2025-02-20"),
        ("TWICE", "2025-06-01", "2025-06-10"),
    ]

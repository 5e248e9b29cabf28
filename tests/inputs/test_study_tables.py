from datetime import date, datetime

import pytest

from adherence.errors import InputError
from adherence.inputs import delimited, studies

SETTINGS = {"lasso": {"fit": {"data": "My Study", "formula": "y ~ x"}}}


def test_columns_are_typed_by_what_they_hold(load):
    rows = "Trial 12\n\nPerson ID;zip;arm;Dose (mg);visit;done;row_number;Time;time point\n"
    rows += "1;02134;none;1,5;25/03/2025;TRUE;1;3;a\n2;53703;low;NA;01/02/2025;false;2;4;b\n"
    table = load({"my_study.csv": rows}, **SETTINGS).sql('from study."My Study"')
    assert table.columns == [
        "person_id",
        "zip",
        "arm",
        "Dose (mg)",
        "visit",
        "done",
        "row_number",
        "Time",
        "time point",
    ]
    assert table.fetchall() == [
        ("1", "02134", "none", 1.5, date(2025, 3, 25), True, 1, 3, "a"),
        ("2", "53703", "low", None, date(2025, 2, 1), False, 2, 4, "b"),
    ]
    assert str(table.types[7]) == "BIGINT"


def test_headings_that_differ_only_in_case_or_signs_stay_apart(load):
    table = load({"my_study.csv": '"",cd4,cd4%,Time,time\n1,500,31.5,9,2\n'}, **SETTINGS).sql(
        'from study."My Study"'
    )
    assert dict(zip(table.columns, table.fetchall()[0], strict=True)) == {
        "cd4": 500,
        "cd4%": 31.5,
        "Time": 9,
        "time_1": 2,
    }


@pytest.mark.parametrize(("row", "problem"), [("1,1O", "y is unreadable"), ("1", "fewer fields")])
def test_a_slip_is_refused_with_its_row(load, row, problem):
    with pytest.raises(InputError, match=f"my_study.csv, row 42: {problem}"):
        load({"my_study.csv": "x,y\n" + "1,2\n" * 40 + row}, **SETTINGS)


def test_headings_may_be_the_loaders_own_names(load):
    table = load({"my_study.csv": "c0,c1,written,value\n1.5,25/03/2025,a,2\n"}, **SETTINGS).sql(
        'from study."My Study"'
    )
    assert table.fetchall() == [(1.5, date(2025, 3, 25), "a", 2)]


@pytest.mark.parametrize(
    ("usual", "late", "kind", "first", "last"),
    [
        ("1", "2.5", "DOUBLE", 1, 2.5),
        ("1.50", "NA", "DOUBLE", 1.5, None),
        ("1.50", "007", "VARCHAR", "1.50", "007"),
        ("1", "1234567890123456789", "VARCHAR", "1", "1234567890123456789"),
        ("1", "$1,200.50", "DOUBLE", 1, 1200.5),
        ("", "late", "VARCHAR", None, "late"),
        ("2025-01-31", "2025-02-01 10:30", "TIMESTAMP", datetime(2025, 1, 31), datetime(2025, 2, 1, 10, 30)),
        ("2025-01-31", "25/03/2025", "DATE", date(2025, 1, 31), date(2025, 3, 25)),
        ("TRUE", "NA", "BOOLEAN", True, None),
        ("TRUE", "1", "VARCHAR", "TRUE", "1"),
    ],
)
def test_the_last_row_has_its_say_in_the_type(load, monkeypatch, usual, late, kind, first, last):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 200)
    rows = "".join(f'{row},"{usual}"\n' for row in range(300)) + f'300,"{late}"\n'
    table = load({"my_study.csv": f"x,y\n{rows}"}, **SETTINGS).sql('from study."My Study"')
    found = table.fetchall()
    assert (str(table.types[1]), found[0][1], found[-1][1]) == (kind, first, last)
    assert [x for x, _ in found] == list(range(301))


def test_a_row_that_says_na_is_kept_and_an_empty_one_is_not(load):
    table = load({"my_study.csv": "x,y\n1,2\nNA,NA\n,\n3,4\n"}, **SETTINGS).sql('from study."My Study"')
    assert table.fetchall() == [(1, 2), (None, None), (3, 4)]


def test_three_decimals_beside_semicolons_need_another_value_to_settle_them(load):
    table = load({"my_study.csv": "x;y\n1.234;1\n2.5;2\n"}, **SETTINGS).sql('from study."My Study"')
    assert table.fetchall() == [(1.234, 1), (2.5, 2)]
    with pytest.raises(InputError, match="row 2: x can be read two ways"):
        load({"my_study.csv": "x;y\n1.234;1\n2.500;2\n"}, **SETTINGS)


def test_a_plain_table_is_parsed_once(load, monkeypatch):
    appended = []
    append = studies.Loader.append
    monkeypatch.setattr(studies.Loader, "append", lambda *given: appended.append(append(*given)))
    load({"my_study.csv": "person_id,x,day,done,arm\n1,0.5,2025-01-31,TRUE,a\n2,NA,NA,NA,b\n"}, **SETTINGS)
    assert len(appended) == 1


def test_a_ragged_row_stays_in_its_place(load):
    table = load({"my_study.csv": "x,y\n1,1\n2,2,\n3,3\n4,4\n"}, **SETTINGS).sql('from study."My Study"')
    assert table.fetchall() == [(1, 1), (2, 2), (3, 3), (4, 4)]


def test_an_empty_file_is_refused_only_if_it_is_the_whole_table(load):
    with pytest.raises(InputError, match=r"my_study/1\.csv is empty"):
        load({"my_study/1.csv": ""}, **SETTINGS)
    table = load({"my_study/2.csv": "x,y\n1,2\n"}, **SETTINGS).sql('from study."My Study"')
    assert table.fetchall() == [(1, 2)]

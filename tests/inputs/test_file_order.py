"""What the names of files say about the order in which they were sent."""

import random
from datetime import date

import pytest

from adherence.inputs.file_order import in_sending_order

# Each line is in the order of sending.
CLEAR = [
    "2024-12.csv 2025-01.csv 2025-02.txt",
    "rx_20241231.csv rx_20250131.csv.gz",
    "Dec2024.csv Jan2025.csv Feb2025.csv Jun2025.csv",
    "December_2024.csv January_2025.csv Sept_2025.csv",
    "claimsDec24.csv claimsJan25.csv claimsFeb25.csv",
    "31DEC2024.csv 01JAN2025.csv 15FEB2025.csv",
    "12-31-2024.csv 01-02-2025.csv 02-01-2025.csv",
    "31.12.2024.csv 02.01.2025.csv 01.02.2025.csv",
    "12312024.csv 01312025.csv",
    "123124.csv 013125.csv 022825.csv",
    "122024.csv 012025.csv",
    "12_2024.csv 1_2025.csv 10_2025.csv",
    "2024Q4.csv 2025Q1.csv 2025Q2.csv",
    "Q4_2024.csv Q1_2025.csv",
    "2024/Dec/rx.csv 2025/Jan/rx.csv 2025/Feb/rx.csv",
    "2024/rx_dec.csv 2025/rx_jan.csv 2025/rx_feb.csv",
    "year=2024/month=12/a.parquet year=2025/month=2/a.parquet year=2025/month=10/a.parquet",
    "2025-01/part1.csv 2025-01/part2.csv 2025-02/part1.csv",
    "rx_20250131_0930.csv rx_20250131_1700.csv rx_20250201_0800.csv",
    "20250131093000.csv 20250131170000.csv",
    "rx_20250101_20250131.csv rx_20250101_20250228.csv",
    "rx_2024.csv Jan2025.csv 2025-02.csv claims_20250315.csv",
    "health_plan_2024-12.csv health_plan_2025-01.csv",
    "2025013101.csv 2025013102.csv 2025020101.csv",
    "2.csv 10.csv 11.csv",
    "batch9/part2.csv batch10/part1.csv",
    "01_initial.csv 02_corrections.csv",
    "rx_v1.csv rx_v2.csv",
    "H1234_202412.csv H1234_202501.csv",
    "2025.xlsx:Jan 2025.xlsx:Feb 2025.xlsx:Apr",
    "rx.zip:Jan2025.csv rx.zip:Feb2025.csv",
]
UNCLEAR = [
    "claims.csv claims_fix.csv",
    "claims.csv claims2.csv",
    "east.csv west.csv",
    "3.csv new.csv",
    "Jan.csv Dec.csv",
    "Q1.csv Q4.csv",
    "Jan28.csv Feb27.csv",
    "12-31.csv 01-15.csv",
    "1224.csv 0125.csv",
    "01-02-2025.csv 02-01-2025.csv",
    "east_2025-01.csv west_2025-01.csv",
    "2025-01.csv 2025-01.txt",
    "2025-01.csv 2025-01_fix.csv",
    "202501.csv 20250115.csv",
    "2025.csv 2025-03.csv",
    "H1234.csv H5678.csv",
    "region1.csv region2.csv",
    "01_east.csv 01_west.csv",
]


@pytest.mark.parametrize("names", CLEAR)
def test_names_that_give_an_order(names):
    labels = [f"pharmacy_claim/{name}" for name in names.split()]
    for given in (labels[::-1], random.Random(1).sample(labels, len(labels))):
        found = [(label, sent.series) for label, sent in in_sending_order(given).items()]
        assert found == [(label, 0) for label in labels]


@pytest.mark.parametrize("names", UNCLEAR)
def test_names_that_give_none(names):
    found = in_sending_order(f"pharmacy_claim/{name}" for name in names.split())
    assert len({sent.series for sent in found.values()}) == 2


def test_a_stray_file_leaves_the_others_in_their_series():
    found = in_sending_order(["Feb2025.csv", "Jan2025.csv", "Jan2025_fix.csv", "Mar2025.csv", "other.csv"])
    series = [label for label in found if found[label].series == found["Jan2025.csv"].series]
    assert series == ["Jan2025.csv", "Feb2025.csv", "Mar2025.csv"]


@pytest.mark.parametrize(
    ("names", "last"),
    [
        ("Jan2025.csv Jul2025.csv", date(2025, 7, 1)),
        ("roster_Mar-25.csv roster_Jul-25.csv", date(2025, 7, 1)),
        ("2025Q1.csv 2025Q3.csv", date(2025, 7, 1)),
        ("2025/01/roster.csv 2025/07/roster.csv", date(2025, 7, 1)),
        ("01-31-2025.csv 07-04-2025.csv", date(2025, 7, 4)),
        ("31.01.2025.csv 07.04.2025.csv", date(2025, 4, 7)),
        ("plan_20250131.csv plan_20250715.csv", date(2025, 7, 15)),
        ("2025013101.csv 2025071502.csv", date(2025, 7, 15)),
        ("2024.csv 2025.csv", date(2025, 1, 1)),
        ("01-02-2024.csv 03-04-2025.csv", None),
        ("2024_week52.csv 2025_week27.csv", None),
        ("1.csv 2.csv", None),
    ],
)
def test_the_date_in_a_name(names, last):
    found = in_sending_order(f"eligibility/{name}" for name in names.split())
    assert [sent.series for sent in found.values()] == [0, 0]
    assert found[f"eligibility/{names.split()[-1]}"].day == last

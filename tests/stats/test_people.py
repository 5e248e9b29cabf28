"""Finding the people in a table, whatever its id column is called."""

import numpy as np
import pandas as pd
import pytest

from adherence.stats.baseline import baseline_table
from adherence.stats.people import count_people, person_columns


def people_in(table, persons):
    return count_people(np.ones(len(table), bool), [pd.factorize(table[name])[0] for name in persons])


def visits(people, each, ids):
    random, owner = np.random.default_rng(people), np.repeat(np.arange(people), each)
    columns = {
        "x": [ids(n) for n in owner],
        "row": np.arange(len(owner)),
        "visit": np.tile(np.arange(each), people),
        "arm": np.array(["a", "b"])[owner % 2],
        "age": random.integers(20, 80, people)[owner],
        "cd4": random.normal(size=len(owner)),
    }
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


@pytest.mark.parametrize("ids", [int, float, "P{:04}".format, lambda n: "Ann " + "e" * n])
@pytest.mark.parametrize("people", [4, 9, 40])
@pytest.mark.parametrize("dropped", [[], ["visit"], ["arm", "age"]])
def test_repeated_people_are_never_overcounted(ids, people, dropped):
    table = visits(people, 15, ids).drop(columns=dropped)
    assert people / 2 < people_in(table, person_columns(table)) <= people


def test_a_unique_id_of_the_visit_does_not_hide_the_person():
    table = visits(8, 15, str).rename(columns={"row": "id"})
    assert people_in(table, person_columns(table)) == 8
    table = table.rename(columns={"x": "Patient Name"})
    assert people_in(table, person_columns(table, subject="id")) == 8


def test_a_table_of_one_row_each_keeps_all_its_people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {name: random.integers(0, n, 300) for name, n in {"age": 60, "stage": 4, "sex": 2}.items()}
    )
    table["arm"] = random.choice(["low", "high", "none"], 300)
    table["dose"] = table.arm.map({"low": 1, "high": 2, "none": 0})
    assert person_columns(table) == []
    table["site"], table["subject_id"] = random.integers(0, 20, 300).astype(str), range(300)
    assert people_in(table, person_columns(table)) == 300


def test_a_baseline_table_counts_the_people_at_each_level():
    table = visits(40, 15, "P{:04}".format).assign(
        status=lambda rows: np.where(rows.x == "P0003", "rare", "usual")
    )
    found = baseline_table(table, "arm", ["status"]).set_index(["level", "group_name"])
    assert found.loc["rare", "b"][["n_at_level", "people_at_level"]].tolist() == [15, 1]


@pytest.mark.parametrize(
    ("study", "people"),
    [("pbc2", 312), ("help_visits", 470), ("aids", 467), ("med_events", 100), ("actg175", 2139)],
)
def test_the_people_of_real_studies_are_found_without_the_id_s_name(reference, study, people):
    table = pd.read_csv(reference / "data" / "studies" / f"{study}.csv")
    table = table.rename(columns={table.columns[0]: "x"})
    assert people_in(table, person_columns(table)) == people

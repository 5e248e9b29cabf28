"""The disclosure rules, against a reader who subtracts."""

from collections import defaultdict
from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pytest

from adherence.fits.cohorts import ADJUSTMENTS, HYPOTHESES
from adherence.fits.cohorts import _hypotheses as fit_hypotheses
from adherence.report import privacy, text
from adherence.report.characteristics import characteristics
from adherence.report.levels import Levels
from adherence.report.marts import Marts
from adherence.report.sections import cohorts
from adherence.stats.baseline import baseline_table
from adherence.stats.longitudinal.support import subjects_apart


def is_small(counts):
    return bool(((np.asarray(counts) >= 1) & (np.asarray(counts) <= 10)).any())


@pytest.mark.parametrize("ordered", [False, True])
def test_no_group_and_no_remainder_of_the_totals_is_small(ordered):
    random = np.random.default_rng(0)
    for _ in range(1500):
        table = random.choice(
            [0, 0, 1, 4, 10, 11, 12, 40, 300], (random.integers(1, 9), random.integers(1, 4))
        )
        groups = privacy.pool(table, ordered=ordered)
        if is_small(table.sum(axis=0)) or not table.any():
            assert groups == []
            continue
        rows = [row for group in groups for row in group]
        assert (rows if ordered else sorted(rows)) == list(range(len(table)))
        assert not is_small([table[group].sum(axis=0) for group in groups])
        if not is_small(table):
            assert len(groups) == len(table)


def test_a_small_cell_takes_the_smallest_other_with_it():
    frame = pd.DataFrame({"payer": list("abcd"), "yes": [500, 40, 90, 30], "no": [100, 12, 20, 3]})
    assert privacy.pooled(frame, "payer", ["yes", "no"]).to_numpy().tolist() == [
        ["a", 500, 100],
        ["c", 90, 20],
        [privacy.POOLED, 70, 15],
    ]


def test_a_reader_who_knows_the_rule_cannot_work_out_a_small_cell():
    """Among the tables that print alike, no small count is common to all, in whichever row."""
    candidates = defaultdict(list)
    for table in product(range(32), repeat=3):
        shown = [(g[0] if len(g) == 1 else None, sum(table[row] for row in g)) for g in privacy.pool(table)]
        if all(count < 32 for _, count in shown):  # or some tables that print alike would be out of range
            candidates[tuple(shown)].append(sorted(table))
    for tables in candidates.values():
        for values in map(set, zip(*tables, strict=True)):
            assert len(values) > 1 or not is_small(list(values))


def test_rounded_counts_and_their_rounded_total_leave_a_small_count_open():
    candidates = defaultdict(set)
    for small, other in product(range(1, 11), range(11, 1200)):
        candidates[privacy.about(small), privacy.about(other), privacy.about(small + other)].add(small)
    assert min(len(values) for (_, other, _), values in candidates.items() if other < 1200) > 1
    assert [privacy.about(n) for n in (0, 1, 10, 11, 15, 994, 4_812_345)] == [
        0,
        None,
        None,
        10,
        20,
        990,
        4_810_000,
    ]


def test_a_rate_needs_both_sides_safe():
    assert privacy.has_safe_rate([0, 5, 95, 11, 100, 0, 0], [100, 100, 100, 22, 100, 7, 0]).tolist() == [
        True, False, False, True, True, False, False,
    ]  # fmt: skip


@pytest.mark.parametrize("people", [11, 13, 21, 101])
def test_a_quantile_is_no_one_s_value(people):
    values = np.random.default_rng(people).normal(size=people)
    for share in (0.25, 0.5, 0.75):
        query = f"select {privacy.quantile_sql('x', share)} from (select unnest(?) as x)"
        [(found,)] = duckdb.execute(query, [values.tolist()]).fetchall()
        assert np.abs(values - found).min() > 1e-6
        assert np.quantile(values, share - 0.04) < found < np.quantile(values, share + 0.04)


def test_terms_of_a_few_people_are_not_named():
    rows = np.arange(400)
    columns = {
        "name[T.Ann Lee]": rows < 1,
        "has_hiv": rows < 10,
        "is_alive": rows >= 4,
        "site[T.north]": rows < 11,
        "pdc": rows / 4000,
        "site[T.north]:age": (rows < 50) * rows,
    }
    terms = pd.DataFrame(
        {
            "term": list(columns),
            "estimate": -2.0,
            "standardized_estimate": [-2 * x.std() for x in columns.values()],
        }
    )
    assert terms.term[privacy.can_show_lasso_terms(terms, 400)].tolist() == ["site[T.north]", "pdc"]


def test_a_level_is_named_only_if_many_people_have_it_in_that_column(planted):
    counts = "(null, null, 300), ('month', null, 200), ('month', '7', 90), ('id', null, 299), ('rare', null, 3), ('site', null, 99), ('site', 'a]:b', 50)"
    shown = [
        "age",
        "C(month)[T.7]",
        "poly(age, 2)[1]",
        "site[T.a]:b]",
        "age:C(month)[7.0]",
        "C(age > 65)[T.True]",
    ]
    hidden = [
        "C(id)[T.7]",
        "age:C(id)[7]",
        "site[T.Ann Lee]",
        "C(site, Sum)[S.Ann]",
        "site[T.Ann]:age]",
        "rare",
        "log1p(rare):age",
        "notes[T.x]",
        "Intercept",
    ]
    # A level that looks like the end of a term can't be read, so it is left out although it is large.
    hidden.append(shown.pop(3))
    with planted(
        "delete from marts.analysis_levels; insert into marts.analysis_levels by name select 'lasso' as setting, "
        f"'survey' as analysis, * from (values {counts}) as counts(column_name, level, people)"
    ) as marts:
        terms = pd.DataFrame({"term": shown + hidden})
        assert terms.term[Levels(marts, "lasso", "survey").can_show(terms)].tolist() == shown


def test_a_bound_is_true_and_the_same_for_every_small_group():
    for people in range(1, 200):
        printed = {text.rate(people - few, people) for few in range(1, min(11, people // 2 + 1))}
        assert len(printed) <= 1
        if people >= 22:
            assert int(printed.pop().removesuffix("% or more")) <= 100 * (people - 10) / people
    assert [text.rate(*counts) for counts in ((53, 60), (3, 60), (15, 20))] == [
        "83% or more",
        "17% or less",
        "withheld",
    ]


def test_a_mean_is_withheld_when_a_few_people_make_it():
    def is_shown(values):
        row = pd.Series(values).describe().set_axis(["n", "mean", "sd", "min", "q1", "median", "q3", "max"])
        return privacy.has_safe_mean(row.to_frame().T)[0]

    assert not is_shown([0.0] * 35 + [0.2])
    assert not is_shown([1.0] * 190 + [0.0] * 10)
    assert not is_shown(range(10))
    assert is_shown([1.0] * 189 + [0.0] * 11) and is_shown([3.0] * 11) and is_shown(range(11))


def test_joined_bins_do_not_end_at_an_extreme_person():
    assert privacy.pool([0, 0, 1, 30, 40, 0, 50, 2, 0], ordered=True) == [[0, 1, 2, 3], [4], [5, 6, 7, 8]]


def test_a_numeric_column_of_a_few_people_is_not_shown():
    owners = np.repeat(np.arange(100), 5)
    columns = {
        "Intercept": 1.0,
        "age": owners,
        "rare": owners < 10,
        "usual": owners >= 3,
        "some": owners < 11,
    }
    x = pd.DataFrame(columns).to_numpy(dtype=float)
    terms = pd.DataFrame({"term": list(columns), "subjects_apart": subjects_apart(x, owners)})
    assert terms.subjects_apart.tolist()[2:] == [10, 3, 11]
    assert terms.term[privacy.rests_on_enough(terms)].tolist() == ["age", "some"]
    assert privacy.rests_on_enough(terms.iloc[:2]).all()


def test_a_level_that_only_a_hidden_group_has_is_not_named():
    people = pd.DataFrame(
        {
            "arm": ["a"] * 40 + ["b"] * 40 + ["pilot"] * 2 + [None],
            "diagnosis": ["asthma", "gout"] * 40 + ["Huntington's"] * 2 + ["leprosy"],
        }
    )
    figure = characteristics("Table 1", baseline_table(people, by="arm"), "baseline_characteristics")
    assert [row[:3] for row in figure.table.rows] == [
        ["Diagnosis: asthma", "50%", "50%"],
        ["Diagnosis: gout", "50%", "50%"],
    ]


def test_a_hypothesis_that_compares_a_few_members_with_the_rest_is_withheld():
    random = np.random.default_rng(0)
    members = pd.DataFrame({name: random.random(60) for name in ["pdc", *HYPOTHESES, *ADJUSTMENTS]})
    members["has_established_primary_care"] = [1.0] + [0.0] * 59
    with duckdb.connect() as connection:
        tests = fit_hypotheses("new users", connection.from_df(members))["hypotheses"]
        connection.execute("create schema marts; create table marts.build_info (settings text, objects text)")
        connection.execute("insert into marts.build_info values ('{}', '[]')")
        connection.from_df(tests).create("marts.cohort_hypotheses")
        shared = cohorts._hypotheses(Marts(connection), "new users")
        with privacy.lifted():
            internal = cohorts._hypotheses(Marts(connection), "new users")
    assert {row[0] for row in shared.table.rows} == {"Other chronic classes", "Years of routine"}
    assert len(internal.table.rows) == 6

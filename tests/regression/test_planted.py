"""Planted effects under planted confounding, and tables that can't support an answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from adherence.errors import InputError
from adherence.stats.effects import estimate_effect
from adherence.stats.regression import fit_regression

CALLS = {"treatment": "called", "outcome": "pdc", "confounders": "~ age + sick"}


def members(size, seed, share=0.0, strength=1.0):
    """A call adds 0.05 to PDC. The old and the sick are called more, and have lower PDC."""
    rng = np.random.default_rng(seed)
    age, sick = rng.normal(size=size), rng.random(size) < 0.4
    called = rng.random(size) < expit(share + strength * (0.6 * age + 0.8 * sick - 0.3))
    pdc = 0.7 + 0.05 * called - 0.05 * age - 0.08 * sick + rng.normal(0, 0.1, size)
    return pd.DataFrame({"age": age, "sick": sick, "called": called, "pdc": pdc})


@pytest.mark.parametrize(
    ("options", "most"), [({}, 0.98), ({"estimand": "att"}, 0.98), ({"method": "matching"}, 1.0)]
)
def test_intervals_cover_a_planted_effect(options, most):
    fits = [estimate_effect(members(1000, seed), **CALLS, **options) for seed in range(200)]
    assert np.mean([fit.facts["unadjusted"] for fit in fits]) < 0.02
    assert np.mean([fit.estimate for fit in fits]) == pytest.approx(0.05, abs=0.002)
    assert 0.92 <= np.mean([fit.lower < 0.05 < fit.upper for fit in fits]) <= most


def test_clustered_intervals_cover_where_plain_ones_do_not():
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        person = np.arange(60).repeat(6)
        visits = pd.DataFrame({"person_id": person, "arm": person % 2, "y": rng.normal(size=60)[person]})
        visits["y"] += rng.normal(size=360)
        fits = (fit_regression(visits, "y ~ arm", subject=subject) for subject in (None, False))
        covered.append([fit.coefficients()["p_value"][1] > 0.05 for fit in fits])
    clustered, plain = np.mean(covered, axis=0)
    assert clustered >= 0.9 and plain < 0.8


@pytest.mark.parametrize("options", [{}, {"method": "matching"}, {"method": "matching", "replace": False}])
def test_the_order_of_rows_decides_nothing_even_among_ties(options):
    table = members(600, 0).round({"age": 0})
    first, second = (estimate_effect(rows, **CALLS, **options) for rows in (table, table[::-1]))
    assert (first.estimate, first.std_error) == pytest.approx((second.estimate, second.std_error), rel=1e-9)


def test_copies_of_a_persons_row_add_no_certainty():
    table = members(400, 0).assign(person_id=range(400))
    once, thrice = (estimate_effect(pd.concat([table] * copies), **CALLS) for copies in (1, 3))
    assert thrice.std_error == pytest.approx(once.std_error)
    assert thrice.summary()["treated_subjects"][0] == table["called"].sum()


@pytest.mark.parametrize("method", ["weighting", "matching"])
def test_groups_that_do_not_overlap_are_refused(method):
    table = members(2000, 0)
    for called in (
        table["age"] > 0,
        table["called"] | table["sick"],
        members(2000, 0, strength=10)["called"],
    ):
        with pytest.raises(InputError, match="do not overlap"):
            estimate_effect(table.assign(called=called), **CALLS, method=method)


def test_overlap_weights_and_rare_treatments_are_not_refused():
    for table, estimand in (
        (members(20_000, 0, strength=10), "overlap"),
        (members(50_000, 0, share=-5), "ate"),
    ):
        fit = estimate_effect(table, **CALLS, estimand=estimand)
        assert fit.lower < 0.05 < fit.upper


def test_a_treatment_in_words_needs_to_be_told_which_is_treated():
    table = members(300, 0)
    worded = table.assign(called=np.where(table["called"], "phone", "usual"))
    assert (
        estimate_effect(worded, **CALLS, treated="phone").estimate == estimate_effect(table, **CALLS).estimate
    )
    with pytest.raises(InputError, match="Set `treated`"):
        estimate_effect(worded, **CALLS)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_level_without_the_outcome_has_no_estimate_and_spoils_no_other(family):
    table = members(500, 0).assign(plan=np.resize(["a", "b", "c"], 500))
    table["called"] &= table["plan"] != "c"
    fit = fit_regression(table, "called ~ age + plan", family=family)
    rest = fit_regression(table.query("plan != 'c'"), "called ~ age + plan", family=family)
    assert not fit.converged and "exists for plan[T.c]:" in fit.note
    ours = fit.coefficients()[["estimate", "std_error"]].to_numpy()
    np.testing.assert_allclose(ours[:3], rest.coefficients()[["estimate", "std_error"]], rtol=1e-5)
    assert np.isnan(ours[3]).all()


def test_complete_separation_gets_no_p_value():
    fit = fit_regression(members(200, 0), "I(age > 0) ~ age", family="binomial")
    assert not fit.converged and fit.coefficients()["p_value"].isna().all()


def test_a_reference_level_of_one_person_shows_in_every_term_that_it_is_behind():
    table = members(100, 0).assign(plan=["a", *np.resize(["b", "c"], 99)])
    assert fit_regression(table, "pdc ~ plan").coefficients()["subjects_apart"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("blank", ["", "  "])
@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_blank_text_is_missing_and_not_the_reference_level(blank, kind):
    table = members(300, 1).assign(region=["north", "south"] * 140 + [blank] * 20).astype({"region": kind})
    fit = fit_regression(table, "pdc ~ region")
    north, south = table.pdc[:280:2].mean(), table.pdc[1:280:2].mean()
    assert fit.coefficients()["estimate"].tolist() == pytest.approx([north, south - north])
    effect = estimate_effect(table, **CALLS | {"confounders": "~ age + region"})
    assert fit.facts["incomplete_rows"] == effect.facts["incomplete_rows"] == 20


def two_arms(*events):
    return pd.DataFrame(
        [
            {"arm": arm, "died": row < count}
            for arm, count in zip("ab", events, strict=True)
            for row in range(100)
        ]
    )


def test_the_scale_of_the_weights_does_not_move_an_estimate():
    fit = fit_regression(two_arms(3, 20).assign(w=1e-15), "died ~ arm", family="binomial", weights="w")
    assert fit.coefficients()["ratio"].tolist() == pytest.approx([3 / 97, (20 / 80) / (3 / 97)])


@pytest.mark.parametrize(("events", "fewest"), [((3, 20), [3, 3]), ((30, 96), [30, 4]), ((30, 40), [30, 30])])
def test_a_term_rests_on_the_fewest_with_either_outcome(events, fewest):
    fit = fit_regression(two_arms(*events), "died ~ arm", family="binomial")
    assert fit.coefficients()["subjects_apart"].tolist() == fewest


def test_a_confounder_that_adds_nothing_is_named():
    table = members(1000, 0).assign(year=2025, plan="gold", months=lambda rows: 12 * rows["age"])
    plain = estimate_effect(table, **CALLS)
    fit = estimate_effect(table, **CALLS | {"confounders": "~ age + sick + year + plan + months"})
    assert plain.note is None and fit.estimate == pytest.approx(plain.estimate)
    assert fit.note.endswith("constant or follows from the others: year, plan, months.")

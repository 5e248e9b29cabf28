"""Categoricals, R's spellings, and how each kind of fit prints, predicts and plots."""

import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from adherence.errors import InputError
from adherence.settings import resolve
from adherence.stats.effects import estimate_effect
from adherence.stats.lasso import lasso
from adherence.stats.longitudinal import fit_cox, fit_joint, fit_mixed, kaplan_meier
from adherence.stats.regression import fit_regression
from tests.r.answers import answers, table

matplotlib.use("agg")
VISITS = table("visits").assign(stage=lambda visits: visits["id"] % 3 + 1)
ENDING = {"event_time": "years", "event": "died"}
FITS = {
    "mixed": lambda data, terms: fit_mixed(data, f"marker ~ year * {terms} + (year | id)"),
    "joint": lambda data, terms: fit_joint(
        data, f"marker ~ year + {terms} + (1 | id)", time="year", hazard_formula=f"~ {terms}", **ENDING
    ),
    "cox": lambda data, terms: fit_cox(data, f"~ {terms}", **ENDING),
    "lasso": lambda data, terms: lasso(f"marker ~ year + {terms}", data, subject="id", alternatives=False),
    "regression": lambda data, terms: fit_regression(data, f"marker ~ {terms}", subject="id"),
    "effect": lambda data, terms: estimate_effect(
        data, treatment="arm", outcome="marker", confounders=f"~ {terms}", subject="id"
    ),
}


@pytest.mark.parametrize("kind", FITS)
def test_a_categorical_has_levels_in_its_own_order(kind):
    declared = VISITS.assign(stage=pd.Categorical(VISITS["stage"], [9, 3, 1, 2]))
    fit = FITS[kind](declared, "stage")
    named = FITS[kind](VISITS, "C(stage, levels=[3, 1, 2])")
    terms = " ".join(fit.terms) if kind == "lasso" else str(fit)
    assert "stage[T.1]" in terms and "stage[T.2]" in terms and "T.3" not in terms and "T.9" not in terms
    for rows in (VISITS, declared):
        ours, theirs = (model.predict(rows[:40]).select_dtypes("number") for model in (fit, named))
        assert_allclose(ours, theirs, rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.Table.from_pandas])
def test_text_levels_and_bands_keep_their_order(convert):
    data = VISITS.assign(
        site=pd.Categorical(VISITS["site"], ["c", "a", "b"]), died=VISITS["died"].astype("category")
    )
    assert fit_cox(convert(data), "~ site", **ENDING).coefficients["term"].tolist() == [
        "site[T.a]",
        "site[T.b]",
    ]
    assert kaplan_meier(convert(data), **ENDING, group="site")["group_name"].unique().tolist() == [
        "c",
        "a",
        "b",
    ]
    banded = fit_regression(
        data.assign(band=pd.cut(data["age"], [0, 45, 100])), "died ~ band", family="binomial"
    )
    assert banded.coefficients()["term"].tolist() == ["Intercept", "band[T.(45, 100]]"]


@pytest.mark.parametrize("kind", ["lasso", "regression", "cox"])
@pytest.mark.parametrize("levels", [[None, "b", "a"], [float("nan"), 2.0, 1.0]])
def test_a_missing_level_of_an_arrow_dictionary_is_a_missing_value(kind, levels):
    codes = VISITS["stage"].to_numpy() - 1
    rest = pa.Table.from_pandas(VISITS.drop(columns="stage"))
    fit = FITS[kind](rest.append_column("stage", pa.DictionaryArray.from_arrays(codes, levels)), "stage")
    expected = FITS[kind](VISITS.assign(stage=pd.Categorical.from_codes(codes - 1, levels[1:])), "stage")
    assert str(fit) == str(expected)


def test_a_categorical_time_is_a_level_for_each_visit():
    fit = fit_mixed(
        VISITS.astype({"year": "category", "id": "category"}), "marker ~ year", subject="id", time="year"
    )
    expected = fit_mixed(VISITS, "marker ~ C(year)", subject="id", time="year")
    assert_allclose(fit.trajectories()["predicted"], expected.trajectories()["predicted"])


@pytest.mark.parametrize("kind", FITS)
def test_a_fit_prints_a_short_table_and_plots(kind):
    fit = FITS[kind](VISITS, "site")
    assert 4 < len(str(fit).splitlines()) < 40 and "array(" not in str(fit)
    assert "<table" in fit._repr_html_()
    axes = fit.plot()
    assert axes.lines and axes.get_xlabel()
    matplotlib.pyplot.close(axes.figure)


def test_predictions_line_up_with_the_rows_asked_for():
    rows = VISITS[:3].assign(age=[40, None, 60], id=[1, 1, 9999]).set_axis(["x", "y", "z"])
    fit = fit_mixed(VISITS, "marker ~ year + age", random="~ year | id")
    predicted = fit.predict(rows.drop(columns="marker"))
    assert predicted["predicted"].isna().to_dict() == {"x": False, "y": True, "z": False}
    assert (predicted["predicted"] == predicted["population_mean"]).tolist() == [False, False, True]
    assert_allclose(fit.predict()["predicted"], fit.residuals()["fitted"])


def test_factor_ns_and_powers_equal_r():
    members, expected = table("members"), answers("regression")
    fit = fit_regression(members, "pdc ~ factor(sick) + splines::ns(age, 3) + I(years^2) + (called + w)^2")
    rows = pd.concat([members[:5], members[:2].assign(age=[20, 110])])
    assert_allclose(fit.predict(rows)["predicted"], expected["habits"], rtol=1e-8)
    assert_allclose(fit.coefficients()["estimate"][2:5], expected["habits.spline"], rtol=1e-7)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("marker ~ age + age^2", r"write I\(age\^2\)"),
        ("marker ~ relevel(site, 'b')", "contr.treatment"),
        ("marker ~ age + offset(log(years))", "`exposure`"),
        ("marker ~ age + (1 | id)", "set `subject`"),
        ("site ~ age", r"I\(site == 'yes'\)"),
    ],
)
def test_other_habits_are_told_our_spelling(formula, advice):
    with pytest.raises(InputError, match=advice):
        fit_regression(VISITS, formula)


@pytest.mark.parametrize("terms", ["(1 | id) + (1 | site)", "(year || id)", "(1 | site/id)"])
def test_random_effects_that_we_cannot_fit_are_refused(terms):
    with pytest.raises(InputError, match="one level of grouping"):
        fit_mixed(VISITS, f"marker ~ year + {terms}")


def test_settings_take_the_same_habits():
    settings = resolve(
        {
            "mixed_models": {
                "m": {"data": "t", "formula": "y ~ I((a > 1) | (b > 1)) + (1 + month | `my id`)"}
            },
            "survival_models": {"s": {"data": "t", "formula": "Surv(a, b, c) ~ x + strata(d, e)"}},
        }
    )
    mixed, cox = settings.mixed_models["m"], settings.survival_models["s"]
    assert (mixed.formula, mixed.random, mixed.subject) == (
        "y ~ I((a > 1) | (b > 1))",
        "~ 1 + month",
        "my id",
    )
    assert (cox.formula, cox.entry_time, cox.event_time, cox.event, cox.strata) == (
        "~ x",
        "a",
        "b",
        "c",
        ["d", "e"],
    )
    assert resolve(settings.model_dump(mode="json")) == settings


def test_a_yes_or_no_outcome_in_a_mixed_model_is_remarked():
    notes = [
        fit_mixed(VISITS, f"{y} ~ year + (1 | id)").summary()["note"][0] for y in ("I(marker > 4)", "marker")
    ]
    assert "family: binomial" in notes[0] and notes[1] is None


def test_a_dot_leaves_out_ids():
    data = pd.DataFrame({"PatientID": range(50), "x": np.arange(50) % 7, "y": np.arange(50) % 5})
    assert fit_regression(data, "y ~ .").coefficients()["term"].tolist() == ["Intercept", "x"]

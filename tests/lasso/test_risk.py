"""The risk model against a planted truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from adherence.stats.lasso import risk


def members(seed, count):
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(rng.normal(size=(count, 4)), columns=["pdc", "copay", "age", "noise"])
    features.loc[rng.random(count) < 0.2, "pdc"] = np.nan
    features["unknown"] = np.nan
    truth = expit(-1 - 1.2 * features.pdc.fillna(-1) + 0.8 * features.copay).to_numpy()
    return features, rng.random(count) < truth, truth


@pytest.fixture(scope="module")
def model():
    features, outcome, _ = members(0, 5000)
    return risk.fit_risk(features, outcome, np.arange(5000) // 2)


def test_risks_are_the_planted_probabilities(model):
    later, _, truth = members(1, 2000)
    assert np.abs(model.risk(later) - truth).mean() < 0.02


def test_reasons_are_the_planted_causes(model):
    rows = pd.DataFrame({"pdc": [-2, np.nan, 1], "copay": [1, 2.5, -1], "age": 0, "noise": 0, "unknown": 1})
    reasons = [
        [reason if isinstance(reason, str) else None for reason in row]
        for row in zip(*model.reasons(rows), strict=True)
    ]
    assert reasons == [["pdc low", "copay high", None], ["copay high", "missing", None], [None] * 3]


def test_alike_features_give_one_reason(model):
    row = pd.DataFrame({"pdc": [-2], "copay": 1, "age": 0, "noise": 0, "unknown": 1})
    first, second, _ = model.reasons(row, alike=["pdc", "copay"])
    assert (first[0], pd.isna(second[0])) == ("pdc low", True)


def test_a_slope_that_offsets_another_is_no_reason():
    rng = np.random.default_rng(6)
    gaps, stops = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 2000).T
    features = pd.DataFrame({"gaps": gaps, "stops": stops})
    model = risk.fit_risk(features, rng.random(2000) < expit(2 * gaps - stops), np.arange(2000))
    assert model.slopes[1] < -0.5
    assert {reason for place in model.reasons(features) for reason in place.dropna()} == {"gaps high"}


def test_a_wild_value_does_not_make_a_certainty(model):
    row = pd.DataFrame({"pdc": [0], "copay": [1e6], "age": 0, "noise": 0, "unknown": np.nan})
    assert model.risk(row)[0] < 0.9


def test_validation_ranks_the_models():
    (train, outcome, _), (later, happened, _) = members(2, 3000), members(3, 3000)
    risks = risk.rival_risks(train, outcome, later, "pdc")
    risks["lasso"] = risk.fit_risk(train, outcome, np.arange(3000)).risk(later)
    scores = {name: risk.score(happened, values) for name, values in risks.items()}
    assert scores["lasso"]["auc"] > scores["pdc_alone"]["auc"] + 0.03
    assert scores["gradient_boosting"]["auc"] == pytest.approx(scores["lasso"]["auc"], abs=0.03)
    assert scores["lasso"]["calibration_slope"] == pytest.approx(1, abs=0.12)
    tenths = risk.calibration(happened, risks["lasso"])
    assert list(tenths.members) == [300] * 10
    assert (tenths.mean_risk - tenths.observed_rate).abs().max() < 0.08


def test_noise_gives_everyone_about_the_base_rate():
    features, _, _ = members(4, 1000)
    outcome = np.random.default_rng(5).random(1000) < 0.3
    assert np.abs(risk.fit_risk(features, outcome, np.arange(1000)).risk(features) - 0.3).mean() < 0.04


def test_a_feature_that_is_constant_where_known_gets_no_slope():
    features, outcome, _ = members(2, 3000)
    for place, value in enumerate(np.log([2, 3, 5, 7, 11])):
        features.insert(0, f"constant_{place}", np.where(features["pdc"].isna(), np.nan, value))
    table = risk.fit_risk(features, outcome, np.arange(3000)).coefficient_table().set_index("term")
    assert not table.loc[[f"constant_{place}" for place in range(5)], "estimate"].any()

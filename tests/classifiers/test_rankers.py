import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, spearmanr
from sklearn.metrics import mutual_info_score

from adherence.errors import InputError
from adherence.stats.classifiers import RANKERS, rank_features
from adherence.stats.classifiers.discretise import mdl_cuts
from adherence.stats.classifiers.rankers import select


@pytest.fixture(scope="module")
def ours_and_weka(heart_failure, reference):
    features = heart_failure.drop(columns="DEATH_EVENT")
    nominal = np.flatnonzero(features.nunique() == 2)
    weka = pd.read_csv(reference / "reference/weka_rankers.csv")[features.columns].to_numpy()
    ours = rank_features(features.to_numpy(), heart_failure["DEATH_EVENT"], nominal)
    return ours, dict(zip(RANKERS, weka, strict=True))


@pytest.mark.parametrize("ranker", RANKERS[:5])
def test_scores_equal_weka(ours_and_weka, ranker):
    ours, weka = ours_and_weka
    np.testing.assert_allclose(ours[ranker], weka[ranker], rtol=0, atol=1e-5)


def test_one_r_orders_features_much_as_weka(ours_and_weka):
    ours, weka = (scores["one_r"] for scores in ours_and_weka)
    assert set(np.argsort(ours)[-2:]) == set(np.argsort(weka)[-2:])
    assert set(np.argsort(ours)[:2]) == set(np.argsort(weka)[:2])
    assert spearmanr(ours, weka).statistic > 0.5
    np.testing.assert_allclose(ours, weka / 100, atol=0.03)


def test_three_classes_and_many_levels_equal_weka(mixed):
    # Weka 3.6.14: weka.attributeSelection.<Name>AttributeEval -i mixed.arff
    weka = {
        "info_gain": [0.23886, 0, 0, 0.00598, 0.00634, 0.04977],
        "gain_ratio": [0.15466, 0, 0, 0.00598, 0.00401, 0.02147],
        "symmetrical_uncertainty": [0.15265, 0, 0, 0.00462, 0.00401, 0.0255],
        "chi_square": [98.5754, 0, 0, 2.48, 2.5916, 21.0212],
    }
    ours = rank_features(*mixed(1))
    for ranker, expected in weka.items():
        np.testing.assert_allclose(ours[ranker], expected, rtol=1e-5, atol=1e-5)
    # Equally near neighbours are taken in another order.
    np.testing.assert_allclose(
        ours["relief_f"], [0.04215, 0.01901, -0.003, -0.00833, 0.0185, 0.0025], atol=1e-3
    )


def test_nominal_scores_equal_the_textbook_ones(mixed):
    X, y, nominal = mixed(4)
    scores = rank_features(X, y, nominal)
    for column in nominal:
        codes = X[:, column].astype(int)
        assert scores["info_gain"][column] == pytest.approx(mutual_info_score(codes, y) / np.log(2))
        test = chi2_contingency(pd.crosstab(codes, y), correction=False)
        assert scores["chi_square"][column] == pytest.approx(test.statistic)


def test_mdl_finds_planted_cuts_and_none_in_noise():
    x = np.arange(90.0)
    assert mdl_cuts(x, (x // 30 == 1).astype(int)).tolist() == [29.5, 59.5]
    assert mdl_cuts(x, (x % 2).astype(int)).size == 0


def test_only_relief_f_sees_an_interaction():
    X = np.random.default_rng(0).integers(2, size=(1200, 6))
    scores = rank_features(X, X[:, 1] ^ X[:, 4], range(6), ["relief_f", "info_gain"])
    assert set(np.argsort(scores["relief_f"])[-2:]) == {1, 4}
    assert scores["info_gain"].max() < 0.01


def test_selection_keeps_the_best_useful_features_and_never_none():
    y = np.array([0, 0, 0, 1])
    scores = np.array([0.2, 0.0, 0.8, 0.5])
    assert select("info_gain", scores, y, most=10) == (0, 2, 3)
    assert select("info_gain", scores, y, most=2) == (2, 3)
    assert select("one_r", scores, y, most=10) == (2,)
    assert select("relief_f", -scores - 1, y, most=10) == (1,)


def test_mistakes_are_named(mixed):
    X, y, _ = mixed(0)
    with pytest.raises(InputError, match="Unknown ranker gini"):
        rank_features(X, y, rankers=["gini"])
    with pytest.raises(InputError, match="`nominal` must be coded"):
        rank_features(X, y, nominal=[0])
    with pytest.raises(InputError, match="missing"):
        rank_features(np.where(X > 2, np.nan, X), y)


def test_uncoded_levels_and_a_continuous_label_are_refused():
    rows = np.arange(200.0)
    with pytest.raises(InputError, match="coded 0, 1, 2"):
        rank_features(rows[:, None] + 90_000, rows % 2, nominal=[0])
    with pytest.raises(InputError, match="200 different values"):
        rank_features(rows[:, None], rows)

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from adherence.stats.classifier_options import StudyOptions
from adherence.stats.classifiers import (
    CLASSIFIERS,
    BayesNetClassifier,
    C45Classifier,
    LogisticModelTreeClassifier,
    PrunedCARTClassifier,
    RBFNetworkClassifier,
    RotationForestClassifier,
    make_classifier,
)
from adherence.stats.classifiers.dataset import prepare
from adherence.stats.classifiers.pipeline import combinations
from adherence.stats.classifiers.pruning import PruningPath
from adherence.stats.classifiers.trees import walk
from adherence.stats.classifiers.validation import cross_validate
from tests.classifiers import simulated


@pytest.mark.parametrize("name", ["c45", "lmt", "rotation_forest", "rbf_network", "bayes_net", "cart"])
def test_ours_are_scikit_learn_estimators(name):
    results = check_estimator(make_classifier(name), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_accuracy_is_within_three_points_of_weka(heart_failure, reference, name):
    weka = pd.read_csv(reference / "reference/weka_classifiers.csv")["accuracy"][CLASSIFIERS.index(name)]
    # The benchmark runs all ten repeats of the slow ones.
    repeats = {"random_forest": 1, "mlp": 2, "lmt": 3, "rotation_forest": 3, "cart": 3}.get(name, 10)
    options = StudyOptions(label="DEATH_EVENT", classifiers=name, rankers=[], smote=False, repeats=repeats)
    data = prepare(heart_failure, "DEATH_EVENT", options).data
    (scores,) = cross_validate(data, combinations(options), options, jobs=1).scores
    assert np.mean([repeat.weighted["accuracy"] for repeat in scores]) >= weka - 0.03


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_learns_three_classes_as_well_as_weka_and_takes_an_unseen_level(name):
    weka = pd.read_csv(simulated.WEKA_RESULTS).query("classifier == @name")["accuracy"]
    classes, scores = np.array(["a", "b", "c"]), []
    for (X, y, nominal), (new, truth, _) in map(simulated.training_and_new, simulated.SEEDS):
        model = make_classifier(name, nominal).fit(X, classes[y])
        scores.append(model.score(new, classes[truth]))
    assert np.mean(scores) >= weka.mean() - 0.03
    assert min(scores) > 0.45
    new[:5, 5] = 9
    np.testing.assert_allclose(model.predict_proba(new).sum(axis=1), 1)


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("nominal", [None, [0]])
def test_each_survives_a_constant_feature_and_a_class_of_one(name, nominal):
    probabilities = (
        make_classifier(name, nominal).fit(np.ones((6, 1)), [0] * 5 + [1]).predict_proba([[1], [3]])
    )
    assert (probabilities[:, 0] > 0.5).all()


# Weka 3.6.14: weka.classifiers.trees.J48 -t mixed.arff -T new.arff; tree size and rows right in each file
J48 = [
    (38, 270, 1487),
    (79, 244, 1178),
    (12, 252, 1503),
    (99, 251, 1103),
    (36, 259, 1473),
    (76, 246, 1069),
    (65, 269, 1437),
    (79, 243, 1068),
]


@pytest.mark.parametrize(("seed", "weka"), list(enumerate(J48)))
def test_c45_grows_the_tree_that_j48_does(mixed, seed, weka):
    X, y, nominal = mixed(seed, classes=2 + seed % 2)
    new, truth, _ = mixed(100 + seed, rows=2000, classes=2 + seed % 2)
    model = C45Classifier(nominal).fit(X, y)
    assert (
        len(walk(model.tree_, X.T)),
        (model.predict(X) == y).sum(),
        (model.predict(new) == truth).sum(),
    ) == weka


def test_k2_finds_the_arcs_that_weka_does(heart_failure):
    # Weka 3.6.14: weka.classifiers.bayes.BayesNet -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P 2
    X = heart_failure.drop(columns="DEATH_EVENT")
    model = BayesNetClassifier(np.flatnonzero(X.nunique() == 2)).fit(X, heart_failure["DEATH_EVENT"])
    arcs = {(X.columns[a], X.columns[b]) for b, parents in model.parents_.items() for a in parents}
    assert arcs == {
        ("age", "diabetes"),
        ("serum_creatinine", "serum_sodium"),
        ("diabetes", "sex"),
        ("sex", "smoking"),
    }


def test_an_arc_lets_the_network_learn_what_naive_bayes_cannot():
    X = np.array(list(itertools.product([0, 1], repeat=3)) * 20)
    y = X[:, 0] ^ X[:, 2]
    assert BayesNetClassifier(range(3)).fit(X, y).score(X, y) == 1
    assert BayesNetClassifier(range(3), max_parents=1).fit(X, y).score(X, y) == 0.5


@pytest.mark.parametrize("classes", [2, 3])
def test_logitboost_converges_on_logistic_regression(classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    y = (X @ rng.normal(size=(3, classes)) / 2 + rng.gumbel(size=(400, classes))).argmax(axis=1)
    stump = LogisticModelTreeClassifier(rounds=300, min_split=400).fit(X, y)
    exact = LogisticRegression(C=1e9, tol=1e-10).fit(X, y)
    np.testing.assert_allclose(stump.predict_proba(X), exact.predict_proba(X), atol=1e-5)


def test_the_model_tree_splits_only_where_one_line_will_not_do():
    X, new = np.random.default_rng(0).uniform(-1, 1, size=(2, 400, 3))
    line = LogisticModelTreeClassifier(random_state=0).fit(X, X[:, 0] + X[:, 1] > 0)
    assert line.leaves_.sum() == 1
    bent = LogisticModelTreeClassifier(random_state=0).fit(X, X[:, 1] > np.abs(X[:, 0]) * 2 - 1)
    assert bent.leaves_.sum() > 1
    # Weka 3.6.14's weka.classifiers.trees.LMT gets 373 of these 400 right.
    assert bent.score(new, new[:, 1] > np.abs(new[:, 0]) * 2 - 1) == pytest.approx(373 / 400, abs=0.02)


def test_rotation_follows_an_oblique_boundary_better_than_one_tree():
    X, new = np.random.default_rng(0).normal(size=(2, 300, 6))
    forest = RotationForestClassifier(random_state=0).fit(X, X.sum(axis=1) > 0)
    tree = C45Classifier().fit(X, X.sum(axis=1) > 0)
    assert forest.score(new, new.sum(axis=1) > 0) > tree.score(new, new.sum(axis=1) > 0) + 0.08


def test_the_rbf_network_finds_two_clusters_in_each_class():
    corners = np.array([[0, 0], [1, 1], [0, 1], [1, 0]])
    X = corners.repeat(40, axis=0) + np.random.default_rng(0).normal(0, 0.1, (160, 2))
    model = RBFNetworkClassifier(random_state=0).fit(X, np.repeat([0, 1], 80))
    assert sorted(model.centres_.round().tolist()) == sorted(corners.tolist())
    assert model.predict(corners).tolist() == [0, 0, 1, 1]


def test_cart_prunes_back_to_the_planted_rule():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(500, 4))
    y = ((X[:, 0] > 0.4) & (X[:, 2] > 0.3)) ^ (rng.uniform(size=500) < 0.1)
    model = PrunedCARTClassifier(random_state=0).fit(X, y)
    assert model.leaves_.sum() == 3 < model.model_.get_n_leaves()


@pytest.mark.parametrize("seed", range(5))
def test_the_pruning_path_gives_the_smallest_cheapest_subtree(mixed, seed):
    X, y, _ = mixed(seed, rows=120)
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=0).fit(X, y).tree_
    errors = (tree.n_node_samples * (1 - tree.value[:, 0].max(axis=1))).round().astype(int)
    children = np.column_stack([tree.children_left, tree.children_right])
    parents = np.array([-1, *(np.argwhere(children == node)[0, 0] for node in range(1, tree.node_count))])

    def best(node, penalty):
        below = [best(child, penalty) for child in children[node] if child >= 0]
        if not below or errors[node] + penalty <= sum(cost for cost, _ in below):
            return errors[node] + penalty, [node]
        return sum(cost for cost, _ in below), [leaf for _, leaves in below for leaf in leaves]

    path = PruningPath(parents, errors, len(y))
    for penalty in np.arange(0, 20, 0.25):
        assert np.flatnonzero(path.leaves(penalty / len(y))).tolist() == best(0, penalty)[1]


def test_a_serial_number_cannot_grow_a_tree_past_the_depth_limit():
    X = np.arange(12_000.0)[:, None]
    model = C45Classifier().fit(X, X[:, 0] // 30 % 2)
    assert 300 < len(walk(model.tree_, X.T)) <= 401  # Unbounded, it has 799 nodes.


@pytest.mark.parametrize("name", ["mlp", "random_forest", "rotation_forest", "cart"])
def test_flexible_classifiers_learn_a_pure_interaction(name):
    X, new = np.random.default_rng(0).normal(size=(2, 1500, 8))
    model = make_classifier(name).fit(X, X[:, 0] * X[:, 1] > 0)
    assert model.score(new, new[:, 0] * new[:, 1] > 0) > 0.8


def test_the_forest_is_scikit_learns():
    rng = np.random.default_rng(0)
    X = np.vstack([np.zeros(6), np.ones(6), rng.random((80, 6))])
    y, new = np.digitize(X[:, 0] + rng.normal(0, 0.3, len(X)), [0.4, 1.2]), rng.random((30, 6))
    theirs = RandomForestClassifier(random_state=3).fit(X, y).predict_proba(new)
    assert make_classifier("random_forest", seed=3).fit(X, y).predict_proba(new) == pytest.approx(theirs)

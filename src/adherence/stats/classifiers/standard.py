"""The classifiers whose algorithms scikit-learn has, set up as the study uses them."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from adherence.stats.classifiers.base import Columns, MixedClassifier, UnitEncoder, stratified_folds
from adherence.stats.classifiers.pruning import PruningPath

CART_FOLDS = 5
FOREST_TREES = 100


class _Encoded(MixedClassifier):
    """A scikit-learn model on scaled numbers and indicator columns."""

    def __init__(self, nominal: Columns = None, random_state: int | None = None) -> None:
        self.nominal = nominal
        self.random_state = random_state

    @abstractmethod
    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        """The model fitted to encoded rows."""

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.encoder_ = UnitEncoder(X, self.levels_)
        self.model_ = self._train(self.encoder_(X), y)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(self.encoder_(X))


class RandomForest(_Encoded):
    """100 random trees, each on a bootstrap sample.

    They are the very trees of scikit-learn's `RandomForestClassifier`, which on a study's few hundred rows takes
    longer to set up each tree than to grow it.
    """

    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        X, generator = X.astype(np.float32), np.random.RandomState(self.random_state)
        trees = []
        for seed in generator.randint(np.iinfo(np.int32).max, size=FOREST_TREES):
            generator.seed(seed)
            draws = np.bincount(generator.randint(0, len(y), len(y)), minlength=len(y)).astype(float)
            generator.seed(seed)
            tree = DecisionTreeClassifier(max_features="sqrt", random_state=generator)
            trees.append(tree.fit(X, y, draws, check_input=False).tree_)
        return trees

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        encoded = self.encoder_(X).astype(np.float32)
        return sum(tree.predict(encoded) for tree in self.model_) / FOREST_TREES


class RandomTree(_Encoded):
    """One unpruned Gini tree that tries a random square root of the columns at each node."""

    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        return DecisionTreeClassifier(max_features="sqrt", random_state=self.random_state).fit(X, y)


class LinearSVM(_Encoded):
    """A linear support vector machine with C = 1, whose margins a logistic model turns into probabilities."""

    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        # LinearSVC penalises its intercept, which matters little once the columns are centred.
        self.centre_ = X.mean(axis=0)
        machine = LinearSVC(loss="hinge", C=1.0, tol=1e-3, max_iter=10_000, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.machine_ = machine.fit(X - self.centre_, y)
        margins = self._margins(X)
        # With unequal classes the margins can be tiny and still rank well, so they are put on one scale.
        self.spread_ = np.maximum(margins.std(axis=0), 0.01)
        return LogisticRegression().fit(margins / self.spread_, y)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre_) @ self.machine_.coef_.T

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(self._margins(self.encoder_(X)) / self.spread_)


class Perceptron(_Encoded):
    """One hidden layer of (inputs + classes) / 2 units, trained for at most 500 iterations.

    With logistic units or unstandardised inputs, L-BFGS stops on the plateau it starts on and never learns
    an interaction. tanh is the same curve, centred.
    """

    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        network = MLPClassifier(
            [max(2, (X.shape[1] + len(self.classes_)) // 2)],
            activation="tanh",
            solver="lbfgs",
            alpha=1.0,
            max_iter=500,
            tol=3e-4,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return make_pipeline(StandardScaler(), network).fit(X, y)


class PrunedCARTClassifier(_Encoded):
    """A Gini tree pruned by cost-complexity, with the penalty chosen by 5-fold cross-validation.

    scikit-learn grows the trees. Its own pruning weighs impurity where CART weighs errors, and would refit
    for every penalty, so the pruning is done here.
    """

    def _train(self, X: np.ndarray, y: np.ndarray) -> Any:
        X = X.astype(np.float32)
        fold = stratified_folds(y, CART_FOLDS, np.random.default_rng(self.random_state))
        held_out = []
        for number in np.unique(fold):
            test = fold == number
            tree, path, counts = self._grow(X[~test], y[~test])
            reached = self._counts(tree, X[test], y[test])
            held_out.append(
                (path, reached.sum(axis=1) - reached[np.arange(len(counts)), counts.argmax(axis=1)])
            )
        tree, path, counts = self._grow(X, y)
        self.leaves_ = path.cross_validated_leaves(held_out)
        self.shares_ = counts / counts.sum(axis=1, keepdims=True)
        return tree

    def _counts(self, tree: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The rows of each class that reach each node."""
        return tree.decision_path(X, check_input=False).T @ np.eye(len(self.classes_), dtype=np.int64)[y]

    def _grow(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, PruningPath, np.ndarray]:
        tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=self.random_state)
        nodes = tree.fit(X, y, check_input=False).tree_
        parents = np.full(nodes.node_count, -1)
        inner = np.flatnonzero(nodes.children_left >= 0)
        parents[nodes.children_left[inner]] = parents[nodes.children_right[inner]] = inner
        counts = self._counts(tree, X, y)
        return tree, PruningPath(parents, counts.sum(axis=1) - counts.max(axis=1), len(y)), counts

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.model_.decision_path(self.encoder_(X)) @ (self.shares_ * self.leaves_[:, None])


class NaiveBayes(MixedClassifier):
    """Naive Bayes: Gaussian on numeric features, and Laplace-smoothed counts on nominal ones."""

    def __init__(self, nominal: Columns = None) -> None:
        self.nominal = nominal

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        numeric = self.levels_ == 0
        # GaussianNB floors every variance at a share of the largest, so the features need one scale.
        self.scale_ = np.where(numeric & (np.ptp(X, axis=0) > 0), X.std(axis=0), 1.0)
        self.log_prior_ = np.log(np.bincount(y) / len(y))
        kinds = [
            (numeric & (np.ptp(X, axis=0) > 0), GaussianNB(var_smoothing=1e-3)),
            (~numeric, CategoricalNB()),
        ]
        self.parts_ = [
            (used, model.fit((X / self.scale_)[:, used], y)) for used, model in kinds if used.any()
        ]

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        joint = np.tile(self.log_prior_, (len(X), 1))
        for used, model in self.parts_:
            joint += model.predict_joint_log_proba((X / self.scale_)[:, used]) - self.log_prior_
        return softmax(joint, axis=1)

"""What the eleven classifiers share: input checks, nominal columns and their encoding."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from adherence.errors import InputError

Columns = Sequence[int] | None

MAX_CODE = 1000


def count_levels(X: np.ndarray, nominal: Columns) -> np.ndarray:
    """Per column, the number of levels of a nominal feature coded 0, 1, ..., and 0 for a numeric one."""
    if not np.isfinite(X).all():
        raise InputError("The features hold missing or infinite values. Fill them first.")
    levels = np.zeros(X.shape[1], dtype=np.int64)
    columns = [] if nominal is None else list(nominal)
    codes = X[:, columns]
    if (codes < 0).any() or (codes % 1).any() or (codes > MAX_CODE).any():
        raise InputError(f"The columns listed in `nominal` must be coded 0, 1, 2, ... up to {MAX_CODE:,}.")
    levels[columns] = codes.max(axis=0) + 1
    return levels


def crosstab(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    """How often each pair of codes occurs."""
    cells = rows.astype(np.int64) * width + columns.astype(np.int64)
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def stratified_folds(y: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold for each row: every class is shuffled and dealt out in turn, however small it is."""
    fold = np.empty(len(y), dtype=np.int64)
    fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
    return fold


class UnitEncoder:
    """Numeric columns scaled to the training range, and one indicator per level of a nominal column.

    A column of two levels stays one column. With `indicator=0.5`, the city-block distance between two
    encoded rows counts 1 for every nominal feature on which they differ.
    """

    def __init__(self, X: np.ndarray, levels: np.ndarray, indicator: float = 1.0) -> None:
        self.plain = np.flatnonzero(levels <= 2)
        self.low = X[:, self.plain].min(axis=0)
        span = X[:, self.plain].max(axis=0) - self.low
        self.span = np.where(span > 0, span, 1.0)
        pairs = [(column, level) for column in np.flatnonzero(levels > 2) for level in range(levels[column])]
        self.source, self.level = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        self.indicator = indicator

    def __call__(self, X: np.ndarray) -> np.ndarray:
        scaled = (X[:, self.plain] - self.low) / self.span
        return np.hstack([scaled, (X[:, self.source] == self.level) * self.indicator])


class MixedClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier of numeric and nominal features.

    `nominal` lists the columns that hold level codes. A code that training never reached is read as the
    commonest one. Missing values must be filled first.
    """

    nominal: Columns

    @abstractmethod
    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Learn from checked rows, with classes coded 0, 1, ..."""

    @abstractmethod
    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities of checked rows."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The label has only one class.")
        self.levels_ = count_levels(X, self.nominal)
        self.modes_ = np.zeros(X.shape[1])
        for column in np.flatnonzero(self.levels_):
            self.modes_[column] = np.bincount(X[:, column].astype(np.int64)).argmax()
        self._fit(X, codes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        unseen = (self.levels_ > 0) & ((self.levels_ <= X) | (X < 0))
        return self._probabilities(np.where(unseen, self.modes_, X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

"""The six feature rankers."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from adherence.errors import InputError
from adherence.stats.classifier_options import RANKERS
from adherence.stats.classifiers.base import Columns, UnitEncoder, count_levels, crosstab, stratified_folds
from adherence.stats.classifiers.discretise import Discretiser, information
from adherence.stats.classifiers.kernels import one_r_buckets

MAX_CLASSES = 100
RELIEF_NEIGHBOURS = 10
RELIEF_SAMPLE = 1000
ONE_R_BUCKET = 6
ONE_R_FOLDS = 10


def rank_features(
    X: np.ndarray, y: np.ndarray, nominal: Columns = None, rankers: Sequence[str] = RANKERS, seed: int = 0
) -> dict[str, np.ndarray]:
    """Each ranker's score for every column of `X`, higher being better.

    `X` has no missing values, and `nominal` lists its columns of level codes.
    """
    if unknown := sorted(set(rankers) - set(RANKERS)):
        raise InputError(f"Unknown ranker {unknown[0]}. The rankers are {', '.join(RANKERS)}.")
    X = np.asarray(X, dtype=np.float64)
    classes, y = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("The label has only one class.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The label has {len(classes):,} different values, over the limit of {MAX_CLASSES} classes."
        )
    levels = count_levels(X, nominal)
    scores = _table_scores(X, y, levels) if set(rankers) - {"relief_f", "one_r"} else {}
    if "relief_f" in rankers:
        scores["relief_f"] = _relief_f(X, y, levels, np.random.default_rng(seed))
    if "one_r" in rankers:
        fold = stratified_folds(y, min(ONE_R_FOLDS, len(y)), np.random.default_rng(seed))
        scores["one_r"] = np.array([_one_r(x, y, n > 0, fold) for x, n in zip(X.T, levels, strict=True)])
    return {ranker: scores[ranker] for ranker in rankers}


def select(ranker: str, scores: np.ndarray, y: np.ndarray, most: int) -> tuple[int, ...]:
    """The best `most` columns among those that score above a useless feature; at least the best one."""
    useless = np.bincount(y).max() / len(y) if ranker == "one_r" else 0.0
    useful = int(np.count_nonzero(scores > useless + 1e-12))
    return tuple(sorted(best_first(scores)[: max(1, min(most, useful))].tolist()))


def best_first(scores: np.ndarray) -> np.ndarray:
    """Columns by descending score. Scores equal but for rounding keep their column order."""
    return np.argsort(-scores.round(12), kind="stable")


def _table_scores(X: np.ndarray, y: np.ndarray, levels: np.ndarray) -> dict[str, np.ndarray]:
    """The four scores that read a discretised feature's table against the class."""
    discretiser = Discretiser(X, y, levels)
    height, classes = discretiser.levels.max(), y.max() + 1
    tables = np.array([crosstab(codes, y, height, classes) for codes in discretiser(X).T])
    by_level, by_class = tables.sum(axis=2), np.bincount(y)
    feature_bits, class_bits = information(by_level), information(by_class)
    gain = np.maximum(class_bits - information(tables).sum(axis=1), 0)
    expected = by_level[:, :, None] * by_class / len(y)
    return {
        "info_gain": gain / len(y),
        "gain_ratio": gain / np.where(feature_bits > 0, feature_bits, np.inf),
        "symmetrical_uncertainty": 2 * gain / (feature_bits + class_bits),
        "chi_square": ((tables - expected) ** 2 / np.where(expected > 0, expected, np.inf)).sum(axis=(1, 2)),
    }


def _relief_f(X: np.ndarray, y: np.ndarray, levels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How much more a feature differs from a row's nearest rows of other classes than of its own.

    Large tables are judged from a sample of rows, each still compared with all the others.
    """
    encoded = UnitEncoder(X, levels, indicator=0.5)(X)
    span = np.ptp(X, axis=0)
    span[span == 0] = 1
    prior = np.bincount(y) / len(y)
    sample = np.sort(rng.permutation(len(y))[:RELIEF_SAMPLE])
    total = np.zeros(X.shape[1])
    for rows in np.array_split(sample, -(-len(sample) // 100)):
        distance = cdist(encoded[rows], encoded, "cityblock")
        distance[np.arange(len(rows)), rows] = np.inf
        for k, share in enumerate(prior):
            members = np.flatnonzero(y == k)
            nearest = members[np.argsort(distance[:, members], kind="stable")[:, :RELIEF_NEIGHBOURS]]
            gap = np.abs(X[nearest] - X[rows, None])
            difference = np.where(levels > 0, gap > 0, gap / span).sum(axis=1)
            others = np.maximum((nearest != rows[:, None]).sum(axis=1), 1)
            total += (np.where(y[rows] == k, -1, share / (1 - prior[y[rows]])) / others) @ difference
    return total / len(sample)


def _one_r(x: np.ndarray, y: np.ndarray, nominal: bool, fold: np.ndarray) -> float:
    """The cross-validated accuracy of the best rule on this feature alone."""
    values, codes = np.unique(x, return_inverse=True)
    folds, classes = fold.max() + 1, y.max() + 1
    tables = crosstab(fold * len(values) + codes, y, folds * len(values), classes).reshape(folds, -1, classes)
    correct = 0
    for test, train in zip(tables, tables.sum(axis=0) - tables, strict=True):
        seen = train.any(axis=1)
        if nominal:
            verdict = np.where(seen, train.argmax(axis=1), train.sum(axis=0).argmax())
        else:
            known = values[seen]
            verdict = np.zeros(len(known), dtype=np.int64)
            one_r_buckets(train[seen], ONE_R_BUCKET, np.zeros(classes, dtype=np.int64), verdict)
            verdict = verdict[np.searchsorted((known[:-1] + known[1:]) / 2, values, side="right")]
        correct += test[np.arange(len(values)), verdict].sum()
    return correct / len(y)

"""Best subset, forward and backward selection on a matrix of centred cross-products, outcome last.

Each search returns the chosen predictors for sizes 0, 1, 2 and so on. A predictor that is constant, or a
combination of those already in, is never added.
"""

from collections.abc import Callable
from math import comb
from typing import TypeAlias

import numpy as np

#: From chosen predictors to (intercept, slopes) on the original scale.
Refit: TypeAlias = Callable[[list[int]], np.ndarray]

_COLLINEAR = 1e-9  # the share of a predictor's variance that must be its own
_CELLS = 30_000  # worked on at once by the exhaustive search


def subset_count(predictors: int, size: int) -> int:
    return sum(comb(predictors, chosen) for chosen in range(1, min(size, predictors) + 1))


def forward(products: np.ndarray) -> list[list[int]]:
    """Add the predictor that lowers the residual sum of squares most, until none is left."""
    rest, floor = products.copy(), _floor(products)
    subsets: list[list[int]] = [[]]
    while (gains := _gains(rest[-1, :-1], np.diag(rest)[:-1], floor)).max() >= 0:
        best = _first_best(gains)
        subsets.append(sorted([*subsets[-1], best]))
        rest -= np.outer(rest[best], rest[best] / rest[best, best])
    return subsets


def backward(products: np.ndarray) -> list[list[int]]:
    """From all the predictors, drop the one whose loss raises the residual sum of squares least."""
    kept = _independent(products)
    inverse = np.linalg.inv(products[np.ix_(kept, kept)])
    subsets = [list(kept)]
    while kept:
        worst = _first_best(-((inverse @ products[kept, -1]) ** 2) / np.diag(inverse))
        inverse -= np.outer(inverse[worst], inverse[worst] / inverse[worst, worst])
        inverse = np.delete(np.delete(inverse, worst, axis=0), worst, axis=1)
        del kept[worst]
        subsets.append(list(kept))
    return subsets[::-1]


def best_subsets(products: np.ndarray, size: int) -> list[list[int]]:
    """Try every subset of up to `size` predictors.

    Subsets that share their first members share those rows of a Cholesky factor, so each costs one more row.
    A subset grows only by later predictors, so those that end alike are worked on together, without the earlier.
    """
    gram, floor, count = products[:-1, :-1], _floor(products), len(products) - 1
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}

    def offer(total: float, members: list[int]) -> None:
        """Ties go to the first, whatever the rounding."""
        most, holder = best.get(len(members), (-1.0, []))
        if total > most * (1 + 1e-10) or (total >= most * (1 - 1e-10) and members < holder):
            best[len(members)] = total, members

    def extend(
        members: np.ndarray, factor: np.ndarray, pull: np.ndarray, variance: np.ndarray, explained: np.ndarray
    ) -> None:
        """Each argument has a row per subset. `pull` and `variance` are what its members leave of the last predictors."""
        first = count - pull.shape[1]
        gains = _gains(pull, variance, floor[first:])
        is_open = (gains >= 0) & (np.arange(first, count) > members.max(axis=1, initial=-1)[:, None])
        added, parents = np.nonzero(is_open.T)
        if not len(parents):
            return
        totals = explained[parents] + gains[parents, added]
        tied = np.flatnonzero(totals >= totals.max() * (1 - 1e-10))
        offer(totals.max(), min(np.column_stack([members[parents[tied]], first + added[tied]]).tolist()))
        start, stop = 0, np.searchsorted(added, count - first - 1) if members.shape[1] + 1 < size else 0
        while start < stop:
            later = slice(added[start] + 1, None)
            some = slice(start, min(start + 1 + _CELLS // (count - first - later.start), stop))
            parent, new, start = parents[some], added[some], some.stop
            root = np.sqrt(variance[parent, new])[:, None]
            earlier = factor[parent, :, later]
            shared = np.einsum("sd,sdp->sp", factor[parent, :, new], earlier)
            row = (gram[first:, first:][new, later] - shared) / root
            extend(
                np.column_stack([members[parent], first + new]),
                np.concatenate([earlier, row[:, None]], axis=1),
                pull[parent, later] - row * (pull[parent, new][:, None] / root),
                variance[parent, later] - row**2,
                totals[some],
            )

    if size:
        nobody = np.empty((1, 0), dtype=int)
        extend(nobody, np.empty((1, 0, count)), products[-1:, :-1], np.diag(gram)[None], np.zeros(1))
    return [best[depth][1] for depth in sorted(best)]


def _floor(products: np.ndarray) -> np.ndarray:
    return _COLLINEAR * np.diag(products)[:-1]


def _gains(pull: np.ndarray, variance: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The fall in the residual sum of squares from adding each predictor, or -1 where it can't be added."""
    return np.divide(pull**2, variance, out=np.full(pull.shape, -1.0), where=variance > floor)


def _first_best(scores: np.ndarray) -> int:
    """Ties go to the first, whatever the rounding."""
    top = scores.max()
    return int(np.argmax(scores >= top - 1e-10 * abs(top)))


def _independent(products: np.ndarray) -> list[int]:
    rest, kept = products.copy(), []
    for index, floor in enumerate(_floor(products)):
        if rest[index, index] > floor:
            kept.append(index)
            rest -= np.outer(rest[index], rest[index] / rest[index, index])
    return kept

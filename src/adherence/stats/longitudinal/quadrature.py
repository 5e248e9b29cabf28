"""Adaptive Gauss-Hermite integration over each subject's random effects.

Subjects are worked on together, in plain numpy. A compiled loop would be up to twice as fast, but loading one takes
longer than a study of a few thousand subjects takes to fit.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

# Points along each axis, by number of random effects.
POINTS = {1: 21, 2: 9, 3: 7, 4: 5}
# The size of the arrays that are worked on at once, which should stay in the processor's cache.
_CELLS = 100_000


class Posterior(NamedTuple):
    log_integral: np.ndarray  # subjects
    mean: np.ndarray  # E[v]: effects x subjects
    square: np.ndarray  # E[vv']: effects x effects x subjects
    surprise: np.ndarray  # E[event - hazard]: rows
    surprise_by_effect: np.ndarray  # E[(event - hazard) v]: rows x effects


class _Rows(NamedTuple):
    """Each is subjects x rows, filled up with rows of no weight. `loading` has effects before those."""

    log_hazard: np.ndarray
    weight: np.ndarray
    event: np.ndarray
    loading: np.ndarray

    def hazard_at(self, v: np.ndarray) -> np.ndarray:
        return self.weight * np.exp(self.log_hazard + np.einsum("ank,an->nk", self.loading, v))


@np.errstate(all="ignore")
def integrate(
    precision: np.ndarray,
    linear: np.ndarray,
    offsets: np.ndarray,
    log_hazard: np.ndarray,
    loading: np.ndarray,
    weight: np.ndarray,
    event: np.ndarray,
) -> Posterior:
    """For each subject, whose rows k run between consecutive `offsets`, integrate over v

        exp(linear'v - v' precision v / 2 + sum_k [event_k u_k - weight_k exp(u_k)]) / (2 pi)^(effects / 2)

    where u_k = log_hazard_k + loading_k'v. The grid is centred on the mode and scaled by the curvature there
    at every call. The moments that come with it give the likelihood's gradient, by Fisher's identity.
    """
    effects, subjects = linear.shape
    log_integral, mean, square = (np.empty((*[effects] * depth, subjects)) for depth in range(3))
    # The extra row at the end fills up the subjects who have fewer rows than others.
    given = np.pad(np.vstack([log_hazard, weight, event, loading.T]), ((0, 0), (0, 1)))
    surprises = np.empty((1 + effects, given.shape[1]))
    counts = np.diff(offsets)
    waiting, width = np.argsort(-counts, kind="stable"), POINTS[effects]
    while len(waiting):
        places = np.arange(counts[waiting[0]])
        cells = max(len(places), width) * width ** max(effects - 1, 1)
        some, waiting = np.split(waiting, [1 + _CELLS // cells])
        rows = np.where(places < counts[some, None], offsets[some, None] + places, -1)
        own = given.take(rows, axis=1)
        part = _integrate(
            precision.take(some, -1), linear.take(some, -1), _Rows(own[0], own[1], own[2], own[3:])
        )
        log_integral[some], mean[:, some], square[:, :, some] = part[:3]
        for line, values in zip(surprises, [part.surprise, *part.surprise_by_effect], strict=True):
            line[rows] = values
    return Posterior(log_integral, mean, square, surprises[0, :-1], surprises[1:, :-1].T)


@cache
def _grid(effects: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One axis, the product grid with its first effect varying fastest, and the grid's log weights."""
    axis, weights = np.polynomial.hermite_e.hermegauss(POINTS[effects])
    index = np.indices((len(axis),) * effects).reshape(effects, -1)[::-1]
    log_weights = np.log(weights / weights.sum()) + axis**2 / 2
    return axis, np.ascontiguousarray(axis[index]), log_weights[index].sum(axis=0)


def _integrate(precision: np.ndarray, linear: np.ndarray, rows: _Rows) -> Posterior:
    """On the grid v = mode + scale'x. The surprises come back in the shapes of the rows' weights and loadings."""
    effects, subjects = linear.shape
    axis, grid, log_weights = _grid(effects)
    pull = linear + np.einsum("ank,nk->an", rows.loading, rows.event)
    mode, scale = _mode(precision, pull, rows)
    hazard, restoring = rows.hazard_at(mode), _times(precision, mode)

    # The Gaussian part of the log integrand is a quadratic in x.
    monomials = np.vstack([grid, *(grid[:, None] * grid)])
    curvature = _sandwich(scale, precision)
    mass = np.vstack([_times(scale, pull - restoring), *(curvature / -2)]).T @ monomials + log_weights
    first, others = _hazard_factors(np.einsum("abn,bnk->ank", scale, rows.loading), axis)
    first *= hazard[:, None]
    mass -= (others @ first.mT).reshape(subjects, -1)

    peak = mass[:, len(log_weights) // 2].copy()
    mass = np.exp(mass - peak[:, None])
    total = mass.sum(axis=1)
    mass /= total[:, None]
    at_mode = np.einsum("nk,nk->n", rows.event, rows.log_hazard) + np.sum(
        (pull - restoring / 2) * mode, axis=0
    )
    log_integral = at_mode + peak + np.log(total) + np.log(np.einsum("aan->an", scale)).sum(axis=0)

    x_mean, x_square = np.split(monomials @ mass.T, [effects])
    to_v = scale.swapaxes(0, 1)
    shift = _times(to_v, x_mean)
    mean = mode + shift
    square = _sandwich(to_v, x_square.reshape(scale.shape)) + mean[:, None] * mean - shift[:, None] * shift

    mass = mass.reshape(subjects, -1, len(axis))
    by_first, by_others = (mass.mT @ others) * first, (mass @ first) * others
    expected = np.einsum("ngk->nk", by_first)
    by_x = np.hstack([axis[None] @ by_first, grid[1:, :: len(axis)] @ by_others])
    by_v = expected * mode[:, :, None] + np.einsum("abn,nbk->ank", to_v, by_x)
    return Posterior(log_integral, mean, square, rows.event - expected, rows.event * mean[:, :, None] - by_v)


def _mode(precision: np.ndarray, pull: np.ndarray, rows: _Rows) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method from the marker's own answer. It also gives the inverse root of the curvature."""
    scale = _inverse_root(precision)
    mode = _times(scale.swapaxes(0, 1), _times(scale, pull))
    for _ in range(200):
        weighted = rows.hazard_at(mode) * rows.loading
        scale = _inverse_root(precision + np.einsum("ank,bnk->abn", weighted, rows.loading))
        step = _times(scale, pull - _times(precision, mode) - np.einsum("ank->an", weighted))
        mode += _times(scale.swapaxes(0, 1), step)
        if not (np.sum(step**2, axis=0) > 1e-8).any():
            break
    return mode, scale


def _hazard_factors(reach: np.ndarray, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(reach'x) as a factor for the grid's first axis and one for the others, each subjects x points x rows.

    A sum of their product over the rows or over the grid is then a matrix product, and needs few exponentials.
    """
    _, subjects, rows = reach.shape
    factors = np.einsum("ank,g->angk", reach, axis, order="C")
    first, *later = np.exp(factors, out=factors)
    others = later[0] if later else np.ones((subjects, 1, rows))
    for factor in later[1:]:
        others = (factor[:, :, None] * others[:, None]).reshape(subjects, len(axis) * others.shape[1], rows)
    return first, others


def _inverse_root(matrices: np.ndarray) -> np.ndarray:
    """The inverse of each subject's Cholesky factor. Unlike LAPACK's, a failure is NaN for that subject alone."""
    size = len(matrices)
    both = np.concatenate([matrices, np.broadcast_to(np.eye(size)[:, :, None], matrices.shape)], axis=1)
    for row in range(size):
        both[row] /= np.sqrt(both[row, row])
        both[row + 1 :] -= both[row, row + 1 : size, None] * both[row]
    return both[:, size:]


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("abn,bn->an", matrices, vectors)


def _sandwich(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    return np.einsum("acn,dcn->adn", np.einsum("abn,bcn->acn", outer, inner), outer)

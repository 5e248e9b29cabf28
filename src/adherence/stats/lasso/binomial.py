"""Penalised logistic regression by proximal quasi-Newton steps.

Each step minimises a penalised quadratic model of the loss. Reading the rows is what costs, so all the
training sets walk their paths together and share each pass, and a Hessian is recomputed only when its BFGS
updates stop giving fast convergence.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce

import numpy as np
from scipy.special import expit, logit, xlogy

from adherence.stats.lasso import path
from adherence.stats.lasso.moments import Moments, training_sets
from adherence.stats.lasso.subsets import Refit

#: A step is the last once twice the loss it saves is below this. Folds only feed an average, so need less.
_TOLERANCE, _FOLD_TOLERANCE = 1e-14, 1e-8
_MAX_STEPS = 200
_LEAST_PROBABILITY = 1e-5  # cv.glmnet's floor when scoring


class Binomial:
    """Methods give one result for each training set: without each fold in turn, and last with all rows."""

    def __init__(
        self, folds: Sequence[Moments], pieces: Sequence[tuple[int, np.ndarray]], rough: bool
    ) -> None:
        """Takes over `pieces`: predictors are centred in place, and the outcome's line becomes ones."""
        self.folds = folds
        self._tolerance = _FOLD_TOLERANCE if rough else _TOLERANCE
        self._training = list(training_sets(folds))
        self._centre = self._training[-1].mean[:-1]
        self._pieces = []
        for fold, values in pieces:
            outcome = values[-1].copy()
            values[:-1] -= self._centre[:, None]
            values[-1] = 1
            self._pieces.append((fold, values, outcome))

    def paths(self, alpha: float) -> list[path.Path]:
        walkers = [
            _Walker(rows, left_out, self._basis(rows), alpha) for left_out, rows in enumerate(self._training)
        ]
        walkers[-1].tolerance = self._tolerance
        while moving := [walker for walker in walkers if walker.propose()]:
            points = np.array([walker.basis @ walker.trial for walker in moving])
            losses, gradients = self._losses(points, np.array([walker.left_out for walker in moving]))
            for walker, loss, gradient in zip(moving, losses, gradients, strict=True):
                count = walker.rows.count
                if not walker.consider(loss / count, gradient @ walker.basis / count):
                    hessian = self._hessian(walker.basis @ walker.point, walker.left_out)
                    walker.refresh(walker.basis.T @ hessian @ walker.basis / count)
        return [walker.path() for walker in walkers]

    def error(self, fold: int, coefficients: np.ndarray) -> np.ndarray:
        """The mean deviance on a fold."""
        slopes = coefficients[:, 1:]
        points = np.column_stack([slopes, coefficients[:, 0] + slopes @ self._centre])
        bound = -logit(_LEAST_PROBABILITY)
        total = np.zeros(len(points))
        for _, x, y in (piece for piece in self._pieces if piece[0] == fold):
            against = np.clip(points @ x, -bound, bound) * (1 - 2 * y)
            total += np.log(1 + np.exp(against)).sum(axis=1)
        return 2 * total / self.folds[fold].count

    def searches(self) -> Iterator[tuple[np.ndarray, Refit]]:
        """Subsets are searched in the quadratic model of the loss at the full fit, then refitted exactly."""
        for left_out, rows in enumerate(self._training):
            basis = self._basis(rows)
            point, hessian = self._maximise(left_out, list(range(len(basis) - 1)))
            gram, slopes = _profile(hessian)[0], point[:-1]
            pull = gram @ slopes
            products = np.block([[gram, pull[:, None]], [pull, slopes @ pull + 1]])
            yield products, partial(self._refit, left_out)

    def _refit(self, left_out: int, chosen: list[int]) -> np.ndarray:
        point, _ = self._maximise(left_out, chosen)
        slopes = np.zeros((1, len(self._centre)))
        slopes[0, chosen] = point[:-1]
        return self._training[left_out].original_scale(point[-1], slopes)[0]

    def _maximise(self, left_out: int, chosen: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method on some predictors. A vanishing ridge keeps it finite where they separate."""
        rows, lines = self._training[left_out], [*chosen, -1]
        kept = [piece for piece in self._pieces if piece[0] != left_out]
        x = self._basis(rows)[np.ix_(lines, lines)].T @ np.hstack([piece[1][lines] for piece in kept])
        y = np.concatenate([piece[2] for piece in kept])
        point = np.append(np.zeros(len(chosen)), logit(rows.mean[-1]))
        for _ in range(50):
            gradient, hessian = (part / rows.count for part in _derivatives(point, x, y))
            step = np.linalg.solve(hessian + 1e-9 * np.eye(len(point)), gradient + 1e-9 * point)
            size = step @ hessian @ step
            point -= step / max(1.0, 2 * float(np.sqrt(size)))
            if size < 1e-10:
                break
        return point, hessian

    def _basis(self, rows: Moments) -> np.ndarray:
        """The map from (slopes, intercept) on a training set's standardised columns to the stored ones."""
        basis = np.diag(np.append(rows.scale[:-1], 1.0))
        basis[-1, :-1] = (self._centre - rows.mean[:-1]) * rows.scale[:-1]
        return basis

    def _losses(self, points: np.ndarray, left_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The summed loss and gradient at each point, over the rows outside its fold."""
        losses, gradients = np.zeros(len(points)), np.zeros(points.shape)
        for fold, x, y in self._pieces:
            used = left_out != fold
            linear = points[used] @ x
            np.clip(linear, -700, 700, out=linear)
            odds = np.exp(linear)
            odds += 1
            losses[used] -= linear @ y
            losses[used] += np.log(odds, out=linear).sum(axis=1)
            residuals = np.subtract(1 - y, np.reciprocal(odds, out=odds), out=odds)
            gradients[used] += (x @ residuals.T).T
        return losses, gradients

    def _hessian(self, point: np.ndarray, left_out: int) -> np.ndarray:
        parts = (_derivatives(point, x, y)[1] for fold, x, y in self._pieces if fold != left_out)
        return reduce(np.add, parts)


def _derivatives(point: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chance = expit(point @ x)
    weighted = x * np.sqrt(np.maximum(chance * (1 - chance), 1e-12))
    return x @ (chance - y), weighted @ weighted.T


def _profile(hessian: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes' Hessian once the intercept is solved for, and how the intercept follows them."""
    follow = hessian[-1, :-1] / hessian[-1, -1]
    return hessian[:-1, :-1] - np.outer(follow, hessian[-1, :-1]), follow


class _Walker:
    """One training set's progress down its path. Points are (standardised slopes, intercept)."""

    def __init__(self, rows: Moments, left_out: int, basis: np.ndarray, alpha: float) -> None:
        self.rows, self.left_out, self.basis = rows, left_out, basis
        self.tolerance = _FOLD_TOLERANCE
        self._alpha = alpha
        self._penalties = path.penalty_grid(rows, alpha)

        # With no slopes, the loss and its derivatives follow from the moments.
        share = rows.mean[-1]
        self.point = self.trial = np.append(np.zeros(len(basis) - 1), logit(share))
        self._null = self._loss = -(xlogy(share, share) + xlogy(1 - share, 1 - share))
        self._gradient = np.append(-rows.scatter[-1, :-1] * rows.scale[:-1] / rows.count, 0.0)
        hessian = rows.correlation()
        hessian[-1, :-1] = hessian[:-1, -1] = 0
        self.refresh(hessian * share * (1 - share))

        self._points, self._explained = [self.point], [0.0]
        self._sizes: list[float] = []
        self._finished, self._converged = not self._gradient.any(), True

    def refresh(self, hessian: np.ndarray) -> None:
        self._hessian, self._is_exact = hessian, True

    def propose(self) -> bool:
        """Set `trial` to the next point whose loss is needed. False once the path is finished."""
        while not self._finished:
            gram, follow = _profile(self._hessian)
            slopes = self.point[:-1]
            fitted = gram @ slopes
            pull = fitted - self._gradient[:-1] + follow * self._gradient[-1]
            new, solved = path.solve(gram, pull, *self._weights(), self.trial[:-1], slopes @ fitted + 1)
            shift = -self._gradient[-1] / self._hessian[-1, -1] - follow @ (new - slopes)
            self.trial = np.append(new, self.point[-1] + shift)
            step = self.trial - self.point
            self._sizes.append(step @ self._hessian @ step)
            if self._sizes[-1] > self.tolerance and len(self._sizes) < _MAX_STEPS:
                return True
            self._converged &= solved and len(self._sizes) < _MAX_STEPS
            self._record(self._loss + self._gradient @ step + self._sizes[-1] / 2)
        return False

    def consider(self, loss: float, gradient: np.ndarray) -> bool:
        """Move to the trial point if it is better. False asks for the exact Hessian at `point`."""
        if loss + self._penalty(self.trial) > self._loss + self._penalty(self.point) + 1e-13:
            self._hessian = 2 * self._hessian  # halves the next step
            return self._is_exact
        step, change = self.trial - self.point, gradient - self._gradient
        expected = self._hessian @ step
        if step @ change > 0:
            self._hessian = (
                self._hessian
                + np.outer(change, change) / (step @ change)
                - np.outer(expected, expected) / (step @ expected)
            )
        self.point, self._loss, self._gradient, self._is_exact = self.trial, loss, gradient, False
        return len(self._sizes) < 3 or self._sizes[-1] < 0.03 * self._sizes[-2]

    def path(self) -> path.Path:
        points = np.array(self._points)
        coefficients = self.rows.original_scale(points[:, -1], points[:, :-1])
        return path.Path(
            self._penalties[: len(points)], coefficients, np.array(self._explained), self._converged
        )

    def _weights(self) -> tuple[float, float]:
        penalty = self._penalties[len(self._points)]
        return penalty * self._alpha, penalty * (1 - self._alpha)

    def _penalty(self, point: np.ndarray) -> float:
        l1, l2 = self._weights()
        return float(l1 * np.abs(point[:-1]).sum() + l2 / 2 * point[:-1] @ point[:-1])

    def _record(self, loss: float) -> None:
        self._points.append(self.trial)
        self._explained.append(1 - loss / self._null)
        self._sizes = []
        gain = self._explained[-1] - self._explained[-2]
        is_done = gain < path.LEAST_GAIN or self._explained[-1] > path.MOST_EXPLAINED
        count = len(self._points)
        self._finished = count == len(self._penalties) or (count >= path.SHORTEST_PATH and is_done)

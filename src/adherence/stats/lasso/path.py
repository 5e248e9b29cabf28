"""glmnet's penalty path, and the penalised quadratic that both families solve along it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from adherence.stats.lasso import active_set
from adherence.stats.lasso.moments import Moments

#: glmnet ends a path once a step gains too little, or nearly all the deviance is explained.
LEAST_GAIN = 1e-5
MOST_EXPLAINED = 0.999
SHORTEST_PATH = 5
#: Coordinate descent crawls where columns are nearly equal, so after this many sweeps the rest is solved exactly.
_MAX_SWEEPS = 50
_FEW_PREDICTORS = 200
#: Up to here the exact method, which starts from the last penalty's slopes, is the quicker by itself.
_MOST_SOLVED_DIRECTLY = 100
#: Of the optimality conditions, for a solution to count as converged.
_MOST_VIOLATION = 1e-5


@dataclass(frozen=True)
class Path:
    """One row of (intercept, slopes) on the original scale for each penalty, largest penalty first."""

    penalties: np.ndarray
    coefficients: np.ndarray
    deviance_explained: np.ndarray
    converged: bool

    def at(self, penalties: np.ndarray) -> np.ndarray:
        """Coefficients at other penalties: linear between its own and flat beyond, as glmnet predicts."""
        steps = np.arange(len(self.penalties))
        place = np.interp(-penalties, -self.penalties, steps)
        before = place.astype(int)
        after = np.minimum(before + 1, steps[-1])
        share = (place - before)[:, None]
        return (1 - share) * self.coefficients[before] + share * self.coefficients[after]


def penalty_grid(rows: Moments, alpha: float) -> np.ndarray:
    """100 penalties, evenly spaced in logs, down from the least that keeps every slope at zero."""
    pull = np.abs(rows.scatter[-1, :-1] * rows.scale[:-1]).max() / rows.count
    smallest = 0.01 if rows.count < len(rows.mean) - 1 else 1e-4
    return max(pull, 1e-300) / max(alpha, 1e-3) * np.geomspace(1, smallest, 100)


def solve(
    gram: np.ndarray, pull: np.ndarray, l1: float, l2: float, start: np.ndarray, total: float
) -> tuple[np.ndarray, bool]:
    """Minimise b'Gb/2 - pull'b + l1 |b| + l2 b'b/2, and say whether that converged."""
    if l1 == 0:
        return dposv(gram + l2 * np.eye(len(gram)), pull)[1], True
    if len(gram) <= _MOST_SOLVED_DIRECTLY:
        slopes = active_set.minimise(gram + l2 * np.eye(len(gram)) if l2 else gram, pull, l1, start)
        return slopes, bool(
            _violations(pull - gram @ slopes - l2 * slopes, slopes, l1).max() <= _MOST_VIOLATION
        )
    # Among many predictors, sweep only those in the model or near entering it, and then check the others.
    swept = (start != 0) | (len(gram) <= _FEW_PREDICTORS)
    slopes, rest = start.copy(), pull - gram @ start
    while True:
        swept |= np.abs(rest) > 0.9 * l1
        if swept.any():
            part = gram if swept.all() else gram[np.ix_(swept, swept)]
            slopes[swept] = _descend(part, pull[swept], l1, l2, slopes[swept], total)
        rest = pull - gram @ slopes - l2 * slopes
        violation = _violations(rest, slopes, l1)
        if not (violation[~swept] > 0).any():
            return slopes, bool(violation.max() <= _MOST_VIOLATION)


def _violations(rest: np.ndarray, slopes: np.ndarray, l1: float) -> np.ndarray:
    """How far each slope is from being optimal, given the pull that is left on it."""
    return np.where(slopes == 0, np.abs(rest) - l1, np.abs(rest - l1 * np.sign(slopes)))


def _descend(
    gram: np.ndarray, pull: np.ndarray, l1: float, l2: float, start: np.ndarray, total: float
) -> np.ndarray:
    """Given a Gram matrix, scikit-learn reads the data only for its shape and for the outcome's sum of squares,
    `total`, so one stand-in row is enough."""
    import sklearn  # which takes longer to import than most paths take to solve
    from sklearn.linear_model import enet_path

    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        _, found, _, [sweeps] = enet_path(
            np.zeros((1, len(gram))),
            np.array([np.sqrt(total)]),
            l1_ratio=l1 / (l1 + l2),
            alphas=np.array([l1 + l2]),
            precompute=np.ascontiguousarray(gram),
            Xy=np.ascontiguousarray(pull),
            coef_init=start,
            check_input=False,
            tol=1e-12,  # of the duality gap, which can be the square of the slopes' error
            max_iter=_MAX_SWEEPS,
            return_n_iter=True,
        )
    # The twin of a selected column sits exactly at the threshold, where rounding leaves it a speck.
    slopes = np.where(np.abs(found[:, 0]) > 1e-12, found[:, 0], 0.0)
    if sweeps < _MAX_SWEEPS:
        return slopes
    return active_set.minimise(gram + l2 * np.eye(len(gram)), pull, l1, slopes)

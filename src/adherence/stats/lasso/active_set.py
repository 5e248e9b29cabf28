"""The exact minimum of a quadratic with a lasso penalty, by an active-set method.

While the signs of the slopes are fixed, the penalty is linear, and one linear system gives the minimum. So the
method steps towards that minimum, drops a slope that reaches zero on the way, and once there admits the column
that pulls hardest. Every step lowers the objective, and nearly equal columns take no more steps than others.
"""

import numpy as np
from scipy.linalg.lapack import dposv

#: A column depends on those before it if they leave less than this share of its variance.
_LEAST_PIVOT = 1e-11
#: A pull that exceeds the penalty by less than this is rounding.
_SLACK = 1e-11
_MOST_STEPS_PER_COLUMN = 10


def minimise(hessian: np.ndarray, pull: np.ndarray, l1: float, start: np.ndarray) -> np.ndarray:
    """Minimise b'Hb/2 - pull'b + l1 |b|, from a start that is near."""
    slopes, signs = start.copy(), np.sign(start)
    for _ in range(_MOST_STEPS_PER_COLUMN * len(slopes)):
        if len(active := signs.nonzero()[0]):
            downhill = (pull - hessian @ slopes - l1 * signs)[active]
            step, length = _direction(hessian.take(active, 0).take(active, 1), downhill, signs[active])
            shrinks = step * signs[active] < 0
            room = np.divide(-slopes[active], step, out=np.full(len(step), np.inf), where=shrinks)
            first = room.argmin()
            if min(room[first], length) == np.inf:
                break
            slopes[active] += min(room[first], length) * step
            if room[first] <= length:
                slopes[active[first]] = signs[active[first]] = 0
                continue
        rest = pull - hessian @ slopes
        excess = np.where(signs == 0, np.abs(rest) - l1, 0)
        if excess.max() <= _SLACK:
            break
        # Of duplicate columns the first enters, whatever the rounding.
        entering = (excess >= excess.max() - _SLACK / 10).argmax()
        signs[entering] = np.sign(rest[entering])
    return slopes


def _direction(hessian: np.ndarray, downhill: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, float]:
    """A step for the active slopes, and the multiple of it at which the objective is least."""
    factor, step, failed_at = dposv(hessian, downhill)
    sound = failed_at - 1 if failed_at else len(hessian)
    [weak] = (factor.diagonal()[:sound] ** 2 < _LEAST_PIVOT * hessian.diagonal()[:sound]).nonzero()
    dependent = weak[0] if len(weak) else sound
    if dependent == len(hessian):
        return step, 1.0

    # Trading a dependent column for those that make it up changes only the penalty, so it can go on until a slope
    # is zero. Where even the penalty stays the same, as between duplicates, the later column gives way.
    step = np.zeros(len(hessian))
    step[:dependent] = -dposv(hessian[:dependent, :dependent], hessian[:dependent, dependent])[1]
    step[dependent] = 1
    gain = step @ downhill
    return step * (np.sign(gain) if abs(gain) > _SLACK else -signs[dependent]), np.inf

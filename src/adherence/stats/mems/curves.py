"""The scale of time on which subjects' curves are fitted and compared."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

INTERVALS = 100
"""The equal parts of a subject's time in which openings are counted."""
MIDPOINTS = (np.arange(INTERVALS) + 0.5) / INTERVALS
PERCENTS = np.arange(5, 101, 5)
"""The points of a subject's time, in percent, at which curves are compared."""


def stretch(series: ArrayLike, points: int = 20) -> Floats:
    """Rows of equally spaced values, as their means over `points` equal parts of the row's time."""
    values = np.asarray(series, dtype=float, order="F")
    length = values.shape[1]
    edges = np.arange(points + 1) * length
    result = np.zeros((len(values), points), order="F")
    for index in range(length):
        overlaps = np.diff(np.clip(edges, index * points, (index + 1) * points))
        for part in np.flatnonzero(overlaps):
            result[:, part] += values[:, index] * overlaps[part]
    return result / length

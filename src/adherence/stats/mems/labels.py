"""Names for the shapes of adherence curves, and the paper's merged types."""

from collections.abc import Sequence

import numpy as np

from adherence.stats.mems.curves import Floats

# The least mean of each level lies between the neighbouring types' doses taken in the paper.
LEVELS = {
    "consistently high": 0.91,
    "consistently moderately high": 0.77,
    "consistently moderate": 0.55,
    "consistently moderately low": 0.28,
    "consistently low": -np.inf,
}
LABELS = (*LEVELS, "deteriorating early", "deteriorating late", "improving", "fluctuating")
MERGED_LABELS = (*LABELS[:2], "moderate to low")
CHANGE = 0.25
EARLY = 0.55


def label_shape(curve: Floats) -> str:
    """Name a curve of the share of doses taken, from its first and last tenth and its mean.

    A curve that never reaches the moderate level and averages low is low whatever its slope, as the
    paper's fifth subject is.
    """
    curve = np.minimum(curve, 1.0)
    edge = max(1, len(curve) // 10)
    start, end, mean = curve[:edge].mean(), curve[-edge:].mean(), curve.mean()
    level = next(label for label, least in LEVELS.items() if mean >= least)
    if level == "consistently low" and curve.max() < LEVELS["consistently moderate"]:
        return level
    if start - end >= CHANGE:
        # For a single drop, this is the share of the time that passes before it.
        before_drop = (mean - end) / (start - end)
        return "deteriorating early" if before_drop < EARLY else "deteriorating late"
    if end - start >= CHANGE:
        return "improving"
    return "fluctuating" if np.ptp(curve) >= 1.5 * CHANGE else level


def distinct_labels(shapes: Sequence[str]) -> list[str]:
    """A label of its own for each cluster. Those of one shape, which come in order of falling mean, are numbered."""
    return [
        f"{shape} ({shapes[: place + 1].count(shape)} of {shapes.count(shape)})"
        if shapes.count(shape) > 1
        else shape
        for place, shape in enumerate(shapes)
    ]


def shape_of(label: str) -> str:
    return label.partition(" (")[0]


def merge_label(label: str) -> str:
    """The paper's three types: the two highest, and all the rest."""
    return shape_of(label) if shape_of(label) in MERGED_LABELS else MERGED_LABELS[-1]

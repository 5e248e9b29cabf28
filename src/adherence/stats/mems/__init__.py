"""Adaptive adherence patterns and types from electronic pill caps, after Knafl and colleagues."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from adherence.stats.mems.clusters import Clustering, cluster_curves, stretch
from adherence.stats.mems.labels import PERCENTS, label_shape
from adherence.stats.mems.simulate import interval_counts, simulate_cohort

if TYPE_CHECKING:
    from adherence.stats.mems.patterns import Pattern, fit_pattern, fit_patterns, lcv_score

__all__ = [
    "PERCENTS",
    "Clustering",
    "Pattern",
    "cluster_curves",
    "fit_pattern",
    "fit_patterns",
    "interval_counts",
    "label_shape",
    "lcv_score",
    "simulate_cohort",
    "stretch",
]


def __getattr__(name: str) -> Any:
    """Patterns are imported on first use, so that clustering does not wait for numba."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.patterns"), name)

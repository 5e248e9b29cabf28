"""Adaptive adherence patterns and types from electronic pill caps, after Knafl and colleagues."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from adherence.stats.mems.curves import PERCENTS, stretch
from adherence.stats.mems.labels import label_shape

if TYPE_CHECKING:
    from adherence.stats.mems.clusters import Clustering, cluster_curves
    from adherence.stats.mems.patterns import Pattern, fit_pattern, fit_patterns, lcv_score
    from adherence.stats.mems.simulate import interval_counts, simulate_cohort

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


_MODULES = {
    **dict.fromkeys(["Clustering", "cluster_curves"], "clusters"),
    **dict.fromkeys(["Pattern", "fit_pattern", "fit_patterns", "lcv_score"], "patterns"),
    **dict.fromkeys(["interval_counts", "simulate_cohort"], "simulate"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that only clustering waits for scipy, and only patterns for numba."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

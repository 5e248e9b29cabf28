"""The search for cap patterns against the same search on statsmodels' GLM. `pill_caps` times the whole command."""

import os
import types
import warnings
from dataclasses import replace

import numpy as np
import statsmodels.api as sm

from adherence.stats.mems import fit_patterns, interval_counts, poisson, search, simulate_cohort
from adherence.stats.mems.patterns import FOLD_OF, MIDPOINTS
from benchmarks.harness import call, faster, race, scaled

# A few subjects are too little work to share among the cores, so we fit this many copies of each.
COPIES = 100


def statsmodels_score(subject: tuple[np.ndarray, np.ndarray], powers: np.ndarray) -> float:
    """`poisson.score`, with one GLM per fold."""
    counts, doses = subject
    design, total = MIDPOINTS[:, None] ** (powers / 100), doses.sum()
    for fold in range(poisson.FOLDS):
        held = fold == FOLD_OF
        try:
            fit = sm.GLM(counts[~held], design[~held], sm.families.Poisson(), exposure=doses[~held]).fit()
        except ValueError:
            return poisson.FAILED
        eta = design[held] @ fit.params
        total += (counts[held] * eta - doses[held] * np.exp(eta)).sum()
    return total if np.isfinite(total) else poisson.FAILED


def statsmodels_search() -> types.FunctionType:
    """The product's own search, uncompiled, with its score replaced."""
    names = vars(search) | {"score": statsmodels_score}
    for name, value in vars(search).items():
        if name != "score" and hasattr(value, "py_func"):
            names[name] = types.FunctionType(value.py_func.__code__, names)
    return names["choose_powers"]


def main() -> None:
    subjects, cores = scaled(6), os.cpu_count() or 1
    counts, doses = interval_counts(list(simulate_cohort(subjects)))
    choose = statsmodels_search()
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = race(
            call(lambda: fit_patterns(np.tile(counts, (COPIES, 1)), np.tile(doses, (COPIES, 1)))),
            call(lambda: [choose(subject, 100) for subject in zip(counts, doses, strict=True)]),
        )
    pairs = zip(ours.result[:subjects], theirs.result, strict=True)
    same = sum(pattern.powers == sorted(powers / 100) for pattern, powers in pairs)
    faster(
        f"Patterns of {subjects} subjects on {cores} cores ({same} with the peer's powers)",
        replace(ours, seconds=ours.seconds / COPIES),
        f"statsmodels GLM, its one-core time divided by {cores}",
        replace(theirs, seconds=theirs.seconds / cores),
        300,
    )


if __name__ == "__main__":
    main()

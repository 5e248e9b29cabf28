"""Cap patterns against the same search on statsmodels' GLM, and a large cohort from files to marts."""

import os
import tempfile
import types
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.csv
import statsmodels.api as sm

from adherence.demo import caps
from adherence.stats.mems import fit_patterns, interval_counts, poisson, search, simulate_cohort
from adherence.stats.mems.patterns import FOLD_OF, MIDPOINTS
from benchmarks import harness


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


def patterns(scale: float) -> None:
    subjects = max(1, round(6 * scale))
    counts, doses = interval_counts(list(simulate_cohort(subjects)))
    ours = fit_patterns(counts, doses)  # also loads the compiled code
    repeats = 100
    seconds, _ = harness.timed(
        lambda: fit_patterns(np.tile(counts, (repeats, 1)), np.tile(doses, (repeats, 1)))
    )
    choose = statsmodels_search()
    with warnings.catch_warnings(action="ignore"):
        peer, theirs = harness.timed(
            lambda: [choose(subject, 100) for subject in zip(counts, doses, strict=True)]
        )
    same = sum(pattern.powers == sorted(powers / 100) for pattern, powers in zip(ours, theirs, strict=True))
    cores = os.cpu_count() or 1
    harness.compare(
        f"Patterns of {subjects} subjects on {cores} cores ({same} with the peer's powers)",
        seconds / repeats,
        f"statsmodels GLM, its one-core time divided by {cores}",
        peer / cores,
        300,
    )


def write_cohort(folder: Path, subjects: int) -> None:
    for name, table in caps.tables(np.random.default_rng(0), subjects).items():
        pyarrow.csv.write_csv(table, folder / f"{name}.csv")


def cohort(scale: float) -> None:
    subjects = max(20, round(10_000 * scale))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_cohort, Path(folder), subjects).result()
        usage = harness.adherence("run", folder, "--out", out)
    verdict = "met" if usage.seconds < 180 and usage.peak_gb < 2 else "MISSED"
    print(
        f"{subjects:,} subjects, from CSV to published marts: {usage.seconds:.3g} s, {usage.peak_gb:.2f} GB "
        f"(target 180 s and 2 GB for 10,000, {verdict})"
    )


if __name__ == "__main__":
    patterns(harness.scale())
    cohort(harness.scale())

"""Tests of whether groups differ: in their counts, or in their means."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from adherence.errors import InputError
from adherence.stats.fisher import fisher_test

__all__ = ["Contrast", "CountTest", "MeanTest", "compare_counts", "compare_means"]

MAX_CELLS = 10_000
MAX_TOTAL = 100_000_000
MAX_GROUPS = 1000


@dataclass(frozen=True)
class CountTest:
    test: str
    """The test behind `p_value`: `chi_square`, `fisher`, or `fisher_monte_carlo` for a very large table."""
    p_value: float
    chi_square: float
    df: int
    chi_square_p: float
    fisher_p: float
    fisher_is_exact: bool
    table_probability: float
    min_expected: float


@dataclass(frozen=True)
class Contrast:
    """The first group's mean minus the second's, with Scheffé's simultaneous 95% interval and p-value."""

    first: str
    second: str
    difference: float
    lower: float
    upper: float
    p_value: float


@dataclass(frozen=True)
class MeanTest:
    f_statistic: float
    df: int
    df_within: int
    p_value: float
    kruskal_p: float
    contrasts: list[Contrast]


def compare_counts(counts: ArrayLike) -> CountTest | None:
    """Pearson's chi-square, uncorrected, and Fisher's test, which decides when an expected count is under 5.

    Empty rows and columns are dropped. None if that leaves nothing to compare.
    """
    given = np.asarray(counts, dtype=float)
    if given.ndim != 2 or not (np.isfinite(given) & (given >= 0) & (given == given.round())).all():
        raise InputError("`counts` must be a table of whole numbers, none negative or missing.")
    if given.size > MAX_CELLS or given.sum() > MAX_TOTAL:
        raise InputError(f"`counts` may have up to {MAX_CELLS:,} cells, which add up to {MAX_TOTAL:,}.")
    table = given.astype(np.int64)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return None
    pearson = stats.chi2_contingency(table, correction=False)
    fisher = fisher_test(table)
    smallest = float(pearson.expected_freq.min())
    sparse_test = "fisher" if fisher.is_exact else "fisher_monte_carlo"
    return CountTest(
        test=sparse_test if smallest < 5 else "chi_square",
        p_value=fisher.p_value if smallest < 5 else float(pearson.pvalue),
        chi_square=float(pearson.statistic),
        df=int(pearson.dof),
        chi_square_p=float(pearson.pvalue),
        fisher_p=fisher.p_value,
        fisher_is_exact=fisher.is_exact,
        table_probability=fisher.table_probability,
        min_expected=smallest,
    )


def compare_means(groups: Mapping[str, ArrayLike]) -> MeanTest | None:
    """The one-way F test, Scheffé's comparison of each pair, and the Kruskal-Wallis test for skewed values.

    Missing values are dropped. None with fewer than two groups, or where nothing varies within any group.
    """
    if len(groups) > MAX_GROUPS:
        raise InputError(f"Means can be compared among up to {MAX_GROUPS:,} groups.")
    arrays = {name: np.sort(np.asarray(values, dtype=float)) for name, values in groups.items()}
    samples = {
        name: values[np.isfinite(values)] for name, values in arrays.items() if np.isfinite(values).any()
    }
    if len(samples) < 2 or not any(np.ptp(values) for values in samples.values()):
        return None
    df = len(samples) - 1
    df_within = sum(len(values) - 1 for values in samples.values())
    variance = sum(len(values) * values.var() for values in samples.values()) / df_within
    critical = np.sqrt(df * stats.f.ppf(0.95, df, df_within))
    means, sizes = np.array([(values.mean(), len(values)) for values in samples.values()]).T
    one, other = np.triu_indices(len(samples), 1)
    differences = means[one] - means[other]
    errors = np.sqrt(variance * (1 / sizes[one] + 1 / sizes[other]))
    p_values = stats.f.sf((differences / errors) ** 2 / df, df, df_within)
    rows = np.column_stack(
        [differences, differences - critical * errors, differences + critical * errors, p_values]
    )
    contrasts = [
        Contrast(*pair, *row) for pair, row in zip(combinations(samples, 2), rows.tolist(), strict=True)
    ]
    anova = stats.f_oneway(*samples.values())
    kruskal = stats.kruskal(*samples.values())
    return MeanTest(
        float(anova.statistic), df, df_within, float(anova.pvalue), float(kruskal.pvalue), contrasts
    )

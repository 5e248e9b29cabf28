"""Fisher's exact test for an r x c table. scipy's is exact for 2 x 2 only.

Given its margins, a table's probability is proportional to 1 / prod(cell!). The p-value adds up the
tables that are no more probable than the observed one. The columns are split into two halves, each half
is enumerated alone, and halves whose row sums complete each other are paired by a sorted search, so the
work is about the square root of the number of tables.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln
from scipy.stats import random_table

MAX_PARTIAL_TABLES = 1_000_000
DRAWS = 100_000
_TIE = 1e-7


@dataclass(frozen=True)
class Fisher:
    p_value: float
    table_probability: float
    """The probability of the observed table itself, which SAS prints beside the p-value."""
    is_exact: bool
    """False where the tables were too many to list, and `DRAWS` seeded random ones stand in for them."""


@dataclass(frozen=True)
class _Half:
    """Fillings of some columns: their row sums, -sum(log cell!), and how many fillings share both."""

    used: NDArray[np.int64]
    score: NDArray[np.float64]
    ways: NDArray[np.float64]


def fisher_test(table: NDArray[np.int64]) -> Fisher:
    """The two-sided test of independence, for a table without an empty row or column."""
    # The margin with the fewer possible partial sums serves as the rows.
    margins = np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))
    rows, columns = sorted(margins, key=lambda totals: float(np.log1p(totals[:-1]).sum()))
    log_factorial = np.arange(1.0, table.sum() + 2)
    gammaln(log_factorial, out=log_factorial)
    constant = log_factorial[rows].sum() + log_factorial[columns].sum() - log_factorial[-1]
    observed = -log_factorial[table].sum()
    probability = float(np.exp(constant + observed))

    first = _enumerate(rows, columns[-2::-2], log_factorial)
    second = _enumerate(rows, columns[::-2], log_factorial) if first else None
    if first and second:
        return Fisher(min(_pair(first, second, rows, observed + _TIE, constant), 1.0), probability, True)

    tables = random_table(rows, columns, seed=np.random.default_rng(0))
    batches = 50
    as_rare = sum(
        int((-log_factorial[tables.rvs(DRAWS // batches)].sum(axis=(1, 2)) <= observed + _TIE).sum())
        for _ in range(batches)
    )
    return Fisher((as_rare + 1) / (DRAWS + 1), probability, False)


def _enumerate(
    rows: NDArray[np.int64], columns: NDArray[np.int64], log_factorial: NDArray[np.float64]
) -> _Half | None:
    """Every way to fill these columns within the row totals, or None if there are too many."""
    used, score, ways = np.zeros((1, len(rows)), np.int64), np.zeros(1), np.ones(1)
    for total in columns:
        used, score, ways = _merge_equal(used, score, ways)
        left = np.full(len(used), total)
        for row in range(len(rows)):
            room_below = (rows[row + 1 :] - used[:, row + 1 :]).sum(axis=1)
            least = np.maximum(left - room_below, 0)
            choices = np.minimum(left, rows[row] - used[:, row]) - least + 1
            if choices.sum() > MAX_PARTIAL_TABLES:
                return None
            parent = np.repeat(np.arange(len(used)), choices)
            cell = np.arange(len(parent)) - (np.cumsum(choices) - choices - least)[parent]
            used, left, ways = used[parent], left[parent] - cell, ways[parent]
            score = score[parent] - log_factorial[cell]
            used[:, row] += cell
    return _Half(used, score, ways)


def _merge_equal(
    used: NDArray[np.int64], score: NDArray[np.float64], ways: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    order = np.lexsort((score, *used.T))
    used, score = used[order], score[order]
    differs = (used[1:] != used[:-1]).any(axis=1) | (np.diff(score) > _TIE / 1000)
    starts = np.flatnonzero(np.r_[True, differs])
    return used[starts], score[starts], np.add.reduceat(ways[order], starts)


def _by_row_sums(used: NDArray[np.int64], score: NDArray[np.float64]) -> list[NDArray[np.intp]]:
    order = np.lexsort((score, *used.T))
    return np.split(order, np.flatnonzero(np.diff(used[order], axis=0).any(axis=1)) + 1)


def _pair(first: _Half, second: _Half, rows: NDArray[np.int64], limit: float, constant: float) -> float:
    """The probability of all whole tables whose score is at most `limit`."""
    total = 0.0
    matches = zip(
        _by_row_sums(first.used, first.score), _by_row_sums(rows - second.used, second.score), strict=True
    )
    for ours, theirs in matches:
        scores = second.score[theirs]
        cumulative = np.zeros(len(scores) + 1)
        np.cumsum(second.ways[theirs] * np.exp(scores - scores[-1]), out=cumulative[1:])
        reach = np.searchsorted(scores, limit - first.score[ours], side="right")
        total += (first.ways[ours] * np.exp(constant + first.score[ours] + scores[-1])) @ cumulative[reach]
    return float(f"{total:.12g}")  # so that all the tables together come to exactly 1

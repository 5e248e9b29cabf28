"""Compiled Poisson fits of one subject's counts on powers of time, and their cross-validated likelihood.

    log mean_i = log expected_i + sum_j coefficient_j * time_i ** power_j

Power 0 is the intercept. Powers are whole numbers of hundredths, so the search compares them exactly.
A subject is one array, whose rows are named below: the data, then room to work, so no fit allocates.
"""

import math
from functools import partial

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FOLDS = 10
MAX_TERMS = 5
FAILED = -1e300
# The 100 intervals, in whole vector registers. Loops of a fixed length are unrolled, and leave no remainder.
WIDTH = 112

# COUNT + f and EXPECTED + f have fold f set to zero; f = FOLDS is all the data.
COUNT, EXPECTED = 0, FOLDS + 1
LOG_TIME, ETA, MEAN, FULL_ETA, FULL_RATE, STEP, RESIDUAL, HELD_POWER, COEFFICIENT, COLUMN = range(
    2 * FOLDS + 2, 2 * FOLDS + 12
)
SYSTEM = COLUMN + MAX_TERMS
ROWS = SYSTEM + MAX_TERMS

_kernel = partial(njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
# Called apart, a helper would add in one order when just compiled, and in another when read from the cache.
_helper = _kernel(forceinline=True)


def lay_out(counts: Floats, expected: Floats, times: Floats, folds: Ints) -> Floats:
    """The array for one subject, padded with empty intervals. Each row starts a 64-byte line of the cache."""
    n, memory = len(counts), np.zeros(ROWS * WIDTH + 8)
    subject = memory[-memory.ctypes.data % 64 // 8 :][: ROWS * WIDTH].reshape(ROWS, WIDTH)
    training = folds != np.arange(FOLDS + 1)[:, None]
    subject[COUNT : COUNT + FOLDS + 1, :n] = counts * training
    subject[EXPECTED : EXPECTED + FOLDS + 1, :n] = expected * training
    subject[LOG_TIME] = np.log(times[-1])
    subject[LOG_TIME, :n] = np.log(times)
    subject[FULL_RATE], subject[HELD_POWER] = 1, np.inf
    return subject


@_helper
def _exp(x: float) -> float:
    """exp(x) to 12 digits, in a form that the compiler vectorises: a Taylor series, squared ten times."""
    r = (x if x < 100.0 else 100.0) / 1024
    value = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320)))
    value = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * value))))
    for _ in range(10):
        value *= value
    return value if x > -100.0 else 0.0


@_helper
def _move(subject: Floats, fold: int, share: float) -> float:
    """Add a share of STEP to the linear predictor, and return the training log-likelihood there."""
    eta, step, mean, residual = subject[ETA], subject[STEP], subject[MEAN], subject[RESIDUAL]
    counts, expected = subject[COUNT + fold], subject[EXPECTED + fold]
    for i in range(WIDTH):
        eta[i] += share * step[i]
    for i in range(WIDTH):
        mean[i] = expected[i] * _exp(eta[i])
    total = 0.0
    for i in range(WIDTH):
        residual[i] = counts[i] - mean[i]
        total += counts[i] * eta[i] - mean[i]
    return total


@_helper
def _solve(subject: Floats, terms: int) -> float:
    """Put the weighted least-squares step for RESIDUAL into STEP. Returns Newton's decrement, or -1."""
    mean, residual, step = subject[MEAN], subject[RESIDUAL], subject[STEP]
    system, solution = subject[SYSTEM:], subject[COEFFICIENT]
    decrement = 0.0
    for j in range(terms):  # a row at a time of L D L', with 1 / D on the diagonal and D L' above it
        column = subject[COLUMN + j]
        gradient = diagonal = 0.0
        for i in range(WIDTH):
            gradient += column[i] * residual[i]
            diagonal += column[i] * column[i] * mean[i]
        pivot = diagonal
        for k in range(j):
            other = subject[COLUMN + k]
            entry = 0.0
            for i in range(WIDTH):
                entry += column[i] * other[i] * mean[i]
            for m in range(k):
                entry -= system[k, m] * system[m, j]
            system[k, j] = entry
            system[j, k] = entry * system[k, k]
            pivot -= entry * system[j, k]
            gradient -= system[j, k] * solution[k]
        if not pivot > 1e-11 * diagonal:
            return -1.0
        system[j, j] = 1 / pivot
        solution[j] = gradient
        decrement += gradient * gradient * system[j, j]
    for i in range(WIDTH):
        step[i] = 0.0
    for j in range(terms - 1, -1, -1):
        value = solution[j] * system[j, j]
        for k in range(j + 1, terms):
            value -= system[k, j] * solution[k]
        solution[j] = value
        column = subject[COLUMN + j]
        for i in range(WIDTH):
            step[i] += value * column[i]
    return decrement


@_helper
def _maximise(subject: Floats, terms: int, fold: int, likelihood: float) -> bool:
    """Newton's method with step halving, from the current ETA and its likelihood."""
    for _ in range(150 if fold == FOLDS else 30):
        decrement = _solve(subject, terms)
        if decrement < 0:
            return False
        if decrement < 1e-8:
            for i in range(WIDTH):
                subject[ETA, i] += subject[STEP, i]
            return True
        share = 1.0
        reached = _move(subject, fold, share)
        while not reached >= likelihood - 1e-7:
            share /= 2
            if share < 1e-6:
                return False
            reached = _move(subject, fold, -share)
        likelihood = reached
    return False


@_helper
def _restart(subject: Floats, fold: int, share_of_full: float) -> float:
    """As `_move`, to the prescribed rate (0) or to the last fit to all the data (1), whose rates are known already."""
    eta, mean, residual = subject[ETA], subject[MEAN], subject[RESIDUAL]
    counts, expected = subject[COUNT + fold], subject[EXPECTED + fold]
    full_eta, full_rate = subject[FULL_ETA], subject[FULL_RATE]
    for i in range(WIDTH):
        eta[i] = share_of_full * full_eta[i]
    for i in range(WIDTH):
        mean[i] = expected[i] * (1 - share_of_full + share_of_full * full_rate[i])
    total = 0.0
    for i in range(WIDTH):
        residual[i] = counts[i] - mean[i]
        total += counts[i] * eta[i] - mean[i]
    return total


@_kernel(cache=True)
def score(subject: Floats, powers: Ints) -> float:
    """The held-out log-likelihood less that of the prescribed rate, or FAILED if any fit fails.

    Leaves the linear predictor of the fit to all the data in FULL_ETA, which also starts the next fit.
    """
    terms = len(powers)
    everything = FOLDS + 0 * terms  # not a literal, for which numba would compile every helper a second time
    for j in range(terms):
        if subject[HELD_POWER, j] != powers[j]:
            subject[HELD_POWER, j] = powers[j]
            for i in range(WIDTH):
                subject[COLUMN + j, i] = math.exp(subject[LOG_TIME, i] * powers[j] / 100)

    # Start from the last fit's projection on these columns, unless the prescribed rate is a better start.
    prescribed = _restart(subject, everything, 0.0)
    _restart(subject, everything, 1.0)
    for i in range(WIDTH):
        subject[RESIDUAL, i] += subject[MEAN, i] * subject[ETA, i]
        subject[ETA, i] = 0.0
    start = _move(subject, everything, 1.0) if _solve(subject, terms) >= 0 else FAILED
    if not start >= prescribed:
        start = _restart(subject, everything, 0.0)
    if not _maximise(subject, terms, everything, start):
        return FAILED
    eta, full_eta, full_rate = subject[ETA], subject[FULL_ETA], subject[FULL_RATE]
    for i in range(WIDTH):
        full_eta[i] = eta[i]
        full_rate[i] = _exp(eta[i])

    counts, expected = subject[COUNT + FOLDS], subject[EXPECTED + FOLDS]
    total = _restart(subject, everything, 1.0) - prescribed
    for fold in range(FOLDS):
        if not _maximise(subject, terms, fold, _restart(subject, fold, 1.0)):
            return FAILED
        training = subject[EXPECTED + fold]
        for i in range(WIDTH):
            change = counts[i] * (eta[i] - full_eta[i]) - expected[i] * (_exp(eta[i]) - full_rate[i])
            total += change if training[i] == 0 else 0.0
    return total if total > FAILED else FAILED

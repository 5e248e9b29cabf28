"""The adaptive choice of powers: expand from the constant model, then contract.

Scores are held-out log-likelihoods summed over the n intervals, so an LCV ratio is exp(difference / n).
Powers are in hundredths. The intercept comes first and is never dropped: without it a curve is pinned to the
prescribed rate at one end, and no longer adds up to the openings observed.
"""

import numpy as np
from numba import njit

from adherence.stats.mems.poisson import FAILED, MAX_TERMS, Floats, Ints, score

LOWEST, HIGHEST = -1200, 4000
EXPANSION_TOLERANCE = -np.log(1 - 0.025)  # a fall of 2.5% in LCV
CONTRACTION_TOLERANCE = 3.84146 / 2  # the LCV ratio test: chi-square on 1 df at 95%
LEAST_GAIN = 0.005
FLAT = 0.05

# Compiled apart, each step would optimise the whole of `score` again.
_step = njit(inline="always")


@_step
def _try(subject: Floats, powers: Ints, term: int, power: int) -> float:
    """The score with one power changed. Powers must differ, and only the intercept has power 0."""
    if power == 0 or not LOWEST <= power <= HIGHEST:
        return FAILED
    for other in range(len(powers)):
        if other != term and powers[other] == power:
            return FAILED
    kept, powers[term] = powers[term], power
    result = score(subject, powers)
    powers[term] = kept
    return result


@_step
def _tune(subject: Floats, powers: Ints, term: int, best: float) -> float:
    """Move one power in steps of 1, 0.1 and 0.01 while the score rises, stopping where it is flat."""
    step = 100
    while step:
        start, change = powers[term], 0.0
        for move in (step, -step):
            while True:
                result = _try(subject, powers, term, powers[term] + move)
                change = abs(result - best) if powers[term] != start else max(change, abs(result - best))
                if result <= best + LEAST_GAIN:
                    break
                best = result
                powers[term] += move
            if powers[term] != start:
                break
        step = step // 10 if change > FLAT else 0
    return best


@_step
def _retune(subject: Floats, powers: Ints) -> float:
    best = score(subject, powers)
    for term in range(1, len(powers)):
        best = _tune(subject, powers, term, best)
    return best


@njit(cache=True, nogil=True)
def choose_powers(subject: Floats, intervals: int) -> Ints:
    """The powers of the selected model."""
    powers = np.zeros(MAX_TERMS, np.int64)
    terms = len(powers[:1])  # not the literal 1, for which numba would compile the helpers twice
    constant = current = score(subject, powers[:terms])
    while terms < MAX_TERMS:
        wider, best = powers[: terms + 1], FAILED
        for power in range(-300, 301, 50):
            result = _try(subject, wider, terms, power)
            if result > best:
                best, wider[terms] = result, power
        best = _tune(subject, wider, terms, best)
        if best < current - intervals * EXPANSION_TOLERANCE:
            break
        terms, current = terms + 1, best

    powers, expanded = powers[:terms], terms
    while terms > 1:
        smaller, best = powers, FAILED
        for dropped in range(1, terms):
            rest = np.zeros(terms - 1, np.int64)
            for term in range(terms - 1):
                rest[term] = powers[term + (term >= dropped)]
            result = _retune(subject, rest)
            if result > best:
                smaller, best = rest, result
        if best < current - CONTRACTION_TOLERANCE:
            break
        powers, terms, current = smaller, terms - 1, best
    if terms == expanded:
        current = _retune(subject, powers)
    return powers if current > constant + CONTRACTION_TOLERANCE else np.zeros(1, np.int64)

"""Each row's chance of treatment, the weights that follow from it, and whether the groups overlap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from adherence.errors import InputError
from adherence.stats.algebra import BLOCK_ROWS

# Odds of treatment this many times above or below the overall odds leave a row without a real counterpart.
EXTREME_ODDS = 100
MOST_EXTREME = 0.05
MOST_OUTSIDE = 0.25


@dataclass(frozen=True)
class Propensity:
    """A logistic regression of the treatment."""

    coefficients: np.ndarray
    covariance: np.ndarray
    log_odds: np.ndarray
    score: np.ndarray


def fit_propensity(x: np.ndarray, treated: np.ndarray) -> Propensity:
    """Newton's method on whitened columns. Importing statsmodels takes longer than this does on a million rows.

    Like R's glm, it stops once the deviance settles, so a level that no treated row has gets a score near 0.
    """
    signs = np.where(treated, -1.0, 1.0)
    point = x.T @ np.full(len(x), logit(treated.mean())) / len(x)
    log_odds, deviance = x @ point, np.inf
    for _ in range(100):
        score = expit(log_odds)
        covariance = np.linalg.pinv(_cross_products(x, score * (1 - score)), rcond=1e-15, hermitian=True)
        gradient = (treated - score) @ x
        step = covariance @ gradient
        if step @ gradient < 1e-12:
            break
        for _ in range(30):
            log_odds = x @ (point + step)
            # log(1 + exp(against)), in a form that numpy computes several times as fast as `logaddexp`.
            against = signs * log_odds
            trial = np.maximum(against, 0).sum() + np.log1p(np.exp(-np.abs(against))).sum()
            if trial <= deviance * (1 + 1e-12):
                break
            step /= 2
        point, deviance = point + step, trial
    return Propensity(point, covariance, log_odds, expit(log_odds))


def _cross_products(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(x), BLOCK_ROWS))
    return np.sum([x[block].T @ (x[block] * weights[block, None]) for block in blocks], axis=0)


def weights_for(estimand: str, treated: np.ndarray, propensity: Propensity) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weight, and the derivative of its logarithm by the log odds of treatment."""
    score = propensity.score
    odds_against = np.exp(np.where(treated, -propensity.log_odds, propensity.log_odds))
    if estimand == "ate":
        return 1 + odds_against, score - treated
    if estimand == "att":
        return np.where(treated, 1, odds_against), 1.0 - treated
    return np.abs(treated - score), (1.0 - treated) - score


def check_overlap(estimand: str, treated: np.ndarray, log_odds: np.ndarray) -> float:
    """Refuse groups too unlike to compare, and else return the share of the estimand's rows with no counterpart."""
    ours, theirs = log_odds[treated], log_odds[~treated]
    if ours.min() > theirs.max() + 1e-9 or (np.abs(log_odds) > 15).mean() > 0.9:
        raise InputError(
            "The groups do not overlap: the confounders all but settle who is treated, so no one has a "
            "counterpart in the other group. Remove any confounder that follows from the treatment."
        )
    if estimand == "overlap":
        return 0.0
    relative = log_odds - logit(treated.mean())
    extreme = relative[treated] if estimand == "att" else np.abs(relative)
    outside = ours > theirs.max() + 1e-9
    if estimand == "ate":
        outside = np.append(outside, theirs < ours.min() - 1e-9)
    shares = float(np.mean(extreme > np.log(EXTREME_ODDS))), float(outside.mean())
    if shares[0] > MOST_EXTREME or shares[1] > MOST_OUTSIDE:
        raise InputError(
            f"The groups do not overlap enough: {max(shares):.0%} of {'the treated' if estimand == 'att' else 'all'} "
            "rows have no counterpart in the other group. Keep only those who could have had either treatment, "
            "or use weighting with `estimand: overlap`, which gives the effect among them."
        )
    return shares[0]

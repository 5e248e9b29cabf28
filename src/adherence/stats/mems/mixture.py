"""The normal mixture that scores a partition: means and variances per cluster, and one correlation matrix."""

from dataclasses import dataclass

import numpy as np

from adherence.stats.mems.linkage import Floats, Labels

NOISE = 0.05
"""Standard deviation added to every point of a curve, as a share of the prescribed rate.

Fitted curves are so smooth that their covariances are singular. Without this, the score rewards splitting
exactly flat curves from nearly flat ones.
"""
STRAY_SHARE = 0.01
"""The share of curves taken to be of no type, spread evenly over all curves between 0 and 1.

It bounds what one odd subject can cost. Without it, the solution least surprised by that subject wins.
"""


@dataclass(frozen=True)
class Mixture:
    means: Floats
    whiteners: Floats
    """The inverse Cholesky factor of each cluster's covariance."""
    log_weights: Floats
    """The log of each cluster's share times its density's constant."""

    @classmethod
    def fit(cls, points: Floats, labels: Labels, noise: float = NOISE) -> "Mixture":
        """Cluster g has covariance diag(s_g) R diag(s_g) + noise^2 I; R pools the standardised residuals."""
        sizes = np.bincount(labels)
        labels, sizes = (np.cumsum(sizes > 0) - 1)[labels], sizes[sizes > 0]
        averaging = (labels == np.arange(len(sizes))[:, None]) / sizes[:, None]
        means = averaging @ points
        residuals = points - means.take(labels, axis=0)
        deviations = np.sqrt(averaging @ residuals**2)
        standardised = residuals / np.where(deviations > 1e-9, deviations, np.inf).take(labels, axis=0)
        products = standardised.T @ standardised
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
        correlation = products / lengths / lengths[:, None]
        width = points.shape[1]
        factors = np.linalg.cholesky(
            deviations[:, :, None] * correlation * deviations[:, None, :] + noise**2 * np.eye(width)
        )
        log_scale = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1) + width / 2 * np.log(2 * np.pi)
        return cls(means, np.linalg.inv(factors), np.log(sizes / len(points)) - log_scale)

    def log_densities(self, points: Floats) -> Floats:
        """log(share x density), for each cluster (rows) and point (columns)."""
        whitened = self.whiteners @ points.T
        whitened -= self.whiteners @ self.means[:, :, None]
        return self.log_weights[:, None] - np.einsum("gvn,gvn->gn", whitened, whitened) / 2


def held_out_log_likelihoods(points: Floats, labels: Labels, folds: Labels, noise: float = NOISE) -> Floats:
    """Each point's log density under the mixture estimated from the other folds. NaN for a lone point."""
    result = np.full(len(points), np.nan)
    for fold in np.unique(folds) if len(points) > 1 else ():
        held = folds == fold
        mixture = Mixture.fit(points.compress(~held, axis=0), labels[~held], noise)
        result[held] = np.logaddexp.reduce(mixture.log_densities(points[held]))
    with np.errstate(invalid="ignore"):
        return np.logaddexp(result + np.log1p(-STRAY_SHARE), np.log(STRAY_SHARE))

"""Adherence types: cluster curves every way that the paper does, and choose by cross-validated likelihood."""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from adherence.errors import InputError
from adherence.stats.algebra import one_blas_thread
from adherence.stats.display import Printed, axes_for
from adherence.stats.mems.labels import LABELS, distinct_labels, label_shape
from adherence.stats.mems.linkage import PROCEDURES, Floats, Labels, Sample, partitions, smallest_cluster
from adherence.stats.mems.mixture import NOISE, Mixture, held_out_log_likelihoods

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLUSTERS = 10
FOLDS = 10
SAMPLE_SIZE = 2000
MAX_SAMPLE_SIZE = 5000
MAX_POINTS = 100
COMPETITIVE = 0.99
APART = 0.05
APART_WITH_ONE_LABEL = 0.15
_BATCH = 1000


@dataclass(frozen=True, repr=False)
class Clustering(Printed):
    scores: pd.DataFrame
    """A row for each procedure and number of clusters: lcv, smallest_cluster, rejected_because, is_best,
    is_competitive, is_chosen."""
    clusters: Labels
    """Each curve's cluster in the chosen solution, from 1, in the order of `LABELS`."""
    best_clusters: Labels
    """The same for the solution with the best score."""
    probabilities: Floats
    """The mixture's probability that each curve belongs to its cluster."""
    distances: Floats
    """The root mean square gap between each curve and its cluster's centre."""
    centres: Floats
    """The mean curve of each cluster."""
    labels: list[str]
    """Each cluster's own label."""
    mixture: Mixture
    """Its components are the clusters, in their order."""

    def predict(self, curves: ArrayLike) -> pd.DataFrame:
        """The most probable cluster of each of some other curves."""
        points = np.array(curves, dtype=float)
        if points.shape[1:] != self.centres.shape[1:] or not np.isfinite(points).all():
            raise InputError(f"Each curve must have {self.centres.shape[1]} points, none of them missing.")
        posterior = softmax(self.mixture.log_densities(points.clip(0, 1)), axis=0)
        best = posterior.argmax(axis=0)
        return pd.DataFrame(
            {"cluster": best + 1, "label": np.take(self.labels, best), "probability": posterior.max(axis=0)}
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each cluster's mean curve."""
        ax = axes_for(ax, xlabel="Percent of follow-up", ylabel="Share of doses", ylim=(0, 1.02))
        points = self.centres.shape[1]
        for label, centre in zip(self.labels, self.centres, strict=True):
            ax.plot(100 * np.arange(1, points + 1) / points, centre, label=label)
        ax.legend()
        return ax

    def _parts(self) -> list[str | pd.DataFrame | None]:
        sizes = np.bincount(self.clusters)[1:]
        table = pd.DataFrame({"label": self.labels, "curves": sizes, "mean": self.centres.mean(axis=1)})
        return [f"{len(sizes)} adherence types among {sizes.sum():,} curves", table]


@one_blas_thread()
def cluster_curves(
    curves: ArrayLike,
    *,
    sample_size: int = SAMPLE_SIZE,
    seed: int = 0,
    noise: float = NOISE,
    groups: int | None = None,
) -> Clustering:
    """Find the types among curves of the share of doses taken, one row per subject. Shares over 1 count as 1.

    With more than `sample_size` curves, the solution is chosen on a seeded sample, and every curve then goes
    to its most probable cluster. `groups` fixes the number of types, which is otherwise chosen.
    """
    # All the work on the whole table goes a column at a time.
    points = np.array(curves, dtype=float, order="F")
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise InputError("`curves` must have a row for each subject, and no missing value.")
    if points.shape[1] > MAX_POINTS:
        raise InputError(f"A curve may have up to {MAX_POINTS} points. `stretch` averages longer ones to 20.")
    if not 10 <= sample_size <= MAX_SAMPLE_SIZE or not noise > 0:
        raise InputError(f"`sample_size` must be from 10 to {MAX_SAMPLE_SIZE}, and `noise` above 0.")
    np.clip(points, 0, 1, out=points)
    drawn = _draw(points, sample_size, seed)
    sample = np.ascontiguousarray(points[drawn])
    scores, solutions = _score_all(sample, noise)
    best, chosen = _choose(scores, groups)

    def assign(labels: Labels) -> tuple[Labels, Floats, Floats]:
        known = labels[drawn.argsort()] if len(drawn) == len(points) else None
        return _assign(points, Mixture.fit(sample, labels, noise), known)

    clusters, probabilities, centres = assign(solutions[chosen])
    best_clusters = clusters if best == chosen else assign(solutions[best])[0]
    labels = distinct_labels([label_shape(centre) for centre in centres])
    squares = sum(
        (column - means[clusters - 1]) ** 2 for column, means in zip(points.T, centres.T, strict=True)
    )
    distances = np.sqrt(squares / points.shape[1])
    # A draw that holds every cluster, as the sample need not once everyone is assigned afresh.
    held = np.union1d(drawn, [(clusters == cluster + 1).argmax() for cluster in range(len(centres))])
    mixture = Mixture.fit(points[held], clusters[held] - 1, noise)
    return Clustering(scores, clusters, best_clusters, probabilities, distances, centres, labels, mixture)


def _draw(points: Floats, size: int, seed: int) -> Labels:
    """A random sample in random order, which depends on the curves but not on the order they came in."""
    rng = np.random.default_rng(seed)
    keys = np.zeros(len(points))
    for column in points.T:
        keys += rng.uniform(1, 2) * column
    return keys.argsort(kind="stable")[rng.choice(len(points), min(size, len(points)), replace=False)]


def _score_all(sample: Floats, noise: float) -> tuple[pd.DataFrame, list[Labels]]:
    folds = np.arange(len(sample)) % FOLDS
    most = min(MOST_CLUSTERS, len(np.unique(sample, axis=0)))
    rows: list[tuple[str, int, float, int | None, str | None]] = []
    solutions, shared = [], Sample(sample)
    judged: dict[bytes, tuple[float, int, str | None]] = {}
    for procedure in PROCEDURES:
        found = partitions(shared, procedure, most)
        for count in range(1, MOST_CLUSTERS + 1):
            labels = found[min(count, most)]
            solutions.append(labels)
            if labels.max() + 1 != count:
                rows.append((procedure, count, np.nan, None, "too_few_different_curves"))
                continue
            if (key := labels.tobytes()) not in judged:
                log_lcv = held_out_log_likelihoods(sample, labels, folds, noise).sum() / sample.size
                judged[key] = np.exp(log_lcv), np.bincount(labels).min(), _objection(sample, labels)
            rows.append((procedure, count, *judged[key]))
    columns = ["procedure", "clusters", "lcv", "smallest_cluster", "rejected_because"]
    return pd.DataFrame(rows, columns=columns).astype({"smallest_cluster": "Int64"}), solutions


def _objection(sample: Floats, labels: Labels) -> str | None:
    """Why a partition can't stand as a set of types, if it can't."""
    if labels.any() and np.bincount(labels).min() < smallest_cluster(len(sample)):
        return "sparse_cluster"
    # Medians, so that one stray curve can't make a few ordinary ones look like a type.
    medians = [np.median(sample[labels == cluster], axis=0) for cluster in range(labels.max() + 1)]
    shaped = [(median, label_shape(median)) for median in medians]
    for (one, shape), (other, other_shape) in combinations(shaped, 2):
        least = APART_WITH_ONE_LABEL if shape == other_shape else APART
        if np.sqrt(np.mean((one - other) ** 2)) < least:
            return "clusters_alike"
    return None


def _choose(scores: pd.DataFrame, groups: int | None = None) -> tuple[int, int]:
    """Mark the best score of all, and the fewest clusters within 1% of the best that isn't rejected."""
    lcv = scores["lcv"].fillna(0)
    usable = scores["rejected_because"].isna()
    if groups is not None:
        sized = (scores["clusters"] == groups) & scores["lcv"].notna()
        if not sized.any():
            raise InputError(f"There are too few different curves for {groups} groups.")
        # The number that was asked for is given even if every way of making it has an objection.
        usable = sized & usable if (sized & usable).any() else sized
    competitive = usable & (lcv >= COMPETITIVE * lcv[usable].max())
    fewest = competitive & (scores["clusters"] == scores["clusters"][competitive].min())
    best, chosen = int(lcv.idxmax()), int(lcv[fewest].idxmax())
    scores["is_best"] = scores.index == best
    scores["is_competitive"] = competitive
    scores["is_chosen"] = scores.index == chosen
    return best, chosen


def _centres(points: Floats, labels: Labels) -> Floats:
    """Cluster means, summed in fixed point so that the order of the rows can't change a digit."""
    sums = np.column_stack([np.bincount(labels, np.rint(column * 2**28)) for column in points.T])
    return sums / 2**28 / np.bincount(labels)[:, None]


def _assign(points: Floats, mixture: Mixture, known: Labels | None) -> tuple[Labels, Floats, Floats]:
    """Clusters numbered by label and then by falling mean, each curve's probability, and the centres."""
    labels, probabilities = np.empty(len(points), np.intp), np.empty(len(points))
    for start in range(0, len(points), _BATCH):
        batch = slice(start, start + _BATCH)
        posterior = softmax(mixture.log_densities(points[batch]), axis=0)
        labels[batch] = posterior.argmax(axis=0) if known is None else known[batch]
        probabilities[batch] = np.take_along_axis(posterior, labels[None, batch], axis=0)[0]
    labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
    centres = _centres(points, labels)
    order = np.lexsort((-centres.mean(axis=1), [LABELS.index(label_shape(centre)) for centre in centres]))
    return order.argsort()[labels] + 1, probabilities.round(9), centres[order]

"""The paper's 16 clustering procedures, under SAS's names. scipy does the eleven that it has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.cluster.vq import vq
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import xlogy

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Merges = list[tuple[int, int]]
"""In order, a row of each of the two clusters joined."""

FLEXIBLE_BETA = -0.25
EML_PENALTY = 2.0
_SEED_BATCH = 128


def smallest_cluster(size: int) -> int:
    """The fewest members of a usable cluster, and the K of the nearest-neighbour methods."""
    return max(3, min(size // 20, 50))


@dataclass(frozen=True)
class Sample:
    """Points, with what several procedures would each work out from them."""

    points: Floats

    @cached_property
    def distances(self) -> Floats:
        return pdist(self.points)

    @cached_property
    def density_links(self) -> Merges:
        return density(self.points)


def _scipy(method: str, exponent: float, sample: Sample) -> Merges:
    """scipy squares what it is given for centroid, median and Ward, so their unsquared forms get roots."""
    distances = sample.distances if exponent == 1 else sample.distances**exponent
    rows, merges = list(range(len(sample.points))), []
    for first, second in hierarchy.linkage(distances, method)[:, :2].astype(int).tolist():
        merges.append((rows[first], rows[second]))
        rows.append(rows[first])
    return merges


def _join(distances: Floats, nearest: Floats, first: int, second: int, joined: Floats) -> None:
    """Let `first` stand for both clusters. `nearest` stays a lower bound on each row's least distance."""
    joined[[first, second]] = np.inf
    distances[first] = distances[:, first] = joined
    distances[second] = distances[:, second] = np.inf
    np.minimum(nearest, joined, out=nearest)
    nearest[first], nearest[second] = joined.min(), np.inf


def flexible(points: Floats, beta: float = FLEXIBLE_BETA) -> Merges:
    """Lance and Williams's flexible-beta method."""
    distances = squareform(pdist(points))
    np.fill_diagonal(distances, np.inf)
    nearest, merges = distances.min(axis=1), Merges()
    while len(merges) < len(points) - 1:
        first = int(nearest.argmin())
        second = int(distances[first].argmin())
        between = distances[first, second]
        if between > nearest[first]:
            nearest[first] = between
            continue
        joined = (1 - beta) / 2 * (distances[first] + distances[second]) + beta * between
        _join(distances, nearest, first, second, joined)
        merges.append((first, second))
    return merges


def eml(points: Floats, penalty: float = EML_PENALTY) -> Merges:
    """Maximum likelihood for spherical normal clusters with equal variances and unequal shares.

    Joins the pair with the least n v log(1 + B / P) - penalty (M log M - K log K - L log L), where B is the
    rise in the within-cluster sum of squares P, and K + L = M are the sizes. While P is 0, the least B.
    """
    distinct, rows, copy_of, counts = np.unique(points, True, True, True, axis=0)
    merges = [(int(rows[copy]), row) for row, copy in enumerate(copy_of) if rows[copy] != row]
    sizes, within = counts.astype(float), 0.0
    rises = squareform(pdist(distinct, "sqeuclidean")) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(rises, np.inf)
    nearest = rises.min(axis=1)
    entropy = xlogy(np.arange(2 * len(points) + 1), np.arange(2 * len(points) + 1))

    def cost(rise: Floats, one: Labels, other: Labels) -> Floats:
        if within < 1e-100:
            return rise
        balance = entropy[one + other] - entropy[one] - entropy[other]
        return points.size * np.log1p(rise / within) - penalty * balance

    for _ in range(len(distinct) - 1):
        # A pair is looked for in the row of its larger cluster, whose own size then bounds the reward.
        bounds, least, first, second = cost(nearest, counts, counts), np.inf, 0, 0
        while bounds[row := int(bounds.argmin())] < least:
            costs = cost(rises[row], counts[row], counts)
            bounds[row], nearest[row] = np.inf, rises[row].min()
            if costs.min() < least:
                least, first, second = costs.min(), row, int(costs.argmin())
        rise, one, other = rises[first, second], counts[first], counts[second]
        joined = (counts + one) * rises[first] + (counts + other) * rises[second] - counts * rise
        _join(rises, nearest, first, second, joined / (counts + one + other))
        counts[first] += other
        within += rise
        merges.append((int(rows[first]), int(rows[second])))
    return merges


def density(points: Floats, neighbours: int | None = None) -> Merges:
    """Single linkage on the mean inverse density of neighbours, from the K-th nearest point.

    Groups that no neighbours link are joined last, nearest first.
    """
    k = min(neighbours or smallest_cluster(len(points)), len(points))
    distances = squareform(pdist(points))
    radius = np.partition(distances, k - 1)[:, k - 1]
    inside = distances <= radius[:, None] * (1 + 1e-12)
    sparseness = points.shape[1] * np.log(np.maximum(radius, 1e-12)) - np.log(inside.sum(axis=1))
    one, other = np.nonzero(np.triu(inside | inside.T, 1))
    order = np.lexsort((distances[one, other], np.logaddexp(sparseness[one], sparseness[other])))
    ranks = coo_array((np.arange(1.0, len(order) + 1), (one[order], other[order])), distances.shape)
    links = _spanning_links(ranks)

    groups = _joined(links, len(points))
    rows = groups.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(groups[rows], prepend=-1))
    to_groups = np.array([distances[members].min(axis=0) for members in np.split(rows, starts[1:])])
    between = np.minimum.reduceat(to_groups[:, rows], starts, axis=1)
    firsts = rows[starts].tolist()
    # scipy takes a length near 0 for no link.
    return links + [(firsts[one], firsts[other]) for one, other in _spanning_links(np.triu(between + 1, 1))]


def _spanning_links(lengths: coo_array | Floats) -> Merges:
    """The merges of single linkage, which are the links of the shortest spanning tree, shortest first."""
    tree = minimum_spanning_tree(lengths).tocoo()
    order = np.argsort(tree.data, kind="stable")
    return list(zip(tree.row[order].tolist(), tree.col[order].tolist(), strict=True))


def _joined(merges: Merges, size: int) -> Labels:
    """Each row's cluster after these merges."""
    ends = np.array(merges, np.intp).reshape(-1, 2).T
    links = coo_array((np.ones(len(merges)), tuple(ends)), (size, size))
    return connected_components(links, directed=False)[1].astype(np.intp)


def two_stage(points: Floats, neighbours: int | None = None, links: Merges | None = None) -> Merges:
    """Density linkage in which two clusters of K or more members wait until all smaller ones have joined.

    `links` are those of `density`, where they are known already.
    """
    k = neighbours or smallest_cluster(len(points))
    clusters, early, late = hierarchy.DisjointSet(range(len(points))), [], []
    for link in links or density(points, k):
        if min(map(clusters.subset_size, link)) < k:
            clusters.merge(*link)
            early.append(link)
        else:
            late.append(link)
    return early + late


def k_means(points: Floats, count: int) -> Labels:
    """Lloyd's iterations to convergence, from FASTCLUS's seeds."""
    centres = _seeds(points, count)
    labels = np.full(len(points), -1)
    for _ in range(100):
        previous, labels = labels, vq(points, centres, check_finite=False)[0]
        if (labels == previous).all():
            break
        for cluster in np.unique(labels):
            centres[cluster] = points[labels == cluster].mean(axis=0)
    return labels


def _seeds(points: Floats, count: int) -> Floats:
    """The first distinct rows, each later row replacing one of them if that spreads them further."""
    distinct = np.array(list({(point + 0.0).tobytes(): point for point in points}.values()))
    seeds, rest = distinct[:count].copy(), distinct[count:]
    while count > 1 and len(rest):
        apart = cdist(seeds, seeds) + np.diag(np.full(count, np.inf))
        # Few rows replace a seed, so the next that does is looked for among many at once.
        aways = cdist(rest[:_SEED_BATCH], seeds)
        closest, (least, second_least) = aways.argmin(axis=1), np.sort(aways)[:, :2].T
        is_far = least > apart.min()
        replaces = is_far | (second_least > apart.min(axis=1)[closest])
        row = replaces.argmax() if replaces.any() else len(aways) - 1
        if is_far[row]:
            one, other = divmod(int(apart.argmin()), count)
            pairs = (one, other), (other, one)
            room = [min(np.delete(apart[a], b).min(), aways[row, a]) for a, b in pairs]
            seeds[one if room[0] <= room[1] else other] = rest[row]
        elif replaces[row]:
            seeds[closest[row]] = rest[row]
        rest = rest[row + 1 :]
    return seeds


# In order of preference, where two give the same score. The paper's winner is first.
HIERARCHIES: dict[str, Callable[[Sample], Merges]] = {
    "ward_unsquared": partial(_scipy, "ward", 0.5),
    "ward": partial(_scipy, "ward", 1),
    "average": partial(_scipy, "average", 2),
    "average_unsquared": partial(_scipy, "average", 1),
    "centroid": partial(_scipy, "centroid", 1),
    "centroid_unsquared": partial(_scipy, "centroid", 0.5),
    "median": partial(_scipy, "median", 1),
    "median_unsquared": partial(_scipy, "median", 0.5),
    "mcquitty": partial(_scipy, "weighted", 1),
    "complete": partial(_scipy, "complete", 1),
    "single": partial(_scipy, "single", 1),
    "flexible": lambda sample: flexible(sample.points),
    "eml": lambda sample: eml(sample.points),
    "density": lambda sample: sample.density_links,
    "two_stage": lambda sample: two_stage(sample.points, links=sample.density_links),
}
PROCEDURES = (*HIERARCHIES, "k_means")


def cut(merges: Merges, counts: Iterable[int]) -> dict[int, Labels]:
    """The partition at each number of clusters. Heights can fall in some methods, so merges are counted."""
    size, wanted = len(merges) + 1, set(counts)
    early = size - max(wanted)
    labels = _joined(merges[:early], size)
    found = {size - early: labels.copy()}
    for done, (first, second) in enumerate(merges[early:], early + 1):
        labels[labels == labels[second]] = labels[first]
        found[size - done] = labels.copy()
    return {count: found[count] for count in sorted(wanted)}


def partitions(sample: Sample, procedure: str, most: int) -> dict[int, Labels]:
    """One procedure's partitions into 1 to `most` clusters, numbered from 0 in order of first row."""
    counts = range(1, most + 1)
    if procedure == "k_means" or most == 1:
        found = {count: k_means(sample.points, count) for count in counts}
    else:
        found = cut(HIERARCHIES[procedure](sample), counts)
    for count, labels in found.items():
        _, first_rows, dense = np.unique(labels, return_index=True, return_inverse=True)
        found[count] = first_rows.argsort().argsort()[dense]
    return found

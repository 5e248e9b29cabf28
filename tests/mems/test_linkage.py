from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from adherence.stats.mems import linkage

POINTS = np.sin(np.arange(1, 121.0) ** 2).reshape(40, 3)

# x <- matrix(sin((1:120)^2), 40, byrow = TRUE); d <- dist(x); cutree(h, 6) - 1. h is hclust(d^2, method)
# for plain average, centroid, median and Ward ("ward.D"), hclust(d, method) for the rest, and for flexible
# cluster::agnes(d, method = "flexible", par.method = 0.625).
R_PARTITIONS = {
    "average": "0122210203333141044453120004202211241415",
    "average_unsquared": "0122210234444151355534120005202211251513",
    "centroid": "0122210203333141044453120004202211241415",
    "centroid_unsquared": "0111110102002101300030100000101411105013",
    "median": "0122230204554323022215150002202211223231",
    "median_unsquared": "0000010002222101000002030000000400005010",
    "ward": "0122213403333151055412120004232411451511",
    "ward_unsquared": "0122213403333151055402120004232411453510",
    "mcquitty": "0122210304444151055514120005202311351511",
    "complete": "0122210304444101000354120003202311301015",
    "single": "0011100002002000000000030000101400005000",
    "flexible": "0122210300000141044352120003202311340415",
}


@pytest.mark.parametrize("procedure", R_PARTITIONS)
def test_partitions_equal_r(procedure):
    assert (
        "".join(map(str, linkage.partitions(linkage.Sample(POINTS), procedure, 10)[6]))
        == R_PARTITIONS[procedure]
    )


def test_eml_without_its_penalty_is_ward():
    for count, labels in linkage.cut(linkage.eml(POINTS, penalty=0), range(1, 11)).items():
        assert adjusted_rand_score(labels, linkage.partitions(linkage.Sample(POINTS), "ward", 10)[count]) == 1


def test_eml_makes_the_merge_that_a_full_search_of_its_likelihood_makes():
    points = POINTS[:22]

    def within(groups):
        return sum(len(group) * points[group].var(axis=0).sum() for group in groups)

    def criterion(groups):
        return points.size * np.log(within(groups)) - 2 * sum(len(g) * np.log(len(g)) for g in groups)

    groups = [[row] for row in range(len(points))]
    for labels in reversed(linkage.cut(linkage.eml(points), range(1, len(points))).values()):
        options = [[g for g in groups if g not in (a, b)] + [a + b] for a, b in combinations(groups, 2)]
        groups = min(options, key=within if len(groups) == len(points) else criterion)
        assert all(len(set(labels[group])) == 1 for group in groups)


def naive_density(points, k, two_stage, count):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    radius = np.sort(distances)[:, k - 1]
    links = sorted(
        (0, radius[i] ** 3 + radius[j] ** 3, distances[i, j], i, j)
        if distances[i, j] <= max(radius[i], radius[j])
        else (1, 0, distances[i, j], i, j)
        for i, j in combinations(range(len(points)), 2)
    )
    labels = np.arange(len(points))
    for size in (k, np.inf) if two_stage else (np.inf,):
        for *_, i, j in links:
            if (
                len(set(labels)) > count
                and min((labels == labels[i]).sum(), (labels == labels[j]).sum()) < size
            ):
                labels[labels == labels[j]] = labels[i]
    return labels


@pytest.mark.parametrize("method", [linkage.density, linkage.two_stage])
def test_density_linkages_equal_a_pass_over_every_pair(method):
    for count, labels in linkage.cut(method(POINTS, 4), [2, 3, 6, 10]).items():
        assert adjusted_rand_score(labels, naive_density(POINTS, 4, method is linkage.two_stage, count)) == 1


def test_k_means_equals_scikit_learn_from_the_same_seeds():
    theirs = KMeans(5, init=linkage._seeds(POINTS, 5), n_init=1, tol=0).fit_predict(POINTS)
    assert adjusted_rand_score(linkage.k_means(POINTS, 5), theirs) == 1


def test_seeds_spread_out_to_one_per_group():
    points = np.array([[0.0], [0.1], [0.2], [5], [5.1], [9], [9.2]])
    assert sorted(np.rint(linkage._seeds(points, 3)).ravel()) == [0, 5, 9]


def test_ward_misplaces_sixteen_irises_as_in_sas():
    iris = load_iris()
    labels = linkage.partitions(linkage.Sample(iris.data), "ward", 3)[3]
    assert (labels != iris.target).sum() == 16

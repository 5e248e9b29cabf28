import numpy as np
import pandas as pd
import pytest
from scipy import stats

from adherence.errors import InputError
from adherence.stats import fisher
from adherence.stats.baseline import baseline_table
from adherence.stats.comparisons import compare_counts, compare_means


def yes_and_no(yes, totals):
    return [yes, np.subtract(totals, yes)]


@pytest.mark.parametrize(
    ("yes", "totals", "published"),
    [
        ([23, 17, 44], [35, 23, 103], 10.62),
        ([25, 12, 31], [35, 23, 103], 19.38),
        ([19, 16, 42], [35, 23, 103], 6.99),
        ([12, 8, 14], [35, 23, 102], 9.52),
        ([22, 11, 16], [35, 23, 102], 31.03),
    ],
)
def test_chi_square_equals_the_papers_table_three(yes, totals, published):
    result = compare_counts(yes_and_no(yes, totals))
    assert (round(result.chi_square, 2), result.df) == (published, 2)


def test_fisher_decides_when_an_expected_count_is_under_five():
    result = compare_counts(yes_and_no([2, 0, 16], [35, 23, 103]))
    assert (result.test, round(result.p_value, 5)) == ("fisher", 0.04825)
    assert result.table_probability < 0.01  # the paper's P_FET
    assert compare_counts([[5, 5], [5, 5]]).test == "chi_square"


@pytest.mark.parametrize(
    ("table", "expected"),
    [  # R: fisher.test(rbind(...), workspace = 2e7)$p.value
        ([[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]], 0.7826849390),
        ([[4, 1, 3, 9, 2, 0, 6], [31, 22, 19, 16, 25, 8, 15]], 0.0208099960),
        ([[3, 0, 1, 2, 0], [0, 4, 1, 0, 2], [1, 1, 5, 0, 0]], 0.0046076988),
    ],
)
def test_fisher_equals_r(table, expected):
    result = compare_counts(table)
    assert result.fisher_is_exact
    assert result.fisher_p == pytest.approx(expected, rel=1e-6)


def test_fisher_equals_scipy_on_two_by_two():
    for table in np.random.default_rng(0).integers(1, 40, (20, 2, 2)):
        assert compare_counts(table).fisher_p == pytest.approx(stats.fisher_exact(table).pvalue)


def test_a_table_too_large_to_list_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(fisher, "MAX_PARTIAL_TABLES", 3)
    result = compare_counts(yes_and_no([2, 0, 16], [35, 23, 103]))
    assert result.test == "fisher_monte_carlo"
    assert result.p_value == pytest.approx(0.04825, abs=0.003)


@pytest.mark.parametrize(
    "counts",
    [[[0.4, 9.6], [5.5, 4.5]], [[-1, 2], [3, 4]], [[np.nan, 2], [3, 4]], [1, 2], [[10**9, 1], [1, 1]]],
)
def test_what_is_no_table_of_counts_is_refused(counts):
    with pytest.raises(InputError, match="`counts`"):
        compare_counts(counts)


def test_nothing_to_compare():
    assert compare_counts([[3, 4], [0, 0]]) is None
    assert compare_means({"a": [1, 2], "b": [np.nan]}) is None
    assert compare_means({"a": [1, 1], "b": [2, 2]}) is None


def test_f_and_scheffe_equal_r():
    # R: m <- lm(y ~ g); anova(m); pf(coef(summary(m))[2, 3]^2 / 2, 2, 9, lower.tail = FALSE)
    result = compare_means({"a": [1, 2, 4, 3], "b": [5, 7, 4], "c": [9, 6, 8, 7, 11, np.nan]})
    assert result.f_statistic == pytest.approx(13.3252724796)
    assert result.contrasts[0].p_value == pytest.approx(0.1342271325)
    assert [contrast.upper < 0 for contrast in result.contrasts] == [False, True, False]


VISITS = pd.DataFrame(
    {
        "id": ["1", "1", "2", "2", "3", "4"],
        "month": ["10", "9", "0", "3", "0", "0"],
        "arm": [0, 0, 0, 0, 1, 1],
        "weight": ["99", "60.5", "70.5", "99", "80", "NA"],
        "zip": ["01", "01", "02", "02", "01", None],
    }
)


def test_baseline_counts_each_subject_once_at_the_earliest_visit():
    table = baseline_table(VISITS, "arm", subject="id", time="month")
    weight = table[table.characteristic == "weight"]
    assert weight[["n", "n_missing", "median"]].to_numpy().tolist() == [
        [3, 1, 70.5],
        [2, 0, 65.5],
        [1, 1, 80],
    ]
    assert table[table.level == "01"].percent.tolist() == pytest.approx([200 / 3, 50, 100])
    pd.testing.assert_frame_equal(table, baseline_table(VISITS[::-1], "arm", subject="id", time="month"))


def test_baseline_does_not_guess_the_visit_or_list_names():
    assert baseline_table(VISITS, columns=["weight"], subject="id").kind.tolist() == ["skipped"]
    assert baseline_table(pd.DataFrame({"name": list("abcdefghijkl")})).kind.tolist() == ["skipped"]
    with pytest.raises(InputError, match="'sex'"):
        baseline_table(VISITS, "sex")

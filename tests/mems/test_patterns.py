import os
import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from adherence.errors import InputError
from adherence.stats.mems import fit_pattern, fit_patterns, interval_counts, lcv_score, simulate_cohort
from adherence.stats.mems.patterns import FOLD_OF, MIDPOINTS

TEN = np.full(100, 10.0)


def statsmodels_lcv(openings, expected, powers):
    kept = expected > 0
    counts, offset, design = openings[kept], np.log(expected[kept]), MIDPOINTS[kept, None] ** np.array(powers)
    total = 0.0
    for fold in range(10):
        held = FOLD_OF[: kept.sum()] == fold
        fit = sm.GLM(counts[~held], design[~held], sm.families.Poisson(), offset[~held]).fit(tol=1e-12)
        total += stats.poisson.logpmf(counts[held], fit.predict(design[held], offset=offset[held])).sum()
    return np.exp(total / kept.sum())


@pytest.mark.parametrize("powers", [[0], [0, 1], [2.5], [0, -0.5, 7.31], [0, 0.5, 1.5, 3, -1]])
def test_lcv_equals_a_statsmodels_loop(powers):
    rng = np.random.default_rng(1)
    expected = np.r_[np.full(30, 9.5), 4.0, np.zeros(12), np.full(57, 4.75)]
    openings = rng.poisson(expected * np.exp(-2 * MIDPOINTS**3))
    assert lcv_score(openings, expected, powers) == pytest.approx(
        statsmodels_lcv(openings, expected, powers), rel=1e-6
    )


def test_the_stored_lcv_is_that_of_the_stored_powers():
    for openings, expected in zip(*interval_counts(list(simulate_cohort(7, seed=3))), strict=True):
        pattern = fit_pattern(openings, expected)
        assert pattern.lcv == pytest.approx(statsmodels_lcv(openings, expected, pattern.powers), rel=1e-6)


def test_a_planted_power_is_found():
    pattern = fit_pattern(np.rint(5000 * np.exp(-0.3 - 2 * MIDPOINTS**4.6)), TEN * 500)
    assert pattern.powers == pytest.approx([0, 4.6], abs=0.05)
    assert pattern.coefficients == pytest.approx([-0.3, -2], abs=0.02)


@pytest.mark.parametrize(("days", "consistency"), [(90, 76), (365, 33), (729, 11)])
def test_only_the_papers_consistency_depends_on_length(days, consistency):
    pattern = fit_pattern(np.full(100, days / 100), np.full(100, days / 50))
    assert pattern.powers == [0]
    assert round(pattern.percent_consistency) == consistency
    assert pattern.percent_consistency_standardised == pytest.approx(100 * np.exp(-4.76 * (1 - np.log(2))))


def test_a_gap_is_interpolated_and_the_ends_are_held():
    truth = np.exp(-1.5 * MIDPOINTS)
    expected = np.where((abs(MIDPOINTS - 0.5) < 0.1) | (abs(MIDPOINTS - 0.5) > 0.38), 0, 1000.0)
    curve = fit_pattern(np.rint(expected * truth), expected).curve
    assert curve[9] == pytest.approx(np.exp(-0.75), abs=0.01)
    assert curve[[0, 1, 18, 19]] == pytest.approx(truth[[12, 12, 87, 87]], abs=0.01)


@pytest.mark.parametrize("change", [4, 10, 30, 50, 70, 90])
@pytest.mark.parametrize("stops", [True, False])
def test_a_long_run_of_zeros_is_followed(change, stops):
    taking = (np.arange(100) < change) == stops
    pattern = fit_pattern(TEN * taking, TEN)
    assert np.abs(pattern.fitted - taking).mean() < 0.13
    assert pattern.curve.max() < 1.5


def test_thin_records_get_a_stated_reason():
    nothing, once = np.zeros(100), np.eye(100)[40]
    week = np.histogram(np.arange(14) / 2 + 0.3, 100, (0, 7))[0]
    patterns = fit_patterns([nothing, nothing, once, week, once], [nothing, TEN, TEN, TEN * 0.014, once])
    assert [pattern.status for pattern in patterns] == [
        "not_monitored",
        "no_openings",
        "too_few_openings",
        "too_few_doses",
        "too_few_doses",
    ]
    assert [pattern.curve[7] for pattern in patterns[1:]] == pytest.approx([0, 0.001, 1, 1])
    assert [round(pattern.percent_consistency) for pattern in patterns[1:]] == [0, 0, 100, 100]


def test_ragged_records_stay_finite_and_in_range():
    rng = np.random.default_rng(0)
    for _ in range(80):
        runs = rng.choice([4, 10, 25])
        expected = np.repeat(rng.random(runs) > 0.2, 100 // runs) * rng.choice([0.3, 2, 15])
        openings = rng.poisson(expected * np.repeat(rng.choice([0, 0, 0.05, 1, 3], runs), 100 // runs))
        if expected.any():
            pattern = fit_pattern(openings, expected)
            assert 0 < pattern.lcv <= 1
            assert 0 <= pattern.percent_consistency_standardised <= 100
            assert pattern.curve.max() <= 1.5 * openings.max() / expected.max()
            assert pattern.fitted @ expected == pytest.approx(openings.sum(), rel=1e-3)


def test_a_fit_depends_on_neither_threads_nor_the_other_subjects():
    openings, expected = interval_counts(list(simulate_cohort(20)))
    together = fit_patterns(openings, expected, threads=4)[::-2]
    for one, other in zip(together, fit_patterns(openings[::-2], expected[::-2], threads=1), strict=True):
        assert (one.lcv, one.powers, one.curve.tolist()) == (other.lcv, other.powers, other.curve.tolist())


def test_wrong_arrays_are_refused():
    with pytest.raises(InputError, match="openings"):
        fit_pattern(-TEN, TEN)


def test_a_fit_is_the_same_when_just_compiled_and_when_read_from_the_cache(tmp_path):
    script = """
import numpy as np
from adherence.stats.mems import fit_patterns
doses = np.full((20, 100), 6.0)
openings = np.random.default_rng(1).poisson(doses * np.linspace(1, 0.3, 100))
print([(pattern.lcv, pattern.curve.tolist()) for pattern in fit_patterns(openings, doses)])
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in "12")
    assert first == second

"""Our statistics against SciPy's and statsmodels', and their properties."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.emplike.descriptive import DescStatUV
from statsmodels.regression.linear_model import OLS
from statsmodels.stats import inter_rater, multitest, proportion

from pytest_llmeval.stats import agreement, intervals, paired
from pytest_llmeval.stats.tries import rate_of_odd_tries

COUNTS = st.integers(0, 60)
SCORES = st.lists(st.integers(1, 10), min_size=3, max_size=40).filter(lambda values: len(set(values)) > 1)


def flips(worse, better, same):
    return np.array([-1.0] * worse + [1.0] * better + [0.0] * same)


def assert_interval(found, expected, within):
    low, high = expected
    assert found.low == pytest.approx(low, abs=within)
    assert found.high == pytest.approx(high, abs=within)


@given(COUNTS, st.integers(1, 60))
def test_a_rate_has_wilsons_interval(right, wrong):
    found = intervals.rate([1] * right + [0] * wrong)
    assert_interval(found, proportion.proportion_confint(right, right + wrong, method="wilson"), within=1e-9)


@given(SCORES)
def test_a_mean_has_students_interval(values):
    found = intervals.mean(values)
    assert_interval(found, stats.ttest_1samp(values, 0).confidence_interval(), within=0.02)


def test_a_clustered_mean_has_the_robust_error():
    generator = np.random.default_rng(0)
    clusters = generator.integers(30, size=200)
    values = generator.normal(size=30)[clusters] + generator.normal(size=200)
    theirs = OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True).conf_int()[0]
    found = intervals.mean(values.tolist(), clusters.tolist())
    assert_interval(found, theirs, within=1e-4)


@given(st.integers(1, 60), COUNTS, COUNTS)
def test_the_paired_test_for_rates_is_exact(worse, better, same):
    exact = stats.binomtest(worse, worse + better, alternative="greater").pvalue
    assert paired.flip_p_value(flips(worse, better, same), 0) == pytest.approx(exact)


@given(st.lists(st.integers(-5, 5), min_size=2, max_size=9))
def test_the_paired_test_for_scores_is_a_permutation_test(values):
    differences = np.array(values, dtype=float)
    exact = stats.permutation_test((differences,), np.sum, permutation_type="samples", alternative="less").pvalue
    assert paired.sign_flip_test(differences) == pytest.approx(exact)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 200))
def test_tangos_bound_against_a_numerical_fit(worse, better, same):
    n = worse + better + same
    bound = paired.tango_bound(flips(worse, better, same), 0.95)

    def misfit(share):
        return -stats.multinomial.logpmf([worse, better, same], n, [share, share + bound, 1 - 2 * share - bound])

    share = optimize.minimize_scalar(misfit, bounds=(max(0, -bound), (1 - bound) / 2), options={"xatol": 1e-9}).x
    score = (better - worse - n * bound) / np.sqrt(n * (2 * share + bound * (1 - bound)))
    assert score == pytest.approx(stats.norm.ppf(0.95), abs=1e-3)


@pytest.mark.parametrize("rate", [0, 0.02, 0.05])
def test_odd_tries_give_the_rate_at_which_steady_cases_slip(rate):
    tries = np.random.default_rng(0).random((4000, 8)) < rate
    assert rate_of_odd_tries(tries.tolist()) == pytest.approx(rate, abs=0.005)


def test_holm():
    p_values = [0.01, 0.04, 0.03, 0.005, 0.5]
    assert paired.holm(p_values) == pytest.approx(multitest.multipletests(p_values, method="holm")[1])


@given(st.lists(st.integers(1, 50), min_size=9, max_size=9))
def test_kappa(cells):
    matrix = np.array(cells, dtype=float).reshape(3, 3)
    assert agreement.kappa(matrix) == pytest.approx(inter_rater.cohens_kappa(matrix, return_results=False))


def test_a_wager_on_a_fair_game_seldom_wins():
    generator = np.random.default_rng(0)
    alarms = 0
    for _ in range(400):
        wager = paired.Wager()
        for difference in generator.choice([-1, 1], 200).tolist():
            wager.observe(difference)
            if wager.establishes_drop(0.05):
                alarms += 1
                break
    assert alarms <= 400 * 0.05


def test_the_corrected_accuracy_covers_the_truth_where_the_judge_does_not():
    generator = np.random.default_rng(0)
    covered = 0
    for _ in range(200):
        right = generator.random(1000) < 0.7
        judged = right | (generator.random(1000) < 1 / 3)
        found = agreement.corrected_accuracy(judged.tolist(), [*right[:100].tolist(), *[None] * 900])
        if found.low <= 0.7 <= found.high:
            covered += 1
    assert 0.9 <= covered / 200 <= 0.99


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_a_quantiles_interval_covers(level):
    generator = np.random.default_rng(0)
    truth = -np.log(1 - level)
    found = [intervals.quantile(list(generator.exponential(size=200)), level) for _ in range(400)]
    assert 0.92 <= np.mean([each.low <= truth <= (each.high or np.inf) for each in found]) < 1


def test_the_likelihood_bound_is_owens():
    values = np.random.default_rng(0).lognormal(size=40)
    low, high = DescStatUV(values).ci_mean()
    assert intervals.lowest_mean(values, intervals.Z95) == pytest.approx(low, rel=1e-3)
    assert intervals.highest_mean(values, intervals.Z95) == pytest.approx(high, rel=1e-3)


@pytest.mark.parametrize(
    ("draw", "truth", "estimate"),
    [
        (lambda g: 10 - 6 * (g.random(20) < 0.08), 9.52, lambda v: intervals.mean(v, scale=(1, 10))),
        (lambda g: g.lognormal(size=20), np.exp(0.5), lambda v: intervals.mean(v, scale=(0, np.inf))),
        (lambda g: g.beta(3, 0.3, 20), 3 / 3.3, lambda v: intervals.mean(v, scale=(0, 1))),
        (lambda g: g.exponential(size=20), -np.log(0.05), lambda v: intervals.quantile(v, 0.95)),
    ],
)
def test_intervals_cover_on_twenty_skewed_values(draw, truth, estimate):
    generator = np.random.default_rng(0)
    found = [estimate(draw(generator).tolist()) for _ in range(300)]
    assert np.mean([each.low <= truth <= (each.high or np.inf) for each in found]) >= 0.92


def test_ten_agreeing_labels_do_not_prove_a_kappa_of_one():
    labels = [True] * 7 + [False] * 3
    assert agreement.resampled(agreement.kappa, labels, labels, range(10)).low < 0.6

"""The claims of Xing et al. that hold, against simulation. tests/rules has Theorem 1's formulas."""

import numpy as np
import pytest

from pruning import estimate_noise
from tests.pruning.problems import evenly, through

SIZE = 200_000
TRUTH = (np.random.default_rng(0).random(SIZE) < 0.5).astype(int)


def columns(scores):
    return np.column_stack([1 - scores, scores])


def after_three_votes(rate):
    return rate**2 * (3 - 2 * rate)


def two_then_tiebreak(truth, rate):
    return (sum(through(evenly(rate), truth, seed) for seed in (1, 2, 3)) > 1).astype(int)


def scores_off_by(error, rate):
    """The ideal scores of the noisy labels, each wrong by up to `error`."""
    return np.where(TRUTH, 1 - rate, rate) + np.random.default_rng(4).uniform(-error, error, SIZE)


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.45])
def test_theorem_1_more_reviews_leave_less_noise_to_estimate(rate):
    lower = after_three_votes(rate)
    noise = estimate_noise(two_then_tiebreak(TRUTH, rate), columns(scores_off_by(0, lower)))
    assert noise.flip_rates == pytest.approx([lower, lower], abs=0.005)
    assert (noise.flip_rates < rate).all()


def tolerance(rate):
    """The distance from one class's ideal score to the other class's threshold."""
    return (1 - rate) ** 2 + rate**2 - rate


def test_proposition_1_the_rates_are_exact_while_the_scores_err_within_the_tolerance():
    labels = through(evenly(0.3), TRUTH)
    within, beyond = (
        estimate_noise(labels, columns(scores_off_by(factor * tolerance(0.3), 0.3)))
        for factor in (0.95, 1.6)
    )
    assert within.flip_rates == pytest.approx([0.3, 0.3], abs=0.005)
    assert (beyond.flip_rates > 0.33).all()


def test_theorem_2_with_its_inequality_turned_more_reviews_widen_the_tolerance():
    lower, error = after_three_votes(0.3), 1.5 * tolerance(0.3)
    assert error < tolerance(lower)
    single = estimate_noise(through(evenly(0.3), TRUTH), columns(scores_off_by(error, 0.3)))
    multi = estimate_noise(two_then_tiebreak(TRUTH, 0.3), columns(scores_off_by(error, lower)))
    assert (single.flip_rates > 0.32).all()
    assert multi.flip_rates == pytest.approx([lower, lower], abs=0.005)


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_proposition_2_with_its_missing_term_overlap_lowers_the_threshold(rate):
    chance = np.random.default_rng(5).beta(0.3, 0.3, SIZE)
    labels = through(evenly(rate), (np.random.default_rng(7).random(SIZE) < chance).astype(int))
    threshold = (rate + (1 - 2 * rate) * chance)[labels == 1].mean()
    without_overlap = (1 - rate) * (1 - rate) + rate * rate
    overlap = np.mean(chance * (1 - chance))
    assert threshold == pytest.approx(
        without_overlap - (1 - 2 * rate) ** 2 * overlap / 0.5, abs=0.003
    )


def test_theorem_3_reviewers_who_each_judge_for_themselves_shrink_the_overlap():
    chance = np.random.default_rng(5).beta(0.3, 0.3, SIZE)

    def threshold_bias(chance):
        labels = np.random.default_rng(6).random(SIZE) < chance
        return 1 - chance[labels].mean()

    assert threshold_bias(after_three_votes(chance)) < 0.8 * threshold_bias(chance)

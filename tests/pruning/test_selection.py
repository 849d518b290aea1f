import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pruning import estimate_noise, rank_prune


def two_columns(positive):
    return np.column_stack([1 - np.asarray(positive), positive])


def noisy_labels(shares, flips, size=100_000):
    """True classes, labels, and the labels' probabilities under a perfect model."""
    random = np.random.default_rng(0)
    truth = random.choice(len(shares), size, p=shares)
    probs = np.array(flips)[truth]
    return truth, (random.random((size, 1)) > probs.cumsum(axis=1)).sum(axis=1), probs


def test_a_worked_example():
    # LB = 0.65 and UB = 0.3. Above LB are 3 positives and 1 negative; below UB, 1 and 5.
    labels = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
    scores = [0.9, 0.8, 0.7, 0.2, 0.95, 0.05, 0.1, 0.2, 0.24, 0.26]
    pruned = rank_prune(labels, two_columns(scores), alpha=1, beta=0.4)
    assert pruned.noise.flip_rates == pytest.approx([1 / 6, 1 / 4])
    assert pruned.noise.wrong_shares == pytest.approx([1 / 6, 1 / 4])
    assert np.flatnonzero(pruned.suspicious).tolist() == [3, 4]
    assert np.flatnonzero(pruned.confident).tolist() == [0, 5, 6]


def test_two_classes_follow_the_papers_equations():
    random = np.random.default_rng(1)
    truth = random.random(5000) < 0.2
    labels = truth ^ (random.random(5000) < 0.15)
    scores = 1 / (1 + np.exp(-random.normal(3 * truth - 2)))
    rho1 = (~labels[scores >= scores[labels].mean()]).mean()
    rho0 = labels[scores <= scores[~labels].mean()].mean()
    p = labels.mean()
    pi0 = rho1 * (p - rho0) / ((1 - p) * (1 - rho0 - rho1))
    pi1 = rho0 * (1 - p - rho1) / (p * (1 - rho0 - rho1))
    noise = estimate_noise(labels, two_columns(scores))
    assert noise.flip_rates == pytest.approx([rho0, rho1])
    assert noise.wrong_shares == pytest.approx([pi0, pi1])


@pytest.mark.parametrize(
    ("shares", "flips"),
    [
        ([0.91, 0.09], [[0.9, 0.1], [0.3, 0.7]]),
        ([0.6, 0.3, 0.1], [[0.8, 0.15, 0.05], [0, 0.9, 0.1], [0.3, 0, 0.7]]),
    ],
)
def test_a_perfect_model_finds_exactly_the_wrong_labels(shares, flips):
    truth, labels, probs = noisy_labels(shares, flips)
    pruned = rank_prune(labels, probs)
    wrong = [(truth[labels == label] != label).mean() for label in range(len(shares))]
    assert pruned.noise.wrong_shares == pytest.approx(wrong)
    assert (pruned.suspicious == (truth != labels)).all()


@pytest.mark.parametrize("scores", [[0.3] * 6, [0.9, 0.8, 0.7, 0.3, 0.2, 0.1]])
def test_constant_or_backward_scores_prune_nothing(scores):
    pruned = rank_prune([0, 0, 0, 1, 1, 1], two_columns(scores), alpha=1, beta=1)
    assert not (pruned.suspicious | pruned.confident).any()


def test_a_class_with_one_example_or_none_does_not_disturb_the_others():
    truth, labels, probs = noisy_labels([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], size=500)
    probs = np.pad(np.vstack([probs, [0.9, 0.1]]), [(0, 0), (0, 2)])
    pruned = rank_prune([*labels, 2], probs)
    assert pruned.suspicious.tolist() == [*(truth != labels), False]


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 60), st.integers(2, 5), st.floats(0, 1), st.floats(0, 1))
def test_the_sets_are_disjoint_and_leave_every_class_a_row(seed, size, n_classes, alpha, beta):
    random = np.random.default_rng(seed)
    labels = random.integers(n_classes, size=size)
    probs = random.dirichlet(np.ones(n_classes), size) + 0.3 * np.eye(n_classes)[labels]
    pruned = rank_prune(labels, probs.round(1).astype(np.float32), alpha, beta)
    assert not (pruned.suspicious & pruned.confident).any()
    assert set(labels[~pruned.suspicious & ~pruned.confident]) == set(labels)


@pytest.mark.parametrize(
    ("labels", "probs", "alpha", "cause"),
    [
        ([0, 1], [[np.nan, 1], [0, 1]], 1, "NaN"),
        ([0], [[1, 0], [0, 1]], 1, "shape"),
        ([0, 2], [[1, 0], [0, 1]], 1, "from 0 to 1"),
        ([0, 1], [[1, 0], [0, 1]], 2, "alpha"),
    ],
)
def test_bad_input_names_the_cause(labels, probs, alpha, cause):
    with pytest.raises(ValueError, match=cause):
        rank_prune(labels, probs, alpha)

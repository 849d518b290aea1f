import numpy as np
import pytest
from scipy.special import softmax

from pruning import confident_joint, confident_thresholds, most_confused, noise_model

TALK = np.array([[100, 40, 20], [56, 60, 0], [32, 12, 80]])
FLIPS = np.array([[0.7, 0.1, 0.0], [0.2, 0.8, 0.3], [0.1, 0.1, 0.7]])


def rows_of(counts):
    """Labels and sure probabilities that are counted as exactly these cells."""
    given, true = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(counts))
    return given, np.eye(len(counts))[true]


def test_the_talks_example():
    model = noise_model(*rows_of(TALK))
    assert (confident_joint(*rows_of(TALK)) == TALK).all()
    assert model.joint == pytest.approx(
        np.array([[0.25, 0.1, 0.05], [0.14, 0.15, 0], [0.08, 0.03, 0.2]])
    )
    assert model.true_shares == pytest.approx([0.47, 0.28, 0.25])
    assert model.noise_matrix[:, 2] == pytest.approx([0.2, 0, 0.8])
    assert model.inverse_noise_matrix[0] == pytest.approx([0.625, 0.25, 0.125])
    assert model.error_rate == pytest.approx(0.4)
    assert most_confused(TALK, top=2) == [(1, 0, 56), (0, 1, 40)]


def test_a_row_counts_for_the_likeliest_class_that_reaches_its_threshold():
    labels = [0, 0, 0, 1, 2, 2]
    probs = [
        [1.0, 0.0, 0.0],
        [0.4, 0.25, 0.35],  # Class 0 falls short of its 0.7, and both others reach theirs.
        [0.7, 0.15, 0.15],
        [0.6, 0.2, 0.2],
        [0.65, 0.15, 0.2],  # No class reaches its threshold.
        [0.5, 0.1, 0.4],
    ]
    assert confident_thresholds(labels, probs) == pytest.approx([0.7, 0.2, 0.3])
    assert confident_joint(labels, probs, calibrate=False).tolist() == [
        [2, 0, 1],
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert confident_joint(labels, probs).tolist() == [[2, 0, 1], [0, 1, 0], [0, 0, 2]]


@pytest.mark.parametrize("seed", range(8))
def test_the_counts_follow_the_definition_and_calibrate_to_the_class_sizes(seed):
    random = np.random.default_rng(seed)
    n_classes = [2, 3, 7, 25][seed % 4]
    labels = random.integers(n_classes - (n_classes > 2), size=700)
    probs = random.dirichlet(np.full(n_classes, 0.5), size=700)
    bars = [probs[labels == k, k].mean() if k in labels else np.inf for k in range(n_classes)]
    expected = np.zeros((n_classes, n_classes), dtype=int)
    for label, row in zip(labels, probs, strict=True):
        if (reached := row >= np.maximum(np.subtract(bars, 1e-6), 1e-6)).any():
            expected[label, np.where(reached, row, -1).argmax()] += 1
    assert (confident_joint(labels, probs, calibrate=False) == expected).all()
    joint = confident_joint(labels, probs)
    assert joint.min() >= 0
    assert (joint.sum(axis=1) == np.bincount(labels, minlength=n_classes)).all()


def ideal_case(size=30_000):
    """Each row's probabilities are its true class's flip rates."""
    random = np.random.default_rng(0)
    truth = random.choice(3, size, p=[0.6, 0.3, 0.1])
    labels = (random.random((size, 1)) > FLIPS.T[truth].cumsum(axis=1)).sum(axis=1)
    return truth, labels, FLIPS.T[truth]


@pytest.mark.parametrize("shift", [[0, 0, 0], [0, 0.3, 0], [-0.5, 0, 0.2]])
def test_ideal_probabilities_give_the_exact_counts_however_a_class_is_shifted(shift):
    truth, labels, probs = ideal_case()
    exact = np.bincount(labels * 3 + truth).reshape(3, 3)
    assert (confident_joint(labels, probs + shift, calibrate=False) == exact).all()
    assert noise_model(labels, probs + shift).noise_matrix == pytest.approx(FLIPS, abs=0.02)


def test_logits_give_what_their_probabilities_give():
    random = np.random.default_rng(0)
    logits, labels = random.normal(size=(500, 4)) * 3, random.integers(4, size=500)
    expected = confident_joint(labels, softmax(logits, axis=1))
    for form in (
        logits,
        logits + 100,
        logits + 50 * random.random((500, 1)),
        np.log(softmax(logits, axis=1)),
    ):
        assert (confident_joint(labels, form) == expected).all()
    small = logits / 100
    assert confident_thresholds(labels, small, logits=True) == pytest.approx([0.25] * 4, abs=0.01)


def test_a_class_with_no_rows_is_free_of_noise():
    model = noise_model([0, 1, 1], [[0.9, 0.1, 0], [0.2, 0.8, 0], [0.1, 0.9, 0]])
    assert (model.noise_matrix == np.eye(3)).all()
    assert (model.inverse_noise_matrix == np.eye(3)).all()

import numpy as np
import pytest
from scipy.special import softmax

from pruning import fit_trust

SIZE = 6000
NO_VOTES = np.zeros((SIZE, 2), dtype=int)
NOT_GIVEN = np.full(SIZE, -1)
CONFUSION = np.array([[0.9, 0.1], [0.25, 0.75]])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def scored_truth(random):
    """True classes, and the calibrated probabilities that they were drawn from."""
    probs = softmax(random.normal([1, 0], 4, size=(SIZE, 2)), axis=1)
    return (random.random(SIZE) < probs[:, 1]).astype(int), probs


def test_it_recovers_the_confusion_and_undoes_timid_scores(random):
    truth, probs = scored_truth(random)
    timid = softmax(np.log(probs) / 2, axis=1)
    trust = fit_trust(timid, random.multinomial(3, CONFUSION[truth]), NOT_GIVEN)
    assert trust.vote_confusion == pytest.approx(CONFUSION, abs=0.02)
    assert trust.score_weight == pytest.approx(2, rel=0.15)


def test_good_scores_reveal_the_noise_of_lone_labels(random):
    truth, probs = scored_truth(random)
    given = random.multinomial(1, CONFUSION[truth]).argmax(axis=1)
    trust = fit_trust(softmax(np.log(probs) / 2, axis=1), NO_VOTES, given)
    assert trust.given_confusion == pytest.approx(CONFUSION, abs=0.03)


def test_scores_that_say_nothing_count_for_nothing(random):
    truth, probs = scored_truth(random)
    votes = random.multinomial(3, CONFUSION[truth])
    assert fit_trust(random.permutation(probs), votes, NOT_GIVEN).score_weight < 0.03


def test_with_nothing_against_it_a_lone_label_of_a_rare_class_is_believed(random):
    given = (random.random(SIZE) < 0.02).astype(int)
    trust = fit_trust(None, NO_VOTES, given)
    posterior = trust.posterior(np.full((SIZE, 2), 0.5), NO_VOTES, given)
    assert posterior[np.arange(SIZE), given].min() > 0.7
    assert trust.score_offsets == pytest.approx(np.log(trust.prior))


def test_known_classes_anchor_the_fit(random):
    truth, _ = scored_truth(random)
    known = np.where(np.arange(SIZE) < 2000, truth, -1)
    trust = fit_trust(None, random.multinomial(1, CONFUSION[truth]), NOT_GIVEN, known)
    assert trust.vote_confusion == pytest.approx(CONFUSION, abs=0.03)

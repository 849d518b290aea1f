import numpy as np
import pytest
from scipy.special import softmax

from benchmarks.data import read
from pruning import aggregate
from tests.pruning.problems import ACCURACIES, crowd
from tests.shared import shared_path


def scores_for(truth, sharpness, n_classes=3):
    """Calibrated probabilities."""
    noise = np.random.default_rng(1).normal(size=(len(truth), n_classes))
    return softmax(sharpness * (noise + sharpness * np.eye(n_classes)[truth]), axis=1)


def error(fit, truth):
    return np.mean(fit.posterior.argmax(axis=1) != truth)


def test_it_recovers_each_reviewer_and_beats_the_majority():
    truth, votes = crowd()
    fit = aggregate(*votes)
    assert (fit.posterior.shape, fit.confusion.shape) == ((1500, 3), (7, 3, 3))
    assert fit.posterior.sum(axis=1) == pytest.approx(1)
    assert fit.confusion.sum(axis=2) == pytest.approx(1)
    assert fit.accuracy == pytest.approx(ACCURACIES, abs=0.05)
    counts = np.zeros((1500, 3))
    np.add.at(counts, (votes[0], votes[2]), 1)
    assert error(fit, truth) < 0.65 * np.mean(counts.argmax(axis=1) != truth)


def test_the_posterior_is_calibrated_where_mistakes_are_independent():
    truth, votes = crowd(6000)
    posterior = aggregate(*votes, scores_for(truth, 1)).posterior
    sureness, is_right = posterior.max(axis=1), posterior.argmax(axis=1) == truth
    for low, high in [(0.4, 0.8), (0.8, 0.95), (0.95, 1)]:
        band = (sureness > low) & (sureness <= high)
        assert is_right[band].mean() == pytest.approx(sureness[band].mean(), abs=0.04)


def test_a_confusion_is_indexed_by_true_class_and_then_answer():
    _, (items, reviewers, labels) = crowd()
    labels = np.where((reviewers == 0) & (labels == 2), 1, labels)
    confusion = aggregate(items, reviewers, labels).confusion[0]
    assert confusion[2, 1] > 0.85
    assert confusion[1, 2] < 0.05


def test_scores_count_as_far_as_they_prove_right():
    truth, votes = crowd(each=2)
    alone = aggregate(*votes)
    useless = aggregate(*votes, np.random.default_rng(2).permutation(scores_for(truth, 3)))
    timid = aggregate(*votes, softmax(np.log(scores_for(truth, 2)) / 2, axis=1))
    assert useless.score_weight < 0.03
    assert error(useless, truth) == pytest.approx(error(alone, truth), abs=0.01)
    assert timid.score_weight == pytest.approx(2, rel=0.25)
    assert error(timid, truth) < error(alone, truth) / 2


def test_a_model_shows_who_guesses_even_with_one_vote_an_item():
    truth, votes = crowd(3000, each=1)
    assert aggregate(*votes, scores_for(truth, 2)).accuracy == pytest.approx(ACCURACIES, abs=0.08)


def test_a_lone_vote_does_not_confirm_itself():
    _, votes = crowd(each=1)
    fit = aggregate(*votes)
    assert fit.posterior.max() < 0.92
    assert fit.evidence.max() < 15


def test_known_classes_stand_and_show_what_lone_votes_cannot():
    truth, votes = crowd(3000, each=1)
    fit = aggregate(*votes, known=np.where(np.arange(3000) < 700, truth, -1))
    assert (fit.posterior[np.arange(700), truth[:700]] == 1).all()
    assert fit.accuracy == pytest.approx(ACCURACIES, abs=0.1)


def test_the_intervals_cover_the_real_accuracies():
    covered = []
    for seed in range(8):
        accuracies = np.random.default_rng(seed).uniform(0.55, 0.97, 30)
        fit = aggregate(*crowd(400, 2, 3, accuracies, seed)[1])
        reach = 1.96 * np.sqrt(fit.accuracy * (1 - fit.accuracy) / fit.evidence)
        covered += list(np.abs(fit.accuracy - accuracies) < reach)
    assert 0.9 < np.mean(covered) <= 1


def test_the_order_of_the_votes_does_not_matter():
    _, votes = crowd(300)
    order = np.random.default_rng(0).permutation(900)
    shuffled = aggregate(*(each[order] for each in votes))
    assert shuffled.posterior == pytest.approx(aggregate(*votes).posterior, abs=0.01)


def test_items_and_reviewers_without_votes_get_the_prior_and_the_team():
    fit = aggregate([0, 0, 2], [0, 2, 2], [1, 1, 0])
    assert fit.posterior.shape == (3, 2)
    assert fit.posterior[0, 1] > fit.posterior[1, 1] > fit.posterior[2, 1]
    assert fit.confusion[1] == pytest.approx(fit.team_confusion)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0], [0, 1]), "one entry for each vote"),
        (([], [], []), "no votes"),
        ((["a"], [0], [0]), "items must be integers"),
        (([0], [-1], [0]), "reviewers must be integers"),
        (([10**12], [0], [0]), "positions that start at 0"),
        (([0], [0], [10**5]), "at most 10,000 classes"),
        (([0], [0], [2], [[0.5, 0.5]]), "labels must be integers from 0 to 1"),
        (([1], [0], [0], [[0.5, 0.5]]), "need a row for each item"),
        (([0], [0], [0], [[np.nan, 0.5]]), "NaN"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        aggregate(*arguments)


def test_it_beats_the_majority_on_real_votes():
    shared_path("data/votes_web/votes.csv")
    votes, truth = read("votes_web", "votes.csv"), read("votes_web", "truth.csv")
    (ids, items), (_, reviewers), (classes, labels) = (
        np.unique(votes[name], return_inverse=True) for name in ("item_id", "reviewer", "label")
    )
    found = classes[aggregate(items, reviewers, labels).posterior.argmax(axis=1)]
    assert np.mean(found[np.searchsorted(ids, truth["item_id"])] != truth["label"]) < 0.16


def test_a_reviewer_whom_nobody_contradicts_has_evidence_too():
    fit = aggregate(*crowd(100, 2, 3, np.array([1, 0.97, 0.97, 0.8]))[1])
    assert fit.evidence[0] > 15

import numpy as np
import pytest

from labels.rules.confidence import Vote
from labels.training import Reviews
from pruning import aggregate
from tests.pruning.problems import ACCURACIES, crowd
from tests.training.snapshots import run_on


def run_without_model(truth, votes, n_classes=3, is_outdated=None, **arrays):
    reviews = Reviews(*votes, np.zeros(len(votes[0]), bool) if is_outdated is None else is_outdated)
    counts = np.zeros((len(truth), n_classes))
    np.add.at(counts, (votes[0], votes[2]), 1)
    labels = np.where(arrays.get("settled", False), truth, counts.argmax(axis=1))
    return labels, run_on([{}] * len(truth), {}, labels, n_classes, reviews=reviews, **arrays)


def test_with_no_field_a_run_weighs_the_reviews_and_flags_by_them():
    truth, votes = crowd()
    labels, training = run_without_model(truth, votes)
    assert (training.model, training.gate) == (None, None)
    assert [each.skill.accuracy for each in training.reviewer_stats.values()] == pytest.approx(
        ACCURACIES, abs=0.05
    )
    assert training.reviewer_stats[0].agreement > training.reviewer_stats[6].agreement + 0.2
    assert np.mean([labels[item] != truth[item] for item in training.findings]) > 0.8


@pytest.mark.parametrize("n_classes", [3, 60])
def test_a_requests_posterior_is_the_librarys(n_classes):
    truth, votes = crowd(900, n_classes)
    bayes = run_without_model(truth, votes, n_classes)[1].posterior_model
    own = np.column_stack(votes[1:]).reshape(900, 3, 2).tolist()
    posteriors = np.array(
        [list(bayes.posterior(None, [Vote(*each) for each in row]).values()) for row in own]
    )
    gaps = np.abs(posteriors - aggregate(*votes).posterior).max(axis=1)
    assert gaps.mean() < (0.005 if n_classes == 3 else 0.04)


def test_after_a_failed_audit_only_newer_reviews_make_the_stats():
    truth, (items, reviewers, answers) = crowd(1500)
    is_old = items < 1200
    careless = (reviewers == 0) & ~is_old
    answers[careless] = np.random.default_rng(0).integers(3, size=careless.sum())
    votes, is_fair = (items, reviewers, answers), np.arange(1500) >= 1200
    training = run_without_model(truth, votes, is_outdated=is_old, fully_reviewed=is_fair)[1]
    assert training.reviewer_stats[0].skill.accuracy < 0.5


def test_experts_labels_set_how_cautious_the_confidence_is():
    truth, votes = crowd(1500, accuracies=np.full(5, 0.78))
    settled = np.arange(1500) < 600
    misled = np.where(np.arange(1500) % 4 == 0, (truth + 1) % 3, truth)
    unchecked, sound, unsound = (
        run_without_model(known, votes, settled=checked)[1].posterior_model.weights.shared_error
        for known, checked in [(truth, settled & False), (truth, settled), (misled, settled)]
    )
    assert sound < unchecked / 2 < unsound / 4

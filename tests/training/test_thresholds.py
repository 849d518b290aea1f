import itertools

import numpy as np
import pytest

from labels.training import train
from labels.training.thresholds import stakes
from tests.training.snapshots import (
    clusters,
    public_items,
    real_answers,
    simulated_answers,
    snapshot,
    two_then_tiebreak,
)

KINDS = {"x": "number"}


def warmed_up(rows, kinds, answers, size, n_classes=2, seed=2):
    """A run on a random sample of items that had two then tie-break."""
    votes, labels = two_then_tiebreak(answers, n_classes)
    sample = np.random.default_rng(seed).permutation(len(rows)) < size
    labels, votes = np.where(sample, labels, -1), votes * sample[:, None]
    return train(snapshot(rows, kinds, labels, n_classes, votes=votes, fully_reviewed=sample))


def kept_answers(training, answers):
    pairs = zip(answers[:, 0].tolist(), training.scores, strict=True)
    return np.array([training.gate.keeps(answer, scores[answer]) for answer, scores in pairs])


def test_the_stakes_match_every_way_that_the_flow_can_go():
    confusion = np.array([[0.7, 0.2, 0.1], [0.05, 0.9, 0.05], [0.3, 0.1, 0.6]])
    added_errors = np.zeros((3, 3))
    for truth, first, second, third in itertools.product(range(3), repeat=4):
        label = first if first in (second, third) else second if second == third else truth
        chance = confusion[truth, [first, second, third]].prod()
        added_errors[truth, first] += chance * ((first != truth) - (label != truth))
    gains, costs = stakes(confusion)
    assert costs - np.diag(gains) == pytest.approx(added_errors)


def test_too_few_fully_reviewed_items_keep_the_gate_closed():
    rows, truth = clusters(600)
    votes, labels = two_then_tiebreak(simulated_answers(truth))
    fair = np.arange(600) < 199
    training = train(snapshot(rows, KINDS, labels, votes=votes, fully_reviewed=fair))
    assert training.gate is None
    assert "So far 199" in training.why_closed


def test_a_useless_model_keeps_the_gate_closed():
    rows, truth = clusters(600, distance=0)
    assert warmed_up(rows, KINDS, simulated_answers(truth), 600).gate is None


def test_a_class_with_too_little_evidence_keeps_the_gate_closed():
    rows, truth = clusters(300, shares=(0.49, 0.49, 0.02))
    answers = np.where(truth[:, None] == 2, 2, simulated_answers(truth))
    training = warmed_up(rows, KINDS, answers, 300, n_classes=3)
    assert training.gate is None
    assert "every class in use" in training.why_closed


def test_an_unused_class_gets_no_threshold_and_blocks_no_other():
    rows, truth = clusters(300)
    training = warmed_up(rows, KINDS, simulated_answers(truth), 300, n_classes=3)
    assert set(training.gate.thresholds) == {0, 1}


def test_a_strong_model_saves_reviews_and_harms_neither_class():
    rows, truth = public_items("htru2")
    kinds = {name: "number" for name in rows[0] if name != "id"}
    # Several runs, since a rare class has few errors to count.
    costs, gated_errors, full_errors, overturns, expected = [], 0, 0, [], []
    for seed in range(10, 16):
        answers = simulated_answers(truth, seed=seed)
        training = warmed_up(rows, kinds, answers, 1000, seed=seed)
        expected.append(training.gate.overturn_rate)
        votes, labels = two_then_tiebreak(answers)
        kept = kept_answers(training, answers)
        costs.append(np.where(kept, 1, votes.sum(axis=1)).mean())
        gated_errors += np.bincount(truth, np.where(kept, answers[:, 0], labels) != truth)
        full_errors += np.bincount(truth, labels != truth)
        overturns.append((labels != answers[:, 0])[kept].mean())
    assert np.mean(costs) < 1.6
    assert (gated_errors <= full_errors).all()
    assert np.mean(overturns) <= np.mean(expected) < 0.03


def test_a_weak_model_does_no_harm_to_real_votes():
    rows, truth = public_items("sentiment_polarity")
    answers = real_answers("sentiment_polarity", rows)
    training = warmed_up(rows, {"text": "text"}, answers, 2500)
    _, labels = two_then_tiebreak(answers)
    gated = np.where(kept_answers(training, answers), answers[:, 0], labels)
    assert (gated != truth).mean() < (labels != truth).mean() + 0.01

import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from labels.training import NotEnoughLabels
from tests.shared import read_rows, shared_path
from tests.training.snapshots import (
    clusters,
    flags_of,
    public_items,
    real_answers,
    run_on,
    simulated_answers,
    suspicions,
    two_then_tiebreak,
)

KINDS = {"x": "number"}


@pytest.mark.parametrize(
    ("kinds", "labels", "reason"),
    [
        (KINDS, [0, 1] * 9 + [-1] * 12, "at least 20 labeled items, and the project has 18"),
        (KINDS, [1] * 30, "one class"),
        ({}, [0, 1] * 15, "no field"),
        ({kind: kind for kind in ("text", "number", "image")}, [0, 1] * 15, "no field"),
    ],
)
def test_with_nothing_to_learn_from_the_run_says_why(kinds, labels, reason):
    with pytest.raises(NotEnoughLabels, match=reason):
        run_on(clusters(30)[0], kinds, labels)


def test_wrong_labels_are_flagged_unless_an_expert_settled_them():
    rows, truth = clusters(300, distance=10)
    labels = truth ^ (np.arange(300) < 20)
    labels[-50:] = -1
    training = run_on(rows, KINDS, labels, settled=np.arange(300) < 5)
    assert np.flatnonzero(flags_of(training)).tolist() == list(range(5, 20))
    assert all(found.proposed == truth[item] for item, found in training.findings.items())
    assert training.figures["labeled"] == 250
    assert training.figures["accuracy"] == pytest.approx(230 / 250, abs=0.01)
    json.dumps(
        [training.figures, training.parameters, asdict(training.posterior_model.weights)],
        allow_nan=False,
    )


def test_an_experts_label_replaces_the_votes():
    rows, truth = clusters(60)
    votes = 3 * np.eye(2, dtype=int)[1 - truth]
    training = run_on(rows, KINDS, truth, votes=votes, settled=np.ones(60, dtype=bool))
    assert training.figures["accuracy"] > 0.95


def test_votes_on_items_without_a_label_are_learned_from():
    rows, truth = clusters(200, shares=(0.3, 0.3, 0.4))
    labels = np.where(truth == 2, -1, truth)
    training = run_on(rows, KINDS, labels, 3, votes=np.eye(3, dtype=int)[truth])
    assert (training.scores.argmax(axis=1) == truth).mean() > 0.95


def test_a_useless_model_flags_nothing_and_counts_for_nothing():
    rows, truth = clusters(400, distance=0, shares=(0.8, 0.2))
    training = run_on(rows, KINDS, truth)
    assert not flags_of(training).any()
    assert np.ptp(suspicions(training, truth)[truth == 0]) < 0.05
    assert suspicions(training, truth).max() < 0.3
    assert "flags nothing" in training.notes[0]


def test_a_model_that_never_puts_a_noisy_rare_class_first_can_still_flag():
    recalls = []
    for seed in range(6):
        rows, truth = clusters(2000, shares=(0.9, 0.1), seed=seed)
        labels = truth * (np.arange(2000) % 5 < 2)
        training = run_on(rows, KINDS, labels)
        assert training.figures["accuracy"] < training.figures["baseline_accuracy"] + 0.005
        assert flags_of(training)[labels == truth].mean() < 0.01
        recalls.append(flags_of(training)[labels != truth].mean())
    assert np.mean(recalls) > 0.5


def test_the_only_example_of_a_class_is_not_flagged():
    rows = read_rows(shared_path("inputs/rare-class.csv"))
    labels = [["ok", "scam", "rare", "unused"].index(row["label"]) for row in rows]
    training = run_on(rows, {"x": "number", "y": "number"}, labels, n_classes=4)
    assert training.figures["useful"]
    assert not flags_of(training)[labels.index(2)]
    weights = training.posterior_model.weights
    assert np.min([weights.review_confusion, weights.import_confusion]) > 0


def test_the_worst_flags_on_real_votes_are_often_wrong_labels():
    rows, truth = public_items("sentiment_polarity")
    votes, labels = two_then_tiebreak(real_answers("sentiment_polarity", rows))
    training = run_on(rows, {"text": "text"}, labels, votes=votes)
    worst = np.argsort(-suspicions(training, labels, votes) * flags_of(training))[:100]
    assert (labels != truth)[worst].sum() >= 50


def test_flipped_imported_labels_rank_first():
    rows, truth = public_items("sms_spam")
    labels = simulated_answers(truth)[:, 0]
    training = run_on(rows, {"text": "text"}, labels)
    assert roc_auc_score(labels != truth, suspicions(training, labels)) > 0.99
    assert (labels != truth)[flags_of(training)].mean() > 0.85
    assert flags_of(training)[labels != truth].mean() > 0.85

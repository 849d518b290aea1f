"""No score comes from a model that saw the label of the item or of a copy."""

import numpy as np
import pytest

from labels.training.features.folds import fingerprint
from tests.training.snapshots import clusters, flags_of, run_on, simulated_answers

KINDS = {"x": "number", "text": "text"}


@pytest.mark.parametrize(
    "copies",
    [
        [{"text": "Win a prize, now!", "x": 1}, {"text": " win a  PRIZE now", "x": 5}],
        [{"x": 3}, {"x": 3.0, "text": None}, {"x": "3", "text": "", "unused": 1}],
    ],
)
def test_a_score_ignores_the_labels_of_the_item_and_its_copies(copies):
    rows, truth = clusters(80)
    rows = copies + rows
    first, second, unlabeled = (
        run_on(rows, KINDS, [label] * len(copies) + list(truth)).scores for label in (0, 1, -1)
    )
    assert (first[: len(copies)] == second[: len(copies)]).all()
    assert (first[: len(copies)] == unlabeled[: len(copies)]).all()
    assert (first[len(copies) :] != second[len(copies) :]).any()


def test_a_later_copy_is_scored_like_the_original():
    rows, truth = clusters(80, distance=2)
    training = run_on(rows, KINDS, truth)
    assert training.model.score(iter(rows[::-1])) == pytest.approx(training.scores[::-1], abs=1e-5)
    assert training.model.score([]).shape == (0, 2)


def test_row_order_does_not_matter():
    rows, truth = clusters(100, distance=3)
    rows, labels = rows * 2, simulated_answers(np.tile(truth, 2))[:, 0]
    order = np.argsort(labels)
    shuffled = run_on(rows, KINDS, labels)
    by_class = run_on([rows[item] for item in order], KINDS, labels[order])
    assert by_class.scores == pytest.approx(shuffled.scores[order], abs=1e-5)
    assert (flags_of(by_class) == flags_of(shuffled)[order]).all()


def test_copies_of_one_text_teach_nothing_about_each_other():
    rows = [{"text": "the same", "x": item % 2} for item in range(40)]
    training = run_on(rows, KINDS, [row["x"] for row in rows])
    assert (training.scores == 0.5).all()


def test_folds_that_see_one_class_still_give_probabilities():
    rows, _ = clusters(30)
    training = run_on(rows, KINDS, [1] + [0] * 29)
    assert 0 < training.scores[0, 1] < 0.05
    assert training.scores.sum(axis=1) == pytest.approx(1)


def test_fingerprints_stay_the_same_for_stored_models():
    assert fingerprint(("text", 1.5, b"pixels")) == 61499691301156782

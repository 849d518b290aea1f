import re

import numpy as np
import pytest
from scipy.special import softmax

from labels.training import Model
from tests.training.snapshots import run_on

CLASSES = list("abcdefgh")
SIZE = 120
RANDOM = np.random.default_rng(0)
TRUTH = np.arange(600) % 8
LABELS = np.where(np.arange(600) < SIZE, TRUTH, -1)
KINDS = {f"p_{name}": "probability" for name in CLASSES}


def columns(favourites):
    probs = softmax(RANDOM.normal(size=(600, 8)) + 4 * np.eye(8)[favourites], axis=1)
    return [dict(zip(KINDS, row, strict=True)) for row in probs.tolist()]


def accuracy(scores):
    return np.mean(scores[SIZE:].argmax(axis=1) == TRUTH[SIZE:])


def test_good_probabilities_count_in_full_after_few_labels():
    rows = columns(TRUTH)
    training = run_on(rows, KINDS, LABELS, 8, classes=CLASSES)
    assert accuracy(training.scores) > 0.95
    assert training.model.blend.weights[1] > 0.7
    assert Model.from_bytes(training.model.to_bytes()).score(rows) == pytest.approx(training.scores)


def test_confident_but_useless_probabilities_count_for_nothing():
    rows = [
        row | {"kind": f"k{at}"}
        for row, at in zip(columns(RANDOM.permutation(TRUTH)), TRUTH, strict=True)
    ]
    training = run_on(rows, KINDS | {"kind": "category"}, LABELS, 8, classes=CLASSES)
    assert training.model.blend.weights[1] < 0.15
    assert accuracy(training.scores) > 0.97
    assert not training.findings


def test_an_item_without_probabilities_is_not_judged_by_them():
    rows = [*columns(TRUTH)[:-1], {}]
    assert run_on(rows, KINDS, LABELS, 8, classes=CLASSES).scores[-1].max() < 0.6


@pytest.mark.parametrize(("signal", "is_useful"), [(3, True), (0, False)])
def test_embeddings_count_as_far_as_they_prove_right(signal, is_useful):
    vectors = RANDOM.normal(size=(600, 32)) + signal * np.eye(32)[TRUTH]
    training = run_on([{"e": row} for row in vectors.tolist()], {"e": "embedding"}, LABELS, 8)
    assert training.figures["useful"] == is_useful
    assert (training.scores.max(axis=1).mean() > 0.5) == is_useful


@pytest.mark.model("light")
@pytest.mark.parametrize("others", [{}, {"x": "number"}])
def test_the_run_reports_its_accuracy_with_the_probabilities_and_without(others):
    hints = np.random.default_rng(0).normal(TRUTH, 1).tolist()
    rows = [row | {"x": x} for row, x in zip(columns(TRUTH), hints, strict=True)]
    training = run_on(rows, KINDS | others, TRUTH, 8, classes=CLASSES)
    with_them, without = map(float, re.findall(r"([\d.]+)%", training.notes[-1]))
    assert with_them == round(100 * training.figures["accuracy"], 1) > 90
    alone = run_on(rows, others, TRUTH, 8).figures["accuracy"] if others else 1 / 8
    assert without == pytest.approx(100 * alone, abs=3)

"""What imported probabilities add, measured by training the model again without them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labels.training.answers import Answers
from labels.training.features.folds import FOLDS
from labels.training.features.inputs import Inputs
from labels.training.model import fit_without, unanswered_items
from pruning.arrays import Floats

# Each fold costs one more training, and this many labels fix an accuracy to about two points.
ENOUGH_LABELS = 2000


class Ablation(NamedTuple):
    """Two accuracies on the same held-out labels."""

    labels: int
    with_them: float
    without: float


def ablate_probabilities(inputs: Inputs, answers: Answers, scores: Floats, seed: int) -> Ablation:
    others = np.flatnonzero(~inputs.is_probability)
    rows = replace(inputs.rows, matrix=inputs.rows.matrix[:, others])
    unanswered = unanswered_items(inputs, answers)
    items, labels = answers.items[answers.labels >= 0], answers.labels[answers.labels >= 0]
    # A model with nothing to learn from gives the commonest class.
    guesses = np.full(len(items), np.bincount(labels).argmax())
    held = np.zeros(len(items), dtype=bool)
    for fold in range(FOLDS):
        own = rows.folds[items] == fold
        if held.sum() >= ENOUGH_LABELS or not own.any():
            continue
        held |= own
        if len(others) and (classifier := fit_without(fold, rows, answers, unanswered, seed)):
            guesses[own] = classifier.predict_proba(rows.matrix[items[own]]).argmax(axis=1)
    with_them = scores[items[held]].argmax(axis=1) == labels[held]
    return Ablation(
        int(held.sum()), float(with_them.mean()), float((guesses == labels)[held].mean())
    )

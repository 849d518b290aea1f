"""Choosing settings and a blend by cross-validation on the noisy labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pruning.arrays import Floats, Ints, Matrix
from pruning.candidates import Candidate

FOLDS = 3
MAX_ROWS = 4000
BLEND_STEPS = 4


class Choice(NamedTuple):
    kind: type[Candidate]
    setting: float
    share: float


def choose(
    kinds: Sequence[type[Candidate]], X: Matrix, targets: Floats, random: np.random.RandomState
) -> list[Choice]:
    """The candidates worth fitting on all rows, each with its setting and its share of a blend."""
    sample = random.permutation(len(targets))[:MAX_ROWS]
    sample = sample[np.argsort(targets[sample].argmax(axis=1), kind="stable")]
    X, targets = X[sample], targets[sample]
    # Dealing out rows that are sorted by class gives every fold its part of each class.
    folds = np.arange(len(sample)) % FOLDS
    settings, held_out = zip(*(_tune(kind, X, targets, folds) for kind in kinds), strict=True)
    choices = map(Choice, kinds, settings, _blend(held_out, targets))
    return [choice for choice in choices if choice.share]


def _tune(kind: type[Candidate], X: Matrix, targets: Floats, folds: Ints) -> tuple[float, Floats]:
    """Loosen the setting for as long as it helps. Returns it with its held-out probabilities."""
    splits = [(kind(), folds == fold) for fold in np.unique(folds)]
    best_loss, best = np.inf, (kind.settings[0], targets)
    for setting in kind.settings:
        probs = np.empty_like(targets)
        for model, held in splits:
            model.fit(X[~held], targets[~held], setting)
            probs[held] = model.predict_proba(X[held])
        loss = _log_loss(probs, targets)
        if loss < best_loss:
            best_loss, best = loss, (setting, probs)
        elif loss > best_loss * 1.001:  # The cautious settings can be all but level.
            break
    return best


def _blend(held_out: Sequence[Floats], targets: Floats) -> list[float]:
    """Shares found by adding, again and again, the candidate that improves the average most."""
    picks = [0] * len(held_out)
    total = np.zeros_like(targets)
    for step in range(1, BLEND_STEPS + 1):
        best = int(np.argmin([_log_loss((total + probs) / step, targets) for probs in held_out]))
        picks[best] += 1
        total += held_out[best]
    return [count / BLEND_STEPS for count in picks]


def _log_loss(probs: Floats, targets: Floats) -> float:
    return float(-(targets * np.log(probs)).sum() / len(targets))

"""Naive Bayes over a vocabulary. By EM, rows that share words correct each other's labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pruning.arrays import Floats, Matrix
from pruning.posterior import softmax
from pruning.robust.base import TrainingSet
from pruning.robust.blending import fit_blends

MOST_STEPS = 30
LEAST_GAIN = 0.05
PATIENCE = 4
SMOOTHING = 0.3


class NaiveBayes:
    name = "naive Bayes"
    uses_transitions = False
    setting: float
    """The number of EM steps."""

    def fit(self, data: TrainingSet) -> Floats:
        rows = _present(sparse.vstack([data.X, data.unlabeled], format="csr"))
        # EM never leaves uneven rates that it has taken up by mistake, so it starts without them.
        best = _run_em(rows, data, may_be_uneven=False)
        if fit_blends([best.held], data.votes[:, data.held])[0].loss < best.loss:
            best = min(best, _run_em(rows, data, may_be_uneven=True), key=lambda step: step.loss)
        self.weights, self.setting = best.weights, best.number
        return best.held

    def logits(self, X: Matrix) -> Floats:
        rows = _present(X)
        return np.asarray((rows @ self.weights).T / _damping(rows))


class _Step(NamedTuple):
    number: int
    loss: float
    held: Floats
    weights: Floats


def _run_em(rows: Matrix, data: TrainingSet, *, may_be_uneven: bool) -> _Step:
    """Run EM, and return the step that makes the held-out votes likeliest."""
    n_classes, n_labeled = data.votes.shape
    # Classes x folds x rows. Held-out and unlabeled rows join in after the first step.
    posterior = np.zeros((n_classes, data.n_folds, rows.shape[0]), dtype=np.float32)
    posterior[:, :, :n_labeled] = (data.votes / data.votes.sum(axis=0))[:, None] * data.training
    best = None
    for number in range(MOST_STEPS):
        weights, logits = _count_words(rows, posterior)
        held = data.held_out(logits)
        # Naive Bayes is far too sure of itself, so its logits are calibrated before use.
        blend = fit_blends([held], data.votes[:, data.held], may_be_uneven=may_be_uneven)[0]
        if best is None or blend.loss < best.loss - LEAST_GAIN:
            best = _Step(number, blend.loss, held, weights.mean(axis=1).T)
        elif number - best.number >= PATIENCE:
            break
        logits = blend.logits([logits.reshape(n_classes, -1)]).reshape(posterior.shape)
        vote_logs = np.log(blend.transitions) @ data.votes
        logits[:, :, :n_labeled] += vote_logs[:, None] * data.training
        posterior = softmax(logits).astype(np.float32)
    assert best is not None
    return best


def _count_words(rows: Matrix, posterior: Floats) -> tuple[Floats, Floats]:
    """Each word's log frequency, and each row's logits without the row's own counts."""
    lengths = np.diff(rows.indptr)
    weights = np.empty((*posterior.shape[:2], rows.shape[1]), dtype=np.float32)
    logits = np.empty_like(posterior)
    ones = np.ones(rows.shape[1], dtype=np.float32)
    for at in np.ndindex(posterior.shape[:2]):
        counts = rows.T @ posterior[at] + np.float32(SMOOTHING)
        weights[at] = np.log(counts / counts.sum())
        others = np.maximum(counts[rows.indices] - np.repeat(posterior[at], lengths), SMOOTHING)
        logs = sparse.csr_array((np.log(others), rows.indices, rows.indptr), rows.shape) @ ones
        logits[at] = logs - lengths * np.log(counts.sum())
    return weights, logits / _damping(rows)


def _present(X: Matrix) -> Matrix:
    return sparse.csr_array(X > 0, dtype=np.float32)


def _damping(rows: Matrix) -> Floats:
    """What to divide each text's logits by, since its words are not independent evidence."""
    return np.asarray(np.sqrt(np.diff(rows.indptr) + 1), dtype=np.float32)

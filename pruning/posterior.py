"""Bayes' rule on arrays. `labels.rules.confidence` has it for one item, in plain Python."""

import numpy as np

from pruning.arrays import Floats

SCORE_FLOOR = 1e-6


class CalibratedScores:
    """Turns a model's scores into a prior for each row's true class."""

    score_weight: float
    """The power that the scores are raised to: near 0 for a useless model."""
    score_offsets: Floats

    def log_prior(self, pred_probs: Floats) -> Floats:
        return self.score_weight * floored_log(pred_probs) + self.score_offsets

    def calibrate(self, pred_probs: Floats) -> Floats:
        """Each true class's probability, from the scores alone."""
        return class_posterior(self.log_prior(pred_probs), 0)


def class_posterior(log_prior: Floats, log_likelihood: Floats | float) -> Floats:
    """Each true class's probability. All three are rows x classes."""
    return softmax((log_prior + log_likelihood).T).T


def softmax(logits: Floats) -> Floats:
    """Normalise logits that have the class first."""
    odds = np.exp(logits - logits.max(axis=0))
    odds /= odds.sum(axis=0)
    return np.asarray(odds)


def floored_log(scores: Floats) -> Floats:
    return np.log(np.maximum(scores, SCORE_FLOOR))

"""What a model's scores say of the true class: a power for them, and an offset for each class."""

import numpy as np

from pruning.arrays import Floats
from pruning.posterior import floored_log, softmax

FIRST_WEIGHT = 0.5
# The weight is expected to be near 1, and moves no further than this in one step.
WEIGHT_SPREAD = 1.0
LONGEST_STEP = 0.5
PSEUDO_ITEMS = 2.0


class Calibration:
    def __init__(self, scores: Floats | None, shares: Floats) -> None:
        """Start from the class shares. `scores` is items x classes."""
        self.shares = shares
        self.offsets = np.log(shares)
        self.weight = 0.0 if scores is None else FIRST_WEIGHT
        # Measured against their means, scores that say nothing are zero whatever their weight.
        self.centre: Floats = np.zeros(len(shares))
        self.lifts = np.zeros((len(shares), 1), dtype=np.float32)
        if scores is not None:
            self.centre = floored_log(scores.mean(axis=0))
            self.lifts = np.ascontiguousarray((floored_log(scores) - self.centre).T, np.float32)
        self.has_scores = scores is not None

    @property
    def score_offsets(self) -> Floats:
        """The offsets that go with the scores' own logs."""
        return np.asarray(self.offsets - self.weight * self.centre)

    def start_from(self, weight: float, score_offsets: Floats) -> None:
        self.weight, self.offsets = weight, score_offsets + weight * self.centre

    def logs(self) -> Floats:
        return np.asarray(self.weight * self.lifts + self.offsets[:, None].astype(np.float32))

    def learn(self, evidence: Floats, is_answered: Floats) -> None:
        """Take one step of the fit, given each item's log likelihoods as classes x items."""
        logs = self.logs()
        before = softmax(logs) * is_answered
        after = softmax(logs + evidence) * is_answered
        if self.has_scores:
            # The squared slopes stand in for the curvature, which can have the wrong sign.
            slopes = ((after - before) * self.lifts).sum(axis=0, dtype=float)
            pull = 1 / WEIGHT_SPREAD**2
            step = (slopes.sum() - pull * (self.weight - 1)) / (slopes @ slopes + pull)
            self.weight = max(0.0, self.weight + float(np.clip(step, -LONGEST_STEP, LONGEST_STEP)))
        pseudo_counts = PSEUDO_ITEMS * self.shares
        ratios = (after.sum(axis=1) + pseudo_counts) / (before.sum(axis=1) + pseudo_counts)
        self.offsets = self.offsets + np.log(ratios)

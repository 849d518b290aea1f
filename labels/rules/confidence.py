"""How likely a label is to be right, from numbers that a run stored."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SCORE_FLOOR = 1e-6


@dataclass(frozen=True, slots=True)
class Weights:
    """How far a run found the model, the reviews and the imported labels to be trustworthy.

    Classes are positions 0..K-1. A confusion matrix is indexed [true class][answer], and
    neither it nor the prior holds a zero.
    """

    prior: Sequence[float]
    score_weight: float
    """The power that the model's scores are raised to: 0 for a useless model."""
    score_offsets: Sequence[float]
    """Added to each class's weighted log score. With a useless model, the log of the prior."""
    review_confusion: Sequence[Sequence[float]]
    import_confusion: Sequence[Sequence[float]]

    def posterior(
        self, scores: Sequence[float] | None, answers: Iterable[int], given: int | None
    ) -> list[float]:
        """Each class's probability, from an item's scores, reviews and imported label."""
        if scores is None:
            logs = [math.log(share) for share in self.prior]
        else:
            logs = [
                self.score_weight * math.log(max(score, SCORE_FLOOR)) + offset
                for score, offset in zip(scores, self.score_offsets, strict=True)
            ]
        votes = [(self.review_confusion, answer) for answer in answers]
        if given is not None:
            votes.append((self.import_confusion, given))
        for confusion, answer in votes:
            logs = [log + math.log(row[answer]) for log, row in zip(logs, confusion, strict=True)]
        top = max(logs)
        odds = [math.exp(log - top) for log in logs]
        total = sum(odds)
        return [odd / total for odd in odds]

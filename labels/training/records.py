"""Each reviewer's record, for the lead to read."""

from typing import NamedTuple

import numpy as np

from labels.rules.confidence import Skill
from labels.training.snapshot import Snapshot
from pruning import Aggregate

MOST_MISTAKES = 3
# A confusion is worth naming if it befalls this share of a class's items.
NOTABLE_MISTAKE = 0.05


class Mistake(NamedTuple):
    true_class: int
    answer: int
    rate: float


class ReviewerRecord(NamedTuple):
    skill: Skill
    evidence: float
    """The number of checked answers that would tell as much of the accuracy."""
    mistakes: list[Mistake]
    agreement: float | None
    """How often another reviewer of the same item gave the same answer."""
    checked: int
    checked_right: int
    """Answers on items whose class is known, from an expert or as gold."""


def records_of(
    snapshot: Snapshot, fit: Aggregate, skills: dict[int, Skill]
) -> dict[int, ReviewerRecord]:
    reviews = snapshot.reviews
    known = snapshot.known[reviews.items]
    colleagues = snapshot.votes.sum(axis=1)[reviews.items] - 1
    agreeing = (snapshot.votes[reviews.items, reviews.answers] - 1) / np.maximum(colleagues, 1)
    compared, agreed, checked, right = (
        np.bincount(reviews.reviewers, values)
        for values in (colleagues > 0, agreeing, known >= 0, known == reviews.answers)
    )
    return {
        reviewer: ReviewerRecord(
            skill,
            float(fit.evidence[reviewer]),
            _worst_mistakes(fit, reviewer),
            float(agreed[reviewer] / compared[reviewer]) if compared[reviewer] else None,
            int(checked[reviewer]),
            int(right[reviewer]),
        )
        for reviewer, skill in skills.items()
    }


def _worst_mistakes(fit: Aggregate, reviewer: int) -> list[Mistake]:
    """Each class's commonest wrong answer, for the classes on which that happens most."""
    rates = fit.confusion_of(reviewer)
    np.fill_diagonal(rates, 0)
    worst = rates.max(axis=1)
    return [
        Mistake(int(at), int(rates[at].argmax()), float(worst[at]))
        for at in np.argsort(-worst * fit.prior)[:MOST_MISTAKES]
        if worst[at] >= NOTABLE_MISTAKE
    ]

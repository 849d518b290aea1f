"""Each reviewer's stats, for the lead to read."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from labels.rules.confidence import Skill
from labels.training.snapshot import Snapshot
from pruning import Aggregate

MOST_MISTAKES = 3


class Mistake(NamedTuple):
    label: int
    answer: int
    times: int
    out_of: int
    """Their answers on the items with that label."""


class ReviewerSummary(NamedTuple):
    skill: Skill
    evidence: float
    """The number of checked answers that would tell as much of the accuracy."""
    mistakes: list[Mistake]
    agreement: float | None
    """How often another reviewer of the same item gave the same answer."""
    checked: int
    checked_right: int
    """Answers on items whose class is known, from an expert or as gold."""


def summarise_reviewers(
    snapshot: Snapshot, fit: Aggregate, skills: dict[int, Skill]
) -> dict[int, ReviewerSummary]:
    reviews = snapshot.reviews
    known = snapshot.known[reviews.items]
    colleagues = snapshot.votes.sum(axis=1)[reviews.items] - 1
    agreeing = (snapshot.votes[reviews.items, reviews.answers] - 1) / np.maximum(colleagues, 1)
    compared, agreed, checked, right = (
        np.bincount(reviews.reviewers, values)
        for values in (colleagues > 0, agreeing, known >= 0, known == reviews.answers)
    )
    mistakes = _commonest_mistakes(snapshot)
    return {
        reviewer: ReviewerSummary(
            skill,
            float(fit.evidence[reviewer]),
            mistakes[reviewer],
            float(agreed[reviewer] / compared[reviewer]) if compared[reviewer] else None,
            int(checked[reviewer]),
            int(right[reviewer]),
        )
        for reviewer, skill in skills.items()
    }


def _commonest_mistakes(snapshot: Snapshot) -> defaultdict[int, list[Mistake]]:
    """By reviewer: the answers that they most often gave against an item's label."""
    reviews, size = snapshot.reviews, snapshot.n_classes
    reviews = reviews.where(snapshot.labels[reviews.items] >= 0)
    labels = snapshot.labels[reviews.items]
    rows = reviews.reviewers * size + labels
    seen = dict(zip(*(each.tolist() for each in np.unique(rows, return_counts=True)), strict=True))
    wrong = (rows * size + reviews.answers)[labels != reviews.answers]
    cells, counts = np.unique(wrong, return_counts=True)
    mistakes: defaultdict[int, list[Mistake]] = defaultdict(list)
    for at in np.argsort(-counts, kind="stable"):
        row, answer = divmod(int(cells[at]), size)
        reviewer, label = divmod(row, size)
        if len(mistakes[reviewer]) < MOST_MISTAKES:
            mistakes[reviewer].append(Mistake(label, answer, int(counts[at]), seen[row]))
    return mistakes

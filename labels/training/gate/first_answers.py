"""The first answers that the team would give on items like the reviewed ones.

The real first answers are too few, and where the gate kept one, nobody checked it. But a wrong
answer is wrong on an item of another class, and most items of that class were answered rightly.
So each item stands for all the answers that it could have got.
"""

from dataclasses import dataclass

import numpy as np

from labels.training.answers import Answers
from pruning import Aggregate
from pruning.arrays import Floats, Ints, Mask, pick
from pruning.posterior import class_posterior

DRAWS_A_CLASS = 40_000
MOST_CELLS = 20_000_000
TURNS = 50


@dataclass(frozen=True)
class FirstAnswers:
    """Groups of simulated answers, by true class, answer and the highest threshold reached."""

    sizes: Floats
    """The items of each true class."""
    classes: Ints
    answers: Ints
    steps: Ints
    masses: Floats
    """How many items each group stands for."""

    @property
    def is_right(self) -> Mask:
        return np.asarray(self.classes == self.answers)

    def kept(self, steps: Ints) -> Floats:
        """Count the items that stand at these steps of the thresholds, as [true class][answer]."""
        size = len(self.sizes)
        masses = self.masses * (self.steps >= steps[self.answers])
        cells = np.bincount(self.classes * size + self.answers, masses, size**2)
        return cells.astype(float, copy=False).reshape(size, size)


def gate_scores(log_priors: Floats, confusion: Floats, answers: Ints) -> Floats:
    """The probability that each of one reviewer's first answers is right."""
    return pick(class_posterior(log_priors, np.log(confusion).T[answers]), answers)


def simulate_first_answers(
    answers: Answers, fit: Aggregate, log_priors: Floats, levels: Floats
) -> FirstAnswers:
    """Draw answers from the reviewers' confusion matrices, and group them by the level reached."""
    first, size = answers.first_reviews(), answers.n_classes
    items = np.sort(first.items)
    membership = fit.posterior[items]
    sizes, sums = membership.sum(axis=0), membership.cumsum(axis=0)

    random = np.random.default_rng(0)
    draws = max(min(DRAWS_A_CLASS, MOST_CELLS // size**2) // TURNS, 1)
    classes = np.repeat(np.arange(size), draws)
    keys = []
    # Reviewers take turns as often as they gave first reviews.
    for reviewer in np.sort(first.reviewers)[
        (2 * np.arange(TURNS) + 1) * len(items) // (2 * TURNS)
    ]:
        confusion = fit.confusion_of(reviewer)
        spots = (np.arange(draws) + random.random()) / draws
        rows = [np.searchsorted(sums[:, at], spots * sums[-1, at]) for at in range(size)]
        given = (confusion.cumsum(axis=1)[classes, :-1] < random.random((len(classes), 1))).sum(1)
        scores = gate_scores(log_priors[items[np.concatenate(rows)]], confusion, given)
        reached = np.searchsorted(levels, scores, side="right")
        keys.append((classes * size + given) * len(levels) + reached)

    groups, counts = np.unique(np.concatenate(keys), return_counts=True)
    pairs, reached = np.divmod(groups, len(levels))
    classes, given = np.divmod(pairs, size)
    return FirstAnswers(sizes, classes, given, reached - 1, counts * sizes[classes] / draws / TURNS)

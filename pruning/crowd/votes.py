"""Votes as parallel arrays, checked and grouped once."""

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Floats, Ints, check_classes

# Numbers are positions in the results, so one stray id would otherwise claim gigabytes.
MOST_UNUSED_NUMBERS = 1_000_000
MOST_CLASSES = 10_000


class Votes:
    """The votes, sorted by reviewer and answer, so that a sum over either reads one segment."""

    def __init__(
        self,
        items: ArrayLike,
        reviewers: ArrayLike,
        labels: ArrayLike,
        n_items: int | None,
        n_classes: int | None,
    ) -> None:
        items = _check_numbers(items, "items", None)
        if n_items is not None and items.max(initial=-1) >= n_items:
            raise ValueError(
                f"pred_probs, known and given need a row for each item. They have {n_items}, "
                f"and the items reach {items.max()}."
            )
        reviewers = _check_numbers(reviewers, "reviewers", None)
        answers = _check_numbers(labels, "labels", n_classes)
        if not len(items) == len(reviewers) == len(answers):
            raise ValueError(
                "items, reviewers and labels need one entry for each vote, but have "
                f"{len(items)}, {len(reviewers)} and {len(answers)}."
            )
        self.n_items = n_items or int(items.max(initial=-1)) + 1
        self.n_classes = n_classes or int(answers.max(initial=1)) + 1
        if self.n_classes > MOST_CLASSES:
            raise ValueError(
                f"There can be at most {MOST_CLASSES:,} classes, numbered from 0, and the labels "
                f"reach {self.n_classes - 1:,}."
            )
        self.n_reviewers = int(reviewers.max(initial=-1)) + 1

        keys = reviewers * self.n_classes + answers
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
        self.items, self.reviewers, self.answers = items[order], reviewers[order], answers[order]
        self.by_reviewer = Segments(self.reviewers)
        self.by_habit = Segments(keys[order])
        """A habit is one reviewer's giving of one answer."""
        habit_reviewers, self.habit_answers = np.divmod(self.by_habit.keys, self.n_classes)
        self.habit_rows = np.searchsorted(self.by_reviewer.keys, habit_reviewers)
        """Each habit's reviewer, counting only those who have votes."""

    def __len__(self) -> int:
        return len(self.items)

    def sum_by_item(self, values: Floats) -> Floats:
        sums = [np.bincount(self.items, row, self.n_items) for row in values]
        return np.array(sums, dtype=values.dtype)

    def counts(self) -> Ints:
        """Count the votes, as items x classes."""
        cells = self.items * self.n_classes + self.answers
        return np.bincount(cells, minlength=self.n_items * self.n_classes).reshape(self.n_items, -1)


class Segments:
    """The runs of equal keys in a sorted array."""

    def __init__(self, keys: Ints) -> None:
        self.starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self.keys = keys[self.starts]
        self.lengths = np.diff(self.starts, append=len(keys))

    def sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Floats) -> Floats:
        """Repeat each segment's value for each of its members."""
        return np.repeat(values, self.lengths, axis=-1)


def _check_numbers(values: ArrayLike, name: str, limit: int | None) -> Ints:
    try:
        numbers = check_classes(values, name, limit)
    except ValueError as error:
        raise ValueError(f"{error} Number names with numpy.unique(return_inverse=True).") from None
    if limit is None and numbers.max(initial=0) > len(numbers) + MOST_UNUSED_NUMBERS:
        raise ValueError(
            f"{name} must be positions that start at 0, but holds {numbers.max()}. "
            "Number ids with numpy.unique(return_inverse=True)."
        )
    return numbers

"""What people said about the items that a run can learn from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labels.training.snapshot import Reviews, Snapshot
from pruning import Aggregate, aggregate
from pruning.arrays import Floats, Ints, Mask

# A sample of this many items x classes fixes the reviewer stats and the scores' weight.
MOST_CELLS = 1_000_000
FEWEST_ITEMS = 5000
# Even a guesser's vote keeps a little weight, so that its item still has a label to learn.
LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class Answers:
    items: Ints
    """Positions in the snapshot. The other arrays follow this order, and so do the reviews'."""
    n_classes: int
    labels: Ints
    given: Ints
    known: Ints
    """An expert's label, or -1."""
    fully_reviewed: Mask
    reviews: Reviews

    @classmethod
    def collect(cls, snapshot: Snapshot, fingerprints: Ints) -> Self:
        """The answered items, in an order that is as good as random and ignores the snapshot's."""
        columns = (snapshot.labels, snapshot.given, snapshot.known, snapshot.fully_reviewed)
        everything = cls(
            np.arange(len(fingerprints)), snapshot.n_classes, *columns, snapshot.reviews
        )
        is_answered = (snapshot.labels >= 0) | (snapshot.given >= 0) | snapshot.votes.any(axis=1)
        items = np.flatnonzero(is_answered)
        # Copies share a fingerprint, so their answers break the tie.
        keys = [*snapshot.votes[items].T, *(column[items] for column in columns)]
        return everything.of(items[np.lexsort([*keys, fingerprints[items]])])

    def of(self, rows: Ints) -> Self:
        positions = np.full(len(self.items), -1)
        positions[rows] = np.arange(len(rows))
        kept = self.reviews.where(positions[self.reviews.items] >= 0)
        return replace(
            self,
            items=self.items[rows],
            labels=self.labels[rows],
            given=self.given[rows],
            known=self.known[rows],
            fully_reviewed=self.fully_reviewed[rows],
            reviews=replace(kept, items=positions[kept.items]),
        )

    def sample(self, cells: int = MOST_CELLS) -> Self:
        """Take the first items of each kind, so that many imported labels crowd out no review."""
        size = max(cells // self.n_classes, FEWEST_ITEMS)
        if len(self.items) <= size:
            return self
        is_reviewed = np.bincount(self.reviews.items, minlength=len(self.items)) > 0
        kinds = (is_reviewed, ~is_reviewed, self.known >= 0)
        return self.of(np.unique(np.concatenate([np.flatnonzero(each)[:size] for each in kinds])))

    def since_failed_audit(self) -> Self:
        """The items that were reviewed since, and the newer answers on those of known class."""
        has_old = np.bincount(self.reviews.items, self.reviews.is_outdated, len(self.items)) > 0
        fresh = self.reviews.where(~self.reviews.is_outdated)
        has_new = np.bincount(fresh.items, minlength=len(self.items)) > 0
        recent = replace(self, reviews=fresh)
        return recent.of(np.flatnonzero(has_new & (~has_old | (self.known >= 0))))

    def first_reviews(self) -> Reviews:
        is_first = np.zeros(len(self.reviews.items), dtype=bool)
        is_first[np.unique(self.reviews.items, return_index=True)[1]] = True
        return self.reviews.where(is_first)

    def fit(self, scores: Floats | None) -> Aggregate:
        """Aggregate the answers. `scores` has a row for each item of the snapshot."""
        return aggregate(
            self.reviews.items,
            self.reviews.reviewers,
            self.reviews.answers,
            None if scores is None else scores[self.items],
            known=self.known,
            given=self.given,
            n_classes=self.n_classes,
        )

    def training_votes(self) -> Floats:
        """Votes weighted by their reviewers' accuracy, which is fitted to these items alone.

        An imported label counts as one more vote, and an expert's label replaces them all.
        """
        classes = np.arange(self.n_classes)
        counts: Floats = (self.given[:, None] == classes).astype(np.float32)
        np.add.at(counts, (self.reviews.items, self.reviews.answers), self._vote_weights())
        label_alone = (self.known >= 0) | ~counts.any(axis=1)
        counts[label_alone] = self.labels[label_alone, None] == classes
        return counts

    def _vote_weights(self) -> Floats:
        """The log odds of each reviewer's being right, with a mean of 1."""
        reviewers = self.reviews.reviewers
        sample = self.sample(MOST_CELLS // 10)
        if len(np.unique(sample.reviews.reviewers)) < 2:
            return np.ones(len(reviewers))
        fit = sample.fit(None)
        accuracy = np.full(reviewers.max() + 1, fit.prior @ fit.team_confusion.diagonal())
        accuracy[: len(fit.accuracy)] = fit.accuracy
        odds = accuracy * (self.n_classes - 1) / (1 - accuracy)
        weights = np.log(odds).clip(LEAST_WEIGHT)[reviewers]
        return np.asarray(weights / weights.mean())

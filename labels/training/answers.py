"""What people said about the items that a run can learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from labels.training.snapshot import Snapshot
from pruning.arrays import Ints, Mask


@dataclass(frozen=True)
class Answers:
    items: Ints
    """Positions in the snapshot. The other arrays follow this order."""
    labels: Ints
    votes: Ints
    given: Ints
    known: Ints
    """An expert's label, or -1."""
    fully_reviewed: Mask
    unanswered: Ints
    """The positions of all other items."""

    @classmethod
    def collect(cls, snapshot: Snapshot, fingerprints: Ints) -> Self:
        """The answered items, in an order that is as good as random and ignores the snapshot's."""
        known = np.where(snapshot.settled, snapshot.labels, -1)
        columns = (snapshot.labels, snapshot.votes, snapshot.given, known, snapshot.fully_reviewed)
        is_answered = (snapshot.labels >= 0) | (snapshot.given >= 0) | snapshot.votes.any(axis=1)
        items, others = np.flatnonzero(is_answered), np.flatnonzero(~is_answered)
        # Copies share a fingerprint, so their answers break the tie.
        keys = [key for column in columns for key in np.atleast_2d(column[items].T)]
        items = items[np.lexsort([*keys, fingerprints[items]])]
        labels, votes, given, known, fair = columns
        others = others[np.argsort(fingerprints[others])]
        return cls(
            items, labels[items], votes[items], given[items], known[items], fair[items], others
        )

    def training_votes(self) -> Ints:
        """An imported label counts as one more vote, and an expert's label replaces them all."""
        classes = np.arange(self.votes.shape[1])
        counts = self.votes + (self.given[:, None] == classes)
        label_alone = (self.known >= 0) | ~counts.any(axis=1)
        counts[label_alone] = self.labels[label_alone, None] == classes
        return np.asarray(counts)

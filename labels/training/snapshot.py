"""What a run is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from labels.rules.confidence import FLAG_THRESHOLD
from labels.rules.enums import FieldKind
from pruning.arrays import Ints, Mask


@dataclass(frozen=True)
class FieldSpec:
    """A field that the model may use."""

    name: str
    kind: FieldKind


@dataclass(frozen=True)
class Content:
    """What the items say, which no review changes."""

    fields: Sequence[FieldSpec]
    classes: Sequence[str]
    rows: Iterable[Mapping[str, object]]
    """Each item's decoded JSON. It is read once, so it may be a stream."""
    former_names: Sequence[Sequence[str]] = ()
    """By class. Imported probabilities keep the name that their class had then."""


@dataclass(frozen=True)
class Reviews:
    """The standing reviews and the answers on gold items. Each item's are oldest first."""

    items: Ints
    reviewers: Ints
    """Positions from 0."""
    answers: Ints
    is_outdated: Mask
    """Given before the audit last failed."""

    def where(self, chosen: Mask) -> Self:
        return type(self)(
            self.items[chosen],
            self.reviewers[chosen],
            self.answers[chosen],
            self.is_outdated[chosen],
        )


@dataclass(frozen=True)
class Snapshot:
    """What people said of a project's items. Classes are positions 0..K-1, and -1 is none."""

    n_classes: int
    labels: Ints
    reviews: Reviews
    given: Ints
    """The imported label."""
    settled: Mask
    """An expert set the label, or it is gold, so it replaces the votes and is never flagged."""
    fully_reviewed: Mask
    """The item got two then tie-break whatever the model said, so it is fair evidence."""
    precisions: Mapping[int, float] = field(default_factory=dict)
    """By class, how often the lead wants the answers that the gate keeps to be right."""
    verifies: bool = False
    """The flags are for the verify flow's panel."""
    provisional: Sequence[int] = ()
    """The items whose label is not final yet."""
    checked: Mapping[int, int] = field(default_factory=dict)
    """The items that experts answered for their random sample, each with its label until then."""
    flag_threshold: float = FLAG_THRESHOLD

    @cached_property
    def votes(self) -> Ints:
        """The number of reviews, as items x classes."""
        votes = np.zeros((len(self.labels), self.n_classes), dtype=np.int32)
        np.add.at(votes, (self.reviews.items, self.reviews.answers), 1)
        return votes

    @cached_property
    def known(self) -> Ints:
        return np.where(self.settled, self.labels, -1)

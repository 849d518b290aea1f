"""What a run is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from labels.rules.words import FieldKind
from pruning.arrays import Ints, Mask


@dataclass(frozen=True)
class FieldSpec:
    """A field that the model may use."""

    name: str
    kind: FieldKind


@dataclass(frozen=True)
class Snapshot:
    """A project's items, labeled or not. Classes are positions 0..K-1, and -1 is none."""

    fields: Sequence[FieldSpec]
    n_classes: int
    rows: Iterable[Mapping[str, object]]
    """Each item's decoded JSON. It is read once, so it may be a stream."""
    labels: Ints
    votes: Ints
    """Items x classes: the standing reviews, also of items that have no label yet."""
    given: Ints
    """The imported label."""
    settled: Mask
    """An expert set the label, so it replaces the votes and is never flagged."""
    fully_reviewed: Mask
    """The item got two then tie-break whatever the model said, so it is fair evidence."""

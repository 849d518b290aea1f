"""Whether wrong test labels change which model looks best (Northcutt, Athalye and Mueller 2021)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import check_classes
from pruning.panels import LEFT_OUT


@dataclass(frozen=True)
class Rankings:
    """Each model's accuracy on the rows whose label stood, and on those that were corrected."""

    wrong_share: float
    """The corrected rows' share of the test set."""
    on_sound_rows: dict[str, float]
    on_wrong_labels: dict[str, float]
    on_corrections: dict[str, float]

    def on_given(self, wrong_share: float | None = None) -> dict[str, float]:
        """Accuracy on the given labels, best first, were this share of them wrong."""
        return self._ranked(self.on_wrong_labels, wrong_share)

    def on_corrected(self, wrong_share: float | None = None) -> dict[str, float]:
        """Accuracy on the same rows with their corrected labels, best first."""
        return self._ranked(self.on_corrections, wrong_share)

    def overtaking_share(self, leader: str, other: str) -> float | None:
        """The share of wrong labels above which `other` is really the better model.

        None if there is no such share.
        """
        lead = self.on_sound_rows[leader] - self.on_sound_rows[other]
        lag = self.on_corrections[other] - self.on_corrections[leader]
        return max(lead, 0) / (max(lead, 0) + lag) if lag > 0 else None

    def _ranked(self, on_the_rest: dict[str, float], share: float | None) -> dict[str, float]:
        share = self.wrong_share if share is None else share
        if not 0 <= share <= 1:
            raise ValueError(f"wrong_share must be between 0 and 1, not {share}.")
        accuracy = {
            name: (1 - share) * sound + share * on_the_rest[name]
            for name, sound in self.on_sound_rows.items()
        }
        return dict(sorted(accuracy.items(), key=lambda entry: -entry[1]))


def compare_rankings(
    predictions: Mapping[str, ArrayLike], given: ArrayLike, corrected: ArrayLike
) -> Rankings:
    """`predictions` has each model's classes. Rows whose corrected label is -1 are left out."""
    old, new = check_classes(given, "given"), check_classes(corrected, "corrected", lowest=LEFT_OUT)
    guesses = {name: check_classes(each, name) for name, each in predictions.items()}
    for name, each in [("corrected", new), *guesses.items()]:
        if len(each) != len(old):
            raise ValueError(f"There are {len(old)} given labels, but {name} has {len(each)}.")
    sound, wrong = new == old, (new != old) & (new != LEFT_OUT)
    if not (sound | wrong).any():
        raise ValueError("No row has a corrected label to compare with.")

    def accuracy(labels: ArrayLike, rows: ArrayLike) -> dict[str, float]:
        # With no rows of one kind, the others stand in, so that the share makes no difference.
        rows = rows if np.any(rows) else sound | wrong
        return {
            name: float(np.mean(each == labels, where=np.asarray(rows)))
            for name, each in guesses.items()
        }

    share = float(wrong.sum() / (sound | wrong).sum())
    return Rankings(share, accuracy(new, sound), accuracy(old, wrong), accuracy(new, wrong))

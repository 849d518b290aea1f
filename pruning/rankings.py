"""How wrong test labels change the ranking of models (Northcutt et al. 2021). It needs no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass

type Hits = Mapping[str, int]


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
        """The share of wrong labels above which `other` is really the better model, or None."""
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


def rank_models(
    n_sound: int, n_wrong: int, on_sound: Hits, on_wrong: Hits, on_corrections: Hits
) -> Rankings:
    """Rank by each model's hits on the sound labels, the wrong ones and their corrections."""
    sound, wrong, corrected = (
        {name: count / max(size, 1) for name, count in hits.items()}
        for hits, size in [(on_sound, n_sound), (on_wrong, n_wrong), (on_corrections, n_wrong)]
    )
    # With no rows of one kind, the others stand in, so that the share makes no difference.
    if not n_wrong:
        return Rankings(0.0, sound, sound, sound)
    share = n_wrong / (n_sound + n_wrong)
    return Rankings(share, sound if n_sound else corrected, wrong, corrected)

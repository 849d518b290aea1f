"""Thousands of one-cut rules for two classes, averaged by how well each explains the votes.

When most of the votes are noise, they cannot fit a model, but they can still choose among the
few ways in which the rows fall apart by themselves. So a rule's prior weight comes from the rows
alone, labeled or not.
"""

import numpy as np
from scipy.special import betaln, log_softmax, logsumexp

from pruning.arrays import Floats, Ints, Matrix
from pruning.robust.axes import N_CUTS, find_axes, find_cuts
from pruning.robust.base import TrainingSet

MOST_COLUMNS = 300
SAMPLE_ROWS = 10_000
# How strongly a cut with tight sides is preferred to others on its axis.
TIGHTNESS_POWER = 6


class Splits:
    name = "simple rules"

    def __init__(self, data: TrainingSet) -> None:
        rows = np.vstack([data.X[:: len(data.X) // SAMPLE_ROWS + 1], data.unlabeled[:SAMPLE_ROWS]])
        families = find_axes(rows, data.seed)
        axes = np.vstack(families)
        cuts, tightness = find_cuts(axes @ rows.T)
        # Each family counts the same, and so does each way round of a cut.
        weights = np.array([1 / len(family) for family in families for _ in family])
        prior_logs = log_softmax(TIGHTNESS_POWER * tightness, axis=1)
        prior_logs += np.log(weights / weights.sum() / 2)[:, None]

        bins = _bins(data.X, axes, cuts)
        logs, rates = _likelihoods(bins, data.votes)
        evidence = logsumexp(logs + prior_logs)
        shares = np.exp(logs + prior_logs - evidence)
        # Comparable with a blend's loss: that of the held rows, given any others.
        others = _likelihoods(bins, data.votes * (data.folds < 0))[0]
        self.loss = float(logsumexp(others + prior_logs) - evidence)
        self.flip_rate = float((shares * rates).sum())

        kept = shares.sum(axis=(0, 2)) > 1e-5
        shares = shares[:, kept] / shares[:, kept].sum()
        self.axes, self.cuts = axes[kept], cuts[kept]
        self.lowest = float(shares[1].sum())
        self.rises = np.pad((shares[0] - shares[1]).cumsum(axis=1), [(0, 0), (1, 0)])

    @staticmethod
    def suits(data: TrainingSet) -> bool:
        is_table = isinstance(data.X, np.ndarray)
        return is_table and len(data.votes) == 2 and data.X.shape[1] <= MOST_COLUMNS

    def probabilities(self, X: Matrix) -> Floats:
        second = np.full(len(X), self.lowest)
        for rise, bins in zip(self.rises, _bins(X, self.axes, self.cuts), strict=True):
            second += rise[bins]
        second = second.clip(1e-4, 1 - 1e-4)
        return np.array([1 - second, second])


def _bins(X: Matrix, axes: Floats, cuts: Floats) -> list[Ints]:
    """For each axis, how many of its cuts lie below each row."""
    rows = X.astype(float)
    return [
        np.searchsorted(own_cuts, rows @ axis).astype(np.uint8)
        for axis, own_cuts in zip(axes, cuts, strict=True)
    ]


def _likelihoods(bins: list[Ints], votes: Floats) -> tuple[Floats, Floats]:
    """Each rule's log likelihood over all flip rates, and its likeliest rate.

    Both are indexed [class 1 is above the cut, or below][axis][cut].
    """
    total, lean = votes.sum(), votes[1] - votes[0]
    by_bin = np.array([np.bincount(each, lean, N_CUTS + 1) for each in bins])
    against = votes[0].sum() + by_bin.cumsum(axis=1)[:, :-1]
    # A rule that is wrong more often than not explains nothing.
    against = np.minimum([against, total - against], total / 2)
    return betaln(total - against + 1, against + 1) + np.log(2), against / max(total, 1)

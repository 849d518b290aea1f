"""What the candidates are fitted to, and the likelihood that they all maximise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from pruning.arrays import Floats, Ints, Mask, Matrix
from pruning.posterior import softmax


@dataclass(frozen=True)
class TrainingSet:
    X: Matrix
    votes: Floats
    """Classes x rows."""
    folds: Ints
    """The fold that holds each row out, or -1 for a row that is only ever trained on."""
    transitions: Floats
    """The chance of each answer, indexed [true class][answer]."""
    unlabeled: Matrix
    seed: int

    @cached_property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def training(self) -> Mask:
        """Which rows each fold trains on, as folds x rows."""
        return np.asarray(self.folds != np.arange(self.n_folds)[:, None])

    @cached_property
    def held(self) -> Ints:
        return np.flatnonzero(self.folds >= 0)

    @cached_property
    def likelihood(self) -> Floats:
        """The probability of each row's votes under each true class, up to a factor."""
        logs = np.log(self.transitions) @ self.votes
        return np.asarray(np.exp(logs - logs.max(axis=0)) + 1e-12, dtype=np.float32)

    @cached_property
    def share_logs(self) -> Floats:
        """The logs of the true classes' shares, as a column."""
        n_classes, n_rows = self.votes.shape
        shares = np.full(n_classes, 1 / n_classes, dtype=np.float32)
        for _ in range(50):
            expected = shares * (self.likelihood @ (1 / (shares @ self.likelihood)))
            shares = (expected + 0.5) / (n_rows + n_classes / 2)
        return np.log(shares)[:, None]

    def held_out(self, by_fold: Floats) -> Floats:
        """Pick each held row's values under the fold that never saw it. Folds are axis 1."""
        return by_fold[:, self.folds[self.held], self.held]

    def loss(self, held_logits: Floats) -> float:
        """The held rows' negative log likelihood."""
        evidence = (softmax(held_logits) * self.likelihood[:, self.held]).sum(axis=0)
        return float(-np.log(evidence).sum(dtype=float))


class CandidateModel(Protocol):
    name: str
    uses_transitions: bool
    """Whether fitting again with a better transition matrix changes it."""
    setting: float

    def fit(self, data: TrainingSet) -> Floats:
        """Choose the setting by the held rows, and return their logits."""

    def logits(self, X: Matrix) -> Floats: ...


def even_transitions(n_classes: int, rate: float) -> Floats:
    return np.where(np.eye(n_classes, dtype=bool), 1 - rate, rate / (n_classes - 1))

"""Boosting that prunes anew in every round: Algorithm 1 of Xing et al."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy import sparse

from pruning.arrays import Floats, Ints, Matrix
from pruning.estimators import threads_for
from pruning.selection import Noise, rank_prune


class Setting(NamedTuple):
    alpha: float
    beta: float
    theta: float


@dataclass(frozen=True)
class Round:
    """A boosting round in which rows were pruned."""

    number: int
    """Counted from 0."""
    accuracy: float
    """On the training labels, before the round."""
    noise: Noise
    # One bit a row, because every round has its own.
    _suspicious: NDArray[np.uint8]
    _confident: NDArray[np.uint8]

    @property
    def suspicious(self) -> Ints:
        """The positions of the rows that were pruned as suspicious."""
        return np.flatnonzero(np.unpackbits(self._suspicious))

    @property
    def confident(self) -> Ints:
        return np.flatnonzero(np.unpackbits(self._confident))


class PrunedBoosting:
    """Boosts on one set of rows, which it prepares once however many settings are tried."""

    def __init__(
        self, X: Matrix, labels: Ints, n_classes: int, parameters: Mapping[str, Any], n_rounds: int
    ) -> None:
        self.labels, self.n_rounds = labels, n_rounds
        objective: dict[str, Any] = {"objective": "binary:logistic"}
        if n_classes > 2:
            objective = {"objective": "multi:softprob", "num_class": n_classes}
        self.parameters = {"nthread": threads_for(X), **parameters, **objective}
        self.data = xgboost.QuantileDMatrix(
            _readable(X),
            labels,
            max_bin=parameters.get("max_bin"),
            nthread=self.parameters["nthread"],
        )

    def boost(self, setting: Setting) -> tuple[xgboost.Booster, list[Round]]:
        """Train a booster. A round that prunes nothing is plain XGBoost's own."""
        booster = xgboost.Booster(self.parameters, [self.data])
        history = []
        for number in range(self.n_rounds):
            # Before the first round all rows have the same scores.
            may_prune = number > 0 and (setting.alpha or setting.beta)
            if may_prune and (pruned_round := self._prune(booster, number, setting)):
                history.append(pruned_round)
            else:
                booster.update(self.data, number)
        return booster.reset(), history

    def _prune(self, booster: xgboost.Booster, number: int, setting: Setting) -> Round | None:
        """Boost one round without the pruned rows, if there are any."""
        probs = _by_class(booster.predict(self.data, validate_features=False))
        accuracy = float(np.mean(probs.argmax(axis=1) == self.labels))
        if accuracy <= setting.theta:
            return None
        pruned = rank_prune(self.labels, probs, setting.alpha, setting.beta, logits=False)
        weights = pruned.weights(self.labels).astype(np.float32)[:, None]
        if weights.all():
            return None
        gradient = probs - (self.labels[:, None] == np.arange(probs.shape[1]))
        hessian = probs * (1 - probs)
        if probs.shape[1] == 2:
            gradient, hessian = gradient[:, 1:], hessian[:, 1:]
            weights[self.labels == 1] *= self.parameters.get("scale_pos_weight", 1)
        else:
            hessian *= 2  # As in XGBoost's own softmax.
        booster.boost(self.data, number, grad=gradient * weights, hess=hessian * weights)
        bits = np.packbits(pruned.suspicious), np.packbits(pruned.confident)
        return Round(number, accuracy, pruned.noise, *bits)


def boosted_probabilities(booster: xgboost.Booster, X: Matrix) -> Floats:
    return _by_class(booster.inplace_predict(_readable(X), validate_features=False))


def _readable(X: Matrix) -> Matrix:
    """Convert a sparse array to a sparse matrix, since XGBoost predicts only from those."""
    return X if isinstance(X, np.ndarray) else sparse.csr_matrix(X)


def _by_class(probs: Floats) -> Floats:
    return np.column_stack([1 - probs, probs]) if probs.ndim == 1 else probs

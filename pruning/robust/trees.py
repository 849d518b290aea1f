"""Boosted trees: of the hidden class, and with the paper's pruning."""

import numpy as np
import xgboost

from pruning.arrays import Floats, Ints, Matrix
from pruning.estimators import threads_for
from pruning.posterior import softmax
from pruning.robust.base import TrainingSet
from pruning.robust.screening import telling_columns
from pruning.rounds import PrunedBoosting, Setting, boosted_probabilities

ROUNDS_A_STEP = 10
MOST_STEPS = 40
LEAST_GAIN = 0.001
BINS = 128
# Beside a vocabulary, the trees are there for the measurements and the common categories, whose
# mean squares are far above a term weight's.
VOCABULARY_COLUMNS = 100
LEAST_SQUARE = 0.02
PARAMETERS = {
    "max_depth": 4,
    "eta": 0.2,
    "lambda": 5,
    "min_child_weight": 0.5,
    "colsample_bynode": 0.5,
    "max_bin": BINS,
}


class _OnColumns:
    columns: Ints | None = None

    def _choose_columns(self, data: TrainingSet) -> Matrix:
        if isinstance(data.X, np.ndarray):
            self.columns = telling_columns(data)
        else:
            squares = data.X.power(2).mean(axis=0)
            count = np.clip((squares > LEAST_SQUARE).sum(), 1, VOCABULARY_COLUMNS)
            self.columns = np.argsort(-squares, kind="stable")[:count]
        return self._table(data.X)

    def _table(self, X: Matrix) -> Matrix:
        if self.columns is None:
            return X
        if isinstance(X, np.ndarray):
            return X.take(self.columns, axis=1)
        return X[:, self.columns].toarray()


class Trees(_OnColumns):
    name = "boosting"
    uses_transitions = True
    setting: float
    """The number of rounds."""

    def fit(self, data: TrainingSet) -> Floats:
        n_classes, n_rows = data.votes.shape
        self.start = data.share_logs
        self.outputs = 1 if n_classes == 2 else n_classes
        table = self._choose_columns(data)
        threads = threads_for(table)
        shape = np.zeros((n_rows, self.outputs))
        matrix = xgboost.QuantileDMatrix(table, shape, max_bin=BINS, nthread=threads)
        parameters = {**PARAMETERS, "base_score": 0, "nthread": threads, "seed": data.seed}
        boosters = [xgboost.Booster(parameters, [matrix]) for _ in range(data.n_folds)]

        logits = np.tile(self.start[:, None], (1, data.n_folds, n_rows))
        best_loss = np.inf
        for done in range(1, MOST_STEPS * ROUNDS_A_STEP + 1):
            gradients, hessians = self._slopes(logits, data)
            for fold, booster in enumerate(boosters):
                booster.boost(matrix, done, grad=gradients[fold], hess=hessians[fold])
                margins = booster.predict(matrix, output_margin=True, validate_features=False)
                logits[:, fold] = self._logits(margins)
            if done % ROUNDS_A_STEP:
                continue
            held = data.held_out(logits)
            loss = data.loss(held)
            gain = best_loss - loss
            if gain > 0:
                best_loss, best_held, self.setting = loss, held, done
            if gain < LEAST_GAIN * loss + 0.1:
                break
        self.boosters = [booster[: int(self.setting)] for booster in boosters]
        return best_held

    def logits(self, X: Matrix) -> Floats:
        table = self._table(X)
        margins = [each.inplace_predict(table, predict_type="margin") for each in self.boosters]
        return self._logits(np.mean(margins, axis=0))

    def _slopes(self, logits: Floats, data: TrainingSet) -> list[Floats]:
        """The gradients and Hessians, as folds x rows x outputs."""
        before = softmax(logits)
        after = before * data.likelihood[:, None]
        gradient = (before - after / after.sum(axis=0)) * data.training
        spread = before * (1 - before) * data.training
        # The true Hessian can be negative. A clean label's, times the share of its information
        # that these votes carry, is not.
        information = np.clip(np.square(gradient).sum() / (spread.sum() + 1e-9), 0.02, 1)
        hessian = spread * information * (1 if self.outputs == 1 else 1.5)
        return [each[-self.outputs :].transpose(1, 2, 0).copy() for each in (gradient, hessian)]

    def _logits(self, margins: Floats) -> Floats:
        logits = np.tile(self.start, len(margins))
        logits[-self.outputs :] += margins.T
        return logits


class PrunedTrees(_OnColumns):
    """Rank pruning at one middling setting. The blend decides whether it counts."""

    name = "rank pruning"
    uses_transitions = False
    setting = 0.5
    """Alpha."""

    def fit(self, data: TrainingSet) -> Floats:
        labels = data.votes.argmax(axis=0)
        held = np.empty((len(data.votes), len(labels)), dtype=np.float32)
        self.boosters, table = [], self._choose_columns(data)
        parameters = {**PARAMETERS, "seed": data.seed}
        for fold, rows in enumerate(data.training):
            boosting = PrunedBoosting(table[rows], labels[rows], len(data.votes), parameters, 25)
            self.boosters.append(boosting.boost(Setting(self.setting, 0.1, 0))[0])
            held[:, ~rows] = _logs(self.boosters[fold], table[~rows])
        return held[:, data.held]

    def logits(self, X: Matrix) -> Floats:
        X = self._table(X)
        return np.asarray(np.mean([_logs(booster, X) for booster in self.boosters], axis=0))


def _logs(booster: xgboost.Booster, X: Matrix) -> Floats:
    return np.asarray(np.log(boosted_probabilities(booster, X).T + 1e-6))

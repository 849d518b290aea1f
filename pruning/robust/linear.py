"""Logistic regression of the hidden class, on the columns or on a kernel's features."""

import numpy as np

from pruning.arrays import Floats, Mask, Matrix
from pruning.posterior import softmax
from pruning.robust.base import TrainingSet
from pruning.robust.lbfgs import minimise

PENALTY_STEP = 4.0
PENALTY_STEPS = 9
SOLVER_STEPS = 25
SOLVER_GAIN = 1e-5
LANDMARKS = 400
STRETCHES = (1.0, 1.25, 1.6)


class Linear:
    name = "logistic"
    uses_transitions = True
    setting: float
    """The L2 penalty."""

    def fit(self, data: TrainingSet) -> Floats:
        return self._fit(data.X, data)

    def logits(self, X: Matrix) -> Floats:
        return np.asarray((X @ self.weights + self.offsets).T)

    def _fit(self, X: Matrix, data: TrainingSet) -> Floats:
        """Loosen the penalty for as long as held-out votes get likelier."""
        solver = _Solver(X, data)
        values = np.zeros((X.shape[1] + 1, len(solver.contrasts), data.n_folds), dtype=np.float32)
        values[-1] = solver.contrasts @ data.share_logs
        penalty, best_loss = solver.strongest_penalty(), np.inf
        for _ in range(PENALTY_STEPS):
            values = solver.solve(values, penalty, data.training)
            held = data.held_out(solver.logits(values))
            loss = _stretched_loss(held, data)
            # The first, cautious steps can be all but level.
            if loss > best_loss + 1:
                break
            if loss < best_loss:
                best_loss, best, best_held, self.setting = loss, values, held, penalty
            penalty /= PENALTY_STEP
        if data.n_folds == 1:
            best = solver.solve(best, self.setting, np.ones_like(data.training))
        # The folds' average is steadier than any one of them.
        average = best.mean(axis=2) @ solver.contrasts
        self.weights, self.offsets = average[:-1], average[-1]
        return best_held


class Kernel(Linear):
    """A Gaussian kernel through Nystroem's features, which lets nearby rows outvote a label."""

    name = "kernel"

    def fit(self, data: TrainingSet) -> Floats:
        random = np.random.default_rng(data.seed)
        rows = data.X[random.permutation(len(data.X))[:LANDMARKS]]
        # By range, so that a column that is nearly always the same adds little to a distance.
        spread = np.ptp(rows, axis=0)
        self.stretch = 1 / np.where(spread > 0, spread, np.inf)
        self.landmarks = rows * self.stretch
        self.width = max(float(self.landmarks.var(axis=0).sum()), 1e-6)
        values, vectors = np.linalg.eigh(self._similarities(rows).astype(float))
        kept = values > 1e-4
        basis = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
        features = self._similarities(data.X) @ basis
        centre = features.mean(axis=0)
        features -= centre
        held = self._fit(features, data)
        self.offsets = self.offsets - centre @ self.weights
        self.weights = basis @ self.weights
        return held

    def logits(self, X: Matrix) -> Floats:
        return super().logits(self._similarities(X))

    def _similarities(self, X: Matrix) -> Floats:
        # With no stretched copy of X, which may be most of the memory.
        closeness = X @ (2 * self.landmarks * self.stretch).T
        closeness -= np.einsum("ij,ij,j->i", X, X, np.square(self.stretch))[:, None]
        closeness -= np.square(self.landmarks).sum(axis=1)
        closeness /= self.width
        return np.asarray(np.exp(closeness, out=closeness))


def _stretched_loss(held: Floats, data: TrainingSet) -> float:
    """The loss at the best scale of the logits: the blend will undo a penalty's shrinking."""
    leaning = held - data.share_logs
    return min(data.loss(data.share_logs + stretch * leaning) for stretch in STRETCHES)


class _Solver:
    """Fits all folds at once. Values are (columns and one offset) x outputs x folds."""

    def __init__(self, X: Matrix, data: TrainingSet) -> None:
        self.X, self.likelihood = X, data.likelihood[:, None]
        # Two classes need only the difference of their logits, which halves the work.
        self.is_binary = len(data.votes) == 2
        contrasts = np.array([[-1, 1]]) / np.sqrt(2) if self.is_binary else np.eye(len(data.votes))
        self.contrasts = contrasts.astype(np.float32)
        squares = np.einsum("ij,ij->j", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(0)
        # The loss's curvature along each column: noisier votes say less.
        posterior = data.likelihood / data.likelihood.sum(axis=0)
        information = float(posterior.var(axis=1).mean()) / 2 + 1e-6
        self.curvature = information * np.append(squares, np.float64(X.shape[0]))[:, None, None]

    def strongest_penalty(self) -> float:
        return 4 * float(self.curvature[:-1].sum() / self.curvature[-1].sum()) + 1e-6

    def logits(self, values: Floats) -> Floats:
        flat = values.reshape(len(values), -1)
        outputs = np.ascontiguousarray((self.X @ flat[:-1] + flat[-1]).T)
        outputs = outputs.reshape(*values.shape[1:], -1)
        return np.asarray(self.contrasts.T[:, :, None] * outputs) if self.is_binary else outputs

    def solve(self, start: Floats, penalty: float, training: Mask) -> Floats:
        penalties = np.full((len(start), 1, 1), penalty, dtype=np.float32)
        penalties[-1] = 0.1
        # Measured in these units the curvature is alike everywhere, so that few steps suffice.
        scale = np.sqrt(self.curvature + penalties).astype(np.float32)

        def cost(scaled: Floats) -> tuple[float, Floats]:
            values = scaled.reshape(start.shape) / scale
            before = softmax(self.logits(values))
            after = before * self.likelihood
            evidence = after.sum(axis=0)
            excess = (before - after / evidence) * training
            if self.is_binary:
                excess = 2 * self.contrasts[0, 1] * excess[1]
            excess = excess.reshape(-1, before.shape[-1])
            gradient = penalties * values
            total = np.vdot(gradient, values) / 2 - (np.log(evidence) * training).sum(dtype=float)
            gradient[:-1] += (self.X.T @ excess.T).reshape(gradient[:-1].shape)
            gradient[-1] += excess.sum(axis=1).reshape(gradient[-1].shape)
            return float(total), (gradient / scale).ravel()

        first = (start * scale).ravel()
        found = minimise(cost, first, most_steps=SOLVER_STEPS, least_gain=SOLVER_GAIN)
        return np.asarray(found.reshape(start.shape) / scale)

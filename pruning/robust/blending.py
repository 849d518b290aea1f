"""Fitting the candidates' weights and the transition matrix to the held-out votes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pruning.arrays import Floats
from pruning.optimiser import Bounds, Cost, minimise_within
from pruning.posterior import softmax
from pruning.robust.base import even_transitions

# How large the weights, together, and the offsets are expected to be, on standardised logits.
WEIGHT_SPREAD = 4.0
OFFSET_SPREAD = 3.0
# Where the votes cannot tell noise from doubt, these agreeing votes tip it toward less noise.
PSEUDO_AGREEMENTS = 2.0
# The log likelihood that uneven flip rates must gain, for every two that matter.
UNEVEN_CHARGE = 4.0
RATE_THAT_MATTERS = 0.02
MOST_UNEVEN_CLASSES = 50


@dataclass(frozen=True)
class Blend:
    weights: Floats
    offsets: Floats
    transitions: Floats
    """Indexed [true class][answer]."""
    loss: float
    """The votes' negative log likelihood, with the priors and any charge."""

    def logits(self, parts: Sequence[Floats]) -> Floats:
        return np.asarray(np.tensordot(self.weights, np.asarray(parts), 1) + self.offsets[:, None])


def fit_blends(
    parts: Sequence[Floats], votes: Floats, *, may_be_uneven: bool = True
) -> list[Blend]:
    """Fit one blend with a single flip rate and one with uneven rates, the better one first."""
    problem = _Problem(np.asarray(parts, dtype=float), votes)
    even, values = problem.fit_even()
    if not may_be_uneven or len(votes) > MOST_UNEVEN_CLASSES:
        return [even]
    uneven = problem.fit_uneven(values, even.transitions)
    return sorted([even, uneven], key=lambda blend: blend.loss)


def anchor_transitions(posterior: Floats, votes: Floats) -> Floats:
    """Estimate the transition matrix from anchor points: the surer half of each class."""
    surest = np.array([row >= np.quantile(row, 1 - row.mean() / 2) for row in posterior])
    counts = surest @ votes.T + 0.2 + np.eye(len(votes))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def is_sound(transitions: Floats) -> bool:
    """Whether each answer speaks for its own class. If not, the classes have changed places."""
    return bool((transitions.argmax(axis=0) == np.arange(len(transitions))).all())


class _Problem:
    """Fits a vector of a weight for each part, an offset for each class, and the flip rates."""

    def __init__(self, parts: Floats, votes: Floats) -> None:
        self.votes = votes
        self.n_parts, self.n_classes = len(parts), len(votes)
        self.centres = parts.mean(axis=2)
        parts = parts - self.centres[:, :, None]
        parts -= parts.mean(axis=1, keepdims=True)
        self.spreads = np.sqrt(np.square(parts).mean(axis=(1, 2))) + 1e-3
        self.parts = (parts / self.spreads[:, None, None]).reshape(self.n_parts, -1)
        self.precisions = np.repeat(
            [self.n_parts / WEIGHT_SPREAD**2, 1 / OFFSET_SPREAD**2], [self.n_parts, self.n_classes]
        )

    def fit_even(self) -> tuple[Blend, Floats]:
        chance = 1 - 1 / self.n_classes

        def cost(values: Floats) -> tuple[float, Floats]:
            rate = chance * expit(values[-1])
            loss, gradient, counts = self._cost(values[:-1], even_transitions(self.n_classes, rate))
            agreeing, differing = counts.trace() + PSEUDO_AGREEMENTS, counts.sum() - counts.trace()
            by_rate = agreeing / (1 - rate) - differing / rate
            loss -= PSEUDO_AGREEMENTS * np.log1p(-rate)
            return loss, np.append(gradient, by_rate * rate * (1 - rate / chance))

        offsets = np.log(self.votes.sum(axis=1) + 1)
        start = [np.full(self.n_parts, 2 / self.n_parts), offsets - offsets.mean(), [0.0]]
        values, loss = self._minimise(cost, np.concatenate(start), [(-9, 4)])
        transitions = even_transitions(self.n_classes, chance * expit(values[-1]))
        return self._blend(values[:-1], transitions, loss), values[:-1]

    def fit_uneven(self, start: Floats, even: Floats) -> Blend:
        size = len(start)
        pseudo_counts = 2 * even + np.eye(self.n_classes)
        at_best = np.log(pseudo_counts / pseudo_counts.sum(axis=1, keepdims=True))

        def transitions_of(values: Floats) -> Floats:
            return softmax(values[size:].reshape(even.shape).T).T

        def cost(values: Floats) -> tuple[float, Floats]:
            transitions = transitions_of(values)
            loss, gradient, counts = self._cost(values[:size], transitions)
            counts += pseudo_counts
            loss -= float((pseudo_counts * (np.log(transitions) - at_best)).sum())
            by_transition = transitions * counts.sum(axis=1, keepdims=True) - counts
            return loss, np.append(gradient, by_transition)

        first = np.append(start, np.log(anchor_transitions(self._probabilities(start), self.votes)))
        values, loss = self._minimise(cost, first, [(-12, 12)] * even.size)
        transitions = transitions_of(values)
        that_matter = (transitions > RATE_THAT_MATTERS).sum() - self.n_classes
        loss += UNEVEN_CHARGE * max(1, that_matter / 2)
        return self._blend(values[:size], transitions, loss if is_sound(transitions) else np.inf)

    def _probabilities(self, values: Floats) -> Floats:
        logits = (values[: self.n_parts] @ self.parts).reshape(self.n_classes, -1)
        return softmax(logits + values[self.n_parts :, None])

    def _cost(self, values: Floats, transitions: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient, and the expected votes by true class and answer."""
        before = self._probabilities(values)
        logs = np.log(transitions) @ self.votes
        top = logs.max(axis=0)
        after = before * np.exp(logs - top) + 1e-300
        evidence = after.sum(axis=0)
        after /= evidence
        excess = before - after
        pull = self.precisions * values
        loss = pull @ values / 2 - (np.log(evidence) + top).sum()
        gradient = np.concatenate([self.parts @ excess.ravel(), excess.sum(axis=1)]) + pull
        return float(loss), gradient, after @ self.votes.T

    def _minimise(self, cost: Cost, start: Floats, rate_bounds: Bounds) -> tuple[Floats, float]:
        bounds = [*[(0, None)] * self.n_parts, *[(None, None)] * self.n_classes, *rate_bounds]
        return minimise_within(bounds, cost, start.astype(np.float64), 100, 1e-7)

    def _blend(self, values: Floats, transitions: Floats, loss: float) -> Blend:
        weights = values[: self.n_parts] / self.spreads
        return Blend(weights, values[self.n_parts :] - weights @ self.centres, transitions, loss)

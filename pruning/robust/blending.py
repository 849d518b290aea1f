"""The candidates' weights and the flip rates that make the held-out votes likeliest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pruning.arrays import Floats
from pruning.posterior import softmax
from pruning.robust.task import even_flips
from pruning.threads import one_blas_thread

# How large the weights, together, and the offsets are expected to be, on standardised logits.
WEIGHT_SPREAD = 4.0
OFFSET_SPREAD = 3.0
# Where the votes cannot tell noise from doubt, these agreeing votes tip it toward less noise.
IMAGINED_AGREEMENTS = 2.0
# The log likelihood that uneven flip rates must gain, for every two that matter.
UNEVEN_CHARGE = 4.0
RATE_THAT_MATTERS = 0.02
MOST_UNEVEN_CLASSES = 50

Bounds = list[tuple[float | None, float | None]]


@dataclass(frozen=True)
class Blend:
    weights: Floats
    offsets: Floats
    flips: Floats
    """Indexed [true class][answer]."""
    loss: float
    """The votes' negative log likelihood, with the priors and any charge."""

    def logits(self, parts: Sequence[Floats]) -> Floats:
        return np.asarray(np.tensordot(self.weights, np.asarray(parts), 1) + self.offsets[:, None])


def fit_blends(
    parts: Sequence[Floats], votes: Floats, *, may_be_uneven: bool = True
) -> list[Blend]:
    """With one flip rate for all classes and with uneven rates, the better one first."""
    problem = _Problem(np.asarray(parts, dtype=float), votes)
    even, values = problem.fit_even()
    if not may_be_uneven or len(votes) > MOST_UNEVEN_CLASSES:
        return [even]
    return sorted([even, problem.fit_uneven(values, even.flips)], key=lambda blend: blend.loss)


def flips_of_the_surest(beliefs: Floats, votes: Floats) -> Floats:
    """The answers on the surer half of each class: flip rates if the classes do not overlap."""
    surest = np.array([row >= np.quantile(row, 1 - row.mean() / 2) for row in beliefs])
    counts = surest @ votes.T + 0.2 + np.eye(len(votes))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def is_sound(flips: Floats) -> bool:
    """An answer must speak for its own class, or the hidden classes have changed places."""
    return bool((flips.argmax(axis=0) == np.arange(len(flips))).all())


class _Problem:
    """Its values are a weight for each part, an offset for each class, and then the flips."""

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
            loss, gradient, counts = self._cost(values[:-1], even_flips(self.n_classes, rate))
            agreeing, differing = (
                counts.trace() + IMAGINED_AGREEMENTS,
                counts.sum() - counts.trace(),
            )
            by_rate = agreeing / (1 - rate) - differing / rate
            loss -= IMAGINED_AGREEMENTS * np.log1p(-rate)
            return loss, np.append(gradient, by_rate * rate * (1 - rate / chance))

        offsets = np.log(self.votes.sum(axis=1) + 1)
        start = [np.full(self.n_parts, 2 / self.n_parts), offsets - offsets.mean(), [0.0]]
        values, loss = self._minimise(cost, np.concatenate(start), [(-9, 4)])
        flips = even_flips(self.n_classes, chance * expit(values[-1]))
        return self._blend(values[:-1], flips, loss), values[:-1]

    def fit_uneven(self, start: Floats, even: Floats) -> Blend:
        size = len(start)
        imagined = 2 * even + np.eye(self.n_classes)
        at_best = np.log(imagined / imagined.sum(axis=1, keepdims=True))

        def flips_of(values: Floats) -> Floats:
            return softmax(values[size:].reshape(even.shape).T).T

        def cost(values: Floats) -> tuple[float, Floats]:
            flips = flips_of(values)
            loss, gradient, counts = self._cost(values[:size], flips)
            counts += imagined
            loss -= float((imagined * (np.log(flips) - at_best)).sum())
            return loss, np.append(gradient, flips * counts.sum(axis=1, keepdims=True) - counts)

        first = np.append(start, np.log(flips_of_the_surest(self._beliefs(start), self.votes)))
        values, loss = self._minimise(cost, first, [(-12, 12)] * even.size)
        flips = flips_of(values)
        that_matter = (flips > RATE_THAT_MATTERS).sum() - self.n_classes
        loss += UNEVEN_CHARGE * max(1, that_matter / 2)
        return self._blend(values[:size], flips, loss if is_sound(flips) else np.inf)

    def _beliefs(self, values: Floats) -> Floats:
        logits = (values[: self.n_parts] @ self.parts).reshape(self.n_classes, -1)
        return softmax(logits + values[self.n_parts :, None])

    def _cost(self, values: Floats, flips: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient, and the expected votes by true class and answer."""
        before = self._beliefs(values)
        logs = np.log(flips) @ self.votes
        top = logs.max(axis=0)
        after = before * np.exp(logs - top) + 1e-300
        evidence = after.sum(axis=0)
        after /= evidence
        excess = before - after
        pull = self.precisions * values
        loss = pull @ values / 2 - (np.log(evidence) + top).sum()
        gradient = np.concatenate([self.parts @ excess.ravel(), excess.sum(axis=1)]) + pull
        return float(loss), gradient, after @ self.votes.T

    def _minimise(
        self, cost: Callable[[Floats], tuple[float, Floats]], start: Floats, on_flips: Bounds
    ) -> tuple[Floats, float]:
        bounds: Bounds = [(0, None) for _ in range(self.n_parts)]
        bounds += [(None, None)] * self.n_classes + on_flips
        with one_blas_thread():
            found = minimize(
                cost,
                start.astype(np.float64),
                jac=True,
                method="L-BFGS-B",
                bounds=bounds,
                options={"maxiter": 100, "ftol": 1e-7},
            )
        return found.x, float(found.fun)

    def _blend(self, values: Floats, flips: Floats, loss: float) -> Blend:
        weights = values[: self.n_parts] / self.spreads
        return Blend(weights, values[self.n_parts :] - weights @ self.centres, flips, loss)

"""L-BFGS in single precision.

SciPy's works in double precision and keeps account of bounds. With a weight for each word and
class, that took longer than the cost function itself.
"""

from collections import deque

import numpy as np

from pruning.arrays import Floats
from pruning.optimiser import Cost

REMEMBERED_STEPS = 5
MOST_TRIES = 20
# Wolfe's conditions: the least share of the promised fall, and the most of the slope that is left.
LEAST_FALL = 1e-4
MOST_SLOPE = 0.9


def minimise(cost: Cost, start: Floats, *, most_steps: int, least_gain: float) -> Floats:
    """Minimise `cost`, which gives a value and its gradient. `least_gain` is relative."""
    point, (value, gradient) = start, cost(start)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=REMEMBERED_STEPS)
    for _ in range(most_steps):
        found = _search_line(cost, point, value, gradient, _direction(gradient, history))
        if found is None:
            break
        step, lower, new_gradient = found
        change = new_gradient - gradient
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        gain, point, value, gradient = value - lower, point + step, lower, new_gradient
        if gain <= least_gain * max(abs(value), 1):
            break
    return point


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The next direction to search in, by Nocedal's two-loop recursion."""
    direction = -gradient
    if not history:
        return np.asarray(direction / (float(np.linalg.norm(gradient)) + 1e-30))
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / (float(change @ change) + 1e-30)
    for step, change, curvature in history:
        direction += (shares.pop() - float(change @ direction) / curvature) * step
    return direction


def _search_line(
    cost: Cost, point: Floats, value: float, gradient: Floats, direction: Floats
) -> tuple[Floats, float, Floats] | None:
    """A step, with the value and the gradient at its end. None if no step leads down."""
    slope = float(gradient @ direction)
    short, length, long, best = 0.0, 1.0, np.inf, None
    for _ in range(MOST_TRIES if slope < 0 else 0):
        step = length * direction
        new_value, new_gradient = cost(point + step)
        if new_value <= value + LEAST_FALL * length * slope:
            short, best = length, (step, new_value, new_gradient)
            if new_gradient @ direction >= MOST_SLOPE * slope:
                break
        else:
            long = length
        length = 4 * length if long == np.inf else (short + long) / 2
    return best

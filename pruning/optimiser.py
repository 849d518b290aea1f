"""SciPy's L-BFGS-B, as the small fits use it."""

from collections.abc import Callable, Sequence
from functools import cache

from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from pruning.arrays import Floats

type Cost = Callable[[Floats], tuple[float, Floats]]
type Bounds = Sequence[tuple[float | None, float | None]]

# Finding the loaded libraries takes milliseconds.
_controller = cache(ThreadpoolController)


def minimise_within(
    bounds: Bounds, cost: Cost, start: Floats, most_steps: int, least_gain: float
) -> tuple[Floats, float]:
    """Find the lowest point of `cost`, which gives a value and its gradient, and that value."""
    options = {"maxiter": most_steps, "ftol": least_gain}
    # SciPy and NumPy each bring a BLAS, whose idle threads spin and keep the other from the cores.
    with _controller().limit(limits=1, user_api="blas"):
        found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x, float(found.fun)

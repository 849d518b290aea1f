import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from pruning.robust.lbfgs import minimise


@pytest.mark.parametrize("seed", range(5))
def test_it_gets_as_low_as_scipy_in_as_many_steps(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(300, 40)) * 10 ** rng.uniform(-1, 1, 40)).astype(np.float32)
    y = (X @ rng.normal(size=40) + rng.normal(size=300) * 9 > 0).astype(np.float32)

    def cost(w):
        margins = X @ w
        value = (np.logaddexp(0, margins) - y * margins).sum(dtype=float) + w @ w / 2
        return float(value), X.T @ (expit(margins) - y) + w

    start = np.zeros(40, dtype=np.float32)
    options = {"maxiter": 40, "maxcor": 5}
    reference = minimize(cost, start, jac=True, method="L-BFGS-B", options=options).fun
    found = minimise(cost, start, most_steps=40, least_gain=1e-9)
    assert found.dtype == np.float32
    assert cost(found)[0] < 1.03 * reference < 0.7 * cost(start)[0]


def test_it_stays_where_nothing_leads_down():
    start = np.ones(3, dtype=np.float32)
    found = minimise(lambda w: (5.0, 0 * w), start, most_steps=9, least_gain=0)
    assert found.tolist() == [1, 1, 1]

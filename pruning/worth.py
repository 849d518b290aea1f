"""Judging predictions by noisy labels.

Under even noise, the predictions that agree most with held-out noisy labels also agree most with
the true ones. Under uneven noise, agreement is first corrected by the inverse of the flip rates
(Natarajan et al. 2013).
"""

import numpy as np

from pruning.arrays import Floats, Ints
from pruning.robust.blending import fit_blends


def worth_of_answers(labels: Ints, probs: Floats) -> Floats:
    """Rows x classes: on average, the chance that the class is the row's true one, rescaled."""
    one_hot = np.eye(probs.shape[1])[labels]
    flips = fit_blends([np.log(probs.T + 1e-6)], one_hot.T)[0].flips
    # Scaled so that, under even noise, a gain is simply one in agreement with the labels.
    signal = (flips.trace() - 1) / (len(flips) - 1)
    return np.asarray(signal * one_hot @ np.linalg.pinv(flips, rtol=0.01))

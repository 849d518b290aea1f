"""Scoring predictions against noisy labels, by backward loss correction.

Under even noise, the predictions that agree most with held-out noisy labels also agree most with
the true ones. Under uneven noise, agreement is first corrected by the inverse of the transition
matrix (Natarajan et al. 2013).
"""

import numpy as np

from pruning.arrays import Floats, Ints
from pruning.robust.blending import fit_blends


def corrected_agreement(labels: Ints, probs: Floats) -> Floats:
    """The credit for predicting each class, by row. Its mean is the true accuracy, rescaled."""
    one_hot = np.eye(probs.shape[1])[labels]
    transitions = fit_blends([np.log(probs.T + 1e-6)], one_hot.T)[0].transitions
    # Scaled so that, under even noise, a gain is simply one in agreement with the labels.
    signal = (transitions.trace() - 1) / (len(transitions) - 1)
    return np.asarray(signal * one_hot @ np.linalg.pinv(transitions, rtol=0.01))

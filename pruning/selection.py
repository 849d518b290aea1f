"""Which rows rank pruning removes: Algorithm 2 of Xing et al., for any number of classes.

With two classes this is the paper's algorithm, except that its equation 2 divides pi0 by
P(Z=1), where Bayes' rule gives P(Z=0).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Floats, Ints, Mask, check_classes, check_scores, pick, rows_by_class
from pruning.joint import TIE, class_means, confident_classes, count_pairs


@dataclass(frozen=True)
class Noise:
    """Estimated label noise, by class. It is zero for a class that the scores cannot tell apart."""

    flip_rates: Floats
    """The paper's rho: the share of a true class that carries another label."""
    wrong_shares: Floats
    """The paper's pi: the share of a label's rows that belong to another class."""
    measured: Mask
    """The classes for which the scores support an estimate."""


@dataclass(frozen=True)
class Pruned:
    noise: Noise
    suspicious: Mask
    confident: Mask

    def weights(self, labels: ArrayLike) -> Floats:
        """Each row's weight: 0 if it is pruned, and the rest of its class makes up for it."""
        classes = check_classes(labels, "labels")
        kept = ~(self.suspicious | self.confident)
        factors = np.bincount(classes) / np.maximum(np.bincount(classes, kept), 1)
        return np.asarray(factors[classes] * kept)


def estimate_noise(
    labels: ArrayLike, pred_probs: ArrayLike, *, logits: bool | None = None
) -> Noise:
    """Estimate each class's noise rates, by equations 1 and 2."""
    return _estimate_noise(*check_scores(labels, pred_probs, logits))


def rank_prune(
    labels: ArrayLike,
    pred_probs: ArrayLike,
    alpha: float = 1.0,
    beta: float = 0.0,
    *,
    logits: bool | None = None,
) -> Pruned:
    """Select, in each class, the rows that the scores contradict most and those they back most.

    `alpha` is the share to take of the labels estimated to be wrong, and `beta` of those
    estimated to be right. No row is in both sets, and every class keeps a row.
    """
    if not (0 <= alpha <= 1 and 0 <= beta <= 1):
        raise ValueError(f"alpha and beta must be between 0 and 1, not {alpha} and {beta}.")
    classes, probs = check_scores(labels, pred_probs, logits)
    noise = _estimate_noise(classes, probs)
    suspicious = np.zeros(len(classes), dtype=bool)
    confident = np.zeros(len(classes), dtype=bool)
    by_class = rows_by_class(classes, probs.shape[1])
    for label in np.flatnonzero(noise.measured):
        rows = by_class[label]
        size, wrong = len(rows), noise.wrong_shares[label]
        n_suspicious = min(round(alpha * wrong * size), size - 1)
        n_confident = min(round(beta * (1 - wrong) * size), size - 1 - n_suspicious)
        first_confident = size - n_confident
        ranked = rows[np.argpartition(probs[rows, label], (n_suspicious, first_confident - 1))]
        suspicious[ranked[:n_suspicious]] = True
        confident[ranked[first_confident:]] = True
    return Pruned(noise, suspicious, confident)


def _estimate_noise(labels: Ints, probs: Floats) -> Noise:
    n_classes = probs.shape[1]
    sizes = np.bincount(labels, minlength=n_classes)
    counts = _count_confident_sets(labels, probs, sizes)
    measured = _outweighs_noise(counts)
    flip_rates, wrong_shares = np.zeros(n_classes), np.zeros(n_classes)
    if measured.sum() < 2:
        return Noise(flip_rates, wrong_shares, np.zeros(n_classes, dtype=bool))

    counts = counts[np.ix_(measured, measured)]
    transitions = counts / counts.sum(axis=1, keepdims=True)
    # The labels' sizes are the true sizes passed through the transitions: equation 2 undoes that.
    true_sizes = np.linalg.lstsq(transitions.T, sizes[measured].astype(float))[0]
    right = transitions.diagonal()
    flip_rates[measured] = 1 - right
    wrong_shares[measured] = np.clip(1 - right * true_sizes / sizes[measured], 0, 1)
    return Noise(flip_rates, wrong_shares, measured)


def _count_confident_sets(labels: Ints, probs: Floats, sizes: Ints) -> Ints:
    """Count the rows, indexed [class that the scores are confident of][label]."""
    n_rows, n_classes = probs.shape
    thresholds = class_means(labels, pick(probs, labels), n_classes)
    own_totals = np.where(sizes > 0, thresholds, 0) * sizes
    column_totals = np.einsum("ij->j", probs, dtype=float)
    elsewhere = (column_totals - own_totals) / np.maximum(n_rows - sizes, 1)
    # A class that scores no higher on its own rows, such as one with a single example, would
    # claim every undecided row.
    thresholds[thresholds <= elsewhere + TIE] = np.inf
    return count_pairs(labels, confident_classes(probs, thresholds)[0], n_classes).T


def _outweighs_noise(counts: Ints) -> Mask:
    """Whether a label is commoner in its own confident set than in the others.

    With two classes this says that neither set is empty and that 1 - rho0 - rho1 > 0.
    """
    own, set_sizes = counts.diagonal(), counts.sum(axis=1)
    outweighs: Mask = own * (counts.sum() - set_sizes) > (counts.sum(axis=0) - own) * set_sizes
    return outweighs

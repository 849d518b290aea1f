"""Counting label noise by confident learning (Northcutt, Jiang and Chuang 2021).

Every matrix here is indexed [given label][true class].
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Floats, Ints, check_scores, pick, row_blocks

# Scores closer than this count as equal, so that equal scores reach their own rounded mean.
TIE = 1e-6
HANDFUL = 10
UNLEARNED = 0.05
SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class NoiseModel:
    joint: Floats
    """The share of all rows with each label and true class. It sums to 1."""
    true_shares: Floats
    noise_matrix: Floats
    """The chance of each label, given the true class. Each column sums to 1."""
    inverse_noise_matrix: Floats
    """The chance of each true class, given the label. Each row sums to 1."""

    @property
    def error_rate(self) -> float:
        return float(1 - self.joint.trace())


def confident_thresholds(
    labels: ArrayLike, pred_probs: ArrayLike, *, logits: bool | None = None
) -> Floats:
    """Each class's mean probability over the rows labeled with it, or infinity if it has none.

    It is also infinity for a class of a handful of rows that the model has not learned.
    """
    classes, probs = check_scores(labels, pred_probs, logits)
    return thresholds_of(classes, probs, pick(probs, classes))


def confident_joint(
    labels: ArrayLike, pred_probs: ArrayLike, calibrate: bool = True, *, logits: bool | None = None
) -> Ints:
    """How many rows with each label confidently belong to each class.

    A row counts for the likeliest class among those that reach their threshold. Calibrating
    rescales each label's counts to its number of rows. `pred_probs` must be out of sample.
    Logits are recognised by their range, unless `logits` says which they are.
    """
    classes, probs = check_scores(labels, pred_probs, logits)
    thresholds = thresholds_of(classes, probs, pick(probs, classes))
    counts = count_pairs(classes, confident_classes(probs, thresholds)[0], probs.shape[1])
    return calibrated(counts, classes) if calibrate else counts


def noise_model(
    labels: ArrayLike, pred_probs: ArrayLike, *, logits: bool | None = None
) -> NoiseModel:
    """The joint distribution of labels and true classes, and what follows from it."""
    counts = confident_joint(labels, pred_probs, logits=logits)
    joint = counts / counts.sum()

    def conditional(axis: int) -> Floats:
        totals = joint.sum(axis=axis, keepdims=True)
        # A class with no rows is taken to be free of noise.
        return np.asarray(np.divide(joint, totals, out=np.eye(len(joint)), where=totals > 0))

    return NoiseModel(joint, joint.sum(axis=0), conditional(0), conditional(1))


def most_confused(joint: ArrayLike, top: int = 10) -> list[tuple[int, int, float]]:
    """(label, true class, count) for the largest cells of a joint that lie off its diagonal."""
    cells = np.array(joint)
    if cells.ndim != 2 or cells.shape[0] != cells.shape[1]:
        raise ValueError(f"joint must be a square matrix, but has shape {cells.shape}.")
    np.fill_diagonal(cells, 0)
    given, true = np.nonzero(cells)
    largest = np.argsort(-cells[given, true].astype(float), kind="stable")[:top]
    return [(int(given[at]), int(true[at]), cells[given[at], true[at]].item()) for at in largest]


def thresholds_of(labels: Ints, probs: Floats, own: Floats) -> Floats:
    thresholds = class_means(labels, own, probs.shape[1])
    # Such a class has a threshold near zero, and would claim every undecided row.
    sizes = np.bincount(labels, minlength=len(thresholds))
    rare = np.flatnonzero((sizes <= min(HANDFUL, len(labels) / 100)) & (thresholds < UNLEARNED))
    thresholds[rare[thresholds[rare] < 3 * probs[:SAMPLE_ROWS, rare].mean(axis=0) + TIE]] = np.inf
    return thresholds


def class_means(labels: Ints, own: Floats, n_classes: int) -> Floats:
    sizes = np.bincount(labels, minlength=n_classes)
    totals = np.bincount(labels, own, minlength=n_classes)
    return np.where(sizes > 0, totals / np.maximum(sizes, 1), np.inf)


def confident_classes(
    probs: Floats, thresholds: Floats, *, likeliest_settles: bool = False
) -> tuple[Ints, Floats]:
    """Each row's confident class, or K if it has none, and its highest probability.

    With `likeliest_settles`, a row that reaches several thresholds goes to its likeliest class,
    even if that is not among them. Rare classes' low thresholds then claim fewer rows.
    """
    n_rows, n_classes = probs.shape
    # A class that the model never predicts has a threshold of zero, which every row would reach.
    bars = np.where(np.abs(thresholds) < 2 * TIE, TIE, thresholds - TIE).astype(probs.dtype)
    lowest_bar = bars.min()
    classes = np.empty(n_rows, dtype=np.min_scalar_type(n_classes))
    tops = np.empty(n_rows, dtype=probs.dtype)
    for rows in row_blocks(probs):
        block = probs[rows]
        likeliest = block.argmax(axis=1)
        top = tops[rows] = pick(block, likeliest)
        short = top < bars[likeliest]
        likeliest[short] = n_classes
        # Where the likeliest class falls short, one with a lower threshold may not.
        unsettled = np.flatnonzero(short & (top >= lowest_bar))
        if len(unsettled):
            others = block[unsettled]
            at, reached = np.divmod(np.flatnonzero(others >= bars), n_classes)
            # Assigned from the least likely up, so that the likeliest stays.
            order = np.argsort(others[at, reached], kind="stable")
            likeliest[unsettled[at[order]]] = reached[order]
            if likeliest_settles:
                several = np.flatnonzero(np.bincount(at) > 1)
                likeliest[unsettled[several]] = others[several].argmax(axis=1)
        classes[rows] = likeliest
    return classes, tops


def count_pairs(labels: Ints, confident: Ints, n_classes: int) -> Ints:
    cells = labels * (n_classes + 1)
    cells += confident
    counts = np.bincount(cells, minlength=n_classes * (n_classes + 1))
    return counts.reshape(n_classes, -1)[:, :n_classes]


def calibrated(counts: Ints, labels: Ints) -> Ints:
    """Whole counts that add up to each label's number of rows, and leave it one right row."""
    sizes = np.bincount(labels, minlength=len(counts))
    exact = counts.astype(float)
    np.fill_diagonal(exact, np.maximum(exact.diagonal(), 1))
    exact /= exact.sum(axis=1, keepdims=True)
    exact *= sizes[:, None]
    whole = exact.round().astype(np.intp)
    # What rounding added or lost is settled with the cells that it moved furthest.
    surplus = whole.sum(axis=1) - sizes
    for label in np.flatnonzero(surplus):
        by_error, over = np.argsort(exact[label] - whole[label]), surplus[label]
        whole[label, by_error[:over] if over > 0 else by_error[over:]] -= np.sign(over)
    return whole

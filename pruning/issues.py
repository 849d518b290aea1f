"""Which labels are likely to be wrong, and in what order."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Floats, Ints, Mask, check_scores, pick, row_blocks, rows_by_class
from pruning.joint import TIE, calibrated, confident_classes, count_pairs, thresholds_of

type Method = Literal["noise_rate", "class", "both", "off_diagonal", "margin"]


def find_label_issues(
    labels: ArrayLike,
    pred_probs: ArrayLike,
    method: Method = "noise_rate",
    *,
    logits: bool | None = None,
) -> Mask:
    """A mask of the labels that out-of-sample probabilities say are wrong.

    - `noise_rate`: for each label and other class, as many rows as the calibrated joint counts,
      taking those that prefer the other class most.
    - `class`: for each label, as many rows as the joint counts as wrong, least likely first.
    - `both`: the rows that both of those choose.
    - `off_diagonal`: the rows that are counted for another class than their label.
    - `margin`: the uncalibrated joint's share of wrong rows, lowest margin first. This is the
      rule of the label-errors study (Northcutt, Athalye and Mueller 2021).

    All but `margin` spare a label that is the model's own first choice.
    """
    if method not in (methods := get_args(Method.__value__)):
        raise ValueError(f"method must be one of {', '.join(methods)}, not {method!r}.")
    classes, probs = check_scores(labels, pred_probs, logits)
    n_rows, n_classes = probs.shape
    own = pick(probs, classes)
    confident, tops = confident_classes(
        probs, thresholds_of(classes, probs, own), likeliest_settles=method != "margin"
    )
    flagged: Mask = own + TIE < tops
    del tops
    if method == "off_diagonal":
        return np.asarray(flagged & (confident != classes) & (confident < n_classes))

    counts = count_pairs(classes, confident, n_classes)
    if method == "margin":
        wrong = n_rows * int(counts.sum() - counts.trace()) // max(int(counts.sum()), 1)
        flagged[:] = False
        flagged[_lowest(_margins(classes, probs), wrong)] = True
        return flagged

    quotas = calibrated(counts, classes)
    np.fill_diagonal(quotas, 0)
    for rows, quota in zip(rows_by_class(classes, n_classes), quotas, strict=True):
        if method != "noise_rate":
            chosen = np.zeros(len(rows), dtype=bool)
            chosen[_lowest(own[rows], min(quota.sum(), len(rows) - 1))] = True
            flagged[rows] &= chosen
        if method != "class":
            flagged[rows] &= _by_noise_rate(probs, rows, own[rows], quota)
    return flagged


def label_margins(
    labels: ArrayLike, pred_probs: ArrayLike, *, logits: bool | None = None
) -> Floats:
    """Each label's probability less the best other class's. The lowest is the most suspicious."""
    return _margins(*check_scores(labels, pred_probs, logits))


def _margins(labels: Ints, probs: Floats) -> Floats:
    margins = pick(probs, labels)
    for rows in row_blocks(probs):
        others = probs[rows].copy()
        others[np.arange(len(others)), labels[rows]] = -np.inf
        margins[rows] -= pick(others, others.argmax(axis=1))
    return margins


def _by_noise_rate(probs: Floats, rows: Ints, own: Floats, quota: Ints) -> Mask:
    """Among one label's rows, `quota[k]` of those that prefer class k most, for every k."""
    others = np.flatnonzero(quota)
    if len(rows) < 2 or not len(others):
        return np.zeros(len(rows), dtype=bool)
    # Whole rows are far quicker to fetch than single cells, unless few of their cells are wanted.
    few = 10 * len(others) < len(quota)
    leads = probs.T[np.ix_(others, rows)] if few else probs.take(rows, axis=0).T[others]
    leads = np.subtract(own, leads, order="C")
    wanted = quota[others]
    lowest = np.sort(np.partition(leads, wanted.max() - 1, axis=1)[:, : wanted.max()], axis=1)
    limits = pick(lowest, wanted - 1)
    chosen = leads <= limits[:, None]
    surplus = np.count_nonzero(chosen, axis=1) - wanted
    for line in np.flatnonzero(surplus):
        chosen[line, np.flatnonzero(leads[line] == limits[line])[-surplus[line] :]] = False
    return np.asarray(chosen.any(axis=0))


def _lowest(values: Floats, count: int) -> Ints:
    return np.argpartition(values, count - 1)[:count] if count > 0 else np.empty(0, dtype=np.intp)

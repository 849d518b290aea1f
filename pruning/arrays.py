"""Names for the arrays that the library passes around, and checks on those that come in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
# A dense array or a CSR matrix, rows by columns. The two share no static type.
type Matrix = Any

# Small enough to stay in the processor's cache from one operation to the next.
BLOCK_CELLS = 1 << 16
SAMPLE_ROWS = 200
# Real probabilities stray a little from 0 to 1, and from a sum of 1.
SLACK = 0.05


def check_scores(
    labels: ArrayLike, pred_probs: ArrayLike, logits: bool | None = None
) -> tuple[Ints, Floats]:
    """Check both inputs, and return the labels and a probability for each row and class."""
    scores = as_dense(pred_probs)
    if scores.ndim != 2 or scores.shape[1] < 2:
        raise ValueError(
            "pred_probs needs one row for each label and one column for each of at least two "
            f"classes, but has shape {scores.shape}."
        )
    if scores.dtype not in (np.float32, np.float64):
        try:
            scores = scores.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"pred_probs must hold numbers: {error}.") from None
    classes = check_classes(labels, "labels", scores.shape[1])
    if len(classes) != len(scores):
        raise ValueError(
            f"There are {len(classes)} labels, but pred_probs has shape {scores.shape}."
        )
    if not len(classes):
        raise ValueError("There are no labels.")

    with np.errstate(all="ignore"):
        totals = scores @ np.ones(scores.shape[1], dtype=scores.dtype)
    is_finite = np.isfinite(totals).all()
    if not is_finite:
        _refuse_rows(np.isnan(scores) | np.isposinf(scores))
    if _look_like_logits(scores) if logits is None else logits:
        # The log of a probability may be minus infinity, but not in every column.
        tops = scores.max(axis=1, keepdims=True)
        _refuse_rows(np.isneginf(tops))
        scores = scores - tops
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
    elif not is_finite:
        _refuse_rows(np.isneginf(scores))
    elif totals.max() > 20 * max(np.median(totals[:: len(totals) // SAMPLE_ROWS + 1]), 1):
        row = totals.argmax()
        raise ValueError(f"Row {row} of pred_probs sums to {totals[row]:g}, far above the others.")
    return classes, scores


def check_classes(
    values: ArrayLike, name: str, n_classes: int | None = None, lowest: int = 0
) -> Ints:
    classes = np.asarray(values)
    if classes.ndim != 1:
        raise ValueError(f"{name} needs one class for each row, but has shape {classes.shape}.")
    if not classes.size:
        return classes.astype(np.intp)
    if classes.dtype.kind == "f" and np.isnan(classes).any():
        raise ValueError(f"{name} holds NaN, first in row {np.isnan(classes).argmax()}.")
    is_whole = classes.dtype.kind in "biu" or (
        classes.dtype.kind == "f"
        and bool((np.isfinite(classes) & (classes.round() == classes)).all())
    )
    if not is_whole or classes.min() < lowest or classes.max() >= (n_classes or np.inf):
        limit = f"from 0 to {n_classes - 1}" if n_classes else "from 0 up"
        found = f"{classes.min()} to {classes.max()}" if is_whole else f"{classes.dtype} values"
        raise ValueError(f"{name} must be integers {limit}, but holds {found}.")
    return classes.astype(np.intp, copy=False)


def as_dense(values: ArrayLike) -> NDArray[Any]:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def row_blocks(scores: Floats) -> Iterator[slice]:
    step = max(BLOCK_CELLS // scores.shape[1], 1)
    return (slice(start, start + step) for start in range(0, len(scores), step))


def pick(scores: Floats, columns: Ints) -> Floats:
    """Take from each row the value in its own column."""
    return scores[np.arange(len(scores)), columns]


def rows_by_class(labels: Ints, n_classes: int) -> list[Ints]:
    # NumPy sorts small integer types in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(n_classes)), kind="stable")
    return np.split(order, np.bincount(labels, minlength=n_classes).cumsum()[:-1])


def deal_folds(labels: Ints, n_folds: int, seed: int) -> Ints:
    """A random fold for each row. Each gets its part of every class, however rare."""
    order = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), dtype=np.intp)
    folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % n_folds
    return folds


def _look_like_logits(scores: Floats) -> bool:
    """Whether the scores are neither probabilities, nor percentages, nor shifted by class."""
    sample = scores[:: len(scores) // SAMPLE_ROWS + 1]
    sample = np.where(np.isneginf(sample), -1000, sample)
    if np.mean(((sample >= -SLACK) & (sample <= 1 + SLACK)).all(axis=1)) > 0.9:
        return False
    totals = sample.sum(axis=1)
    are_percentages = sample.min() >= 0 and np.abs(totals / 100 - 1).max() <= SLACK
    are_shifted = np.ptp(totals) <= SLACK and np.ptp(sample, axis=0).max() <= 1 + SLACK
    return not (are_percentages or are_shifted)


def _refuse_rows(bad: Mask) -> None:
    if len(rows := np.flatnonzero(bad.any(axis=1))):
        raise ValueError(
            f"pred_probs holds NaN or infinity in {len(rows)} rows, first in row {rows[0]}."
        )

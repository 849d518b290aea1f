"""Names for the arrays that the library passes around, and checks on those that come in."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
# A dense array or a CSR matrix, rows by columns. The two share no static type.
Matrix: TypeAlias = Any


def check_labels_and_probs(labels: ArrayLike, pred_probs: ArrayLike) -> tuple[Ints, Floats]:
    """Both as arrays. Rows need not sum to exactly 1, because real ones seldom do."""
    classes, probs = np.asarray(labels), np.asarray(pred_probs)
    if probs.ndim != 2 or classes.shape != probs.shape[:1]:
        raise ValueError(
            "pred_probs needs one row for each label and one column for each class, "
            f"but labels has shape {classes.shape} and pred_probs {probs.shape}."
        )
    if not np.isfinite(probs).all():
        raise ValueError("pred_probs holds NaN or infinity.")
    if classes.size and (
        classes.dtype.kind not in "biu" or classes.min() < 0 or classes.max() >= probs.shape[1]
    ):
        raise ValueError(f"labels must be integers from 0 to {probs.shape[1] - 1}.")
    return classes.astype(np.intp, copy=False), probs

"""Choosing the columns that trees get, where all of them would take most of a fit's time."""

import numpy as np

from pruning.arrays import Ints
from pruning.robust.base import TrainingSet

MOST_CELLS = 15_000_000
KEPT_COLUMNS = 300
_BLOCK_CELLS = 1_000_000


def telling_columns(data: TrainingSet) -> Ints | None:
    """Choose the columns whose value or square goes with a class. None for a small table.

    The held rows have no say, or they would flatter the trees.
    """
    n_rows, width = data.X.shape
    if data.X.size <= MOST_CELLS or width <= KEPT_COLUMNS or data.n_folds > 1:
        return None
    counted = data.training[0]
    shares = data.votes / data.votes.sum(axis=0)
    leaning = (shares - shares[:, counted].mean(axis=1, keepdims=True)) * counted
    leaning = leaning.astype(np.float32)
    products, sums, squares = np.zeros((2, len(leaning), width)), *np.zeros((2, 2, width))
    step = max(_BLOCK_CELLS // width, 1)
    for start in range(0, n_rows, step):
        block = data.X[start : start + step]
        for power, values in enumerate((block, np.square(block))):
            products[power] += leaning[:, start : start + step] @ values
            sums[power] += values.sum(axis=0)
            squares[power] += np.einsum("ij,ij->j", values, values)
    spread = np.sqrt(np.maximum(squares - sums**2 / n_rows, 1e-6))
    # Each class counts the same, however rare.
    strength = np.abs(products) / spread[:, None] / (leaning.std(axis=1)[:, None] + 1e-9)
    return np.sort(np.argsort(-strength.max(axis=(0, 1)), kind="stable")[:KEPT_COLUMNS])

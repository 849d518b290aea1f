"""Choosing the columns that trees get, where all of them would take most of a fit's time."""

import numpy as np

from pruning.arrays import Ints
from pruning.robust.task import Task

MOST_CELLS = 15_000_000
KEPT_COLUMNS = 300
_BLOCK_CELLS = 1_000_000


def telling_columns(task: Task) -> Ints | None:
    """Those whose value or square goes with a class. None where the table is small enough.

    The held rows have no say, or they would flatter the trees.
    """
    n_rows, width = task.X.shape
    if task.X.size <= MOST_CELLS or width <= KEPT_COLUMNS or task.n_folds > 1:
        return None
    counted = task.training[0]
    shares = task.votes / task.votes.sum(axis=0)
    leaning = ((shares - shares[:, counted].mean(axis=1, keepdims=True)) * counted).astype(
        np.float32
    )
    products, sums, squares = np.zeros((2, len(leaning), width)), *np.zeros((2, 2, width))
    step = max(_BLOCK_CELLS // width, 1)
    for start in range(0, n_rows, step):
        block = task.X[start : start + step]
        for power, values in enumerate((block, np.square(block))):
            products[power] += leaning[:, start : start + step] @ values
            sums[power] += values.sum(axis=0)
            squares[power] += np.einsum("ij,ij->j", values, values)
    spread = np.sqrt(np.maximum(squares - sums**2 / n_rows, 1e-6))
    # Each class counts the same, however rare.
    strength = np.abs(products) / spread[:, None] / (leaning.std(axis=1)[:, None] + 1e-9)
    return np.sort(np.argsort(-strength.max(axis=(0, 1)), kind="stable")[:KEPT_COLUMNS])

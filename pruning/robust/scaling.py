"""Imputing missing values and scaling the columns, so that one penalty suits them all."""

import numpy as np
from scipy import sparse

from pruning.arrays import Floats, Matrix, as_dense

SAMPLE_ROWS = 20_000
SAMPLE_CELLS = 20_000_000
# Wider than this and emptier than this, the columns are a vocabulary, however they are stored.
VOCABULARY_COLUMNS = 300
VOCABULARY_FILL = 0.1
# The solver's time grows with the columns, and rarer words than these add little.
MOST_WORDS = 40_000
MOST_DEVIATIONS = 6
WILD_RANGES = 10


class Scaler:
    """Standardises measurements, and leaves indicators and term weights on their own scale.

    Standardising those would make the rarest the loudest. In a table, a missing value becomes the
    mean and sets an indicator. In a vocabulary it becomes zero.
    """

    def __init__(self, X: Matrix) -> None:
        sample = X[:: -(-X.shape[0] // SAMPLE_ROWS)]
        filled = sample.count_nonzero() if sparse.issparse(X) else np.count_nonzero(sample)
        self.is_vocabulary = bool(
            X.shape[1] > VOCABULARY_COLUMNS and filled < VOCABULARY_FILL * np.prod(sample.shape)
        )
        if self.is_vocabulary:
            X = _missing_as_zero(X)
            counts = np.bincount(X.indices, minlength=X.shape[1])
            squares = np.bincount(X.indices, np.square(X.data, dtype=float), X.shape[1])
            # A word that only one row has tells nothing about any other, unless that is all.
            shared = np.flatnonzero(counts >= min(int(counts.max()), 2))
            self.columns = np.sort(shared[np.argsort(-counts[shared], kind="stable")[:MOST_WORDS]])
            sizes = np.sqrt(squares / np.maximum(counts, 1))
            # A term weight is never negative, and no word is in every text.
            is_measured = (counts == X.shape[0]) | (X.min(axis=0).toarray() < 0)
            self.scale = np.where(is_measured, sizes, np.maximum(sizes, 1))[self.columns]
            return

        sample = sample[:: -(-np.prod(sample.shape) // SAMPLE_CELLS)]
        table = np.ma.masked_invalid(_without_wild_values(as_dense(sample).astype(float)))
        low, high = table.min(axis=0).filled(0), table.max(axis=0).filled(0)
        two_valued = ((table == low) | (table == high)).all(axis=0).filled(True)
        self.centre = table.mean(axis=0).filled(0)
        spread = np.where(two_valued, high - low, table.std(axis=0).filled(0))
        self.scale = np.where(high > low, spread, np.inf)
        # The columns with missing values. Stored models have this name for them.
        self.with_gaps = np.flatnonzero(np.ma.getmaskarray(table).any(axis=0))

    def transform(self, X: Matrix, *, copy: bool = True) -> Matrix:
        """Scale the rows, in single precision: sparse for a vocabulary, and dense for a table."""
        if self.is_vocabulary:
            X = _missing_as_zero(X)[:, self.columns]
            X.data = X.data / self.scale[X.indices]
            return X.astype(np.float32)
        width = X.shape[1]
        fits = isinstance(X, np.ndarray) and X.dtype == np.float32 and X.flags.writeable
        is_reused = not copy and fits and not len(self.with_gaps)
        table = X if is_reused else np.empty((X.shape[0], width + len(self.with_gaps)), np.float32)
        step = max(1, 1_000_000 // width)
        for start in range(0, X.shape[0], step):
            block = (as_dense(X[start : start + step]) - self.centre) / self.scale
            missing = np.isnan(block)
            block[missing] = 0
            table[start : start + step, :width] = block.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
            table[start : start + step, width:] = missing[:, self.with_gaps]
        return table


def _without_wild_values(table: Floats) -> Floats:
    """Clip extreme outliers, each of which would squeeze the rest of its column into a point."""
    ordered = np.sort(table, axis=0)
    last = np.maximum((~np.isnan(table)).sum(axis=0) - 1, 0)
    low, high = np.take_along_axis(ordered, np.array([-(-last // 100), last * 99 // 100]), axis=0)
    reach = np.where(high > low, WILD_RANGES * (high - low), np.inf)
    return np.asarray(table.clip(np.nan_to_num(low) - reach, np.nan_to_num(high) + reach))


def _missing_as_zero(X: Matrix) -> Matrix:
    X = sparse.csr_array(X, copy=True)
    np.nan_to_num(X.data, copy=False)
    X.eliminate_zeros()
    return X

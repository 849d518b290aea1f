"""Columns on one scale and without gaps, so that one penalty suits them all."""

import numpy as np
from scipy import sparse

from pruning.arrays import Matrix


class Scaler:
    """Standardises dense columns, and only shrinks large sparse ones.

    Indicators and term weights keep their scale: standardising them would make the rarest
    the loudest. A dense gap becomes the mean and sets an indicator. A sparse one becomes zero.
    """

    def __init__(self, X: Matrix) -> None:
        self.is_sparse = sparse.issparse(X)
        if self.is_sparse:
            squares = np.bincount(X.indices, np.nan_to_num(X.data).astype(float) ** 2, X.shape[1])
            filled = np.bincount(X.indices, minlength=X.shape[1])
            self.scale = np.sqrt(np.maximum(squares / np.maximum(filled, 1), 1)).astype(np.float32)
            return
        known = ~np.isnan(X)
        filled = np.maximum(known.sum(axis=0), 1)
        self.centre = (X.sum(axis=0, where=known, dtype=float) / filled).astype(X.dtype)
        spread = np.sqrt(np.square(X - self.centre).sum(axis=0, where=known, dtype=float) / filled)
        is_indicator = ((X == 0) | (X == 1)).all(axis=0, where=known)
        is_constant = spread <= np.abs(self.centre) * np.finfo(X.dtype).eps
        self.scale = np.where(is_indicator | is_constant, 1, spread).astype(X.dtype)
        self.with_gaps = np.flatnonzero(~known.all(axis=0))

    def transform(self, X: Matrix) -> Matrix:
        """The result is sparse if the fitted rows were: trees read an absent zero as a gap."""
        if self.is_sparse:
            X = sparse.csr_array(X, copy=True)
            X.data = np.nan_to_num(X.data) / self.scale[X.indices]
            X.eliminate_zeros()
            return X
        X = X if isinstance(X, np.ndarray) else X.toarray()
        scaled = np.nan_to_num((X - self.centre) / self.scale, copy=False)
        if not len(self.with_gaps):
            return scaled
        return np.hstack([scaled, np.isnan(X[:, self.with_gaps])])

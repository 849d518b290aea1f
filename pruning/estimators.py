"""What the estimators share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pruning.arrays import Floats, Matrix

# Below this, more threads only wait for each other, and for minutes on a busy machine.
FEWEST_CELLS_FOR_THREADS = 2_000_000
_ACCEPTED = {
    "accept_sparse": "csr",
    "dtype": (np.float64, np.float32),
    "ensure_all_finite": "allow-nan",
}


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_: NDArray[Any]
    random_state: int | np.random.RandomState | None

    def predict_proba(self, X: Matrix) -> Floats:
        raise NotImplementedError

    def predict(self, X: Matrix) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _draw_seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))


class MatrixClassifier(Classifier):
    """Takes numbers, dense or sparse, with NaN for a missing value."""

    def _check_training(self, X: Matrix, y: ArrayLike) -> tuple[Matrix, NDArray[Any]]:
        X, labels = validate_data(self, X, y, ensure_min_samples=2, **_ACCEPTED)
        check_classification_targets(labels)
        return X, labels

    def _check_rows(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_ACCEPTED)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


def threads_for(X: Matrix) -> int:
    """The number of threads to fit with: 1, or 0 for as many as there are."""
    return 1 if X.size < FEWEST_CELLS_FOR_THREADS else 0


def xgboost_error() -> str | None:
    """Why XGBoost cannot be used, if it cannot."""
    try:
        import xgboost  # noqa: F401
    except (ImportError, OSError, ValueError) as error:  # ValueError: no OpenMP library
        return " ".join(str(error).split()) or type(error).__name__
    return None

"""The default classifier for noisy labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pruning.arrays import Floats, Ints, Matrix
from pruning.candidates import Boosting, Candidate, Logistic
from pruning.scaling import Scaler
from pruning.tuning import choose

_ACCEPTED = {
    "accept_sparse": "csr",
    "dtype": (np.float64, np.float32),
    "ensure_all_finite": "allow-nan",
}


class RobustClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A blend of logistic regression and shallow boosting, chosen with no clean labels.

    X may be dense or sparse, with NaN for a gap. After fitting, `chosen_` lists the name,
    setting and share of each model in the blend, and `unavailable_` maps the name of a
    candidate that could not be loaded to the reason.
    """

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, votes: ArrayLike | None = None) -> Self:
        """`votes` counts each row's answers, in columns that follow the sorted classes.

        A row with votes is learned from their shares, and a row with none from `y`. If `y` holds
        column positions, `votes` may also have columns for classes that `y` lacks.
        """
        X, labels = validate_data(self, X, y, ensure_min_samples=2, **_ACCEPTED)
        check_classification_targets(labels)
        self.classes_, targets = _class_shares(labels, votes)
        self.scaler_ = Scaler(X)
        X = self.scaler_.transform(X)

        kinds: list[type[Candidate]] = [Logistic]
        self.unavailable_: dict[str, str] = {}
        if Boosting.suits(X.shape[1], int(targets.any(axis=0).sum())):
            if error := Boosting.load_error():
                self.unavailable_[Boosting.name] = error
            else:
                kinds.append(Boosting)

        self.models_: list[Candidate] = []
        self.chosen_: list[dict[str, Any]] = []
        random = check_random_state(self.random_state)
        for kind, setting, share in choose(kinds, X, targets, random):
            model = kind()
            model.fit(X, targets, setting)
            self.models_.append(model)
            self.chosen_.append({"name": kind.name, "setting": setting, "share": share})
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_ACCEPTED)
        X = self.scaler_.transform(X)
        probs = np.zeros((X.shape[0], len(self.classes_)))
        for model, choice in zip(self.models_, self.chosen_, strict=True):
            probs += choice["share"] * model.predict_proba(X)
        return probs

    def predict(self, X: Matrix) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


def _class_shares(labels: NDArray[Any], votes: ArrayLike | None) -> tuple[NDArray[Any], Floats]:
    """The classes, and each row's share for each of them."""
    positions: Ints
    classes, positions = np.unique(labels, return_inverse=True)
    counts = np.zeros((len(labels), len(classes))) if votes is None else np.array(votes, float)
    if counts.ndim != 2 or len(counts) != len(labels):
        raise ValueError(f"votes needs {len(labels)} rows of counts, but has shape {counts.shape}.")
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("votes must be counts: finite and not negative.")
    if counts.shape[1] != len(classes):
        columns = np.arange(counts.shape[1])
        if labels.dtype.kind not in "iu" or not np.isin(classes, columns).all():
            raise ValueError(f"votes has {len(columns)} columns for {len(classes)} classes.")
        classes, positions = columns, labels
    silent = np.flatnonzero(~counts.any(axis=1))
    counts[silent, positions[silent]] = 1
    return classes, counts / counts.sum(axis=1, keepdims=True)

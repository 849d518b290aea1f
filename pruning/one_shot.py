"""Classic rank pruning (Northcutt, Wu and Chuang 2017): prune once, then fit any classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_is_fitted,
    column_or_1d,
    has_fit_parameter,
)

from pruning.arrays import Floats, Ints, deal_folds
from pruning.estimators import Classifier
from pruning.selection import rank_prune


class OneShotPruningClassifier(MetaEstimatorMixin, Classifier):  # type: ignore[misc]
    """Fits `estimator` without the labels that its own out-of-sample scores contradict most.

    `estimator` is any classifier or pipeline, logistic regression by default, and X is whatever
    it takes. `alpha` is the share to prune of the labels estimated to be wrong. If the estimator
    takes sample weights, each class is weighted back up to its estimated true size.

    After fitting, `estimator_` is the final model, `pruned_` masks the rows that it did not see,
    and `noise_` holds the estimated noise rates.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        alpha: float = 1.0,
        cv: int = 5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.alpha = alpha
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        if not isinstance(self.cv, int) or self.cv < 2:
            raise ValueError(f"cv must be a number of folds from 2, not {self.cv!r}.")
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        X, labels = indexable(X if hasattr(X, "__getitem__") else np.asarray(X), labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"Pruning needs two classes, but y has {len(self.classes_)} class.")

        seed = self._draw_seed()
        pruned = rank_prune(positions, self._out_of_sample(X, positions, seed), self.alpha)
        self.pruned_, self.noise_ = pruned.suspicious, pruned.noise
        kept = np.flatnonzero(~self.pruned_)
        weights = 1 / np.maximum(1 - self.alpha * self.noise_.flip_rates, 0.1)
        self.estimator_ = self._new_estimator(seed)
        options = dict.fromkeys(_weight_parameters(self.estimator_), weights[positions[kept]])
        self.estimator_.fit(_safe_indexing(X, kept), positions[kept], **options)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return _probabilities(self.estimator_, X)

    def _out_of_sample(self, X: Any, labels: Ints, seed: int) -> Floats:
        probs = np.zeros((len(labels), len(self.classes_)))
        folds = deal_folds(labels, self.cv, seed)
        for fold in np.unique(folds):
            held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            # A rare class can be missing here, and some estimators want no gap in their classes.
            seen, classes = np.unique(labels[rest], return_inverse=True)
            if len(seen) == 1:
                probs[held, seen[0]] = 1
                continue
            model = self._new_estimator(seed).fit(_safe_indexing(X, rest), classes)
            probs[np.ix_(held, seen)] = _probabilities(model, _safe_indexing(X, held))
        return probs

    def _template(self) -> Any:
        return LogisticRegression(max_iter=1000) if self.estimator is None else self.estimator

    def _new_estimator(self, seed: int) -> Any:
        model = clone(self._template())
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return model.set_params(**dict.fromkeys(unseeded, seed))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._template()).input_tags
        return tags


def _probabilities(model: Any, X: Any) -> Floats:
    """For a model with no probabilities, the softmax of its scores: pruning needs only ranks."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X))
    scores = model.decision_function(X)
    scores = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores

    return np.asarray(softmax(scores, axis=1))


def _weight_parameters(model: Any) -> list[str]:
    """The name under which `fit` takes sample weights, if it does."""
    if isinstance(model, Pipeline):
        step, last = model.steps[-1]
        return [f"{step}__{name}" for name in _weight_parameters(last)]
    return ["sample_weight"] if has_fit_parameter(model, "sample_weight") else []

"""Classic rank pruning (Northcutt, Wu and Chuang 2017): prune once, then fit any classifier."""

from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_is_fitted,
    column_or_1d,
    has_fit_parameter,
)

from pruning.arrays import Floats, Ints, deal_folds, pick
from pruning.estimators import Classifier
from pruning.loss_correction import corrected_agreement
from pruning.selection import rank_prune


class OneShotPruningClassifier(MetaEstimatorMixin, Classifier):  # type: ignore[misc]
    """Fits `estimator` without the labels that its own out-of-sample scores contradict most.

    `estimator` is any classifier or pipeline, and X is whatever it takes. The default imputes,
    scales and fits a logistic regression. `alpha` is the share to prune of the labels estimated
    to be wrong. If the estimator takes sample weights, each class is weighted back up to its
    estimated true size. Classes that overlap look like noise, and then pruning does harm, so
    "auto" prunes them all unless cross-validation shows that pruning none is better.

    After fitting, `estimator_` is the final model, `alpha_` the share that was used, `pruned_`
    masks the rows that the model did not see, and `noise_` holds the estimated noise rates.
    """

    estimator_: Any

    def __init__(
        self,
        estimator: Any = None,
        *,
        alpha: float | Literal["auto"] = "auto",
        cv: int = 5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.alpha = alpha
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        if not isinstance(self.cv, Integral) or self.cv < 2:
            raise ValueError(f"cv must be a number of folds from 2, not {self.cv!r}.")
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        X, labels = indexable(X if hasattr(X, "__getitem__") else np.asarray(X), labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"Pruning needs two classes, but y has {len(self.classes_)} class.")

        seed = self._draw_seed()
        folds = deal_folds(positions, int(self.cv), seed)
        # A class's only example is never held out, so that every fit knows every class.
        folds[np.bincount(positions)[positions] == 1] = -1
        plain = self._out_of_sample(X, positions, folds, np.ones(len(labels)), seed)
        self.alpha_ = 1.0 if self.alpha == "auto" else self.alpha
        pruned = rank_prune(positions, plain, self.alpha_, logits=False)
        self.noise_ = pruned.noise
        by_class = 1 / np.maximum(1 - self.alpha_ * self.noise_.flip_rates, 0.1)
        weights = by_class[positions] * ~pruned.suspicious
        if self.alpha == "auto" and not self._helps(X, positions, folds, weights, plain, seed):
            self.alpha_, weights = 0.0, np.ones(len(labels))
        self.pruned_ = weights == 0
        self.estimator_ = self._fit_one(X, positions, weights, seed)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return _probabilities(self.estimator_, X)

    def _fit_one(self, X: Any, positions: Ints, weights: Floats, seed: int) -> Any:
        """Fit a new estimator to the rows that have any weight."""
        model, rows = self._new_estimator(seed), np.flatnonzero(weights)
        options = dict.fromkeys(_weight_parameters(model), weights[rows])
        return model.fit(_safe_indexing(X, rows), self.classes_[positions[rows]], **options)

    def _out_of_sample(
        self, X: Any, positions: Ints, folds: Ints, weights: Floats, seed: int
    ) -> Floats:
        probs = np.eye(len(self.classes_))[positions]
        for fold in np.unique(folds[folds >= 0]):
            held, rest = np.flatnonzero(folds == fold), weights * (folds != fold)
            # Pruning may have left a rare class nothing outside this fold.
            is_lost = np.bincount(positions, rest)[positions] == 0
            model = self._fit_one(X, positions, np.where(is_lost, folds != fold, rest), seed)
            probs[held] = _probabilities(model, _safe_indexing(X, held))
        return probs

    def _helps(
        self, X: Any, positions: Ints, folds: Ints, weights: Floats, plain: Floats, seed: int
    ) -> bool:
        credit = corrected_agreement(positions, plain)
        answers = self._out_of_sample(X, positions, folds, weights, seed).argmax(axis=1)
        return bool(pick(credit, answers).sum() >= pick(credit, plain.argmax(axis=1)).sum())

    def _template(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        imputer = SimpleImputer(keep_empty_features=True)
        return make_pipeline(imputer, MaxAbsScaler(), LogisticRegression(max_iter=1000))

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
        tags.input_tags.allow_nan |= self.estimator is None
        return tags


def _probabilities(model: Any, X: Any) -> Floats:
    """The model's probabilities, or else the softmax of its scores: pruning needs only ranks."""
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

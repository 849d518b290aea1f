"""Scoring models, and what more reviews and pruning add to one: Table 3 of Xing et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.metrics import auc, precision_recall_curve, roc_curve

from pruning.arrays import Floats, Matrix, check_scores
lazy from pruning.boosting import RankPruningClassifier

PRECISIONS = (0.9, 0.8)


@dataclass(frozen=True)
class Metrics:
    """How well scores find class 1. With more classes, the mean of each against the rest.

    A figure is NaN if the labels hold one class only.
    """

    error: float
    auc: float
    recall_at: dict[float, float]
    """By precision."""
    roc: dict[int, tuple[Floats, Floats]]
    """By class: the false and the true positive rates."""


def evaluate(
    labels: ArrayLike,
    pred_probs: ArrayLike,
    precisions: Sequence[float] = PRECISIONS,
    *,
    logits: bool | None = None,
) -> Metrics:
    classes, probs = check_scores(labels, pred_probs, logits)
    scores = probs
    if probs.shape[1] == 2 and np.allclose(probs.sum(axis=1), 1):
        # Near 1 a probability rounds to ties, which its complement still tells apart.
        order = np.unique(probs[:, ::-1] * [1, -1], axis=0, return_inverse=True)[1]
        scores = np.column_stack([-order, order]).astype(float)
    present = np.unique(classes)
    scored = [] if len(present) < 2 else [1] if probs.shape[1] == 2 else present.tolist()
    curves = {each: roc_curve(classes == each, scores[:, each])[:2] for each in scored}

    def mean(values: list[float]) -> float:
        return float(np.mean(values)) if values else np.nan

    return Metrics(
        error=float(np.mean(probs.argmax(axis=1) != classes)),
        auc=mean([auc(*curve) for curve in curves.values()]),
        recall_at={
            level: mean([recall_at_precision(classes == k, scores[:, k], level) for k in scored])
            for level in precisions
        },
        roc=curves,
    )


def recall_at_precision(is_positive: ArrayLike, scores: ArrayLike, precision: float) -> float:
    """The highest recall of any threshold that is at least this precise, or 0 if none is."""
    if not 0 <= precision <= 1:
        raise ValueError(f"precision must be between 0 and 1, not {precision}.")
    precisions, recalls, _ = precision_recall_curve(is_positive, scores)
    return float(recalls[precisions >= precision - 1e-12].max())


def compare_training(
    X: Matrix,
    first_labels: ArrayLike,
    final_labels: ArrayLike,
    tests: Mapping[str, tuple[Matrix, ArrayLike]],
    estimator: Any = None,
) -> dict[str, dict[str, Metrics]]:
    """Metrics by training set ("first", "multi" and "pruned"), and then by test set.

    `first_labels` has each row's first review and `final_labels` its multi-review label.
    `estimator` is the RankPruningClassifier for "pruned". The other two are the same boosting
    without pruning. `tests` maps names to held-out (X, labels).
    """
    if estimator is None:
        estimator = RankPruningClassifier(random_state=0)
    plain = clone(estimator).set_params(alpha=0, beta=0)
    all_labels = [first_labels, final_labels, *(labels for _, labels in tests.values())]
    classes = np.unique(np.concatenate([np.asarray(each) for each in all_labels]))

    def scored(model: Any, labels: ArrayLike) -> dict[str, Metrics]:
        fitted = clone(model).fit(X, labels)
        results = {}
        for name, (rows, truth) in tests.items():
            own = fitted.predict_proba(rows)
            probs = np.zeros((len(own), len(classes)))
            probs[:, np.searchsorted(classes, fitted.classes_)] = own
            results[name] = evaluate(np.searchsorted(classes, np.asarray(truth)), probs)
        return results

    return {
        "first": scored(plain, first_labels),
        "multi": scored(plain, final_labels),
        "pruned": scored(estimator, final_labels),
    }

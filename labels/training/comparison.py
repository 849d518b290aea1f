"""What more reviews and pruning add to a model of this project: Table 3 of Xing et al."""

from collections.abc import Sequence

import numpy as np

from labels.errors import DomainError
from labels.rules.sampling import Z, share_with_interval
from labels.training.answers import Answers
from labels.training.features.inputs import Inputs
from labels.training.snapshot import Snapshot
from pruning import Metrics, RankPruningClassifier, compare_training
from pruning.arrays import Ints, Matrix, as_dense
from pruning.estimators import xgboost_error

FEWEST_ITEMS = 100
MOST_ITEMS = 6000
MOST_COLUMNS = 300
MOST_CLASSES = 20
CURVE_POINTS = np.linspace(0, 1, 41) ** 2


class NoComparison(DomainError):
    """The comparison cannot be made. The message tells the lead why."""


def compare(snapshot: Snapshot, inputs: Inputs, class_ids: Sequence[int]) -> dict[str, object]:
    """Train boosted trees on four folds of the items, and score them on the fifth."""
    if error := xgboost_error():
        raise NoComparison(f"The comparison needs XGBoost, which could not be loaded: {error}")
    if snapshot.n_classes > MOST_CLASSES:
        raise NoComparison(f"The comparison is made for up to {MOST_CLASSES} classes.")
    answers = Answers.collect(snapshot, inputs.fingerprints)
    is_labeled = answers.labels >= 0
    is_multi = is_labeled & answers.fully_reviewed
    has_multi = bool(is_multi.sum() >= FEWEST_ITEMS)
    answers = answers.of(np.flatnonzero(is_multi if has_multi else is_labeled)[:MOST_ITEMS])
    final, first = answers.labels, answers.labels.copy()
    if has_multi:
        reviews = answers.first_reviews()
        first[reviews.items] = reviews.answers
    held = inputs.rows.folds[answers.items] == 0
    if len(final) < FEWEST_ITEMS or min(len(np.unique(final[part])) for part in (held, ~held)) < 2:
        raise NoComparison(
            f"The comparison needs {FEWEST_ITEMS} different labeled items, of two classes."
        )

    table = _fullest_columns(inputs.rows.matrix, answers.items)
    tests = {"single": (table[held], first[held])} if has_multi else {}
    tests["multi"] = (table[held], final[held])
    estimator = RankPruningClassifier(random_state=0)
    found = compare_training(table[~held], first[~held], final[~held], tests, estimator)
    return {
        "class_ids": [class_ids[at] for at in np.union1d(first, final)],
        "trained_on": int((~held).sum()),
        "held_out": int(held.sum()),
        "has_multi": has_multi,
        "auc_error": _auc_error(found["multi"]["multi"].auc, final[held]),
        "results": {
            training: {test: _plain(metrics) for test, metrics in by_test.items()}
            for training, by_test in found.items()
            if has_multi or training != "first"
        },
    }


def _fullest_columns(matrix: Matrix, items: Ints) -> Matrix:
    rows = matrix[items]
    fill = np.asarray((rows != 0).sum(axis=0)).ravel()
    return as_dense(rows[:, np.sort(np.argsort(-fill, kind="stable")[:MOST_COLUMNS])])


def _auc_error(auc: float, labels: Ints) -> float:
    """A rough standard error, which the rare classes bound.

    It is taken from Wilson's interval, since a few items can give an AUC of 1 by luck.
    """
    counts = np.unique(labels, return_counts=True)[1]
    cases = np.minimum(counts, len(labels) - counts)
    # With more than two classes, the AUC is a mean of one for each.
    size = cases[0] if len(cases) == 2 else len(cases) ** 2 / np.sum(1 / cases)
    _, low, high = share_with_interval(auc, float(size))
    return (high - low) / (2 * Z)


def _plain(metrics: Metrics) -> dict[str, object] | None:
    if not metrics.roc:
        return None
    curve = np.mean([np.interp(CURVE_POINTS, *each) for each in metrics.roc.values()], axis=0)
    return {
        "auc": metrics.auc,
        "recall_90": metrics.recall_at[0.9],
        "recall_80": metrics.recall_at[0.8],
        "roc": [[0, 0], *np.column_stack([CURVE_POINTS, curve]).round(4).tolist()],
    }

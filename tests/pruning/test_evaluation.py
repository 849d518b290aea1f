import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pruning import RankPruningClassifier, compare_training, evaluate, recall_at_precision
from tests.pruning.problems import clumps, through

LABELS, SCORES = np.array([1, 1, 0, 1, 0, 1]), np.array([0.9, 0.8, 0.7, 0.6, 0.3, 0.2])


@pytest.mark.parametrize(("precision", "recall"), [(1, 0.5), (0.75, 0.75), (0.6, 1)])
def test_recall_at_a_precision(precision, recall):
    assert recall_at_precision(LABELS, SCORES, precision) == recall


def test_recall_is_zero_where_no_threshold_is_precise_enough():
    assert recall_at_precision([0, 1], [0.9, 0.1], 0.9) == 0


def test_two_classes_are_scored_by_the_second():
    metrics = evaluate(LABELS, np.column_stack([1 - SCORES, SCORES]))
    assert (metrics.error, metrics.auc) == pytest.approx((2 / 6, 5 / 8))
    assert (metrics.recall_at, list(metrics.roc)) == ({0.9: 0.5, 0.8: 0.5}, [1])


def test_more_classes_are_averaged_and_one_class_has_no_auc():
    random = np.random.default_rng(0)
    labels, probs = random.integers(3, size=200), random.dirichlet(np.ones(3), size=200)
    assert evaluate(labels, probs).auc == pytest.approx(
        roc_auc_score(labels, probs, multi_class="ovr")
    )
    assert np.isnan(evaluate(np.zeros(200, int), probs).auc)


def test_more_reviews_and_then_pruning_each_improve_the_model():
    (X, truth), (fresh, fresh_truth) = clumps(2000), clumps(2000, seed=5)
    names = np.array(["ok", "scam"])
    first, final = (names[through([[1, 0], [rate, 1 - rate]], truth)] for rate in (0.48, 0.4))
    tests = {"truth": (fresh, names[fresh_truth])}
    table = compare_training(X, first, final, tests, RankPruningClassifier(1, 0, 0))
    first_error, multi_error, pruned_error = (each["truth"].error for each in table.values())
    assert list(table) == ["first", "multi", "pruned"]
    assert first_error > multi_error > pruned_error


def test_logits_that_saturate_keep_their_order():
    assert evaluate(LABELS, np.column_stack([0 * SCORES, SCORES + 50]), logits=True).auc == 5 / 8

import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.linear_model import LogisticRegression

from pruning import RobustClassifier
from pruning.robust import classifier, screening
from pruning.robust.base import TrainingSet, even_transitions
from pruning.robust.trees import PrunedTrees, Trees
from tests.pruning.problems import ONE_SIDED, clumps, evenly, through


def fit(X, y, **more):
    return RobustClassifier(random_state=0).fit(X, y, **more)


def main_part(model):
    return max(model.chosen_, key=lambda part: part["share"])["name"]


def texts(size, seed):
    """Counts of 2,000 words. Each class has 100 of its own, which make a third of a text."""
    random = np.random.default_rng(seed)
    truth = (random.random(size) < 0.25).astype(int)
    words = random.integers(200, 2000, (size, 12))
    words[:, :4] = random.integers(100, size=(size, 4)) + 100 * truth[:, None]
    rows = np.repeat(np.arange(size), 12)
    return sparse.csr_array((np.ones(words.size), (rows, words.ravel())), (size, 2000)), truth


@pytest.mark.parametrize(
    "flips", [evenly(0), evenly(0.3), ONE_SIDED, [[0.6, 0.4, 0], [0, 0.6, 0.4], [0.4, 0, 0.6]]]
)
def test_it_finds_the_flip_rates_and_predicts_the_true_class(flips):
    shares = [0.7, 0.3] if len(flips) == 2 else [0.4, 0.3, 0.3]
    (X, truth), (fresh, fresh_truth) = clumps(2500, shares), clumps(2000, shares, seed=5)
    model = fit(X * [1000, 1, 0.01, 1], through(flips, truth))
    fresh *= [1000, 1, 0.01, 1]
    assert pytest.approx(np.array(flips), abs=0.05) == model.noise_matrix_.T
    assert model.score(fresh, fresh_truth) > 0.955
    assert model.predict_proba(fresh).mean(axis=0) == pytest.approx(shares, abs=0.03)
    assert model.predict_label_proba(fresh).mean(axis=0) == pytest.approx(
        shares @ np.array(flips), abs=0.03
    )


def test_classes_that_overlap_are_not_taken_for_uneven_noise():
    (X, truth), fresh = clumps(3000, [0.8, 0.2], 0.8), clumps(5000, [0.8, 0.2], 0.8, seed=5)
    assert fit(X, truth).score(*fresh) > LogisticRegression().fit(X, truth).score(*fresh) - 0.01


def test_it_turns_to_other_models_where_no_line_will_do():
    X, truth = make_circles(1500, noise=0.1, factor=0.5, random_state=0)
    model = fit(X[:800], through(evenly(0.2), truth[:800]))
    assert model.score(X[800:], truth[800:]) > 0.95
    assert main_part(model) in ("kernel", "boosting")


def test_when_the_votes_are_nearly_all_noise_it_leans_on_the_clumps():
    X, truth = clumps(8000, [0.85, 0.15], distance=4, columns=8)
    labels = through(evenly(0.44), truth[:3000])
    model = fit(X[:3000], labels)
    assert main_part(model) == "simple rules"
    assert model.score(X[3000:], truth[3000:]) > 0.97


def test_words_see_through_heavy_noise_whether_stored_sparse_or_dense():
    (X, truth), (fresh, fresh_truth) = texts(1500, 0), texts(1000, 1)
    labels = through(evenly(0.35), truth)
    model = fit(X, labels)
    assert (
        model.score(fresh, fresh_truth)
        > LogisticRegression().fit(X, labels).score(fresh, fresh_truth) + 0.15
    )
    assert (fit(X.toarray(), labels).predict_proba(fresh) == model.predict_proba(fresh)).all()


def test_measurements_beside_words_get_trees():
    X, _ = texts(1200, 0)
    number = np.random.default_rng(0).normal(size=(1200, 1))
    X, truth = sparse.hstack([X, number], format="csr"), np.abs(number[:, 0]) > 0.7
    assert fit(X[:800], truth[:800]).score(X[800:], truth[800:]) > 0.95


def test_unlabeled_rows_help_where_labels_are_few():
    (X, truth), (fresh, fresh_truth) = texts(80, 0), texts(1000, 1)
    alone = fit(X, truth).score(fresh, fresh_truth)
    assert fit(X, truth, unlabeled=texts(3000, 2)[0]).score(fresh, fresh_truth) > alone + 0.05
    with pytest.raises(ValueError, match=r"unlabeled must hold rows like.*3 features"):
        fit(X, truth, unlabeled=np.zeros((5, 3)))


def test_votes_outweigh_the_label_and_tell_the_error_rate_of_one_review():
    X, truth = clumps(600, distance=1.5)
    answers = np.array([through(evenly(0.25), truth, seed) for seed in range(1, 6)])
    votes = np.column_stack([(answers == 0).sum(axis=0), answers.sum(axis=0), np.zeros(600)])
    model = fit(X, np.arange(600) % 2, votes=votes)
    assert model.score(X, truth) > 0.82
    assert model.noise_matrix_ == pytest.approx(
        np.array([[0.75, 0.25, 0], [0.25, 0.75, 0], [0, 0, 1]]), abs=0.03
    )
    assert model.predict_proba(X)[:, 2].max() < 0.001


@pytest.mark.parametrize("votes", [[[1, 0]], [[1, 0], [-1, 2]], [[1, 0, 0], [0, 1, 0]]])
def test_votes_that_do_not_fit_are_refused(votes):
    with pytest.raises(ValueError, match="votes"):
        fit([[0], [1]], ["ok", "scam"], votes=votes)


def test_large_data_is_scouted_on_a_sample_and_held_out_once(monkeypatch):
    monkeypatch.setattr(classifier, "SCOUTING_ROWS", 500)
    monkeypatch.setattr(classifier, "MOST_WORK_FOR_FOLDS", 20_000)
    (X, truth), fresh = clumps(3000), clumps(2000, seed=5)
    model = fit(X, through(ONE_SIDED, truth))
    assert model.score(*fresh) > 0.95


@pytest.mark.parametrize(
    "X", [np.zeros((40, 3)), sparse.csr_array((40, 500)), np.full((40, 1), np.nan)]
)
def test_rows_that_say_nothing_get_the_commonest_class(X):
    assert set(fit(X, [0] * 10 + [1] * 30).predict(X)) == {1}


def test_without_xgboost_it_fits_the_rest_and_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    X, truth = clumps(300)
    model = fit(X, truth)
    assert model.score(X, truth) > 0.95
    assert "xgboost" in model.unavailable_["XGBoost"]


def test_named_vote_columns_may_come_in_any_order_and_swapped_ones_are_refused():
    X, truth = clumps(200)
    labels, votes = np.array(["ham", "spam"])[truth], np.eye(2)[1 - truth]
    assert (
        fit(X, labels, votes=pd.DataFrame(votes, columns=["spam", "ham"])).score(X, labels) > 0.95
    )
    with pytest.raises(ValueError, match=r"in this order: \['ham', 'spam'\]"):
        fit(X, labels, votes=votes)


def test_an_absurd_value_does_not_spoil_its_column():
    (X, truth), fresh = clumps(300), clumps(1000, seed=5)
    X[0] = 1e15
    assert fit(X, truth).score(*fresh) > 0.95


def test_a_small_measurement_beside_words_is_not_lost():
    number = np.random.default_rng(0).normal(size=(900, 1))
    X, truth = (
        sparse.hstack([texts(900, 0)[0], (number + 10) / 1000], format="csr"),
        number[:, 0] > 0,
    )
    assert fit(X[:600], truth[:600]).score(X[600:], truth[600:]) > 0.95


def test_trees_on_a_wide_table_get_the_columns_that_tell(monkeypatch):
    monkeypatch.setattr(screening, "MOST_CELLS", 1000)
    monkeypatch.setattr(screening, "KEPT_COLUMNS", 5)
    X = np.random.default_rng(0).standard_normal((3000, 200), dtype=np.float32)
    labels = (np.abs(X[:, 70]) + X[:, 130] / 2 > 0.8).astype(int)
    folds = np.where(np.arange(3000) % 5, -1, 0)
    # This column gives away the held rows' labels, and must not be chosen for that.
    X[folds == 0, 9] = 3 * labels[folds == 0] - 1.5
    data = TrainingSet(X, np.eye(2)[labels].T, folds, even_transitions(2, 0.02), X[:0], 0)
    for model in (Trees(), PrunedTrees()):
        model.fit(data)
        assert ({70, 130} <= set(model.columns), 9 in model.columns) == (True, False)
        assert (model.logits(X).argmax(axis=0) == labels).mean() > 0.95


def test_fitting_without_a_copy_gives_the_same_model_and_by_default_x_is_untouched():
    X = np.random.default_rng(0).normal(5, 3, (200, 4)).astype(np.float32)
    labels, kept = X[:, 0] > 5, X.copy()
    usual = RobustClassifier(0).fit(X, labels).predict_proba(kept)
    assert np.array_equal(X, kept)
    assert np.array_equal(
        RobustClassifier(0, copy_X=False).fit(X, labels).predict_proba(kept), usual
    )

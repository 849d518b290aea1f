import numpy as np
import pytest
import xgboost

from pruning import RankPruningClassifier, rank_prune
from tests.pruning.problems import ONE_SIDED, clumps, evenly, through

TREES = {"n_estimators": 12, "max_depth": 3, "learning_rate": 0.3}


def noisy(n_classes=2, rate=0.2):
    X, truth = clumps(900, [0.6, 0.4] if n_classes == 2 else [0.5, 0.3, 0.2])
    return X, truth, through(evenly(rate, n_classes), truth)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("setting", [(0, 0, "auto"), (1, 0.5, 1)])
def test_no_pruning_and_a_theta_that_is_never_passed_are_plain_xgboost(n_classes, setting):
    X, _, labels = noisy(n_classes)
    model = RankPruningClassifier(*setting, **TREES).fit(X, labels)
    assert (
        model.predict_proba(X) == xgboost.XGBClassifier(**TREES).fit(X, labels).predict_proba(X)
    ).all()
    assert (model.history_, model.trials_, model.pruning_helps_) == ([], [], None)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_round_is_xgboosts_own_with_the_pruned_rows_at_no_weight(n_classes):
    X, _, labels = noisy(n_classes)
    model = RankPruningClassifier(0.7, 0.2, 0, **TREES | {"n_estimators": 2}).fit(X, labels)
    first = xgboost.XGBClassifier(**TREES | {"n_estimators": 1}).fit(X, labels)
    pruned = rank_prune(labels, first.predict_proba(X), 0.7, 0.2)
    (record,) = model.history_
    assert (record.number, record.accuracy) == (1, first.score(X, labels))
    assert record.suspicious.tolist() == np.flatnonzero(pruned.suspicious).tolist()
    assert record.confident.tolist() == np.flatnonzero(pruned.confident).tolist()

    weights = pruned.weights(labels)
    assert not weights[pruned.suspicious | pruned.confident].any()
    assert np.bincount(labels, weights) == pytest.approx(np.bincount(labels))
    # Weights would also move XGBoost's bins, so these are taken from the unweighted rows.
    data = xgboost.QuantileDMatrix(X, labels, weight=weights, ref=xgboost.QuantileDMatrix(X))
    booster = first.get_booster()
    booster.update(data, 1)
    expected = booster.inplace_predict(X).reshape(len(X), -1)[:, -1]
    assert model.predict_proba(X)[:, -1] == pytest.approx(expected, abs=1e-5)


def test_rows_are_pruned_anew_in_each_round_once_accuracy_passes_theta():
    X, truth, labels = noisy()
    model = RankPruningClassifier(0.3, 0.2, 0.805, **TREES | {"n_estimators": 40}).fit(X, labels)
    first, last = model.history_[0], model.history_[-1]
    assert first.number > 1
    assert all(each.accuracy > 0.805 for each in model.history_)
    assert set(first.confident) != set(last.confident)
    assert (labels != truth)[last.suspicious].mean() > 0.9


def test_the_search_prunes_where_that_clearly_helps():
    (X, truth), fresh = clumps(3000, distance=2.5), clumps(3000, distance=2.5, seed=5)
    labels = through(ONE_SIDED, truth)
    model = RankPruningClassifier(random_state=0).fit(X, labels)
    assert model.pruning_helps_
    assert model.alpha_ > 0
    assert model.score(*fresh) > RankPruningClassifier(0, 0).fit(X, labels).score(*fresh) + 0.03


def test_the_search_answers_no_where_pruning_would_harm():
    (X, truth), fresh = clumps(2000, [0.8, 0.2], 1), clumps(2000, [0.8, 0.2], 1, seed=5)
    labels = through(evenly(0.15), truth)
    model = RankPruningClassifier(random_state=0).fit(X, labels)
    assert (model.pruning_helps_, model.alpha_, model.beta_, model.history_) == (False, 0, 0, [])
    assert model.score(*fresh) > RankPruningClassifier(1, 0, 0).fit(X, labels).score(*fresh) + 0.03


def test_the_search_leaves_given_values_alone():
    X, _, labels = noisy()
    model = RankPruningClassifier(alpha=0.25, **TREES, random_state=0).fit(X, labels)
    assert {trial.setting.alpha for trial in model.trials_} == {model.alpha_} == {0.25}
    assert len(model.trials_) == 4


@pytest.mark.parametrize("parameter", [{"alpha": 2}, {"beta": "high"}, {"n_estimators": 0}])
def test_a_bad_parameter_is_named(parameter):
    with pytest.raises(ValueError, match=next(iter(parameter))):
        RankPruningClassifier(**parameter).fit([[0], [1]], [0, 1])


def test_one_class_is_always_the_answer():
    assert RankPruningClassifier().fit([[0], [1]], ["ok", "ok"]).predict([[5]]).tolist() == ["ok"]


def test_a_class_weight_holds_in_the_rounds_that_prune():
    X, _, labels = noisy()
    weighted = {**TREES, "booster_params": {"scale_pos_weight": 10}}
    plain, pruned = (RankPruningClassifier(a, 0, 0, **weighted).fit(X, labels) for a in (0, 0.02))
    assert pruned.history_
    assert pruned.predict_proba(X).mean(0) == pytest.approx(
        plain.predict_proba(X).mean(0), abs=0.03
    )

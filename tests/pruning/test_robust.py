import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from pruning import RobustClassifier
from tests.shared import ROOT


def points(size=600):
    return np.random.default_rng(size).normal(size=(size, 3))


def flipped(truth, rate):
    return truth ^ (np.random.default_rng(0).random(len(truth)) < rate)


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, pruning; print({'sklearn', 'scipy', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_it_passes_scikit_learns_checks():
    check_estimator(RobustClassifier(random_state=0), on_skip=None)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_it_sees_through_noise_gaps_and_scale(container):
    X, fresh = points() * [1000, 1, 0], points(500) * [1000, 1, 0]
    y = np.where(flipped(X[:, 0] > 0, 0.25), "scam", "ok")
    X[::7, 1] = fresh[::5, 1] = np.nan
    model = RobustClassifier(random_state=0).fit(container(X), y)
    assert model.score(fresh, np.where(fresh[:, 0] > 0, "scam", "ok")) > 0.93


def test_it_turns_to_trees_where_no_line_will_do():
    X, fresh = points(), points(500)
    model = RobustClassifier(random_state=0).fit(X, flipped(abs(X[:, 0]) > 0.7, 0.1))
    assert model.score(fresh, abs(fresh[:, 0]) > 0.7) > 0.9


def test_without_xgboost_it_fits_the_rest_and_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    X = points()
    model = RobustClassifier(random_state=0).fit(X, X[:, 0] > 0)
    assert model.score(X, X[:, 0] > 0) > 0.95
    assert "xgboost" in model.unavailable_["boosting"]


def test_it_learns_the_shares_of_the_votes():
    X = np.repeat([[0.0], [1.0]], 200, axis=0)
    votes = np.repeat([[2, 1, 0], [0, 0, 0]], 200, axis=0)
    model = RobustClassifier(random_state=0).fit(X, np.repeat([0, 1], 200), votes)
    expected = np.array([[2 / 3, 1 / 3, 0], [0, 1, 0]])
    assert model.predict_proba([[0], [1]]) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("votes", [[[1, 0]], [[1, 0], [-1, 2]], [[1, 0, 0], [0, 1, 0]]])
def test_votes_that_do_not_fit_are_refused(votes):
    with pytest.raises(ValueError, match="votes"):
        RobustClassifier().fit([[0], [1]], ["ok", "scam"], votes)

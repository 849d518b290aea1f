"""What all the estimators promise."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from pruning import OneShotPruningClassifier, RankPruningClassifier, RobustClassifier
from tests.pruning.problems import clumps, evenly, through
from tests.shared import ROOT

each_estimator = pytest.mark.parametrize(
    "estimator",
    [
        RobustClassifier(random_state=0),
        RankPruningClassifier(n_estimators=5, random_state=0),
        RankPruningClassifier(0.5, 0.1, 0.5, n_estimators=15, random_state=0),
        OneShotPruningClassifier(random_state=0),
    ],
    ids=repr,
)


def test_importing_the_library_loads_nothing_heavy():
    heavy = {"sklearn", "scipy", "xgboost", "django"}
    code = f"import sys, pruning; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


@each_estimator
def test_it_passes_scikit_learns_checks(estimator):
    check_estimator(estimator, on_skip=None)


@each_estimator
def test_it_works_in_a_pipeline_on_texts_with_any_labels(estimator):
    texts = [f"{word} number{n}" for n in range(200) for word in ("claim prize", "see you")]
    pipeline = make_pipeline(TfidfVectorizer(), clone(estimator)).fit(texts, ["scam", "ok"] * 200)
    assert pipeline.predict(texts[:2]).tolist() == ["scam", "ok"]


@each_estimator
def test_it_repeats_under_a_seed_and_survives_pickling(estimator):
    X, truth = clumps(300)
    table, labels = pd.DataFrame(X, columns=list("abcd")), through(evenly(0.3), truth)
    first, second = (clone(estimator).fit(table, labels) for _ in range(2))
    assert (
        first.predict_proba(table) == pickle.loads(pickle.dumps(second)).predict_proba(table)
    ).all()


@each_estimator
@pytest.mark.parametrize("container", [np.float32, sparse.csr_array])
def test_a_lone_example_a_constant_column_and_gaps_are_no_trouble(estimator, container):
    X, truth = clumps(300)
    X[:, 2], X[::5, 3] = 7, np.nan
    labels = np.where(np.arange(300) == 0, 2, truth)
    model = clone(estimator)
    model.fit(container(X), labels)
    probs = model.predict_proba(container(X))
    assert probs.shape == (300, 3)
    assert probs.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert model.score(container(X), truth) > 0.93


@each_estimator
def test_rows_and_labels_must_match(estimator):
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        clone(estimator).fit(np.zeros((5, 2)), [0, 1])

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from pruning import OneShotPruningClassifier
from tests.pruning.problems import ONE_SIDED, clumps, evenly, through


@pytest.mark.parametrize(
    "estimator",
    [make_pipeline(StandardScaler(), LogisticRegression()), KNeighborsClassifier(15), LinearSVC()],
)
def test_it_prunes_the_wrong_labels_and_beats_its_estimator(estimator):
    (X, truth), fresh = clumps(2000), clumps(2000, seed=5)
    labels = through(ONE_SIDED, truth)
    model = OneShotPruningClassifier(estimator, random_state=0).fit(X, labels)
    assert (labels != truth)[model.pruned_].mean() > 0.85
    assert model.noise_.flip_rates == pytest.approx([0, 0.4], abs=0.07)
    assert model.score(*fresh) > estimator.fit(X, labels).score(*fresh) + 0.05


def test_it_takes_whatever_its_estimator_takes():
    texts, labels = ["claim your prize", "see you soon"] * 30, np.array(["scam", "ok"] * 30)
    labels[0] = "ok"
    model = OneShotPruningClassifier(
        make_pipeline(CountVectorizer(), MultinomialNB()), random_state=0
    )
    assert model.fit(texts, labels).pruned_[0]
    assert model.predict(["prize"]).tolist() == ["scam"]


def test_its_estimator_sees_the_labels_as_they_are():
    X, truth = clumps(400, distance=0.5)
    favouring = LogisticRegression(class_weight={"a": 50, "b": 1})
    model = OneShotPruningClassifier(favouring, alpha=0, cv=np.int64(3))
    assert set(model.fit(X, np.array(["a", "b"])[truth]).estimator_.predict(X)) == {"a"}


def test_by_default_it_does_not_prune_where_that_would_harm():
    (X, truth), fresh = clumps(3000, [0.95, 0.05], 0.7), clumps(3000, [0.95, 0.05], 0.7, seed=5)
    labels = through(evenly(0.2), truth)
    model = OneShotPruningClassifier(random_state=0).fit(X, labels)
    assert (model.alpha_, model.pruned_.sum()) == (0, 0)
    forced = OneShotPruningClassifier(alpha=1, random_state=0).fit(X, labels)
    assert model.score(*fresh) > forced.score(*fresh) + 0.05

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
from tests.pruning.problems import ONE_SIDED, clumps, through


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

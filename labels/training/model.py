"""A classifier for each fold. An item is only ever scored by the one that never saw its fold."""

from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np

from labels.training import storage
from labels.training.answers import Answers
from labels.training.features import Features
from labels.training.folds import FOLDS
from pruning import RobustClassifier
from pruning.arrays import Floats, Ints, Matrix
from pruning.robust.classifier import MOST_UNLABELED_ROWS


class Model:
    def __init__(
        self, features: Features, classifiers: list[RobustClassifier | None], n_classes: int
    ) -> None:
        self.features = features
        self.classifiers = classifiers
        self.n_classes = n_classes

    @classmethod
    def fit(
        cls, features: Features, matrix: Matrix, folds: Ints, answers: Answers, seed: int
    ) -> Self:
        """Settings are chosen anew for each fold, since a shared choice would see every label."""
        votes = answers.training_votes()
        classifiers: list[RobustClassifier | None] = []
        for fold in range(FOLDS):
            kept = folds[answers.items] != fold
            if kept.sum() < 2:
                classifiers.append(None)
                continue
            unlabeled = answers.unanswered[folds[answers.unanswered] != fold][:MOST_UNLABELED_ROWS]
            classifier = RobustClassifier(random_state=seed).fit(
                matrix[answers.items[kept]],
                votes[kept].argmax(axis=1),
                votes[kept],
                matrix[unlabeled],
            )
            classifiers.append(classifier)
        return cls(features, classifiers, int(votes.shape[1]))

    def score(self, rows: Iterable[Mapping[str, object]]) -> Floats:
        """Items x classes: each class's probability."""
        parts = [
            self.score_matrix(self.features.encode([batch]), self.features.folds(batch))
            for batch in self.features.read(rows)
        ]
        return np.vstack(parts) if parts else np.empty((0, self.n_classes))

    def score_matrix(self, matrix: Matrix, folds: Ints) -> Floats:
        """A fold whose classifier had nothing to learn from gets even scores."""
        scores = np.full((len(folds), self.n_classes), 1 / self.n_classes)
        for fold, classifier in enumerate(self.classifiers):
            rows = np.flatnonzero(folds == fold)
            if classifier is not None and len(rows):
                scores[rows] = classifier.predict_proba(matrix[rows])
        return scores

    def to_bytes(self) -> bytes:
        return storage.dump(self)

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        model = storage.load(blob)
        if not isinstance(model, cls):
            raise storage.StaleModel("The stored file is not a model. Retrain the project.")
        return model

"""A classifier for each fold. An item is only ever scored by the one that never saw its fold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from labels.rules.enums import FieldKind
from labels.training import storage
from labels.training.answers import Answers
from labels.training.features import check_rows
from labels.training.features.folds import FOLDS
from labels.training.features.inputs import Inputs, Rows
from pruning import RobustClassifier
from pruning.arrays import Floats, Ints
from pruning.posterior import softmax
from pruning.robust.blending import Blend, fit_blends
from pruning.robust.classifier import MOST_UNLABELED_ROWS

# Another processor may round a little differently.
SCORE_TOLERANCE = 1e-4


class Model:
    _check: tuple[str, Floats] | None = None
    """Made-up rows, and how they scored when the model was stored. The first release had none."""

    def __init__(
        self, inputs: Inputs, answers: Answers, seed: int, progress: Callable[[str], None]
    ) -> None:
        """Train each fold with its own settings, since a shared choice would see every label."""
        self.features = inputs.features
        self.outside_models = inputs.outside_models
        self.n_classes = answers.n_classes
        self.classes = inputs.classes
        self._kinds = inputs.kinds
        # Another model's probabilities alone leave the built-in one nothing to add.
        has_more = set(self.features.useful).difference(*self.outside_models)
        unanswered = unanswered_items(inputs, answers)
        self.classifiers: list[RobustClassifier | None] = [None] * FOLDS
        for fold in range(FOLDS) if has_more else ():
            progress(f"Training model {fold + 1} of {FOLDS}.")
            self.classifiers[fold] = fit_without(fold, inputs.rows, answers, unanswered, seed)
        self.blend: Blend | None = None
        """How far the built-in model and each imported one count, where any was imported."""
        if self.outside_models:
            sample = answers.sample()
            parts = [part[:, sample.items] for part in self._parts(inputs.rows)]
            self.blend = fit_blends(parts, sample.training_votes().T)[0]

    @property
    def kinds(self) -> dict[str, FieldKind]:
        return {name: FieldKind(kind) for name, kind in self._kinds.items()}

    def score(self, items: Iterable[Mapping[str, object]]) -> Floats:
        """Each class's probability, as items x classes."""
        parts = [
            self.score_rows(Rows.encode(self.features, self.outside_models, [batch]))
            for batch in self.features.read(items)
        ]
        return np.vstack(parts) if parts else np.empty((0, self.n_classes))

    def score_rows(self, rows: Rows) -> Floats:
        if self.blend is None:
            return self._own_scores(rows)
        return softmax(self.blend.logits(self._parts(rows))).T

    def to_bytes(self) -> bytes:
        rows = check_rows.make_up_rows(self.features)
        self._check = rows, self._check_scores(rows)
        return storage.dump(self)

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        return storage.load(blob, cls, cls._scores_as_before)

    def _scores_as_before(self) -> bool | None:
        if self._check is None:
            return None
        rows, before = self._check
        return np.allclose(self._check_scores(rows), before, rtol=0, atol=SCORE_TOLERANCE)

    def _check_scores(self, rows: str) -> Floats:
        """Each row's scores in every fold, so that no classifier goes unchecked."""
        batch = check_rows.read_rows(self.features, rows)
        own = Rows.encode(self.features, self.outside_models, [batch])
        turns = (replace(own, folds=(own.folds + turn) % FOLDS) for turn in range(FOLDS))
        return np.vstack([self.score_rows(each) for each in turns])

    def _parts(self, rows: Rows) -> list[Floats]:
        return [np.log(self._own_scores(rows).T), *rows.outside_logs]

    def _own_scores(self, rows: Rows) -> Floats:
        """Score each row by its fold's classifier, or evenly if that had nothing to learn from."""
        scores = np.full((len(rows.folds), self.n_classes), 1 / self.n_classes)
        for fold, classifier in enumerate(self.classifiers):
            held = np.flatnonzero(rows.folds == fold)
            if classifier is not None and len(held):
                scores[held] = classifier.predict_proba(rows.matrix[held])
        return scores


def unanswered_items(inputs: Inputs, answers: Answers) -> Ints:
    """The items with no answer, in an order that ignores the file's."""
    items = np.setdiff1d(np.arange(len(inputs.fingerprints)), answers.items)
    return np.asarray(items[np.argsort(inputs.fingerprints[items])])


def fit_without(
    fold: int, rows: Rows, answers: Answers, unanswered: Ints, seed: int
) -> RobustClassifier | None:
    kept = answers.of(np.flatnonzero(rows.folds[answers.items] != fold))
    if len(kept.items) < 2:
        return None
    votes = kept.training_votes()
    unlabeled = unanswered[rows.folds[unanswered] != fold][:MOST_UNLABELED_ROWS]
    classifier = RobustClassifier(random_state=seed, copy_X=False)
    return classifier.fit(
        rows.matrix[kept.items], votes.argmax(axis=1), votes, rows.matrix[unlabeled]
    )

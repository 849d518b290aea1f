"""The default classifier for noisy labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from pruning.arrays import Floats, Ints, Matrix, as_dense, deal_folds, pick
from pruning.estimators import MatrixClassifier, threads_for, xgboost_error
from pruning.robust.base import CandidateModel, TrainingSet, even_transitions
from pruning.robust.ensemble import Ensemble
from pruning.robust.linear import Kernel, Linear
from pruning.robust.naive_bayes import NaiveBayes
from pruning.robust.scaling import Scaler
lazy from pruning.robust.trees import PrunedTrees, Trees

FOLDS = 5
FIRST_FLIP_RATE = 0.02
# On more rows than twice this, a sample finds the flip rates and the candidates to fit.
SCOUTING_ROWS = 6000
MOST_UNLABELED_ROWS = 20_000
# Above this many cells times classes, one held-out part takes the place of the folds.
MOST_WORK_FOR_FOLDS = 5_000_000
# Trees need a set of their own for each class, so many classes get them only on few columns and
# with enough rows of each class. Elsewhere they took most of the time and added little.
MOST_CLASSES_FOR_TREES = 20
FEW_CLASSES = 5
FEW_COLUMNS = 150
FEW_ROWS_A_CLASS = 100
# Beside words, trees that count for less than this in the sample do not repay their time.
LEAST_SHARE_BESIDE_WORDS = 0.1
# Term weights are small and mostly absent. A scaled measurement has a mean square near 1.
MEASURED_SQUARE = 0.4


class RobustClassifier(MatrixClassifier):
    """A blend of models of the true class, chosen and weighted with no clean labels.

    X may be dense or sparse, with NaN for a missing value. `predict_proba` gives the probability
    of each true class, and `predict_label_proba` that of each noisy label. With `copy_X=False`,
    fitting may overwrite X, and so needs half the memory.

    After fitting, `noise_matrix_` holds the chance of each answer given the true class, indexed
    [answer][true class]. `chosen_` lists the name, setting and share of each model in the blend,
    and `unavailable_` maps the name of a library that could not be loaded to the reason.
    """

    copy_X = True

    def __init__(
        self, random_state: int | np.random.RandomState | None = None, *, copy_X: bool = True
    ) -> None:
        self.random_state = random_state
        self.copy_X = copy_X

    def fit(
        self, X: Matrix, y: ArrayLike, votes: ArrayLike | None = None, unlabeled: Matrix = None
    ) -> Self:
        """Fit the blend. `votes` counts each row's answers, by sorted or by named class.

        A row with votes is learned from them, and a row with none from `y`. If `y` holds column
        positions, `votes` may also have columns for classes that `y` lacks. `unlabeled` holds
        more rows like those of X.
        """
        X, labels = self._check_training(X, y)
        self.classes_, counts = _count_votes(labels, votes)
        seed = self._draw_seed()
        others = self._sample_of(unlabeled, X, seed)
        self.seen_ = np.flatnonzero(counts.any(axis=0))
        self.scaler_ = Scaler(X)
        self.unavailable_: dict[str, str] = {}
        self.noise_matrix_ = np.eye(len(self.classes_))
        self.ensemble_: Ensemble | None = None
        self.chosen_: list[dict[str, object]] = []
        if len(self.seen_) > 1:
            X, others = self.scaler_.transform(X, copy=self.copy_X), self.scaler_.transform(others)
            kinds = self._candidates(X)
            # Sparse products use no BLAS, whose idle threads spin.
            threads = threads_for(X) or (None if isinstance(X, np.ndarray) else {"blas": 1})
            with threadpool_limits(threads):
                self.ensemble_ = _fit(X, counts[:, self.seen_].T.copy(), others, kinds, seed)
            self.noise_matrix_[np.ix_(self.seen_, self.seen_)] = self.ensemble_.transitions.T
            self.chosen_ = self.ensemble_.summary()
        self.n_rows_ = len(labels)
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        X = self._check_rows(X)
        probs = np.zeros((X.shape[0], len(self.classes_)))
        if self.ensemble_ is None:
            probs[:, self.seen_] = 1
        else:
            probs[:, self.seen_] = self.ensemble_.probabilities(self.scaler_.transform(X)).T
        # A pseudo-count of one row, spread over the classes, keeps every class possible.
        return np.asarray((probs * self.n_rows_ + 1 / len(self.classes_)) / (self.n_rows_ + 1))

    def predict_label_proba(self, X: Matrix) -> Floats:
        """What one more reviewer would answer. This is what finding label issues expects."""
        return np.asarray(self.predict_proba(X) @ self.noise_matrix_.T)

    def _sample_of(self, unlabeled: Matrix, X: Matrix, seed: int) -> Matrix:
        if unlabeled is None or np.shape(unlabeled)[:1] == (0,):
            return X[:0]
        try:
            rows = self._check_rows(unlabeled)
        except ValueError as error:
            raise ValueError(f"unlabeled must hold rows like those of X. {error}") from error
        return rows[np.random.default_rng(seed).permutation(rows.shape[0])[:MOST_UNLABELED_ROWS]]

    def _candidates(self, X: Matrix) -> list[type[CandidateModel]]:
        is_table = not self.scaler_.is_vocabulary
        kinds: list[type[CandidateModel]] = [Linear, Kernel] if is_table else [Linear, NaiveBayes]
        # Trees gain little on words, but measurements may stand beside them.
        has_measurements = (
            is_table or X.power(2).sum(axis=0).max(initial=0) / X.shape[0] > MEASURED_SQUARE
        )
        is_wide = is_table and X.shape[1] > FEW_COLUMNS
        is_thin = X.shape[0] < FEW_ROWS_A_CLASS * len(self.seen_)
        most_classes = FEW_CLASSES if is_wide or is_thin else MOST_CLASSES_FOR_TREES
        if not has_measurements or len(self.seen_) > most_classes:
            return kinds
        if error := xgboost_error():
            self.unavailable_["XGBoost"] = error
            return kinds
        return [*kinds, Trees, PrunedTrees] if is_table else [*kinds, Trees]


def _fit(
    X: Matrix, votes: Floats, unlabeled: Matrix, kinds: list[type[CandidateModel]], seed: int
) -> Ensemble:
    def data_of(rows: Matrix, answers: Floats, transitions: Floats) -> TrainingSet:
        return TrainingSet(rows, answers, _folds(rows, answers, seed), transitions, unlabeled, seed)

    transitions = even_transitions(len(votes), FIRST_FLIP_RATE)
    if X.shape[0] <= 2 * SCOUTING_ROWS:
        return Ensemble(data_of(X, votes, transitions), kinds, try_splits=True)
    sample = deal_folds(votes.argmax(axis=0), X.shape[0] // SCOUTING_ROWS, seed) == 0
    scout = Ensemble(data_of(X[sample], votes[:, sample], transitions), kinds, try_splits=True)
    # With more rows, the linear model and the trees may well earn a place that they lacked.
    used = {"logistic", "boosting", *(model.name for model in scout.models)}
    if not isinstance(X, np.ndarray) and scout.share_of("boosting") < LEAST_SHARE_BESIDE_WORDS:
        used.remove("boosting")
    kept = [kind for kind in kinds if kind.name in used]
    data = data_of(X, votes, scout.transitions)
    return Ensemble(data, kept, try_splits=bool(scout.splits), most_passes=2)


def _folds(X: Matrix, votes: Floats, seed: int) -> Ints:
    n_classes, n_rows = votes.shape
    labels = votes.argmax(axis=0)
    if (X.size + 10 * X.shape[1] + 10 * n_rows) * n_classes <= MOST_WORK_FOR_FOLDS:
        return deal_folds(labels, FOLDS, seed)
    parts = max(FOLDS, n_rows // SCOUTING_ROWS)
    held = deal_folds(labels, parts, seed) == 0
    return np.where(held, 0, -1)


def _count_votes(labels: NDArray[Any], votes: ArrayLike | None) -> tuple[NDArray[Any], Floats]:
    """The classes, and each row's votes for each of them."""
    positions: Ints
    classes, positions = np.unique(labels, return_inverse=True)
    counts = (
        np.zeros((len(labels), len(classes))) if votes is None else as_dense(votes).astype(float)
    )
    if counts.ndim != 2 or len(counts) != len(labels):
        raise ValueError(f"votes needs {len(labels)} rows of counts, but has shape {counts.shape}.")
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("votes must be counts: finite and not negative.")
    names = np.array(list(getattr(votes, "columns", [])))
    if len(names) and set(classes) <= set(names):
        classes, counts = np.sort(names), counts[:, np.argsort(names)]
        positions = np.searchsorted(classes, labels)
    elif counts.shape[1] != len(classes):
        columns = np.arange(counts.shape[1])
        if labels.dtype.kind not in "iu" or not np.isin(classes, columns).all():
            raise ValueError(f"votes has {len(columns)} columns for {len(classes)} classes.")
        classes, positions = columns, labels
    backed = (pick(counts, positions) == counts.max(axis=1))[counts.any(axis=1)]
    if len(backed) >= 20 and backed.mean() < 0.6 / len(classes):
        raise ValueError(
            f"votes favour y in only {backed.mean():.0%} of the rows. Their columns must be the "
            f"classes in this order: {classes.tolist()}."
        )
    silent = np.flatnonzero(~counts.any(axis=1))
    counts[silent, positions[silent]] = 1
    return classes, counts

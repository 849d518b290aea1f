"""The models that RobustClassifier chooses among. Each learns from every row's class shares."""

import warnings
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from pruning.arrays import Floats, Ints, Matrix


class Candidate(ABC):
    """A model with one setting. Fitting the same rows at a later setting resumes the last fit."""

    name: ClassVar[str]
    settings: ClassVar[tuple[float, ...]]
    """From the most cautious to the most flexible."""

    def fit(self, X: Matrix, targets: Floats, setting: float) -> None:
        self.n_classes = targets.shape[1]
        self.n_rows = len(targets)
        self.seen = np.flatnonzero(targets.any(axis=0))
        if len(self.seen) > 1:
            # A row with split votes is repeated once for each answer, weighted by its share.
            rows, labels = np.nonzero(targets[:, self.seen])
            weights = targets[rows, self.seen[labels]]
            self._fit(X if len(rows) == len(targets) else X[rows], labels, weights, setting)

    def predict_proba(self, X: Matrix) -> Floats:
        probs = np.zeros((X.shape[0], self.n_classes))
        probs[:, self.seen] = self._predict_proba(X) if len(self.seen) > 1 else 1
        probs /= probs.sum(axis=1, keepdims=True)
        # One imagined row, spread over the classes, keeps an unseen class possible.
        return np.asarray((probs * self.n_rows + 1 / self.n_classes) / (self.n_rows + 1))

    @abstractmethod
    def _fit(self, X: Matrix, labels: Ints, weights: Floats, setting: float) -> None: ...

    @abstractmethod
    def _predict_proba(self, X: Matrix) -> Floats: ...


class Logistic(Candidate):
    """Logistic regression. The setting is C, the inverse of the penalty."""

    name = "logistic"
    settings = (0.003, 0.03, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)

    def __init__(self) -> None:
        self.model = LogisticRegression(solver="newton-cg", warm_start=True, max_iter=30)

    def _fit(self, X: Matrix, labels: Ints, weights: Floats, setting: float) -> None:
        with warnings.catch_warnings():
            # An unfinished fit is only a more cautious one, and is judged like any other.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "(?i).*(line search|number of unique classes)")
            self.model.set_params(C=setting).fit(X, labels, sample_weight=weights)

    def _predict_proba(self, X: Matrix) -> Floats:
        return np.asarray(self.model.predict_proba(X))


class Boosting(Candidate):
    """Shallow XGBoost trees. The setting is the number of rounds."""

    name = "boosting"
    settings = (10, 20, 40, 80, 160)

    def __init__(self) -> None:
        self.booster: Any = None

    @staticmethod
    def suits(n_columns: int, n_classes: int) -> bool:
        """Trees gain little on a vocabulary, and beyond two classes each class needs its own."""
        return n_columns <= 4000 if n_classes == 2 else n_classes <= 10 and n_columns <= 100

    @staticmethod
    def load_error() -> str | None:
        try:
            import_module("xgboost")
        except (ImportError, OSError, ValueError) as error:  # ValueError: no OpenMP library
            return " ".join(str(error).split()) or type(error).__name__
        return None

    def _fit(self, X: Matrix, labels: Ints, weights: Floats, setting: float) -> None:
        xgboost = import_module("xgboost")
        parameters: dict[str, object] = {"max_depth": 3, "eta": 0.2, "max_bin": 64, "lambda": 5}
        if len(self.seen) == 2:
            parameters["objective"] = "binary:logistic"
        else:
            parameters |= {"objective": "multi:softprob", "num_class": len(self.seen)}
        done = 0 if self.booster is None else self.booster.num_boosted_rounds()
        data = xgboost.DMatrix(X, labels, weight=weights)
        self.booster = xgboost.train(parameters, data, int(setting) - done, xgb_model=self.booster)

    def _predict_proba(self, X: Matrix) -> Floats:
        probs = np.asarray(self.booster.predict(import_module("xgboost").DMatrix(X)))
        return np.column_stack([1 - probs, probs]) if probs.ndim == 1 else probs

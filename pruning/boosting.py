"""Rank pruning inside boosting (Xing et al., "Training with Low-Label-Quality Data")."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pruning.arrays import Floats, Ints, Matrix
from pruning.estimators import MatrixClassifier
from pruning.rounds import PrunedBoosting, Setting, boosted_probabilities
from pruning.search import Trial, search


class RankPruningClassifier(MatrixClassifier):
    """XGBoost that leaves suspicious and confident rows out of each round, for any classes.

    Once the accuracy on the training labels passes `theta`, each round estimates the noise from
    its own scores. It prunes the share `alpha` of the labels estimated to be wrong and `beta` of
    those estimated to be right, and reweights the rest. `alpha=beta=0` is plain XGBoost. Any of
    the three that is "auto" is chosen by cross-validation on the noisy labels.

    `booster_params` takes XGBoost's other parameters. As there, a cell that a sparse matrix
    leaves out is a missing value.

    After fitting, `alpha_`, `beta_` and `theta_` are the values used, `trials_` holds what the
    search tried, `pruning_helps_` its answer (None if there was no search), and `history_` the
    rounds that pruned, with their rows.
    """

    def __init__(
        self,
        alpha: float | Literal["auto"] = "auto",
        beta: float | Literal["auto"] = "auto",
        theta: float | Literal["auto"] = "auto",
        *,
        n_estimators: int = 100,
        max_depth: int = 3,
        learning_rate: float = 0.1,
        booster_params: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.theta = theta
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.booster_params = booster_params
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        fixed = self._fixed_parameters()
        X, labels = self._check_training(X, y)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        self.fitted_on_sparse_ = sparse.issparse(X)
        seed = self._draw_seed()
        parameters = {"max_depth": self.max_depth, "eta": self.learning_rate, "seed": seed}
        parameters |= self.booster_params or {}

        def prepare(rows: Matrix, classes: Ints) -> PrunedBoosting:
            return PrunedBoosting(rows, classes, len(self.classes_), parameters, self.n_estimators)

        setting = Setting(0.0, 0.0, 0.0)._replace(**fixed)
        self.trials_: list[Trial] = []
        self.pruning_helps_: bool | None = None
        if len(fixed) < 3 and not fixed.get("alpha") == fixed.get("beta") == 0:
            setting, self.trials_ = search(X, positions, prepare, fixed, seed)
            self.pruning_helps_ = any(
                each.helps for each in self.trials_ if each.setting == setting
            )
        self.alpha_, self.beta_, self.theta_ = setting
        self.booster_, self.history_ = prepare(X, positions).boost(setting)
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        X = self._check_rows(X)
        if len(self.classes_) == 1:
            return np.ones((X.shape[0], 1))
        # XGBoost reads a zero that is stored and one that is left out differently.
        if self.fitted_on_sparse_ != sparse.issparse(X):
            X = sparse.csr_array(X) if self.fitted_on_sparse_ else X.toarray()
        return boosted_probabilities(self.booster_, X)

    def _fixed_parameters(self) -> dict[str, float]:
        fixed = {}
        for name in Setting._fields:
            value = getattr(self, name)
            if isinstance(value, Real) and 0 <= float(value) <= 1:
                fixed[name] = float(value)
            elif value != "auto":
                raise ValueError(f"{name} must be between 0 and 1, or 'auto', not {value!r}.")
        if not isinstance(self.n_estimators, Integral) or self.n_estimators < 1:
            raise ValueError(
                f"n_estimators must be a whole number from 1, not {self.n_estimators}."
            )
        return fixed

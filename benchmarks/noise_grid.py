"""RobustClassifier against plain models and cleanlab: python -m benchmarks.noise_grid

Each seed trains on a random 70% with simulated noise, and is scored on the clean rest.
"""

import argparse

import numpy as np
from cleanlab.classification import CleanLearning
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from benchmarks.data import flip, load, over_seeds
from pruning import RobustClassifier

NOISY_CELLS = [(rate, kind) for kind in ("even", "one-sided") for rate in (0.2, 0.4)]
OURS = "RobustClassifier"


def trial(seed, X, truth, rate, kind):
    random = np.random.default_rng(seed)
    train, test = np.split(random.permutation(len(truth)), [int(0.7 * len(truth))])
    labels = flip(truth[train], rate, kind, random)
    models = {
        OURS: RobustClassifier(seed),
        "logistic": LogisticRegression(max_iter=1000),
        "boosting": XGBClassifier(),
        "CleanLearning": CleanLearning(
            LogisticRegression(max_iter=1000), seed=seed, find_label_issues_kwargs={"n_jobs": 1}
        ),
    }
    return {
        name: np.mean(model.fit(X[train], labels).predict(X[test]) != truth[test])
        for name, model in models.items()
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=["adult", "sms_spam", "digits"])
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    for name in options.sets:
        X, truth = load(name)
        cells = []
        for rate, kind in [(0, "even"), *NOISY_CELLS]:
            cells.append(over_seeds(trial, options.seeds, X, truth, rate, kind).mean())
            errors = "  ".join(f"{model} {error:.4f}" for model, error in cells[-1].items())
            print(f"{name:<9}{rate:4.0%} {kind:<10}{errors}", flush=True)
        # The peers' figure is that of whichever of them is best in each cell.
        ours = np.array([cell[OURS] for cell in cells])
        peers = np.array([cell.drop(OURS).min() for cell in cells])
        print(
            f"{name}: worst cell {(ours - peers).max():+.4f} against the best peer. Mean error "
            f"above the peers' clean-label error: {ours[1:].mean() - peers[0]:.4f} against "
            f"{peers[1:].mean() - peers[0]:.4f}; above our own: {ours[1:].mean() - ours[0]:.4f}."
        )


if __name__ == "__main__":
    main()

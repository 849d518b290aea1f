"""Each part of the library by itself. benchmarks.speed has it beside cleanlab."""

from functools import partial

import numpy as np
from scipy.special import softmax

import pruning
from benchmarks.app.measuring import Figures, seconds_of

CLASSES, COLUMNS, REVIEWERS = 4, 30, 50
OF_PROBABILITIES = (
    *("confident_joint", "find_label_issues", "label_margins", "estimate_noise", "noise_model"),
    *("rank_prune", "evaluate"),
)
ESTIMATORS = ("RankPruningClassifier", "OneShotPruningClassifier", "RobustClassifier")


def time_library(count: int, seed: int, figures: Figures) -> None:
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((count, COLUMNS), dtype=np.float32)
    probs = softmax(3 * X[:, :CLASSES], axis=1)
    truth = probs.argmax(axis=1)

    def answers():
        return np.where(rng.random(count) < 0.8, truth, rng.integers(CLASSES, size=count))

    labels = answers()
    for name in OF_PROBABILITIES:
        figures.time(name, partial(getattr(pruning, name), labels, probs))
    models = {"one": answers(), "other": answers()}
    figures.time("compare_rankings", partial(pruning.compare_rankings, models, labels, truth))
    votes = np.tile(np.arange(count), 2), rng.integers(REVIEWERS, size=2 * count)
    aggregate = partial(pruning.aggregate, *votes, np.append(labels, answers()), probs)
    figures.add("aggregate", seconds_of(aggregate), "s")
    for name in ESTIMATORS:
        model = getattr(pruning, name)(random_state=seed)
        figures.add(f"{name}.fit", seconds_of(partial(model.fit, X, labels)), "s")
        figures.add(f"{name}.predict", seconds_of(partial(model.predict, X)), "s")

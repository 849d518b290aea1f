"""cleanlab's ActiveLab and CROWDLAB on the same votes and features, with logistic regression."""

import random
import warnings
from contextlib import contextmanager, redirect_stdout

import numpy as np
from cleanlab.multiannotator import (
    get_active_learning_scores,
    get_label_quality_multiannotator,
)
from sklearn.linear_model import LogisticRegression

ROUNDS = 8


@contextmanager
def quietly():
    with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
        yield


def as_table(votes: list) -> np.ndarray:
    """Items x the reviewers who have voted, with NaN where one has not."""
    rows = np.array([(item, *vote) for item, own in enumerate(votes) for vote in own])
    columns = np.unique(rows[:, 1], return_inverse=True)[1]
    table = np.full((len(votes), columns.max() + 1), np.nan)
    table[rows[:, 0], columns] = rows[:, 2]
    return table


def out_of_sample(recording, labels: np.ndarray) -> np.ndarray:
    matrix, folds = recording.inputs.rows.matrix, recording.inputs.rows.folds
    scores = np.full((len(labels), len(recording.content.classes)), 1e-6)
    for fold in np.unique(folds):
        kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        model = LogisticRegression(max_iter=300).fit(matrix[kept], labels[kept])
        scores[np.ix_(held, model.classes_)] = model.predict_proba(matrix[held])
    return scores


def crowdlab(table: np.ndarray, scores: np.ndarray, consensus: str = "best_quality"):
    """Each item's consensus label and its quality score."""
    with quietly():
        found = get_label_quality_multiannotator(
            table,
            scores,
            consensus_method=consensus,
            return_detailed_quality=False,
            return_annotator_stats=False,
            verbose=False,
        )
    return found["label_quality"]


def replay_activelab(recording, budget: float, seed: int) -> tuple[np.ndarray, int]:
    chance = random.Random(seed)
    hidden = [chance.sample(each, len(each)) for each in recording.votes]
    votes = [[each.pop()] for each in hidden]
    left = int(budget * len(votes)) - len(votes)
    np.random.seed(seed)  # cleanlab breaks ties with the global generator.
    labels = np.array([own[0].answer for own in votes])
    for rounds_left in range(ROUNDS, 0, -1):
        scores = out_of_sample(recording, labels)
        with quietly():
            need = get_active_learning_scores(as_table(votes), scores)[0]
        for item in [item for item in np.argsort(need) if hidden[item]][: left // rounds_left]:
            votes[item].append(hidden[item].pop())
            left -= 1
        labels = crowdlab(as_table(votes), scores)["consensus_label"].to_numpy()
    return labels, sum(map(len, votes))

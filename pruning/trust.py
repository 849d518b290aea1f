"""How far scores, votes and given labels can be trusted, fitted together by EM.

A row's true class is hidden. The scores, tempered and shifted, give its prior. Each vote and the
given label are then drawn from the true class's row of a confusion matrix, as in Dawid and
Skene's model. Asking for more votes because of the scores or of earlier votes biases nothing,
since the fit sees both.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from pruning.arrays import Floats, Ints

SCORE_FLOOR = 1e-6
MAX_SCORE_WEIGHT = 8.0
MAX_ROUNDS = 60
TOLERANCE = 2e-4
# Before any evidence, an answer is taken to be a blind guess this often. The belief counts for
# IMAGINED_ANSWERS in each class, and decides what the data cannot: a lone answer's worth.
GUESS_RATE = 0.2
IMAGINED_ANSWERS = 10.0


@dataclass(frozen=True)
class Trust:
    """The confusion matrices are indexed [true class][answer], and hold no zero."""

    prior: Floats
    score_weight: float
    score_offsets: Floats
    vote_confusion: Floats
    given_confusion: Floats

    def calibrate(self, pred_probs: Floats) -> Floats:
        """Each true class's probability, from the scores alone."""
        return softmax(self._score_logs(pred_probs), axis=1)

    def posterior(
        self, pred_probs: Floats, votes: Ints, given: Ints, known: Ints | None = None
    ) -> Floats:
        """Each true class's probability, from everything. The arguments are those of fit_trust."""
        answer_logs = _answer_logs(votes, given, known, self.vote_confusion, self.given_confusion)
        return softmax(self._score_logs(pred_probs) + answer_logs, axis=1)

    def _score_logs(self, pred_probs: Floats) -> Floats:
        return self.score_weight * _floored_log(pred_probs) + self.score_offsets


def fit_trust(
    pred_probs: Floats | None, votes: Ints, given: Ints, known: Ints | None = None
) -> Trust:
    """Fit to out-of-sample scores, or to the answers alone if there are none.

    `votes` is rows x K counts. `given` is a label from another source, and `known` a class that
    is certain; both are -1 where a row has none.
    """
    n_classes = votes.shape[1]
    given_counts = given[:, None] == np.arange(n_classes)
    answers = votes + given_counts
    if known is not None:
        answers = answers + (known[:, None] == np.arange(n_classes))
    shares = _smoothed_shares(answers / np.maximum(answers.sum(axis=1, keepdims=True), 1))
    # Measured against the shares, a score that says nothing is zero whatever its weight.
    lifts = np.zeros(votes.shape)
    if pred_probs is not None:
        lifts = _floored_log(pred_probs) - np.log(shares)

    vote_confusion = given_confusion = _confusion(np.zeros((n_classes, n_classes)), shares)
    calibration: Floats = np.concatenate([[1.0], np.zeros(n_classes)])
    posterior: Floats = np.zeros(votes.shape)
    for _ in range(MAX_ROUNDS):
        logs = np.log(shares) + _answer_logs(votes, given, known, vote_confusion, given_confusion)
        calibration = _calibrate(calibration, lifts, np.log(shares), logs)
        previous = posterior
        posterior = softmax(calibration[0] * lifts + calibration[1:] + logs, axis=1)
        vote_confusion = _confusion(posterior.T @ votes, shares)
        given_confusion = _confusion(posterior.T @ given_counts, shares)
        if np.abs(posterior - previous).sum(axis=1).mean() < TOLERANCE:
            break

    prior = _smoothed_shares(posterior)
    if pred_probs is None:
        return Trust(prior, 0.0, np.log(prior), vote_confusion, given_confusion)
    weight = float(calibration[0])
    offsets = calibration[1:] + (1 - weight) * np.log(shares)
    return Trust(prior, weight, offsets, vote_confusion, given_confusion)


def _calibrate(start: Floats, lifts: Floats, prior_logs: Floats, joint_logs: Floats) -> Floats:
    """A few steps toward the weight and offsets under which the answers are likeliest."""

    def cost(values: Floats) -> tuple[float, Floats]:
        logs = values[0] * lifts + values[1:]
        before, log_total = _normalise(logs + prior_logs)
        after, log_evidence = _normalise(logs + joint_logs)
        excess = before - after
        gradient = np.concatenate([[np.vdot(excess, lifts)], excess.sum(axis=0)])
        # A slight pull toward the scores as they are keeps small, separable samples finite.
        drift = values - np.eye(1, len(values))[0]
        return log_total - log_evidence + float(drift @ drift) / 2, gradient + drift

    bounds = [(0, MAX_SCORE_WEIGHT)] + [(-np.inf, np.inf)] * (len(start) - 1)
    steps = minimize(
        cost,
        start.astype(np.float64),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": 3},
    )
    return np.asarray(steps.x)


def _normalise(logs: Floats) -> tuple[Floats, float]:
    """Each row as probabilities, and the summed logs of what the rows were divided by."""
    top = logs.max(axis=1, keepdims=True)
    odds = np.exp(logs - top)
    totals = odds.sum(axis=1, keepdims=True)
    return odds / totals, float((top + np.log(totals)).sum())


def _answer_logs(
    votes: Ints, given: Ints, known: Ints | None, vote_confusion: Floats, given_confusion: Floats
) -> Floats:
    """The log likelihood of each row's answers under each true class."""
    logs: Floats = votes.astype(float) @ np.log(vote_confusion).T
    logs[given >= 0] += np.log(given_confusion).T[given[given >= 0]]
    if known is not None:
        logs[(known[:, None] >= 0) & (known[:, None] != np.arange(votes.shape[1]))] = -np.inf
    return logs


def _confusion(counts: Floats, shares: Floats) -> Floats:
    """Expected counts of [true class][answer], shrunk to rates.

    Imagined guesses follow the class shares. Even guesses would outnumber a rare class, and so
    explain all of its labels away.
    """
    n_classes = len(shares)
    identity = np.eye(n_classes)
    imagined = (1 - GUESS_RATE) * identity + GUESS_RATE * shares
    totals = counts + IMAGINED_ANSWERS * imagined
    accuracy = (totals.diagonal() / totals.sum(axis=1))[:, None]
    # Where the mistakes go takes more evidence to learn than how many there are.
    mistakes = (counts + n_classes * shares) * (1 - identity)
    mistakes /= mistakes.sum(axis=1, keepdims=True)
    confusion: Floats = accuracy * identity + (1 - accuracy) * mistakes
    return confusion


def _smoothed_shares(rows: Floats) -> Floats:
    totals: Floats = rows.sum(axis=0) + 0.5
    return totals / float(totals.sum())


def _floored_log(pred_probs: Floats) -> Floats:
    return np.log(np.maximum(pred_probs, SCORE_FLOOR))

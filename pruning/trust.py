"""How far scores, votes and given labels can be trusted, fitted together.

A row's true class is hidden. The scores, tempered and shifted, give its prior. Each vote and the
given label are then drawn from the true class's row of a confusion matrix, as in Dawid and
Skene's model. Asking for more votes because of the scores or of earlier votes biases nothing,
since the fit sees both.

EM's expected counts give the gradient, and L-BFGS takes the steps. EM's own steps stall where
rows have one answer each, and leave half of the noise unfound.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from pruning.arrays import Floats, Ints
from pruning.optimiser import minimise_within
from pruning.posterior import CalibratedScores, class_posterior, floored_log

MAX_STEPS = 150
# Before any evidence, an answer is taken to be a blind guess this often. This prior counts for
# PSEUDO_ANSWERS in each class, and decides what the data cannot, such as a lone answer's weight.
GUESS_RATE = 0.2
PSEUDO_ANSWERS = 10.0
# How far the scores' weight is expected to stray from 1, and their offsets from 0.
CALIBRATION_SPREAD = 2.0


@dataclass(frozen=True)
class Trust(CalibratedScores):
    """The result of `fit_trust`. Confusion matrices are [true class][answer], with no zero."""

    prior: Floats
    score_weight: float
    score_offsets: Floats
    vote_confusion: Floats
    given_confusion: Floats

    def posterior(
        self, pred_probs: Floats, votes: Ints, given: Ints, known: Ints | None = None
    ) -> Floats:
        """Each true class's probability, from everything. The arguments are those of fit_trust."""
        answers = _AnswerCounts(votes, given, known)
        logs = answers.log_likelihoods(np.log([self.vote_confusion, self.given_confusion]))
        return class_posterior(self.log_prior(pred_probs), logs)


def fit_trust(
    pred_probs: Floats | None, votes: Ints, given: Ints, known: Ints | None = None
) -> Trust:
    """Fit to out-of-sample scores, or to the answers alone if there are none.

    `votes` is rows x K counts. `given` is a label from another source, and `known` a class that
    is certain; both are -1 where a row has none.
    """
    objective = _Objective(pred_probs, _AnswerCounts(votes, given, known))
    weight, offsets, confusion_logs = objective.unpack(objective.minimise())
    logs = weight * objective.lifts + offsets + np.log(objective.shares)
    likelihoods = objective.answers.log_likelihoods(confusion_logs)
    prior = _smoothed_shares(class_posterior(logs, likelihoods))
    vote_confusion, given_confusion = np.exp(confusion_logs)
    if pred_probs is None:
        return Trust(prior, 0.0, np.log(prior), vote_confusion, given_confusion)
    offsets = offsets + (1 - weight) * np.log(objective.shares)
    return Trust(prior, weight, offsets, vote_confusion, given_confusion)


class _AnswerCounts:
    def __init__(self, votes: Ints, given: Ints, known: Ints | None) -> None:
        classes = np.arange(votes.shape[1])
        # Indexed [source][row][answer], where the sources are the votes and the given label.
        self.counts: Floats = np.array([votes, given[:, None] == classes], dtype=float)
        self.known = (np.full(len(given), -1) if known is None else known)[:, None] == classes
        self.ruled_out = self.known.any(axis=1, keepdims=True) & ~self.known

    def log_likelihoods(self, confusion_logs: Floats) -> Floats:
        """The log probability of each row's answers, as rows x true classes."""
        logs = (self.counts @ confusion_logs.mT).sum(axis=0)
        return np.asarray(np.where(self.ruled_out, -np.inf, logs))

    def shares_by_row(self) -> Floats:
        totals: Floats = self.counts.sum(axis=0) + self.known
        return np.asarray(totals / totals.sum(axis=1, keepdims=True).clip(min=1))


class _Objective:
    """The negative log posterior of one vector: weight, offsets, and both confusions' logits."""

    def __init__(self, pred_probs: Floats | None, answers: _AnswerCounts) -> None:
        self.answers = answers
        self.shares = _smoothed_shares(answers.shares_by_row())
        self.identity = np.eye(len(self.shares))
        # Measured against the shares, a score that says nothing is zero whatever its weight.
        self.lifts: Floats = np.zeros(answers.known.shape)
        if pred_probs is not None:
            self.lifts = floored_log(pred_probs) - np.log(self.shares)
        # The pseudo-counts follow the class shares. Even guesses would outnumber a rare class,
        # and so explain all of its labels away.
        self.pseudo_counts = PSEUDO_ANSWERS * (
            (1 - GUESS_RATE) * self.identity + GUESS_RATE * self.shares
        )
        # These say where mistakes go and not how many there are, which takes less evidence.
        self.pseudo_mistakes = len(self.shares) * self.shares * (1 - self.identity)

    def minimise(self) -> Floats:
        logits = np.log([self.pseudo_counts, self.pseudo_counts])
        start = np.concatenate([[1], np.zeros(len(self.shares)), logits.ravel()])
        # Measuring in rough standard errors puts common and rare classes on one footing.
        sizes = self.shares * len(self.lifts) + 1
        n_answers = self.answers.counts.sum(axis=1)[:, :, None]
        cells = (n_answers / PSEUDO_ANSWERS + 1) * self.pseudo_counts + self.pseudo_mistakes
        scale = np.sqrt(np.concatenate([[sizes.sum()], sizes, cells.ravel()]))

        def scaled_cost(scaled: Floats) -> tuple[float, Floats]:
            cost, gradient = self.cost(scaled / scale)
            return cost, gradient / scale

        bounds = [(0, None), *[(None, None)] * (len(start) - 1)]
        return minimise_within(bounds, scaled_cost, start * scale, MAX_STEPS, 1e-8)[0] / scale

    def unpack(self, values: Floats) -> tuple[float, Floats, Floats]:
        n_classes = len(self.shares)
        logits = values[n_classes + 1 :].reshape(2, n_classes, n_classes)
        return float(values[0]), values[1 : n_classes + 1], log_softmax(logits, axis=2)

    def cost(self, values: Floats) -> tuple[float, Floats]:
        weight, offsets, confusion_logs = self.unpack(values)
        logs = weight * self.lifts + offsets + np.log(self.shares)
        before, log_total = _normalise(logs)
        after, log_evidence = _normalise(logs + self.answers.log_likelihoods(confusion_logs))
        drift = np.concatenate([[weight - 1], offsets]) / CALIBRATION_SPREAD
        mistake_logs = log_softmax(confusion_logs - 1e9 * self.identity, axis=2)
        log_prior = self.pseudo_counts * confusion_logs + self.pseudo_mistakes * mistake_logs
        cost = log_total - log_evidence + drift @ drift / 2 - log_prior.sum()

        excess = before - after
        by_calibration = np.concatenate([[np.vdot(excess, self.lifts)], excess.sum(axis=0)])
        by_confusion = _softmax_gradient(
            confusion_logs, after.T @ self.answers.counts + self.pseudo_counts
        ) + _softmax_gradient(mistake_logs, self.pseudo_mistakes)
        return float(cost), np.concatenate(
            [by_calibration + drift / CALIBRATION_SPREAD, by_confusion.ravel()]
        )


def _softmax_gradient(logs: Floats, counts: Floats) -> Floats:
    """The gradient of the counts' negative log likelihood, by the logits."""
    return np.asarray(np.exp(logs) * counts.sum(axis=-1, keepdims=True) - counts)


def _normalise(logs: Floats) -> tuple[Floats, float]:
    """Each row as probabilities, and the summed logs of what the rows were divided by."""
    top = logs.max(axis=1, keepdims=True)
    odds = np.exp(logs - top)
    totals = odds.sum(axis=1, keepdims=True)
    return odds / totals, float((top + np.log(totals)).sum())


def _smoothed_shares(rows: Floats) -> Floats:
    totals: Floats = rows.sum(axis=0) + 0.5
    return totals / float(totals.sum())

"""One estimate of each item's true class, from its votes, who gave them, and a model's scores."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Floats, Ints, Mask, as_dense, check_classes, check_scores
from pruning.crowd.calibration import Calibration
from pruning.crowd.reviewers import Reviewers
from pruning.crowd.votes import Votes
from pruning.posterior import CalibratedScores, class_posterior, softmax
lazy from pruning.trust import fit_trust

FEWEST_STEPS = 10
MOST_STEPS = 60
# The fit has settled when no class's share of the items moves by more than this part of itself.
SETTLED = 0.004
RULED_OUT = -60.0


class Aggregate(CalibratedScores):
    """The result of `aggregate`. Confusion matrices are [true class][answer], with no zero."""

    posterior: Floats
    """Items x classes."""
    prior: Floats
    """The true classes' shares."""
    team_confusion: Floats
    given_confusion: Floats

    def __init__(self, votes: Votes, scores: Floats | None, given: Ints, known: Ints) -> None:
        classes = np.arange(votes.n_classes)[:, None]
        labeled = np.concatenate([votes.answers, given[given >= 0], known[known >= 0]])
        shares = np.bincount(labeled, minlength=votes.n_classes) + 0.5
        calibration = Calibration(scores, shares / shares.sum())
        if (given >= 0).any():
            # Steps like those below find little of the noise in lone labels, so the fit starts
            # from one that treats all reviewers alike and can take longer strides.
            trust = fit_trust(scores, votes.counts(), given, known)
            calibration.start_from(trust.score_weight, trust.score_offsets)
            self._reviewers = Reviewers(votes, trust.vote_confusion)
            self.given_confusion = trust.given_confusion
        else:
            self._reviewers = Reviewers(votes, None)
            self.given_confusion = self._reviewers.prior_confusion

        fixed = np.log(self.given_confusion).take(given, axis=1) * (given >= 0)
        fixed = np.where(known >= 0, RULED_OUT * (known != classes), fixed).astype(np.float32)
        is_answered = (np.bincount(votes.items, minlength=len(given)) > 0) | (given >= 0)
        is_answered |= known >= 0
        if len(votes):
            self._fit(votes, calibration, fixed, known < 0, is_answered.astype(np.float32))
            columns = votes.by_habit.spread(np.log(self._reviewers.columns()))
            fixed = fixed + votes.sum_by_item(columns) * (known < 0)

        self.posterior = class_posterior(calibration.logs().astype(float).T, fixed.T).copy()
        self.posterior[known >= 0] = known[known >= 0, None] == classes.T
        totals = is_answered @ self.posterior + 0.5
        self.prior = totals / totals.sum()
        self.score_weight, self.score_offsets = calibration.weight, calibration.score_offsets
        team = self._reviewers.team.astype(float)
        self.team_confusion = team / team.sum(axis=1, keepdims=True)

    @cached_property
    def confusion(self) -> Floats:
        """Each reviewer's confusion matrix, as reviewers x classes x classes."""
        matrices = map(self.confusion_of, range(self._reviewers.votes.n_reviewers))
        return np.array(list(matrices)).reshape(-1, *self.team_confusion.shape)

    def confusion_of(self, reviewer: int) -> Floats:
        return self._reviewers.confusion_of(reviewer)

    @property
    def accuracy(self) -> Floats:
        """Each reviewer's chance of a right answer, on items with the classes' usual shares."""
        return self._accuracies[0]

    @property
    def evidence(self) -> Floats:
        """For each reviewer, the number of checked answers that would tell as much of it."""
        return self._accuracies[1]

    @cached_property
    def _accuracies(self) -> tuple[Floats, Floats]:
        return self._reviewers.accuracies(self.prior)

    def _fit(
        self,
        votes: Votes,
        calibration: Calibration,
        fixed: Floats,
        is_open: Mask,
        is_answered: Floats,
    ) -> None:
        sizes: Floats = np.zeros(votes.n_classes)
        for step in range(1, MOST_STEPS + 1):
            evidence = fixed + votes.sum_by_item(np.log(self._reviewers.likelihoods)) * is_open
            for _ in range(2 if calibration.has_scores else 1):
                calibration.learn(evidence, is_answered)
            logs = calibration.logs() + evidence
            posterior = softmax((logs - logs.max(axis=0)).clip(RULED_OUT))
            self._reviewers.learn(posterior)

            earlier, sizes = sizes, np.square(posterior) @ is_answered + 1
            if step >= FEWEST_STEPS and np.abs(earlier / sizes - 1).max() < SETTLED:
                break


def aggregate(
    items: ArrayLike,
    reviewers: ArrayLike,
    labels: ArrayLike,
    pred_probs: ArrayLike | None = None,
    *,
    known: ArrayLike | None = None,
    given: ArrayLike | None = None,
    n_classes: int | None = None,
) -> Aggregate:
    """Estimate each item's class, the reviewers' confusions and the scores' weight together.

    `items`, `reviewers` and `labels` have an entry for each vote, all integers from 0.
    `pred_probs` holds out-of-sample scores, a row for each item. `known` is each item's certain
    class, such as an expert's, and `given` a label from another source; -1 stands for none.
    """
    if n_classes is not None and n_classes < 2:
        raise ValueError(f"n_classes must be at least 2, not {n_classes}.")
    scores = None
    if pred_probs is not None:
        scores = as_dense(pred_probs)
        scores = check_scores(np.zeros(scores.shape[:1], dtype=int), scores)[1]
        if n_classes not in (None, scores.shape[1]):
            raise ValueError(f"pred_probs has {scores.shape[1]} columns for {n_classes} classes.")
        n_classes = scores.shape[1]
    by_item = {
        name: check_classes(values, name, n_classes, lowest=-1)
        for name, values in (("known", known), ("given", given))
        if values is not None
    }
    lengths = {len(each) for each in (scores, *by_item.values()) if each is not None}
    if len(lengths) > 1:
        raise ValueError(
            f"pred_probs, known and given need a row for each item, but have {sorted(lengths)}."
        )
    if n_classes is None and by_item:
        highest = [check_classes(labels, "labels"), *by_item.values()]
        n_classes = max(int(each.max(initial=1)) for each in highest) + 1
    votes = Votes(items, reviewers, labels, max(lengths, default=None), n_classes)
    if not len(votes) and not any((each >= 0).any() for each in by_item.values()):
        raise ValueError("There are no votes.")
    nothing = np.full(votes.n_items, -1)
    return Aggregate(votes, scores, by_item.get("given", nothing), by_item.get("known", nothing))

"""Setting the gate so that no true class fares worse than under two then tie-break.

Keeping a right first answer spares an item the chance of being outvoted. Keeping a wrong one
costs it the chance of being corrected. Thresholds rise until, for every true class, the first
effect outweighs a cautious estimate of the second.
"""

import numpy as np

from labels.rules.gate import Gate
from labels.training.answers import Answers
from pruning import Trust
from pruning.arrays import Floats, Ints, Mask

MIN_ITEMS = 200
MIN_CLASS_ITEMS = 15
MIN_KEPT_SHARE = 0.05
LEVELS = 100
STANDARD_ERRORS = 1.0
POOLED_ITEMS = 100


class GateClosed(Exception):
    """The message tells the lead why."""


def fit_gate(answers: Answers, scores: Floats, trust: Trust) -> tuple[Gate, float]:
    """The gate, and the share of first answers that it is expected to keep."""
    fair = answers.fully_reviewed & (answers.labels >= 0) & (answers.votes.sum(axis=1) >= 2)
    if fair.sum() < MIN_ITEMS:
        raise GateClosed(
            f"The gate stays closed until {MIN_ITEMS} items have had the full review. "
            f"So far {fair.sum()} have."
        )
    scores, votes = scores[fair], answers.votes[fair]
    # Many of a rare class's labels are mistakes, so items count toward a class by probability.
    membership = trust.posterior(scores, votes, answers.given[fair], answers.known[fair])
    thresholds = _lowest_safe_thresholds(scores, membership, trust)

    first_answers = _first_answer_chances(votes)
    kept = first_answers * (scores >= thresholds)
    if kept.sum() < MIN_KEPT_SHARE * len(votes):
        raise GateClosed(_why_unsafe(membership.sum(axis=0)))
    overturned = kept.sum() - kept[np.arange(len(kept)), answers.labels[fair]].sum()
    gate = Gate(
        thresholds={int(c): float(thresholds[c]) for c in np.flatnonzero(np.isfinite(thresholds))},
        # Too low a rate would ring the alarm on a sound gate.
        overturn_rate=min(float((overturned + np.sqrt(max(overturned, 0)) + 1) / kept.sum()), 1.0),
    )
    return gate, float(kept.sum() / len(votes))


def _lowest_safe_thresholds(scores: Floats, membership: Floats, trust: Trust) -> Floats:
    """A threshold for each answer, infinite where it may never stand."""
    sizes = membership.sum(axis=0)
    classes = np.arange(len(sizes))
    levels = _candidate_levels(scores, trust.calibrate(scores).argmax(axis=1), sizes)
    # [answer][level][true class]: the items on which that answer would be kept.
    reached = np.array([(scores[:, c] >= levels[c, :, None]) @ membership for c in classes])
    gains, costs = stakes(_steadied(trust.vote_confusion, sizes))

    steps = np.zeros(len(sizes), dtype=int)
    while True:
        kept = reached[classes, steps].T
        is_open = np.isfinite(levels[classes, steps])
        harms = costs * kept
        # The imagined half item keeps a class with few examples from looking safe by luck.
        variance = (costs * harms).sum(axis=1) + np.square(costs * is_open).max(axis=1) / 2
        harm = harms.sum(axis=1) + STANDARD_ERRORS * np.sqrt(variance)
        harmed = (harm > gains * kept.diagonal()) & _occurs(sizes)
        if not harmed.any():
            return levels[classes, steps]
        culprits = np.where(is_open & (costs > 0), harms, -1)[harmed].argmax(axis=1)
        steps[np.unique(culprits)] += 1


def stakes(confusion: Floats) -> tuple[Floats, Floats]:
    """The errors that the gate saves or adds, for each item on which it would keep an answer.

    The gains are by true class, for the right answer. The costs are indexed [true class][wrong
    answer]. Three different answers go to an expert, who is taken to be right.
    """
    mistakes = confusion * (1 - np.eye(len(confusion)))
    same_mistake_twice = np.square(mistakes).sum(axis=1)
    corrected = (1 - mistakes) ** 2 - (same_mistake_twice[:, None] - mistakes**2)
    return confusion.diagonal() * same_mistake_twice, mistakes * corrected


def _steadied(confusion: Floats, sizes: Floats) -> Floats:
    """Each class's error rate, pulled toward the overall one.

    The break-even point moves with that rate, and a rare class has few answers to measure it by.
    """
    own = 1 - confusion.diagonal()
    rates = (sizes * own + POOLED_ITEMS * np.average(own, weights=sizes)) / (sizes + POOLED_ITEMS)
    steadied: Floats = confusion * (rates / own)[:, None]
    np.fill_diagonal(steadied, 1 - rates)
    return steadied


def _candidate_levels(scores: Floats, favourites: Ints, sizes: Floats) -> Floats:
    """Classes x rising thresholds, among the scores of items that the model puts in the class."""
    levels = np.full((len(sizes), LEVELS + 1), np.inf)
    for answer in np.flatnonzero(sizes >= MIN_CLASS_ITEMS):
        if len(favoured := scores[favourites == answer, answer]):
            levels[answer, :LEVELS] = np.quantile(favoured, np.arange(LEVELS) / LEVELS)
    return levels


def _first_answer_chances(votes: Ints) -> Floats:
    """Items x classes. In two then tie-break, each answer given is as likely to have come first."""
    counts = np.where(votes.sum(axis=1, keepdims=True) <= 3, votes > 0, votes)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _occurs(sizes: Floats) -> Mask:
    """A class that nobody uses needs no protection."""
    return sizes >= 0.5


def _why_unsafe(sizes: Floats) -> str:
    rarest = float(sizes[_occurs(sizes)].min())
    if rarest < MIN_CLASS_ITEMS:
        return (
            f"The gate stays closed until every class in use has {MIN_CLASS_ITEMS} fully reviewed "
            f"items. The rarest has about {max(int(rarest), 1)}."
        )
    return (
        "The gate stays closed: the evidence does not yet show that first reviews can stand "
        "without adding errors to some class."
    )

"""Setting the gate so that the labels fare no worse than under two then tie-break.

Keeping a right first answer spares an item the chance of being outvoted. Keeping a wrong one
costs it the chance of being corrected. First answers are simulated on the reviewed items, from
the reviewer stats, and thresholds rise until the first effect outweighs the second.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from labels.rules.confidence import Weights
from labels.rules.gate import DISPUTED, WARM_UP_ITEMS, Gate
from labels.training.answers import Answers
from labels.training.gate.first_answers import FirstAnswers, gate_scores, simulate_first_answers
from labels.training.quality import tracks_the_labels
from pruning import Aggregate
from pruning.arrays import Floats, Ints, Mask

MIN_KEPT_SHARE = 0.03
LEVELS = np.append(expit(logit(DISPUTED) + np.arange(0, 12, 0.125)), np.inf)
NEVER = len(LEVELS) - 1
# The sums take mistakes to be independent, which flatters the full flow: a wrong first answer
# marks a hard item, where the next reviewers err more too. With a useful model, the labels as a
# whole may therefore seem to lose this part of the full flow's errors, up to the cap.
LEEWAY = 0.04
LEEWAY_CAP = 0.004
# Errors may move between common classes, by this part of a class's own.
SHIFT = 0.3
# A class is rare below this part of an even share. No errors may move to it, and since few items
# show how it fares, only a part of what it gains is set against what it loses.
RARE = 0.7
RARE_GAIN = 0.6
# Less than this much of one error among all the items is no harm. Otherwise a class that hardly
# occurs would hold the gate shut.
NEGLIGIBLE = 0.3
# A predicted rate counts for this many audited answers.
PSEUDO_AUDITS = 20


class GateClosed(Exception):
    """The gate cannot open. The message tells the lead why."""


@dataclass(frozen=True)
class Stakes:
    """By true class, what keeping a first answer does to the chance of a wrong label."""

    harms: Floats
    """Indexed [true class][answer]. The diagonal, a right answer's, is negative."""
    overturns: Floats
    """The chance that the full flow ends with another label, indexed likewise."""
    errors: Floats
    """The full flow's error rate."""

    @classmethod
    def of(cls, confusion: Floats) -> Stakes:
        """Derive them from the team's matrix. Three different answers count as the first one."""
        is_right = np.eye(len(confusion), dtype=bool)
        right = confusion.diagonal()
        twice = np.square(confusion).sum(axis=1, keepdims=True)
        outvoted = twice[:, 0] - right**2
        harms = np.where(is_right, -outvoted[:, None], np.square(right)[:, None])
        differing = np.square(1 - confusion)
        return cls(harms, differing, 1 - right - (confusion * harms).sum(axis=1))


def fit_gate(
    answers: Answers, fit: Aggregate, scores: Floats, weights: Weights, named: Mapping[int, float]
) -> tuple[Gate, float]:
    """Fit the gate, and estimate the share of first answers that it will keep.

    `fit` was fitted to `answers`, `scores` follows their order, and `named` has the lead's
    precisions by class.
    """
    if (fair := int(answers.fully_reviewed.sum())) < WARM_UP_ITEMS:
        raise GateClosed(
            f"The gate stays closed until its warm-up has given two reviews to {WARM_UP_ITEMS} "
            f"items. So far {fair} have had them."
        )
    log_priors = fit.log_prior(scores)
    first = simulate_first_answers(answers, fit, log_priors, LEVELS)
    stakes = Stakes.of(fit.team_confusion)
    # However little harm it would do, an answer with half the usual odds never stands.
    lowest = weights.team_accuracy / (2 - weights.team_accuracy)
    steps: Ints = np.full(answers.n_classes, np.searchsorted(LEVELS, lowest))
    for answer, precision in named.items():
        steps[answer] = _lowest_precise_step(first, answer, precision, weights)
    is_free = ~np.isin(np.arange(len(steps)), list(named))
    labeled = answers.labels >= 0
    is_useful = tracks_the_labels(answers.labels[labeled], scores[labeled])
    steps = _lowest_safe_steps(first, stakes, steps, is_free, LEEWAY if is_useful else 0)

    kept = first.kept(steps)
    if kept.sum() < MIN_KEPT_SHARE * first.sizes.sum():
        has_precision = min(named.values(), default=1) < 1
        aim = "at the precision that you asked for" if has_precision else "without adding errors"
        raise GateClosed(f"The gate stays closed: too few first answers could be kept {aim}.")
    thresholds = LEVELS[steps]
    disputed = first.kept(np.full_like(steps, -1)) - first.kept(np.zeros_like(steps))
    predicted = Gate(
        {int(at): float(thresholds[at]) for at in np.flatnonzero(steps < NEVER)},
        overturn_rate=float((kept * stakes.overturns).sum() / kept.sum()),
        surprise_rate=float((disputed * (1 - stakes.overturns)).sum() / first.sizes.sum()),
    )
    gate = _tried_on_fair_items(predicted, answers, fit, log_priors)
    return gate, float(kept.sum() / first.sizes.sum())


def _lowest_precise_step(
    first: FirstAnswers, answer: int, precision: float, weights: Weights
) -> int:
    for step in range(NEVER):
        kept = first.masses[(first.answers == answer) & (first.steps >= step)].sum()
        right = first.masses[first.is_right & (first.answers == answer) & (first.steps >= step)]
        wrong = max(float(kept - right.sum()), 0)
        # Half an error more, which matters where few were kept.
        if kept and 1 - weights.error_chance(min((wrong + 0.5) / float(kept), 1)) >= precision:
            return step
    return NEVER


def _lowest_safe_steps(
    first: FirstAnswers, stakes: Stakes, steps: Ints, is_free: Mask, leeway: float
) -> Ints:
    """Raise the free answers' thresholds: first all together, and then those that harm a class."""
    sizes = first.sizes
    is_rare = sizes < RARE * sizes.mean()
    harms = np.where(is_rare[:, None] & (stakes.harms < 0), RARE_GAIN, 1) * stakes.harms
    # The lead answers for what a named precision costs, but its right answers still count.
    harms = np.where(is_free, harms, np.minimum(harms, 0))

    steps = steps.copy()
    overall = min(leeway * float(stakes.errors @ sizes), LEEWAY_CAP * float(sizes.sum()))
    while (first.kept(steps) * harms).sum() > overall:
        steps[is_free] += 1
    allowed = np.where(is_rare, 0, SHIFT * stakes.errors * sizes) + NEGLIGIBLE
    while True:
        by_answer = first.kept(steps) * harms
        is_harmed = by_answer.sum(axis=1) > allowed
        if not is_harmed.any():
            return steps
        steps[np.unique(by_answer[is_harmed].argmax(axis=1))] += 1


def _tried_on_fair_items(gate: Gate, answers: Answers, fit: Aggregate, log_priors: Floats) -> Gate:
    """Try the gate on the fully reviewed items, and set the rates that the audit should expect."""
    first = answers.first_reviews()
    first = first.where(answers.fully_reviewed[first.items])
    scores = np.zeros(len(first.items))
    for reviewer in np.unique(first.reviewers).tolist():
        own = np.flatnonzero(first.reviewers == reviewer)
        confusion = fit.confusion_of(reviewer)
        scores[own] = gate_scores(log_priors[first.items[own]], confusion, first.answers[own])
    is_kept = np.fromiter(map(gate.keeps, first.answers.tolist(), scores, strict=True), bool)
    is_upheld = answers.labels[first.items] == first.answers

    kept, overturned = int(is_kept.sum()), int((is_kept & ~is_upheld).sum())
    if overturned > 1.25 * gate.overturn_rate * kept + 3 * np.sqrt(gate.overturn_rate * kept + 1):
        raise GateClosed(
            f"The gate stays closed: further reviews overturned {overturned} of the {kept} first "
            "answers that it would have kept. That is more than the reviewers' accuracy explains."
        )
    surprises = int(((scores < DISPUTED) & is_upheld).sum())
    return Gate(
        gate.thresholds,
        _upper_rate(overturned, kept, gate.overturn_rate),
        _upper_rate(surprises, len(scores), gate.surprise_rate),
    )


def _upper_rate(events: int, cases: int, predicted: float) -> float:
    """Estimate a rate on the high side, since too low a one would ring a false alarm."""
    expected = events + PSEUDO_AUDITS * max(predicted, 0)
    return min(float((expected + np.sqrt(expected) + 1) / (cases + PSEUDO_AUDITS)), 1.0)

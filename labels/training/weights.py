"""A fit of the answers, as the plain numbers that a request combines."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labels.rules.confidence import PosteriorModel, Probabilities, Skill, Vote, Weights
from labels.training.snapshot import Snapshot
from pruning import Aggregate
from pruning.arrays import Floats, Ints

# Beyond this many classes, a reviewer's accuracy stands in for their confusion matrix.
MOST_CLASSES_FOR_CONFUSIONS = 50
# How much people err together cannot be seen in their own answers. It is taken to grow with how
# often they err at all, and these multiples of that are tried on the experts' labels.
CAUTIONS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0)
CAUTION_SPREAD = 0.5
MOST_ANCHORS = 2000


def skills_of(fit: Aggregate, reviewers: Ints) -> dict[int, Skill]:
    is_stored = len(fit.prior) <= MOST_CLASSES_FOR_CONFUSIONS
    return {
        reviewer: Skill(
            float(fit.accuracy[reviewer]),
            fit.confusion_of(reviewer).ravel().tolist() if is_stored else [],
        )
        for reviewer in np.unique(reviewers).tolist()
    }


def posterior_model_of(
    fit: Aggregate, skills: dict[int, Skill], snapshot: Snapshot, scores: Floats | None
) -> PosteriorModel:
    weights = Weights(
        prior=fit.prior.tolist(),
        score_weight=fit.score_weight,
        score_offsets=fit.score_offsets.tolist(),
        review_confusion=fit.team_confusion.tolist(),
        import_confusion=fit.given_confusion.tolist(),
    )
    classes = range(snapshot.n_classes)
    if skills:
        checks = _checks(PosteriorModel(weights, classes, skills), snapshot, scores)
        caution = min(CAUTIONS, key=lambda each: _loss(weights, each, checks))
        weights = with_caution(weights, caution)
    return PosteriorModel(weights, classes, skills)


def posteriors_of(
    bayes: PosteriorModel, snapshot: Snapshot, scores: Floats | None, items: Ints
) -> Iterator[Probabilities]:
    """Each item's posterior as a request would compute it, whatever an expert said of it."""
    reviews = snapshot.reviews.where(np.isin(snapshot.reviews.items, items))
    votes: dict[int, list[Vote]] = {item: [] for item in items.tolist()}
    columns = (reviews.items.tolist(), reviews.reviewers.tolist(), reviews.answers.tolist())
    for item, reviewer, answer in zip(*columns, strict=True):
        votes[item].append(Vote(reviewer, answer))
    for item, given in zip(items.tolist(), snapshot.given[items].tolist(), strict=True):
        own = None if scores is None else scores[item].tolist()
        posterior = bayes.posterior(own, votes[item], given if given >= 0 else None)
        assert posterior is not None
        yield posterior


def _checks(
    bayes: PosteriorModel, snapshot: Snapshot, scores: Floats | None
) -> list[tuple[float, bool]]:
    """The doubt about each settled item's likeliest class, and whether that class was right."""
    # Leave out imported gold labels, which would only be checked against themselves.
    is_check = snapshot.settled & snapshot.votes.any(axis=1) & (snapshot.given < 0)
    items = np.flatnonzero(is_check)[-MOST_ANCHORS:]
    posteriors = posteriors_of(bayes, snapshot, scores, items)
    return [
        (1 - max(posterior.values()), posterior[known] == max(posterior.values()))
        for posterior, known in zip(posteriors, snapshot.labels[items].tolist(), strict=True)
    ]


def _loss(weights: Weights, caution: float, checks: list[tuple[float, bool]]) -> float:
    error_chance = with_caution(weights, caution).error_chance
    chances = (
        1 - error_chance(doubt) if is_right else error_chance(doubt) for doubt, is_right in checks
    )
    surprise = -sum(math.log(max(chance, 1e-4)) for chance in chances)
    return surprise + ((caution - 1) / CAUTION_SPREAD) ** 2 / 2


def with_caution(weights: Weights, caution: float) -> Weights:
    error = 1 - weights.team_accuracy
    shared = min(caution * min(5 * error**3, 0.4 * error), 0.3)
    return replace(weights, damping=1 / (1 + caution * error), shared_error=shared)

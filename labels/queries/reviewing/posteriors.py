"""What the run in force makes of items: its stored numbers, combined with the reviews."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import QuerySet

from labels.db.prepared import among, prepared
from labels.models import Review, ReviewerStats, Run, Score
from labels.models.reviews import STANDING
from labels.rules.confidence import PosteriorModel, Probabilities, Skill, Vote, Weights


class ItemPosterior(NamedTuple):
    posterior: Probabilities | None = None
    is_scored: bool = False
    doubted_id: int | None = None
    proposed_id: int | None = None


class RunPosteriors:
    """Computes posteriors from a run's stored numbers, in at most two queries a call."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._skills: dict[int, Skill] = {}
        self._looked_up: set[int] = set()
        self.model = PosteriorModel(weights_of(run), run.class_ids, self._skills)

    def of_items(
        self, votes: Mapping[int, Sequence[Vote]], given: Mapping[int, int | None]
    ) -> dict[int, ItemPosterior]:
        """Combine each item's scores with its votes and its imported label, which is in `given`."""
        if not votes:
            return {}
        model = self.posterior_model_of({vote.reviewer for each in votes.values() for vote in each})
        scores = {row[0]: row[1:] for row in _scores(self._run.pk, list(votes))}
        posteriors = {}
        for item_id, own in votes.items():
            packed, doubted_id, proposed_id = scores.get(item_id, (b"", None, None))
            posterior = model.posterior(Score.unpack(packed), own, given.get(item_id))
            posteriors[item_id] = ItemPosterior(posterior, bool(packed), doubted_id, proposed_id)
        return posteriors

    def posterior_model_of(self, member_ids: set[int]) -> PosteriorModel:
        """Return the posterior model, with these reviewers' stats loaded."""
        if missing := member_ids - self._looked_up:
            for member_id, accuracy, packed in _reviewer_stats(self._run.pk, list(missing)):
                self._skills[member_id] = Skill(accuracy, Score.unpack(packed))
            self._looked_up |= missing
        return self.model


@prepared
def _scores(run_id: int, item_ids: list[int]) -> QuerySet[Score, Any]:
    stored = Score.objects.filter(among("item", item_ids), run=run_id)
    return stored.values_list("item", "probabilities", "doubted", "proposed")


@prepared
def _reviewer_stats(run_id: int, member_ids: list[int]) -> QuerySet[ReviewerStats, Any]:
    stats = ReviewerStats.objects.filter(among("member", member_ids), run=run_id)
    return stats.values_list("member", "accuracy", "confusion")


def weights_of(run: Run) -> Weights:
    return _stored_weights(run.pk, run.started_at)


# A published run never changes, and with many classes its weights take long to read. The time
# tells it from a run that had the same id before a restore.
@lru_cache(maxsize=16)
def _stored_weights(run_id: int, started_at: datetime) -> Weights:
    return Weights(**Run.objects.values_list("weights", flat=True).get(pk=run_id))


def votes_of(item_ids: Collection[int]) -> dict[int, list[Vote]]:
    """Read each item's standing reviews, oldest first."""
    votes = defaultdict(list)
    reviews = Review.objects.filter(STANDING, item__among=item_ids).values_list(
        "id", "item", "member", "label"
    )
    for _, item_id, member_id, label_id in sorted(reviews):
        assert label_id is not None
        votes[item_id].append(Vote(member_id, label_id))
    return {item_id: votes[item_id] for item_id in item_ids}

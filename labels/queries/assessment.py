"""What the run in force makes of labels as they stand now."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from labels.models import Project, Review, Run, Score
from labels.models.reviews import STANDING
from labels.rules.confidence import Weights
from labels.rules.words import SETTLED_SOURCES


class Standing(NamedTuple):
    item_id: int
    label_id: int | None
    source: str
    given_id: int | None


class Assessment(NamedTuple):
    confidence: float | None = None
    suspicion: float | None = None
    proposed_id: int | None = None
    """Set where the label is flagged."""


class Assessor:
    def __init__(self, run: Run | None) -> None:
        self._run = run
        self._weights = Weights(**run.weights) if run else None
        self._positions = {key: at for at, key in enumerate(run.class_ids if run else [])}

    def assess(self, standings: Sequence[Standing]) -> list[Assessment]:
        open_to_doubt = [
            each.item_id
            for each in standings
            if self._run and each.label_id and each.source not in SETTLED_SOURCES
        ]
        answers = answers_of(open_to_doubt)
        stored = Score.objects.filter(run=self._run.pk if self._run else 0, item__in=open_to_doubt)
        rows = stored.values_list("item", "probabilities", "doubted", "proposed")
        scores = {row[0]: row[1:] for row in rows}
        assessments = []
        for each in standings:
            if each.source in SETTLED_SOURCES:
                assessments.append(Assessment(confidence=1.0, suspicion=0.0))
                continue
            packed, doubted_id, proposed_id = scores.get(each.item_id, (None, None, None))
            probabilities = Score.unpack(packed) if packed else None
            suspicion = self.suspicion(each, probabilities, answers[each.item_id])
            assessments.append(
                Assessment(
                    confidence=None if suspicion is None else round(1 - suspicion, 6),
                    suspicion=suspicion,
                    proposed_id=proposed_id if doubted_id == each.label_id else None,
                )
            )
        return assessments

    def suspicion(
        self, standing: Standing, scores: Sequence[float] | None, answers: Sequence[int]
    ) -> float | None:
        """The probability that the label is wrong, or None where the run cannot tell."""
        if self._weights is None or standing.label_id is None:
            return None
        try:
            label = self._positions[standing.label_id]
            given = self._positions[standing.given_id] if standing.given_id else None
            votes = [self._positions[answer] for answer in answers]
        except KeyError:  # A class that is newer than the run.
            return None
        posterior = self._weights.posterior(scores, votes, given)
        # Adding up the other classes keeps the order of values that 1 - p would round to zero.
        return float(f"{sum(posterior[:label]) + sum(posterior[label + 1 :]):.7g}")


def answers_of(item_ids: Collection[int]) -> defaultdict[int, list[int]]:
    answers = defaultdict(list)
    reviews = Review.objects.filter(STANDING, item__in=item_ids)
    for item_id, label_id in reviews.values_list("item", "label"):
        answers[item_id].append(label_id)
    return answers


def class_names(project: Project) -> dict[int | None, str]:
    return {each.pk: each.name for each in project.classes}

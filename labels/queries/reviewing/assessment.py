"""How likely labels are to be right, as they stand now."""

from collections.abc import Sequence
from typing import NamedTuple

from labels.models import Project
from labels.queries.reviewing.posteriors import Opinions, votes_of
from labels.rules.enums import SETTLED_SOURCES, State


class LabelAssessment(NamedTuple):
    item_id: int
    label_id: int | None
    source: str
    given_id: int | None
    is_gold: bool
    state: str
    is_erased: bool

    @property
    def is_certain(self) -> bool:
        return self.is_gold or self.source in SETTLED_SOURCES


class Assessment(NamedTuple):
    confidence: float | None = None
    suspicion: float | None = None
    proposed_id: int | None = None
    """Set where the label is flagged."""


_CERTAIN, _UNKNOWN = Assessment(confidence=1.0, suspicion=0.0), Assessment()


class Assessor:
    def __init__(self, project: Project) -> None:
        self._opinions = Opinions(project.run) if project.run else None
        self._merged = project.merged_since_run

    def assess(self, standings: Sequence[LabelAssessment]) -> list[Assessment]:
        assessments = self._assess([each for each in standings if not each.is_certain])
        return [
            _CERTAIN if each.is_certain else assessments.get(each.item_id, _UNKNOWN)
            for each in standings
        ]

    def _assess(self, standings: Sequence[LabelAssessment]) -> dict[int, Assessment]:
        if self._opinions is None:
            return {}
        given = {each.item_id: each.given_id for each in standings if each.label_id}
        opinions = self._opinions.on(votes_of(given), given)
        assessments = {}
        for each in standings:
            if each.label_id is None:
                continue
            opinion = opinions[each.item_id]
            # The run knows only a part of a class that another has since been merged into.
            posterior = None if each.label_id in self._merged.values() else opinion.posterior
            suspicion = self._opinions.posterior_model.suspicion(posterior, each.label_id)
            is_flagged = (
                opinion.doubted_id == each.label_id != self._merged.get(opinion.proposed_id or 0)
                and each.state == State.FINAL
                and not each.is_erased
            )
            assessments[each.item_id] = Assessment(
                confidence=None if suspicion is None else round(1 - suspicion, 6),
                suspicion=suspicion,
                proposed_id=opinion.proposed_id if is_flagged else None,
            )
        return assessments


def class_names(project: Project) -> dict[int | None, str]:
    """Each class's name by its id. A merged class has the name of the one that it counts as."""
    names = {each.pk: each.name for each in project.classes}
    return {key: names[successor] for key, successor in project.successors.items()}

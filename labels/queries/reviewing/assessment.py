"""How likely labels are to be right, as they stand now."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from labels.models import Project
from labels.queries.reviewing.posteriors import RunPosteriors, votes_of
from labels.rules.enums import SETTLED_SOURCES, State

ASSESSED_COLUMNS = ("label", "source", "given", "is_gold", "state", "is_erased")


class Assessment(NamedTuple):
    confidence: float | None = None
    suspicion: float | None = None
    proposed_id: int | None = None
    """Set where the label is flagged."""


def assess(
    project: Project, posteriors: RunPosteriors | None, rows: Sequence[Any]
) -> dict[int, Assessment]:
    """Assess the labels that can be, by item id. The rows have the ASSESSED_COLUMNS."""
    certain = {row.id for row in rows if row.is_gold or row.source in SETTLED_SOURCES}
    assessments = dict.fromkeys(certain, Assessment(confidence=1.0, suspicion=0.0))
    if posteriors is None:
        return assessments
    uncertain = [row for row in rows if row.label and row.id not in certain]
    given = {row.id: row.given for row in uncertain}
    by_item, merged = posteriors.of_items(votes_of(given), given), project.merged_since_run
    for row in uncertain:
        found = by_item[row.id]
        # The run knows only a part of a class that another has since been merged into.
        posterior = None if row.label in merged.values() else found.posterior
        suspicion = posteriors.model.suspicion(posterior, row.label)
        is_doubted = found.doubted_id == row.label != merged.get(found.proposed_id or 0)
        is_flagged = is_doubted and row.state == State.FINAL and not row.is_erased
        confidence = None if suspicion is None else round(1 - suspicion, 6)
        proposed_id = found.proposed_id if is_flagged else None
        assessments[row.id] = Assessment(confidence, suspicion, proposed_id)
    return assessments

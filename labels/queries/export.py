from collections.abc import Iterator

from django.db.models import QuerySet

from labels.formats import LabelRow
from labels.models import Item, Project
from labels.queries.access import items_of
from labels.queries.assessment import Assessor, Standing, class_names
from labels.queries.chunks import rows_in_chunks


def label_rows(project: Project, items: QuerySet[Item] | None = None) -> Iterator[LabelRow]:
    """Each item with its label and provenance, in the order of import."""
    names = class_names(project)
    assessor = Assessor(project.run)
    columns = (
        *("label", "source", "given", "is_gold", "state"),
        *("external_id", "review_count", "proposed", "verdict", "data"),
    )
    for chunk in rows_in_chunks(items_of(project) if items is None else items, *columns):
        assessments = assessor.assess([Standing(*row[:6]) for row in chunk])
        for row, assessment in zip(chunk, assessments, strict=True):
            _, label_id, source, given_id, _, state = row[:6]
            external_id, review_count, put_to_panel, verdict, data = row[6:]
            proposed_id = put_to_panel or assessment.proposed_id
            yield LabelRow(
                id=external_id,
                label=names.get(label_id),
                state=state,
                source=source or None,
                reviews=review_count,
                confidence=assessment.confidence,
                flagged=proposed_id is not None,
                suspicion=assessment.suspicion,
                given=names.get(given_id),
                proposed=names.get(proposed_id),
                verdict=verdict or None,
                data=data,
            )

from collections.abc import Iterator

from django.db.models import QuerySet, Value

from labels.formats import LabelRow, ReviewRow
from labels.models import Item, Project, Review
from labels.queries.access import items_of
from labels.queries.assessment import Assessor, Standing, class_names
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import whole_data


def label_rows(
    project: Project,
    items: QuerySet[Item] | None = None,
    *,
    with_fields: bool = True,
    with_images: bool = True,
) -> Iterator[LabelRow]:
    """Each item with its label and provenance, in the order of import."""
    names = class_names(project)
    assessor = Assessor(project.run)
    columns = (
        *("label", "source", "given", "is_gold", "state"),
        *("external_id", "review_count", "proposed", "verdict"),
        "data" if with_fields else Value("{}"),
    )
    for chunk in rows_in_chunks(items_of(project) if items is None else items, *columns):
        assessments = assessor.assess([Standing(*row[:6]) for row in chunk])
        for row, assessment in zip(chunk, assessments, strict=True):
            item_id, label_id, source, given_id, _, state = row[:6]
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
                data=whole_data(item_id, data) if with_images else data,
            )


def review_rows(project: Project) -> Iterator[ReviewRow]:
    """Every answer, item by item."""
    for chunk in rows_in_chunks(items_of(project)):
        reviews = Review.objects.filter(item__in=[key for (key,) in chunk])
        yield from as_review_rows(project, reviews.order_by("item", "id"))


def as_review_rows(project: Project, reviews: QuerySet[Review]) -> Iterator[ReviewRow]:
    names = class_names(project)
    columns = ("item__external_id", "member__name", "label", "kind", "counts")
    for row in reviews.values_list(*columns, "created_at", "voided_at", "choice", "note"):
        item_id, reviewer, label_id, kind, counts, at, voided_at, choice, note = row
        yield ReviewRow(
            item_id=item_id,
            reviewer=reviewer,
            label=names.get(label_id),
            # An imported panel's vote is stored as an import, since it took no slot here.
            kind=Review.Kind.PANEL.value if choice else kind,
            counts=counts,
            at=at.isoformat(),
            voided_at=voided_at and voided_at.isoformat(),
            choice=choice or None,
            note=note or None,
        )

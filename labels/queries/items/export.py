from collections.abc import Iterator

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from labels.formats import LabelRow, ReviewRow
from labels.models import Item, Member, Project, Review
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import whole_data
from labels.queries.reviewing.assessment import ASSESSED_COLUMNS, Assessment, assess
from labels.queries.reviewing.posteriors import RunPosteriors


def label_rows(
    project: Project,
    items: QuerySet[Item] | None = None,
    *,
    with_fields: bool = True,
    with_images: bool = True,
) -> Iterator[LabelRow]:
    """Yield each item with its label and provenance, in the order of import."""
    names = project.class_names
    posteriors = RunPosteriors(project.run) if project.run else None
    columns = (*ASSESSED_COLUMNS, "external_id", "review_count", "proposed", "verdict")
    content = ["data"] if with_fields else []
    for chunk in rows_in_chunks(items_of(project) if items is None else items, *columns, *content):
        assessments = assess(project, posteriors, chunk)
        for row in chunk:
            assessment = assessments.get(row.id) or Assessment()
            proposed_id = row.proposed or assessment.proposed_id
            data = row.data if with_fields else "{}"
            yield LabelRow(
                id=row.external_id,
                label=names.get(row.label),
                state=row.state,
                source=row.source or None,
                reviews=row.review_count,
                confidence=assessment.confidence,
                flagged=proposed_id is not None,
                suspicion=assessment.suspicion,
                given=names.get(row.given),
                proposed=names.get(proposed_id),
                verdict=row.verdict or None,
                data=whole_data(row.id, data) if with_images else data,
            )


def review_rows(project: Project) -> Iterator[ReviewRow]:
    """Yield every answer, item by item."""
    for chunk in rows_in_chunks(items_of(project), "external_id"):
        reviews = Review.objects.filter(item__among=(ids := dict(chunk)))
        yield from _rows(project, reviews.order_by("item_id", "id"), ids)


def as_review_rows(project: Project, reviews: QuerySet[Review]) -> Iterator[ReviewRow]:
    return _rows(project, reviews, dict(reviews.values_list("item", "item__external_id")))


def _rows(project: Project, reviews: QuerySet[Review], ids: dict[int, str]) -> Iterator[ReviewRow]:
    # As text, since parsing a time only to write it again would take most of the export.
    times = [Cast(name, TextField()) for name in ("created_at", "voided_at")]
    rows = list(
        reviews.values_list("item", "member", "label", "kind", "counts", *times, "choice", "note")
    )
    members = Member.objects.filter(pk__among={row[1] for row in rows})
    people, names = dict(members.values_list("id", "name")), project.class_names
    for item_id, member_id, label_id, kind, counts, at, voided_at, choice, note in rows:
        yield ReviewRow(
            ids[item_id],
            people[member_id],
            names.get(label_id),
            # An imported panel's vote is stored as an import, since it took no slot here.
            Review.Kind.PANEL.value if choice else kind,
            counts,
            _iso(at),
            voided_at and _iso(voided_at),
            choice or None,
            note or None,
        )


def _iso(time: str) -> str:
    """Rewrite either database's spelling of a UTC time in ISO 8601."""
    return time.removesuffix("+00").replace(" ", "T") + "+00:00"

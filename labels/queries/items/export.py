from collections.abc import Iterator

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast

from labels.formats import LabelRow, ReviewRow
from labels.models import Item, Member, Project, Review
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import whole_data
from labels.queries.reviewing.assessment import Assessor, LabelAssessment, class_names


def label_rows(
    project: Project,
    items: QuerySet[Item] | None = None,
    *,
    with_fields: bool = True,
    with_images: bool = True,
) -> Iterator[LabelRow]:
    """Each item with its label and provenance, in the order of import."""
    names = class_names(project)
    assessor = Assessor(project)
    columns = (
        *("label", "source", "given", "is_gold", "state", "is_erased"),
        *("external_id", "review_count", "proposed", "verdict"),
        "data" if with_fields else Value("{}"),
    )
    for chunk in rows_in_chunks(items_of(project) if items is None else items, *columns):
        assessments = assessor.assess([LabelAssessment(*row[:7]) for row in chunk])
        for row, assessment in zip(chunk, assessments, strict=True):
            item_id, label_id, source, given_id, _, state = row[:6]
            external_id, review_count, put_to_panel, verdict, data = row[7:]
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
    people: dict[int, str] = {}
    for chunk in rows_in_chunks(items_of(project), "external_id"):
        reviews = Review.objects.filter(item__among=(ids := dict(chunk)))
        yield from _rows(project, reviews.order_by("item_id", "id"), ids, people)


def as_review_rows(project: Project, reviews: QuerySet[Review]) -> Iterator[ReviewRow]:
    return _rows(project, reviews, dict(reviews.values_list("item", "item__external_id")), {})


def _rows(
    project: Project, reviews: QuerySet[Review], ids: dict[int, str], people: dict[int, str]
) -> Iterator[ReviewRow]:
    """The reviews as rows. It adds each member to `people` when they first turn up."""
    # As text, since parsing a time only to write it again would take most of the export.
    times = [Cast(name, TextField()) for name in ("created_at", "voided_at")]
    rows = list(
        reviews.values_list("item", "member", "label", "kind", "counts", *times, "choice", "note")
    )
    if new := {row[1] for row in rows}.difference(people):
        people |= Member.objects.filter(pk__among=new).values_list("id", "name")
    names = class_names(project)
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

"""A project's items and answers as the arrays that training takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from labels.formats import decode_floats
from labels.models import Item, LabelClass, Project, Review
from labels.models.reviews import STANDING
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.rules.flows import UNBIASED_ROUTES
from labels.rules.words import SETTLED_SOURCES, FieldKind
from labels.training import FieldSpec, Snapshot


@dataclass(frozen=True)
class ProjectSnapshot:
    item_ids: list[int]
    class_ids: list[int]
    data: Snapshot


def snapshot_of(project: Project) -> ProjectSnapshot:
    items = items_of(project)
    item_ids: list[int] = []
    labels, given, settled, fair, voted_on, answers = [], [], [], [], [], []
    columns = ("label", "given", "source", "route", "slots", "review_count")
    for chunk in rows_in_chunks(items, *columns):
        position = {row[0]: len(item_ids) + at for at, row in enumerate(chunk)}
        reviews = Review.objects.filter(STANDING, item__in=list(position))
        for item_id, answer in reviews.values_list("item", "label"):
            voted_on.append(position[item_id])
            answers.append(answer)
        outdated = _outdated_evidence(project, reviews)
        for item_id, label_id, given_id, source, route, slots, review_count in chunk:
            item_ids.append(item_id)
            labels.append(label_id or 0)
            given.append(given_id or 0)
            settled.append(source in SETTLED_SOURCES)
            fair.append(
                review_count == slots >= 2
                and (route or None) in UNBIASED_ROUTES
                and item_id not in outdated
            )

    # Read last, so that it holds every class that the rows above can name.
    class_ids = [each.pk for each in LabelClass.objects.filter(project=project, published=True)]
    votes = np.zeros((len(item_ids), len(class_ids)), dtype=np.int32)
    np.add.at(votes, (np.array(voted_on, dtype=np.int64), _positions(class_ids, answers)), 1)
    data = Snapshot(
        fields=[FieldSpec(each.name, FieldKind(each.kind)) for each in project.fields if each.used],
        n_classes=len(class_ids),
        rows=_rows(items),
        labels=_positions(class_ids, labels),
        votes=votes,
        given=_positions(class_ids, given),
        settled=np.array(settled, dtype=bool),
        fully_reviewed=np.array(fair, dtype=bool),
    )
    return ProjectSnapshot(item_ids, class_ids, data)


def _outdated_evidence(project: Project, reviews: QuerySet[Review]) -> set[int]:
    """After a failed audit, the gate must earn its way back on items reviewed since."""
    if project.audit_failed_at is None:
        return set()
    earlier = reviews.filter(created_at__lte=project.audit_failed_at)
    return set(earlier.values_list("item", flat=True))


def _positions(class_ids: list[int], values: list[int]) -> NDArray[np.int64]:
    """Each class id's position among the sorted ids, and -1 for the 0 that stands for none."""
    return np.searchsorted([0, *class_ids], values).astype(np.int64) - 1


def _rows(items: QuerySet[Item]) -> Iterator[Mapping[str, object]]:
    for chunk in rows_in_chunks(items, "data"):
        yield from (decode_floats(data) for _, data in chunk)

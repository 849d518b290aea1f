"""A project's items and answers as the arrays that training takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet, Value
from numpy.typing import ArrayLike, NDArray

from labels.formats import decode_floats
from labels.models import Item, Project, Review
from labels.models.reviews import COUNTED
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import whole_data
from labels.queries.reports.label_error import answered_checks
from labels.rules.enums import SETTLED_SOURCES, FieldKind, Source, State
from labels.rules.reasons import is_fully_reviewed
from labels.training import Content, FieldSpec, Reviews, Snapshot


@dataclass(frozen=True)
class ProjectSnapshot:
    item_ids: list[int]
    class_ids: list[int]
    member_ids: list[int]
    data: Snapshot
    content: Content


def snapshot_of(project: Project) -> ProjectSnapshot:
    items = items_of(project)
    item_ids: list[int] = []
    provisional: list[int] = []
    erased: set[int] = set()
    labels, given, settled, fair, blocks = [], [], [], [], [np.empty((0, 5), dtype=np.int64)]
    failed_at = project.audit_failed_at
    counted = (
        Review.objects.filter(COUNTED)
        .exclude(kind=Review.Kind.PANEL)
        .annotate(is_outdated=Q(created_at__lte=failed_at) if failed_at else Value(False))
    )
    columns = ("label", "given", "state", "source", "is_gold", "route", "slots", "review_count")
    for chunk in rows_in_chunks(items, *columns, "is_erased"):
        # Not a filter: one that is erased before its content is read must keep its place.
        erased.update(item.id for item in chunk if item.is_erased)
        kept = [item for item in chunk if not item.is_erased]
        reviews = counted.filter(item__among=[item.id for item in kept])
        rows = sorted(reviews.values_list("id", "item", "member", "label", "is_outdated"))
        blocks.append(np.array(rows, dtype=np.int64).reshape(-1, 5))
        for item_id, label_id, given_id, state, source, is_gold, route, slots, count, _ in kept:
            if state == State.PROVISIONAL:
                provisional.append(len(item_ids))
            item_ids.append(item_id)
            labels.append(label_id or 0)
            given.append(given_id or 0)
            settled.append(is_gold or source in SETTLED_SOURCES)
            fair.append(source != Source.IMPORT and is_fully_reviewed(count, slots, route))

    checked = dict(answered_checks(project).values_list("item", "label"))
    at_checked = np.flatnonzero(np.isin(item_ids, list(checked))).tolist()

    # Read last, so that it holds every class that the rows above can name.
    latest = Project.objects.get(pk=project.pk)
    classes = latest.classes
    class_ids = [each.pk for each in classes]
    places = np.array([-1, *map(class_ids.index, latest.successors.values())])

    def class_positions(values: ArrayLike) -> NDArray[np.int64]:
        return np.asarray(places[_positions(list(latest.successors), values) + 1])

    _, voted_on, voters, answers, is_outdated = np.vstack(blocks).T
    member_ids, reviewers = np.unique(voters, return_inverse=True)
    positions = _positions(item_ids, voted_on)
    # After a failed audit, the gate must earn its way back on items reviewed since.
    is_fair = np.array(fair, dtype=bool)
    is_fair[positions[is_outdated > 0]] = False
    data = Snapshot(
        n_classes=len(classes),
        labels=class_positions(labels),
        reviews=Reviews(positions, reviewers, class_positions(answers), is_outdated > 0),
        given=class_positions(given),
        settled=np.array(settled, dtype=bool),
        fully_reviewed=is_fair,
        precisions={at: aim for at, each in enumerate(classes) if (aim := each.target_precision)},
        verifies=latest.rules.has_panel,
        provisional=provisional,
        checked={at: int(class_positions(checked[item_ids[at]])) for at in at_checked},
        flag_threshold=latest.flag_threshold,
    )
    fields = [FieldSpec(each.name, FieldKind(each.kind)) for each in project.fields if each.used]
    content = Content(
        fields,
        [each.name for each in classes],
        _rows(items, erased),
        [each.former_names for each in classes],
    )
    return ProjectSnapshot(item_ids, class_ids, member_ids.tolist(), data, content)


def _positions(ids: list[int], values: ArrayLike) -> NDArray[np.int64]:
    """Find each value's position among the sorted ids, or -1 for the 0 that stands for none."""
    return np.asarray(np.searchsorted([0, *ids], np.asarray(values)), dtype=np.int64) - 1


def _rows(items: QuerySet[Item], left_out: set[int]) -> Iterator[Mapping[str, object]]:
    for chunk in rows_in_chunks(items, "data"):
        yield from (decode_floats(whole_data(*row)) for row in chunk if row.id not in left_out)

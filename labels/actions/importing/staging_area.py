"""Where an import's rows wait unseen until it is published, or are taken away again."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db.models import Max
from django.utils import timezone

from labels.actions.importing.images import delete_images, store_images
from labels.actions.jobs.leases import Lease
from labels.actions.projects.classes import add_classes
from labels.actions.reviewing.counting import add_deltas
from labels.db.bulk import MANY_ROWS, Row, delete_rows, insert_rows, refresh_statistics
from labels.formats import encode_json
from labels.formats.images import pictures
from labels.formats.schema.items import ParsedItem
from labels.formats.schema.reviews import ParsedReview
from labels.models import (
    ComparedModel,
    Decision,
    Import,
    Item,
    LabelClass,
    OutboxEvent,
    Prediction,
    Project,
    StagedAnswer,
)
from labels.queries.chunks import rows_in_chunks
from labels.queries.reviewing.counters import item_key
from labels.rules.enums import Source, State
from labels.rules.events import Topic
from labels.rules.reasons import Reason

_UNLABELED = (State.OPEN.value, Reason.NEEDS_REVIEW.value, "")
_LABELED = (State.FINAL.value, Reason.IMPORTED.value, Source.IMPORT.value)
_ITEM_COLUMNS = (
    *("project", "batch", "route", "slots", "review_count", "hold_count"),
    *("external_id", "data", "priority", "shuffle", "draw", "label", "given"),
    *("announced", "state", "reason", "source"),
)


class DryArea:
    """The staging area of a dry run, which takes everything and stores nothing."""

    doing = "Trying"

    def __init__(self, project_id: int) -> None:
        self.project = Project.objects.get(pk=project_id)
        self.class_ids = {each.name: each.pk for each in self.project.classes}

    def item_ids(self, external_ids: Collection[str]) -> dict[str, int]:
        """Look up the published or staged items that have these ids."""
        items = Item.objects.filter(project=self.project, external_id__among=external_ids)
        return dict(items.values_list("external_id", "id"))

    def add_classes(self, names: Sequence[str]) -> None:
        self.class_ids |= {name: -number for number, name in enumerate(names, 1)}

    def add_items(self, parsed: Sequence[ParsedItem]) -> None: ...

    def add_labels(self, labels: Iterable[tuple[int, int]]) -> None: ...

    def add_outputs(self, outputs: Iterable[tuple[int, str]]) -> None: ...

    def add_reviews(self, parsed: Sequence[ParsedReview], item_ids: Mapping[str, int]) -> None: ...

    def add_predictions(
        self, parsed: Sequence[ParsedReview], item_ids: Mapping[str, int]
    ) -> None: ...


class StagingArea(DryArea):
    doing = "Importing"

    def __init__(self, lease: Lease, entry: Import) -> None:
        super().__init__(entry.project_id)
        self._lease, self._entry = lease, entry
        self._batch = self.project.published_batch + 1
        self._labels: Counter[int | None] = Counter()
        self._analyzed_at = MANY_ROWS // 4
        self._model_ids: dict[str, int] = {}

    def item_ids(self, external_ids: Collection[str]) -> dict[str, int]:
        self._tell_the_planner()
        return super().item_ids(external_ids)

    def add_classes(self, names: Sequence[str]) -> None:
        with self._lease.step():
            added = add_classes(self.project, names, published=False)
        self.class_ids |= {name: each.pk for name, each in zip(names, added, strict=True)}

    def add_items(self, parsed: Sequence[ParsedItem]) -> None:
        if not parsed:
            return
        constant = (self.project.pk, self._batch, "", 0, 0, 0)
        rows, images = [], {}
        for each in parsed:
            data, own_images = pictures.set_aside(pictures.without_tags(each.data))
            if own_images:
                images[each.id] = own_images
            label_id = None if each.label is None else self.class_ids[each.label]
            self._labels[label_id] += 1
            chances = (random.getrandbits(31), random.random())
            standing = (0, *_UNLABELED) if label_id is None else (1, *_LABELED)
            rows.append(
                (*constant, each.id, data, each.priority, *chances, label_id, label_id, *standing)
            )
        self._insert_items(rows, has_labels=any(each.label is not None for each in parsed))
        if self.project.published_batch:
            self._tell_the_planner()
        # After their rows, by which a killed import's files are found again.
        for external_id, item_id in (self.item_ids(images) if images else {}).items():
            store_images(item_id, images[external_id])

    def add_labels(self, labels: Iterable[tuple[int, int]]) -> None:
        self._stage(("item", "label", "reviewer"), [(*pair, "") for pair in labels])

    def add_outputs(self, outputs: Iterable[tuple[int, str]]) -> None:
        self._stage(("item", "outputs", "reviewer"), [(*pair, "") for pair in outputs])

    def add_reviews(self, parsed: Sequence[ParsedReview], item_ids: Mapping[str, int]) -> None:
        rows = [
            (
                *(item_ids[each.item_id], self.class_ids.get(each.label), each.reviewer),
                encode_json(each.details).decode() if each.details else "",
            )
            for each in parsed
        ]
        self._stage(("item", "label", "reviewer", "details"), rows)

    def add_predictions(self, parsed: Sequence[ParsedReview], item_ids: Mapping[str, int]) -> None:
        with self._lease.step():
            for name in dict.fromkeys(each.reviewer for each in parsed):
                if name not in self._model_ids:
                    model = ComparedModel.objects.create(imported_in=self._entry, name=name)
                    self._model_ids[name] = model.pk
            rows = [
                (self._model_ids[each.reviewer], item_ids[each.item_id], self.class_ids[each.label])
                for each in parsed
            ]
            insert_rows(Prediction, ("contender", "item", "label"), rows)

    def count_items(self) -> None:
        """Add the items to the counters, in the transaction that publishes them."""
        counts = {}
        for label_id, count in self._labels.items():
            state, reason, source = _UNLABELED if label_id is None else _LABELED
            like = Item(state=state, reason=reason, source=source)
            like.label_id = like.given_id = label_id
            counts[item_key(like)] = count
        add_deltas(self.project.pk, counts)

    def _tell_the_planner(self) -> None:
        """Refresh the statistics, or PostgreSQL would scan a project that it thinks small."""
        if self._labels.total() >= 4 * self._analyzed_at:
            self._analyzed_at = self._labels.total()
            refresh_statistics(Item)

    def _stage(self, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            own = [(self._entry.pk, *row) for row in rows]
            with self._lease.step():
                insert_rows(StagedAnswer, ("imported_in", *columns), own)

    def _insert_items(self, rows: Sequence[Row], has_labels: bool) -> None:
        items = Item.objects.filter(project=self.project)
        last_id = (items.aggregate(last=Max("id"))["last"] or 0) if has_labels else 0
        with self._lease.step():
            insert_rows(Item, _ITEM_COLUMNS, rows)
            if has_labels:
                labeled = items.filter(id__gt=last_id, label__isnull=False).order_by("id")
                self._record_labels(list(labeled.values_list("id", "label")))

    def _record_labels(self, labels: Sequence[Row]) -> None:
        shared, now = ("item", "label", "project", "created_at", "source"), timezone.now()
        pairs = [(*pair, self.project.pk, now, Source.IMPORT.value) for pair in labels]
        insert_rows(
            Decision,
            (*shared, "imported_in", "changes_label", "review_count", "state", "reason"),
            [(*pair, self._entry.pk, True, 0, *_LABELED[:2]) for pair in pairs],
        )
        insert_rows(
            OutboxEvent,
            (*shared, "topic", "sequence", "batch"),
            [(*pair, Topic.FINAL.value, 1, self._batch) for pair in pairs],
        )


def discard_staged(lease: Lease, entry: Import) -> None:
    project = Project.objects.get(pk=entry.project_id)
    compared = ComparedModel.objects.filter(imported_in=entry)
    for rows in (
        StagedAnswer.objects.filter(imported_in=entry),
        Prediction.objects.filter(contender__in=compared),
    ):
        for chunk in rows_in_chunks(rows):
            with lease.step():
                delete_rows(rows.model, "id", [pk for (pk,) in chunk])
    unpublished = Item.objects.filter(project=project, batch__gt=project.published_batch)
    for chunk in rows_in_chunks(unpublished, "data"):
        item_ids = [pk for pk, _ in chunk]
        with lease.step():
            delete_rows(Decision, "item", item_ids)
            delete_rows(OutboxEvent, "item", item_ids)
            delete_rows(Item, "id", item_ids)
            for item_id, data in chunk:
                delete_images(item_id, data)
    with lease.step():
        compared.delete()
        LabelClass.objects.filter(project=project, published=False).delete()

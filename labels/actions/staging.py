"""Writing a file's contents where nobody sees them yet, and taking them away again."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Max
from django.utils import timezone

from labels.actions.classes import add_classes
from labels.actions.jobs import Progress
from labels.actions.leases import Lease
from labels.actions.matching import EXAMPLES, Matcher
from labels.errors import Invalid
from labels.formats import (
    REPEATS_LABEL,
    FileOptions,
    ItemFile,
    ItemRecord,
    NewField,
    ReviewFile,
    ReviewRecord,
    agrees_with,
    batched,
    in_blocks,
)
from labels.models import Decision, Field, Import, Item, LabelClass, Project, StagedAnswer
from labels.models.bulk import delete_rows, insert_rows
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.rules.flows import Reason
from labels.rules.words import NEVER_SHOWN, FieldKind, Source, State

# A step holds SQLite's write lock, so it is kept to a few tens of milliseconds.
ROWS_PER_STEP = 2000


@dataclass
class Staged:
    summary: str
    notes: list[str]
    new_items: int = 0
    fields: Sequence[NewField] = ()
    leaking_fields: Sequence[str] = ()
    """Existing fields that have turned out to give the labels away."""


def stage_items(lease: Lease, entry: Import, path: Path, progress: Progress) -> Staged:
    project = Project.objects.get(pk=entry.project_id)
    file_options = FileOptions(**entry.options)
    if file_options.gold and not file_options.label_column:
        raise Invalid("Gold items need their labels. Name the column with --label-column.")
    file = ItemFile(
        path,
        file_options,
        fields={each.name: FieldKind(each.kind) for each in project.fields},
        classes=[each.name for each in project.classes],
    )
    class_ids = _stage_classes(lease, project, file.new_classes)
    fields: list[Field | NewField] = [*project.fields, *file.new_fields]
    output_fields = [each.name for each in fields if each.kind in NEVER_SHOWN]
    matcher = Matcher(project, class_ids, output_fields)
    content_fields = {each.name for each in project.fields}.difference(output_fields)
    has_content = bool(set(file.field_names).difference(output_fields if content_fields else ()))
    done = 0
    for records in in_blocks(file, ROWS_PER_STEP):
        new, labels, outputs = matcher.sort_out(records)
        if new and project.published_batch and project.fields and not has_content:
            what = "probabilities or embeddings" if file.field_names else "labels"
            raise _unknown_items(entry, what, [f"row {each.row} ({each.id!r})" for each in new])
        with lease.step():
            _insert_items(project, entry, new, class_ids)
            if file_options.gold:
                labels = _labels_of(project, records, class_ids)
            staged = [(entry.pk, item_id, label_id, "") for item_id, label_id in labels]
            insert_rows(StagedAnswer, ("imported_in", "item", "label", "reviewer"), staged)
            updates = [(entry.pk, item_id, "", values) for item_id, values in outputs]
            insert_rows(StagedAnswer, ("imported_in", "item", "reviewer", "outputs"), updates)
        done += len(records)
        progress(f"Importing: {done:,} of {file.count:,} rows.")

    leaks = dict.fromkeys(matcher.echoes.fields(), REPEATS_LABEL)
    if file.label_field:
        leaks[file.label_field] = "holds the labels"
    notes = [*file.notes, *_class_notes(file.new_classes), *matcher.notes()]
    notes += [
        f"The field {name!r} {reason}, so it is now hidden and unused until the lead enables it."
        for name, reason in leaks.items()
    ]
    new_items, labeled = matcher.counts["new"], matcher.counts["labeled"]
    shown = {each.name for each in fields if each.shown}
    if new_items > labeled and not project.show_ids and shown.isdisjoint(file.field_names):
        notes.append("No column of this file is shown, so reviewers would get blank items.")
    if file_options.gold and new_items and (lacking := sorted(shown.difference(file.field_names))):
        notes.append(f"The gold items lack {', '.join(lacking)}, which reviewers may notice.")
    summary = f"Imported {_plural(new_items, 'item')}, {labeled:,} with a label."
    if not new_items:
        summary = f"No new items. Labeled {_plural(matcher.counts['relabeled'], 'existing item')}."
    # Items that exist keep their content, so only new ones can bring any other field.
    has_outputs = bool(matcher.counts["outputs"])
    brought = [
        each
        for each in file.new_fields
        if new_items or (has_outputs and each.name in output_fields)
    ]
    return Staged(summary, notes, new_items, brought, list(leaks))


def stage_reviews(lease: Lease, entry: Import, path: Path, progress: Progress) -> Staged:
    project = Project.objects.get(pk=entry.project_id)
    classes = [each.name for each in project.classes]
    file = ReviewFile(path, FileOptions(**entry.options), classes=classes)
    class_ids = _stage_classes(lease, project, file.new_classes)
    done = 0
    for pairs in with_item_ids(project, entry, file, "reviews"):
        rows = [
            (entry.pk, item_id, class_ids[each.label], each.reviewer) for each, item_id in pairs
        ]
        with lease.step():
            insert_rows(StagedAnswer, ("imported_in", "item", "label", "reviewer"), rows)
        done += len(rows)
        progress(f"Importing: {done:,} of {file.count:,} reviews.")
    summary = f"Read {_plural(file.count, 'review')}."
    return Staged(summary, [*file.notes, *_class_notes(file.new_classes)])


def with_item_ids(
    project: Project, entry: Import, file: ReviewFile, what: str
) -> Iterator[list[tuple[ReviewRecord, int]]]:
    """The file's records in batches, each with its item. Unknown items refuse the whole file."""
    unknown: list[str] = []
    for records in batched(file, ROWS_PER_STEP):
        known = items_of(project).filter(external_id__in={each.item_id for each in records})
        item_ids = dict(known.values_list("external_id", "id"))
        unknown += [
            f"row {each.row} ({each.item_id!r})" for each in records if each.item_id not in item_ids
        ]
        if len(unknown) >= EXAMPLES:
            break
        if not unknown:
            yield [(each, item_ids[each.item_id]) for each in records]
    if unknown:
        raise _unknown_items(entry, what, unknown)


def discard_staged(lease: Lease, entry: Import) -> None:
    project = Project.objects.get(pk=entry.project_id)
    for chunk in rows_in_chunks(StagedAnswer.objects.filter(imported_in=entry)):
        with lease.step():
            delete_rows(StagedAnswer, "id", [pk for (pk,) in chunk])
    unpublished = Item.objects.filter(project=project, batch__gt=project.published_batch)
    for chunk in rows_in_chunks(unpublished):
        item_ids = [pk for (pk,) in chunk]
        with lease.step():
            delete_rows(Decision, "item", item_ids)
            delete_rows(Item, "id", item_ids)
    with lease.step():
        LabelClass.objects.filter(project=project, published=False).delete()


def _insert_items(
    project: Project, entry: Import, records: list[ItemRecord], class_ids: dict[str | None, int]
) -> None:
    unlabeled = (State.OPEN.value, Reason.NEEDS_REVIEW.value, "")
    labeled = (State.FINAL.value, Reason.IMPORTED.value, Source.IMPORT.value)
    constant = (project.pk, project.published_batch + 1, "", 0, 0, 0)
    has_labels = any(each.label is not None for each in records)
    items = Item.objects.filter(project=project)
    last_id = (items.aggregate(last=Max("id"))["last"] or 0) if has_labels else 0
    insert_rows(
        Item,
        (
            *("project", "batch", "route", "slots", "review_count", "hold_count"),
            *("external_id", "data", "priority", "shuffle", "draw", "label", "given"),
            *("state", "reason", "source"),
        ),
        (
            (
                *constant,
                *(each.id, each.data, each.priority, random.getrandbits(31), random.random()),
                *(class_ids.get(each.label),) * 2,
                *(unlabeled if each.label is None else labeled),
            )
            for each in records
        ),
    )
    if has_labels:
        step = (project.pk, entry.pk, timezone.now(), True, 0, *labeled)
        just_labeled = items.filter(id__gt=last_id, label__isnull=False).order_by("id")
        insert_rows(
            Decision,
            (
                *("item", "label", "project", "imported_in", "created_at", "changes_label"),
                *("review_count", "state", "reason", "source"),
            ),
            [(*pair, *step) for pair in just_labeled.values_list("id", "label")],
        )


def _labels_of(
    project: Project, records: list[ItemRecord], class_ids: dict[str | None, int]
) -> list[tuple[int, int]]:
    """(item, class) for every labeled record, whether or not its item has that label already."""
    labeled = {each.id: each for each in records if each.label is not None}
    stored = Item.objects.filter(project=project, external_id__in=labeled)
    return [
        (pk, class_ids[labeled[key].label])
        for pk, key, data in stored.values_list("id", "external_id", "data")
        if agrees_with(labeled[key].data, data)
    ]


def _stage_classes(lease: Lease, project: Project, names: list[str]) -> dict[str | None, int]:
    with lease.step():
        added = add_classes(project, names, published=False)
    return {
        **{each.name: each.pk for each in project.classes},
        **{name: each.pk for name, each in zip(names, added, strict=True)},
    }


def _unknown_items(entry: Import, what: str, places: list[str]) -> Invalid:
    return Invalid(
        f"{entry.file_name} has {what} of items that the project does not have, first in "
        f"{', '.join(places[:EXAMPLES])}. Import the items first. Nothing was stored."
    )


def _class_notes(names: list[str]) -> list[str]:
    return [f"The file named the classes: {', '.join(names)}."] if names else []


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

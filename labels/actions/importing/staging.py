"""Reading a file into a staging area, and summing up what it changes in the project."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, islice

from labels.actions.importing.identifying import has_all_items, ids_by_content, incidental_fields
from labels.actions.importing.matching import Matcher
from labels.actions.importing.staging_area import DryArea
from labels.actions.jobs.dispatch import Progress
from labels.errors import Invalid
from labels.formats import FileOptions, FileSource, ItemFile, in_blocks, open_table, quote
from labels.formats.limits import MAX_COLUMNS
from labels.formats.peers import doccano, judgments
from labels.formats.schema.items import NewField
from labels.formats.schema.leaks import REPEATS_LABEL
from labels.formats.schema.reviews import ParsedReview, ReviewFile
from labels.formats.tables.table import Table
from labels.models import Field, Import
from labels.rules.enums import NEVER_SHOWN, FieldKind, name_key

# A step holds SQLite's write lock, so it is kept to a few tens of milliseconds.
ROWS_PER_STEP = 2000
MOST_MODELS = 100
_ITEM_OPTIONS = ("priority_column", "probabilities", "gold")


@dataclass
class Staged:
    summary: str
    notes: list[str]
    counts: Counter[str]
    fields: Sequence[NewField] = ()
    leaking_fields: Sequence[str] = ()
    """Existing fields that have turned out to give the labels away."""
    other_content: Collection[str] = ()
    """The file's ids that the project has for other items."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The project's id for each of the file's that it does not keep."""


def stage(
    area: DryArea, kind: str, source: FileSource, options: FileOptions, progress: Progress
) -> Staged:
    if options.classes and not area.class_ids:
        area.add_classes([name.strip() for name in options.classes.split(",") if name.strip()])
    table = open_table(source, options, list(area.class_ids))
    if kind == Import.Kind.PREDICTIONS:
        options.refuse([*_ITEM_OPTIONS, "reviewer", "reviewers"], "predictions")
        return _stage_predictions(area, table, options, progress)
    is_reviews = kind == Import.Kind.REVIEWS
    if is_reviews and not table.has_reviews:
        table = _with_its_items(area, table) or table
    if table.has_reviews:
        options.refuse(["gold"], "a file with reviews")
        return _stage_both(area, table, options, progress)
    if is_reviews:
        options.refuse(_ITEM_OPTIONS, "a file of reviews")
        return _stage_reviews(area, table, options, progress)
    options.refuse(["reviewer", "reviewer_column"], "items that come with no reviews")
    return _stage_items(area, table, options, progress)


def _with_its_items(area: DryArea, table: Table) -> Table | None:
    """Read a table of reviews as items and reviews, if it has items that the project lacks."""
    project = area.project
    id_key = judgments.id_key_of(table)
    if export := doccano.detect([table]):
        return export
    if not id_key or has_all_items(project, table, id_key):
        return None
    fields = [each.name for each in project.fields] if project.published_batch else None
    return judgments.detect(table, fields)


def _stage_items(area: DryArea, table: Table, options: FileOptions, progress: Progress) -> Staged:
    project = area.project
    kinds = {each.name: FieldKind(each.kind) for each in project.fields}
    file = ItemFile(table, options, fields=kinds, classes=list(area.class_ids), progress=progress)
    if options.gold and not file.has_labels:
        raise Invalid("Gold items need their labels. Name the column with --label-column.")
    if len(kinds) + len(file.new_fields) > MAX_COLUMNS:
        raise Invalid(f"A project may have {MAX_COLUMNS:,} fields, and this file would add more.")
    area.add_classes(file.new_classes)
    fields: list[Field | NewField] = [*project.fields, *file.new_fields]
    output_fields = [each.name for each in fields if each.kind in NEVER_SHOWN]
    incidental = incidental_fields(project, table, file.field_names, output_fields)
    matcher = Matcher(
        project, area.class_ids, output_fields, incidental, restates_labels=options.gold
    )
    renamed: dict[str, str] = {}
    id_notes: list[str] = []
    if project.published_batch and not table.has_own_ids:
        identifying = set(file.field_names).difference(output_fields, incidental)
        matched, fresh = ids_by_content(project, file, identifying)
        renamed = matched | fresh
        id_notes += _id_notes("Found by their content, under another id", matched)
        id_notes += _id_notes("Given a new id, because another item has theirs", fresh)
    content_fields = set(kinds).difference(output_fields)
    has_content = bool(set(file.field_names).difference(output_fields if content_fields else ()))
    only_adds = table.only_adds or (bool(project.fields) and not has_content)
    done = 0
    for records in in_blocks(file, ROWS_PER_STEP):
        if renamed:
            records[:] = [each._replace(id=renamed.get(each.id, each.id)) for each in records]
        new, labels, outputs = matcher.match(records)
        for record in new if only_adds else ():
            _report_unknown(table, file.id_column, record.row, record.id)
        table.faults.check()
        area.add_items(new)
        if options.gold:
            item_ids = area.item_ids([each.id for each in new])
            labeled = [(each.id, each.label) for each in new if each.label and each.id in item_ids]
            labels += [(item_ids[key], area.class_ids[label]) for key, label in labeled]
        area.add_labels(labels)
        area.add_outputs(outputs)
        done += len(records)
        progress(f"{area.doing}: {done:,} of {file.count:,} rows.")

    leaks = dict.fromkeys(matcher.leak_detector.fields(), REPEATS_LABEL)
    if file.label_field:
        leaks[file.label_field] = "holds the labels"
    notes = [*file.notes, *_class_notes(file.new_classes), *matcher.notes(), *id_notes]
    notes += [
        f"The field {name!r} {reason}, so it is now hidden and unused until the lead enables it."
        for name, reason in leaks.items()
    ]
    counts = matcher.counts
    new_items, shown = counts["new"], {each.name for each in fields if each.shown}
    shows_nothing = not project.show_ids and shown.isdisjoint(file.field_names)
    if new_items > counts["labeled"] and shows_nothing:
        notes.append("No column of this file is shown, so reviewers would get blank items.")
    if options.gold and new_items and (lacking := sorted(shown.difference(file.field_names))):
        notes.append(f"The gold items lack {', '.join(lacking)}, which reviewers may notice.")
    summary = f"Imported {_plural(new_items, 'item')}, {counts['labeled']:,} with a label."
    if not new_items:
        summary = f"No new items. Labeled {_plural(counts['relabeled'], 'existing item')}."
    # Items that exist keep their content, so only new ones can bring any other field.
    updated = output_fields if counts["outputs"] else []
    brought = [each for each in file.new_fields if new_items or each.name in updated]
    return Staged(summary, notes, counts, brought, list(leaks), matcher.other_content, renamed)


def _stage_reviews(area: DryArea, table: Table, options: FileOptions, progress: Progress) -> Staged:
    file = ReviewFile(table, options, classes=list(area.class_ids))
    area.add_classes(file.new_classes)
    for records, item_ids in _with_known_items(area, table, file, progress):
        area.add_reviews(records, item_ids)
    notes = [*file.notes, *_class_notes(file.new_classes)]
    return Staged(f"Read {_plural(file.count, 'review')}.", notes, Counter(reviews=file.count))


def _stage_both(area: DryArea, table: Table, options: FileOptions, progress: Progress) -> Staged:
    """Stage another tool's export. Its answers are read first, since they may name the classes."""
    reading = FileOptions(reviewer=options.reviewer)
    file = ReviewFile(table.reviews(), reading, classes=list(area.class_ids))
    area.add_classes(file.new_classes)
    items = _stage_items(area, table, options, progress)

    def add(reviews: Iterator[ParsedReview]) -> int:
        count = 0
        if ids := items.renamed:
            reviews = (row._replace(item_id=ids.get(row.item_id, row.item_id)) for row in reviews)
        # A review of other content says nothing about the item that has the id here.
        fitting = (each for each in reviews if each.item_id not in items.other_content)
        for records in batched(fitting, ROWS_PER_STEP):
            area.add_reviews(records, area.item_ids({each.item_id for each in records}))
            count += len(records)
            progress(f"{area.doing}: {count:,} of {file.count:,} reviews.")
        return count

    count = add(iter(file))
    notes = [*items.notes, *file.notes, *_class_notes(file.new_classes)]
    if count < file.count:
        notes.append(f"Left out, as reviews of that other content: {file.count - count:,}.")
    if file.rejected:
        notes.append(f"Left out, as rejected answers: {file.rejected:,}.")
        members = set(map(name_key, area.project.members.values_list("name", flat=True)))
        add(each for each in file.rejections() if name_key(each.reviewer) in members)
    new_items = _plural(items.counts["new"], "item")
    summary = f"Imported {new_items}, and read {_plural(count, 'review')}."
    items.counts["reviews"] = count
    return replace(items, summary=summary, notes=notes)


def _stage_predictions(
    area: DryArea, table: Table, options: FileOptions, progress: Progress
) -> Staged:
    """Stage models' predictions. They are read as reviews, with each model as a reviewer."""
    if not area.class_ids:
        raise Invalid("Import the labeled items before the models' predictions.")
    file = ReviewFile(table, options, classes=list(area.class_ids), of_people=False)
    predicted: dict[str, set[int]] = {}
    for records, item_ids in _with_known_items(area, table, file, progress):
        for each in records:
            own = predicted.setdefault(each.reviewer, set())
            if len(predicted) > MOST_MODELS:
                cause = f"a file may hold {MOST_MODELS} models, and this has more."
                table.faults.stop(each.row, cause)
            if item_ids[each.item_id] in own:
                cause = f"this repeats {each.reviewer}'s prediction for {quote(each.item_id)}."
                table.faults.add(each.row, cause)
            own.add(item_ids[each.item_id])
        table.faults.check()
        area.add_predictions([each for each in records if each.label], item_ids)
    summary = f"Read the predictions of {', '.join(predicted)}."
    return Staged(summary, file.notes, Counter(predictions=file.count))


def _with_known_items(
    area: DryArea, table: Table, file: ReviewFile, progress: Progress
) -> Iterator[tuple[tuple[ParsedReview, ...], dict[str, int]]]:
    """Yield the reviews in batches, with their items. An unknown item refuses the whole file."""
    done, is_sound = 0, True
    for records in batched(file, ROWS_PER_STEP):
        item_ids = area.item_ids({each.item_id for each in records})
        for each in records:
            if each.item_id not in item_ids:
                is_sound = False
                _report_unknown(table, file.id_column, each.row, each.item_id)
        if is_sound:
            yield records, item_ids
        done += len(records)
        progress(f"{area.doing}: {done:,} of {file.count:,} answers.")
    table.faults.check()


def _report_unknown(table: Table, column: str | None, row: int, item_id: str) -> None:
    cause = f"the project has no item {quote(item_id)}. Import the items first."
    table.faults.add(row, cause, column)


def _id_notes(what: str, ids: Mapping[str, str]) -> list[str]:
    examples = [f"{key!r} is {own!r}" for key, own in islice(ids.items(), 2)]
    if len(ids) > 2:
        examples.append("…")
    return [f"{what}: {len(ids):,} ({', '.join(examples)})."] if ids else []


def _class_notes(names: list[str]) -> list[str]:
    return [f"The file named the classes: {', '.join(names)}."] if names else []


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

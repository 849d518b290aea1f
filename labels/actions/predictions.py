"""Importing other models' predictions, to rank the models on a cleaned test set."""

from collections import Counter
from pathlib import Path

from labels.actions.jobs import Progress
from labels.actions.leases import Lease
from labels.actions.staging import Staged, with_item_ids
from labels.errors import Invalid
from labels.formats import FileOptions, ReviewFile
from labels.models import Contender, Import, Prediction, Project
from labels.models.bulk import delete_rows, insert_rows
from labels.queries.chunks import rows_in_chunks

MOST_MODELS = 100


def stage_predictions(lease: Lease, entry: Import, path: Path, progress: Progress) -> Staged:
    """The file is read like one of reviews, in which each model is a reviewer."""
    project = Project.objects.get(pk=entry.project_id)
    class_ids = {each.name: each.pk for each in project.classes}
    if not class_ids:
        raise Invalid("Import the labeled items before the models' predictions.")
    file = ReviewFile(path, FileOptions(**entry.options), classes=list(class_ids))
    contenders: dict[str, int] = {}
    seen: set[tuple[int, int]] = set()
    counts: Counter[str] = Counter()
    for pairs in with_item_ids(project, entry, file, "predictions"):
        with lease.step():
            rows = []
            for each, item_id in pairs:
                if each.reviewer not in contenders:
                    if len(contenders) == MOST_MODELS:
                        raise Invalid(f"A file may hold {MOST_MODELS} models, and this has more.")
                    contenders[each.reviewer] = Contender.objects.create(
                        imported_in=entry, name=each.reviewer
                    ).pk
                if (key := (contenders[each.reviewer], item_id)) in seen:
                    raise Invalid(
                        f"Row {each.row} repeats {each.reviewer}'s prediction for {each.item_id!r}."
                    )
                seen.add(key)
                counts[each.reviewer] += 1
                rows.append((*key, class_ids[each.label]))
            insert_rows(Prediction, ("contender", "item", "label"), rows)
        progress(f"Importing: {counts.total():,} of {file.count:,} predictions.")
    return Staged(f"Read the predictions of {', '.join(contenders)}.", file.notes)


def discard_predictions(lease: Lease, entry: Import) -> None:
    contenders = Contender.objects.filter(imported_in=entry)
    for chunk in rows_in_chunks(Prediction.objects.filter(contender__in=contenders)):
        with lease.step():
            delete_rows(Prediction, "id", [pk for (pk,) in chunk])
    with lease.step():
        contenders.delete()

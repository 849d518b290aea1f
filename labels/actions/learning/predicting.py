"""Scoring rows that are no items of the project. This module loads the numeric libraries."""

from collections.abc import Iterator
from functools import lru_cache

from django.core.files.storage import default_storage

from labels.actions.jobs.dispatch import request_job
from labels.errors import Conflict, Invalid
from labels.formats import FileOptions, FileSource, ItemFile, decode_floats, in_blocks, open_table
from labels.formats.filetypes.json_format import JsonListTable
from labels.models import Job, Project
from labels.training import Model, StaleModel


def score_file(
    model: Model, source: FileSource, options: FileOptions
) -> Iterator[tuple[str, list[float]]]:
    """Yield each row's id and probabilities, in the order of the model's classes."""
    table = open_table(source, options, model.classes)
    rows = ItemFile(table, options, fields=model.kinds, classes=model.classes)
    if missing := [name for name in model.features.useful if name not in rows.field_names]:
        raise Invalid(f"The model needs these columns, which no row has: {', '.join(missing)}.")
    for block in in_blocks(rows):
        scores = model.score(decode_floats(each.data) for each in block).astype(float).round(6)
        yield from zip((each.id for each in block), scores.tolist(), strict=True)


def score_with_current_model(
    project: Project, source: FileSource
) -> list[tuple[str, dict[str, float]]]:
    """Score each row, and give its id and probabilities by the classes' names as they are now."""
    run = project.run
    if run is None or not run.model:
        raise Conflict(
            "The project has no model yet. A run makes one from labels and a used field."
        )
    try:
        model = _loaded(run.model.name or "", run.started_at)
    except StaleModel, FileNotFoundError:
        request_job(project.pk, Job.Kind.RETRAIN, "stored model unusable")
        raise Conflict(
            "The stored model cannot be loaded, so a new run has been asked for."
        ) from None
    options = FileOptions(encoding="utf-8")
    needed = {name: model.kinds[name] for name in model.features.useful}
    JsonListTable(source, options).require_in_each_row(needed)
    names = project.class_names

    def by_name(scores: list[float]) -> dict[str, float]:
        summed = dict.fromkeys((each.name for each in project.classes), 0.0)
        for class_id, score in zip(run.class_ids, scores, strict=True):
            summed[names[class_id]] += score
        return summed

    return [(key, by_name(scores)) for key, scores in score_file(model, source, options)]


@lru_cache(maxsize=2)
def _loaded(name: str, started_at: object) -> Model:
    """Load a model. The time tells apart two files of one name, as after a restore."""
    with default_storage.open(name) as stored:
        return Model.from_bytes(stored.read())

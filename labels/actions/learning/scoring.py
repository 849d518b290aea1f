"""Scores for the items that arrive between runs."""

from django.db.models import Max

from labels.actions.jobs.dispatch import request_job
from labels.actions.jobs.leases import Lease
from labels.db.bulk import insert_rows
from labels.formats import decode_floats
from labels.models import Job, Project, ReviewerStats, Run, Score
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import whole_data
from labels.training import Model, StaleModel

SCORES_PER_STEP = 5000


def score_new_items(lease: Lease) -> None:
    project = Project.objects.get(pk=lease.project_id)
    run = project.run
    if run is None or not run.model or run.scored_batch >= project.published_batch:
        return
    try:
        with run.model.open("rb") as stored:
            model = Model.from_bytes(stored.read())
    except StaleModel, FileNotFoundError:
        request_job(project.pk, Job.Kind.RETRAIN, "stored model unusable")
        return

    # Items are scored in id order, so an attempt that was killed resumes after its last one.
    last_scored = Score.objects.filter(run=run).aggregate(last=Max("item"))["last"] or 0
    for chunk in rows_in_chunks(items_of(project).filter(id__gt=last_scored), "data"):
        scores = model.score(decode_floats(whole_data(*row)) for row in chunk).tolist()
        rows = [
            (run.pk, item_id, Score.pack(score))
            for (item_id, _), score in zip(chunk, scores, strict=True)
        ]
        with lease.step():
            insert_rows(Score, ("run", "item", "probabilities"), rows)
    with lease.step():
        Run.objects.filter(pk=run.pk).update(scored_batch=project.published_batch)


def drop_scores(lease: Lease, run: Run) -> None:
    scores = Score.objects.filter(run=run)
    while ids := list(scores.order_by("item_id").values_list("item", flat=True)[:SCORES_PER_STEP]):
        with lease.step():
            scores.filter(item__lte=ids[-1]).delete()
    with lease.step():
        ReviewerStats.objects.filter(run=run).delete()

"""One retraining, from the database to published scores and flags."""

import logging
from dataclasses import asdict

import numpy as np
from django.core.files.base import ContentFile
from django.utils import timezone

from labels.actions.flagging import refresh_flags
from labels.actions.jobs import Progress, doing_job, request_job, silent
from labels.actions.leases import MAX_ATTEMPTS, Lease, LeaseLost, describe
from labels.actions.locks import lock_project
from labels.actions.scoring import SCORES_PER_STEP, drop_scores
from labels.models import Job, Project, Run, Score
from labels.models.bulk import Row, insert_rows
from labels.queries.assessment import Assessor, Standing
from labels.queries.changes import last_visible_change
from labels.queries.chunks import batched
from labels.queries.snapshot import ProjectSnapshot, snapshot_of
from labels.rules.flows import Flow
from labels.training import NotEnoughLabels, Training, train

logger = logging.getLogger(__name__)


def retrain_now(project: Project, progress: Progress = silent) -> Run:
    with doing_job(project.pk, Job.Kind.RETRAIN, "command", progress) as lease:
        return retrain(lease, progress)


def retrain(lease: Lease, progress: Progress = silent) -> Run:
    """However it ends, the last good run stays in force until a new one is published."""
    project = Project.objects.get(pk=lease.project_id)
    with lease.step():
        project.runs.filter(state=Run.State.RUNNING).update(
            state=Run.State.FAILED,
            message="The process stopped before the run had finished.",
            finished_at=timezone.now(),
        )
        run = Run.objects.create(
            project=project,
            cause=lease.cause,
            started_at=timezone.now(),
            last_decision_id=last_visible_change(project),
        )
    try:
        if lease.attempts > MAX_ATTEMPTS:
            message = f"The worker died {MAX_ATTEMPTS} times on this run. It may lack memory."
            _end(lease, run, Run.State.FAILED, message)
        else:
            _train_and_publish(lease, run, progress)
    except NotEnoughLabels as refusal:
        _end(lease, run, Run.State.SKIPPED, str(refusal))
    except LeaseLost:
        raise
    except KeyboardInterrupt:
        _end(lease, run, Run.State.FAILED, "The run was cancelled.")
        raise
    except Exception as error:
        logger.exception("Run %s failed", run.pk)
        _end(lease, run, Run.State.FAILED, f"The run failed. {describe(error)}")
    _drop_outdated_runs(lease)
    return Run.objects.get(pk=run.pk)


def _train_and_publish(lease: Lease, run: Run, progress: Progress) -> None:
    project = Project.objects.get(pk=lease.project_id)
    snapshot = snapshot_of(project)
    progress(f"Training on {np.count_nonzero(snapshot.data.labels >= 0):,} labels.")
    training = train(snapshot.data)

    run.class_ids = snapshot.class_ids
    run.scored_batch = project.published_batch
    run.parameters, run.figures, run.notes = training.parameters, training.figures, training.notes
    if training.why_closed and project.flow == Flow.GATED:
        run.notes.append(training.why_closed)
    run.weights = asdict(training.weights)
    if training.gate:
        run.thresholds = [training.gate.thresholds.get(at) for at in range(len(run.class_ids))]
        run.overturn_rate = training.gate.overturn_rate
    run.model.save(f"run-{run.pk}.skops", ContentFile(training.model.to_bytes()), save=False)
    with lease.step():
        run.save()

    progress(f"Storing {len(snapshot.item_ids):,} scores.")
    assessor = Assessor(run)
    columns = ("run", "item", "probabilities", "doubted", "proposed", "suspicion")
    for positions in batched(range(len(snapshot.item_ids)), SCORES_PER_STEP):
        rows = [(run.pk, *_score_row(snapshot, training, assessor, at)) for at in positions]
        with lease.step():
            insert_rows(Score, columns, rows)

    labeled, flagged = np.count_nonzero(snapshot.data.labels >= 0), training.flagged.sum()
    with lease.step():
        project = lock_project(project.pk)
        project.run = run
        project.save(update_fields=["run"])
        _mark(run, Run.State.DONE, f"Trained on {labeled:,} labels, and flagged {flagged:,}.")
        refresh_flags(project.pk)
        if project.published_batch > run.scored_batch:
            request_job(project.pk, Job.Kind.SCORE)


def _score_row(snapshot: ProjectSnapshot, training: Training, assessor: Assessor, at: int) -> Row:
    item_id, packed = snapshot.item_ids[at], Score.pack(training.scores[at].tolist())
    if not training.flagged[at]:
        return item_id, packed, None, None, None
    class_ids, data = snapshot.class_ids, snapshot.data
    label_id = class_ids[data.labels[at]]
    given_id = class_ids[data.given[at]] if data.given[at] >= 0 else None
    answers = np.repeat(class_ids, data.votes[at]).tolist()
    standing = Standing(item_id, label_id, "", given_id)
    suspicion = assessor.suspicion(standing, Score.unpack(packed), answers)
    return item_id, packed, label_id, class_ids[training.proposed[at]], suspicion


def _end(lease: Lease, run: Run, state: Run.State, message: str) -> None:
    with lease.step():
        _mark(run, state, message)


def _mark(run: Run, state: Run.State, message: str) -> None:
    running = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING)
    running.update(state=state, message=message, finished_at=timezone.now())


def _drop_outdated_runs(lease: Lease) -> None:
    """Free the scores and models of runs that nothing reads any more. Their records stay.

    The run before the one in force is spared, because an export may still be reading it.
    """
    runs = Run.objects.filter(project=lease.project_id)
    spared = list(runs.filter(state=Run.State.DONE).order_by("-id").values_list("id")[:2])
    for run in runs.exclude(pk__in=[pk for (pk,) in spared]).exclude(model=""):
        drop_scores(lease, run)
        run.model.delete(save=False)
        with lease.step():
            run.save(update_fields=["model"])

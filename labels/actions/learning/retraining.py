"""One retraining, from the database to published scores and flags."""

import logging
from functools import partial

import numpy as np
from django.utils import timezone

from labels.actions.delivery.outbox import add_run_event
from labels.actions.jobs.dispatch import (
    Progress,
    doing_job,
    follow_up_of,
    request_job,
    request_job_now,
    silent,
)
from labels.actions.jobs.leases import MAX_ATTEMPTS, Lease, LeaseLost, describe
from labels.actions.learning.results import store_results
from labels.actions.learning.scoring import drop_scores
from labels.actions.locks import lock_project
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.spending import AFTER_A_RUN
from labels.actions.reviewing.spot_checks import draw_checks
from labels.db.outages import outage_in, will_pass
from labels.models import Job, Project, Run
from labels.queries.access import require_unarchived
from labels.queries.learning.snapshot import snapshot_of
from labels.queries.reviewing.changes import last_visible_change
from labels.training import NotEnoughLabels, read_inputs, train

logger = logging.getLogger(__name__)


def retrain_now(project: Project, progress: Progress = silent) -> Run:
    require_unarchived(project)
    with doing_job(project.pk, Job.Kind.RETRAIN, "command", progress) as lease:
        return retrain(lease, progress)


def retrain(lease: Lease, progress: Progress | None = None) -> Run:
    """Train and publish a run. Until one is published, the last good run stays in force."""
    progress = progress or lease.report
    project = Project.objects.get(pk=lease.project_id)
    with lease.step():
        lock_project(project.pk)
        for killed in project.runs.filter(state=Run.State.RUNNING):
            _mark(killed, Run.State.FAILED, "The process stopped before the run had finished.")
        run = project.runs.filter(state=Run.State.QUEUED).first() or Run(project=project)
        run.state, run.cause, run.started_at = Run.State.RUNNING, lease.cause, timezone.now()
        run.last_decision_id = last_visible_change(project)
        run.save()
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
        if will_pass(error):
            raise
        logger.exception("Run %s failed", run.pk)
        _end(lease, run, Run.State.FAILED, f"The run failed. {outage_in(error) or describe(error)}")
    if follow_up := follow_up_of(Project.objects.get(pk=project.pk)):
        with lease.step():
            request_job_now(project.pk, follow_up, AFTER_A_RUN)
    draw_checks(lease)
    _drop_outdated_runs(lease)
    return Run.objects.get(pk=run.pk)


def _train_and_publish(lease: Lease, run: Run, progress: Progress) -> None:
    project = Project.objects.get(pk=lease.project_id)
    snapshot = snapshot_of(project)
    progress(f"Reading the items, with {np.count_nonzero(snapshot.data.labels >= 0):,} labels.")
    training = train(snapshot.data, partial(read_inputs, snapshot.content), progress=progress)
    store_results(lease, run, project, snapshot, training, progress)

    labeled, flagged = training.figures["labeled"], training.figures["flags"]
    with lease.step():
        project = lock_project(project.pk)
        project.run = run
        project.save(update_fields=["run"])
        _mark(run, Run.State.DONE, f"Trained on {labeled:,} labels, and flagged {flagged:,}.")
        refresh_flags(project.pk)
        if project.published_batch > run.scored_batch:
            request_job(project.pk, Job.Kind.SCORE)


def _end(lease: Lease, run: Run, state: Run.State, message: str) -> None:
    with lease.step():
        _mark(run, state, message)


def _mark(run: Run, state: Run.State, message: str) -> None:
    running = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING)
    if running.update(state=state, message=message, finished_at=timezone.now()):
        add_run_event(run)
        logger.info("Run %s is %s", run.pk, state)


def _drop_outdated_runs(lease: Lease) -> None:
    """Free the scores and models of runs that nothing reads any more. The runs themselves stay.

    The run before the one in force is spared, because an export may still be reading it.
    """
    runs = Run.objects.filter(project=lease.project_id, finished_at__isnull=False)
    spared = list(runs.filter(state=Run.State.DONE).order_by("-id").values_list("id")[:2])
    for run in runs.exclude(pk__in=[pk for (pk,) in spared]).filter(is_dropped=False):
        drop_scores(lease, run)
        run.model.delete(save=False)
        run.is_dropped = True
        with lease.step():
            run.save(update_fields=["model", "is_dropped"])

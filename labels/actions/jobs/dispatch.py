"""Asking for background work, and doing it. The broker only wakes a worker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import connection, transaction
from django.utils import timezone

from labels.actions.jobs.handlers import HANDLERS
from labels.actions.jobs.leases import Lease, LeaseLost, describe
from labels.errors import NotFound
from labels.models import Job, Project, Run
from labels.models.jobs import LONG_WORK
from labels.queries.access import existing_projects
from labels.queries.workers import worker_is_running

# Lazy, so that a process loads Celery only once it needs it.
# isort: split
lazy from labels.broker import app

logger = logging.getLogger(__name__)

# Shows a person who is waiting how far the work has got.
Progress = Callable[[str], None]

QUICK_QUEUE = "quick"
TRAINING_QUEUE = "training"
MOST_ITEMS_AT_ONCE = 2000


def silent(message: str) -> None:
    """Discard a progress message."""


def request_job(project_id: int, kind: Job.Kind, cause: str = "", *, subject: int = 0) -> None:
    """Mark the work as wanted, as part of the caller's transaction."""
    Job.objects.update_or_create(
        project_id=project_id,
        kind=kind,
        subject=subject,
        defaults={"due_at": timezone.now(), "cause": cause, "attempts": 0},
    )
    transaction.on_commit(partial(wake_worker, project_id, kind, subject))


def request_job_now(project_id: int, kind: Job.Kind, cause: str = "change") -> None:
    """Do the job here right after the commit. A worker does it if this process dies first."""

    def work_now() -> None:
        with doing_job(project_id, kind, cause, silent) as lease:
            HANDLERS[kind](lease)

    transaction.on_commit(work_now)
    request_job(project_id, kind, cause)


def request_job_by_size(project_id: int, kind: Job.Kind, items: int) -> None:
    """Do the job at once for a few items, and leave it to a worker for many."""
    if items <= MOST_ITEMS_AT_ONCE:
        request_job_now(project_id, kind)
    else:
        request_job(project_id, kind)


def follow_up_of(project: Project) -> Job.Kind | None:
    """The job that turns a run's findings into work for the reviewers."""
    if project.rules.has_budget:
        return Job.Kind.SPEND
    return Job.Kind.SELECT_FOR_PANEL if project.rules.has_panel else None


def request_a_newer_run(project_id: int, cause: str) -> None:
    """Ask for a run, if one that is done or training has missed a change."""
    if Run.objects.filter(
        project=project_id, state__in=[Run.State.RUNNING, Run.State.DONE]
    ).exists():
        request_job(project_id, Job.Kind.RETRAIN, cause)


def wake_worker(project_id: int, kind: str, subject: int) -> None:
    if not worker_is_running():
        return
    try:
        app.send_task(
            "labels.run_job",
            args=[project_id, str(kind), subject],
            queue=TRAINING_QUEUE if kind in LONG_WORK else QUICK_QUEUE,
            # The sweep repeats the call for as long as the job waits.
            expires=60,
            retry=False,
        )
    except Exception as error:  # Each transport raises its own kinds.
        logger.warning("Could not wake a worker; the sweep will: %s", describe(error))


def run_job(project_id: int, kind: Job.Kind, subject: int = 0) -> None:
    """Do the work if it is due and nobody else is at it. Safe to call any number of times."""
    while lease := Lease.take(project_id, kind, subject):
        with lease.held():
            HANDLERS[kind](lease)


def run_job_on_own_thread(project_id: int, kind: Job.Kind, subject: int) -> None:
    """Run a job that waits on another server, without holding a worker's thread."""

    def work(lease: Lease) -> None:
        try:
            # Removing a webhook takes its job away, which is no fault.
            with suppress(LeaseLost), lease.held():
                HANDLERS[kind](lease)
        except Exception:
            # A worker that is stopping lets it start no more threads, and the sweep resumes it.
            if threading.main_thread().is_alive():
                logger.exception("The %s job of project %s failed", kind, project_id)
        finally:
            connection.close()

    if lease := Lease.take(project_id, kind, subject):
        threading.Thread(target=work, args=[lease], daemon=True).start()


@contextmanager
def doing_job(project_id: int, kind: Job.Kind, cause: str, progress: Progress) -> Iterator[Lease]:
    """Do the work in this process, after whoever is doing it now."""
    Job.objects.get_or_create(project_id=project_id, kind=kind)
    lease = Lease.take(project_id, kind, cause=cause)
    if lease is None:
        progress(f"Waiting for the project's other {kind} job to end.")
    while lease is None:
        time.sleep(0.5)
        if not existing_projects().filter(pk=project_id).exists():
            raise NotFound("The project has been deleted.")
        lease = Lease.take(project_id, kind, cause=cause)
    with lease.held():
        yield lease

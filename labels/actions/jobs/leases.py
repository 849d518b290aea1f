"""The right to do a job, which runs out unless its holder stays alive."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labels.errors import Conflict, DomainError
from labels.models import Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RENEW_SECONDS = 3
RETRY_AFTER = timedelta(seconds=10)
# Work that kills its worker this many times in a row is given up.
MAX_ATTEMPTS = 3
# SQLite has one writer at a time. While others want to write, a job leaves them as long as its last
# step took, up to this.
SQLITE_PAUSE_SECONDS = 0.03


class LeaseLost(Conflict):
    def __init__(self) -> None:
        super().__init__("This process stalled, and another one has taken over its work.")


def waiting_for_a_worker(now: datetime) -> Q:
    """Jobs that nobody has started, or whose worker has died."""
    return Q(lease_until__isnull=True, due_at__lte=now) | Q(lease_until__lt=now)


class Lease:
    def __init__(self, job: Job) -> None:
        self.project_id = job.project_id
        self.kind = Job.Kind(job.kind)
        self.subject = job.subject
        self.cause = job.cause
        self.attempts = job.attempts
        self._job = job
        self._next_step = 0.0
        self._progress = ""

    @classmethod
    def take(
        cls, project_id: int, kind: Job.Kind, subject: int = 0, *, cause: str | None = None
    ) -> Lease | None:
        """Take the job's lease if it is free and due. With a cause, it need not be due."""
        now = timezone.now()
        free = waiting_for_a_worker(now)
        if cause:
            free |= Q(lease_until__isnull=True)
        with transaction.atomic():
            jobs = Job.objects.select_for_update().filter(project=project_id, kind=kind)
            job = jobs.filter(free, subject=subject).first()
            if job is None:
                return None
            job.due_at, job.lease_until = None, now + LEASE
            job.lease_number += 1
            job.attempts = 1 if cause else job.attempts + 1
            job.cause = cause or job.cause
            job.save()
        return cls(job)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the lease alive meanwhile. A fault leaves the job due again, a little later."""
        stop = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=[stop], daemon=True)
        renewer.start()
        ending: dict[str, object] = {"attempts": 0, "error": ""}
        try:
            yield
        except DomainError:
            raise
        except BaseException as error:
            delay = RETRY_AFTER * min(self.attempts, 60)
            ending = {"due_at": timezone.now() + delay, "error": describe(error)}
            raise
        finally:
            stop.set()
            renewer.join()
            self._mine().update(lease_until=None, progress="", **ending)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Open one short transaction, which commits only if the lease is still ours."""
        time.sleep(max(0.0, self._next_step - time.monotonic()))
        started = time.monotonic()
        with transaction.atomic():
            yield
            if not self._renew():
                raise LeaseLost
            is_wanted = getattr(connection, "has_waiting_writer", bool)()
        if is_wanted:
            ended = time.monotonic()
            self._next_step = ended + min(ended - started, SQLITE_PAUSE_SECONDS)

    def report(self, progress: str) -> None:
        """Note the progress for the lead's pages. The next step or renewal stores it."""
        self._progress = progress[:200]

    def _mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self._job.pk, lease_number=self._job.lease_number)

    def _renew(self) -> bool:
        return bool(
            self._mine().update(lease_until=timezone.now() + LEASE, progress=self._progress)
        )

    def _renew_until(self, stop: threading.Event) -> None:
        while not stop.wait(RENEW_SECONDS):
            try:
                with transaction.atomic():
                    self._renew()
            except DatabaseError as error:
                logger.warning("Could not renew a lease: %s", describe(error))
            finally:
                connection.close()


def describe(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__

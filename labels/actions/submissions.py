"""Doing what a form asks once, however often a double click or a reload sends it."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from labels.errors import Conflict
from labels.models import Submission, User

REMEMBERED_FOR = timedelta(days=14)
WAIT_SECONDS = 25


def begin_submission(page: str, content: str) -> Submission:
    """Record a form's submission, or give the finished first one if this is a repeat."""
    ends = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < ends:
        with transaction.atomic():
            Submission.objects.filter(page=page).exclude(content=content).delete()
            submission, is_new = Submission.objects.get_or_create(
                page=page, defaults={"content": content, "created_at": timezone.now()}
            )
        if is_new or submission.is_done:
            return submission
        time.sleep(0.1)
    raise Conflict("This form was sent twice, and the first has not ended. Open the page again.")


def finish_submission(submission: Submission, location: str, signed_in: User | None) -> None:
    same = Submission.objects.filter(pk=submission.pk, content=submission.content)
    same.update(is_done=True, location=location, signed_in=signed_in)


def forget_submission(submission: Submission) -> None:
    """Forget a submission that changed nothing, so that it may be tried again."""
    Submission.objects.filter(pk=submission.pk, content=submission.content).delete()


def forget_old_submissions() -> None:
    Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED_FOR).delete()

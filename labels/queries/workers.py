from datetime import datetime, timedelta

from django.utils import timezone

from labels.models import Heartbeat

SWEEP = "sweep"
# Several sweeps in a row must go missing before the workers count as gone.
SILENCE = timedelta(seconds=30)


def last_sweep() -> datetime | None:
    return Heartbeat.objects.filter(name=SWEEP).values_list("seen_at", flat=True).first()


def worker_is_running() -> bool:
    seen_at = last_sweep()
    return seen_at is not None and timezone.now() - seen_at < SILENCE

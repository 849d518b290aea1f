from typing import Any

from labels.errors import Unavailable
from labels.management import base
from labels.queries.workers import worker_is_running


class Command(base.Command):
    help = "Fail unless a worker has run a scheduled task in the last 30 seconds."

    def handle(self, **options: Any) -> None:
        if not worker_is_running():
            raise Unavailable(
                "No worker has reported. The worker, the scheduler (beat) or the broker is down."
            )
        self.stdout.write("A worker is running.")

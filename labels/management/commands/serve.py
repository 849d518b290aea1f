from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from labels.errors import Invalid
from labels.management import base
from labels.management.serving import serving
from labels.management.supervisor import PARTS, listen, supervise
from labels.models import User


class Command(base.Command):
    help = "Run the web app, the workers and the scheduler, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")
        parser.add_argument(
            "--workers", type=int, default=2, metavar="N", help="the number of web processes"
        )
        parser.add_argument("--only", choices=PARTS, help="run only this part, as a container does")

    def handle(self, *, bind: str, workers: int, only: str | None, **options: Any) -> None:
        if workers < 1:
            raise Invalid("--workers must be at least 1.")
        parts = [only] if only else PARTS

        def announce() -> None:
            if "web" not in parts:
                return
            self.stdout.write(f"reviewflow is at {settings.PUBLIC_URL}/")
            self.stdout.flush()
            if not User.objects.exists():
                self.progress("Nobody can sign in yet: see create_project and add_user.")

        with serving():
            supervise(parts, listen(bind) if "web" in parts else None, workers, announce)

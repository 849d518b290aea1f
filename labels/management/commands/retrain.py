from typing import Any

from django.core.management.base import CommandParser

from labels.actions.learning.retraining import retrain_now
from labels.errors import DomainError
from labels.management import base
from labels.models import Run
from labels.queries.access import project_named


class Command(base.Command):
    help = "Train a model now, score every item and flag the labels that look wrong."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **options: Any) -> None:
        run = retrain_now(project_named(slug), self.progress)
        if run.state == Run.State.FAILED:
            raise DomainError(f"{run.message} Nothing was changed.")
        if run.state == Run.State.SKIPPED:
            self.stdout.write(f"Run {run.pk} changed nothing. {run.message}")
        else:
            self.stdout.write("\n".join([f"Run {run.pk}: {run.message}", *run.notes]))

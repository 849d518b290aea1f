from typing import Any

from django.core.management.base import CommandParser

from labels.actions.people.members import update_member
from labels.actions.retention.erasing import anonymize
from labels.management import base
from labels.queries.access import project_named
from labels.queries.reports.reviewer_stats import reviewer_named


class Command(base.Command):
    help = "Remove a person from a project, and their name from their reviews, for good."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--project", required=True, metavar="SLUG")

    def handle(self, *, name: str, project: str, **options: Any) -> None:
        member = reviewer_named(project_named(project), name)
        update_member(member, is_active=False)
        self.stdout.write(f"They are now {anonymize(member, None)}.")

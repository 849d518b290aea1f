from typing import Any

from django.core.management.base import CommandParser

from labels.actions.people.links import invitation_link
from labels.actions.people.members import add_member, issue_token, open_account
from labels.management import base
from labels.models import Role
from labels.queries.access import project_named


class Command(base.Command):
    help = "Add a person to a project, or change their role, and print a one-time link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--token", action="store_true", help="print an API token instead")

    def handle(self, *, name: str, project: str, role: str, token: bool, **options: Any) -> None:
        member = add_member(project_named(project), name, role)
        user = open_account(name)
        if user.memberships.exclude(pk=member.pk).exists():
            self.progress(f"This is the existing account {user}, which is in other projects too.")
        self.stdout.write(issue_token(user) if token else invitation_link(user, project))

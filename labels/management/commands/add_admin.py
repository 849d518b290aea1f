from typing import Any

from django.core.management.base import CommandParser

from labels.actions.people.links import invitation_link
from labels.actions.people.members import open_account, update_account
from labels.management import base


class Command(base.Command):
    help = "Give a person the admin pages, and print a one-time link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *, name: str, **options: Any) -> None:
        user = open_account(name)
        update_account(user, is_active=True, is_staff=True, is_superuser=True)
        if not user.is_active:
            self.progress(f"The account {user} was deactivated, and is now active again.")
        self.stdout.write(invitation_link(open_account(name)))

from typing import Any

from django.core.management.base import CommandParser

from labels.actions.people.links import reset_link
from labels.errors import NotFound
from labels.management import base
from labels.models import User


class Command(base.Command):
    help = (
        "Print a one-time link at which a person sets a new password, which revokes their tokens."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *, name: str, **options: Any) -> None:
        user = User.objects.named(name)
        if user is None or not user.is_active:
            raise NotFound(f"There is no active account {name!r}.")
        self.stdout.write(reset_link(user))

from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.projects.projects import FIELD_SETTINGS, update_fields
from labels.errors import Invalid
from labels.management import base
from labels.queries.access import project_named
from labels.rules.enums import FieldKind


class Command(base.Command):
    help = "Change a field's kind or use, and list the project's fields."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "name", nargs="?", help="the field to change; leave it out to list them"
        )
        parser.add_argument("--kind", choices=[kind.value for kind in FieldKind])
        parser.add_argument("--shown", action=BooleanOptionalAction, help="show it to reviewers")
        parser.add_argument("--used", action=BooleanOptionalAction, help="let the model use it")

    def handle(self, *, slug: str, name: str | None, **options: Any) -> None:
        project = project_named(slug)
        changes = {key: options[key] for key in FIELD_SETTINGS if options[key] is not None}
        if name is not None:
            update_fields(project, {name: changes})
        elif changes:
            raise Invalid("Name the field to change.")
        for field in project.fields:
            shown, used = "shown" if field.shown else "hidden", "used" if field.used else "unused"
            self.stdout.write(f"{field.kind:<13}{shown:<8}{used:<8}{field.name}")

from typing import Any

from django.core.management.base import CommandParser

from labels.actions.projects.projects import create_project
from labels.management import base
from labels.rules.flows import Flow


class Command(base.Command):
    help = "Create a project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="a short name of letters, digits, - and _")
        parser.add_argument(
            "--classes",
            metavar="ok,scam",
            help="the possible answers (default: those in the first labels that you import)",
        )
        parser.add_argument(
            "--flow",
            choices=[flow.value for flow in Flow],
            default=Flow.TWO_THEN_TIEBREAK.value,
            help="the rule for how many reviews per item gets (default: %(default)s)",
        )
        self.add_budget_option(parser)

    def handle(self, *, slug: str, classes: str | None, flow: str, **options: Any) -> None:
        budget = self.budget_for(flow, options["budget"])
        create_project(slug, classes.split(",") if classes else [], flow, budget=budget)
        self.stdout.write(f"Created the project {slug}, with the flow {flow}.")

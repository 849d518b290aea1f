"""The parts of a trial that use the installation's database directly."""

import json
import os
import sys
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewflow.settings"
django.setup()

from labels.actions.people import members  # noqa: E402
from labels.actions.projects.projects import create_project  # noqa: E402
from labels.models import Project, Review  # noqa: E402
from reviewflow.database import prepare_database  # noqa: E402
from tests.invariants import check_project  # noqa: E402


def set_up(teams):
    """Takes each flow's names and roles, and prints a token for each name."""
    prepare_database(thorough=True)
    tokens = {}
    for flow, staff in json.loads(teams).items():
        project = create_project(flow, ["ok", "scam"], flow, budget=2)
        for name, role in staff.items():
            tokens[name] = members.issue_token(members.add_member(project, name, role).user)
    print(json.dumps(tokens))


def check(ledger):
    answers = {int(key): tuple(each) for key, each in json.loads(Path(ledger).read_text()).items()}
    given = Review.objects.exclude(assignment=None)
    stored = list(
        given.values_list("assignment", "member__name", "item__external_id", "label__name")
    )
    assert len(stored) == len(answers), f"{len(stored)} reviews for {len(answers)} acknowledged"
    assert {key: tuple(rest) for key, *rest in stored} == answers
    for project in Project.objects.all():
        check_project(project)
        if project.flow != "adaptive":
            assert not Review.objects.filter(
                item__project=project, item__review_count__gt=3
            ).exists()


if __name__ == "__main__":
    {"set_up": set_up, "check": check}[sys.argv[1]](*sys.argv[2:])

"""Filling a home with the examples, through the same actions as real work."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle, islice
from typing import Any

from labels.actions.importing.lifecycle import import_file
from labels.actions.jobs.dispatch import Progress
from labels.actions.learning.retraining import retrain_now
from labels.actions.people import members
from labels.actions.projects.projects import create_project
from labels.actions.reviewing.answering import skip, submit_answer
from labels.actions.reviewing.assigning import take_next
from labels.demo import cleaning
from labels.demo.digits import digits
from labels.demo.example import Example
from labels.demo.scam_accounts import scam_accounts
from labels.formats import FileOptions, FileSource
from labels.models import Assignment, Import, Member, Project, Role
from labels.rules.enums import Choice
from labels.rules.flows import Facts, Flow, Policy, decide

ADMIN = "demo-admin"
TEAM = {
    "demo-lead": Role.LEAD,
    "demo-expert": Role.EXPERT,
    "demo-reviewer": Role.REVIEWER,
    "demo-reviewer-2": Role.REVIEWER,
}
# How often each simulated reviewer is wrong.
ERROR_RATES = {f"simulated-{n}": rate for n, rate in enumerate([0.06, 0.1, 0.12, 0.14, 0.2], 1)}
REVIEWS_AFTER_THE_RUN = 150
GOLD_ITEMS = 20


def seed_demo(progress: Progress) -> None:
    """Create the examples. Each step is safe to repeat, so the next start finishes the job."""
    for example in (scam_accounts(), digits()):
        project = Project.objects.filter(slug=example.slug).first() or create_project(
            example.slug,
            example.classes,
            example.flow,
            name=example.name,
            description=example.description,
            guidelines=example.guidelines,
        )
        if project.run_id is None:
            progress(f"Preparing the example {example.name!r}.")
            _seed(project, example)
    _seed_test_set(progress)


def fresh_sign_ins() -> list[tuple[str, str, str]]:
    """(role, name, password), with passwords that replace those of the last start."""
    members.update_account(members.open_account(ADMIN), is_staff=True, is_superuser=True)
    roles = {**TEAM, ADMIN: "admin"}
    return [
        (role, name, members.set_random_password(members.open_account(name)))
        for name, role in roles.items()
    ]


def _seed(project: Project, example: Example) -> None:
    rng = random.Random(2)
    for name, role in TEAM.items():
        members.add_member(project, name, role)
    _import(project, Import.Kind.ITEMS, example.items)
    gold = [row | {"label": example.truth[str(row["id"])]} for row in example.items[:GOLD_ITEMS]]
    _import(project, Import.Kind.ITEMS, gold, label_column="label", gold=True)
    _import(project, Import.Kind.REVIEWS, _warm_up_reviews(example, rng))
    retrain_now(project)

    simulated = project.members.filter(name__in=ERROR_RATES)
    for member in islice(cycle(simulated), REVIEWS_AFTER_THE_RUN):
        for task in take_next(member):
            assignment = Assignment.objects.get(pk=task.assignment_id)
            answer = _simulated_answer(example, assignment.item.external_id, member.name, rng)
            submit_answer(assignment, answer)
    for task in take_next(simulated[0]):
        question = "Simulated question: do the guidelines cover this one?"
        skip(Assignment.objects.get(pk=task.assignment_id), question, asks_expert=True)


def _seed_test_set(progress: Progress) -> None:
    project = Project.objects.filter(slug=cleaning.SLUG).first() or create_project(
        cleaning.SLUG, cleaning.CLASSES, Flow.VERIFY, **cleaning.SETTINGS
    )
    if project.run_id is not None:
        return
    progress(f"Preparing the example {project.name!r}.")
    items, predictions, truth = cleaning.digits_with_wrong_labels()
    for name, role in TEAM.items():
        members.add_member(project, name, role)
    _import(project, Import.Kind.ITEMS, items, label_column="label", probabilities="p_")
    _import(project, Import.Kind.PREDICTIONS, predictions)
    retrain_now(project)

    rng = random.Random(3)
    panel = Member.objects.bulk_create(Member(project=project, name=name) for name in ERROR_RATES)
    for member in islice(cycle(panel), cleaning.VOTES):
        for task in take_next(member):
            assignment = Assignment.objects.get(pk=task.assignment_id)
            right = truth[assignment.item.external_id]
            if rng.random() < ERROR_RATES[member.name]:
                submit_answer(assignment, rng.choice(task.choices))
            elif right in task.choices:
                submit_answer(assignment, right)
            else:
                submit_answer(assignment, None, verdict=Choice.NEITHER)


def _warm_up_reviews(example: Example, rng: random.Random) -> Iterator[dict[str, str]]:
    policy = Policy(example.flow.rules)
    for item_id in rng.sample(list(example.truth)[GOLD_ITEMS:], example.warm_up):
        answers: list[int] = []
        for reviewer in rng.sample(list(ERROR_RATES), len(ERROR_RATES)):
            if decide(policy, Facts(answers)).slots == len(answers):
                break
            label = _simulated_answer(example, item_id, reviewer, rng)
            answers.append(example.classes.index(label))
            yield {"item_id": item_id, "reviewer": reviewer, "label": label}


def _simulated_answer(example: Example, item_id: str, reviewer: str, rng: random.Random) -> str:
    truth = example.truth[item_id]
    if rng.random() >= ERROR_RATES[reviewer]:
        return truth
    # People confuse a class with a few others, not with all of them alike.
    at = example.classes.index(truth) + rng.choice([3, 5])
    return example.classes[at % len(example.classes)]


def _import(
    project: Project, kind: Import.Kind, rows: Iterable[Mapping[str, object]], **options: Any
) -> None:
    content = "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    source = FileSource.holding(f"demo-{kind}.jsonl", content)
    import_file(project, kind, source, FileOptions(**options))

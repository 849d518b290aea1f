"""All that a reviewer, or an expert at work, learns about an item."""

from dataclasses import dataclass

from labels.formats import decode_data
from labels.models import Assignment, Project
from labels.rules.words import FieldKind


@dataclass(frozen=True, slots=True)
class ShownField:
    name: str
    kind: str
    value: object


@dataclass(frozen=True, slots=True)
class Task:
    assignment_id: int
    fields: list[ShownField]
    choices: list[str]


def task_of(project: Project, assignment: Assignment) -> Task:
    item = assignment.item
    data = decode_data(item.data)
    fields = [
        ShownField(each.name, each.kind, data.get(each.name))
        for each in project.fields
        if each.shown
    ]
    if project.show_ids:
        name = "item id" if any(each.name == "id" for each in fields) else "id"
        fields.insert(0, ShownField(name, FieldKind.CATEGORY, item.external_id))
    return Task(assignment.pk, fields, [each.name for each in project.classes])

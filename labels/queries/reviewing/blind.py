"""All that a reviewer, or an expert at work, learns about an item."""

import random
from dataclasses import dataclass
from hashlib import blake2b

from labels.formats import decode_data
from labels.models import Assignment, Item, Project
from labels.queries.images import whole_data
from labels.queries.reviewing.policy import class_of
from labels.queries.reviewing.second_look import SecondLook, second_look
from labels.rules.enums import FieldKind


@dataclass(frozen=True, slots=True)
class ShownField:
    name: str
    kind: str
    value: object


@dataclass(frozen=True, slots=True)
class BlindItem:
    assignment_id: int
    fields: list[ShownField]
    choices: list[str]
    is_panel: bool
    second_look: SecondLook | None
    """Only for an expert who has given a first answer."""


def blind_item(
    project: Project, assignment: Assignment, look: SecondLook | None = None
) -> BlindItem:
    if look is None and assignment.blind_label_id:
        first_answer = class_of(project, project.successors[assignment.blind_label_id])
        look = second_look(assignment, first_answer)
    fields, choices = fields_shown(project, assignment.item), _choices(project, assignment)
    return BlindItem(assignment.pk, fields, choices, assignment.is_panel, look)


def layout_of(project: Project) -> str:
    """A key that changes whenever an item that a page has fetched would now look different."""
    shown = [(each.name, each.kind) for each in project.fields if each.shown]
    parts = (shown, [each.name for each in project.classes], project.show_ids)
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def fields_shown(project: Project, item: Item) -> list[ShownField]:
    data = decode_data(whole_data(item.pk, item.data))
    fields = [
        ShownField(each.name, each.kind, data.get(each.name))
        for each in project.fields
        if each.shown
    ]
    if project.show_ids:
        name = "item id" if any(each.name == "id" for each in fields) else "id"
        fields.insert(0, ShownField(name, FieldKind.CATEGORY, item.external_id))
    return fields


def _choices(project: Project, assignment: Assignment) -> list[str]:
    if not assignment.is_panel:
        return [each.name for each in project.classes]
    item, names = assignment.item, project.class_names
    pair = [names[item.given_id], names[item.proposed_id]]
    # The same whenever this assignment is asked for, and unknowable from its number.
    random.Random(f"{item.draw} {assignment.pk}").shuffle(pair)
    return pair

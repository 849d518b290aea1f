"""Making other tools' exports, and reading back what they stored."""

import json

from labels.models import Import, Item, Review
from tests.invariants import check_project
from tests.samples import write_folder
from tests.shared import shared_path

REVIEWS = Import.Kind.REVIEWS
KAYAK, WIRE = "Is the kayak still for sale", "Wire the deposit before viewing"
SUNDAY, CHEQUE = "Can I collect it on Sunday", "My agent will send a cheque"
BIKE, GIFT = "Does the bike have gears", "Pay me in gift cards"


def shared(name):
    return shared_path(f"inputs/other-tools/{name}")


def save(team, content, name):
    if not isinstance(content, str):
        is_lines = name.endswith(".jsonl")
        content = "\n".join(map(json.dumps, content)) if is_lines else json.dumps(content)
    return write_folder(team.folder, {name: content}) / name


def load(team, content, name="export.json", **options):
    return team.import_file(save(team, content, name), REVIEWS, **options)


def votes(team):
    """Each item's text, with its reviews that count as "reviewer:label"."""
    check_project(team.project)
    counted = Review.objects.filter(counts=True).order_by("member__name")
    return sorted(
        (
            json.loads(item.data).get("text"),
            " ".join(f"{each.member.name}:{each.label.name}" for each in counted.filter(item=item)),
        )
        for item in Item.objects.all()
    )


def shown(team):
    return sorted(each.name for each in team.project.fields if each.shown or each.used)


def task(number, text, *annotations, **data):
    return {"id": number, "data": {"text": text, **data}, "annotations": list(annotations)}


def said(person, label, day=1, edited=None, control="choices"):
    return {
        "completed_by": person,
        "created_at": f"2025-03-{day:02}T08:00:00.000010Z",
        "updated_at": f"2025-03-{edited or day:02}T08:00:00.000031Z",
        "result": [{"type": control, "from_name": "kind", "value": {control: [label]}}],
    }


def mturk(*rows, answers="Answer.kind"):
    header = f"HITId,WorkerId,AssignmentStatus,SubmitTime,Input.text,{answers},Approve,Reject"
    when = "Mon Mar 03 09:30:00 PST 2025"
    lines = [f"H,{who},{status},{when},{BIKE},{answer}" for who, status, answer in rows]
    return "\n".join([header, *lines])

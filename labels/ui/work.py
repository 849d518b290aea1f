"""The page on which reviewers and experts answer, and the one request that its script makes."""

import re
from datetime import datetime
from string import digits
from typing import Literal

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from labels.actions.reviewing.answering import hold_for_second_look, skip, submit_answer
from labels.actions.reviewing.assigning import release_holds, take_next
from labels.errors import DomainError, Invalid
from labels.models import Member, Queue, Role
from labels.queries.access import assignment_of, require_role
from labels.queries.reports.progress import answered_since
from labels.queries.reviewing.blind import BlindItem, layout_of
from labels.rules.enums import MAX_NOTE_LENGTH, Choice
from labels.ui.access import for_members, signed_in
from labels.ui.fields import arrange
from labels.ui.tags.content import markdown

# Enough for the answer that can still be undone, one on its way, the item on show and two more.
AHEAD = {Queue.REVIEW: 4, Queue.EXPERT: 0}
SKIP_REASONS = (
    "I cannot tell",
    "It is broken or empty",
    "I cannot read the language",
    "It is too upsetting",
)
# Such as "1", "1.0", "1 star" and "LABEL_1".
_NUMBERED = re.compile(r"\D*([0-9])(?:\.0+)?\D*")


class PostedAnswer(msgspec.Struct):
    """An answer from the review page. With neither a label nor a verdict, it is a skip."""

    assignment: int
    label: str | None = None
    verdict: Choice | None = None
    note: str = ""
    ask: bool = False
    gold: bool = False
    confirmed: bool = False


class Sync(msgspec.Struct):
    member: int | None = None
    answers: list[PostedAnswer] = []
    have: list[int] = []
    """The assignments whose content the page already has."""
    layout: str | None = None
    wants: Literal["tasks", "release", "nothing"] = "tasks"
    """A page that is closing must not take new items after it has released the old."""
    guidelines: int | None = None
    blur: bool = False
    midnight: datetime | None = None


@for_members(Role.REVIEWER)
def work(request: HttpRequest, member: Member, queue: Queue) -> HttpResponse:
    if queue == Queue.EXPERT:
        require_role(member, Role.EXPERT)
    if request.method == "GET":
        context = {"queue": queue.value, "reasons": SKIP_REASONS, "longest_note": MAX_NOTE_LENGTH}
        return render(request, "reviewing/work.html", {"member": member, **context})
    try:
        sync = msgspec.json.decode(request.body or b"{}", type=Sync)
    except msgspec.DecodeError as error:
        raise Invalid(f"The request cannot be read: {error}.") from None
    if sync.member not in (None, member.pk):
        # The page keeps its answers until their owner is back.
        return JsonResponse({"stranger": member.name}, status=409)

    reply: dict[str, object] = {"results": [_store(request, each) for each in sync.answers]}
    try:
        if sync.wants == "release":
            release_holds(member, queue)
        elif sync.wants == "tasks":
            reply["layout"] = layout = layout_of(member.project)
            have = sync.have if layout == sync.layout else []
            reply["tasks"] = [_task(each, have) for each in take_next(member, queue, AHEAD[queue])]
    except DomainError as refusal:
        reply |= {"tasks": [], "halted": str(refusal)}
    project = member.project
    if sync.guidelines != project.guidelines_version:
        reply["guidelines"] = {
            "version": project.guidelines_version,
            "html": markdown(project.guidelines),
        }
    if sync.blur != project.blur_images:
        reply["blur"] = project.blur_images
    if sync.midnight and sync.midnight.tzinfo:
        reply["today"] = answered_since(member, sync.midnight)
    return JsonResponse(reply)


def _store(request: HttpRequest, answer: PostedAnswer) -> dict[str, object]:
    result: dict[str, object] = {"assignment": answer.assignment}
    try:
        assignment = assignment_of(signed_in(request), answer.assignment)
        is_first = assignment.queue == Queue.EXPERT and not answer.confirmed
        if answer.label is None and answer.verdict is None:
            skip(assignment, answer.note, asks_expert=answer.ask)
        elif (
            is_first
            and answer.label is not None
            and (task := hold_for_second_look(assignment, answer.label, answer.note))
        ):
            result["second_look"] = _render(task)
        else:
            submit_answer(
                assignment, answer.label, verdict=answer.verdict, note=answer.note, gold=answer.gold
            )
    except DomainError as refusal:
        result["refused"] = str(refusal)
    return result


def _task(task: BlindItem, have: list[int]) -> dict[str, object]:
    if task.assignment_id in have:
        return {"assignment": task.assignment_id}
    return {"assignment": task.assignment_id, "html": _render(task)}


def _render(task: BlindItem) -> str:
    keys = _keys_for(task.choices)
    context = {
        "content": arrange(task.fields),
        "choices": [(keys.get(name, ""), name) for name in task.choices],
        "type_ahead": not keys,
        "is_panel": task.is_panel,
        "look": task.second_look,
    }
    return render_to_string("reviewing/task.html", context)


def _keys_for(names: list[str]) -> dict[str, str]:
    """Each class's digit, or none if the classes are so many that they must be typed."""
    if len(names) > 9 and not set(names) <= set(digits):
        return {}
    # Pressing 1 for "0" would be a trap, so classes that are numbered keep their own digits.
    # The shortest name has the first claim, and "+1" comes before "-1".
    claimants = sorted(names, key=lambda name: (len(name), name))
    numbered = [found for name in claimants if (found := _NUMBERED.fullmatch(name))]
    owners: dict[str, str] = {}
    for found in numbered:
        if len(numbered) > 1 or found[0] == found[1]:
            owners.setdefault(found[1], found[0])
    keys = {name: digit for digit, name in owners.items()}
    free = (digit for digit in digits[1:] if digit not in owners)
    return {name: keys.get(name) or next(free) for name in names}

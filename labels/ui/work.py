"""The page on which reviewers and experts answer, and the one request that its script makes."""

from datetime import datetime
from typing import Literal

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods

from labels.actions.answering import note_first_thought, skip, submit_answer
from labels.actions.assigning import release_holds, take_next
from labels.errors import Invalid, Refused
from labels.models import Assignment, Member, Queue, Role
from labels.queries.access import assignment_of, require_role
from labels.queries.blind import Task, layout_of
from labels.queries.progress import answered_since
from labels.queries.second_look import second_look
from labels.rules.words import MAX_NOTE_LENGTH, Choice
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


class Answer(msgspec.Struct):
    """With neither a label nor a verdict, it is a skip."""

    assignment: int
    label: str | None = None
    verdict: Choice | None = None
    note: str = ""
    ask: bool = False
    gold: bool = False
    confirmed: bool = False


class Sync(msgspec.Struct):
    member: int | None = None
    answers: list[Answer] = []
    have: list[int] = []
    """The assignments whose content the page already has."""
    layout: str | None = None
    wants: Literal["tasks", "release", "nothing"] = "tasks"
    """A page that is closing must not take new items after it has released the old."""
    guidelines: int | None = None
    midnight: datetime | None = None


@for_members(Role.REVIEWER)
@require_http_methods(["GET", "POST"])
def work(request: HttpRequest, member: Member, queue: Queue) -> HttpResponse:
    if queue == Queue.EXPERT:
        require_role(member, Role.EXPERT)
    if request.method == "GET":
        context = {"queue": queue.value, "reasons": SKIP_REASONS, "longest_note": MAX_NOTE_LENGTH}
        return render(request, "work.html", {"member": member, **context})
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
    except Refused as refusal:
        reply |= {"tasks": [], "halted": str(refusal)}
    project = member.project
    if sync.guidelines != project.guidelines_version:
        reply["guidelines"] = {
            "version": project.guidelines_version,
            "html": markdown(project.guidelines),
        }
    if sync.midnight and sync.midnight.tzinfo:
        reply["today"] = answered_since(member, sync.midnight)
    return JsonResponse(reply)


def _store(request: HttpRequest, answer: Answer) -> dict[str, object]:
    result: dict[str, object] = {"assignment": answer.assignment}
    try:
        assignment = assignment_of(signed_in(request), answer.assignment)
        if answer.label is None and answer.verdict is None:
            skip(assignment, answer.note, asks_expert=answer.ask)
        elif html := _second_look(assignment, answer):
            result["second_look"] = html
        else:
            submit_answer(
                assignment, answer.label, verdict=answer.verdict, note=answer.note, gold=answer.gold
            )
    except Refused as refusal:
        result["refused"] = str(refusal)
    return result


def _second_look(assignment: Assignment, answer: Answer) -> str | None:
    is_open = assignment.state in (Assignment.State.HELD, Assignment.State.LAPSED)
    if assignment.queue != Queue.EXPERT or answer.confirmed or answer.label is None or not is_open:
        return None
    require_role(assignment.member, Role.EXPERT)
    if look := second_look(assignment, answer.label):
        note_first_thought(assignment, answer.label)
        return render_to_string("second_look.html", {"look": look})
    return None


def _task(task: Task, have: list[int]) -> dict[str, object]:
    if task.assignment_id in have:
        return {"assignment": task.assignment_id}
    names = task.choices
    if all(name in tuple("0123456789") for name in names):
        keys = names  # Pressing 1 for "0" would be a trap.
    elif len(names) <= 9:
        keys = [str(number) for number in range(1, len(names) + 1)]
    else:
        keys = [""] * len(names)
    context = {
        "content": arrange(task.fields),
        "choices": list(zip(keys, names, strict=True)),
        "type_ahead": not keys[0],
        "is_panel": task.is_panel,
    }
    return {"assignment": task.assignment_id, "html": render_to_string("task.html", context)}

"""Taking items and answering them, blind."""

from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from labels.actions.reviewing import answering
from labels.actions.reviewing.assigning import MAX_AHEAD, take_next
from labels.api.operations import Call, operation
from labels.api.serializers import StrictSerializer
from labels.models import Assignment, Queue
from labels.queries.access import assignment_of, member_of
from labels.queries.reviewing.blind import BlindItem
from labels.rules.enums import OPEN_VERDICTS


class NextQuery(StrictSerializer):
    queue = serializers.ChoiceField(Queue.values, default=Queue.REVIEW.value)
    ahead = serializers.IntegerField(min_value=0, max_value=MAX_AHEAD, required=False)


class _Reply(StrictSerializer):
    next = serializers.BooleanField(default=False, help_text="Also take the next assignment.")
    note = serializers.CharField(default="", allow_blank=True)


class Skip(_Reply):
    ask_expert = serializers.BooleanField(default=False)


class AnswerSerializer(_Reply):
    label: Any = serializers.CharField(required=False, allow_null=True)
    verdict = serializers.ChoiceField(
        [each.value for each in OPEN_VERDICTS], required=False, allow_null=True
    )
    gold = serializers.BooleanField(default=False)


class Held(StrictSerializer):
    assignment = serializers.IntegerField()
    data: Any = serializers.DictField(help_text="The fields that reviewers are shown.")
    choices = serializers.ListField(child=serializers.CharField())
    verdicts = serializers.ListField(child=serializers.CharField(), required=False)


class HeldAndAhead(Held):
    ahead = Held(many=True, required=False)


class ReceiptSerializer(StrictSerializer):
    assignment = serializers.IntegerField()
    label: Any = serializers.CharField(allow_null=True, required=False)
    next = Held(allow_null=True, required=False)


@operation("Take an item", {200: HeldAndAhead, 204: None}, role=None, query=NextQuery)
def next_assignment(call: Call, slug: str) -> object:
    """204 when nothing waits. Asking again gives the same open assignment, and renews its hold."""
    member = member_of(call.user, slug, with_project=False)
    tasks = take_next(member, Queue(call.query["queue"]), call.query.get("ahead", 0))
    if not tasks:
        return Response(status=204)
    reply = _held(tasks[0])
    if "ahead" in call.query:
        reply["ahead"] = [_held(task) for task in tasks[1:]]
    return reply


@operation(
    "Answer an item",
    {201: ReceiptSerializer, 200: ReceiptSerializer},
    role=None,
    body=AnswerSerializer,
)
def review(call: Call, assignment_id: int) -> Response:
    """Safe to send again: the same answer gives 200. Another, or a slot that is gone, gives 409."""
    assignment, body = assignment_of(call.user, assignment_id), call.body
    receipt = answering.submit_answer(
        assignment,
        body.get("label"),
        verdict=body.get("verdict"),
        note=body["note"],
        gold=body["gold"],
    )
    reply = {"assignment": assignment.pk, "label": receipt.label, **_next(assignment, body)}
    return Response(reply, 201 if receipt.is_new else 200)


@operation("Give an item back", {200: ReceiptSerializer}, role=None, body=Skip)
def skip(call: Call, assignment_id: int) -> object:
    assignment = assignment_of(call.user, assignment_id)
    answering.skip(assignment, call.body["note"], asks_expert=call.body["ask_expert"])
    return {"assignment": assignment.pk, **_next(assignment, call.body)}


def _next(assignment: Assignment, body: dict[str, Any]) -> dict[str, object]:
    if not body["next"]:
        return {}
    tasks = take_next(assignment.member, Queue(assignment.queue))
    return {"next": _held(tasks[0]) if tasks else None}


def _held(task: BlindItem) -> dict[str, object]:
    data = {field.name: field.value for field in task.fields}
    reply = {"assignment": task.assignment_id, "data": data, "choices": task.choices}
    return {**reply, "verdicts": OPEN_VERDICTS} if task.is_panel else reply

from typing import Any, cast

from rest_framework import status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from labels.actions import answering
from labels.actions.assigning import take_next
from labels.api.serializers import NextQuery, ReviewBody, SkipBody, parsed
from labels.errors import NotFound
from labels.formats import decode_data
from labels.models import Assignment, Queue, User
from labels.queries.access import assignment_of, item_for, member_of
from labels.queries.blind import Task
from labels.queries.history import history_of, label_row_of
from labels.rules.words import OPEN_VERDICTS


@api_view(["POST"])
def next_assignment(request: Request, slug: str) -> Response:
    query = parsed(NextQuery, request.query_params)
    member = member_of(_user(request), slug, with_project=False)
    tasks = take_next(member, Queue(query["queue"]), query["ahead"])
    if not tasks:
        return Response(status=status.HTTP_204_NO_CONTENT)
    reply = _task_reply(tasks[0])
    if "ahead" in request.query_params:
        reply["ahead"] = [_task_reply(task) for task in tasks[1:]]
    return Response(reply)


@api_view(["POST"])
def review(request: Request, assignment_id: int) -> Response:
    body = parsed(ReviewBody, request.data)
    assignment = assignment_of(_user(request), assignment_id)
    receipt = answering.submit_answer(
        assignment, body["label"], verdict=body["verdict"], note=body["note"], gold=body["gold"]
    )
    reply = {"assignment": assignment.pk, "label": receipt.label, **_next(assignment, body)}
    return Response(reply, status.HTTP_201_CREATED if receipt.is_new else status.HTTP_200_OK)


@api_view(["POST"])
def skip(request: Request, assignment_id: int) -> Response:
    body = parsed(SkipBody, request.data)
    assignment = assignment_of(_user(request), assignment_id)
    answering.skip(assignment, body["note"], asks_expert=body["ask_expert"])
    return Response({"assignment": assignment.pk, **_next(assignment, body)})


@api_view(["GET"])
def item(request: Request, slug: str, item_id: str) -> Response:
    member = member_of(_user(request), slug)
    found = item_for(member, item_id)
    row = label_row_of(member.project, found)
    return Response({**row._asdict(), "data": decode_data(row.data), "history": history_of(found)})


@api_view(["GET", "POST", "PUT", "PATCH", "DELETE"])
def unknown(request: Request) -> Response:
    raise NotFound("The API has no such address. Every address ends with a slash.")


def _next(assignment: Assignment, body: dict[str, Any]) -> dict[str, object]:
    if not body["next"]:
        return {}
    tasks = take_next(assignment.member, Queue(assignment.queue))
    return {"next": _task_reply(tasks[0]) if tasks else None}


def _task_reply(task: Task) -> dict[str, object]:
    data = {field.name: field.value for field in task.fields}
    reply = {"assignment": task.assignment_id, "data": data, "choices": task.choices}
    return {**reply, "verdicts": OPEN_VERDICTS} if task.is_panel else reply


def _user(request: Request) -> User:
    return cast(User, request.user)

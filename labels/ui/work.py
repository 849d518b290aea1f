"""The page on which reviewers and experts answer."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods

from labels.actions.answering import skip, submit_answer
from labels.actions.assigning import take_next
from labels.errors import Conflict, Invalid, Refused
from labels.models import Member, Queue, Role
from labels.queries.access import assignment_of, require_role
from labels.queries.blind import Task
from labels.ui.access import for_members, signed_in
from labels.ui.fields import arrange


@for_members(Role.REVIEWER)
@require_http_methods(["GET", "POST"])
def work(request: HttpRequest, member: Member, queue: Queue) -> HttpResponse:
    """GET gives the page. POST stores an answer or a skip, if any, and gives the next item."""
    if queue == Queue.EXPERT:
        require_role(member, Role.EXPERT)
    if request.method == "GET":
        return render(request, "work.html", {"member": member, "tab": queue.value})
    try:
        notice = _act(request)
        tasks = take_next(member, queue)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=refusal.status)
    if not tasks:
        return JsonResponse({"notice": notice, "assignment": None})
    html = render_to_string("task.html", {**arrange(tasks[0].fields), **_choices(tasks[0])})
    return JsonResponse({"notice": notice, "assignment": tasks[0].assignment_id, "html": html})


def _act(request: HttpRequest) -> str | None:
    """Returns the reason, if the answer came too late to be stored."""
    number = request.POST.get("assignment")
    if number is None:
        return None
    if not number.isdecimal() or len(number) > 19:
        raise Invalid("The assignment must be a number.")
    assignment = assignment_of(signed_in(request), int(number))
    try:
        if "label" in request.POST:
            submit_answer(assignment, request.POST["label"])
        else:
            skip(assignment)
    except Conflict as conflict:
        return str(conflict)
    return None


def _choices(task: Task) -> dict[str, object]:
    names = task.choices
    if all(name in tuple("0123456789") for name in names):
        keys = names  # Pressing 1 for "0" would be a trap.
    elif len(names) <= 9:
        keys = [str(number) for number in range(1, len(names) + 1)]
    else:
        keys = [""] * len(names)
    return {"choices": list(zip(keys, names, strict=True)), "type_ahead": not keys[0]}

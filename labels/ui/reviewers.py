"""The reviewers' records, and what a lead can do about them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_http_methods

from labels.actions.voiding import reinstate, suspend, void_reviews
from labels.errors import Invalid
from labels.models import Member, Role
from labels.queries.records import members_by_accuracy, reviewer_of, reviewers_of
from labels.ui.access import for_members
from labels.ui.lead import background

PER_PAGE = 50


@for_members(Role.LEAD)
@require_GET
def reviewers(request: HttpRequest, member: Member) -> HttpResponse:
    page = Paginator(members_by_accuracy(member.project), PER_PAGE).get_page(
        request.GET.get("page")
    )
    rows = reviewers_of(member.project, list(page))
    return render(
        request, "reviewers.html", {**background(member, "reviewers"), "rows": rows, "page": page}
    )


@for_members(Role.LEAD)
@require_http_methods(["GET", "POST"])
def reviewer(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    subject = reviewer_of(member.project, member_id)
    if request.method == "GET":
        (row,) = reviewers_of(member.project, [subject])
        return render(request, "reviewer.html", {**background(member, "reviewers"), "row": row})
    match request.POST.get("action"):
        case "suspend":
            suspend(member, subject)
            messages.success(request, f"{subject} gets no more work. Their reviews stand.")
        case "reinstate":
            reinstate(member, subject)
            messages.success(request, f"{subject} can review again.")
        case "void" if "sure" in request.POST:
            count = void_reviews(member, subject)
            messages.success(request, f"Voiding {count:,} review{pluralize(count)} by {subject}.")
        case _:
            raise Invalid("Nothing was changed. To void reviews, tick the box that confirms it.")
    return redirect(request.path)

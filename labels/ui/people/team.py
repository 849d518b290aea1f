"""The members, their reviewer stats, and what a lead can do about them."""

from functools import partial

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone

from labels.actions.people.inviting import invite, password_link, revoke_invitations
from labels.actions.people.members import update_member
from labels.actions.people.voiding import reinstate, suspend, void_reviews
from labels.actions.retention.erasing import anonymize
from labels.errors import Invalid
from labels.models import Member, Role
from labels.queries.reports.reviewer_stats import (
    members_by_accuracy,
    reviewer_of,
    reviewers_of,
    skips_of,
)
from labels.ui.access import for_members
from labels.ui.forms import InviteForm, RoleForm
from labels.ui.pages import page, reporting, save_edit
from labels.ui.repeats import showing_a_secret

PER_PAGE = 50


@for_members(Role.LEAD)
def team(request: HttpRequest, member: Member) -> HttpResponse:
    if "revoke" in request.POST:
        revoke_invitations(member)
        messages.success(request, "The unused links no longer work.")
        return redirect("team", member.project.slug)
    members = Paginator(members_by_accuracy(member.project), PER_PAGE).get_page(
        request.GET.get("page")
    )
    rows = reviewers_of(member.project, list(members))
    return page(
        request,
        member,
        "people/team",
        rows=rows,
        page=members,
        **invitations_context(request, member),
    )


def invitations_context(request: HttpRequest, member: Member) -> dict[str, object]:
    """Makes the links if the form was sent. They are shown at once, as only hashes are kept."""
    form = InviteForm(request.POST if "role" in request.POST else None)
    links = []
    if form.is_valid():
        links = invite(member, Role(form.cleaned_data["role"]), form.cleaned_data["count"])
        showing_a_secret(request)
    unused = member.project.invitations.filter(expires_at__gt=timezone.now()).count()
    return {"invite_form": form, "links": links, "unused": unused}


@for_members(Role.LEAD)
def reviewer(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    subject = reviewer_of(member.project, member_id)
    action, link, invalid_form = request.POST.get("action"), None, None
    if action == "reset":
        link = password_link(member, subject)
        showing_a_secret(request)
    elif action in ("keep", "add"):
        again = {"is_active": True} if action == "add" else {}
        save = partial(update_member, subject, member, **again)
        if (invalid_form := save_edit(request, RoleForm, subject, save)) is None:
            messages.success(
                request, f"{subject} is added again." if again else "The role is saved."
            )
    elif request.method == "POST":
        with reporting(request):
            messages.success(request, _act(request, member, subject))
    if link or invalid_form or request.method == "GET":
        (row,) = reviewers_of(member.project, [subject])
        context = {"form": invalid_form or RoleForm(instance=subject), "link": link}
        return page(request, member, "people/reviewer", row=row, skips=skips_of(subject), **context)
    return redirect("home" if subject == member and "role" in request.POST else request.path)


def _act(request: HttpRequest, lead: Member, subject: Member) -> str:
    match request.POST.get("action"):
        case "suspend":
            suspend(lead, subject)
            return f"{subject} gets no more work. Their reviews still count."
        case "reinstate":
            reinstate(lead, subject)
            return f"{subject} can review again."
        case "void" if "sure" in request.POST:
            count = void_reviews(lead, subject)
            return f"Voiding {count:,} review{pluralize(count)} by {subject}."
        case "anonymize" if "sure" in request.POST:
            return f"They are now {anonymize(subject, lead)}."
        case "remove":
            update_member(subject, lead, is_active=False)
            return f"{subject} is removed. Their reviews still count."
    raise Invalid("To do this, tick the box that confirms it.")

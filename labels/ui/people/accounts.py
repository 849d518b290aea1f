"""Signing in, and finding one's work."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from labels.actions.people.inviting import accept_invitation
from labels.actions.people.links import link_tokens, lock_out_others
from labels.models import Member, Role
from labels.queries.access import invitations_by_secret, may_create_projects, memberships_of
from labels.ui.access import signed_in
from labels.ui.forms import JoinForm
from labels.ui.repeats import PASSWORD_BACKEND

_WORK_PAGES = {Role.REVIEWER: "review", Role.EXPERT: "expert", Role.LEAD: "overview"}


class NewPassword(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "people/password.html"
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."


class Welcome(PasswordResetConfirmView):
    """The one-time link: it asks for a password, and lands on the person's work."""

    template_name = "people/welcome.html"
    token_generator = link_tokens
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        if revoked := lock_out_others(form.user):
            messages.warning(self.request, f"Your API tokens no longer work: {revoked} revoked.")
        return super().form_valid(form)

    def get_success_url(self) -> str:
        invited = memberships_of(signed_in(self.request))
        member = invited.filter(project__slug=self.kwargs.get("slug", "")).first()
        return _work_page(member) if member else reverse("home")


@never_cache
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation. A new person chooses a name and a password, and any other signs in."""
    invitation = invitations_by_secret(secret).first()
    form = JoinForm(request.POST or None)
    if invitation and request.method == "POST":
        if request.user.is_authenticated:
            member = accept_invitation(secret, signed_in(request))
            if invitations_by_secret(secret).exists():
                messages.info(
                    request, f"You are {member.role} here already, so the link is unused."
                )
            return redirect(_work_page(member))
        if form.is_valid():
            user = form.save(commit=False)
            member = accept_invitation(secret, user)
            login(request, user, PASSWORD_BACKEND)
            return redirect(_work_page(member))
    return render(request, "people/join.html", {"invitation": invitation, "form": form})


@login_required
def home(request: HttpRequest) -> HttpResponse:
    members = list(memberships_of(signed_in(request)).filter(project__is_archived=False)[:2])
    return redirect(_work_page(members[0])) if len(members) == 1 else projects(request)


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    members = memberships_of(user).order_by("project__name")
    context = {
        "places": [(each, _work_page(each)) for each in members if not each.project.is_archived],
        "archived": [each.project for each in members if each.project.is_archived and each.is_lead],
        "may_create": may_create_projects(user),
    }
    return render(request, "projects/home.html", context)


def _work_page(member: Member) -> str:
    return reverse(_WORK_PAGES[Role(member.role)], args=[member.project.slug])

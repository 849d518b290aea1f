"""Signing in, and finding one's work."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from labels.models import Member, Role
from labels.queries.access import memberships_of
from labels.ui.access import signed_in

_WORK_PAGES = {Role.REVIEWER: "review", Role.EXPERT: "expert", Role.LEAD: "overview"}


class Welcome(PasswordResetConfirmView):
    """The one-time link: it asks for a password, and lands on the person's work."""

    template_name = "welcome.html"
    post_reset_login = True

    def get_success_url(self) -> str:
        invited = memberships_of(signed_in(self.request))
        member = invited.filter(project__slug=self.kwargs.get("slug", "")).first()
        return _work_page(member) if member else reverse("home")


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    members = list(memberships_of(user).order_by("project__name"))
    if len(members) == 1:
        return redirect(_work_page(members[0]))
    if not members and user.is_staff:
        return redirect("admin:index")
    return render(request, "home.html", {"places": [(each, _work_page(each)) for each in members]})


def _work_page(member: Member) -> str:
    return reverse(_WORK_PAGES[Role(member.role)], args=[member.project.slug])

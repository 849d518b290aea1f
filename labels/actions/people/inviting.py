"""A lead's own management of the team."""

import itertools
import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from labels.actions.audit_log import log_action, log_for_member
from labels.actions.people.links import invitation_link, reset_link
from labels.actions.people.members import add_member, issue_token, open_account
from labels.actions.projects.projects import create_project
from labels.errors import Conflict, Forbidden, Invalid, NotFound
from labels.models import AuditLogEntry, Invitation, Member, Project, Role, Token, User
from labels.queries.access import (
    invitations_by_secret,
    memberships_of,
    require_project_rights,
    require_role,
    require_unarchived,
)

VALID_FOR = timedelta(days=7)
MOST_AT_ONCE = 100
_MADE_A_LINK = "Made a link that resets the password of {member}."


def start_project(user: User, name: str, slug: str = "", **more: Any) -> Project:
    """Create a project that the user leads. With no slug, one is made from its name."""
    require_project_rights(user)
    stem = slugify(name)[:50].strip("-") or "project"
    with transaction.atomic():
        slugs = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        slug = slug or next(
            each for each in slugs if not Project.objects.filter(slug__iexact=each).exists()
        )
        project = create_project(slug, name=name, **more)
        lead = add_member(project, user.username, Role.LEAD, user)
        project.versions.update(by=lead)
    return project


def enrol(lead: Member, name: str, role: Role, *, with_token: bool) -> tuple[Member, str | None]:
    """Add a member. Only a new account gets a link or token, so a lead can take over no other."""
    require_role(lead, Role.LEAD)
    project = lead.project
    with transaction.atomic():
        is_new = (known := User.objects.named(name)) is None
        if known and project.members.filter(user=known, is_active=True).exists():
            raise Conflict(f"{name} is a member already.")
        if with_token and not is_new:
            raise Conflict(f"{name} has an account already, and only its owner can make a token.")
        # Whoever made an account of that name elsewhere may not be the person who is meant.
        if known and not _led_by(lead).filter(members__user=known).exists():
            raise Conflict(f"The name {name} is taken. If it is theirs, send them an invitation.")
        member, user = add_member(project, name, role, lead), open_account(name)
        if not is_new:
            return member, None
        secret = issue_token(user) if with_token else invitation_link(user, project.slug, lead)
        return member, secret


def invite(lead: Member, role: Role, count: int = 1) -> list[str]:
    """Make links that each let one person join. They cannot be shown again."""
    require_role(lead, Role.LEAD)
    require_unarchived(lead.project)
    if not 1 <= count <= MOST_AT_ONCE:
        raise Invalid(f"Make from 1 to {MOST_AT_ONCE} links at a time.")
    keys, expires_at = [secrets.token_urlsafe(24) for _ in range(count)], timezone.now() + VALID_FOR
    Invitation.objects.bulk_create(
        Invitation(
            project=lead.project,
            role=role,
            digest=Token.digest_of(key),
            by=lead,
            expires_at=expires_at,
        )
        for key in keys
    )
    text = f"Made invitations as {role}: {count}."
    log_action(lead.project, AuditLogEntry.Topic.MEMBERS, text, lead)
    return [settings.PUBLIC_URL + reverse("join", args=[key]) for key in keys]


def revoke_invitations(lead: Member) -> int:
    require_role(lead, Role.LEAD)
    log_action(lead.project, AuditLogEntry.Topic.MEMBERS, "Revoked the unused invitations.", lead)
    return lead.project.invitations.all().delete()[0]


def accept_invitation(secret: str, user: User) -> Member:
    """Make the user, who may be unsaved, a member. A role can rise by it, but never falls."""
    with transaction.atomic():
        invitation = invitations_by_secret(secret).select_for_update(of=["self"]).first()
        if invitation is None:
            raise NotFound("This link has been used, or has expired. Ask your lead for a new one.")
        project = invitation.project
        if user.pk is None:
            user.save()
        member = project.members.filter(user=user, is_active=True).first()
        if member and Role.values.index(member.role) >= Role.values.index(invitation.role):
            return member
        invitation.delete()
        return add_member(project, user.username, invitation.role, invitation.by)


def password_link(lead: Member, member: Member) -> str:
    """Make a reset link, unless that person has access that the lead lacks."""
    require_role(lead, Role.LEAD)
    user = member.user
    if user is None or not member.is_active:
        raise Conflict(f"{member} has no account in this project.")
    if user.is_staff or user.memberships.exclude(project__in=_led_by(lead)).exists():
        raise Forbidden(
            f"{member} also works elsewhere, so only an admin can reset their password."
        )
    link = reset_link(user, lead.project.slug, lead)
    log_for_member(member, _MADE_A_LINK, lead)
    return link


def admins_password_link(admin: User, user: User) -> str:
    link = reset_link(user)
    for member in memberships_of(user):
        log_for_member(member, _MADE_A_LINK, admin)
    return link


def _led_by(lead: Member) -> QuerySet[Project]:
    places = Member.objects.filter(user=lead.user, role=Role.LEAD, is_active=True)
    return Project.objects.filter(pk__in=places.values("project"))

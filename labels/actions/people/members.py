"""Accounts, memberships, invitations and tokens."""

import secrets

from django.db import transaction
from django.utils import timezone

from labels.actions.audit_log import Author, log_for_member
from labels.actions.locks import lock_admins, lock_for_edit, lock_items, lock_project
from labels.actions.people.links import void_links_by
from labels.actions.reviewing.resettling import request_restaffing
from labels.actions.validation import change, check
from labels.errors import Conflict
from labels.models import Assignment, Member, Project, Queue, Role, Token, User
from labels.queries.access import require_active
from labels.queries.reviewing.queues import active_members
from labels.rules.enums import name_key

ACCOUNT_SETTINGS = ("first_name", "last_name", "email", "is_active", "is_staff", "is_superuser")


def open_account(name: str) -> User:
    """The account of that name in any letter case. A new one has no password yet."""
    user = User.objects.named(name)
    if user is None:
        user = User(username=name)
        user.set_unusable_password()
        check(user)
        user.save()
    return user


def update_account(user: User, by: Author = None, **changes: object) -> None:
    with transaction.atomic():
        admins = lock_admins(user)
        user = User.objects.get(pk=user.pk)
        changed = change(user, changes, ACCOUNT_SETTINGS)
        if admins == [user] and not (user.is_active and user.is_superuser):
            raise Conflict(f"{user} is the last admin. Make somebody else one first.")
        for member in user.memberships.order_by("project") if "is_active" in changed else ():
            if member.is_active and member.is_lead and not user.is_active:
                _require_a_lead(member)
            verb = "Activated" if user.is_active else "Deactivated"
            log_for_member(member, f"{verb} the account of {{member}}.", by)
            void_links_by(member)
            request_restaffing(member.project)


def add_member(project: Project, name: str, role: str, by: Author = None) -> Member:
    """Add the person, or change their role. Reviews imported under their name become theirs."""
    with transaction.atomic():
        user = open_account(name)
        require_active(user)
        member = project.members.filter(user=user).first() or _imported_member(project, name)
        if member is None:
            member = Member(project=project, user=user, name=user.username, role=role)
            check(member)
            member.save()
        elif (member.user, member.role, member.is_active) == (user, role, True):
            return member
        else:
            change_member(member, {"user": user, "role": role, "is_active": True})
        log_for_member(member, f"Added {{member}} as {role}.", by)
        request_restaffing(project)
    return Member.objects.get(pk=member.pk)


def update_member(member: Member, by: Author = None, **changes: object) -> None:
    """Change `role` or `is_active`. Only a command may leave a project with no lead."""
    with transaction.atomic():
        before = lock_for_edit(member)
        member = change_member(member, changes)
        if member.role != before.role:
            log_for_member(member, f"Made {{member}} {member.role}.", by)
        if member.is_active != before.is_active:
            text = "Added {member} again." if member.is_active else "Removed {member}."
            log_for_member(member, text, by)
        if by and before.is_active and before.is_lead and not (member.is_active and member.is_lead):
            _require_a_lead(member)
        request_restaffing(member.project)


def _require_a_lead(former: Member) -> None:
    # Under the lock, the second of two leads who remove each other sees the first one's change.
    project = lock_project(former.project_id)
    if not active_members(project).filter(role=Role.LEAD).exists():
        raise Conflict(
            f"The project {project} needs a lead, and {former} is its last. "
            "Make somebody else one first."
        )


def set_random_password(user: User) -> str:
    password = secrets.token_hex(8)
    user.set_password(password)
    user.save(update_fields=["password"])
    return password


def issue_token(user: User, name: str = "") -> str:
    require_active(user)
    secret = secrets.token_hex(32)
    token = Token(user=user, name=name, digest=Token.digest_of(secret), ending=secret[-4:])
    check(token)
    token.save()
    return secret


def revoke_token(token: Token) -> None:
    token.delete()


def _imported_member(project: Project, name: str) -> Member | None:
    imported = project.members.filter(user=None, name_digest="")
    return next((each for each in imported if name_key(each.name) == name_key(name)), None)


def change_member(member: Member, changes: dict[str, object]) -> Member:
    """Lock and change the member. Call this in a transaction, and ask for restaffing."""
    member = Member.objects.select_for_update(no_key=True).get(pk=member.pk)
    change(member, changes, changes)
    if not (member.is_active and member.is_lead):
        void_links_by(member)
    # Holds that the member can no longer answer expire now, and restaffing frees them.
    holds = Assignment.objects.filter(member=member, state=Assignment.State.HELD)
    if member.is_active and not member.is_suspended:
        holds = holds.none() if member.is_expert else holds.filter(queue=Queue.EXPERT)
    lock_items(list(holds.values_list("item", flat=True)))
    holds.update(expires_at=timezone.now())
    return member

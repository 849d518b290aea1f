"""Accounts, memberships, invitations and tokens."""

import secrets

from django.db import transaction
from django.utils import timezone

from labels.actions.journal import record_member
from labels.actions.links import void_links_by
from labels.actions.locks import lock_cases
from labels.actions.resettling import request_restaffing
from labels.actions.validation import change, check
from labels.models import Assignment, Member, Project, Queue, Token, User
from labels.rules.words import name_key

ACCOUNT_SETTINGS = ("first_name", "last_name", "email", "is_active", "is_staff", "is_superuser")


def open_account(name: str) -> User:
    """The account of that name in any letter case. A new one has no password yet."""
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        user = User(username=name)
        user.set_unusable_password()
        check(user)
        user.save()
    return user


def update_account(user: User, **changes: object) -> None:
    with transaction.atomic():
        changed = change(User.objects.get(pk=user.pk), changes, ACCOUNT_SETTINGS)
        for member in user.memberships.all() if "is_active" in changed else ():
            verb = "Activated" if changes["is_active"] else "Deactivated"
            record_member(member, f"{verb} the account of {{member}}.", None)
            void_links_by(member)
            request_restaffing(member.project)


def add_member(project: Project, name: str, role: str, by: Member | None = None) -> Member:
    """Add the person, or change their role. Reviews imported under their name become theirs."""
    with transaction.atomic():
        user = open_account(name)
        member = project.members.filter(user=user).first() or _imported_member(project, name)
        if member is None:
            member = Member(project=project, user=user, name=user.username, role=role)
            check(member)
            member.save()
        elif (member.user, member.role, member.is_active) == (user, role, True):
            return member
        else:
            change_member(member, {"user": user, "role": role, "is_active": True})
        record_member(member, f"Added {{member}} as {role}.", by)
        request_restaffing(project)
    return Member.objects.get(pk=member.pk)


def update_member(member: Member, *, role: str, is_active: bool, by: Member | None = None) -> None:
    with transaction.atomic():
        change_member(member, {"role": role, "is_active": is_active})
        record_member(member, f"Made {{member}} {role}." if is_active else "Removed {member}.", by)
        request_restaffing(member.project)


def set_random_password(user: User) -> str:
    password = secrets.token_hex(8)
    user.set_password(password)
    user.save(update_fields=["password"])
    return password


def issue_token(user: User, name: str = "") -> str:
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
    """Call this in a transaction, and ask for restaffing."""
    member = Member.objects.select_for_update(no_key=True).get(pk=member.pk)
    change(member, changes, changes)
    if not (member.is_active and member.is_lead):
        void_links_by(member)
    # Holds that the member can no longer answer expire now, and restaffing frees them.
    holds = Assignment.objects.filter(member=member, state=Assignment.State.HELD)
    if member.is_active and not member.is_suspended:
        holds = holds.none() if member.is_expert else holds.filter(queue=Queue.EXPERT)
    lock_cases(list(holds.values_list("item", flat=True)))
    holds.update(expires_at=timezone.now())
    return member

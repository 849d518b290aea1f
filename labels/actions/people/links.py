"""The one-time links at which a person sets their password."""

import secrets
from typing import Any

import axes.utils
from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from labels.models import Member, User
from labels.queries.access import require_active

_RESET = " reset"


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + str(user.link_mark)

    def check_token(self, user: Any, token: str | None) -> bool:
        return super().check_token(user, token) and user.is_active


link_tokens = _Tokens()


def invitation_link(user: User, project_slug: str = "", by: Member | None = None) -> str:
    """Make a link that sets a password. Using it or signing in voids it, and a lead's link also
    voids the earlier ones."""
    require_active(user)
    if by:
        user.link_mark = f"{by.pk} {secrets.token_hex(8)}"
        user.save(update_fields=["link_mark"])
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), link_tokens.make_token(user)]
    path = reverse("welcome", args=[project_slug, *arguments] if project_slug else arguments)
    return f"{settings.PUBLIC_URL}{path}"


def reset_link(user: User, project_slug: str = "", by: Member | None = None) -> str:
    """Make a link that voids the earlier ones. Using it revokes the person's API tokens."""
    require_active(user)
    user.link_mark = f"{by.pk if by else ''} {secrets.token_hex(8)}{_RESET}"
    user.save(update_fields=["link_mark"])
    return invitation_link(user, project_slug)


def lock_out_others(user: User) -> int:
    """Revoke the API tokens as a link resets the password, and return how many. Whoever knew the
    old password may have made them. A first password revokes none."""
    axes.utils.reset(username=user.username)
    is_reset = user.has_usable_password() or user.link_mark.endswith(_RESET)
    return user.tokens.all().delete()[0] if is_reset else 0


def void_links_by(member: Member) -> None:
    """Void a lead's links, or one who has left could come back as somebody else."""
    theirs = User.objects.filter(link_mark__startswith=f"{member.pk} ")
    theirs.update(link_mark=secrets.token_hex(8))

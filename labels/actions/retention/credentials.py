"""Keeping a restore from reviving a password or an API token, which may have leaked."""

from pathlib import Path

import msgspec
from django.conf import settings

from labels.models import User


class _Credentials(msgspec.Struct):
    password_hash: str
    token_digests: list[str]


def save_credentials() -> None:
    """Save the passwords and tokens to the home. An interrupted restore's file is kept."""
    if not _file().exists():
        saved = {
            _key_of(user): _Credentials(user.password, [each.digest for each in user.tokens.all()])
            for user in User.objects.prefetch_related("tokens")
        }
        (draft := _file().with_suffix(".new")).touch(mode=0o600)
        draft.write_bytes(msgspec.json.encode(saved))
        draft.replace(_file())


def revoke_outdated_credentials() -> None:
    saved = msgspec.json.decode(_file().read_bytes(), type=dict[str, _Credentials])
    for user in User.objects.all():
        if current := saved.get(_key_of(user)):
            User.objects.filter(pk=user.pk).update(password=current.password_hash)
            user.tokens.exclude(digest__in=current.token_digests).delete()
    _file().unlink()


def _key_of(user: User) -> str:
    """A key that tells the account from one of the same name in another installation."""
    return f"{user.username} {user.date_joined.timestamp()}"


def _file() -> Path:
    return settings.HOME / "credentials.json"

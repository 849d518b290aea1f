"""The data folder: the embedded database, the broker's file, the secret and stored files."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def open_home() -> Path:
    home = Path(os.environ.get("REVIEWFLOW_HOME") or "~/.reviewflow").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"REVIEWFLOW_HOME ({home}) cannot be used as a folder: {error.strerror}."
        ) from error
    return home


def read_secret(path: Path) -> str:
    if not path.exists():
        with setup_lock(path.parent):
            if not path.exists():
                # Other processes read without the lock, so the file must appear whole.
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()


def setup_lock(home: Path) -> FileLock:
    return FileLock(home / "setup.lock")

"""A backup: one zip with the database as a SQLite file, the stored files and the secret."""

import json
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from labels import migrations
from labels.actions.audit_log import log_action
from labels.actions.importing.images import remove_photo_tags
from labels.actions.importing.indexing import request_indexing
from labels.actions.jobs.dispatch import Progress
from labels.actions.retention.credentials import revoke_outdated_credentials, save_credentials
from labels.actions.retention.restoring import carry_on_after_restore, save_what_will_be_undone
from labels.db import search_index
from labels.db.copying import copy_in, copy_out, migrate_copy, skip_ids
from labels.errors import Conflict, Invalid
from labels.formats.images import pictures
from labels.models import Assignment, AuditLogEntry, LabelClass, Project, User
from labels.queries.access import existing_projects
from labels.queries.images import image_path
from labels.queries.workers import last_sweep, worker_is_running

FORMAT = 1
_SWEEP_SECONDS = 7
_TOO_NEW = "The backup was made by a later version. Upgrade reviewflow, and restore it then."
_MANIFEST, _DATABASE, _SECRET, _FILES = "manifest.json", "database.sqlite3", "secret", "files/"


def write_backup(stream: IO[bytes], progress: Progress) -> list[str]:
    """Write a backup. Returns the files that the database names and the storage lacks."""
    missing = []
    with (
        _scratch_database() as path,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        progress("Copying the database.")
        manifest = {"format": FORMAT, "version": version("reviewflow"), "at": str(timezone.now())}
        copy_out(path)
        # Before the slow packing of the database, during which a run could drop its model.
        with closing(sqlite3.connect(path)) as copy:
            for count, name in enumerate(_stored_files(copy), 1):
                progress(f"Copying file {count:,}.")
                try:
                    stored = default_storage.open(name)
                except FileNotFoundError:
                    missing.append(name)
                    continue
                # They are packed already.
                entry = zipfile.ZipInfo(_FILES + name, time.localtime()[:6])
                with stored, archive.open(entry, "w", force_zip64=True) as packed:
                    shutil.copyfileobj(stored, packed)
        progress("Packing the database.")
        archive.write(path, _DATABASE)
        if settings.SECRET_FILE.exists():
            archive.write(settings.SECRET_FILE, _SECRET)
        archive.writestr(_MANIFEST, json.dumps(manifest))
    for project in existing_projects():
        log_action(project, AuditLogEntry.Topic.EXPORTS, "Took a backup.", None)
    return missing


def restore(file: Path, progress: Progress, *, overwrite: bool) -> list[str]:
    """Check the whole backup, and then replace everything with it. Returns the projects that it
    took away together with their webhooks."""
    if not overwrite and (Project.objects.exists() or User.objects.exists()):
        raise Conflict("There are projects or people here. To replace them all, add --overwrite.")
    if worker_is_running():
        # It may have just been stopped, or be running on a host with another home.
        seen_at = last_sweep()
        time.sleep(_SWEEP_SECONDS)
        if last_sweep() != seen_at:
            raise Conflict("A worker is running on this database. Stop the app, and then restore.")
    progress("Checking the backup.")
    with _whole_backup(file) as archive, _scratch_database() as path:
        archive.extract(_DATABASE, path.parent)
        _bring_up_to_date(path)
        with connection.cursor() as cursor:
            outdated = set(_stored_files(cursor))
        save_what_will_be_undone(path)
        save_credentials()
        progress("Restoring the database.")
        copy_in(path)
        revoke_outdated_credentials()
        _index_anew()
        # A page or a follower may still hold a number that was given out after the backup.
        for model in (Assignment, LabelClass):
            skip_ids(model, up_to=time.time_ns() // 1_000_000)
        for name in outdated:
            default_storage.delete(name)
        for count, entry in enumerate(archive.infolist(), 1):
            progress(f"Restoring file {count:,}.")
            if (name := entry.filename.removeprefix(_FILES)) != entry.filename:
                default_storage.delete(name)
                with archive.open(entry) as packed:
                    default_storage.save(name, File(packed))
        remove_photo_tags()
        if _SECRET in archive.namelist():
            settings.SECRET_FILE.touch(mode=0o600)
            settings.SECRET_FILE.write_bytes(archive.read(_SECRET))
    return carry_on_after_restore()


def _index_anew() -> None:
    """Rebuild the search index, which is each database's own and so not in the backup."""
    if search_index.is_available():
        search_index.clear()
    Project.objects.update(indexed_through=0)
    for project in existing_projects():
        request_indexing(project)


def _stored_files(database: Any) -> Iterator[str]:
    for table, column in (("labels_run", "model"), ("labels_import", "upload")):
        named = database.execute(f"SELECT {column} FROM {table} WHERE {column} <> ''")
        yield from (name for (name,) in named)
    with_images = f"SELECT id, data FROM labels_item WHERE data LIKE '%{pictures.STORED}%'"
    for item_id, data in database.execute(with_images):
        yield from (image_path(item_id, name) for name in pictures.stored_names(data))


@contextmanager
def _scratch_database() -> Iterator[Path]:
    # In the home, since the system's folder for such files is often small, or shared.
    with tempfile.TemporaryDirectory(prefix="copy-", dir=settings.HOME) as folder:
        yield Path(folder) / _DATABASE


def _whole_backup(file: Path) -> zipfile.ZipFile:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            is_whole = archive.getinfo(_DATABASE) and archive.testzip() is None
            is_later = manifest["format"] > FORMAT
    except zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError:
        is_whole = False
    if not is_whole:
        raise Invalid(f"{file} is damaged, or is not a backup. Nothing was changed.")
    if is_later:
        raise Invalid(_TOO_NEW)
    return zipfile.ZipFile(file)


def _bring_up_to_date(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        rows = copy.execute("SELECT name FROM django_migrations WHERE app = 'labels'")
        applied = {name for (name,) in rows}
    if migrations.is_from_later_version(applied):
        raise Invalid(_TOO_NEW)
    if migrations.predates_first_release(applied):
        raise Invalid(
            "The backup is older than the first release. "
            "Restore it with commit cc8a164, and then upgrade."
        )
    migrate_copy(path)

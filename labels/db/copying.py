"""The whole database as one SQLite file, and back, whichever database is in use."""

import datetime
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler

from labels.db.bulk import Row, insert_rows
from labels.errors import Invalid

# Who is signed in and which worker runs are not true of the place where a copy is restored.
_PASSING = (
    "django_session",
    "labels_heartbeat",
    "axes_accessattemptexpiration",
    "axes_accessattempt",
)
_APPLIED_MIGRATIONS: type[models.Model] = MigrationRecorder.Migration


def copy_out(path: Path) -> None:
    """Copy the database as it stands at one moment, while others go on writing."""
    if connection.vendor != "sqlite":
        _make_empty_copy(path)
    with closing(sqlite3.connect(path)) as copy:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=OFF")
        if connection.vendor != "sqlite":
            _fill(copy)
        for table in _PASSING:
            copy.execute(f"DELETE FROM {table}")
        copy.commit()


def copy_in(path: Path) -> None:
    """Replace everything with the copy, in one transaction."""
    with closing(sqlite3.connect(path)) as copy:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            copy.backup(connection.connection)
            return
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"TRUNCATE {', '.join(each._meta.db_table for each in _models())}")
            for model in _models():
                names = [field.name for field in model._meta.concrete_fields]
                # PostgreSQL reads each of SQLite's spellings of a time, a truth value and JSON.
                insert_rows(model, names, copy.execute(_select(model)))
            numbered = [each for each in _models() if each._meta.auto_field]
            for statement in connection.ops.sequence_reset_sql(no_style(), numbered):
                cursor.execute(statement)
            cursor.execute("ANALYZE")


def skip_ids(model: type[models.Model], up_to: int) -> None:
    table = model._meta.db_table
    last = max(up_to, model._default_manager.aggregate(last=models.Max("pk"))["last"] or 0)
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


def migrate_copy(path: Path) -> None:
    """Migrate the copy in a process of its own, where it is the default database."""
    # The files in the real storage belong to the database that is still in use.
    own_storage = {
        "REVIEWFLOW_STORAGE": "django.core.files.storage.InMemoryStorage",
        "REVIEWFLOW_STORAGE_OPTIONS": "",
    }
    done = subprocess.run(
        [sys.executable, "-P", "-m", "reviewflow", "migrate", "--skip-checks"],
        env={**os.environ, **own_storage, "DATABASE_URL": f"sqlite:///{quote(str(path))}"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise Invalid(f"The copy of the database could not be brought up to date. {cause}")


def create_tables(editor: BaseDatabaseSchemaEditor) -> None:
    """Create the tables from the models, which is far quicker than running the migrations."""
    for model in [_APPLIED_MIGRATIONS, *apps.get_models()]:
        editor.create_model(model)


def _make_empty_copy(path: Path) -> None:
    target = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    with (
        closing(ConnectionHandler({"default": target})["default"]) as copy,
        copy.schema_editor(atomic=False) as editor,
    ):
        editor.execute("PRAGMA synchronous=OFF")
        create_tables(editor)


def _fill(copy: sqlite3.Connection) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        for model in [_APPLIED_MIGRATIONS, *_models()]:
            fields = model._meta.concrete_fields
            marks = ", ".join("?" * len(fields))
            insert = f"INSERT INTO {model._meta.db_table} ({_columns(model)}) VALUES ({marks})"
            with connection.chunked_cursor() as rows:
                rows.execute(_select(model))
                while block := rows.fetchmany(1000):
                    copy.executemany(insert, _as_sqlite(fields, block))


def _as_sqlite(fields: Sequence[object], rows: Iterable[Row]) -> Iterator[Row]:
    times = [
        at
        for at, each in enumerate(fields)
        if isinstance(each, models.DateField | models.TimeField)
    ]
    for row in map(list, rows):
        for at in times:
            if isinstance(row[at], datetime.datetime):
                row[at] = row[at].astimezone(datetime.UTC).replace(tzinfo=None)
            row[at] = None if row[at] is None else str(row[at])
        yield row


def _models() -> list[type[models.Model]]:
    return [each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy]


def _columns(model: type[models.Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)


def _select(model: type[models.Model]) -> str:
    return f"SELECT {_columns(model)} FROM {model._meta.db_table}"

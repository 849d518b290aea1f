"""Bringing the database up to date before a command uses it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
lazy from django.db.migrations.loader import MigrationLoader

from labels import migrations
from labels.errors import Invalid
from reviewflow.home import setup_lock
lazy from labels.db.copying import create_tables

# Any number will do that every host agrees on.
MIGRATION_LOCK = 0x7265_7669_6577


def prepare_database(*, thorough: bool) -> None:
    """Migrate once, however many processes start together.

    Loading every app's migrations takes longer than most commands, so unless asked to be
    thorough this looks at reviewflow's own alone.
    """
    # Switching a new SQLite file to WAL fails, rather than waits, if another process has it open.
    with setup_lock(settings.HOME):
        connection.ensure_connection()
    if thorough or is_behind():
        with _one_process_at_a_time():
            if migrations.predates_first_release(_applied()):
                raise Invalid(
                    "The database is older than the first release. "
                    "Start commit cc8a164 on it once, and then this version."
                )
            if not connection.introspection.table_names():
                _set_up_empty_database()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def is_behind() -> bool:
    return not migrations.shipped() <= _applied()


def _set_up_empty_database() -> None:
    """Create today's tables, and record every migration as applied."""
    recorded = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        create_tables(editor)
        known = MigrationLoader(None).disk_migrations
        keys = [*known, *(key for each in known.values() for key in each.replaces)]
        recorded.objects.bulk_create(recorded(app=app, name=name) for app, name in keys)


def _applied() -> set[str]:
    recorded = MigrationRecorder(connection).applied_migrations()
    return {name for app, name in recorded if app == "labels"}


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with setup_lock(settings.HOME):
            yield
        return
    # Behind a pooler only a transaction stays on one server connection, so the lock is held by one
    # that stays open beside the migrations.
    with closing(connection.copy()) as holder:
        holder.set_autocommit(False)
        with holder.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        yield

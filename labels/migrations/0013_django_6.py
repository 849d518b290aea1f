"""The move to Django 6.1, and to plain Celery beat."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

# Their rows only repeated the projects' schedules.
BEAT_TABLES = (
    "periodictask",
    "periodictasks",
    "clockedschedule",
    "crontabschedule",
    "intervalschedule",
    "solarschedule",
)


def respell_partial_indexes(apps: Apps, schema_editor: Any) -> None:
    """Django now writes `flag = 1` on SQLite, which uses no index that was made `WHERE flag`."""
    if schema_editor.connection.vendor != "sqlite":
        return
    with schema_editor.connection.cursor() as cursor:
        stored = dict(cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index'"))
    for model in apps.get_app_config("labels").get_models():
        indexes: list[Any] = [*model._meta.indexes, *model._meta.constraints]
        for index in (each for each in indexes if each.name in stored):
            if stored[index.name] != (sql := str(index.create_sql(model, schema_editor))):
                schema_editor.execute(f'DROP INDEX "{index.name}"')
                schema_editor.execute(sql, params=None)


class Migration(migrations.Migration):
    dependencies = [("labels", "0012_first_release")]

    operations = [
        migrations.AddField(
            model_name="schedule",
            name="nightly_due_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.RunSQL(
            [
                *(f"DROP TABLE IF EXISTS django_celery_beat_{name}" for name in BEAT_TABLES),
                "DELETE FROM django_migrations WHERE app = 'django_celery_beat'",
            ]
        ),
        migrations.RunPython(respell_partial_indexes),
    ]

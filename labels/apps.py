from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class LabelsConfig(AppConfig):
    name = "labels"
    verbose_name = "Labeling"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        connection_created.connect(_turn_off_jit)


def _turn_off_jit(connection: Any, **_: Any) -> None:
    """In a large project PostgreSQL would compile a page's query, for ten times as long as it runs.

    Not as an option of the connection, which a pooler would refuse.
    """
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute("SET jit = off")
